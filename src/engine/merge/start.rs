//! The time from which a timeline's logs take the year, the day and the zone that they leave out.

use std::cmp::Reverse;

use super::Log;
use crate::signals::time::{self, DAY, Known, Stamp, Time};

/// Logs that start within this many seconds of each other were most likely started together. It is
/// less than half of the least step between two zones.
const TOGETHER: i64 = 5 * 60;

pub struct Start {
    pub stamp: Stamp,
    /// The timeline's first line, by which its readers place each time as the merge did.
    pub note: Option<String>,
}

/// `None` if no log has times.
pub fn of(logs: &[Log]) -> Option<Start> {
    let stamps = || logs.iter().filter_map(Log::first_stamp);
    let fullness = |stamp: &Stamp| (stamp.time.known, stamp.time.offset.is_some());
    let fullest = stamps().max_by_key(|stamp| (fullness(stamp), Reverse(stamp.time)))?;
    if fullest.time.known != Known::Date || stamps().all(|it| fullness(it) == fullness(fullest)) {
        return Some(Start { stamp: fullest.clone(), note: None });
    }
    let firsts: Vec<Time> = stamps().map(|stamp| stamp.time).collect();
    let zone = fullest.time.offset.map(|_| local_zone(&firsts));
    let written = fullest.time.whole_seconds().at_offset(zone).to_string();
    let note = super::note(&format!("{written} has the year and zone of times that give none"));
    Some(Start { stamp: time::leading(&written)?, note: Some(note) })
}

/// The zone of the logs that give none, from the first time of each log. It is the one in which
/// most of them start together with another. Failing that, a log in UTC says nothing of its machine,
/// and one in any other zone does.
fn local_zone(firsts: &[Time]) -> i32 {
    let (mut zoned, bare): (Vec<Time>, Vec<Time>) =
        firsts.iter().partition(|it| it.offset.is_some());
    zoned.sort();
    let together = |zone: i32| {
        let is_near = |bare: &Time, other: &Time| {
            // The time of day alone, as a log may give no year or no date.
            let apart = (bare.seconds - i64::from(zone) - other.seconds).rem_euclid(DAY);
            apart.min(DAY - apart) <= TOGETHER
        };
        bare.iter().filter(|bare| zoned.iter().any(|other| is_near(bare, other))).count()
    };
    let mut zones: Vec<i32> = zoned.iter().filter_map(|time| time.offset).chain([0]).collect();
    zones.dedup();
    zones.into_iter().min_by_key(|&zone| (Reverse(together(zone)), zone == 0)).unwrap_or(0)
}
