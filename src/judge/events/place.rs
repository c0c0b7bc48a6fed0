//! Where an error happens: the value that it concentrates in, compared with the routine lines.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::mine::kind::{Kind, Slot};
use crate::mine::miner::Mined;
use crate::mine::scan::Role;
use crate::signals::chance::{self, Per, Tally};
use crate::signals::severity::Severity;

/// The fields of a log's routine events, by key.
pub struct Routine<'a> {
    log: &'a Mined,
    fields: OnceCell<HashMap<&'a str, Vec<(&'a Kind, &'a Slot)>>>,
}

/// A value that at least half of a kind's lines have, and at most half as large a share of others.
pub struct Concentration<'a> {
    pub value: &'a str,
    pub among_these: Tally,
    /// Among the routine lines that have the same field, and whether all of them have it.
    pub among_routine: Tally,
    pub is_in_all: bool,
}

impl<'a> Routine<'a> {
    pub fn new(log: &'a Mined) -> Self {
        Self { log, fields: OnceCell::new() }
    }

    pub fn concentration(&self, kind: &'a Kind, slot: &'a Slot) -> Option<Concentration<'a>> {
        let (value, count) = match &slot.column {
            Some(column) => column.commonest().map(|value| (&*value.text, value.count))?,
            None => (slot.first_value(kind), kind.count),
        };
        // The word before a bare number does not say what it counts.
        let is_bare = slot.holds_numbers(kind) && !slot.is_named(kind);
        if slot.fixed && !slot.cell.has_digit || is_bare || count * 2 < kind.count {
            return None;
        }
        let (mut lines, mut matches) = (0, 0);
        for (other, slot) in self.fields().get(slot.key(kind)?)? {
            let count = slot.count_of(other, value)?;
            // A source is compared with its replicas, and not with other programs.
            if count > 0 || slot.cell.role != Role::Source {
                (lines, matches) = (lines + other.count, matches + count);
            }
        }
        if lines == 0 {
            return None;
        }
        let is_rarer = 2 * matches * kind.count <= count * lines;
        let (among_these, among_routine) =
            (Tally::new(count, kind.count), Tally::new(matches, lines));
        // Any of the place's values might have come out on top, as likely as it is common.
        let looks =
            (kind.slots.len() as f64) / among_routine.level().max(1.0 / lines as f64).max(0.01);
        let is_sure = among_these.against(among_routine, Per::Line) > chance::needed(looks);
        let is_in_all =
            slot.cell.role == Role::Source || lines >= self.kinds().map(|kind| kind.count).sum();
        // A constant that no routine line has is what makes this kind, as `status=500` does, and a
        // value without a key may stand in another place in those lines.
        let is_telling = matches > 0 || slot.column.is_some() && slot.is_named(kind);
        let found = Concentration { value, among_these, among_routine, is_in_all };
        (is_rarer && is_sure && is_telling && lines >= kind.count).then_some(found)
    }

    fn kinds(&self) -> impl Iterator<Item = &'a Kind> + use<'a> {
        let is_routine = |kind: &&Kind| kind.alarm.severity == Severity::Routine;
        self.log.kinds.all.iter().filter(|kind| kind.parent.is_none()).filter(is_routine)
    }

    fn fields(&self) -> &HashMap<&'a str, Vec<(&'a Kind, &'a Slot)>> {
        self.fields.get_or_init(|| {
            let mut fields: HashMap<_, Vec<(&Kind, &Slot)>> = HashMap::default();
            if self.log.kinds.forgotten > 0 {
                return fields;
            }
            for kind in self.kinds() {
                for slot in &kind.slots {
                    let Some(key) = slot.key(kind) else { continue };
                    let holders = fields.entry(key).or_default();
                    // A line counts once, even if it has a key twice.
                    if holders.last().is_none_or(|(last, _)| !std::ptr::eq(*last, kind)) {
                        holders.push((kind, slot));
                    }
                }
            }
            fields
        })
    }
}
