//! What a template can say of the values in one place, and how much that tells.

use std::ops::Range;

use super::page::Part;
use super::{Builder, LINE_BYTES, Odd, detail, roster};
use crate::formats::log::template::{ANY, Piece};
use crate::mine::column::Column;
use crate::mine::kind::{Kind, Slot, Witness};
use crate::mine::scan::Role;
use crate::signals::severity::Severity;
use crate::text::{self, Slice};

/// A summary lists this many values...
const LISTED: usize = 6;
/// ...or this many, if they are no longer than this together.
const SHORT_LIST: (usize, usize) = (12, 200);
/// Numbers in this range are seconds since 1970, which the kind's times already give.
const EPOCHS: Range<f64> = 1.2e9..2.2e9;
/// A note quotes this much of a value.
const NOTE_BYTES: usize = 24;

/// What the parts of one kind's entry have in common.
pub struct Context<'a> {
    kind: &'a Kind,
    /// The unit that a new part depends on.
    pub unit: usize,
    /// How much the kind matters, from 0 to about 6.
    weight: f32,
    /// The unit that shows all the constants of a kind with one line.
    constants: Option<usize>,
    /// The fields so far that can be listed in full.
    lists: u8,
}

impl<'a> Context<'a> {
    pub fn new(kind: &'a Kind, unit: usize, weight: f32) -> Self {
        Self { kind, unit, weight, constants: None, lists: 0 }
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
        let (kind, span) = (context.kind, slot.cell.span());
        let in_header = span.start < kind.header_end;
        part.is_told = roster::is_told(kind, slot);
        let listing = slot.column.as_deref().filter(|_| !in_header).and_then(|column| {
            let score = worth_listing(kind, slot, column)?;
            Some(score - if self.is_relisting(column) { 3.0 } else { 0.0 })
        });
        // A header that is spelled out is no longer shared, and its numbers are threads' and
        // processes' ids.
        let (header, loss) = match in_header {
            true => (
                kind.first.text.span(..kind.header_end),
                if slot.holds_numbers(kind) { 9.0 } else { 1.5 },
            ),
            false => ("", 0.0),
        };
        let mut offer = |score: f32, under: usize, text: String, part: &mut Part| {
            let replaced = part.fuller.last().map_or(&part.text, |(_, text)| text);
            let added =
                format!("{text}{}", &header[..header.floor_char_boundary(header.len() / 2)]);
            let unit = self.unit(
                detail(score + context.weight - loss).under(Some(under)),
                &added,
                replaced,
            );
            part.fuller.push((unit, text));
            unit
        };
        match &slot.column {
            _ if slot.cell.role == Role::Time => {}
            None if in_header
                && (kind.count == 1 || slot.cell.skeleton != 0 && !slot.cell.has_digit) => {}
            None => {
                let value = text::clip(kind.first.text.span(span), LINE_BYTES).into_owned();
                if let Some(unit) = context.constants {
                    self.page.costs[unit].0 += &value;
                    self.page.costs[unit].1 += &part.text;
                    part.fuller.push((unit, value));
                } else {
                    // What a warning's one value is, is most of what there is to know about it.
                    let grave = f32::from(kind.alarm.severity > Severity::Routine && !in_header);
                    let unit = offer(
                        3.5 + 2.0 * grave - value.len() as f32 / 30.0,
                        context.unit,
                        value,
                        &mut part,
                    );
                    context.constants = Some(unit).filter(|_| kind.count == 1);
                }
            }
            Some(column) => {
                let listed = listed(column);
                let summary = format!("<{}>", column.describe(listed));
                // Where the template says nothing at all, even an example says what the place is for.
                let blank = f32::from(part.text == ANY && !in_header && !column.holds_times());
                let score = worth(column, listed) + blank - summary.len() as f32 / 80.0;
                let described = offer(score, context.unit, summary, &mut part);
                if let Some(score) = listing {
                    let list = format!("<{}>", column.list(usize::MAX));
                    offer(score - 2.0 * f32::from(context.lists), described, list, &mut part);
                    context.lists = context.lists.saturating_add(1);
                }
                self.odd_values(slot, column, in_header);
            }
        }
        part
    }

