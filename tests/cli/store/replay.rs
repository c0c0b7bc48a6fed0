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

#[test]
fn transcripts_are_found_in_folders_among_files_that_hold_no_conversation() {
    let sandbox = Sandbox::new();
    sandbox.command(&["savings", "--replay"]).assert().code(2).stderr(contains("no transcripts"));
    let read = claude("r", "Read", &json!({"file_path": "a.py"}), SOURCE);
    let output = json!({"type": "function_call_output", "call_id": "a", "output": SOURCE});
    for (file, text) in [
        (".claude/projects/p/empty.jsonl", String::new()),
        (".claude/projects/p/title.jsonl", json!({"type": "summary", "leafUuid": "a"}).to_string()),
        (".claude/projects/p/mode.jsonl", json!({"type": "mode", "sessionId": "a"}).to_string()),
        (".claude/projects/p/notes.md", "# Notes".to_owned()),
        (".claude/projects/p/s/subagents/a.jsonl", read),
        (
            ".codex/sessions/2031/03/09/a.jsonl",
            json!({"type": "response_item", "payload": output}).to_string(),
        ),
    ] {
        fs::create_dir_all(sandbox.path(file).parent().unwrap()).unwrap();
        fs::write(sandbox.path(file), text).unwrap();
    }
    sandbox.command(&["savings", "--replay"]).assert().success().stderr("");
    for (paths, calls) in [
        (&[][..], 2),
        (&[".claude/projects"], 1),
        (&[".claude/projects/p/empty.jsonl", ".claude/projects/p/title.jsonl"], 0),
    ] {
        assert_eq!(savings(&sandbox, &[&["--replay"], paths].concat())["calls"], calls);
    }
}

#[test]
fn the_bill_weighs_each_request_by_the_cache() {
    let record = |minute: u32, role: &str, content: Value, input: Option<u32>| {
        let message = json!({"role": role, "model": "claude-opus-5", "content": content,
            "usage": {"input_tokens": input}});
        json!({"type": role, "timestamp": format!("2031-03-09T10:{minute:02}:00Z"), "message": message})
    };
    let bill = |minute| {
        let records = [
            record(0, "user", json!("one"), None),
            record(0, "assistant", json!("two"), Some(1001)),
            record(minute, "user", json!("three"), None),
        ];
        replay("t.jsonl", records.map(|record| format!("{record}\n")).concat())["bill"].take()
    };
    let unrecorded = |bill: Value| bill["parts"][0]["weighted"].clone();
    // It is written, and then read or else written again.
    assert_eq!([unrecorded(bill(4)), unrecorded(bill(6))], [1250 + 100, 1250 + 1250]);
}

#[test]
fn a_long_conversation_gains_by_default_and_more_with_retire() {
    let read = |nth: usize| {
        let lines =
            (1..200).map(|line| format!("{line}\tlet part = {};\n", line * 31 + nth * 7919));
        let input = json!({"file_path": format!("{nth}.rs")});
        claude(&nth.to_string(), "Read", &input, &lines.collect::<String>())
    };
    let bill = replay("t.jsonl", (0..80).map(read).collect::<String>())["bill"].take();
    let [whole, by_default, with_retire] = ["weighted", "saved_by_default", "saved_with_retire"]
        .map(|key| bill[key].as_f64().unwrap());
    assert!(by_default > whole * 0.05 && with_retire > by_default + whole * 0.15, "{bill}");
    assert_eq!(bill["parts"][0]["name"], "file reads");
}
