//! Lines up like objects field by field, in one key order that suits them all.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::cells::Cells;
use super::syntax::FieldKind;
use super::tape::Value;

/// Objects with more keys between them are maps, not records.
const KEY_LIMIT: usize = 256;
/// A grid has at most this many cells for each value in it, so that its size is linear.
const SPARSENESS: usize = 16;
/// One of more cells than this also has no more cells than half its bytes, so that it stays small.
const MANY_CELLS: usize = 1 << 18;
/// Objects inside the rows are spread into fields down to this depth.
const NESTING: usize = 6;

/// A key of the rows, or of an object that most rows have.
pub struct Field<'a> {
    pub kind: FieldKind,
    /// The number of groups that it is inside. A group's fields follow it.
    pub depth: usize,
    pub key: &'a str,
    /// The keys of those groups and its own, joined by dots.
    pub path: String,
    pub cells: Cells<'a>,
    /// For each row, whether the row is written with this field. A leaf applies where every object
    /// above it fits. A group applies where its own object does not fit, and so is written whole.
    pub applies: Rc<[bool]>,
}

pub struct Grid<'a> {
    pub fields: Vec<Field<'a>>,
    /// For each row, whether it is an object whose keys are distinct and in the common order.
    pub fits: Rc<[bool]>,
}

impl<'a> Field<'a> {
    /// The cells of the rows that the field applies to.
    pub fn applicable_cells(&self) -> impl Iterator<Item = Option<Value<'a>>> + Clone {
        self.cells.iter().zip(&*self.applies).filter(|(_, applies)| **applies).map(|(cell, _)| cell)
    }
}

impl<'a> Grid<'a> {
    /// `None` unless most of the rows are objects that fit.
    pub fn new(rows: &Cells<'a>) -> Option<Self> {
        let Self { fields: top, fits } = Self::flat(rows)?;
        let mut fields = Vec::new();
        for field in top {
            spread(field, &mut fields);
        }
        // A key with a dot in it can spell the path of another field.
        let mut paths = HashSet::default();
        let is_clear = fields.iter().all(|field| field.depth == 0)
            || fields.iter().all(|field| paths.insert(&field.path));
        is_clear.then_some(Self { fields, fits })
    }

    fn flat(rows: &Cells<'a>) -> Option<Self> {
        let mut fits: Vec<bool> =
            rows.iter().map(|row| row.is_some_and(Value::is_object)).collect();
        let enough = |fits: &[bool]| count(fits) * 2 > rows.len();
        if !enough(&fits) {
            return None;
        }
        let size: usize = rows.values().map(|row| row.descendants().len()).sum();
        let bytes: usize = rows.values().map(|row| row.bytes().len()).sum();
        let most_cells = (SPARSENESS * size).min(MANY_CELLS.max(bytes / 2));
        let mut columns: Vec<Column> = Vec::new();
        let mut known: HashMap<&str, usize> = HashMap::default();
        for (row, object) in rows.iter().enumerate() {
            let mut previous = None;
            for member in object.filter(|row| row.is_object()).into_iter().flat_map(Value::members)
            {
                let (key, likely) = (member.key(), previous.map_or(0, |previous| previous + 1));
                let at = match columns.get(likely) {
                    Some(column) if column.key == key => likely,
                    _ => *known.entry(key).or_insert(columns.len()),
                };
                if at == columns.len() {
                    if at == KEY_LIMIT || at * rows.len() > most_cells {
                        return None;
                    }
                    columns.push(Column { key, cells: rows.blank(), before: Vec::new() });
                }
                let Column { cells, before, .. } = &mut columns[at];
                fits[row] &= cells.get(row).is_none();
                cells.set(row, Some(member));
                if let Some(previous) = previous.replace(at).filter(|it| !before.contains(it)) {
                    before.push(previous);
                }
            }
        }
        if columns.iter().enumerate().any(|(at, it)| it.before.iter().any(|&other| other >= at)) {
            columns = ordered(columns);
            for (row, fits) in fits.iter_mut().enumerate() {
                let cells = columns.iter().filter_map(|column| column.cells.get(row));
                *fits &= cells.is_sorted_by_key(|cell| cell.id());
            }
        }
        for row in (0..rows.len()).filter(|&row| !fits[row]) {
            columns.iter_mut().for_each(|column| column.cells.set(row, None));
        }
        columns.retain(|column| column.cells.values().next().is_some());
        let fits: Rc<[bool]> = fits.into();
        let field = |Column { key, cells, .. }: Column<'a>| {
            let (path, applies) = (key.to_owned(), fits.clone());
            Field { kind: FieldKind::Leaf, depth: 0, key, path, cells, applies }
        };
        let fields: Vec<Field> = columns.into_iter().map(field).collect();
        (enough(&fits) && !fields.is_empty()).then_some(Self { fields, fits })
    }
}

struct Column<'a> {
    key: &'a str,
    cells: Cells<'a>,
    /// The columns seen straight before it.
    before: Vec<usize>,
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

/// Puts each column after those seen before it. Where rows disagree, the first seen wins.
fn ordered(columns: Vec<Column>) -> Vec<Column> {
    let mut waiting: Vec<Option<Column>> = columns.into_iter().map(Some).collect();
    let next = || {
        let is_ready = |column: &Option<Column>| {
            column.as_ref().is_some_and(|it| it.before.iter().all(|&at| waiting[at].is_none()))
        };
        let ready = waiting.iter().position(is_ready);
        let at = ready.or_else(|| waiting.iter().position(Option::is_some))?;
        waiting[at].take()
    };
    std::iter::from_fn(next).collect()
}

/// Adds the field, as a group with fields of its own if it holds like objects that differ.
fn spread<'a>(field: Field<'a>, fields: &mut Vec<Field<'a>>) {
    let may_spread = field.depth < NESTING
        && fields.len() < KEY_LIMIT
        && field.cells.values().any(|cell| cell.is_container());
    let grouped = |kind| Some((kind, inner(&field, kind)?));
    let found =
        may_spread.then(|| grouped(FieldKind::Object).or_else(|| grouped(FieldKind::LoneItem)));
    let Some((kind, inner)) = found.flatten() else {
        return fields.push(field);
    };
    let applies = field.applies.iter().zip(&*inner.fits).map(|(own, fits)| own & !fits).collect();
    let (depth, path) = (field.depth + 1, field.path.clone());
    fields.push(Field { kind, applies, ..field });
    for member in inner.fields {
        spread(Field { depth, path: format!("{path}.{}", member.key), ..member }, fields);
    }
}

/// The grid of the objects that the field's cells are, or hold as their only item.
fn inner<'a>(field: &Field<'a>, kind: FieldKind) -> Option<Grid<'a>> {
    let object = |cell: Value<'a>| match kind {
        FieldKind::LoneItem if cell.is_object() || cell.members().nth(1).is_some() => None,
        FieldKind::LoneItem => cell.members().next().filter(|item| item.is_object()),
        _ => cell.is_object().then_some(cell),
    };
    let objects = field.cells.map(object);
    let mut texts = objects.values().map(|object| object.text());
    let first = texts.next()?;
    let is_dense = |grid: &Grid| {
        let filled = grid.fields.iter().flat_map(|field| field.cells.values()).count();
        filled * 5 >= grid.fields.len() * count(&grid.fits) * 2
    };
    texts.any(|text| text != first).then(|| Grid::flat(&objects))?.filter(is_dense)
}
