//! Decides which arrays are thinned when there is no budget. Everything else then stays.

use super::cells::Cells;
use super::collection::Collection;
use super::noise::flat_series;
use super::tape::{Tape, Value};
use crate::judge::ALLOWANCE;
use crate::judge::records::{SHORTEST_SERIES, Signal};

/// Signals are not looked for in fewer bytes: thinning them could not pay.
const SMALLEST_THINNED: usize = 256;
/// What is not thinned may take this many bytes, or else a quarter of the document.
const REST_LIMIT: usize = 12_000;
/// Many series or result lists share this many tokens...
const SHARED_ALLOWANCE: usize = 6000;
/// ...besides this many for each one's count and summary.
const SUMMARY_ALLOWANCE: usize = 120;
/// A point of a series that takes this many bytes is a snapshot of a whole system.
pub const SNAPSHOT: usize = 2000;

pub struct Plan {
    /// The ids of the arrays, in order.
    thinned: Vec<u32>,
    /// The size of the digest, in tokens.
    pub allowance: usize,
}

impl Plan {
    /// `None` unless most of the document can go unread.
    pub fn new(tape: &Tape) -> Option<Self> {
        let root = tape.root();
        let limit = REST_LIMIT.max(root.bytes().len() / 4);
        let mut survey = Survey { limit, ..Survey::default() };
        survey.visit(root)?;
        let Survey { thinned, signals, records, rest, snapshots, .. } = survey;
        (snapshots > 0 || signals.iter().any(|signal| signal.holds_for(records))).then(|| {
            let shared: usize = signals.iter().map(|signal| signal.allowance()).sum();
            let own = SUMMARY_ALLOWANCE * (signals.len() - 1);
            let allowance = shared.min(SHARED_ALLOWANCE) + own + room_for(rest + snapshots);
            Self { thinned, allowance }
        })
    }

    /// Whether the value is thinned, or has something inside it that is.
    pub fn holds_thinned(&self, value: Value) -> bool {
        let next = self.thinned.partition_point(|&id| id < value.id());
        self.thinned.get(next).is_some_and(|id| value.ids().contains(id))
    }

    pub fn thins(&self, container: Value) -> bool {
        self.thinned.binary_search(&container.id()).is_ok()
    }
}

/// Enough tokens to show this many bytes of minified JSON, even if they are mostly ids.
pub fn room_for(bytes: usize) -> usize {
    bytes * 2 / 3
}

pub fn are_snapshots(series: Value, count: usize) -> bool {
    series.bytes().len() / count >= SNAPSHOT
}

/// What a walk through the document has found to thin, and what would stay.
#[derive(Default)]
struct Survey {
    thinned: Vec<u32>,
    signals: Vec<Signal>,
    /// The members of the thinned arrays.
    records: usize,
    /// The bytes outside them.
    rest: usize,
    /// The bytes of one snapshot from each series of them.
    snapshots: usize,
    /// The most that `rest` may reach.
    limit: usize,
}

impl Survey {
    /// Fails once too much is left that would have to stay.
    fn visit(&mut self, value: Value) -> Option<()> {
        self.rest += value.key().len() + "\"\":,".len();
        if value.bytes().len() < SMALLEST_THINNED || !value.is_container() {
            self.rest += value.bytes().len();
        } else if let Some(note) = flat_series(value) {
            self.rest += note.len();
        } else if !self.thins(value) {
            value.members().try_for_each(|member| self.visit(member))?;
        }
        (self.rest < self.limit).then_some(())
    }

    /// The values of a map are looked up by key, so they show no signal.
    fn thins(&mut self, container: Value) -> bool {
        if container.is_object() || container.members().nth(SHORTEST_SERIES - 1).is_none() {
            return false;
        }
        let rows = Cells::members(container);
        let Some(sample) = Collection::sample(container, &rows) else { return false };
        let is_crowd = || {
            // Each token takes a byte at least, and what lies in containers is not compared.
            container.bytes().len() > ALLOWANCE
                && sample.records().may_be_crowd()
                && Collection::new(container, &rows)
                    .is_some_and(|all| !all.has_bulky_cells() && all.records().crowd().is_some())
        };
        let signal = sample.records().signal().or_else(|| is_crowd().then_some(Signal::Crowd));
        let Some(signal) = signal else { return false };
        if matches!(signal, Signal::Series { .. }) {
            // Records that hold lists of their own words are more than their numbers.
            if sample.rewordings().len() * 4 > sample.cells[0].len() {
                return false;
            }
            if are_snapshots(container, rows.len()) {
                self.snapshots += container.bytes().len() / rows.len();
            }
        }
        self.thinned.push(container.id());
        self.signals.push(signal);
        self.records += rows.len();
        true
    }
}
