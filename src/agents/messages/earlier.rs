//! The earlier results of a request, as the model reads them: what a new one may refer to.

use std::sync::Arc;

use foldhash::HashMap;

use super::memo::Key;
use super::numbers::Numbering;
use super::reads::Files;
use super::shorten::Text;
use crate::agents::envelope::{Framed, texts_in_json};
use crate::agents::splice::Node;
use crate::select::Baseline;

/// How a result's name starts. Its number follows.
const NAME_OPENING: &str = "call ";
/// How many conversations' indexes are kept between turns, and how many bytes of text in all.
const INDEXES_KEPT: usize = 8;
const BYTES_KEPT: usize = 8 << 20;
/// A command's output is compared with at least this many of the latest results, and at most twice
/// as many, so that a turn's time does not grow with the conversation.
const BASELINE_SOURCES: usize = 100;

/// The indexes of the latest requests, oldest first. The next turn of a conversation adds to its
/// own, which is faster than building it anew and gives the same.
#[derive(Default)]
pub struct Indexes(Vec<Index>);

#[derive(Default)]
pub struct Index {
    baseline: Arc<Baseline>,
    pub files: Files,
    /// The names of the results that it has, by their numbers.
    names: HashMap<usize, String>,
    bytes: usize,
    /// Stands for the conversation up to the last compaction or batch.
    era: Key,
    /// How many of the request's texts it has passed, and the `history` of the last.
    passed: usize,
    history: Key,
}

impl Index {
    /// Drop it before the index gets more, so that it grows in place.
    pub fn baseline(&self) -> Option<Arc<Baseline>> {
        (!self.names.is_empty()).then(|| Arc::clone(&self.baseline))
    }

    fn add(&mut self, Text { result, number, field, sent, .. }: &Text) {
        // Not every model is shown the ids of calls, and few can count them unaided.
        let name = match result.call.label().as_str() {
            "" => format!("{NAME_OPENING}{number}"),
            label => format!("{NAME_OPENING}{number} `{label}`"),
        };
        let original = field.text().unwrap_or_default();
        if let Some(folded) = &sent.folded {
            let read = Framed::new(&original).body;
            self.files.add(&name, read, Numbering::of(&result.call), folded);
            self.bytes += read.len();
        }
        let shows_every_line = sent.folded.as_ref().is_some_and(Vec::is_empty);
        let text = match sent.text.as_deref() {
            Some(text) if !shows_every_line => text,
            _ => &original,
        };
        let texts = match texts_in_json(text) {
            Some(strings) => strings.into_iter().filter_map(Node::string).collect(),
            None => vec![text.to_owned()],
        };
        for body in texts.iter().map(|text| Framed::new(text).body) {
            // The model can read every line in a lossless form.
            let expanded = crate::expand(body);
            self.add_to_baseline(&name, expanded.as_deref().unwrap_or(body));
        }
        self.names.insert(*number, name);
    }

    fn add_to_baseline(&mut self, name: &str, lines: &str) {
        if self.baseline.sources().count() == 2 * BASELINE_SOURCES {
            let mut latest = Baseline::default();
            let sources = self.baseline.sources().skip(BASELINE_SOURCES);
            sources.for_each(|(name, text)| latest.add(name, text));
            self.baseline = Arc::new(latest);
        }
        Arc::make_mut(&mut self.baseline).add(name, lines);
        self.bytes += lines.len();
    }
}

pub struct Earlier<'r> {
    index: Index,
    /// The first of the request's texts that the model can still read.
    first: usize,
    kept: &'r mut Vec<Index>,
}

impl<'r> Earlier<'r> {
    pub fn new(Indexes(kept): &'r mut Indexes) -> Self {
        Self { index: Index::default(), first: 0, kept }
    }

    /// The texts before `first` are gone.
    pub fn forget(&mut self, first: usize, history: Key) {
        self.first = first;
        self.start_anew(history);
    }

    /// Earlier texts have changed, and `history` now stands for them.
    pub fn start_anew(&mut self, history: Key) {
        self.index = Index { era: history, passed: self.first, ..Index::default() };
    }

    /// The index of these texts. A request with no new result never asks for it.
    pub fn index(&mut self, texts: &[Text]) -> &Index {
        let is_further = |kept: &Index| {
            kept.era == self.index.era
                && kept.passed > self.index.passed
                && texts.get(kept.passed - 1).is_some_and(|last| last.history == kept.history)
        };
        if let Some(at) = self.kept.iter().rposition(is_further) {
            self.index = self.kept.remove(at);
        }
        for text in &texts[self.index.passed..] {
            if !text.is_retired {
                self.index.add(text);
            }
            (self.index.passed, self.index.history) = (self.index.passed + 1, text.history);
        }
        &self.index
    }

    /// Keeps the index for the conversation's next turn.
    pub fn finish(self) {
        self.kept.extend((!self.index.names.is_empty()).then_some(self.index));
        while self.kept.len() > INDEXES_KEPT
            || self.kept.iter().map(|index| index.bytes).sum::<usize>() > BYTES_KEPT
        {
            self.kept.remove(0);
        }
    }

    /// Whether the text names a result of the index.
    pub fn is_named_in(&self, text: &str) -> bool {
        let mut names = numbers_in(text).filter_map(|number| self.index.names.get(&number));
        names.any(|name| text.contains(name))
    }
}

/// The numbers of the results that a text may refer to.
pub fn numbers_in(text: &str) -> impl Iterator<Item = usize> {
    let after_openings = text.split(NAME_OPENING).skip(1);
    after_openings.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}
