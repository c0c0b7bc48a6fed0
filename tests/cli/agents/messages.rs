//! `headroom messages`. In a body, `"CUT"` stands for a long text that must be shortened, and
//! `"KEPT"` for one that must stay.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::inputs::request_log;
use crate::sandbox::{Sandbox, hashes};

/// Checks that each `"CUT"` becomes the filter's own output, and that no other byte changes.
/// The texts share nothing, so that none is a baseline for another.
#[track_caller]
fn check(args: &[&str], body: &str) {
    let sandbox = Sandbox::new();
    let (mut long, mut short) = (String::new(), String::new());
    for (piece, seed) in body.split_inclusive('"').zip(0..) {
        let log = || request_log(seed, 200).replace("INFO ", &format!("INFO {} ", word(seed)));
        let inside = |text: String| json!(text).to_string().split_off(1);
        let (before, after) = match piece {
            "CUT\"" => (inside(log()), inside(sandbox.text(&["-b200"], log()))),
            "KEPT\"" => (inside(log()), inside(log())),
            _ => (piece.to_owned(), piece.to_owned()),
        };
        long += &before;
        short += &after;
    }
    let output = sandbox.text(&[&["messages", "-b200"], args].concat(), long);
    let same = output.bytes().zip(short.bytes()).take_while(|(a, b)| a == b).count();
    let from_there =
        |text: &str| text.chars().skip(same.saturating_sub(80)).take(400).collect::<String>();
    assert_eq!(from_there(&output), from_there(&short));
}

fn word(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..8).map(|_| random.lowercase()).collect()
}

#[test]
fn anthropic() {
    check(
        &[],
        r#"{ "temperature":1.10, "system": "KEPT", "id": 9007199254740993, "messages": [
        {"role": "user", "content": "KEPT"},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "KEPT"},
            {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "caf\u00e9"}}]},
        {"role": "user", "content": [{"type": "text", "text": "KEPT"},
            {"content": "CUT", "type": "tool_result", "tool_use_id": "a", "is_error": true},
            {"type": "tool_result", "tool_use_id": "b"},
            {"type": "tool_result", "tool_use_id": "c", "content": "half an emoji \ud83d"},
            {"type": "web_search_tool_result", "content": "KEPT"},
            {"type": "tool_result", "tool_use_id": "d", "content": [{"type": "document", "text": "KEPT"},
                {"type": "text", "text": "CUT", "cache_control": {"type": "ephemeral"}}]}]}]}"#,
    );
}

#[test]
fn openai() {
    check(
        &[],
        r#"{"messages": [{"role": "developer", "content": "KEPT"}, {"role": "tool", "content": "CUT"},
        {"role": "tool", "content": [{"type": "text", "text": "CUT"}]},
        {"role": "function", "content": null}, 7]}"#,
    );
    check(
        &[],
        r#"{"input": [{"role": "user", "content": "KEPT"}, {"type": "mcp_call", "output": "KEPT"},
        {"type": "function_call_output", "call_id": "a", "output": "CUT"},
        {"type": "custom_tool_call_output", "output": [{"type": "input_text", "text": "CUT"}]},
        {"type": "shell_call_output", "output": [{"stdout": "CUT", "stderr": "CUT"}]},
        {"type": "local_shell_call_output", "output": "CUT"}]}"#,
    );
    check(&[], r#"{"input": "KEPT"}"#);
}

#[test]
fn gemini() {
    check(
        &[],
        r#"{"contents": [{"role": "user", "parts": [{"text": "KEPT"},
        {"functionResponse": {"name": "f", "response": {"output": "CUT", "note": "KEPT"}}},
        {"function_response": {"name": "f", "response": {"error": "CUT"}}},
        {"functionResponse": {"name": "f", "response": {"code": 0, "result": "CUT"}}}]}]}"#,
    );
}

