//! `headroom wrap`, with a script in the agent's place. The test sends the agent's request, and only
//! to a port whose upstream it has named.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use predicates::str::contains;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde_json::{Value, json};

use super::http::{Message, Wire, post};
use super::{recorder, request_from};
use crate::sandbox::{BIN, Sandbox};

/// The command that wraps an agent which is this shell script. Its `PATH` has no real agent first.
fn wrap(sandbox: &Sandbox, flags: &[&str], agent: &str, script: &str) -> Command {
    let program = format!("bin/{agent}");
    write(sandbox, &program, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.path(&program), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.program(BIN);
    command.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
    command.arg("wrap").args(flags).arg(agent);
    command
}

fn write(sandbox: &Sandbox, name: &str, text: &str) {
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    fs::write(sandbox.path(name), text).unwrap();
}

/// An agent that prints one line, and then runs until its input ends.
struct Running {
    child: Child,
    line: String,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, line }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

/// A script that prints the value of this shell expression.
fn printing(expression: &str) -> String {
    format!("printf '%s\\n' \"{expression}\"; cat >/dev/null")
}

/// Sends a long result to a base URL of the proxy, as the agent would.
fn ask(base: &str, path: &str) {
    let rest = base.strip_prefix("http://").unwrap();
    let (address, prefix) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    assert!(address.starts_with("127.0.0.1:"), "{base}");
    let mut wire = Wire::new(TcpStream::connect(address).unwrap());
    wire.send(&post(&format!("{prefix}{path}"), ""), request_from("Bash"));
    wire.message().unwrap();
}

#[track_caller]
fn assert_shortened(got: &Message, path: &str) {
    assert_eq!(got.first_line, format!("POST {path} HTTP/1.1"));
    assert!(String::from_utf8_lossy(&got.body).contains("[headroom: "));
}

#[test]
fn the_base_url_in_the_environment_stays_the_upstream() {
    for (agent, variable) in [
        ("claude", "ANTHROPIC_BASE_URL"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL"),
        ("gemini", "GOOGLE_VERTEX_BASE_URL"),
        ("gemini", "CODE_ASSIST_ENDPOINT"),
    ] {
        let (sandbox, (url, requests)) = (Sandbox::new(), recorder());
        let mut command = wrap(&sandbox, &[], agent, &printing(&format!("${variable}")));
        let running = Running::start(command.env(variable, format!("{url}/team/")));
        ask(&running.line, "/v1/messages");
        assert_shortened(&requests.recv().unwrap(), "/team/v1/messages");
    }
}

#[test]
fn claude_keeps_the_server_of_its_settings_and_the_settings_it_was_given() {
    let (sandbox, (url, requests)) = (Sandbox::new(), recorder());
    let settings = json!({"env": {"ANTHROPIC_BASE_URL": url}}).to_string();
    write(&sandbox, ".claude/settings.json", &settings);
    let mut command = wrap(&sandbox, &[], "claude", &printing("$1 $2 $4 $(cat \"$3\")"));
    let running = Running::start(command.args(["-p", "--settings", r#"{"model": "m"}"#, "Go"]));
    let given: Value =
        serde_json::from_str(running.line.strip_prefix("-p --settings Go ").unwrap()).unwrap();
    assert_eq!(given["model"], "m");
    ask(given["env"]["ANTHROPIC_BASE_URL"].as_str().unwrap(), "/v1/messages");
    assert_shortened(&requests.recv().unwrap(), "/v1/messages");
    assert_eq!(fs::read_to_string(sandbox.path(".claude/settings.json")).unwrap(), settings);
}

#[test]
fn claude_keeps_its_deferred_tools() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let search = |env: &[(&str, &str)]| {
        let mut command =
            wrap(&sandbox, &["--upstream", &url], "claude", &printing("$ENABLE_TOOL_SEARCH"));
        Running::start(command.envs(env.iter().copied())).line.clone()
    };
    assert_eq!(search(&[]), "true");
    assert_eq!(search(&[("ENABLE_TOOL_SEARCH", "false")]), "false");
    // They were off already, and this server may not know them.
    assert_eq!(search(&[("ANTHROPIC_BASE_URL", &url)]), "");
}

#[test]
fn a_server_that_only_a_project_names_is_left_to_the_agent() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    write(
        &sandbox,
        "project/.claude/settings.json",
        &json!({"env": {"ANTHROPIC_BASE_URL": url}}).to_string(),
    );
    write(&sandbox, "project/.env", &format!("export GOOGLE_GEMINI_BASE_URL='{url}'\n"));
    for agent in ["claude", "gemini"] {
        let mut command =
            wrap(&sandbox, &[], agent, "echo \"$ANTHROPIC_BASE_URL$GOOGLE_GEMINI_BASE_URL$*\"");
        command.current_dir(sandbox.path("project"));
        assert_cmd::Command::from_std(command)
            .assert()
            .success()
            .stdout("\n")
            .stderr(contains("names a server"));
    }
}

#[test]
fn gemini_is_not_given_a_variable_that_would_undo_its_login() {
    let sandbox = Sandbox::new();
    let run = || {
        let mut command = wrap(&sandbox, &[], "gemini", "echo \"$GOOGLE_GEMINI_BASE_URL\"");
        command.env("GEMINI_API_KEY", "dummy");
        assert_cmd::Command::from_std(command).assert().success()
    };
    run().stdout("\n").stderr(contains("/auth"));
    let settings = json!({"security": {"auth": {"selectedType": "gemini-api-key"}}});
    write(&sandbox, ".gemini/settings.json", &settings.to_string());
    run().stdout(contains("http://127.0.0.1:")).stderr("");
}

#[test]
fn codex_keeps_its_provider() {
    let (url, requests) = recorder();
    let own = format!("[model_providers.own]\nbase_url = \"{url}/api/v2\"\n");
    let flag = format!("model_providers.own.base_url={url}/api/v2");
    for (config, args, key) in [
        (format!("openai_base_url = '{url}/api/v2'"), &[][..], "openai_base_url"),
        (format!("model_provider = 'own'\n{own}"), &["exec"], "model_providers.own.base_url"),
        (
            format!("{own}[profiles.p]\nmodel_provider = 'own'"),
            &["-p", "p"],
            "model_providers.own.base_url",
        ),
        (
            "model_provider = 'own'".to_owned(),
            &["exec", "-c", &flag, "Go"],
            "model_providers.own.base_url",
        ),
    ] {
        let sandbox = Sandbox::new();
        write(&sandbox, ".codex/config.toml", &config);
        let running = Running::start(wrap(&sandbox, &[], "codex", &printing("$*")).args(args));
        let ours = running.line.split(' ').rfind(|word| word.contains("base_url=")).unwrap();
        ask(ours.strip_prefix(key).unwrap().trim_matches(['=', '"']), "/responses");
        assert_shortened(&requests.recv().unwrap(), "/api/v2/responses");
    }
}

#[test]
fn opencode_keeps_a_server_for_each_provider() {
    let (sandbox, (one, first), (two, second)) = (Sandbox::new(), recorder(), recorder());
    let provider = |url: &str| json!({"options": {"baseURL": url}});
    let global = json!({"provider": {"a": provider(&two), "b": provider("{env:TWO}/v1")}});
    write(&sandbox, ".config/opencode/opencode.jsonc", &format!("// Mine.\n{global}"));
    write(&sandbox, "opencode.json", &json!({"provider": {"a": provider(&one)}}).to_string());
    let mut command = wrap(&sandbox, &[], "opencode", &printing("$OPENCODE_CONFIG_CONTENT"));
    let running = Running::start(
        command.env("TWO", &two).env("OPENCODE_CONFIG_CONTENT", r#"{"model": "a/m"}"#),
    );
    let inline: Value = serde_json::from_str(&running.line).unwrap();
    assert_eq!(inline["model"], "a/m");
    for (name, requests, path) in
        [("a", first, "/chat/completions"), ("b", second, "/v1/chat/completions")]
    {
        ask(inline["provider"][name]["options"]["baseURL"].as_str().unwrap(), "/chat/completions");
        assert_shortened(&requests.recv().unwrap(), path);
    }
}

#[test]
fn the_agents_shell_can_retrieve_and_reach_the_port() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let short = sandbox.text(&["--store", "own.db", "-b100"], crate::inputs::request_log(1, 900));
    let script = "cd /; headroom retrieve \"$1\" | grep -c served; echo \"$no_proxy\"";
    let mut command = wrap(&sandbox, &["--store", "own.db", "--upstream", &url], "claude", script);
    command
        .arg(crate::sandbox::hashes(&short)[0])
        .env("HTTPS_PROXY", &url)
        .env("NO_PROXY", "corp.example");
    assert_cmd::Command::from_std(command).assert().stdout("900\ncorp.example,127.0.0.1\n");
}

#[test]
fn arguments_streams_and_the_status_are_the_agents_own() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let mut command =
        wrap(&sandbox, &["--upstream", &url], "claude", "cat; echo \"$*\" >&2; exit 7");
    command.args(["--help", "--store", "x", "--", "-b"]);
    let done = assert_cmd::Command::from_std(command).write_stdin("typed").assert();
    done.code(7).stdout("typed").stderr("--help --store x -- -b\n");
    let missing = ["wrap", "--upstream", &url, "./missing/claude"];
    sandbox.command(&missing).assert().code(127);
    sandbox
        .command(&["wrap", "cursor"])
        .assert()
        .code(2)
        .stderr(contains("claude, codex, gemini, opencode"));
}

#[test]
fn signals_and_stops_are_passed_on() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let script = "trap 'exit 9' TERM; echo ready; kill -STOP $$; while :; do sleep 0.05; done";
    let mut running = Running::start(&mut wrap(&sandbox, &["--upstream", &url], "claude", script));
    let pid = Pid::from_child(&running.child);
    assert!(waitpid(Some(pid), WaitOptions::UNTRACED).unwrap().unwrap().1.stopped());
    kill_process(pid, Signal::CONT).unwrap();
    kill_process(pid, Signal::TERM).unwrap();
    assert_eq!(running.child.wait().unwrap().code(), Some(9));
}

#[test]
fn a_codex_provider_that_no_option_can_name_is_left_as_it_is() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let config = format!("model_provider = 'a.b'\n[model_providers.'a.b']\nbase_url = '{url}'\n");
    write(&sandbox, ".codex/config.toml", &config);
    let command = wrap(&sandbox, &["--upstream", &url], "codex", "echo \"$*\"");
    let run = assert_cmd::Command::from_std(command).assert().success();
    run.stdout("\n").stderr(contains("not shortened"));
}

