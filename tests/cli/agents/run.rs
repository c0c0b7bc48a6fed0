//! `headroom run`. A child that must keep running waits on its stdin, so that no test is timed.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use predicates::str::contains;

use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes, tokens};

fn start(sandbox: &Sandbox, options: &[&str], script: &str) -> (Child, BufReader<ChildStdout>) {
    let mut command = sandbox.program(BIN);
    command.arg("run").args(options).args(["--", "sh", "-c", script]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    (child, output)
}

fn line(output: &mut impl BufRead) -> String {
    output.lines().next().unwrap().unwrap()
}

fn rest(output: impl Read) -> String {
    std::io::read_to_string(output).unwrap()
}

fn kill(sandbox: &Sandbox, signal: &str, child: &Child) {
    let script = format!("kill -{signal} {}", child.id());
    assert!(sandbox.program("sh").args(["-c", &script]).status().unwrap().success());
}

#[test]
fn a_command_line_given_as_one_word_gets_a_hint_of_the_shell() {
    let assert = Sandbox::new().command(&["run", "pytest -q | tail"]).assert();
    assert.code(127).stderr(predicates::str::contains("headroom run -- sh -c 'pytest -q | tail'"));
}

#[test]
fn arguments_stdin_order_and_status_pass_through() {
    let script = r#"printf "[%s]" "$@"; cat; echo two >&2; echo three; exit 5"#;
    Sandbox::new()
        .command(&["run", "sh", "-c", script, "sh", "a b", "", "$HOME", "--json"])
        .write_stdin("one\n")
        .assert()
        .code(5)
        .stdout("[a b][][$HOME][--json]one\ntwo\nthree\n")
        .stderr("");
}

#[test]
fn failure_to_start_and_fatal_signals_read_as_in_a_shell() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("plain"), "echo").unwrap();
    sandbox.command(&["run", "no-such"]).assert().code(127).stderr(contains("not found"));
    sandbox.command(&["run", "./plain"]).assert().code(126);
    let killed = sandbox.command(&["run", "sh", "-c", "echo last; kill -KILL $$"]).assert();
    killed.code(137).stdout("last\n").stderr(contains("SIGKILL"));
}

#[test]
fn a_failing_command_is_shortened_and_only_its_name_is_recorded() {
    let (sandbox, log) = (Sandbox::new(), request_log(1, 2000));
    let script = "cat; echo 'error: no space left' >&2; exit 3 # hunter2";
    let mut command = sandbox.command(&["run", "-b", "500", "--", "/bin/sh", "-c", script]);
    let done = command.write_stdin(log.as_str()).assert().code(3);
    let output = String::from_utf8_lossy(&done.get_output().stdout);
    assert_shows(&output, ["error: no space left"]);
    let original = sandbox.text(&["retrieve", hashes(&output)[0]], "");
    assert_eq!(original, log + "error: no space left\n");
    let savings = sandbox.report(&["savings", "--by", "command"], "");
    assert_eq!(savings["groups"][0]["name"], "sh");
}

#[test]
fn a_descendant_with_the_pipe_neither_blocks_the_return_nor_dies() {
    let sandbox = Sandbox::new();
    let script = "exec 3<&0; (read go <&3; echo unseen; echo alive > report) & echo up";
    assert!(sandbox.program("mkfifo").arg("report").status().unwrap().success());
    let (mut child, output) = start(&sandbox, &[], script);
    let mut stdin = child.stdin.take().unwrap();
    assert_eq!(rest(output), "up\n");
    assert!(child.wait().unwrap().success());
    stdin.write_all(b"go\n").unwrap();
    let mut cat = assert_cmd::Command::from_std(sandbox.program("cat"));
    cat.arg("report").timeout(std::time::Duration::from_secs(60)).assert().stdout("alive\n");
}

#[test]
fn a_prompt_is_shown_and_the_next_marker_starts_a_line() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("log"), request_log(2, 2000)).unwrap();
    let (mut child, mut output) = start(&sandbox, &["-b900"], "printf 'Sure?'; read x; cat log");
    output.read_exact(&mut [0; 5]).unwrap();
    drop(child.stdin.take());
    assert!(rest(output).starts_with("\n[headroom: "));
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_budget_caps_all_pieces_together() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("log"), request_log(3, 300)).unwrap();
    let script = "cat log; read x; cat log; echo 'FATAL at the end'";
    let (mut child, mut output) = start(&sandbox, &["-b", "600"], script);
    let first = line(&mut output);
    drop(child.stdin.take());
    let all = format!("{first}\n{}", rest(output));
    assert!(child.wait().unwrap().success());
    assert_eq!(hashes(&all).len(), 2, "{all}");
    assert!(tokens(&all) <= 600, "{all}");
    assert_shows(&all, ["FATAL at the end"]);
}

