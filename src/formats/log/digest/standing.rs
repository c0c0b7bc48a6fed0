//! How much each kind of line matters, which gives its entry and its details their merits.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::changes::{Change, Changes};
use crate::mine::kind::Kind;
use crate::mine::miner::Mined;
use crate::mine::scan::Role;
use crate::select::{Merit, Need, Unit};
use crate::signals::severity::Severity;

/// This many kinds of warning and error say when and where even past the allowance.
const LEADING: usize = 16;
/// In a log with no more than this many lines that are alone of their kind, each is odd.
const FEW_LONERS: usize = 12;
/// A rare event with more kinds of line than this is a dump, such as that of a program's settings.
const DUMP_LINES: usize = 40;

#[derive(Clone, Copy)]
pub struct Standing {
    /// Its own, or that of the event which it is part of.
    pub severity: Severity,
    /// Whether it has one line, in a log where few kinds do.
    pub is_odd: bool,
    /// Its count and its template.
    pub entry: Unit,
    /// When and where it happened.
    pub facts: Unit,
    /// What else is known of its values.
    pub details: Unit,
}

pub struct Standings<'a> {
    kinds: &'a [Kind],
    changes: Option<&'a Changes<'a>>,
    /// For each kind, the greatest severity among the lines of its events.
    worst: Vec<Severity>,
    is_leading: Vec<bool>,
    /// Whether a commoner kind has the same words, so that only punctuation sets this one apart.
    is_variant: Vec<bool>,
    /// For each kind, how many kinds of line its events have.
    parts: Vec<usize>,
    loners: usize,
}

impl<'a> Standings<'a> {
    pub fn new(log: &'a Mined, changes: Option<&'a Changes<'a>>) -> Self {
        let kinds = &log.kinds.all;
        let mut worst: Vec<Severity> = kinds.iter().map(|kind| kind.alarm.severity).collect();
        for kind in kinds {
            // A line that states its level is believed, whatever follows it.
            if let Some(parent) = kind.parent.filter(|&parent| kinds[parent].alarm.level.is_none())
            {
                worst[parent] = worst[parent].max(kind.alarm.severity);
            }
        }
        let mut ranked: Vec<usize> = (0..kinds.len()).collect();
        ranked.sort_by_key(|&at| Reverse((worst[at].min(Severity::Error), kinds[at].count)));
        let (mut is_leading, mut is_variant) = (vec![false; kinds.len()], vec![false; kinds.len()]);
        let is_grave =
            |at: &&usize| kinds[**at].parent.is_none() && worst[**at] > Severity::Routine;
        ranked.iter().filter(is_grave).take(LEADING).for_each(|&at| is_leading[at] = true);
        let mut sentences = HashSet::default();
        ranked.iter().for_each(|&at| is_variant[at] = !sentences.insert(sentence(&kinds[at])));
        let loners = kinds.iter().filter(|kind| kind.count == 1 && kind.parent.is_none()).count();
        let mut parts = vec![0; kinds.len()];
        kinds.iter().filter_map(|kind| kind.parent).for_each(|parent| parts[parent] += 1);
        Self { kinds, changes, worst, is_leading, is_variant, parts, loners }
    }

    pub fn severity(&self, kind: usize) -> Severity {
        self.worst[kind]
    }

    pub fn of(&self, at: usize) -> Standing {
        let (kind, event) = (&self.kinds[at], self.kinds[at].parent.unwrap_or(at));
        let severity = self.worst[at].max(self.worst[event]);
        let is_alone = kind.count == 1 && kind.exact;
        let change = self.changes.map(|changes| changes.of(at));
        let is_usual = change == Some(Change::None);
        let is_odd = is_alone && event == at && self.loners <= FEW_LONERS && !is_usual;
        let merit = match self.worst[at] {
            Severity::Error | Severity::Fatal if self.worst[event] > Severity::Routine => {
                Merit::Failure
            }
            Severity::Warning if event == at => Merit::Warning,
            _ if severity >= Severity::Error && !is_alone => Merit::Warning,
            _ if is_odd || kind.alarm.sounds_bad || change.is_some() && !is_usual => Merit::Odd,
            _ => Merit::Outline,
        };
        // A body of text under one event can have as many kinds as it has lines.
        let is_in_dump = self.parts[event] > DUMP_LINES && kind.count <= DUMP_LINES;
        let is_minor = (is_alone || is_in_dump) && event != at || self.is_variant[at] && !is_odd;
        let need = match merit {
            Merit::Failure => Need::Essential,
            _ if is_usual && severity == Severity::Routine => Need::Spare,
            _ if is_minor && (event != at || severity == Severity::Routine) => Need::Wanted,
            _ => Need::Essential,
        };
        let wanted = if is_usual { Need::Spare } else { Need::Wanted };
        let urgent = if self.is_leading[event] && !is_usual { Need::Essential } else { wanted };
        let (facts, details) = match severity {
            Severity::Routine => (Unit::new(wanted, Merit::Sample), Merit::Sample),
            Severity::Warning => (Unit::new(urgent, Merit::Warning), Merit::Outline),
            Severity::Error | Severity::Fatal => (Unit::new(urgent, Merit::Cause), Merit::Outline),
        };
        let is_filler = need == Need::Wanted && event != at && severity == Severity::Routine;
        let entry = Unit::new(need, if is_filler { Merit::Context } else { merit });
        Standing { severity, is_odd, entry, facts, details: Unit::new(wanted, details) }
    }
}

/// A hash of the different words in a kind's message, in their order.
fn sentence(kind: &Kind) -> u64 {
    let cells = kind.slots.iter().filter(|slot| slot.fixed).map(|slot| slot.cell);
    let words = cells.filter(|cell| cell.skeleton != 0 && cell.role != Role::Field);
    let mut words: Vec<u32> = words.map(|cell| cell.skeleton).collect();
    words.dedup();
    // Lines of paths and values have no words to go by.
    let own = if words.len() < 2 { kind.first.number } else { 0 };
    FixedState::default().hash_one((words, kind.parent, own))
}

/// Ranks a text by the lines that it tells of for its length. The root keeps the details of a
/// few common kinds from crowding out the rest.
pub fn lines_for_length(lines: usize, text: &str) -> f32 {
    (lines as f32).sqrt() / text.len().max(1) as f32
}
