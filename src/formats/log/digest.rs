//! Decides what a mined log's digest can say, and how much each part of it is worth.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::kind::{Kind, Slot, Witness};
use super::line::Line;
use super::miner::Mined;
use super::page::{Entry, Frames, Page, Part};
use super::scan::Role;
use super::template::{self, Piece};
use super::trace::{Trace, is_library};
use super::{overview, timeline::Moment};
use crate::formats::Document;
use crate::select::column::Column;
use crate::select::severity::Severity;
use crate::select::{Draft, Focus, Need, Unit};
use crate::{text, tokens};

/// A digest aims at this share of the log's tokens, within these bounds. Every kind of line
/// is shown even past the aim.
const SHARE: f64 = 0.04;
const LEAST_ALLOWANCE: usize = 1800;
const MOST_ALLOWANCE: usize = 6000;
/// A longer template or line is cut here until there is room for the rest.
const TEMPLATE_BYTES: usize = 360;
const LINE_BYTES: usize = 400;
/// This many of the oddest lines are shown even past the aim.
const ESSENTIAL_ODDITIES: usize = 4;
/// A summary lists this many values.
const LISTED: usize = 6;
/// In a log with no more than this many lines that are alone of their kind, each is odd.
const FEW_LONERS: usize = 12;

impl Document for Mined {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let (mut bytes, mut count) = (0, 0);
        for kind in &self.kinds.all {
            bytes += kind.count * (kind.first.text.len() + 1);
            count += kind.count * (tokens::count(&kind.first.text) + 1);
        }
        let share = SHARE * self.bytes as f64 * count as f64 / bytes.max(1) as f64;
        let for_query = if focus.query.is_some() { LEAST_ALLOWANCE / 2 } else { 0 };
        Some((share as usize).clamp(LEAST_ALLOWANCE, MOST_ALLOWANCE) + for_query)
    }

    fn draft<'a>(&'a self, focus: &Focus) -> Box<dyn Draft + 'a> {
        let loners =
            self.kinds.all.iter().filter(|kind| kind.count == 1 && kind.parent.is_none()).count();
        let page = Page {
            lines: self.lines,
            forgotten: self.kinds.forgotten,
            unheld: self.sought.unheld,
            ..Page::default()
        };
        let mut builder = Builder {
            log: self,
            page,
            shared: shared_fields(self),
            loners,
            headers: HashMap::default(),
            firsts: Vec::new(),
            odd: Vec::new(),
        };
        builder.overview();
        builder.kinds();
        builder.oddities();
        builder.sought(focus);
        Box::new(builder.page)
    }
}

/// The fields that have one value in every line of a JSON log.
fn shared_fields(log: &Mined) -> Vec<&str> {
    let objects: Vec<&Kind> =
        log.kinds.all.iter().filter(|kind| kind.first.text.starts_with('{')).collect();
    if objects.len() < 2 || log.kinds.forgotten > 0 {
        return Vec::new();
    }
    let mut fields = objects.iter().map(|kind| {
        template::constant_fields(kind).map(|field| &kind.first.text[field]).collect::<Vec<_>>()
    });
    let first = fields.next().unwrap_or_default();
    fields
        .fold(first, |shared, own| shared.into_iter().filter(|field| own.contains(field)).collect())
}

struct Builder<'a> {
    log: &'a Mined,
    page: Page,
    shared: Vec<&'a str>,
    loners: usize,
    /// The unit that pays for each header.
    headers: HashMap<String, usize>,
    /// Each kind's unit, and its first line.
    firsts: Vec<(usize, &'a Line)>,
    /// Lines that stand out within their kinds, with their scores and where to look in them.
    odd: Vec<(f32, &'a Line, usize)>,
}

/// What the parts of one kind's entry have in common.
struct Context<'a> {
    kind: &'a Kind,
    /// The unit that a new part depends on.
    unit: usize,
    /// How much the kind matters, from 0 to about 6.
    weight: f32,
    /// The unit that shows all the constants of a kind with one line.
    constants: Option<usize>,
}

