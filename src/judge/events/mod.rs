//! Judges a log, which the miner brings as kinds of event in place of lines.
//!
//! Every kind gets its words, failures first. Then come what changed and the lines that are odd,
//! then the values of rare kinds and the times and places of trouble, and last all other details.

mod changes;
mod field;
mod odd;
mod place;
mod rates;
mod verdict;
mod watch;

use std::cmp::Reverse;

use crate::mine::baseline::Earlier;
use crate::mine::kind::Kind;
use crate::mine::miner::Mined;
use crate::mine::pace::Pace;
use crate::mine::shifts::{self, Shift};
use crate::mine::timeline::Silence;
use crate::select::{Merit, Need, Unit};
use crate::signals::severity::Severity;
pub use changes::{Changes, Difference};
pub use field::{Field, Form, Listed};
pub use odd::{OddLine, Why};
pub use place::{Concentration, Routine};
pub use verdict::{SPARE, Verdict};
pub use watch::Watch;

/// This many findings of one sort are shown even past the allowance, and this many within it.
const SURE_FINDINGS: usize = 4;
const WANTED_FINDINGS: usize = 10;

/// What there is to say of a log, and the claim that each part has to be shown.
pub struct Events<'a> {
    /// For each kind.
    pub verdicts: Vec<Verdict>,
    pub paces: Vec<(Pace, Unit)>,
    /// The kinds as they are told: failures by when they began, warnings, the routine, and last
    /// those that continue an event.
    pub order: Vec<usize>,
    pub pace: Pace,
    pub silences: Vec<Silence>,
    pub shifts: Vec<(Shift<'a>, Unit)>,
    pub odd_lines: Vec<OddLine<'a>>,
    pub changes: Option<Changes<'a>>,
    pub routine: Routine<'a>,
}

impl<'a> Events<'a> {
    pub fn judge(log: &'a Mined, earlier: Option<&'a Earlier>) -> Self {
        let kinds = &log.kinds.all;
        let shifts = shifts::of(kinds);
        let changes = earlier.map(|earlier| Changes::new(log, earlier, &shifts));
        let verdicts = verdict::of(kinds, changes.as_ref());
        let silences = log.timeline.silences();
        let pace = Pace::of(log.timeline.times.periods(), &silences, 1);
        let paces = paces(log, &verdicts, &pace, &silences);
        let mut order: Vec<usize> = (0..kinds.len()).collect();
        order.sort_by_key(|&at| {
            let severity = verdicts[at].severity.min(Severity::Error);
            let onset = match kinds[at].times.span() {
                Some(span) if severity == Severity::Error => span.first.time.seconds,
                _ => i64::MAX,
            };
            (kinds[at].parent.is_some(), Reverse(severity), onset, kinds[at].first.number)
        });
        Self {
            odd_lines: odd::lines(log, &verdicts, &paces, changes.as_ref()),
            shifts: ranked(shifts, kinds),
            routine: Routine::new(log),
            verdicts,
            paces,
            order,
            pace,
            silences,
            changes,
        }
    }
}

/// The claim of the nth best finding of one sort.
fn finding(nth: usize) -> Unit {
    let unit = match nth {
        ..SURE_FINDINGS => Unit::new(Need::Essential, Merit::Odd),
        SURE_FINDINGS..WANTED_FINDINGS => Unit::new(Need::Wanted, Merit::Sample),
        _ => SPARE,
    };
    // The words of kinds have scores above 0, and go first.
    unit.ranked(-(nth as f32))
}

/// Each kind's pace, and the claim of its rates. Those that only go with the whole log's are left
/// out, unless they are of trouble.
fn paces(
    log: &Mined,
    verdicts: &[Verdict],
    whole: &Pace,
    silences: &[Silence],
) -> Vec<(Pace, Unit)> {
    let kinds = &log.kinds.all;
    let paces = kinds.iter().map(|kind| Pace::of(kind.times.periods(), silences, kinds.len()));
    let mut paces: Vec<(Pace, Unit)> = paces.map(|pace| (pace, SPARE)).collect();
    let mut shifted = Vec::new();
    for (at, (pace, _)) in paces.iter_mut().enumerate() {
        let Some(rates) = &pace.rates else { continue };
        if verdicts[at].is_grave() || !whole.rates.as_ref().is_some_and(|all| rates.goes_with(all))
        {
            shifted.push((at, rates.phases.evidence));
        } else {
            *pace = Pace::default();
        }
    }
    shifted.retain(|&(at, _)| !verdicts[at].is_usual);
    shifted.sort_by(|a, b| {
        verdicts[b.0].severity.cmp(&verdicts[a.0].severity).then(b.1.total_cmp(&a.1))
    });
    for (nth, (at, _)) in shifted.into_iter().enumerate() {
        paces[at].1 = if verdicts[at].is_grave() && nth < SURE_FINDINGS {
            verdicts[at].facts
        } else {
            finding(nth)
        };
    }
    paces
}

/// The claims of the shifts. One that another kind has shown already has none, and one in a bare
/// whole number comes last, as such a number may well be an id or an offset.
fn ranked<'a>(mut shifts: Vec<Shift<'a>>, kinds: &[Kind]) -> Vec<(Shift<'a>, Unit)> {
    let is_bare = |shift: &Shift| {
        let kind = &kinds[shift.kind];
        shift.slot.holds_numbers(kind)
            && !shift.slot.is_named(kind)
            && shift.slot.unit_after(kind).is_none()
    };
    shifts.sort_by_cached_key(is_bare);
    let (mut ranked, mut told) = (Vec::<(Shift, Unit)>::new(), 0);
    for shift in shifts {
        let unit = match ranked.iter().any(|(other, _)| shift.repeats(other)) {
            true => SPARE,
            false => finding(if is_bare(&shift) { told.max(SURE_FINDINGS) } else { told }),
        };
        told += usize::from(unit.need > Need::Spare);
        ranked.push((shift, unit));
    }
    ranked
}
