//! A long list of values, at four bytes for each.

use std::ops::Range;

use super::tape::{Tape, Value};

/// For each row, a value or none.
#[derive(Clone)]
pub struct Cells<'a> {
    tape: &'a Tape,
    ids: Ids,
}

#[derive(Clone)]
enum Ids {
    /// 0, the id of the array of all documents, stands for no value.
    Listed(Vec<u32>),
    /// The members of a container that has only scalars.
    Consecutive(Range<u32>),
}

impl<'a> Cells<'a> {
    /// Values that come from the same text as `beside`.
    pub fn new(beside: Value<'a>, cells: impl Iterator<Item = Option<Value<'a>>>) -> Self {
        let ids = cells.map(|cell| cell.map_or(0, Value::id)).collect();
        Self { tape: beside.tape, ids: Ids::Listed(ids) }
    }

    pub fn members(container: Value<'a>) -> Self {
        if container.members().all(Value::is_leaf) {
            let ids = Ids::Consecutive(container.id() + 1..container.ids().end);
            return Self { tape: container.tape, ids };
        }
        Self::new(container, container.members().map(Some))
    }

    /// As many rows, with no values yet.
    pub fn blank(&self) -> Self {
        Self { tape: self.tape, ids: Ids::Listed(vec![0; self.len()]) }
    }

    /// As many rows, each with what `inner` makes of its value.
    pub fn map(&self, inner: impl Fn(Value<'a>) -> Option<Value<'a>>) -> Self {
        Self::new(self.tape.documents(), self.iter().map(|cell| inner(cell?)))
    }

    pub fn len(&self) -> usize {
        match &self.ids {
            Ids::Listed(ids) => ids.len(),
            Ids::Consecutive(ids) => ids.len(),
        }
    }

    pub fn get(&self, row: usize) -> Option<Value<'a>> {
        let id = match &self.ids {
            Ids::Listed(ids) => ids[row],
            Ids::Consecutive(ids) => ids.start + row as u32,
        };
        (id > 0).then(|| self.tape.value(id))
    }

    /// Only for cells that began as [`Self::blank`].
    pub fn set(&mut self, row: usize, cell: Option<Value>) {
        if let Ids::Listed(ids) = &mut self.ids {
            ids[row] = cell.map_or(0, Value::id);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<Value<'a>>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The values that there are.
    pub fn values(&self) -> impl Iterator<Item = Value<'a>> + Clone {
        self.iter().flatten()
    }
}
