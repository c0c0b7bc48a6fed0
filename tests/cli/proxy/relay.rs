//! `headroom proxy` between a client and a scripted server.

use std::io::{BufRead, Read};
use std::net::{Shutdown, TcpListener};
use std::sync::mpsc::channel;
use std::sync::{Arc, Barrier};

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use super::http::{Message, Proxy, post, serve};
use super::{recorder, request_from};
use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox, assert_shows};

const STREAM: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";

fn exchange(proxy: &Proxy, head: &str, body: impl AsRef<[u8]>) -> Message {
    let mut wire = proxy.connect();
    wire.send(head, body);
    wire.message().unwrap()
}

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_chat_request_goes_on_as_messages_prints_it_with_its_headers() {
    let (sandbox, (url, requests), body) = (Sandbox::new(), recorder(), request_from("Bash"));
    let proxy = Proxy::start(sandbox.program(BIN), &format!("{url}/team/v1"));
    let headers = "\nx-api-key: dummy-4711\nanthropic-beta: a\nanthropic-beta: b\nconnection: x-hop\nx-hop: 1";
    exchange(&proxy, &post("/v1/messages?key=dummy-4711", headers), &body);
    let got = requests.recv().unwrap();
    assert_eq!(got.first_line, "POST /team/v1/messages?key=dummy-4711 HTTP/1.1");
    assert_eq!(got.body, Sandbox::new().bytes(&["messages"], &body));
    assert!(got.body.len() < body.len() / 10);
    let mut headers: Vec<_> =
        got.headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    headers.sort();
    let (length, host) =
        (format!("content-length: {}", got.body.len()), url.replace("http://", "host: "));
    assert_eq!(
        headers,
        ["anthropic-beta: a", "anthropic-beta: b", &length, &host, "x-api-key: dummy-4711"]
    );

    assert_eq!(proxy.stop(), "");
    for file in std::fs::read_dir(sandbox.path("state")).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("dummy-4711"));
    }
}

#[test]
fn an_encoded_or_chunked_body_is_shortened_too() {
    let (sandbox, (url, requests), body) = (Sandbox::new(), recorder(), request_from("Bash"));
    let (proxy, short) =
        (Proxy::start(sandbox.program(BIN), &url), sandbox.bytes(&["messages"], &body));
    for (name, encoded) in [
        ("gzip", all(GzEncoder::new(body.as_bytes(), Compression::fast()))),
        ("deflate", all(ZlibEncoder::new(body.as_bytes(), Compression::fast()))),
        ("zstd", zstd::encode_all(body.as_bytes(), 1).unwrap()),
    ] {
        exchange(&proxy, &post("/v1/messages", &format!("\ncontent-encoding: {name}")), encoded);
        let got = requests.recv().unwrap();
        assert_eq!((got.header("content-encoding"), &got.body), (None, &short), "{name}");
    }
    let mut wire = proxy.connect();
    wire.write(
        "POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ntransfer-encoding: chunked\r\n\r\n",
    );
    body.as_bytes().chunks(9000).chain([&b""[..]]).for_each(|chunk| wire.send_chunk(chunk));
    assert_eq!(requests.recv().unwrap().body, short);
}

#[test]
fn a_client_without_a_shell_gets_no_digest() {
    let (sandbox, (url, requests)) = (Sandbox::new(), recorder());
    let proxy = Proxy::start(sandbox.program(BIN), &url);
    exchange(&proxy, &post("/v1/messages", ""), request_from("get_logs"));
    let got: Value = serde_json::from_slice(&requests.recv().unwrap().body).unwrap();
    let result = got["messages"][1]["content"][0]["content"].as_str().unwrap();
    assert_eq!(sandbox.text(&["expand"], result), request_log(1, 900));
}

