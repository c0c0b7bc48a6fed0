//! Shows the chosen pieces of a document. They are put together as JSON again, with a note at each
//! cut, so that they are written in the same notation as a whole document.

use std::fmt::Write;
use std::ops::Range;

use super::Json;
use super::carried::Carried;
use super::noise::Noise;
use super::outline::{self, Outline};
use super::piece::{Piece, Shape};
use super::syntax::{self, MORE_KEYS, NOTE, QUOTED_LINE};
use super::tape::{Tape, Value};
use super::tree::pointer_step;
use super::write::Writer;
use crate::formats::records::FEWEST;
use crate::formats::{alarm_merit, bulk};
use crate::select::{Digest, Draft, Focus, LineCounts, Merit, Need, Omission, Reason, Unit};
use crate::text::{self, Slice};
use crate::tokens;

/// About the tokens of a note, or of a line's mark.
const NOTE_COST: usize = 12;

/// The draft of a document, without any texts that are shown apart from it.
pub struct Frame<'a> {
    json: &'a Json<'a>,
    noise: Noise,
    pieces: Vec<Piece<'a>>,
    /// The lines before and after the JSON. Their units follow those of the pieces.
    lines: [Vec<&'a str>; 2],
    units: Vec<Unit>,
}

impl<'a> Frame<'a> {
    pub fn new(json: &'a Json<'a>, focus: &Focus, apart: &[&Carried]) -> Self {
        let noise = Noise::of(json.tape.root(), focus);
        let Outline { pieces, units, .. } = Outline::new(json, focus, apart, &noise);
        Self { json, noise, pieces, lines: Default::default(), units }.with_lines(focus)
    }

    /// The draft in which only noise is spare, unless there is none and no text is shown apart.
    pub fn denoised(json: &'a Json<'a>, focus: &Focus, apart: &[&Carried]) -> Option<Self> {
        let noise = Noise::with_passages(json.tape.root(), focus);
        if noise.is_empty() && apart.is_empty() {
            return None;
        }
        let (pieces, lines, units) = Default::default();
        let mut frame = Self { json, noise, pieces, lines, units };
        frame.offer(json.tape.root(), None, apart);
        Some(frame.with_lines(focus))
    }

    /// Adds the value as one piece, unless something inside it has to be left out.
    fn offer(&mut self, value: Value<'a>, parent: Option<usize>, apart: &[&Carried]) -> usize {
        let (at, is_noise) = (self.pieces.len(), self.noise.noun(value).is_some());
        let need = if is_noise { Need::Spare } else { Need::Essential };
        self.units.push(Unit::new(need, Merit::Routine).under(parent));
        self.pieces.push(Piece { value, shape: Shape::Whole(1), record: at, is_tabular: false });
        if apart.binary_search_by_key(&value.id(), |carried| carried.id).is_ok() {
            self.pieces[at].shape = Shape::Apart;
        } else if !is_noise && (self.noise.thins(value) || outline::holds_any(value, apart)) {
            let inside = value.members().map(|member| self.offer(member, Some(at), apart));
            self.pieces[at].shape = Shape::Open(inside.collect());
        }
        at
    }

    /// Adds the lines around the JSON.
    fn with_lines(self, focus: &Focus) -> Self {
        let Self { json, noise, pieces, mut units, .. } = self;
        let lines = json.surroundings().map(Iterator::collect::<Vec<_>>);
        units.extend(lines.iter().flat_map(|lines| lines.iter().enumerate()).map(|(at, line)| {
            let need = if focus.pins(line) { Need::Pinned } else { Need::Wanted };
            let routine = if at == 0 { Merit::Outline } else { Merit::Context };
            Unit::new(need, alarm_merit(line).unwrap_or(routine))
        }));
        Self { json, noise, pieces, lines, units }
    }

    /// The unit that stands in the place of each text that is shown apart, in document order.
    pub fn units_apart(&self) -> Vec<usize> {
        let is_apart = |&at: &usize| matches!(self.pieces[at].shape, Shape::Apart);
        let mut apart: Vec<usize> = (0..self.pieces.len()).filter(is_apart).collect();
        apart.sort_by_key(|&at| self.pieces[at].value.id());
        apart
    }

