"""How to start each agent's CLI so that it talks to the scripted model."""

import json
from dataclasses import dataclass, field
from pathlib import Path

KEY = "dummy-key"


@dataclass
class Setting:
    url: str
    headroom: Path
    # Whether commands run without asking. Nobody is there to answer, so otherwise none may run.
    permits: bool
    # Whether commands need to write to the store.
    rewrites: bool


@dataclass
class Launch:
    argv: list[str]
    env: dict[str, str]
    # By their paths in the home folder.
    files: dict[str, str] = field(default_factory=dict)


def claude(setting: Setting) -> Launch:
    env = {"ANTHROPIC_BASE_URL": setting.url, "ANTHROPIC_API_KEY": KEY}
    env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    allowed = ["--allowedTools", "Bash"] if setting.permits else []
    return Launch(["-p", "Go", "--permission-mode", "manual", *allowed], env)


def codex(setting: Setting) -> Launch:
    config = f"""model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{setting.url}/v1"
env_key = "SCRIPTED_KEY"
"""
    files = {".codex/config.toml": config}
    if not setting.permits:
        rules = (
            f'prefix_rule(pattern=["{x}"], decision="prompt")\n'
            for x in ("./service", setting.headroom)
        )
        files[".codex/rules/default.rules"] = "".join(rules)
    # The temporary home is among the places that `workspace-write` opens.
    sandbox = "workspace-write" if setting.rewrites else "read-only"
    argv = ["exec", "--skip-git-repo-check", "--sandbox", sandbox]
    return Launch([*argv, "--dangerously-bypass-hook-trust", "Go"], {"SCRIPTED_KEY": KEY}, files)


def codex_direct(setting: Setting) -> Launch:
    """Unlike the default model, this one calls tools without a script."""
    launch = codex(setting)
    return Launch(["--model", "gpt-5.5", *launch.argv], launch.env, launch.files)


def gemini(setting: Setting) -> Launch:
    env = {"GOOGLE_GEMINI_BASE_URL": setting.url, "GEMINI_API_KEY": KEY}
    env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    # With no command allowed at all, the model would not be offered a shell.
    allowed = ["--yolo"] if setting.permits else ["--allowed-tools", "run_shell_command(date)"]
    argv = [*allowed, "-p", "Go"]
    return Launch(argv, env, {".gemini/settings.json": json.dumps(settings)})


def copilot(setting: Setting) -> Launch:
    env = {"COPILOT_PROVIDER_BASE_URL": f"{setting.url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
    env |= {"COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"}
    allowed = ["--allow-all-tools"] if setting.permits else []
    return Launch([*allowed, "--allow-all-paths", "-p", "Go"], env)


def opencode(setting: Setting) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{setting.url}/v1", "apiKey": KEY},
        "models": {"m": {}},
    }
    config = {
        "model": "scripted/m",
        "provider": {"scripted": provider},
        "permission": {"bash": "allow" if setting.permits else "ask"},
        "experimental": {"continue_loop_on_deny": True},
    }
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
    env["npm_config_offline"] = "true"
    return Launch(["run", "Go"], env, {".config/opencode/opencode.json": json.dumps(config)})


def claude_by_settings(setting: Setting) -> Launch:
    launch = claude(setting)
    env = {"ANTHROPIC_BASE_URL": launch.env.pop("ANTHROPIC_BASE_URL")}
    return Launch(launch.argv, launch.env, {".claude/settings.json": json.dumps({"env": env})})


def codex_built_in(setting: Setting) -> Launch:
    """This provider tries a WebSocket first."""
    config = f'openai_base_url = "{setting.url}/v1"\n'
    return Launch(codex(setting).argv, {"CODEX_API_KEY": KEY}, {".codex/config.toml": config})


def gemini_by_env_file(setting: Setting) -> Launch:
    launch = gemini(setting)
    line = f"GOOGLE_GEMINI_BASE_URL={launch.env.pop('GOOGLE_GEMINI_BASE_URL')}\n"
    return Launch(launch.argv, launch.env, launch.files | {".gemini/.env": line})


def opencode_built_in(setting: Setting) -> Launch:
    env = {"ANTHROPIC_BASE_URL": f"{setting.url}/v1", "ANTHROPIC_API_KEY": KEY}
    return Launch(["run", "Go"], opencode(setting).env | env)


LAUNCHES = {launch.__name__: launch for launch in (claude, codex, gemini, copilot, opencode)}
# The other way in which each agent is told of its server, which `wrap` must follow too.
OTHER_LAUNCHES = {
    "claude": claude_by_settings,
    "codex": codex_built_in,
    "gemini": gemini_by_env_file,
    "opencode": opencode_built_in,
}
