//! The line that follows the first of some like blocks, and lists the others.

use std::fmt::Write;

use crate::judge::lines::Group;
use crate::signals::place;
use crate::{text, tokens};

/// A longer list is shortened: a file is named once for all of its places in a row, and names that
/// count up are given by their ends.
const SHORT_LIST: usize = 12;

/// About how many tokens listing a row takes.
pub fn cost(group: &Group, nth: usize) -> usize {
    let file = |nth: usize| place::of(&group.rows[nth]).map(|place| place.file);
    let shares_file = group.own.is_none()
        && group.rows.len() > SHORT_LIST
        && nth > 0
        && file(nth - 1) == file(nth);
    match place::of(&group.rows[nth]) {
        Some(place) if shares_file => 1 + tokens::measure(place.position),
        _ => 1 + tokens::measure(&group.rows[nth]),
    }
}

/// `is_listed` says which rows there is room for.
pub fn write(group: &Group, body: &mut String, is_listed: impl Fn(usize) -> bool) {
    let _ = write!(body, "[same {}", text::counted(group.rows.len(), "more time"));
    let rows = group.rows.iter().enumerate().filter(|(nth, _)| is_listed(*nth));
    let listed: Vec<&str> = rows.map(|(_, row)| row.as_str()).collect();
    match group.own.as_deref() {
        Some("") if group.rows.iter().all(String::is_empty) => return body.push_str("]\n"),
        _ if listed.is_empty() => {}
        None if !group.folder.is_empty() => {
            *body += &format!(", in {} at {}", group.folder, places(&listed))
        }
        None => *body += &format!(", at {}", places(&listed)),
        Some(own) => *body += &format!(", with {own} as: {}", names(&listed)),
    }
    let _ = match group.rows.len() - listed.len() {
        0 => writeln!(body, "]"),
        unlisted => writeln!(body, "; {unlisted} not listed]"),
    };
}

fn places(listed: &[&str]) -> String {
    let (mut text, mut before) = (String::new(), None);
    for cell in listed {
        let place =
            place::of(cell).filter(|place| cell.len() == place.file.len() + place.position.len());
        let file = std::mem::replace(&mut before, place.map(|place| place.file));
        match place.filter(|place| listed.len() > SHORT_LIST && Some(place.file) == file) {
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
        [first, .., last] if run.len() > SHORT_LIST => format!("{first} to {last}"),
        _ => run.join("; "),
    });
    runs.collect::<Vec<_>>().join("; ")
}
