//! A place in a template whose value varies: the form in which its values are best told, and the
//! claim that they have.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{SPARE, Verdict};
use crate::mine::column::Column;
use crate::mine::kind::{Kind, Slot, Witness};
use crate::mine::scan::Role;
use crate::select::{Merit, Unit};
use crate::signals::id;
use crate::signals::severity::Severity;
use crate::text::Slice;

/// A summary lists this many values...
const LISTED: usize = 6;
/// ...or this many, if together they are brief.
const SHORT_LIST: usize = 12;
const BRIEF_BYTES: usize = 120;
/// All the values in a routine line or a warning are listed only if there are at most this many.
const LONG_LIST: usize = 40;
/// A kind is a major part of a log if it has one in this many of its lines.
const MAJOR_SHARE: usize = 10;
/// Numbers are grouped only by one of this many cells at the start of their line.
const GROUPING_CELLS: usize = 64;

pub struct Field<'a> {
    pub kind: &'a Kind,
    pub slot: &'a Slot,
    pub column: &'a Column<Witness>,
    pub form: Form,
    verdict: Verdict,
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

/// The values that some list offers already.
#[derive(Default)]
pub struct Listed<'a>(HashSet<&'a str>);

impl Verdict {
    /// The claim of a value that all of a kind's lines have, and that its template masks.
    pub fn of_constant(&self, kind: &Kind, slot: &Slot) -> Unit {
        let is_brief = slot.first_value(kind).len() <= BRIEF_BYTES;
        if slot.is_unnamed_header(kind) {
            // A header that is spelled out is no longer shared.
            let is_host = slot.cell.has_digit && !slot.holds_numbers(kind);
            return if self.is_grave() && is_host { self.details } else { SPARE };
        }
        match self.rare_values {
            _ if !is_brief => self.details,
            Some(rare) if rare.need > self.facts.need => rare,
            _ => self.facts,
        }
    }
}

impl<'a> Field<'a> {
    pub fn new(
        kind: &'a Kind,
        slot: &'a Slot,
        column: &'a Column<Witness>,
        verdict: Verdict,
    ) -> Self {
        let bytes = || column.values().iter().map(|value| value.text.len()).sum::<usize>();
        let is_short =
            |distinct| distinct <= LISTED || distinct <= SHORT_LIST && bytes() <= BRIEF_BYTES;
        let is_reading = || !verdict.is_grave() && slot.is_named(kind) && !slot.holds_names(kind);
        let form = match column.distinct() {
            _ if slot.measures(kind) => Form::Measure,
            Some(distinct) if is_short(distinct) => Form::List,
            _ if column.holds_times() || column.range().is_some() && is_reading() => Form::Range,
            _ => Form::Examples,
        };
        Self { kind, slot, column, form, verdict }
    }

    pub fn summary(&self) -> String {
        match self.form {
            Form::List => self.column.list(usize::MAX),
            Form::Measure => self.column.describe(LISTED),
            Form::Range => self.column.range().unwrap_or_else(|| self.column.describe(LISTED)),
            Form::Examples => self.column.list(LISTED),
        }
    }

    /// The claim of the summary, in a log of so many lines. `is_blank` says that the template
    /// shows nothing of these values.
    pub fn claim(&self, summary: &str, is_blank: bool, lines: usize) -> Unit {
        let Self { kind, slot, verdict, .. } = self;
        let is_brief = summary.len() <= BRIEF_BYTES && self.form != Form::Measure;
        let is_telling = self.form != Form::Examples || self.has_leader();
        if slot.cell.role == Role::Source && verdict.is_grave() {
            return verdict.facts;
        }
        if slot.is_unnamed_header(kind) {
            // A header that is spelled out is no longer shared, which pays only in a kind that matters.
            let matters = verdict.is_grave() || kind.count * MAJOR_SHARE >= lines;
            let is_told = matters && self.has_leader() && !self.is_idle();
            return if is_told { verdict.details } else { SPARE };
        }
        match verdict.rare_values {
            Some(rare) if is_brief && rare.need > verdict.facts.need => rare,
            None if self.is_idle() => SPARE,
            _ if verdict.is_grave() && is_telling && is_brief => verdict.facts,
            _ if is_telling || verdict.is_grave() => verdict.details,
            // Even one example says what the place is for.
            _ if is_blank => Unit { merit: Merit::Noise, ..verdict.details },
            _ => SPARE,
        }
    }