#[test]
fn nested_requests_bedrock_and_results_of_mcp_servers() {
    let contents =
        r#"{"contents": [{"parts": [{"functionResponse": {"response": {"o": "CUT"}}}]}]}"#;
    check(&[], &format!(r#"{{"model": "m", "request": {contents}}}"#));
    check(&[], &format!(r#"{{"generateContentRequest": {contents}}}"#));
    check(&[], r#"{"input": [{"type": "function_result", "call_id": "a", "result": "CUT"}]}"#);
    check(
        &[],
        r#"{"messages": [{"content": [{"toolUse": {"toolUseId": "a", "name": "headroom_retrieve"}},
        {"toolResult": {"toolUseId": "a", "content": [{"text": "KEPT"}]}},
        {"text": "KEPT"}, {"toolResult": {"toolUseId": "b", "content": [{"text": "CUT"}, {"image": {}}]}}]}]}"#,
    );
    // A signed thought follows the first.
    check(
        &[],
        r#"{"messages": [{"role": "assistant", "content": [
        {"type": "mcp_tool_result", "content": "KEPT"}, {"type": "thinking", "signature": "s"},
        {"type": "mcp_tool_result", "content": [{"type": "text", "text": "CUT"}]}]}]}"#,
    );
}

#[test]
fn a_bare_list_and_the_frameworks_shapes() {
    check(&[], r#"[{"role": "user", "content": "KEPT"}, {"role": "tool", "content": "CUT"}]"#);
    // LangChain's three ways of writing a message out.
    for (ai, tool) in [
        (r#"{"type": "ai", @}"#, r#"{"type": "tool", @}"#),
        (r#"{"type": "ai", "data": {@}}"#, r#"{"type": "tool", "data": {@}}"#),
        (
            r#"{"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": {@}}"#,
            r#"{"lc": 1, "type": "constructor", "id": ["langchain", "ToolMessage"], "kwargs": {@}}"#,
        ),
    ] {
        let calls = r#""content": "KEPT", "tool_calls": [
            {"id": "a", "name": "sh", "args": {"command": "make"}, "type": "tool_call"},
            {"id": "b", "name": "sh", "args": {"command": "cat a.jsonl"}, "type": "tool_call"}]"#;
        let first =
            tool.replace('@', r#""tool_call_id": "a", "content": "CUT", "artifact": "KEPT""#);
        let second = tool.replace('@', r#""tool_call_id": "b", "content": "KEPT""#);
        check(&[], &format!("[{}, {first}, {second}]", ai.replace('@', calls)));
    }
    check(
        &[],
        r#"{"prompt": [{"role": "assistant", "content": [
        {"type": "tool-call", "toolCallId": "a", "toolName": "readFile", "input": {"path": "a.jsonl"}},
        {"type": "tool-result", "toolCallId": "s", "output": {"type": "text", "value": "KEPT"}}]},
        {"role": "tool", "content": [
        {"type": "tool-result", "toolCallId": "a", "output": {"type": "text", "value": "KEPT"}},
        {"type": "tool-result", "toolCallId": "b", "output": {"type": "error-text", "value": "CUT"}},
        {"type": "tool-result", "toolCallId": "c", "result": "CUT"},
        {"type": "tool-result", "toolCallId": "d",
            "output": {"type": "content", "value": [{"type": "text", "text": "CUT"}]}}]},
        {"role": "assistant", "parts": [
        {"type": "tool-logs", "toolCallId": "e", "state": "output-available", "output": "CUT"}]}]}"#,
    );
}

#[test]
fn half_of_a_surrogate_pair_does_not_stop_a_result_from_being_shortened() {
    let body = json!([{"role": "tool", "content": request_log(1, 900) + "cut @"}]).to_string();
    let short = Sandbox::new().text(&["messages"], body.replace('@', r"\ud83d"));
    assert!(short.contains("headroom retrieve") && short.len() < body.len() / 5, "{short}");
}

#[test]
fn a_result_in_an_unknown_shape_passes_with_a_warning() {
    for turn in [
        json!({"kind": "request", "parts": [{"part_kind": "tool-return", "content": "text"}]}),
        json!({"role": "tool", "content": [{"type": "tool_output", "value": "text"}]}),
        json!({"role": "observation", "content": "text"}),
    ] {
        let body = json!({"messages": [{"role": "user", "content": "Hello"}, turn]}).to_string();
        let done = Sandbox::new().command(&["messages"]).write_stdin(body.as_str()).assert();
        done.success().stdout(body).stderr(contains("passes unchanged"));
    }
}

