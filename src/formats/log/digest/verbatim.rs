//! The lines that a digest can show as they are: the odd ones, and those asked for.

use super::page::Part;
use super::{Builder, LINE_BYTES, Odd};
use crate::mine::line::Line;
use crate::select::{Focus, Need, Unit};
use crate::text::{self, Slice};

/// This many of the oddest lines are shown even past the aim.
const ESSENTIAL_ODDITIES: usize = 4;
/// The oddest line scores just under a kind of error.
const MOST_ODD: f32 = 5.7;

impl Builder<'_> {
    pub(super) fn oddities(&mut self) {
        let mut odd = std::mem::take(&mut self.odd);
        odd.extend(self.log.oddities.iter().map(|oddity| Odd {
            score: oddity.surprise - 2.0,
            line: &oddity.line,
            place: oddity.offset,
            note: None,
        }));
        odd.retain(|odd| !self.rostered.contains(&odd.line.number));
        odd.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.line.number.cmp(&b.line.number)));
        for (Odd { score, line, place, note }, rank) in odd.into_iter().zip(0..) {
            let need = match rank {
                _ if rank < ESSENTIAL_ODDITIES => Need::Essential,
                _ if score > 1.0 => Need::Wanted,
                _ => Need::Spare,
            };
            let unit = Unit::scored(need, score.min(MOST_ODD) - (rank as f32 / 8.0).min(3.0));
            let unit = self.line(line, unit, place);
            if let Some(note) = note.filter(|_| !self.page.notes.contains_key(&line.number)) {
                self.page.costs[unit].0 += &note;
                self.page.notes.insert(line.number, format!(" ({note})"));
            }
        }
    }

    pub(super) fn sought(&mut self, focus: &Focus) {
        for line in &self.log.sought.pinned {
            let unit = self.whole_line(line);
            self.page.units[unit].need = Need::Pinned;
        }
        let Some(query) = &focus.query else { return };
        for (line, relevance) in self.log.sought.matches() {
            let unit = self.whole_line(line);
            self.page.units[unit].relevance = relevance;
        }
        // A kind that matches goes just before its lines: its count is part of the answer.
        for &(unit, first) in &self.firsts {
            let shared = query.hits(&self.page.costs[unit].0).counts.len();
            let hits = query.hits(&first.text);
            self.page.units[unit].relevance = 1.01
                * self.log.sought.score(&hits)
                * (shared as f32 / hits.counts.len().max(1) as f32).min(1.0);
        }
    }

    /// The unit that shows all of a line, however long.
    fn whole_line(&mut self, line: &Line) -> usize {
        let unit = self.line(line, Unit::default(), 0);
        let part = self.page.verbatim.entry(line.number).or_default();
        let (unit, text) =
            part.fuller.last_mut().map_or((unit, &mut part.text), |(unit, text)| (*unit, text));
        if line.text.len() > text.len() {
            line.text.as_ref().clone_into(text);
        }
        unit
    }

    /// Offers a line as it is. A long one is first offered cut down to the part around `place`.
    pub(super) fn line(&mut self, line: &Line, unit: Unit, place: usize) -> usize {
        let around = around(&line.text, place);
        if let Some(part) = self.page.verbatim.get_mut(&line.number) {
            let known = part.gate.unwrap_or_default();
            let Unit { need, score, .. } = &mut self.page.units[known];
            if (unit.need, unit.score) > (*need, *score) {
                (*need, *score) = (unit.need, unit.score);
            }
            if place > 0 && !part.fuller.is_empty() {
                part.text = around;
            }
            return known;
        }
        // A line in the midst of an event means little without the event's first.
        let head = line.head.as_ref().map(|head| self.line(head, Unit::default(), 0));
        let gate = self.unit(unit.under(head), &format!("{}: {around}\n", line.number), "");
        let mut part = Part { gate: Some(gate), text: around, ..Part::default() };
        if part.text != *line.text {
            let need = if unit.need == Need::Essential && line.text.len() <= 4 * LINE_BYTES {
                Need::Wanted
            } else {
                Need::Spare
            };
            let rest = self.unit(
                Unit::scored(need, unit.score - 3.0).under(Some(gate)),
                &line.text,
                &part.text,
            );
            part.fuller.push((rest, line.text.as_ref().to_owned()));
        }
        self.page.verbatim.insert(line.number, part);
        gate
    }
}

/// Whether a line is first offered cut down.
pub fn is_long(line: &str) -> bool {
    line.len() > LINE_BYTES + 100
}

/// A line, or if it is long its start and the stretch around `place`.
fn around(line: &str, place: usize) -> String {
    if !is_long(line) {
        return line.to_owned();
    }
    if place + 80 <= LINE_BYTES {
        return text::clip(line, LINE_BYTES).into_owned();
    }
    let (head, from) = (
        line.floor_char_boundary(LINE_BYTES / 3),
        line.floor_char_boundary(place - LINE_BYTES / 4),
    );
    let from = from.max(head);
    format!(
        "{}…[+{} chars]…{}",
        line.span(..head),
        line.span(head..from).chars().count(),
        text::clip(line.span(from..), 2 * LINE_BYTES / 3)
    )
}
