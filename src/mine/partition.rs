//! Sorts lines that have the same delimiters into kinds, by the words that tell them apart.

use foldhash::HashMap;

use super::kind::splits;
use super::scan::{Cell, Role};

/// Up to this many different words in one place are different events; more may be values.
const FAN_OUT: usize = 4;
/// More than this many different words in every varying place are values, whatever else is fixed.
const NOISE: usize = 100;
/// A message that stands out from noise has this many lines, and a twentieth of them all.
const STANDS_OUT: usize = 20;
/// Past this many splits in a row, what still varies is taken for values.
const DEPTH: usize = 40;
/// This many fixed words make a in which the words that vary are values. Many different
/// messages open with the same word.
const PHRASE: usize = 2;

/// Lines with the same words.
pub struct Member<'a> {
    pub cells: &'a [Cell],
    pub lines: usize,
}

/// The members of one kind, and the cells in which their words may differ.
pub struct Group {
    pub members: Vec<usize>,
    pub free: Vec<bool>,
}

/// The members, all of one length, as groups. A group comes before any that would also take
/// its members.
pub fn partition(members: &[Member]) -> Vec<Group> {
    let mut groups = Vec::new();
    split(members, (0..members.len()).collect(), 0, &mut groups);
    groups
}

fn split(all: &[Member], members: Vec<usize>, depth: usize, groups: &mut Vec<Group>) {
    let cells = all[members[0]].cells;
    let varies = |at: usize| {
        splits(cells[at])
            && members.iter().any(|&member| all[member].cells[at].skeleton != cells[at].skeleton)
    };
    let free: Vec<bool> = (0..cells.len()).map(varies).collect();
    let varying = || (0..cells.len()).filter(|&at| free[at]);
    // The place with the fewest different words is the likeliest to name the event.
    let choice = varying()
        .map(|at| (cells[at].role != Role::Outcome, by_word(all, &members, at)))
        .min_by_key(|(plain, parts)| (*plain, parts.len()));
    let (Some((plain, mut parts)), ..DEPTH) = (choice, depth) else {
        groups.push(Group { members, free });
        return;
    };
    let fixed_words = cells
        .iter()
        .zip(&free)
        .filter(|&(cell, free)| !free && cell.role == Role::Word && cell.skeleton != 0)
        .count();
    let varying = varying().count();
    let mut values = Vec::new();
    if plain && (parts.len() > NOISE || parts.len() > FAN_OUT && fixed_words >= varying.max(PHRASE))
    {
        let lines = |part: &[usize]| part.iter().map(|&member| all[member].lines).sum::<usize>();
        let least = STANDS_OUT.max(lines(&members) / 20);
        let is_value =
            |part: &mut Vec<usize>| varying == 1 || fixed_words >= varying || lines(part) < least;
        values = parts.extract_if(.., is_value).flatten().collect();
        values.sort_unstable();
    }
    for part in parts {
        split(all, part, depth + 1, groups);
    }
    if !values.is_empty() {
        groups.push(Group { members: values, free });
    }
}

/// The members grouped by their word in one cell, in order of arrival.
fn by_word(all: &[Member], members: &[usize], at: usize) -> Vec<Vec<usize>> {
    let (mut places, mut parts) = (HashMap::default(), Vec::<Vec<usize>>::new());
    for &member in members {
        let place = *places.entry(all[member].cells[at].skeleton).or_insert(parts.len());
        parts.resize_with(parts.len().max(place + 1), Vec::new);
        parts[place].push(member);
    }
    parts
}
