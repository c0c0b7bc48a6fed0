//! What formats made of lines share: a lossless form for any lines, and the parts from which
//! other forms are built. In all of them, an aside is a line that is no hit, name or row.

mod form;
mod pattern;
mod quoting;
mod repeats;
mod restored;
mod runs;
mod tree;

use std::borrow::Cow;
use std::hash::Hash;

use foldhash::HashMap;

use crate::text;
pub use form::{expand, write};
pub use quoting::{push_aside, quoted_if, read_aside, take_value};
pub use restored::{Restored, same_words, verified};

/// Where a tool cut a stretch out of its output, it leaves a note and up to two halves of lines.
pub const STRAY_LINES: usize = 3;
/// Up to this many lines take little memory, however short they are.
const MOST_SHORT_LINES: usize = 200_000;

/// Whether the text has very many lines, which average under `least` bytes. A format that holds
/// something for each line would then take memory out of proportion to the text.
pub fn is_crowded(text: &str, least: usize) -> bool {
    let most = MOST_SHORT_LINES.max(text.len() / least);
    text.len() > most && memchr::memchr_iter(b'\n', text.as_bytes()).count() > most
}

/// The text's lines, without their ends or colour codes.
pub fn read(text: &str) -> Vec<Cow<'_, str>> {
    let mut lines = Vec::with_capacity(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    // Only some lines of a word diff show that it is one.
    let clean = if text::is_word_diff(text) { Cow::Borrowed } else { text::uncoloured };
    lines.extend(text::lines(text).map(|(line, _)| clean(line)));
    lines
}

/// The line with each run of white space made one space.
pub fn unpadded(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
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
