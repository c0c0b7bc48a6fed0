//! Finds blocks that say the same thing of different names or places.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::rows::{self, Words};
use super::{Folds, Reason};
use crate::formats::build::read::{Block, Line, Output, Role, diagnostic};
use crate::signals::{place, shape};

/// Blocks that differ in more than their names and places are said once if there are this many.
const FEWEST_ALIKE: usize = 8;
/// A place in the blocks holds a state, and not a name, if its values come this often on average.
const STATE_REPEATS: usize = 3;
/// Splitting a set by its states may show further states, so it is done this many times.
const ROUNDS: usize = 3;

/// Which blocks may differ in more than their names and places.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    /// None, and not in the source that they quote either.
    Same,
    /// None, and only diagnostics are said once at all.
    Diagnostics,
    NoFailure,
    AnyReport,
}

/// A block, as the words of the lines that are compared.
pub struct Entry<'a> {
    pub block: &'a Block,
    pub words: Vec<Words<'a>>,
    /// The file that it stands under, if it gives only a position.
    pub file: Option<&'a str>,
    /// Only blocks under the same heading are said together.
    scope: Option<usize>,
    /// Whether its first line is only its name.
    is_titled: bool,
}

pub fn fold(output: &Output, likeness: Likeness, folds: &mut Folds) {
    // A block that heads lines beyond its end has to stay where it is.
    let mut last_child = vec![0; output.lines.len()];
    for at in (0..output.lines.len()).filter(|&at| folds.stays(at)) {
        output.outline.parents[at].into_iter().for_each(|parent| last_child[parent] = at);
    }
    let is_open = |block: &&Block| {
        let is_gone = |at: usize| {
            last_child[at] >= block.lines.end
                || matches!(folds.of_line[at], Some(Reason::Seen(_) | Reason::Runner))
        };
        let is_placed = |line: &Line| {
            diagnostic::is_diagnostic(line.body()) || diagnostic::is_pointer(line.body())
        };
        let is_taken_up = match likeness {
            Likeness::Same => block.is_report,
            Likeness::Diagnostics => {
                block.is_report && output.lines[block.lines.clone()].iter().take(2).any(is_placed)
            }
            Likeness::NoFailure | Likeness::AnyReport => true,
        };
        is_taken_up && !block.lines.clone().any(is_gone)
    };
    let blocks = output.outline.blocks.iter().filter(is_open);
    let entries: Vec<Entry> = blocks.map(|block| Entry::new(output, block, likeness)).collect();
    let is_loose = |entry: &&Entry| match likeness {
        Likeness::Same | Likeness::Diagnostics => false,
        Likeness::NoFailure => !entry.block.is_failure,
        Likeness::AnyReport => true,
    };
    let mut sets = grouped(entries.iter().filter(is_loose), Entry::skeleton);
    for _ in 0..ROUNDS {
        sets =
            sets.into_iter().filter(|set| set.len() >= FEWEST_ALIKE).flat_map(by_state).collect();
    }
    sets.retain(|set| set.len() >= FEWEST_ALIKE && differ_little(set));
    let mut is_taken = vec![false; output.lines.len()];
    sets.iter().flatten().for_each(|entry| is_taken[entry.block.lines.start] = true);
    let others =
        entries.iter().filter(|entry| entry.block.is_report && !is_taken[entry.block.lines.start]);
    sets.extend(grouped(others, Entry::message));
    for set in sets {
        if let Some(group) = rows::group(&output.lines, &set, likeness == Likeness::AnyReport) {
            let member = Some(Reason::Member(folds.groups.len()));
            set[1..].iter().for_each(|entry| folds.of_line[entry.block.lines.clone()].fill(member));
            folds.groups.push(group);
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// The entries by key, in order of first appearance.
fn grouped<'e, 'a>(
    entries: impl Iterator<Item = &'e Entry<'a>>,
    key: impl Fn(&Entry<'a>) -> u64,
) -> Vec<Vec<&'e Entry<'a>>> {
    let (mut sets, mut indices): (Vec<Vec<_>>, HashMap<u64, usize>) = Default::default();
    for entry in entries {
        let at = *indices.entry(key(entry)).or_insert(sets.len());
        sets.resize_with(sets.len().max(at + 1), Vec::new);
        sets[at].push(entry);
    }
    sets
}

impl<'a> Entry<'a> {
    fn new(output: &'a Output, block: &'a Block, likeness: Likeness) -> Self {
        let lines = &output.lines[block.lines.clone()];
        let is_lead_in = |nth: usize, line: &Line| {
            block.is_report && nth == 0 && matches!(line.role, Role::Plain | Role::Mention)
        };
        let compared = lines.iter().enumerate().filter(|&(nth, line)| {
            line.role != Role::Rule
                && (likeness == Likeness::Same
                    || line.role != Role::Quote && !is_lead_in(nth, line))
        });
        let words: Vec<Words> =
            compared.map(|(_, line)| line.body().split_ascii_whitespace().collect()).collect();
        let parents = &output.outline.parents;
        let parent = parents[block.lines.start];
        let has_position = words
            .first()
            .and_then(|words| words.first())
            .is_some_and(|word| place::is_position(word));
        let file = parent
            .map(|parent| output.lines[parent].body())
            .filter(|file| has_position && !file.contains(' '));
        // A diagnostic that names its file needs no banner that names it too.
        let is_placed = place::leading(lines[0].body()).is_some();
        let is_banner = parent.is_some_and(|it| matches!(output.lines[it].role, Role::Banner(_)));
        let scope = if file.is_some() || is_placed && is_banner {
            parent.and_then(|parent| parents[parent])
        } else {
            parent
        };
        let is_titled = matches!(lines[0].role, Role::Failed | Role::Banner(_)) && words.len() > 1;
        Self { block, words, file, scope, is_titled }
    }

    /// The lines that are compared word by word: all but a title, which may be of any length.
    fn body(&self) -> &[Words<'a>] {
        &self.words[usize::from(self.is_titled)..]
    }

    /// Equal for blocks with as many words on each line.
    fn skeleton(&self) -> u64 {
        let lengths: Vec<usize> = self.body().iter().map(Vec::len).collect();
        hash((self.scope, self.is_titled, self.block.is_report, self.block.is_failure, lengths))
    }

    /// Equal for blocks that differ only in their title, places and addresses.
    fn message(&self) -> u64 {
        let said = |word: &&'a str| (!is_where(word) && !rows::has_address(word)).then_some(*word);
        let words: Vec<Vec<_>> =
            self.body().iter().map(|line| line.iter().map(said).collect()).collect();
        hash((self.scope, self.is_titled, words))
    }

    fn word(&self, (line, nth): (usize, usize)) -> &'a str {
        self.body()[line][nth]
    }

    /// The line and the index of each word.
    fn columns(&self) -> impl Iterator<Item = (usize, usize)> {
        self.body()
            .iter()
            .enumerate()
            .flat_map(|(line, words)| (0..words.len()).map(move |nth| (line, nth)))
    }
}

/// A place, a position, a file or a test's path.
fn is_where(word: &str) -> bool {
    let is_path = word.contains('/')
        && word.contains('.')
        && !word.contains("://")
        && !word.starts_with(['\'', '"', '`']);
    place::of(word).is_some() || place::is_position(word) || is_path
}

/// Parts the blocks that differ where most agree, or where there are only a few words to choose from.
fn by_state<'e, 'a>(set: Vec<&'e Entry<'a>>) -> Vec<Vec<&'e Entry<'a>>> {
    // Each column that holds a state, with its usual value if only that is to be told from the rest.
    let mut states: Vec<((usize, usize), Option<&str>)> = Vec::new();
    for column in set[0].columns() {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        set.iter().for_each(|entry| *counts.entry(entry.word(column)).or_default() += 1);
        let is_state = |word: &&str| {
            shape::is_plain(word)
                || set[0].block.is_report && !is_where(word) && word.contains(char::is_alphabetic)
        };
        let usual = counts
            .iter()
            .find(|(word, count)| **count * 3 > set.len() * 2 && !rows::is_timing(word));
        if counts.len() > 1
            && counts.len() * STATE_REPEATS <= set.len()
            && counts.keys().any(is_state)
            && !counts.keys().any(|word| rows::is_timing(word))
        {
            states.push((column, None));
        } else if let Some((usual, _)) = usual.filter(|_| counts.len() > 1) {
            states.push((column, Some(usual)));
        }
    }
    grouped(set.into_iter(), |entry| {
        let state = |&(column, usual): &(_, Option<&str>)| {
            Some(entry.word(column)).filter(|&word| usual.is_none_or(|usual| usual == word))
        };
        hash(states.iter().map(state).collect::<Vec<_>>())
    })
}

/// Whether the blocks share most of their words, and so are more than the same length by chance.
fn differ_little(set: &[&Entry]) -> bool {
    let (mut shared, mut differing) = (0, 0);
    for column in set[0].columns() {
        let first = set[0].word(column);
        match set.iter().all(|entry| entry.word(column) == first) {
            true => shared += usize::from(first.contains(char::is_alphabetic)),
            false => differing += usize::from(!is_where(first) && !rows::is_volatile(first)),
        }
    }
    shared > 2 * differing
}
