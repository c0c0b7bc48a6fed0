//! The entry for one kind of line: its count, its template and its times.

use super::page::{Entry, Part};
use super::standing::{Standing, lines_for_length};
use super::values::Context;
use super::{Builder, verbatim};
use crate::formats::log::template::{self, Piece};
use crate::mine::kind::Kind;
use crate::select::{Merit, Need, Unit};
use crate::signals::severity::Severity;
use crate::text::Slice;

/// A template is offered in stretches, so that its start fits any budget and its tail need not.
/// The first ends near this many bytes, and each of the others at three times the one before...
const OPENING_BYTES: usize = 72;
/// ...or after this many more.
const STRETCH_BYTES: usize = 700;
/// The stretches after this many are shown only while the allowance lasts.
const ESSENTIAL_STRETCHES: usize = 3;
/// A stretch ends between words, unless the word has this many bytes.
const LONGEST_WORD: usize = 40;

impl<'a> Builder<'a> {
    /// The entry of the log's nth kind. `above` is the unit of the event that its lines belong to.
    pub(super) fn entry(&mut self, nth: usize, standing: Standing, above: Option<usize>) -> Entry {
        let kind = &self.log.kinds.all[nth];
        let [header, message] = template::pieces(kind, &self.shared.skipped(kind), self.notation);
        let is_alone = kind.count == 1 && kind.exact;
        let mut label = match is_alone {
            true => format!("{}:", self.page.lines_before + kind.first.number),
            false => format!("×{}{}", kind.count, if kind.exact { "" } else { "+" }),
        };
        let note = self.changes.as_ref().and_then(|changes| changes.note(nth));
        label.extend(note.iter().map(|note| format!(" ({note})")));

        let is_grave = standing.severity > Severity::Routine;
        let header_unit = self.header_unit(&template::brief(&header));
        let words = template::brief(&message);
        let stretches = stretches(message);
        let opening = format!(" {label} {}\n", template::brief(&stretches[0]));
        let rank = |depth: usize| match standing.entry.merit {
            // Every failure gets its opening before any gets more. Ties go to the graver.
            Merit::Failure => -(depth as f32),
            _ => lines_for_length(kind.count, &words) / (1 + depth) as f32,
        };
        let under = above.or(header_unit.filter(|_| is_grave));
        let unit = self.unit(standing.entry.ranked(rank(0)).under(under), &opening, "");
        self.firsts.push((unit, &kind.first));

        let mut context = Context::new(nth, kind, unit, standing);
        let mut entry = Entry {
            unit,
            label,
            lines: kind.count,
            only_line: is_alone.then_some(kind.first.number).filter(|_| note.is_none()),
            is_usual: self.changes.is_some() && standing.entry.need == Need::Spare,
            header_unit,
            header: header.iter().map(|piece| self.part(piece, &mut context)).collect(),
            ..Entry::default()
        };
        for (depth, stretch) in stretches.iter().enumerate() {
            if depth > 0 {
                let (text, before) = (template::brief(stretch), context.unit);
                let more =
                    if depth < ESSENTIAL_STRETCHES { standing.entry } else { standing.details };
                context.move_to(self.unit(more.ranked(rank(depth)).under(Some(before)), &text, ""));
                let fuller = vec![(context.unit, String::new())];
                entry.message.push(Part {
                    gate: Some(before),
                    text: "…".into(),
                    fuller,
                    is_in_rows: false,
                });
            }
            for piece in stretch {
                let part = self.part(piece, &mut context);
                entry.message.push(Part { gate: Some(context.unit), ..part });
            }
        }
        self.roster(kind, &mut entry, context.unit, standing);
        entry.lists = std::mem::take(&mut context.lists);
        self.when(kind, &mut entry, standing);
        self.traces(kind, &mut entry, standing);
        if above.is_none() && note.is_none() {
            self.first_line(kind, context.unit, standing, &words);
        }
        entry
    }

    /// A header is shared by many kinds, and they can be read without it.
    fn header_unit(&mut self, header: &str) -> Option<usize> {
        let header = template::tidy_header(header, self.notation);
        if header.is_empty() {
            return None;
        }
        let need = if self.changes.is_some() { Need::Wanted } else { Need::Essential };
        let known = self.headers.get(&header).copied();
        let unit = known.unwrap_or_else(|| self.unit(Unit::new(need, Merit::Sample), &header, ""));
        self.headers.insert(header, unit);
        Some(unit)
    }

    /// A kind's first line, which says everything if there is no other. `entry` is the unit that
    /// completes the template.
    fn first_line(&mut self, kind: &'a Kind, entry: usize, standing: Standing, template: &str) {
        // A line that would be cut says less than its template does.
        let replaces = kind.count == 1 && !verbatim::is_long(&kind.first.text);
        let unit = match replaces {
            true if standing.is_odd => Unit::new(Need::Essential, Merit::Odd),
            true if standing.severity > Severity::Routine => {
                Unit::new(standing.details.need, standing.details.merit)
            }
            _ => Unit::new(Need::Spare, Merit::Context),
        };
        let shown = self.line(&kind.first, unit.ranked(lines_for_length(1, template)), 0);
        if replaces && self.page.units[shown].parent.is_none() {
            self.page.units[shown].parent = Some(entry);
            template.clone_into(&mut self.page.costs[shown].replaced);
        }
    }

    /// When a kind was first and last seen, and where it bunches.
    fn when(&mut self, kind: &Kind, entry: &mut Entry, standing: Standing) {
        let (first, last, timeline) = (kind.first.number, kind.last_number, &self.log.timeline);
        let before = self.page.lines_before;
        let text = match kind.times.span() {
            Some(span) => format!(" @{}", timeline.spell_span(span.first, span.last)),
            None if kind.count > 1 && kind.parent.is_none() => {
                format!(" (lines {}-{})", before + first, before + last)
            }
            None => return,
        };
        let bunches = kind.times.bunches().into_iter().map(|bunch| {
            format!(", {} of them {}", bunch.events, timeline.spell_span(bunch.first, bunch.last))
        });
        let bunches: String = bunches.collect();
        let is_steady = (last - first) * 10 > self.log.lines * 9 && bunches.is_empty();
        let unit = match standing.severity {
            Severity::Routine if is_steady => Unit::new(Need::Spare, Merit::Routine),
            _ => standing.facts,
        };
        let mut under = Some(entry.unit);
        for text in [text, bunches].into_iter().filter(|text| !text.is_empty()) {
            let part =
                self.gated(unit.ranked(lines_for_length(kind.count, &text)).under(under), text);
            under = part.gate;
            entry.message.push(part);
        }
    }
}

/// The pieces in one stretch or more. A short remainder stays with the stretch before it.
fn stretches(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let total: usize = pieces.iter().map(|piece| piece.brief().len()).sum();
    let next = |end: &usize| Some((end * 3).min(end + STRETCH_BYTES));
    let is_worth_a_cut = |end: &usize| end + (end / 2).min(STRETCH_BYTES / 2) < total;
    let mut ends =
        std::iter::successors(Some(OPENING_BYTES), next).take_while(is_worth_a_cut).peekable();
    let (mut stretches, mut stretch, mut length) = (Vec::new(), Vec::new(), 0);
    for mut piece in pieces {
        while let Some(end) = ends.next_if(|&end| length + piece.brief().len() > end) {
            if let Piece::Text(text) = &mut piece {
                let head = text.span(..end.saturating_sub(length));
                let gap = head.rfind([' ', ',']).filter(|gap| head.len() - gap < LONGEST_WORD);
                let head = gap.map_or(head, |gap| head.span(..=gap));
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
