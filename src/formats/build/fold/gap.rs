//! The line that says what a gap held, and how late it was when the gap ended.

use std::fmt::Write;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Fold;
use crate::formats::build::kind::Kind;
use crate::text;

/// A gap with this many lines of one unknown family quotes one of them.
const WORTH_QUOTING: usize = 10;
const LABELS: [&str; 9] = [
    ERROR,
    SAME_ERROR,
    "warning",
    "passing",
    "skipped",
    "progress",
    "stack",
    "seen above",
    "summary",
];
const ERROR: &str = "error";
const SAME_ERROR: &str = "same error";

pub struct Teller<'a> {
    fold: &'a Fold<'a>,
    kept: &'a [bool],
    /// The failures that are shown.
    failures: HashSet<&'a str>,
    /// The runner's time that was last told.
    told: &'a str,
}

impl<'a> Teller<'a> {
    pub fn new(fold: &'a Fold<'a>, kept: &'a [bool]) -> Self {
        let shown = (0..kept.len()).filter(|&at| kept[at] && fold.echoed[at].is_none());
        let failures = shown.map(|at| &fold.lines[at]).filter(|line| line.kind == Kind::Failure);
        Self { fold, kept, failures: failures.map(|line| line.body()).collect(), told: "" }
    }

    pub fn print(&mut self, gap: &Range<usize>, body: &mut String) {
        // The line with the message's places has already counted these.
        if gap.clone().all(|at| self.is_counted_echo(at)) {
            return;
        }
        let (numbers, said) = (self.fold.numbers(gap), self.contents(gap));
        let _ = match numbers.len() {
            1 => write!(body, "[… line {}", numbers.end),
            _ => write!(body, "[… lines {}-{}", numbers.start + 1, numbers.end),
        };
        let colon = if said.is_empty() { "" } else { ": " };
        let _ =
            writeln!(body, "{colon}{}{}]", said.join(", "), self.time(gap.end).unwrap_or_default());
    }

    fn is_counted_echo(&self, at: usize) -> bool {
        self.fold.echoed[at].and(self.fold.units[at].parent).is_some_and(|first| self.kept[first])
    }

    fn contents(&self, gap: &Range<usize>) -> Vec<String> {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        let mut unknown: HashMap<u64, (usize, usize)> = HashMap::default();
        for at in gap.clone() {
            match self.label(at) {
                Some(label) => *counts.entry(label).or_default() += 1,
                None => unknown.entry(self.fold.families[at].family).or_insert((0, at)).0 += 1,
            }
        }
        // Failures are always told; the rest only where they say what the gap mostly is.
        let tell = |label| {
            let count = counts.get(label)?;
            (label == ERROR || label == SAME_ERROR || count * 8 >= gap.len())
                .then(|| format!("{count} {label}"))
        };
        let mut said: Vec<String> = LABELS.into_iter().filter_map(tell).collect();
        if let Some(&(count, at)) = unknown.values().max()
            && count >= WORTH_QUOTING.max(gap.len() / 3)
        {
            said.push(format!("{count} like: {}", text::clip(self.fold.lines[at].body(), 80)));
        }
        said
    }

    fn label(&self, at: usize) -> Option<&'static str> {
        let line = &self.fold.lines[at];
        let is_repeat = self.fold.origins[at].is_some_and(|first| self.kept[first]);
        Some(match line.kind {
            Kind::Pass => "passing",
            Kind::Skip => "skipped",
            Kind::Progress => "progress",
            Kind::LibraryFrame => "stack",
            _ if is_repeat || self.is_counted_echo(at) => "seen above",
            Kind::Frame => "stack",
            Kind::Failure if self.failures.contains(line.body()) => SAME_ERROR,
            Kind::Failure | Kind::FailedTally => ERROR,
            Kind::Warning => "warning",
            Kind::Tally => "summary",
            _ => return None,
        })
    }

    /// The runner's time for a line, if its minute is new, with its date if that is.
    fn time(&mut self, at: usize) -> Option<String> {
        let time =
            self.fold.lines.get(at)?.time.filter(|time| time.get(..16) != self.told.get(..16))?;
        let is_same_day = time.get(..10) == std::mem::replace(&mut self.told, time).get(..10);
        Some(format!("; then {}Z", if is_same_day { &time[11..] } else { time }))
    }
}
