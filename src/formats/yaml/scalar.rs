//! How a scalar's spelling is carried in JSON. Double quotes that only say "this is a string"
//! become JSON's own. Any other spelling is kept in the string, quotes and all.

use std::borrow::Cow;

use crate::formats::json::{Value, is_literal, quote, unescape};
use crate::text::Slice;

/// Stands for a value that is left blank. Both are null in YAML.
pub const BLANK: &str = "~";

/// How a document writes the words that YAML reads as dates, booleans or octal numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookalikes {
    /// They are all strings in double quotes, as Go's libraries print them.
    Quoted,
    Plain,
}

pub fn is_lookalike(text: &str) -> bool {
    let words = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let is_date = matches!(text.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..]);
    let is_time = |byte: u8| byte.is_ascii_digit() || b"-:.+TZ".contains(&byte);
    (words.iter().any(|word| word.eq_ignore_ascii_case(text))
        || text.bytes().all(|byte| byte.is_ascii_digit() || is_date && is_time(byte)))
        && !is_literal(text)
}

impl Lookalikes {
    fn quotes(self, string: &str) -> bool {
        string.is_empty() || is_literal(string) || self == Self::Quoted && is_lookalike(string)
    }

    pub fn to_json(self, spelling: &str) -> Cow<'_, str> {
        let inner = spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let is_json = is_literal(spelling)
            || matches!(spelling, "{}" | "[]")
            || inner.is_some_and(|inner| self.quotes(inner));
        if is_json { Cow::Borrowed(spelling) } else { Cow::Owned(quote(spelling)) }
    }

    pub fn spelling(self, value: Value<'_>) -> Cow<'_, str> {
        match value.string() {
            Some(string) if !self.quotes(string) => unescape(string),
            _ => Cow::Borrowed(value.text()),
        }
    }
}

/// The length of the scalar in single or double quotes that opens the text.
pub fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first().filter(|byte| b"\"'".contains(byte))?;
    let mut at = 1;
    loop {
        match (quote, bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (_, [byte, ..]) if *byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The JSON for what a scalar's spelling means.
pub fn meaning_as_json(spelling: &str) -> String {
    let meaning = meaning(spelling);
    match &*meaning {
        _ if spelling.starts_with(['"', '\'', '|', '>']) => quote(&meaning),
        "" | BLANK => "null".to_owned(),
        literal if is_literal(literal) => literal.to_owned(),
        text => quote(text),
    }
}

/// The text that a scalar's spelling stands for.
pub fn meaning(spelling: &str) -> String {
    if spelling.starts_with(['|', '>']) {
        return block_meaning(spelling);
    }
    let Some(length) = quoted_length(spelling) else {
        return folded(spelling.split(" #").next().unwrap_or_default().trim_ascii());
    };
    let inside = folded(spelling.span(1..length - 1));
    match spelling.starts_with('"') {
        true => unescape(&inside).into_owned(),
        false => inside.replace("''", "'"),
    }
}

fn block_meaning(spelling: &str) -> String {
    let (header, body) = spelling.split_once('\n').unwrap_or((spelling, ""));
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = body.lines().find(|line| !line.trim_ascii().is_empty()).map_or(0, indent);
    let lines: Vec<&str> = body.lines().map(|line| line.span(margin.min(indent(line))..)).collect();
    let text = if header.starts_with('>') { folded(&lines.join("\n")) } else { lines.join("\n") };
    let strips_line_end = header.split(' ').next().is_some_and(|signs| signs.contains('-'));
    if strips_line_end || text.is_empty() { text } else { text + "\n" }
}

/// Joins lines as YAML does: with a space, or a line end for each empty line between them.
fn folded(text: &str) -> String {
    let mut lines = text.lines();
    let mut out = lines.next().unwrap_or_default().to_owned();
    for line in lines.map(str::trim_ascii_start) {
        match line {
            "" => out.push('\n'),
            _ if out.ends_with('\n') => out += line,
            _ => out.extend([" ", line]),
        }
    }
    out
}
