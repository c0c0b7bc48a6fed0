//! Shortens the tool results in a chat request. A result's new bytes depend only on itself and
//! on its call, so they are the same on every later turn.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::policy::{Policy, Verdict};
use super::shell::lists;
use super::splice::{self, Node};
use crate::session::Session;
use crate::{Format, Options, marker};

/// Whose text is shortened besides the tools'.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Role {
    System,
    User,
    Assistant,
}

/// The body with its tool results shortened, and every other byte as it was.
pub fn shorten(
    body: &[u8],
    roles: &[Role],
    policy: &Policy,
    options: &Options,
    session: &mut Session,
) -> Result<String> {
    let body = str::from_utf8(body).context("the body is not UTF-8")?;
    let root = Node::parse(body).context("the body is not JSON")?;
    let mut walk =
        Walk { roles, policy, options, session, calls: HashMap::default(), edits: Vec::new() };
    let mut understood = false;
    for (key, value) in root.members() {
        match key.as_str() {
            "messages" | "input" | "contents" => {
                understood |= value.is_array() || key != "messages";
                if !value.is_array() {
                    walk.speech("user", value);
                }
                value.items().into_iter().for_each(|turn| walk.turn(turn));
            }
            "system" | "instructions" => walk.speech("system", value),
            "systemInstruction" | "system_instruction" => {
                walk.speech("system", value.get("parts"));
            }
            _ => {}
        }
    }
    ensure!(understood, "the body has no `messages`, `input` or `contents`");
    Ok(splice::replace(body, walk.edits))
}

/// The strings of a content: itself, or the text of its text parts.
fn texts(content: Node) -> Vec<Node> {
    if !content.is_array() {
        return vec![content];
    }
    let is_text = |part: &Node| match part.text("type").as_str() {
        // Gemini's parts have no type, and a signed one must go back as it came.
        "" => !part.members().iter().any(|(key, _)| key.starts_with("thought")),
        kind => lists("text input_text output_text", kind),
    };
    content.items().into_iter().filter(is_text).map(|part| part.get("text")).collect()
}

struct Walk<'a, 'b> {
    roles: &'b [Role],
    policy: &'b Policy,
    options: &'b Options,
    session: &'b mut Session,
    /// The verdicts on the calls that await results, by id. Gemini's calls can share one.
    calls: HashMap<String, VecDeque<Verdict>>,
    edits: Vec<(Node<'a>, String)>,
}

impl<'a> Walk<'a, '_> {
    /// A message of any API, or an item of OpenAI's Responses.
    fn turn(&mut self, turn: Node<'a>) {
        let (kind, role) = (turn.text("type"), turn.text("role"));
        let output = turn.get("output");
        match (kind.as_str(), role.as_str()) {
            ("function_call" | "custom_tool_call" | "shell_call" | "local_shell_call", _) => {
                self.call(turn.text("call_id"), turn);
            }
            ("function_call_output" | "custom_tool_call_output" | "apply_patch_call_output", _) => {
                self.result(&turn.text("call_id"), turn, texts(output));
            }
            ("shell_call_output", _) => {
                let streams = |entry: Node<'a>| [entry.get("stdout"), entry.get("stderr")];
                let streams = output.items().into_iter().flat_map(streams).collect();
                self.result(&turn.text("call_id"), turn, streams);
            }
            ("local_shell_call_output", _) => self.local_shell_output(turn),
            (_, "tool" | "function") if turn.get("content").exists() => {
                self.result(&turn.text("tool_call_id"), turn, texts(turn.get("content")));
            }
            _ => {
                for call in turn.get("tool_calls").items() {
                    self.call(call.text("id"), first(call, &["function", "custom"]));
                }
                let content = first(turn, &["content", "parts"]);
                self.speech(&role, content);
                content.items().into_iter().for_each(|part| self.part(part));
            }
        }
    }

    /// A block of Anthropic's, or a part of Gemini's.
    fn part(&mut self, part: Node<'a>) {
        match part.text("type").as_str() {
            "tool_use" => self.call(part.text("id"), part),
            "tool_result" => {
                self.result(&part.text("tool_use_id"), part, texts(part.get("content")));
            }
            "" => {
                let call = first(part, &["functionCall", "function_call"]);
                if call.exists() {
                    self.call(gemini_id(call), call);
                }
                self.gemini_response(first(part, &["functionResponse", "function_response"]));
            }
            _ => {}
        }
    }

    fn call(&mut self, id: String, call: Node) {
        let verdict = self.judge(call);
        self.calls.entry(id).or_default().push_back(verdict);
    }

