//! Ranks texts against a question by BM25.

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

/// The usual BM25 constants: how fast repeats saturate, and how much length counts.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Stemming never changes this many opening characters of a longer word, so a word that opens
/// like no term of the query needs no stemming.
const STABLE_PREFIX: usize = 2;

/// A question, as terms to look for.
#[derive(Clone, Debug)]
pub struct Query {
    terms: HashMap<String, usize>,
    openings: Vec<String>,
}

/// The query's terms as they occur in one text.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    length: u32,
    /// Each term found, with how often, in the order of the query.
    pub counts: Vec<(usize, u32)>,
}

/// How common each term is among the texts seen, which is all that scoring needs of them.
#[derive(Debug, Default)]
pub struct Collection {
    texts: usize,
    length: u64,
    holding: Vec<usize>,
}

impl Query {
    pub fn new(question: &str) -> Self {
        let mut terms = HashMap::default();
        let mut openings = Vec::new();
        each_word(question, |word| {
            let next = terms.len();
            terms.entry(stem(word)).or_insert(next);
            openings.push(word.chars().take(STABLE_PREFIX).collect());
        });
        Self { terms, openings }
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
        each_word(text, |word| {
            hits.length += 1;
            if self.openings.iter().any(|opening| word.starts_with(opening.as_str()))
                && let Some(&term) = self.terms.get(&stem(word))
            {
                match hits.counts.binary_search_by_key(&term, |count| count.0) {
                    Ok(at) => hits.counts[at].1 += 1,
                    Err(at) => hits.counts.insert(at, (term, 1)),
                }
            }
        });
        hits
    }
}

impl Collection {
    pub fn add(&mut self, hits: &Hits) {
        self.texts += 1;
        self.length += u64::from(hits.length);
        for &(term, _) in &hits.counts {
            self.holding.resize(self.holding.len().max(term + 1), 0);
            self.holding[term] += 1;
        }
    }

    /// The score of a text that was added.
    pub fn score(&self, hits: &Hits) -> f32 {
        let relative_length = hits.length as f32 * self.texts as f32 / self.length.max(1) as f32;
        let saturation = K1 * (1.0 - B + B * relative_length);
        let term_score = |&(term, count): &(usize, u32)| {
            let (holding, count) = (self.holding[term] as f32, count as f32);
            let rarity = (1.0 + (self.texts as f32 - holding + 0.5) / (holding + 0.5)).ln();
            rarity * count * (K1 + 1.0) / (count + saturation)
        };
        hits.counts.iter().map(term_score).sum()
    }
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Gives each word in lower case. An identifier gives its parts and also itself.
fn each_word(text: &str, mut give: impl FnMut(&str)) {
    let joins = |c: char| "_-./".contains(c);
    for compound in text.split(|c: char| !c.is_alphanumeric() && !joins(c)) {
        let compound = compound.trim_matches(joins);
        let mut parts = 0;
        for part in compound.split(joins).filter(|part| !part.is_empty()) {
            give(&part.to_lowercase());
            parts += 1;
        }
        if parts > 1 {
            give(&compound.to_lowercase());
        }
    }
}
