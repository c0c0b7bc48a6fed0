//! Finds the timestamp in a log line, however it is spelled.

use std::ops::Range;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// How a log writes the time of day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clock {
    /// `14:03:09`
    Colons,
    /// `2031-03-09-14.03.09`
    Dots,
    /// `310309 140309` or `20310309T140309`
    Compact,
    /// Seconds since 1970, or their thousandths, millionths or billionths.
    Epoch,
}

#[derive(Clone, Debug)]
pub struct Stamp {
    /// The date, the time and the zone.
    pub span: Range<usize>,
    /// The part of the span that is the time of day, to the second.
    pub clock: Range<usize>,
    /// Since midnight, or for an epoch since 1970.
    pub seconds: i64,
}

impl Clock {
    pub const ALL: [Self; 4] = [Self::Colons, Self::Dots, Self::Compact, Self::Epoch];

    /// The first stamp whose time starts within `reach` bytes.
    pub fn find(self, line: &str, reach: usize) -> Option<Stamp> {
        let bytes = line.as_bytes();
        let window = &bytes[..bytes.len().min(reach)];
        let mut numbers = (0..window.len()).filter(|&at| {
            bytes[at].is_ascii_digit() && (at == 0 || !bytes[at - 1].is_ascii_digit())
        });
        match self {
            Self::Colons => memchr::memchr_iter(b':', window).find_map(|at| separated(line, at)),
            Self::Dots => memchr::memchr_iter(b'.', window).find_map(|at| {
                separated(line, at).filter(|stamp| {
                    stamp.clock.len() == 8 && stamp.clock.start >= stamp.span.start + 8
                })
            }),
            Self::Compact => numbers.find_map(|at| compact(bytes, at)),
            Self::Epoch => numbers.find_map(|at| epoch(bytes, at)),
        }
    }
}

fn digits(bytes: &[u8], at: usize) -> usize {
    bytes.get(at..).map_or(0, |rest| rest.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn number(digits: &[u8]) -> i64 {
    digits.iter().take(18).fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))
}

fn time_of_day(hour: &[u8], minute: &[u8], second: &[u8]) -> Option<i64> {
    let (hour, minute, second) = (number(hour), number(minute), number(second));
    (hour < 24 && minute < 60 && second <= 60).then_some(hour * 3600 + minute * 60 + second)
}

/// The stamp whose hour ends at the separator at `first`.
fn separated(line: &str, first: usize) -> Option<Stamp> {
    let bytes = line.as_bytes();
    let start =
        first - bytes[..first].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let second = first + 1 + digits(bytes, first + 1);
    let end = second + 1 + digits(bytes, second + 1);
    let short = |length: usize| (1..=2).contains(&length);
    let is_address = bytes.get(end) == Some(&b':') && bytes.get(end + 3) == Some(&b':');
    if bytes.get(second) != Some(&bytes[first])
        || ![first - start, second - first - 1, end - second - 1].into_iter().all(short)
        || is_address
    {
        return None;
    }
    let mut seconds =
        time_of_day(&bytes[start..first], &bytes[first + 1..second], &bytes[second + 1..end])?;
    let (date_start, mut stamp_end) = (date_start(line, start), fraction_end(bytes, end));
    if let [b' ', half @ (b'A' | b'P'), b'M', ..] = bytes[stamp_end..] {
        seconds = seconds % 43_200 + if half == b'P' { 43_200 } else { 0 };
        stamp_end += 3;
    }
    stamp_end = zone_end(bytes, stamp_end);
    // `ctime` puts the year last.
    let has_weekday = line
        .get(date_start..date_start + 3)
        .is_some_and(|name| position(&WEEKDAYS, name).is_some());
    if has_weekday && bytes.get(stamp_end) == Some(&b' ') && digits(bytes, stamp_end + 1) == 4 {
        stamp_end += 5;
    }
    Some(Stamp { span: date_start..stamp_end, clock: start..end, seconds })
}

fn fraction_end(bytes: &[u8], at: usize) -> usize {
    match (bytes.get(at), digits(bytes, at + 1)) {
        (Some(b'.' | b',' | b':'), length @ 1..) => at + 1 + length,
        _ => at,
    }
}

fn zone_end(bytes: &[u8], at: usize) -> usize {
    at + match &bytes[at..] {
        [b'Z' | b'z', ..] => 1,
        [b'+' | b'-', _, _, b':', ..]
            if digits(bytes, at + 1) == 2 && digits(bytes, at + 4) == 2 =>
        {
            6
        }
        [b'+' | b'-', ..] if digits(bytes, at + 1) == 4 => 5,
        [b' ', b'+' | b'-', ..] if digits(bytes, at + 2) == 4 => 6,
        [b' ', b'U', b'T', b'C', ..] | [b' ', b'G', b'M', b'T', ..] => 4,
        _ => 0,
    }
}

/// Where the date that stands before a time of day starts.
fn date_start(line: &str, clock: usize) -> usize {
    let bytes = line.as_bytes();
    let token_start = |end: usize| {
        end - bytes[..end]
            .iter()
            .rev()
            .take(16)
            .take_while(|b| b.is_ascii_alphanumeric() || b"-/.".contains(b))
            .count()
    };
    let (mut start, mut end) = (clock, clock);
    // The longest spelling is `Sun, 09 Mar 2031`.
    for step in 0..4 {
        let joined = step == 0 && end > 0 && b"T:_-".contains(&bytes[end - 1]);
        let gap = if joined {
            1
        } else {
            bytes[..end].iter().rev().take(3).take_while(|b| b" ,".contains(b)).count()
        };
        let token_end = end - gap;
        end = token_start(token_end);
        let token = &line[end..token_end];
        let numerals = token.bytes().filter(u8::is_ascii_digit).count();
        let is_date = token.starts_with(|c: char| c.is_ascii_digit())
            && (numerals == 8 || numerals >= 3 && numerals < token.len());
        match token {
            _ if gap == 0 => break,
            _ if step == 0 && is_date => return end,
            _ if is_calendar_name(token) => start = end,
            _ if numerals != token.len() || !matches!(numerals, 1 | 2 | 4) => break,
            // A day before its month belongs to the date, but a number before that does not.
            _ if step == 2 && start != clock && numerals <= 2 && line[start..clock].len() > 8 => {
                start = end
            }
            _ => {}
        }
    }
    start
}

