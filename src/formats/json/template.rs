//! Finds the fields that are made of other fields of their row, as most URLs are.

use super::grid::Field;
use super::syntax::{is_bare_key, is_naming};

/// A shorter value may be inside another by chance.
const SHORTEST_SOURCE: usize = 3;
/// A copy of a shorter value is no longer than a reference to it.
const SHORTEST_COPY: usize = 16;
/// Longer strings are text, not addresses.
const LONGEST: usize = 500;

pub enum Piece<'a> {
    Text(&'a str),
    /// The value of a field of the same row, by its index.
    Field(usize),
}

pub struct Template<'a>(pub Vec<Piece<'a>>);

impl<'a> Template<'a> {
    /// The template that the first value of field `target` suggests. It draws only on `sources`
    /// that are shorter there, or as long and earlier, so that templates never form a cycle.
    pub fn guess(fields: &[Field<'a>], target: usize, sources: &[usize]) -> Option<Self> {
        let model = fields[target].cells[0]?.string()?;
        if !(SHORTEST_COPY..=LONGEST).contains(&model.len())
            || model.contains(['`', '\\'])
            || model.contains("${")
        {
            return None;
        }
        let may_split = model.contains('/') && !is_naming(fields[target].key);
        let mut parts: Vec<(&str, usize)> = (sources.iter())
            .filter_map(|&at| Some((fields[at].cells[0]?.content(), at)))
            .filter(|&(part, at)| (part.len(), at) < (model.len(), target))
            .filter(|&(part, _)| may_split || part == model)
            .collect();
        parts.sort_by_key(|&(part, _)| std::cmp::Reverse(part.len()));
        let last = fields[target].cells.len() - 1;
        // A part that is right by chance for the first row is seldom right for the last too.
        parts.retain(|&(part, at)| {
            let holds = |(whole, part): (super::Value, super::Value)| {
                whole.content().contains(part.content())
            };
            model.contains(part)
                && fields[target].cells[last].zip(fields[at].cells[last]).is_none_or(holds)
        });
        let mut pieces = Vec::new();
        split(model, &parts, &mut pieces);
        pieces.iter().any(|piece| matches!(piece, Piece::Field(_))).then_some(Self(pieces))
    }

    /// Whether the template gives field `target` of this row.
    pub fn holds(&self, fields: &[Field], target: usize, row: usize) -> bool {
        let rest = fields[target].cells[row].and_then(|cell| cell.string());
        let strip = |rest: &'_ str, piece: &Piece| {
            let part = match *piece {
                Piece::Text(text) => text,
                Piece::Field(at) => {
                    fields[at].cells[row].filter(|cell| !cell.is_container())?.content()
                }
            };
            rest.starts_with(part).then_some(part.len())
        };
        let end = rest.and_then(|whole| {
            self.0.iter().try_fold(whole, |rest, piece| Some(&rest[strip(rest, piece)?..]))
        });
        end == Some("")
    }
}

/// Whether a template may draw on this field.
pub fn is_source(field: &Field) -> bool {
    let is_telling = |cell: super::Value| {
        !cell.is_container()
            && cell.content().len() >= SHORTEST_SOURCE
            && !matches!(cell.text(), "null" | "true" | "false")
    };
    field.cells[0].is_some_and(is_telling) && is_bare_key(&field.path)
}

/// Cuts the text at each place where a part stands as whole words, longest part first.
fn split<'a>(mut text: &'a str, parts: &[(&str, usize)], pieces: &mut Vec<Piece<'a>>) {
    let Some((&(part, field), shorter)) = parts.split_first() else {
        return pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    };
    while let Some((at, _)) = text.match_indices(part).find(|&(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    }) {
        split(&text[..at], shorter, pieces);
        pieces.push(Piece::Field(field));
        text = &text[at + part.len()..];
    }
    split(text, shorter, pieces);
}
