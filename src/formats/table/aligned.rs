//! Columns that only padding sets apart. A value belongs to the name that it stands under.

use std::borrow::Cow;
use std::ops::Range;

use super::{Layout, Record, Sheet, Table, header};

/// The rows that the columns' edges are taken from.
const SURVEYED_ROWS: usize = 200;
const WIDEST_HEADER: usize = 4096;

/// A run of characters without a space.
#[derive(Clone)]
struct Word {
    /// Where it stands, in characters: tools pad by those.
    place: Range<usize>,
    bytes: Range<usize>,
}

impl Word {
    fn extend(&mut self, last: &Self) {
        (self.place.end, self.bytes.end) = (last.place.end, last.bytes.end);
    }

    fn lines_up_with(&self, other: &Self) -> bool {
        self.place.start == other.place.start || self.place.end == other.place.end
    }

    fn covers(&self, place: usize) -> bool {
        self.place.contains(&place)
    }
}

fn words(line: &str) -> impl Iterator<Item = Word> {
    let (mut place, mut byte) = (0, 0);
    line.split(' ').filter_map(move |word| {
        let found =
            Word { place: place..place + word.chars().count(), bytes: byte..byte + word.len() };
        (place, byte) = (found.place.end + 1, found.bytes.end + 1);
        (!word.is_empty()).then_some(found)
    })
}

struct Column {
    name: Word,
    /// The place of the space that ends it; the last column has no end.
    end: usize,
}

/// The tables whose first header is this line. A further one starts after an empty line or a title.
pub fn read<'a>(lines: &[Cow<'a, str>], start: usize) -> Option<Sheet<'a>> {
    if !is_header(lines, start) {
        return None;
    }
    let follows_break = |at: usize| {
        let above = lines[at - 1].trim();
        above.is_empty()
            || !above.contains("  ")
                && !header::is_rule(above)
                && !lines[at].contains(char::is_numeric)
    };
    let starts_table =
        |&at: &usize| follows_break(at) && is_header(lines, at) && is_titled(&lines[at]);
    let (mut tables, mut start) = (Vec::new(), start);
    while start < lines.len() {
        let end = (start + 1..lines.len()).find(starts_table).unwrap_or(lines.len());
        match table(&lines[..end], start) {
            None if tables.is_empty() => return None,
            table => tables.extend(table),
        }
        start = end;
    }
    Some(Sheet { layout: Layout::Aligned, tables })
}

fn is_ruled(lines: &[Cow<str>], at: usize) -> bool {
    lines.get(at + 1).is_some_and(|next| header::is_rule(next))
}

fn is_header(lines: &[Cow<str>], at: usize) -> bool {
    let line = lines[at].trim();
    line.len() <= WIDEST_HEADER
        && (line.contains("  ") || is_ruled(lines, at))
        && !line.contains(['\t', ',', '`'])
        && !line.trim_start_matches('|').contains('|')
        && header::are_names(&line.split(' ').collect::<Vec<_>>())
}

/// Whether each name starts with a capital, as a row of values rarely does.
fn is_titled(line: &str) -> bool {
    line.split("  ")
        .all(|name| !name.trim().starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit()))
}

fn table<'a>(lines: &[Cow<'a, str>], start: usize) -> Option<Table<'a>> {
    let body = || {
        (start + 1..lines.len())
            .filter(|&at| !lines[at].trim().is_empty() && !header::is_rule(&lines[at]))
    };
    let survey = |at: usize| {
        words(&lines[at]).take_while(|word| word.place.start <= WIDEST_HEADER).collect()
    };
    let surveyed: Vec<Vec<Word>> = body().take(SURVEYED_ROWS).map(survey).collect();
    let columns = columns(&lines[start], &surveyed);
    let record = |at: usize, cells: &[Option<Word>]| {
        Record::of(lines, at, |line| {
            let bytes = cells.iter().map(|cell| cell.as_ref().map_or(0..0, |it| it.bytes.clone()));
            bytes.map(|bytes| &line[bytes]).collect()
        })
    };
    let names: Vec<_> = columns.iter().map(|column| Some(column.name.clone())).collect();
    let header = record(start, &names);

    let (mut rows, mut misfits, mut above) = (Vec::new(), Vec::new(), names.clone());
    let mut neat = 0;
    for at in body() {
        let Some(cells) = cut(&lines[at], &columns) else {
            misfits.push(at);
            continue;
        };
        // The last column is often indented or free text.
        let is_neat = (0..columns.len() - 1).all(|column| {
            let others = || [&names[column], &above[column]].into_iter().flatten();
            cells[column]
                .as_ref()
                .is_none_or(|cell| others().any(|other| cell.lines_up_with(other)))
        });
        // A gap in a row that does not line up may be where a wide value pushed the rest along.
        let filled = cells.iter().flatten().count();
        if filled == cells.len() || is_neat && filled >= 2 {
            neat += usize::from(is_neat);
            rows.push(record(at, &cells));
            above = cells;
        } else {
            misfits.push(at);
        }
    }
    if neat * 3 <= rows.len() + misfits.len() || !is_convincing(lines, &header, &rows) {
        return None;
    }
    // Where every cell is one word, a row that is pushed out of line can be read by counting.
    let is_plain = |row: &&Record| {
        row.cells.split_last().is_some_and(|(_, cells)| {
            cells.iter().all(|cell| !cell.is_empty() && !cell.contains(' '))
        })
    };
    if rows.iter().filter(is_plain).count() == rows.len() {
        rows.extend(
            misfits
                .into_iter()
                .filter_map(|at| Some(record(at, &count_off(&lines[at], columns.len())?))),
        );
        rows.sort_by_key(|row| row.lines.start);
    }
    Some(Table { header, rows })
}