fn compact(bytes: &[u8], at: usize) -> Option<Stamp> {
    let date = digits(bytes, at);
    let start = at + date + 1;
    if !matches!(date, 6 | 8) || digits(bytes, start) != 6 || !b" T-_".contains(&bytes[start - 1]) {
        return None;
    }
    let (month, day) = (number(&bytes[start - 5..start - 3]), number(&bytes[start - 3..start - 1]));
    let seconds = time_of_day(
        &bytes[start..start + 2],
        &bytes[start + 2..start + 4],
        &bytes[start + 4..start + 6],
    )?;
    let end = zone_end(bytes, fraction_end(bytes, start + 6));
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(Stamp {
        span: at..end,
        clock: start..start + 6,
        seconds,
    })
}

fn epoch(bytes: &[u8], at: usize) -> Option<Stamp> {
    let length = digits(bytes, at);
    let alone =
        at == 0 || !(bytes[at - 1].is_ascii_alphabetic() || b"_-.".contains(&bytes[at - 1]));
    if !(matches!(length, 10 | 13 | 16 | 19) && b"12".contains(&bytes[at]) && alone) {
        return None;
    }
    let end = if bytes.get(at + length) == Some(&b'.') {
        fraction_end(bytes, at + length)
    } else {
        at + length
    };
    Some(Stamp { span: at..end, clock: at..at + length, seconds: number(&bytes[at..at + 10]) })
}

fn position(names: &[&str], word: &str) -> Option<usize> {
    let lower = <[u8; 3]>::try_from(word.as_bytes()).ok()?.map(|byte| byte.to_ascii_lowercase());
    names.iter().position(|name| name.as_bytes() == lower)
}

/// Whether a word is the short name of a month or a weekday.
pub fn is_calendar_name(word: &str) -> bool {
    position(&MONTHS, word).or_else(|| position(&WEEKDAYS, word)).is_some()
}

/// A day number for a date. It only sizes gaps and is never printed, so a date whose order is
/// ambiguous costs at most a silence not reported.
pub fn day(date: &str) -> i64 {
    let mut parts = date.split(|c: char| !c.is_ascii_alphanumeric());
    let month = parts.find_map(|part| position(&MONTHS, part));
    let numbers: Vec<&[u8]> = date
        .as_bytes()
        .split(|byte| !byte.is_ascii_digit())
        .filter(|part| !part.is_empty())
        .collect();
    let sized = |lengths: Range<usize>| {
        numbers.iter().find(|part| lengths.contains(&part.len())).map_or(0, |part| number(part))
    };
    let (year, month, day) = match (month, numbers.as_slice()) {
        (Some(month), _) => (sized(4..5), month as i64 + 1, sized(1..3)),
        (_, [first, second, year])
            if year.len() == 4 && date.contains('/') && number(first) <= 12 =>
        {
            (number(year), number(first), number(second))
        }
        (_, [day, month, year]) if year.len() == 4 => (number(year), number(month), number(day)),
        (_, [year, month, day]) => (number(year), number(month), number(day)),
        (_, [month, day]) => (0, number(month), number(day)),
        (_, [all]) => (number(all) / 10_000, number(all) / 100 % 100, number(all) % 100),
        _ => return 0,
    };
    // Years that start in March put the leap day last.
    let (year, month) =
        if month <= 2 { (year % 10_000 - 1, month + 9) } else { (year % 10_000, month % 100 - 3) };
    year * 365 + year.div_euclid(4) + (153 * month + 2) / 5 + day % 100
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_are_found_whole_in_every_spelling() {
        for (before, stamp, after) in [
            ("", "2029-07-14T09:15:02.113Z", " INFO up"),
            ("", "2029-07-14 09:15:02,113", " INFO up"),
            ("7 ", "Jul  4 09:15:02", " host cron[1]: up"),
            ("[", "Sat Jul 14 09:15:02 2029", "] up"),
            ("10.0.0.1 - - [", "14/Jul/2029:09:15:02 +0200", "] \"GET /\""),
            ("", "Sat, 14 Jul 2029 09:15:02 GMT", " up"),
            ("", "7/14/2029 9:15:02 AM", " up"),
            ("", "14.07.2029 09:15:02", " up"),
            ("", "20290714-9:15:2:113", "|up"),
            ("I0714 ", "09:15:02.113", " 1 up"),
            ("", "2029-07-14-09.15.02.113", " up"),
            ("", "290714 091502", " 33 INFO up"),
        ] {
            let line = format!("{before}{stamp}{after}");
            let found = Clock::ALL.iter().find_map(|clock| clock.find(&line, 100)).unwrap();
            assert_eq!((&line[found.span], found.seconds), (stamp, 33_302));
        }
    }

    #[test]
    fn days_follow_one_another_across_months() {
        for (earlier, later) in [
            ("2028-02-29T", "2028-03-01T"),
            ("Jul 31 ", "Aug  1 "),
            ("31/Dec/2029:", "01/Jan/2030:"),
        ] {
            assert_eq!(day(later) - day(earlier), 1, "{earlier}");
        }
    }
}
