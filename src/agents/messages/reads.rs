//! Shortens a file read, and leaves every line where the model can read it: in this result, or as
//! an exact copy in a named earlier one.

use std::fmt::Write;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::numbers::{Numbering, Row};
use crate::marker;
use crate::text::{self, Slice};

/// The lines that stay on each side of a change, as in a patch, so that an edit can quote them.
const CONTEXT: usize = 3;
/// A copy is found by this many lines in a row, at this many of the latest places that have them.
const PROBE: usize = 4;
const PLACES: usize = 4;
/// A gap costs about 80 bytes, and the look back.
const LEAST_FOLDED: usize = 200;
/// A read stays as it came unless it gets this many bytes shorter, which is some 30 lines' numbers.
const LEAST_SAVED: usize = 60;
/// One number in this many stays. Nobody has to count further than five lines.
const NUMBER_STEP: usize = 10;

/// The lines of earlier reads that the model can see.
#[derive(Default)]
pub struct Files {
    runs: Vec<Run>,
    /// By the hash of [`PROBE`] lines: the run that has them, and where.
    places: HashMap<u64, Vec<(usize, usize)>>,
}

/// Lines that an earlier read shows one after another.
struct Run {
    /// What the model knows that read by.
    name: String,
    text: String,
    /// Where each line starts in `text`, and the last ends.
    bounds: Vec<usize>,
    /// The first line's number in the read's column, or else its place in the read, from 1.
    first: usize,
    is_numbered: bool,
}

impl Run {
    fn line(&self, at: usize) -> Option<&str> {
        Some(self.text.span(*self.bounds.get(at)?..*self.bounds.get(at + 1)?))
    }
}

/// Lines of a new read that are not printed, and the place in a run where they are.
struct Gap<'f> {
    lines: Range<usize>,
    run: &'f Run,
    start: usize,
}

impl Files {
    /// Adds a read, of which the lines in `folded` were not printed.
    pub fn add(&mut self, name: &str, read: &str, numbering: Numbering, folded: &[Range<usize>]) {
        let (rows, mut start) = (Row::all(read, numbering), 0);
        for gap in folded.iter().cloned().chain(std::iter::once(rows.len()..rows.len())) {
            let shown = rows.get(start..gap.start).unwrap_or_default();
            for run in shown.chunk_by(|before, row| row.follows(before)) {
                self.add_run(name, run, start);
                start += run.len();
            }
            start = gap.end;
        }
    }

    fn add_run(&mut self, name: &str, rows: &[Row], start: usize) {
        if rows.len() < PROBE {
            return;
        }
        for (at, probe) in rows.windows(PROBE).enumerate() {
            let places = self.places.entry(hash(probe)).or_default();
            places.drain(..places.len().saturating_sub(PLACES - 1));
            places.push((self.runs.len(), at));
        }
        let (mut text, mut bounds) = (String::new(), vec![0]);
        for row in rows {
            text += row.text;
            bounds.push(text.len());
        }
        let (first, is_numbered) = (rows[0].number.unwrap_or(start + 1), rows[0].number.is_some());
        self.runs.push(Run { name: name.to_owned(), text, bounds, first, is_numbered });
    }

    /// The longest copy that starts with the first row: its run, its place there, and its length.
    fn copy_of(
        &self,
        rows: &[Row],
        must_show: &dyn Fn(&str) -> bool,
    ) -> Option<(&Run, usize, usize)> {
        let copies = self.places.get(&hash(rows.get(..PROBE)?))?.iter().map(|&(run, start)| {
            let run = &self.runs[run];
            let is_copied = |&at: &usize| {
                run.line(start + at) == Some(rows[at].text)
                    && (at == 0 || rows[at].follows(&rows[at - 1]))
                    && !must_show(rows[at].whole)
            };
            (run, start, (0..rows.len()).take_while(is_copied).count())
        });
        copies.max_by_key(|&(.., length)| length).filter(|&(.., length)| length >= PROBE)
    }

