//! The signs that most records of a collection can go unread. Without one, every record stays.

use super::{Records, Sampled};
use crate::judge::ALLOWANCE;
use crate::signals::{id, level};

/// Fewer points or events than this in a whole input are read whole.
pub const FEWEST: usize = 100;
/// Fewer results are read whole.
const FEWEST_RANKED: usize = 50;
/// Fewer points take no more room than their summary.
pub const SHORTEST_SERIES: usize = 20;
/// A counter looks like an id. A record has one or two ids, so this many such fields are counters.
const COUNTERS: usize = 3;
/// With this many measurements a record is a status report, which may also name its host or state.
const MANY_MEASURES: usize = 16;

// Values cannot tell a score from a price, nor a message from a title, so these go by the last word
// of a key. Each is a convention that many programs share, and no one tool's own name belongs here.
/// Search engines and vector stores, where the greatest is best...
const SCORE_KEYS: [&str; 3] = ["score", "relevance", "similarity"];
/// ...or the least.
const RANK_KEYS: [&str; 1] = ["rank"];
/// Logging libraries, and the container runtimes and log shippers that wrap their lines.
const MESSAGE_KEYS: [&str; 3] = ["message", "msg", "log"];

#[derive(Clone, Copy)]
pub enum Signal {
    /// Results with a score, or with a rank or distance, where the least is best.
    Ranked { field: usize, least_first: bool },
    /// Numbers in order of time.
    Series { time: Option<usize> },
    /// Events whose messages repeat.
    Log { message: usize },
    /// A [`Crowd`](super::Crowd). No sample can show one, so [`Records::signal`] never gives this.
    Crowd,
}

impl Signal {
    pub(super) fn of(records: &Records) -> Option<Self> {
        if records.count < SHORTEST_SERIES {
            return None;
        }
        let fields = records.sampled();
        let find =
            |test: &dyn Fn(&Sampled) -> bool| fields.iter().position(|it| it.is_full() && test(it));
        let named = |keys: &[&str], test: fn(&Sampled) -> bool| {
            find(&|field| keys.contains(&&*field.last_word()) && test(field))
        };
        let time = find(&|field| field.is_timeline());
        if is_series(fields, time) {
            return Some(Self::Series { time });
        }
        if records.count < FEWEST_RANKED {
            return None;
        }
        let ranks = |field: &Sampled| field.is_numeric() && field.varies();
        // Results hold text. Among bare numbers a score is one more measurement.
        if fields.iter().any(|field| field.varies() && !field.is_numeric()) {
            if let Some(field) = named(&SCORE_KEYS, ranks) {
                return Some(Self::Ranked { field, least_first: false });
            }
            if let Some(field) = named(&RANK_KEYS, ranks) {
                return Some(Self::Ranked { field, least_first: true });
            }
        }
        // All numbers have one shape, so they would always seem to repeat.
        let message = named(&MESSAGE_KEYS, |field| field.repeats() && !field.is_numeric())?;
        let level = find(&|field| level::is_key(&field.name) || level::is_key(&field.last_word()));
        (records.count >= FEWEST && time.or(level).is_some()).then_some(Self::Log { message })
    }

    /// Whether this many records, in all the collections that show the signal, are worth thinning.
    pub fn holds_for(self, records: usize) -> bool {
        records >= FEWEST || matches!(self, Self::Ranked { .. })
    }

    /// Room for about twenty results, a series' turning points, a log's kinds of event, or a
    /// crowd's names.
    pub fn allowance(self) -> usize {
        match self {
            Self::Ranked { .. } => 2000,
            Self::Series { .. } => 1500,
            Self::Log { .. } => 3000,
            Self::Crowd => ALLOWANCE,
        }
    }
}

/// Whether all that changes from one record to the next is the time and some measurements.
fn is_series(fields: &[Sampled], time: Option<usize>) -> bool {
    let is_measure = |field: &Sampled| field.is_numeric() && !id::is_key(&field.name);
    if time.is_none() {
        // Whole numbers on their own are more often ids than readings.
        return matches!(fields, [only] if is_measure(only) && only.mostly(|it| it.contains('.')));
    }
    let others = || fields.iter().filter(|field| !field.is_timeline());
    let varying = || others().filter(|field| field.varies());
    if varying().filter(|field| is_measure(field)).count() >= MANY_MEASURES {
        return varying().all(|field| field.is_numeric() || field.is_grouping());
    }
    // A series may well stand still, but a list of times beside constants is no series.
    let is_flat = || matches!(fields, [_, _]) && others().all(is_measure);
    (varying().next().is_some() || is_flat())
        && varying().all(is_measure)
        && (fields.len() == 2
            || !(1..COUNTERS).contains(&varying().filter(|it| it.is_id()).count()))
}
