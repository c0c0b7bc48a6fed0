//! Judges the lines of a stream that does not end: which are news, and which are repeats.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::notation::Notation;
use super::template;
use crate::mine::kind::Kind;
use crate::mine::line::Row;
use crate::mine::miner::Miner;
use crate::mine::scan::{Cell, Role};
use crate::select::Focus;
use crate::signals::severity::Severity;
use crate::text::{self, Slice};

/// This many errors of one kind are shown in each period; more are repeats.
const ERRORS_SHOWN: usize = 5;
/// A value can be odd once its kind has had this many lines.
const SETTLED: usize = 30;
/// A line that is one word away from this many kinds is taken for one more value in that place.
const SIBLINGS: usize = 6;
/// The kinds that a tally names, and the bytes it gives to each.
const TALLIED: usize = 20;
const TEMPLATE_BYTES: usize = 200;

pub struct Watch {
    miner: Miner,
    period: Period,
}

#[derive(Default)]
struct Period {
    /// The repeats and the errors of each kind, by the number of its first line.
    repeats: BTreeMap<usize, usize>,
    errors: BTreeMap<usize, usize>,
    /// Whether the last event was shown, as the lines that continue it then are.
    event_shown: bool,
}

impl Watch {
    pub fn new() -> Self {
        Self { miner: Miner::new(&Focus::default()), period: Period::default() }
    }

    /// For each of these lines, whether it is news.
    pub fn judge(&mut self, lines: &[&str], focus: &Focus) -> Vec<bool> {
        let (mut news, before) = (vec![false; lines.len()], self.miner.log.lines);
        self.miner.block(lines.to_vec(), |row, cells, kind, all| {
            let is_news = self.period.judge(
                row,
                cells,
                kind.map(|kind| &all[kind]),
                all,
                focus.pins(&row.text),
            );
            news[row.number - before - 1] = is_news;
        });
        news
    }

    /// Ends a period, and gives the count of each kind that was repeated in it.
    pub fn tally(&mut self) -> String {
        self.period.errors.clear();
        let counts = std::mem::take(&mut self.period.repeats);
        let kinds = self.miner.log.kinds.all.iter();
        let mut repeats: Vec<_> =
            kinds.filter_map(|kind| Some((kind, *counts.get(&kind.first.number)?))).collect();
        repeats.sort_by_key(|&(kind, count)| (std::cmp::Reverse(count), kind.first.number));
        let (mut tally, mut others) = (String::new(), counts.values().sum::<usize>());
        repeats.truncate(TALLIED);
        let notation = Notation::for_kinds(repeats.iter().map(|&(kind, _)| kind));
        for &(kind, count) in &repeats {
            let _ = writeln!(
                tally,
                "×{count} {}",
                text::clip(&template::line(kind, notation), TEMPLATE_BYTES)
            );
            others -= count;
        }
        if others > 0 {
            let _ = writeln!(tally, "… {} of other kinds", text::counted(others, "line"));
        }
        tally
    }
}

impl Period {
    /// `kind` has not counted the row yet. A frame of a stack trace has no kind.
    fn judge(
        &mut self,
        row: &Row,
        cells: &[Cell],
        kind: Option<&Kind>,
        all: &[Kind],
        pinned: bool,
    ) -> bool {
        let Some(kind) = kind else { return self.event_shown || pinned };
        let continues = kind.parent.is_some() && self.event_shown;
        let errors = self.errors.entry(kind.first.number).or_default();
        *errors += usize::from(kind.alarm.severity >= Severity::Error);
        let is_news = pinned
            || continues
            || (1..=ERRORS_SHOWN).contains(errors)
            || kind.count == 0
                && all.iter().filter(|other| other.is_one_word_from(kind)).count() < SIBLINGS
            || kind.count >= SETTLED && has_odd_value(row, cells, kind);
        if kind.parent.is_none() {
            self.event_shown = is_news;
        }
        if !is_news {
            *self.repeats.entry(kind.first.number).or_default() += 1;
        }
        is_news
    }
}

fn has_odd_value(row: &Row, cells: &[Cell], kind: &Kind) -> bool {
    kind.slots.iter().zip(cells).filter(|(_, cell)| cell.role != Role::Time).any(|(slot, cell)| {
        let value = row.text.span(cell.span());
        slot.column
            .as_ref()
            .map_or_else(|| value != slot.first_value(kind), |column| column.is_surprised_by(value))
    })
}
