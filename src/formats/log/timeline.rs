//! Where a log falls silent, and where it bursts.

use super::clock::{self, Stamp};
use super::line::Row;

const SILENCES: usize = 3;
/// A silence is this many times the usual gap between busy seconds, and this many seconds.
const SILENCE_FACTOR: i64 = 20;
const SILENCE_SECONDS: i64 = 10;
/// A burst is a minute with this many times the usual lines, and this many lines.
const BURST_FACTOR: usize = 5;
const BURST_LINES: usize = 30;
/// Lines from several threads arrive out of order by up to this many seconds.
const JITTER: i64 = 5;

/// A line's stamp.
#[derive(Clone, Default)]
pub struct Moment {
    pub line: usize,
    /// Up to the time of day.
    pub date: String,
    /// To the second.
    pub clock: String,
}

impl Moment {
    pub fn of(text: &str, stamp: &Stamp) -> Self {
        let mut moment = Self::default();
        moment.set(0, text, stamp);
        moment
    }

    fn set(&mut self, line: usize, text: &str, stamp: &Stamp) {
        self.line = line;
        text[stamp.span.start..stamp.clock.start].clone_into(&mut self.date);
        text[stamp.clock.clone()].clone_into(&mut self.clock);
    }
}

#[derive(Clone, Default)]
pub struct Minute {
    pub start: Moment,
    pub last_line: usize,
    pub events: usize,
}

#[derive(Default)]
pub struct Timeline {
    /// The whole stamps of the first and the last event.
    pub span: Option<(String, String)>,
    /// Whether the date ever changed.
    pub many_days: bool,
    last: Moment,
    day: i64,
    /// The latest time so far, in seconds.
    latest: i64,
    steps: i64,
    elapsed: i64,
    reversals: usize,
    events: usize,
    /// The longest first, in seconds.
    gaps: Vec<(i64, Moment, Moment)>,
    minutes: usize,
    minute: Minute,
    busiest: Minute,
}

impl Timeline {
    pub fn add(&mut self, row: &Row, stamp: &Stamp) {
        let (whole, date) =
            (&row.text[stamp.span.clone()], &row.text[stamp.span.start..stamp.clock.start]);
        if date != self.last.date {
            self.many_days = self.events > 0;
            self.day = clock::day(date);
        }
        let (time, is_first) = (self.day * 86_400 + stamp.seconds, self.events == 0);
        whole.clone_into(&mut self.span.get_or_insert_with(|| (whole.to_owned(), String::new())).1);
        let gap = if is_first { 0 } else { time - self.latest };
        let before = (gap >= SILENCE_SECONDS
            && self.gaps.get(SILENCES - 1).is_none_or(|least| gap > least.0))
        .then(|| self.last.clone());
        self.last.set(row.number, &row.text, stamp);
        if let Some(before) = before {
            self.gaps.truncate(SILENCES - 1);
            self.gaps.insert(
                self.gaps.partition_point(|longer| longer.0 >= gap),
                (gap, before, self.last.clone()),
            );
        }
        if is_first || !(-JITTER..=0).contains(&gap) {
            if is_first || time.div_euclid(60) != self.latest.div_euclid(60) {
                self.close_minute();
            }
            self.reversals += usize::from(gap < 0);
            self.steps += i64::from(gap > 0);
            self.elapsed += gap.max(0);
            self.latest = time;
        }
        self.events += 1;
        self.minute.events += 1;
        self.minute.last_line = row.number;
    }

    fn close_minute(&mut self) {
        let closed = std::mem::replace(
            &mut self.minute,
            Minute { start: self.last.clone(), ..Minute::default() },
        );
        if closed.events > self.busiest.events {
            self.busiest = closed;
        }
        self.minutes += 1;
    }

    /// In a log that is out of order, a gap between neighbours is no silence.
    fn is_ordered(&self) -> bool {
        self.reversals * 100 <= self.events && self.reversals <= 10
    }

    /// The moments on both sides of each long silence, the longest first.
    pub fn silences(&self) -> impl Iterator<Item = (&Moment, &Moment)> {
        let longest: i64 = self.gaps.iter().map(|gap| gap.0).sum();
        let usual = (self.elapsed - longest) / (self.steps - self.gaps.len() as i64).max(1);
        let long = self.gaps.iter().filter(move |gap| {
            self.is_ordered() && self.steps > 5 && gap.0 >= SILENCE_FACTOR * usual.max(1)
        });
        long.map(|(_, before, after)| (before, after))
    }

    /// The busiest minute if it stands out, and the mean events in the other minutes that had any.
    pub fn burst(&self) -> Option<(&Minute, usize)> {
        let busiest =
            if self.minute.events > self.busiest.events { &self.minute } else { &self.busiest };
        let usual = (self.events - busiest.events).div_ceil(self.minutes.saturating_sub(1).max(1));
        (self.is_ordered()
            && self.minutes >= 5
            && busiest.events >= BURST_LINES.max(BURST_FACTOR * usual))
        .then_some((busiest, usual))
    }
}
