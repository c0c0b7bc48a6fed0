//! When a log starts and ends, where it falls silent, and where it bursts.

use std::collections::BTreeMap;

use super::line::Row;
use super::times::{Moment, Stretch, Times};
use crate::signals::time::{Calendar, DAY, Known, Stamp, Time};
use crate::text::Slice;

const PERIODS: usize = 4096;
const SILENCES: usize = 3;
/// A silence is this many times the usual pause, and this many seconds.
const SILENCE_FACTOR: i64 = 20;
const SILENCE_SECONDS: i64 = 10;
/// Lines from several threads arrive out of order by up to this many seconds.
const JITTER: i64 = 5;
/// The spellings of this many dates are remembered.
const DATE_LIMIT: usize = 20_000;

#[derive(Default)]
pub struct Timeline {
    pub times: Times<PERIODS>,
    calendar: Calendar,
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

    /// The earliest and the latest time as the log spells them, or in ISO 8601 for epochs.
    pub fn ends(&self) -> Option<[String; 2]> {
        let spell = |end: &End| match crate::signals::time::epoch(&end.spelling) {
            Some(time) => time.whole_seconds().to_string(),
            None => end.spelling.clone(),
        };
        Some(self.ends.as_ref()?.each_ref().map(spell))
    }

    /// A time of day, after its date if the log has several days and `since` is on another.
    pub fn spell(&self, time: Time, since: Option<Time>) -> String {
        let has_many_days = self.ends.as_ref().is_some_and(|[first, last]| {
            day(first.time) != day(last.time) || day(first.time) != day(time)
        });
        let clock = Time { known: Known::TimeOfDay, nanos: 0, ..time }.to_string();
        let clock = if self.has_many_zones { &clock } else { clock.span(.."00:00:00".len()) };
        let date = match self.dates.get(&day(time)) {
            _ if !has_many_days || since.is_some_and(|since| day(since) == day(time)) => {
                String::new()
            }
            _ if time.known == Known::Date => format!("{}T", time.civil().date()),
            date => date.map(|date| date.replace("  ", " ")).unwrap_or_default(),
        };
        date + clock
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

    /// The long silences, longest first.
    pub fn silences(&self) -> Vec<Silence> {
        let periods = self.times.periods();
        let length = |silence: &Silence| silence.after.time.seconds - silence.before.time.seconds;
        let pause = |pair: &[Stretch]| Silence { before: pair[0].last, after: pair[1].first };
        let mut pauses: Vec<Silence> = periods.windows(2).map(pause).collect();
        let Some(all) = self.times.span().filter(|_| pauses.len() > 2 * SILENCES) else {
            return Vec::new();
        };
        pauses.sort_by_key(|pause| std::cmp::Reverse(length(pause)));
        let others = (pauses.len() - SILENCES) as i64;
        pauses.truncate(SILENCES);
        let usual = (all.seconds() - pauses.iter().map(length).sum::<i64>()) / others;
        let least = SILENCE_SECONDS.max(SILENCE_FACTOR * usual.max(1));
        pauses.retain(|pause| length(pause) >= least && self.calendar.is_sure());
        pauses
    }
}

fn day(time: Time) -> i64 {
    time.wall_seconds().div_euclid(DAY)
}