#[test]
fn a_call_that_the_server_keeps_is_known_from_its_reply() {
    let (sandbox, (sender, requests)) = (Sandbox::new(), channel());
    let url = serve(move |request, wire| {
        sender.send(request).unwrap();
        let call = |id, line| json!({"type": "function_call", "call_id": id, "name": "shell", "arguments": json!({"cmd": line}).to_string()});
        let output = [call("a", "headroom retrieve 0123"), call("b", "./serve")];
        wire.send("HTTP/1.1 200 OK", json!({"output": output, "usage": {}}).to_string());
    });
    let (proxy, log) = (Proxy::start(sandbox.program(BIN), &url), request_log(1, 900));
    exchange(&proxy, &post("/v1/responses", ""), r#"{"input": "Go"}"#);
    let results =
        ["a", "b"].map(|id| json!({"type": "function_call_output", "call_id": id, "output": log}));
    exchange(
        &proxy,
        &post("/v1/responses", ""),
        json!({"previous_response_id": "r", "input": results}).to_string(),
    );
    let got: Value = serde_json::from_slice(&requests.iter().nth(1).unwrap().body).unwrap();
    assert!(got["input"][0]["output"] == log);
    assert_eq!(got["input"][1]["output"], sandbox.text(&[], log));
}

#[test]
fn what_is_not_understood_is_relayed_as_it_came() {
    let (sandbox, (url, requests), body) = (Sandbox::new(), recorder(), request_from("Bash"));
    let proxy = Proxy::start(sandbox.program(BIN), &url);
    let too_large = body.clone() + &" ".repeat(64 << 20);
    let swells = zstd::encode_all(too_large.as_bytes(), 1).unwrap();
    for (path, header, body) in [
        ("/v1/files", "", body.as_bytes()),
        ("/v1/messages", "", b"{\"messages\": [cut"),
        ("/v1/messages", "", b"{\"messages\": [cut again"),
        ("/v1/messages", "", b""),
        ("/v1/messages", "\ncontent-encoding: br", body.as_bytes()),
        ("/v1/messages", "\ncontent-encoding: gzip", body.as_bytes()),
        ("/v1/messages", "\nauthorization: AWS4-HMAC-SHA256 dummy", body.as_bytes()),
        ("/v1/messages", "\ncontent-encoding: zstd", &swells),
        ("/v1/messages", "", too_large.as_bytes()),
    ] {
        assert_eq!(exchange(&proxy, &post(path, header), body).body, b"{}");
        let got = requests.recv().unwrap();
        assert!(got.body == body, "{path}{header}");
        assert_eq!(got.header("content-encoding"), header.strip_prefix("\ncontent-encoding: "));
    }
    let mut wire = proxy.connect();
    wire.write(
        "POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ntransfer-encoding: chunked\r\n\r\n",
    );
    [&too_large, "  ", ""].into_iter().for_each(|chunk| wire.send_chunk(chunk));
    assert!(requests.recv().unwrap().body == (too_large + "  ").as_bytes());
    wire.write("GET /v1/models HTTP/1.1\r\nhost: localhost\r\n\r\n");
    assert_eq!(requests.recv().unwrap().headers.len(), 1);
    insta::assert_snapshot!(proxy.stop(), @r"
    headroom: a request is relayed as it came: the body is not a JSON object
    headroom: a request is relayed as it came: its content encoding is not gzip, deflate or zstd
    headroom: a request is relayed as it came: its body cannot be decoded
    headroom: a request is relayed as it came: its body is signed
    headroom: a request is relayed as it came: its body is over 64 MiB
    ");
}

#[test]
fn a_disabled_proxy_only_relays() {
    let (sandbox, (url, requests), body) = (Sandbox::new(), recorder(), request_from("Bash"));
    let mut headroom = sandbox.program(BIN);
    headroom.env("HEADROOM_DISABLE", "1");
    exchange(&Proxy::start(headroom, &url), &post("/v1/messages", ""), &body);
    assert!(requests.recv().unwrap().body == body.as_bytes() && !sandbox.store().exists());
}

#[test]
fn an_error_comes_back_as_it_was_given() {
    let url =
        serve(|_, wire| wire.send("HTTP/1.1 429 Too Many Requests\nretry-after: 7", "slow down"));
    let sandbox = Sandbox::new();
    let reply =
        exchange(&Proxy::start(sandbox.program(BIN), &url), &post("/v1/messages", ""), "{}");
    assert_eq!(reply.first_line, "HTTP/1.1 429 Too Many Requests");
    assert_eq!((reply.header("retry-after"), reply.headers.len()), (Some("7"), 2));
    assert_eq!(reply.body, b"slow down");
}

#[test]
fn each_chunk_comes_back_before_the_next_is_written() {
    let (sandbox, turn) = (Sandbox::new(), Arc::new(Barrier::new(2)));
    let (chunks, servers_turn) = ([": ping\n\n", "data: {\"half", "\": 1}\n\n"], Arc::clone(&turn));
    let url = serve(move |_, wire| {
        wire.write(STREAM);
        for chunk in chunks {
            wire.send_chunk(chunk);
            servers_turn.wait();
        }
        wire.0.get_ref().shutdown(Shutdown::Both).unwrap();
    });
    let proxy = Proxy::start(sandbox.program(BIN), &url);
    let mut wire = proxy.connect();
    wire.send(&post("/v1/messages", ""), request_from("Bash"));
    assert_eq!(wire.head().unwrap().header("content-type"), Some("text/event-stream"));
    for chunk in chunks {
        assert_eq!(wire.chunk().unwrap(), chunk.as_bytes());
        turn.wait();
    }
    assert_eq!(wire.chunk(), None, "a stream that broke off must not seem to have ended");
}

#[test]
fn a_client_that_hangs_up_ends_the_call() {
    for has_begun in [false, true] {
        let (sandbox, (sender, news)) = (Sandbox::new(), channel());
        let url = serve(move |_, wire| {
            wire.write(if has_begun { STREAM } else { "" });
            sender.send("called").unwrap();
            let is_closed = wire.0.fill_buf().map_or_else(
                |error| error.kind() == std::io::ErrorKind::ConnectionReset,
                <[u8]>::is_empty,
            );
            sender.send(if is_closed { "closed" } else { "still open" }).unwrap();
        });
        let proxy = Proxy::start(sandbox.program(BIN), &url);
        let mut wire = proxy.connect();
        wire.send(&post("/v1/messages", ""), "{}");
        assert_eq!(news.recv().unwrap(), "called");
        has_begun.then(|| wire.head());
        drop(wire);
        assert_eq!(news.recv().unwrap(), "closed");
    }
}

#[test]
fn web_pages_and_websockets_are_turned_away() {
    let (sandbox, (url, requests)) = (Sandbox::new(), recorder());
    let proxy = Proxy::start(sandbox.program(BIN), &url);
    for (headers, status) in [
        ("host: localhost\norigin: https://site.example", "403"),
        ("host: localhost\norigin: http://localhost:3000", "403"),
        ("host: localhost\norigin: null", "403"),
        ("host: localhost\nsec-fetch-site: cross-site", "403"),
        ("host: site.example", "403"),
        ("host: localhost.site.example:8787", "403"),
        ("accept: */*", "403"),
        ("host: localhost\nconnection: upgrade\nupgrade: websocket", "426"),
        ("host: [::1]:8787", "200"),
        ("host: 127.0.0.1:8787\norigin: vscode-file://vscode-app", "200"),
    ] {
        let reply = exchange(&proxy, &format!("POST /v1/responses HTTP/1.1\n{headers}"), "{}");
        assert_eq!(reply.first_line.split(' ').nth(1), Some(status), "{headers}");
        assert_eq!(requests.try_recv().is_ok(), status == "200");
    }
}

#[test]
fn an_upstream_that_is_down_gives_an_error_in_the_providers_shape() {
    // A port that is ours, and on which nothing listens.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (sandbox, closed) = (Sandbox::new(), socket.local_addr().unwrap().to_string());
    let proxy = Proxy::start(sandbox.program(BIN), &format!("http://{closed}"));
    for (path, pointer, value) in [
        ("/v1/messages", "/type", "error"),
        ("/v1/chat/completions", "/error/type", "api_error"),
        ("/v1beta/models/m:generateContent?key=dummy-4711", "/error/status", "UNAVAILABLE"),
    ] {
        let reply = exchange(&proxy, &post(path, ""), "{}");
        let error: Value = serde_json::from_slice(&reply.body).unwrap();
        assert_eq!(reply.first_line, "HTTP/1.1 502 Bad Gateway");
        assert_eq!(error.pointer(pointer).unwrap(), value);
        assert_shows(error["error"]["message"].as_str().unwrap(), [&closed, "refused"]);
        assert!(!error.to_string().contains("dummy-4711"));
    }
}

#[test]
fn https_goes_through_the_tunnel_that_the_environment_names() {
    let (sandbox, (sender, requests)) = (Sandbox::new(), channel());
    let tunnel = serve(move |request, wire| {
        sender.send(request).unwrap();
        wire.send("HTTP/1.1 407 Proxy Authentication Required", "");
    });
    let (upstream, _) = recorder();
    let mut headroom = sandbox.program(BIN);
    headroom.env("HTTPS_PROXY", tunnel.replace("//", "//me:dummy@"));
    let proxy = Proxy::start(headroom, &upstream.replace("http", "https"));
    let reply = exchange(&proxy, &post("/v1/messages", "\nx-api-key: dummy"), "{}");
    assert_shows(&String::from_utf8_lossy(&reply.body), ["proxy authorization required"]);
    let got = requests.recv().unwrap();
    assert_eq!(got.first_line, upstream.replace("http://", "CONNECT ") + " HTTP/1.1");
    assert_eq!(
        (got.header("proxy-authorization"), got.header("x-api-key")),
        (Some("Basic bWU6ZHVtbXk="), None)
    );
}

#[test]
fn a_port_in_use_or_a_bad_upstream_is_named() {
    let (sandbox, (url, _)) = (Sandbox::new(), recorder());
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let refusal = |upstream: &str| {
        sandbox.command(&["proxy", "--port", &port, "--upstream", upstream]).assert().code(2)
    };
    refusal(&url).stderr(contains(format!("port {port} is in use")));
    refusal(&url.replace("http://", "")).stderr(contains("starts with http://"));
    refusal(&url.replace("//", "//me:secret@"))
        .stderr(contains("no password").and(contains("secret").not()));
}

#[test]
fn a_key_of_unknown_origin_is_sent_nowhere_and_the_client_is_told_the_remedy() {
    let (sandbox, (tunnel, requests)) = (Sandbox::new(), recorder());
    let proxy = Proxy::behind(sandbox.program(BIN), &tunnel);
    for (path, key, pointer, value) in [
        ("/v1/messages", "\nx-api-key: dummy", "/type", "error"),
        ("/v1/responses", "\nauthorization: Bearer dummy", "/error/type", "invalid_request_error"),
        ("/v1beta/models/m:countTokens?key=dummy", "", "/error/status", "FAILED_PRECONDITION"),
    ] {
        let reply = exchange(&proxy, &post(path, key), "{}");
        let error: Value = serde_json::from_slice(&reply.body).unwrap();
        assert_eq!(reply.first_line, "HTTP/1.1 400 Bad Request");
        assert_eq!(error.pointer(pointer).unwrap(), value);
        assert_shows(error["error"]["message"].as_str().unwrap(), ["--upstream", "/openai/v1"]);
    }
    assert!(requests.try_recv().is_err());
}

#[test]
fn stalled_uploads_hold_up_nobody_and_are_shortened_when_they_end() {
    let (sandbox, (url, requests)) = (Sandbox::new(), recorder());
    let proxy = Proxy::start(sandbox.program(BIN), &url);
    let body = request_from("Bash") + &" ".repeat(5_000_000);
    let head = format!("{}\ncontent-length: {}\n\n", post("/v1/messages", ""), body.len());
    let stall = |sent: usize| {
        let mut wire = proxy.connect();
        wire.write([head.replace('\n', "\r\n").as_bytes(), &body.as_bytes()[..sent]].concat());
        wire
    };
    let mut stalled: Vec<_> = [[1; 6], [100_000; 6]].concat().into_iter().map(stall).collect();
    let is_shortened = |got: Message| String::from_utf8_lossy(&got.body).contains("[headroom: ");
    exchange(&proxy, &post("/v1/messages", ""), &body);
    assert!(is_shortened(requests.recv().unwrap()));
    stalled[6].write(&body.as_bytes()[100_000..]);
    assert!(is_shortened(requests.recv().unwrap()));
}

#[test]
fn with_redaction_a_chat_request_goes_on_masked_or_not_at_all() {
    let (sandbox, (url, requests)) = (Sandbox::new(), recorder());
    crate::settings::write(&sandbox, "own.toml", format!("redact = true\nupstream = '{url}'"));
    let mut headroom = sandbox.program(BIN);
    headroom.args(["--config", "own.toml"]);
    let proxy = Proxy::behind(headroom, &url);
    let body = |result: Value| json!({"contents": [{"parts": [{"functionResponse": {"name": "f", "response": result}}]}]});
    let (path, secret) =
        ("/v1beta/models/m:generateContent", body(json!({"id": 1, "password": "a1"})));
    exchange(&proxy, &post(path, ""), secret.to_string());
    let got: Value = serde_json::from_slice(&requests.recv().unwrap().body).unwrap();
    assert_eq!(got, body(json!({"id": 1, "password": "REDACTED_1"})));
    for (header, body) in [("", "{cut"), ("\ncontent-encoding: br", &secret.to_string())] {
        let reply = exchange(&proxy, &post(path, header), body);
        assert_eq!(reply.first_line, "HTTP/1.1 400 Bad Request");
    }
    assert!(requests.try_recv().is_err());
}
