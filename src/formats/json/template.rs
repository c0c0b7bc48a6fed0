//! Finds the fields that are made of other fields of their row, as most URLs are.

use super::grid::Field;
use super::syntax::{FieldKind, is_bare_key, is_naming};
use super::tape::Value;
use crate::text::Slice;

/// A shorter value may be inside another by chance.
const SHORTEST_SOURCE: usize = 3;
/// A copy of a shorter value is no longer than a reference to it.
const SHORTEST_COPY: usize = 16;
/// Longer strings are text, not addresses.
const LONGEST: usize = 500;

/// Templates are guessed from the fullest of this many opening rows.
const MODEL_ROWS: usize = 8;

pub enum Piece<'a> {
    Text(&'a str),
    /// The value of a field of the same row, by its index.
    Field(usize),
}

pub struct Template<'a>(pub Vec<Piece<'a>>);

/// A template for one field.
pub struct Guess<'a> {
    pub template: Template<'a>,
    /// The number of rows whose value it gives.
    pub holds_for: usize,
    /// The value that it was made from.
    pub example: &'a str,
}

/// The row that templates are guessed from. A template draws only on fields that are shorter in
/// it, or as long and earlier, so templates never form a cycle.
pub struct Model<'f, 'a> {
    fields: &'f [Field<'a>],
    row: usize,
    /// The values that templates may draw on, longest first, each with its field.
    sources: Vec<(&'a str, usize)>,
}

impl<'f, 'a> Model<'f, 'a> {
    pub fn new(fields: &'f [Field<'a>], varies: impl Fn(usize) -> bool) -> Self {
        let telling = |field: &Field<'a>, row: usize| {
            let cell = field.cells.get(row).filter(|cell| !cell.is_container())?;
            let is_keyword = matches!(cell.text(), "null" | "true" | "false");
            Some(cell.content()).filter(|text| text.len() >= SHORTEST_SOURCE && !is_keyword)
        };
        let fullness = |&row: &usize| fields.iter().filter_map(|it| telling(it, row)).count();
        let rows = 0..fields[0].cells.len().min(MODEL_ROWS);
        let row = rows.rev().max_by_key(fullness).unwrap_or(0);
        let mut sources: Vec<_> = (fields.iter().enumerate())
            .filter(|&(at, field)| {
                field.kind == FieldKind::Leaf && varies(at) && is_bare_key(&field.path)
            })
            .filter_map(|(at, field)| Some((telling(field, row)?, at)))
            .collect();
        sources.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        Self { fields, row, sources }
    }

    pub fn guess(&self, target: usize) -> Option<Guess<'a>> {
        let Field { key, cells, .. } = &self.fields[target];
        let example = cells.get(self.row)?.string()?;
        if !(SHORTEST_COPY..=LONGEST).contains(&example.len())
            || example.contains(['`', '\\'])
            || example.contains("${")
        {
            return None;
        }
        let may_split = example.contains('/') && !is_naming(key);
        // A part that is right by chance for one row is seldom right for another too.
        let other = if self.row + 1 == cells.len() { 0 } else { cells.len() - 1 };
        let contains = |(whole, part): (Value, Value)| whole.content().contains(part.content());
        let parts: Vec<_> = (self.sources.iter().copied())
            .filter(|&(part, at)| (part.len(), at) < (example.len(), target))
            .filter(|&(part, _)| if may_split { example.contains(part) } else { example == part })
            .filter(|&(_, at)| {
                !may_split
                    || cells.get(other).zip(self.fields[at].cells.get(other)).is_none_or(contains)
            })
            .collect();
        let mut template = Template(Vec::new());
        split(example, &parts, &mut template.0);
        template.0.iter().find(|piece| matches!(piece, Piece::Field(_)))?;
        let holds_for =
            (0..cells.len()).filter(|&row| template.holds(self.fields, target, row)).count();
        Some(Guess { template, holds_for, example })
    }
}

impl Template<'_> {
    /// Whether the template gives field `target` of this row.
    pub fn holds(&self, fields: &[Field], target: usize, row: usize) -> bool {
        let part = |piece: &Piece<'_>, rest: &str| match *piece {
            Piece::Text(text) => rest.starts_with(text).then_some(text.len()),
            Piece::Field(at) => {
                let text = fields[at].cells.get(row).filter(|cell| !cell.is_container())?.content();
                rest.starts_with(text).then_some(text.len())
            }
        };
        let rest = fields[target].cells.get(row).and_then(Value::string).and_then(|whole| {
            self.0.iter().try_fold(whole, |rest, piece| rest.get(part(piece, rest)?..))
        });
        rest == Some("")
    }
}

/// Cuts the text at each place where a part stands as whole words, longest part first.
fn split<'a>(mut text: &'a str, parts: &[(&str, usize)], pieces: &mut Vec<Piece<'a>>) {
    let Some((&(part, field), shorter)) = parts.split_first() else {
        return pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    };
    while let Some((at, _)) = text.match_indices(part).find(|&(at, _)| {
        !text.span(..at).ends_with(char::is_alphanumeric)
            && !text.span(at + part.len()..).starts_with(char::is_alphanumeric)
    }) {
        split(text.span(..at), shorter, pieces);
        pieces.push(Piece::Field(field));
        text = text.span(at + part.len()..);
    }
    split(text, shorter, pieces);
}
