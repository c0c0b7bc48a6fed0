//! What differs from an earlier log: kinds that are new, gone or at another rate, and their values.

use super::Builder;
use super::standing::lines_for_length;
use crate::formats::log::template;
use crate::mine::baseline::Earlier;
use crate::mine::column::Column;
use crate::mine::kind::{Kind, Slot, Witness};
use crate::mine::miner::Mined;
use crate::mine::oddities::Oddity;
use crate::mine::scan::Role;
use crate::select::{Merit, Need, Unit};
use crate::signals::outlier::Spread;
use crate::signals::severity::Severity;
use crate::text::{self, counted};

/// A rate or a median has clearly changed if it is this many times what it was, or the reverse.
const FACTOR: f64 = 3.0;
/// A change in fewer lines than this may be chance.
const FEWEST: usize = 10;
/// This many values that are new, or gone, are named.
const NAMED: usize = 6;
const TEMPLATE_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    None,
    New,
    Rate,
    Values,
}

pub struct Changes<'a> {
    log: &'a Mined,
    earlier: &'a Earlier,
    /// How many lines a typical kind has now for each that it had: the logs differ in length.
    scale: f64,
    of_kind: Vec<Change>,
}

impl<'a> Changes<'a> {
    pub fn new(log: &'a Mined, earlier: &'a Earlier) -> Self {
        let kinds = || log.kinds.all.iter().enumerate();
        let is_routine = |kind: &Kind| kind.alarm.severity == Severity::Routine;
        let ratios = kinds().filter(|(_, kind)| is_routine(kind) && kind.count >= FEWEST);
        let ratios = ratios
            .filter_map(|(at, kind)| Some(kind.count as f64 / earlier.twin(at)?.count as f64));
        let ratios: Vec<f64> = ratios.collect();
        // Among two or three kinds, none is typical.
        let typical = Spread::of(&ratios).filter(|_| ratios.len() > 3).map(|spread| spread.median);
        let scale = typical.unwrap_or(log.lines as f64 / earlier.log.lines as f64);
        let mut changes = Self { log, earlier, scale, of_kind: Vec::new() };
        changes.of_kind = kinds().map(|(at, kind)| changes.judge(at, kind)).collect();
        for (at, kind) in kinds() {
            if let Some(parent) = kind.parent
                && changes.of_kind[at] != Change::None
                && changes.of_kind[parent] == Change::None
            {
                changes.of_kind[parent] = Change::Values;
            }
        }
        changes
    }

    fn judge(&self, at: usize, kind: &Kind) -> Change {
        let Some(twin) = self.earlier.twin(at) else { return Change::New };
        let (now, expected) = (kind.count as f64, twin.count as f64 * self.scale);
        let has_moved = now.max(expected) >= FEWEST as f64
            && differ(now, expected)
            // What happens once for each run does not grow with the log.
            && kind.count.abs_diff(twin.count) >= FEWEST;
        match has_moved {
            true => Change::Rate,
            false if kind.slots.iter().any(|slot| self.in_values(at, slot).is_some()) => {
                Change::Values
            }
            false => Change::None,
        }
    }

    pub fn of(&self, kind: usize) -> Change {
        self.of_kind[kind]
    }

    pub fn earlier_oddities(&self) -> &[Oddity] {
        &self.earlier.log.oddities
    }

    pub fn heading(&self) -> String {
        format!("against {} ({})", self.earlier.name, counted(self.earlier.log.lines, "line"))
    }

    /// What an entry says of its kind's past.
    pub fn note(&self, at: usize) -> Option<String> {
        let kind = &self.log.kinds.all[at];
        let is_in_new_event = kind.parent.is_some_and(|parent| self.of(parent) == Change::New);
        match (self.earlier.twin(at), self.of(at)) {
            (None, _) => (self.earlier.is_complete() && !is_in_new_event).then(|| "new".to_owned()),
            (Some(_), Change::None) if kind.parent.is_some() => None,
            (Some(twin), _) => Some(format!("was ×{}", twin.count)),
        }
    }

