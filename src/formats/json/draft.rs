//! The draft of a document: its pieces and the lines around it, and any choice of them as text.

use std::ops::Range;

use super::Json;
use super::carried::Carried;
use super::noise::Noise;
use super::outline::{self, Outline};
use super::piece::{Piece, Shape};
use super::prune::{Pruner, leaves};
use super::syntax::QUOTED_LINE;
use super::tape::{Tape, Value};
use super::write::Writer;
use crate::formats::bulk;
use crate::judge::{Kinds, Standing};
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
    /// Why what is no noise may go.
    reason: Reason,
}

impl<'a> Frame<'a> {
    pub fn new(json: &'a Json<'a>, focus: &Focus, apart: &[&Carried]) -> Self {
        let noise = Noise::of(json, focus);
        let Outline { pieces, units, plan, .. } = Outline::new(json, focus, apart, &noise);
        let reason = if plan.is_some() { Reason::Counted } else { Reason::NoRoom };
        Self { json, noise, pieces, lines: Default::default(), units, reason }.with_lines(focus)
    }

    /// The draft in which only noise is spare, unless there is none and no text is shown apart.
    /// JSON from a string always has one, as it gains by losing its escapes.
    pub fn denoised(json: &'a Json<'a>, focus: &Focus, apart: &[&Carried]) -> Option<Self> {
        let noise = Noise::with_passages(json, focus);
        if noise.is_empty() && apart.is_empty() && json.pointer.is_empty() {
            return None;
        }
        let (pieces, lines, units) = Default::default();
        let mut frame = Self { json, noise, pieces, lines, units, reason: Reason::NoRoom };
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
            let (mut inside, mut noun_before) = (Vec::new(), None);
            for member in value.members() {
                // Neighbours that are the same noise share a piece, which bounds the memory.
                let noun = self.noise.noun(member);
                match self.pieces.last_mut().map(|piece| &mut piece.shape) {
                    Some(Shape::Whole(count)) if noun.is_some() && noun == noun_before => {
                        *count += 1
                    }
                    _ => inside.push(self.offer(member, Some(at), apart)),
                }
                noun_before = noun;
            }
            self.pieces[at].shape = Shape::Open(inside);
        }
        at
    }

    /// Adds the lines around the JSON.
    fn with_lines(self, focus: &Focus) -> Self {
        let Self { json, noise, pieces, mut units, reason, .. } = self;
        let mut alarms = Kinds::default();
        let lines = json.surroundings().map(Iterator::collect::<Vec<_>>);
        units.extend(lines.iter().flat_map(|lines| lines.iter().enumerate()).map(|(at, line)| {
            let need = if focus.pins(line) { Need::Pinned } else { Need::Wanted };
            let routine = if at == 0 { Merit::Outline } else { Merit::Context };
            Unit::new(need, alarms.alarm(line).map_or(routine, Standing::merit))
        }));
        Self { json, noise, pieces, lines, units, reason }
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
        let mut pruner = Pruner::new(&self.pieces, &self.noise, kept);
        if kept[0] {
            pruner.piece(0, self.pieces[0].value, &self.json.pointer, None);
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
        let mut folded: Vec<Omission> = Vec::new();
        for value in items.chain(self.noise.rewritten(self.json.tape.root())) {
            let Some(reason) = self.noise.reason(value) else { continue };
            let bytes = self.json.with_further_lines(self.json.place(value).bytes);
            let lines = index.lines(text, bytes);
            // Neighbours share an omission, which bounds the memory.
            let adjoins =
                |last: &Omission| (last.lines.start..=last.lines.end).contains(&lines.start);
            match folded.last_mut() {
                Some(last) if last.reason == *reason && adjoins(last) => {
                    last.lines.end = last.lines.end.max(lines.end);
                }
                _ => folded.push(Omission { lines, reason: reason.clone() }),
            }
        }
        bulk::explained(self.dropped(kept), folded, &self.reason)
    }
}
