//! Says like blocks once: the first as it is, and of each other what it has in place of the first's.

use std::fmt::Write;
use std::ops::Range;

use super::alike::Entry;
use crate::formats::build::read::Line;
use crate::signals::{number, place, shape};
use crate::{text, tokens};

pub type Words<'a> = Vec<&'a str>;

/// Saying blocks once must save this many bytes, as it is harder to read.
const LEAST_SAVING: usize = 160;
/// Where content has to be cut, a row of more bytes is cut to its first name.
const LONGEST_ROW: usize = 200;
/// In a list of more places than this, a file is named once for all of its own in a row.
const FEW_PLACES: usize = 12;

pub struct Group {
    /// The block that is shown.
    pub first: Range<usize>,
    /// What the first has where the others differ, unless that is only its place.
    own: Option<String>,
    /// Each other block's lines, and what it has there.
    pub rows: Vec<Row>,
    /// Whether the blocks differ in more than the rows say.
    is_abridged: bool,
}

pub struct Row {
    pub lines: Range<usize>,
    pub text: String,
}

pub fn has_address(word: &str) -> bool {
    word.split(|c: char| !c.is_ascii_alphanumeric()).any(shape::is_address)
}

/// `elapsed=4.20s`
pub fn is_timing(word: &str) -> bool {
    word.split_once('=')
        .and_then(|(_, value)| number::parse(value))
        .is_some_and(|it| it.is_duration())
}

/// Whether the word would be another in another run, and so tells nothing of its block.
pub fn is_volatile(word: &str) -> bool {
    has_address(word) || is_timing(word)
}

/// The group of these blocks, if saying them once pays.
pub fn group(lines: &[Line], set: &[&Entry], is_short_of_room: bool) -> Option<Group> {
    let mut cells = (set.len() > 1).then(|| cells(set))?;
    let is_long = cells.iter().map(|column| column[0].len()).sum::<usize>() > LONGEST_ROW;
    let is_abridged = is_short_of_room && is_long && cells.len() > 1;
    if is_abridged {
        cells.truncate(1);
    }
    // With no name or place to tell them by, failures can be counted only where they stand together.
    let is_together =
        set.windows(2).all(|pair| pair[0].block.lines.end == pair[1].block.lines.start);
    if cells.is_empty() && set[0].block.is_failure && !is_together {
        return None;
    }
    let text = |nth: usize| {
        let cells: Vec<&str> = cells.iter().map(|column| column[nth].as_str()).collect();
        cells.join(" | ")
    };
    let is_place = |cell: &String| !cell.contains(' ') && place::of(cell).is_some();
    let are_places = matches!(&cells[..], [column] if column.iter().all(is_place));
    let rows: Vec<Row> = (1..set.len())
        .map(|nth| Row { lines: set[nth].block.lines.clone(), text: text(nth) })
        .collect();
    let size =
        |row: &Row| lines[row.lines.clone()].iter().map(|line| line.body().len()).sum::<usize>();
    let (before, after): (usize, usize) =
        (rows.iter().map(size).sum(), rows.iter().map(|row| row.text.len()).sum());
    let own = (!are_places).then(|| text(0));
    let after = after + own.as_ref().map_or(0, String::len);
    (after + LEAST_SAVING.max(before / 4) <= before).then(|| Group {
        first: set[0].block.lines.clone(),
        own,
        rows,
        is_abridged,
    })
}

/// What differs among the blocks: for each stretch of a line, its text in each block.
fn cells(set: &[&Entry]) -> Vec<Vec<String>> {
    let mut columns: Vec<Vec<String>> = Vec::new();
    for line in 0..set[0].words.len() {
        let words: Vec<&Words> = set.iter().map(|entry| &entry.words[line]).collect();
        for stretch in differing(&words) {
            let cell = |(entry, words): (&&Entry, &[&str])| {
                let cell = words.join(" ");
                let file = entry
                    .file
                    .filter(|_| words.first().is_some_and(|word| place::is_position(word)));
                file.map_or_else(
                    || cell.trim_end_matches([':', ',', '.']).to_owned(),
                    |file| format!("{file}:{cell}"),
                )
            };
            columns.push(set.iter().zip(stretch).map(cell).collect());
        }
    }
    // A name that another cell holds is said there, and a count tells nothing beside a name.
    let mut telling: Vec<Vec<String>> = Vec::new();
    for column in columns {
        let core = |cell: &str| cell.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
        let is_within = |other: &Vec<String>| {
            column
                .iter()
                .zip(other)
                .all(|(cell, other)| core(cell).len() > 3 && other.contains(&core(cell)))
        };
        if !telling.iter().any(is_within) {
            telling.push(column);
        }
    }
    if set[0].file.is_some() && telling.is_empty() {
        telling.push(
            set.iter()
                .map(|entry| format!("{}:{}", entry.file.unwrap_or_default(), entry.words[0][0]))
                .collect(),
        );
    }
    telling
}

