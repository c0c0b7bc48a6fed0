//! The few lines of a warning or an error as rows, which tell what value went with what time.

use std::fmt::Write;

use super::page::{Entry, Fragment};
use super::{Builder, lines_for_length};
use crate::judge::events::Verdict;
use crate::mine::kind::{Kind, Occurrence, Slot};
use crate::mine::scan::Role;
use crate::select::Unit;
use crate::text::{self, Slice};

/// The lists of a kind with fewer lines are as easy to pair up.
const FEWEST: usize = 3;
const VALUE_BYTES: usize = 100;

/// Whether the rows give this place's values.
pub fn has_column(kind: &Kind, slot: &Slot) -> bool {
    let holds_times = slot.cell.role == Role::Time
        || slot.column.as_ref().is_some_and(|column| column.holds_times());
    slot.column.is_some() && !holds_times && !slot.is_incidental(kind)
}

impl Builder<'_> {
    /// Offers the rows in place of the summaries. `under` is the unit that completes the template.
    pub(super) fn roster(
        &mut self,
        kind: &Kind,
        entry: &mut Entry,
        under: usize,
        verdict: Verdict,
    ) {
        let columns = kind.slots.iter().filter(|slot| has_column(kind, slot)).count();
        // The span says it all if the lines share one second.
        let has_times = kind.times.span().is_some_and(|span| span.seconds() > 1);
        if !kind.has_all_lines()
            || kind.count < FEWEST
            || columns == 0
            || columns == 1 && !has_times
        {
            return;
        }
        let hole = self.notation.hole();
        let mut rows = format!("line{}: each {hole}\n", if has_times { ", time" } else { "" });
        let mut last = None;
        for Occurrence { line, cells, moment } in &kind.lines {
            let _ = write!(rows, "{}", self.page.lines_before + line.number);
            if let Some(moment) = moment
                && has_times
            {
                let _ = write!(rows, ", {}", self.log.timeline.spell(moment.time, last));
                last = Some(moment.time);
            }
            let values = kind.slots.iter().zip(cells).filter(|(slot, _)| has_column(kind, slot));
            let values =
                values.map(|(_, cell)| text::clip(line.text.span(cell.span()), VALUE_BYTES));
            let _ = writeln!(rows, ": {}", values.collect::<Vec<_>>().join(" | "));
        }
        let unit: Unit = verdict.details.ranked(lines_for_length(kind.count, &rows));
        let index = self.unit(unit.under(Some(under)), &rows, "");
        let parts = entry.header.iter_mut().chain(&mut entry.message);
        for part in parts.filter(|part| part.is_in_rows) {
            // What all the values have in common, as in `<job_*>`, says what they are.
            let is_pattern = part.text.contains(self.notation.blank) && !part.text.contains('|');
            part.fuller.push((
                index,
                if is_pattern { self.notation.around(&part.text) } else { hole.clone() },
            ));
        }
        entry.roster = Some(Fragment { gate: Some(index), text: rows, ..Fragment::default() });
    }
}
