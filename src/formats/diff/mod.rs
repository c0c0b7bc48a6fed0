//! Patches and `git log`. They pass byte for byte, so that they apply, unless bulk is folded or
//! the user asks for less.

mod bulk;
mod draft;
mod history;
mod parts;

use super::plain::{Plain, QUERY_ALLOWANCE};
use super::{Document, Parsed, Refusal, Sample};
use crate::select::{Draft, Focus};
use parts::Patch;

/// Room for everything that is not bulk.
const UNLIMITED: usize = usize::MAX / 4;
/// A patch starts within this many lines; what comes before may be `git status` or a warning.
const OPENING_LINES: usize = 40;

pub fn recognises(sample: &Sample) -> bool {
    let opens = |at: usize| {
        parts::opens_commit(&sample.lines[at..]) || parts::opens_file(&sample.lines[at..])
    };
    (0..sample.lines.len().min(OPENING_LINES)).any(opens) || history::shows(&sample.lines)
}

pub fn parse(text: &str) -> Parsed<'_> {
    match Patch::read(text) {
        Some(patch) => Ok(Box::new(patch)),
        None if history::shows(&Sample::new(text).lines) => Ok(Box::new(Plain(text))),
        None => Err(Refusal::Mismatch),
    }
}

impl Document for Patch<'_> {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        match focus.query {
            Some(_) => Some(QUERY_ALLOWANCE),
            None => self.parts.iter().any(|part| part.is_bulk).then_some(UNLIMITED),
        }
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(draft::Outline::new(self, focus))
    }
}
