//! When a log starts and ends, where it falls silent, and where it bursts.

use std::collections::BTreeMap;

use super::line::Row;
use super::times::{Moment, Stretch, Times};
use crate::signals::time::{Calendar, DAY, Known, Stamp, Time};
use crate::text::Slice;

const PERIODS: usize = 4096;
/// The usual pause is the mean of all but this many of the longest.
const LONGEST: usize = 3;
/// A silence is this many times the usual pause.
const SILENCE_FACTOR: i64 = 20;
/// Lines from several threads arrive out of order by up to this many seconds.
const JITTER: i64 = 5;
/// The spellings of this many dates are remembered.
const DATE_LIMIT: usize = 20_000;

#[derive(Default)]
pub struct Timeline {
    pub times: Times<PERIODS>,
    pub calendar: Calendar,
    /// The earliest and the latest time, as the log spells them.
    ends: Option<[End; 2]>,
    /// The log's spelling of each day whose date is not known in full.
    dates: BTreeMap<i64, Box<str>>,
    last: Option<Time>,
    has_many_zones: bool,
    steps_forward: usize,
    steps_back: usize,
}

#[derive(Clone)]
struct End {
    time: Time,
    spelling: String,
}

/// The events on both sides of a long time without any.
pub struct Silence {
    pub before: Moment,
    pub after: Moment,
}

impl Timeline {
    /// Counts an event, and gives its moment.
    pub fn add(&mut self, row: &Row, stamp: &Stamp) -> Moment {
        let time = self.calendar.place(stamp);
        let moment = Moment { time: time.whole_seconds(), line: row.number };
        self.times.add(moment);
        let spelling = row.text.span(stamp.span.clone());
        let [earliest, latest] = self.ends.get_or_insert_with(|| {
            std::array::from_fn(|_| End { time, spelling: spelling.into() })
        });
        if time > latest.time || time < earliest.time {
            let end = if time > latest.time { latest } else { earliest };
            end.time = time;
            spelling.clone_into(&mut end.spelling);
        }
        let last = self.last.replace(time);
        if time.known != Known::Date
            && last.is_none_or(|last| day(last) != day(time))
            && self.dates.len() < DATE_LIMIT
        {
            let date = row.text.span(stamp.span.start..stamp.clock.start);
            self.dates.entry(day(time)).or_insert_with(|| date.into());
        }
        if let Some(last) = last {
            self.has_many_zones |= last.offset != time.offset;
            self.steps_forward += usize::from(time.seconds > last.seconds);
            self.steps_back += usize::from(time.seconds < last.seconds - JITTER);
        }
        moment
    }

    /// The earliest and the latest time as the log spells them, or in UTC for epochs and for a log
    /// of several zones.
    pub fn ends(&self) -> Option<[String; 2]> {
        let spell = |end: &End| match crate::signals::time::epoch(&end.spelling) {
            Some(time) => time.whole_seconds().to_string(),
            None if self.has_many_zones && end.time.known == Known::Date => {
                self.in_one_zone(end.time.whole_seconds()).to_string()
            }
            None => end.spelling.clone(),
        };
        Some(self.ends.as_ref()?.each_ref().map(spell))
    }

    /// A time of day, after its date if the log has several days and `since` is on another.
    pub fn spell(&self, time: Time, since: Option<Time>) -> String {
        let time = self.in_one_zone(time);
        let has_many_days = self.ends.as_ref().is_some_and(|[first, last]| {
            let [first, last] = [first, last].map(|end| day(self.in_one_zone(end.time)));
            first != last || first != day(time)
        });
        let clock = Time { known: Known::TimeOfDay, nanos: 0, ..time }.to_string();
        let clock = if self.has_many_zones { &clock } else { clock.span(.."00:00:00".len()) };
        let date = match self.dates.get(&day(time)) {
            _ if !has_many_days
                || since.is_some_and(|since| day(self.in_one_zone(since)) == day(time)) =>
            {
                String::new()
            }
            _ if time.known == Known::Date => format!("{}T", time.civil().date()),
            date => date.map(|date| date.replace("  ", " ")).unwrap_or_default(),
        };
        date + clock
    }

    /// The same instant in UTC, if the log has several zones.
    fn in_one_zone(&self, time: Time) -> Time {
        if self.has_many_zones { time.at_offset(Some(0)) } else { time }
    }

    /// `from..to`, or one time if they are the same second.
    pub fn spell_span(&self, from: Moment, to: Moment) -> String {
        let start = self.spell(from.time, None);
        match from.time.seconds == to.time.seconds {
            true => start,
            false => format!("{start}..{}", self.spell(to.time, Some(from.time))),
        }
    }

    /// Whether the oldest lines come first.
    pub fn is_ordered(&self) -> bool {
        self.steps_back == 0
    }

    pub fn is_newest_first(&self) -> bool {
        let is_reversed = self.times.span().is_some_and(|all| all.first.line > all.last.line);
        is_reversed && self.steps_forward * 10 < self.times.periods().len()
    }

    /// The time of day at this second, as [`Self::spell`] gives it.
    pub fn spell_second(&self, seconds: i64) -> String {
        let spell = |[first, _]: &[End; 2]| self.spell(Time { seconds, ..first.time }, None);
        self.ends.as_ref().map(spell).unwrap_or_default()
    }

    /// All the long silences, earliest first. Among events at random times, one pause in 500
    /// million is so long.
    pub fn silences(&self) -> Vec<Silence> {
        let pause = |pair: &[Stretch]| Silence { before: pair[0].last, after: pair[1].first };
        let mut pauses: Vec<Silence> = self.times.periods().windows(2).map(pause).collect();
        let Some(all) = self.times.span() else { return Vec::new() };
        if pauses.len() <= 2 * LONGEST || !self.calendar.is_sure() {
            return Vec::new();
        }
        let mut lengths: Vec<i64> = pauses.iter().map(Silence::seconds).collect();
        let others = lengths.len() - LONGEST;
        lengths.select_nth_unstable(others);
        let usual = (all.seconds() - lengths[others..].iter().sum::<i64>()) / others as i64;
        pauses.retain(|pause| pause.seconds() >= SILENCE_FACTOR * usual.max(1));
        pauses
    }
}

impl Silence {
    pub fn seconds(&self) -> i64 {
        self.after.time.seconds - self.before.time.seconds
    }
}

fn day(time: Time) -> i64 {
    time.wall_seconds().div_euclid(DAY)
}
