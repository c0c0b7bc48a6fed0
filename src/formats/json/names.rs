//! Readable names for what a document repeats: large values, and the starts of URLs and paths.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::syntax::{SEGMENT_ENDS, is_naming};
use super::tape::Value;
use crate::text::Slice;

/// Smaller containers read better said again than looked up.
const SMALLEST_CONTAINER: usize = 100;
/// Only a value this large is worth a name that needs a number to tell it from another.
const NUMBER_PAYS: usize = 400;
const SHORTEST_STRING: usize = 240;
/// The bytes that an object must share with another to be written as a variant of it.
const SHARED_PAYS: usize = 150;
/// Each level of nesting hashes a value once more, which this bounds.
const LARGEST: usize = 1 << 16;

const SHORTEST_PREFIX: usize = 20;
/// A prefix has to save this many bytes to be worth a reader's look-up...
const PREFIX_PAYS: usize = 300;
/// ...and a reader keeps only so many in mind.
const PREFIX_LIMIT: usize = 12;
/// About the bytes that a use of a name costs.
const NAME_COST: usize = 10;
/// Prefixes are chosen from this many addresses, and this many segments of each.
const ADDRESS_LIMIT: usize = 5000;
const SEGMENT_LIMIT: usize = 12;

/// What a first writing of the document met.
#[derive(Default)]
pub struct Census<'a> {
    seen: HashSet<&'a str>,
    repeats: HashSet<&'a str>,
    /// The first object with each sequence of keys.
    shapes: HashMap<u64, Value<'a>>,
    variants: HashMap<&'a str, Value<'a>>,
    addresses: Vec<&'a str>,
}

#[derive(Default)]
pub struct Names<'a> {
    /// The values that recur, each with its name once it has been written.
    repeats: HashMap<&'a str, Option<String>>,
    /// The objects that differ little from an earlier one, each with that one.
    variants: HashMap<&'a str, Value<'a>>,
    /// How often each name was asked for.
    taken: HashMap<String, usize>,
    /// Longest first.
    pub prefixes: Vec<Prefix<'a>>,
}

pub struct Prefix<'a> {
    pub text: &'a str,
    pub name: String,
}

pub enum Mention<'n> {
    First(&'n str),
    Again(&'n str),
}

pub fn may_be_named(value: Value) -> bool {
    let smallest = if value.is_container() { SMALLEST_CONTAINER } else { SHORTEST_STRING };
    (smallest..=LARGEST).contains(&value.bytes().len())
}

impl<'a> Census<'a> {
    /// Notes the value, and says whether it was met before.
    pub fn repeats(&mut self, value: Value<'a>) -> bool {
        let is_repeat = !self.seen.insert(value.text());
        if is_repeat {
            self.repeats.insert(value.text());
        }
        is_repeat
    }

    /// An object met before that has the same keys, and mostly the same values.
    pub fn model(&mut self, object: Value<'a>) -> Option<Value<'a>> {
        let mut shape = FixedState::default().build_hasher();
        object.members().for_each(|member| member.key().hash(&mut shape));
        let model = *self.shapes.entry(shape.finish()).or_insert(object);
        let pairs = || object.members().zip(model.members());
        let shared: usize = (pairs().filter(|(own, other)| own.text() == other.text()))
            .map(|(own, _)| own.key().len() + own.text().len() + 4)
            .sum();
        let mut keys = HashSet::default();
        // An object inside its model would name the model before it is complete.
        let is_near = shared >= SHARED_PAYS
            && shared * 2 >= object.text().len()
            && !model.text().contains(object.text())
            && object.members().map(Value::key).eq(model.members().map(Value::key))
            && object.members().all(|member| keys.insert(member.key()));
        is_near.then(|| {
            self.repeats.insert(model.text());
            self.variants.insert(object.text(), model);
            model
        })
    }

    pub fn note_address(&mut self, address: &'a str) {
        if self.addresses.len() < ADDRESS_LIMIT {
            self.addresses.push(address);
        }
    }

    /// `None` if nothing deserves a name.
    pub fn names(self) -> Option<Names<'a>> {
        let repeats = self.repeats.into_iter().map(|text| (text, None)).collect();
        let mut names = Names { repeats, variants: self.variants, ..Names::default() };
        for prefix in prefixes(&self.addresses) {
            let segments = prefix.rsplit(SEGMENT_ENDS).map(slug).filter(|word| is_readable(word));
            let name = names.claim(&segments.take(2).collect::<Vec<_>>(), false);
            names.prefixes.extend(name.map(|name| Prefix { text: prefix, name }));
        }
        names.prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.text.len()));
        (!names.repeats.is_empty() || !names.prefixes.is_empty()).then_some(names)
    }
}

