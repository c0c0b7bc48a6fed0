//! Finds a table that was printed again and again while its rows changed state, as by
//! `gh pr checks --watch` or a loop around `kubectl get pods`. Its last poll is the answer.
//!
//! A table of measurements that is printed every second is no such thing: each of its rows counts.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::signals::severity::{self, Severity};
use crate::signals::{number, time};
use crate::text::Slice;

/// Two like tables may be a before and an after.
const FEWEST_POLLS: usize = 3;
const FEWEST_ROWS: usize = 2;

/// A row's first cell, and how many rows above it in its table have the same.
type Key<'a> = (&'a str, usize);

struct Table<'a> {
    /// The lines between the table before and this one.
    heading: Range<usize>,
    rows: Range<usize>,
    /// Each row's line.
    keys: HashMap<Key<'a>, usize>,
}

/// How a row differs from one poll to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// In nothing but a duration that has grown.
    None,
    Figure,
    State,
}

/// The lines that a later poll has superseded, in order. No line is blank.
pub fn superseded(lines: &[&str]) -> Vec<usize> {
    let tables = tables(lines);
    let is_next_poll = |earlier: &Table, later: &Table| {
        let shared = later.keys.keys().filter(|key| earlier.keys.contains_key(key)).count();
        shared >= FEWEST_ROWS && shared * 2 > earlier.keys.len().min(later.keys.len())
    };
    let series = tables.chunk_by(is_next_poll).filter(|polls| polls.len() >= FEWEST_POLLS);
    let series = series.filter(|polls| have_one_heading(lines, polls) && tell_states(lines, polls));
    series.flat_map(|polls| earlier_lines(lines, polls)).collect()
}

/// The first cell of a table's row. A line such as `Name:  Ann` is one field of a record.
pub fn first_cell(line: &str) -> Option<&str> {
    if !line.contains('\t') && !line.contains("  ") {
        return None;
    }
    let mut cells = cells(line);
    let (first, second) = (cells.next()?, cells.next()?);
    let is_field = first.ends_with([':', '=']) || second.starts_with([':', '=']);
    (cells.next().is_some() && !is_field).then_some(first)
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split('\t').flat_map(|it| it.split("  ")).map(str::trim).filter(|it| !it.is_empty())
}

fn tables<'a>(lines: &[&'a str]) -> Vec<Table<'a>> {
    let (mut tables, mut counts) = (Vec::<Table>::new(), HashMap::<&str, usize>::default());
    for (at, line) in lines.iter().enumerate() {
        let Some(name) = first_cell(line) else { continue };
        let nth = counts.get(name).copied().unwrap_or(0);
        let goes_on = match &tables[..] {
            [] => false,
            [.., last] if last.rows.end < at => false,
            // With no heading between two polls, the second starts at a row that the first has.
            [.., before, _] if before.keys.contains_key(&(name, 0)) => {
                nth == 0 || before.keys.contains_key(&(name, nth))
            }
            [.., last] => last.keys.get(&(name, 0)) != Some(&last.rows.start),
        };
        if !goes_on {
            let heading = tables.last().map_or(0, |last| last.rows.end)..at;
            tables.push(Table { heading, rows: at..at, keys: HashMap::default() });
            counts = HashMap::default();
        }
        let (Some(table), count) = (tables.last_mut(), counts.entry(name).or_default()) else {
            break;
        };
        table.keys.insert((name, *count), at);
        (table.rows.end, *count) = (at + 1, *count + 1);
    }
    tables
}

/// Whether what stands between the tables is always the same, but for its times. If it is not, they
/// may be of different hosts or runs.
fn have_one_heading(lines: &[&str], polls: &[Table]) -> bool {
    let untimed = |line: &&str| {
        let clock = time::stamps(line).next().map_or(0..0, |stamp| stamp.span);
        [line.span(..clock.start), line.span(clock.end..)].concat()
    };
    let headings = polls[1..].iter().filter(|poll| !poll.heading.is_empty());
    let headings = headings.map(|poll| lines[poll.heading.clone()].iter().map(untimed).collect());
    headings.collect::<HashSet<Vec<String>>>().len() <= 1
}

/// Whether each row mostly stays as it was, and the changes are mostly of words. A row that differs
/// every time names its table, or measures something.
fn tell_states(lines: &[&str], polls: &[Table]) -> bool {
    let (mut figures, mut states, mut changes) = (0, 0, HashMap::<Key, usize>::default());
    for pair in polls.windows(2) {
        for (key, &later) in &pair[1].keys {
            let Some(&earlier) = pair[0].keys.get(key) else { continue };
            match change(lines[earlier], lines[later]) {
                Change::None => continue,
                Change::Figure => figures += 1,
                Change::State => states += 1,
            }
            *changes.entry(*key).or_default() += 1;
        }
    }
    figures <= states && changes.values().all(|changes| changes * 2 < polls.len())
}

fn change(earlier: &str, later: &str) -> Change {
    let letters = |cell: &str| cell.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    let of_cell = |(earlier, later): (&str, &str)| {
        if earlier == later {
            return Change::None;
        }
        match seconds(earlier).zip(seconds(later)) {
            Some((earlier, later)) if earlier < later => Change::None,
            None if letters(earlier) != letters(later) && number::parse(later).is_none() => {
                Change::State
            }
            _ => Change::Figure,
        }
    };
    cells(earlier).zip(cells(later)).map(of_cell).max().unwrap_or(Change::None)
}

/// The duration in a cell such as `3m5s` or `Up 9 seconds`.
fn seconds(cell: &str) -> Option<f64> {
    let from_number = cell.span(cell.find(|c: char| c.is_ascii_digit())?..);
    number::parse(from_number.strip_suffix(" ago").unwrap_or(from_number))?.to("s")
}

/// The lines before the last poll, but for the last sight of a row that is gone, and of an alarming
/// state that has passed.
fn earlier_lines(lines: &[&str], polls: &[Table]) -> Vec<usize> {
    let Some((last, earlier)) = polls.split_last() else { return Vec::new() };
    let (mut names, mut alarms, mut stay) =
        (HashSet::default(), HashSet::default(), HashSet::default());
    for (&key, &at) in polls.iter().rev().flat_map(|poll| &poll.keys) {
        let mut states = cells(lines[at]).skip(1);
        let alarm = states.find(|cell| severity::of(cell) > Severity::Routine);
        if names.insert(key) | alarm.is_some_and(|alarm| alarms.insert((key, alarm))) {
            stay.insert(at);
        }
    }
    let is_alarming = |at: usize| severity::of(lines[at]) > Severity::Routine;
    // An alarming heading is shown once, even if the last poll has none.
    let named = polls[1..].iter().rev().find(|poll| !poll.heading.is_empty());
    stay.extend(
        named.into_iter().flat_map(|poll| poll.heading.clone()).filter(|&at| is_alarming(at)),
    );
    (earlier[0].rows.start..last.heading.start).filter(|at| !stay.contains(at)).collect()
}
