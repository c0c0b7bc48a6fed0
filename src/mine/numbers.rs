//! The range, median and outliers of a column of numbers, in bounded memory.

use crate::signals::number;
use crate::signals::outlier::Spread;

/// How many of the greatest numbers remember a witness.
const HIGHS: usize = 5;
/// How many different words among the numbers are counted.
const WORDS: usize = 4;
const WORD_BYTES: usize = 40;
/// A column is no longer parsed once this many values have come before any number.
const MISSES: usize = 16;

pub struct Numbers<W> {
    count: usize,
    misses: usize,
    /// The unit of the first number, to which the others are scaled.
    unit: Box<str>,
    /// The numbers of the column's sampled values, with NaN for a value that is none.
    sample: Vec<f64>,
    last: f64,
    has_fallen: bool,
    lowest: Option<Extreme<W>>,
    /// The greatest first.
    highest: Vec<Extreme<W>>,
    /// The first few different values that are no numbers, such as `inf` or `timeout`.
    words: Vec<Word<W>>,
}

pub(super) struct Word<W> {
    pub text: Box<str>,
    pub count: usize,
    pub witnesses: Vec<W>,
}

struct Extreme<W> {
    number: f64,
    text: String,
    count: usize,
    witness: Option<W>,
}

pub fn spell(number: f64, unit: &str) -> String {
    // Scaling between units leaves noise in the last digits.
    let rounded: f64 = format!("{number:.13e}").parse().unwrap_or(number);
    format!("{rounded}{unit}")
}

impl<W> Default for Numbers<W> {
    fn default() -> Self {
        Self {
            count: 0,
            misses: 0,
            unit: Box::default(),
            sample: Vec::new(),
            last: f64::NEG_INFINITY,
            has_fallen: false,
            lowest: None,
            highest: Vec::new(),
            words: Vec::new(),
        }
    }
}

impl<W> Extreme<W> {
    fn counted(&self) -> String {
        if self.count > 1 { format!("{} ×{}", self.text, self.count) } else { self.text.clone() }
    }
}

impl<W> Numbers<W> {
    /// `place` is the value's place in the column's sample, if it has one.
    pub(super) fn add(
        &mut self,
        text: &str,
        place: Option<usize>,
        witness: &mut impl FnMut() -> Option<W>,
    ) {
        if self.misses > MISSES {
            return;
        }
        let parsed = number::parse(text);
        if self.count == 0 {
            match parsed {
                Some(first) => self.unit = first.unit.into(),
                None => self.misses += 1,
            }
        }
        let number = parsed.and_then(|number| number.to(&self.unit));
        if let Some(place) = place {
            self.sample.resize(self.sample.len().max(place + 1), f64::NAN);
            self.sample[place] = number.unwrap_or(f64::NAN);
        }
        let Some(number) = number else { return self.add_word(text, witness) };
        self.count += 1;
        self.has_fallen |= number < std::mem::replace(&mut self.last, number);
        let mut extreme =
            || Extreme { number, text: text.to_owned(), count: 1, witness: witness() };
        if self.lowest.as_ref().is_none_or(|lowest| number < lowest.number) {
            self.lowest = Some(extreme());
        }
        if self.highest.get(HIGHS - 1).is_none_or(|least| number >= least.number) {
            let at = self.highest.partition_point(|high| high.number > number);
            match self.highest.get_mut(at).filter(|high| high.number == number) {
                Some(high) => high.count += 1,
                None => {
                    self.highest.truncate(HIGHS - 1);
                    self.highest.insert(at, extreme());
                }
            }
        }
    }

    fn add_word(&mut self, text: &str, witness: &mut impl FnMut() -> Option<W>) {
        if let Some(word) = self.words.iter_mut().find(|word| *word.text == *text) {
            word.count += 1;
        } else if self.words.len() < WORDS && text.len() <= WORD_BYTES {
            self.words.push(Word {
                text: text.into(),
                count: 1,
                witnesses: Vec::from_iter(witness()),
            });
        }
    }

    pub(super) fn words(&self) -> &[Word<W>] {
        &self.words
    }

    pub fn unit(&self) -> &str {
        &self.unit
    }

    /// A value as a number in this column's unit.
    pub fn read(&self, text: &str) -> Option<f64> {
        number::parse(text)?.to(&self.unit)
    }

    /// A number as this column would write it.
    pub fn spell(&self, number: f64) -> String {
        spell(number, &self.unit)
    }

    /// How many of the column's values were numbers.
    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// The numbers of the sampled records, with NaN for a value that is none.
    pub fn sample(&self) -> &[f64] {
        &self.sample
    }

    pub(super) fn only_rises(&self) -> bool {
        !self.has_fallen
    }

    pub fn spread(&self) -> Option<Spread> {
        Spread::of(&self.sample.iter().copied().filter(|it| !it.is_nan()).collect::<Vec<_>>())
    }

    /// The extremes that are far from the rest, each with its distance and its first record.
    pub fn outliers(&self) -> impl Iterator<Item = (f64, &W)> {
        let spread = self.spread();
        self.highest.iter().chain(&self.lowest).filter_map(move |extreme| {
            let spread = spread.filter(|spread| spread.is_outlier(extreme.number))?;
            Some((spread.distance(extreme.number), extreme.witness.as_ref()?))
        })
    }

    /// Whether a value is above every number so far, and far from most.
    pub(super) fn is_far_out(&self, text: &str) -> bool {
        let is_above =
            |number: &f64| self.highest.first().is_some_and(|high| *number > high.number);
        let above = self.read(text).filter(is_above);
        above.is_some_and(|number| self.spread().is_some_and(|spread| spread.is_outlier(number)))
    }

    /// `lowest..highest`
    pub(super) fn range(&self) -> String {
        let ends = self.lowest.iter().chain(self.highest.first());
        ends.map(|end| end.text.as_str()).collect::<Vec<_>>().join("..")
    }

    /// How often a far-out maximum came, and what came next: it may be alone, or one of several.
    pub(super) fn tail(&self) -> Option<String> {
        let (top, rest) = self.highest.split_first()?;
        self.spread().filter(|spread| spread.is_outlier(top.number))?;
        let close = rest.iter().take_while(|high| high.number * 2.0 > top.number).count();
        let next =
            rest.iter().take(close.min(1) + 1).map(Extreme::counted).collect::<Vec<_>>().join(", ");
        Some(match top.count {
            1 => format!("next highest {next}"),
            _ => format!("highest {}, then {next}", top.counted()),
        })
    }
}
