//! Why lines are not in the output. `headroom diff` tells it for every stretch.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A rule says that nobody reads it: what it is in a few words, and the rule's id if one did.
    Noise { what: &'static str, rule: Option<Arc<str>> },
    /// The output says it once, for all that are the same.
    SaidOnce,
    /// The baseline has it.
    Seen,
    /// It is one of many that are alike, which the output counts.
    Counted,
    /// It is content, and the allowance or the budget was spent on what has more merit.
    NoRoom,
}

impl Reason {
    pub fn noise(what: &'static str, rule: &str) -> Self {
        Self::Noise { what, rule: Some(rule.into()) }
    }

    /// `folded` where the output says what the lines were, and `cut` where it does not.
    pub fn fate(&self) -> &'static str {
        match self {
            Self::Noise { .. } | Self::SaidOnce | Self::Seen => "folded",
            Self::Counted => "counted",
            Self::NoRoom => "cut",
        }
    }

    pub fn words(&self) -> &'static str {
        match self {
            Self::Noise { what, .. } => what,
            Self::SaidOnce => "the same as lines that are shown",
            Self::Seen => "the baseline has it",
            Self::Counted => "one of many alike",
            Self::NoRoom => "no room",
        }
    }

    pub fn rule(&self) -> Option<&str> {
        match self {
            Self::Noise { rule, .. } => rule.as_deref(),
            _ => None,
        }
    }
}

/// Lines of the input, counted from 0, that went for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Omission {
    pub lines: Range<usize>,
    pub reason: Reason,
}

impl Omission {
    pub fn all(stretches: Vec<Range<usize>>, reason: &Reason) -> Vec<Self> {
        stretches.into_iter().map(|lines| Self { lines, reason: reason.clone() }).collect()
    }
}
