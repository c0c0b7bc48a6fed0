//! Dates and times, however they are spelled, as instants.
//!
//! [`parse`] reads one value. For a log, a [`Clock`] learns which time in a line is the event's
//! own, and a [`Calendar`] fills in what each line leaves out.

mod calendar;
mod clock;
mod date;
mod spelling;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use jiff::SignedDuration;

pub use calendar::Calendar;
pub use clock::Clock;
use date::{Date, Orders};
pub use spelling::is_calendar_name;

/// The seconds in a day.
pub const DAY: i64 = 86_400;

/// An instant. Times are equal and ordered by the instant alone, whatever their offsets.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    /// Since 1970. A time without a zone counts as UTC, a date without a year is in the year 0,
    /// and a time of day alone is on the first day of 1970.
    pub seconds: i64,
    pub nanos: u32,
    /// Seconds east of UTC, if the text says.
    pub offset: Option<i32>,
    pub known: Known,
}

/// How much of its date a time gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    TimeOfDay,
    /// A month and a day, as in syslog.
    DayOfYear,
    /// A date such as `03/04/2031`, whose order of day and month is a guess.
    UnsureDate,
    Date,
}

/// A time as it stands in a line.
#[derive(Clone, Debug)]
pub struct Stamp {
    /// The date, the time and the zone.
    pub span: Range<usize>,
    /// The time of day to the second, without `AM` or `PM`; or the digits of an epoch.
    pub clock: Range<usize>,
    pub time: Time,
    date: Date,
    /// The ways in which `date` may be read.
    orders: Orders,
}

impl Time {
    /// The seconds since 1970 that the writer's own clock showed.
    pub fn wall_seconds(self) -> i64 {
        self.seconds + i64::from(self.offset.unwrap_or(0))
    }

    /// The same instant, to be printed in another zone.
    pub fn at_offset(self, offset: Option<i32>) -> Self {
        Self { offset, ..self }
    }

    pub fn whole_seconds(self) -> Self {
        Self { nanos: 0, ..self }
    }

    /// The date and time that the writer's own clock showed.
    pub fn civil(self) -> jiff::civil::DateTime {
        let since = SignedDuration::from_secs(self.wall_seconds());
        date::UNIX_EPOCH.at(0, 0, 0, 0).saturating_add(since)
    }
}

impl Ord for Time {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.seconds, self.nanos).cmp(&(other.seconds, other.nanos))
    }
}

impl PartialOrd for Time {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Time {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Time {}

/// ISO 8601, in the time's own offset.
impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let civil = self.civil();
        if self.known == Known::TimeOfDay {
            write!(out, "{}", civil.time())?;
        } else {
            write!(out, "{civil}")?;
        }
        match self.nanos {
            0 => {}
            nanos if nanos % 1_000_000 == 0 => write!(out, ".{:03}", nanos / 1_000_000)?,
            nanos if nanos % 1000 == 0 => write!(out, ".{:06}", nanos / 1000)?,
            nanos => write!(out, ".{nanos:09}")?,
        }
        match self.offset {
            None => Ok(()),
            Some(0) => out.write_str("Z"),
            Some(offset) => out.write_str(zone_name(offset).trim_start_matches("UTC")),
        }
    }
}

/// `UTC`, or a zone so many seconds east of it: `UTC+05:30`.
pub fn zone_name(offset: i32) -> String {
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
    match offset {
        0 => "UTC".to_owned(),
        _ => format!("UTC{sign}{:02}:{:02}", minutes / 60, minutes % 60),
    }
}

/// A value that is a date, a time of day or both, and nothing more.
pub fn parse(value: &str) -> Option<Time> {
    Some(spelling::value(value.as_bytes())?.stamp(Orders::ALL)?.time)
}

pub fn is_time(value: &str) -> bool {
    parse(value).is_some()
}

/// A value that counts seconds since 1970, or their thousandths, millionths or billionths.
pub fn epoch(value: &str) -> Option<Time> {
    let stamp = spelling::epoch(value.as_bytes(), 0)?;
    (stamp.span.end == value.len()).then_some(stamp.time)
}

/// A column whose values are all times or all epochs, with one order of day and month for all.
pub fn parse_all(values: &[&str]) -> Option<Vec<Time>> {
    if epoch(values.first()?).is_some() {
        return values.iter().map(|value| epoch(value)).collect();
    }
    let written = values.iter().map(|value| spelling::value(value.as_bytes()));
    let written: Vec<_> = written.collect::<Option<_>>()?;
    let orders = Orders::learn(&written);
    written.iter().map(|written| Some(written.stamp(orders)?.time)).collect()
}

/// Which orders of day and month the dates of one column allow.
#[derive(Clone, Copy, Debug)]
pub struct Dates(Orders);

impl Default for Dates {
    fn default() -> Self {
        Self(Orders::ALL)
    }
}

impl Dates {
    /// Takes one more value as evidence, and gives it as far as that goes. A value that no order of
    /// the others allows gives `None`.
    pub fn add(&mut self, value: &str) -> Option<Time> {
        let written = spelling::value(value.as_bytes())?;
        self.0 = self.0.such_that(|order| written.date.midnight(order, 0).is_some())?;
        Some(written.stamp(self.0)?.time)
    }

    /// Like [`parse`], in an order that the column allows.
    pub fn parse(self, value: &str) -> Option<Time> {
        Some(spelling::value(value.as_bytes())?.stamp(self.0)?.time)
    }
}

/// The time that opens a line, bare or after a bracket.
pub fn leading(line: &str) -> Option<Stamp> {
    spelling::at(line.as_bytes(), usize::from(line.starts_with('[')))?.stamp(Orders::ALL)
}

/// Every time in a text, but for bare epochs.
pub fn stamps(text: &str) -> impl Iterator<Item = Stamp> {
    let bytes = text.as_bytes();
    let mut next = 0;
    (0..bytes.len()).filter_map(move |at| {
        if at < next || at > 0 && bytes[at - 1].is_ascii_alphanumeric() {
            return None;
        }
        let stamp = spelling::at(bytes, at)?.stamp(Orders::ALL)?;
        next = stamp.span.end;
        Some(stamp)
    })
}
