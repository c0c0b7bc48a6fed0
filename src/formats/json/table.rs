//! Decides how a grid is shown: which fields are columns, and which have a default.

use super::cells::Cells;
use super::grid::{Field, Grid};
use super::syntax::{self, FieldKind};
use super::tape::Value;
use super::template::{Guess, Model, Template};
use crate::text::Slice;

/// A reader loses count along a wider row, so the cells after these carry their labels.
const COLUMN_LIMIT: usize = 10;
/// An object with no more members is a table only if they have much the same keys.
const FEW_MEMBERS: usize = 8;
/// About the tokens of a table's fixed words.
const FRAME_COST: usize = 6;
/// A container of more bytes would push the columns after it out of sight.
const BULKY: usize = 80;
/// A shorter label (`Name`, `id`) does not say what it is the name or id of.
const TELLING_LABEL: usize = 8;

/// What a field holds in a row that does not mention it.
pub enum Fallback<'a> {
    Absent,
    Value(Value<'a>),
    Template(Template<'a>),
}

pub struct Role<'a> {
    pub fallback: Fallback<'a>,
    /// Whether every row gives the field by position.
    pub is_column: bool,
    /// Where the field's label starts in its path.
    label_start: usize,
}

pub struct Table<'a> {
    pub grid: Grid<'a>,
    /// One for each field.
    pub roles: Vec<Role<'a>>,
}

/// The cell that more than half of a field's rows have, if there is one.
#[derive(Clone, Copy)]
struct Commonest<'a> {
    cell: Option<Value<'a>>,
    /// The rows that have this cell...
    covered: usize,
    /// ...of those that the field applies to.
    of: usize,
}

/// The fallback that suits most of a field's rows.
struct Candidate<'a> {
    fallback: Fallback<'a>,
    /// The rows that it suits.
    covered: usize,
    /// The tokens that it spares each of them.
    each: usize,
}

impl<'a> Table<'a> {
    /// `None` unless a table is shorter than the rows written out.
    pub fn new(rows: &Cells<'a>) -> Option<Self> {
        if rows.len() < 2 {
            return None;
        }
        let grid = Grid::new(rows)?;
        let fields = &grid.fields;
        // The members of a small object are seldom of one kind, however alike their keys.
        if !rows.get(0)?.key().is_empty() && rows.len() <= FEW_MEMBERS && !is_full(rows, &grid) {
            return None;
        }
        let commonest: Vec<_> = fields.iter().map(Commonest::of).collect();
        let model = Model::new(fields, |at| commonest[at].covered * 4 <= commonest[at].of * 3);
        let (mut roles, mut columns) = (Vec::new(), 0);
        // In tokens. `listing` is what it takes to name every field among the defaults.
        let (mut saved, mut spent, mut listing) = (0, FRAME_COST, 0);
        for (at, field) in fields.iter().enumerate() {
            let (label, count) = (cost(field.key) + 1, commonest[at].of);
            listing += label;
            if field.kind != FieldKind::Leaf {
                saved += (rows.len() - count) * label;
                roles.push(Role { fallback: Fallback::Absent, is_column: false, label_start: 0 });
                continue;
            }
            let may_be_column = columns < COLUMN_LIMIT && !field.cells.values().any(is_bulky);
            let Candidate { fallback, covered, each } = Candidate::new(&model, at, commonest[at]);
            let pays = covered * 2 > count
                && (!may_be_column
                    || covered * 3 >= count * 2 && covered * each > (count - covered) * label);
            let fallback = if pays { fallback } else { Fallback::Absent };
            let is_column = may_be_column && !pays;
            let present = field.cells.values().count();
            if is_column {
                columns += 1;
                saved += present * label;
                spent += label + rows.len() - present;
            } else if !matches!(fallback, Fallback::Absent) {
                saved += covered * (label + each);
                spent += each + (count - present) * label;
            }
            roles.push(Role { fallback, is_column, label_start: 0 });
        }
        // A row must show something, even if all rows are the same.
        if columns == 0 {
            let first = fields.iter().position(|field| field.kind == FieldKind::Leaf)?;
            roles[first] = Role { fallback: Fallback::Absent, is_column: true, label_start: 0 };
        }
        let mut table = Self { grid, roles };
        if saved <= spent + if table.has_defaults() { listing } else { 0 } {
            return None;
        }
        table.shorten_labels();
        Some(table)
    }

