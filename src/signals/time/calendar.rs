//! Fills in what a log's lines leave out of their dates, from the lines before them.

use super::date::{Date, Order};
use super::{DAY, Known, Stamp, Time};
use crate::marker;

/// In dates without a year, a longer step back is a step into the next year.
const HALF_YEAR: i64 = 183 * DAY;
/// And a longer step forward is a step back over New Year.
const NEARLY_A_YEAR: i64 = 335 * DAY;
const LEAP_DAY: Date = Date::Clear { year: None, month: 2, day: 29 };

/// Puts the stamps of one log on one scale, in the order of its lines.
#[derive(Clone, Default)]
pub struct Calendar {
    last: Option<Placed>,
    has_guessed: bool,
    /// The first zone that was given, and whether times without one came before it.
    zone: Option<i32>,
    began_without_zone: bool,
}

#[derive(Clone, Copy)]
struct Placed {
    date: Date,
    has_open_order: bool,
    time: Time,
    /// What was added to the time as it is written.
    shift: i64,
}

impl Calendar {
    /// For a log with this first line. If that is a note of `--merge`, its time gives the year and
    /// the zone that other lines leave out.
    pub fn opening_with(line: &str) -> Self {
        let mut calendar = Self::default();
        let note = line.strip_prefix(marker::MERGE_NOTE);
        if let Some(start) = note.and_then(super::leading) {
            calendar.place(&start);
        }
        calendar
    }

    /// The time of the next event, carried over midnight and New Year where its date is partial.
    #[inline]
    pub fn place(&mut self, stamp: &Stamp) -> Time {
        let has_open_order =
            matches!(stamp.date, Date::Numbers { .. }) && !stamp.orders.is_certain();
        let mut time = stamp.time;
        let mut shift = 0;
        if let Some(last) = self.last {
            let is_plain = time.known == Known::Date && !has_open_order;
            if is_plain && last.time.known == Known::Date {
                // The usual case: the stamp says it all.
            } else if stamp.date == last.date && stamp.date != Date::Absent {
                (shift, time.known) = (last.shift, last.time.known);
            } else {
                shift = self.shift(stamp, has_open_order, last);
                time.known = last.time.known;
                if time.known == Known::Date && stamp.time.known == Known::UnsureDate {
                    time.known = Known::UnsureDate;
                }
            }
        }
        time.seconds += shift;
        self.last = Some(Placed { date: stamp.date, has_open_order, time, shift });
        self.in_one_zone(time)
    }

    /// Reads a time without a zone in the first zone that the log gives, since most programs write
    /// their machine's own. If such times came first, the others are moved onto their clock.
    #[inline]
    fn in_one_zone(&mut self, time: Time) -> Time {
        if self.zone.is_none() {
            self.zone = time.offset;
            self.began_without_zone |= time.offset.is_none();
        }
        match (self.zone, time.offset, self.began_without_zone) {
            (None | Some(0), _, _) | (_, None, true) | (_, Some(_), false) => time,
            (Some(zone), None, false) => {
                Time { seconds: time.seconds - i64::from(zone), offset: Some(zone), ..time }
            }
            (Some(zone), Some(_), true) => {
                Time { seconds: time.seconds + i64::from(zone), offset: None, ..time }
            }
        }
    }

    /// Whether the length of every step so far is certain. It is not if it depended on the order
    /// of day and month, or on whether a year that is not given is a leap year.
    pub fn is_sure(&self) -> bool {
        !self.has_guessed
    }

    /// What to add to a stamp whose date differs from the last one's.
    fn shift(&mut self, stamp: &Stamp, has_open_order: bool, last: Placed) -> i64 {
        let step = stamp.time.seconds - last.time.seconds;
        if stamp.time.known == Known::TimeOfDay || last.time.known == Known::TimeOfDay {
            return -(step + DAY / 2).div_euclid(DAY) * DAY;
        }
        if has_open_order && last.has_open_order {
            let days = self.days_between(last.date, stamp);
            let midnight = |time: Time| time.wall_seconds().div_euclid(DAY) * DAY;
            return midnight(last.time) + days - midnight(stamp.time);
        }
        if stamp.date.has_year() && last.date.has_year() && last.shift == 0 {
            return 0;
        }
        self.nearest_year(stamp, last.time) - stamp.time.seconds
    }

    /// The shortest distance, in seconds, between two dates whose order is open.
    fn days_between(&mut self, last: Date, stamp: &Stamp) -> i64 {
        let distance = |order| Some(stamp.date.midnight(order, 0)? - last.midnight(order, 0)?);
        let distances: Vec<i64> = stamp.orders.iter().filter_map(distance).collect();
        let shortest = distances.iter().copied().min_by_key(|distance| distance.abs());
        self.has_guessed |= distances.len() != 1;
        shortest.unwrap_or(0)
    }

    /// The stamp's seconds in the year that follows on best from `last`.
    fn nearest_year(&mut self, stamp: &Stamp, last: Time) -> i64 {
        let written = stamp.time.civil().date();
        let date = Date::Clear { year: None, month: written.month(), day: written.day() };
        let since_midnight = stamp.time.seconds - stamp.time.wall_seconds().div_euclid(DAY) * DAY;
        let in_year = |year| Some(date.midnight(Order::Year, year)? + since_midnight);
        let mut year = last.civil().year();
        match in_year(year).map(|seconds| seconds - last.seconds) {
            Some(step) if step < -HALF_YEAR => year += 1,
            Some(step) if step > NEARLY_A_YEAR => year -= 1,
            _ => {}
        }
        // A leap day that this year lacks is put just after the last line.
        let seconds = in_year(year).unwrap_or(last.seconds);
        let passes_leap_day = LEAP_DAY.midnight(Order::Year, year).is_some_and(|leap| {
            last.seconds.min(seconds) < leap && last.seconds.max(seconds) >= leap + DAY
        });
        self.has_guessed |=
            in_year(year).is_none() || passes_leap_day && last.known == Known::DayOfYear;
        seconds
    }
}
