//! Tells a command's output from what a client wraps it in. The wrapping holds the exit code, so
//! it is kept out of the filter, and can never be omitted.

use super::splice::Node;

/// A heading or a JSON wrapping with more bytes than this is content.
const WRAPPING_LIMIT: usize = 1000;
/// How deep in a JSON result a text may lie.
const DEPTH_LIMIT: usize = 3;

/// How the lines start that agents put above a command's output, in lower case.
const HEAD_LINES: [&str; 15] = [
    "script completed",
    "script failed",
    "script running",
    "exit code",
    "error: exit code",
    "process exited with code",
    "process running with session",
    "chunk id: ",
    "wall time",
    "original token count: ",
    "total output lines: ",
    "warning: truncated output",
    "<returncode>",
    "<output>",
    "<untrusted_context>",
];
/// The same, for lines below it.
const TAIL_LINES: [&str; 7] = [
    "exit code",
    "signal: ",
    "background pids: ",
    "process group pgid: ",
    "shell cwd was reset",
    "</output>",
    "</untrusted_context>",
];
/// The tags of blocks that agents add at the end.
const TAIL_BLOCKS: [&str; 3] = ["system-reminder", "shell_metadata", "bash_metadata"];

/// The heading's lines that tell the model nothing. A wall time is worth its tokens from a second.
const IDLE_LINES: [&str; 4] =
    ["chunk id: ", "original token count: ", "wall time: 0.", "wall time 0."];

/// A result's text, cut in three.
#[derive(Clone, Copy, Default)]
pub struct Framed<'a> {
    pub head: &'a str,
    pub body: &'a str,
    pub tail: &'a str,
}

impl<'a> Framed<'a> {
    pub fn new(text: &'a str) -> Self {
        let (head, rest) = text.split_at(text.len() - without_head(text).len());
        let (body, tail) = rest.split_at(without_tail(rest).len());
        Self { head, body, tail }
    }

    /// The text with another body, whose marker starts a line.
    pub fn with_body(&self, body: &str) -> String {
        let above = if self.head.is_empty() || self.head.ends_with('\n') { "" } else { "\n" };
        let below = if self.tail.is_empty() || body.ends_with('\n') { "" } else { "\n" };
        [self.head, above, body, below, self.tail].concat()
    }
}

/// The text without those lines of Codex's heading that say nothing, if it has any.
/// `knows_command` says that the call has the command, which the heading need not repeat.
pub fn without_idle_lines(text: &str, knows_command: bool) -> Option<String> {
    let (head, rest) = text.split_at(text.len() - without_head(text).len());
    let (command, lines) = head.split_at(head.len() - without_command(head).len());
    let lines = lines.strip_suffix("Output:\n")?.split_inclusive('\n');
    let telling: String = lines.filter(|line| !is_one_of(&IDLE_LINES, line)).collect();
    let short = [if knows_command { "" } else { command }, &telling, "Output:\n", rest].concat();
    (short.len() < text.len()).then_some(short)
}

/// Some versions of Codex open their heading with the command, which may have many lines.
fn without_command(text: &str) -> &str {
    if !text.starts_with("Command: ") {
        return text;
    }
    let heading = ["\nChunk ID: ", "\nWall time: ", "\nProcess exited with ", "\nProcess running "];
    let end = heading.iter().filter_map(|opening| text.find(opening)).min();
    end.map_or(text, |end| text.split_at(end + 1).1)
}

fn without_head(text: &str) -> &str {
    let text = without_command(text);
    let own = text.split_inclusive('\n').take_while(|line| is_one_of(&HEAD_LINES, line));
    let (_, rest) = text.split_at(own.map(str::len).sum());
    ["Output:\n", "Output: "].iter().find_map(|label| rest.strip_prefix(label)).unwrap_or(rest)
}

fn without_tail(mut text: &str) -> &str {
    while let Some(start) = TAIL_BLOCKS.iter().find_map(|tag| last_block(text, tag)) {
        (text, _) = text.split_at(start);
    }
    let own = text.split_inclusive('\n').rev().take_while(|line| is_tail_line(line));
    text.split_at(text.len() - own.map(str::len).sum::<usize>()).0
}

fn is_tail_line(line: &str) -> bool {
    // Copilot CLI words this in many ways, such as `<shellId: 0 completed with exit code 3>`.
    let is_status =
        line.starts_with('<') && (line.contains("shellId") || line.contains("exit code"));
    is_one_of(&TAIL_LINES, line) || is_status && line.len() < WRAPPING_LIMIT
}

/// Where the block with this tag starts, if the text ends in one.
fn last_block(text: &str, tag: &str) -> Option<usize> {
    let inside = text.trim_end().strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
    inside.rfind(&format!("<{tag}>"))
}

fn is_one_of(openings: &[&str], line: &str) -> bool {
    let opens = |opening: &&str| {
        line.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening))
    };
    line.len() < WRAPPING_LIMIT && openings.iter().any(opens)
}

/// The strings of several lines, if the text is JSON that holds little else, as in
/// `{"exit_code": 1, "stdout": "…"}`.
pub fn texts_in_json<'a>(text: &'a str) -> Option<Vec<Node<'a>>> {
    let root = Node::parse(text).ok().filter(|root| !root.is_string())?;
    let (mut level, mut texts) = (vec![root], Vec::new());
    for _ in 0..DEPTH_LIMIT {
        // An array of several items is data, which is better shortened as a whole.
        let children = |node: Node<'a>| {
            Some(node.children()).filter(|children| node.is_object() || children.len() == 1)
        };
        level = level.into_iter().filter_map(children).flatten().collect();
        texts.extend(level.iter().filter(|node| node.is_string() && node.json.contains("\\n")));
    }
    let inside: usize = texts.iter().map(|text: &Node| text.json.len()).sum();
    (text.len() - inside <= WRAPPING_LIMIT.min(inside)).then_some(texts)
}
