//! One policy for file reads, in hooks and chat requests alike, and what is booked for a hook.

use std::fs;

use serde_json::{Value, json};

use crate::inputs::request_log;
use crate::sandbox::{Sandbox, tokens};

fn hook(sandbox: &Sandbox, command: &str, response: &Value) -> String {
    let event = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash",
        "tool_input": {"command": command}, "tool_response": response});
    sandbox.text(&["hook", "claude"], event.to_string())
}

fn changes_in_a_request(tool: &str, input: &Value, output: &str) -> bool {
    let call = json!({"type": "tool_use", "id": "a", "name": tool, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": output});
    let body = json!({"messages": [{"content": [call]}, {"content": [result]}]}).to_string();
    Sandbox::new().text(&["messages"], &body) != body
}

/// Whether the output is shortened, on which a hook and a request must agree.
#[track_caller]
fn is_shortened(command: &str, output: &str) -> bool {
    let by_hook = !hook(&Sandbox::new(), command, &json!({"stdout": output})).is_empty();
    let in_request = changes_in_a_request("Bash", &json!({"command": command}), output);
    assert_eq!(by_hook, in_request, "{command}");
    by_hook
}

#[test]
fn a_log_is_known_by_its_name_or_place_and_by_its_content() {
    let log = request_log(1, 300);
    for command in [
        "cat app.log",
        "sed -n 1,900p app.log.2031-03-09",
        "tail -n 600 /var/log/app/current",
        "cat logs/api.jsonl nohup.out | head -n 900",
        "bash -lc 'cd /srv && tail -600 API.LOG'",
        "Get-Content app.log -Tail 600",
    ] {
        assert!(is_shortened(command, &log), "{command}");
    }
    for command in [
        "cat tests/fixtures/orders.jsonl",
        "cat app.log orders.jsonl",
        "cat src/log/sample.rs",
        "cat catalog",
        "Get-Content orders.jsonl | Select-Object -First 300",
        "pwsh -Command 'gc orders.jsonl'",
        "type orders.jsonl",
    ] {
        assert!(!is_shortened(command, &log), "{command}");
    }
    let data = serde_json::to_string_pretty(&[[1; 20]; 20]).unwrap();
    assert!(!is_shortened("cat logs/settings.json", &data));
    for (path, changes) in [("/srv/app.log", true), ("tests/fixtures/orders.jsonl", false)] {
        assert_eq!(changes_in_a_request("Read", &json!({"file_path": path}), &log), changes);
    }
}

#[test]
fn a_file_that_a_command_has_just_written_is_its_output() {
    let log = request_log(2, 300);
    for command in [
        "./serve > out.txt; cat out.txt",
        "./serve &> './a b.txt' || tail -n 600 'a b.txt'",
        "./serve 2>&1 | tee all.txt > /dev/null; cat all.txt",
    ] {
        assert!(is_shortened(command, &log), "{command}");
    }
    for command in [
        "cat a.txt; ./serve > a.txt",
        "./serve >> a.txt; cat a.txt",
        "./serve > a.txt; cat a.txt b.txt",
        "sed s/a/b/ b.txt > a.txt; cat a.txt",
        "cat > a.txt <<EOF\nx\nEOF\ncat a.txt",
    ] {
        assert!(!is_shortened(command, &log), "{command}");
    }
}

#[test]
fn a_saving_is_counted_against_what_the_agent_would_have_shown() {
    let log = request_log(3, 5000);
    let booked = |sandbox: Sandbox| sandbox.report(&["savings"], "")["tokens_in"].clone();
    let start = |bytes| tokens(log.get(..bytes).unwrap());

    let sandbox = Sandbox::new();
    fs::write(sandbox.path("saved"), &log).unwrap();
    hook(
        &sandbox,
        "./serve",
        &json!({"stdout": "…", "persistedOutputPath": sandbox.path("saved")}),
    );
    assert_eq!(booked(sandbox), start(29_000));

    for (script, cut) in [("cat", 29_000), ("cat; exit 1", 9_500)] {
        let sandbox = Sandbox::new();
        let mut run = sandbox.command(&["run", "--fit", "claude", "sh", "-c", script]);
        run.write_stdin(log.as_str()).output().unwrap();
        assert_eq!(booked(sandbox), start(cut));
    }
}
