//! `--defer-tools`

use serde_json::{Value, json};

use super::talk::{Talk, sent};
use crate::sandbox::Sandbox;

const FLAG: [&str; 1] = ["--defer-tools"];

/// Two tools of the agent's own, and so many of an MCP server's.
fn tools(count: usize, schema: &str) -> Vec<Value> {
    let names = (0..count).map(|nth| format!("mcp__forge__task_{nth}"));
    let names = ["Bash".to_owned(), "Grep".to_owned()].into_iter().chain(names);
    names
        .map(|name| json!({"name": name, "description": "word ".repeat(200), schema: {}}))
        .collect()
}

fn talk(count: usize) -> Talk {
    let mut talk = Talk::new();
    talk.body["tools"] = tools(count, "input_schema").into();
    talk
}

#[test]
fn anthropic_defers_an_mcp_servers_tools_and_keeps_the_breakpoint_last() {
    let (sandbox, mut talk) = (Sandbox::new(), talk(50));
    talk.body["tools"][51]["cache_control"] = json!({"type": "ephemeral"});
    let mut wanted = tools(50, "input_schema");
    wanted[2..].iter_mut().for_each(|tool| tool["defer_loading"] = true.into());
    wanted.push(json!({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25",
        "cache_control": {"type": "ephemeral"}}));
    assert_eq!(talk.sent(&sandbox, &FLAG)["tools"], json!(wanted));
    assert_eq!(talk.run("ls", "a\n").sent(&sandbox, &FLAG)["tools"], json!(wanted));
}

#[test]
fn responses_defers_from_the_first_request_on() {
    let (sandbox, mut tools) = (Sandbox::new(), tools(50, "parameters"));
    tools.iter_mut().for_each(|tool| tool["type"] = "function".into());
    let first = sent(&sandbox, &FLAG, &json!({"model": "gpt-6", "tools": tools, "input": "Hello"}));
    assert_eq!(first["tools"][52], json!({"type": "tool_search"}));
    assert_eq!([1, 2].map(|nth| first["tools"][nth]["defer_loading"] == true), [false, true]);
    let next =
        json!({"model": "gpt-6", "tools": tools, "previous_response_id": "r", "input": "More"});
    assert_eq!(sent(&sandbox, &FLAG, &next)["tools"], first["tools"]);
}

#[test]
fn tools_stay_where_a_search_would_not_pay_or_not_work() {
    let [short, mut begun, mut searching, mut old] = [5, 50, 50, 50].map(talk);
    begun.run("ls", "a\n");
    searching.body["tools"][1]["name"] = "ToolSearch".into();
    old.body["model"] = "claude-3-7-sonnet-latest".into();
    let functions =
        tools(50, "parameters").into_iter().map(|it| json!({"type": "function", "function": it}));
    let chat = json!({"tools": functions.collect::<Vec<_>>(), "messages": [{"role": "user", "content": "Hi"}]});
    for body in [short.body, begun.body, searching.body, old.body, chat] {
        assert_eq!(sent(&Sandbox::new(), &FLAG, &body), body);
    }
}
