//! When a kind's numbers, or the shares of its values, shifted, and for which lines if not for all.

use std::cmp::Reverse;

use super::column::Column;
use super::kind::{Kind, Sampled, Slot, Witness};
use super::scan::Role;
use crate::signals::phases::{Phases, Series};

/// Fewer lines than this cannot show a shift beyond chance.
const FEWEST_LINES: usize = 30;
/// What changes within fewer seconds is a program going through its steps.
const FEWEST_SECONDS: i64 = 5;
/// The commonest kinds are looked at, in their first places that vary, by their first groups.
const KINDS: usize = 24;
const PLACES: usize = 24;
const GROUPINGS: usize = 4;
/// Shares are followed in a place with at most this many values, and group by group in one with at
/// most this many.
const SHARED_VALUES: usize = 12;
const GROUPED_VALUES: usize = 3;
/// A shift in more groups than this is told of all the lines.
const NAMED_GROUPS: usize = 3;
/// It takes this many lines in each phase to say that the other groups did not shift.
const WITNESSES: usize = 5;

pub struct Shift<'a> {
    /// The kind's index in the log.
    pub kind: usize,
    pub slot: &'a Slot,
    /// The value whose share shifted, unless it was the place's numbers.
    pub value: Option<&'a str>,
    pub group: Option<Group<'a>>,
    pub phases: Phases,
    /// The lines that the phases' spans count, earliest first.
    pub lines: Vec<Sampled>,
}

/// The lines that have one of a few values in another place.
pub struct Group<'a> {
    /// The place's index among its kind's slots.
    pub slot: usize,
    pub values: Vec<&'a str>,
    /// Whether the other lines did not shift.
    pub is_alone: bool,
}

/// One kind's sample, as it is searched.
struct Search<'a> {
    sample: &'a [Sampled],
    /// The places in the sample, earliest first.
    order: Vec<usize>,
    subsets: Vec<Subset<'a>>,
    /// How many series the log has, if each kind has as many as this one.
    looks: f64,
}

/// The sampled lines that have one value in one slot.
struct Subset<'a> {
    slot: usize,
    value: &'a str,
    places: Vec<usize>,
}

/// A series that shifted, and the places in the sample that it was made of.
struct Found<'a> {
    phases: Phases,
    places: Vec<usize>,
    group: Option<Group<'a>>,
}

impl Shift<'_> {
    /// Whether the same value, or numbers at the same levels, shifted at about the same time.
    pub fn repeats(&self, other: &Self) -> bool {
        // A cut lies somewhere between two of a kind's lines, which in a sparse kind are far apart.
        let [own, others] = [self, other].map(|shift| {
            let cut = shift.phases.all[1].span.start;
            shift.lines[cut - 1].line..shift.lines[cut].line + FEWEST_LINES
        });
        let levels = self.phases.all.iter().zip(&other.phases.all);
        self.value == other.value
            && self.group.as_ref().map(|it| &it.values) == other.group.as_ref().map(|it| &it.values)
            && own.start <= others.end
            && others.start <= own.end
            && levels.into_iter().all(|(a, b)| !self.phases.measure.differs(a.level, b.level))
    }
}

/// The shifts in these kinds, surest first.
pub fn of(kinds: &[Kind]) -> Vec<Shift<'_>> {
    let mut common: Vec<usize> = (0..kinds.len()).collect();
    let is_brief =
        |kind: &Kind| kind.times.span().is_some_and(|span| span.seconds() < FEWEST_SECONDS);
    common.retain(|&at| kinds[at].count >= FEWEST_LINES && !is_brief(&kinds[at]));
    common.sort_by_key(|&at| Reverse(kinds[at].count));
    common.truncate(KINDS);
    let mut shifts: Vec<Shift> =
        common.iter().flat_map(|&at| in_kind(&kinds[at], at, common.len())).collect();
    shifts.sort_by(|a, b| b.phases.evidence.total_cmp(&a.phases.evidence));
    shifts
}

fn in_kind(kind: &Kind, nth: usize, kinds: usize) -> Vec<Shift<'_>> {
    let varies = |&at: &usize| {
        let slot = &kind.slots[at];
        slot.column.as_ref().is_some_and(|column| !column.holds_times())
            && !slot.is_incidental(kind)
    };
    let slots: Vec<usize> = (0..kind.slots.len()).filter(varies).take(PLACES).collect();
    let search = Search::new(kind, &slots, kinds);
    let mut shifts = Vec::new();
    for at in slots {
        let slot = &kind.slots[at];
        let Some(column) = slot.column.as_deref() else { continue };
        let found = match column.measure() {
            _ if column.is_counter() || slot.is_unnamed_header(kind) => None,
            Some(numbers) if slot.measures(kind) => {
                let found = search.find(numbers.sample(), |it| Series::Numbers(it), Some(at));
                found.map(|found| (None, found))
            }
            // Without times or a key, one name after another is a program working through a list.
            _ if kind.times.span().is_none() && !slot.is_named(kind) => None,
            _ => search.shares(at, slot, column).map(|(value, found)| (Some(value), found)),
        };
        if let Some((value, Found { phases, places, group })) = found {
            let lines = places.into_iter().map(|at| kind.sample[at]).collect();
            shifts.push(Shift { kind: nth, slot, value, group, phases, lines });
        }
    }
    // If reviews rose for one provider, that provider's share of the reviews rose too.
    let explained =
        shifts.iter().filter(|shift| shift.group.as_ref().is_some_and(|it| it.is_alone));
    let explained: Vec<&Slot> = explained.map(|shift| shift.slot).collect();
    let is_echo = |group: &Group| {
        !group.is_alone && explained.iter().any(|&it| std::ptr::eq(it, &kind.slots[group.slot]))
    };
    shifts.retain(|shift| !shift.group.as_ref().is_some_and(is_echo));
    shifts
}