    /// The leaves of a value, but for those inside one that a note stands for, and those notes.
    fn shown_leaves(&self, value: Value<'a>) -> impl Iterator<Item = Value<'a>> {
        let mut next = 0;
        value.subtree().filter(move |inner| {
            let is_shown = inner.id() >= next && (inner.is_leaf() || self.noise.is_note(*inner));
            next = if is_shown { inner.ids().end } else { next };
            is_shown
        })
    }
}

impl Draft for Frame<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let Some(piece) = self.pieces.get(unit) else {
            let line = self.lines.iter().flatten().nth(unit - self.pieces.len());
            return 2 + line.map_or(0, |line| tokens::measure(line));
        };
        let key = |value: Value| tokens::measure(value.key());
        let cell = |cell: Value| 1 + tokens::measure(self.noise.text(cell).trim_matches('"'));
        let whole = |value: Value| match piece.is_tabular && value.is_object() {
            true => key(value) + 2 + self.shown_leaves(value).map(cell).sum::<usize>(),
            false => key(value) + cell(value),
        };
        match &piece.shape {
            Shape::Whole(_) => piece.values().map(whole).sum(),
            Shape::Open(_) if piece.is_tabular => key(piece.value) + 4,
            Shape::Open(_) | Shape::Apart => key(piece.value) + NOTE_COST,
            Shape::Part(bytes) => {
                2 + tokens::measure(self.noise.content(piece.value).span(bytes.clone()))
            }
            Shape::Summary(text) => 1 + tokens::measure(text),
        }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let mut pruner = Pruner::new(self, kept);
        if kept[0] {
            pruner.piece(0, self.pieces[0].value, "", None);
        }
        let (mut json, mut legend) = (String::new(), String::new());
        if let Ok(tape) = Tape::parse(&pruner.out, 0) {
            let writer = Writer::noted(tape.root());
            legend = writer.legend();
            json = writer.out + "\n";
        }
        let total = leaves(self.json.tape.root()).count();
        let values = format!("{} of {total} values omitted", total - pruner.shown);
        let texts = match pruner.apart {
            1 => "the text inside is shortened below, with its own line numbers".to_owned(),
            count => {
                format!("{count} texts inside are shortened below, each with its own line numbers")
            }
        };
        let remarks = [
            (pruner.apart == 0 || pruner.shown < total).then_some(values),
            (pruner.apart > 0).then_some(texts),
            pruner.has_indexes.then(|| "# is an item's index".to_owned()),
            Some(legend).filter(|legend| !legend.is_empty()),
        ];
        let omitted = remarks.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let hint = match pruner.hides_records {
            true => "--path POINTER | --grep RE | --sql 'SELECT … FROM rows'",
            false => "--path POINTER | --grep RE",
        };
        let mut kept = kept[self.pieces.len()..].iter();
        let [before, after] = self.lines.each_ref().map(|lines| {
            let lines: Vec<_> = lines.iter().zip(kept.by_ref()).collect();
            let run = |run: &[(&&str, &bool)]| match run[0].1 {
                true => run.iter().flat_map(|(line, _)| [QUOTED_LINE, line, "\n"]).collect(),
                false => format!("(… {})\n", text::counted(run.len(), "line")),
            };
            lines.chunk_by(|a, b| a.1 == b.1).map(run).collect::<String>()
        });
        Digest { body: before + &json + &after, omitted, hint }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let source = &*self.json.source;
        let hidden = self.pieces.iter().zip(kept).filter(|(_, kept)| !**kept);
        let mut pieces: Vec<&Piece> = hidden.map(|(piece, _)| piece).collect();
        pieces.retain(|piece| !matches!(piece.shape, Shape::Summary(_)));
        pieces.sort_by_key(|piece| piece.value.id());
        // What lies inside a hidden value, as the other parts of a string do, has no more lines.
        pieces.dedup_by(|piece, earlier| earlier.value.ids().contains(&piece.value.id()));
        let span = |piece: &&Piece| self.json.with_further_lines(piece.source(self.json));
        let mut spans: Vec<Range<usize>> = pieces.iter().map(span).collect();
        let rewritten = self.noise.rewritten(self.json.tape.root());
        spans.extend(rewritten.map(|it| self.json.with_further_lines(self.json.place(it).bytes)));
        let lines = self.lines.iter().flatten().zip(&kept[self.pieces.len()..]);
        spans.extend(lines.filter(|(_, kept)| !**kept).map(|(line, _)| {
            let start = line.as_ptr().addr() - source.as_ptr().addr();
            start..start + line.len().max(1)
        }));
        self.json.lines_touched(spans.into_iter())
    }

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let hidden = self
            .pieces
            .iter()
            .zip(kept)
            .filter(|(_, kept)| !**kept)
            .flat_map(|(it, _)| it.values());
        let items = hidden.filter(|item| self.noise.noun(*item).is_some());
        let text = self.json.placed_text();
        let index = LineCounts::new(text);
        let folded = items.chain(self.noise.rewritten(self.json.tape.root())).filter_map(|value| {
            let bytes = self.json.with_further_lines(self.json.place(value).bytes);
            Some(Omission {
                lines: index.lines(text, bytes),
                reason: self.noise.reason(value)?.clone(),
            })
        });
        bulk::explained(self.dropped(kept), folded.collect(), &Reason::NoRoom)
    }
}

/// The values at or inside this one that have nothing inside them.
fn leaves(value: Value) -> impl Iterator<Item = Value> {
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
struct Pruner<'a> {
    noise: &'a Noise,
    pieces: &'a [Piece<'a>],
    kept: &'a [bool],
    out: String,
    /// The leaves shown whole.
    shown: usize,
    /// The texts that are shown apart.
    apart: usize,
    has_indexes: bool,
    /// Whether enough objects of some array are hidden for a query over them to be of use.
    hides_records: bool,
}

impl<'a> Pruner<'a> {
    fn new(frame: &'a Frame, kept: &'a [bool]) -> Self {
        let Frame { noise, pieces, .. } = frame;
        let (out, shown, apart, has_indexes, hides_records) = Default::default();
        Self { noise, pieces, kept, out, shown, apart, has_indexes, hides_records }
    }

    /// Writes a value of this piece. `index` is the place in its array that an object has to state.
    fn piece(&mut self, at: usize, value: Value<'a>, pointer: &str, index: Option<usize>) {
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
        let mut nouns =
            members.iter().filter(|&&at| !kept[at]).map(|&at| self.noise.noun(pieces[at].value));
        let noise = nouns.next().flatten().filter(|&first| nouns.all(|noun| noun == Some(first)));
        if let Some(noun) = noise {
            self.note(false, &format!("… {}", text::counted(hidden, noun)));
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

    fn note(&mut self, is_keyed: bool, text: &str) {
        syntax::separate(&mut self.out);
        self.out.extend([if is_keyed { "\"…\":" } else { "" }, "\"", NOTE, text, "\""]);
    }
}
