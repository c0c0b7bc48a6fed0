//! Tables: CSV and its kin, aligned columns, and columns between borders.

mod aligned;
mod bordered;
mod delimited;
mod form;
mod header;

use std::borrow::Cow;
use std::ops::Range;

use super::plain::{Plain, QUERY_ALLOWANCE};
use super::{Document, Format, Lossless, Parsed, Refusal, Sample, lines};
use crate::select::{Draft, Focus};

/// The header is among this many opening lines; `top` prints seven before its own.
const TITLE_LINES: usize = 10;
/// The lines that the sniffer tries to read as a table.
const TRIAL_LINES: usize = 24;
const FEWEST_ROWS: usize = 3;
/// Besides titles and rules, there may be one other line to this many rows.
const ROWS_PER_ASIDE: usize = 5;
const LARGEST: usize = 256 << 20;

/// How the input sets its cells apart.
#[derive(Clone, Copy)]
enum Layout {
    Aligned,
    Bordered(bordered::Border),
    Delimited(delimited::Dialect),
}

struct Record<'a> {
    lines: Range<usize>,
    cells: Vec<Cow<'a, str>>,
}

/// A header and the rows that have a cell for each of its names.
struct Table<'a> {
    header: Record<'a>,
    rows: Vec<Record<'a>>,
}

/// The tables in a text, in order. Any line that none of them holds is an aside.
struct Sheet<'a> {
    layout: Layout,
    tables: Vec<Table<'a>>,
}

impl<'a> Sheet<'a> {
    fn read(lines: &'a [Cow<str>]) -> Option<Self> {
        let readers = [bordered::read, delimited::read, aligned::read];
        let starts = (0..lines.len()).filter(|&at| !lines[at].trim().is_empty()).take(TITLE_LINES);
        starts.flat_map(|at| readers.map(|read| (read, at))).find_map(|(read, at)| {
            // A short trial spares reading a long text once for each of its opening lines.
            let trial = &lines[..lines.len().min(at + 4 * TRIAL_LINES)];
            let sheet = |lines| read(lines, at).filter(|sheet| sheet.explains(lines));
            if trial.len() < lines.len() {
                read(trial, at).filter(|sheet| sheet.tables[0].rows.len() >= FEWEST_ROWS)?;
            }
            sheet(lines)
        })
    }

    /// Whether the text is these tables and little else.
    fn explains(&self, lines: &[Cow<str>]) -> bool {
        let first = &self.tables[0];
        let rows: usize = self.tables.iter().map(|table| table.rows.len()).sum();
        rows >= FEWEST_ROWS
            && self.asides(lines, first.header.lines.start) <= 1 + rows / ROWS_PER_ASIDE
            && header::heads(&first.header, &first.rows)
    }

    /// How many lines from this one on say something, yet are in no table.
    fn asides(&self, lines: &[Cow<str>], start: usize) -> usize {
        let telling = |lines: &[Cow<str>]| {
            lines.iter().filter(|line| line.contains(char::is_alphanumeric)).count()
        };
        let held: usize = self.records().map(|record| telling(&lines[record.lines.clone()])).sum();
        telling(&lines[start..]) - held
    }

    fn records(&self) -> impl Iterator<Item = &Record<'a>> {
        self.tables.iter().flat_map(|table| std::iter::once(&table.header).chain(&table.rows))
    }
}

impl Layout {
    /// The input's line for these cells, up to padding.
    fn line(self, cells: &[Cow<str>]) -> Option<String> {
        match self {
            Self::Aligned => Some(cells.join("  ")),
            Self::Bordered(border) => Some(border.line(cells)),
            Self::Delimited(dialect) => dialect.line(cells),
        }
    }
}

struct Tables<'a> {
    text: &'a str,
    lines: Vec<Cow<'a, str>>,
}

pub fn recognises(sample: &Sample) -> bool {
    Sheet::read(&sample.lines[..sample.lines.len().min(TRIAL_LINES)]).is_some()
}

pub fn parse(text: &str) -> Parsed<'_> {
    if text.len() > LARGEST {
        return Err(Refusal::Limit("the table is larger than 256 MB".to_owned()));
    }
    let lines = lines::read(text);
    Sheet::read(&lines).ok_or(Refusal::Mismatch)?;
    Ok(Box::new(Tables { text, lines }))
}

pub use form::expand;

impl Document for Tables<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let (legend, body) = form::write(&Sheet::read(&self.lines)?, &self.lines)?;
        lines::verified(Lossless { form: Format::Table, legend, body }, &self.lines, expand)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        focus.query.as_ref().map(|_| QUERY_ALLOWANCE)
    }

    fn draft<'a>(&'a self, focus: &Focus) -> Box<dyn Draft + 'a> {
        Box::new(Plain(self.text).lines(focus))
    }
}
