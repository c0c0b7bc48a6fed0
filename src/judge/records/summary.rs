//! What each field holds across all the records, such as `status paid ×31, open ×9`.

use super::{LISTED, Records, Signal};
use crate::mine::column::Column;
use crate::select::{Merit, Need, Unit};
use crate::signals::{id, time};

/// The summaries of a wider table's other fields are only offered to fill a budget.
const WANTED_SUMMARIES: usize = 8;
/// The same for a series, whose summaries are most of what is shown.
const WANTED_MEASURES: usize = 24;

pub struct Summary {
    pub field: usize,
    pub text: String,
    pub unit: Unit,
}

impl Records<'_> {
    pub fn summaries(&self) -> Vec<Summary> {
        let is_series = matches!(self.signal(), Some(Signal::Series { .. }));
        let merit = if is_series { Merit::Summary } else { Merit::Sample };
        let mut room = if is_series { WANTED_MEASURES } else { WANTED_SUMMARIES };
        let summary = |(field, column): (usize, &Column<usize>)| {
            let varies = column.constant().is_none();
            let epochs = varies.then(|| self.describe_epochs(field)).flatten();
            let has_span =
                || epochs.is_some() || column.measure().is_some() || column.holds_times();
            let is_informative = match is_series {
                // That a lone measurement never changed is all there is to know about it.
                true => varies || self.names.len() <= 2,
                false => varies && (is_listed(column) || has_span()),
            };
            let unit = if is_informative && room > 0 {
                room -= 1;
                Unit::new(Need::Wanted, merit)
            } else if is_informative || is_listed(column) {
                Unit::new(Need::Spare, Merit::Context)
            } else {
                Unit::new(Need::Spare, Merit::Routine)
            };
            let words = epochs.or_else(|| self.describe_series(field, column));
            let words = words.unwrap_or_else(|| column.describe(LISTED));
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
    fn describe_epochs(&self, field: usize) -> Option<String> {
        self.sampled()[field].is_nearly_timeline().then_some(())?;
        let times =
            || self.values(field).filter_map(|(_, value)| Some((time::epoch(value)?, value)));
        let ((date, earliest), (_, latest)) = (times().min()?, times().max()?);
        Some(format!("{earliest} ({date}) to {latest}"))
    }

    /// The range and the course of a field that a series measures.
    fn describe_series(&self, field: usize, column: &Column<usize>) -> Option<String> {
        let Signal::Series { time } = self.signal()? else { return None };
        let is_measured =
            column.constant().is_none() && time != Some(field) && !id::is_key(&self.names[field]);
        if !is_measured {
            return None;
        }
        let series = self.series()[field].as_ref()?;
        // The column would list a few values, and take long whole numbers for ids.
        let range = match is_listed(column) || column.measure().is_none() {
            true => series.range(self, field),
            false => column.describe(LISTED),
        };
        Some(range + &series.course(self, field, time))
    }
}

/// Whether the column's summary names each of its values.
fn is_listed(column: &Column<usize>) -> bool {
    column.distinct().is_some_and(|distinct| distinct <= LISTED)
}
