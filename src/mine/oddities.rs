//! Finds the line that is one word away from a common one, wherever in the line that word is.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::line::{Line, Row};
use super::scan::mix;
use crate::signals::time::is_calendar_name;
use crate::signals::{rarity, shape};

/// Past this many shapes, or this many bytes of their lines, the odd ones are picked out and the
/// rare ones forgotten.
const SHAPE_LIMIT: usize = 20_000;
const BYTE_LIMIT: usize = 3 << 20;
const ODDITY_LIMIT: usize = 40;
/// Few lines have more words.
const USUAL_WORDS: usize = 24;
/// What a word adds to its line's surprise by standing nowhere else in the log.
const NOVELTY_BITS: f32 = 3.0;

#[derive(Default)]
pub struct Oddities {
    shapes: HashMap<u64, Seen>,
    bytes: usize,
    found: Vec<Oddity>,
}

/// The lines of one shape.
struct Seen {
    count: usize,
    first: Arc<Line>,
}

/// The lines that have the same words.
struct Sentence<'a> {
    count: usize,
    line: &'a Arc<Line>,
    words: Vec<Word>,
}

pub struct Oddity {
    pub line: Arc<Line>,
    /// Where the odd word is.
    pub offset: usize,
    /// In bits: how much more common the usual word is than any other in that place.
    pub surprise: f32,
}

/// What was seen in one place, among lines whose other words are all the same.
#[derive(Clone, Copy, Default)]
struct Place {
    variants: usize,
    commonest: usize,
}

impl Oddities {
    pub fn add(&mut self, row: &Row) {
        let seen = self.shapes.entry(row.shape.words).or_insert_with(|| {
            let first = row.remember();
            self.bytes += first.size();
            Seen { count: 0, first }
        });
        seen.count += 1;
        if self.shapes.len() > SHAPE_LIMIT || self.bytes > BYTE_LIMIT {
            self.harvest();
            self.forget_rare();
        }
    }

    /// The oddities, the most surprising first.
    pub fn finish(mut self) -> Vec<Oddity> {
        self.harvest();
        self.found
    }

    fn forget_rare(&mut self) {
        let mut least = 2;
        while self.shapes.len() > SHAPE_LIMIT / 2 || self.bytes > BYTE_LIMIT / 2 {
            self.shapes.retain(|_, seen| seen.count >= least);
            self.bytes = self.shapes.values().map(|seen| seen.first.size()).sum();
            least *= 2;
        }
    }

    fn harvest(&mut self) {
        let counts = || self.shapes.values().map(|seen| seen.count);
        if counts().all(|count| count == 1) || counts().all(|count| count > 1) {
            return;
        }
        // Shapes that differ only in punctuation are one sentence.
        let mut sentences: HashMap<u64, Sentence> = HashMap::default();
        for Seen { count, first: line } in self.shapes.values() {
            let mut words = Vec::with_capacity(USUAL_WORDS);
            words.extend(words_of(line));
            let sentence = words.iter().fold(0, |sum, word| sum ^ word.placed);
            sentences.entry(sentence).or_insert(Sentence { count: 0, line, words }).count += count;
        }
        let (places, uses) = tally(&sentences);
        for (sentence, Sentence { line, words, .. }) in
            sentences.iter().filter(|(_, it)| it.count == 1)
        {
            let surprises = words.iter().filter_map(|word| {
                let Place { variants, commonest } = *places.get(&word.gap_in(*sentence))?;
                let novelty = if uses[&word.hash] == 1 { NOVELTY_BITS } else { 0.0 };
                let odds = commonest as f32 / (variants - 1).pow(2) as f32;
                let is_odd = rarity::is_exception(1, commonest, commonest + variants - 1);
                is_odd.then(|| (odds.log2() + novelty, word.offset))
            });
            if let Some((surprise, offset)) = surprises.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
                self.found.push(Oddity { line: Arc::clone(line), offset, surprise });
            }
        }
        self.found.sort_by(|a, b| {
            b.surprise.total_cmp(&a.surprise).then(a.line.number.cmp(&b.line.number))
        });
        self.found.truncate(ODDITY_LIMIT);
    }
}

/// The places where a word can be odd, which are those that some repeated sentence has, and how
/// often the log uses each word that a lone sentence has in one.
fn tally(sentences: &HashMap<u64, Sentence>) -> (HashMap<u64, Place>, HashMap<u64, usize>) {
    // Each word, with its gap and its sentence's count.
    let words = || {
        sentences.iter().flat_map(|(&sentence, Sentence { count, words, .. })| {
            words.iter().map(move |word| (word, word.gap_in(sentence), *count))
        })
    };
    let (mut places, mut uses) = (HashMap::<u64, Place>::default(), HashMap::default());
    places.reserve(sentences.values().filter(|it| it.count > 1).map(|it| it.words.len()).sum());
    for (_, gap, count) in words().filter(|&(.., count)| count > 1) {
        let place = places.entry(gap).or_default();
        place.variants += 1;
        place.commonest = place.commonest.max(count);
    }
    for (word, gap, _) in words().filter(|&(.., count)| count == 1) {
        if let Some(place) = places.get_mut(&gap) {
            place.variants += 1;
            uses.insert(word.hash, 0);
        }
    }
    for (word, _, count) in words() {
        if let Some(uses) = uses.get_mut(&word.hash) {
            *uses += count;
        }
    }
    (places, uses)
}

/// A word of a line, hashed so that the line's hash can have it taken out again.
struct Word {
    offset: usize,
    hash: u64,
    /// A hash of its position.
    place: u64,
    /// A hash of the word in its position.
    placed: u64,
}

impl Word {
    /// The hash of its sentence with a gap in its place.
    fn gap_in(&self, sentence: u64) -> u64 {
        sentence ^ self.placed ^ self.place
    }
}

fn words_of(line: &Line) -> impl Iterator<Item = Word> {
    let words = shape::words(line.body()).filter(|(_, word)| !is_calendar_name(word));
    words.zip(1..).map(|((offset, word), position)| {
        let (hash, place) = (FixedState::default().hash_one(word), mix(0, position));
        Word { offset: line.body_start + offset, hash, place, placed: mix(hash, place) }
    })
}
