//! `headroom mcp`, spoken to in plain JSON-RPC.

use serde_json::{Value, json};

use crate::inputs::request_log;
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

fn call(sandbox: &Sandbox, tool: &str, arguments: Value) -> (String, bool) {
    ask(sandbox, &["mcp"], tool, arguments)
}

/// The text of a tool's reply, and whether it is an error. Each call has a new server.
fn ask(sandbox: &Sandbox, server: &[&str], tool: &str, arguments: Value) -> (String, bool) {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let params = json!({"name": format!("headroom_{tool}"), "arguments": arguments});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}),
    ];
    let replies = sandbox.text(server, messages.map(|message| format!("{message}\n")).concat());
    let reply: Value = serde_json::from_str(replies.lines().nth(1).unwrap()).unwrap();
    let text = reply["result"]["content"][0]["text"].as_str();
    (text.unwrap_or_else(|| panic!("{reply}")).to_owned(), reply["result"]["isError"] == true)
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
