//! Which records deserve to be shown before the rest.

use foldhash::HashMap;

use super::sampled::as_number;
use super::{FEWEST, Records, Signal};
use crate::judge::{Kinds, Standing};
use crate::mine::column::Column;
use crate::select::{Merit, Need, Unit};
use crate::signals::outlier::Spread;
use crate::signals::severity::{self, Severity};
use crate::signals::{id, number, rarity, shape};
use crate::text::Slice;

/// The best results that stay whatever their size...
const ESSENTIAL_RESULTS: usize = 10;
/// ...and those that stay if there is room.
const WANTED_RESULTS: usize = 25;
/// Evenly spaced points, which show the drift of a series.
const WAYPOINTS: usize = 12;
/// After this many records with one trait, the next is an ordinary record, which bounds the memory.
const MOST_PICKED: usize = 1000;

/// A record's claim to be shown.
#[derive(Clone, Copy, Default)]
pub struct Pick {
    pub unit: Unit,
    /// The field that gives it the claim.
    pub cause: Option<usize>,
}

#[derive(Default)]
pub struct Picks {
    rows: HashMap<usize, Pick>,
    /// The unit of every other record.
    pub ordinary: Unit,
}

impl Picks {
    /// `None` for an ordinary record.
    pub fn get(&self, row: usize) -> Option<Pick> {
        self.rows.get(&row).copied()
    }

    fn raise(&mut self, row: usize, unit: Unit, cause: Option<usize>) {
        let pick = self.rows.entry(row).or_insert(Pick { unit, cause });
        let need = pick.unit.need.max(unit.need);
        if (unit.merit, unit.score) > (pick.unit.merit, pick.unit.score) {
            *pick = Pick { unit, cause: cause.or(pick.cause) };
        }
        pick.unit.need = need;
    }

    /// Raises a record for an oddity that only its format can see, and that `earlier` records had.
    pub fn raise_odd(&mut self, row: usize, earlier: usize) {
        if earlier < MOST_PICKED {
            self.raise(row, odd(earlier).unit(Need::Wanted), None);
        }
    }

    /// Raises a record for what it is in one field.
    fn raise_by(&mut self, row: usize, standing: Standing, need: Need, field: usize) {
        if standing.earlier < MOST_PICKED {
            self.raise(row, standing.unit(need), Some(field));
        }
    }
}

fn odd(earlier: usize) -> Standing {
    Standing { is_odd: true, earlier, ..Standing::default() }
}

pub fn exceptions(records: &Records) -> Picks {
    let mut picks = Picks::default();
    for (field, column) in records.columns().iter().enumerate() {
        rarities(records, field, column, &mut picks);
        if column.measure().is_some() {
            outliers(records, field, &mut picks);
        }
    }
    picks
}

pub fn picks(records: &Records) -> Picks {
    let mut picks = Picks::default();
    let Some(last) = records.count.checked_sub(1) else {
        return picks;
    };
    let signal = records.signal();
    // A short series is one of many, and its summary has its ends and its extremes.
    let is_summed_up = matches!(signal, Some(Signal::Series { .. })) && records.count < FEWEST;
    let sample = match is_summed_up {
        true => Unit::new(Need::Spare, Merit::Context),
        false => Unit::new(Need::Wanted, Merit::Sample),
    };
    picks.raise(0, sample.ranked(1.0), None);
    picks.raise(last, sample.ranked(1.0), None);
    for (field, column) in records.columns().iter().enumerate() {
        if column.constant().is_some() && column.count() == records.count {
            continue;
        }
        rarities(records, field, column, &mut picks);
        let is_measured = match signal {
            Some(Signal::Series { time }) if time == Some(field) => continue,
            Some(Signal::Series { .. }) if records.series()[field].is_some() => {
                extremes_and_changes(records, field, sample, &mut picks);
                true
            }
            _ if column.measure().is_some() => {
                outliers(records, field, &mut picks);
                true
            }
            _ => false,
        };
        // A word such as `failed` may stand in place of a number.
        let is_all_numbers = is_measured && column.range().is_some();
        if !is_all_numbers {
            alarms(records, field, is_measured, &mut picks);
        }
    }
    match signal {
        Some(Signal::Ranked { field, least_first }) => {
            best(records, field, least_first, &mut picks)
        }
        Some(Signal::Series { .. }) if !is_summed_up => {
            let waypoint = Unit::new(Need::Wanted, Merit::Context);
            (1..WAYPOINTS).for_each(|nth| picks.raise(nth * last / WAYPOINTS, waypoint, None));
        }
        Some(Signal::Log { message }) => {
            let mut kinds = Kinds::default();
            for (row, text) in records.values(message) {
                if kinds.add(shape::of(text)) == 0 {
                    picks.raise(row, Unit::new(Need::Essential, Merit::Outline), Some(message));
                }
            }
        }
        None => beside_a_crowd(records, &mut picks),
        _ => {}
    }
    picks
}

/// Every record outside a crowd stays, and the crowd is named while there is room.
fn beside_a_crowd(records: &Records, picks: &mut Picks) {
    let Some(crowd) = records.crowd() else { return };
    picks.ordinary.need = Need::Wanted;
    let others = (0..records.count).filter(|row| crowd.rows.binary_search(row).is_err());
    for (earlier, row) in others.enumerate() {
        picks.raise(row, odd(earlier).unit(Need::Essential), None);
    }
}

