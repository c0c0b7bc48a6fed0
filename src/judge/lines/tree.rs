//! What the judge is given of a text: its lines, what the rules call them, and how they stand
//! under one another.

use std::borrow::Cow;
use std::ops::Range;

use crate::rules::{Label, Mark, Marks, Rule};
use crate::signals::severity::Severity;
use crate::text::Slice;

pub struct Tree<'a> {
    /// The lines that are not blank. Everything else here counts in these.
    pub lines: Vec<Line<'a>>,
    /// How many lines the text has, blank ones included.
    pub total: usize,
    /// For each line, the line that it stands under.
    pub parents: Vec<Option<usize>>,
    /// In order, and apart from one another.
    pub blocks: Vec<Block>,
    /// The steps of each job that the text tells of, such as a CI run and a container build in it.
    pub jobs: Vec<Vec<Step>>,
}

pub struct Line<'a> {
    /// Counted from 0.
    pub number: usize,
    /// Without colours, earlier redraws and a runner's timestamp.
    pub text: Cow<'a, str>,
    pub label: Label,
    pub marks: Marks,
    /// The rule that gave the label, if one did.
    pub rule: Option<&'static Rule>,
    /// How alarming its words are.
    pub severity: Severity,
    /// The runner's timestamp to the second, such as `2031-03-09T02:00:00`.
    pub time: Option<&'a str>,
    /// Where the text starts after a wrapper's prefix, and where after its indentation.
    pub prefix_end: u32,
    pub body_start: u32,
    /// Its indentation, in which the branches of a drawn tree count.
    pub depth: u32,
    pub is_branch: bool,
    pub follows_blank: bool,
}

/// Lines that belong together: a failure, a diagnostic, or any other entry of several lines.
#[derive(Clone, Debug)]
pub struct Block {
    pub lines: Range<usize>,
    /// Of a report, `Warning` or `Error`.
    pub severity: Severity,
}

#[derive(Default)]
pub struct Step {
    /// The lines of steps that run at once are interleaved.
    pub lines: Vec<usize>,
    /// Whether the runner says so.
    pub has_failed: bool,
}

impl Line<'_> {
    /// The line without the prefix that a wrapper puts on all of a tool's output.
    pub fn unprefixed(&self) -> &str {
        self.text.span(self.prefix_end as usize..)
    }

    /// What the line says, without its prefix and indentation.
    pub fn body(&self) -> &str {
        self.text.span(self.body_start as usize..)
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks.has(mark)
    }

    /// Whether it names a failed test or states an error.
    pub fn is_failure(&self) -> bool {
        matches!(self.label, Label::Failed | Label::Failure)
    }

    /// Whether it is only a name, if it is the first line of a report.
    pub fn is_title(&self) -> bool {
        matches!(self.label, Label::Failed | Label::Banner | Label::Started)
    }

    /// Whether it is a summary that counts failures.
    pub fn is_bad_summary(&self) -> bool {
        self.label == Label::Summary && self.severity >= Severity::Error
    }

    /// Whether its label is one that may make it noise.
    pub fn looks_like_noise(&self) -> bool {
        use Label::{Bookkeeping, Passing, Progress, Setup, Started, Unchanged};
        matches!(self.label, Started | Passing | Progress | Unchanged | Setup | Bookkeeping)
    }
}

impl Block {
    pub fn is_report(&self) -> bool {
        self.severity > Severity::Routine
    }

    pub fn is_failure(&self) -> bool {
        self.severity >= Severity::Error
    }
}

impl Tree<'_> {
    /// The text's lines from the first of these to the last, with the blank ones on both sides.
    pub fn numbers(&self, lines: &Range<usize>) -> Range<usize> {
        let start = lines.start.checked_sub(1).map_or(0, |before| self.lines[before].number + 1);
        start..self.lines.get(lines.end).map_or(self.total, |after| after.number)
    }

    pub fn block_of(&self, at: usize) -> Option<&Block> {
        let next = self.blocks.partition_point(|block| block.lines.end <= at);
        self.blocks.get(next).filter(|block| block.lines.contains(&at))
    }

    pub fn reports(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.is_report())
    }

    /// The line of a report that says what went wrong, unless only a test's name does.
    pub fn message(&self, report: &Block) -> Option<usize> {
        report.lines.clone().find(|&at| {
            let line = &self.lines[at];
            matches!(line.label, Label::Failure | Label::Warning) && !line.has(Mark::Preamble)
        })
    }

    /// The line that a report is known by: its title, or else its message.
    pub fn name(&self, report: &Block) -> &Line<'_> {
        let first = &self.lines[report.lines.start];
        match self.message(report) {
            Some(message) if first.has(Mark::Preamble) => &self.lines[message],
            _ => first,
        }
    }

    pub fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[at], |&at| self.parents[at])
    }
}