    fn odd_values(&mut self, slot: &Slot, column: &'a Column<Witness>, in_header: bool) {
        let place = slot.cell.span().start;
        let odd = |score, line: &'a Witness, note| Odd { score, line, place, note };
        let rare = column.rare().map(|(value, line)| {
            let note = match value.count {
                1 => format!("its kind's only {}", text::clip(&value.text, NOTE_BYTES)),
                _ => format!("its kind's first {}", text::clip(&value.text, NOTE_BYTES)),
            };
            odd((column.count() as f32 / value.count as f32).log2() - 3.0, line, Some(note))
        });
        let measure = column.measure().filter(|_| !in_header);
        let far =
            measure.into_iter().flat_map(|numbers| numbers.outliers()).map(|(distance, line)| {
                odd(
                    (distance as f32).log2().min(7.0) + (column.count() as f32).log10() - 3.0,
                    line,
                    None,
                )
            });
        // One line shows what is odd about a field; more only add to it.
        let mut lines: Vec<Odd> = rare.chain(far).collect();
        lines.sort_by(|a, b| b.score.total_cmp(&a.score));
        let ranked = lines.into_iter().zip(0_u8..4);
        self.odd.extend(
            ranked.map(|(odd, rank)| Odd { score: odd.score - f32::from(rank) * 1.5, ..odd }),
        );
    }

    /// Whether most of the column's values are in a list already. If not, they are from now on.
    fn is_relisting(&mut self, column: &'a Column<Witness>) -> bool {
        let new = column.values().iter().filter(|value| self.listed.insert(&value.text)).count();
        new * 5 < column.values().len()
    }
}

/// How many values the field's summary lists.
fn listed(column: &Column<Witness>) -> usize {
    let is_short = column.values().len() <= SHORT_LIST.0 && bytes(column) <= SHORT_LIST.1;
    if is_short { SHORT_LIST.0 } else { LISTED }
}

fn bytes(column: &Column<Witness>) -> usize {
    column.values().iter().map(|value| value.text.len() + 2).sum()
}

/// How much a field's summary tells, from 1 to 4.
fn worth(column: &Column<Witness>, listed: usize) -> f32 {
    let commonest = column.values().iter().map(|value| value.count).max().unwrap_or(0);
    match column.distinct() {
        Some(distinct) if distinct <= listed => 4.0,
        _ if column.holds_times() => 1.0,
        _ if column.measure().is_some_and(|numbers| EPOCHS.contains(&numbers.spread().median)) => {
            0.0
        }
        _ if column.measure().is_some() => 3.2,
        _ if commonest > 2 && commonest * 20 >= column.count() => 3.5,
        _ => 1.5,
    }
}

/// How much it tells to list every value of a field: most for the names in error lines.
fn worth_listing(kind: &Kind, slot: &Slot, column: &Column<Witness>) -> Option<f32> {
    let distinct =
        column.distinct().filter(|&distinct| distinct > listed(column) && !column.holds_times())?;
    let before =
        kind.first.text.span(..slot.cell.span().start).trim_end_matches(['=', ':', '"', ' ', '#']);
    let key = before
        .rsplit(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_number = column.values().iter().all(|value| value.text.parse::<f64>().is_ok());
    let is_incidental = ["port", "pid", "tid"].contains(&&*key)
        || column.measure().is_some() && !(is_number && key.ends_with("id") || key == "order");
    let is_name = |text: &str| {
        let count = |test: fn(&u8) -> bool| text.bytes().filter(test).count();
        count(u8::is_ascii_digit) < 3 && count(u8::is_ascii_alphabetic) > 5
    };
    let holds_names =
        column.values().iter().filter(|value| is_name(&value.text)).count() * 5 >= distinct * 4;
    let dearness = bytes(column) as f32 / 1500.0;
    match kind.alarm.severity {
        _ if is_incidental => None,
        Severity::Routine if holds_names => Some(0.9 - dearness / 5.0),
        Severity::Routine => (distinct <= 40).then_some(1.0 - 4.0 * dearness),
        Severity::Warning => Some(if is_number { 1.0 } else { 2.5 } - 3.0 * dearness),
        _ => Some(if is_number { 1.0 } else { 2.5 } - dearness),
    }
}
