//! What a template can say of the values in one place, and what merit that has.

use super::field::{Field, Form, SHORT_LIST_BYTES};
use super::page::Part;
use super::standing::{Standing, lines_for_length};
use super::verbatim::Odd;
use super::{Builder, LINE_BYTES, roster};
use crate::formats::log::template::Piece;
use crate::mine::column::Column;
use crate::mine::kind::{Kind, Slot, Witness};
use crate::mine::scan::Role;
use crate::select::{Merit, Need, Unit};
use crate::signals::severity::Severity;
use crate::text;

/// All the values in a routine line or a warning are listed only if there are at most this many.
const LONG_LIST: usize = 40;
/// A kind is a major part of a log if it has one in this many of its lines.
const MAJOR_SHARE: usize = 10;
/// A note quotes this much of a value.
const NOTE_BYTES: usize = 24;

const SPARE: Unit =
    Unit { need: Need::Spare, merit: Merit::Routine, score: 0.0, relevance: 0.0, parent: None };

/// What the parts of one kind's entry have in common.
pub struct Context<'a> {
    /// The kind's index in the log.
    nth: usize,
    kind: &'a Kind,
    standing: Standing,
    /// The unit that a new part depends on.
    pub unit: usize,
    /// The unit that shows all the constants of a kind with one line.
    constants: Option<usize>,
    /// The long lists, which go beneath the entry.
    pub lists: Vec<Part>,
}

impl<'a> Context<'a> {
    pub fn new(nth: usize, kind: &'a Kind, unit: usize, standing: Standing) -> Self {
        Self { nth, kind, standing, unit, constants: None, lists: Vec::new() }
    }

    /// Goes on to the parts that depend on another unit.
    pub fn move_to(&mut self, unit: usize) {
        (self.unit, self.constants) = (unit, None);
    }
}

impl<'a> Builder<'a> {
    pub(super) fn part(&mut self, piece: &Piece<'a>, context: &mut Context<'a>) -> Part {
        let mut part = Part { text: piece.brief().to_owned(), ..Part::default() };
        let &Piece::Value { slot, .. } = piece else { return part };
        part.is_in_rows = roster::has_column(context.kind, slot);
        match &slot.column {
            _ if slot.cell.role == Role::Time => {}
            None => self.constant(slot, &mut part, context),
            Some(column) => {
                let field = Field::new(context.kind, slot, column, context.standing.severity);
                self.varying(&field, &mut part, context);
            }
        }
        part
    }

    /// Offers a fuller text for a part, in place of the fullest so far.
    fn offer(&mut self, unit: Unit, text: String, part: &mut Part, context: &Context) -> usize {
        let (under, replaced) =
            part.fuller.last().map_or((context.unit, &part.text), |(unit, text)| (*unit, text));
        let unit = unit.ranked(lines_for_length(context.kind.count, &text)).under(Some(under));
        let unit = self.unit(unit, &text, replaced);
        part.fuller.push((unit, text));
        unit
    }

    fn constant(&mut self, slot: &'a Slot, part: &mut Part, context: &mut Context<'a>) {
        let (kind, standing) = (context.kind, context.standing);
        let value = text::clip(slot.first_value(kind), LINE_BYTES).into_owned();
        let is_grave = standing.severity > Severity::Routine;
        if let Some(found) = is_grave.then(|| self.routine.concentration(kind, slot)).flatten() {
            let text = self.notation.around(&format!("{value} ×{} ({})", kind.count, found.usual));
            self.offer(standing.facts, text, part, context);
        } else if value == part.text {
        } else if slot.is_unnamed_header(kind) {
            // A header that is spelled out is no longer shared.
            let is_host = is_grave && slot.cell.has_digit && !slot.holds_numbers(kind);
            self.offer(if is_host { standing.details } else { SPARE }, value, part, context);
        } else if let Some(unit) = context.constants {
            self.page.costs[unit].added += &value;
            self.page.costs[unit].replaced += &part.text;
            part.fuller.push((unit, value));
        } else {
            let is_fact = is_grave && value.len() <= SHORT_LIST_BYTES;
            let unit = if is_fact { standing.facts } else { standing.details };
            let unit = self.offer(unit, value, part, context);
            context.constants = Some(unit).filter(|_| kind.count == 1);
        }
    }

