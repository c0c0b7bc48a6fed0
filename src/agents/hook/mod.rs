//! Each agent's hook protocol. Before a command, a hook may wrap it in `headroom run`; after
//! one, it may replace the output. No reply ever grants a permission.

mod after;
mod codex;

use serde_json::{Value, json};

use super::policy::Policy;
use super::{Agent, parse_json, runs};
use crate::Options;
use crate::session::Session;

/// We can tell that a rewrite keeps a line's meaning only for a Unix shell.
pub const CAN_REWRITE: bool = cfg!(unix);

pub struct Hook<'a> {
    pub agent: Agent,
    pub policy: &'a Policy,
    pub flags: &'a Options,
    /// The flags, with what the settings say about this call.
    pub options: Options,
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
            self.options =
                self.session.config.options_for(self.flags, |name| runs(name, tool, &[""]));
            return self.cursor(tool, request);
        }
        if !["Bash", "bash", "powershell", "run_shell_command"].contains(&tool) {
            return None;
        }
        let input = decoded(field(request, &["tool_input", "toolArgs"])?)?;
        let line = input["command"].as_str()?;
        self.options =
            self.session.config.options_for(self.flags, |name| runs(name, tool, &[line]));
        let result = field(request, &["tool_response", "toolResult", "tool_result"]);
        match (request["hook_event_name"].as_str(), result) {
            (Some("PreToolUse"), _)
                if self.agent == Agent::Codex && !codex::goes_to_model(request, line) =>
            {
                None
            }
            (Some("PreToolUse" | "BeforeTool"), _) => self.before(input),
            // Copilot's requests do not name their event.
            (None, None) if request.get("error").is_none() => self.before(input),
            (Some("PostToolUse" | "AfterTool") | None, Some(result)) => {
                self.after(&self.policy.on_call(tool, Some(line)), result, request)
            }
            _ => None,
        }
    }

    fn before(&self, mut input: Value) -> Option<Value> {
        let detached = ["run_in_background", "is_background", "detach"];
        if !CAN_REWRITE
            || detached.iter().any(|flag| input[flag] == true)
            || input["mode"] == "async"
            || self.options.is_left_alone
        {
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
        let mut words = vec![super::own_path().ok()?];
        words.extend(["run", "--fit", self.agent.name()].map(String::from));
        words.extend(super::flags(self.session, self.flags));
        shlex::try_join(words.iter().map(String::as_str).chain(["--"])).ok()
    }
}

fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| object.get(name))
}

/// An object, which some agents send as JSON in a string.
fn decoded(value: &Value) -> Option<Value> {
    let value =
        value.as_str().map_or_else(|| Ok(value.clone()), |json| parse_json(json.as_bytes()));
    value.ok().filter(Value::is_object)
}
