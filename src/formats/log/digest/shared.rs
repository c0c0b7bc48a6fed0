//! The fields of a JSON log that never vary, which are said once and left out of the templates.

use std::ops::Range;

use foldhash::HashMap;

use crate::mine::json::{Member, Members};
use crate::mine::kind::Kind;
use crate::mine::miner::Mined;
use crate::mine::scan::Role;
use crate::signals::severity::{self, Severity};
use crate::text::Slice;

/// A field that only some lines have is left out if more than half of the kinds, and this many,
/// have it.
const FEWEST_KINDS: usize = 4;

#[derive(Default)]
pub struct Shared<'a> {
    fields: Vec<Constant<'a>>,
}

struct Constant<'a> {
    /// `"key":value`
    text: &'a str,
    is_in_every_line: bool,
}

/// What has been seen of one key.
struct Uses<'a> {
    /// Its one spelling, while it has only one.
    text: Option<&'a str>,
    kinds: usize,
    last_kind: usize,
}

/// A `"key":value` whose value is no object or array, in a kind's first line.
struct Field<'a> {
    key: &'a str,
    span: Range<usize>,
    is_constant: bool,
    is_time: bool,
}

impl<'a> Shared<'a> {
    pub fn of(log: &'a Mined) -> Self {
        let objects: Vec<&Kind> =
            log.kinds.all.iter().filter(|kind| kind.first.body().starts_with('{')).collect();
        if objects.len() < 2 || log.kinds.forgotten > 0 {
            return Self::default();
        }
        let mut keys: HashMap<&str, Uses> = HashMap::default();
        let mut order = Vec::new();
        for (at, kind) in objects.iter().enumerate() {
            for field in fields(kind) {
                let text = field.is_constant.then(|| kind.first.text.span(field.span));
                let seen = keys.entry(field.key).or_insert_with(|| {
                    order.push(field.key);
                    Uses { text, kinds: 1, last_kind: at }
                });
                if seen.text != text {
                    seen.text = None;
                }
                seen.kinds += usize::from(seen.last_kind != at);
                seen.last_kind = at;
            }
        }
        let shared = |key| {
            let Uses { text, kinds, .. } = keys[key];
            let is_in_every_line = kinds == objects.len();
            let is_usual = kinds >= FEWEST_KINDS
                && kinds * 2 > objects.len()
                && severity::of(text?) == Severity::Routine;
            (is_in_every_line || is_usual).then_some(Constant { text: text?, is_in_every_line })
        };
        Self { fields: order.into_iter().filter_map(shared).collect() }
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |(is_everywhere, label)| {
            let fields = self.fields.iter().filter(|field| field.is_in_every_line == is_everywhere);
            let fields: Vec<&str> = fields.map(|field| field.text).collect();
            (!fields.is_empty()).then(|| format!("{label}: {}", fields.join(",")))
        };
        let labels = [(true, "in every JSON line"), (false, "in many, never with another value")];
        labels.into_iter().filter_map(line).collect()
    }

    /// The bytes of a kind's first line that its template leaves out: these fields, and times.
    pub fn skipped(&self, kind: &Kind) -> Vec<Range<usize>> {
        let line = &*kind.first.text;
        let is_shared = |field: &Field| {
            self.fields.iter().any(|shared| shared.text == line.span(field.span.clone()))
        };
        let mut skipped: Vec<Range<usize>> = keyed_time(kind).into_iter().collect();
        for Field { mut span, .. } in fields(kind).filter(|field| field.is_time || is_shared(field))
        {
            span.end = line.len() - line.span(span.end..).trim_start_matches([',', ' ']).len();
            if let Some(before) = skipped.pop_if(|before| before.end == span.start) {
                span.start = before.start;
            }
            // The last field of an object takes the comma before it.
            if line.span(span.end..).starts_with('}') {
                span.start = line.span(..span.start).trim_end_matches([',', ' ']).len();
            }
            skipped.push(span);
        }
        skipped
    }
}

/// The `time=…` of a logfmt line, with the space after it.
fn keyed_time(kind: &Kind) -> Option<Range<usize>> {
    let (line, slot) =
        (&*kind.first.text, kind.slots.iter().find(|it| it.cell.role == Role::Time)?);
    let time = slot.cell.span();
    let key = line.span(..time.start).trim_end_matches('"').strip_suffix('=')?;
    let start = key.len() - key.rsplit(' ').next()?.len();
    let rest = line.span(time.end..).trim_start_matches('"').strip_prefix(' ')?;
    let end = line.len() - rest.len();
    let is_in_one_part = start >= kind.header_end || end <= kind.header_end;
    (is_in_one_part && !kind.first.body().starts_with('{')).then_some(start..end)
}

fn fields(kind: &Kind) -> impl Iterator<Item = Field<'_>> {
    Members::new(&kind.first.text, kind.first.body_start).map(|Member { key, value, span }| {
        let first = kind.slots.partition_point(|slot| slot.cell.span().start < span.start);
        let mut slots =
            kind.slots[first..].iter().take_while(|slot| slot.cell.span().start < span.end);
        let is_time = slots
            .clone()
            .any(|slot| slot.cell.role == Role::Time && slot.cell.span().len() + 2 >= value.len());
        let is_constant = slots.all(|slot| slot.column.is_none() && slot.cell.role != Role::Time);
        Field { key, span, is_constant, is_time }
    })
}
