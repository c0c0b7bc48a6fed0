//! Puts the chosen pieces together as JSON again, with a note at each cut, so that they are written
//! in the same notation as a whole document.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::noise::Noise;
use super::piece::{Piece, Shape};
use super::syntax::{self, MORE_KEYS, NOTE};
use super::tape::Value;
use super::tree::pointer_step;
use crate::judge::records::FEWEST;
use crate::text::{self, Slice};

/// The values at or inside this one that have nothing inside them.
pub fn leaves(value: Value) -> impl Iterator<Item = Value> {
    value.subtree().filter(|value| value.is_leaf())
}

/// A member of a container that is shown.
struct Shown<'a> {
    /// Its piece.
    at: usize,
    index: usize,
    value: Value<'a>,
}

/// Writes the kept pieces as JSON, with a note in a string wherever some are left out.
pub struct Pruner<'a> {
    noise: &'a Noise,
    pieces: &'a [Piece<'a>],
    kept: &'a [bool],
    pub out: String,
    /// The leaves shown whole.
    pub shown: usize,
    /// The texts that are shown apart.
    pub apart: usize,
    pub has_indexes: bool,
    /// Whether enough objects of some array are hidden for a query over them to be of use.
    pub hides_records: bool,
}

impl<'a> Pruner<'a> {
    pub fn new(pieces: &'a [Piece<'a>], noise: &'a Noise, kept: &'a [bool]) -> Self {
        let (out, shown, apart, has_indexes, hides_records) = Default::default();
        Self { noise, pieces, kept, out, shown, apart, has_indexes, hides_records }
    }

    /// Writes a value of this piece. `index` is the place in its array that an object has to state.
    pub fn piece(&mut self, at: usize, value: Value<'a>, pointer: &str, index: Option<usize>) {
        let Piece { shape, is_tabular, .. } = &self.pieces[at];
        let [open, close] = value.brackets();
        if let Some(index) = index {
            self.has_indexes = true;
            let _ = write!(self.out, "{{\"#\":{index}");
        }
        let Shape::Open(inside) = shape else {
            let text = &*self.noise.text(value);
            self.shown += leaves(value).count();
            self.shown -= self.noise.rewritten(value).flat_map(leaves).count();
            self.out.extend(match (shape, index) {
                (Shape::Apart, _) => {
                    self.apart += 1;
                    // The notes go into JSON that is parsed again, which has to open with a bracket.
                    let [open, close] =
                        if at == 0 { ["[\"", " below\"]"] } else { ["\"", " below\""] };
                    [open, NOTE, if at == 0 { "all" } else { pointer }, close]
                }
                (_, Some(_)) if text != "{}" => [",", text.span(1..), "", ""],
                (_, Some(_)) => ["}", "", "", ""],
                (_, None) => [text, "", "", ""],
            });
            return;
        };
        if index.is_none() {
            self.out += open;
        }
        match value.string() {
            Some(_) => self.string(value, inside, pointer),
            None => self.container(value, inside, pointer, *is_tabular),
        }
        self.out += close;
    }

    fn string(&mut self, value: Value<'a>, parts: &[usize], pointer: &str) {
        let string = self.noise.content(value);
        let mut place = format!(" at {pointer}");
        self.shown += usize::from(
            self.noise.fold(value).is_none() && parts.iter().all(|&part| self.kept[part]),
        );
        for run in parts.chunk_by(|&a, &b| self.kept[a] == self.kept[b]) {
            let (Shape::Part(first), Shape::Part(last)) =
                (&self.pieces[run[0]].shape, &self.pieces[run[run.len() - 1]].shape)
            else {
                continue;
            };
            let text = string.span(first.start..last.end);
            if self.kept[run[0]] {
                self.out += text;
            } else {
                let next = |&at: &usize| {
                    Some(at + syntax::char_length(text.span(at..))).filter(|&at| at < text.len())
                };
                let count = std::iter::successors(Some(0), next).count();
                let _ = write!(self.out, "(… {count} chars omitted{})", std::mem::take(&mut place));
            }
        }
    }

    fn container(&mut self, value: Value, inside: &[usize], pointer: &str, is_tabular: bool) {
        let (pieces, kept, is_object) = (self.pieces, self.kept, value.is_object());
        let is_summary = |&at: &usize| matches!(pieces[at].shape, Shape::Summary(_));
        let (summaries, members) = inside.split_at(inside.partition_point(is_summary));
        let total: usize = members.iter().map(|&at| pieces[at].count()).sum();
        let hidden: usize =
            members.iter().filter(|&&at| !kept[at]).map(|&at| pieces[at].count()).sum();
        self.hides_records |= !is_object && hidden >= FEWEST;
        // Within a record, a count in a field of its own lets the records still form a table.
        let is_brief = is_object && is_tabular && summaries.is_empty();
        if let Some(noise) = self.hidden_noise(members) {
            self.note(false, &format!("… {noise}"));
        } else if hidden > 0 && !is_brief {
            let noun = if is_object { "keys" } else { "items" };
            let place = if pointer.is_empty() { String::new() } else { format!(" at {pointer}") };
            self.note(is_object, &format!("… {hidden} of {total} {noun} omitted{place}"));
        }
        let summaries: Vec<&str> = (summaries.iter().filter(|&&at| kept[at]))
            .filter_map(|&at| match &pieces[at].shape {
                Shape::Summary(text) => Some(text.as_str()),
                _ => None,
            })
            .collect();
        // An open member may be shown only in part.
        let is_open = |&at: &usize| pieces[at].is_open();
        if !summaries.is_empty() && (hidden > 0 || members.iter().any(is_open)) {
            // Summaries are made of JSON's own text, in which only containers have bare quotes.
            let text = format!("in all {total}: {}", summaries.join("; ")).replace('\\', "\\\\");
            self.note(is_object, &text.replace('"', "\\\""));
        }
        let is_indexed = !is_object && hidden > 0 && hidden < total;
        let mut shown = Vec::new();
        let mut index = 0;
        for &at in members {
            let values = kept[at].then(|| pieces[at].values()).into_iter().flatten();
            shown.extend((index..).zip(values).map(|(index, value)| Shown { at, index, value }));
            index += pieces[at].count();
        }
        let is_row = |member: &Shown| member.value.is_object() && !self.noise.is_note(member.value);
        let has_rows = shown.iter().all(is_row);
        let mut next = 0;
        for Shown { at, index, value } in shown {
            if is_indexed && !has_rows && index > next {
                self.note(false, &format!("… {}", index - next));
            }
            next = index + 1;
            syntax::separate(&mut self.out);
            let step = if is_object { pointer_step(value.key()) } else { index.to_string() };
            if is_object {
                self.out.extend(["\"", value.key(), "\":"]);
            }
            let index = (is_indexed && has_rows).then_some(index);
            self.piece(at, value, &format!("{pointer}/{step}"), index);
        }
        if is_indexed && !has_rows && next < total {
            self.note(false, &format!("… {}", total - next));
        } else if hidden > 0 && is_brief {
            syntax::separate(&mut self.out);
            let _ = write!(self.out, "\"{MORE_KEYS}\":{hidden}");
        }
    }

    /// The counts of the hidden members, if there are any and all of them are noise.
    fn hidden_noise(&self, members: &[usize]) -> Option<String> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for piece in members.iter().filter(|&&at| !self.kept[at]).map(|&at| &self.pieces[at]) {
            *counts.entry(self.noise.noun(piece.value)?).or_default() += piece.count();
        }
        let counts: Vec<String> =
            counts.iter().map(|(noun, &count)| text::counted(count, noun)).collect();
        (!counts.is_empty()).then(|| counts.join(", "))
    }

    fn note(&mut self, is_keyed: bool, text: &str) {
        syntax::separate(&mut self.out);
        self.out.extend([if is_keyed { "\"…\":" } else { "" }, "\"", NOTE, text, "\""]);
    }
}
