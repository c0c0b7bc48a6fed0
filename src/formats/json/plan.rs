//! Decides which arrays are thinned when there is no budget. Everything else then stays.

use super::cells::Cells;
use super::collection::Collection;
use super::majority::Majority;
use super::tape::{Tape, Value};
use crate::formats::records::{SHORTEST_SERIES, Signal};

/// Signals are not looked for in fewer bytes: thinning them could not pay.
const SMALLEST_THINNED: usize = 256;
/// What is not thinned may take this many bytes, or else a quarter of the document.
const REST_LIMIT: usize = 12_000;
/// Many series or result lists share this many tokens...
const SHARED_ALLOWANCE: usize = 6000;
/// ...besides this many for each one's count and summary.
const SUMMARY_ALLOWANCE: usize = 120;
/// The tokens for the summary of a routine majority, and the few of it that stand out.
const MAJORITY_ALLOWANCE: usize = 1000;
/// A point of a series that takes this many bytes is a snapshot of a whole system.
pub const SNAPSHOT: usize = 2000;

pub struct Plan {
    /// The ids of the arrays, in order.
    thinned: Vec<u32>,
    /// If the documents are thinned for being mostly routine, which ones are.
    pub majority: Option<Majority>,
    /// The size of the digest, in tokens.
    pub allowance: usize,
}

impl Plan {
    /// `None` unless most of the document can go unread.
    pub fn new(tape: &Tape) -> Option<Self> {
        Self::by_signals(tape.root()).or_else(|| {
            let majority = tape.is_stream().then(|| Majority::of(tape.root()))??;
            let allowance = MAJORITY_ALLOWANCE + room_for(majority.other_bytes);
            Some(Self { thinned: vec![tape.root().id()], majority: Some(majority), allowance })
        })
    }

    fn by_signals(root: Value) -> Option<Self> {
        let limit = REST_LIMIT.max(root.bytes().len() / 4);
        let mut survey = Survey { limit, ..Survey::default() };
        survey.visit(root)?;
        let Survey { thinned, signals, records, rest, snapshots, .. } = survey;
        (snapshots > 0 || signals.iter().any(|signal| signal.holds_for(records))).then(|| {
            let shared: usize = signals.iter().map(|signal| signal.allowance()).sum();
            let own = SUMMARY_ALLOWANCE * (signals.len() - 1);
            let allowance = shared.min(SHARED_ALLOWANCE) + own + room_for(rest + snapshots);
            Self { thinned, majority: None, allowance }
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
        let Some(signal) = sample.records().signal() else { return false };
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
