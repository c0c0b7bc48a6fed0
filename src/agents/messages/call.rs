//! A model's call of a tool, in any API's spelling.

use crate::agents::policy::{Policy, Verdict};
use crate::agents::reading::is_reading_tool;
use crate::agents::splice::{Node, Object};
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

impl<'a> Call<'a> {
    pub fn read(call: &Object<'a>) -> Self {
        Self {
            // OpenAI's built-in shells have a type and no name.
            tool: call.first(&["name", "type"]).string().unwrap_or_default(),
            arguments: call.first(&["arguments", "args", "action", "input"]),
            is_from_program: is_from_program(call),
        }
    }

    pub fn verdict(&self, policy: &Policy) -> Verdict {
        // Any tool that runs code can retrieve, whatever it calls its arguments.
        if self.arguments.json.contains("headroom retrieve ") {
            return Verdict::Leave;
        }
        match self.with_arguments(path) {
            Some(path) if is_reading_tool(&self.tool) => policy.on_file(&self.tool, &path),
            _ => policy.on_call(&self.tool, self.with_arguments(command_line).as_deref()),
        }
    }

    /// Whether both ask for the same thing. A shell call's description and timeout do not count.
    pub fn repeats(&self, other: &Self) -> bool {
        let line = self.with_arguments(command_line);
        self.tool == other.tool
            && (self.arguments.json == other.arguments.json
                || line.is_some() && !self.has_path() && line == other.with_arguments(command_line))
    }

    /// A few words by which the model knows this call: how its command starts, or its tool and file.
    pub fn label(&self) -> String {
        let label =
            self.with_arguments(|arguments| match (path(arguments), command_line(arguments)) {
                (Some(path), _) => {
                    format!("{} {}", self.tool, path.rsplit('/').next().unwrap_or(&path))
                }
                (None, Some(line)) => without_folders(without_cd(&line)),
                (None, None) => self.tool.clone(),
            });
        // Brackets and backticks would seem to end the gap or the label.
        let first_line =
            label.trim().lines().next().unwrap_or_default().replace(['[', ']', '`'], "");
        let start = text::inert(first_line.span(..LABEL_LENGTH));
        let ellipsis = if first_line.len() > LABEL_LENGTH { "…" } else { "" };
        format!("{}{ellipsis}", start.trim_end())
    }

    /// An editor's `command` is a verb such as `view`, and it comes with a path.
    fn has_path(&self) -> bool {
        self.with_arguments(path).is_some()
    }

    fn with_arguments<T>(&self, read: impl FnOnce(&Object) -> T) -> T {
        let encoded = self.arguments.string();
        read(&encoded.as_deref().map_or(self.arguments, |json| Node { json }).object())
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

fn path(arguments: &Object) -> Option<String> {
    arguments.first(&["file_path", "filePath", "path", "absolute_path"]).string()
}

/// The command with each file named by itself. Its folders would take the room of its name.
fn without_folders(line: &str) -> String {
    let words = line.split(' ').map(|word| match word.rsplit_once('/') {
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
