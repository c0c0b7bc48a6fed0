//! Finds where the JSON in a text starts.

use super::parse::{self, Extent, Fault, extent};
use super::tape::Tape;
use crate::formats::Sample;
use crate::text::{self, Slice};

/// The lines of other text allowed before the JSON: enough for the headers of `curl -iL`.
const LINES_BEFORE: usize = 100;
/// The lines allowed after it.
const LINES_AFTER: usize = 12;
/// The lines that open like JSON and are tried as its start.
const ATTEMPTS: usize = 4;
/// JSON of fewer bytes among other lines is not cut, so no marker names a path into it.
const LARGE_PIECE: usize = 1000;

pub fn recognises(sample: &Sample) -> bool {
    let head = sample.text.span(..1 << 14);
    starts(&text::uncoloured(head)).next().is_some()
}

/// The places where JSON may start: the first text, or the very start of a later line.
fn starts(text: &str) -> impl Iterator<Item = usize> {
    let first = text.len() - text.trim_ascii_start().len();
    let later = memchr::memchr_iter(b'\n', &text.as_bytes()[first..]).map(move |at| first + at + 1);
    let opens = |&at: &usize| {
        let inside = text.get(at + 1..).unwrap_or_default().trim_ascii_start();
        match text.as_bytes().get(at) {
            Some(b'{') => inside.starts_with(['"', '}']),
            Some(b'[') => {
                let ends_item = |length: usize| {
                    inside.span(length..).trim_ascii_start().starts_with([',', ']'])
                };
                inside.starts_with(['"', '{', '[', ']'])
                    || parse::literal_length(inside).is_some_and(ends_item)
            }
            _ => false,
        }
    };
    std::iter::once(first).chain(later).take(LINES_BEFORE).filter(opens).take(ATTEMPTS)
}

/// Finds the JSON in a text. A syntax fault tells how far the first attempt got.
pub fn locate(text: &str) -> Result<Tape, Fault> {
    let mut reached = 0;
    for start in starts(text) {
        // What opens inside a broken document is a part of it, not the whole.
        if start < reached {
            continue;
        }
        match Tape::parse(text, start) {
            Ok(tape) if stands_alone(text, &tape) => return Ok(tape),
            Ok(tape) if tape.is_stream() => break,
            Ok(_) => {}
            Err(Fault::Syntax(at)) if at - start > text.len() / 2 => return Err(Fault::Syntax(at)),
            Err(Fault::Syntax(at)) => reached = at,
            Err(Fault::TooDeep) => return Err(Fault::TooDeep),
        }
    }
    Err(Fault::Syntax(0))
}

/// Whether the JSON is what the text is about, and not an example or a part of something else.
fn stands_alone(text: &str, tape: &Tape) -> bool {
    let span = &tape.span;
    let (before, after) = (text.span(..span.start).trim(), text.span(span.end..).trim());
    let is_fenced = before.lines().last().is_some_and(|line| line.starts_with(['`', '~']));
    let is_headers = before.starts_with("HTTP/");
    (is_headers || before.len() + after.len() <= span.len())
        && after.lines().nth(LINES_AFTER).is_none()
        && !after.starts_with([',', ';', ')', ']', '}'])
        && !is_fenced
}

/// Where a text's one large piece of JSON starts. Of several, a pointer could mean any.
pub fn only_large_piece(text: &str) -> Option<usize> {
    let (mut read, mut found) = (0, None);
    for start in std::iter::once(0).chain(text::lines(text).map(|(_, end)| end)) {
        if start >= read && text.span(start..).starts_with(['{', '[']) {
            let Extent { length, reached } = extent(text.span(start..));
            read = start + reached;
            if length >= LARGE_PIECE && found.replace(start).is_some() {
                return None;
            }
        }
    }
    found
}
