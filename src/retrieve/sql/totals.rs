//! Finds the rows of a table that only add up the others, and so must not be summed with them.

use anyhow::Result;

use super::amount::{Amount, Decimal};
use super::rows::EachRecord;
use crate::formats::json::Row;

/// What such a row's first cell says, in lower case.
const LABELS: [&str; 22] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "sum",
    "overall",
    "average",
    "mean",
    "gesamt",
    "summe",
    "gesamtsumme",
    "zwischensumme",
    "total général",
    "totale",
    "totaal",
    "razem",
    "итого",
    "合计",
    "总计",
    "合計",
    "합계",
];
/// A last row without a label has to be the exact sum of at least this many numbers.
const FEWEST_TERMS: usize = 5;
/// With a label it may be off by this share, as its terms may have been rounded.
const ROUNDING: f64 = 0.01;
const EXACT: f64 = 1e-9;

/// The sums of each column so far, by either decimal mark.
#[derive(Default)]
struct Sums(Vec<[Sum; 2]>);

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    terms: usize,
}

type Values = Vec<[Option<f64>; 2]>;

/// The lines on which totals start, in order.
pub fn find(each: &dyn Fn(EachRecord) -> Result<()>) -> Result<Vec<usize>> {
    let (mut totals, mut all, mut group) = (Vec::new(), Sums::default(), Sums::default());
    // Those that are totals if no row of data follows, and a first row that may add up the rest.
    let (mut closing, mut opening, mut is_first) = (Vec::new(), None, true);
    each(&mut |row| {
        let values = values(row);
        if !is_labelled(row) || values.iter().flatten().all(Option::is_none) {
            closing.clear();
            if all.are_met_by(&values, FEWEST_TERMS, EXACT) {
                closing.push(row.line);
            }
            all.add(&values);
            group.add(&values);
        } else if group.are_met_by(&values, 1, ROUNDING) || all.are_met_by(&values, 1, ROUNDING) {
            totals.push(row.line);
            group = Sums::default();
        } else if is_first {
            opening = Some((row.line, values));
        } else {
            closing.push(row.line);
        }
        is_first = false;
        Ok(())
    })?;
    let opening = opening.filter(|(_, values)| all.are_met_by(values, 1, ROUNDING));
    totals.extend(closing.into_iter().chain(opening.map(|(line, _)| line)));
    totals.sort_unstable();
    Ok(totals)
}

fn is_labelled(row: &Row) -> bool {
    let first = row.fields.iter().find_map(|field| field.value.as_deref()).unwrap_or_default();
    let label = first.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    LABELS.contains(&&*label) && !first.contains(|c: char| c.is_ascii_digit())
}

fn values(row: &Row) -> Values {
    let read = |cell: Option<&str>| {
        let amount = cell.and_then(Amount::parse);
        [Decimal::Point, Decimal::Comma].map(|decimal| Some(amount.as_ref()?.read(decimal)?.value))
    };
    row.fields.iter().map(|field| read(field.value.as_deref())).collect()
}

impl Sums {
    fn add(&mut self, values: &Values) {
        self.0.resize(self.0.len().max(values.len()), Default::default());
        for (sum, value) in self.0.iter_mut().flatten().zip(values.iter().flatten()) {
            if let Some(value) = value.filter(|value| *value != 0.0) {
                *sum = Sum { value: sum.value + value, terms: sum.terms + 1 };
            }
        }
    }

    /// Whether one of the values is its column's sum of at least so many terms.
    fn are_met_by(&self, values: &Values, terms: usize, tolerance: f64) -> bool {
        self.0.iter().flatten().zip(values.iter().flatten()).any(|(sum, value)| {
            let is_near = |value: f64| (value - sum.value).abs() < tolerance * value.abs();
            sum.terms >= terms && value.is_some_and(is_near)
        })
    }
}
