//! Hundreds of lines that differ only in a name or a number and share one state, where a few have
//! another. It needs no keyword, so it works for any tool and language.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::{Folds, Reason};
use crate::formats::build::read::{Line, Output, Role, progress};
use crate::mine::templates::{self, Template};
use crate::signals::outlier::Spread;
use crate::signals::{number, place, shape};

/// A state is a majority's if this many lines have it.
const MANY: usize = 100;
/// A template is a part of it if it has this many, and then too a list of addresses is one.
const SEVERAL: usize = 20;
/// A state is that of a few if another is this many times as common.
const RARITY: usize = 8;
/// A state is named by up to this many words.
const STATE_WORDS: usize = 4;
/// A list of things that have changed, or would, is what its command was run for, however long.
const CHANGES: [&str; 10] = [
    "modified",
    "deleted",
    "removed",
    "destroyed",
    "changed",
    "added",
    "renamed",
    "new",
    "delete",
    "would",
];

/// The size of each family's largest template.
fn largest(all: &[Template]) -> HashMap<u64, usize> {
    let mut largest: HashMap<u64, usize> = HashMap::default();
    for template in all {
        let count = largest.entry(template.family).or_default();
        *count = template.count.max(*count);
    }
    largest
}

/// The lines of progress that break the pattern of many, such as a 404 among 200s.
pub fn odd_progress(lines: &[Line]) -> Vec<usize> {
    let steps: Vec<usize> =
        (0..lines.len()).filter(|&at| lines[at].role == Role::Progress).collect();
    if steps.len() < MANY {
        return Vec::new();
    }
    let texts: Vec<&str> = steps.iter().map(|&at| lines[at].body()).collect();
    let found = templates::of(&texts);
    let codes = |at: usize| {
        lines[at].body().split(' ').filter(|word| word.len() == 3 && word.parse::<u16>().is_ok())
    };
    let mut usual: HashMap<&str, usize> = HashMap::default();
    steps.iter().flat_map(|&at| codes(at)).for_each(|code| *usual.entry(code).or_default() += 1);
    let has_usual_code = usual.values().any(|&count| count * 2 > steps.len());
    let largest = largest(&found.all);
    let is_odd = |&(&at, &template): &(&usize, &usize)| {
        let template = &found.all[template];
        template.count * MANY <= largest[&template.family]
            && template.first == steps.partition_point(|&it| it < at)
            || has_usual_code && codes(at).any(|code| usual[code] * SEVERAL <= steps.len())
    };
    steps.iter().zip(&found.of_line).filter(is_odd).map(|(&at, _)| at).take(SEVERAL).collect()
}

pub fn fold(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    let mut is_free: Vec<bool> = (lines.iter().enumerate())
        .map(|(at, line)| {
            folds.stays(at) && matches!(line.role, Role::Plain | Role::Reason) && !line.is_branch
        })
        .collect();
    // A block stays whole, unless it is so long that it is a run of its own.
    for block in
        output.outline.blocks.iter().filter(|block| block.is_report && block.lines.len() < MANY)
    {
        is_free[block.lines.clone()].fill(false);
    }
    folds.groups.iter().for_each(|group| is_free[group.first.clone()].fill(false));
    let free: Vec<usize> = (0..lines.len()).filter(|&at| is_free[at]).collect();
    let texts: Vec<&str> = free.iter().map(|&at| lines[at].body()).collect();
    let found = templates::of(&texts);
    let largest = largest(&found.all);
    let mut members: Vec<Vec<usize>> = vec![Vec::new(); found.all.len()];
    free.iter().zip(&found.of_line).for_each(|(&at, &template)| members[template].push(at));
    let mut states: Vec<State> = Vec::new();
    for (index, template) in found.all.iter().enumerate().filter(|(_, it)| it.count >= SEVERAL) {
        let Some(words) = state(&found.text(index, "*"), texts[template.first]) else { continue };
        let at = states.iter().position(|known| known.words == words).unwrap_or(states.len());
        states.extend((at == states.len()).then(|| State { words, ..State::default() }));
        states[at].lines.extend(unremarkable(lines, &members[index]));
        states[at].families.push(template.family);
    }
    // What is printed between a run's results is routine too, but only a want of room folds it.
    let is_break = |role: Role| role.is_failure() || folds.is_over && role.is_noise();
    let breaks: Vec<usize> = (0..lines.len()).filter(|&at| is_break(lines[at].role)).collect();
    // Beside each rare template, once it is asked for: the size of the largest state that it spells.
    let few = found.all.iter().filter(|it| it.count * RARITY <= largest[&it.family]);
    let few: Vec<(&Template, OnceCell<usize>)> = few.map(|it| (it, OnceCell::new())).collect();
    let children = Children::of(&output.outline.parents, &free);
    states.iter_mut().for_each(|state| state.lines.sort_unstable());
    for State { words, lines: members, families } in &states {
        let (&[first, .., last], true) = (&members[..], members.len() >= SEVERAL) else { continue };
        if are_findings(lines, members) {
            continue;
        }
        let said = lines[first].body();
        // A rare spelling of this state, or of another that is about as common, is no exception.
        let is_other = |(it, size): &(&Template, OnceCell<usize>)| {
            families.contains(&it.family)
                && size.get_or_init(|| largest_state_in(&states, texts[it.first])) * RARITY
                    <= members.len()
        };
        let is_broken =
            breaks.get(breaks.partition_point(|&at| at < first)).is_some_and(|&at| at < last);
        let is_work = progress::is_command(said) || seconds(said).is_some();
        let has_exceptions = || few.iter().any(is_other) && !children.are_fields(members);
        if is_addresses(said) || members.len() >= MANY && (is_broken || is_work || has_exceptions())
        {
            // The first is the example, and the slowest says how long any took.
            let timed = members.iter().filter_map(|&at| Some((at, seconds(lines[at].body())?)));
            let slowest = timed.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(at, _)| at);
            let reason = Some(Reason::Majority(folds.states.len()));
            let folded = members[1..].iter().filter(|&&at| Some(at) != slowest);
            folded.for_each(|&at| folds.of_line[at] = reason);
            folds.states.push(match words.is_empty() {
                true => "of addresses".to_owned(),
                false => format!("with \"{}\"", words.join("…")),
            });
        }
    }
}

