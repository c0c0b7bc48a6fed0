"""Runs real agent CLIs through our hooks, against a scripted model.

    agents.py HEADROOM NPM_BIN [AGENT]...

Each run has an empty environment, a temporary home and a dummy key, inside a network namespace
that has only loopback. It needs Linux, `unshare` and `ip`.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

from model import Model

KEY = "dummy-key"
MARKER = re.compile(r"\[headroom: .*headroom retrieve ([0-9a-f]{12,})")

# Prints as many lines of a log as its first argument says, and exits with its second.
SERVICE = """#!/bin/sh
seq "$1" | while read -r n; do
  [ "$n" = $(($1 / 2)) ] && echo "2031-03-09T02:10:00Z FATAL shard 7 lost its quorum" >&2
  echo "2031-03-09T02:10:00Z INFO worker-$((n % 3)) served order=$((n * 7919)) status=200"
done
exit "$2"
"""


@dataclass
class Launch:
    argv: list[str]
    env: dict[str, str]
    files: dict[str, str] = field(default_factory=dict)


def launch(agent: str, url: str) -> Launch:
    """How to make the agent talk to `url` and run its commands without asking."""
    if agent == "claude":
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}
        env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        return Launch(["-p", "Go", "--permission-mode", "manual", "--allowedTools", "Bash"], env)
    if agent == "codex":
        config = f"""model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
"""
        argv = ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"]
        argv += ["--dangerously-bypass-hook-trust", "Go"]
        return Launch(argv, {"SCRIPTED_KEY": KEY}, {".codex/config.toml": config})
    if agent == "gemini":
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}
        env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        argv = ["--yolo", "--model", "gemini-2.5-flash", "-p", "Go"]
        return Launch(argv, env, {".gemini/settings.json": json.dumps(settings)})
    if agent == "copilot":
        env = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
        env |= {"COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"}
        return Launch(["--allow-all-tools", "--allow-all-paths", "-p", "Go"], env)
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"m": {}},
    }
    config = json.dumps({"model": "scripted/m", "provider": {"scripted": provider}})
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
    env["npm_config_offline"] = "true"
    return Launch(["run", "Go"], env, {".config/opencode/opencode.json": config})


def check(headroom: Path, npm_bin: Path, agent: str, flags: list[str], home: Path) -> None:
    project = home / "project"
    project.mkdir()
    (project / "service").write_text(SERVICE)
    (project / "service").chmod(0o755)
    commands = [f"./service {lines} {status}" for lines in (420, 3000) for status in (0, 3)]
    with Model(commands) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        how = launch(agent, f"http://127.0.0.1:{model.server_port}")
        for name, text in how.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        node = Path(shutil.which("node") or "/usr/bin/node")
        path = f"{headroom.parent}:{npm_bin}:{node.parent}:/usr/bin:/bin"
        env = {"HOME": str(home), "PATH": path, "TMPDIR": str(home), **how.env}

        def run(*argv: str) -> str:
            done = subprocess.run(
                argv,
                env=env,
                cwd=project,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=180,
                check=False,
            )
            return done.stdout

        run("headroom", "init", agent, *flags)
        said = run(agent, *how.argv)
        model.shutdown()

    assert len(model.results) == len(commands), f"got {model.results}; it said:\n{said}"
    for command, result in zip(commands, model.results, strict=True):
        fails = command.endswith(" 3")
        if fails and agent == "claude" and not flags:
            assert "Exit code 3" in result, result  # No hook can replace it.
            continue
        if agent == "codex" and not flags and "truncated output" in result:
            assert MARKER.search(result), result  # The hook was given only a part.
            continue
        marker = MARKER.search(result)
        assert marker and "FATAL shard 7 lost its quorum" in result, f"{command}:\n{result}"
        if agent != "opencode":  # It never tells the model an exit code.
            assert bool(re.search(r"(?i)code:? 3\b", result)) == fails, f"{command}:\n{result}"
        original = run("headroom", "retrieve", marker[1])
        assert original.count(" served ") == int(command.split()[1]), f"{command}: not all stored"


def main() -> None:
    if os.environ.get("AGENTS_TEST_ISOLATED") is None:
        isolate = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv]
        os.execvpe("unshare", isolate, os.environ | {"AGENTS_TEST_ISOLATED": "1"})
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network is not isolated"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    headroom, npm_bin = (Path(path).absolute() for path in sys.argv[1:3])
    for agent in sys.argv[3:] or ["claude", "codex", "gemini", "copilot", "opencode"]:
        for flags in ([], ["--rewrite"]):
            with tempfile.TemporaryDirectory() as home:
                check(headroom, npm_bin, agent, flags, Path(home))
            print("ok", agent, *flags, flush=True)


if __name__ == "__main__":
    main()
