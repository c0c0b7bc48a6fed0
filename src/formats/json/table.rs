//! Decides how a grid is shown: which fields are columns, and which have a default.

use super::grid::{Field, Grid};
use super::syntax;
use super::tape::Value;
use super::template::{self, Template};

/// A reader loses count along a wider row, so the cells after these carry their labels.
const COLUMN_LIMIT: usize = 10;
/// About the tokens of a table's fixed words.
const FRAME_COST: usize = 8;
/// A container of more bytes would push the columns after it out of sight.
const BULKY: usize = 80;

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
    /// Whether rows label the field by its key alone, not its path.
    pub is_short: bool,
}

pub struct Table<'a> {
    pub grid: Grid<'a>,
    /// One for each field.
    pub roles: Vec<Role<'a>>,
}

impl<'a> Table<'a> {
    /// `None` unless a table is shorter than the rows written out.
    pub fn new(rows: &[Value<'a>]) -> Option<Self> {
        if rows.len() < 2 {
            return None;
        }
        let grid = Grid::new(rows)?;
        let fields = &grid.fields;
        let count = fields[0].cells.len();
        let commonest: Vec<_> = fields.iter().map(|field| majority(&field.cells)).collect();
        let sources: Vec<usize> = (0..fields.len())
            .filter(|&at| commonest[at].1 < count && template::is_source(&fields[at]))
            .collect();
        let (mut roles, mut columns) = (Vec::new(), 0);
        let (mut saved, mut spent, mut listing) = (0, FRAME_COST, 0);
        for (at, field) in fields.iter().enumerate() {
            let label = cost(field.key) + 1;
            let may_be_column =
                columns < COLUMN_LIMIT && !field.cells.iter().flatten().any(|cell| is_bulky(*cell));
            let (fallback, covered) = fallback(fields, at, commonest[at], &sources);
            let each = match fallback {
                Fallback::Absent => 1,
                Fallback::Value(value) => cost(value.text()),
                Fallback::Template(_) => field.cells[0].map_or(1, |cell| cost(cell.text())),
            };
            let pays = covered * 2 > count
                && (!may_be_column
                    || covered * 3 >= count * 2 && covered * each > (count - covered) * label);
            let fallback = if pays { fallback } else { Fallback::Absent };
            let is_column = may_be_column && !pays;
            let present = field.cells.iter().flatten().count();
            if is_column {
                columns += 1;
                saved += present * label;
                spent += label + count - present;
            } else if !matches!(fallback, Fallback::Absent) {
                saved += covered * (label + each);
                spent += each + (count - present) * label;
            }
            listing += label;
            roles.push(Role { fallback, is_column, is_short: !pays && !is_column });
        }
        // A row must show something, and a list of like rows is told apart by its first field.
        if columns == 0 {
            roles[0] = Role { fallback: Fallback::Absent, is_column: true, is_short: false };
        }
        if roles.iter().any(|role| role.is_short) {
            let labels = syntax::labels(fields.iter().map(|field| (&*field.path, field.key)));
            for (at, role) in roles.iter_mut().enumerate() {
                role.is_short &= labels[fields[at].key] == Some(at);
            }
        }
        let table = Self { grid, roles };
        (saved > spent + if table.has_defaults() { listing } else { 0 }).then_some(table)
    }

    /// Whether the names of the columns are not enough to describe a row.
    pub fn has_defaults(&self) -> bool {
        self.fields().any(|(field, role)| !role.is_column || !field.groups.is_empty())
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Field<'a>, &Role<'a>)> {
        self.grid.fields.iter().zip(&self.roles)
    }

    /// Whether this row has to give the field by its label.
    pub fn overrides(&self, at: usize, row: usize) -> bool {
        let cell = self.grid.fields[at].cells[row];
        match &self.roles[at] {
            Role { is_column: true, .. } => false,
            Role { fallback: Fallback::Absent, .. } => cell.is_some(),
            Role { fallback: Fallback::Value(value), .. } => {
                cell.map(Value::text) != Some(value.text())
            }
            Role { fallback: Fallback::Template(template), .. } => {
                !template.holds(&self.grid.fields, at, row)
            }
        }
    }
}

/// The fallback that suits most rows, and how many it suits.
fn fallback<'a>(
    fields: &[Field<'a>],
    at: usize,
    (commonest, covered): (Option<Value<'a>>, usize),
    sources: &[usize],
) -> (Fallback<'a>, usize) {
    let count = fields[at].cells.len();
    if covered < count
        && let Some(template) = Template::guess(fields, at, sources)
    {
        let held = (0..count).filter(|&row| template.holds(fields, at, row)).count();
        if held > covered {
            return (Fallback::Template(template), held);
        }
    }
    (commonest.map_or(Fallback::Absent, Fallback::Value), covered)
}

/// The cell that more than half of the rows have, if there is one, and its count (Boyer-Moore).
fn majority<'a>(cells: &[Option<Value<'a>>]) -> (Option<Value<'a>>, usize) {
    let same = |a: Option<Value>, b: Option<Value>| a.map(Value::text) == b.map(Value::text);
    let (mut leader, mut lead) = (None, 0);
    for &cell in cells {
        if lead == 0 {
            leader = cell;
        }
        lead += if same(cell, leader) { 1 } else { -1 };
    }
    (leader, cells.iter().filter(|&&cell| same(cell, leader)).count())
}

fn is_bulky(cell: Value) -> bool {
    cell.is_container() && cell.text().len() > BULKY
}

/// A rough count of tokens: a real one would take longer than all the rest.
fn cost(text: &str) -> usize {
    1 + text.len() / 6
}
