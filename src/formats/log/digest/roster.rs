//! The few lines of a warning or an error as rows, which tell what value went with what time.

use std::fmt::Write;

use super::page::{Entry, Part};
use super::{Builder, detail};
use crate::formats::log::table::HOLE;
use crate::mine::kind::{Kind, Slot};
use crate::mine::line::Row;
use crate::mine::scan::Role;
use crate::select::Need;
use crate::text::{self, Slice};

/// The lists of a kind with fewer lines are as easy to pair up.
const FEWEST: usize = 3;
const VALUE_BYTES: usize = 100;

/// Whether a row gives this place's value. The numbers in a header are threads' and processes' ids.
pub fn is_told(kind: &Kind, slot: &Slot) -> bool {
    let is_id = slot.cell.span().start < kind.header_end && slot.holds_numbers(kind);
    slot.column.is_some() && slot.cell.role != Role::Time && !is_id
}

impl Builder<'_> {
    /// Offers the rows in place of the summaries. `under` is the unit that completes the template.
    pub(super) fn roster(&mut self, kind: &Kind, entry: &mut Entry, under: usize, weight: f32) {
        let is_whole = kind.exact && kind.lines.len() == kind.count;
        if !is_whole || kind.count < FEWEST || !kind.slots.iter().any(|slot| is_told(kind, slot)) {
            return;
        }
        let time = if kind.times.span().is_some() { ", time" } else { "" };
        let (mut rows, mut cells) = (format!("line{time}: each {HOLE}\n"), Vec::new());
        for line in &kind.lines {
            cells.clear();
            let row =
                Row::new(line.number, line.text.as_ref().into(), &self.log.layout, &mut cells);
            let time = row
                .stamp
                .as_ref()
                .map(|stamp| format!(", {}", self.log.timeline.spell(stamp.time, None)));
            let told = kind.slots.iter().zip(&cells).filter(|(slot, _)| is_told(kind, slot));
            let values: Vec<_> = told
                .map(|(_, cell)| text::clip(line.text.span(cell.span()), VALUE_BYTES))
                .collect();
            let _ = writeln!(
                rows,
                "{}{}: {}",
                line.number,
                time.unwrap_or_default(),
                values.join(" | ")
            );
        }
        let unit = self.unit(
            detail(0.5 + weight - rows.len() as f32 / 800.0).under(Some(under)),
            &rows,
            "",
        );
        for part in entry.header.iter_mut().chain(&mut entry.message).filter(|part| part.is_told) {
            part.fuller.push((unit, HOLE.to_owned()));
        }
        if self.page.units[unit].need == Need::Wanted {
            self.rostered.extend(kind.lines.iter().map(|line| line.number));
        }
        entry.roster = Part { gate: Some(unit), text: rows, ..Part::default() };
    }
}
