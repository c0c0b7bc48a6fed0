//! Cuts a document into scored pieces that a budget can choose from.

use std::ops::Range;

use super::Json;
use super::collection::{self, Collection};
use super::tape::Value;
use crate::select::{Focus, Need, Unit};
use crate::signals::severity::{self, Severity};

/// A value of up to this many bytes is shown whole or not at all...
const WHOLE: usize = 160;
/// ...and a record, whose fields mean little apart, of up to this many.
const WHOLE_RECORD: usize = 400;
/// Fewer records are shown rather than summarised.
const SUMMARISED: usize = 20;
/// The parts of a longer string.
const PART: usize = 200;
/// The keys that say which thing an object is, best first: one of each list goes with it.
const LABELS: [&[&str]; 2] = [
    &["metadata", "name", "title", "login", "displayname", "summary", "address", "path"],
    &["number", "key", "id", "instanceid", "sha", "uid"],
];
/// The endings of the keys that most questions are about.
const KEY_FACTS: [&str; 12] = [
    "name",
    "id",
    "title",
    "state",
    "status",
    "phase",
    "reason",
    "message",
    "version",
    "type",
    "conclusion",
    "login",
];
/// The share of a match's relevance that goes to the rest of its record. The fitter wants what
/// has 0.2 of the best, and favours what has 0.5.
const NEIGHBOUR: f32 = 0.4;

pub enum Shape {
    Whole,
    /// A container or a string, shown with those of its pieces that are kept. They come in
    /// document order, after its summaries.
    Open(Vec<usize>),
    /// Bytes of an open string's content.
    Part(Range<usize>),
    /// What one field holds in all the members of an open container.
    Summary(String),
}

pub struct Piece<'a> {
    pub value: Value<'a>,
    pub shape: Shape,
    /// The open record or other container that it is nearest inside, or itself if it is a record.
    record: usize,
    /// Where its key starts in the source, at the earliest.
    from: usize,
    /// Whether it is a record or inside one, and so likely to be shown in a table.
    pub is_tabular: bool,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// One for each piece.
    pub units: Vec<Unit>,
    /// Whether some records are thinned with no budget, so that all else must stay.
    thins: bool,
}

/// What a value takes from those above it.
#[derive(Clone, Copy)]
struct Context {
    unit: Unit,
    from: usize,
    record: Option<usize>,
    is_record: bool,
    /// The place in the source of the value that makes its record stand out, and that claim.
    cause: Option<(usize, Unit)>,
    /// The need of everything inside.
    floor: Need,
}

impl<'a> Outline<'a> {
    pub fn new(json: &'a Json, focus: &Focus) -> Self {
        let root = json.tape.root();
        let thins = collection::document_allowance(root).is_some();
        let mut outline = Self { thins, ..Self::default() };
        let floor = if thins { Need::Essential } else { Need::Spare };
        let (unit, from) = (Unit::scored(Need::Wanted, 6.0), 0);
        outline.offer(
            root,
            Context { unit, from, record: None, is_record: false, cause: None, floor },
        );
        outline.focus(json, focus);
        outline
    }

    fn push(&mut self, value: Value<'a>, shape: Shape, unit: Unit, context: &Context) -> usize {
        let at = self.pieces.len();
        let record =
            if context.is_record { at } else { context.record.or(unit.parent).unwrap_or(at) };
        let is_tabular = context.is_record || context.record.is_some();
        self.pieces.push(Piece { value, shape, record, from: context.from, is_tabular });
        self.units.push(unit);
        at
    }

