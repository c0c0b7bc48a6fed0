//! When a kind's numbers, or the shares of its values, shifted, and for which lines if not for all.

use std::cmp::Reverse;

use super::column::Column;
use super::kind::{Kind, Sampled, Slot, Witness};
use super::scan::Role;
use crate::signals::phases::{Phases, Series};

/// Fewer lines than this cannot show a shift beyond chance.
const FEWEST_LINES: usize = 30;
/// The commonest kinds are looked at, in their first places that vary, by their first groups.
const KINDS: usize = 24;
const PLACES: usize = 24;
const GROUPINGS: usize = 4;
/// Shares are followed in a place with at most this many values, and group by group in one with at
/// most this many.
const SHARED_VALUES: usize = 12;
const GROUPED_VALUES: usize = 3;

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

/// The lines that have one value in another place.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub slot: &'a Slot,
    pub value: &'a str,
    /// Whether the other lines did not shift.
    pub is_alone: bool,
}

/// One kind's sample, as it is searched.
struct Search<'a> {
    /// The places in the sample, earliest first.
    order: Vec<usize>,
    groups: Vec<(Group<'a>, Vec<usize>)>,
    /// How many series the log has, if each kind has as many as this one.
    looks: f64,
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
        let start = |shift: &Self| shift.lines[shift.phases.all[1].span.start].line;
        let levels = self.phases.all.iter().zip(&other.phases.all);
        self.value == other.value
            && self.group.map(|it| it.value) == other.group.map(|it| it.value)
            && start(self).abs_diff(start(other)) <= FEWEST_LINES
            && levels.into_iter().all(|(a, b)| !self.phases.measure.differs(a.level, b.level))
    }
}

/// The shifts in these kinds, surest first.
pub fn of(kinds: &[Kind]) -> Vec<Shift<'_>> {
    let mut common: Vec<usize> = (0..kinds.len()).collect();
    common.retain(|&at| kinds[at].count >= FEWEST_LINES);
    common.sort_by_key(|&at| Reverse(kinds[at].count));
    common.truncate(KINDS);
    let mut shifts: Vec<Shift> =
        common.iter().flat_map(|&at| in_kind(&kinds[at], at, common.len())).collect();
    shifts.sort_by(|a, b| b.phases.evidence.total_cmp(&a.phases.evidence));
    shifts
}

fn in_kind(kind: &Kind, nth: usize, kinds: usize) -> Vec<Shift<'_>> {
    let places = kind.slots.iter().filter_map(|slot| Some((slot, slot.column.as_deref()?)));
    let places = places.filter(|(slot, column)| !slot.is_incidental(kind) && !column.holds_times());
    let places: Vec<(&Slot, &Column<Witness>)> = places.take(PLACES).collect();
    let search = Search::new(kind, &places, kinds);
    let mut shifts = Vec::new();
    for &(slot, column) in &places {
        let found = if slot.measures(kind) {
            let numbers = column.measure().map(|numbers| numbers.sample());
            let numbers = numbers.filter(|_| !column.is_counter());
            numbers
                .and_then(|it| search.find(it, |it| Series::Numbers(it), Some(slot)))
                .map(|it| (None, it))
        } else if slot.is_unnamed_header(kind) {
            None
        } else {
            search.shares(slot, column).map(|(value, found)| (Some(value), found))
        };
        if let Some((value, Found { phases, places, group })) = found {
            let lines = places.into_iter().map(|at| kind.sample[at]).collect();
            shifts.push(Shift { kind: nth, slot, value, group, phases, lines });
        }
    }
    shifts
}

impl<'a> Search<'a> {
    fn new(kind: &'a Kind, places: &[(&'a Slot, &'a Column<Witness>)], kinds: usize) -> Self {
        let mut order: Vec<usize> = (0..kind.sample.len()).collect();
        order.sort_unstable_by_key(|&at| kind.sample[at]);
        let groupings = places.iter().filter(|(slot, _)| !slot.measures(kind));
        let groupings =
            groupings.filter_map(|&(slot, column)| Some((slot, column, column.groups()?)));
        let mut groups = Vec::new();
        for (slot, column, members) in groupings.take(GROUPINGS) {
            let mut lines = vec![Vec::new(); column.values().len()];
            order.iter().for_each(|&at| lines[usize::from(members[at])].push(at));
            let group = |value: &'a str| Group { slot, value, is_alone: false };
            groups.extend(column.values().iter().map(|value| group(&value.text)).zip(lines));
        }
        groups.retain(|(_, lines)| lines.len() >= FEWEST_LINES);
        let looks = (kinds * places.len() * (1 + groups.len())) as f64;
        Self { order, groups, looks }
    }

    /// The value whose share shifted most surely. One that rose says more than one that fell.
    fn shares(&self, slot: &Slot, column: &'a Column<Witness>) -> Option<(&'a str, Found<'a>)> {
        let (members, values) = (column.groups()?, column.values());
        if values.len() > SHARED_VALUES {
            return None;
        }
        let is_grouped = values.len() <= GROUPED_VALUES && slot.cell.role != Role::Source;
        let found = values.iter().zip(0..).filter_map(|(value, nth)| {
            let marks: Vec<f64> =
                members.iter().map(|&it| f64::from(u8::from(it == nth))).collect();
            let found = self.find(&marks, |it| Series::Marks(it), is_grouped.then_some(slot))?;
            Some((&*value.text, found))
        });
        let rank = |Found { phases, .. }: &Found| {
            (phases.all[1].level > phases.all[0].level, phases.evidence as u64)
        };
        found.max_by_key(|(_, found)| rank(found))
    }

    /// The shift in a sample, where NaN is no number. If `own` gives the sample's place, the groups
    /// by other places are searched too.
    fn find(
        &self,
        sample: &[f64],
        series: fn(&[f64]) -> Series,
        own: Option<&Slot>,
    ) -> Option<Found<'a>> {
        let among = |places: &[usize], group: Option<Group<'a>>| {
            let is_number = |&at: &usize| sample.get(at).is_some_and(|number| !number.is_nan());
            let places: Vec<usize> = places.iter().copied().filter(is_number).collect();
            let numbers: Vec<f64> = places.iter().map(|&at| sample[at]).collect();
            let phases = series(&numbers).cuts(self.looks * SHARED_VALUES as f64).phases()?;
            Some(Found { phases, places, group })
        };
        let overall = among(&self.order, None);
        let Some(own) = own else { return overall };
        let groups = self.groups.iter().filter(|(group, _)| !std::ptr::eq(group.slot, own));
        let found = groups.filter_map(|(group, places)| among(places, Some(*group)));
        let Some(mut best) = found.max_by(|a, b| a.phases.evidence.total_cmp(&b.phases.evidence))
        else {
            return overall;
        };
        let mut is_member = vec![false; self.order.len()];
        best.places.iter().for_each(|&at| is_member[at] = true);
        let others: Vec<usize> = self.order.iter().copied().filter(|&at| !is_member[at]).collect();
        // If the whole is surer than its best part, the others add to it, though too few to show.
        let is_surest =
            overall.as_ref().is_none_or(|all| all.phases.evidence <= best.phases.evidence);
        let is_alone = is_surest && among(&others, None).is_none();
        best.group = best.group.map(|group| Group { is_alone, ..group });
        if is_alone { Some(best) } else { overall.or(Some(best)) }
    }
}
