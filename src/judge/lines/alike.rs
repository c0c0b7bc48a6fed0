//! Finds blocks that say the same thing of different names or places.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Block, Fold, Group, Line, Reach, Tree, Verdict};
use crate::rules::{Label, Mark};
use crate::signals::{number, place, rarity, shape};

/// Blocks that differ in more than their names and places are said once if there are this many.
const FEWEST_ALIKE: usize = 8;
/// A place in the blocks holds a state, and not a name, if its values come this often on average.
const STATE_REPEATS: usize = 3;
/// Stands for a word that would be another in another run, and so tells nothing of its block.
const VOLATILE: &str = "";

/// A block, as the lines that are compared.
pub struct Entry<'a> {
    pub block: &'a Block,
    pub lines: Vec<Words<'a>>,
    /// The file that it stands under, if it gives only a position.
    pub file: Option<&'a str>,
    /// Only blocks under the same heading are said together.
    scope: Option<usize>,
}

pub struct Words<'a> {
    pub words: Vec<&'a str>,
    /// Whether the line says where, and not what: a test's name and arguments, a frame, or the
    /// line that failed.
    pub is_place: bool,
}

pub fn fold(tree: &Tree, reach: Reach, verdict: &mut Verdict) {
    // A block that heads lines beyond its end has to stay where it is.
    let mut last_child = vec![0; tree.lines.len()];
    for at in (0..tree.lines.len()).filter(|&at| verdict.stays(at)) {
        tree.parents[at].into_iter().for_each(|parent| last_child[parent] = at);
    }
    let is_open = |block: &&Block| {
        let is_bound = |at: usize| {
            last_child[at] >= block.lines.end
                || matches!(
                    verdict.folds[at],
                    Some(Fold::Seen(_) | Fold::Runner | Fold::Noise(Label::Noise))
                )
        };
        let is_placed = |line: &Line| line.has(Mark::Placed) || line.has(Mark::Pointer);
        let is_diagnostic = || tree.lines[block.lines.clone()].iter().take(2).any(is_placed);
        (reach == Reach::Output || is_diagnostic())
            && stands_alone(tree, block)
            && !block.lines.clone().any(is_bound)
    };
    let blocks = tree.blocks.iter().filter(is_open);
    let entries: Vec<Entry> = blocks.map(|block| Entry::new(tree, verdict, block)).collect();
    let mut sets = Vec::new();
    if reach == Reach::Output {
        grouped(entries.iter(), Entry::skeleton).into_iter().for_each(|set| split(set, &mut sets));
    }
    let mut is_taken = vec![false; tree.lines.len()];
    sets.iter().flatten().for_each(|entry| is_taken[entry.block.lines.start] = true);
    let others =
        entries.iter().filter(|it| it.block.is_report() && !is_taken[it.block.lines.start]);
    sets.extend(grouped(others, Entry::message));
    for set in sets {
        let Some(group) = Group::of(&tree.lines, &set) else { continue };
        for Range { start, end } in set[1..].iter().map(|entry| entry.block.lines.clone()) {
            // The line that is drawn above a block goes with it.
            let is_ruled =
                tree.lines[start - 1].label == Label::Ruler && tree.block_of(start - 1).is_none();
            verdict.folds[start - usize::from(is_ruled)..end]
                .fill(Some(Fold::Member(verdict.groups.len())));
        }
        verdict.groups.push(group);
    }
}

/// Whether the block means the same away from its neighbours: it is a report, a paragraph, or a
/// line with others indented under it. Any other may be only a piece of a record.
fn stands_alone(tree: &Tree, block: &Block) -> bool {
    let (lines, after) = (&tree.lines[block.lines.clone()], tree.lines.get(block.lines.end));
    block.is_report()
        || lines[0].follows_blank && after.is_none_or(|after| after.follows_blank)
        || lines[1..].iter().all(|line| line.depth > lines[0].depth)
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
    fn new(tree: &'a Tree, verdict: &Verdict, block: &'a Block) -> Self {
        let first = &tree.lines[block.lines.start];
        let is_titled = first.is_title() && block.lines.len() > 1;
        let is_thread = !block.is_report()
            && tree.lines[block.lines.clone()].iter().any(|it| it.label == Label::Frame);
        let message = tree.message(block).unwrap_or(block.lines.start + 1);
        let words = |at: usize| {
            let line = &tree.lines[at];
            let is_first = at == block.lines.start;
            // Quoted source is in its file, at the place that is given.
            let is_compared = match line.label {
                Label::Ruler => false,
                Label::Quote => line.has(Mark::Point),
                Label::Content if is_first && block.is_report() => {
                    line.has(Mark::Placed) || !line.body().ends_with(':')
                }
                Label::Frame => !line.has(Mark::Library),
                _ => verdict.stays(at),
            };
            let is_place =
                line.label == Label::Frame || is_titled && (at < message || line.has(Mark::Point));
            let is_exact =
                block.is_failure() && line.label != Label::Quote && !line.has(Mark::Placed);
            is_compared.then(|| Words { words: words(line, is_exact, is_thread), is_place })
        };
        let parent = tree.parents[block.lines.start];
        let has_position = first.body().split(' ').next().is_some_and(place::is_position);
        let file =
            parent.map(|it| tree.lines[it].body()).filter(|it| has_position && !it.contains(' '));
        // A diagnostic that names its file needs no banner that names it too.
        let is_under_banner = parent.is_some_and(|it| tree.lines[it].label == Label::Banner);
        let scope =
            match file.is_some() || is_under_banner && place::leading(first.body()).is_some() {
                true => parent.and_then(|parent| tree.parents[parent]),
                false => parent,
            };
        Self { block, lines: block.lines.clone().filter_map(words).collect(), file, scope }
    }

    /// Equal for blocks with as many words on each line that says what.
    fn skeleton(&self) -> u64 {
        let lengths = self.lines.iter().map(|line| (!line.is_place).then_some(line.words.len()));
        hash((self.scope, self.block.severity, lengths.collect::<Vec<_>>()))
    }

    /// Equal for blocks that differ only in where they are.
    fn message(&self) -> u64 {
        let said = |line: &Words<'a>| {
            let words = line.words.iter().map(|&word| if is_where(word) { VOLATILE } else { word });
            (!line.is_place).then(|| hash(words.collect::<Vec<_>>()))
        };
        hash((self.scope, self.lines.iter().map(said).collect::<Vec<_>>()))
    }

    /// The line and the index of each word that says what.
    fn columns(&self) -> impl Iterator<Item = (usize, usize)> {
        let lines = self.lines.iter().enumerate().filter(|(_, line)| !line.is_place);
        lines.flat_map(|(at, line)| (0..line.words.len()).map(move |nth| (at, nth)))
    }

    fn word(&self, (line, nth): (usize, usize)) -> &'a str {
        self.lines[line].words[nth]
    }
}

