//! What `--follow` prints at the end of a period: the repeats as counts, and what has shifted.

use std::fmt::Write;

use super::notation::Notation;
use super::shift::Teller;
use super::template::{self, Piece};
use crate::judge::events::Watch;
use crate::mine::column::Column;
use crate::mine::kind::Kind;
use crate::text;

/// The kinds that a tally names, and the bytes it gives to each.
const TALLIED: usize = 20;
const TEMPLATE_BYTES: usize = 300;

/// Ends the watch's period.
pub fn tally(watch: &mut Watch) -> String {
    let mut tally = String::new();
    let (repeats, forgotten) = watch.repeats();
    let (named, others) = repeats.split_at(TALLIED.min(repeats.len()));
    let notation = Notation::for_kinds(named.iter().map(|&(kind, _)| kind));
    for (kind, repeats) in named {
        let line = measured(kind, &repeats.columns, notation);
        let _ = writeln!(tally, "×{} {}", repeats.count, text::clip(&line, TEMPLATE_BYTES));
    }
    let others = forgotten + others.iter().map(|(_, repeats)| repeats.count).sum::<usize>();
    if others > 0 {
        let _ = writeln!(tally, "… {} of other kinds", text::counted(others, "line"));
    }
    if let noise @ 1.. = watch.noise() {
        let _ = writeln!(tally, "… {} dropped by your rules", text::counted(noise, "line"));
    }
    let (latest, lines_before) = watch.latest();
    let teller = Teller { log: &latest, lines_before, until: "so far" };
    for shift in watch.shifts(&latest, lines_before) {
        let line = template::line(&latest.kinds.all[shift.kind], notation);
        let _ =
            writeln!(tally, "{}\n  {}", text::clip(&line, TEMPLATE_BYTES), teller.shift(&shift));
    }
    tally
}

/// The kind's template, with the range and the median of each place that measures something.
fn measured(kind: &Kind, columns: &[Column<()>], notation: Notation) -> String {
    let [header, message] = template::pieces(kind, &[], notation);
    let mut line = template::tidy_header(&template::brief(&header), notation);
    for piece in message {
        let column = match piece {
            Piece::Value { slot, .. } if slot.measures(kind) => {
                kind.slots.iter().zip(columns).find(|(it, _)| std::ptr::eq(*it, slot))
            }
            _ => None,
        };
        match column {
            Some((_, column)) if column.count() > 0 => {
                line += &notation.around(&column.describe(1))
            }
            _ => line += piece.brief(),
        }
    }
    line
}