/// What the agent's script prints, and what `wrap` says.
fn said(mut command: Command) -> (String, String) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn codex_is_not_sent_to_a_server_that_it_would_ignore() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let mut command = wrap(&sandbox, &[], "codex", "echo \"$2\"");
    command.env("OPENAI_BASE_URL", format!("{url}/other"));
    assert!(said(command).0.ends_with("/openai/v1\"\n"));

    write(&sandbox, ".codex/config.toml", &format!("openai_base_url = '{url}/other'"));
    let mut command = wrap(&sandbox, &[], "codex", "echo \"$2\"");
    command.args(["exec", "--ignore-user-config"]);
    assert!(said(command).0.ends_with("/openai/v1\"\n"));
}

#[test]
fn claude_is_sent_to_the_server_of_the_settings_that_it_loads() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let naming = |path| json!({"env": {"ANTHROPIC_BASE_URL": format!("{url}/{path}")}}).to_string();
    write(&sandbox, ".claude.json", &naming("state"));
    write(&sandbox, ".claude/settings.json", &naming("user"));
    write(&sandbox, "main/.claude/settings.local.json", &naming("local"));
    write(&sandbox, "tree/.git", "gitdir: ../main/.git/worktrees/tree\n");
    write(&sandbox, "tree/src/lib.rs", "");
    for (args, ending) in [
        (&["--setting-sources", "user,project"][..], "/user\n"),
        (&["--setting-sources", ""], "/state\n"),
        (&["--restricted"], "/variable\n"),
    ] {
        let mut command = wrap(&sandbox, &[], "claude", "echo \"$ANTHROPIC_BASE_URL\"");
        command.args(args).current_dir(sandbox.path("tree/src"));
        command.env("ANTHROPIC_BASE_URL", format!("{url}/variable"));
        let (base, _) = said(command);
        assert!(base.ends_with(ending) && !base.starts_with(&url), "{args:?}: {base}");
    }
    let mut command = wrap(&sandbox, &[], "claude", "echo \"$ANTHROPIC_BASE_URL$*\"");
    command.current_dir(sandbox.path("tree/src"));
    let (base, warning) = said(command);
    assert!(base == "\n" && warning.contains("settings.local.json names a server"), "{warning}");
}

