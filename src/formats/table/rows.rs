//! A text's tables as `retrieve --sql` sees them: every row, however many cells it has.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::Result;

use super::{FEWEST_ROWS, Layout, ROWS_PER_ASIDE, Record, Sheet, Source, delimited, header};
use crate::judge::records::{Field, Row};
use crate::text;

pub struct Rows<'a> {
    source: Source<'a>,
    sheet: Sheet,
}

/// Takes a header, and the lines and the cells of a row under it.
type EachRow<'a> = &'a mut dyn FnMut(Record, Range<usize>, &[&str]);

impl<'a> Rows<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let source = Source::new(text);
        if let Some(sheet) = Sheet::read(source.lines()) {
            return Some(Self { source, sheet });
        }
        // With many ragged rows, it is a table if its first line is a header and nearly all the
        // others have the delimiter.
        let sheet = delimited::read(source.lines(), 0)?;
        let (rows, mut count) = (Self { source, sheet }, 0);
        rows.each_row(&mut |_, lines, _| count += lines.len());
        let lines = rows.source.lines();
        let others = lines.iter(1..lines.count).filter(|line| !line.trim().is_empty()).count();
        let is_table = rows.sheet.row_count() >= FEWEST_ROWS
            && others.saturating_sub(count) <= count / ROWS_PER_ASIDE
            && header::differs_from_rows(&rows.sheet.tables[0]);
        is_table.then_some(rows)
    }

    pub fn is_delimited(&self) -> bool {
        matches!(self.sheet.layout, Layout::Delimited(_))
    }

    pub fn has_semicolons(&self) -> bool {
        matches!(self.sheet.layout, Layout::Delimited(dialect) if dialect.delimiter == b';')
    }

    pub fn each(&self, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut result = Ok(());
        self.each_row(&mut |header, lines, cells| {
            if result.is_err() {
                return;
            }
            let fields = header.cells().enumerate().map(|(at, name)| {
                let value = cells.get(at).map(|cell| cell.trim()).filter(|cell| !cell.is_empty());
                Field { name: name.trim().into(), value: value.map(Cow::Borrowed) }
            });
            let text = self.source.lines().text(lines.clone());
            result = each(&Row { line: lines.start + 1, text, fields: fields.collect() });
        });
        result
    }

    /// Tells of the rows whose cells may be in the wrong columns, and of the lines that are no rows.
    pub fn notes(&self) -> Vec<String> {
        let lines = self.source.lines();
        let (mut long, mut others) = (Vec::new(), Vec::new());
        let first_header = self.sheet.tables[0].header().lines();
        let mut next = first_header.end;
        let mut pass = |passed: Range<usize>, header: Range<usize>| {
            let says_more = |&at: &usize| {
                lines.at(at).contains(char::is_alphanumeric)
                    && lines.at(at) != lines.at(header.start)
            };
            others.extend(passed.filter(says_more));
        };
        self.each_row(&mut |header, row, cells| {
            if cells.iter().skip(header.cells().count()).any(|cell| !cell.trim().is_empty()) {
                long.push(row.start);
            }
            pass(std::mem::replace(&mut next, row.end)..row.start, header.lines());
        });
        pass(next..lines.count, first_header);
        let tell = |what: &str, noun: &str, lines: &[usize]| {
            let first = lines.first()? + 1;
            Some(format!("{what}: {}, from line {first}", text::counted(lines.len(), noun)))
        };
        let long = tell("with more cells than the header, so perhaps shifted", "row", &long);
        long.into_iter().chain(tell("left out as no rows", "line", &others)).collect()
    }

    fn each_row(&self, each: EachRow) {
        for table in &self.sheet.tables {
            let header = table.header();
            let Layout::Delimited(dialect) = self.sheet.layout else {
                table
                    .rows()
                    .for_each(|row| each(header, row.lines(), &Vec::from_iter(row.cells())));
                continue;
            };
            // The table itself holds only the rows that are as wide as its header.
            dialect.records(self.source.lines(), header.lines().end, &mut |lines, cells| {
                let is_header = header.cells().eq(cells.iter().copied());
                if cells.len() > 1 && !is_header && cells.iter().any(|cell| !cell.is_empty()) {
                    each(header, lines, cells);
                }
            });
        }
    }
}