#[test]
fn what_a_program_or_the_api_reads_stays() {
    check(
        &[],
        r#"{"messages": [{"content": [
        {"type": "tool_use", "id": "a", "name": "f", "caller": {"type": "code_execution_20260120"}},
        {"type": "tool_use", "id": "b", "name": "f", "caller": {"type": "direct"}}]},
        {"content": [{"type": "tool_result", "tool_use_id": "a", "content": "KEPT"},
        {"type": "tool_result", "tool_use_id": "b", "content": "CUT"}]}]}"#,
    );
    check(
        &[],
        r#"{"input": [{"type": "function_call_output", "caller": {"type": "program"}, "output": "KEPT"},
        {"type": "function_call_output", "caller": null, "output": "CUT"}]}"#,
    );
    check(
        &[],
        r#"{"contents": [{"parts": [{"functionResponse":
        {"response": {"output": "KEPT", "image": {"$ref": "plot.png"}}}}]}]}"#,
    );
}

#[test]
fn what_an_agent_wrote_around_the_output_stays() {
    let (sandbox, log) = (Sandbox::new(), request_log(4, 900));
    let short = sandbox.text(&["-b100"], &log);
    for frame in [
        "Exit code 3\n@",
        "Wall time: 12.2 seconds\nProcess exited with code 3\nOutput:\n@",
        "<untrusted_context>\nOutput: \n@Exit Code: 3\nProcess Group PGID: 7\n</untrusted_context>",
        "<returncode>3</returncode>\n<output>\n@</output>",
        "@<shell_metadata>\nIt timed out.\n</shell_metadata>\n<system-reminder>\nStop.\n</system-reminder>",
    ] {
        let body = |text: &str| {
            let frame =
                if text == log { frame.replace("Output: \n", "Output: ") } else { frame.into() };
            json!({"messages": [{"role": "tool", "content": frame.replace('@', text)}]}).to_string()
        };
        assert_eq!(sandbox.text(&["messages", "-b100"], body(&log)), body(&short));
    }
}

#[test]
fn data_and_json_in_a_string_keep_their_shapes() {
    let (sandbox, log) = (Sandbox::new(), request_log(2, 200));
    let shorten = |body: Value| -> Value {
        serde_json::from_str(&sandbox.text(&["messages", "-b200"], body.to_string())).unwrap()
    };
    let data = json!({"rows": log.lines().collect::<Vec<_>>()});
    let body =
        shorten(json!({"contents": [{"parts": [{"functionResponse": {"response": data}}]}]}));
    let short = &body["contents"][0]["parts"][0]["functionResponse"]["response"]["output"];
    assert_eq!(
        sandbox.text(&["retrieve", hashes(short.as_str().unwrap())[0]], ""),
        data.to_string()
    );

    let block = json!({"toolResult": {"content": [{"json": data}]}});
    let body = shorten(json!({"messages": [{"content": [block]}]}));
    assert_eq!(
        body["messages"][0]["content"][0]["toolResult"]["content"],
        json!([{"text": short}])
    );

    let part = json!({"type": "tool-result", "output": {"type": "json", "value": data}});
    let body = shorten(json!([{"role": "tool", "content": [part]}]));
    assert_eq!(body[0]["content"][0]["output"], json!({"type": "text", "value": short}));

    let output = json!({"output": log, "metadata": {"exit_code": 3}}).to_string();
    let body = shorten(json!({"input": [{"type": "local_shell_call_output", "output": output}]}));
    let inner: Value = serde_json::from_str(body["input"][0]["output"].as_str().unwrap()).unwrap();
    assert_eq!(
        inner,
        json!({"output": sandbox.text(&["-b200"], log), "metadata": {"exit_code": 3}})
    );
}

