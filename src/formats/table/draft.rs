//! The draft of tables: the header, the rows that tell most, and what each column holds in all.

use std::fmt::Write;
use std::ops::Range;

use super::form::{self, Schemes};
use super::{Lines, Sheet, header};
use crate::formats::lines;
use crate::judge::records::{FEWEST, Grain};
use crate::judge::{Kinds, Standing};
use crate::select::{BY_LINES, Digest, Draft, Focus, Gaps, Merit, Need, Unit};
use crate::{text, tokens};

/// So many other lines, such as a title, a ragged row or a total, go before ordinary rows.
const FIRST_ASIDES: usize = 10;

pub struct Rows<'a> {
    sheet: &'a Sheet,
    lines: Lines<'a>,
    schemes: Schemes<'a>,
    gaps: Gaps,
    /// In the order of the input.
    parts: Vec<TablePart>,
    units: Vec<Unit>,
    asides: usize,
    alarms: Kinds,
}

/// A part names its table by index.
enum TablePart {
    Header(usize),
    /// One row, or in a large table several that follow each other.
    Rows(usize, Range<usize>),
    Summary(usize, String),
    Aside(usize),
}

impl<'a> Rows<'a> {
    pub fn new(sheet: &'a Sheet, lines: Lines<'a>, focus: &Focus, lines_before: usize) -> Self {
        let (schemes, gaps) = (form::schemes(sheet), Gaps { lines_before });
        let (parts, units, alarms) = Default::default();
        let mut draft = Self { sheet, lines, schemes, gaps, parts, units, asides: 0, alarms };
        let (grain, mut next) = (Grain::new(lines.whole(0..lines.count), focus), 0);
        for (at, table) in sheet.tables.iter().enumerate() {
            draft.offer_asides(next..table.header().lines().start);
            next = table.header().lines().end;
            let header =
                Some(draft.push(TablePart::Header(at), Unit::new(Need::Essential, Merit::Key)));
            let records = table.records();
            let picks = records.picks();
            for (index, row) in table.rows().enumerate() {
                draft.offer_asides(next..row.lines().start);
                next = row.lines().end;
                let pick = picks.get(index);
                if pick.is_some() || !draft.join(row.lines(), &grain) {
                    let unit = pick.map_or(picks.ordinary, |pick| pick.unit);
                    draft.push(TablePart::Rows(at, index..index + 1), unit.under(header));
                }
            }
            for summary in records.summaries() {
                draft.push(TablePart::Summary(at, summary.text), summary.unit.under(header));
            }
        }
        draft.offer_asides(next..lines.count);

        let mut units = std::mem::take(&mut draft.units);
        // `--keep` sees the input's own lines.
        focus.mark(&mut units, |at| lines.text(draft.span(at)));
        // A query that names a column is no reason to prefer the header to the rows.
        for (unit, part) in units.iter_mut().zip(&draft.parts) {
            if matches!(part, TablePart::Header(_)) {
                unit.relevance = unit.relevance.min(f32::MIN_POSITIVE);
            }
        }
        Self { units, ..draft }
    }

    fn offer_asides(&mut self, lines: Range<usize>) {
        for (at, line) in
            lines.clone().zip(self.lines.iter(lines)).filter(|(_, line)| has_content(line))
        {
            self.asides += 1;
            let mut unit = match self.asides <= FIRST_ASIDES {
                true => Unit::new(Need::Wanted, Merit::Sample),
                false => Unit::new(Need::Spare, Merit::Routine),
            };
            unit.merit = self.alarms.alarm(line).map_or(unit.merit, Standing::merit);
            self.push(TablePart::Aside(at), unit);
        }
    }

    /// Adds an ordinary row to those before it, if the table is large.
    fn join(&mut self, row: Range<usize>, grain: &Grain) -> bool {
        let last = self.parts.len() - 1;
        let joins = self.units[last].merit == Merit::Routine
            && grain.joins(self.lines.bytes(self.span(last).start..row.end));
        match &mut self.parts[last] {
            TablePart::Rows(_, rows) if joins => rows.end += 1,
            _ => return false,
        }
        true
    }

