//! The points of a numeric series that matter: its extremes, spikes and changes of level.

use std::collections::VecDeque;

use super::Records;
use super::sampled::as_number;

/// A level is the median of this many points, so that a spike of up to three is no level.
const WINDOW: usize = 7;
/// A point or a step counts when it is this many times the noise. Gaussian noise reaches 4 every
/// few thousand points.
const FAR: f64 = 5.0;
/// The noise is measured on this many steps.
const MEASURED: usize = 4096;
/// The most changes that are kept...
const KEPT: usize = 100;
/// ...and that a summary names.
const NAMED: usize = 3;

/// All places are rows.
pub struct Series {
    pub lowest: usize,
    pub highest: usize,
    /// The largest first.
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub row: usize,
    /// Whether the series stays at a new level from this row on. If not, the row is a spike.
    pub lasts: bool,
    /// In multiples of the noise.
    size: f64,
}

impl Series {
    /// `None` if the field holds no number.
    pub fn of(records: &Records, field: usize) -> Option<Self> {
        let at = |row| (records.cell)(row, field).and_then(as_number);
        let first = (0..records.count).find(|&row| at(row).is_some())?;
        // A gap repeats the number before it, and so is never a change or the first at an extreme.
        let carry = |last: &mut f64, row| {
            *last = at(row).unwrap_or(*last);
            Some(*last)
        };
        let values: Vec<f64> = (first..records.count).scan(0.0, carry).collect();
        let mut changes = changes(&values);
        changes.iter_mut().for_each(|change| change.row += first);
        changes.retain(|change| at(change.row).is_some());
        let points = || (first..records.count).zip(&values);
        let (lowest, _) = points().min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let (highest, _) = points().min_by(|(_, a), (_, b)| b.total_cmp(a))?;
        Some(Self { lowest, highest, changes })
    }

    /// The lowest and the highest value as they are spelled, and how many are no numbers.
    pub fn range(&self, records: &Records, field: usize) -> String {
        let [lowest, highest] =
            [self.lowest, self.highest].map(|row| (records.cell)(row, field).unwrap_or_default());
        match records.values(field).filter(|(_, value)| as_number(value).is_none()).count() {
            0 => format!("{lowest}..{highest}"),
            others => format!("{lowest}..{highest}, other ×{others}"),
        }
    }

    /// What follows the range in a summary: the ends, when it peaked, and the largest changes.
    pub fn course(&self, records: &Records, field: usize, time: Option<usize>) -> String {
        let value = |row| (records.cell)(row, field).unwrap_or("absent");
        let when = |row| match time.and_then(|time| (records.cell)(row, time)) {
            Some(time) => time.to_owned(),
            None => format!("#{row}"),
        };
        let latest = records.latest();
        let earliest = records.count - 1 - latest;
        let mut course = format!(", first {}, last {}", value(earliest), value(latest));
        let mut named: Vec<Change> = self.changes.iter().copied().take(NAMED).collect();
        named.sort_by_key(|change| change.row);
        let is_said =
            |row| row == 0 || row + 1 == records.count || named.iter().any(|it| it.row == row);
        if !is_said(self.highest) {
            course += &format!(", highest at {}", when(self.highest));
        }
        for Change { row, lasts, .. } in named {
            course += &match lasts {
                true => {
                    let [from, to] = if latest > 0 { [row - 1, row] } else { [row, row - 1] };
                    format!(", steps from {} to {} at {}", value(from), value(to), when(to))
                }
                false => format!(", jumps to {} at {}", value(row), when(row)),
            };
        }
        if self.changes.len() > NAMED {
            course += ", and more changes";
        }
        course
    }
}

