//! How much each record deserves to be shown.

use foldhash::HashMap;

use super::signal::Signal;
use super::{Records, number, series};
use crate::mine::column::Column;
use crate::select::{Need, Unit};
use crate::signals::severity::{self, Severity};
use crate::signals::shape;

// The scores put what is odd before what frames the records, and that before what is merely far.
const ERROR: f32 = 9.0;
const ODD: f32 = 8.0;
const ENDS: f32 = 6.5;
pub const SUMMARY: f32 = 6.0;
const WARNING: f32 = 5.0;
const SPREAD: f32 = 3.0;

/// The best results that stay whatever their size, and those that stay if there is room.
const TOP: [usize; 2] = [10, 25];
/// Evenly spaced points, which show the drift of a series.
const WAYPOINTS: usize = 12;
/// A field is rare if no more than one record in this many has it.
const RARE_FIELD: usize = 40;
/// Past 2σ a number is preferred to the rest, and past this it is wanted: one in twenty is past 2.
const OUTLYING: f64 = 4.0;

/// A record's claim to be shown.
#[derive(Clone, Copy, Default)]
pub struct Pick {
    pub unit: Unit,
    /// The field that gives it the claim.
    pub cause: Option<usize>,
}

struct Picks(Vec<Pick>);

impl Picks {
    fn raise(&mut self, row: usize, need: Need, score: f32, cause: Option<usize>) {
        let pick = &mut self.0[row];
        if (need, score) > (pick.unit.need, pick.unit.score) {
            *pick = Pick { unit: Unit::scored(need, score), cause: cause.or(pick.cause) };
        }
    }
}

pub fn picks(records: &Records) -> Vec<Pick> {
    let mut picks = Picks(vec![Pick::default(); records.count]);
    let Some(last) = records.count.checked_sub(1) else {
        return picks.0;
    };
    picks.raise(0, Need::Wanted, ENDS, None);
    picks.raise(last, Need::Wanted, ENDS, None);
    let signal = Signal::of(records);
    for (field, column) in records.columns().iter().enumerate() {
        if column.constant().is_some() && column.count() == records.count {
            continue;
        }
        rarities(records, field, column, &mut picks);
        match signal {
            Some(Signal::Series { time }) if time != Some(field) => {
                turns(records, field, &mut picks);
            }
            _ if column.measure().is_some() => outliers(records, field, column, &mut picks),
            _ => alarms(records, field, signal, &mut picks),
        }
    }
    match signal {
        Some(Signal::Ranked { field, least_first }) => {
            best(records, field, least_first, &mut picks)
        }
        Some(Signal::Series { .. }) => {
            for point in 1..WAYPOINTS {
                picks.raise(point * last / WAYPOINTS, Need::Wanted, SPREAD, None);
            }
        }
        Some(Signal::Log { message }) => {
            let mut kinds = Tally::default();
            for (row, text) in records.values(message) {
                if kinds.add(shape::of(text)) == 0 {
                    picks.raise(row, Need::Essential, WARNING, Some(message));
                }
            }
        }
        None => {}
    }
    picks.0
}

#[derive(Default)]
struct Tally(HashMap<u64, usize>);

impl Tally {
    /// Counts one of a kind, and says how many came before it.
    fn add(&mut self, kind: u64) -> usize {
        let count = self.0.entry(kind).or_default();
        *count += 1;
        *count - 1
    }
}

/// The tenth record with some trait tells less than the first with another.
fn worn(score: f32, earlier: usize) -> f32 {
    score - (1.0 + earlier as f32).ln()
}

fn rarities(records: &Records, field: usize, column: &Column<usize>, picks: &mut Picks) {
    let is_rare_field = column.count() * RARE_FIELD <= records.count;
    let rare: Vec<&str> = column.rare().map(|(value, _)| &*value.text).collect();
    for (_, &row) in column.rare() {
        picks.raise(row, Need::Wanted, ODD, Some(field));
    }
    if is_rare_field || !rare.is_empty() {
        let odd = records.values(field).filter(|(_, value)| is_rare_field || rare.contains(value));
        for (earlier, (row, _)) in odd.enumerate() {
            picks.raise(row, Need::Wanted, worn(ODD - 1.0, earlier), Some(field));
        }
    }
}

fn alarms(records: &Records, field: usize, signal: Option<Signal>, picks: &mut Picks) {
    let holds_errors = matches!(&*records.noun(field), "error" | "errors" | "err" | "exception");
    let severity = |value: &str| match value {
        "" | "null" | "false" | "0" | "[]" | "{}" | "-" | "<none>" => Severity::Routine,
        _ if holds_errors => Severity::Error,
        // A word deep in a long text says little about the record.
        _ => severity::of(&value[..value.floor_char_boundary(200)]),
    };
    let mut kinds = Tally::default();
    for (row, value) in records.values(field) {
        let (need, score) = match (severity(value), signal) {
            (Severity::Routine, _) => continue,
            (Severity::Warning, _) => (Need::Wanted, WARNING),
            (_, Some(Signal::Log { .. })) => (Need::Essential, ERROR),
            _ => (Need::Wanted, ERROR),
        };
        picks.raise(row, need, worn(score, kinds.add(shape::of(value))), Some(field));
    }
}

fn outliers(records: &Records, field: usize, column: &Column<usize>, picks: &mut Picks) {
    let Some(numbers) = column.measure().filter(|_| records.noun(field) != "id") else {
        return;
    };
    let spread = numbers.spread();
    let distances = records.values(field).filter_map(|(row, value)| {
        Some((row, spread.distance(numbers.read(value)?))).filter(|it| it.1 > 2.0)
    });
    stand_out(distances.collect(), field, picks);
}

/// Raises rows by how many deviations they lie from the rest.
fn stand_out(mut distances: Vec<(usize, f64)>, field: usize, picks: &mut Picks) {
    distances.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (earlier, (row, distance)) in distances.into_iter().enumerate() {
        let need = if distance > OUTLYING { Need::Wanted } else { Need::Spare };
        picks.raise(row, need, worn((distance as f32).min(ODD), earlier), Some(field));
    }
}

fn numbers(records: &Records, field: usize) -> Vec<(usize, f64)> {
    records.values(field).filter_map(|(row, value)| Some((row, number(value)?))).collect()
}

fn turns(records: &Records, field: usize, picks: &mut Picks) {
    let points = numbers(records, field);
    let by_value = |a: &&(usize, f64), b: &&(usize, f64)| a.1.total_cmp(&b.1);
    for (row, _) in points.iter().min_by(by_value).into_iter().chain(points.iter().max_by(by_value))
    {
        picks.raise(*row, Need::Wanted, ENDS, Some(field));
    }
    let values: Vec<f64> = points.iter().map(|point| point.1).collect();
    let turns = series::turns(&values).into_iter().map(|(at, distance)| (points[at].0, distance));
    stand_out(turns.collect(), field, picks);
}

fn best(records: &Records, field: usize, least_first: bool, picks: &mut Picks) {
    let mut results = numbers(records, field);
    results.sort_by(|a, b| if least_first { a.1.total_cmp(&b.1) } else { b.1.total_cmp(&a.1) });
    for (place, &(row, _)) in results.iter().enumerate() {
        let need = match TOP.iter().position(|&top| place < top) {
            Some(0) => Need::Essential,
            Some(_) => Need::Wanted,
            None => Need::Spare,
        };
        picks.raise(row, need, SUMMARY * (1.0 - place as f32 / results.len() as f32), Some(field));
    }
}
