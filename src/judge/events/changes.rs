//! What differs from an earlier log: kinds that are new, gone or at another rate, and the numbers
//! and the shares of values within a kind.

use crate::mine::baseline::Earlier;
use crate::mine::kind::{Kind, Slot};
use crate::mine::miner::Mined;
use crate::mine::scan::Role;
use crate::mine::shifts::Shift;
use crate::select::{Merit, Need, Unit};
use crate::signals::chance::{self, Per, Tally};
use crate::signals::outlier::Spread;
use crate::signals::phases::{self, Measure};
use crate::signals::severity::Severity;

/// A kind with fewer lines may be what happens once in a run, however long the log is.
const FEWEST: usize = 10;
/// An outlier is no news unless it lies this many times as far out as one in the baseline.
const FURTHER: f64 = 3.0;

pub struct Changes<'a> {
    log: &'a Mined,
    pub earlier: &'a Earlier,
    /// For each kind.
    pub differences: Vec<Vec<(&'a Slot, Difference<'a>)>>,
    is_usual: Vec<bool>,
}

/// How the values in one place have changed.
pub enum Difference<'a> {
    /// Both levels are in the unit of the later log's numbers.
    Level { measure: Measure, now: f64, was: f64 },
    /// The values whose shares differ, those that gained most first.
    Shares(Vec<Moved<'a>>),
}

pub struct Moved<'a> {
    pub value: &'a str,
    pub now: Tally,
    pub was: Tally,
}

impl<'a> Changes<'a> {
    pub fn new(log: &'a Mined, earlier: &'a Earlier, shifts: &[Shift]) -> Self {
        let kinds = || log.kinds.all.iter().enumerate();
        let is_routine = |kind: &Kind| kind.alarm.severity == Severity::Routine;
        let ratios = kinds().filter(|(_, kind)| is_routine(kind) && kind.count >= FEWEST);
        let ratios = ratios
            .filter_map(|(at, kind)| Some(kind.count as f64 / earlier.twin(at)?.count as f64));
        let ratios: Vec<f64> = ratios.collect();
        // The logs differ in length, which is told by a typical kind. Among two or three, none is.
        let scale = match Spread::of(&ratios) {
            Some(typical) if ratios.len() > 3 => typical.median,
            _ => log.lines as f64 / earlier.log.lines as f64,
        };

        let looks = log.kinds.all.len() as f64;
        let (mut differences, mut is_usual) = (Vec::new(), Vec::new());
        for (at, kind) in kinds() {
            let twin = earlier.twin(at);
            let own = twin.map(|twin| in_values(kind, twin, looks)).unwrap_or_default();
            let keeps_rate = |twin: &Kind| {
                let now = Tally { hits: kind.count as f64, size: scale };
                let was = Tally::new(twin.count, 1);
                kind.count.abs_diff(twin.count) < FEWEST
                    || !Measure::Rate.differs(now.level(), was.level())
                    || now.against(was, Per::Second) <= chance::needed(looks)
            };
            let has_shifted = shifts.iter().any(|shift| shift.kind == at);
            is_usual.push(twin.is_some_and(keeps_rate) && own.is_empty() && !has_shifted);
            differences.push(own);
            if let Some(parent) = kind.parent {
                is_usual[parent] &= is_usual[at];
            }
        }
        Self { log, earlier, differences, is_usual }
    }

    /// Whether the baseline has as much of the nth kind, with the same values.
    pub fn is_usual(&self, nth: usize) -> bool {
        self.is_usual[nth]
    }

    /// The kinds that only the baseline has.
    pub fn gone(&self) -> Vec<(&'a Kind, Unit)> {
        if self.log.kinds.forgotten > 0 {
            return Vec::new();
        }
        let claim = |kind: &Kind| {
            let is_sure = kind.count >= FEWEST || kind.alarm.severity > Severity::Routine;
            Unit::new(if is_sure { Need::Essential } else { Need::Wanted }, Merit::Outline)
        };
        self.earlier.gone().map(|kind| (kind, claim(kind))).collect()
    }

