//! What formats made of lines share: a lossless form for any lines, and the parts from which
//! other forms are built.

mod form;
mod pattern;
mod quoting;
mod repeats;
mod restored;
mod runs;
mod tree;

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::Hash;

use foldhash::HashMap;

use crate::text;
pub use form::{LEGEND, expand, write, write_stretch};
pub use quoting::{push_aside, quoted_if, read_aside, take_value};
pub use restored::{Restored, same_words, verified};

/// About what a gap's line range costs.
pub const GAP_COST: usize = 9;

/// The text's lines, without their ends or colour codes.
pub fn read(text: &str) -> Vec<Cow<'_, str>> {
    let mut lines = Vec::with_capacity(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    lines.extend(text::lines(text).map(|(line, _)| text::uncoloured(line)));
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
