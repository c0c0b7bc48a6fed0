//! Sees the members of an array or a map as records.

use std::collections::BTreeMap;

use super::cells::Cells;
use super::grid::Grid;
use super::syntax::{FieldKind, LONGEST_TUPLE, spaced};
use super::table::is_bulky;
use super::tape::Value;
use crate::judge::records::{self, Records};
use crate::signals::shape;

/// An object with fewer members is a structure, not a map.
const SMALLEST_MAP: usize = 9;

/// The values of a collection's fields.
pub struct Collection<'a> {
    names: Vec<String>,
    /// One for each field.
    pub cells: Vec<Cells<'a>>,
}

impl<'a> Collection<'a> {
    /// `rows` are members of `container`. `None` if they are not alike.
    pub fn new(container: Value, rows: &Cells<'a>) -> Option<Self> {
        if rows.len() < if container.is_object() { SMALLEST_MAP } else { 2 } {
            return None;
        }
        if let Some(grid) = Grid::new(rows) {
            let leaves = grid.fields.into_iter().filter(|field| field.kind == FieldKind::Leaf);
            let (names, cells) = leaves.map(|field| (field.path, field.cells)).unzip();
            return Some(Self { names, cells });
        }
        if rows.values().all(|row| !row.is_container()) {
            return Some(Self { names: vec![String::new()], cells: vec![rows.clone()] });
        }
        let width = rows.get(0)?.members().take(LONGEST_TUPLE + 1).count();
        let is_tuple = |row: Value| row.is_array() && row.members().count() == width;
        ((1..=LONGEST_TUPLE).contains(&width) && rows.values().all(is_tuple)).then(|| Self {
            names: (0..width).map(|at| format!("[{at}]")).collect(),
            cells: (0..width).map(|at| rows.map(|row| row.members().nth(at))).collect(),
        })
    }

    /// The collection of just the rows that [`records::sample`] names.
    pub fn sample(container: Value<'a>, rows: &Cells<'a>) -> Option<Self> {
        let sample = records::sample(rows.len()).map(|row| rows.get(row));
        Self::new(container, &Cells::new(container, sample))
    }

    pub fn field(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Whether some field holds containers, which [`Self::records`] leaves out.
    pub fn has_bulky_cells(&self) -> bool {
        self.cells.iter().flat_map(Cells::values).any(is_bulky)
    }

    /// The rows whose containers differ from those of the row before in more than their numbers,
    /// each with the first value that does.
    pub fn rewordings(&self) -> BTreeMap<usize, Value<'a>> {
        let strings = |cell: Value<'a>| cell.descendants().filter(|inner| inner.string().is_some());
        let rewording = |before: Value<'a>, cell: Value<'a>| {
            let differs = |(own, other): &(Value, Value)| {
                own.text() != other.text() && shape::of(own.text()) != shape::of(other.text())
            };
            let changed = strings(cell).zip(strings(before)).find(differs).map(|(own, _)| own);
            changed.or_else(|| (strings(cell).count() != strings(before).count()).then_some(cell))
        };
        let mut found = BTreeMap::new();
        for cells in self.cells.iter().filter(|cells| cells.values().any(is_bulky)) {
            let pairs = (1..).zip(cells.iter().zip(cells.iter().skip(1)));
            found.extend(
                pairs.filter_map(|(row, (before, cell))| Some((row, rewording(before?, cell?)?))),
            );
        }
        found
    }

    pub fn records(&self) -> Records<'_> {
        // A container is left to be judged by its own members, unless it is empty or tiny.
        let cell = move |row: usize, field: usize| {
            self.cells[field].get(row).filter(|cell| !is_bulky(*cell)).map(Value::content)
        };
        Records::new(self.names.clone(), self.cells[0].len(), cell).worded_by(spaced)
    }
}
