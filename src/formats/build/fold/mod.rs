//! The reasons for which a line may go. A line that has none stays.

mod alike;
mod baseline;
mod majority;
mod noise;
mod repeats;
mod rows;
mod steps;
mod versions;

use std::ops::Range;

use super::read::Output;
use crate::select::Baseline;
use crate::tokens;
pub use baseline::Seen;
pub use rows::Group;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Passing,
    Skipped,
    Progress,
    /// A CI runner's own lines, and the steps that succeeded.
    Runner,
    /// A heading with nothing but folded lines under it.
    Heading,
    LibraryFrame,
    /// One of many frames in a row at the same place.
    Recursion,
    /// The name of a failed test whose report follows.
    Reported,
    /// The same as the line so many above it.
    Again(usize),
    /// The same as what followed the line before it, the last time that line came.
    Repeat,
    /// One of many lines in the state with this index.
    Majority(usize),
    /// Part of a block that the group with this index lists.
    Member(usize),
    /// Part of the stretch of the baseline with this index.
    Seen(usize),
}

#[derive(Default)]
pub struct Folds {
    pub of_line: Vec<Option<Reason>>,
    /// The words that the lines of each majority share.
    pub states: Vec<String>,
    pub groups: Vec<Group>,
    pub seen: Vec<Seen>,
    /// The lines that stay only to show where a stretch of the baseline starts or ends, in order.
    pub landmarks: Vec<usize>,
    /// Says what the baseline had that is gone, or is empty.
    pub gone: String,
    /// Whether more than the allowance was left once noise had gone.
    is_over: bool,
    /// Whether that is so after every step, and content has to be cut.
    pub is_cut: bool,
}

/// How far to go.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Noise,
    /// Majorities too, and failures that are nearly alike if the rest is over this many tokens.
    Majorities {
        allowance: usize,
    },
}

impl Folds {
    fn none(output: &Output) -> Self {
        Self { of_line: vec![None; output.lines.len()], ..Self::default() }
    }

    /// Takes the steps in order, each on what those before it have left.
    pub fn of(output: &Output, reach: Reach, baseline: Option<(&Baseline, &str)>) -> Self {
        let mut folds = Self::of_noise(output);
        if let Some((baseline, text)) = baseline {
            baseline::fold(output, baseline, text, baseline::Match::UpToTimes, &mut folds);
        }
        let likeness = match reach {
            Reach::Noise => alike::Likeness::Same,
            Reach::Majorities { allowance } => {
                folds.is_over = folds.leaves_over(output, allowance);
                if folds.is_over { alike::Likeness::AnyReport } else { alike::Likeness::NoFailure }
            }
        };
        alike::fold(output, likeness, &mut folds);
        noise::reported_names(output, &mut folds);
        repeats::fold(output, &mut folds);
        repeats::recursion(output, &mut folds);
        if reach != Reach::Noise {
            majority::fold(output, &mut folds);
        }
        noise::headings(output, &mut folds);
        if let Reach::Majorities { allowance } = reach {
            folds.is_cut = folds.is_over && folds.leaves_over(output, allowance);
        }
        folds
    }

    fn of_noise(output: &Output) -> Self {
        let mut folds = Self::none(output);
        noise::results(output, &mut folds);
        noise::library_frames(output, &mut folds);
        noise::library_notes(output, &mut folds);
        noise::commands(output, &mut folds);
        steps::fold(output, &mut folds);
        folds
    }

    /// Folds only what no source file has: a test runner's passes, the frames of libraries, and a
    /// diagnostic's copies at other places.
    pub fn among_files(output: &Output) -> Self {
        let mut folds = Self::none(output);
        noise::runs_of_passes(output, &mut folds);
        noise::library_frames(output, &mut folds);
        alike::fold(output, alike::Likeness::Diagnostics, &mut folds);
        folds
    }

    /// Folds only what the baseline has byte for byte.
    pub fn of_copies(output: &Output, baseline: &Baseline, text: &str) -> Self {
        let mut folds = Self::none(output);
        baseline::fold(output, baseline, text, baseline::Match::Exact, &mut folds);
        folds
    }

    pub fn stays(&self, at: usize) -> bool {
        self.of_line[at].is_none()
    }

    /// Folds those of the lines that have no reason yet.
    fn add(&mut self, lines: Range<usize>, reason: Reason) {
        self.of_line[lines].iter_mut().for_each(|fold| *fold = fold.or(Some(reason)));
    }

    fn leaves_over(&self, output: &Output, allowance: usize) -> bool {
        let mut size = 0;
        (0..output.lines.len()).filter(|&at| self.stays(at)).any(|at| {
            size += tokens::measure(&output.lines[at].text) + 1;
            size > allowance
        })
    }
}
