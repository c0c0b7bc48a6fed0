//! Cuts a document into ranked pieces that a budget can choose from.

use std::collections::BTreeMap;

use super::Json;
use super::carried::Carried;
use super::cells::Cells;
use super::collection::Collection;
use super::noise::Noise;
use super::piece::{self, Piece, Shape};
use super::plan::{self, Plan};
use super::syntax::{char_length, spaced};
use super::tape::Value;
use crate::judge::Kinds;
use crate::judge::records::{self, Grain, SHORTEST_SERIES, Signal};
use crate::select::{Focus, Merit, Need, Unit};
use crate::text::Slice;

/// A value of up to this many bytes is shown whole or not at all...
const WHOLE: usize = 160;
/// ...and a record, whose fields mean little apart, of up to this many.
const WHOLE_RECORD: usize = 400;
/// The parts of a longer string.
const PART: usize = 200;
/// An object of fewer scalars is a structure, and one of more is a map.
const SMALLEST_FLAT_MAP: usize = 50;
/// Far into a large input, a value at this depth is not opened, which bounds the memory.
const DEEPEST_COARSE: usize = 10;

pub struct Outline<'a, 'c> {
    pub pieces: Vec<Piece<'a>>,
    /// One for each piece.
    pub units: Vec<Unit>,
    pub plan: Option<Plan>,
    apart: &'c [&'c Carried],
    noise: &'c Noise,
    grain: Grain,
    /// Those of the records that are being opened.
    claims: Vec<Claim>,
    /// The kinds of trouble that have been met outside the fields of records.
    alarms: Kinds,
}

/// A value in an open record that deserves more than its other details.
struct Claim {
    id: u32,
    unit: Unit,
    /// Whether it is shown whenever any part of the record is.
    is_label: bool,
}

/// What a value takes from those above it.
#[derive(Clone, Copy)]
struct Context {
    unit: Unit,
    depth: usize,
    /// The piece of the open record that it is nearest inside.
    record: Option<usize>,
    is_record: bool,
    /// The least need of everything inside.
    floor: Need,
}

