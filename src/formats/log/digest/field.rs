//! A place in a template whose value varies, and the form in which its values are best told.

use crate::mine::column::Column;
use crate::mine::kind::{Kind, Slot, Witness};
use crate::signals::severity::Severity;
use crate::signals::{id, time};

/// A summary lists this many values...
const LISTED: usize = 6;
/// ...or this many, if together they take no more than the bytes below.
const SHORT_LIST: usize = 12;
pub const SHORT_LIST_BYTES: usize = 120;
/// Numbers are grouped only by one of this many cells at the start of their line.
const GROUPING_CELLS: usize = 64;

pub struct Field<'a> {
    pub kind: &'a Kind,
    pub slot: &'a Slot,
    pub column: &'a Column<Witness>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Every value, with its count.
    List,
    /// The range, the median and the extremes.
    Measure,
    /// The range alone, which is true of readings and of ids alike.
    Range,
    /// The commonest values, and how many there are.
    Examples,
}

impl<'a> Field<'a> {
    pub fn new(
        kind: &'a Kind,
        slot: &'a Slot,
        column: &'a Column<Witness>,
        severity: Severity,
    ) -> Self {
        let values = || column.values().iter().map(|value| &*value.text);
        let width = values().next().map_or(0, str::len);
        // Whole numbers of one width that never repeat among errors are the ids of what failed.
        let are_failed_ids = severity >= Severity::Error
            && width > 3
            && column.values().len() * 10 >= column.count() * 9
            && values().all(|it| it.len() == width && it.bytes().all(|byte| byte.is_ascii_digit()));
        let are_names = are_failed_ids
            || slot.is_unnamed_header(kind)
            || slot.key(kind).is_some_and(id::is_key)
            || values().take(LISTED).all(|value| time::epoch(value).is_some());
        let is_short = |distinct| {
            distinct <= LISTED
                || distinct <= SHORT_LIST
                    && values().map(str::len).sum::<usize>() <= SHORT_LIST_BYTES
        };
        let is_reading = severity == Severity::Routine && slot.is_named(kind) && !are_names;
        let form = match column.distinct() {
            _ if !are_names && column.is_ranged() => Form::Measure,
            Some(distinct) if is_short(distinct) => Form::List,
            _ if column.holds_times() || is_reading && column.range().is_some() => Form::Range,
            _ => Form::Examples,
        };
        Self { kind, slot, column, form }
    }

    pub fn summary(&self) -> String {
        match self.form {
            Form::List => self.column.list(usize::MAX),
            Form::Measure => self.column.describe(LISTED),
            Form::Range => self.column.range().unwrap_or_else(|| self.column.describe(LISTED)),
            Form::Examples => self.column.list(LISTED),
        }
    }

    /// Whether some value has at least a twentieth of the lines.
    pub fn has_leader(&self) -> bool {
        self.column
            .commonest()
            .is_some_and(|top| top.count > 2 && top.count * 20 >= self.kind.count)
    }

    /// Whether the values are mostly names that come a few times each, such as those of packages.
    pub fn is_inventory(&self) -> bool {
        let is_word = |text: &str| {
            let count = |test: fn(&u8) -> bool| text.bytes().filter(test).count();
            count(u8::is_ascii_digit) < 3 && count(u8::is_ascii_alphabetic) > 5
        };
        let values = self.column.values();
        values.iter().filter(|value| is_word(&value.text)).count() * 5 >= values.len() * 4
            && self.column.count() <= LISTED * values.len()
    }

    /// The medians by the field that sets these numbers furthest apart, if any clearly does.
    pub fn by_group(&self) -> Option<String> {
        let others = self.kind.slots.iter().filter(|slot| !std::ptr::eq(*slot, self.slot));
        // Lines of hundreds of fields are snapshots, and comparing every pair would be slow.
        let others = others.filter(|_| self.form == Form::Measure).take(GROUPING_CELLS);
        let medians =
            others.filter_map(|slot| Some((self.column.medians_by(slot.column.as_ref()?)?, slot)));
        let (medians, slot) = medians.max_by(|(a, _), (b, _)| a.ratio.total_cmp(&b.ratio))?;
        let key = slot.key(self.kind).filter(|_| slot.is_named(self.kind));
        Some(format!(
            "medians{}: {}",
            key.map(|key| format!(" by {key}")).unwrap_or_default(),
            medians.text
        ))
    }
}
