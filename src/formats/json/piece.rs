//! A piece of a document that is shown whole or not at all, and how a match spreads among pieces.

use std::ops::Range;

use super::Json;
use super::noise::Noise;
use super::tape::Value;
use crate::select::{Focus, Need, Unit};
use crate::text::Slice;

/// The share of a match's relevance that goes to the rest of its record. The fitter wants what
/// has 0.2 of the best, and favours what has 0.5.
const NEIGHBOUR: f32 = 0.4;

pub enum Shape {
    /// This many neighbours, from the piece's value on.
    Whole(usize),
    /// A container or a string, shown with those of its pieces that are kept. They come in
    /// document order, after its summaries.
    Open(Vec<usize>),
    /// Bytes of an open string's content.
    Part(Range<usize>),
    /// What one field holds in all the members of an open container.
    Summary(String),
    /// A value that carries a text, which is shown after the document.
    Apart,
}

pub struct Piece<'a> {
    pub value: Value<'a>,
    pub shape: Shape,
    /// The open record or other container that it is nearest inside, or itself if it is a record.
    pub record: usize,
    /// Whether it is a record or inside one, and so likely to be shown in a table.
    pub is_tabular: bool,
}

impl<'a> Piece<'a> {
    /// How many members of its container the piece stands for.
    pub fn count(&self) -> usize {
        if let Shape::Whole(count) = self.shape { count } else { 1 }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.shape, Shape::Open(_))
    }

    pub fn values(&self) -> impl Iterator<Item = Value<'a>> {
        let next = |value: &Value<'a>| Some(value.tape.value(value.ids().end));
        (0..self.count()).scan(None, move |last: &mut Option<Value<'a>>, _| {
            *last = last.as_ref().map_or(Some(self.value), next);
            *last
        })
    }

    /// Where the piece lies in the source, from its key on.
    pub fn source(&self, json: &Json) -> Range<usize> {
        let first = json.place(self.value);
        let last = self.values().skip(1).last().map(|last| json.place(last).bytes);
        first.key..last.unwrap_or(first.bytes).end
    }
}

/// Applies the query and `--keep`, and extends what they find to the rest of its record.
pub fn focus(pieces: &[Piece], units: &mut [Unit], json: &Json, noise: &Noise, focus: &Focus) {
    if focus.query.is_none() && focus.keep.is_empty() {
        return;
    }
    focus.mark(units, |at| match &pieces[at].shape {
        Shape::Whole(_) => json.quote(pieces[at].source(json)),
        Shape::Open(_) | Shape::Apart => pieces[at].value.key(),
        Shape::Part(bytes) => noise.content(pieces[at].value).span(bytes.clone()),
        Shape::Summary(_) => "",
    });
    let mut found = vec![Match::default(); pieces.len()];
    for (at, (piece, unit)) in pieces.iter().zip(&*units).enumerate() {
        let is_open = piece.is_open();
        if is_open || piece.is_tabular && !matches!(piece.shape, Shape::Part(_)) {
            let best = &mut found[if is_open { at } else { piece.record }];
            best.relevance = best.relevance.max(unit.relevance);
            best.is_pinned |= unit.need == Need::Pinned;
        }
    }
    for (at, (piece, unit)) in pieces.iter().zip(units).enumerate() {
        if matches!(piece.shape, Shape::Open(_) | Shape::Apart) {
            continue;
        }
        let own = found[piece.record];
        let above = unit.parent.map_or(0.0, |parent| found[parent].relevance);
        let is_record = piece.record == at;
        unit.relevance +=
            NEIGHBOUR * if is_record { above * NEIGHBOUR } else { own.relevance.max(above) };
        if own.is_pinned && !is_record {
            unit.need = Need::Pinned;
        }
    }
}

/// The best that the query and `--keep` found in a record.
#[derive(Clone, Copy, Default)]
struct Match {
    relevance: f32,
    is_pinned: bool,
}
