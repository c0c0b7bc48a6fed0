//! When some events happened, in bounded memory and whatever their order.

use crate::signals::time::Time;

/// The time of one line, to the second.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub time: Time,
    pub line: usize,
}

/// The earliest and the latest of some events, with the count of all that lie from one to the other.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub first: Moment,
    pub last: Moment,
    pub events: usize,
}

/// Counts events in at most `LIMIT` periods of equal length, which doubles when they run out.
#[derive(Default)]
pub struct Times<const LIMIT: usize> {
    /// The periods that had events, in order.
    periods: Vec<Stretch>,
    /// A period lasts 2 to this power of seconds.
    doublings: u32,
    /// The index of the latest event's period. The next event is mostly in it, or in the one after.
    recent: usize,
}

impl Stretch {
    /// Counts both the first second and the last.
    pub fn seconds(self) -> i64 {
        self.last.time.seconds - self.first.time.seconds + 1
    }

    pub fn of(periods: &[Self]) -> Option<Self> {
        let events = periods.iter().map(|period| period.events).sum();
        Some(Self { first: periods.first()?.first, last: periods.last()?.last, events })
    }

    fn add(&mut self, moment: Moment) {
        self.events += 1;
        if moment.time.seconds >= self.last.time.seconds {
            self.last = moment;
        } else if moment.time.seconds < self.first.time.seconds {
            self.first = moment;
        }
    }
}

impl<const LIMIT: usize> Times<LIMIT> {
    #[inline]
    pub fn add(&mut self, moment: Moment) {
        let doublings = self.doublings;
        let period_of = |moment: Moment| moment.time.seconds >> doublings;
        let period = period_of(moment);
        let is_at =
            |at: &usize| self.periods.get(*at).is_some_and(|it| period_of(it.first) == period);
        let search = || self.periods.binary_search_by_key(&period, |known| period_of(known.first));
        let found = (self.recent..self.recent + 2).find(is_at).map_or_else(search, Ok);
        self.recent = found.unwrap_or_else(|at| at);
        match found {
            Ok(at) => self.periods[at].add(moment),
            Err(at) => self.periods.insert(at, Stretch { first: moment, last: moment, events: 1 }),
        }
        while self.periods.len() > LIMIT {
            self.doublings += 1;
            let doublings = self.doublings;
            self.periods.dedup_by(|next, kept| {
                let is_same =
                    next.first.time.seconds >> doublings == kept.first.time.seconds >> doublings;
                if is_same {
                    (kept.last, kept.events) = (next.last, kept.events + next.events);
                }
                is_same
            });
        }
    }

    /// Keeps only so many of the latest periods, and gives the last of the others.
    pub fn forget_all_but(&mut self, periods: usize) -> Option<Stretch> {
        self.recent = 0;
        self.periods.drain(..self.periods.len().saturating_sub(periods)).next_back()
    }

    /// From the earliest event to the latest.
    pub fn span(&self) -> Option<Stretch> {
        Stretch::of(&self.periods)
    }

    pub fn periods(&self) -> &[Stretch] {
        &self.periods
    }
}
