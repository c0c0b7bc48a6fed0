//! The claim that a line, a record or a kind of event has to be shown, whatever its format.

use foldhash::HashMap;

use crate::select::{Merit, Need, Unit};
use crate::signals::severity::{self, Severity};
use crate::signals::shape;

/// This many of a kind show what it is like. The next tells less than the ends and the summaries.
const EXAMPLES: usize = 10;

/// All that the claim depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    pub severity: Severity,
    /// Whether it is an exception among its like: by `signals::rarity`, as an outlier, or as a
    /// change from the baseline.
    pub is_odd: bool,
    /// How many of its kind came before it. A group that stands for its whole kind has none.
    pub earlier: usize,
}

impl Standing {
    /// The first of every kind of failure, then of warning, then of oddity, and then their seconds.
    pub fn merit(self) -> Merit {
        let first = match self.severity {
            Severity::Error | Severity::Fatal => Merit::Failure,
            Severity::Warning => Merit::Warning,
            Severity::Routine if self.is_odd => Merit::Odd,
            Severity::Routine => return Merit::Routine,
        };
        match self.earlier {
            0 => first,
            1..EXAMPLES => first.min(Merit::Cause),
            // An exception is worth naming however many share it, or it would not be one.
            _ if self.is_odd => Merit::Odd,
            _ => Merit::Context,
        }
    }

    pub fn unit(self, need: Need) -> Unit {
        Unit::new(need, self.merit()).ranked(-(self.earlier as f32))
    }
}

/// Counts things by their kind, such as [`shape::of`](crate::signals::shape::of) gives.
#[derive(Default)]
pub struct Kinds(HashMap<u64, usize>);

impl Kinds {
    /// Counts one more, and says how many of its kind came before it.
    pub fn add(&mut self, kind: u64) -> usize {
        let count = self.0.entry(kind).or_default();
        *count += 1;
        *count - 1
    }

    /// Counts a text whose words tell of trouble, and gives its standing.
    pub fn alarm(&mut self, text: &str) -> Option<Standing> {
        let severity = Some(severity::of(text)).filter(|&severity| severity > Severity::Routine)?;
        Some(Standing { severity, is_odd: false, earlier: self.add(shape::of(text)) })
    }

    pub fn distinct(&self) -> usize {
        self.0.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_failure_goes_before_a_second_of_any() {
        let merit = |severity, is_odd, earlier| Standing { severity, is_odd, earlier }.merit();
        let descending = [
            merit(Severity::Error, false, 0),
            merit(Severity::Fatal, false, 1),
            merit(Severity::Warning, false, 0),
            merit(Severity::Routine, true, 50),
            merit(Severity::Error, false, 50),
            merit(Severity::Routine, false, 0),
        ];
        assert!(descending.is_sorted_by(|a, b| a > b), "{descending:?}");
    }
}
