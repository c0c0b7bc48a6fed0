//! Hundreds of records that differ only in a name and share one state, where a few have another.
//! It needs no keyword, so it works for any tool, format and language.

use super::{FEWEST, Records};
use crate::signals::rarity;

pub struct Crowd {
    /// The words that its records share.
    pub state: String,
    pub rows: Vec<usize>,
}

impl<'a> Records<'a> {
    /// The value that nearly every sampled record has in each field, if only a name has none.
    fn usual_values(&self) -> Option<Vec<Option<&'a str>>> {
        let usual: Vec<_> = self.sampled().iter().map(|field| field.usual()).collect();
        let mut free = (0..usual.len()).filter(|&field| usual[field].is_none());
        free.next().filter(|&name| !self.sampled()[name].is_numeric())?;
        (self.count >= FEWEST && free.next().is_none()).then_some(usual)
    }

    /// Whether a sample of the records leaves it open that they are a crowd.
    pub fn may_be_crowd(&self) -> bool {
        self.usual_values().is_some()
    }

    /// With no exception, the records are a list, and the names are what it is for.
    pub fn crowd(&self) -> Option<Crowd> {
        let usual = self.usual_values()?;
        let differences = |row: usize| {
            let differs = |&(field, value): &(usize, &Option<&str>)| {
                value.is_some() && *value != (self.cell)(row, field)
            };
            usual.iter().enumerate().filter(differs).count()
        };
        let rows: Vec<usize> = (0..self.count).filter(|&row| differences(row) == 0).collect();
        let has_exception = (0..self.count).any(|row| differences(row) == 1);
        let state = usual.iter().map(|value| value.unwrap_or("…")).collect::<Vec<_>>().join(" ");
        let is_worded = state.contains(char::is_alphabetic);
        (has_exception && is_worded && rarity::is_rare(self.count - rows.len(), rows.len()))
            .then_some(Crowd { state, rows })
    }
}
