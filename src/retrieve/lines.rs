//! `--lines`, and the lines that it, `--grep` and a time window choose together.

use std::io::Write;
use std::ops::{ControlFlow, Range};

use anyhow::{Context, Result};

use super::grep::{Grep, Printer, Tally};
use super::window::Window;
use super::{Outcome, Source};
use crate::mine::rows::Reader;
use crate::{marker, text};

/// A search or a window prints at most this many tokens, unless a budget or `--all` is given. It is
/// the size at which the filter starts to cut content.
const CAP: usize = crate::judge::ALLOWANCE;

/// Ranges of line numbers, which count from 1. They are in order, and none touches the next.
pub struct Ranges(Vec<Range<usize>>);

pub struct Selection {
    pub ranges: Ranges,
    pub grep: Option<Grep>,
}

/// How the chosen lines are printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// After their numbers, unless they are one range that was asked for by number.
    Listing,
    /// The same, but a search or a window stops at the [`CAP`].
    Capped,
    /// The lines alone.
    Bare,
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
        style: Style,
        out: &mut dyn Write,
    ) -> Result<Outcome> {
        let is_search = window.is_some() || self.grep.is_some();
        let is_numbered = style != Style::Bare && (is_search || self.ranges.0.len() > 1);
        let mut notes = Vec::from_iter(window.and_then(Window::note));
        let (tally, warnings) = if is_search && style == Style::Capped {
            let mut lines = Vec::new();
            let printer = Printer::new(self.grep.as_ref(), true, Some(CAP), &mut lines);
            let tally = self.print(source, window, printer)?;
            notes.splice(..0, cap_notes(&tally));
            notes.extend(source.note());
            if tally.found > 0 && !notes.is_empty() {
                out.write_all(marker::remark(&notes.join("; ")).as_bytes())?;
            }
            out.write_all(&lines)?;
            (tally, Vec::new())
        } else {
            let printer = Printer::new(self.grep.as_ref(), is_numbered, None, out);
            let tally = self.print(source, window, printer)?;
            notes.extend(if is_numbered { source.note() } else { None });
            (tally, notes.clone())
        };
        if tally.found > 0 {
            return Ok(Outcome::Written { warnings });
        }
        notes.insert(0, self.absence(window));
        Ok(Outcome::Absent(notes.join("; ")))
    }

    fn print(
        &self,
        source: &mut Source,
        window: Option<&Window>,
        mut printer: Printer,
    ) -> Result<Tally> {
        let mut offer = |number, line: &[u8]| {
            let holds = self.ranges.holds(number);
            if holds == ControlFlow::Continue(true) {
                printer.line(number, line)?;
            }
            Ok(holds.map_continue(drop))
        };
        match window {
            None => source.each_line(self.ranges.first(), offer)?,
            Some(window) => window.each_event(source, Reader::new(), |event| {
                for (number, line) in (event.line()..).zip(event.text().split('\n')) {
                    if offer(number, format!("{line}\n").as_bytes())?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Ok(ControlFlow::Continue(()))
            })?,
        }
        Ok(printer.tally)
    }

    fn absence(&self, window: Option<&Window>) -> String {
        match (&self.grep, window) {
            (Some(grep), None) => format!("no line of the original matches {}", grep.pattern),
            (Some(grep), Some(window)) => {
                format!("no line in that window matches {}; {}", grep.pattern, window.log)
            }
            (None, Some(window)) => format!("no event is in that window; {}", window.log),
            (None, None) => format!("the original ends before line {}", self.ranges.first()),
        }
    }
}

/// What the cap kept back, and how to get it.
fn cap_notes(&Tally { found, shown, next, cut, is_capped }: &Tally) -> Vec<String> {
    let rest = next.map(|next| {
        format!(
            "the first {shown} of {found} lines found; for the other {}, add --lines {next}- (the \
            next), --budget N (a digest) or --all",
            found - shown
        )
    });
    let cut = cut.map(|line| format!("line {line} is cut; --lines {line} alone gives it whole"));
    let mut notes: Vec<String> = rest.into_iter().chain(cut).collect();
    if notes.is_empty() && is_capped {
        notes.push("some context is left out; --all gives it".to_owned());
    }
    notes
}
