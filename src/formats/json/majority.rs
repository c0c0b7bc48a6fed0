//! Finds the routine majority in a stream of documents, such as the progress that a build or a test
//! run reports in JSON Lines: many that differ only in a name or a number and share one state,
//! beside a few that are of another type or tell of trouble.

use foldhash::{HashMap, HashSet};

use super::tape::Value;
use crate::formats::lines::commonest;
use crate::formats::records::{self, FEWEST};
use crate::signals::severity::{self, Severity};
use crate::signals::shape;

/// A longer string is no state.
const LONGEST_STATE: usize = 32;
/// A word is a document's own if no more than one in this many has it.
const OWN_WORD: usize = 10;
/// So many keys of a document are tried as the one that holds its state.
const TRIED_KEYS: usize = 10;

pub struct Majority {
    /// For each document.
    pub is_routine: Vec<bool>,
    /// The size of those that are not.
    pub other_bytes: usize,
}

impl Majority {
    pub fn of(stream: Value) -> Option<Self> {
        let count = stream.members().count();
        let middle =
            stream.members().nth(count / 2).filter(|it| count > FEWEST && it.is_object())?;
        let is_state = |it: &Value| it.string().is_some_and(|state| state.len() <= LONGEST_STATE);
        let mut wanted = records::sample(count).peekable();
        let sampled =
            stream.members().enumerate().filter(|(at, _)| wanted.next_if_eq(at).is_some());
        let sample: Vec<Value> = sampled.map(|(_, document)| document).collect();
        let states = middle.members().filter(is_state);
        states.take(TRIED_KEYS).find_map(|state| Self::by_state(stream, &sample, state.key()))
    }

    fn by_state(stream: Value, sample: &[Value], key: &str) -> Option<Self> {
        let (usual, count) = commonest(sample.iter().map(|document| state(*document, key)))?;
        usual.filter(|usual| {
            count * 3 >= sample.len() * 2 && severity::of(usual) == Severity::Routine
        })?;
        let routine: Vec<Value> =
            sample.iter().copied().filter(|it| state(*it, key) == usual).collect();
        let is_routine: Vec<bool> = stream.members().map(|it| state(it, key) == usual).collect();
        let others = || stream.members().zip(&is_routine).filter(|(_, is)| !**is).map(|(it, _)| it);
        // Rows that only have another value in some column are a table, and all of it is content.
        let keys: HashSet<&str> =
            routine.iter().flat_map(|it| it.members().map(Value::key)).collect();
        let is_news = |document: Value| {
            state(document, key).is_some_and(|state| {
                let known = document.members().filter(|it| keys.contains(it.key())).count();
                severity::of(state) > Severity::Routine
                    || known * 2 <= document.members().count().max(keys.len())
            })
        };
        let is_majority = is_routine.iter().filter(|&&is| is).count() >= FEWEST
            && others().any(is_news)
            && differ_in_a_name(&routine);
        let other_bytes = others().map(|document| document.bytes().len()).sum();
        is_majority.then_some(Self { is_routine, other_bytes })
    }
}

fn state<'a>(document: Value<'a>, key: &str) -> Option<&'a str> {
    document.members().find(|member| member.key() == key)?.string()
}

/// Whether, in nearly every document, one string without spaces has all the words that are its own.
fn differ_in_a_name(documents: &[Value]) -> bool {
    let mut holders: HashMap<&str, usize> = HashMap::default();
    for &document in documents {
        let distinct: HashSet<&str> = strings(document).into_iter().flat_map(words).collect();
        distinct.into_iter().for_each(|word| *holders.entry(word).or_default() += 1);
    }
    let has_one_name = |document: &&Value| {
        let strings = strings(**document);
        let is_own = |word: &&str| holders[word] * OWN_WORD <= documents.len();
        let own: HashSet<&str> = strings.iter().copied().flat_map(words).filter(is_own).collect();
        let has_all = |string: &&str| {
            words(string).filter(|word| own.contains(word)).collect::<HashSet<_>>().len()
                == own.len()
        };
        strings.iter().any(|string| !string.contains(' ') && has_all(string))
    };
    documents.iter().filter(has_one_name).count() * 10 >= documents.len() * 9
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    shape::words(text).map(|(_, word)| word)
}

/// The strings in a value, but for those in a list of strings, which are its tags or options.
fn strings(value: Value<'_>) -> Vec<&str> {
    value.descendants().filter(|inner| !inner.key().is_empty()).filter_map(Value::string).collect()
}