    fn judge(&self, call: Node) -> Verdict {
        let name = call.text("name");
        let arguments = first(call, &["arguments", "args", "action", "input"]);
        // Any tool that runs code can retrieve, whatever it calls its arguments.
        if arguments.0.contains("headroom retrieve ") {
            return Verdict::Leave;
        }
        let encoded = arguments.string();
        let arguments = encoded.as_deref().map_or(arguments, Node);
        let command = first(arguments, &["command", "cmd", "commands"]);
        let words: Vec<_> = command.items().into_iter().filter_map(Node::string).collect();
        let line = match words.as_slice() {
            [] => command.string(),
            _ if arguments.get("commands").exists() => Some(words.join("\n")),
            [_, flag, script] if lists("-c -lc", flag) => Some(script.clone()),
            _ => shlex::try_join(words.iter().map(String::as_str)).ok(),
        };
        self.policy.on_call(&name, line.as_deref())
    }

    /// The verdict on a result. Its call is missing if the server keeps the conversation.
    fn verdict(&mut self, id: &str, result: Node) -> Verdict {
        let known = self.calls.get_mut(id).and_then(VecDeque::pop_front);
        known.unwrap_or_else(|| self.policy.on_call(&result.text("name"), None))
    }

    fn result(&mut self, id: &str, result: Node, strings: Vec<Node<'a>>) {
        let verdict = self.verdict(id, result);
        strings.into_iter().for_each(|string| self.string(string, &verdict));
    }

    /// Here the output is usually an object in a string, with the text as its own `output`.
    fn local_shell_output(&mut self, item: Node<'a>) {
        let (output, encoded) = (item.get("output"), item.text("output"));
        let verdict =
            self.verdict(&first(item, &["call_id", "id"]).string().unwrap_or_default(), item);
        let inner = Node(&encoded).get("output");
        let Some(text) = inner.string() else { return self.string(output, &verdict) };
        if let Some(short) = self.shorter(&text, &verdict) {
            let encoded = splice::replace(&encoded, vec![(inner, splice::quote(&short))]);
            self.edits.push((output, splice::quote(&encoded)));
        }
    }

    fn gemini_response(&mut self, result: Node<'a>) {
        if !result.exists() {
            return;
        }
        let (response, verdict) =
            (result.get("response"), self.verdict(&gemini_id(result), result));
        let named = ["output", "error"].map(|key| response.get(key));
        if named.iter().any(|value| value.exists()) {
            return named.into_iter().for_each(|value| self.value(value, &verdict));
        }
        // The whole object is the result. It is either a text under some other key, or data.
        let holds_most = |value: &Node| value.0.len() * 2 > response.0.len();
        match response.children().into_iter().find(holds_most) {
            Some(value) if value.string().is_some() => self.string(value, &verdict),
            _ => {
                let short = self.shorter_json(response, &verdict);
                self.edits.extend(short.map(|text| (response, format!("{{\"output\":{text}}}"))));
            }
        }
    }

    fn speech(&mut self, role: &str, content: Node<'a>) {
        let role = match role {
            "system" | "developer" => Role::System,
            "assistant" | "model" => Role::Assistant,
            "user" => Role::User,
            _ => return,
        };
        if self.roles.contains(&role) {
            let verdict = Verdict::Shorten(String::new());
            texts(content).into_iter().for_each(|string| self.string(string, &verdict));
        }
    }

    fn string(&mut self, string: Node<'a>, verdict: &Verdict) {
        let short = string.string().and_then(|text| self.shorter(&text, verdict));
        self.edits.extend(short.map(|text| (string, splice::quote(&text))));
    }

    /// A string, or data that may become one.
    fn value(&mut self, value: Node<'a>, verdict: &Verdict) {
        if value.is_array() || value.is_object() {
            let short = self.shorter_json(value, verdict);
            self.edits.extend(short.map(|text| (value, text)));
        } else {
            self.string(value, verdict);
        }
    }

    /// Data as a JSON string, if it has a shorter form. The API drops white space by itself.
    fn shorter_json(&mut self, data: Node, verdict: &Verdict) -> Option<String> {
        let short = self.shorter(data.0, verdict).filter(|text| marker::is_ours(text))?;
        Some(splice::quote(&short))
    }

    fn shorter(&mut self, text: &str, verdict: &Verdict) -> Option<String> {
        if text.is_empty() || *verdict == Verdict::Leave {
            return None;
        }
        let short = self.session.compress(text.as_bytes(), self.options);
        let name = match verdict {
            Verdict::Shorten(name) if !name.is_empty() => name,
            // The model may edit a file by what it read, but nobody edits a log.
            Verdict::FileRead if short.report.format != Format::Log => return None,
            _ => "messages",
        };
        self.session.settle(&short.report, Some(name));
        (short.output != text.as_bytes()).then(|| short.text().into_owned())
    }
}

/// The first of these members that the object has.
fn first<'a>(object: Node<'a>, names: &[&str]) -> Node<'a> {
    names.iter().map(|name| object.get(name)).find(|value| value.exists()).unwrap_or_default()
}

/// Gemini's ids are optional, and then a response goes by its function's name.
fn gemini_id(call: Node) -> String {
    first(call, &["id", "name"]).string().unwrap_or_default()
}
