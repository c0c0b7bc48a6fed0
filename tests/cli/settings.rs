//! `--drop`, `headroom.toml` and `trust`.

use std::fs;

use predicates::str::contains;
use serde_json::{Value, json};

use crate::inputs::request_log;
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

const USERS: &str = ".config/headroom-filter/headroom.toml";
const RULE: &str = r#"[[rule]]
id = "shipctl.resolved"
label = "noise"
pattern = '^~~ resolved '
matches = ["~~ resolved depot/abc"]
rejects = [">> DRIFT depot"]
"#;

fn plan() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut word = || std::iter::repeat_with(|| rng.lowercase()).take(8).collect::<String>();
    let line = |n| match n {
        70 => ">> DRIFT quota: live=2 wanted=6\n".to_owned(),
        90 => "~~ resolved depot/pinned\n".to_owned(),
        _ => format!("~~ resolved depot/{} via {}\n", word(), word()),
    };
    (0..150).map(line).collect()
}

pub fn write(sandbox: &Sandbox, name: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    fs::write(sandbox.path(name), text).unwrap();
}

fn is_folded(output: &str) -> bool {
    !hashes(output).is_empty() && output.contains("DRIFT quota") && tokens(output) < 150
}

/// What Claude Code's hook makes of a command's output.
pub fn hooked(sandbox: &Sandbox, flags: &[&str], command: &str, stdout: &str) -> String {
    let request = json!({
        "hook_event_name": "PostToolUse", "tool_name": "Bash", "cwd": sandbox.path("project"),
        "tool_input": {"command": command}, "tool_response": {"stdout": stdout, "stderr": ""},
    });
    let reply = sandbox.text(&[&["hook", "claude"], flags].concat(), request.to_string());
    let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
    reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap_or(stdout).to_owned()
}

