//! Sees the members of an array or a map as records.

use super::grid::Grid;
use super::syntax::Kind;
use super::tape::Value;
use crate::formats::records::{self, Records};

/// An object with fewer members is a structure, not a map.
const SMALLEST_MAP: usize = 9;
/// A longer array inside an array is a list, not a record.
const LONGEST_TUPLE: usize = 16;
/// Signals are not looked for in fewer bytes: thinning them could not pay.
const SMALLEST_THINNED: usize = 1500;
/// When records are thinned everything else stays, so it has to fit a digest: about 4,000 tokens.
const REST_LIMIT: usize = 12_000;
/// Many series or result lists share a digest of at most this many tokens.
const ALLOWANCE_LIMIT: usize = 6000;

/// The values of a collection's fields.
pub struct Collection<'a> {
    names: Vec<String>,
    /// For each field, one for each row.
    pub cells: Vec<Vec<Option<Value<'a>>>>,
}

impl<'a> Collection<'a> {
    /// `rows` are members of `container`. `None` if they are not alike.
    pub fn new(container: Value, rows: &[Value<'a>]) -> Option<Self> {
        if rows.len() < if container.is_object() { SMALLEST_MAP } else { 2 } {
            return None;
        }
        if let Some(grid) = Grid::new(rows) {
            let leaves = grid.fields.into_iter().filter(|field| field.kind == Kind::Leaf);
            let (names, cells) = leaves.map(|field| (field.path, field.cells)).unzip();
            return Some(Self { names, cells });
        }
        if rows.iter().all(|row| !row.is_container()) {
            let cells = vec![rows.iter().copied().map(Some).collect()];
            return Some(Self { names: vec![String::new()], cells });
        }
        let width = rows[0].members().take(LONGEST_TUPLE + 1).count();
        let is_tuple = |row: &Value| !row.is_object() && row.members().count() == width;
        ((1..=LONGEST_TUPLE).contains(&width) && rows.iter().all(is_tuple)).then(|| Self {
            names: (0..width).map(|at| format!("[{at}]")).collect(),
            cells: (0..width)
                .map(|at| rows.iter().map(|row| row.members().nth(at)).collect())
                .collect(),
        })
    }

    pub fn records(&self) -> Records<'_> {
        // A container is left to be judged by its own members, unless it is empty or tiny.
        let is_plain = |cell: &Value| !cell.is_container() || cell.text().len() <= 80;
        let cell = move |row: usize, field: usize| {
            self.cells[field][row].filter(is_plain).map(Value::content)
        };
        Records::new(self.names.clone(), self.cells[0].len(), cell)
    }
}

/// The tokens that a container's members may be thinned to, if they show a signal. The values of
/// a map are looked up by key, so they show none.
pub fn allowance(container: Value) -> Option<usize> {
    if container.is_object() || container.text().len() < SMALLEST_THINNED {
        return None;
    }
    let rows: Vec<Value> = container.members().collect();
    let sample: Vec<Value> = records::sample(rows.len()).map(|at| rows[at]).collect();
    let collection = Collection::new(container, &sample)?;
    collection.records().allowance()
}

/// The size of a digest with no budget, if nearly all of the document shows a signal.
pub fn document_allowance(root: Value) -> Option<usize> {
    let (mut waiting, mut rest, mut total) = (vec![root], 0, 0);
    while let Some(value) = waiting.pop() {
        if let Some(allowance) = allowance(value) {
            total += allowance;
            continue;
        }
        rest += value.key().len() + if value.is_container() { 2 } else { value.text().len() };
        waiting.extend(value.members().take(REST_LIMIT));
        if rest + waiting.len() >= REST_LIMIT {
            return None;
        }
    }
    (total > 0).then(|| total.min(ALLOWANCE_LIMIT) + rest / 3)
}
