//! CSV, with any of the usual delimiters.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

use csv::{QuoteStyle, ReaderBuilder, StringRecord, Terminator, WriterBuilder};

use super::{Layout, Lines, Sheet, Table, header};

pub const DELIMITERS: [(u8, &str); 4] =
    [(b'\t', "tabs"), (b',', "commas"), (b';', "semicolons"), (b'|', "bars")];

/// Which cells the input puts in quotes.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    WhereNeeded,
    All,
    Text,
    /// Quotes are ordinary characters, as in most TSV.
    None,
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub quoting: Quoting,
}

impl Dialect {
    pub fn line(self, cells: &[Cow<str>]) -> Option<String> {
        let style = match self.quoting {
            Quoting::WhereNeeded => QuoteStyle::Necessary,
            Quoting::All => QuoteStyle::Always,
            Quoting::Text => QuoteStyle::NonNumeric,
            Quoting::None => QuoteStyle::Never,
        };
        let mut builder = WriterBuilder::new();
        builder.delimiter(self.delimiter).quote_style(style).buffer_capacity(256);
        let mut writer = builder.from_writer(Vec::new());
        writer.write_record(cells.iter().map(|cell| cell.as_bytes())).ok()?;
        let mut line = writer.into_inner().ok()?;
        line.pop();
        String::from_utf8(line).ok()
    }

    /// Gives the lines and the cells of each record from line `start` on. A quoted cell keeps the
    /// line ends inside it as they are.
    pub fn records(
        self,
        lines: Lines,
        start: usize,
        each: &mut dyn FnMut(Range<usize>, &mut [&str]),
    ) {
        let text = lines.whole(start..lines.count);
        let ending = if text.ends_with('\n') { "" } else { "\n" };
        let mut reader = ReaderBuilder::new()
            .delimiter(self.delimiter)
            .quoting(self.quoting != Quoting::None)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes().chain(ending.as_bytes()));
        let (mut record, mut next) = (StringRecord::new(), start);
        while reader.read_record(&mut record).unwrap_or(false) {
            // The reader skips empty lines before a record, so it is placed by where it ends.
            let end = start + reader.position().line() as usize - 1;
            let height = 1 + memchr::memchr_iter(b'\n', record.as_slice().as_bytes()).count();
            let place = end.saturating_sub(height).max(next)..end;
            next = end;
            let mut cells: Vec<&str> = record.iter().collect();
            if let Some(last) = cells.last_mut()
                && lines.whole(place.clone()).ends_with("\r\n")
            {
                *last = last.strip_suffix('\r').unwrap_or(last);
            }
            each(place, &mut cells);
        }
    }

    /// The table whose header is this line.
    fn table(self, lines: Lines, start: usize, is_padded: bool) -> Option<Table> {
        let mut table = None::<Table>;
        self.records(lines, start, &mut |place, cells| {
            if is_padded {
                cells.iter_mut().for_each(|cell| *cell = cell.trim());
            }
            match &mut table {
                None => table = Some(Table::new(place, cells)),
                Some(table) if cells.iter().any(|cell| !cell.is_empty()) => {
                    table.push(place, cells)
                }
                Some(_) => {}
            }
        });
        table
    }
}

/// The table whose header is this line.
pub fn read(lines: Lines, start: usize) -> Option<Sheet> {
    let first = lines.at(start);
    let count = |delimiter: u8| first.bytes().filter(|&byte| byte == delimiter).count();
    let (delimiter, _) =
        DELIMITERS.into_iter().rev().max_by_key(|&(delimiter, _)| count(delimiter))?;
    let unquoted: Vec<_> = first
        .split(char::from(delimiter))
        .map(|name| name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name))
        .collect();
    // Some exports put a space after each comma, but so do code and prose.
    let is_spaced = delimiter != b'\t' && unquoted.iter().skip(1).all(|name| name.starts_with(' '));
    let is_terse = |name: &&str| (1..=3).contains(&name.split_whitespace().count());
    if is_spaced && !unquoted.iter().all(is_terse) || !header::are_names(&unquoted) {
        return None;
    }
    let is_quoted = |line: &str| {
        line.split(char::from(delimiter)).all(|cell| cell.starts_with('"') || cell.ends_with('"'))
    };
    let quoting = match first.contains('"') {
        false if delimiter == b'\t' => Quoting::None,
        true if is_quoted(first) && is_quoted(lines.at(start + 1)) => Quoting::All,
        true if is_quoted(first) => Quoting::Text,
        _ => Quoting::WhereNeeded,
    };
    let dialect = Dialect { delimiter, quoting };
    // Tabs with spaces before them only align the columns, as helm's do.
    let is_padded = quoting == Quoting::None && first.contains(" \t");
    let layout = if is_padded { Layout::Aligned } else { Layout::Delimited(dialect) };
    Some(Sheet { layout, tables: vec![dialect.table(lines, start, is_padded)?] })
}