impl<'a> Search<'a> {
    fn new(kind: &'a Kind, slots: &[usize], kinds: usize) -> Self {
        let mut order: Vec<usize> = (0..kind.sample.len()).collect();
        order.sort_unstable_by_key(|&at| kind.sample[at]);
        let groupings = slots.iter().filter_map(|&at| {
            let (values, members) = kind.slots[at].column.as_deref()?.common_groups();
            (!values.is_empty() && !kind.slots[at].measures(kind)).then_some((at, values, members))
        });
        let mut subsets = Vec::new();
        for (slot, values, members) in groupings.take(GROUPINGS) {
            let mut places = vec![Vec::new(); usize::from(u8::MAX) + 1];
            for (&at, &index) in order.iter().filter_map(|at| Some((at, members.get(*at)?))) {
                places[usize::from(index)].push(at);
            }
            subsets.extend(values.into_iter().map(|(index, value)| Subset {
                slot,
                value,
                places: std::mem::take(&mut places[usize::from(index)]),
            }));
        }
        subsets.retain(|subset| subset.places.len() >= FEWEST_LINES);
        let looks = (kinds * slots.len() * SHARED_VALUES * (1 + subsets.len())) as f64;
        Self { sample: &kind.sample, order, subsets, looks }
    }

    /// The value whose share shifted most surely. One that rose says more than one that fell.
    fn shares(
        &self,
        at: usize,
        slot: &Slot,
        column: &'a Column<Witness>,
    ) -> Option<(&'a str, Found<'a>)> {
        let (members, values) = (column.groups()?, column.values());
        if values.len() > SHARED_VALUES {
            return None;
        }
        let is_grouped = values.len() <= GROUPED_VALUES && slot.cell.role != Role::Source;
        let mut found = Vec::new();
        for (value, nth) in values.iter().zip(0..) {
            // Of two values, each shifts only if the other does.
            if values.len() == 2 && nth == 1 && found.is_empty() {
                break;
            }
            let marks: Vec<f64> =
                members.iter().map(|&it| f64::from(u8::from(it == nth))).collect();
            let shift = self.find(&marks, |it| Series::Marks(it), is_grouped.then_some(at));
            found.extend(shift.map(|shift| (&*value.text, shift)));
        }
        let rank = |Found { phases, .. }: &Found| {
            (phases.all[1].level > phases.all[0].level, phases.evidence as u64)
        };
        found.into_iter().max_by_key(|(_, found)| rank(found))
    }

    /// The shift in a sample's values, where NaN is no number. If `own` gives their slot, the
    /// subsets by other slots are searched too.
    fn find(
        &self,
        values: &[f64],
        series: fn(&[f64]) -> Series,
        own: Option<usize>,
    ) -> Option<Found<'a>> {
        let is_number = |&at: &usize| values.get(at).is_some_and(|number| !number.is_nan());
        let among = |places: &[usize]| {
            let places: Vec<usize> = places.iter().copied().filter(is_number).collect();
            let numbers: Vec<f64> = places.iter().map(|&at| values[at]).collect();
            Some(Found { phases: series(&numbers).cuts(self.looks).phases()?, places, group: None })
        };
        let overall = among(&self.order);
        let subsets =
            self.subsets.iter().filter(|subset| own.is_some_and(|own| own != subset.slot));
        let mut shifted: Vec<_> = subsets.filter_map(|it| Some((it, among(&it.places)?))).collect();
        shifted.sort_by(|(_, a), (_, b)| b.phases.evidence.total_cmp(&a.phases.evidence));

        // A slot explains the shift if it is in a few of its values, and not in the others.
        let explained = |slot: usize| {
            let own: Vec<&Subset> =
                shifted.iter().map(|(it, _)| *it).filter(|it| it.slot == slot).collect();
            if own.len() > NAMED_GROUPS {
                return None;
            }
            let mut is_member = vec![false; self.order.len()];
            own.iter().flat_map(|subset| &subset.places).for_each(|&at| is_member[at] = true);
            let (members, others): (Vec<usize>, Vec<usize>) =
                self.order.iter().copied().filter(is_number).partition(|&at| is_member[at]);
            let found = among(&members)?;
            let is_alone = self.stays_level(&others, values, &found) && among(&others).is_none();
            let group = Group { slot, values: own.iter().map(|it| it.value).collect(), is_alone };
            is_alone.then_some(Found { group: Some(group), ..found })
        };
        let mut slots: Vec<usize> = shifted.iter().map(|(subset, _)| subset.slot).collect();
        slots.dedup();
        if let Some(found) = slots.into_iter().take(GROUPINGS).find_map(explained).or(overall) {
            return Some(found);
        }
        let (subset, found) = shifted.into_iter().next()?;
        let group = Group { slot: subset.slot, values: vec![subset.value], is_alone: false };
        Some(Found { group: Some(group), ..found })
    }

    /// Whether the values at these places are at one level during all the phases of others.
    fn stays_level(&self, places: &[usize], values: &[f64], others: &Found) -> bool {
        let Phases { measure, all, .. } = &others.phases;
        let mut levels = Vec::new();
        for phase in all {
            let [from, to] =
                [phase.span.start, phase.span.end - 1].map(|at| self.sample[others.places[at]]);
            let during = places.iter().filter(|&&at| (from..=to).contains(&self.sample[at]));
            let during: Vec<f64> = during.map(|&at| values[at]).collect();
            if during.len() < WITNESSES {
                return false;
            }
            levels.push(measure.of(&during));
        }
        levels.windows(2).all(|pair| !measure.differs(pair[0], pair[1]))
    }
}
