//! Tables: CSV and its kin, aligned columns, and columns between borders.

mod aligned;
mod bordered;
mod delimited;
mod draft;
mod form;
mod header;
mod rows;
mod sheet;

use std::borrow::Cow;

use super::{Document, Lossless, Parsed, Refusal, Sample, lines, query_allowance};
use crate::judge::records::Signal;
use crate::select::{Draft, Focus};
use crate::text::{self, Slice};
pub use form::expand;
pub use rows::Rows;
use sheet::{Lines, Record, Sheet, Source, Table};

/// The header is among this many opening lines; `top` prints seven before its own.
const TITLE_LINES: usize = 12;
/// The lines that the sniffer tries to read as a table.
const TRIAL_LINES: usize = 64;
const TRIAL_BYTES: usize = 256 << 10;
const FEWEST_ROWS: usize = 3;
/// Besides titles and rules, there may be one other line to this many rows.
const ROWS_PER_ASIDE: usize = 5;

/// Reads the tables whose first header is the given line.
type Reader = fn(Lines, usize) -> Option<Sheet>;
const READERS: [Reader; 3] = [bordered::read, delimited::read, aligned::read];

/// How the input sets its cells apart.
#[derive(Clone, Copy)]
enum Layout {
    Aligned,
    Bordered(bordered::Border),
    Delimited(delimited::Dialect),
}

impl Sheet {
    fn read(lines: Lines) -> Option<Self> {
        // A table's offsets take four bytes.
        u32::try_from(lines.bytes(0..lines.count).end).ok()?;
        let starts = 0..lines.count.min(TITLE_LINES);
        // A short trial spares reading a long text once for each of its opening lines.
        let mut tries = starts.flat_map(|at| READERS.map(|read| (read, at)));
        tries.find_map(|(read, at)| {
            opens(read, lines, at).then(|| read(lines, at))?.filter(|sheet| sheet.explains(lines))
        })
    }

    fn row_count(&self) -> usize {
        self.tables.iter().map(Table::row_count).sum()
    }

    /// Whether the text is these tables and little else.
    fn explains(&self, lines: Lines) -> bool {
        let (first, rows) = (&self.tables[0], self.row_count());
        let worded = |at| lines.iter(at).filter(|it| it.contains(char::is_alphanumeric)).count();
        let (mut next, mut asides) = (first.header().lines().start, 0);
        for record in
            self.tables.iter().flat_map(|it| std::iter::once(it.header()).chain(it.rows()))
        {
            asides += worded(next..record.lines().start);
            next = record.lines().end;
        }
        asides += worded(next..lines.count);
        rows >= FEWEST_ROWS
            && asides <= 1 + rows / ROWS_PER_ASIDE
            && header::differs_from_rows(first)
    }
}

/// Whether a table seems to start at this line.
fn opens(read: Reader, lines: Lines, at: usize) -> bool {
    read(lines.first(TRIAL_LINES), at).is_some_and(|sheet| sheet.row_count() >= FEWEST_ROWS)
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
    sheet: Sheet,
    source: Source<'a>,
}

pub fn recognises(sample: &Sample) -> bool {
    // The sample's own lines will not do: they are cut short, and a wide row would lose cells.
    let opening = sample.text.span(..TRIAL_BYTES);
    let end = text::lines(opening).nth(TRIAL_LINES).map_or(opening.len(), |(_, end)| end);
    let source = Source::new(opening.span(..end));
    let lines = source.lines();
    is_vertical(lines.at(0))
        || (0..lines.count.min(TITLE_LINES))
            .any(|at| READERS.iter().any(|&read| opens(read, lines, at)))
}

/// Whether this line opens rows that have a line for each cell, as after psql's `\x` or mysql's
/// `\G`. They are only recognised, so that no other format folds them as repeats.
fn is_vertical(line: &str) -> bool {
    line.starts_with("-[ RECORD 1 ]") || line.trim_end().trim_matches('*') == " 1. row "
}

pub fn parse(text: &str) -> Parsed<'_> {
    let source = Source::new(text);
    if is_vertical(source.lines().at(0)) {
        return Err(Refusal::Whole);
    }
    let sheet = Sheet::read(source.lines()).ok_or(Refusal::Mismatch)?;
    Ok(Box::new(Tables { sheet, source }))
}

impl Document for Tables<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let lines = self.source.lines();
        lines::verified(form::write(&self.sheet, lines)?, lines.iter(0..lines.count), expand)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        query_allowance(focus).or_else(|| {
            let [table] = &self.sheet.tables[..] else { return None };
            let records = table.records();
            let signal = records.signal().or_else(|| records.crowd().map(|_| Signal::Crowd))?;
            signal.holds_for(table.row_count()).then(|| signal.allowance())
        })
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(draft::Rows::new(&self.sheet, self.source.lines(), focus, lines_before))
    }
}
