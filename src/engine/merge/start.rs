//! The time from which a timeline's logs take the year, the day and the zone that they leave out.

use std::cmp::Reverse;

use anyhow::{Context, Result};

use super::Log;
use crate::signals::time::{self, DAY, Known, Stamp, Time};

/// Logs that start within this many seconds of each other were most likely started together. It is
/// less than half of the least step between two zones.
const TOGETHER: i64 = 5 * 60;
/// Logs that start so close to whole hours apart may have started together, in different zones.
const ON_THE_HOUR: i64 = 60;
const HOUR: i32 = 3600;
/// The one common zone that is not whole hours from UTC.
const INDIA: i32 = 11 * HOUR / 2;
/// A warning names this many files.
const NAMED: usize = 6;

pub struct Start {
    pub stamp: Stamp,
    /// The timeline's first line, by which its readers place each time as the merge did.
    pub note: Option<String>,
    /// Which zone is presumed for which logs.
    pub warning: Option<String>,
}

/// A log's name and its first time.
type First<'a> = (&'a str, Time);

/// `None` if no log has times. `given` is the zone of the times which give none, if the user knows it.
pub fn of(logs: &[Log], given: Option<i32>) -> Option<Start> {
    let stamps = || logs.iter().filter_map(Log::first_stamp);
    let fullness = |stamp: &Stamp| (stamp.time.known, stamp.time.offset.is_some());
    let fullest = stamps().max_by_key(|stamp| (fullness(stamp), Reverse(stamp.time)))?;
    if fullest.time.known != Known::Date || stamps().all(|it| fullness(it) == fullness(fullest)) {
        return Some(Start { stamp: fullest.clone(), note: None, warning: None });
    }
    let firsts = logs.iter().filter_map(|log| Some((&*log.name, log.first_stamp()?.time)));
    let (mut zoned, bare): (Vec<First>, Vec<First>) = firsts.partition(|it| it.1.offset.is_some());
    zoned.sort_by_key(|it| it.1);
    let (mut zone, mut presumed) = (fullest.time.offset, None);
    if zone.is_some() && !bare.is_empty() {
        let taken = given.unwrap_or_else(|| local_zone(&zoned, &bare));
        let mut said =
            format!("{} and are read as {}", give_no_zone(&bare), time::zone_name(taken));
        if given.is_none() {
            said.extend(likelier_zone(&zoned, &bare, taken));
            said += "; --zone sets another";
        }
        (zone, presumed) = (Some(taken), Some(said));
    }
    let written = fullest.time.whole_seconds().at_offset(zone).to_string();
    let mut said = format!("{written} has the year and zone of times that give none");
    said.extend(presumed.iter().flat_map(|presumed| ["; ", presumed]));
    let warning = if given.is_none() { presumed } else { None };
    Some(Start { stamp: time::leading(&written)?, note: Some(super::note(&said)), warning })
}

/// The zone of the logs that give none. It is the one in which most of them start together with
/// another. Failing that, a log in UTC says nothing of its machine, and one in any other zone does.
fn local_zone(zoned: &[First], bare: &[First]) -> i32 {
    let together = |zone: i32| bare.iter().filter(|own| starts_with_any(own, zone, zoned)).count();
    let zones = zoned.iter().filter_map(|it| it.1.offset).chain([0]);
    zones.min_by_key(|&zone| (Reverse(together(zone)), zone == 0)).unwrap_or(0)
}

fn starts_with_any(own: &First, zone: i32, zoned: &[First]) -> bool {
    zoned.iter().any(|other| apart(own.1, zone, other.1) <= TOGETHER)
}

/// Words for a zone in which a log would start with another, if none does in the zone that is taken.
/// That is too little to go by, as logs are often rotated on the hour.
fn likelier_zone(zoned: &[First], bare: &[First], taken: i32) -> Option<String> {
    if bare.iter().any(|own| starts_with_any(own, taken, zoned)) {
        return None;
    }
    let mut pairs = bare.iter().flat_map(|own| zoned.iter().map(move |other| (own, other)));
    pairs.find_map(|(&(own, start), &(other, other_start))| {
        if start.known == Known::Date && (start.seconds - other_start.seconds).abs() >= DAY {
            return None;
        }
        let mut zones = (-11..=12).map(|hours| hours * HOUR).chain([INDIA]);
        let zone = zones.find(|&zone| apart(start, zone, other_start) <= ON_THE_HOUR)?;
        Some(format!(", though in {} {own} would start with {other}", time::zone_name(zone)))
    })
}

/// The seconds between a time that is read in this zone and another. Only the time of day counts,
/// as a log may give no year or no date.
fn apart(bare: Time, zone: i32, other: Time) -> i64 {
    let apart = (bare.seconds - i64::from(zone) - other.seconds).rem_euclid(DAY);
    apart.min(DAY - apart)
}

fn give_no_zone(bare: &[First]) -> String {
    let names = bare.iter().take(NAMED).map(|(name, _)| *name);
    let names: Vec<&str> = names.chain((bare.len() > NAMED).then_some("…")).collect();
    format!("the times in {} give no zone", names.join(", "))
}

/// The seconds east of UTC in `UTC`, `+02:00`, `-0500` or `UTC+2`.
pub fn parse_zone(written: &str) -> Result<i32> {
    let read = || {
        let upper = written.to_ascii_uppercase();
        let offset = match upper.as_str() {
            "UTC" | "Z" => return Some(0),
            upper => upper.strip_prefix("UTC").unwrap_or(upper),
        };
        let digits = offset.strip_prefix(['+', '-'])?;
        let unmarked = digits.split_at_checked(2).filter(|_| digits.len() == 4);
        let (hours, minutes) = digits.split_once(':').or(unmarked).unwrap_or((digits, "0"));
        let (hours, minutes): (u8, u8) = (hours.parse().ok()?, minutes.parse().ok()?);
        let seconds = i32::from(hours) * HOUR + i32::from(minutes) * 60;
        (hours <= 14 && minutes < 60).then_some(if offset.starts_with('-') {
            -seconds
        } else {
            seconds
        })
    };
    read().context("write UTC or an offset such as +02:00")
}
