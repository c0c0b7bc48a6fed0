//! Blocks of lines that came before.

use std::fmt;
use std::ops::Range;

use foldhash::HashMap;

use super::Restored;
use crate::text::{self, Slice};
use crate::tokens;

/// A loop of any length is noticed by a line of at least this many bytes.
const SHORTEST_ANCHOR: usize = 16;
/// Looking back is work for the reader, so a repeat has at least this many lines...
const FEWEST_LINES: usize = 3;
/// ...and this many tokens, which is three times what it takes to say so.
const FEWEST_TOKENS: usize = 36;
/// A loop whose lines are all short is noticed up to this length.
const SHORT_LOOP: usize = 4;

#[derive(Clone, Copy)]
pub enum Repeat {
    /// The lines just above come again, this many times.
    Loop { lines: usize, times: usize },
    /// The line above came before, and what followed it the first time follows again. A reader
    /// takes the wrong place for the first, so this is read in released forms and never written.
    Sequel { lines: usize },
}

pub struct Found {
    pub lines: Range<usize>,
    /// How many lines each round has.
    period: usize,
}

/// The loops among these lines, in order.
pub fn find(lines: &[impl AsRef<str>]) -> Vec<Found> {
    let line = |at: usize| lines[at].as_ref();
    // How many lines from `at` on are the same as those `back` lines before them.
    let matching = |at: usize, back: usize, most: usize| {
        (at..lines.len()).take(most).take_while(|&at| line(at) == line(at - back)).count()
    };
    let pays = |found: &Found| {
        let mut sum = 0;
        found.lines.len() >= FEWEST_LINES
            && found.lines.clone().any(|at| {
                sum += tokens::measure(line(at)) + 1;
                sum >= FEWEST_TOKENS
            })
    };
    let mut first: HashMap<&str, usize> = HashMap::default();
    let mut found = Vec::new();
    // A match that does not pay is not tried again from each of its lines.
    let mut next = 0;
    for at in 0..lines.len() {
        let is_anchor = line(at).trim().len() >= SHORTEST_ANCHOR;
        let earlier = if is_anchor { at - *first.entry(line(at)).or_insert(at) } else { 0 };
        // The same line over and over is a run.
        if at < next || at > 0 && line(at) == line(at - 1) {
            continue;
        }
        let looping = (2..=SHORT_LOOP.min(at)).chain([earlier]).find_map(|length| {
            let times = matching(at, length, if length < 2 { 0 } else { usize::MAX });
            let times = times.checked_div(length).filter(|&times| times > 0)?;
            Some(Found { lines: at..at + length * times, period: length })
        });
        if let Some(repeat) = looping {
            next = repeat.lines.end;
            found.extend(Some(repeat).filter(pays));
        }
    }
    found
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let times = text::counted(self.lines.len() / self.period, "more time");
        write!(f, "[the {} lines above, {times}]", self.period)
    }
}

/// Where the restored text goes on after each line's first coming.
#[derive(Default)]
pub struct History {
    after: HashMap<Box<str>, usize>,
    /// The bytes of the text that have been looked at.
    read: usize,
}

impl History {
    fn after_first(&mut self, line: &str, restored: &str) -> Option<usize> {
        for line in restored.span(self.read..).split_terminator('\n') {
            self.read += line.len() + 1;
            if line.len() >= SHORTEST_ANCHOR && !self.after.contains_key(line) {
                self.after.insert(line.into(), self.read);
            }
        }
        self.after.get(line).copied()
    }
}

impl Repeat {
    pub fn read(line: &str) -> Option<Self> {
        let inside = line.strip_prefix('[')?.strip_suffix(']')?;
        if let Some(lines) = inside.strip_suffix(" lines as they first followed the line above") {
            return Some(Self::Sequel { lines: lines.parse().ok()? });
        }
        let (lines, times) = inside.strip_prefix("the ")?.split_once(" lines above, ")?;
        let times = times.trim_end_matches('s').strip_suffix(" more time")?;
        Some(Self::Loop { lines: lines.parse().ok()?, times: times.parse().ok()? })
    }

    pub fn expand(self, history: &mut History, restored: &mut Restored) -> Option<()> {
        let text = restored.text();
        let size = |line: &str| line.len() + 1;
        let (block, times) = match self {
            Self::Loop { lines, times } => {
                let length: usize = text.rsplit_terminator('\n').take(lines).map(size).sum();
                (text.span(text.len() - length..), times)
            }
            Self::Sequel { lines } => {
                let above = text.rsplit_terminator('\n').next()?;
                let rest = text.span(history.after_first(above, text)?..);
                let length: usize = rest.split_terminator('\n').take(lines).map(size).sum();
                (rest.span(..length), 1)
            }
        };
        if times == 0 {
            return None;
        }
        let block = block.strip_suffix('\n')?.to_owned();
        (0..times).try_for_each(|_| restored.line(&[&block]))
    }
}
