//! What a field looks like, judged from a sample of the records.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use crate::signals::time::{self, Time};
use crate::signals::{id, number, rarity, shape};
use crate::text::Slice;

/// The most rows that are looked at.
const SAMPLE: usize = 200;

/// A row from each of equal stretches of `count` rows, in order. Its place in the stretch varies,
/// or periodic data would show one phase only. Records made of just these give the same signal.
pub fn sample(count: usize) -> impl Iterator<Item = usize> {
    let size = count.min(SAMPLE);
    (0..size).map(move |at| {
        let [start, end] = [at, at + 1].map(|at| at * count / size);
        let scattered = (at as u32).wrapping_mul(0x9e37_79b9) >> 8;
        start + scattered as usize % (end - start)
    })
}

pub struct Sampled<'a> {
    /// The field's dotted path.
    pub name: String,
    pub values: Vec<&'a str>,
    /// The rows looked at, with a value or without.
    rows: usize,
}

impl<'a> Sampled<'a> {
    pub(super) fn new(name: &str, cells: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut rows = 0;
        let values = cells.inspect(|_| rows += 1).flatten().collect();
        Self { name: name.to_owned(), values, rows }
    }

    /// The last word of the name, in lower case: `id` for `user.accountId`.
    pub fn last_word(&self) -> String {
        let name = self.name.trim_end_matches(|c: char| !c.is_alphanumeric());
        let pairs = name.char_indices().zip(name.chars().skip(1));
        let ends_word = |(_, c): (usize, char), next: char| {
            !c.is_alphanumeric() || c.is_lowercase() && next.is_uppercase()
        };
        let last = pairs.filter(|&(c, next)| ends_word(c, next)).last();
        name.span(last.map_or(0, |((at, c), _)| at + c.len_utf8())..).to_lowercase()
    }

    /// Whether nearly every record has the field.
    pub fn is_full(&self) -> bool {
        self.values.len() * 10 >= self.rows * 9
    }

    /// Whether more than half of the values pass the test.
    pub fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        self.values.iter().filter(|value| test(value)).count() * 2 > self.values.len()
    }

    pub fn varies(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }

    /// The value that most records have.
    pub fn usual(&self) -> Option<&'a str> {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        self.values.iter().for_each(|value| *counts.entry(value).or_default() += 1);
        counts.into_iter().find(|&(_, count)| rarity::is_usual(count, self.rows)).map(|it| it.0)
    }

    pub fn distinct(&self) -> usize {
        self.values.iter().collect::<HashSet<_>>().len()
    }

    /// Whether each value is that of several records, as a status or a host is.
    pub fn is_grouping(&self) -> bool {
        self.distinct() * 4 <= self.values.len()
    }

    /// Whether the values are a few texts over again, but for the numbers and ids in them.
    pub fn repeats(&self) -> bool {
        let kinds: HashSet<u64> = self.values.iter().map(|value| shape::of(value)).collect();
        kinds.len() * 4 <= self.values.len()
    }

    pub fn is_numeric(&self) -> bool {
        let is_gap = |value: &str| matches!(value, "" | "null" | "NaN" | "NA");
        self.values.iter().all(|value| is_gap(value) || as_number(value).is_some())
    }

    /// Whether the name or the values say that the field identifies and does not measure. Whole
    /// numbers that only go up may be serial numbers.
    pub fn is_id(&self) -> bool {
        let wholes = || self.values.iter().map(|value| value.parse::<u64>().ok());
        let counts_up = || wholes().is_sorted_by(|a, b| a.is_some() && a < b) && self.varies();
        id::is_key(&self.name) || id::are_names(&self.values) || counts_up()
    }

    pub fn times(&self) -> Option<Vec<Time>> {
        if id::is_key(&self.name) {
            return None;
        }
        let first = self.values.first()?;
        time::parse(first).or_else(|| time::epoch(first))?;
        time::parse_all(&self.values)
    }

    /// Whether the values are times that seldom turn back, which tells epochs from other long numbers.
    pub fn is_nearly_timeline(&self) -> bool {
        self.times().is_some_and(|times| {
            let steps = |way| times.windows(2).filter(|pair| pair[0].cmp(&pair[1]) == way).count();
            steps(Ordering::Less).min(steps(Ordering::Greater)) * 5 <= times.len()
        })
    }

    pub fn is_timeline(&self) -> bool {
        self.direction().is_some()
    }

    /// The way that the values run, if they are times that run one way. Under a key that by
    /// convention holds times, any numbers are times.
    pub(super) fn direction(&self) -> Option<Direction> {
        if !self.varies() {
            return None;
        }
        if let Some(times) = self.times() {
            return Direction::of(&times);
        }
        matches!(&*self.last_word(), "time" | "timestamp" | "ts" | "t" | "date").then_some(())?;
        let numbers: Option<Vec<f64>> = self.values.iter().map(|value| as_number(value)).collect();
        Direction::of(&numbers?)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    OldestFirst,
    NewestFirst,
}

impl Direction {
    fn of<T: PartialOrd>(times: &[T]) -> Option<Self> {
        match times.is_sorted() {
            true => Some(Self::OldestFirst),
            false => times.iter().rev().is_sorted().then_some(Self::NewestFirst),
        }
    }
}

/// A value as a number with no unit.
pub(super) fn as_number(value: &str) -> Option<f64> {
    number::plain(value.trim_ascii())
}
