//! The first line of our own output: a marker when something is omitted, else a notice.

use crate::text::Slice;

const OPENING: &str = "[headroom: ";
const NOTHING_OMITTED: &str = ", nothing omitted";

/// The name of the lossless form of an input in several parts.
pub const PARTS: &str = "parts";
const PART: &str = "[part: ";
const RETRIEVE: &str = "; headroom retrieve ";

/// `run` may pass a short piece of output before one that it shortens. So a marker is ours after
/// up to this many bytes, in a text of up to eight times as many. Elsewhere it is a quotation.
const PASSED_LIMIT: usize = 8 * 1024;

/// The line that says what is omitted and how to get it back.
pub fn marker(omitted: &str, hash: &str, hint: &str) -> String {
    let space = if hint.is_empty() { "" } else { " " };
    format!("{OPENING}{omitted}{RETRIEVE}{hash}{space}{hint}]\n")
}

/// The line that opens a lossless form. `form` tells `expand` how to undo it.
pub fn notice(form: &str, legend: &str) -> String {
    let separator = if legend.is_empty() { "" } else { "; " };
    format!("{OPENING}{form}{NOTHING_OMITTED}{separator}{legend}]\n")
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

/// The hash in a pasted marker or retrieve command; any other text is taken as the hash itself.
pub fn hash_in(text: &str) -> &str {
    match text.split_once("headroom retrieve ") {
        Some((_, rest)) => rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap_or(rest),
        None => text.trim(),
    }
}

/// Whether the text is already our output.
pub fn is_ours(text: &str) -> bool {
    let opens = |at: usize| {
        let line = text.span(at..).lines().next().and_then(inside);
        line.is_some_and(|line| line.contains(RETRIEVE) || line.contains(NOTHING_OMITTED))
    };
    // A digest has far fewer lines than the original that its marker counts.
    let first = text.span(..200).lines().next().unwrap_or_default();
    let counted = first.split_once(" lines ").and_then(|(before, _)| before.rsplit_once(" of "));
    let is_longer =
        |total: usize| text.len() > 8 * PASSED_LIMIT && text.lines().nth(2 * total).is_some();
    if counted.and_then(|(_, total)| total.parse().ok()).is_some_and(is_longer)
        && !text.contains("\n[headroom: ")
    {
        return false;
    }
    let searched = match text.starts_with("==> ") {
        true => text,
        false if text.len() <= 8 * PASSED_LIMIT => text.span(..PASSED_LIMIT),
        false => "",
    };
    opens(0)
        || memchr::memmem::find_iter(searched.as_bytes(), "\n[headroom: ").any(|at| opens(at + 1))
}

fn inside(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix(OPENING)?.strip_suffix(']')
}
