//! Scores and summarises records, for every format that has them: the items of a JSON array, the
//! rows of a table.
//!
//! A format offers [`Records::picks`] and [`Records::summaries`] in its draft, applies the query
//! and `--keep` with `Focus::mark`, and prints the chosen ones in its own way.

mod rank;
mod row;
mod series;
mod signal;

use std::sync::OnceLock;

use crate::mine::column::Column;
use crate::select::{Need, Unit};
pub use rank::Pick;
pub use row::{Field, Row};
use signal::Signal;
pub use signal::sample;

/// A summary lists every value of a field that has no more than this many.
const LISTED: usize = 8;
/// The summaries of a wider table's other fields are only offered to fill a budget.
const WANTED_SUMMARIES: usize = 8;

type Cell<'a> = Box<dyn Fn(usize, usize) -> Option<&'a str> + 'a>;

pub struct Records<'a> {
    names: Vec<String>,
    count: usize,
    cell: Cell<'a>,
    columns: OnceLock<Vec<Column<usize>>>,
}

impl<'a> Records<'a> {
    /// `cell(row, field)` gives a value without its quotes, or `None` where a record has none.
    /// A nested field's name is its dotted path. Nothing is read until it is needed.
    pub fn new(
        names: Vec<String>,
        count: usize,
        cell: impl Fn(usize, usize) -> Option<&'a str> + 'a,
    ) -> Self {
        Self { names, count, cell: Box::new(cell), columns: OnceLock::new() }
    }

    /// The tokens to thin the records to when there is no budget, or `None` if they show no
    /// signal and so all stay. It reads only the rows of [`sample`].
    pub fn allowance(&self) -> Option<usize> {
        Signal::of(self).map(Signal::allowance)
    }

    /// One for each record.
    pub fn picks(&self) -> Vec<Pick> {
        rank::picks(self)
    }

    /// What each field holds across all the records, such as `status paid ×31, open ×9`.
    pub fn summaries(&self) -> Vec<(String, Unit)> {
        let mut telling = 0;
        let summary = |(name, column): (&String, &Column<usize>)| {
            let is_listed = column.distinct().is_some_and(|distinct| distinct <= LISTED);
            let tells = column.constant().is_none()
                && (is_listed || column.measure().is_some() || column.holds_times());
            telling += usize::from(tells);
            let unit = match tells && telling <= WANTED_SUMMARIES {
                true => Unit::scored(Need::Wanted, rank::SUMMARY),
                false => Unit::scored(Need::Spare, if is_listed { 1.0 } else { 0.0 }),
            };
            let mut text = format!("{name} {}", column.describe(LISTED)).trim_start().to_owned();
            if column.count() < self.count {
                text += &format!(", absent ×{}", self.count - column.count());
            }
            (text, unit)
        };
        let columns = self.names.iter().zip(self.columns());
        columns.filter(|(_, column)| column.count() > 0).map(summary).collect()
    }

    /// The values of one field, each with its row.
    fn values(&self, field: usize) -> impl Iterator<Item = (usize, &'a str)> {
        (0..self.count).filter_map(move |row| Some((row, (self.cell)(row, field)?)))
    }

    fn columns(&self) -> &[Column<usize>] {
        let column = |field| {
            let mut column = Column::default();
            self.values(field).for_each(|(row, value)| column.add(value, || Some(row)));
            column
        };
        self.columns.get_or_init(|| (0..self.names.len()).map(column).collect())
    }

    /// The last word of a field's name, in lower case: `id` for `user.accountId`.
    fn noun(&self, field: usize) -> String {
        let name = self.names[field].trim_end_matches(|c: char| !c.is_alphanumeric());
        let pairs = name.char_indices().zip(name.chars().skip(1));
        let ends_word = |(_, c): (usize, char), next: char| {
            !c.is_alphanumeric() || c.is_lowercase() && next.is_uppercase()
        };
        let last = pairs.filter(|&(c, next)| ends_word(c, next)).last();
        name[last.map_or(0, |((at, c), _)| at + c.len_utf8())..].to_lowercase()
    }
}

/// A plain decimal number.
fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
