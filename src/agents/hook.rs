//! Each agent's hook protocol. Before a command, a hook may wrap it in `headroom run`; after
//! one, it may replace the output. No reply ever grants a permission.

use std::fs::File;
use std::io::Read;

use serde_json::{Value, json};

use super::policy::{Policy, Verdict};
use super::{Agent, cut};
use crate::session::Session;

/// An agent waits only seconds for a hook, so a larger saved output is left to the agent.
const SAVED_LIMIT: u64 = 100_000_000;
/// Codex moves longer feedback to a file, and shows the model only a preview.
const CODEX_FEEDBACK: usize = 9_500;

pub struct Hook<'a> {
    pub agent: Agent,
    pub policy: &'a Policy,
    pub session: &'a mut Session,
}

impl Hook<'_> {
    /// The reply to a request, or `None` if nothing is to change.
    pub fn answer(&mut self, request: &Value) -> Option<Value> {
        // Cursor also runs the hooks in Claude Code's settings, and may take a rewrite as consent.
        if request.get("cursor_version").is_some() && self.agent != Agent::Cursor {
            return None;
        }
        let tool = field(request, &["tool_name", "toolName"])?.as_str()?;
        if self.agent == Agent::Cursor {
            return self.cursor(tool, request);
        }
        if !["Bash", "bash", "run_shell_command"].contains(&tool) {
            return None;
        }
        let input = decoded(field(request, &["tool_input", "toolArgs"])?)?;
        let line = input["command"].as_str()?;
        let result = field(request, &["tool_response", "toolResult", "tool_result"]);
        match (request["hook_event_name"].as_str(), result) {
            (Some("PreToolUse" | "BeforeTool"), _) => self.before(input),
            // Copilot's requests do not name their event.
            (None, None) if request.get("error").is_none() => self.before(input),
            (Some("PostToolUse" | "AfterTool") | None, Some(result)) => {
                match self.policy.on_call(tool, Some(line)) {
                    Verdict::Shorten(name) => self.after(&name, result),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn before(&self, mut input: Value) -> Option<Value> {
        let detached = ["run_in_background", "is_background", "detach"];
        if detached.iter().any(|flag| input[flag] == true) || input["mode"] == "async" {
            return None;
        }
        input["command"] =
            self.policy.rewrite(input["command"].as_str()?, &self.wrapper()?)?.into();
        let specific = match self.agent {
            Agent::Claude | Agent::Opencode => {
                json!({"hookEventName": "PreToolUse", "updatedInput": input})
            }
            // Codex needs `allow` to swap the input, and asks for approval afterwards all the same.
            Agent::Codex => json!({
                "hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input
            }),
            Agent::Gemini => json!({"hookEventName": "BeforeTool", "tool_input": input}),
            Agent::Copilot => return Some(json!({"modifiedArgs": input})),
            Agent::Cursor => return None,
        };
        Some(json!({"hookSpecificOutput": specific}))
    }

    /// `headroom run` with the hook's own options.
    fn wrapper(&self) -> Option<String> {
        let options = &self.session.options;
        let mut words = vec![super::own_path().ok()?];
        words.extend(["run", "--fit", self.agent.name()].map(String::from));
        words.extend(options.budget.map(|budget| format!("-b{budget}")));
        words.extend(options.lossless.then(|| "--lossless".to_owned()));
        words.extend(options.focus.keep.iter().map(|pattern| format!("--keep={pattern}")));
        shlex::try_join(words.iter().map(String::as_str).chain(["--"])).ok()
    }

    fn after(&mut self, name: &str, result: &Value) -> Option<Value> {
        let room = self.agent.shell_cut(false);
        match self.agent {
            Agent::Claude => self.claude(name, result, room),
            Agent::Codex => {
                let short = self.shorten(name, result.as_str()?.as_bytes(), CODEX_FEEDBACK)?;
                Some(json!({"continue": false, "reason": short}))
            }
            Agent::Gemini => {
                let short = self.shorten(name, result["llmContent"].as_str()?.as_bytes(), room)?;
                Some(json!({"decision": "deny", "reason": short}))
            }
            Agent::Copilot => {
                let text = field(result, &["textResultForLlm", "text_result_for_llm"])?;
                let short = self.shorten(name, text.as_str()?.as_bytes(), room)?;
                let kind = field(result, &["resultType", "result_type"])?;
                Some(json!({"modifiedResult": {"resultType": kind, "textResultForLlm": short}}))
            }
            Agent::Opencode => {
                let text = whole(&result["output"], &result["metadata"]["outputPath"])?;
                Some(json!({"output": self.shorten(name, &text, room)?}))
            }
            Agent::Cursor => None,
        }
    }

    fn claude(&mut self, name: &str, result: &Value, room: usize) -> Option<Value> {
        if result["isImage"] == true {
            return None;
        }
        let stdout = whole(&result["stdout"], &result["persistedOutputPath"])?;
        let stderr = result["stderr"].as_str().unwrap_or_default();
        let stderr_room = (room / 2).max(room.saturating_sub(stdout.len()));
        let new_stderr = self.shorten(name, stderr.as_bytes(), stderr_room);
        let room = room.saturating_sub(new_stderr.as_deref().unwrap_or(stderr).len());
        let new_stdout = self.shorten(name, &stdout, room);
        let mut updated = result.as_object()?.clone();
        if new_stdout.is_some() {
            // With these, Claude Code would show its own preview of the file instead.
            updated.retain(|key, _| !key.starts_with("persistedOutput"));
        }
        let streams = [("stdout", new_stdout), ("stderr", new_stderr)];
        updated
            .extend(streams.into_iter().filter_map(|(key, new)| Some((key.into(), new?.into()))));
        let specific = json!({"hookEventName": "PostToolUse", "updatedToolOutput": updated});
        (specific["updatedToolOutput"] != *result).then(|| json!({"hookSpecificOutput": specific}))
    }

    /// Cursor lets a hook replace the results of MCP tools, and no others.
    fn cursor(&mut self, tool: &str, request: &Value) -> Option<Value> {
        let Verdict::Shorten(name) = self.policy.on_call(tool.strip_prefix("MCP:")?, None) else {
            return None;
        };
        let original = decoded(request.get("tool_output")?)?;
        let mut output = original.clone();
        let parts = output.get_mut("content")?.as_array_mut()?;
        let room = self.agent.shell_cut(false) / parts.len().max(1);
        for text in parts.iter_mut().filter_map(|part| part.get_mut("text")) {
            if let Some(short) = self.shorten(&name, text.as_str()?.as_bytes(), room) {
                *text = short.into();
            }
        }
        (output != original).then(|| json!({"updated_mcp_tool_output": output}))
    }

    /// The shorter form, if there is one that fits in `room` bytes.
    fn shorten(&mut self, name: &str, text: &[u8], room: usize) -> Option<String> {
        if text.is_empty() {
            return None;
        }
        let short = cut::within(self.session, text, room).0;
        let fits = short.output.len() <= room;
        if fits {
            self.session.settle(&short.report, Some(name));
        }
        (fits && short.output != text).then(|| short.text().into_owned())
    }
}

fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| object.get(name))
}

/// An object, which some agents send as JSON in a string.
fn decoded(value: &Value) -> Option<Value> {
    let value = value.as_str().map_or_else(|| Ok(value.clone()), serde_json::from_str);
    value.ok().filter(Value::is_object)
}

/// All of an output, from the file where the agent saved it if `text` is only a part.
fn whole(text: &Value, saved: &Value) -> Option<Vec<u8>> {
    let Some(path) = saved.as_str() else { return Some(text.as_str()?.into()) };
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(SAVED_LIMIT).read_to_end(&mut bytes).ok()?;
    Some(bytes).filter(|bytes| (bytes.len() as u64) < SAVED_LIMIT)
}