    fn gaps(&self, rows: &[Row], must_show: &dyn Fn(&str) -> bool) -> Vec<Gap<'_>> {
        let (mut gaps, mut at) = (Vec::new(), 0);
        while at < rows.len() {
            let Some((run, start, length)) = self.copy_of(&rows[at..], must_show) else {
                at += 1;
                continue;
            };
            // At the read's own ends nothing has changed, and one line says where they are.
            let above = if at == 0 { 1 } else { CONTEXT };
            let below = if at + length == rows.len() { 1 } else { CONTEXT };
            let lines = at + above..at + length - below;
            let folded = rows.get(lines.clone()).unwrap_or_default();
            if folded.iter().map(|row| row.text.len()).sum::<usize>() >= LEAST_FOLDED {
                gaps.push(Gap { lines, run, start: start + above });
            }
            at += length;
        }
        gaps
    }
}

fn hash(rows: &[Row]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    rows.iter().for_each(|row| row.text.hash(&mut hasher));
    hasher.finish()
}

/// A read in its shorter form.
pub struct ShortRead {
    /// What its marker says is omitted.
    omitted: String,
    lines: String,
    pub folded: Vec<Range<usize>>,
}

impl ShortRead {
    /// Gives `None` if nothing can go.
    pub fn of(
        read: &str,
        numbering: Numbering,
        earlier: Option<&Files>,
        must_show: &dyn Fn(&str) -> bool,
    ) -> Option<Self> {
        let rows = Row::all(read, numbering);
        let gaps = earlier.map(|files| files.gaps(&rows, must_show)).unwrap_or_default();
        let (mut lines, mut start, mut is_thinned) = (String::new(), 0, false);
        for (nth, gap) in gaps.iter().enumerate() {
            is_thinned |= print(&rows[start..gap.lines.start], &mut lines);
            let is_named = nth > 0 && gaps[nth - 1].run.name == gap.run.name;
            gap.print(is_named, &mut lines);
            start = gap.lines.end;
        }
        is_thinned |= print(&rows[start..], &mut lines);
        let copies: usize = gaps.iter().map(|gap| gap.lines.len()).sum();
        let copies = (copies > 0).then(|| format!("{copies} of {} lines", rows.len()));
        if read.len() < lines.len() + LEAST_SAVED {
            return None;
        }
        let omitted = match (copies, is_thinned) {
            (Some(copies), true) => format!("{copies} and most line numbers omitted"),
            (Some(copies), false) => format!("{copies} omitted"),
            (None, true) => "most line numbers omitted, tabs kept".to_owned(),
            (None, false) => return None,
        };
        Some(Self { omitted, lines, folded: gaps.into_iter().map(|gap| gap.lines).collect() })
    }

    /// The text under a marker for the original of this name.
    pub fn under_marker(&self, original: &str) -> String {
        marker::marker(&self.omitted, original, "") + &self.lines
    }
}

/// Prints lines with the first number of each run and every tenth, and says whether any went.
fn print(rows: &[Row], out: &mut String) -> bool {
    let mut is_thinned = false;
    for (at, row) in rows.iter().enumerate() {
        match row.number {
            Some(number) if row.may_lose_number() => {
                if at > 0 && row.follows(&rows[at - 1]) && number % NUMBER_STEP != 0 {
                    is_thinned = true;
                } else {
                    let _ = write!(out, "{number}");
                }
                out.extend([row.separator, row.text]);
            }
            _ => *out += row.whole,
        }
    }
    is_thinned
}

impl Gap<'_> {
    /// `is_named` says that the gap above has quoted the same call.
    fn print(&self, is_named: bool, out: &mut String) {
        let Run { name, first, is_numbered, .. } = self.run;
        let name = if is_named { name.split(" `").next().unwrap_or(name) } else { name };
        let (first, count) = (first + self.start, self.lines.len());
        let lines = if *is_numbered { "lines" } else { "output lines" };
        let (last, count) = (first + count - 1, text::counted(count, "line"));
        let _ = writeln!(out, "[… {count} exactly as in {name}, {lines} {first}-{last} there]");
    }
}
