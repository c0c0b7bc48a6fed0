//! What search results, tables and patches share: quoting, lines that stand aside from a form,
//! gaps, and the way back.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::Hash;

use foldhash::HashMap;

use super::Lossless;
use crate::text;

/// A form may stand for this many times its own size, so that `expand` is no amplifier.
const GROWTH: usize = 100;
const GROWTH_FLOOR: usize = 1 << 20;
/// About what a gap's line range costs.
pub const GAP_COST: usize = 9;

/// The text's lines, without their ends or colour codes.
pub fn read(text: &str) -> Vec<Cow<'_, str>> {
    text.lines().map(text::uncoloured).collect()
}

/// The line with each run of white space made one space.
pub fn unpadded(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The value in double quotes, as CSV writes them, if it needs them or opens like our syntax.
pub fn quoted_if(needed: bool, value: &str) -> Cow<'_, str> {
    if needed || value.starts_with(['"', '#']) {
        Cow::Owned(format!("\"{}\"", value.replace('"', "\"\"")))
    } else {
        Cow::Borrowed(value)
    }
}

/// Takes a value off the front: a quoted one, or else all up to the first character that `ends`.
pub fn take_value<'a>(rest: &mut &'a str, ends: impl Fn(char) -> bool) -> Option<Cow<'a, str>> {
    let Some(inner) = rest.strip_prefix('"') else {
        let value;
        (value, *rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        return Some(Cow::Borrowed(value));
    };
    let mut end = inner.find('"')?;
    while inner[end + 1..].starts_with('"') {
        end += 2 + inner[end + 2..].find('"')?;
    }
    *rest = &inner[end + 1..];
    Some(Cow::Owned(inner[..end].replace("\"\"", "\"")))
}

/// Adds a line that is no part of the form's pattern, such as a title or a warning.
pub fn push_aside(body: &mut String, line: &str) {
    body.extend([if line.is_empty() { "#" } else { "# " }, line, "\n"]);
}

pub fn read_aside(line: &str) -> Option<&str> {
    line.strip_prefix('#').map(|line| line.strip_prefix(' ').unwrap_or(line))
}

/// The form, if `expand` really gives these lines back up to padding.
pub fn verified(
    form: Lossless,
    lines: &[Cow<str>],
    expand: fn(&str, &str) -> Option<String>,
) -> Option<Lossless> {
    let restored = expand(&form.legend, &form.body)?;
    let mut restored = restored.lines();
    let same = lines.iter().all(|line| restored.next().is_some_and(|back| same_words(line, back)));
    (same && restored.next().is_none()).then_some(form)
}

pub fn same_words(a: &str, b: &str) -> bool {
    a == b || a.split_whitespace().eq(b.split_whitespace())
}

/// The value that occurs most often, the first to get there among equals, and its count.
pub fn commonest<T: Copy + Eq + Hash>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts: HashMap<T, usize> = HashMap::default();
    let mut best = None;
    for value in values {
        let count = counts.entry(value).or_default();
        *count += 1;
        if best.is_none_or(|(_, most)| *count > most) {
            best = Some((value, *count));
        }
    }
    best
}

/// Marks the lines from `next` up to `end` as left out, with what they were if that is known.
pub fn write_gap(body: &mut String, next: &mut usize, end: usize, summary: Option<&str>) {
    let lines = std::mem::replace(next, end.max(*next))..end;
    let (summary, comma) = summary.map_or(("", ""), |summary| (summary, ", "));
    let _ = match lines.len() {
        0 => Ok(()),
        1 => writeln!(body, "[… {summary}{comma}line {end}]"),
        _ => writeln!(body, "[… {summary}{comma}lines {}-{end}]", lines.start + 1),
    };
}

/// The text that a form stands for, as it is rebuilt.
pub struct Restored {
    text: String,
    limit: usize,
    /// The hits, paths or rows so far, to be checked against the legend's count.
    pub entries: usize,
}

impl Restored {
    pub fn new(body: &str) -> Self {
        Self { text: String::new(), limit: body.len() * GROWTH + GROWTH_FLOOR, entries: 0 }
    }

    /// Adds a line made of these parts. Fails once the text is too large to be one of ours.
    pub fn line(&mut self, parts: &[&str]) -> Option<()> {
        self.text.extend(parts.iter().copied().chain(["\n"]));
        (self.text.len() <= self.limit).then_some(())
    }

    /// The text, unless the count that opens the legend shows that the form was cut off.
    pub fn finish(self, legend: &str) -> Option<String> {
        (legend.split(' ').next()?.parse() == Ok(self.entries)).then_some(self.text)
    }
}
