//! The claims of each kind of line: to its words, to its times and places, and to its details.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::Changes;
use crate::judge::Standing;
use crate::mine::kind::Kind;
use crate::mine::scan::Role;
use crate::select::{Merit, Need, Unit};
use crate::signals::severity::Severity;

/// When and where the commonest kinds of trouble happened is part of what they are, and comes
/// before the words of routine kinds. So many more say it even past the allowance.
const CHIEF_TROUBLES: usize = 3;
const LEADING_TROUBLES: usize = 16;
/// A kind with at most this many lines keeps its values.
pub const RARE_EVENT: usize = 3;
/// In a log with no more than this many lines that are alone of their kind, each is shown whole.
const FEW_LONERS: usize = 12;
/// A rare event with more kinds of line than this is a dump, such as that of a program's settings.
const DUMP_LINES: usize = 40;

/// The claim of what is shown only to fill a budget.
pub const SPARE: Unit =
    Unit { need: Need::Spare, merit: Merit::Routine, score: 0.0, relevance: 0.0, parent: None };

#[derive(Clone, Copy)]
pub struct Verdict {
    /// Its own, or that of the event which it is part of.
    pub severity: Severity,
    /// Whether the baseline has as much of it, with the same values.
    pub is_usual: bool,
    /// Its count and its template.
    pub words: Unit,
    /// The frames that say where it was raised.
    pub origin: Unit,
    /// When and where it happened.
    pub facts: Unit,
    /// Its values, if it is a rare event.
    pub rare_values: Option<Unit>,
    /// What else is known of its values.
    pub details: Unit,
    /// Its first line as it is.
    pub line: Unit,
}

impl Verdict {
    pub fn is_grave(&self) -> bool {
        self.severity > Severity::Routine
    }
}

pub fn of(kinds: &[Kind], changes: Option<&Changes>) -> Vec<Verdict> {
    // For each kind, the greatest severity among the lines of its events, and how many kinds they are.
    let mut worst: Vec<Severity> = kinds.iter().map(|kind| kind.alarm.severity).collect();
    let mut parts = vec![0; kinds.len()];
    for (kind, parent) in kinds.iter().filter_map(|kind| Some((kind, kind.parent?))) {
        parts[parent] += 1;
        // A line that states its level is believed, whatever follows it.
        if kinds[parent].alarm.level.is_none() {
            worst[parent] = worst[parent].max(kind.alarm.severity);
        }
    }
    let mut ranked: Vec<usize> = (0..kinds.len()).collect();
    ranked.sort_by_key(|&at| Reverse((worst[at].min(Severity::Error), kinds[at].count)));
    let mut ranks = vec![usize::MAX; kinds.len()];
    let events = ranked.iter().filter(|&&at| kinds[at].parent.is_none());
    events.zip(0..).for_each(|(&at, rank)| ranks[at] = rank);
    // A variant has the words of a commoner kind, and only its punctuation sets it apart.
    let (mut is_variant, mut sentences) = (vec![false; kinds.len()], HashSet::default());
    ranked.iter().for_each(|&at| is_variant[at] = !sentences.insert(sentence(&kinds[at])));
    let loners = kinds.iter().filter(|kind| kind.count == 1 && kind.parent.is_none()).count();

    let verdict = |(at, kind): (usize, &Kind)| {
        let event = kind.parent.unwrap_or(at);
        let (severity, is_part) = (worst[at].max(worst[event]), event != at);
        let is_alone = kind.count == 1 && kind.exact;
        let is_usual = changes.is_some_and(|changes| changes.is_usual(at));
        let is_loner = is_alone && !is_part && loners <= FEW_LONERS && !is_usual;
        let standing = Standing {
            // A line within an event is a failure if it says so, and a warning if it is always there.
            severity: match worst[at] {
                own if !is_part => own,
                own if own >= Severity::Error && worst[event] > Severity::Routine => own,
                _ if severity >= Severity::Error && !is_alone => Severity::Warning,
                _ => Severity::Routine,
            },
            is_odd: is_loner || kind.alarm.sounds_bad || changes.is_some() && !is_usual,
            earlier: 0,
        };
        let merit = standing.merit().max(Merit::Outline);
        // A body of text under one event can have as many kinds as it has lines.
        let is_body =
            is_part && (is_alone || parts[event] > DUMP_LINES && kind.count <= DUMP_LINES);
        let is_repeat = is_variant[at] && !is_loner && (is_part || severity == Severity::Routine);
        let words = match (merit, severity) {
            (Merit::Failure, _) => Unit::new(Need::Essential, merit),
            (_, Severity::Routine) if is_usual => Unit::new(Need::Spare, merit),
            (_, Severity::Routine) if is_body => Unit::new(Need::Wanted, Merit::Routine),
            _ if is_body || is_repeat => Unit::new(Need::Wanted, merit),
            _ => Unit::new(Need::Essential, merit),
        };
        let wanted = if is_usual { Need::Spare } else { Need::Wanted };
        let (origin, facts, details) = if severity == Severity::Routine {
            let all = Unit::new(wanted, Merit::Routine);
            (all, all, all)
        } else {
            let is_leading = ranks[event] < LEADING_TROUBLES && !is_usual;
            let need = if is_leading { Need::Essential } else { wanted };
            let second = Standing { severity, is_odd: false, earlier: 1 }.merit();
            let facts = if ranks[event] < CHIEF_TROUBLES { second } else { Merit::Sample };
            (Unit::new(need, second), Unit::new(need, facts), Unit::new(wanted, Merit::Context))
        };
        let is_rare = kind.count <= RARE_EVENT && kind.exact && !is_usual;
        Verdict {
            severity,
            is_usual,
            words,
            origin,
            facts,
            rare_values: is_rare.then(|| Unit::new(words.need, words.merit.min(Merit::Sample))),
            details,
            line: match severity {
                _ if is_loner => Unit::new(Need::Essential, Merit::Odd),
                Severity::Warning | Severity::Error | Severity::Fatal if is_alone => details,
                _ => Unit::new(Need::Spare, Merit::Context),
            },
        }
    };
    kinds.iter().enumerate().map(verdict).collect()
}

/// A hash of the different words in a kind's message, in their order.
fn sentence(kind: &Kind) -> u64 {
    let cells = kind.slots.iter().map(|slot| slot.cell);
    let cells =
        cells.filter(|cell| cell.span().start >= kind.header_end && cell.role != Role::Time);
    let mut words: Vec<u32> = cells.map(|cell| cell.skeleton).filter(|&it| it != 0).collect();
    words.dedup();
    // Lines of numbers and ids have no words to go by.
    let own = if words.len() < 2 { kind.first.number } else { 0 };
    FixedState::default().hash_one((words, kind.parent, own))
}
