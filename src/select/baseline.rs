//! Texts that the reader has already seen, and the stretches that a new text shares with them.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use crate::signals::place;

/// A new text is compared with this many of the sources that it is most like.
const COMPARED: usize = 6;
/// A line that a source has many times is tried at this many of its places.
const PLACES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Baseline {
    sources: Vec<Source>,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// What the reader knows it by.
    pub name: String,
    pub text: String,
    lines: OnceLock<HashSet<u64>>,
}

/// Lines of a new text that a source has too, in the same order and with none between.
#[derive(Clone, Debug, PartialEq)]
pub struct Shared {
    pub lines: Range<usize>,
    /// The source's index among those compared, and the first of the lines in it.
    pub source: usize,
    pub start: usize,
}

impl Shared {
    /// The line after them in the source.
    pub fn end(&self) -> usize {
        self.start + self.lines.len()
    }
}

/// The hash of each of the text's lines without its number and padding, and the line's length.
fn lines(text: &str) -> impl Iterator<Item = (u64, usize)> {
    let bare = text.lines().map(|line| place::unnumbered(line).unwrap_or(line).trim());
    bare.map(|line| (FixedState::default().hash_one(line), line.len()))
}

impl Source {
    fn has(&self, line: u64) -> bool {
        self.lines.get_or_init(|| lines(&self.text).map(|(hash, _)| hash).collect()).contains(&line)
    }
}

impl Baseline {
    /// Adds a text just as the reader saw it. `name` completes "as in …".
    pub fn add(&mut self, name: &str, text: &str) {
        self.sources.push(Source { name: name.into(), text: text.into(), lines: OnceLock::new() });
    }

    /// Each source's name and text, earliest first.
    pub fn sources(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.sources.iter().map(|source| (source.name.as_str(), source.text.as_str()))
    }

    /// The sources that have the most of this text. Each is chosen for lines that those before it
    /// lack, and the later of two equals goes first.
    pub fn likest(&self, text: &str) -> Vec<&Source> {
        let (mut wanted, mut likest): (Vec<_>, _) = (lines(text).collect(), Vec::new());
        let mut sources: Vec<&Source> = self.sources.iter().collect();
        while likest.len() < COMPARED {
            let common = |source: &Source| -> usize {
                wanted.iter().filter(|(line, _)| source.has(*line)).map(|(_, bytes)| bytes).sum()
            };
            let mut sharing: Vec<(usize, &Source)> =
                sources.iter().map(|&it| (common(it), it)).collect();
            sharing.retain(|(bytes, _)| *bytes > 0);
            let Some(&(_, best)) = sharing.iter().max_by_key(|(bytes, _)| *bytes) else { break };
            sources = sharing.into_iter().map(|(_, source)| source).collect();
            wanted.retain(|(line, _)| !best.has(*line));
            likest.push(best);
        }
        likest
    }
}

/// The longest stretches that the lines share with the sources, from the first line on. Lines are
/// given as hashes.
pub fn shared(lines: &[u64], sources: &[Vec<u64>]) -> Vec<Shared> {
    let mut places: HashMap<u64, Vec<(usize, usize)>> = HashMap::default();
    for (source, known) in sources.iter().enumerate() {
        for (at, &line) in known.iter().enumerate() {
            let places = places.entry(line).or_default();
            places.extend((places.len() < PLACES * (source + 1)).then_some((source, at)));
        }
    }
    let (mut all, mut at): (Vec<Shared>, _) = (Vec::new(), 0);
    while at < lines.len() {
        // After a few changed or dropped lines, a source most likely goes on where it left off.
        let onward = all.last().map(|last| (last.source, last.end()..last.end() + PLACES));
        let onward =
            onward.into_iter().flat_map(|(source, starts)| starts.map(move |it| (source, it)));
        let tries = onward.chain(places.get(&lines[at]).into_iter().flatten().copied());
        let found = tries.map(|(source, start)| {
            let known = sources[source].iter().skip(start);
            let length = lines[at..].iter().zip(known).take_while(|(new, old)| new == old).count();
            Shared { lines: at..at + length, source, start }
        });
        let longest = found.min_by_key(|it| std::cmp::Reverse(it.lines.len()));
        let longest = longest.filter(|it| !it.lines.is_empty());
        at = longest.as_ref().map_or(at + 1, |it| it.lines.end);
        all.extend(longest);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_or_missing_line_parts_two_stretches() {
        let found = shared(&[1, 2, 9, 4, 5, 7, 8], &[vec![5, 1], vec![1, 2, 3, 4, 5, 6, 7, 8]]);
        let stretch = |lines, start| Shared { lines, source: 1, start };
        assert_eq!(found, [stretch(0..2, 0), stretch(3..5, 3), stretch(5..7, 6)]);
    }
}
