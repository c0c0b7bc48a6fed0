//! Shows the chosen pieces of a document. They are put together as JSON again, with a note at each
//! cut, so that they are written in the same notation as a whole document.

use std::fmt::Write;
use std::ops::Range;

use super::Json;
use super::outline::{Outline, Piece, Shape};
use super::syntax::{self, NOTE, QUOTED_LINE};
use super::tape::{Tape, Value};
use super::write::Writer;
use crate::select::{Digest, Draft, Focus, Need, Unit};
use crate::signals::severity;
use crate::text::{self, LineIndex};
use crate::tokens;

/// About the tokens of a note, or of a line's mark.
const NOTE_COST: usize = 12;

pub struct Thinned<'a> {
    json: &'a Json<'a>,
    pieces: Vec<Piece<'a>>,
    /// The lines before and after the JSON. Their units follow those of the pieces.
    lines: [Vec<&'a str>; 2],
    units: Vec<Unit>,
}

impl<'a> Thinned<'a> {
    pub fn new(json: &'a Json<'a>, focus: &Focus) -> Self {
        let Outline { pieces, mut units, .. } = Outline::new(json, focus);
        let lines = json.surroundings().map(Iterator::collect::<Vec<_>>);
        units.extend(lines.iter().flat_map(|lines| lines.iter().enumerate()).map(|(at, line)| {
            let need = if focus.pins(line) { Need::Pinned } else { Need::Wanted };
            Unit::scored(
                need,
                2.0 * f32::from(severity::of(line) as u8) + if at == 0 { 7.0 } else { 3.0 },
            )
        }));
        Self { json, pieces, lines, units }
    }
}

impl Draft for Thinned<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let Some(Piece { value, shape, is_tabular, .. }) = self.pieces.get(unit) else {
            let line = self.lines.iter().flatten().nth(unit - self.pieces.len());
            return 2 + line.map_or(0, |line| tokens::measure(line));
        };
        let key = tokens::measure(value.key());
        match shape {
            Shape::Whole if *is_tabular && value.is_object() => {
                let cell = |cell: Value| 1 + tokens::measure(cell.content());
                key + 2 + leaves(*value).map(cell).sum::<usize>()
            }
            Shape::Whole => key + 1 + tokens::measure(value.content()),
            Shape::Open(_) if *is_tabular => key + 4,
            Shape::Open(_) => key + NOTE_COST,
            Shape::Part(bytes) => 2 + tokens::measure(&value.content()[bytes.clone()]),
            Shape::Summary(text) => 1 + tokens::measure(text),
        }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let mut pruner = Pruner { pieces: &self.pieces, kept, out: String::new(), shown: 0 };
        if kept[0] {
            pruner.piece(0, "", None);
        }
        let (mut json, mut legend) = (String::new(), String::new());
        if let Ok(tape) = Tape::parse(&pruner.out, 0) {
            let writer = Writer::noted(tape.root());
            legend = writer.legend();
            json = writer.out + "\n";
        }
        let total = leaves(self.json.tape.root()).count();
        let mut omitted = format!("{} of {total} values omitted", total - pruner.shown);
        if !legend.is_empty() {
            omitted = format!("{omitted}; {legend}");
        }
        let mut kept = kept[self.pieces.len()..].iter();
        let [before, after] = self.lines.each_ref().map(|lines| {
            let lines: Vec<_> = lines.iter().zip(kept.by_ref()).collect();
            let run = |run: &[(&&str, &bool)]| match run[0].1 {
                true => run.iter().flat_map(|(line, _)| [QUOTED_LINE, line, "\n"]).collect(),
                false => format!("(… {})\n", text::counted(run.len(), "line")),
            };
            lines.chunk_by(|a, b| a.1 == b.1).map(run).collect::<String>()
        });
        Digest { body: before + &json + &after, omitted, hint: "--path POINTER | --grep RE" }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let source = &*self.json.source;
        let index = LineIndex::new(source);
        let hidden = self.pieces.iter().zip(kept).filter(|(_, kept)| !**kept);
        let pieces = hidden.filter(|(piece, _)| !matches!(piece.shape, Shape::Summary(_)));
        let mut spans: Vec<Range<usize>> = pieces
            .map(|(piece, _)| self.json.with_further_lines(self.json.place(piece.value).bytes))
            .collect();
        let lines = self.lines.iter().flatten().zip(&kept[self.pieces.len()..]);
        spans.extend(lines.filter(|(_, kept)| !**kept).map(|(line, _)| {
            let start = line.as_ptr().addr() - source.as_ptr().addr();
            start..start + line.len().max(1)
        }));
        crate::text::merged(spans.into_iter().map(|span| index.lines(span)))
    }
}