/// The largest spikes and steps, by their index.
fn changes(values: &[f64]) -> Vec<Change> {
    if values.len() < 2 * WINDOW {
        return Vec::new();
    }
    let spaced = values.windows(2).step_by(values.len().div_ceil(MEASURED));
    let mut steps: Vec<f64> = spaced.map(|pair| pair[1] - pair[0]).collect();
    let slope = median(&mut steps);
    steps.iter_mut().for_each(|step| *step = (*step - slope).abs());
    // Where most steps are equal, their mean gives the scale.
    let total: f64 = values.windows(2).map(|pair| (pair[1] - pair[0] - slope).abs()).sum();
    let noise = median(&mut steps).max(total / values.len() as f64 * 0.8);
    if noise <= 0.0 {
        return Vec::new();
    }
    // The median step is off by the noise, which adds up over a window. The ordinary ones' mean is not.
    let all = values.windows(2).map(|pair| pair[1] - pair[0]);
    let ordinary = all.filter(|step| (step - slope).abs() <= FAR * noise);
    let climb = ordinary.clone().sum::<f64>() / ordinary.count().max(1) as f64;
    let mut changes = Vec::new();
    let mut note = |change: Change| {
        changes.push(change);
        if changes.len() == 2 * KEPT {
            keep_largest(&mut changes);
        }
    };
    // A steady climb is no change, and neither is its absence.
    let size_of = |rise: f64, run: f64| rise.abs().min((rise - climb * run).abs()) / noise;
    let step = |at: usize| (values[at] - values[at - 1]).abs();
    let (mut levels, mut shift) = (VecDeque::new(), None::<Change>);
    for (row, value) in values.iter().enumerate() {
        let start = row.saturating_sub(WINDOW / 2).min(values.len() - WINDOW);
        let level = median(&mut std::array::from_fn::<_, WINDOW, _>(|at| values[start + at]));
        // Near the ends the window is not centred.
        let off_centre = row as f64 - (start + WINDOW / 2) as f64;
        let size = size_of(value - level, off_centre);
        if size > FAR {
            note(Change { row, lasts: false, size });
        }
        if off_centre != 0.0 {
            continue;
        }
        levels.push_back(level);
        let Some(earlier) = (levels.len() > WINDOW).then(|| levels.pop_front()).flatten() else {
            continue;
        };
        // One change shows in several neighbouring windows, and happened at their largest step.
        let size = size_of(level - earlier, WINDOW as f64);
        if size <= FAR {
            shift.take().into_iter().for_each(&mut note);
        } else {
            let since = shift.map_or(row + 1 - WINDOW, |_| row);
            let rows = shift.map(|shift| shift.row).into_iter().chain(since..=row);
            let row = rows.max_by(|&a, &b| step(a).total_cmp(&step(b))).unwrap_or(row);
            shift =
                Some(Change { row, lasts: true, size: shift.map_or(size, |it| it.size.max(size)) });
        }
    }
    changes.extend(shift);
    keep_largest(&mut changes);
    changes
}

fn keep_largest(changes: &mut Vec<Change>) {
    changes.sort_by(|a, b| b.size.total_cmp(&a.size));
    changes.truncate(KEPT);
}

fn median(values: &mut [f64]) -> f64 {
    let (_, middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    *middle
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(point: impl Fn(u32) -> u32) -> Vec<(usize, bool)> {
        let values: Vec<f64> = (0..60).map(|at| f64::from(point(at))).collect();
        changes(&values).iter().map(|change| (change.row, change.lasts)).collect()
    }

    #[test]
    fn a_step_and_a_spike_are_told_apart_wherever_they_are() {
        for at in 5..55 {
            let wobble = |row: u32| row * 7 % 3;
            assert_eq!(found(|row| wobble(row) + 90 * u32::from(row >= at)), [(at as usize, true)]);
            assert_eq!(
                found(|row| wobble(row) + 90 * u32::from(row == at)),
                [(at as usize, false)]
            );
        }
    }

    #[test]
    fn a_steady_climb_and_a_sawtooth_have_no_change() {
        assert_eq!(found(|row| row * 7 % 5), []);
        assert_eq!(found(|row| 100 * row + row % 2), []);
    }
}
