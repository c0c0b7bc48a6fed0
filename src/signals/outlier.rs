//! The one rule for which numbers lie far from the rest.

/// An outlier lies more than this many deviations from the median. At 2, one value in twenty would.
const FAR: f64 = 6.0;
/// Among fewer numbers than this, none is an outlier.
const ENOUGH: usize = 8;

/// Where most of some numbers lie.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    /// The middle number, or the lower of the two in the middle: always one of the numbers.
    pub median: f64,
    /// An estimate of σ from quantiles, so that an outlier cannot hide itself. Never zero.
    pub deviation: f64,
    count: usize,
}

impl Spread {
    pub fn of(numbers: &[f64]) -> Option<Self> {
        if numbers.is_empty() {
            return None;
        }
        let mut shuffled = numbers.to_vec();
        let mut quantile = |share: f64| super::phases::quantile(&mut shuffled, share);
        let median = quantile(0.5);
        // In a normal distribution these ranges are 1.35 and 2.56 σ wide. The second gives the
        // scale where most numbers are equal.
        let middle = (quantile(0.75) - quantile(0.25)) / 1.35;
        let deviation = middle.max((quantile(0.9) - quantile(0.1)) / 2.56);
        // Where nearly all are equal, a number is far once it is double theirs.
        let deviation = if deviation > 0.0 { deviation } else { median.abs().max(1.0) / FAR };
        Some(Self { median, deviation, count: numbers.len() })
    }

    /// How many deviations a number lies from the median.
    pub fn distance(self, number: f64) -> f64 {
        (number - self.median).abs() / self.deviation
    }

    pub fn is_outlier(self, number: f64) -> bool {
        self.count >= ENOUGH && self.distance(number) > FAR
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outliers(numbers: &[f64]) -> Vec<f64> {
        let spread = Spread::of(numbers).unwrap();
        numbers.iter().copied().filter(|&number| spread.is_outlier(number)).collect()
    }

    #[test]
    fn huge_numbers_do_not_hide_a_large_one() {
        let mut numbers: Vec<f64> = (0..100).map(|n| f64::from(20 + n % 10)).collect();
        assert_eq!(outliers(&numbers), [0.0; 0]);
        numbers.extend([90.0, 1e9, -50.0]);
        assert_eq!(outliers(&numbers), [90.0, 1e9, -50.0]);
    }

    #[test]
    fn equal_numbers_and_short_lists_have_a_scale_too() {
        assert_eq!(outliers(&[[5.0; 30].as_slice(), &[6.0, 11.0]].concat()), [11.0]);
        assert_eq!(outliers(&[1.0, 1.0, 1000.0]), [0.0; 0]);
        assert!(Spread::of(&[]).is_none());
    }
}