#[test]
fn a_signal_reaches_the_child_and_its_last_words_are_shown() {
    let sandbox = Sandbox::new();
    let script = "trap 'echo bye; exit 9' TERM; echo ready; while :; do sleep 0.1; done";
    let (mut child, mut output) = start(&sandbox, &[], script);
    assert_eq!(line(&mut output), "ready");
    kill(&sandbox, "TERM", &child);
    assert_eq!(rest(output), "bye\n");
    assert_eq!(child.wait().unwrap().code(), Some(9));
}

#[test]
#[cfg(target_os = "linux")]
fn the_child_does_not_outlive_a_killed_wrapper() {
    let sandbox = Sandbox::new();
    let (mut child, mut output) = start(&sandbox, &[], "echo ready; read go; echo > survived");
    let mut stdin = child.stdin.take().unwrap();
    assert_eq!(line(&mut output), "ready");
    kill(&sandbox, "KILL", &child);
    child.wait().unwrap();
    // More than the pipe holds, so this returns only when its last reader is gone.
    assert!(stdin.write_all(&b"go\n".repeat(1 << 20)).is_err());
    assert!(!sandbox.path("survived").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn it_returns_whatever_its_parent_did_with_sigchld() {
    let sandbox = Sandbox::new();
    for state in ["--block-signal=CHLD", "--ignore-signal=CHLD"] {
        let mut env = assert_cmd::Command::from_std(sandbox.program("env"));
        env.args([state, BIN, "run", "sh", "-c", "echo done; exit 3"]);
        env.timeout(std::time::Duration::from_secs(60)).assert().code(3).stdout("done\n");
    }
}

#[test]
fn a_reader_that_quits_early_leaves_the_status_and_no_message() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let mut command = sandbox.program(BIN);
    let done = command.args(["run", "sh", "-c", "echo x; exit 4"]).stdout(writer).output().unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(4), Vec::new()));
}

#[test]
fn output_fits_the_agents_cut_for_its_status() {
    let sandbox = Sandbox::new();
    for (script, range) in [("cat", 10_000..30_000), ("cat; exit 1", 3000..10_000)] {
        let args = ["run", "--fit", "claude", "--format", "text", "sh", "-c", script];
        let output = sandbox.command(&args).write_stdin(request_log(4, 2000)).output().unwrap();
        assert!(range.contains(&output.stdout.len()), "{script}: {}", output.stdout.len());
    }
}

#[test]
fn many_short_lines_fit_opencodes_cut() {
    let output = Sandbox::new().text(&["run", "--fit", "opencode", "seq", "5000"], "");
    assert!(output.lines().count() < 2000 && hashes(&output).len() == 1, "{output}");
}

#[test]
fn disabled_it_is_the_command_itself() {
    let (sandbox, log) = (Sandbox::new(), request_log(5, 2000));
    let mut command = sandbox.command(&["run", "-b100", "sh", "-c", "cat; echo apart >&2; exit 2"]);
    let done = command.env("HEADROOM_DISABLE", "1").write_stdin(log.as_str()).assert();
    done.code(2).stdout(log).stderr("apart\n");
    assert!(!sandbox.store().exists());
}

#[test]
fn an_empty_variable_counts_as_not_set() {
    let names = ["STORE_DAYS", "STORE_SIZE", "STORE_OFF", "TOKEN_BUDGET", "DISABLE"];
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["run", "echo", "hi"]);
    command.envs(names.map(|name| (format!("HEADROOM_{name}"), "")));
    command.assert().success().stdout("hi\n").stderr("");
}

#[test]
fn an_assignment_in_place_of_the_program_gets_a_hint() {
    let hint = predicates::str::contains("put `env` before it");
    Sandbox::new().command(&["run", "CI=1", "ls"]).assert().code(127).stderr(hint);
}
