//! Ranks texts against a question by BM25.

mod words;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use words::{Script, Tie, Word, mix, spelling};

/// The usual BM25 constants: how fast repeats saturate, and how much length counts.
const K1: f32 = 1.2;
const B: f32 = 0.6;

/// What a word is worth in any of its forms, and what its fragments add between them.
const FORM: f32 = 0.6;
const FRAGMENTS: f32 = 0.4;
/// What two words add by standing together as they do in the question.
const PAIR: f32 = 0.2;
/// A whole identifier is worth this much and its parts are halved, so that a text with only
/// some of the parts scores under a fifth as much.
const IDENTIFIER: f32 = 4.0;
/// An identifier is known by this many of its last parts.
const PARTS: usize = 8;

/// Words that shape a question. They are rare in logs and records, so rarity would favour them.
const FILLER: &str = "a about an and any are as at be been by can did do does for from had happened \
    has have how i in is it its many me much of on or s show that the their there this to was were \
    what when where which who whom whose why will with";

/// A question, as terms to look for.
#[derive(Clone, Debug, Default)]
pub struct Query {
    question: String,
    /// The term that each key stands for.
    terms: HashMap<u64, usize>,
    weights: Vec<f32>,
    identifiers: Vec<Identifier>,
    /// A bit for each opening of a word in the question. Stemming keeps a word's opening, so
    /// most words of a text need no more than a look here.
    openings: [u64; 16],
}

/// A name of several parts, such as `my-app-52`, which is a term of its own.
#[derive(Clone, Debug)]
struct Identifier {
    /// The spelling of each part.
    parts: Vec<u64>,
    term: usize,
}

/// The query's terms as they occur in one text.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    length: u32,
    /// In the order of the query.
    pub found: Vec<Hit>,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub term: usize,
    count: u32,
    weight: f32,
}

/// How common each term is among the texts seen, which is all that scoring needs of them.
#[derive(Debug, Default)]
pub struct Collection {
    texts: usize,
    length: u64,
    holding: Vec<usize>,
}

impl Query {
    /// The question as it was typed.
    pub fn question(&self) -> &str {
        &self.question
    }