impl<'a> Builder<'a> {
    fn unit(&mut self, unit: Unit, added: &str, replaced: &str) -> usize {
        self.page.units.push(unit);
        self.page.costs.push((added.to_owned(), replaced.to_owned()));
        self.page.units.len() - 1
    }

    /// A part that is shown only with its own new unit.
    fn gated(&mut self, unit: Unit, text: String) -> Part {
        Part { gate: Some(self.unit(unit, &text, "")), text, fuller: Vec::new() }
    }

    fn overview(&mut self) {
        let summary =
            overview::summary(self.log).map(|line| (Unit::new(Need::Essential, 5.5), line));
        let rhythm = overview::rhythm(&self.log.timeline)
            .zip(0_u8..)
            .map(|(line, at)| (Unit::new(Need::Wanted, 6.0 - f32::from(at)), line));
        for (unit, line) in summary.into_iter().chain(rhythm) {
            let part = self.gated(unit, line + "\n");
            self.page.overview.push(part);
        }
        if !self.shared.is_empty() {
            let line =
                format!("in every JSON line: {}\n", self.shared.concat().trim_end_matches(','));
            let part = self.gated(Unit::new(Need::Essential, 3.0), line);
            self.page.overview.push(part);
        }
        if let Some((first, last)) = &self.log.ends {
            let crumb = format!(
                "{}: {}…\n",
                first.number,
                &first.text[..first.text.floor_char_boundary(16)]
            );
            self.page.crumb = self.gated(Unit::new(Need::Spare, -100.0), crumb);
            self.line(first, Unit::new(Need::Wanted, 5.5), 0);
            self.line(last, Unit::new(Need::Wanted, 4.0), 0);
        }
    }

    fn kinds(&mut self) {
        let all = &self.log.kinds.all;
        let mut order: Vec<usize> = (0..all.len()).collect();
        order.sort_by_key(|&at| {
            (all[at].parent.is_some(), Reverse(precedence(&all[at])), all[at].first.number)
        });
        let mut places = HashMap::default();
        for at in order {
            let kind = &all[at];
            match kind.parent {
                None => {
                    places.insert(at, self.page.entries.len());
                    let entry = self.entry(kind, None);
                    self.page.entries.push(entry);
                }
                Some(parent) => {
                    let entry = self
                        .entry(kind, Some((&all[parent], self.page.entries[places[&parent]].unit)));
                    self.page.entries[places[&parent]].children.push(entry);
                }
            }
        }
    }

