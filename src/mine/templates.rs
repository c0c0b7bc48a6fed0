//! Sorts the lines of a command's output by template. Lines that differ only in names and numbers
//! share one, and a place that holds only a few different words, such as a state, tells them apart.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::layout::Layout;
use super::line::Row;
use super::partition::{Member, Phrase, partition};
use super::scan::{Cell, Role, mix};
use super::style::is_indented;
use crate::text::Slice;

/// A place holds states if it has at most this many different values...
const STATES: usize = 4;
/// ...in at least this many lines.
const EVIDENCE: usize = 16;

pub struct Templates<'a> {
    /// For each line, its index in `all`.
    pub of_line: Vec<usize>,
    /// In order of their first lines.
    pub all: Vec<Template>,
    lines: &'a [&'a str],
}

pub struct Template {
    /// The index of its first line.
    pub first: usize,
    pub count: usize,
    /// Equal for templates with the same punctuation and number of words.
    pub family: u64,
    /// The words that all its lines share.
    pub fixed_words: usize,
    /// The places that vary.
    pub blanks: usize,
    varying: Vec<Cell>,
}

impl Templates<'_> {
    /// A template's first line, with `blank` in each place that varies.
    pub fn text(&self, template: usize, blank: &str) -> String {
        let Template { first, varying, .. } = &self.all[template];
        let (line, mut at, mut text) = (self.lines[*first].trim_end(), 0, String::new());
        for cell in varying {
            text += line.span(at..cell.span().start);
            text += blank;
            at = cell.span().end;
        }
        text + line.span(at..)
    }
}

pub fn of<'a>(lines: &'a [&'a str]) -> Templates<'a> {
    let (layout, mut cells) = (Layout::default(), Vec::new());
    let row = |(at, line): (usize, &&'a str)| {
        Row::new(at, Cow::Borrowed(line.trim_end()), &layout, &mut cells)
    };
    let rows: Vec<Row> = lines.iter().enumerate().map(row).collect();
    let family = |row: &Row| {
        mix(mix(row.shape.frame, row.cells.len() as u64), u64::from(is_indented(&row.text)))
    };
    let mut sorted: Vec<&Row> = rows.iter().collect();
    sorted.sort_by_cached_key(|row| family(row));
    let mut groups: Vec<Vec<&Row>> = Vec::new();
    for relatives in sorted.chunk_by(|a, b| family(a) == family(b)) {
        mark_states(relatives, &mut cells);
        groups.extend(split(relatives, &cells));
    }
    groups.sort_by_key(|group| group[0].number);
    let (mut of_line, mut all) = (vec![0; lines.len()], Vec::new());
    for group in groups {
        group.iter().for_each(|row| of_line[row.number] = all.len());
        let own = &cells[group[0].cells.clone()];
        let varies = |at: &usize| {
            let first = value(group[0], *at, &cells);
            group[1..].iter().any(|row| value(row, *at, &cells) != first)
        };
        let varying: Vec<Cell> = (0..own.len()).filter(varies).map(|at| own[at]).collect();
        let words = |cells: &[Cell]| cells.iter().filter(|cell| cell.skeleton != 0).count();
        all.push(Template {
            first: group[0].number,
            count: group.len(),
            family: family(group[0]),
            fixed_words: words(own) - words(&varying),
            blanks: varying.len(),
            varying,
        });
    }
    Templates { of_line, all, lines }
}

fn value<'a>(row: &'a Row, at: usize, cells: &[Cell]) -> &'a str {
    row.text.span(cells[row.cells.start + at].span())
}

/// Makes words of the values in each place that holds a few states, such as `ok` or `404`.
fn mark_states(rows: &[&Row], cells: &mut [Cell]) {
    if rows.len() < EVIDENCE {
        return;
    }
    for at in 0..rows[0].cells.len() {
        let is_state = |text: &str| {
            let digits = text.bytes().filter(u8::is_ascii_digit).count();
            digits == 0 || digits == 3 && text.len() == 3
        };
        let mut seen = HashSet::default();
        let holds_states = rows.iter().map(|row| value(row, at, cells)).all(|text| {
            seen.insert(text);
            is_state(text) && seen.len() <= STATES
        });
        if holds_states && seen.len() > 1 {
            for row in rows {
                let cell = &mut cells[row.cells.start + at];
                *cell = cell.as_word(&row.text);
            }
        }
    }
}

/// The rows of one family as groups, each in the order of its lines.
fn split<'r, 'a>(rows: &[&'r Row<'a>], cells: &[Cell]) -> Vec<Vec<&'r Row<'a>>> {
    let (mut places, mut alike) = (HashMap::default(), Vec::<Vec<&Row>>::new());
    for &row in rows {
        let words = cells[row.cells.clone()].iter().filter(|cell| cell.role != Role::Field);
        let words = words.fold(0, |hash, cell| mix(hash, u64::from(cell.skeleton) + 1));
        let place = *places.entry(words).or_insert(alike.len());
        alike.resize_with(alike.len().max(place + 1), Vec::new);
        alike[place].push(row);
    }
    let member =
        |rows: &Vec<&Row>| Member { cells: &cells[rows[0].cells.clone()], lines: rows.len() };
    let groups = partition(&alike.iter().map(member).collect::<Vec<_>>(), Phrase::Terse);
    let rows_of = |members: &[usize]| {
        let mut rows: Vec<&Row> =
            members.iter().flat_map(|&at| alike[at].iter().copied()).collect();
        rows.sort_by_key(|row| row.number);
        rows
    };
    groups.iter().map(|group| rows_of(&group.members)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_blanks_and_states_are_not() {
        let name = |at: usize| {
            format!("{}{}zzle", char::from(b'g' + (at % 20) as u8), ["a", "o", "u"][at / 20])
        };
        for (pattern, usual, rare, template) in [
            ("service/NAME STATE", "unchanged", "configured", "_ unchanged"),
            ("STATE: [NAME]", "ok", "changed", "ok: [_]"),
            ("probe NAME result=STATE", "up", "down", "probe _ result=up"),
            ("fetched NAME STATE", "200", "304", "fetched _ 200"),
        ] {
            let line = |at| {
                pattern
                    .replace("NAME", &name(at))
                    .replace("STATE", if at % 25 == 9 { rare } else { usual })
            };
            let lines: Vec<String> = (0..60).map(line).collect();
            let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
            let found = of(&lines);
            assert_eq!((found.all[0].count, &*found.text(0, "_")), (57, template));
            assert_ne!(found.of_line[9], found.of_line[0]);
        }
    }
}
