//! The fate of each line of a text. A line stays unless one of these gives it a reason to go, and
//! they are asked in this order:
//!
//! 1. [`noise`]: a rule says that nobody reads it.
//! 2. [`seen`]: the baseline has it.
//! 3. [`alike`] and [`repeats`]: the output says it once for all that are the same.
//! 4. [`lists`]: past the allowance, it is one of many that share a state.
//!
//! What is left has a claim from [`rank`], by which the fitter cuts if there is no room.

mod alike;
mod differences;
mod lists;
mod noise;
mod rank;
mod repeats;
mod seen;
mod steps;
mod tree;

use std::ops::Range;

use crate::rules::Label;
use crate::select::{Focus, Reason};
pub use differences::Group;
pub use rank::Claim;
pub use seen::Earlier;
pub use tree::{Block, Line, Step, Tree};

/// Why a line goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// Its label says so: passing, progress, unchanged, or a user's noise.
    Noise(Label),
    /// A CI runner's own lines, and the steps that succeeded.
    Runner,
    /// A heading with nothing but noise under it, or a line that is drawn between results.
    Heading,
    Library,
    /// The same as the line so many above it.
    Again(usize),
    /// One of many frames in a row at the same place.
    Recursion,
    /// Frames and source that the report with this index has too.
    Copy(usize),
    /// Part of a block that the group with this index lists.
    Member(usize),
    /// Part of the stretch of the baseline with this index.
    Seen(usize),
    /// One of the many that share a state.
    Crowd,
}

/// What a text is, which limits what may go from it.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The output of a command.
    Output,
    /// Output among files that may be edited, as after `cat Makefile; make`. Only what no source
    /// file has may go.
    AmongFiles,
    /// A text of another format. Only the user's noise and exact copies of the baseline may go.
    Copies,
}

/// A stretch that a source of the baseline has too.
pub struct Seen {
    pub source: String,
    /// What differs, if anything does.
    pub but_for: Option<&'static str>,
}

#[derive(Default)]
pub struct Verdict {
    pub folds: Vec<Option<Fold>>,
    pub groups: Vec<Group>,
    pub seen: Vec<Seen>,
    /// The lines that stay only to show where a stretch of the baseline starts or ends, in order.
    pub landmarks: Vec<usize>,
    /// The baseline's name, and the lines that it had and this text lacks.
    pub gone: Option<(String, Vec<String>)>,
    /// The words that the lines of the crowd share.
    pub state: String,
}

impl Verdict {
    /// `earlier` has the sources of the baseline that the text is most like.
    pub fn of(tree: &Tree, reach: Reach, focus: &Focus, earlier: &[Earlier]) -> Self {
        let mut verdict = Self { folds: noise::folds(tree, reach, focus), ..Self::default() };
        if reach != Reach::AmongFiles {
            seen::fold(tree, earlier, reach, &mut verdict);
        }
        if reach != Reach::Copies {
            alike::fold(tree, reach, &mut verdict);
        }
        if reach == Reach::Output {
            repeats::fold(tree, &mut verdict);
            noise::headings(tree, &mut verdict);
        }
        verdict
    }

    /// Counts the many that are alike, as far as they are past the allowance.
    pub fn count_crowd(&mut self, tree: &Tree) {
        lists::count_crowd(tree, self);
    }

    /// Each line's claim to be shown if not all of them fit.
    pub fn claims(&self, tree: &Tree) -> Vec<Claim> {
        rank::claims(tree, self)
    }

    pub fn stays(&self, at: usize) -> bool {
        self.folds[at].is_none()
    }

    pub fn folds_any(&self) -> bool {
        self.folds.iter().any(Option::is_some)
    }

    /// Folds those of the lines that have no reason yet.
    fn add(&mut self, lines: Range<usize>, fold: Fold) {
        self.folds[lines].iter_mut().for_each(|known| *known = known.or(Some(fold)));
    }

    /// Why a line is not shown, given that it is not.
    pub fn reason(&self, tree: &Tree, focus: &Focus, at: usize) -> Reason {
        let line = &tree.lines[at];
        let noise = |what, rule: Option<&str>| Reason::Noise { what, rule: rule.map(Into::into) };
        match self.folds[at] {
            None => Reason::NoRoom,
            Some(Fold::Noise(Label::Noise)) => focus.reason_for(&line.text),
            Some(Fold::Noise(label)) => noise(label.as_noise(), line.rule.map(|rule| rule.id)),
            Some(Fold::Runner) => noise("set-up, or a step that passed", None),
            Some(Fold::Heading) => noise("a heading or a drawn line among folded lines", None),
            Some(Fold::Library) => noise("a library's frame", noise::library_rule(line)),
            Some(Fold::Again(_) | Fold::Recursion | Fold::Copy(_) | Fold::Member(_)) => {
                Reason::SaidOnce
            }
            Some(Fold::Seen(_)) => Reason::Seen,
            Some(Fold::Crowd) => Reason::Counted,
        }
    }
}

/// The ranges of the runs in which `joins` holds for each line and the next.
fn runs<'t>(
    lines: &'t [Line],
    joins: impl FnMut(&Line, &Line) -> bool + 't,
) -> impl Iterator<Item = Range<usize>> + 't {
    lines.chunk_by(joins).scan(0, |start, run| {
        *start += run.len();
        Some(*start - run.len()..*start)
    })
}
