//! The draft of tables: the header, the rows that tell most, and what each column holds in all.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::form::{self, Scheme};
use super::{Record, Sheet, header};
use crate::formats::lines::{self, GAP_COST, write_gap};
use crate::select::{BY_LINES, Digest, Draft, Focus, Need, Unit};
use crate::signals::severity;
use crate::{text, tokens};

/// So many other lines, such as a title, a ragged row or a total, go before ordinary rows.
const FIRST_ASIDES: usize = 10;

pub struct Rows<'a> {
    sheet: &'a Sheet<'a>,
    lines: &'a [Cow<'a, str>],
    schemes: Vec<Scheme<'a>>,
    legend: String,
    /// In the order of the input. A part names its table by index.
    parts: Vec<Part<'a>>,
    units: Vec<Unit>,
}

enum Part<'a> {
    Header(usize),
    Row(usize, &'a Record<'a>),
    Summary(usize, String),
    Aside(usize),
}

impl<'a> Rows<'a> {
    pub fn new(sheet: &'a Sheet, lines: &'a [Cow<str>], focus: &Focus) -> Self {
        let (schemes, legend) = form::schemes(sheet);
        let legend = legend.concat();
        let mut rows = Self { sheet, lines, schemes, legend, parts: Vec::new(), units: Vec::new() };
        let (mut next, mut asides) = (0, 0);
        let mut catch_up = |rows: &mut Self, record: &Range<usize>| {
            for at in (next..record.start).filter(|&at| is_telling(&lines[at])) {
                asides += 1;
                let need = if asides <= FIRST_ASIDES { Need::Wanted } else { Need::Spare };
                let alarm = f32::from(severity::of(&lines[at]) as u8);
                rows.push(Part::Aside(at), Unit::scored(need, 5.5 + 2.0 * alarm));
            }
            next = record.end;
        };
        for (at, table) in sheet.tables.iter().enumerate() {
            catch_up(&mut rows, &table.header.lines);
            let header = Some(rows.push(Part::Header(at), Unit::scored(Need::Essential, 10.0)));
            let records = table.records();
            for (row, pick) in table.rows.iter().zip(records.picks()) {
                catch_up(&mut rows, &row.lines);
                rows.push(Part::Row(at, row), pick.unit.under(header));
            }
            for (summary, unit) in records.summaries() {
                rows.push(Part::Summary(at, summary), unit.under(header));
            }
        }
        catch_up(&mut rows, &(lines.len()..lines.len()));

        let mut units = std::mem::take(&mut rows.units);
        // `--keep` sees the input's own lines.
        focus.mark(&mut units, |at| lines[rows.span(at)].join("\n"));
        // A query that names a column is no reason to prefer the header to the rows.
        for (unit, part) in units.iter_mut().zip(&rows.parts) {
            if matches!(part, Part::Header(_)) {
                unit.relevance = unit.relevance.min(f32::MIN_POSITIVE);
            }
        }
        Self { units, ..rows }
    }

    fn push(&mut self, part: Part<'a>, unit: Unit) -> usize {
        self.parts.push(part);
        self.units.push(unit);
        self.units.len() - 1
    }

    fn span(&self, part: usize) -> Range<usize> {
        match self.parts[part] {
            Part::Header(table) => self.sheet.tables[table].header.lines.clone(),
            Part::Row(_, row) => row.lines.clone(),
            Part::Summary(..) => 0..0,
            Part::Aside(line) => line..line + 1,
        }
    }

    fn write(&self, part: usize, body: &mut String) {
        match &self.parts[part] {
            Part::Header(table) => {
                body.extend((*table > 0).then_some('\n'));
                self.schemes[*table].write_header(body);
            }
            Part::Row(table, row) => self.schemes[*table].write_row(&row.cells, body),
            Part::Summary(_, summary) => body.extend([&*text::inert(summary), "]\n"]),
            Part::Aside(line) => lines::push_aside(body, &self.lines[*line]),
        }
    }
}

/// Rules and empty rows are layout, like padding.
fn is_telling(line: &str) -> bool {
    !header::is_rule(line) && line.contains(|c: char| !c.is_whitespace() && !",;".contains(c))
}

impl Draft for Rows<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let mut text = String::new();
        self.write(unit, &mut text);
        // Rows with no claim of their own are taken from the top, and so leave no gaps.
        let Unit { need, score, relevance, .. } = self.units[unit];
        let is_apart = need > Need::Spare || score > 0.0 || relevance > 0.0;
        let is_row = matches!(self.parts[unit], Part::Row(..));
        tokens::measure(&text) + if is_row && is_apart { GAP_COST } else { 0 }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let (mut body, mut gap) = (String::new(), None::<Range<usize>>);
        let close = |body: &mut String, gap: &mut Option<Range<usize>>| {
            if let Some(mut gap) = gap.take() {
                write_gap(body, &mut gap.start, gap.end, None);
            }
        };
        let (mut rows, mut hidden, mut hidden_asides, mut summed) = (0, 0, 0, None);
        for (at, part) in self.parts.iter().enumerate() {
            rows += usize::from(matches!(part, Part::Row(..)));
            match part {
                Part::Summary(table, _) if kept[at] => {
                    close(&mut body, &mut gap);
                    if summed.replace(*table) == Some(*table) {
                        // A table's summaries share a line.
                        body.replace_range(body.len() - "]\n".len().., "; ");
                    } else {
                        let count = self.sheet.tables[*table].rows.len();
                        let _ = write!(body, "[in all {}: ", text::counted(count, "row"));
                    }
                    self.write(at, &mut body);
                }
                Part::Summary(..) => {}
                _ if kept[at] => {
                    close(&mut body, &mut gap);
                    self.write(at, &mut body);
                }
                _ => {
                    hidden += usize::from(matches!(part, Part::Row(..)));
                    hidden_asides += usize::from(matches!(part, Part::Aside(_)));
                    let span = self.span(at);
                    gap = Some(gap.map_or(span.start, |gap| gap.start)..span.end);
                }
            }
        }
        close(&mut body, &mut gap);
        let mut omitted = format!("{hidden} of {}", text::counted(rows, "row"));
        if hidden_asides > 0 {
            let _ = write!(omitted, " and {}", text::counted(hidden_asides, "other line"));
        }
        Digest { body, omitted: format!("{omitted} omitted{}", self.legend), hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        crate::text::merged((0..kept.len()).filter(|&at| !kept[at]).map(|at| self.span(at)))
    }
}
