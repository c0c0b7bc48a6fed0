//! Turns a recorded conversation back into the request bodies that carried it.

use std::collections::HashMap;
use std::io::{BufRead, Cursor, Read};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::agents::{messages, parse_json};

const UNKNOWN: &str = "it is not a Claude Code transcript, a Codex rollout, or OpenAI, Anthropic \
    or Gemini request bodies (one JSON object, or one on each line)";

#[derive(Default)]
pub struct Transcript {
    /// One for each conversation. Compaction starts a new one, as it drops the earlier results.
    pub bodies: Vec<String>,
    pub damaged_lines: usize,
    /// The turns of the conversations that are still going on. A subagent has one of its own.
    open: HashMap<String, Vec<Value>>,
    is_recognised: bool,
}

impl Transcript {
    pub fn read(input: &mut dyn BufRead) -> Result<Self> {
        let (mut transcript, mut first) = (Self::default(), Vec::new());
        while first.trim_ascii().is_empty() && input.read_until(b'\n', &mut first)? > 0 {}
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
        let speakers: Vec<_> = transcript.open.keys().cloned().collect();
        speakers.iter().for_each(|speaker| transcript.close(speaker));
        Ok(transcript)
    }

    fn add(&mut self, mut record: Value) {
        let speaker = record["agentId"].as_str().unwrap_or_default().to_owned();
        let kind = record["type"].as_str().unwrap_or_default();
        match kind {
            // Claude Code keeps each message as the API has it...
            "user" | "assistant" if record["message"].is_object() => {
                self.open.entry(speaker).or_default().push(record["message"].take());
            }
            // ...and Codex each item.
            "response_item" if record["payload"].is_object() => {
                self.open.entry(speaker).or_default().push(record["payload"].take());
            }
            "system" if record["subtype"] == "compact_boundary" => self.close(&speaker),
            "compacted" | "session_meta" => self.close(&speaker),
            "" if messages::is_request(&record.to_string()) => self.bodies.push(record.to_string()),
            _ => return,
        }
        self.is_recognised = true;
    }

    fn close(&mut self, speaker: &str) {
        self.bodies
            .extend(self.open.remove(speaker).map(|turns| json!({"input": turns}).to_string()));
    }
}
