//! `headroom mcp`, spoken to in plain JSON-RPC.

use serde_json::{Value, json};

use crate::inputs::request_log;
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

fn call(sandbox: &Sandbox, tool: &str, arguments: Value) -> (String, bool) {
    ask(sandbox, &["mcp"], tool, arguments)
}

/// The text of a tool's reply, and whether it is an error. Each call has a new server.
fn ask(sandbox: &Sandbox, server: &[&str], tool: &str, arguments: Value) -> (String, bool) {
    let reply = &replies(sandbox, server, &[request(2, tool, &arguments)])[0];
    let text = reply["result"]["content"][0]["text"].as_str();
    (text.unwrap_or_else(|| panic!("{reply}")).to_owned(), reply["result"]["isError"] == true)
}

fn request(id: usize, tool: &str, arguments: &Value) -> String {
    let params = json!({"name": format!("headroom_{tool}"), "arguments": arguments});
    json!({"jsonrpc": "2.0", "method": "tools/call", "params": params, "id": id}).to_string()
}

/// The answers to these lines, which follow the handshake, in the order of their ids.
fn replies(sandbox: &Sandbox, server: &[&str], lines: &[String]) -> Vec<Value> {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
    let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let output = sandbox.text(server, format!("{hello}\n{ready}\n{}\n", lines.join("\n")));
    let all = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut replies: Vec<Value> = all.filter(|reply| reply["id"] != 1).collect();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    replies
}

#[test]
fn replies_are_the_text_itself() {
    let (sandbox, log) = (Sandbox::new(), request_log(1, 1000));
    let (short, _) = call(&sandbox, "compress", json!({"content": log, "budget": 300}));
    assert!(short.starts_with("[headroom: ") && tokens(&short) <= 300, "{short}");
    let hash = hashes(&short)[0];
    assert_eq!(call(&sandbox, "retrieve", json!({"hash": hash, "grep": ""})), (log.clone(), false));
    let (line, _) = call(&sandbox, "retrieve", json!({"hash": hash, "lines": "2"}));
    assert_eq!(line.trim_end(), log.lines().nth(1).unwrap());
    assert_shows(&call(&sandbox, "stats", json!({})).0, ["calls: 1\nretrievals: 2\n"]);

    let (absence, failed) = call(&sandbox, "retrieve", json!({"hash": hash, "grep": "absent"}));
    assert!(absence.contains("no line") && !failed, "{absence}");
}

#[test]
fn the_servers_budget_holds_unless_a_call_gives_its_own() {
    let (sandbox, log) = (Sandbox::new(), "A sentence that says little. ".repeat(400));
    let size = |arguments| tokens(&ask(&sandbox, &["mcp", "-b100"], "compress", arguments).0);
    assert!(size(json!({"content": log})) <= 100);
    assert_eq!(
        size(json!({"content": log, "budget": 0, "query": ""})),
        size(json!({"content": log}))
    );
    assert!(size(json!({"content": log, "budget": 9000})) > 100);
}

#[test]
fn a_bad_argument_is_an_error_that_the_model_can_read() {
    let calls = [
        ("retrieve", json!({"hash": "0123456789ab"}), "0123456789ab"),
        ("retrieve", json!({"hash": "0123456789ab", "grep": "("}), "regular expression"),
        ("compress", json!({"content": "text", "budget": 3}), "budget"),
        ("compress", json!({}), "content"),
    ];
    for (tool, arguments, wanted) in calls {
        let (text, failed) = call(&Sandbox::new(), tool, arguments);
        assert!(failed && text.contains(wanted), "{text}");
    }
}

#[test]
fn it_ends_quietly_with_its_input() {
    Sandbox::new().command(&["mcp"]).write_stdin("").assert().success().stdout("").stderr("");
}

#[test]
fn retrieval_has_the_options_of_the_command() {
    let sandbox = Sandbox::new();
    let short = sandbox.text(&[], request_log(1, 1000));
    let hash = hashes(&short)[0];
    let retrieve = |arguments| call(&sandbox, "retrieve", arguments).0;
    let sql = "SELECT count(*) n FROM rows";
    let count = json!({"hash": hash, "sql": sql, "until": "09:00", "lines": "", "budget": 0});
    assert_eq!(retrieve(count), "n\n30\n");
    let grep = json!({"hash": hash, "grep": "t09:00:04z", "ignore_case": true, "after": 1});
    assert_eq!(retrieve(grep).lines().count(), 2);
    assert!(tokens(&retrieve(json!({"hash": hash, "since": "09:10", "budget": 200}))) <= 200);
}

#[test]
fn every_request_is_answered_and_no_notification_is() {
    let cut_emoji = request(2, "compress", &json!({"content": "cut @"})).replace('@', r"\ud83d");
    let lines = [
        "not JSON",
        &cut_emoji,
        r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"#,
        r#"{"id":4}"#,
        r#"{"jsonrpc":"2.0","id":5,"method":"no/such"}"#,
        r#"{"jsonrpc":"2.0","method":"no/such"}"#,
        "",
        r#"{"jsonrpc":"2.0","id":6,"method":"ping"}"#,
    ];
    let replies = replies(&Sandbox::new(), &["mcp"], &lines.map(str::to_owned));
    let codes: Vec<_> = replies.iter().map(|it| json!([it["id"], it["error"]["code"]])).collect();
    let wanted =
        json!([[null, -32700], [2, null], [3, -32700], [4, -32600], [5, -32601], [6, null]]);
    assert_eq!(json!(codes), wanted);
    assert_eq!(replies[1]["result"]["content"][0]["text"], "cut \u{fffd}");
}

#[test]
fn a_request_may_reach_the_stated_limit_and_a_longer_one_is_told_so() {
    let padded = |id, length: usize| {
        let short = request(id, "compress", &json!({"content": "text"}));
        short.replacen('{', &format!("{{{}", " ".repeat(length - short.len())), 1)
    };
    let lines =
        [padded(2, 16 << 20), padded(3, (16 << 20) + 1), padded(4, 40 << 20), padded(5, 200)];
    let replies = replies(&Sandbox::new(), &["mcp"], &lines);
    for at in [0, 3] {
        assert_eq!(replies[at]["result"]["content"][0]["text"], "text");
    }
    for at in [1, 2] {
        assert_eq!(replies[at]["id"], at + 2);
        assert_shows(&replies[at]["error"]["message"].to_string(), ["16 MiB"]);
    }
}