/// The stretches of one line that differ among its copies, each as every copy's words.
fn differing<'w, 'a>(copies: &[&'w Words<'a>]) -> Vec<Vec<&'w [&'a str]>> {
    let first = copies[0];
    let is_count = |nth: usize| {
        let is_count = |word: &str| {
            word.len() > 1
                && (word.starts_with('#') || word.ends_with(')'))
                && word.trim_matches(['#', ')']).parse::<u32>().is_ok()
        };
        copies.iter().all(|words| words.get(nth).is_some_and(|word| is_count(word)))
    };
    let is_same =
        |nth: usize| is_count(nth) || copies.iter().all(|words| words.get(nth) == first.get(nth));
    let shortest = copies.iter().map(|words| words.len()).min().unwrap_or(0);
    if copies.iter().any(|words| words.len() != shortest) {
        let start = (0..shortest).take_while(|&nth| is_same(nth)).count();
        let from_end = |words: &Words<'a>, back: usize| words[words.len() - 1 - back];
        let is_rule = |word: &str| !word.contains(char::is_alphanumeric);
        let is_same_end = |&back: &usize| {
            copies.iter().all(|words| {
                from_end(words, back) == from_end(first, back) || is_rule(from_end(words, back))
            })
        };
        let end = (0..shortest - start).take_while(is_same_end).count();
        let start = start
            + usize::from(
                start + end < shortest && copies.iter().all(|words| is_rule(words[start])),
            );
        return vec![copies.iter().map(|words| &words[start..words.len() - end]).collect()];
    }
    let tells = |nth: usize| {
        !is_same(nth)
            && copies.iter().any(|words| {
                words[nth].contains(char::is_alphanumeric) && !is_volatile(words[nth])
                    || words[nth].len() < 4
            })
    };
    let stretches = text::merged((0..shortest).filter(|&nth| tells(nth)).map(|nth| nth..nth + 1));
    let column = |at: Range<usize>| copies.iter().map(|words| &words[at.clone()]).collect();
    stretches.into_iter().map(column).collect()
}

impl Group {
    /// About how many tokens listing a row takes.
    pub fn cost(&self, nth: usize) -> usize {
        let row = &self.rows[nth].text;
        let file = |row: &Row| place::of(&row.text).map(|place| place.file.to_owned());
        let shares_file = self.own.is_none()
            && self.rows.len() > FEW_PLACES
            && nth > 0
            && file(&self.rows[nth - 1]) == file(&self.rows[nth]);
        1 + tokens::measure(
            place::of(row).filter(|_| shares_file).map_or(row, |place| place.position),
        )
    }

    /// The line that follows the first block. `is_listed` says which rows there is room for.
    pub fn write(&self, body: &mut String, is_listed: impl Fn(usize) -> bool) {
        let likeness = if self.is_abridged { "nearly the same" } else { "same" };
        let _ = write!(body, "[{likeness} {}", text::counted(self.rows.len(), "more time"));
        let listed: Vec<&str> = (self.rows.iter().enumerate())
            .filter(|(nth, _)| is_listed(*nth))
            .map(|(_, row)| row.text.as_str())
            .collect();
        match self.own.as_deref() {
            Some("") => return body.push_str("]\n"),
            _ if listed.is_empty() => {}
            None => *body += &format!(", at {}", places(&listed)),
            Some(own) => *body += &format!(", with {own} as: {}", names(&listed)),
        }
        let _ = match self.rows.len() - listed.len() {
            0 => writeln!(body, "]"),
            unlisted => writeln!(body, "; {unlisted} not listed]"),
        };
    }
}

fn places(listed: &[&str]) -> String {
    let (mut text, mut before) = (String::new(), None);
    for cell in listed {
        let place =
            place::of(cell).filter(|place| cell.len() == place.file.len() + place.position.len());
        let file = std::mem::replace(&mut before, place.map(|place| place.file));
        match place.filter(|place| listed.len() > FEW_PLACES && Some(place.file) == file) {
            Some(place) => text.extend([" ", place.position]),
            None => text.extend([if text.is_empty() { "" } else { ", " }, cell]),
        }
    }
    text
}

/// The names, with a run that counts up by one given by its ends.
fn names(listed: &[&str]) -> String {
    let counted = |name: &str| {
        let numbered = name.trim_end_matches(|c: char| !c.is_alphanumeric());
        let stem = numbered.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((stem.to_owned(), numbered.strip_prefix(stem)?.parse::<u64>().ok()?))
    };
    let follows = |a: &&str, b: &&str| {
        counted(a).zip(counted(b)).is_some_and(|((stem, count), next)| {
            count.checked_add(1).map(|it| (stem, it)) == Some(next)
        })
    };
    let runs = listed.chunk_by(follows).map(|run| match run {
        [first, .., last] if run.len() > FEW_PLACES => format!("{first} to {last}"),
        _ => run.join("; "),
    });
    runs.collect::<Vec<_>>().join("; ")
}
