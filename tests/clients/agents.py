"""Runs real agent CLIs through our hooks and through `wrap`, against a scripted model.

Each run has an empty environment, a temporary home and a dummy key, inside a network namespace
that has only loopback. It needs Linux, `unshare` and `ip`.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from random import Random
from string import ascii_lowercase

from isolation import isolate
from launch import LAUNCHES, OTHER_LAUNCHES, Setting, codex_direct
from model import INPUT, MARKER, Model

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
# So many calls make a conversation long enough for a batch of old results to pay.
SURVEYS = 60
STUB = "[headroom: old result"


def findings(seed: int) -> str:
    """Lines that are neither noise nor alike."""
    rng = Random(seed)
    words = (["".join(rng.choices(ascii_lowercase, k=5)) for _ in range(9)] for _ in range(60))
    return "\n".join(" ".join(line) for line in words)


FINDINGS = findings(0)
SCRIPTS = {"service": SERVICE, "inspect": f"#!/bin/sh\necho '{FINDINGS}'\n"}
SCRIPTS |= {f"survey{n}": f"#!/bin/sh\necho '{findings(n + 1)}'\n" for n in range(SURVEYS)}


@dataclass
class Trial:
    headroom: Path
    npm_bin: Path
    agent: str
    # A key of CHECKS.
    mode: str
    verbose: bool
    # The results in each request of the last conversation.
    requests: list[list[str]] = field(default_factory=list)

    @property
    def rewrites(self) -> bool:
        return self.mode == "rewrite"

    def converse(self, home: Path, commands: list[str], permits: bool) -> list[str]:
        """Has the agent run the commands through headroom, and gives what the model received."""
        (home / "project").mkdir()
        (home / "tmp").mkdir()
        for name, script in SCRIPTS.items():
            (home / "project" / name).write_text(script)
            (home / "project" / name).chmod(0o755)
        # Codex runs commands in a login shell, which resets PATH.
        (home / ".profile").write_text(f"PATH={shlex.quote(str(self.headroom.parent))}:$PATH\n")
        with Model(commands) as model:
            threading.Thread(target=model.serve_forever, daemon=True).start()
            launches = OTHER_LAUNCHES if self.mode == "wrap-other" else LAUNCHES
            start = codex_direct if self.mode == "direct" else launches[self.agent]
            launch = start(Setting(model.url, self.headroom, permits, self.rewrites))
            for name, text in launch.files.items():
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                (home / name).write_text(text)
            wrapper = ["headroom", "wrap"] if self.mode.startswith("wrap") else []
            if self.mode == "retire":
                wrapper = ["headroom", "wrap", "--retire"]
            if not wrapper:
                flags = ["--rewrite"] if self.rewrites else []
                self.run(home, ["headroom", "init", self.agent, *flags], {})
            said = self.run(home, [*wrapper, self.agent, *launch.argv], launch.env)
            model.shutdown()
        assert len(model.results) == len(commands), f"got {model.results}; it said:\n{said}"
        if self.verbose:
            for command, result in zip(commands, model.results, strict=True):
                print(f"$ {command}\n{result}")
        self.requests = model.requests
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
            timeout=600,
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


def a_script_gets_the_real_output_and_nothing_is_booked(trial: Trial, home: Path) -> None:
    [result] = trial.converse(home, [f"./service {SHORT} 0"], permits=True)
    assert result.count(" served ") == SHORT, result
    assert json.loads(trial.run(home, ["headroom", "savings", "--json"], {}))["calls"] == 0
    report = trial.run(home, ["headroom", "doctor"], {})
    assert "last fired" in report and "`headroom wrap codex`" in report, report


def the_hook_approves_nothing(trial: Trial, home: Path) -> None:
    [result] = trial.converse(home, ["./service 2 0"], permits=False)
    assert FATAL not in result and re.search("(?i)approv|permission|policy", result), result


def the_model_gets_shorter_requests(trial: Trial, home: Path) -> None:
    commands = ["./service 100 3", f"./service {SHORT} 0", "./inspect", "./inspect; echo again"]
    commands.append(f"headroom retrieve HASH --lines 1-{RETRIEVED // 4}")
    failed, passed, first, second, retrieved = trial.converse(home, commands, permits=True)
    assert "[headroom: " in failed and FATAL in failed and failed.count(" served ") < 9, failed
    assert MARKER.search(passed) and FATAL in passed, passed
    if trial.agent != "opencode":  # It never tells the model an exit code.
        assert re.search(r"(?i)code:? 3\b", failed), failed
    assert FINDINGS in first and "call 3 `./inspect`" in second, (first, second)
    assert retrieved.count(" served ") + retrieved.count(FATAL) == RETRIEVED // 4, retrieved
    savings = json.loads(trial.run(home, ["headroom", "savings", "--json"], {}))
    assert savings["provider_input_tokens"] == savings["provider_replies"] * INPUT > 0, savings


def old_results_become_stubs_in_batches(trial: Trial, home: Path) -> None:
    commands = [*(f"./survey{n}" for n in range(SURVEYS)), "headroom retrieve HASH"]
    *results, retrieved = trial.converse(home, commands, permits=True)
    stubs = [n for n, result in enumerate(results) if STUB in result]
    assert stubs and stubs[-1] < SURVEYS - 2, stubs
    assert findings(stubs[0] + 1) in retrieved, retrieved
    assert all(n in stubs or findings(n + 1) in result for n, result in enumerate(results)), results
    # Every other request only adds to the one before, and so keeps the prompt cache.
    batches = [(a, b) for a, b in pairwise(trial.requests) if b[: len(a)] != a]
    assert 0 < len(batches) <= SURVEYS // 5, len(batches)
    for before, after in batches:
        changed = [(old, new) for old, new in zip(before, after, strict=False) if old != new]
        assert all(STUB in new and STUB not in old for old, new in changed), changed


CHECKS = {
    "replace": (the_model_gets_our_output, the_hook_approves_nothing),
    "rewrite": (the_model_gets_our_output, the_hook_approves_nothing),
    "direct": (the_model_gets_our_output,),
    "wrap": (the_model_gets_shorter_requests,),
    "wrap-other": (the_model_gets_shorter_requests,),
    "retire": (old_results_become_stubs_in_batches,),
}


def checks(agent: str, mode: str) -> tuple[Callable[[Trial, Path], None], ...]:
    if (agent, mode) == ("codex", "replace"):
        return a_script_gets_the_real_output_and_nothing_is_booked, the_hook_approves_nothing
    if mode == "direct" and agent != "codex":
        return ()
    if mode in ("wrap", "wrap-other", "retire") and agent not in OTHER_LAUNCHES:
        return ()
    return CHECKS[mode]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headroom", type=Path, help="the binary")
    parser.add_argument("npm_bin", type=Path, help="the folder with the agents' commands")
    parser.add_argument("agents", nargs="*", default=list(LAUNCHES), help=", ".join(LAUNCHES))
    parser.add_argument("--mode", action="append", choices=CHECKS, help="only this way in")
    parser.add_argument("-v", "--verbose", action="store_true", help="print what the model gets")
    args = parser.parse_intermixed_args()
    isolate()
    paths = args.headroom.absolute(), args.npm_bin.absolute()
    for agent in args.agents:
        for mode in args.mode or CHECKS:
            for check in checks(agent, mode):
                with tempfile.TemporaryDirectory() as home:
                    check(Trial(*paths, agent, mode, args.verbose), Path(home))
                print("ok", agent, mode, check.__name__, flush=True)


if __name__ == "__main__":
    main()
