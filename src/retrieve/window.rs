//! `--since` and `--until`: which events lie between two times.

use std::fmt;
use std::ops::ControlFlow;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use jiff::civil::Date;

use super::Source;
use crate::Format;
use crate::mine::rows::{Event, Reader};
use crate::signals::number;
use crate::signals::time::{self, DAY, Known, Time};
use crate::text;

const NANOS: i128 = 1_000_000_000;

/// The two ends as they were given, which may lack a date.
pub struct Bounds {
    since: Option<End>,
    until: Option<End>,
}

enum End {
    At(Bound),
    /// So many nanoseconds before the log's last time.
    BeforeLast {
        written: String,
        nanos: i128,
    },
}

/// Both ends are inside the window.
pub struct Window {
    since: Option<Bound>,
    until: Option<Bound>,
    pub log: Span,
    zones: Zones,
    /// Whether some events have no time of their own.
    has_untimed: bool,
    unplaced: Option<Unplaced>,
}

/// What a log's times say of their zones.
#[derive(Default)]
pub struct Zones {
    are_given: bool,
    /// Whether lines in different zones alternate, as those of several programs may. One clock that
    /// is put forward for the summer does not.
    pub alternate: bool,
    last: Option<Time>,
    last_change: Option<i64>,
}

/// The lines that have no time, and follow none in their own source.
#[derive(Clone, Copy)]
struct Unplaced {
    first: usize,
    count: usize,
}

/// The earliest and the latest time of a log.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: Time,
    pub last: Time,
}

/// One end of a window. It is a stretch of time: `14:03` lasts a minute, and a date a day.
#[derive(Clone)]
struct Bound {
    written: String,
    start: Time,
    /// In nanoseconds.
    length: i128,
}

impl Bounds {
    pub fn new(since: Option<&str>, until: Option<&str>) -> Result<Option<Self>> {
        let [since, until] = [since, until].map(|end| end.map(End::parse).transpose());
        let (since, until) = (since?, until?);
        Ok((since.is_some() || until.is_some()).then_some(Self { since, until }))
    }

