//! Replaces the output of a call that has run.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{Hook, codex, decoded, field};
use crate::agents::envelope::Framed;
use crate::agents::policy::Verdict;
use crate::agents::{Agent, cut};
use crate::session::warn;

/// An agent waits only seconds for a hook, so a larger saved output is left to the agent.
const SAVED_LIMIT: u64 = 100_000_000;
/// Codex moves longer feedback to a file, and shows the model only a preview.
const CODEX_FEEDBACK: usize = 9_500;
/// Gemini CLI presents a replaced result as an error, which is not worth a smaller saving.
const GEMINI_LEAST_SAVING: usize = 1000;
const GEMINI_NOTE: &str = "This is not a tool error: the command ran, and this is its result.\n";

/// A command's output, as the agent would show it.
#[derive(Default)]
struct Output<'a> {
    text: Framed<'a>,
    /// The file that has all of the body, if the agent shows only a part.
    saved: Option<&'a Path>,
    /// The fewest tokens saved that make a replacement worthwhile.
    least_saving: usize,
}

impl<'a> Output<'a> {
    /// A text that the agent has added nothing to.
    fn plain(body: &'a str) -> Self {
        Self::framed(Framed { body, ..Framed::default() })
    }

    fn framed(text: Framed<'a>) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Hook<'_> {
    pub(super) fn after(
        &mut self,
        verdict: &Verdict,
        result: &Value,
        request: &Value,
    ) -> Option<Value> {
        let may_shorten = matches!(verdict, Verdict::Shorten(_) | Verdict::LogRead(_));
        if !may_shorten && !self.options.redaction.is_everywhere {
            return None;
        }
        let room = self.agent.shell_cut(false);
        match self.agent {
            Agent::Claude => self.claude(verdict, result, room),
            Agent::Codex if codex::is_from_script(request) => None,
            Agent::Codex => self.codex(verdict, result.as_str()?, request),
            Agent::Gemini => self.gemini(verdict, result["llmContent"].as_str()?, room),
            Agent::Copilot => self.copilot(verdict, result, room),
            Agent::Opencode => self.opencode(verdict, result, room),
            Agent::Cursor => None,
        }
    }

    fn claude(&mut self, verdict: &Verdict, result: &Value, room: usize) -> Option<Value> {
        if result["isImage"] == true {
            return None;
        }
        let (stdout, stderr) =
            (result["stdout"].as_str()?, result["stderr"].as_str().unwrap_or(""));
        let stderr_room = (room / 2).max(room.saturating_sub(stdout.len()));
        let new_stderr = self.shorten(verdict, &Output::plain(stderr), stderr_room);
        let room = room.saturating_sub(new_stderr.as_deref().unwrap_or(stderr).len());
        let saved = result["persistedOutputPath"].as_str().map(Path::new);
        let new_stdout = self.shorten(verdict, &Output { saved, ..Output::plain(stdout) }, room);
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

    fn codex(&mut self, verdict: &Verdict, text: &str, request: &Value) -> Option<Value> {
        let text = Framed::new(text);
        // Codex itself shows four times as much as feedback may hold, so only a digest is squeezed.
        let natural = self.session.compress(text.body.as_bytes(), &self.options);
        let is_too_long = natural.output.len() > CODEX_FEEDBACK && natural.report.hash.is_none();
        let has_secret = self.options.redaction.masked(text.body).is_some();
        if !has_secret && (is_too_long || natural.output == text.body.as_bytes()) {
            return None;
        }
        let head = match codex::exit_code(request) {
            Some(code) => format!("Process exited with code {code}\n{}", text.head),
            None if has_secret => format!("The exit code is not known\n{}", text.head),
            None => {
                warn(
                    "the exit code is not in Codex's transcript and would be lost; nothing is changed",
                );
                return None;
            }
        };
        let output = Output::framed(Framed { head: &head, ..text });
        let short = self.shorten(verdict, &output, CODEX_FEEDBACK)?;
        Some(json!({"continue": false, "reason": short}))
    }

    fn gemini(&mut self, verdict: &Verdict, text: &str, room: usize) -> Option<Value> {
        let text =
            Some(Framed::new(text)).filter(|text| text.head.trim_end().ends_with("Output:"))?;
        let head = format!("{GEMINI_NOTE}{}", text.head.trim_end());
        let text = Framed { head: &head, ..text };
        let output = Output { least_saving: GEMINI_LEAST_SAVING, ..Output::framed(text) };
        Some(json!({"decision": "deny", "reason": self.shorten(verdict, &output, room)?}))
    }

    fn copilot(&mut self, verdict: &Verdict, result: &Value, room: usize) -> Option<Value> {
        let text = field(result, &["textResultForLlm", "text_result_for_llm"])?.as_str()?;
        let mut output = Output::framed(Framed::new(text));
        if let Some(rest) = text.strip_prefix("Output too large to read at once") {
            // A command could print these words too, so only Copilot's own files are read.
            let path = Path::new(rest.lines().next()?.split_once("Saved to: ")?.1);
            let is_copilots = path.parent()? == std::env::temp_dir()
                && path.file_name()?.to_str()?.contains("-copilot-tool-output-");
            output.saved = Some(is_copilots.then_some(path)?);
        }
        let kind = field(result, &["resultType", "result_type"])?;
        let short = self.shorten(verdict, &output, room)?;
        Some(json!({"modifiedResult": {"resultType": kind, "textResultForLlm": short}}))
    }

    fn opencode(&mut self, verdict: &Verdict, result: &Value, room: usize) -> Option<Value> {
        let text = Framed::new(result["output"].as_str()?);
        let saved = result["metadata"]["outputPath"].as_str().map(Path::new);
        let output = Output { saved, ..Output::framed(text) };
        Some(json!({"output": self.shorten(verdict, &output, room)?}))
    }

    /// Cursor lets a hook replace the results of MCP tools, and no others.
    pub(super) fn cursor(&mut self, tool: &str, request: &Value) -> Option<Value> {
        let verdict = &self.policy.on_call(tool.strip_prefix("MCP:")?, None);
        let original = decoded(request.get("tool_output")?)?;
        let mut result = original.clone();
        let parts = result.get_mut("content")?.as_array_mut()?;
        let room = self.agent.shell_cut(false) / parts.len().max(1);
        for text in parts.iter_mut().filter_map(|part| part.get_mut("text")) {
            if let Some(short) = self.shorten(verdict, &Output::plain(text.as_str()?), room) {
                *text = short.into();
            }
        }
        (result != original).then(|| json!({"updated_mcp_tool_output": result}))
    }

    /// The text to show instead, if there is a shorter one or this one has secrets.
    fn shorten(&mut self, verdict: &Verdict, output: &Output, room: usize) -> Option<String> {
        self.shorter(verdict, output, room).or_else(|| {
            let masked = self.options.redaction.masked(output.text.body)?;
            // The agent's own note of its cut goes with the text that is replaced.
            let cut = output.saved.map(|path| {
                format!("\n[This is a part. All of it, not masked, is in {}]\n", path.display())
            });
            Some(output.text.with_body(&(masked + &cut.unwrap_or_default())))
        })
    }

    /// A shorter text, if there is one that fits in `room` bytes.
    fn shorter(&mut self, verdict: &Verdict, output: &Output, room: usize) -> Option<String> {
        let &Output { text: text @ Framed { head, body, tail }, saved, least_saving } = output;
        let whole = saved.map_or_else(|| Some(body.into()), read_saved)?;
        if whole.is_empty() {
            return None;
        }
        let room = room.checked_sub(head.len() + tail.len())?;
        let name = verdict.shortens(&String::from_utf8_lossy(&whole))?;
        let short = cut::within(self.session, &self.options, self.agent, &whole, room).short;
        let saving = short.report.tokens_in.saturating_sub(short.report.tokens_out);
        if short.output.len() > room || short.output == body.as_bytes() || saving < least_saving {
            return None;
        }
        self.session.readers_cut =
            cut::tokens_shown(self.agent, &whole, self.agent.shell_cut(false));
        self.session.settle(&short.report, Some(name));
        Some(text.with_body(&short.text()))
    }
}

fn read_saved(path: &Path) -> Option<Vec<u8>> {
    let file = fs::symlink_metadata(path).ok()?;
    (file.is_file() && file.len() <= SAVED_LIMIT).then(|| fs::read(path).ok())?
}
