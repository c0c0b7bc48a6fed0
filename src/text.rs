//! Text as the formats see it: lines without their ends or terminal codes.

mod colour;
mod decode;

use std::borrow::Cow;
use std::ops::{Bound, Range, RangeBounds};

pub use colour::{is_word_diff, plain, strip_ansi, uncoloured, with_standard_codes};
pub use decode::{Decoded, Decoder, NOT_UTF8, decode, ends_lines_with_cr, escaped, is_binary};

/// Takes part of a text by byte offsets. Indexing a `str` panics inside a character, so it is
/// denied throughout, and this stands in its place.
pub trait Slice {
    /// The text in this range. An offset inside a character moves back to that character's start,
    /// and one past the end to the end.
    fn span(&self, bytes: impl RangeBounds<usize>) -> &str;
}

impl Slice for str {
    #[inline]
    fn span(&self, bytes: impl RangeBounds<usize>) -> &str {
        let start = match bytes.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match bytes.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        self.get(start..end).unwrap_or_else(|| snapped(self, start..end))
    }
}

#[cold]
fn snapped(text: &str, bytes: Range<usize>) -> &str {
    let [start, end] = [bytes.start, bytes.end].map(|at| text.floor_char_boundary(at));
    text.get(start..end).unwrap_or_default()
}

/// Text that is safe to show on a terminal: control characters become their escapes.
pub fn inert(text: &str) -> Cow<'_, str> {
    let drives = |c: char| c.is_control() && c != '\t';
    if !text.contains(drives) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    for c in text.chars() {
        if drives(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}

/// At most `limit` bytes of a line, and a count of the characters left off.
pub fn clip(line: &str, limit: usize) -> Cow<'_, str> {
    let (head, rest) = line.split_at(line.floor_char_boundary(limit));
    // The count itself takes about this much room.
    if rest.len() <= 24 {
        return Cow::Borrowed(line);
    }
    Cow::Owned(format!("{head}…[+{} chars]", rest.chars().count()))
}

/// Whether a key ends in one of these names, in any letter case.
#[inline]
pub fn ends_in(key: &[u8], names: &[&str]) -> bool {
    let tail = |name: &str| key.len().checked_sub(name.len()).map(|at| &key[at..]);
    names
        .iter()
        .any(|name| tail(name).is_some_and(|tail| tail.eq_ignore_ascii_case(name.as_bytes())))
}

/// Where the first `quote` is that no backslash escapes.
pub fn closing_quote(bytes: &[u8], quote: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr2(quote, b'\\', bytes.get(at..)?)?;
        if bytes[at] == quote {
            return Some(at);
        }
        at += 2;
    }
}

/// Finds the line that holds a byte offset.
pub struct LineIndex {
    /// Where each line starts, then the end of the text.
    starts: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        if starts.last() != Some(&text.len()) {
            starts.push(text.len());
        }
        Self { starts }
    }

    /// The number of lines. A last line needs no line end.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The bytes of these lines, counted from 0.
    pub fn bytes(&self, lines: Range<usize>) -> Range<usize> {
        self.starts[lines.start]..self.starts[lines.end]
    }

    /// The lines that these bytes touch, counted from 0.
    pub fn lines(&self, bytes: Range<usize>) -> Range<usize> {
        let first = self.starts.partition_point(|&start| start <= bytes.start) - 1;
        first..self.starts.partition_point(|&start| start < bytes.end).max(first)
    }
}

/// A count with its noun: `1 line`, `3 lines`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The same lines as [`str::lines`], found faster, each with the offset at which the next starts.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let unended = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(unended).map(move |end| {
        let line = text.span(std::mem::replace(&mut start, end + 1)..end);
        (line.strip_suffix('\r').unwrap_or(line), start)
    })
}

/// Joins line ranges into the fewest, in order.
pub fn merged(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = ranges.filter(|range| !range.is_empty()).collect();
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}
