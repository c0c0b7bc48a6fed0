//! The entry for one kind of line: its count, its template, its times and its stack traces.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::page::{Entry, Frames, Part};
use super::values::Context;
use super::{Builder, LINE_BYTES, detail, verbatim};
use crate::formats::log::template::{self, Piece};
use crate::mine::kind::Kind;
use crate::mine::trace::Trace;
use crate::select::{Need, Unit};
use crate::signals::frame::is_library;
use crate::signals::severity::Severity;
use crate::signals::shape;
use crate::text::{self, Slice};

/// A template is offered in stretches that end near these many bytes, so that its start fits any
/// budget and its tail need not.
const STRETCHES: [usize; 3] = [72, 480, 1200];
/// A stretch ends between words, unless the word has this many bytes.
const LONGEST_WORD: usize = 40;
/// In a log with no more than this many lines that are alone of their kind, each is odd.
const FEW_LONERS: usize = 12;
/// A lighter kind can be shown without its header, when there is no room for both.
const NEEDS_HEADER: f32 = 1.0;

impl<'a> Builder<'a> {
    pub(super) fn entry(&mut self, kind: &'a Kind, parent: Option<(&Kind, usize)>) -> Entry {
        let [header, message] = template::pieces(kind, &self.shared.skipped(kind));
        let is_alone = kind.count == 1 && kind.exact;
        let label = match is_alone {
            true => format!("{}:", kind.first.number),
            false => format!("×{}{}", kind.count, if kind.exact { "" } else { "+" }),
        };
        let severity =
            kind.alarm.severity.max(parent.map(|it| it.0.alarm.severity).unwrap_or_default());
        let gravity =
            [0.0, 1.5, 3.0, 4.0][severity as usize] - if parent.is_some() { 0.5 } else { 0.0 };
        let weight = gravity + 3.0 * (kind.count as f32 / self.log.lines as f32).sqrt();
        let is_rare = is_alone && parent.is_none() && self.loners <= FEW_LONERS;

        let words = template::brief(&message);
        let is_rewording = !self.sentences.insert(sentence(&words));
        // A body of text under one event can have as many kinds as it has lines, and so can
        // a payload whose punctuation varies.
        let is_minor = is_alone && parent.is_some() && kind.alarm.severity < Severity::Error
            || is_rewording && weight < 0.2 && !is_rare;
        let prominence = weight + if is_rare { 1.5 } else { 0.0 };
        let worth = 3.0 + prominence;
        let score = worth - words.len().min(600) as f32 / 200.0;
        // The start of an error is worth having however long its rest is.
        let claim = Unit::scored(
            if is_minor { Need::Wanted } else { Need::Essential },
            if severity >= Severity::Error { score.max(worth - 1.0) } else { score },
        );

        let header_unit = self.header_unit(&template::brief(&header));
        let under = parent.map(|it| it.1).or(header_unit.filter(|_| weight >= NEEDS_HEADER));
        let stretches = stretches(message);
        let opening = format!(" {label} {}\n", template::brief(&stretches[0]));
        let unit = self.unit(claim.under(under), &opening, "");
        self.firsts.push((unit, &kind.first));

        let mut context = Context::new(kind, unit, prominence);
        let mut entry = Entry {
            unit,
            label,
            lines: kind.count,
            only_line: is_alone.then_some(kind.first.number),
            header_unit,
            header: header.iter().map(|piece| self.part(piece, &mut context)).collect(),
            ..Entry::default()
        };
        for (nth, stretch) in stretches.iter().enumerate() {
            if nth > 0 {
                let (text, before) = (template::brief(stretch), context.unit);
                let is_record = kind.first.text.starts_with('{') && severity == Severity::Routine;
                let more = match nth < STRETCHES.len() - usize::from(is_record) {
                    true => Unit::scored(claim.need, score - 0.2 * (nth - 1) as f32),
                    false => detail(5.5 + weight - text.len() as f32 / 150.0),
                };
                context.move_to(self.unit(more.under(Some(before)), &text, ""));
                let fuller = vec![(context.unit, String::new())];
                entry.message.push(Part {
                    gate: Some(before),
                    text: "…".into(),
                    fuller,
                    is_told: false,
                });
            }
            for piece in stretch {
                entry
                    .message
                    .push(Part { gate: Some(context.unit), ..self.part(piece, &mut context) });
            }
        }
        self.roster(kind, &mut entry, context.unit, weight);
        entry.message.extend(self.when(kind, unit, weight));
        for (trace, rank) in kind.traces.iter().zip(0_u8..) {
            entry.traces.push(self.frames(trace, kind, unit, weight - f32::from(rank)));
        }
        if parent.is_none() {
            self.first_line(kind, context.unit, is_rare, &words);
        }
        entry
    }

    fn header_unit(&mut self, header: &str) -> Option<usize> {
        let header = Some(template::tidy_header(header)).filter(|header| !header.is_empty())?;
        let known = self.headers.get(&header).copied();
        let unit =
            known.unwrap_or_else(|| self.unit(Unit::scored(Need::Essential, -1.0), &header, ""));
        self.headers.insert(header, unit);
        Some(unit)
    }

