//! The signs that most records of a collection can go unread. Without one, every record stays.

use foldhash::HashSet;

use super::{Records, number};
use crate::signals::shape;

/// The rows that a signal is judged from.
const SAMPLE: usize = 200;
/// Fewer results are read whole.
const FEWEST_RANKED: usize = 50;
/// Fewer points or events are read whole.
const FEWEST: usize = 100;
/// Seconds since 1970 have been more than this since 2001.
const EPOCH: f64 = 1e9;

#[derive(Clone, Copy)]
pub enum Signal {
    /// Results with a score, or with a rank or distance, where the least is best.
    Ranked { field: usize, least_first: bool },
    /// Numbers in order of time.
    Series { time: Option<usize> },
    /// Events whose messages repeat.
    Log { message: usize },
}

/// Evenly spaced rows out of `count`. Records made of just these give the same signal.
pub fn sample(count: usize) -> impl Iterator<Item = usize> {
    let size = count.min(SAMPLE);
    (0..size).map(move |at| at * count / size)
}

impl Signal {
    pub fn of(records: &Records) -> Option<Self> {
        if records.count < FEWEST_RANKED {
            return None;
        }
        let field = |at| Field {
            noun: records.noun(at),
            values: sample(records.count).filter_map(|row| (records.cell)(row, at)).collect(),
        };
        let fields: Vec<Field> = (0..records.names.len()).map(field).collect();
        let size = records.count.min(SAMPLE);
        let find = |test: &dyn Fn(&Field) -> bool| {
            fields.iter().position(|field| field.values.len() * 10 >= size * 9 && test(field))
        };
        let named = |nouns: &[&str], test: fn(&Field) -> bool| {
            find(&|field| nouns.contains(&&*field.noun) && test(field))
        };
        let time = find(&|field| field.is_timeline());
        let measures = |field: &Field| field.is_numeric() && !field.is_id();
        let is_series = match time {
            Some(_) => {
                let varying = || fields.iter().filter(|it| it.varies() && !it.is_timeline());
                varying().next().is_some() && varying().all(measures)
            }
            // Whole numbers on their own are more often ids than readings.
            None => matches!(&fields[..], [only] if measures(only) && only.has_fractions()),
        };
        if is_series {
            return (size >= FEWEST).then_some(Self::Series { time });
        }
        let ranks = |field: &Field| field.is_numeric() && field.varies();
        // Results hold text. Among bare numbers a score is one more measurement.
        if fields.iter().any(|field| field.varies() && !field.is_numeric()) {
            if let Some(field) = named(&["score", "relevance", "similarity"], ranks) {
                return Some(Self::Ranked { field, least_first: false });
            }
            if let Some(field) = named(&["rank"], ranks) {
                return Some(Self::Ranked { field, least_first: true });
            }
        }
        let message = named(&["message", "msg", "log", "line", "payload"], |it| it.repeats())?;
        let level = named(&["level", "severity", "lvl", "levelname"], |_| true);
        (size >= FEWEST && time.or(level).is_some()).then_some(Self::Log { message })
    }

    /// Room for about twenty results, a series' turning points, or a log's kinds of event.
    pub fn allowance(self) -> usize {
        match self {
            Self::Ranked { .. } => 2000,
            Self::Series { .. } => 1500,
            Self::Log { .. } => 3000,
        }
    }
}

struct Field<'a> {
    noun: String,
    values: Vec<&'a str>,
}

impl Field<'_> {
    fn varies(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }

    fn is_numeric(&self) -> bool {
        let is_gap = |value: &str| matches!(value, "" | "null" | "NaN" | "NA");
        self.values.iter().all(|value| is_gap(value) || number(value).is_some())
    }

    fn has_fractions(&self) -> bool {
        self.values.iter().filter(|value| value.contains('.')).count() * 2 > self.values.len()
    }

    fn is_id(&self) -> bool {
        matches!(&*self.noun, "id" | "number" | "no" | "key" | "code" | "sku" | "pid" | "order")
    }

    fn repeats(&self) -> bool {
        let kinds: HashSet<u64> = self.values.iter().map(|value| shape::of(value)).collect();
        kinds.len() * 4 <= self.values.len()
    }

    /// Whether the values are dates or times that run one way.
    fn is_timeline(&self) -> bool {
        let is_named = matches!(
            &*self.noun,
            "time" | "timestamp" | "ts" | "t" | "date" | "datetime" | "epoch"
        );
        let times: Option<Vec<[u64; 6]>> =
            self.values.iter().map(|value| moment(value, is_named)).collect();
        let runs = |times: Vec<_>| times.is_sorted() || times.iter().rev().is_sorted();
        self.varies() && !self.is_id() && times.is_some_and(runs)
    }
}

/// A time as numbers that sort as it does. Where a date does not say whether its day or its month
/// is first, it counts by its year alone.
fn moment(text: &str, is_named: bool) -> Option<[u64; 6]> {
    let mut parts = [0; 6];
    if let Some(number) = number(text) {
        parts[0] = number as u64;
        return (is_named || number >= EPOCH).then_some(parts);
    }
    let runs = || text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let year = runs().take(3).position(|run| run.len() == 4 && run.starts_with(['1', '2']));
    let is_clock = text.as_bytes().get(2) == Some(&b':');
    let is_date = year.is_some() && runs().count() >= 3 && runs().next()?.len() <= 4;
    if !(is_named && year.is_some() || text.starts_with(char::is_numeric) && (is_clock || is_date))
    {
        return None;
    }
    let skipped = year.unwrap_or(0);
    for (part, run) in
        parts.iter_mut().zip(runs().skip(skipped).take(if skipped > 0 { 1 } else { 6 }))
    {
        *part = run.parse().ok()?;
    }
    Some(parts)
}