impl<'a, 'c> Outline<'a, 'c> {
    /// `apart` has the values that are shown elsewhere, in order.
    pub fn new(json: &'a Json, focus: &Focus, apart: &'c [&'c Carried], noise: &'c Noise) -> Self {
        let plan = apart.is_empty().then(|| Plan::new(&json.tape)).flatten();
        let rest_stays = plan.is_some() || !apart.is_empty() && focus.query.is_none();
        let floor = if rest_stays { Need::Essential } else { Need::Spare };
        let grain = Grain::new(json.documents().text(), focus);
        let (pieces, units, claims, alarms) = Default::default();
        let mut outline = Self { pieces, units, plan, apart, noise, grain, claims, alarms };
        let unit = Unit::new(Need::Wanted, Merit::Sample);
        let context = Context { unit, depth: 0, record: None, is_record: false, floor };
        outline.offer(json.tape.root(), context);
        piece::focus(&outline.pieces, &mut outline.units, json, noise, focus);
        outline
    }

    fn push(&mut self, value: Value<'a>, shape: Shape, unit: Unit, context: &Context) -> usize {
        let at = self.pieces.len();
        let record =
            if context.is_record { at } else { context.record.or(unit.parent).unwrap_or(at) };
        let is_tabular = context.is_record || context.record.is_some();
        self.pieces.push(Piece { value, shape, record, is_tabular });
        self.units.push(unit);
        at
    }

    fn claims_in(&self, value: Value) -> impl Iterator<Item = &Claim> {
        let ids = value.ids();
        self.claims.iter().filter(move |claim| ids.contains(&claim.id))
    }

    /// Adds the value's pieces. Gives its own, and the one that says best what it is.
    fn offer(&mut self, value: Value<'a>, mut context: Context) -> Offered {
        context.unit.need = context.unit.need.max(context.floor);
        let limit = if context.is_record { WHOLE_RECORD } else { WHOLE };
        let is_number = !value.is_container() && value.string().is_none();
        let is_thinned = self.plan.as_ref().is_some_and(|plan| plan.holds_thinned(value));
        let is_apart = self.apart.binary_search_by_key(&value.id(), |carried| carried.id).is_ok();
        let is_deep = context.depth >= DEEPEST_COARSE && self.grain.is_coarse(value.bytes());
        let is_small = self.noise.size(value, limit) <= limit || self.grain.joins(value.bytes());
        let is_whole =
            self.noise.is_note(value) || !is_thinned && (is_small || is_number || is_deep);
        let is_whole = is_whole && !holds_any(value, self.apart);
        for claim in self.claims_in(value).filter(|claim| is_whole || claim.id == value.id()) {
            context.unit = greater(context.unit, claim.unit);
        }
        if is_whole {
            let piece = self.push(value, Shape::Whole(1), context.unit, &context);
            return Offered { piece, label: piece };
        }
        if is_apart {
            let unit = Unit::new(context.floor, Merit::Outline).under(context.unit.parent);
            let piece = self.push(value, Shape::Apart, unit, &context);
            return Offered { piece, label: piece };
        }
        // An open piece shows nothing by itself, so it comes only as the parent of another.
        let unit = Unit::new(Need::Spare, Merit::Noise).ranked(f32::MIN).under(context.unit.parent);
        let piece = self.push(value, Shape::Open(Vec::new()), unit, &context);
        if context.is_record {
            (context.record, context.is_record) = (Some(piece), false);
        }
        (context.unit.parent, context.depth) = (Some(piece), context.depth + 1);
        let mut label = piece;
        self.pieces[piece].shape = Shape::Open(match value.string() {
            Some(_) => self.parts(value, self.noise.content(value), &context),
            None => self.members(value, context, &mut label),
        });
        Offered { piece, label }
    }

    /// A long string's opening has the string's own claim. The rest goes from both ends inwards.
    fn parts(&mut self, value: Value<'a>, string: &str, context: &Context) -> Vec<usize> {
        let (mut start, mut parts) = (0, Vec::new());
        while start < string.len() {
            let end = start + part_length(string.span(start..));
            let from_an_end = start.min(string.len() - end + PART / 2) / (PART / 2);
            let detail = Unit::new(context.floor, context.unit.merit.min(Merit::Routine));
            let mut unit = detail.ranked(-((context.depth + from_an_end) as f32));
            if start == 0 {
                unit = context.unit;
            }
            if let Some(alarm) = self.alarm(string.span(start..end)) {
                unit = greater(unit, alarm);
            }
            let unit = unit.under(context.unit.parent);
            parts.push(self.push(value, Shape::Part(start..end), unit, context));
            start = end;
        }
        parts
    }

    /// The claim of a text that tells of trouble. Only the first of its kind is wanted.
    fn alarm(&mut self, text: &str) -> Option<Unit> {
        let standing = self.alarms.alarm(&spaced(text))?;
        Some(standing.unit(if standing.earlier == 0 { Need::Wanted } else { Need::Spare }))
    }

    /// Sets `label` to the last piece that labels the record, if the container holds one.
    fn members(&mut self, container: Value<'a>, context: Context, label: &mut usize) -> Vec<usize> {
        let members = Cells::members(container);
        let is_structure = container.is_object()
            && members.values().all(|member| !member.is_container())
            && (context.record.is_some() || members.len() < SMALLEST_FLAT_MAP);
        let holds_label = |outline: &Self, value| outline.claims_in(value).any(|it| it.is_label);
        let may_be_records = !is_structure && !holds_label(self, container);
        if let Some(collection) =
            may_be_records.then(|| Collection::new(container, &members)).flatten()
        {
            return self.records(container, &members, &collection, context);
        }
        // The labels are offered first, each under the one before, and all else under the last.
        let mut pieces = Vec::new();
        for is_label in [true, false] {
            for member in members.values() {
                if holds_label(self, member) != is_label {
                    continue;
                }
                if self.noise.noun(member).is_some() {
                    self.offer_noise(member, &mut pieces, &context);
                    continue;
                }
                let unit = self.detail(member, &context).under(Some(*label));
                let is_plain =
                    unit.merit <= Merit::Sample && self.claims_in(member).next().is_none();
                if is_plain && self.join(pieces.last(), member) {
                    continue;
                }
                let offered = self.offer(member, Context { unit, ..context });
                pieces.push(offered.piece);
                *label = if is_label { offered.label } else { *label };
            }
        }
        pieces.sort_by_key(|&piece| self.pieces[piece].value.id());
        pieces
    }

    /// An item that is noise comes last, whatever its words.
    fn offer_noise(&mut self, item: Value<'a>, pieces: &mut Vec<usize>, context: &Context) {
        if self.join(pieces.last(), item) {
            return;
        }
        let unit = Unit::new(Need::Spare, Merit::Noise).under(context.unit.parent);
        pieces.push(self.push(
            item,
            Shape::Whole(1),
            unit,
            &Context { is_record: true, ..*context },
        ));
    }

    /// Adds the value to the piece before it, if the input is large and that has no claim either.
    fn join(&mut self, before: Option<&usize>, value: Value) -> bool {
        let Some(&before) = before.filter(|&&it| self.units[it].merit <= Merit::Sample) else {
            return false;
        };
        let Piece { value: first, shape: Shape::Whole(count), .. } = &mut self.pieces[before]
        else {
            return false;
        };
        let joins = self.grain.joins(first.bytes().start..value.bytes().end)
            && first.id() < value.id()
            && self.noise.noun(*first) == self.noise.noun(value)
            && !self.claims.iter().any(|claim| (first.id()..value.id()).contains(&claim.id));
        *count += usize::from(joins);
        joins
    }

    /// The claim of a member that is no record: failures first, then the shallow before the deep
    /// and a word before a text, and last what is empty or meant for programs.
    fn detail(&mut self, member: Value, context: &Context) -> Unit {
        let is_whole = member.bytes().len() <= WHOLE;
        let inside = member.subtree().take(if is_whole { usize::MAX } else { 1 });
        let mut leaves = inside.filter(|it| it.is_leaf());
        if is_whole && let Some(alarm) = leaves.clone().find_map(|leaf| self.alarm(leaf.string()?))
        {
            return alarm;
        }
        let is_word =
            is_whole && member.string().is_some_and(|it| it.chars().all(char::is_alphabetic));
        let rank = -((context.depth - usize::from(is_word)) as f32);
        let is_filler = (is_whole || !member.is_container())
            && leaves.all(|it| records::is_filler(it.content()));
        let unit = match context.record {
            _ if is_filler => Unit::new(Need::Spare, Merit::Noise),
            Some(_) => Unit::new(Need::Spare, Merit::Routine),
            None if context.depth == 1 => Unit::new(Need::Wanted, Merit::Sample),
            None => Unit::new(Need::Wanted, Merit::Routine),
        };
        unit.ranked(rank)
    }

    fn records(
        &mut self,
        container: Value<'a>,
        rows: &Cells<'a>,
        collection: &Collection,
        context: Context,
    ) -> Vec<usize> {
        let records = collection.records();
        let is_thinned = self.plan.as_ref().is_some_and(|plan| plan.thins(container));
        // A list inside a record is a detail of it, unless it tells of a failure. So is one that
        // lies deep in a document and is not what most of it is.
        let is_minor = container.bytes().len() * 2 < container.tape.root().bytes().len();
        let is_detail = !is_thinned && (context.record.is_some() || context.depth > 3 && is_minor);
        let within = |unit: Unit| {
            let rank = -((context.depth + usize::from(unit.need == Need::Spare)) as f32);
            let detail = Unit::new(Need::Spare, Merit::Routine).ranked(rank);
            let unit = if is_detail && unit.merit < Merit::Cause { detail } else { unit };
            unit.under(context.unit.parent)
        };
        let mut pieces = Vec::new();
        if rows.len() >= SHORTEST_SERIES {
            for mut summary in records.summaries() {
                if is_thinned && summary.unit.need == Need::Wanted {
                    summary.unit.need = Need::Essential;
                }
                let shape = Shape::Summary(summary.text);
                pieces.push(self.push(container, shape, within(summary.unit), &context));
            }
        }
        let mut picks = records.picks();
        let is_series = is_thinned && matches!(records.signal(), Some(Signal::Series { .. }));
        let reworded = if is_series { collection.rewordings() } else { BTreeMap::new() };
        for (earlier, &row) in reworded.keys().enumerate() {
            picks.raise_odd(row, earlier);
        }
        // Of large snapshots, the latest says how things stand.
        let latest =
            (is_series && plan::are_snapshots(container, rows.len())).then(|| records.latest());
        let opens_rows = rows.values().any(|row| self.noise.size(row, WHOLE_RECORD) > WHOLE_RECORD);
        let [labels, states] =
            if opens_rows { [records.labels(), records.states()] } else { Default::default() };
        let has_noise = rows.values().any(|row| self.noise.noun(row).is_some());
        for (at, row) in rows.values().enumerate() {
            if self.noise.noun(row).is_some() {
                self.offer_noise(row, &mut pieces, &context);
                continue;
            }
            let mut pick = picks.get(at);
            if has_noise {
                // Beside passing cases or library frames, the others are what is looked for.
                let pick = pick.get_or_insert_default();
                pick.unit = greater(pick.unit, Unit::new(Need::Wanted, Merit::Cause));
            }
            if latest == Some(at) {
                pick.get_or_insert_default().unit.need = Need::Essential;
            }
            if pick.is_none() && self.join(pieces.last(), row) {
                continue;
            }
            let unit = within(pick.map_or(picks.ordinary, |pick| pick.unit));
            let claim = |field: &usize, is_label| {
                let id = collection.cells[*field].get(at)?.id();
                (id != row.id()).then_some(Claim { id, unit, is_label })
            };
            let earlier = self.claims.len();
            // Far into a large input, a short ordinary record is not worth a piece for each fact.
            if pick.is_some()
                || row.bytes().len() > 10 * WHOLE_RECORD
                || !self.grain.is_coarse(row.bytes())
            {
                let facts = states.iter().copied().chain(pick.and_then(|pick| pick.cause));
                self.claims.extend(labels.iter().filter_map(|field| claim(field, true)));
                self.claims.extend(facts.filter_map(|field| claim(&field, false)));
            }
            self.claims.extend(reworded.get(&at).map(|value| Claim {
                id: value.id(),
                unit,
                is_label: false,
            }));
            // Of a large record that only stands out, the labels and what stands out are enough.
            let stays_whole = unit.need >= Need::Essential || row.bytes().len() < plan::SNAPSHOT;
            let floor = match is_thinned {
                true if stays_whole => unit.need,
                true => Need::Spare,
                false => context.floor,
            };
            pieces.push(self.offer(row, Context { unit, is_record: true, floor, ..context }).piece);
            if !self.claims[earlier..].iter().any(|it| it.is_label) {
                self.lead_with_opening(pieces[pieces.len() - 1], unit);
            }
            self.claims.truncate(earlier);
        }
        pieces
    }

    /// Gives the claim of an open record that has no label to its first piece.
    fn lead_with_opening(&mut self, record: usize, unit: Unit) {
        if let Some(first) = self.pieces[record..].iter().position(|piece| !piece.is_open()) {
            self.units[record + first] = greater(self.units[record + first], unit);
        }
    }
}

/// Whether the value is one of the texts that are shown apart, or has one inside it.
pub fn holds_any(value: Value, apart: &[&Carried]) -> bool {
    let next = apart.partition_point(|carried| carried.id < value.id());
    apart.get(next).is_some_and(|carried| value.ids().contains(&carried.id))
}

/// The pieces of a value that others refer to.
struct Offered {
    piece: usize,
    /// The piece that says best what the value is.
    label: usize,
}

/// The first unit, with the need and the merit of the second where those are greater.
fn greater(unit: Unit, other: Unit) -> Unit {
    let best = if (other.merit, other.score) > (unit.merit, unit.score) { other } else { unit };
    Unit::new(unit.need.max(other.need), best.merit).ranked(best.score).under(unit.parent)
}

/// The length of a string's first part, which ends after a line or a word if it can, and never
/// inside an escape.
fn part_length(string: &str) -> usize {
    let (mut at, mut after_line, mut after_word) = (0, 0, 0);
    while at < PART && at < string.len() {
        let length = char_length(string.span(at..));
        match string.span(at..at + length) {
            "\\n" => after_line = at + length,
            " " => after_word = at + length,
            _ => {}
        }
        at += length;
    }
    if at >= string.len() {
        return at;
    }
    [after_line, after_word].into_iter().find(|&end| end > PART / 4).unwrap_or(at)
}
