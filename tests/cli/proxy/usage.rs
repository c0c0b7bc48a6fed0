//! The usage that providers report, as `savings` shows it.

use std::io::Write;

use serde_json::{Value, json};

use super::http::{Proxy, post, serve};
use crate::sandbox::{BIN, Sandbox};

/// What `savings` says after this reply: input, cached, written to the cache, and output.
fn booked(encoding: &'static str, reply: Vec<u8>) -> [u64; 4] {
    let savings = savings_after(encoding, reply);
    ["input", "cached", "cache_write", "output"]
        .map(|count| savings[format!("provider_{count}_tokens")].as_u64().unwrap())
}

fn savings_after(encoding: &'static str, reply: Vec<u8>) -> Value {
    let (sandbox, sent) = (Sandbox::new(), reply.clone());
    let url = serve(move |request, wire| {
        assert_eq!(request.header("accept-encoding"), Some("gzip, zstd"));
        wire.write(format!(
            "HTTP/1.1 200 OK\r\ncontent-encoding: {encoding}\r\ntransfer-encoding: chunked\r\n\r\n"
        ));
        sent.chunks(7).chain([&b""[..]]).for_each(|chunk| wire.send_chunk(chunk));
    });
    let proxy = Proxy::start(sandbox.program(BIN), &url);
    let mut wire = proxy.connect();
    wire.send(&post("/v1/messages", "\naccept-encoding: gzip, br, zstd"), r#"{"messages": []}"#);
    assert_eq!(wire.message().unwrap().body, reply);
    proxy.stop();
    sandbox.report(&["savings"], "")
}

#[test]
fn every_api_reports_the_same_usage_in_its_own_way() {
    for reply in [
        r#"{"usage": {"input_tokens": 100, "cache_read_input_tokens": 800,
            "cache_creation_input_tokens": 100, "output_tokens": 50}}"#,
        concat!(
            "event: message_start\r\n",
            r#"data: {"message": {"usage": {"input_tokens": 100, "cache_read_input_tokens": 800, "#,
            r#""cache_creation_input_tokens": 100, "output_tokens": 1}}}"#,
            "\r\n\r\ndata: {\"delta\": {\"text\": \"\\\"usage\\\": 9\"}}\r\n\r\n",
            "data: {\"usage\": {\"input_tokens\": null, \"output_tokens\": 50}}\r\n\r\n",
        ),
        concat!(
            "data: {\"usage\": null}\n\n",
            r#"data: {"usage": {"prompt_tokens": 1000, "completion_tokens": 50, "cache_read_input_tokens": 800, "#,
            r#""prompt_tokens_details": {"cached_tokens": 800, "cache_write_tokens": 100}}}"#,
            "\n\ndata: [DONE]\n\n",
        ),
        concat!(
            r#"data:{"response": {"usage": {"input_tokens": 1000, "output_tokens": 50, "#,
            r#""input_tokens_details": {"cached_tokens": 800, "cache_write_tokens": 100}}}}"#,
        ),
        r#"{"usage": {"inputTokens": 100, "cacheReadInputTokens": 800, "cacheWriteInputTokens": 100, "outputTokens": 50}}"#,
    ] {
        assert_eq!(booked("identity", reply.into()), [1000, 800, 100, 50], "{reply}");
    }
    let gemini = concat!(
        r#"{"usageMetadata": {"promptTokenCount": 1000, "cachedContentTokenCount": 800, "#,
        r#""candidatesTokenCount": 20, "thoughtsTokenCount": 30}}"#,
    );
    for reply in [format!("[{gemini},\n{gemini}]"), format!("data: {{\"response\": {gemini}}}\n\n")]
    {
        assert_eq!(booked("identity", reply.into()), [1000, 800, 0, 50]);
    }
}

#[test]
fn an_encoded_reply_is_read_and_goes_back_encoded() {
    let reply = b"data: {\"usage\": {\"input_tokens\": 7, \"output_tokens\": 3}}\n\n";
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(reply).unwrap();
    assert_eq!(booked("gzip", gzip.finish().unwrap()), [7, 0, 0, 3]);
    assert_eq!(booked("zstd", zstd::encode_all(&reply[..], 1).unwrap()), [7, 0, 0, 3]);
    assert_eq!(booked("gzip", reply.to_vec()), [0; 4]);
}

#[test]
fn what_a_provider_counts_apart_is_added() {
    let compacted = r#"{"usage": {"input_tokens": 23000, "output_tokens": 1000, "iterations": [
        {"type": "compaction", "input_tokens": 170000, "cache_read_input_tokens": 10000, "output_tokens": 3500},
        {"type": "message", "input_tokens": 23000, "output_tokens": 1000}]}}"#;
    let streamed = format!("data: {0}\n\ndata: {0}\n\n", compacted.replace('\n', ""));
    for reply in [compacted, &streamed] {
        assert_eq!(booked("identity", reply.into()), [203_000, 10_000, 0, 4500]);
    }
    let gemini = r#"{"usageMetadata": {"promptTokenCount": 100, "toolUsePromptTokenCount": 900}}"#;
    assert_eq!(booked("identity", gemini.into()), [1000, 0, 0, 0]);
}

#[test]
fn a_reply_is_booked_under_its_model_and_weighted_by_its_prices() {
    let reply = r#"{"model": "claude-opus-5-5", "usage": {"input_tokens": 10, "output_tokens": 20,
        "cache_read_input_tokens": 10000, "cache_creation_input_tokens": 1400,
        "cache_creation": {"ephemeral_5m_input_tokens": 400, "ephemeral_1h_input_tokens": 1000}}}"#;
    let model = json!({"replies": 1, "model": "claude-opus-5-5", "input": 11410, "cached": 10000,
        "cache_write": 1400, "cache_write_hour": 1000, "output": 20,
        "weighted": 10 + 500 + 500 + 2000 + 100});
    assert_eq!(savings_after("identity", reply.into())["models"], json!([model]));
}