    pub fn new(question: &str) -> Self {
        let mut all = Vec::new();
        words::each(question, |word| all.push(word));
        let is_filler =
            |word: &Word| FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word.text));
        let only_filler = all.iter().all(is_filler);
        let (mut query, mut before) =
            (Self { question: question.to_owned(), ..Self::default() }, None);
        for compound in all.chunk_by(|_, next| next.tie != Tie::Free) {
            let is_name = |word: &Word| word.tie == Tie::Identifier || word.has_digit();
            let parts = compound.iter().filter(|word| word.tie != Tie::Restated);
            let mut parts: Vec<u64> = parts.map(|word| spelling(word.text)).collect();
            let is_identifier = parts.len() > 1 && compound.iter().any(is_name);
            if is_identifier {
                parts.drain(..parts.len().saturating_sub(PARTS));
                let term =
                    query.term(parts.iter().fold(4, |key, &part| mix(key, part)), IDENTIFIER);
                query.identifiers.push(Identifier { parts, term });
            }
            for word in compound {
                if is_filler(word) && !only_filler {
                    before = None;
                    continue;
                }
                let term = query.add(word, if is_identifier { 0.5 } else { 1.0 });
                if let Some(before) = before.replace(term) {
                    query.term(pair(before, term), PAIR);
                }
            }
        }
        query
    }

    /// Adds a word's terms, and gives that of its form.
    fn add(&mut self, word: &Word, weight: f32) -> usize {
        let (slot, bit) = opening(word);
        self.openings[slot] |= bit;
        let mut fragments = Vec::new();
        word.fragments(|key| fragments.push(key));
        let each = match word.script {
            Script::Latin => FRAGMENTS,
            Script::Spaced => 1.0 / fragments.len() as f32,
            // About four fragments, or eight, make up one word.
            Script::Dense => 0.3,
            Script::Unspaced => 0.15,
        };
        for &key in &fragments {
            self.term(key, weight * each);
        }
        let form = if fragments.is_empty() { 1.0 } else { FORM };
        let term = self.term(stem(word).unwrap_or_else(|| spelling(word.text)), weight * form);
        self.terms.entry(spelling(word.text)).or_insert(term);
        term
    }

    fn term(&mut self, key: u64, weight: f32) -> usize {
        let term = *self.terms.entry(key).or_insert(self.weights.len());
        self.weights.resize(self.weights.len().max(term + 1), 0.0);
        self.weights[term] = self.weights[term].max(weight);
        term
    }

    /// Each text's score; 0 means that it has no term of the query.
    pub fn scores<T: AsRef<str>>(&self, texts: impl Iterator<Item = T>) -> Vec<f32> {
        let mut collection = Collection::default();
        let all: Vec<Hits> = texts.map(|text| self.hits(text.as_ref())).collect();
        all.iter().for_each(|hits| collection.add(hits));
        all.iter().map(|hits| collection.score(hits)).collect()
    }

    pub fn hits(&self, text: &str) -> Hits {
        let mut hits = Hits::default();
        let mut length = 0;
        let mut count = |term: usize| match hits.found.binary_search_by_key(&term, |hit| hit.term) {
            Ok(at) => hits.found[at].count += 1,
            Err(at) => hits.found.insert(at, Hit { term, count: 1, weight: self.weights[term] }),
        };
        let find = |key: u64| self.terms.get(&key).copied();
        let (mut parts, mut before) = ([0; PARTS], None);
        words::each(text, |word| {
            length += match word.script {
                Script::Latin | Script::Spaced => 1,
                Script::Dense | Script::Unspaced => word.text.len().div_ceil(8),
            };
            if !self.identifiers.is_empty() && word.tie != Tie::Restated {
                parts.copy_within(1.., 0);
                parts[PARTS - 1] = spelling(word.text);
                if word.tie == Tie::Free {
                    parts[PARTS - 2] = 0;
                }
                let ending = self.identifiers.iter().filter(|it| it.parts.last() == parts.last());
                ending.filter(|it| parts.ends_with(&it.parts)).for_each(|it| count(it.term));
            }
            let (slot, bit) = opening(&word);
            if word.script == Script::Latin && self.openings[slot] & bit == 0 {
                before = None;
                return;
            }
            word.fragments(|key| find(key).into_iter().for_each(&mut count));
            let term = find(spelling(word.text)).or_else(|| find(stem(&word)?));
            let both = before.zip(term).and_then(|(before, term)| find(pair(before, term)));
            term.into_iter().chain(both).for_each(&mut count);
            before = term;
        });
        hits.length = u32::try_from(length).unwrap_or(u32::MAX);
        hits
    }
}

impl Collection {
    pub fn add(&mut self, hits: &Hits) {
        self.texts += 1;
        self.length += u64::from(hits.length);
        for &Hit { term, .. } in &hits.found {
            self.holding.resize(self.holding.len().max(term + 1), 0);
            self.holding[term] += 1;
        }
    }

    /// The score of a text that was added.
    pub fn score(&self, hits: &Hits) -> f32 {
        let relative_length = hits.length as f32 * self.texts as f32 / self.length.max(1) as f32;
        let saturation = K1 * (1.0 - B + B * relative_length);
        let term_score = |&Hit { term, count, weight }: &Hit| {
            let (holding, count) = (self.holding[term] as f32, count as f32);
            let rarity = (1.0 + (self.texts as f32 - holding + 0.5) / (holding + 0.5)).ln();
            weight * (rarity * count * (K1 + 1.0) / (count + saturation))
        };
        hits.found.iter().map(term_score).sum()
    }
}

fn pair(first: usize, second: usize) -> u64 {
    mix(mix(5, first as u64), second as u64)
}

/// The place of a word's first three letters among a query's openings.
fn opening(word: &Word) -> (usize, u64) {
    let key = word.opening() >> 54;
    ((key / 64) as usize, 1 << (key % 64))
}

/// The key of the word's stem, if it may be an English word.
fn stem(word: &Word) -> Option<u64> {
    let mut buffer = [0; 24];
    let lower = buffer.get_mut(..word.text.len())?;
    lower.copy_from_slice(word.text.as_bytes());
    lower.make_ascii_lowercase();
    let lower =
        str::from_utf8(lower).ok().filter(|it| it.bytes().all(|b| b.is_ascii_lowercase()))?;
    Some(spelling(&Stemmer::create(Algorithm::English).stem(lower)))
}
