//! Columns that only padding sets apart. A value belongs to the name that it stands under.

use std::borrow::Cow;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{Layout, Lines, Sheet, Table, header};
use crate::judge::records;
use crate::text::Slice;

/// The rows on which the rulers are compared.
const SURVEYED_ROWS: usize = 200;
const WIDEST_HEADER: usize = 4096;
/// A first cell may be this much wider than its column, and its row still be read by place.
const MOST_OVERFLOW: usize = 12;
/// Text that was copied from a web page is padded with no-break spaces.
const SPACES: [char; 2] = [' ', '\u{a0}'];

/// How wide a program takes a word to be when it pads it.
type Ruler = fn(&str) -> usize;
/// By its characters, by a terminal's columns, by those of an East Asian one, or by its bytes.
const RULERS: [Ruler; 4] = [|word| word.chars().count(), str::width, str::width_cjk, str::len];

/// A run of characters without a space.
#[derive(Clone)]
struct Word {
    /// Where it stands, by some [`Ruler`].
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

fn words(line: &str, width: Ruler) -> impl Iterator<Item = Word> {
    let (mut place, mut byte) = (0, 0);
    line.split_inclusive(SPACES).filter_map(move |spaced| {
        let word = spaced.strip_suffix(SPACES).unwrap_or(spaced);
        let found = Word { place: place..place + width(word), bytes: byte..byte + word.len() };
        (place, byte) = (found.place.end + 1, byte + spaced.len());
        (!word.is_empty()).then_some(found)
    })
}

/// The line with ordinary spaces, and none at its ends.
fn spaced(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    if line.contains(SPACES[1]) { line.replace(SPACES[1], " ").into() } else { line.into() }
}

struct Column {
    name: Word,
    /// The place of the space that ends it; the last column has no end.
    end: usize,
}

/// The tables whose first header is this line. A further one starts after an empty line or a title.
pub fn read(lines: Lines, start: usize) -> Option<Sheet> {
    if !is_header(lines, start) {
        return None;
    }
    let follows_break = |at: usize| {
        let above = spaced(lines.at(at - 1));
        above.is_empty()
            || !above.contains("  ")
                && !header::is_rule(&above)
                && !lines.at(at).contains(char::is_numeric)
    };
    let starts_table =
        |&at: &usize| follows_break(at) && is_header(lines, at) && is_titled(lines.at(at));
    let (mut tables, mut start) = (Vec::new(), start);
    while start < lines.count {
        let end = (start + 1..lines.count).find(starts_table).unwrap_or(lines.count);
        match table(lines.first(end), start) {
            None if tables.is_empty() => return None,
            table => tables.extend(table),
        }
        start = end;
    }
    Some(Sheet { layout: Layout::Aligned, tables })
}

fn is_ruled(lines: Lines, at: usize) -> bool {
    header::is_rule(lines.at(at + 1))
}

fn is_header(lines: Lines, at: usize) -> bool {
    let line = spaced(lines.at(at));
    line.len() <= WIDEST_HEADER
        && (line.contains("  ") || is_ruled(lines, at))
        && !line.contains(['\t', ',', '`'])
        && !line.trim_start_matches('|').contains('|')
        && header::are_names(&line.split(' ').collect::<Vec<_>>())
}

/// Whether each name starts with a capital, as a row of values rarely does.
fn is_titled(line: &str) -> bool {
    spaced(line)
        .split("  ")
        .all(|name| !name.trim().starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit()))
}

/// The table from this header to the last line, read with the ruler that lines most rows up.
fn table(lines: Lines, start: usize) -> Option<Table> {
    let mut ruler = RULERS[0];
    if !lines.whole(start..lines.count).is_ascii() {
        let surveyed = lines.first(start + SURVEYED_ROWS);
        let neatness = |&ruler: &Ruler| read_by(surveyed, start, ruler).map_or(0, |it| it.neatness);
        ruler = RULERS.into_iter().rev().max_by_key(neatness)?;
    }
    Some(read_by(lines, start, ruler)?.table)
}

struct Reading {
    table: Table,
    /// How many cells line up with their names.
    neatness: usize,
}

