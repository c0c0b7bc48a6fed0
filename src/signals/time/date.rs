//! Dates as they are written, and which of their numbers is the day.

use jiff::civil;

use super::spelling::Written;
use super::{DAY, Known, Stamp, Time};

pub const UNIX_EPOCH: civil::Date = civil::date(1970, 1, 1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Date {
    Absent,
    /// Its spelling says which number is which.
    Clear {
        year: Option<i16>,
        month: i8,
        day: i8,
    },
    /// `03/04`, `03/04/31` or `03/04/2031`.
    Numbers {
        first: i8,
        second: i8,
        third: Option<i16>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    Month,
    Day,
    Year,
}

/// The parts of a date that may come first, as a set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orders(u8);

impl Date {
    pub fn has_year(self) -> bool {
        matches!(self, Self::Clear { year: Some(_), .. } | Self::Numbers { third: Some(_), .. })
    }

    /// The seconds from 1970 to the start of this day, unless there is no such day.
    #[inline]
    pub fn midnight(self, first_part: Order, missing_year: i16) -> Option<i64> {
        let (year, month, day) = match (self, first_part) {
            (Self::Absent, _) => return Some(0),
            (Self::Clear { year, month, day }, _) => (year, month, day),
            (Self::Numbers { first, second, third }, Order::Month) => (third, first, second),
            (Self::Numbers { first, second, third }, Order::Day) => (third, second, first),
            (Self::Numbers { first, second, third }, Order::Year) => {
                (Some(first.into()), second, i8::try_from(third?).ok()?)
            }
        };
        // POSIX reads two-digit years in this way.
        let year = year.map_or(missing_year, |year| match year {
            0..69 => year + 2000,
            69..100 => year + 1900,
            _ => year,
        });
        Some(civil::Date::new(year, month, day).ok()?.duration_since(UNIX_EPOCH).as_secs())
    }
}

impl Orders {
    pub const ALL: Self = Self(0b111);

    pub fn iter(self) -> impl Iterator<Item = Order> {
        [Order::Month, Order::Day, Order::Year]
            .into_iter()
            .filter(move |&order| self.0 & Self::only(order).0 != 0)
    }

    fn only(order: Order) -> Self {
        Self(1 << order as u8)
    }

    pub fn is_certain(self) -> bool {
        self.0.count_ones() == 1
    }

    pub fn such_that(self, test: impl Fn(Order) -> bool) -> Option<Self> {
        let set = self.iter().filter(|&order| test(order)).map(|order| Self::only(order).0).sum();
        (set != 0).then_some(Self(set))
    }

    /// The orders in which all these dates exist. If just one of those takes the times smoothly
    /// past a midnight, where the others leap by a month, it is the one.
    pub fn learn(times: &[Written]) -> Self {
        let exists = |order| times.iter().all(|time| time.date.midnight(order, 0).is_some());
        let is_smooth = |order| {
            let seconds = |time: &Written| time.date.midnight(order, 0).unwrap_or(0) + time.seconds;
            times.windows(2).all(|pair| {
                pair[0].date == pair[1].date
                    || (seconds(&pair[1]) - seconds(&pair[0])).abs() < DAY / 2
            })
        };
        let possible = Self::ALL.such_that(exists).unwrap_or(Self::ALL);
        possible.such_that(is_smooth).unwrap_or(possible)
    }
}

impl Written {
    /// The instant, by the first of these orders in which the date exists.
    #[inline]
    pub fn stamp(&self, orders: Orders) -> Option<Stamp> {
        let date = self.date;
        let mut known = match date {
            Date::Absent => Known::TimeOfDay,
            _ if date.has_year() => Known::Date,
            _ => Known::DayOfYear,
        };
        let (midnight, orders) = if let Date::Numbers { .. } = date {
            let exists = |order| date.midnight(order, 0).is_some();
            let orders = if orders.iter().any(exists) { orders } else { Orders::ALL };
            let mut readings = orders.iter().filter_map(|order| date.midnight(order, 0));
            let first = readings.next()?;
            if readings.any(|other| other != first) {
                known = Known::UnsureDate;
            }
            (first, orders)
        } else {
            (date.midnight(Order::Year, 0)?, Orders::only(Order::Year))
        };
        let seconds = midnight + self.seconds - i64::from(self.offset.unwrap_or(0));
        let time = Time { seconds, nanos: self.nanos, offset: self.offset, known };
        Some(Stamp { span: self.span.clone(), clock: self.clock.clone(), time, date, orders })
    }
}