impl<'a> Names<'a> {
    /// The object that this one is a variant of, if that has been written and named.
    pub fn model(&self, object: Value) -> Option<(Value<'a>, &str)> {
        let model = *self.variants.get(object.text())?;
        let name = self.repeats.get(model.text())?.as_deref()?;
        Some((model, name))
    }

    /// The name of a value that recurs.
    pub fn mention(&mut self, value: Value) -> Option<Mention<'_>> {
        if self.repeats.get(value.text())?.is_some() {
            return self.repeats[value.text()].as_deref().map(Mention::Again);
        }
        let strings = || value.descendants().take(50).filter(|inner| inner.string().is_some());
        let readable = |inner: Value| Some(slug(inner.content())).filter(|word| is_readable(word));
        let inner = (strings().filter(|inner| is_naming(inner.key())).find_map(readable))
            .or_else(|| strings().find_map(readable));
        let words = [Some(slug(value.key())).filter(|key| is_readable(key)), inner];
        let words: Vec<String> = words.into_iter().flatten().collect();
        let Some(name) = self.claim(&words, value.text().len() >= NUMBER_PAYS) else {
            self.repeats.remove(value.text());
            return None;
        };
        Some(Mention::First(self.repeats.get_mut(value.text())?.insert(name)))
    }

    /// The name of the address's longest named prefix, and the rest of it.
    pub fn abbreviate<'t>(&self, address: &'t str) -> Option<(&str, &'t str)> {
        self.prefixes.iter().find_map(|Prefix { text, name }| {
            let rest = address.strip_prefix(text)?;
            (rest.is_empty() || rest.starts_with(SEGMENT_ENDS)).then_some((name.as_str(), rest))
        })
    }

    /// A name not yet in use: the first word, or else all of them, or else those and a number.
    fn claim(&mut self, words: &[String], may_number: bool) -> Option<String> {
        let first = words.first().map_or("same", String::as_str);
        let is_free = !self.taken.contains_key(first);
        let name = if is_free || words.is_empty() { first.to_owned() } else { words.join("_") };
        let uses = self.taken.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { Some(name) } else { may_number.then(|| format!("{name}~{uses}")) }
    }
}

/// The text's opening words, joined by `_`.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words
        .take_while(|word| !word.bytes().all(|byte| byte.is_ascii_digit()))
        .take(3)
        .collect::<Vec<_>>()
        .join("_")
}

/// Whether a slug is words, not a number or a hash.
fn is_readable(slug: &str) -> bool {
    (3..=32).contains(&slug.len())
        && slug.starts_with(|c: char| c.is_ascii_alphabetic())
        && slug.bytes().filter(u8::is_ascii_digit).count() <= 2
}

/// A prefix that might be named.
struct Candidate<'a> {
    prefix: &'a str,
    /// The addresses that start with it, by index.
    users: Vec<usize>,
}

/// The prefixes that save most, each given those chosen before it.
fn prefixes<'a>(addresses: &[&'a str]) -> Vec<&'a str> {
    let mut index: HashMap<&str, usize> = HashMap::default();
    let mut candidates: Vec<Candidate> = Vec::new();
    for (at, address) in addresses.iter().enumerate() {
        let ends = address.match_indices(SEGMENT_ENDS).map(|(at, _)| at).chain([address.len()]);
        for end in ends.filter(|&end| end >= SHORTEST_PREFIX).take(SEGMENT_LIMIT) {
            let prefix = address.span(..end);
            let candidate = *index.entry(prefix).or_insert_with(|| {
                candidates.push(Candidate { prefix, users: Vec::new() });
                candidates.len() - 1
            });
            candidates[candidate].users.push(at);
        }
    }
    candidates.retain(|it| it.users.len() > 2 && !it.prefix.contains(['{', '[']));
    let mut covered = vec![NAME_COST; addresses.len()];
    let best = || {
        let gain = |Candidate { prefix, users }: &&Candidate| {
            let saved: usize =
                users.iter().map(|&at| prefix.len().saturating_sub(covered[at])).sum();
            saved.saturating_sub(prefix.len())
        };
        let best = candidates.iter().max_by_key(gain).filter(|it| gain(it) >= PREFIX_PAYS)?;
        for &at in &best.users {
            covered[at] = covered[at].max(best.prefix.len());
        }
        Some(best.prefix)
    };
    std::iter::from_fn(best).take(PREFIX_LIMIT).collect()
}
