//! Lines up like objects field by field, in one key order that suits them all.

use foldhash::{HashMap, HashSet};

use super::tape::Value;

/// Objects with more keys between them are maps, not records.
const KEY_LIMIT: usize = 256;
/// A grid has at most this many cells for each value in it, so that its size is linear.
const SPARSENESS: usize = 16;
/// Objects inside the rows are spread into fields down to this depth.
const NESTING: usize = 5;

/// A key of the rows, or of an object that every row has.
pub struct Field<'a> {
    /// The keys of the objects that it is inside.
    pub groups: Vec<&'a str>,
    pub key: &'a str,
    /// Those keys and its own, joined by dots.
    pub path: String,
    /// One for each row that fits.
    pub cells: Vec<Option<Value<'a>>>,
}

pub struct Grid<'a> {
    pub fields: Vec<Field<'a>>,
    /// For each row, whether it is an object whose keys are distinct and in the common order.
    pub fits: Vec<bool>,
}

impl<'a> Grid<'a> {
    /// `None` unless most of the rows are objects that fit.
    pub fn new(rows: &[Value<'a>]) -> Option<Self> {
        let Self { fields: top, fits } = Self::flat(rows)?;
        let mut fields = Vec::new();
        for field in top {
            spread(field, &mut fields);
        }
        // A key with a dot in it can spell the path of another field.
        let mut paths = HashSet::default();
        let is_clear = fields.iter().all(|field| field.groups.is_empty())
            || fields.iter().all(|field| paths.insert(&field.path));
        (is_clear && !fields.is_empty()).then_some(Self { fields, fits })
    }

    fn flat(rows: &[Value<'a>]) -> Option<Self> {
        let mut fits: Vec<bool> = rows.iter().map(|row| row.is_object()).collect();
        let enough =
            |fits: &[bool]| fits.iter().filter(|&&fits| fits).count() * 4 >= rows.len() * 3;
        if !enough(&fits) {
            return None;
        }
        let room = SPARSENESS * rows.iter().map(|row| row.descendants().len()).sum::<usize>();
        let mut fields: Vec<Field> = Vec::new();
        let mut known: HashMap<&str, usize> = HashMap::default();
        // For each field, the fields seen straight before it.
        let mut before: Vec<Vec<usize>> = Vec::new();
        for (row, object) in rows.iter().enumerate().filter(|(_, row)| row.is_object()) {
            let mut previous = None;
            for member in object.members() {
                let (key, likely) = (member.key(), previous.map_or(0, |previous| previous + 1));
                let at = match fields.get(likely) {
                    Some(field) if field.key == key => likely,
                    _ => *known.entry(key).or_insert(fields.len()),
                };
                if at == fields.len() {
                    if at == KEY_LIMIT || at * rows.len() > room {
                        return None;
                    }
                    let cells = vec![None; rows.len()];
                    fields.push(Field { groups: Vec::new(), key, path: key.to_owned(), cells });
                    before.push(Vec::new());
                }
                fits[row] &= fields[at].cells[row].replace(member).is_none();
                if let Some(previous) = previous.replace(at).filter(|it| !before[at].contains(it)) {
                    before[at].push(previous);
                }
            }
        }
        if before.iter().enumerate().any(|(at, before)| before.iter().any(|&other| other >= at)) {
            fields = ordered(fields, &before);
            for (row, fits) in fits.iter_mut().enumerate() {
                let cells = fields.iter().filter_map(|field| field.cells[row]);
                *fits &= cells.is_sorted_by_key(|cell| cell.source().start);
            }
        }
        if fits.contains(&false) {
            for field in &mut fields {
                let mut fits = fits.iter();
                field.cells.retain(|_| fits.next() == Some(&true));
            }
        }
        enough(&fits).then_some(Self { fields, fits })
    }
}

/// Puts each field after those seen before it. Where rows disagree, the first seen wins.
fn ordered<'a>(fields: Vec<Field<'a>>, before: &[Vec<usize>]) -> Vec<Field<'a>> {
    let mut waiting: Vec<Option<Field>> = fields.into_iter().map(Some).collect();
    let next = || {
        let mut left = (0..before.len()).filter(|&at| waiting[at].is_some());
        let first = left.clone().next()?;
        let ready = left.find(|&at| before[at].iter().all(|&other| waiting[other].is_none()));
        waiting[ready.unwrap_or(first)].take()
    };
    std::iter::from_fn(next).collect()
}

/// Adds the field, or its own fields if it holds like objects that are not all the same.
fn spread<'a>(field: Field<'a>, fields: &mut Vec<Field<'a>>) {
    let may_spread = field.groups.len() < NESTING && fields.len() < KEY_LIMIT;
    let objects: Option<Vec<Value>> =
        field.cells.iter().map(|cell| cell.filter(|cell| may_spread && cell.is_object())).collect();
    let is_dense = |grid: &Grid| {
        let filled = grid.fields.iter().flat_map(|field| &field.cells).flatten().count();
        filled > 0 && filled * 5 >= grid.fields.len() * grid.fits.len() * 2
    };
    let inner = objects
        .filter(|objects| objects.iter().any(|object| object.text() != objects[0].text()))
        .and_then(|objects| Grid::flat(&objects))
        .filter(|grid| !grid.fits.contains(&false) && is_dense(grid));
    let Some(inner) = inner else {
        return fields.push(field);
    };
    for mut member in inner.fields {
        member.groups = [&field.groups[..], &[field.key]].concat();
        member.path = format!("{}.{}", field.path, member.key);
        spread(member, fields);
    }
}
