//! `--lines`, and the lines that it, `--grep` and a time window choose together.

use std::io::Write;
use std::ops::{ControlFlow, Range};

use anyhow::{Context, Result};

use super::grep::{Grep, Printer};
use super::window::Window;
use super::{Outcome, Source};
use crate::mine::rows::Reader;
use crate::text;

/// Ranges of line numbers, which count from 1. They are in order, and none touches the next.
pub struct Ranges(Vec<Range<usize>>);

pub struct Selection {
    pub ranges: Ranges,
    pub grep: Option<Grep>,
}

/// Whether lines are printed after their numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    /// Unless they are one range that was asked for by number.
    AsNeeded,
    Never,
}

impl Ranges {
    pub fn all() -> Self {
        Self(std::iter::once(1..usize::MAX).collect())
    }

    /// Reads a list such as `3-9,70,120-`.
    pub fn parse(list: &str) -> Result<Self> {
        let ranges: Option<Vec<_>> = list.split(',').map(range).collect();
        let ranges = ranges.with_context(|| {
            format!(
                "{list:?} is not a range of lines: write 12-40, 12-, 12 or 12-40,90, counting from 1"
            )
        })?;
        Ok(Self(text::merged(ranges.into_iter())))
    }

    fn first(&self) -> usize {
        self.0.first().map_or(1, |range| range.start)
    }

    /// Whether the line is in a range, or `Break` if it is past them all.
    fn holds(&self, number: usize) -> ControlFlow<(), bool> {
        match self.0.get(self.0.partition_point(|range| range.end <= number)) {
            Some(range) => ControlFlow::Continue(range.contains(&number)),
            None => ControlFlow::Break(()),
        }
    }
}

/// Reads `A-B`, `A-`, `-B` or `A`, with any of the separators that people type.
fn range(text: &str) -> Option<Range<usize>> {
    let ends = ["-", "..", ":", "–"].iter().find_map(|between| text.split_once(between));
    let (first, last) = ends.unwrap_or((text, text));
    let number = |digits: &str, default| match digits.trim() {
        "" => ends.and(Some(default)),
        digits => digits.parse().ok(),
    };
    let (first, last) = (number(first, 1)?, number(last, usize::MAX)?);
    (0 < first && first <= last).then_some(first..last.saturating_add(1))
}

impl Selection {
    pub fn write(
        &self,
        source: &mut Source,
        window: Option<&Window>,
        numbers: Numbers,
        out: &mut dyn Write,
    ) -> Result<Outcome> {
        let is_one_range = self.ranges.0.len() == 1 && window.is_none() && self.grep.is_none();
        let is_numbered = numbers == Numbers::AsNeeded && !is_one_range;
        let mut printer = Printer::new(self.grep.as_ref(), is_numbered, out);
        let mut offer = |number, line: &[u8]| {
            let holds = self.ranges.holds(number);
            if holds == ControlFlow::Continue(true) {
                printer.line(number, line)?;
            }
            Ok(holds.map_continue(drop))
        };
        match window {
            None => source.each_line(self.ranges.first(), offer)?,
            Some(window) => source.each_event(Reader::new(), |event| {
                if window.holds(event.instant()) {
                    for (number, line) in (event.line()..).zip(event.text().split('\n')) {
                        if offer(number, format!("{line}\n").as_bytes())?.is_break() {
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                }
                Ok(ControlFlow::Continue(()))
            })?,
        }
        if printer.has_printed() {
            return Ok(Outcome::WRITTEN);
        }
        Ok(Outcome::Absent(match (&self.grep, window) {
            (Some(grep), None) => format!("no line of the original matches {}", grep.pattern),
            (Some(grep), Some(window)) => {
                format!("no line in that window matches {}; {}", grep.pattern, window.log)
            }
            (None, Some(window)) => format!("no event is in that window; {}", window.log),
            (None, None) => format!("the original ends before line {}", self.ranges.first()),
        }))
    }
}