#[test]
fn retrieved_originals_are_not_compressed_again() {
    for body in [
        r#"{"messages": [{"content": [{"type": "tool_use", "id": "a", "name": "mcp__x__headroom_retrieve"}]},
        {"content": [{"type": "tool_result", "tool_use_id": "a", "content": "KEPT"}]}]}"#,
        r#"{"messages": [{"tool_calls": [{"id": "a", "function": {"name": "sh",
        "arguments": "{\"cmd\": \"headroom retrieve 0123\"}"}}]},
        {"role": "tool", "tool_call_id": "a", "content": "KEPT"}]}"#,
        r#"{"messages": [{"tool_calls": [{"id": "a", "function": {"name": "python",
        "arguments": "{\"code\": \"system('headroom retrieve 0123')\"}"}}]},
        {"role": "tool", "tool_call_id": "a", "content": "KEPT"}]}"#,
        r#"{"input": [{"type": "local_shell_call", "call_id": "a", "action": {"command": ["headroom", "retrieve"]}},
        {"type": "function_call_output", "call_id": "a", "output": "KEPT"}]}"#,
        r#"{"contents": [{"parts": [{"functionResponse": {"name": "headroom_retrieve", "response": {"output": "KEPT"}}}]}]}"#,
        r#"{"contents": [{"parts": [{"functionCall": {"name": "sh", "args": {"command": "headroom retrieve 0123"}}},
        {"functionCall": {"name": "sh", "args": {"command": "make"}}}]},
        {"parts": [{"functionResponse": {"name": "sh", "response": {"output": "KEPT"}}},
        {"functionResponse": {"name": "sh", "response": {"output": "CUT"}}}]}]}"#,
    ] {
        check(&[], body);
    }
}

#[test]
fn a_file_that_the_model_may_edit_stays_whole() {
    let source: String =
        (0..400).map(|n| format!("def f{n}(x):\n    return x + {n}\n\n")).collect();
    let call = json!({"type": "tool_use", "id": "a", "name": "Read", "input": {}});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": source});
    let body = json!({"messages": [{"content": [call]}, {"content": [result]}]}).to_string();
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.text(&["messages", "-b200"], &body), body);
    assert_ne!(sandbox.text(&["messages", "-b200", "--include", "Read"], &body), body);
}

#[test]
fn other_roles_are_shortened_only_when_asked() {
    check(
        &["--role", "user,system"],
        r#"{"system": [{"type": "text", "text": "CUT"}], "messages": [
        {"role": "user", "content": "CUT"}, {"role": "assistant", "content": "KEPT"}]}"#,
    );
    check(
        &["--role", "assistant"],
        r#"{"contents": [{"role": "model", "parts": [{"text": "CUT"}, {"text": "KEPT", "thought": true}]}]}"#,
    );
}

#[test]
fn a_result_gets_the_same_bytes_on_every_turn_and_a_second_pass() {
    let sandbox = Sandbox::new();
    let turn =
        |seed| json!({"role": "tool", "tool_call_id": "a", "content": request_log(seed, 900)});
    let shorten = |body: &str| sandbox.text(&["messages", "-b400"], body);
    let first = shorten(&json!({"messages": [turn(1)]}).to_string());
    let second = shorten(&json!({"messages": [turn(1), turn(2), turn(1)]}).to_string());
    assert!(first.contains("[headroom") && second.starts_with(first.trim_end_matches(['}', ']'])));
    assert_eq!(shorten(&second), second);
}

#[test]
fn a_body_that_is_not_understood_passes_with_a_warning() {
    let sandbox = Sandbox::new();
    let deep = "[".repeat(100_000);
    for body in [&b""[..], b"{\"messages\": [", b"{\"prompt\": 1}", b"[]", b"\xff", deep.as_bytes()]
    {
        let done = sandbox.command(&["messages"]).write_stdin(body).assert().success();
        done.stdout(body.to_vec()).stderr(contains("passes unchanged"));
    }
    let body = json!({"messages": [{"role": "tool", "content": request_log(3, 900)}]}).to_string();
    let mut disabled = sandbox.command(&["messages", "-b200"]);
    disabled.env("HEADROOM_DISABLE", "1").write_stdin(body.as_str()).assert().stdout(body);
}
