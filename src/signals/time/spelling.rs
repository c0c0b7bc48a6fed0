//! The grammar of dates and times: `[weekday] [date] clock [fraction] [AM] [zone] [year]`.

use std::ops::{Range, RangeInclusive};

use super::date::{Date, Orders};
use super::{DAY, Known, Stamp, Time};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Epochs from 2001 to 2065. Other numbers of ten digits are more often sizes and ids.
const EPOCHS: Range<i64> = 1_000_000_000..3_000_000_000;

/// A time whose order of day and month may still be open.
#[derive(Clone, Debug)]
pub struct Written {
    pub span: Range<usize>,
    pub clock: Range<usize>,
    pub date: Date,
    /// Since midnight.
    pub seconds: i64,
    pub nanos: u32,
    pub offset: Option<i32>,
}

/// The time of day that starts at `start`, with the date before it if there is one.
#[inline]
pub fn at(bytes: &[u8], start: usize) -> Option<Written> {
    let mut cursor = Cursor { bytes, at: start };
    if cursor.peek().is_ascii_alphabetic() {
        return cursor.attempt(Cursor::dated).or_else(|| cursor.klog());
    }
    match cursor.digits() {
        length @ (1 | 2) if bytes.get(start + length) == Some(&b':') => {
            cursor.clock(start, Date::Absent)
        }
        1 | 2 | 4 => cursor.dated(),
        6 | 8 | 14 => cursor.compact(),
        _ => None,
    }
}

/// A whole value, which may also be a date alone.
pub fn value(bytes: &[u8]) -> Option<Written> {
    let day_alone = || {
        let mut cursor = Cursor { bytes, at: 0 };
        let date = cursor.date().filter(|date| date.has_year())?;
        // `1.2.30` is a version.
        let is_clear = matches!(date, Date::Clear { .. }) || !bytes.contains(&b'.');
        let (span, clock) = (0..cursor.at, cursor.at..cursor.at);
        is_clear.then_some(Written { span, clock, date, seconds: 0, nanos: 0, offset: None })
    };
    at(bytes, 0).or_else(day_alone).filter(|written| written.span == (0..bytes.len()))
}

/// The count of seconds, or of their thousandths, millionths or billionths, at `start`.
pub fn epoch(bytes: &[u8], start: usize) -> Option<Stamp> {
    let mut cursor = Cursor { bytes, at: start };
    let length = cursor.digits();
    if !matches!(length, 10 | 13 | 16 | 19) {
        return None;
    }
    let seconds = cursor.take(10).filter(|seconds| EPOCHS.contains(seconds))?;
    let nanos = if length == 10 { cursor.fraction(b".") } else { cursor.nanos() };
    if length > 10 {
        cursor.fraction(b".");
    }
    let time = Time { seconds, nanos, offset: Some(0), known: Known::Date };
    let (span, clock) = (start..cursor.at, start..start + length);
    let stamp = Stamp { span, clock, time, date: Date::Absent, orders: Orders::ALL };
    (!cursor.peek().is_ascii_alphabetic()).then_some(stamp)
}

/// Whether a word is the short name of a month or a weekday.
#[inline]
pub fn is_calendar_name(word: &str) -> bool {
    let word = word.as_bytes();
    word.len() == 3 && position(&MONTHS, word).or_else(|| position(&WEEKDAYS, word)).is_some()
}

/// Which name a word is, in full or by its first three letters.
fn position(names: &[&str], word: &[u8]) -> Option<usize> {
    let initial = word.first()?.to_ascii_lowercase();
    names.iter().map(|name| name.as_bytes()).position(|name| {
        let is_short = word.len() == 3 || word.len() == 4 && name == b"september";
        name[0] == initial
            && word.eq_ignore_ascii_case(if is_short { &name[..word.len()] } else { name })
    })
}

