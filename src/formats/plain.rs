//! Text that is shown only as it came, and the last resort of every format under a budget:
//! failures, odd lines, head and tail.

use foldhash::HashMap;

use super::{Document, Sample};
use crate::judge::{Kinds, Standing};
use crate::select::{Draft, Excerpt, Focus, Need, Unit};
use crate::signals::shape;
use crate::text::{self, Slice};

/// The size of the answer to a query when there is no budget.
pub const QUERY_ALLOWANCE: usize = 2000;

/// A line of more bytes is offered in parts, so that a budget can be filled from it.
pub const LINE: usize = 400;
/// Parts so small that one fits any budget.
pub const FEW_WORDS: usize = 12;
/// However short the lines are, a text is offered in no more parts than this, which bounds memory.
const MOST_PARTS: usize = 100_000;

pub struct Plain<'a>(pub &'a str);

impl Document for Plain<'_> {
    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(self.lines(focus).after(lines_before))
    }
}

impl<'a> Plain<'a> {
    pub fn lines(&self, focus: &Focus) -> Excerpt<'a> {
        in_parts(self.0, LINE, focus)
    }
}

/// Offers the text's lines, in parts of up to `part` bytes.
pub fn in_parts<'a>(text: &'a str, part: usize, focus: &Focus) -> Excerpt<'a> {
    let least = text.len() / MOST_PARTS;
    let lines = || joined_up_to(least.min(part), text);
    let mut counts: HashMap<u64, usize> = HashMap::default();
    lines().for_each(|line| *counts.entry(shape::of(line)).or_default() += 1);
    // Where most lines are one of a kind, being so tells nothing.
    let is_repetitive = counts.len() * 2 < counts.values().sum();
    let (mut excerpt, mut start, mut alarms) = (Excerpt::new(text), 0, Kinds::default());
    for line in lines() {
        let is_odd = || is_repetitive && counts[&shape::of(line)] == 1;
        let alarm = alarms.alarm(&text::strip_ansi(line));
        let merit =
            alarm.unwrap_or_else(|| Standing { is_odd: is_odd(), ..Standing::default() }).merit();
        let need = if focus.pins(line) { Need::Pinned } else { Need::Spare };
        let end = start + line.len();
        while start < end {
            let stop = start + first_part(text.span(start..end), part.max(least));
            // The head gets twice the room of the tail.
            let from_an_end = start.min(2 * (text.len() - stop));
            excerpt.push(start..stop, Unit::new(need, merit).ranked(-(from_an_end as f32)));
            start = stop;
        }
    }
    excerpt.focus(focus);
    excerpt
}

/// The text's lines, with those shorter than `least` bytes joined to the next.
fn joined_up_to(least: usize, mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let after = text.as_bytes().get(least..).and_then(|rest| memchr::memchr(b'\n', rest));
        let line;
        (line, text) = text.split_at(after.map_or(text.len(), |after| least + after + 1));
        (!line.is_empty()).then_some(line)
    })
}

/// The length of a line's first part: up to `limit` bytes, ending after a space if it has one.
fn first_part(line: &str, limit: usize) -> usize {
    if line.len() <= limit {
        return line.len();
    }
    let head = line.span(..limit);
    head.rfind(' ').filter(|&space| space > limit / 2).map_or(head.len(), |space| space + 1)
}

pub fn is_binary(sample: &Sample) -> bool {
    text::is_binary(sample.text)
}