    /// The claim of a list of all the values, if the summary is none and one can be made.
    pub fn claim_of_list(&self, listed: &mut Listed<'a>) -> Option<Unit> {
        let (values, verdict) = (self.column.values(), self.verdict);
        self.column.distinct()?;
        if self.form != Form::Examples || self.slot.is_unnamed_header(self.kind) || self.is_idle() {
            return None;
        }
        let new = values.iter().filter(|value| listed.0.insert(&value.text)).count();
        let is_few = values.len() <= LONG_LIST && (verdict.is_grave() || self.has_leader());
        Some(match verdict.severity {
            _ if new * 5 < values.len() || self.holds_tracers() || self.holds_many_urls() => SPARE,
            Severity::Error | Severity::Fatal => Unit { merit: Merit::Routine, ..verdict.details },
            _ if is_few || self.is_inventory() => Unit { merit: Merit::Noise, ..verdict.details },
            _ => SPARE,
        })
    }

    /// Whether the values say nothing of the event: ports, addresses in memory and other times.
    pub fn is_idle(&self) -> bool {
        self.slot.is_incidental(self.kind) || self.column.holds_times()
    }

    /// Whether the values are random ids that only serve to find one request's lines. A few are as
    /// good a start as all.
    pub fn holds_tracers(&self) -> bool {
        let values = self.column.values();
        let key = self.slot.key(self.kind).filter(|key| !key.starts_with('('));
        // A connection's number opens each of its lines, with no word to say what it is.
        let is_opaque = |text: &str| {
            id::is_random(text)
                || key.is_none()
                    && !text.contains(['.', ':'])
                    && !text.contains(char::is_alphabetic)
        };
        let is_many = values.len() > LONG_LIST && values.iter().all(|it| is_opaque(&it.text));
        self.form == Form::Examples
            && !self.has_leader()
            && (is_many || key.is_some_and(id::is_tracer_key))
    }

    /// Whether the values are so many URLs that where they lead says more than a list of them.
    pub fn holds_many_urls(&self) -> bool {
        let values = self.column.values();
        values.len() > LONG_LIST && values.iter().all(|value| host(&value.text).is_some())
    }

    /// What all the URLs start with, or else their commonest hosts, if all were counted.
    pub fn destinations(&self) -> Option<String> {
        let values = self.column.values();
        self.column.distinct()?;
        let mut hosts = BTreeMap::<&str, usize>::new();
        for value in values {
            *hosts.entry(host(&value.text)?).or_default() += value.count;
        }
        if hosts.len() == 1 {
            let first = &*values.first()?.text;
            let mut folders = first.rmatch_indices(['/', '?']).map(|(at, _)| first.span(..=at));
            let shared =
                folders.find(|it| values.iter().all(|value| value.text.starts_with(it)))?;
            return Some(format!("all start with {shared}"));
        }
        let mut hosts = Vec::from_iter(hosts);
        hosts.sort_by_key(|&(_, count)| Reverse(count));
        let named = hosts.iter().take(SHORT_LIST).map(|(host, count)| format!("{host} ×{count}"));
        let more = (hosts.len() > SHORT_LIST).then(|| format!("… {} hosts", hosts.len()));
        Some(format!("by host: {}", named.chain(more).collect::<Vec<_>>().join(", ")))
    }

    /// Whether some value has at least a twentieth of the lines.
    fn has_leader(&self) -> bool {
        let leader = self.column.commonest();
        leader.is_some_and(|top| top.count > 2 && top.count * 20 >= self.kind.count)
    }

    /// Whether the values are mostly names that come a few times each, such as those of packages.
    fn is_inventory(&self) -> bool {
        let is_word = |text: &str| {
            let count = |test: fn(&u8) -> bool| text.bytes().filter(test).count();
            count(u8::is_ascii_digit) < 3 && count(u8::is_ascii_alphabetic) > 5
        };
        let values = self.column.values();
        values.iter().filter(|value| is_word(&value.text)).count() * 5 >= values.len() * 4
            && self.column.count() <= LISTED * values.len()
    }

    /// The medians by the place that sets these numbers furthest apart, if any clearly does.
    pub fn by_group(&self) -> Option<(String, &'a Slot, Unit)> {
        if self.form != Form::Measure {
            return None;
        }
        let others = self.kind.slots.iter().filter(|slot| !std::ptr::eq(*slot, self.slot));
        // Lines of hundreds of fields are snapshots, and comparing every pair would be slow.
        let others = others.take(GROUPING_CELLS).filter_map(|it| Some((it, it.column.as_ref()?)));
        let looks = others.clone().count().pow(2);
        let medians =
            others.filter_map(|(slot, names)| Some((self.column.medians_by(names, looks)?, slot)));
        let (medians, slot) = medians.max_by(|(a, _), (b, _)| a.ratio.total_cmp(&b.ratio))?;
        Some((medians.text, slot, Unit { merit: Merit::Sample, ..self.verdict.details }))
    }
}

/// The host of a URL that has a path or a query. A bare address is a name, as any other.
fn host(url: &str) -> Option<&str> {
    Some(url.split_once("://")?.1.split_once(['/', '?'])?.0).filter(|host| !host.is_empty())
}
