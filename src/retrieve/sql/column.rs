//! Whether a column holds numbers, so that they compare as numbers and no id loses a digit.

use rusqlite::types::ValueRef;

use super::query::spelled;
use crate::signals::{id, number};
use crate::text;

/// How many distinct values a column remembers, and how long each may be.
const EXAMPLES: usize = 12;
const EXAMPLE_BYTES: usize = 40;

pub struct Column {
    pub name: String,
    kind: Kind,
    seen: Seen,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Number,
    Boolean,
}

/// What the values so far show.
#[derive(Default)]
struct Seen {
    numbers: usize,
    booleans: usize,
    words: usize,
    /// The unit of the first number but zero, to which the others are scaled.
    unit: Option<String>,
    has_fraction: bool,
    /// The values that would change as numbers: `007`, or `3s` among sizes.
    misfits: usize,
    /// The first distinct values, until one is long.
    examples: Vec<String>,
    has_more: bool,
}

impl Column {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), kind: Kind::Text, seen: Seen::default() }
    }

    /// The declared type, by which `status = 500` and `status = '500'` both match.
    pub fn affinity(&self) -> &'static str {
        if self.kind == Kind::Text { "TEXT" } else { "NUMERIC" }
    }

    /// The value to store, which also counts as evidence for [`Self::settle`].
    pub fn value<'a>(&mut self, text: &'a str) -> ValueRef<'a> {
        self.seen.remember(text);
        let typed = match text {
            "" | "-" | "null" | "NULL" | "N/A" | "NA" | "NaN" => ValueRef::Null,
            "true" | "false" | "True" | "False" | "TRUE" | "FALSE" => {
                self.seen.booleans += 1;
                ValueRef::Integer(text.starts_with(['t', 'T']).into())
            }
            _ => self.seen.number(text).unwrap_or_else(|| {
                self.seen.words += 1;
                text.into()
            }),
        };
        if self.kind == Kind::Text { text.into() } else { typed }
    }

    /// Chooses the type from the values so far, and says whether it changed.
    pub fn settle(&mut self) -> bool {
        let seen = &self.seen;
        let examples: Vec<&str> =
            seen.examples.iter().map(String::as_str).filter(|it| it.contains('.')).collect();
        let are_versions =
            seen.has_fraction && (id::is_key(&self.name) || id::are_names(&examples));
        let kind = if seen.booleans > 0 && seen.numbers + seen.words == 0 {
            Kind::Boolean
        } else if seen.numbers > seen.words
            && seen.booleans == 0
            && seen.misfits == 0
            && !are_versions
        {
            Kind::Number
        } else {
            Kind::Text
        };
        std::mem::replace(&mut self.kind, kind) != kind
    }

    /// How the values differ from what their spelling leads one to expect, if they do.
    pub fn note(&self) -> Option<String> {
        let name = spelled(&self.name);
        let Seen { numbers, words, misfits, .. } = self.seen;
        match (self.kind, self.seen.unit.as_deref().unwrap_or_default()) {
            (Kind::Boolean, _) => Some("true is 1".to_owned()),
            (Kind::Number, "") if words == 0 => None,
            (Kind::Number, "") => Some(format!("{name} also has text, which sorts above numbers")),
            (Kind::Number, unit) if words == 0 => Some(format!("{name} is in {unit}")),
            (Kind::Number, unit) => {
                Some(format!("{name} is in {unit}, and also has text, which sorts above numbers"))
            }
            (Kind::Text, _) => {
                (misfits > 0 && numbers > words).then(|| format!("{name} compares as text"))
            }
        }
    }

    /// Every value of a column that has few, for a query that matched none of them.
    pub fn choices(&self) -> Option<String> {
        let Seen { examples, has_more, .. } = &self.seen;
        let values = if examples.is_empty() { "only NULL".into() } else { examples.join(", ") };
        (!has_more).then(|| format!("{} has {}", spelled(&self.name), text::inert(&values)))
    }
}

impl Seen {
    fn remember(&mut self, text: &str) {
        if !self.has_more && !self.examples.iter().any(|known| known == text) {
            self.has_more = self.examples.len() == EXAMPLES || text.len() > EXAMPLE_BYTES;
            if !self.has_more {
                self.examples.push(text.to_owned());
            }
        }
    }

    fn number<'a>(&mut self, text: &str) -> Option<ValueRef<'a>> {
        let Some(number) = number::parse(text) else {
            // Too long for a float, such as an id or a count of nanoseconds.
            if let Some(whole) = text.parse().ok().filter(|_| !text.starts_with(['0', '-', '+'])) {
                self.numbers += 1;
                return Some(ValueRef::Integer(whole));
            }
            self.misfits += usize::from(text.trim().parse().is_ok_and(f64::is_finite));
            return None;
        };
        let value = match number.value {
            0.0 => Some(0.0),
            _ => number.to(self.unit.get_or_insert_with(|| number.unit.to_owned())),
        };
        let is_telephone = text.starts_with('+') && text.len() > 8 && !text.contains('.');
        self.misfits += usize::from(value.is_none() || is_telephone);
        self.has_fraction |= number.unit.is_empty() && text.contains('.');
        self.numbers += 1;
        // A numeric column stores a whole float as an integer.
        value.map(ValueRef::Real)
    }
}
