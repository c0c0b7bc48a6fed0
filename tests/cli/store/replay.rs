//! `savings --replay`, on transcripts that these tests make.

use std::fs;

use predicates::str::contains;
use serde_json::{Value, json};

use super::savings;
use crate::inputs::request_log;
use crate::sandbox::{Sandbox, assert_shows, tokens};

const SOURCE: &str = "def main():\n    return 1\n";

/// A call and its result, as Claude Code records them.
fn claude(id: &str, tool: &str, input: &Value, output: &str) -> String {
    let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
    let record = |role, block| json!({"type": role, "message": {"role": role, "content": [block]}});
    format!("{}\n{}\n", record("assistant", call), record("user", result))
}

fn replay(name: &str, text: impl AsRef<[u8]>) -> Value {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path(name), text).unwrap();
    let totals = savings(&sandbox, &["--replay", name]);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1, "something was stored");
    totals
}

#[test]
fn each_kind_of_record_gives_what_messages_gives() {
    let log = request_log(1, 400);
    let call = json!({"type": "function_call", "call_id": "a", "name": "exec_command", "arguments": r#"{"cmd": "kubectl logs api"}"#});
    let result = json!({"type": "function_call_output", "call_id": "a", "output": log});
    let body = json!({"model": "m", "input": [call, result]});
    let short: Value =
        serde_json::from_str(&Sandbox::new().text(&["messages"], body.to_string())).unwrap();
    let saved = tokens(&log) - tokens(short["input"][1]["output"].as_str().unwrap());
    assert!(saved > tokens(&log) / 2);

    let item = |payload| json!({"timestamp": "t", "type": "response_item", "payload": payload});
    let rollout = format!(
        "{}\n{}\n{}\n",
        json!({"type": "session_meta", "payload": {}}),
        item(&call),
        item(&result)
    );
    let transcript = claude("a", "Bash", &json!({"command": "kubectl logs api"}), &log);
    let utf16 = format!("\u{feff}{transcript}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [format!("{body:#}"), body.to_string(), rollout.replace('\n', "\r\n"), transcript];
    let nested = json!({"generateContentRequest": body}).to_string().into_bytes();
    for text in texts.map(String::into_bytes).into_iter().chain([utf16, nested]) {
        let totals = replay("record", text);
        assert_eq!([&totals["tokens_saved"], &totals["damaged_lines"]], [saved, 0]);
        assert_eq!(totals["groups"][0]["name"], "kubectl");
    }
}

#[test]
fn file_reads_count_in_the_total_and_compaction_ends_what_can_be_referred_to() {
    let output: String =
        (0..60).map(|n| format!("OPTION_{}={}\n", n * 7919, n * 104_729)).collect();
    let run = |id, command| claude(id, "Bash", &json!({"command": command}), &output);
    let read = claude("r", "Read", &json!({"file_path": "a.py"}), SOURCE);
    let together = replay("t.jsonl", [&*run("a", "make a"), &read, &run("b", "make b")].concat());
    assert_eq!(together["tokens_in"], 2 * tokens(&output) + tokens(SOURCE));
    assert_eq!(together["groups"][1]["name"], "(file reads)");
    let boundary = "{\"type\":\"system\",\"subtype\":\"compact_boundary\"}\n";
    let apart = replay("t.jsonl", [&run("a", "make a"), boundary, &run("b", "make b")].concat());
    assert!(
        together["tokens_saved"].as_i64() > apart["tokens_saved"].as_i64(),
        "{together} {apart}"
    );
}

#[test]
fn a_damaged_line_is_counted_and_an_unknown_file_is_named() {
    let sandbox = Sandbox::new();
    let read = claude("r", "Read", &json!({"file_path": "a.py"}), SOURCE);
    fs::write(sandbox.path("cut.jsonl"), format!("\"}}\n{read}\n[1]\n{{\"type\": \"us")).unwrap();
    fs::write(sandbox.path("notes.jsonl"), "{\"type\": \"user\", \"name\": \"x\"}\n").unwrap();
    assert_shows(
        &sandbox.text(&["savings", "--replay", "cut.jsonl"], ""),
        ["Skipped 2 damaged lines."],
    );
    let mut both = sandbox.command(&["savings", "--replay", "notes.jsonl", "cut.jsonl"]);
    let run = both.assert().code(2).stdout(contains("(file reads)"));
    run.stderr(contains("cannot replay notes.jsonl: it is not a Claude Code transcript, a Codex"));
}
