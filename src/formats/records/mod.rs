//! Ranks and summarises records, for every format that has them: the items of a JSON array, the
//! rows of a table.
//!
//! A format offers [`Records::picks`] and [`Records::summaries`] in its draft, applies the query
//! and `--keep` with `Focus::mark`, and prints the chosen ones in its own way.

mod grain;
mod labels;
mod rank;
mod row;
mod sampled;
mod series;
mod signal;

use std::cell::OnceCell;

use crate::mine::column::Column;
use crate::select::{Merit, Need, Unit};
use crate::signals::{id, time};
pub use grain::Grain;
pub use labels::is_filler;
pub use rank::{Picks, is_odd_one_out};
pub use row::{Field, Row};
pub use sampled::{Sampled, sample};
use series::Series;
pub use signal::{FEWEST, SHORTEST_SERIES, Signal};

/// A summary lists every value of a field that has no more than this many.
const LISTED: usize = 8;
/// The summaries of a wider table's other fields are only offered to fill a budget.
const WANTED_SUMMARIES: usize = 8;
/// The same for a series, whose summaries are most of what is shown.
const WANTED_MEASURES: usize = 24;

type Cell<'a> = Box<dyn Fn(usize, usize) -> Option<&'a str> + 'a>;

pub struct Records<'a> {
    names: Vec<String>,
    count: usize,
    cell: Cell<'a>,
    columns: OnceCell<Vec<Column<usize>>>,
    sampled: OnceCell<Vec<Sampled<'a>>>,
    signal: OnceCell<Option<Signal>>,
    /// For each field, what it does over time, if the records are a series.
    series: OnceCell<Vec<Option<Series>>>,
}

/// What one field holds across all the records, such as `status paid ×31, open ×9`.
pub struct Summary {
    pub field: usize,
    pub text: String,
    pub unit: Unit,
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
        Self { names, count, cell: Box::new(cell), columns, sampled, signal, series }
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

    pub fn summaries(&self) -> Vec<Summary> {
        let (signal, mut telling) = (self.signal(), 0);
        let summary = |(field, column): (usize, &Column<usize>)| {
            let is_listed = column.distinct().is_some_and(|distinct| distinct <= LISTED);
            let varies = column.constant().is_none();
            let (mut words, mut merit) = (column.describe(LISTED), Merit::Sample);
            let mut tells =
                varies && (is_listed || column.measure().is_some() || column.holds_times());
            let epochs = varies.then(|| self.epochs(field)).flatten();
            let is_epoch = epochs.is_some();
            (words, tells) = (epochs.unwrap_or(words), tells || is_epoch);
            if let Some(Signal::Series { time }) = signal {
                let measures =
                    varies && !is_epoch && time != Some(field) && !id::is_key(&self.names[field]);
                if let Some(series) = self.series()[field].as_ref().filter(|_| measures) {
                    // A few values would be listed, and long whole numbers taken for ids.
                    if is_listed || column.measure().is_none() {
                        words = series.range(self, field);
                    }
                    words += &series.story(self, field, time);
                }
                // That a lone measurement never changed is all there is to know about it.
                (tells, merit) = (varies || self.names.len() <= 2, Merit::Summary);
            }
            telling += usize::from(tells);
            let wanted = if merit == Merit::Summary { WANTED_MEASURES } else { WANTED_SUMMARIES };
            let unit = match tells && telling <= wanted {
                true => Unit::new(Need::Wanted, merit),
                false if tells || is_listed => Unit::new(Need::Spare, Merit::Context),
                false => Unit::new(Need::Spare, Merit::Routine),
            };
            let mut text = format!("{} {words}", self.names[field]).trim_start().to_owned();
            if column.count() < self.count {
                text += &format!(", absent ×{}", self.count - column.count());
            }
            Summary { field, text, unit }
        };
        let columns = self.columns().iter().enumerate();
        columns.filter(|(_, column)| column.count() > 0).map(summary).collect()
    }

    /// The span of a field of epochs, with a date that makes them readable.
    fn epochs(&self, field: usize) -> Option<String> {
        self.sampled()[field].is_nearly_timeline().then_some(())?;
        let times =
            || self.values(field).filter_map(|(_, value)| Some((time::epoch(value)?, value)));
        let ((date, earliest), (_, latest)) = (times().min()?, times().max()?);
        Some(format!("{earliest} ({date}) to {latest}"))
    }

    /// The row with the latest time, where the records are a series.
    pub fn latest(&self) -> usize {
        let Some(Signal::Series { time: Some(time) }) = self.signal() else {
            return self.count - 1;
        };
        let runs_back = self.sampled()[time].times().is_some_and(|times| !times.is_sorted());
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
