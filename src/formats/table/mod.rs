//! Tables: CSV and its kin, aligned columns, and columns between borders.

mod aligned;
mod bordered;
mod delimited;
mod draft;
mod form;
mod header;

use std::borrow::Cow;
use std::ops::Range;

use super::plain::QUERY_ALLOWANCE;
use super::records::{Field, Records, Row};
use super::{Document, Format, Lossless, Parsed, Refusal, Sample, lines};
use crate::select::{Draft, Focus};
use crate::text;

/// The header is among this many opening lines; `top` prints seven before its own.
const TITLE_LINES: usize = 12;
/// The lines that the sniffer tries to read as a table.
const TRIAL_LINES: usize = 64;
const TRIAL_BYTES: usize = 256 << 10;
const FEWEST_ROWS: usize = 3;
/// Besides titles and rules, there may be one other line to this many rows.
const ROWS_PER_ASIDE: usize = 5;
const LARGEST: usize = 256 << 20;

/// Reads the tables whose first header is the given line.
type Reader = for<'a> fn(&[Cow<'a, str>], usize) -> Option<Sheet<'a>>;
const READERS: [Reader; 3] = [bordered::read, delimited::read, aligned::read];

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

impl<'a> Record<'a> {
    /// The record that `cut` makes of one line. Its cells borrow from the input where they can.
    fn of(lines: &[Cow<'a, str>], at: usize, cut: impl Fn(&str) -> Vec<&str>) -> Self {
        let cells = match &lines[at] {
            Cow::Borrowed(line) => cut(line).into_iter().map(Cow::Borrowed).collect(),
            Cow::Owned(line) => cut(line).into_iter().map(|cell| cell.to_owned().into()).collect(),
        };
        Self { lines: at..at + 1, cells }
    }
}

/// A header and the rows that have a cell for each of its names.
struct Table<'a> {
    header: Record<'a>,
    rows: Vec<Record<'a>>,
}

impl Table<'_> {
    fn records(&self) -> Records<'_> {
        let names = self.header.cells.iter().map(|name| name.trim().to_owned()).collect();
        Records::new(names, self.rows.len(), |row, field| Some(self.rows[row].cells[field].trim()))
    }
}

/// The tables in a text, in order. Any line that none of them holds is an aside.
struct Sheet<'a> {
    layout: Layout,
    tables: Vec<Table<'a>>,
}

impl<'a> Sheet<'a> {
    fn read(lines: &[Cow<'a, str>]) -> Option<Self> {
        let starts = 0..lines.len().min(TITLE_LINES);
        // A short trial spares reading a long text once for each of its opening lines.
        let mut tries = starts.flat_map(|at| READERS.map(|read| (read, at)));
        tries.find_map(|(read, at)| {
            opens(read, lines, at).then(|| read(lines, at))?.filter(|sheet| sheet.explains(lines))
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

/// Whether a table seems to start at this line.
fn opens(read: Reader, lines: &[Cow<str>], at: usize) -> bool {
    let trial = read(&lines[..lines.len().min(TRIAL_LINES)], at);
    trial.is_some_and(|sheet| sheet.records().count() - sheet.tables.len() >= FEWEST_ROWS)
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
    sheet: Sheet<'a>,
    lines: Vec<Cow<'a, str>>,
}

pub fn recognises(sample: &Sample) -> bool {
    // The sample's own lines will not do: they are cut short, and a wide row would lose cells.
    let opening = &sample.text[..sample.text.floor_char_boundary(TRIAL_BYTES)];
    let lines: Vec<_> = opening.lines().take(TRIAL_LINES).map(text::strip_ansi).collect();
    lines.first().is_some_and(|first| is_vertical(first))
        || (0..lines.len().min(TITLE_LINES))
            .any(|at| READERS.iter().any(|&read| opens(read, &lines, at)))
}

/// Whether this line opens rows that have a line for each cell, as after psql's `\x` or mysql's
/// `\G`. They are only recognised, so that no other format folds them as repeats.
fn is_vertical(line: &str) -> bool {
    line.starts_with("-[ RECORD 1 ]") || line.trim_end().trim_matches('*') == " 1. row "
}

pub fn parse(text: &str) -> Parsed<'_> {
    if text.lines().next().is_some_and(is_vertical) {
        return Err(Refusal::Whole);
    }
    if text.len() > LARGEST {
        return Err(Refusal::Limit("the table is larger than 256 MB".to_owned()));
    }
    let lines = lines::read(text);
    let sheet = Sheet::read(&lines).ok_or(Refusal::Mismatch)?;
    Ok(Box::new(Tables { sheet, lines }))
}

pub use form::expand;

/// Gives the rows of the text's tables, and says whether it has any.
pub fn rows(text: &str, each: &mut dyn FnMut(&Row) -> anyhow::Result<()>) -> anyhow::Result<bool> {
    let lines = lines::read(text);
    let Some(sheet) = Sheet::read(&lines) else { return Ok(false) };
    for table in &sheet.tables {
        for row in &table.rows {
            let fields = table.header.cells.iter().zip(&row.cells).map(|(name, cell)| {
                let value = Some(cell.trim()).filter(|cell| !cell.is_empty()).map(Cow::Borrowed);
                Field { name: name.trim().into(), value, is_quoted: false }
            });
            let text = &lines[row.lines.clone()].join("\n");
            each(&Row { line: row.lines.start + 1, text, fields: fields.collect() })?;
        }
    }
    Ok(true)
}

impl Document for Tables<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let (legend, body) = form::write(&self.sheet, &self.lines)?;
        lines::verified(Lossless { form: Format::Table, legend, body }, &self.lines, expand)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        match (&focus.query, &self.sheet.tables[..]) {
            (Some(_), _) => Some(QUERY_ALLOWANCE),
            (None, [table]) => table.records().allowance(),
            (None, _) => None,
        }
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(draft::Rows::new(&self.sheet, &self.lines, focus))
    }
}
