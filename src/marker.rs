//! The first line of our own output: a marker when something is omitted, else a notice.

use crate::text::Slice;

pub const OPENING: &str = "[headroom: ";
const NOTHING_OMITTED: &str = ", nothing omitted";

/// The name of the lossless form of an input in several parts.
pub const PARTS: &str = "parts";
/// Opens a line that `--merge` adds to the text of several logs, and that is none of theirs.
pub const MERGE_NOTE: &str = "[headroom: merged; ";
const PART: &str = "[part: ";
const RETRIEVE: &str = "; headroom retrieve ";

/// `run` may pass a short piece of output before one that it shortens. So a marker is ours after
/// up to this many bytes, in a short text. Elsewhere it is a quotation.
const PASSED_LIMIT: usize = 8 * 1024;
const SHORT_TEXT: usize = 8 * PASSED_LIMIT;

/// The line that says what is omitted and how to get it back.
pub fn marker(omitted: &str, hash: &str, hint: &str) -> String {
    let space = if hint.is_empty() { "" } else { " " };
    remark(&format!("{omitted}{RETRIEVE}{hash}{space}{hint}"))
}

/// The output with one more thing said in its marker.
pub fn adding(output: &str, said: &str) -> String {
    output.replacen(RETRIEVE, &format!("; {said}{RETRIEVE}"), 1)
}

/// The line that opens a lossless form. `form` tells `expand` how to undo it.
pub fn notice(form: &str, legend: &str) -> String {
    let separator = if legend.is_empty() { "" } else { "; " };
    remark(&format!("{form}{NOTHING_OMITTED}{separator}{legend}"))
}

/// A line that says something about the output below it, such as a query's result.
pub fn remark(said: &str) -> String {
    format!("{OPENING}{said}]\n")
}

/// What the first line of a timeline says, after its time, of the files that give no zone.
pub fn presumed(line: &str) -> Option<&str> {
    Some(line.strip_prefix(MERGE_NOTE)?.strip_suffix(']')?.split_once("; ")?.1)
}

/// The title of one part of an input, with what it omits or the legend of its lossless form.
pub fn part(format: &str, said: &str) -> String {
    let separator = if said.is_empty() { "" } else { "; " };
    format!("{PART}{format}{separator}{said}]\n")
}

/// The title of a part that is shown as it came.
pub fn plain_part() -> String {
    part("as it came", "")
}

/// The format's name and the legend, if this line is a part's title.
pub fn read_part(line: &str) -> Option<(&str, &str)> {
    let title = line.trim_end().strip_prefix(PART)?.strip_suffix(']')?;
    Some(title.split_once("; ").unwrap_or((title, "")))
}

/// The form's name and legend, if this line is a notice.
pub fn read_notice(line: &str) -> Option<(&str, &str)> {
    let (form, legend) = inside(line)?.split_once(NOTHING_OMITTED)?;
    Some((form, legend.strip_prefix("; ").unwrap_or(legend)))
}

/// The hash that the text is, or has as a pasted marker or retrieve command.
pub fn hash_in(text: &str) -> Option<&str> {
    let hash = match text.split_once("headroom retrieve ") {
        Some((_, rest)) => rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap_or(rest),
        None => text.trim(),
    };
    (!hash.is_empty() && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(hash)
}

/// Whether the text is already our output.
pub fn is_ours(text: &str) -> bool {
    let opens = |at: usize| {
        let line = text.span(at..).lines().next().and_then(inside);
        line.is_some_and(|line| line.contains(RETRIEVE) || line.contains(NOTHING_OMITTED))
    };
    let searched = match text.starts_with("==> ") {
        true => text,
        false if text.len() <= SHORT_TEXT => text.span(..PASSED_LIMIT),
        false => "",
    };
    !outgrows_its_marker(text) && (opens(0) || later_openings(searched).any(opens))
}

/// Whether the text has far more lines than the original that its only marker counts. A digest
/// never does, so that marker is a quotation.
fn outgrows_its_marker(text: &str) -> bool {
    let first = text.span(..200).lines().next().unwrap_or_default();
    let counted = first.split_once(" lines ").and_then(|(before, _)| before.rsplit_once(" of "));
    let total = counted.and_then(|(_, total)| total.parse::<usize>().ok());
    text.len() > SHORT_TEXT
        && total.is_some_and(|total| text.lines().nth(total.saturating_mul(2)).is_some())
        && later_openings(text).next().is_none()
}

/// Where the lines start that open as ours do, after the first line.
fn later_openings(text: &str) -> impl Iterator<Item = usize> {
    let found = memchr::memmem::find_iter(text.as_bytes(), OPENING);
    found.filter(|&at| text.span(..at).ends_with('\n'))
}

fn inside(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix(OPENING)?.strip_suffix(']')
}
