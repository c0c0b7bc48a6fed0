//! Reads a command's output: what each line is, and how the lines stand under one another.

pub mod diagnostic;
pub mod line;
mod neighbours;
mod outline;
pub mod progress;
pub mod result;
pub mod role;
pub mod runner;
pub mod tally;

use std::ops::Range;

use crate::signals::source;
use crate::text::LineIndex;
pub use line::Line;
pub use outline::{Block, Outline};
pub use role::Role;

/// Classes and their functions are indented this far at most.
const OUTER_DEPTH: u32 = 4;

pub struct Output<'a> {
    /// The lines that are not blank. Everything else here counts in these.
    pub lines: Vec<Line<'a>>,
    /// How many lines the text has, blank ones included.
    pub total: usize,
    pub outline: Outline,
}

impl<'a> Output<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut lines = line::read(text);
        neighbours::reconsider(&mut lines);
        Self::of(lines, text)
    }

    /// Reads any text as lines that stand under one another, and mean nothing more.
    pub fn verbatim(text: &'a str) -> Self {
        let mut output = Self::of(line::verbatim(text), text);
        // A statement is placed by its function or class. The loops around it add little.
        let is_inner = |line: &Line| line.depth > OUTER_DEPTH && source::is_statement(line.body());
        output.outline.keep_headings(|at| !is_inner(&output.lines[at]));
        output
    }

    fn of(lines: Vec<Line<'a>>, text: &str) -> Self {
        Self { outline: Outline::of(&lines), lines, total: LineIndex::new(text).count() }
    }

    /// The text's lines from the first of these to the last, with the blank ones on both sides.
    pub fn numbers(&self, lines: &Range<usize>) -> Range<usize> {
        let start = lines.start.checked_sub(1).map_or(0, |before| self.lines[before].number + 1);
        start..self.lines.get(lines.end).map_or(self.total, |after| after.number)
    }
}