    /// The baseline's twin of the nth kind, and the same place in it.
    fn earlier_slot(&self, nth: usize, slot: &Slot) -> Option<(&Kind, &Slot)> {
        let (slots, twin) = (&self.log.kinds.all[nth].slots, self.earlier.twin(nth)?);
        let place = slots.binary_search_by_key(&slot.cell.span().start, |it| it.cell.span().start);
        Some((twin, &twin.slots[place.ok()?]))
    }

    /// The same, if the kind is much as it was.
    fn usual_slot(&self, nth: usize, slot: &Slot) -> Option<(&Kind, &Slot)> {
        self.earlier_slot(nth, slot).filter(|_| self.of(nth) == Change::None)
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
        numbers.is_some_and(|it| it.outliers().any(|(old, _)| distance < FACTOR * old))
    }

    /// How the values in one place of the nth kind have changed, if they clearly have.
    pub fn in_values(&self, nth: usize, slot: &Slot) -> Option<String> {
        let (kind, (twin, old)) = (&self.log.kinds.all[nth], self.earlier_slot(nth, slot)?);
        let is_where_it_ran = slot.is_unnamed_header(kind) || slot.cell.role == Role::Source;
        if slot.cell.role == Role::Time || is_where_it_ran || slot.is_incidental(kind) {
            return None;
        }
        let (now, then) = (slot.column.as_deref(), old.column.as_deref());
        if let Some((now, then)) = now.zip(then).filter(|(now, _)| now.is_ranged()) {
            return moved_median(now, then);
        }
        let own = |slot: &Slot, kind: &Kind, other: &Slot, other_kind: &Kind| {
            let values = slot.values(kind)?;
            let mut own: Vec<_> = values.into_iter().filter(|it| it.count >= FEWEST).collect();
            own.retain(|value| other.count_of(other_kind, value.text) == Some(0));
            own.sort_by_key(|value| std::cmp::Reverse(value.count));
            let named =
                own.iter().take(NAMED).map(|value| format!("{} ×{}", value.text, value.count));
            let more = (own.len() > NAMED).then(|| format!("{} more", own.len() - NAMED));
            Some(named.chain(more).collect::<Vec<_>>().join(", ")).filter(|named| !named.is_empty())
        };
        let new = own(slot, kind, old, twin).map(|named| format!("new: {named}"));
        let gone = own(old, twin, slot, kind).map(|named| format!("gone: {named}"));
        new.into_iter().chain(gone).reduce(|new, gone| format!("{new}; {gone}"))
    }
}

fn differ(a: f64, b: f64) -> bool {
    a.max(b) > 0.0 && a.max(b) >= FACTOR * a.min(b)
}

fn moved_median(now: &Column<Witness>, then: &Column<Witness>) -> Option<String> {
    let (numbers, was) = (now.measure()?, then.median()?);
    let (old, new) = (numbers.read(was.trim_start_matches('~'))?, numbers.spread()?.median);
    let is_sure = now.count().min(then.count()) >= FEWEST && !now.is_counter();
    (is_sure && old.min(new) >= 0.0 && differ(old, new)).then(|| format!("median was {was}"))
}

impl Builder<'_> {
    /// Names the kinds that only the earlier log has.
    pub(super) fn gone(&mut self) {
        let Some(Changes { earlier, log, .. }) = self.changes else { return };
        for kind in earlier.gone().filter(|_| log.kinds.forgotten == 0) {
            let template = template::line(kind, self.notation);
            let text = format!("×{} {}\n", kind.count, text::clip(&template, TEMPLATE_BYTES));
            let is_sure = kind.count >= FEWEST || kind.alarm.severity > Severity::Routine;
            let need = if is_sure { Need::Essential } else { Need::Wanted };
            let unit = Unit::new(need, Merit::Outline).ranked(lines_for_length(kind.count, &text));
            let part = self.gated(unit, text);
            self.page.gone.push(part);
        }
    }
}
