//! Text of no known format, and the last resort of every other: odd lines, head and tail.

use foldhash::HashMap;

use super::{Document, Sample};
use crate::select::{Draft, Excerpt, Focus, Need, Unit};
use crate::signals::{severity, shape};

/// The size of the answer to a query when there is no budget.
pub const QUERY_ALLOWANCE: usize = 2000;

/// A longer line is offered in parts, so that a budget can be filled from it.
const PART: usize = 400;
const CRUMB: usize = 12;

pub struct Plain<'a>(pub &'a str);

impl Document for Plain<'_> {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        focus.query.as_ref().map(|_| QUERY_ALLOWANCE)
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(self.lines(focus))
    }
}

impl<'a> Plain<'a> {
    pub fn lines(&self, focus: &Focus) -> Excerpt<'a> {
        excerpt(self.0, focus, PART)
    }

    /// A draft in parts so small that one fits any budget.
    pub fn crumbs(&self, focus: &Focus) -> Excerpt<'a> {
        excerpt(self.0, focus, CRUMB)
    }
}

fn excerpt<'a>(text: &'a str, focus: &Focus, part: usize) -> Excerpt<'a> {
    let shapes: Vec<u64> = text.split_inclusive('\n').map(shape::of).collect();
    let mut counts: HashMap<u64, usize> = HashMap::default();
    for &shape in &shapes {
        *counts.entry(shape).or_default() += 1;
    }
    // Where most lines are one of a kind, being so tells nothing.
    let repetition = 1.0 - counts.len() as f32 / shapes.len().max(1) as f32;
    let mut excerpt = Excerpt::new(text);
    let mut start = 0;
    for (line, shape) in text.split_inclusive('\n').zip(&shapes) {
        let oddness = 4.0 * repetition * repetition / counts[shape] as f32;
        let signal = oddness + f32::from(severity::of(line) as u8);
        let (mut rest, pinned) = (line, focus.pins(line));
        while !rest.is_empty() {
            let length = first_part(rest, part);
            let from_an_end = start.min(2 * (text.len() - start - length));
            let nearness = 5.0 / (1.0 + from_an_end as f32 / 200.0);
            let need = if pinned { Need::Pinned } else { Need::Spare };
            excerpt.push(start..start + length, Unit::scored(need, signal + nearness));
            (start, rest) = (start + length, &rest[length..]);
        }
    }
    excerpt.focus(focus);
    excerpt
}

/// The length of a line's first part: up to `limit` bytes, ending after a space if it has one.
fn first_part(line: &str, limit: usize) -> usize {
    if line.len() <= limit {
        return line.len();
    }
    let head = &line[..line.floor_char_boundary(limit)];
    head.rfind(' ').filter(|&space| space > limit / 2).map_or(head.len(), |space| space + 1)
}

/// Whether the input is not text. A stray bad byte or NUL, as a crash leaves in a log, is text.
pub fn is_binary(sample: &Sample) -> bool {
    let head = &sample.text[..sample.text.floor_char_boundary(8192)];
    let weight = |c: char| match c {
        '\0' => 10,
        '\t' | '\n' | '\r' | '\x07' | '\x08' | '\x0c' | '\x1b' => 0,
        _ => usize::from(c.is_control() || c == char::REPLACEMENT_CHARACTER),
    };
    head.chars().map(weight).sum::<usize>() * 4 > head.chars().count()
}
