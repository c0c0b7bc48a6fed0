//! The earlier results of a request, as the model reads them: the baseline for the next.

use std::sync::Arc;

use foldhash::HashMap;

use super::call::Call;
use super::memo::Key;
use super::request::Field;
use crate::agents::envelope::{Framed, texts_in_json};
use crate::agents::splice::Node;
use crate::select::Baseline;

/// How a result's name starts. Its number follows.
const NAME_OPENING: &str = "call ";
/// How many conversations' baselines are kept between turns, and how many bytes of text in all.
const INDEXES_KEPT: usize = 8;
const BYTES_KEPT: usize = 8 << 20;

/// The baselines of the latest requests, oldest first. The next turn of a conversation adds to its
/// own, which is faster than building it anew and gives the same.
#[derive(Default)]
pub struct Indexes(Vec<Index>);

#[derive(Default)]
struct Index {
    baseline: Arc<Baseline>,
    /// The names of the results in `baseline`, by their numbers.
    names: HashMap<usize, String>,
    bytes: usize,
    /// The `history` of its last text.
    history: Key,
}

pub struct Seen<'r> {
    /// Stands for the conversation up to and with this text.
    pub history: Key,
    /// The place of its result in the request, from 1.
    pub number: usize,
    pub call: &'r Call<'r>,
    pub field: Field<'r>,
    /// What was sent in the field's place, if it did not go as it came.
    pub short: Option<String>,
}

pub struct Earlier<'r> {
    index: Index,
    /// The texts that `index` has yet to get. A request with no new result never needs them.
    waiting: Vec<Seen<'r>>,
    kept: &'r mut Vec<Index>,
}

impl Index {
    fn add(&mut self, Seen { history, number, call, field, short }: Seen) {
        let text = short.or_else(|| field.text()).unwrap_or_default();
        // Not every model is shown the ids of calls, and few can count them unaided.
        let name = match call.label().as_str() {
            "" => format!("{NAME_OPENING}{number}"),
            label => format!("{NAME_OPENING}{number} `{label}`"),
        };
        let texts = match texts_in_json(&text) {
            Some(strings) => strings.into_iter().filter_map(Node::string).collect(),
            None => vec![text],
        };
        for body in texts.iter().map(|text| Framed::new(text).body) {
            // The model can read every line in a lossless form.
            let expanded = crate::expand(body);
            let lines = expanded.as_deref().unwrap_or(body);
            Arc::make_mut(&mut self.baseline).add(&name, lines);
            self.bytes += lines.len();
        }
        self.names.insert(number, name);
        self.history = history;
    }
}

impl<'r> Earlier<'r> {
    pub fn new(Indexes(kept): &'r mut Indexes) -> Self {
        Self { index: Index::default(), waiting: Vec::new(), kept }
    }

    pub fn extend(&mut self, texts: Vec<Seen<'r>>) {
        self.waiting.extend(texts);
    }

    pub fn clear(&mut self) {
        (self.index, self.waiting) = Default::default();
    }

    /// Drop the baseline before asking for the next, so that it grows in place.
    pub fn baseline(&mut self) -> Option<Arc<Baseline>> {
        let known = self.waiting.iter().enumerate().rev().find_map(|(last, seen)| {
            Some((last, self.kept.iter().position(|index| index.history == seen.history)?))
        });
        if let Some((last, index)) = known {
            self.index = self.kept.remove(index);
            self.waiting.drain(..=last);
        }
        self.waiting.drain(..).for_each(|seen| self.index.add(seen));
        (!self.index.names.is_empty()).then(|| Arc::clone(&self.index.baseline))
    }

    /// Keeps the baseline for the conversation's next turn.
    pub fn finish(self) {
        self.kept.extend((!self.index.names.is_empty()).then_some(self.index));
        while self.kept.len() > INDEXES_KEPT
            || self.kept.iter().map(|index| index.bytes).sum::<usize>() > BYTES_KEPT
        {
            self.kept.remove(0);
        }
    }

    /// Whether the text names a result of the baseline.
    pub fn is_named_in(&self, text: &str) -> bool {
        text.split(NAME_OPENING).skip(1).any(|rest| {
            let number = rest
                .split(|c: char| !c.is_ascii_digit())
                .next()
                .and_then(|digits| digits.parse().ok());
            number
                .and_then(|number| self.index.names.get(&number))
                .is_some_and(|name| text.contains(name))
        })
    }
}