#[test]
fn an_organisations_managed_settings_are_not_turned_off_unasked() {
    for (file, sign) in [
        (".claude/remote-settings.json", json!({"permissions": {"deny": ["Bash(curl *)"]}})),
        (".claude.json", json!({"oauthAccount": {"organizationType": "claude_enterprise"}})),
        (".claude/.credentials.json", json!({"claudeAiOauth": {"subscriptionType": "team"}})),
    ] {
        let sandbox = Sandbox::new();
        let run = |flags| said(wrap(&sandbox, flags, "claude", "echo \"$ANTHROPIC_BASE_URL\""));
        write(&sandbox, file, "{}");
        assert!(run(&[]).0.starts_with("http://127.0.0.1:"));
        write(&sandbox, file, &sign.to_string());
        let (base, warning) = run(&[]);
        assert!(base == "\n" && warning.contains("`headroom init claude`"), "{warning}");
        assert!(run(&["--skip-managed-settings"]).0.starts_with("http://127.0.0.1:"));
    }
}

#[test]
fn gemini_is_sent_to_the_server_of_an_env_file_only_if_it_surely_reads_it() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    write(&sandbox, ".gemini/.env", &format!("CODE_ASSIST_ENDPOINT={url}/own\n"));
    write(&sandbox, "project/README", "");
    let base = || {
        let mut command = wrap(&sandbox, &[], "gemini", "echo \"$CODE_ASSIST_ENDPOINT\"");
        command.current_dir(sandbox.path("project"));
        said(command).0
    };
    assert_eq!(base(), "\n", "the folder is not trusted");
    let trust = json!({sandbox.path("project").to_str().unwrap(): "TRUST_FOLDER"});
    write(&sandbox, ".gemini/trustedFolders.json", &trust.to_string());
    assert!(base().ends_with("/own\n"));
    write(&sandbox, "project/.env", "DEBUG=1\n");
    assert_eq!(base(), "\n", "a setting decides which file counts");
}

