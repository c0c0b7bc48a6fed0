//! CSV, with any of the usual delimiters.

use std::borrow::Cow;

use csv::{QuoteStyle, ReaderBuilder, StringRecord, Terminator, WriterBuilder};

use super::{Layout, Record, Sheet, Table, header};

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

    /// The records from this line on.
    fn records<'a>(self, lines: &[Cow<'a, str>], start: usize) -> Vec<Record<'a>> {
        let text = lines[start..].join("\n") + "\n";
        let mut reader = ReaderBuilder::new()
            .delimiter(self.delimiter)
            .quoting(self.quoting != Quoting::None)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let (mut records, mut record, mut next) = (Vec::new(), StringRecord::new(), start);
        while reader.read_record(&mut record).unwrap_or(false) {
            // The reader skips empty lines before a record, so it is placed by where it ends.
            let end = start + reader.position().line() as usize - 1;
            let height = 1 + record.as_slice().matches('\n').count();
            let first = end.saturating_sub(height).max(next);
            // A copy of every cell would take several times the input's size.
            records.push(if first + 1 == end && !lines[first].contains('"') {
                Record::of(lines, first, |line| line.split(char::from(self.delimiter)).collect())
            } else {
                let cells = record.iter().map(|cell| Cow::Owned(cell.to_owned())).collect();
                Record { lines: first..end, cells }
            });
            next = end;
        }
        records
    }
}

/// The table whose header is this line.
pub fn read<'a>(lines: &[Cow<'a, str>], start: usize) -> Option<Sheet<'a>> {
    let count = |delimiter: u8| lines[start].bytes().filter(|&byte| byte == delimiter).count();
    let (delimiter, _) =
        DELIMITERS.into_iter().rev().max_by_key(|&(delimiter, _)| count(delimiter))?;
    let unquoted: Vec<_> = lines[start]
        .split(char::from(delimiter))
        .map(|name| name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name))
        .collect();
    // Some exports put a space after each comma, but so do code and prose.
    let is_spaced = delimiter != b'\t' && unquoted.iter().skip(1).all(|name| name.starts_with(' '));
    let is_terse = |name: &&str| (1..=3).contains(&name.split_whitespace().count());
    if is_spaced && !unquoted.iter().all(is_terse) || !header::are_names(&unquoted) {
        return None;
    }
    let is_quoted = |line: &Cow<str>| {
        line.split(char::from(delimiter)).all(|cell| cell.starts_with('"') || cell.ends_with('"'))
    };
    let quoting = match lines[start].contains('"') {
        false if delimiter == b'\t' => Quoting::None,
        true if is_quoted(&lines[start]) && lines.get(start + 1).is_some_and(is_quoted) => {
            Quoting::All
        }
        true if is_quoted(&lines[start]) => Quoting::Text,
        _ => Quoting::WhereNeeded,
    };
    let dialect = Dialect { delimiter, quoting };
    // Tabs with spaces before them only align the columns, as helm's do.
    let is_padded = quoting == Quoting::None && lines[start].contains(" \t");
    let unpadded = |record: Record<'a>| match is_padded {
        true => {
            Record::of(lines, record.lines.start, |line| line.split('\t').map(str::trim).collect())
        }
        false => record,
    };
    let mut records = dialect.records(lines, start).into_iter().map(unpadded);
    let header = records.next()?;
    let is_filled = |row: &Record| row.cells.iter().any(|cell| !cell.is_empty());
    let rows =
        records.filter(|row| row.cells.len() == header.cells.len() && is_filled(row)).collect();
    let layout = if is_padded { Layout::Aligned } else { Layout::Delimited(dialect) };
    Some(Sheet { layout, tables: vec![Table { header, rows }] })
}