/// How many lines stand under each heading.
struct Children<'a> {
    parents: &'a [Option<usize>],
    counts: HashMap<Option<usize>, usize>,
}

impl<'a> Children<'a> {
    fn of(parents: &'a [Option<usize>], lines: &[usize]) -> Self {
        let mut counts = HashMap::default();
        lines.iter().for_each(|&at| *counts.entry(parents[at]).or_default() += 1);
        Self { parents, counts }
    }

    /// Whether the lines are one field of many records, such as each package's `Depends:` beside
    /// its `Breaks:`. A field has a few lines under each heading, and other lines are not rare there.
    fn are_fields(&self, lines: &[usize]) -> bool {
        let headings = Self::of(self.parents, lines).counts;
        let others = headings.keys().map(|it| self.counts[it]).sum::<usize>() - lines.len();
        lines.len() < headings.len() * SEVERAL && others * RARITY > lines.len()
    }
}

/// Lines that share some words.
#[derive(Default)]
struct State {
    words: Vec<String>,
    lines: Vec<usize>,
    families: Vec<u64>,
}

/// How many lines the largest state has whose words are all in this line, or 0.
fn largest_state_in(states: &[State], line: &str) -> usize {
    let is_in =
        |it: &&State| !it.words.is_empty() && it.words.iter().all(|word| line.contains(word));
    states.iter().filter(is_in).map(|it| it.lines.len()).max().unwrap_or(0)
}

/// The words that a template's lines share. Lines that share none are a list.
fn state(template: &str, first: &str) -> Option<Vec<String>> {
    if is_addresses(first) {
        return Some(Vec::new());
    }
    let is_program = |&(nth, _): &(usize, &str)| nth == 0 && progress::is_command(first);
    let words = progress::command(template).split_ascii_whitespace().enumerate();
    let words = words.filter(|word| {
        is_program(word)
            || shape::is_plain(word.1) && (word.1.len() > 2 || word.1.eq_ignore_ascii_case("ok"))
    });
    let words: Vec<&str> = words.map(|(_, word)| word).take(STATE_WORDS).collect();
    let is_change =
        |word: &&str| CHANGES.iter().any(|it| it.eq_ignore_ascii_case(word.trim_end_matches(':')));
    (!words.is_empty() && !words.iter().any(is_change))
        .then(|| words.into_iter().map(String::from).collect())
}

/// Whether most of the lines open with a place of their own, which a count would lose.
fn are_findings(lines: &[Line], members: &[usize]) -> bool {
    let places: HashSet<_> =
        members.iter().filter_map(|&at| place::leading(lines[at].body())).collect();
    places.len() * 2 > members.len()
}

/// The first duration in a line.
fn seconds(line: &str) -> Option<f64> {
    let words = line.split(' ').map(|word| word.trim_matches(['(', ')', '[', ']', ',']));
    words.filter_map(number::parse).find(|number| number.is_duration())?.to("s")
}

fn is_addresses(line: &str) -> bool {
    line.split([' ', ',']).all(|word| word.is_empty() || word.len() > 12 && word.starts_with("0x"))
}

/// The lines that hold no number far from the others in its place.
fn unremarkable(lines: &[Line], members: &[usize]) -> Vec<usize> {
    let numbers = |at: usize| {
        let words = lines[at].body().split([' ', '=', '(', ')', '[', ']']);
        words.filter_map(number::parse).map(|it| it.to("s").or(it.to("B")).unwrap_or(it.value))
    };
    let mut columns: Vec<Vec<f64>> = vec![Vec::new(); numbers(members[0]).count()];
    for &at in members {
        columns.iter_mut().zip(numbers(at)).for_each(|(column, number)| column.push(number));
    }
    let spreads: Vec<_> = columns.iter().map(|column| Spread::of(column)).collect();
    let is_usual = |&at: &usize| {
        !spreads
            .iter()
            .zip(numbers(at))
            .any(|(spread, number)| spread.is_some_and(|it| it.is_outlier(number)))
    };
    members.iter().copied().filter(is_usual).collect()
}
