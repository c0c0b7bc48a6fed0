//! JSON-RPC over stdin and stdout, one message on each line. Every request gets an answer, even
//! one that cannot be read: a client waits for ever on one that does not.

use std::io::{self, BufRead, Read, Write};

use regex::bytes::Regex;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::agents::parse_json;

/// The most bytes in one request.
const REQUEST_LIMIT: usize = 16 << 20;
/// Of a longer one, this much of the end is kept, as some clients put the id last.
const TAIL: usize = 1 << 10;

pub struct Wire {
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
    /// The id of the tool call in progress. Nothing more is read until it is answered, because
    /// after the end of the input the service would wait only a few seconds for that.
    call: Option<Value>,
}

impl Wire {
    pub fn new() -> io::Result<Self> {
        let (sender, messages) = mpsc::channel(1);
        std::thread::Builder::new().spawn(move || {
            let mut input = io::stdin().lock();
            while let Ok(Some(line)) = next_line(&mut input) {
                let is_passed_on = match message(&line) {
                    Ok(Some(message)) => sender.blocking_send(message).is_ok(),
                    Ok(None) => true,
                    Err(refusal) => print(&refusal).is_ok(),
                };
                if !is_passed_on {
                    break;
                }
            }
        })?;
        Ok(Self { messages, call: None })
    }
}

impl Transport<RoleServer> for Wire {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let message = json!(message);
        self.call.take_if(|id| *id == message["id"]);
        std::future::ready(print(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.call.is_some() {
            // The service drops this future to send the answer, and then asks again.
            std::future::pending::<()>().await;
        }
        let message = self.messages.recv().await?;
        if let ClientJsonRpcMessage::Request(request) = &message
            && matches!(request.request, ClientRequest::CallToolRequest(_))
        {
            self.call = Some(json!(request.id));
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn print(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut out = io::stdout().lock();
    out.write_all(&line).and_then(|()| out.flush())
}

/// The next line. One that is too long is given as its start and its end.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    while input.by_ref().take(REQUEST_LIMIT as u64).read_until(b'\n', &mut line)? > 0 {
        if line.len() > REQUEST_LIMIT + TAIL {
            line.drain(REQUEST_LIMIT..line.len() - TAIL);
        }
        if line.ends_with(b"\n") {
            break;
        }
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// The request or notification on a line, or the error to answer it with.
fn message(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    let line = line.trim_ascii_end();
    if line.is_empty() {
        return Ok(None);
    }
    if line.len() > REQUEST_LIMIT {
        let reason = format!(
            "a request may have up to {} MiB; pipe a larger text through `headroom`",
            REQUEST_LIMIT >> 20
        );
        return Err(refusal(&likely_id(line), ErrorCode::INVALID_REQUEST, &reason));
    }
    let value = parse_json(line).map_err(|error| {
        refusal(&likely_id(line), ErrorCode::PARSE_ERROR, &format!("not JSON: {error}"))
    })?;
    // We send no requests, so no response is for us.
    if value.get("result").or(value.get("error")).is_some() {
        return Ok(None);
    }
    let is_notification = value["method"].is_string() && value.get("id").is_none();
    let id = value.get("id").filter(|id| id.is_string() || id.is_number()).cloned();
    match serde_json::from_value(value) {
        Ok(request @ ClientJsonRpcMessage::Request(_)) => Ok(Some(request)),
        notification if is_notification => Ok(notification.ok()),
        _ => Err(refusal(&id.into(), ErrorCode::INVALID_REQUEST, "not a JSON-RPC 2.0 request")),
    }
}

/// The id in a line that cannot be parsed, or null. Inside a string, its quotes would be escaped.
fn likely_id(line: &[u8]) -> Value {
    let pattern = Regex::new(r#"[{,]\s*"id"\s*:\s*(-?[0-9]+|"[^"\\]*")"#).expect("a fixed pattern");
    let id = pattern.captures(line).and_then(|found| serde_json::from_slice(&found[1]).ok());
    id.unwrap_or_default()
}

fn refusal(id: &Value, code: ErrorCode, reason: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": reason}})
}
