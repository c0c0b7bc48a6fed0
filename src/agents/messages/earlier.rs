//! The earlier results of a request, as the model reads them: the baseline for the next.

use std::sync::Arc;

use foldhash::HashMap;

use super::call::Call;
use super::envelope::{Framed, texts_in_json};
use crate::agents::splice::Node;
use crate::select::Baseline;

/// How a result's name starts. Its number follows.
const NAME_OPENING: &str = "call ";

#[derive(Default)]
pub struct Earlier<'r> {
    baseline: Arc<Baseline>,
    /// The names of the results in `baseline`, by their numbers.
    names: HashMap<usize, String>,
    /// The texts that `baseline` has yet to get. A request with no new result never needs them.
    waiting: Vec<Seen<'r>>,
}

pub struct Seen<'r> {
    /// The place of its result in the request, from 1.
    pub number: usize,
    pub call: &'r Call<'r>,
    pub text: String,
}

impl<'r> Earlier<'r> {
    pub fn extend(&mut self, texts: Vec<Seen<'r>>) {
        self.waiting.extend(texts);
    }

    /// Drop the baseline before asking for the next, so that it grows in place.
    pub fn baseline(&mut self) -> Option<Arc<Baseline>> {
        for Seen { number, call, text } in self.waiting.drain(..) {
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
                Arc::make_mut(&mut self.baseline).add(&name, expanded.as_deref().unwrap_or(body));
            }
            self.names.insert(number, name);
        }
        (!self.names.is_empty()).then(|| Arc::clone(&self.baseline))
    }

    /// Whether the text names a result of the baseline.
    pub fn is_named_in(&self, text: &str) -> bool {
        text.split(NAME_OPENING).skip(1).any(|rest| {
            let number = rest
                .split(|c: char| !c.is_ascii_digit())
                .next()
                .and_then(|digits| digits.parse().ok());
            number
                .and_then(|number| self.names.get(&number))
                .is_some_and(|name| text.contains(name))
        })
    }
}
