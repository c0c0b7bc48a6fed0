//! What like blocks differ in. The first is shown, and of each other only that.

use std::ops::Range;

use super::Line;
use super::alike::Entry;
use crate::signals::place;
use crate::text::{self, Slice};

/// Saying blocks once is harder to read, so it must save this many bytes, and a quarter of them.
const LEAST_SAVING: usize = 160;

pub struct Group {
    /// The block that is shown.
    pub first: Range<usize>,
    /// What the first has where the others differ, unless that is only its place.
    pub own: Option<String>,
    /// The folder that all the places are in, where the rows leave it out.
    pub folder: String,
    /// What each of the others has there.
    pub rows: Vec<String>,
}

impl Group {
    /// The group of these blocks, if saying them once pays.
    pub(super) fn of(lines: &[Line], set: &[&Entry]) -> Option<Self> {
        let mut columns = (set.len() > 1).then(|| columns(set))?;
        let folders: Vec<String> = columns.iter_mut().map(|column| take_folder(column)).collect();
        // With no name or place to tell them by, blocks can be counted only where they stand together.
        let is_together =
            set.windows(2).all(|pair| pair[0].block.lines.end == pair[1].block.lines.start);
        if columns.is_empty() && !is_together {
            return None;
        }
        let row =
            |nth: usize| columns.iter().map(|it| it[nth].as_str()).collect::<Vec<_>>().join(" | ");
        let is_place = |cell: &String| !cell.contains(' ') && place::of(cell).is_some();
        let are_places = matches!(&columns[..], [column] if column.iter().all(is_place));
        let folder = if are_places { folders.concat() } else { String::new() };
        let own = (!are_places).then(|| row(0));
        let rows: Vec<String> = (1..set.len()).map(row).collect();
        let others = set[1..].iter().flat_map(|entry| &lines[entry.block.lines.clone()]);
        let before: usize = others.map(|line| line.body().len()).sum();
        let after: usize = rows.iter().chain(&own).map(String::len).sum();
        let first = set[0].block.lines.clone();
        (after + LEAST_SAVING.max(before / 4) <= before).then_some(Self {
            first,
            own,
            folder,
            rows,
        })
    }
}

/// What differs among the blocks: for each stretch of a line, its text in each block.
fn columns(set: &[&Entry]) -> Vec<Vec<String>> {
    let mut columns: Vec<Vec<String>> = Vec::new();
    for line in 0..set[0].lines.len() {
        let copies: Vec<&[&str]> = set.iter().map(|entry| &entry.lines[line].words[..]).collect();
        let is_title = line == 0 && set[0].lines[0].is_place;
        for stretch in differing(&copies, is_title) {
            let column: Vec<String> =
                set.iter().zip(stretch).map(|(entry, it)| cell(entry, it)).collect();
            if !columns.iter().any(|earlier| is_within(&column, earlier)) {
                columns.push(column);
            }
        }
    }
    if columns.is_empty() && set[0].file.is_some() {
        columns.push(set.iter().map(|entry| cell(entry, &entry.lines[0].words[..1])).collect());
    }
    columns
}

fn cell(entry: &Entry, words: &[&str]) -> String {
    let text = words.join(" ");
    match entry.file {
        Some(file) if words.first().is_some_and(|it| place::is_position(it)) => {
            format!("{file}:{text}")
        }
        _ => text.trim_end_matches([':', ',']).to_owned(),
    }
}

/// Takes the absolute folder that all the cells open with out of them.
fn take_folder(column: &mut [String]) -> String {
    let first = &column[0];
    let mut folders = first.rmatch_indices(place::SEPARATORS).map(|(at, _)| first.span(..=at));
    let shared = folders.find(|folder| column.iter().all(|cell| cell.starts_with(folder)));
    let is_absolute = |folder: &&str| {
        let bare = folder.trim_start_matches(['"', '\'', '(']).as_bytes();
        matches!(bare, [b'/', _, ..] | [_, b':', b'/' | b'\\', _, ..])
    };
    let folder = shared.filter(is_absolute).unwrap_or_default().to_owned();
    column.iter_mut().for_each(|cell| cell.replace_range(..folder.len(), ""));
    folder.trim_start_matches(['"', '\'', '(']).to_owned()
}

/// Whether each cell is a name that the earlier cell in its row has too.
fn is_within(column: &[String], earlier: &[String]) -> bool {
    column.iter().zip(earlier).all(|(cell, earlier)| {
        let name = cell.trim_matches(|c: char| !c.is_alphanumeric());
        name.len() > 3 && name.contains(char::is_alphabetic) && earlier.contains(name)
    })
}

/// The stretches of one line that differ among its copies, each as every copy's words. A title
/// is one stretch, so that a name is not split.
fn differing<'w, 'a>(copies: &[&'w [&'a str]], is_title: bool) -> Vec<Vec<&'w [&'a str]>> {
    // The line around a title is as long as the title leaves room for, and a block's number in a
    // list, such as `3)` or `#3`, says nothing beside its name.
    let is_drawn = |word: &str| word.len() > 3 && word.chars().all(|c| "_-=─⎯*".contains(c));
    let is_number = |word: &str| {
        let number = word.strip_prefix('#').or(word.strip_suffix(')'));
        number.is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let agree = |word: &dyn Fn(&[&'a str]) -> &'a str, is_opening: bool| {
        copies.iter().all(|copy| word(copy) == word(copies[0]))
            || copies.iter().all(|copy| is_drawn(word(copy)) || is_opening && is_number(word(copy)))
    };
    let is_same = |nth: usize| agree(&|copy| copy[nth], nth < 2);
    let shortest = copies.iter().map(|words| words.len()).min().unwrap_or(0);
    let is_ragged = copies.iter().any(|words| words.len() != shortest);
    if is_ragged || is_title && !(0..shortest).all(is_same) {
        let start = (0..shortest).take_while(|&nth| is_same(nth)).count();
        let ends_alike = |&back: &usize| agree(&|copy| copy[copy.len() - 1 - back], false);
        let end = (0..shortest - start).take_while(ends_alike).count();
        return vec![copies.iter().map(|words| &words[start..words.len() - end]).collect()];
    }
    let stretches =
        text::merged((0..shortest).filter(|&nth| !is_same(nth)).map(|nth| nth..nth + 1));
    let column = |at: Range<usize>| copies.iter().map(|words| &words[at.clone()]).collect();
    stretches.into_iter().map(column).collect()
}