/// What `messages` sends for each call's result.
pub fn sent(sandbox: &Sandbox, flags: &[&str], calls: &[(&str, Value, &str)]) -> Vec<String> {
    let turns = calls.iter().enumerate().flat_map(|(id, (name, input, result))| {
        let id = id.to_string();
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": result});
        [
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]
    });
    let body = json!({"messages": Vec::from_iter(turns)}).to_string();
    let body: Value =
        serde_json::from_str(&sandbox.text(&[&["messages"], flags].concat(), body)).unwrap();
    let results = body["messages"].as_array().unwrap().iter().skip(1).step_by(2);
    results.map(|turn| turn["content"][0]["content"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn what_is_dropped_can_be_retrieved_and_keep_wins() {
    let sandbox = Sandbox::new();
    assert!(!is_folded(&sandbox.text(&[], plan())));
    let output = sandbox.text(&["--drop", "^~~ resolved", "--keep", "pinned"], plan());
    assert!(is_folded(&output) && output.contains("depot/pinned"), "{output}");
    assert_eq!(sandbox.text(&["retrieve", hashes(&output)[0]], ""), plan());
}

#[test]
fn a_file_counts_however_it_was_saved_and_diff_names_its_rule() {
    let marked = format!("\u{feff}{}", RULE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [RULE.as_bytes(), marked.as_bytes(), &utf16] {
        let sandbox = Sandbox::new();
        write(&sandbox, "own.toml", saved);
        let output = sandbox.text(&["--config", "own.toml"], plan());
        assert!(is_folded(&output), "{output}");
        assert_shows(&sandbox.text(&["diff", hashes(&output)[0]], ""), ["shipctl.resolved"]);
    }
}

#[test]
fn flags_outrank_a_commands_options_and_those_the_defaults() {
    let (sandbox, log) = (Sandbox::new(), request_log(1, 300));
    write(&sandbox, "log", &log);
    let settings = "lossless = true\n[[command]]\nname = 'tac'\nbudget = 90\n\
        [[command]]\nname = 'sort'\nleave = true\n";
    write(&sandbox, USERS, settings);
    assert_shows(&sandbox.text(&[], &log), ["nothing omitted"]);
    assert!(tokens(&sandbox.text(&["-b70"], &log)) <= 70);
    assert!((61..=90).contains(&tokens(&sandbox.text(&["run", "tac", "log"], ""))));
    assert!(tokens(&sandbox.text(&["run", "-b60", "tac", "log"], "")) <= 60);
    assert_eq!(sandbox.text(&["run", "sort", "log"], "").lines().count(), 300);
    assert_eq!(hooked(&sandbox, &[], "./serve | sort", &log), log);
}

#[test]
fn a_rule_for_one_command_or_tool_applies_to_it_alone() {
    let (sandbox, plan) = (Sandbox::new(), plan());
    let tool = "[[command]]\nname = 'get_plan'\ndrop = ['^~~']\n";
    write(&sandbox, USERS, format!("{RULE}command = 'shipctl plan'\n{tool}"));
    assert!(is_folded(&hooked(&sandbox, &[], "cd x && shipctl -v plan", &plan)));
    assert!(!is_folded(&hooked(&sandbox, &[], "shipctl status", &plan)));
    assert!(!is_folded(&sandbox.text(&[], &plan)));
    for (tool, input, folds) in [
        ("Bash", json!({"command": "shipctl plan"}), true),
        ("mcp__ship__get_plan", json!({}), true),
        ("mcp__ship__forget_plan", json!({}), false),
    ] {
        assert_eq!(is_folded(&sent(&sandbox, &[], &[(tool, input, &plan)])[0]), folds, "{tool}");
    }
}

#[test]
fn a_change_leaves_what_a_conversation_has_sent() {
    let (sandbox, plan, other) = (Sandbox::new(), plan(), plan().replace("depot/", "yard/"));
    let calls =
        [("Bash", json!({"command": "a"}), &*plan), ("Bash", json!({"command": "b"}), &*other)];
    let first = sent(&sandbox, &[], &calls[..1]);
    write(&sandbox, USERS, format!("budget = 500\n{RULE}"));
    let second = sent(&sandbox, &[], &calls);
    assert!(first[0] == second[0] && !is_folded(&first[0]) && tokens(&second[1]) < 150);
}

#[test]
fn a_broken_file_names_its_line_and_rule_and_costs_no_content() {
    for (from, to, said) in [
        ("'^~~ resolved '", "'.'", ":6: rule shipctl.resolved: its pattern matches an example"),
        ("'^~~ resolved '", "'^x'", ":5: rule shipctl.resolved: its pattern misses an example"),
        ("'^~~ resolved '", "'('", ":4: rule shipctl.resolved: bad regular expression"),
        ("'^~~ resolved '", "'open", ":4: rule shipctl.resolved: "),
        ("noise", "nose", ":3: rule shipctl.resolved: unknown variant `nose`"),
        ("[[rule]]", "budgte = 1\n[[rule]]", ":1: unknown field `budgte`"),
        ("[[rule]]", "budget = 1\n[[rule]]", ":1: a budget of 1 tokens"),
    ] {
        let (sandbox, log) = (Sandbox::new(), request_log(1, 400));
        write(&sandbox, USERS, RULE.replace(from, to));
        let run = sandbox.command(&["-b100"]).write_stdin(&*log).assert().success();
        let output =
            run.stderr(contains(format!("headroom.toml{said}"))).get_output().stdout.clone();
        assert_eq!(sandbox.text(&["expand"], output), log);
        sandbox.command(&["doctor"]).assert().code(1).stdout(contains(said));
    }
    Sandbox::new().command(&["--config", "no.toml"]).assert().success().stderr(contains("no.toml"));
}

#[test]
fn a_projects_file_counts_only_while_its_bytes_are_trusted() {
    let sandbox = Sandbox::new();
    write(&sandbox, "project/headroom.toml", RULE);
    write(&sandbox, "project/src/lib.rs", "");
    let there = |args: &[&str]| {
        let mut command = sandbox.command(args);
        let run = command.current_dir(sandbox.path("project/src")).write_stdin(plan()).output();
        String::from_utf8(run.unwrap().stdout).unwrap()
    };
    assert!(!is_folded(&there(&[])));
    assert_shows(&there(&["doctor"]), ["is not trusted", "`headroom trust`"]);
    assert_shows(&there(&["trust"]), ["Trusted", "1 rule"]);
    assert!(is_folded(&there(&[])) && is_folded(&hooked(&sandbox, &[], "shipctl", &plan())));
    write(&sandbox, "project/headroom.toml", format!("{RULE}# changed\n"));
    assert!(!is_folded(&there(&[])));
    there(&["trust"]);
    there(&["trust", "--undo"]);
    assert!(!is_folded(&there(&[])));
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_told_once_of_an_untrusted_file() {
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
    let sandbox = Sandbox::new();
    write(&sandbox, "headroom.toml", RULE);
    sandbox.command(&[]).assert().success().stderr("");
    let on_terminal = || {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let screen = openpt(flags).unwrap();
        unlockpt(&screen).unwrap();
        let mut command = sandbox.program("sh");
        command.args(["-c", "\"$0\" </dev/null; echo end >&2", crate::sandbox::BIN]);
        command.stderr(ioctl_tiocgptpeer(&screen, flags).unwrap()).status().unwrap();
        std::io::BufRead::lines(std::io::BufReader::new(fs::File::from(screen)))
            .next()
            .unwrap()
            .unwrap()
    };
    assert_shows(&on_terminal(), ["`headroom trust`"]);
    assert_eq!(on_terminal(), "end");
}

#[test]
fn trust_says_that_a_file_drops_lines() {
    let sandbox = Sandbox::new();
    write(&sandbox, "headroom.toml", "drop = ['ERROR']\n");
    assert_shows(&sandbox.text(&["trust"], ""), ["drops lines by 1 pattern."]);
}

#[test]
fn only_the_user_can_move_the_store_or_turn_redaction_off() {
    let sandbox = Sandbox::new();
    write(&sandbox, USERS, "redact = true\nstore = '~/mine.db'\n");
    write(&sandbox, "headroom.toml", "redact = false\nstore = 'theirs.db'\nupstream = 'x'\n");
    assert_shows(&sandbox.text(&["trust"], ""), ["cannot set upstream, store, redact = false"]);
    let mut command = sandbox.command(&[]);
    command.env_remove("HEADROOM_STORE").write_stdin("password=hunter2\n");
    command.assert().stdout("password=REDACTED_1\n");
    assert!(sandbox.path("mine.db").exists() && !sandbox.path("theirs.db").exists());
}

#[test]
fn a_hook_is_installed_with_the_flags_and_not_with_what_a_file_says() {
    let sandbox = Sandbox::new();
    write(&sandbox, "own.toml", "budget = 777\n");
    let said =
        sandbox.text(&["init", "claude", "-n", "--config", "own.toml", "--drop=x", "--redact"], "");
    assert_shows(&said, ["--drop=x", "--redact", "/own.toml", "`headroom wrap --redact claude`"]);
    assert!(!said.contains("-b777"), "{said}");
}