/// The values at or inside this one that have nothing inside them.
fn leaves(value: Value) -> impl Iterator<Item = Value> {
    std::iter::once(value).chain(value.descendants()).filter(|value| value.descendants().len() == 0)
}

struct Pruner<'a> {
    pieces: &'a [Piece<'a>],
    kept: &'a [bool],
    out: String,
    /// The leaves shown whole.
    shown: usize,
}

impl Pruner<'_> {
    /// `index` is the place in its array that an object has to state.
    fn piece(&mut self, at: usize, pointer: &str, index: Option<usize>) {
        let Piece { value, shape, is_tabular, .. } = &self.pieces[at];
        let text = value.text();
        if let Some(index) = index {
            let _ = write!(self.out, "{{\"#\":{index}");
        }
        let Shape::Open(inside) = shape else {
            self.shown += leaves(*value).count();
            self.out.extend(match index {
                Some(_) if text != "{}" => [",", &text[1..]],
                Some(_) => ["", "}"],
                None => ["", text],
            });
            return;
        };
        if index.is_none() {
            self.out += &text[..1];
        }
        match value.string() {
            Some(string) => self.string(string, inside, pointer),
            None => self.container(*value, inside, pointer, *is_tabular),
        }
        self.out += &text[text.len() - 1..];
    }

    fn string(&mut self, string: &str, parts: &[usize], pointer: &str) {
        let mut place = format!(" at {pointer}");
        self.shown += usize::from(parts.iter().all(|&part| self.kept[part]));
        for run in parts.chunk_by(|&a, &b| self.kept[a] == self.kept[b]) {
            let (Shape::Part(first), Shape::Part(last)) =
                (&self.pieces[run[0]].shape, &self.pieces[run[run.len() - 1]].shape)
            else {
                continue;
            };
            let text = &string[first.start..last.end];
            if self.kept[run[0]] {
                self.out += text;
            } else {
                let next = |&at: &usize| {
                    Some(at + syntax::char_length(&text[at..])).filter(|&at| at < text.len())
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
        let (total, hidden) = (members.len(), members.iter().filter(|&&at| !kept[at]).count());
        // Within a record, a count in a field of its own lets the records still form a table.
        let is_brief = is_object && is_tabular && summaries.is_empty();
        if hidden > 0 && !is_brief {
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
        if !summaries.is_empty() && hidden + self.cut_inside(members) > 0 {
            // Summaries are made of JSON's own text, in which only containers have bare quotes.
            let text = format!("in all {total}: {}", summaries.join("; ")).replace('\\', "\\\\");
            self.note(is_object, &text.replace('"', "\\\""));
        }
        let is_indexed = !is_object && hidden > 0;
        let has_rows = members.iter().all(|&at| !kept[at] || pieces[at].value.is_object());
        let mut next = 0;
        for (index, &at) in members.iter().enumerate().filter(|&(_, &at)| kept[at]) {
            if is_indexed && !has_rows && index > next {
                self.note(false, &format!("… {}", index - next));
            }
            next = index + 1;
            self.separate();
            let key = pieces[at].value.key();
            let step = match is_object {
                true => key.replace('~', "~0").replace('/', "~1"),
                false => index.to_string(),
            };
            if is_object {
                self.out.extend(["\"", key, "\":"]);
            }
            self.piece(at, &format!("{pointer}/{step}"), (is_indexed && has_rows).then_some(index));
        }
        if is_indexed && !has_rows && next < total {
            self.note(false, &format!("… {}", total - next));
        } else if hidden > 0 && is_brief {
            self.separate();
            let _ = write!(self.out, "\"…more_keys\":{hidden}");
        }
    }

    /// The members that are shown only in part, or may be.
    fn cut_inside(&self, members: &[usize]) -> usize {
        members.iter().filter(|&&at| matches!(self.pieces[at].shape, Shape::Open(_))).count()
    }

    fn note(&mut self, is_keyed: bool, text: &str) {
        self.separate();
        self.out.extend([if is_keyed { "\"…\":" } else { "" }, "\"", NOTE, text, "\""]);
    }

    fn separate(&mut self) {
        if !self.out.ends_with(['{', '[']) {
            self.out.push(',');
        }
    }
}