/// Any two words may line up by chance, so there have to be a rule, capitals or numbers too.
fn is_convincing(lines: &[Cow<str>], header: &Record, rows: &[Record]) -> bool {
    let (at, width) = (header.lines.start, header.cells.len());
    let is_numeric = |column: usize| {
        let numbers =
            rows.iter().filter(|row| row.cells[column].starts_with(|c: char| c.is_ascii_digit()));
        numbers.count() * 2 > rows.len()
    };
    width >= 2
        && (is_ruled(lines, at) || !lines[at].contains(char::is_lowercase) && is_worded(header))
        || width >= 3 && is_worded(header) && (is_titled(&lines[at]) || (0..width).any(is_numeric))
}

/// Whether no name is a number or a path, as in the first row of a table with no header.
fn is_worded(header: &Record) -> bool {
    header.cells.iter().all(|name| {
        name.contains(char::is_alphabetic) && !name.starts_with(['/', '.']) || name.len() <= 1
    })
}

/// The columns that the header's words make over these rows.
fn columns(header: &str, rows: &[Vec<Word>]) -> Vec<Column> {
    let mut ink = vec![0; header.len() + 1];
    for word in rows.iter().flatten() {
        ink.iter_mut().take(word.place.end).skip(word.place.start).for_each(|count| *count += 1);
    }
    let clearest = |gap: Range<usize>| gap.rev().min_by_key(|&place| ink[place]);
    let is_inked = |places: Range<usize>| ink[places].iter().any(|&count| count > 0);
    let mut columns: Vec<Column> = Vec::new();
    for name in words(header) {
        let Some(last) = columns.last_mut() else {
            // Row labels may stand to the left of the first name.
            if let Some(end) = clearest(0..name.place.start)
                .filter(|&end| ink[end] == 0 && ink[0] * 2 > rows.len())
            {
                columns.push(Column { name: Word { place: 0..0, bytes: 0..0 }, end });
            }
            columns.push(Column { name, end: usize::MAX });
            continue;
        };
        let gap = last.name.place.end..name.place.start;
        // One space may as well be inside a name: `Mounted on`, `NOMINATED NODE`.
        let is_apart = gap.len() > 1 || {
            let under = |row: &&Vec<Word>| {
                let near = &row[row.partition_point(|word| word.place.end <= gap.start)..];
                let mut near = near.iter().take_while(|word| word.place.start < name.place.end);
                near.any(|word| !word.covers(gap.start) && word.lines_up_with(&name))
            };
            rows.iter().filter(under).count() > ink[gap.start] && is_inked(last.name.place.clone())
        };
        match clearest(gap).filter(|_| is_apart) {
            Some(end) => {
                last.end = end;
                columns.push(Column { name, end: usize::MAX });
            }
            None => last.name.extend(&name),
        }
    }
    columns
}

/// What stands in each column, unless a word runs from one into the next.
fn cut(line: &str, columns: &[Column]) -> Option<Vec<Option<Word>>> {
    let mut cells: Vec<Option<Word>> = vec![None; columns.len()];
    let mut column = 0;
    for word in words(line) {
        while word.place.start > columns[column].end {
            column += 1;
        }
        if word.covers(columns[column].end) {
            return None;
        }
        cells[column].get_or_insert_with(|| word.clone()).extend(&word);
    }
    Some(cells)
}

/// One word for each column, and the rest for the last.
fn count_off(line: &str, width: usize) -> Option<Vec<Option<Word>>> {
    let mut words = words(line);
    let mut cells: Vec<_> = words.by_ref().take(width).map(Some).collect();
    let last = cells.get_mut(width - 1)?.as_mut()?;
    words.for_each(|word| last.extend(&word));
    // A sentence has words enough too, but no padding.
    line.trim().contains("  ").then_some(cells)
}
