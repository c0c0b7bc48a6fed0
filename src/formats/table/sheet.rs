//! Parsed tables, held so that a cell takes four bytes besides its text.

use std::borrow::Cow;
use std::ops::Range;

use super::Layout;
use crate::judge::records::Records;
use crate::text::{self, LineIndex, Slice};

/// Only this many columns are summarised and searched for odd values, which bounds the memory.
const JUDGED_COLUMNS: usize = 256;

/// A text without its colour codes, line by line.
pub struct Source<'a> {
    text: Cow<'a, str>,
    index: LineIndex,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = match memchr::memchr(0x1b, text.as_bytes()) {
            Some(_) => Cow::Owned(text.split_inclusive('\n').map(text::uncoloured).collect()),
            None => Cow::Borrowed(text),
        };
        Self { index: LineIndex::new(&text), text }
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines { source: self, count: self.index.count() }
    }
}

/// The opening lines of a [`Source`], or all of them.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    source: &'a Source<'a>,
    pub count: usize,
}

impl<'a> Lines<'a> {
    pub fn first(self, count: usize) -> Self {
        Self { count: self.count.min(count), ..self }
    }

    pub fn bytes(self, lines: Range<usize>) -> Range<usize> {
        self.source.index.bytes(lines)
    }

    /// These lines with their ends.
    pub fn whole(self, lines: Range<usize>) -> &'a str {
        self.source.text.span(self.bytes(lines))
    }

    /// These lines without the last one's end.
    pub fn text(self, lines: Range<usize>) -> &'a str {
        let text = self.whole(lines);
        text.strip_suffix('\n').map_or(text, |text| text.strip_suffix('\r').unwrap_or(text))
    }

    /// A line without its end. Past the last, it is empty.
    pub fn at(self, line: usize) -> &'a str {
        if line < self.count { self.text(line..line + 1) } else { "" }
    }

    pub fn iter(self, lines: Range<usize>) -> impl Iterator<Item = &'a str> {
        lines.map(move |line| self.at(line))
    }
}

/// The tables in a text, in order. Any line that none of them holds is an aside.
pub struct Sheet {
    pub layout: Layout,
    pub tables: Vec<Table>,
}

/// A header and the rows that have a cell for each of its names.
pub struct Table {
    pub width: usize,
    /// Every cell, the header's first, and where each ends.
    text: String,
    ends: Vec<u32>,
    /// The lines of the header and of each row.
    lines: Vec<Range<u32>>,
}

impl Table {
    pub fn new(lines: Range<usize>, names: &[impl AsRef<str>]) -> Self {
        let (text, ends) = (String::new(), vec![0]);
        let mut table = Self { width: names.len(), text, ends, lines: Vec::new() };
        table.push(lines, names);
        table
    }

    /// Adds a row, unless it has too few cells or too many.
    pub fn push(&mut self, lines: Range<usize>, cells: &[impl AsRef<str>]) {
        if cells.len() == self.width {
            for cell in cells {
                self.text += cell.as_ref();
                self.ends.push(self.text.len() as u32);
            }
            self.lines.push(lines.start as u32..lines.end as u32);
        }
    }

    pub fn header(&self) -> Record<'_> {
        Record { table: self, at: 0 }
    }

    pub fn row(&self, row: usize) -> Record<'_> {
        Record { table: self, at: row + 1 }
    }

    pub fn row_count(&self) -> usize {
        self.lines.len() - 1
    }

    pub fn rows(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        (0..self.row_count()).map(|row| self.row(row))
    }

    pub fn records(&self) -> Records<'_> {
        let names = self.header().cells().take(JUDGED_COLUMNS).map(|name| name.trim().to_owned());
        Records::new(names.collect(), self.row_count(), |row, at| {
            Some(self.row(row).cell(at).trim())
        })
    }
}

/// A header or a row.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    table: &'a Table,
    at: usize,
}

impl<'a> Record<'a> {
    pub fn lines(self) -> Range<usize> {
        let lines = &self.table.lines[self.at];
        lines.start as usize..lines.end as usize
    }

    pub fn cell(self, column: usize) -> &'a str {
        let (ends, at) = (&self.table.ends, self.at * self.table.width + column);
        self.table.text.span(ends[at] as usize..ends[at + 1] as usize)
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.table.width).map(move |column| self.cell(column))
    }
}