    /// A kind's first line, which says everything if there is no other. `entry` is the unit that
    /// completes the template.
    fn first_line(&mut self, kind: &'a Kind, entry: usize, is_rare: bool, template: &str) {
        let grave = kind.alarm.severity >= Severity::Error;
        // A line that would be cut says less than its template does.
        let replaces = kind.count == 1 && !verbatim::is_long(&kind.first.text);
        let unit = match replaces {
            true if is_rare => Unit::scored(Need::Essential, self.page.units[entry].score - 0.1),
            true if grave => Unit::scored(Need::Wanted, 4.5 + f32::from(kind.alarm.severity as u8)),
            _ => Unit::scored(Need::Spare, if grave { 3.0 } else { 1.0 }),
        };
        let shown = self.line(&kind.first, unit, 0);
        if replaces && self.page.units[shown].parent.is_none() {
            self.page.units[shown].parent = Some(entry);
            template.clone_into(&mut self.page.costs[shown].1);
        }
    }

    /// When a kind was first and last seen.
    fn when(&mut self, kind: &Kind, unit: usize, weight: f32) -> Option<Part> {
        let (first, last, timeline) = (kind.first.number, kind.last_number, &self.log.timeline);
        let text = match kind.times.span() {
            Some(span) => format!(" @{}", timeline.spell_span(span.first, span.last)),
            None if kind.count > 1 && kind.parent.is_none() => format!(" (lines {first}-{last})"),
            None => return None,
        };
        let throughout =
            (last - first) * 10 > self.log.lines * 9 && kind.alarm.severity == Severity::Routine;
        let score = if throughout { -1.0 } else { 1.5 * weight + 1.2 - f32::from(kind.count == 1) };
        Some(self.gated(detail(score).under(Some(unit)), text))
    }

    /// The innermost frame and the application's own are worth most.
    fn frames(&mut self, trace: &Trace, kind: &Kind, entry: usize, weight: f32) -> Frames {
        let (mut own, lines_in_frame) = (0.0, trace.lines_in_frame());
        for (at, depth) in trace.innermost_first().into_iter().zip(0_u16..) {
            let frame = &trace.frames[at];
            let is_own = !is_library(&trace.place_of(at).text);
            let depth = f32::from(depth) / lines_in_frame;
            own += if is_own { 1.0 / lines_in_frame } else { 0.0 };
            let unit = match depth < 1.0 {
                true => Unit::scored(Need::Wanted, 5.0 + weight),
                false if is_own && own <= 6.0 => {
                    Unit::scored(Need::Wanted, 5.0 + weight - own * 1.2)
                }
                false => Unit::scored(Need::Spare, 2.0 - depth / 10.0),
            };
            let mut part = self.gated(
                unit.under(Some(entry)),
                text::clip(frame.text.trim_start(), LINE_BYTES).into_owned(),
            );
            part.gate.inspect(|&unit| self.page.costs[unit].0 += "\n  …\n");
            if part.text.len() < frame.text.trim_start().len() {
                let rest = self.unit(
                    Unit::scored(Need::Spare, 0.0).under(part.gate),
                    &frame.text,
                    &part.text,
                );
                part.fuller.push((rest, frame.text.trim_start().to_owned()));
            }
            self.page.frames.insert(frame.number, part);
        }
        let label = (trace.count < kind.count).then(|| format!("in {} of them:", trace.count));
        Frames { label, lines: trace.frames.iter().map(|frame| frame.number).collect() }
    }
}

/// A hash of the different words in a template, in their order.
fn sentence(template: &str) -> u64 {
    let mut words: Vec<&str> = shape::words(template).map(|(_, word)| word).collect();
    words.dedup();
    FixedState::default().hash_one(words)
}

/// The pieces in one stretch or more. A short remainder stays with the stretch before it.
fn stretches(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let total: usize = pieces.iter().map(|piece| piece.brief().len()).sum();
    let mut ends = STRETCHES.into_iter().filter(|end| end + end / 2 < total).peekable();
    let (mut stretches, mut stretch, mut length) = (Vec::new(), Vec::new(), 0);
    for mut piece in pieces {
        while let Some(end) = ends.next_if(|&end| length + piece.brief().len() > end) {
            if let Piece::Text(text) = &mut piece {
                let head = text.span(..text.floor_char_boundary(end.saturating_sub(length)));
                let gap = head.rfind([' ', ',']).filter(|gap| head.len() - gap < LONGEST_WORD);
                let head = gap.map_or(head, |gap| &head[..=gap]);
                stretch.push(Piece::Text(head));
                (*text, length) = (text.span(head.len()..), length + head.len());
            }
            stretches.push(std::mem::take(&mut stretch));
        }
        length += piece.brief().len();
        stretch.push(piece);
    }
    stretches.push(stretch);
    stretches
}
