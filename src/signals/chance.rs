//! The one test of whether a difference is more than chance.
//!
//! Evidence is the logarithm of a likelihood ratio: how much better two levels explain some counts
//! than one does. By Chernoff's bound, chance gives evidence of `e` or more about twice in `exp(e)`
//! looks, so each look that was taken raises what a finding has to show.

use std::iter::Sum;
use std::ops::{Add, Sub};

/// How often one sort of finding may be false in a log of pure noise. A digest has five sorts,
/// which makes one log in a hundred.
const FALSE_FINDINGS: f64 = 0.002;

/// So many hits in so many lines, or so many events in so many seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub hits: f64,
    pub size: f64,
}

/// What a tally's hits are counted against.
#[derive(Clone, Copy, PartialEq)]
pub enum Per {
    Line,
    Second,
}

impl Tally {
    pub fn new(hits: usize, size: usize) -> Self {
        Self { hits: hits as f64, size: size as f64 }
    }

    /// How many of the numbers are above a threshold.
    pub fn above(threshold: f64, numbers: &[f64]) -> Self {
        Self::new(numbers.iter().filter(|&&number| number > threshold).count(), numbers.len())
    }

    /// The share, or the rate.
    pub fn level(self) -> f64 {
        if self.size > 0.0 { self.hits / self.size } else { 0.0 }
    }

    /// The evidence that two tallies have different levels.
    pub fn against(self, other: Self, per: Per) -> f64 {
        self.likelihood(per) + other.likelihood(per) - (self + other).likelihood(per)
    }

    fn likelihood(self, per: Per) -> f64 {
        let term = |count: f64| if count > 0.0 { count * (count / self.size).ln() } else { 0.0 };
        match per {
            Per::Line => term(self.hits) + term(self.size - self.hits),
            Per::Second => term(self.hits),
        }
    }
}

/// The evidence that a finding needs if it is the best of so many looks.
pub fn needed(looks: f64) -> f64 {
    (2.0 * looks.max(1.0) / FALSE_FINDINGS).ln()
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { hits: self.hits + other.hits, size: self.size + other.size }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { hits: self.hits - other.hits, size: self.size - other.size }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}