fn read_by(lines: Lines, start: usize, ruler: Ruler) -> Option<Reading> {
    let is_row = |&at: &usize| !lines.at(at).trim().is_empty() && !header::is_rule(lines.at(at));
    let body = || (start + 1..lines.count).filter(is_row);
    let survey = |at: usize| {
        words(lines.at(at), ruler).take_while(|word| word.place.start <= WIDEST_HEADER).collect()
    };
    let row_count = body().count();
    // The edges are taken from rows all through the table, as later values may be wider.
    let mut wanted = records::sample(row_count).peekable();
    let spread =
        body().enumerate().filter(|(row, _)| wanted.next_if_eq(row).is_some()).map(|it| it.1);
    let surveyed: Vec<Vec<Word>> = spread.map(survey).collect();
    let columns = columns(words(lines.at(start), ruler).collect(), &surveyed);
    // Short lines under a wide header are no rows, and their empty cells would outgrow the input.
    if columns.is_empty() || columns.len() * row_count > lines.bytes(start..lines.count).len() {
        return None;
    }
    let texts = |at: usize, cells: &[Option<Word>]| -> Vec<&str> {
        let bytes = cells.iter().map(|cell| cell.as_ref().map_or(0..0, |it| it.bytes.clone()));
        bytes.map(|bytes| lines.at(at).span(bytes)).collect()
    };
    let names: Vec<_> = columns.iter().map(|column| Some(column.name.clone())).collect();
    let empty = || Table::new(start..start + 1, &texts(start, &names));

    let (mut table, mut above) = (empty(), names.clone());
    let (mut total, mut neat, mut neatness) = (0, 0, 0);
    let is_sparse = has_gaps(&surveyed, &columns);
    for at in body() {
        total += 1;
        // The last column is often indented or free text.
        let is_neat = |cells: &Vec<Option<Word>>| {
            (0..columns.len() - 1).all(|column| {
                let others = || [&names[column], &above[column]].into_iter().flatten();
                cells[column]
                    .as_ref()
                    .is_none_or(|cell| others().any(|other| cell.lines_up_with(other)))
            })
        };
        let as_it_stands = cut(words(lines.at(at), ruler), &columns);
        let pulled = (1..=MOST_OVERFLOW).filter_map(|excess| {
            let cells = cut(pulled_back(words(lines.at(at), ruler), excess)?, &columns)?;
            // One cell may line up by chance.
            (cells.iter().flatten().count() > 2).then_some(cells)
        });
        let cells = match as_it_stands {
            Some(cells) if is_neat(&cells) => Some(cells),
            other => pulled.into_iter().find(is_neat).or(other),
        };
        let Some(cells) = cells else { continue };
        let is_neat = is_neat(&cells);
        // A gap in a row that does not line up may be where a wide value pushed the rest along.
        let filled = cells.iter().flatten().count();
        let is_lone_name =
            is_sparse && cells[0].is_some() && !lines.at(at).trim_end().ends_with(':');
        if filled == cells.len() || is_neat && (filled >= 2 || is_lone_name) {
            neat += usize::from(is_neat);
            let pairs = cells
                .iter()
                .zip(&columns)
                .filter_map(|(cell, it)| Some((cell.as_ref()?, &it.name)));
            neatness += pairs.filter(|(cell, name)| cell.lines_up_with(name)).count();
            table.push(at..at + 1, &texts(at, &cells));
            above = cells;
        }
    }
    if neat * 3 <= total || !is_convincing(lines, &table) {
        return None;
    }
    // Where every cell is one word, a row that is pushed out of line can be read by counting.
    let is_word = |cell: &str| !cell.is_empty() && !cell.contains(SPACES);
    if total > table.row_count()
        && table.rows().all(|row| row.cells().take(table.width - 1).all(is_word))
    {
        let (mut all, mut rows) = (empty(), table.rows().peekable());
        for at in body() {
            let cells = match rows.next_if(|row| row.lines().start == at) {
                Some(row) => row.cells().collect(),
                None => texts(at, &count_off(lines.at(at), table.width).unwrap_or_default()),
            };
            all.push(at..at + 1, &cells);
        }
        return Some(Reading { table: all, neatness });
    }
    Some(Reading { table, neatness })
}

/// The words where they would stand if the first had not overflowed and pushed the rest along.
fn pulled_back(
    mut words: impl Iterator<Item = Word>,
    excess: usize,
) -> Option<impl Iterator<Item = Word>> {
    let mut first = words.next().filter(|first| first.place.len() > excess)?;
    first.place.end -= excess;
    let rest = words.map(move |Word { place, bytes }| Word {
        place: place.start - excess..place.end - excess,
        bytes,
    });
    Some(std::iter::once(first).chain(rest))
}

/// Whether many rows have empty cells beside full ones. A line with only a first cell is then a
/// row too, where in a full table it would be a title.
fn has_gaps(rows: &[Vec<Word>], columns: &[Column]) -> bool {
    let cells = rows.iter().filter_map(|row| cut(row.iter().cloned(), columns));
    let gapped = cells.filter(|cells| (2..cells.len()).contains(&cells.iter().flatten().count()));
    gapped.count() * 4 > rows.len()
}