    fn push(&mut self, part: TablePart, unit: Unit) -> usize {
        self.parts.push(part);
        self.units.push(unit);
        self.units.len() - 1
    }

    fn span(&self, part: usize) -> Range<usize> {
        match self.parts[part] {
            TablePart::Header(table) => self.sheet.tables[table].header().lines(),
            TablePart::Rows(table, ref rows) => {
                let table = &self.sheet.tables[table];
                table.row(rows.start).lines().start..table.row(rows.end - 1).lines().end
            }
            TablePart::Summary(..) => 0..0,
            TablePart::Aside(line) => line..line + 1,
        }
    }

    fn write(&self, part: usize, body: &mut String) {
        match &self.parts[part] {
            TablePart::Header(table) => {
                body.extend((*table > 0).then_some('\n'));
                self.schemes.each[*table].write_header(body);
            }
            TablePart::Rows(table, rows) => {
                let (scheme, table) = (&self.schemes.each[*table], &self.sheet.tables[*table]);
                rows.clone().for_each(|row| scheme.write_row(table.row(row), body));
            }
            TablePart::Summary(_, summary) => body.extend([&*text::inert(summary), "]\n"]),
            TablePart::Aside(line) => lines::push_aside(body, self.lines.at(*line)),
        }
    }
}

/// Rules and empty rows are layout, like padding.
fn has_content(line: &str) -> bool {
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
        let Unit { need, merit, relevance, .. } = self.units[unit];
        let is_apart = need > Need::Spare || merit > Merit::Routine || relevance > 0.0;
        let is_row = matches!(self.parts[unit], TablePart::Rows(..));
        tokens::measure(&text) + if is_row && is_apart { Gaps::COST } else { 0 }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let (mut body, mut gap) = (String::new(), None::<Range<usize>>);
        let close = |body: &mut String, gap: &mut Option<Range<usize>>| {
            self.gaps.write(body, gap.take().unwrap_or_default(), "");
        };
        let (mut hidden, mut hidden_asides, mut summed) = (0, 0, None);
        for (at, part) in self.parts.iter().enumerate() {
            match part {
                TablePart::Summary(table, _) if kept[at] => {
                    close(&mut body, &mut gap);
                    if summed.replace(*table) == Some(*table) {
                        // A table's summaries share a line.
                        body.replace_range(body.len() - "]\n".len().., "; ");
                    } else {
                        let count = self.sheet.tables[*table].row_count();
                        let _ = write!(body, "[in all {}: ", text::counted(count, "row"));
                    }
                    self.write(at, &mut body);
                }
                TablePart::Summary(..) => {}
                _ if kept[at] => {
                    close(&mut body, &mut gap);
                    self.write(at, &mut body);
                }
                _ => {
                    hidden += if let TablePart::Rows(_, rows) = part { rows.len() } else { 0 };
                    hidden_asides += usize::from(matches!(part, TablePart::Aside(_)));
                    let span = self.span(at);
                    gap = Some(gap.map_or(span.start, |gap| gap.start)..span.end);
                }
            }
        }
        close(&mut body, &mut gap);
        let mut omitted = format!("{hidden} of {}", text::counted(self.sheet.row_count(), "row"));
        if hidden_asides > 0 {
            let _ = write!(omitted, " and {}", text::counted(hidden_asides, "other line"));
        }
        let Schemes { split, usual, .. } = self.schemes;
        let by_sql = "--grep RE | --lines A-B | --sql 'SELECT … FROM rows'";
        let hint = if hidden >= FEWEST { by_sql } else { BY_LINES };
        Digest { body, omitted: format!("{omitted} omitted{split}{usual}"), hint }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        text::merged((0..kept.len()).filter(|&at| !kept[at]).map(|at| self.span(at)))
    }
}