    fn entry(&mut self, kind: &'a Kind, parent: Option<(&Kind, usize)>) -> Entry {
        let skipped: Vec<Range<usize>> = match self.shared.is_empty() {
            true => Vec::new(),
            false => template::constant_fields(kind)
                .filter(|field| self.shared.contains(&&kind.first.text[field.clone()]))
                .collect(),
        };
        let [header, message] = template::pieces(kind, &skipped);
        let is_alone = kind.count == 1 && kind.exact;
        let label = if is_alone {
            format!("{}:", kind.first.number)
        } else {
            format!("×{}{}", kind.count, if kind.exact { "" } else { "+" })
        };
        let mut length = 0;
        let cut = message.iter().position(|piece| {
            let before = length;
            length += piece.brief().len();
            before > TEMPLATE_BYTES
        });
        let (head, rest) = message.split_at(cut.unwrap_or(message.len()));
        let brief = |pieces: &[Piece]| pieces.iter().map(Piece::brief).collect::<String>();

        let severity = parent.map_or(kind.alarm.severity, |(parent, _)| {
            parent.alarm.severity.max(kind.alarm.severity)
        });
        let gravity =
            [0.0, 1.5, 3.0, 4.0][severity as usize] - if parent.is_some() { 0.5 } else { 0.0 };
        let share = (kind.count as f32 / self.log.lines as f32).sqrt();
        let weight = gravity + 3.0 * share;
        let is_rare = is_alone && parent.is_none() && self.loners <= FEW_LONERS;
        let text = format!(" {label} {}\n", text::clip(&brief(head), TEMPLATE_BYTES + LINE_BYTES));
        let score = 3.0 + weight + if is_rare { 1.5 } else { 0.0 } - text.len() as f32 / 200.0;
        let under = parent.map(|(_, unit)| unit).or_else(|| self.header_unit(&brief(&header)));
        // A body of text under one event can have as many kinds as it has lines.
        let need = if parent.is_some() && is_alone && kind.alarm.severity < Severity::Error {
            Need::Wanted
        } else {
            Need::Essential
        };
        let unit = self.unit(Unit::new(need, score).under(under), &text, "");
        self.firsts.push((unit, &kind.first));

        let mut context = Context { kind, unit, weight, constants: None };
        let mut entry = Entry {
            unit,
            label,
            lines: kind.count,
            only_line: is_alone.then_some(kind.first.number),
            ..Entry::default()
        };
        entry.header = header.iter().map(|piece| self.part(piece, &mut context)).collect();
        entry.message = head.iter().map(|piece| self.part(piece, &mut context)).collect();
        if !rest.is_empty() {
            let text = brief(rest);
            context.unit = self.unit(
                Unit::new(Need::Wanted, 4.5 + weight - text.len() as f32 / 150.0).under(Some(unit)),
                &text,
                "",
            );
            context.constants = None;
            entry.message.push(Part {
                gate: None,
                text: "…".into(),
                fuller: vec![(context.unit, String::new())],
            });
            for piece in rest {
                entry
                    .message
                    .push(Part { gate: Some(context.unit), ..self.part(piece, &mut context) });
            }
        }
        entry.message.extend(self.when(kind, unit, weight));
        entry.traces = kind
            .traces
            .iter()
            .zip(0..)
            .map(|(trace, rank)| self.frames(trace, kind, unit, weight - rank as f32))
            .collect();
        if parent.is_none() {
            self.first_line(kind, unit, is_rare, &text);
        }
        entry
    }

    fn header_unit(&mut self, header: &str) -> Option<usize> {
        let header = template::tidy_header(header);
        let known = self.headers.get(&header).copied();
        let unit = known.or_else(|| {
            (!header.is_empty()).then(|| self.unit(Unit::new(Need::Spare, f32::MIN), &header, ""))
        })?;
        self.headers.insert(header, unit);
        Some(unit)
    }

    /// A kind's first line, which says everything if there is no other.
    fn first_line(&mut self, kind: &'a Kind, entry: usize, is_rare: bool, brief: &str) {
        let grave = kind.alarm.severity >= Severity::Error;
        let unit = match kind.count {
            1 if is_rare => Unit::new(Need::Essential, self.page.units[entry].score - 0.1),
            1 if grave => Unit::new(Need::Wanted, 4.5 + f32::from(kind.alarm.severity as u8)),
            _ if grave => Unit::new(Need::Spare, 3.0),
            _ => Unit::new(Need::Spare, 1.0),
        };
        let shown = self.line(&kind.first, unit, 0);
        if kind.count == 1 && self.page.units[shown].parent.is_none() {
            self.page.units[shown].parent = Some(entry);
            self.page.costs[shown].1 = brief.to_owned();
        }
    }

