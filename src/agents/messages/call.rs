//! A model's call of a tool, in any API's spelling.

use super::script::{self, Scripted};
use crate::agents::policy::{Policy, Verdict};
use crate::agents::reading::is_reading_tool;
use crate::agents::splice::{Node, Object};
use crate::signals::place;
use crate::text::{self, Slice};

/// How many bytes of a call's command or path a reference to it repeats.
const LABEL_LENGTH: usize = 36;

/// A call as a reply gave it. If the server keeps the conversation, no request will have it.
pub struct ReplyCall {
    pub id: String,
    pub json: String,
}

impl ReplyCall {
    /// The calls in a response of OpenAI's Responses API.
    pub fn all_in(response: &Object) -> Vec<Self> {
        let items = response.get("output").items().into_iter();
        items
            .filter_map(|item| {
                Some(Self { id: item.get("call_id").string()?, json: item.json.to_owned() })
            })
            .collect()
    }
}

#[derive(Default)]
pub struct Call<'a> {
    pub tool: String,
    /// An object, or an object encoded in a string, or a custom tool's free text.
    pub arguments: Node<'a>,
    /// Whether a program that the model wrote made the call, and parses the result.
    pub is_from_program: bool,
}

/// What a call asks for.
#[derive(PartialEq)]
pub enum Action {
    /// It runs a command line.
    Shell(String),
    /// It names a file or a folder. An editor says what to do with it in a verb such as `view`.
    Path {
        path: String,
        verb: String,
    },
    /// It runs a script, which makes these calls if they can be told.
    Script(Option<Vec<Scripted>>),
    Other,
}

impl<'a> Call<'a> {
    pub fn read(call: &Object<'a>) -> Self {
        Self {
            // OpenAI's built-in shells have a type and no name.
            tool: call.first(&["name", "toolName", "type"]).string().unwrap_or_default(),
            arguments: call.first(&["arguments", "args", "action", "input"]),
            is_from_program: is_from_program(call),
        }
    }

    pub fn action(&self) -> Action {
        let encoded = self.arguments.string();
        let arguments = encoded.as_deref().map_or(self.arguments, |json| Node { json }).object();
        let path = arguments.first(&["file_path", "filePath", "path", "absolute_path"]).string();
        match (path, command_line(&arguments), &encoded) {
            (Some(path), verb, _) if verb.is_none() || is_reading_tool(&self.tool) => {
                Action::Path { path, verb: verb.unwrap_or_default() }
            }
            (_, Some(line), _) => Action::Shell(line),
            (_, _, Some(script)) if self.tool == "exec" && !arguments.has_members() => {
                Action::Script(script::calls(script))
            }
            // Codex waits so for more of what a script prints.
            _ if self.tool == "wait" && arguments.get("cell_id").exists() => Action::Script(None),
            _ => Action::Other,
        }
    }

    /// The command lines that it is known to run.
    pub fn lines(&self) -> Vec<String> {
        match self.action() {
            Action::Shell(line) => vec![line],
            Action::Script(calls) => calls.into_iter().flatten().filter_map(|it| it.line).collect(),
            Action::Path { .. } | Action::Other => Vec::new(),
        }
    }

    /// Any tool that runs code can retrieve, whatever it calls its arguments.
    pub fn retrieves(&self) -> bool {
        self.arguments.json.contains("headroom retrieve ")
            || self.tool.contains("headroom_retrieve")
    }

    pub fn verdict(&self, policy: &Policy) -> Verdict {
        if self.retrieves() {
            return Verdict::Leave;
        }
        match self.action() {
            Action::Shell(line) => policy.on_call(&self.tool, Some(&line)),
            Action::Path { path, .. } => policy.on_file(&self.tool, &path),
            Action::Script(calls) => {
                let calls = calls.iter().flatten();
                policy.on_script(&self.tool, calls.map(|it| (&*it.tool, it.line.as_deref())))
            }
            Action::Other => policy.on_call(&self.tool, None),
        }
    }

    /// Whether both ask for the same thing. A shell call's description and timeout do not count.
    pub fn repeats(&self, other: &Self) -> bool {
        let has_same_lines =
            || Some(self.lines()).filter(|it| !it.is_empty()) == Some(other.lines());
        self.tool == other.tool && (self.arguments.json == other.arguments.json || has_same_lines())
    }

    /// A few words by which the model knows this call: how its command starts, or its tool and file.
    pub fn label(&self) -> String {
        let label = match self.action() {
            Action::Path { path, .. } => format!("{} {}", self.tool, place::file_name(&path)),
            _ => match self.lines().first() {
                Some(line) => without_folders(without_cd(line)),
                None => self.tool.clone(),
            },
        };
        // Brackets and backticks would seem to end the gap or the label.
        let first_line =
            label.trim().lines().next().unwrap_or_default().replace(['[', ']', '`'], "");
        let start = text::inert(first_line.span(..LABEL_LENGTH));
        let ellipsis = if first_line.len() > LABEL_LENGTH { "…" } else { "" };
        format!("{}{ellipsis}", start.trim_end())
    }
}

/// Whether a call or a result names a `caller` other than the model itself.
pub fn is_from_program(item: &Object) -> bool {
    let caller = item.get("caller");
    let kind = caller.string().or_else(|| caller.get("type").string());
    kind.is_some_and(|kind| kind != "direct")
}

fn command_line(arguments: &Object) -> Option<String> {
    let command = arguments.first(&["command", "cmd", "commands"]);
    let words: Vec<_> = command.items().into_iter().filter_map(Node::string).collect();
    match words.as_slice() {
        [] => command.string(),
        _ if arguments.get("commands").exists() => Some(words.join("\n")),
        [_, flag, script] if flag == "-c" || flag == "-lc" => Some(script.clone()),
        _ => shlex::try_join(words.iter().map(String::as_str)).ok(),
    }
}

/// The command with each file named by itself. Its folders would take the room of its name.
fn without_folders(line: &str) -> String {
    let words = line.split(' ').map(|word| match word.rsplit_once(place::SEPARATORS) {
        Some((folders, name))
            if folders.len() > 1 && name.contains('.') && !word.contains(['\'', '"', '=', ':']) =>
        {
            name
        }
        _ => word,
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Agents start most lines with the same `cd`, which tells no call from another.
fn without_cd(line: &str) -> &str {
    let rest = line.strip_prefix("cd ").and_then(|rest| rest.split_once("&&"));
    rest.map_or(line, |(_, rest)| rest)
}
