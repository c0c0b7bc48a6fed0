//! How levels and times compare, so that a query may spell them as people do: `level = 'error'`,
//! `time > '09:25'`.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;

use crate::retrieve::window::Span;
use crate::signals::level;
use crate::signals::time::{DAY, Dates, Known, Time};
use crate::text::Slice;

/// This many of the times that a query compares with are read only once.
const REMEMBERED: usize = 1000;
/// From the mildest to the gravest. `LOG` is PostgreSQL's.
const LEVELS: [&str; 12] = [
    "TRACE", "DEBUG", "INFO", "LOG", "NOTICE", "WARN", "ERROR", "CRITICAL", "ALERT", "FATAL",
    "PANIC", "EMERG",
];

#[derive(Clone, Copy)]
pub enum Order {
    /// By gravity, with all spellings of a level equal.
    Levels,
    /// By instant. A time without a zone is in `zone`, and one without a date lies in `span`.
    Times { span: Span, zone: Option<i32>, orders: Dates },
}

/// Why a comparison could not be made. A collation has no way to fail, so it leaves this.
pub type Trouble = Arc<OnceLock<String>>;

/// Gives the collation of this name its order. Without one, it compares bytes.
pub fn define(
    connection: &Connection,
    name: &str,
    order: Option<Order>,
    trouble: &Trouble,
) -> Result<()> {
    match order {
        None => connection.create_collation(name, str::cmp)?,
        Some(Order::Levels) => connection.create_collation(name, compare_levels)?,
        Some(Order::Times { span, zone, orders }) => {
            let times =
                Times { span, zone, orders, trouble: Arc::clone(trouble), read: Mutex::default() };
            connection.create_collation(name, move |left, right| times.compare(left, right))?;
        }
    }
    Ok(())
}

fn compare_levels(left: &str, right: &str) -> Ordering {
    let rank = |text: &str| {
        let name = level::of_field(text)?.name;
        LEVELS.iter().position(|known| *known == name)
    };
    match (rank(left), rank(right)) {
        (None, None) => left.cmp(right),
        (left, right) => left.cmp(&right),
    }
}

/// Seconds and nanoseconds on the column's own clock. What is absent comes first.
type Reading = Option<(i64, u32)>;

struct Times {
    span: Span,
    zone: Option<i32>,
    orders: Dates,
    trouble: Trouble,
    read: Mutex<HashMap<String, Reading>>,
}

impl Times {
    fn compare(&self, left: &str, right: &str) -> Ordering {
        if are_alike_in_form(left, right) {
            return left.cmp(right);
        }
        match (self.reading(left), self.reading(right)) {
            (None, None) => left.cmp(right),
            (left, right) => left.cmp(&right),
        }
    }

    fn reading(&self, text: &str) -> Reading {
        match self.whole(text) {
            Some(time) => Some(self.on_own_clock(time)),
            None if super::amount::is_absent(text) => None,
            None => self.completed(text),
        }
    }

    /// A time that says as much as the column's own do.
    fn whole(&self, text: &str) -> Option<Time> {
        let known = self.span.first.known;
        if known != Known::DayOfYear {
            let needed = if known == Known::UnsureDate { Known::Date } else { known };
            return self.orders.parse(text).filter(|time| time.known == needed);
        }
        // A log that gives no year starts in the year 0, which nobody would write.
        let civil = text.parse::<jiff::civil::DateTime>().ok().filter(|it| it.year() < 1000)?;
        let since = civil.duration_since(jiff::civil::date(1970, 1, 1).into()).as_nanos();
        let (seconds, nanos) = (since.div_euclid(1_000_000_000) as i64, civil.subsec_nanosecond());
        Some(Time { seconds, nanos: nanos as u32, offset: None, known })
    }

    fn completed(&self, text: &str) -> Reading {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&reading) = read.get(text) {
            return reading;
        }
        // `2031`, `2031-03` and `2031-03-09 09` stand for their first moments.
        let padded = format!("{text}{}", "0000-01-01T00:00:00".span(text.len()..));
        let is_start = text.len() >= 4 && text.span(..4).bytes().all(|byte| byte.is_ascii_digit());
        let placed = self.span.place(text);
        let placed =
            placed.or_else(|error| if is_start { self.span.place(&padded) } else { Err(error) });
        let reading = match placed {
            Ok(time) => Some(self.on_own_clock(time)),
            Err(error) => {
                self.trouble.get_or_init(|| format!("{error:#}"));
                None
            }
        };
        if read.len() < REMEMBERED {
            read.insert(text.to_owned(), reading);
        }
        reading
    }

    fn on_own_clock(&self, time: Time) -> (i64, u32) {
        let seconds = time.at_offset(time.offset.and(self.zone.or(time.offset))).wall_seconds();
        let has_no_date = self.span.first.known == Known::TimeOfDay;
        (if has_no_date { seconds.rem_euclid(DAY) } else { seconds }, time.nanos)
    }
}

/// Whether both are ISO 8601 with the same separators, precision and zone, and so sort as text.
fn are_alike_in_form(left: &str, right: &str) -> bool {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    let is_iso = matches!(left, [_, _, _, _, b'-', _, b'0'..=b'9', b'-', ..]);
    let is_alike = |(a, b): (&u8, &u8)| a == b || a.is_ascii_digit() && b.is_ascii_digit();
    is_iso
        && left.len() == right.len()
        // A year of 0 stands for any year.
        && left[0] == right[0]
        && left.iter().zip(right).all(is_alike)
        && left[10.min(left.len())..].iter().all(|byte| byte.is_ascii_digit() || b"T :.Z".contains(byte))
}