    /// Adds the value's pieces. Gives its own, and the one that says best what it is.
    fn offer(&mut self, value: Value<'a>, mut context: Context) -> (usize, usize) {
        context.unit.need = context.unit.need.max(context.floor);
        let limit = if context.is_record { WHOLE_RECORD } else { WHOLE };
        let is_number = !value.is_container() && value.string().is_none();
        if value.text().len() <= limit || is_number {
            let mut unit = context.unit;
            if let Some((_, cause)) =
                context.cause.filter(|it| value.ids().contains(&(it.0 as u32)))
            {
                (unit.need, unit.score) = (unit.need.max(cause.need), unit.score.max(cause.score));
            }
            let at = self.push(value, Shape::Whole, unit, &context);
            return (at, at);
        }
        // An open piece shows nothing by itself, so it comes only as the parent of another.
        let unit = Unit::scored(Need::Spare, f32::MIN).under(context.unit.parent);
        let at = self.push(value, Shape::Open(Vec::new()), unit, &context);
        if context.is_record {
            (context.record, context.is_record) = (Some(at), false);
        }
        context.unit.parent = Some(at);
        let (inside, label) = match value.string() {
            Some(string) => (self.parts(value, string, &context), None),
            None => self.members(value, context),
        };
        self.pieces[at].shape = Shape::Open(inside);
        (at, label.unwrap_or(at))
    }

    fn parts(&mut self, value: Value<'a>, string: &str, context: &Context) -> Vec<usize> {
        let (mut start, mut parts) = (0, Vec::new());
        while start < string.len() {
            let end = start + part_length(&string[start..]);
            let mut unit = context.unit;
            let from_an_end = start.min(string.len() - end + PART / 2);
            unit.score -= (1.0 + from_an_end as f32 / PART as f32).ln() * 2.0;
            unit.need = if start == 0 { unit.need } else { context.floor };
            if severity::of(&string[start..end]) >= Severity::Error {
                unit.score += 2.0;
            }
            parts.push(self.push(value, Shape::Part(start..end), unit, context));
            start = end;
        }
        parts
    }

    fn members(&mut self, container: Value<'a>, context: Context) -> (Vec<usize>, Option<usize>) {
        let members: Vec<Value> = container.members().collect();
        let from = |at: usize| at;
        let collection = Collection::new(container, &members);
        // An object of numbers and strings is a structure if it is small or inside a record.
        let is_structure = container.is_object()
            && members.iter().all(|member| !member.is_container())
            && (context.record.is_some() || members.len() < 50);
        if let Some(collection) = collection.filter(|_| !is_structure) {
            return (self.records(container, &members, &collection, from, context), None);
        }
        let labels = LABELS.iter().filter_map(|keys| {
            keys.iter().find_map(|key| {
                members.iter().position(|member| {
                    member.key().eq_ignore_ascii_case(key)
                        && member.is_container() == (*key == "metadata")
                        && (member.is_container() || member.text().len() <= WHOLE)
                })
            })
        });
        let labels: Vec<usize> = labels.filter(|_| context.record.is_some()).collect();
        let others = (0..members.len()).filter(|at| !labels.contains(at));
        let (mut pieces, mut parent, mut label) =
            (vec![0; members.len()], context.unit.parent, None);
        for at in labels.iter().copied().chain(others) {
            let is_label = labels.contains(&at);
            let unit = match is_label {
                true => context.unit,
                false => merit(members[at], &context),
            };
            let inner = Context { unit: unit.under(parent), from: from(at), ..context };
            let (piece, telling) = self.offer(members[at], inner);
            pieces[at] = piece;
            if is_label {
                (parent, label) = (Some(telling), Some(telling));
            }
        }
        (pieces, label)
    }