    /// Gives the ends their dates, from the days that the log covers.
    pub fn resolve(&self, source: &mut Source) -> Result<Window> {
        ensure!(
            !matches!(
                source.format(),
                Some(Format::Json | Format::Yaml | Format::Xml | Format::Notebook)
            ),
            "--since and --until read logs; for records, use --sql with a WHERE on their time field"
        );
        let (mut log, mut zones, mut has_untimed) = (None, Zones::default(), false);
        source.each_event(Reader::new(), |event| {
            match event.instant() {
                Some(time) => {
                    Span::widen(&mut log, time);
                    zones.add(time);
                }
                None => has_untimed = true,
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let Span { first, last } =
            log.context("the original's lines have no times: use --lines or --grep instead")?;
        let log = Span { first: zones.read(first), last: zones.read(last) };
        let unplaced = if has_untimed { Unplaced::of(source)? } else { None };
        let [since, until] = [&self.since, &self.until]
            .map(|end| end.as_ref().map(|end| end.within(log)).transpose());
        let (since, until) = (since?, until?);
        if let (Some(since), Some(until)) = (&since, &until) {
            ensure!(
                until.elapsed(since.start) < until.length,
                "the window ends at {}, before it starts at {}",
                until.written,
                since.written
            );
        }
        Ok(Window { since, until, log, zones, has_untimed, unplaced })
    }
}

impl Window {
    /// Gives each event in the window.
    pub fn each_event(
        &self,
        source: &mut Source,
        reader: Reader,
        mut give: impl FnMut(&Event) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut last_times = LastTimes::default();
        source.each_event(reader, |event| {
            let time = if self.has_untimed { last_times.of(event) } else { event.instant() };
            match time {
                Some(time) if self.holds(self.zones.read(time)) => give(event),
                _ => Ok(ControlFlow::Continue(())),
            }
        })
    }

    fn holds(&self, time: Time) -> bool {
        self.since.as_ref().is_none_or(|since| since.elapsed(time) >= 0)
            && self.until.as_ref().is_none_or(|until| until.elapsed(time) < until.length)
    }

    /// Tells of the lines that no window can hold, and of a zone that was presumed.
    pub fn note(&self) -> Option<String> {
        let unplaced = self.unplaced.map(|Unplaced { first, count }| {
            let lines = text::counted(count, "line");
            format!("left out for having no time: {lines}, the first at line {first}")
        });
        let lacks_zone = self.since.iter().chain(&self.until).any(|it| it.start.offset.is_none());
        let zone = (self.zones.alternate && lacks_zone)
            .then(|| "the log has several zones, so the window is in UTC".to_owned());
        unplaced.into_iter().chain(zone).reduce(|first, second| format!("{first}; {second}"))
    }
}

impl Zones {
    pub fn add(&mut self, time: Time) {
        self.are_given |= time.offset.is_some();
        let last = self.last.replace(time);
        if last.is_some_and(|last| last.offset.unwrap_or(0) != time.offset.unwrap_or(0)) {
            let before = self.last_change.replace(time.seconds);
            self.alternate |= before.is_some_and(|before| (time.seconds - before).abs() < DAY);
        }
    }

    /// A time on the clock by which it is compared. One that is left without a zone among others
    /// that have one is in UTC.
    fn read(&self, time: Time) -> Time {
        let is_utc = self.alternate || self.are_given && time.offset.is_none();
        if is_utc { time.at_offset(Some(0)) } else { time }
    }
}

/// The time that each source gave last.
#[derive(Default)]
struct LastTimes(HashMap<String, Time>);

impl LastTimes {
    /// An event's own time, or else that of the last event from its source.
    fn of(&mut self, event: &Event) -> Option<Time> {
        let source = event.field("source").unwrap_or_default();
        match (event.instant(), self.0.get_mut(&*source)) {
            (None, last) => return last.copied(),
            (Some(time), Some(last)) => *last = time,
            (Some(time), None) => _ = self.0.insert(source.into_owned(), time),
        }
        event.instant()
    }
}

impl Unplaced {
    fn of(source: &mut Source) -> Result<Option<Self>> {
        let (mut unplaced, mut last_times) = (None, LastTimes::default());
        source.each_event(Reader::new(), |event| {
            if last_times.of(event).is_none() {
                let unplaced = unplaced.get_or_insert(Self { first: event.line(), count: 0 });
                unplaced.count += event.text().lines().count();
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(unplaced)
    }
}

impl Span {
    /// Makes the span hold this time too.
    pub fn widen(span: &mut Option<Self>, time: Time) {
        let span = span.get_or_insert(Self { first: time, last: time });
        (span.first, span.last) = (span.first.min(time), span.last.max(time));
    }

    /// When a time begins that is written as for `--since`, with what it leaves out taken from
    /// this span.
    pub fn place(self, written: &str) -> Result<Time> {
        Ok(Bound::parse(written)?.within(self)?.start)
    }
}

impl End {
    fn parse(written: &str) -> Result<Self> {
        let text = written.trim().trim_start_matches('-');
        let duration = number::parse(text.strip_suffix(" ago").unwrap_or(text));
        Ok(match duration.and_then(|duration| duration.to("ns")) {
            Some(nanos) => Self::BeforeLast { written: written.to_owned(), nanos: nanos as i128 },
            None => Self::At(Bound::parse(written)?),
        })
    }

    fn within(&self, log: Span) -> Result<Bound> {
        match self {
            Self::At(bound) => bound.within(log),
            Self::BeforeLast { written, nanos } => {
                let nanos_of =
                    |time: Time| i128::from(time.seconds) * NANOS + i128::from(time.nanos);
                // Any start before the log's is as good as another, and this one cannot overflow.
                let at = nanos_of(log.last).saturating_sub(*nanos).max(nanos_of(log.first) - 1);
                let (seconds, nanos) = (at.div_euclid(NANOS) as i64, at.rem_euclid(NANOS) as u32);
                let start = Time { seconds, nanos, ..log.last };
                Ok(Bound { written: written.clone(), start, length: 1 })
            }
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (first, last) = (self.first.whole_seconds(), self.last.whole_seconds());
        write!(out, "the log runs from {first} to {last}")?;
        if first.known == Known::UnsureDate {
            out.write_str(" (its order of day and month is a guess)")?;
        }
        Ok(())
    }
}

impl Bound {
    fn parse(written: &str) -> Result<Self> {
        let text = written.trim();
        // Alone, `14:03` and `Mar 9` could be other things than times. Here they cannot.
        let to_minute = || {
            let (before, after) = text.split_once(':')?;
            let (minute, zone) =
                after.split_at_checked(2).filter(|(_, zone)| !zone.starts_with(':'))?;
            let padding = if before.len() == 1 { "0" } else { "" };
            time::parse(&format!("{padding}{before}:{minute}:00{zone}"))
        };
        let as_written = || time::parse(text).or_else(|| time::parse(&format!("0{text}")));
        let to_day = || time::parse(&format!("{text} 00:00:00"));
        let found = (to_minute().map(|start| (start, 60)))
            .or_else(|| to_day().map(|start| (start, DAY)))
            .or_else(|| as_written().or_else(|| time::epoch(text)).map(|start| (start, 1)));
        let (start, seconds) = found.with_context(|| {
            format!("{written:?} is not a time: write 14:03, 14:03:09 or 2031-03-09T14:03:09")
        })?;
        let length = match decimals(text) {
            // An epoch may count in any fraction of a second.
            0 if start.nanos > 0 => 1,
            decimals => i128::from(seconds) * NANOS / 10_i128.pow(decimals),
        };
        Ok(Self { written: text.to_owned(), start, length })
    }

    /// The nanoseconds from the start of this bound to a time. Unless both give a zone, they are
    /// compared as their clocks read.
    fn elapsed(&self, time: Time) -> i128 {
        let seconds = match (self.start.offset, time.offset) {
            (Some(_), Some(_)) => time.seconds - self.start.seconds,
            _ => time.wall_seconds() - self.start.wall_seconds(),
        };
        i128::from(seconds) * NANOS + i128::from(time.nanos) - i128::from(self.start.nanos)
    }

    /// This bound on the one day or in the one year where the log has it, or else on the nearest.
    fn within(&self, log: Span) -> Result<Self> {
        let moved = |days: i64| {
            let start = Time { seconds: self.start.seconds + days * DAY, ..self.start };
            Self { start, ..self.clone() }
        };
        let day = |time: Time| time.wall_seconds().div_euclid(DAY);
        let own = self.start.civil().date();
        let candidates: Vec<Self> = match (self.start.known, log.first.known) {
            (Known::UnsureDate, Known::Date | Known::DayOfYear) => {
                bail!("{} could have its day or its month first: write 2031-03-09", self.written)
            }
            (Known::TimeOfDay, _) | (_, Known::TimeOfDay) => {
                // Four days tell one from several, and a bound's zone may move it by one.
                let margin = i64::from(self.start.offset.is_some());
                let days = day(log.first) - margin..=day(log.last) + margin;
                days.take(4).map(|on| moved(on - day(self.start))).collect()
            }
            (Known::DayOfYear, _) | (_, Known::DayOfYear) => (log.first.civil().year()
                ..=log.last.civil().year())
                .filter_map(|year| Date::new(year, own.month(), own.day()).ok())
                .map(|date| moved(date.duration_since(own).as_secs() / DAY))
                .collect(),
            _ => return Ok(self.clone()),
        };
        // How far a candidate lies outside the log.
        let distance = |bound: &Self| {
            (bound.elapsed(log.first) - bound.length + 1).max(-bound.elapsed(log.last)).max(0)
        };
        ensure!(
            candidates.iter().filter(|bound| distance(bound) == 0).count() <= 1,
            "{} comes more than once: {log}, so give the date too",
            self.written
        );
        let nearest = candidates.into_iter().min_by_key(distance);
        nearest.with_context(|| format!("the log has no {}: {log}", self.written))
    }
}

/// How many digits follow the seconds of a time of day, down to nanoseconds.
fn decimals(time: &str) -> u32 {
    let seconds = time.splitn(3, ':').nth(2).unwrap_or_default();
    let fraction = seconds.split_once(['.', ',']).unwrap_or_default().1;
    fraction.bytes().take_while(u8::is_ascii_digit).take(9).count() as u32
}