    fn part(&mut self, piece: &Piece<'a>, context: &mut Context<'a>) -> Part {
        let mut part = Part { text: piece.brief().to_owned(), ..Part::default() };
        let kind = context.kind;
        let &Piece::Value { slot, .. } = piece else {
            let clipped = text::clip(piece.brief(), LINE_BYTES);
            if clipped.len() < part.text.len() {
                let unit = self.unit(
                    Unit::new(Need::Wanted, context.weight).under(Some(context.unit)),
                    &part.text,
                    &clipped,
                );
                part = Part {
                    gate: None,
                    text: clipped.into_owned(),
                    fuller: vec![(unit, part.text)],
                };
            }
            return part;
        };
        let (span, in_header) = (slot.cell.span(), slot.cell.span().start < kind.header_end);
        // A header that is spelled out is no longer shared.
        let header = if in_header { &kind.first.text[..kind.header_end] } else { "" };
        let mut offer = |score: f32, under: usize, text: String, part: &mut Part| {
            let replaced = part.fuller.last().map_or(&part.text, |(_, text)| text);
            let score = score + context.weight - if in_header { 2.5 } else { 0.0 };
            let unit = Unit::new(if score > 0.0 { Need::Wanted } else { Need::Spare }, score);
            let unit = self.unit(
                unit.under(Some(under)),
                &format!("{text}{}", &header[..header.floor_char_boundary(header.len() / 2)]),
                replaced,
            );
            part.fuller.push((unit, text));
            unit
        };
        match &slot.column {
            _ if slot.cell.role == Role::Time => {}
            None if kind.count == 1 && in_header => {}
            None => {
                let value = text::clip(&kind.first.text[span], LINE_BYTES).into_owned();
                let score = 3.5 - value.len() as f32 / 30.0;
                match context.constants {
                    Some(unit) => {
                        self.page.costs[unit].0 += &value;
                        self.page.costs[unit].1 += &part.text;
                        part.fuller.push((unit, value));
                    }
                    None => {
                        context.constants = Some(offer(score, context.unit, value, &mut part))
                            .filter(|_| kind.count == 1)
                    }
                }
            }
            Some(column) => {
                let summary = format!("<{}>", column.describe(LISTED));
                let described = offer(
                    worth(column) - summary.len() as f32 / 80.0,
                    context.unit,
                    summary,
                    &mut part,
                );
                if let Some(score) = worth_listing(kind, slot, column).filter(|_| !in_header) {
                    offer(score, described, format!("<{}>", column.list(usize::MAX)), &mut part);
                }
                self.odd_values(slot, column, in_header);
            }
        }
        part
    }

    fn odd_values(&mut self, slot: &Slot, column: &'a Column<Witness>, in_header: bool) {
        let place = slot.cell.span().start;
        let rare = column
            .rare()
            .map(|(value, line)| ((column.count() as f32 / value.count as f32).log2() - 3.0, line));
        let far = column
            .measure()
            .filter(|_| !in_header)
            .into_iter()
            .flat_map(|numbers| numbers.outliers());
        let far = far.map(|(distance, line)| {
            ((distance as f32).log2().min(7.0) + (column.count() as f32).log10() - 3.0, line)
        });
        // One line shows what is odd about a field; more only add to it.
        let mut lines: Vec<(f32, &Witness)> = rare.chain(far).collect();
        lines.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.odd.extend(
            lines
                .into_iter()
                .zip(0_u8..4)
                .map(|((score, line), rank)| (score - f32::from(rank) * 1.5, &***line, place)),
        );
    }

    /// When a kind was first and last seen.
    fn when(&mut self, kind: &Kind, unit: usize, weight: f32) -> Option<Part> {
        let (first, last, timeline) = (kind.first.number, kind.last_number, &self.log.timeline);
        let moment = |text, stamp: &Option<_>| stamp.as_ref().map(|stamp| Moment::of(text, stamp));
        let times = moment(&kind.first.text, &kind.first_stamp)
            .zip(moment(&kind.last_stamp.0, &kind.last_stamp.1));
        let text = match times {
            Some((from, to)) => format!(" @{}", overview::span(timeline, &from, &to)),
            None if kind.count > 1 && kind.parent.is_none() => format!(" (lines {first}-{last})"),
            None => return None,
        };
        let throughout =
            (last - first) * 10 > self.log.lines * 9 && kind.alarm.severity == Severity::Routine;
        let score = if throughout { -1.0 } else { 1.5 * weight + 1.5 }
            - if kind.count == 1 { 1.0 } else { 0.0 };
        Some(
            self.gated(
                Unit::new(if score > 0.0 { Need::Wanted } else { Need::Spare }, score)
                    .under(Some(unit)),
                text,
            ),
        )
    }