/// The line's words. In a failure, every space counts. Addresses are overlooked in frames and
/// threads, and where one says which object is meant, as in `<Cart at 0x7f31>`. So are the carets
/// under quoted source.
fn words<'a>(line: &'a Line, is_exact: bool, is_thread: bool) -> Vec<&'a str> {
    let has_address =
        |word: &str| word.split(|c: char| !c.is_ascii_alphanumeric()).any(shape::is_address);
    let is_timing = |word: &str| {
        let value = word.split_once('=').and_then(|(_, value)| number::parse(value));
        value.is_some_and(|it| it.is_duration())
    };
    let all = line.body().split(' ').filter(|word| is_exact || !word.is_empty());
    let mut before = "";
    let word = |word: &'a str| {
        let is_identity = std::mem::replace(&mut before, word) == "at" && word.ends_with('>');
        let is_volatile = match is_thread || line.label == Label::Frame {
            true => has_address(word) || is_timing(word),
            false if line.label == Label::Quote => word.chars().all(|c| c == '^'),
            false => is_identity && has_address(word),
        };
        if is_volatile { VOLATILE } else { word }
    };
    all.map(word).collect()
}

/// A place, a position, a file or a test's path.
fn is_where(word: &str) -> bool {
    let is_path = word.contains(place::SEPARATORS)
        && word.contains('.')
        && !word.contains("://")
        && !word.starts_with(['\'', '"', '`']);
    place::of(word).is_some() || place::is_position(word) || is_path
}

/// Parts blocks of one skeleton by their states, and adds the parts that are large and much alike.
fn split<'e, 'a>(set: Vec<&'e Entry<'a>>, sets: &mut Vec<Vec<&'e Entry<'a>>>) {
    let mut open = vec![set];
    while let Some(set) = open.pop() {
        if set.len() < FEWEST_ALIKE {
            continue;
        }
        let states: Vec<_> =
            set[0].columns().filter_map(|column| State::of(&set, column)).collect();
        if !states.is_empty() {
            let key = |entry: &Entry<'a>| {
                hash(states.iter().map(|it| it.in_entry(entry)).collect::<Vec<_>>())
            };
            open.extend(grouped(set.into_iter(), key));
        } else if differ_little(&set) {
            sets.push(set);
        }
    }
}

/// A place in some blocks where there are a few words to choose from, or where nearly all agree.
struct State<'a> {
    column: (usize, usize),
    /// The word that nearly all have, if only that is to be told from the rest.
    usual: Option<&'a str>,
}

impl<'a> State<'a> {
    fn of(set: &[&Entry<'a>], column: (usize, usize)) -> Option<Self> {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        set.iter().for_each(|entry| *counts.entry(entry.word(column)).or_default() += 1);
        let is_state = |word: &&str| {
            shape::is_plain(word)
                || set[0].block.is_report() && !is_where(word) && word.contains(char::is_alphabetic)
        };
        if counts.len() == 1 {
            return None;
        }
        if counts.len() * STATE_REPEATS <= set.len() && counts.keys().any(is_state) {
            return Some(Self { column, usual: None });
        }
        let mut all = counts.into_iter();
        let (usual, _) = all.find(|&(_, count)| rarity::is_usual(count, set.len()))?;
        Some(Self { column, usual: Some(usual) })
    }

    fn in_entry(&self, entry: &Entry<'a>) -> Option<&'a str> {
        Some(entry.word(self.column)).filter(|&word| self.usual.is_none_or(|usual| usual == word))
    }
}

/// Whether the blocks share most of their words, and so are more than the same length by chance.
fn differ_little(set: &[&Entry]) -> bool {
    let (mut shared, mut differing) = (0, 0);
    for column in set[0].columns() {
        let first = set[0].word(column);
        match set.iter().all(|entry| entry.word(column) == first) {
            true => shared += usize::from(first.contains(char::is_alphabetic)),
            false => differing += usize::from(!is_where(first)),
        }
    }
    shared > 2 * differing
}
