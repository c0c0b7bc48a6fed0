//! What a template can say of the values in one place.

use super::page::Fragment;
use super::{Builder, LINE_BYTES, lines_for_length, roster};
use crate::formats::log::shift::percent;
use crate::formats::log::template::Piece;
use crate::judge::events::{Concentration, Field, Verdict};
use crate::mine::kind::{Kind, Slot};
use crate::mine::line;
use crate::mine::scan::Role;
use crate::select::Unit;

/// A longer list goes beneath its entry.
const INLINE_BYTES: usize = 240;
/// This many ids stand for all of those that only trace a request.
const TRACERS: usize = 3;

/// What the parts of one kind's entry have in common.
pub struct Context<'a> {
    kind: &'a Kind,
    verdict: Verdict,
    /// The unit that a new part depends on.
    pub unit: usize,
    /// The long lists, which go beneath the entry.
    pub lists: Vec<Fragment>,
}

impl<'a> Context<'a> {
    pub fn new(kind: &'a Kind, unit: usize, verdict: Verdict) -> Self {
        Self { kind, verdict, unit, lists: Vec::new() }
    }
}

impl<'a> Builder<'a> {
    pub(super) fn part(&mut self, piece: &Piece<'a>, context: &mut Context<'a>) -> Fragment {
        let mut part = Fragment { text: piece.brief().to_owned(), ..Fragment::default() };
        let &Piece::Value { slot, .. } = piece else { return part };
        part.is_in_rows = roster::has_column(context.kind, slot);
        match &slot.column {
            _ if slot.cell.role == Role::Time => {}
            None => self.constant(slot, &mut part, context),
            Some(column) => {
                let field = Field::new(context.kind, slot, column, context.verdict);
                self.varying(&field, &mut part, context);
            }
        }
        part
    }

    /// Offers a fuller text for a part, in place of the fullest so far.
    fn offer(&mut self, unit: Unit, text: String, part: &mut Fragment, context: &Context) -> usize {
        let (under, replaced) =
            part.fuller.last().map_or((context.unit, &part.text), |(unit, text)| (*unit, text));
        let unit = unit.ranked(lines_for_length(context.kind.count, &text)).under(Some(under));
        let unit = self.unit(unit, &text, replaced);
        part.fuller.push((unit, text));
        unit
    }

    /// Says what value a warning or an error concentrates in, if it does.
    fn concentration(&self, slot: &'a Slot, context: &Context<'a>) -> Option<String> {
        if !context.verdict.is_grave() {
            return None;
        }
        let Concentration { value, among_these, among_routine, is_in_all } =
            self.events.routine.concentration(context.kind, slot)?;
        let (these, routine) = (percent(among_these.level()), percent(among_routine.level()));
        let value = if slot.column.is_some() { value } else { "it" };
        let which = if is_in_all { "" } else { " with this field" };
        Some(format!(
            "; {value} is in {these} of these lines but in {routine} of routine ones{which}"
        ))
    }

    fn constant(&mut self, slot: &'a Slot, part: &mut Fragment, context: &mut Context<'a>) {
        let (kind, verdict) = (context.kind, context.verdict);
        let value = line::clip(slot.first_value(kind), LINE_BYTES).into_owned();
        if let Some(place) = self.concentration(slot, context) {
            let text = self.notation.around(&format!("{value} ×{}{place}", kind.count));
            self.offer(verdict.facts, text, part, context);
        } else if value != part.text {
            let unit = verdict.of_constant(kind, slot);
            self.offer(unit, value, part, context);
        }
    }

    fn varying(&mut self, field: &Field<'a>, part: &mut Fragment, context: &mut Context<'a>) {
        let &Field { kind, slot, column, .. } = field;
        let place = self.concentration(slot, context);
        let mut summary = field.summary();
        if context.verdict.is_grave() && field.holds_tracers() && summary.contains(" values, ") {
            summary.extend(
                column.values().iter().take(TRACERS).skip(1).flat_map(|it| [", ", &it.text]),
            );
        }
        if context.verdict.is_grave() && field.holds_many_urls() {
            summary.extend(field.destinations().map(|said| format!("; {said}")));
        }
        let unit = match place {
            Some(_) => context.verdict.facts,
            None => {
                field.claim(&summary, part.text.chars().eq([self.notation.blank]), self.log.lines)
            }
        };
        let place = place.unwrap_or_default();
        summary += &place;
        let summarised = self.offer(unit, self.notation.around(&summary), part, context);
        let key_of = |slot: &Slot| if slot.is_named(kind) { slot.key(kind) } else { None };
        if let Some((medians, by, unit)) = field.by_group() {
            let by = key_of(by).map(|key| format!(" by {key}")).unwrap_or_default();
            let text = self.notation.around(&format!("{summary}; medians{by}: {medians}"));
            self.offer(unit, text, part, context);
        }
        let Some(unit) = field.claim_of_list(&mut self.listed) else { return };
        let list = column.list(usize::MAX);
        if list.len() + place.len() <= INLINE_BYTES {
            self.offer(unit, self.notation.around(&(list + &place)), part, context);
        } else {
            let key = key_of(slot).map_or_else(|| "values".to_owned(), |key| format!("of {key}"));
            let row = format!("all {} {key}: {list}\n", column.values().len());
            let unit = unit.ranked(lines_for_length(kind.count, &row)).under(Some(summarised));
            context.lists.push(self.gated(unit, row));
        }
    }
}
