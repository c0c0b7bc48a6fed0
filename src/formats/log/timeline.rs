//! When a log starts and ends, where it falls silent, and where it bursts.

use std::ops::Range;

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
const DAY: i64 = 86_400;
/// A longer step back is a new year in a date without one, or a day and a month read the wrong
/// way round.
const LONGEST_REVERSAL: i64 = 25 * DAY;

/// A line's stamp.
#[derive(Clone, Default)]
pub struct Moment {
    pub line: usize,
    /// As the log spells it.
    pub stamp: String,
    clock: Range<usize>,
    /// In seconds, on a scale that only orders the log's own moments.
    time: i64,
}

impl Moment {
    /// The stamp up to the time of day.
    pub fn date(&self) -> &str {
        &self.stamp[..self.clock.start]
    }

    /// The time of day, to the second.
    pub fn clock(&self) -> &str {
        &self.stamp[self.clock.clone()]
    }

    /// Takes the other's value without allocating.
    fn copy(&mut self, other: &Self) {
        self.stamp.clone_from(&other.stamp);
        (self.line, self.clock, self.time) = (other.line, other.clock.clone(), other.time);
    }
}

/// The earliest and the latest of some moments.
#[derive(Default)]
pub struct Span(pub Option<(Moment, Moment)>);

impl Span {
    pub fn cover(&mut self, moment: &Moment) {
        match &mut self.0 {
            None => self.0 = Some((moment.clone(), moment.clone())),
            Some((_, latest)) if moment.time >= latest.time => latest.copy(moment),
            Some((earliest, _)) if moment.time < earliest.time => earliest.copy(moment),
            Some(_) => {}
        }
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
    pub span: Span,
    /// Whether the date ever changed.
    pub many_days: bool,
    last: Moment,
    /// The last event's day, and its second as its stamp alone gives it.
    day: i64,
    second: i64,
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
    /// Counts an event, and gives its moment.
    pub fn add(&mut self, row: &Row, stamp: &Stamp) -> &Moment {
        let (time, is_first) = (self.time(&row.text, stamp), self.events == 0);
        let gap = if is_first { 0 } else { time - self.latest };
        let before = (gap >= SILENCE_SECONDS
            && self.gaps.get(SILENCES - 1).is_none_or(|least| gap > least.0))
        .then(|| self.last.clone());
        row.text[stamp.span.clone()].clone_into(&mut self.last.stamp);
        self.last.clock = stamp.clock.start - stamp.span.start..stamp.clock.end - stamp.span.start;
        (self.last.line, self.last.time) = (row.number, time);
        self.span.cover(&self.last);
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
        &self.last
    }

    /// The next event's time, counted on from the last one's across midnight and New Year.
    fn time(&mut self, line: &str, stamp: &Stamp) -> i64 {
        let date = &line[stamp.span.start..stamp.clock.start];
        if date != self.last.date() {
            self.many_days = self.events > 0;
            self.day = clock::day(date);
        }
        let second = self.day * DAY + stamp.seconds;
        let step = second - std::mem::replace(&mut self.second, second);
        match step {
            _ if self.events == 0 => second,
            _ if second <= DAY => self.last.time + (step + DAY / 2).rem_euclid(DAY) - DAY / 2,
            _ if step < -LONGEST_REVERSAL && !date.is_empty() => self.last.time,
            _ => self.last.time + step,
        }
    }

    /// How the lines are sorted, unless the oldest come first.
    pub fn disorder(&self) -> Option<&'static str> {
        match self.reversals {
            _ if self.reversals > 2 && self.steps * 10 < self.reversals as i64 => {
                Some("newest first")
            }
            0 => None,
            _ => Some("not all in time order"),
        }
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