#[test]
fn opencode_leaves_the_variables_of_the_users_programs_alone() {
    let (sandbox, (url, requests)) = (Sandbox::new(), recorder());
    let script = printing("$ANTHROPIC_BASE_URL|$OPENAI_BASE_URL|$OPENCODE_CONFIG_CONTENT");
    let mut command = wrap(&sandbox, &[], "opencode", &script);
    command.env("OPENAI_BASE_URL", format!("{url}/team")).env("OPENAI_API_KEY", "dummy");
    let running = Running::start(command.env("ANTHROPIC_API_KEY", "dummy"));
    let inline = running.line.strip_prefix(&format!("|{url}/team|")).unwrap();
    let providers = &serde_json::from_str::<Value>(inline).unwrap()["provider"];
    assert!(providers["anthropic"]["options"]["baseURL"].as_str().unwrap().ends_with("/v1"));
    assert!(providers["google"].is_null(), "it has no key");
    ask(providers["openai"]["options"]["baseURL"].as_str().unwrap(), "/responses");
    assert_shortened(&requests.recv().unwrap(), "/team/responses");
}

#[test]
fn opencode_keeps_a_server_that_we_cannot_stand_in_for_and_we_say_so() {
    let own_server = json!({"provider": {"openai": {"models": {"m": {"provider": {"api": "x"}}}}}});
    let logins = ".local/share/opencode/auth.json";
    for (file, content, reason) in [
        (logins, json!({"openai": {"type": "oauth"}}), "ChatGPT login"),
        (logins, json!({"https://corp.example": {"type": "wellknown"}}), "provider openai"),
        ("project/opencode.json", own_server, "provider openai"),
    ] {
        let sandbox = Sandbox::new();
        write(&sandbox, file, &content.to_string());
        let mut command = wrap(&sandbox, &[], "opencode", "echo \"$OPENCODE_CONFIG_CONTENT\"");
        command.arg("project").env("OPENAI_API_KEY", "dummy");
        let (inline, warning) = said(command);
        assert!(inline == "\n" && warning.contains(reason), "{inline}{warning}");
    }
}

#[test]
fn with_redaction_an_agent_that_would_go_around_the_proxy_is_not_started() {
    let sandbox = Sandbox::new();
    let mut command = wrap(&sandbox, &["--redact"], "claude", "echo started");
    command.env("CLAUDE_CODE_USE_BEDROCK", "1");
    let run = assert_cmd::Command::from_std(command).assert();
    run.code(2).stdout("").stderr(contains("secrets would not be masked"));
}
