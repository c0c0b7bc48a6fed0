"""Runs real agent CLIs through our hooks, against a scripted model.

Each run has an empty environment, a temporary home and a dummy key, inside a network namespace
that has only loopback. It needs Linux, `unshare` and `ip`.
"""

import argparse
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from launch import LAUNCHES, Setting
from model import MARKER, Model

FATAL = "FATAL shard 7 lost its quorum"
# Prints as many lines of a log as its first argument says, and exits with its second.
SERVICE = f"""#!/bin/sh
seq "$1" | while read -r n; do
  [ "$n" = $(($1 / 2)) ] && echo "2031-03-09T02:10:00Z {FATAL}" >&2
  echo "2031-03-09T02:10:00Z INFO worker-$((n % 3)) served order=$((n * 7919)) status=200"
done
# It outlasts the start of `headroom run`, which must then see it exit from inside a sandbox.
sleep 0.2
exit "$2"
"""
# The long log is past every agent's own cut.
SHORT, LONG = 420, 3000
RETRIEVED = 200


@dataclass
class Trial:
    headroom: Path
    npm_bin: Path
    agent: str
    rewrites: bool
    verbose: bool

    def converse(self, home: Path, commands: list[str], permits: bool) -> list[str]:
        """Installs the hook, has the agent run the commands, and gives what the model received."""
        (home / "project").mkdir()
        (home / "tmp").mkdir()
        (home / "project/service").write_text(SERVICE)
        (home / "project/service").chmod(0o755)
        # Codex runs commands in a login shell, which resets PATH.
        (home / ".profile").write_text(f"PATH={shlex.quote(str(self.headroom.parent))}:$PATH\n")
        with Model(commands) as model:
            threading.Thread(target=model.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{model.server_port}"
            launch = LAUNCHES[self.agent](Setting(url, self.headroom, permits, self.rewrites))
            for name, text in launch.files.items():
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                (home / name).write_text(text)
            flags = ["--rewrite"] if self.rewrites else []
            self.run(home, ["headroom", "init", self.agent, *flags], {})
            said = self.run(home, [self.agent, *launch.argv], launch.env)
            model.shutdown()
        assert len(model.results) == len(commands), f"got {model.results}; it said:\n{said}"
        if self.verbose:
            for command, result in zip(commands, model.results, strict=True):
                print(f"$ {command}\n{result}")
        return model.results

    def run(self, home: Path, argv: list[str], env: dict[str, str]) -> str:
        node = Path(shutil.which("node") or "/usr/bin/node")
        path = f"{self.headroom.parent}:{self.npm_bin}:{node.parent}:/usr/bin:/bin"
        return subprocess.run(
            argv,
            env={"HOME": str(home), "PATH": path, "TMPDIR": str(home / "tmp"), **env},
            cwd=home / "project",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
            check=False,
        ).stdout


def the_model_gets_our_output(trial: Trial, home: Path) -> None:
    runs = [(lines, status) for lines in (SHORT, LONG) for status in (0, 3)]
    commands = [f"./service {lines} {status}" for lines, status in runs]
    commands.append(f"headroom retrieve HASH --lines 1-{RETRIEVED}")
    *results, retrieved = trial.converse(home, commands, permits=True)
    # An agent that reads stderr apart from stdout may put the FATAL line anywhere.
    assert retrieved.count(" served ") + retrieved.count(FATAL) == RETRIEVED, retrieved
    assert "[headroom" not in retrieved, retrieved
    for (lines, status), result in zip(runs, results, strict=True):
        if trial.agent != "opencode":  # It never tells the model an exit code.
            assert bool(re.search(r"(?i)code:? 3\b", result)) == bool(status), result
        if trial.agent == "claude" and status and not trial.rewrites:
            continue  # No hook can replace it.
        marker = MARKER.search(result)
        assert marker, result
        if trial.agent == "codex" and not trial.rewrites and "truncated output" in result:
            continue  # The hook was given only a part.
        assert FATAL in result, result
        original = trial.run(home, ["headroom", "retrieve", marker[1]], {})
        assert original.count(" served ") == lines, f"not all {lines} lines are stored"


def the_hook_approves_nothing(trial: Trial, home: Path) -> None:
    [result] = trial.converse(home, ["./service 2 0"], permits=False)
    assert FATAL not in result and re.search("(?i)approv|permission|policy", result), result


def isolate() -> None:
    """Starts this script again in a network namespace of its own."""
    if "AGENTS_TEST_ISOLATED" not in os.environ:
        argv = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv]
        os.execvpe("unshare", argv, os.environ | {"AGENTS_TEST_ISOLATED": "1"})
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network is not isolated"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headroom", type=Path, help="the binary")
    parser.add_argument("npm_bin", type=Path, help="the folder with the agents' commands")
    parser.add_argument("agents", nargs="*", default=list(LAUNCHES), help=", ".join(LAUNCHES))
    parser.add_argument("-v", "--verbose", action="store_true", help="print what the model gets")
    args = parser.parse_intermixed_args()
    isolate()
    paths = args.headroom.absolute(), args.npm_bin.absolute()
    for agent in args.agents:
        for rewrites in (False, True):
            for check in (the_model_gets_our_output, the_hook_approves_nothing):
                with tempfile.TemporaryDirectory() as home:
                    check(Trial(*paths, agent, rewrites, args.verbose), Path(home))
                print("ok", agent, "rewrite" if rewrites else "replace", check.__name__, flush=True)


if __name__ == "__main__":
    main()