    fn records(
        &mut self,
        container: Value<'a>,
        rows: &[Value<'a>],
        collection: &Collection,
        from: impl Fn(usize) -> usize,
        context: Context,
    ) -> Vec<usize> {
        let records = collection.records();
        let is_thinned = self.thins && collection::allowance(container).is_some();
        // A list inside a record is a detail of it, and counts for no more than the record does.
        let within = |unit: Unit| {
            let unit = match context.record.is_some() && !is_thinned {
                true => Unit::scored(
                    unit.need.min(context.unit.need),
                    context.unit.score - 2.0 + unit.score / 5.0,
                ),
                false => unit,
            };
            unit.under(context.unit.parent)
        };
        let mut pieces = Vec::new();
        if rows.len() >= SUMMARISED {
            for (text, mut unit) in records.summaries() {
                if is_thinned && unit.need == Need::Wanted {
                    unit.need = Need::Essential;
                }
                pieces.push(self.push(container, Shape::Summary(text), within(unit), &context));
            }
        }
        for (at, (&row, pick)) in rows.iter().zip(records.picks()).enumerate() {
            let unit = within(pick.unit);
            let cell = pick.cause.and_then(|field| collection.cells[field][at]);
            let cause = cell.map(|cell| (cell.id() as usize, unit));
            let floor = if is_thinned { unit.need } else { context.floor };
            let inner = Context { unit, from: from(at), is_record: true, cause, floor, ..context };
            pieces.push(self.offer(row, inner).0);
        }
        pieces
    }

    /// Applies the query and `--keep`, and extends what they find to the rest of its record.
    fn focus(&mut self, json: &Json, focus: &Focus) {
        let pieces = &self.pieces;
        focus.mark(&mut self.units, |at| {
            let Piece { value, shape, .. } = &pieces[at];
            match shape {
                Shape::Whole => {
                    let place = json.place(*value);
                    json.quote(place.key..place.bytes.end)
                }
                Shape::Open(_) => value.key(),
                Shape::Part(bytes) => &value.content()[bytes.clone()],
                Shape::Summary(_) => "",
            }
        });
        let mut found = vec![(0.0, false); pieces.len()];
        for (at, (piece, unit)) in pieces.iter().zip(&self.units).enumerate() {
            let is_open = matches!(piece.shape, Shape::Open(_));
            if is_open || piece.is_tabular && !matches!(piece.shape, Shape::Part(_)) {
                let record = &mut found[if is_open { at } else { piece.record }];
                *record = (unit.relevance.max(record.0), record.1 || unit.need == Need::Pinned);
            }
        }
        for (at, piece) in pieces.iter().enumerate() {
            let unit = &mut self.units[at];
            let (own, above) =
                (found[piece.record], unit.parent.map_or((0.0, false), |it| found[it]));
            if matches!(piece.shape, Shape::Whole | Shape::Part(_)) {
                let around =
                    if piece.record == at { above.0 * NEIGHBOUR } else { own.0.max(above.0) };
                unit.relevance += NEIGHBOUR * around;
                if own.1 && piece.record != at {
                    unit.need = Need::Pinned;
                }
            }
        }
    }
}

/// The claim of a member that is not a record: facts before details, and shallow before deep.
fn merit(member: Value, context: &Context) -> Unit {
    let key = member.key().to_ascii_lowercase();
    let text = member.content();
    let is_fact = KEY_FACTS.iter().any(|fact| key.ends_with(fact)) && !key.ends_with("node_id");
    let is_alarm =
        text.len() <= WHOLE && member.string().is_some() && severity::of(text) >= Severity::Error;
    let loss = match text {
        _ if is_alarm => -1.0,
        "" | "null" | "[]" | "{}" => 4.0,
        _ if text.starts_with("http") || key.starts_with(['_', '$']) || key == "managedfields" => {
            5.0
        }
        _ if is_fact => 0.3,
        _ if member.is_container() => 1.5,
        _ => 1.0,
    };
    let Unit { need, score, .. } = context.unit;
    match context.record {
        // A notable record leads with its facts, but its details wait for the other records' names.
        Some(_) if loss < 1.0 => Unit::scored(need, score - loss),
        Some(_) => Unit::scored(Need::Spare, score.min(0.5) - loss),
        None if member.text().len() > WHOLE => Unit::scored(need, score - loss.min(1.0)),
        None => Unit::scored(if loss < 4.0 { need } else { Need::Spare }, score - loss),
    }
}

/// The length of a string's first part, which ends after a line or a word if it can, and never
/// inside an escape.
fn part_length(string: &str) -> usize {
    let (mut at, mut after_line, mut after_word) = (0, 0, 0);
    while at < PART && at < string.len() {
        let length = super::syntax::char_length(&string[at..]);
        match &string[at..at + length] {
            "\\n" => after_line = at + length,
            " " => after_word = at + length,
            _ => {}
        }
        at += length;
    }
    let ends = [after_line, after_word].into_iter();
    ends.filter(|_| at < string.len()).find(|&end| end > PART / 4).unwrap_or(at)
}