/// Any two words may line up by chance, so there have to be a rule, capitals or numbers too.
fn is_convincing(lines: Lines, table: &Table) -> bool {
    let (at, width) = (table.header().lines().start, table.width);
    let is_numeric = |column: usize| {
        let filled = table.rows().map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
        let numbers = filled.clone().filter(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        numbers.count() * 2 > filled.count().max(table.row_count() / 2)
    };
    // A number or a path is no name, but the first row of a table with no header.
    let is_worded = (table.header().cells()).all(|name| {
        header::has_letter(name) && !name.starts_with(['/', '.']) || name.chars().count() <= 1
    });
    width >= 2 && (is_ruled(lines, at) || !lines.at(at).contains(char::is_lowercase) && is_worded)
        || width >= 3 && is_worded && (is_titled(lines.at(at)) || (0..width).any(is_numeric))
}

/// The columns that the header's words make over these rows.
fn columns(header: Vec<Word>, rows: &[Vec<Word>]) -> Vec<Column> {
    // For each place, the rows that have something there.
    let mut used = vec![0; header.last().map_or(0, |last| last.place.end) + 1];
    // A row that was pushed out of line would fill the gaps between the others' cells.
    let stands_under_a_name = |word: &&Word| {
        let name = header.get(header.partition_point(|name| name.place.end <= word.place.start));
        name.is_some_and(|name| name.lines_up_with(word))
    };
    // One word may stand so by chance.
    let is_in_line = |row: &&Vec<Word>| row.iter().skip(1).filter(stands_under_a_name).count() > 1;
    let are_most_in_line = rows.iter().filter(is_in_line).count() * 2 > rows.len();
    for word in rows.iter().filter(|row| !are_most_in_line || is_in_line(row)).flatten() {
        used.iter_mut().take(word.place.end).skip(word.place.start).for_each(|count| *count += 1);
    }
    let clearest = |gap: Range<usize>| gap.rev().min_by_key(|&place| used[place]);
    let mut columns: Vec<Column> = Vec::new();
    for phrase in header.chunk_by(|word, next| word.place.end + 1 == next.place.start) {
        let phrase_end = phrase[phrase.len() - 1].place.end;
        for name in phrase.iter().cloned() {
            let Some(last) = columns.last_mut() else {
                // Row labels may stand to the left of the first name.
                let end = clearest(0..name.place.start);
                let end = end.filter(|&end| used[end] == 0 && used[0] * 2 > rows.len());
                columns
                    .extend(end.map(|end| Column { name: Word { place: 0..0, bytes: 0..0 }, end }));
                columns.push(Column { name, end: usize::MAX });
                continue;
            };
            let gap = last.name.place.end..name.place.start;
            let is_apart = gap.len() > 1 || are_apart(&last.name, &name, phrase_end, rows);
            if is_apart && let Some(end) = clearest(gap) {
                last.end = end;
                columns.push(Column { name, end: usize::MAX });
            } else {
                last.name.extend(&name);
            }
        }
    }
    columns
}

/// Whether two names with one space between them head two columns, and are not one name such as
/// `Mounted on`. Each needs values of its own. Those of the second line up with it, or else stand
/// well clear of the first's, somewhere under the words that run on to `phrase_end`.
fn are_apart(left: &Word, right: &Word, phrase_end: usize, rows: &[Vec<Word>]) -> bool {
    let gap = left.place.end;
    let (mut crossing, mut lined_up, mut clear, mut has_own) = (0, 0, 0, false);
    for row in rows {
        let (before, after) = row.split_at(row.partition_point(|word| word.place.end <= gap));
        let own = before.last().filter(|word| word.place.end > left.place.start);
        has_own |= own.is_some();
        crossing += usize::from(after.first().is_some_and(|word| word.covers(gap)));
        let mut under = after.iter().take_while(|word| word.place.start < right.place.end);
        lined_up += usize::from(under.any(|word| !word.covers(gap) && word.lines_up_with(right)));
        let is_clear = |(own, next): (&Word, &Word)| {
            (own.place.end + 2..phrase_end).contains(&next.place.start)
        };
        clear += usize::from(own.zip(after.first()).is_some_and(is_clear));
    }
    has_own && (lined_up > crossing || crossing == 0 && clear * 2 > rows.len())
}

/// What stands in each column, unless a word runs from one into the next.
fn cut(words: impl Iterator<Item = Word>, columns: &[Column]) -> Option<Vec<Option<Word>>> {
    let mut cells: Vec<Option<Word>> = vec![None; columns.len()];
    let mut column = 0;
    for word in words {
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
    let mut words = words(line, RULERS[0]);
    let mut cells: Vec<_> = words.by_ref().take(width).map(Some).collect();
    let last = cells.get_mut(width - 1)?.as_mut()?;
    words.for_each(|word| last.extend(&word));
    // A sentence has words enough too, but no padding.
    spaced(line).contains("  ").then_some(cells)
}