    fn varying(&mut self, field: &Field<'a>, part: &mut Part, context: &mut Context<'a>) {
        let (&Field { kind, slot, column, .. }, standing) = (field, context.standing);
        let is_grave = standing.severity > Severity::Routine;
        let concentration = is_grave.then(|| self.routine.concentration(kind, slot)).flatten();
        let place = concentration.map(|found| format!("; {} is in {}", found.value, found.usual));
        let summary = field.summary() + place.as_deref().unwrap_or_default();
        let is_idle = slot.is_incidental(kind) || column.holds_times();
        if !is_idle {
            self.odd_values(field, context.nth);
        }
        if let Some(change) = self.changes.as_ref().and_then(|it| it.in_values(context.nth, slot)) {
            let said =
                if field.form == Form::Examples { change } else { format!("{summary}; {change}") };
            self.offer(
                Unit::new(Need::Essential, Merit::Odd),
                self.notation.around(&said),
                part,
                context,
            );
            return;
        }
        let (has_leader, is_source) = (field.has_leader(), slot.cell.role == Role::Source);
        let is_header = slot.is_unnamed_header(kind);
        // A header that is spelled out is no longer shared, which pays only in a kind that matters.
        let is_major = is_grave || kind.count * MAJOR_SHARE >= self.log.lines;
        let is_telling = field.form != Form::Examples || has_leader;
        let is_brief = summary.len() <= SHORT_LIST_BYTES && field.form != Form::Measure;
        let lesser = |merit| Unit { merit, ..standing.details };
        let unit = match () {
            () if is_idle => SPARE,
            () if place.is_some() || is_grave && is_source => standing.facts,
            () if is_header && !(is_major && has_leader) => SPARE,
            () if is_grave && is_telling && is_brief && !is_header => standing.facts,
            () if is_telling || is_grave => standing.details,
            // Even one example says what the place is for.
            () if part.text.chars().eq([self.notation.blank]) => lesser(Merit::Routine),
            () => SPARE,
        };
        let summarised = self.offer(unit, self.notation.around(&summary), part, context);
        if let Some(groups) = field.by_group() {
            self.offer(
                lesser(Merit::Odd),
                self.notation.around(&format!("{summary}; {groups}")),
                part,
                context,
            );
        }
        if field.form == Form::Examples && column.distinct().is_some() && !is_header && !is_idle {
            let is_few = column.values().len() <= LONG_LIST;
            let unit = match standing.severity {
                _ if self.is_listed(column) => SPARE,
                Severity::Error | Severity::Fatal => lesser(Merit::Context),
                _ if is_few && (is_grave || has_leader) || field.is_inventory() => {
                    lesser(Merit::Routine)
                }
                _ => SPARE,
            };
            let list = column.list(usize::MAX) + place.as_deref().unwrap_or_default();
            if list.len() <= 2 * SHORT_LIST_BYTES {
                self.offer(unit, self.notation.around(&list), part, context);
            } else {
                let key = slot.key(kind).filter(|_| slot.is_named(kind));
                let key = key.map_or_else(|| "values".to_owned(), |key| format!("of {key}"));
                let row =
                    format!("all {} {key}: {}\n", column.values().len(), column.list(usize::MAX));
                let unit = unit.ranked(lines_for_length(kind.count, &row)).under(Some(summarised));
                context.lists.push(self.gated(unit, row));
            }
        }
    }

    /// Notes the lines that hold a field's rare values and its outliers, unless the baseline had them.
    fn odd_values(&mut self, field: &Field<'a>, nth: usize) {
        let (&Field { slot, column, .. }, changes) = (field, self.changes.as_ref());
        let is_measure = field.form == Form::Measure;
        let (place, lines) = (slot.cell.span().start, column.count() as f32);
        let odd = |surprise, line: &'a Witness, note| Odd { surprise, line, place, note };
        let is_new = |value: &str| !changes.is_some_and(|it| it.had_value(nth, slot, value));
        let rare = column.rare().filter(|(value, _)| !is_measure && is_new(&value.text));
        let rare = rare.map(|(value, line)| {
            let which = if value.count == 1 { "only" } else { "first" };
            let note = format!("its kind's {which} {}", text::clip(&value.text, NOTE_BYTES));
            odd((lines / value.count as f32).log2() - 1.0, line, Some(note))
        });
        let outliers =
            column.measure().filter(|_| is_measure).into_iter().flat_map(|it| it.outliers());
        // No line is more surprising than the one in all of its kind's.
        let far = outliers
            .filter(|&(distance, _)| !changes.is_some_and(|it| it.had_outlier(nth, slot, distance)))
            .map(|(distance, line)| odd((distance as f32).powi(2).min(lines).log2(), line, None));
        // One line shows what is odd about a field, so each further one tells half as much.
        let mut found: Vec<Odd> = rare.chain(far).collect();
        found.sort_by(|a, b| b.surprise.total_cmp(&a.surprise));
        let ranked = found.into_iter().zip([1.0, 2.0, 4.0]);
        self.odd.extend(ranked.map(|(odd, share)| Odd { surprise: odd.surprise / share, ..odd }));
    }

    /// Whether most of the column's values are in a list already. If not, they are from now on.
    fn is_listed(&mut self, column: &'a Column<Witness>) -> bool {
        let new = column.values().iter().filter(|value| self.listed.insert(&value.text)).count();
        new * 5 < column.values().len()
    }
}