    /// The baseline's twin of the nth kind and the same place in it, if the kind is as it was.
    fn usual_slot(&self, nth: usize, slot: &Slot) -> Option<(&Kind, &Slot)> {
        let (slots, twin) = (&self.log.kinds.all[nth].slots, self.earlier.twin(nth)?);
        let place = slots.binary_search_by_key(&slot.cell.span().start, |it| it.cell.span().start);
        self.is_usual(nth).then_some((twin, &twin.slots[place.ok()?]))
    }

    /// Whether a rare value is no news: its kind is as it was, and had this value then too.
    pub fn had_value(&self, nth: usize, slot: &Slot, value: &str) -> bool {
        let count = self.usual_slot(nth, slot).and_then(|(twin, old)| old.count_of(twin, value));
        count.is_some_and(|count| count > 0)
    }

    /// Whether an outlier is no news: its kind is as it was, and had one about as far out then.
    pub fn had_outlier(&self, nth: usize, slot: &Slot, distance: f64) -> bool {
        let numbers =
            self.usual_slot(nth, slot).and_then(|(_, old)| old.column.as_ref()?.measure());
        numbers.is_some_and(|it| it.outliers().any(|(old, _)| distance < FURTHER * old))
    }
}

fn in_values<'a>(kind: &'a Kind, twin: &'a Kind, kinds: f64) -> Vec<(&'a Slot, Difference<'a>)> {
    let varies = |(now, was): &(&Slot, &Slot)| now.column.is_some() || was.column.is_some();
    let places: Vec<_> = kind.slots.iter().zip(&twin.slots).filter(varies).collect();
    let looks = kinds * places.len() as f64;
    let difference = |(now, was): (&'a Slot, &'a Slot)| {
        let is_where_it_ran = now.is_unnamed_header(kind) || now.cell.role == Role::Source;
        if is_where_it_ran || now.is_incidental(kind) {
            return None;
        }
        let difference = match now.measures(kind) || was.measures(twin) {
            true => in_numbers((kind, now), (twin, was), looks),
            false => in_shares((kind, now), (twin, was), looks),
        };
        Some((now, difference?))
    };
    places.into_iter().filter_map(difference).collect()
}

type Place<'a> = (&'a Kind, &'a Slot);

fn in_numbers<'a>(now: Place, was: Place, looks: f64) -> Option<Difference<'a>> {
    if now.1.column.as_ref().is_some_and(|column| column.is_counter()) {
        return None;
    }
    let unit = now.1.unit(now.0)?;
    let [now, was] = [now, was].map(|(kind, slot)| slot.numbers(kind, unit));
    let measure = phases::compare(&now, &was, looks)?;
    Some(Difference::Level { measure, now: measure.of(&now), was: measure.of(&was) })
}

fn in_shares<'a>(now: Place<'a>, was: Place<'a>, looks: f64) -> Option<Difference<'a>> {
    let both = [now, was].into_iter().flat_map(|(kind, slot)| slot.values(kind));
    let mut values: Vec<&str> = both.flatten().collect();
    values.sort_unstable();
    values.dedup();
    let needed = chance::needed(looks * values.len() as f64);
    let moved = |value: &'a str| {
        let tally = |(kind, slot): Place| Some(Tally::new(slot.count_of(kind, value)?, kind.count));
        let (now, was) = (tally(now)?, tally(was)?);
        let is_clear =
            now.hits * was.hits == 0.0 || Measure::Share.differs(now.level(), was.level());
        (is_clear && now.against(was, Per::Line) > needed).then_some(Moved { value, now, was })
    };
    let mut moved: Vec<Moved> = values.into_iter().filter_map(moved).collect();
    let gain = |moved: &Moved| moved.now.level() - moved.was.level();
    moved.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
    (!moved.is_empty()).then_some(Difference::Shares(moved))
}