    fn shorten_labels(&mut self) {
        let fields = &self.grid.fields;
        if fields.iter().all(|field| field.depth == 0) {
            return;
        }
        let labels = syntax::labels(fields.iter().map(|field| &*field.path));
        for (at, (field, role)) in fields.iter().zip(&mut self.roles).enumerate() {
            // A label that most rows have is soon learnt.
            let is_familiar = field.depth == 1
                && matches!(role.fallback, Fallback::Absent)
                && field.cells.values().count() * 2 > field.cells.len();
            let shortest = field.key.len().max(if is_familiar { 0 } else { TELLING_LABEL });
            let is_good = |label: &&str| label.len() >= shortest && labels[label] == Some(at);
            let label = syntax::endings(&field.path).find(is_good);
            role.label_start = label.map_or(0, |label| field.path.len() - label.len());
        }
    }

    /// Whether the names of the columns are not enough to describe a row.
    pub fn has_defaults(&self) -> bool {
        self.roles.iter().any(|role| !role.is_column)
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Field<'a>, &Role<'a>)> {
        self.grid.fields.iter().zip(&self.roles)
    }

    /// What a row calls the field.
    pub fn label(&self, at: usize) -> &str {
        self.grid.fields[at].path.span(self.roles[at].label_start..)
    }

    /// Whether this row has to give the field by its label.
    pub fn overrides(&self, at: usize, row: usize) -> bool {
        let (field, role) = (&self.grid.fields[at], &self.roles[at]);
        let cell = field.cells.get(row);
        !role.is_column
            && field.applies[row]
            && match &role.fallback {
                Fallback::Absent => cell.is_some() || field.kind != FieldKind::Leaf,
                Fallback::Value(value) => cell.map(Value::text) != Some(value.text()),
                Fallback::Template(template) => !template.holds(&self.grid.fields, at, row),
            }
    }
}

impl<'a> Candidate<'a> {
    fn new(model: &Model<'_, 'a>, at: usize, commonest: Commonest<'a>) -> Self {
        let Commonest { cell, covered, of } = commonest;
        if covered < of
            && let Some(Guess { template, holds_for, example }) = model.guess(at)
            && holds_for > covered
        {
            let fallback = Fallback::Template(template);
            return Self { fallback, covered: holds_for, each: cost(example) };
        }
        let fallback = cell.map_or(Fallback::Absent, Fallback::Value);
        Self { fallback, covered, each: cell.map_or(1, |value| cost(value.text())) }
    }
}

impl<'a> Commonest<'a> {
    /// Boyer and Moore's vote.
    fn of(field: &Field<'a>) -> Self {
        let same = |a: Option<Value>, b: Option<Value>| a.map(Value::text) == b.map(Value::text);
        let (mut leader, mut lead, mut of) = (None, 0, 0);
        for cell in field.applicable_cells() {
            if lead == 0 {
                leader = cell;
            }
            lead += if same(cell, leader) { 1 } else { -1 };
            of += 1;
        }
        Self {
            cell: leader,
            covered: field.applicable_cells().filter(|&cell| same(cell, leader)).count(),
            of,
        }
    }
}

/// Whether every row fits the grid, and has a third or more of its keys.
fn is_full(rows: &Cells, grid: &Grid) -> bool {
    let keys = grid.fields.iter().filter(|field| field.depth == 0).count();
    !grid.fits.contains(&false) && rows.values().all(|row| row.members().count() * 3 >= keys)
}

pub fn is_bulky(cell: Value) -> bool {
    cell.is_container() && cell.bytes().len() > BULKY
}

/// A rough count of tokens: a real one would take longer than all the rest.
fn cost(text: &str) -> usize {
    1 + text.len() / 6
}