/// Raises the rows that have a rare value in this field, or any value if the field is rare.
fn rarities(records: &Records, field: usize, column: &Column<usize>, picks: &mut Picks) {
    let is_rare_field = rarity::is_rare(column.count(), records.count - column.count());
    let rare: Vec<&str> = column.rare().map(|(value, _)| &*value.text).collect();
    if !is_rare_field && rare.is_empty() {
        return;
    }
    let mut kinds = Kinds::default();
    for (row, value) in records.values(field) {
        let kind = rare.iter().position(|rare| *rare == value);
        if let Some(kind) = kind.or(is_rare_field.then_some(usize::MAX)) {
            picks.raise_by(row, odd(kinds.add(kind as u64)), Need::Wanted, field);
        }
    }
}

/// Raises the rows whose words in this field tell of trouble.
fn alarms(records: &Records, field: usize, is_measured: bool, picks: &mut Picks) {
    // A field that is named for a failure, and is no count, tells of one wherever it is filled.
    let holds_errors =
        !is_measured && severity::of(&records.sampled()[field].last_word()) >= Severity::Error;
    let signal = records.signal();
    let severity = |value: &str| match value {
        "" | "null" | "false" | "0" | "[]" | "{}" | "-" | "<none>" => Severity::Routine,
        _ if is_measured && as_number(value).is_some() => Severity::Routine,
        _ if holds_errors => Severity::Error,
        // A word deep in a long text says little about the record.
        _ => severity::of(&(records.words)(value.span(..200))),
    };
    let mut kinds = Kinds::default();
    for (row, value) in records.values(field) {
        let severity = severity(value);
        // Where every text is a kind of its own, being one tells nothing.
        if kinds.distinct() == MOST_PICKED {
            return;
        }
        if severity > Severity::Routine {
            let is_logged =
                severity >= Severity::Error && matches!(signal, Some(Signal::Log { .. }));
            let need = if is_logged { Need::Essential } else { Need::Wanted };
            let standing =
                Standing { severity, is_odd: false, earlier: kinds.add(shape::of(value)) };
            picks.raise_by(row, standing, need, field);
        }
    }
}

/// Raises the rows whose numbers lie far from the rest, the farthest first.
fn outliers(records: &Records, field: usize, picks: &mut Picks) {
    let sampled = &records.sampled()[field];
    let Some(model) = sampled.values.iter().find_map(|value| number::parse(value)) else { return };
    let read = |value: &str| number::parse(value)?.to(model.unit);
    let numbers: Vec<f64> = sampled.values.iter().filter_map(|value| read(value)).collect();
    if id::is_key(&sampled.name) {
        return;
    }
    let Some(spread) = Spread::of(&numbers) else { return };
    let far = records.values(field).filter_map(|(row, value)| {
        let number = read(value).filter(|&number| spread.is_outlier(number))?;
        Some(Ranked { row, by: spread.distance(number) })
    });
    for (earlier, row) in greatest(far).enumerate() {
        picks.raise_by(row, odd(earlier), Need::Wanted, field);
    }
}

fn extremes_and_changes(records: &Records, field: usize, sample: Unit, picks: &mut Picks) {
    let Some(series) = &records.series()[field] else { return };
    picks.raise(series.lowest, sample, Some(field));
    picks.raise(series.highest, sample, Some(field));
    for (earlier, change) in series.changes.iter().enumerate() {
        for row in change.row - usize::from(change.lasts)..=change.row {
            picks.raise_by(row, odd(earlier), sample.need, field);
        }
    }
}

/// Raises ranked results, the best first.
fn best(records: &Records, field: usize, least_first: bool, picks: &mut Picks) {
    let results = records.values(field).filter_map(|(row, value)| {
        let score = as_number(value)?;
        Some(Ranked { row, by: if least_first { -score } else { score } })
    });
    for (place, row) in greatest(results).enumerate() {
        let unit = match place {
            ..ESSENTIAL_RESULTS => Unit::new(Need::Essential, Merit::Odd),
            ESSENTIAL_RESULTS..WANTED_RESULTS => Unit::new(Need::Wanted, Merit::Context),
            _ => Unit::new(Need::Spare, Merit::Context),
        };
        picks.raise(row, unit.ranked((MOST_PICKED - place) as f32), Some(field));
    }
}

struct Ranked {
    row: usize,
    by: f64,
}

/// The [`MOST_PICKED`] greatest rows, the greatest first.
fn greatest(rows: impl Iterator<Item = Ranked>) -> impl Iterator<Item = usize> {
    let trim = |kept: &mut Vec<Ranked>| {
        kept.sort_by(|a, b| b.by.total_cmp(&a.by));
        kept.truncate(MOST_PICKED);
    };
    let mut kept = Vec::new();
    for row in rows {
        kept.push(row);
        if kept.len() == 2 * MOST_PICKED {
            trim(&mut kept);
        }
    }
    trim(&mut kept);
    kept.into_iter().map(|ranked| ranked.row)
}