    /// The innermost frame and the application's own are worth most.
    fn frames(&mut self, trace: &Trace, kind: &Kind, entry: usize, weight: f32) -> Frames {
        let (mut own, lines_in_frame) = (0.0, trace.lines_in_frame());
        for (at, depth) in trace.innermost_first().into_iter().zip(0_u16..) {
            let frame = &trace.frames[at];
            let is_own = !is_library(&trace.place_of(at).text);
            let depth = f32::from(depth) / lines_in_frame;
            own += if is_own { 1.0 / lines_in_frame } else { 0.0 };
            let unit = match depth < 1.0 {
                true => Unit::new(Need::Wanted, 5.0 + weight),
                false if is_own && own <= 6.0 => Unit::new(Need::Wanted, 5.0 + weight - own * 1.2),
                false => Unit::new(Need::Spare, 2.0 - depth / 10.0),
            };
            let mut part = self.gated(
                unit.under(Some(entry)),
                text::clip(frame.text.trim_start(), LINE_BYTES).into_owned(),
            );
            part.gate.inspect(|&unit| self.page.costs[unit].0 += "\n  …\n");
            if part.text.len() < frame.text.trim_start().len() {
                let rest = self.unit(
                    Unit::new(Need::Spare, 0.0).under(part.gate),
                    &frame.text,
                    &part.text,
                );
                part.fuller.push((rest, frame.text.trim_start().to_owned()));
            }
            self.page.frames.insert(frame.number, part);
        }
        let label = (trace.count < kind.count).then(|| format!("in {} of them:", trace.count));
        Frames { label, lines: trace.frames.iter().map(|frame| frame.number).collect() }
    }

    fn oddities(&mut self) {
        let mut odd = std::mem::take(&mut self.odd);
        odd.extend(
            self.log
                .oddities
                .iter()
                .map(|oddity| (oddity.surprise - 2.0, &*oddity.line, oddity.offset)),
        );
        odd.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.number.cmp(&b.1.number)));
        for ((score, line, place), rank) in odd.into_iter().zip(0..) {
            let need = match rank {
                _ if rank < ESSENTIAL_ODDITIES => Need::Essential,
                _ if score > 1.0 => Need::Wanted,
                _ => Need::Spare,
            };
            self.line(line, Unit::new(need, score.min(7.0) - (rank as f32 / 8.0).min(3.0)), place);
        }
    }

    fn sought(&mut self, focus: &Focus) {
        for line in &self.log.sought.pinned {
            let unit = self.whole_line(line);
            self.page.units[unit].need = Need::Pinned;
        }
        let Some(query) = &focus.query else { return };
        for (line, relevance) in self.log.sought.matches() {
            let unit = self.whole_line(line);
            self.page.units[unit].relevance = relevance;
        }
        // A kind that matches goes just before its lines: its count is part of the answer.
        for &(unit, first) in &self.firsts {
            let shared = query.hits(&self.page.costs[unit].0).counts.len();
            let hits = query.hits(&first.text);
            self.page.units[unit].relevance = 1.01
                * self.log.sought.score(&hits)
                * (shared as f32 / hits.counts.len().max(1) as f32).min(1.0);
        }
    }

    /// The unit that shows all of a line, however long.
    fn whole_line(&mut self, line: &Line) -> usize {
        let unit = self.line(line, Unit::default(), 0);
        let part = self.page.verbatim.entry(line.number).or_default();
        let (unit, text) =
            part.fuller.last_mut().map_or((unit, &mut part.text), |(unit, text)| (*unit, text));
        if line.text.len() > text.len() {
            line.text.as_ref().clone_into(text);
        }
        unit
    }

    /// Offers a line as it is. A long one is first offered cut down to the part around `place`.
    fn line(&mut self, line: &Line, unit: Unit, place: usize) -> usize {
        let around = around(&line.text, place);
        if let Some(part) = self.page.verbatim.get_mut(&line.number) {
            let known = part.gate.unwrap_or_default();
            let Unit { need, score, .. } = &mut self.page.units[known];
            if (unit.need, unit.score) > (*need, *score) {
                (*need, *score) = (unit.need, unit.score);
            }
            if place > 0 && !part.fuller.is_empty() {
                part.text = around;
            }
            return known;
        }
        let gate = self.unit(unit, &format!("{}: {around}\n", line.number), "");
        let mut part = Part { gate: Some(gate), text: around, fuller: Vec::new() };
        if part.text != *line.text {
            let need = if unit.need == Need::Essential && line.text.len() <= 4 * LINE_BYTES {
                Need::Wanted
            } else {
                Need::Spare
            };
            let rest = self.unit(
                Unit::new(need, unit.score - 3.0).under(Some(gate)),
                &line.text,
                &part.text,
            );
            part.fuller.push((rest, line.text.as_ref().to_owned()));
        }
        self.page.verbatim.insert(line.number, part);
        gate
    }
}

