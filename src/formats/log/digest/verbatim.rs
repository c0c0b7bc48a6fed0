//! The lines that a digest can show as they are: the odd ones, and those asked for.

use super::page::Fragment;
use super::{Builder, LINE_BYTES, overview};
use crate::judge::events::{OddLine, Why};
use crate::mine::line::{self, Line};
use crate::select::{Focus, Merit, Need, Unit};
use crate::text::{self, Slice};

/// A note quotes this much of a value.
const NOTE_BYTES: usize = 24;

impl Builder<'_> {
    pub(super) fn odd_lines(&mut self) {
        for &OddLine { line, unit, offset, why } in &self.events.odd_lines {
            let unit = self.line(line, unit, offset);
            if let Some(note) = self.note(why)
                && !self.page.notes.contains_key(&line.number)
            {
                self.page.costs[unit].added += &note;
                self.page.notes.insert(line.number, format!(" ({note})"));
            }
        }
    }

    /// Why a line was picked, if it cannot show that itself.
    fn note(&self, why: Why) -> Option<String> {
        Some(match why {
            Why::Plain => return None,
            Why::RareValue { value, count: 1 } => {
                format!("its kind's only {}", text::clip(value, NOTE_BYTES))
            }
            Why::RareValue { value, count } => {
                format!("1 of {count} with {}", text::clip(value, NOTE_BYTES))
            }
            Why::Before { onset, seconds } => {
                let ahead = seconds
                    .filter(|&seconds| seconds > 0)
                    .map_or_else(|| "just".to_owned(), overview::duration);
                format!("{ahead} before the error in line {}", self.page.lines_before + onset)
            }
            Why::After { value, failures } => {
                format!("after {failures} failures with {}", text::clip(value, NOTE_BYTES))
            }
        })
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
        // A kind whose template matches ranks with its lines: its count is part of the answer.
        for &(unit, first) in &self.firsts {
            let shared = query.hits(&self.page.costs[unit].added).found.len();
            let hits = query.hits(first.body());
            self.page.units[unit].relevance = self.log.sought.score(&hits)
                * (shared as f32 / hits.found.len().max(1) as f32).min(1.0);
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
            let offered = &mut self.page.units[known];
            if (unit.need, unit.merit) > (offered.need, offered.merit) {
                *offered = unit.under(offered.parent);
            }
            if place > 0 && !part.fuller.is_empty() {
                part.text = around;
            }
            return known;
        }
        // A line in the midst of an event means little without the event's first.
        let head = line.head.as_ref().map(|head| self.line(head, Unit::default(), 0));
        let gate = self.unit(unit.under(head), &format!("{}: {around}\n", line.number), "");
        let mut part = Fragment { gate: Some(gate), text: around, ..Fragment::default() };
        if part.text != *line.text {
            let need = if unit.need == Need::Essential && line.text.len() <= 4 * LINE_BYTES {
                Need::Wanted
            } else {
                Need::Spare
            };
            let rest = self.unit(
                Unit::new(need, Merit::Context).under(Some(gate)),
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
        return line::clip(line, LINE_BYTES).into_owned();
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
        line::clip(line, from + 2 * LINE_BYTES / 3).span(from..)
    )
}
