//! Turns a recorded conversation back into the last request that carried it.

use std::collections::BTreeMap;
use std::io::{BufRead, Cursor, Read};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::agents::messages::{self, Recorded};
use crate::agents::parse_json;

const UNKNOWN: &str = "it is not a Claude Code transcript, a Codex rollout, or OpenAI, Anthropic \
    or Gemini request bodies (one JSON object, or one on each line)";
/// Claude Code's records of anything but a message have one of these members.
const METADATA: [&str; 4] = ["sessionId", "leafUuid", "messageId", "uuid"];

/// A conversation up to its end or its next compaction, which drops the earlier results.
#[derive(Default)]
pub struct Recording {
    pub body: String,
    /// What is known of each turn, if it is from a transcript.
    pub turns: Vec<Recorded>,
}

/// A conversation that is still going on.
#[derive(Default)]
struct Open {
    messages: Vec<Value>,
    turns: Vec<Recorded>,
    /// The first turn of the model's latest reply.
    reply: usize,
    is_replying: bool,
    caches_for_an_hour: bool,
}

#[derive(Default)]
pub struct Transcript {
    pub recordings: Vec<Recording>,
    pub damaged_lines: usize,
    /// By who speaks, as a subagent has a conversation of its own.
    open: BTreeMap<String, Open>,
    model: Value,
    is_recognised: bool,
}

impl Transcript {
    pub fn read(input: &mut dyn BufRead) -> Result<Self> {
        let (mut transcript, mut first) = (Self::default(), Vec::new());
        while first.trim_ascii().is_empty() && input.read_until(b'\n', &mut first)? > 0 {}
        if first.trim_ascii().is_empty() {
            return Ok(transcript);
        }
        if parse_json(&first).is_err() {
            // It may be one body that is written over many lines.
            input.read_to_end(&mut first)?;
            if let Ok(body) = parse_json(&first) {
                transcript.add(body);
                first.clear();
            }
        }
        for line in Cursor::new(first).chain(input).split(b'\n') {
            let line = line?;
            match parse_json(&line) {
                Ok(record) => transcript.add(record),
                Err(_) => transcript.damaged_lines += usize::from(!line.trim_ascii().is_empty()),
            }
        }
        if !transcript.is_recognised {
            bail!(UNKNOWN);
        }
        while let Some(speaker) = transcript.open.keys().next().cloned() {
            transcript.close(&speaker);
        }
        Ok(transcript)
    }

    fn add(&mut self, mut record: Value) {
        let speaker = record["agentId"].as_str().unwrap_or_default().to_owned();
        let time = record["timestamp"].as_str().and_then(|it| it.parse::<jiff::Timestamp>().ok());
        let at = time.and_then(|time| u64::try_from(time.as_second()).ok());
        match record["type"].as_str().unwrap_or_default() {
            // Claude Code keeps each message as the API has it...
            "user" | "assistant" if record["message"].is_object() => {
                let mut message = record["message"].take();
                // It names the messages that it makes up itself `<synthetic>`.
                if message["model"].as_str().is_some_and(|model| !model.starts_with('<')) {
                    self.model = message["model"].take();
                }
                let (open, usage) =
                    (self.open.entry(speaker).or_default(), message["usage"].take());
                open.push(message, at);
                let inputs =
                    ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
                open.count(
                    inputs
                        .iter()
                        .filter_map(|name| usage[name].as_u64())
                        .reduce(u64::saturating_add),
                );
                open.caches_for_an_hour |=
                    usage["cache_creation"]["ephemeral_1h_input_tokens"].as_u64() > Some(0);
            }
            // ...and Codex each item, with the counts after them.
            "response_item" if record["payload"].is_object() => {
                self.open.entry(speaker).or_default().push(record["payload"].take(), at);
            }
            "event_msg" => {
                let usage = &record["payload"]["info"]["last_token_usage"];
                self.open.entry(speaker).or_default().count(usage["input_tokens"].as_u64());
            }
            "turn_context" => self.model = record["payload"]["model"].clone(),
            "system" if record["subtype"] == "compact_boundary" => self.close(&speaker),
            "compacted" | "session_meta" => self.close(&speaker),
            "" if messages::is_request(&record.to_string()) => {
                self.recordings.push(Recording { body: record.to_string(), turns: Vec::new() });
            }
            "" => return,
            "summary" => {}
            _ if METADATA.iter().any(|name| record.get(name).is_some()) => {}
            _ => return,
        }
        self.is_recognised = true;
    }

    fn close(&mut self, speaker: &str) {
        let Some(open) = self.open.remove(speaker) else { return };
        let mut body = json!({"model": self.model, "input": open.messages});
        if open.caches_for_an_hour {
            body["cache_control"] = json!({"ttl": "1h"});
        }
        self.recordings.push(Recording { body: body.to_string(), turns: open.turns });
    }
}

impl Open {
    fn push(&mut self, message: Value, at: Option<u64>) {
        let kind = message["type"].as_str().unwrap_or_default();
        let is_models =
            message["role"] == "assistant" || kind == "reasoning" || kind.ends_with("_call");
        if is_models && !self.is_replying {
            self.reply = self.turns.len();
        }
        self.is_replying = is_models;
        self.messages.push(message);
        self.turns.push(Recorded { at, input_tokens: None });
    }

    /// Takes the provider's count of the request that the latest reply answered.
    fn count(&mut self, input_tokens: Option<u64>) {
        // A count that no model could reach is damage, and could overflow the sums.
        let input_tokens = input_tokens.and_then(|tokens| u32::try_from(tokens).ok());
        if let (Some(turn), Some(tokens)) = (self.turns.get_mut(self.reply), input_tokens) {
            turn.input_tokens = Some(tokens as usize);
        }
    }
}