/// The gravest kinds are printed first, but a line that calls itself routine is believed.
fn precedence(kind: &Kind) -> Severity {
    match kind.alarm.stated {
        Severity::Routine if kind.alarm.level.is_some() => Severity::Routine,
        _ => kind.alarm.severity,
    }
}

/// A line, or if it is long its start and the stretch around `place`.
fn around(line: &str, place: usize) -> String {
    if place + 80 <= LINE_BYTES || line.len() <= LINE_BYTES + 100 {
        return text::clip(
            line,
            if line.len() <= LINE_BYTES + 100 { usize::MAX } else { LINE_BYTES },
        )
        .into_owned();
    }
    let (head, from) = (
        line.floor_char_boundary(LINE_BYTES / 3),
        line.floor_char_boundary(place - LINE_BYTES / 4),
    );
    let from = from.max(head);
    format!(
        "{}…[+{} chars]…{}",
        &line[..head],
        line[head..from].chars().count(),
        text::clip(&line[from..], 2 * LINE_BYTES / 3)
    )
}

/// How much a field's summary tells, from 1 to 4.
fn worth(column: &Column<Witness>) -> f32 {
    let commonest = column.values().iter().map(|value| value.count).max().unwrap_or(0);
    match column.distinct() {
        Some(distinct) if distinct <= LISTED => 4.0,
        _ if column.measure().is_some() => 3.2,
        _ if column.holds_times() => 1.0,
        _ if commonest > 2 && commonest * 20 >= column.count() => 3.5,
        _ => 1.5,
    }
}

/// How much it tells to list every value of a field: most for the names in error lines.
fn worth_listing(kind: &Kind, slot: &Slot, column: &Column<Witness>) -> Option<f32> {
    let distinct =
        column.distinct().filter(|&distinct| distinct > LISTED && !column.holds_times())?;
    let before =
        kind.first.text[..slot.cell.span().start].trim_end_matches(['=', ':', '"', ' ', '#']);
    let key = before
        .rsplit(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_number = column.values().iter().all(|value| value.text.parse::<f64>().is_ok());
    let is_incidental = ["port", "pid", "tid"].contains(&&*key)
        || column.measure().is_some() && !(is_number && key.ends_with("id") || key == "order");
    let bytes: usize = column.values().iter().map(|value| value.text.len() + 2).sum();
    let dearness = bytes as f32 / 1500.0;
    match kind.alarm.severity {
        _ if is_incidental => None,
        Severity::Routine => (distinct <= 40).then_some(1.0 - 2.0 * dearness),
        _ => Some(if is_number { 1.0 } else { 2.5 } - dearness),
    }
}
