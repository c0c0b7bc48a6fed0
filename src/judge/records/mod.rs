//! Ranks and summarises records, for every format that has them: the items of a JSON array, the
//! rows of a table.
//!
//! A format offers [`Records::picks`] and [`Records::summaries`] in its draft, applies the query
//! and `--keep` with `Focus::mark`, and prints the chosen ones in its own way.

mod crowd;
mod grain;
mod labels;
mod rank;
mod row;
mod sampled;
mod series;
mod signal;
mod summary;

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::mine::column::Column;
pub use crowd::Crowd;
pub use grain::Grain;
pub use labels::is_filler;
pub use rank::Picks;
pub use row::{Field, Row};
use sampled::Direction;
pub use sampled::{Sampled, sample};
use series::Series;
pub use signal::{FEWEST, SHORTEST_SERIES, Signal};

/// A summary lists every value of a field that has no more than this many.
const LISTED: usize = 8;

type Cell<'a> = Box<dyn Fn(usize, usize) -> Option<&'a str> + 'a>;

pub struct Records<'a> {
    names: Vec<String>,
    count: usize,
    cell: Cell<'a>,
    /// Makes a value ready to be searched for alarming words.
    words: fn(&str) -> Cow<str>,
    columns: OnceCell<Vec<Column<usize>>>,
    sampled: OnceCell<Vec<Sampled<'a>>>,
    signal: OnceCell<Option<Signal>>,
    /// For each field, what it does over time, if the records are a series.
    series: OnceCell<Vec<Option<Series>>>,
}

impl<'a> Records<'a> {
    /// `cell(row, field)` gives a value without its quotes, or `None` where a record has none.
    /// A nested field's name is its dotted path. Nothing is read until it is needed.
    pub fn new(
        names: Vec<String>,
        count: usize,
        cell: impl Fn(usize, usize) -> Option<&'a str> + 'a,
    ) -> Self {
        let (columns, sampled, signal, series) = Default::default();
        Self {
            names,
            count,
            cell: Box::new(cell),
            words: |value| value.into(),
            columns,
            sampled,
            signal,
            series,
        }
    }

    /// For a format whose values have escapes, which `words` takes out.
    #[must_use]
    pub fn worded_by(self, words: fn(&str) -> Cow<str>) -> Self {
        Self { words, ..self }
    }

    /// The sign that most records can go unread, if there is one. It reads only the rows of
    /// [`sample`].
    pub fn signal(&self) -> Option<Signal> {
        *self.signal.get_or_init(|| Signal::of(self))
    }

    /// The records that have a claim to be shown before the rest.
    pub fn picks(&self) -> Picks {
        rank::picks(self)
    }

    /// Only those that have a rare value, or a number far from the rest.
    pub fn exceptions(&self) -> Picks {
        rank::exceptions(self)
    }

    /// The fields that tell one record from another, and so go with any part of it.
    pub fn labels(&self) -> Vec<usize> {
        match self.signal() {
            Some(Signal::Series { time }) => time.into_iter().collect(),
            _ => labels::labels(self.sampled()),
        }
    }

    /// The fields that sort the records into a few groups, as a status does.
    pub fn states(&self) -> Vec<usize> {
        labels::states(self.sampled())
    }

    /// The row with the latest time, where the records are a series.
    pub fn latest(&self) -> usize {
        let Some(Signal::Series { time: Some(time) }) = self.signal() else {
            return self.count - 1;
        };
        let runs_back = self.sampled()[time].direction() == Some(Direction::NewestFirst);
        if runs_back { 0 } else { self.count - 1 }
    }

    /// Each field's values in the rows of [`sample`].
    pub fn sampled(&self) -> &[Sampled<'a>] {
        let field = |(field, name): (usize, &String)| {
            Sampled::new(name, sample(self.count).map(|row| (self.cell)(row, field)))
        };
        self.sampled.get_or_init(|| self.names.iter().enumerate().map(field).collect())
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

    fn series(&self) -> &[Option<Series>] {
        self.series.get_or_init(|| (0..self.names.len()).map(|at| Series::of(self, at)).collect())
    }
}
