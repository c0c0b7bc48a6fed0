//! Whole conversations, the proxy and `wrap`. Every request goes to a server that its test started
//! on loopback.

mod conversation;
mod defer;
mod http;
mod reads;
mod relay;
mod retire;
mod scripts;
mod talk;
mod usage;
mod wrap;

use std::sync::mpsc::{Receiver, channel};

use serde_json::json;

use crate::inputs::request_log;
use http::Message;

/// A server that answers `{}`, and the requests that it has had.
fn recorder() -> (String, Receiver<Message>) {
    let (sender, requests) = channel();
    let url = http::serve(move |request, wire| {
        let _ = sender.send(request);
        wire.send("HTTP/1.1 200 OK", "{}");
    });
    (url, requests)
}

/// A request whose one result is a long log from this tool.
fn request_from(tool: &str) -> String {
    let call =
        json!({"type": "tool_use", "id": "a", "name": tool, "input": {"command": "./serve"}});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": request_log(1, 900)});
    json!({"messages": [{"content": [call]}, {"content": [result]}]}).to_string()
}
