//! The lines that a digest can show as they are: the odd ones, and those asked for.

use super::page::Part;
use super::{Builder, LINE_BYTES};
use crate::mine::kind::Kind;
use crate::mine::line::{self, Line};
use crate::select::{Focus, Merit, Need, Unit};
use crate::signals::severity::Severity;
use crate::signals::shape;
use crate::text::Slice;

/// This many of the oddest lines are shown even past the allowance, and this many before the
/// details of routine kinds.
const ESSENTIAL_ODDITIES: usize = 4;
const WANTED_ODDITIES: usize = 10;
/// A line is odd if it is at least this surprising. Past the first few it takes half as much again.
const ODD_BITS: f32 = 4.0;
/// The events before this many kinds of error are shown, and this many for each.
const ONSETS: usize = 2;
const LEAD_UP: usize = 2;
/// A kind with at most this many lines is a rare event.
const RARE: usize = 3;
/// An event leads up to an error that comes within this many seconds or, without times, lines.
const NEAR_SECONDS: i64 = 600;
const NEAR_LINES: usize = 20;

/// A line that stands out within its kind.
pub struct Odd<'a> {
    /// In bits.
    pub surprise: f32,
    pub line: &'a Line,
    /// Where to look in it.
    pub place: usize,
    /// Why it was picked, if the line cannot show that.
    pub note: Option<String>,
}

impl Builder<'_> {
    pub(super) fn oddities(&mut self) {
        let mut odd = std::mem::take(&mut self.odd);
        odd.extend(self.log.oddities.iter().map(|oddity| Odd {
            surprise: oddity.surprise,
            line: &oddity.line,
            place: oddity.offset,
            note: None,
        }));
        let known = self.changes.iter().flat_map(|changes| changes.earlier_oddities());
        let known: Vec<u64> = known.map(|oddity| shape::of(&oddity.line.text)).collect();
        odd.retain(|odd| {
            !self.rostered.contains(&odd.line.number) && !known.contains(&shape::of(&odd.line.text))
        });
        odd.sort_by(|a, b| {
            b.surprise.total_cmp(&a.surprise).then(a.line.number.cmp(&b.line.number))
        });
        let mut seen = foldhash::HashSet::default();
        odd.retain(|odd| seen.insert(odd.line.number));
        for (rank, Odd { surprise, line, place, note }) in odd.into_iter().enumerate() {
            let unit = match rank {
                ..ESSENTIAL_ODDITIES if surprise >= ODD_BITS => {
                    Unit::new(Need::Essential, Merit::Odd)
                }
                ..WANTED_ODDITIES if surprise >= 1.5 * ODD_BITS => {
                    Unit::new(Need::Wanted, Merit::Outline)
                }
                _ => Unit::new(Need::Spare, Merit::Sample),
            };
            // Their surprise is on another scale than the ranks of entries, which go first.
            let unit = self.line(line, unit.ranked(-1.0 / surprise), place);
            note.into_iter().for_each(|note| self.note(unit, line, &note));
        }
    }

    /// The last rare events before the commonest errors begin, one of which is often their cause.
    pub(super) fn lead_up(&mut self) {
        let events = || self.log.kinds.all.iter().filter(|kind| kind.parent.is_none());
        let is_error = |kind: &Kind| kind.alarm.severity >= Severity::Error;
        let mut errors: Vec<&Kind> = events().filter(|kind| is_error(kind)).collect();
        errors.sort_by_key(|kind| std::cmp::Reverse(kind.count));
        for error in
            errors.into_iter().take(ONSETS).filter(|_| !self.log.timeline.is_newest_first())
        {
            let start =
                error.times.bunches().first().copied().or(error.times.span()).map(|it| it.first);
            let onset = start.map_or(error.first.number, |start| start.line);
            let is_near = |kind: &Kind| match kind.times.span().zip(start) {
                Some((span, start)) => {
                    (0..=NEAR_SECONDS).contains(&(start.time.seconds - span.first.time.seconds))
                }
                None => onset - kind.first.number <= NEAR_LINES,
            };
            let mut rare: Vec<&Kind> = events()
                .filter(|kind| kind.count <= RARE && !is_error(kind))
                .filter(|kind| kind.first.number < onset && is_near(kind))
                .collect();
            rare.sort_by_key(|kind| std::cmp::Reverse(kind.first.number));
            for (nearness, kind) in rare.into_iter().take(LEAD_UP).enumerate() {
                let need = if nearness == 0 { Need::Essential } else { Need::Wanted };
                let unit = self.line(&kind.first, Unit::new(need, Merit::Odd), 0);
                let onset = self.page.lines_before + onset;
                self.note(unit, &kind.first, &format!("before the error in line {onset}"));
            }
        }
    }

    fn note(&mut self, unit: usize, line: &Line, note: &str) {
        if !self.page.notes.contains_key(&line.number) {
            self.page.costs[unit].added += note;
            self.page.notes.insert(line.number, format!(" ({note})"));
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
        let mut part = Part { gate: Some(gate), text: around, ..Part::default() };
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
