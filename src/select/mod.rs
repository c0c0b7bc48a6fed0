//! Choosing what stays: the ranking, and the one budget fitter that every format uses.
//!
//! A format offers a [`Draft`]: a tree of ranked units, and a way to print any choice of them. [`fit`]
//! makes the choice.

mod baseline;
mod bm25;
mod excerpt;
mod fit;
mod gap;
mod line_counts;
mod omission;
mod shared_budget;
mod weights;

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use crate::rules::{Label, UserRule};
pub use baseline::{Baseline, Shared, shared};
pub use bm25::{Collection, Hits, Query};
pub use excerpt::Excerpt;
pub use fit::{Heading, Room, fit, fit_under};
pub use gap::Gaps;
pub use line_counts::LineCounts;
pub use omission::{Omission, Reason};
pub use shared_budget::{MIN_BUDGET, SharedBudget};
pub use weights::{CEILING, Merit};

/// What the user is looking for.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    pub query: Option<Query>,
    pub keep: Vec<Regex>,
    /// The user's own rules for noise and failures. Their rules for what to keep are in `keep`.
    pub rules: Vec<UserRule>,
    /// What the reader has already seen.
    pub baseline: Option<Arc<Baseline>>,
    pub may_omit: MayOmit,
}

/// The most that may be left out when there is no budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum MayOmit {
    /// What is surely a run's noise, from a text that also holds files. The rest is printed as it came.
    RunNoise,
    /// What the baseline has, and noise: for a reader who cannot retrieve.
    Noise,
    #[default]
    Content,
}

impl Focus {
    /// Whether `--keep` matches.
    pub fn pins(&self, text: &str) -> bool {
        self.keep.iter().any(|pattern| pattern.is_match(text))
    }

    /// The user's rule for this text. One that calls it a failure outranks one that calls it noise.
    pub fn rule_for(&self, text: &str) -> Option<&UserRule> {
        self.rules.iter().filter(|rule| rule.pattern.is_match(text)).min_by_key(|rule| rule.label)
    }

    /// Why a line goes that the user's rules call noise.
    pub fn reason_for(&self, line: &str) -> Reason {
        Reason::Noise { what: "noise", rule: self.rule_for(line).map(|rule| rule.id.clone()) }
    }

    /// Sets each unit's relevance to the query, applies the user's rules, and pins it on a `--keep`
    /// match. `text` gives a unit's text by its index, and is not called when there is nothing to
    /// look for.
    pub fn mark<T: AsRef<str>>(&self, units: &mut [Unit], text: impl Fn(usize) -> T) {
        if let Some(query) = &self.query {
            let scores = query.scores((0..units.len()).map(&text));
            for (unit, score) in units.iter_mut().zip(scores) {
                unit.relevance = score;
            }
        }
        if self.keep.is_empty() && self.rules.is_empty() {
            return;
        }
        for (at, unit) in units.iter_mut().enumerate() {
            let text = text(at);
            let text = text.as_ref();
            let is_noise = |line: &str| self.rule_for(line).is_some();
            if self.pins(text) {
                unit.need = Need::Pinned;
            } else if self.rule_for(text).is_some_and(|rule| rule.label == Label::Failure) {
                unit.need = unit.need.max(Need::Essential);
                unit.merit = unit.merit.max(Merit::Failure);
            } else if !text.is_empty() && text.lines().all(is_noise) {
                (unit.need, unit.merit) = (Need::Spare, Merit::Noise);
            }
        }
    }
}

/// Whether a unit is shown when there is no budget to say how much fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Shown only to fill a budget that forced a cut.
    #[default]
    Spare,
    /// Shown while the format's allowance lasts.
    Wanted,
    /// Shown even past the allowance, up to the ceiling on any digest.
    Essential,
    /// Matched by `--keep`: only a budget can leave it out.
    Pinned,
}

/// Something that is shown whole or not at all: a line, a record, a sentence, a hunk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unit {
    pub need: Need,
    pub merit: Merit,
    /// Orders units of one merit, highest first; ties go to the earlier. It is something that was
    /// measured, such as a count, a depth or a distance, and never a tuned weight.
    pub score: f32,
    /// The match with the query, on any scale; 0 is none.
    pub relevance: f32,
    /// A unit that is shown whenever this one is, such as its heading.
    pub parent: Option<usize>,
}

impl Unit {
    pub fn new(need: Need, merit: Merit) -> Self {
        Self { need, merit, ..Self::default() }
    }

    #[must_use]
    pub fn ranked(self, score: f32) -> Self {
        Self { score, ..self }
    }

    #[must_use]
    pub fn under(self, parent: Option<usize>) -> Self {
        Self { parent, ..self }
    }
}

/// A document as units that can be left out. `kept` has one entry for each unit.
pub trait Draft {
    fn units(&self) -> &[Unit];

    /// About how many tokens showing this unit adds. Asked only of the units considered.
    fn cost(&self, unit: usize) -> usize;

    /// How many tokens the essential units may take when there is no budget.
    fn ceiling(&self) -> usize {
        CEILING
    }

    /// The text for this choice, with every gap marked.
    fn render(&self, kept: &[bool]) -> Digest;

    /// The input's lines that this choice does not show, counted from 0, in order.
    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>>;

    /// The same lines, each stretch with its reason. A draft that folds nothing has only one.
    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        Omission::all(self.dropped(kept), &Reason::NoRoom)
    }
}

/// A rendered choice of units, and what the marker says about it.
pub struct Digest {
    pub body: String,
    /// What is hidden, with true counts, such as `298 of 300 lines folded`.
    pub omitted: String,
    /// The `retrieve` options that suit this format.
    pub hint: &'static str,
}

/// The hint for formats made of lines.
pub const BY_LINES: &str = "--grep RE | --lines A-B";