/// A zone's hours east of UTC, which are unknown if several zones share its name.
fn zone_hours(name: &[u8]) -> Option<Option<i32>> {
    Some(Some(match name {
        b"UTC" | b"GMT" | b"WET" => 0,
        b"CET" | b"WEST" => 1,
        b"CEST" | b"EET" => 2,
        b"EEST" | b"MSK" => 3,
        b"HKT" | b"SGT" => 8,
        b"JST" | b"KST" => 9,
        b"AEST" => 10,
        b"AEDT" => 11,
        b"EDT" => -4,
        b"EST" => -5,
        b"MDT" => -6,
        b"MST" | b"PDT" => -7,
        b"PST" => -8,
        b"CST" | b"CDT" | b"IST" | b"BST" => return Some(None),
        _ => return None,
    }))
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    /// Moves on only if `read` succeeds.
    #[inline]
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    #[inline]
    fn one_of(&mut self, choices: &[u8]) -> Option<u8> {
        let byte = self.peek();
        choices.iter().find(|&&choice| choice == byte)?;
        self.at += 1;
        Some(byte)
    }

    #[inline]
    fn literal(&mut self, text: &str) -> Option<()> {
        self.rest().starts_with(text.as_bytes()).then(|| self.at += text.len())
    }

    /// An optional comma, then one or two spaces.
    fn space(&mut self) -> Option<()> {
        self.one_of(b",");
        self.one_of(b" ")?;
        self.one_of(b" ");
        Some(())
    }

    fn word(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take(10).take_while(|byte| byte.is_ascii_alphabetic()).count();
        self.at += length;
        &rest[..length]
    }

    /// The length of the run of digits here, as far as any time could use.
    #[inline]
    fn digits(&self) -> usize {
        let mut length = 0;
        while length < 20 && self.bytes.get(self.at + length).is_some_and(u8::is_ascii_digit) {
            length += 1;
        }
        length
    }

    /// The value of the next bytes, which are known to be digits.
    #[inline]
    fn take<T: TryFrom<i64>>(&mut self, length: usize) -> Option<T> {
        let digits = self.rest().get(..length)?;
        self.at += length;
        digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')).try_into().ok()
    }

    /// A whole run of digits, of one of these lengths.
    #[inline]
    fn number<T: TryFrom<i64>>(&mut self, lengths: RangeInclusive<usize>) -> Option<T> {
        let (mut length, mut value) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = self.bytes.get(self.at + length) {
            if length == *lengths.end() {
                return None;
            }
            (length, value) = (length + 1, value * 10 + i64::from(digit - b'0'));
        }
        lengths.contains(&length).then(|| self.at += length)?;
        value.try_into().ok()
    }

    fn year(&mut self) -> Option<i16> {
        self.number(4..=4).filter(|year| (1900..2200).contains(year))
    }

    fn month_name(&mut self) -> Option<i8> {
        Some(position(&MONTHS, self.word())? as i8 + 1)
    }

    #[inline]
    fn dated(&mut self) -> Option<Written> {
        let start = self.at;
        let date = self.date()?;
        if self.literal(" - ").or_else(|| self.literal(" at ")).is_none() {
            self.attempt(Self::space).or_else(|| {
                let is_joined = date.has_year() && self.one_of(b"T:_-,\t").is_some();
                is_joined.then_some(())
            })?;
        }
        self.clock(start, date)
    }

    #[inline]
    fn date(&mut self) -> Option<Date> {
        if self.peek().is_ascii_alphabetic() {
            self.attempt(|ahead| position(&WEEKDAYS, ahead.word()).and_then(|_| ahead.space()));
        }
        match self.digits() {
            0 => self.month_name_first(),
            1 | 2 => self.attempt(Self::day_then_month_name).or_else(|| self.numbers()),
            4 => self.year_first(),
            _ => None,
        }
    }

    /// `2031-03-09`, `2031/3/9` or `2031-Mar-09`.
    #[inline]
    fn year_first(&mut self) -> Option<Date> {
        let year = self.take(4).filter(|&year| year >= 1000)?;
        let separator = self.one_of(b"-/. ")?;
        let is_named = separator == b' ' || !self.peek().is_ascii_digit();
        let month = if is_named { self.month_name()? } else { self.number(1..=2)? };
        self.one_of(&[separator])?;
        Some(Date::Clear { year: Some(year), month, day: self.number(1..=2)? })
    }

    /// `Mar  9` or `March 9, 2031`.
    fn month_name_first(&mut self) -> Option<Date> {
        let month = self.month_name()?;
        self.space()?;
        let day = self.number(1..=2)?;
        let year = self.attempt(|ahead| ahead.space().and_then(|()| ahead.year()));
        Some(Date::Clear { year, month, day })
    }

    /// `09/Mar/2031`, `9 March 2031` or `09-MAR-31`.
    fn day_then_month_name(&mut self) -> Option<Date> {
        let day = self.number(1..=2)?;
        let separator = self.one_of(b"-/. ")?;
        let month = self.month_name()?;
        self.one_of(&[separator])?;
        let is_short = self.digits() == 2 && separator != b' ';
        let year = if is_short { self.take(2)? } else { self.year()? };
        Some(Date::Clear { year: Some(year), month, day })
    }

    fn numbers(&mut self) -> Option<Date> {
        let start = self.at;
        let first = self.number(1..=2)?;
        let separator = self.one_of(b"-/.")?;
        let second = self.number(1..=2)?;
        if self.one_of(&[separator]).is_none() {
            // Unpadded, this is a fraction or a count such as `3/12`. Android puts the month first.
            return (self.at - start == 5).then_some(match separator {
                b'-' if first <= 12 => Date::Clear { year: None, month: first, day: second },
                _ => Date::Numbers { first, second, third: None },
            });
        }
        let third = if self.digits() == 2 { self.take(2)? } else { self.year()? };
        Some(match separator {
            // Those who write dots put the day first.
            b'.' if third > 99 && second <= 12 => {
                Date::Clear { year: Some(third), month: second, day: first }
            }
            _ => Date::Numbers { first, second, third: Some(third) },
        })
    }

    /// `I0309 14:03:09.123456`. The letter is the level, and no part of the time.
    fn klog(&mut self) -> Option<Written> {
        self.one_of(b"IWEF")?;
        let start = self.at;
        (self.digits() == 4).then_some(())?;
        let date = Date::Clear { year: None, month: self.take(2)?, day: self.take(2)? };
        self.one_of(b" ")?;
        self.clock(start, date)
    }

    /// `20310309T140309`, `20310309140309`, `310309 140309` or `20310309-14:03:09`.
    fn compact(&mut self) -> Option<Written> {
        let (start, length) = (self.at, self.digits());
        let year = match length {
            6 if start == 0 => self.take(2)?,
            8 | 14 => self.take(4).filter(|year| (1970..2200).contains(year))?,
            _ => return None,
        };
        let date = Date::Clear { year: Some(year), month: self.take(2)?, day: self.take(2)? };
        if length < 14 {
            self.one_of(b" T_-")?;
        }
        if self.digits() != 6 {
            return self.clock(start, date);
        }
        let clock = self.at..self.at + 6;
        let seconds = time_of_day(self.take(2)?, self.take(2)?, self.take(2)?)?;
        let nanos = self.fraction(b".,");
        let offset = self.zone();
        Some(Written { span: start..self.at, clock, date, seconds, nanos, offset })
    }

    /// The time of day and all that follows it, for a stamp that began at `start`.
    #[inline]
    fn clock(&mut self, start: usize, mut date: Date) -> Option<Written> {
        let clock_start = self.at;
        let hour = self.number(1..=2)?;
        let separator = self.one_of(if date.has_year() { b":." } else { b":" })?;
        let minute = self.number(1..=2)?;
        let to_minute = self.at - clock_start;
        let second = self.attempt(|ahead| ahead.one_of(&[separator]).and(ahead.number(1..=2)));
        let clock = clock_start..self.at;
        let mut seconds = time_of_day(hour, minute, second.unwrap_or(0))?;
        let nanos = match second {
            Some(_) if date == Date::Absent => self.fraction(b".,"),
            Some(_) => self.fraction(b".,:"),
            None => 0,
        };
        let half = self.attempt(Self::half_of_day);
        let half = if hour <= 12 { half } else { None };
        if let Some(half) = half {
            seconds = seconds % (DAY / 2) + half;
        }
        let is_time = match (date, second) {
            // `0:00:07` is a duration, and `00:11:22:33:44:55` an address.
            (Date::Absent, Some(_)) => {
                let continues = matches!(self.rest(), [b':', next, ..] if next.is_ascii_hexdigit());
                let is_continued = start > 0 && self.bytes[start - 1] == b':';
                half.is_some() || clock.len() == 8 && !continues && !is_continued
            }
            (Date::Absent, None) => half.is_some(),
            (_, Some(_)) => separator == b':' || clock.len() == 8,
            (_, None) => separator == b':' && date.has_year() && to_minute >= 4,
        };
        if !is_time {
            return None;
        }
        let offset = self.zone();
        // `ctime` puts the year last. Without its weekday, a number there is more often a pid.
        if let Date::Clear { year: year @ None, .. } = &mut date
            && position(&WEEKDAYS, Self { at: start, ..*self }.word()).is_some()
        {
            *year = self.attempt(|ahead| ahead.one_of(b" ").and_then(|_| ahead.year()));
        }
        Some(Written { span: start..self.at, clock, date, seconds, nanos, offset })
    }

    #[inline]
    fn fraction(&mut self, separators: &[u8]) -> u32 {
        let digits = |ahead: &mut Self| {
            ahead.one_of(separators)?;
            ahead.peek().is_ascii_digit().then(|| ahead.nanos())
        };
        self.attempt(digits).unwrap_or(0)
    }

    /// The digits here, as a fraction of a second.
    #[inline]
    fn nanos(&mut self) -> u32 {
        let length = self.digits();
        let used = length.min(9);
        let value: u32 = self.take(used).unwrap_or(0);
        self.at += length - used;
        value * 10_u32.pow(9 - used as u32)
    }

    /// The seconds that `AM` or `PM` adds.
    #[inline]
    fn half_of_day(&mut self) -> Option<i64> {
        // Newer Java and JavaScript put a narrow no-break space here.
        self.literal(" ").or_else(|| self.literal("\u{202f}"));
        let half = self.one_of(b"APap")?;
        self.one_of(b"Mm")?;
        let ends = !self.peek().is_ascii_alphanumeric() && !b"_-".contains(&self.peek());
        ends.then_some(if matches!(half, b'P' | b'p') { DAY / 2 } else { 0 })
    }

    /// `Z`, `+02:00`, ` -0700`, ` UTC`, ` GMT+0200` or ` +0100 CET`.
    #[inline]
    fn zone(&mut self) -> Option<i32> {
        if self.one_of(b"Z").is_some() {
            return Some(0);
        }
        let name = |ahead: &mut Self| {
            ahead.one_of(b" ")?;
            if !ahead.peek().is_ascii_uppercase() {
                return None;
            }
            let hours = zone_hours(ahead.word())?;
            if ahead.peek().is_ascii_alphanumeric() { None } else { Some(hours) }
        };
        if let Some(offset) = self.attempt(Self::offset) {
            self.attempt(name);
            return Some(offset);
        }
        let hours = self.attempt(name)?;
        self.attempt(Self::offset).or(hours.map(|hours| hours * 3600))
    }

    fn offset(&mut self) -> Option<i32> {
        let is_apart = self.one_of(b" ").is_some();
        let sign = if self.one_of(b"+-")? == b'-' { -1 } else { 1 };
        let length = self.digits();
        matches!(length, 2 | 4).then_some(())?;
        let hours: i32 = self.take(2)?;
        let minutes: i32 = match length {
            4 => self.take(2)?,
            _ if self.one_of(b":").is_some() => self.number(2..=2)?,
            _ if is_apart => return None,
            _ => 0,
        };
        // `14:03:09-14:30:00` is a range.
        let continues = self.peek().is_ascii_alphabetic()
            || matches!(self.rest(), [b':' | b'.', b'0'..=b'9', ..]);
        (hours <= 14 && minutes < 60 && minutes % 15 == 0 && !continues)
            .then_some(sign * (hours * 3600 + minutes * 60))
    }
}

fn time_of_day(hour: i64, minute: i64, second: i64) -> Option<i64> {
    (hour < 24 && minute < 60 && second <= 60).then_some(hour * 3600 + minute * 60 + second)
}
