//! What a column holds, so that numbers compare as numbers, times as times, and no id loses a digit.

use std::borrow::Cow;

use anyhow::{Result, bail};
use rusqlite::types::ValueRef;
use unicode_normalization::UnicodeNormalization;

use super::amount::{self, Decimal};
use super::collation::Order;
use super::numbers::{Numbers, keep_first};
use super::query::{Query, Use, spelled};
use crate::retrieve::window::Span;
use crate::signals::id;
use crate::signals::time::{Dates, Known};
use crate::text;

/// How many distinct values a column remembers, and how long each may be.
const EXAMPLES: usize = 12;
const EXAMPLE_BYTES: usize = 40;

pub struct Column {
    pub name: String,
    /// Whether its values are not compared as bytes or numbers, but in an [`Order`].
    pub is_ordered: bool,
    usage: Use,
    /// A string that the query takes for more or less than its values, and that is no number.
    ranked_against: Option<String>,
    /// The decimal mark that the original's format makes likely, if it makes one.
    usual_decimal: Option<Decimal>,
    storage: Storage,
    seen: Seen,
}

/// How the values are stored.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Text,
    /// Text that the format itself spells and orders, so that its values need no look.
    Known,
    Number(Decimal),
    Boolean,
}

/// What the values so far show.
#[derive(Default)]
struct Seen {
    numbers: Numbers,
    booleans: usize,
    /// The values that are none of these, and not absent.
    words: usize,
    first_word: Option<String>,
    /// The first of them that has a digit, and so may be a number that we cannot read.
    first_with_digit: Option<String>,
    /// The words that are dates, until one is not.
    dates: usize,
    span: Option<Span>,
    orders: Dates,
    /// The last of them that could have its day or its month first, for all that those before show.
    unsure_date: Option<String>,
    /// The first distinct values, until one is long.
    examples: Vec<String>,
    has_more: bool,
}

impl Column {
    pub fn new(name: &str, query: &Query, usual_decimal: Option<Decimal>) -> Self {
        let (usage, seen) = (query.use_of(name), Seen::default());
        let ranked_against = query.ranks_against_text(name).map(str::to_owned);
        Self {
            name: name.to_owned(),
            is_ordered: false,
            usage,
            ranked_against,
            usual_decimal,
            storage: Storage::Text,
            seen,
        }
    }

    /// The declared type, by which `status = 500` and `status = '500'` both match.
    pub fn affinity(&self) -> &'static str {
        if matches!(self.storage, Storage::Text | Storage::Known) { "TEXT" } else { "NUMERIC" }
    }

    /// Whether the query compares it with a string, which may be misspelt.
    pub fn is_read_as_text(&self) -> bool {
        self.usage == Use::AsText
    }

    /// Forgets the evidence, before the same values are given again.
    pub fn restart(&mut self) {
        self.seen = Seen::default();
    }

    /// The value to store, which also counts as evidence for [`Self::settle`].
    pub fn value<'a>(&mut self, text: &'a str) -> ValueRef<'a> {
        self.seen.remember(text);
        if self.storage == Storage::Known {
            return text.into();
        }
        let decimal = if let Storage::Number(mark) = self.storage { mark } else { Decimal::Point };
        let typed = if let Some(number) = self.seen.numbers.read(&narrow(text), decimal, self.usage)
        {
            number
        } else if amount::is_absent(text) {
            ValueRef::Null
        } else if matches!(text, "true" | "false" | "True" | "False" | "TRUE" | "FALSE") {
            self.seen.booleans += 1;
            ValueRef::Integer(text.starts_with(['t', 'T']).into())
        } else {
            self.seen.add_word(text);
            // SQLite would average a word as 0, and take it for the maximum.
            if self.usage == Use::Computed { ValueRef::Null } else { text.into() }
        };
        if self.storage == Storage::Text { text.into() } else { typed }
    }

    /// Chooses the type from the values so far, and says whether it changed.
    /// `is_ordered` is true if the original's format gives it an order.
    pub fn settle(&mut self, is_ordered: bool) -> bool {
        let Seen { numbers, booleans, words, .. } = &self.seen;
        let is_worked_by_hand = self.usage == Use::AsText && numbers.is_formatted;
        let storage = if is_ordered {
            Storage::Known
        } else if *booleans > 0 && numbers.count + words == 0 {
            Storage::Boolean
        } else if self.is_numeric() && self.doubt().is_none() && !is_worked_by_hand {
            Storage::Number(numbers.decimal())
        } else {
            Storage::Text
        };
        let before = (self.storage, self.is_ordered);
        (self.storage, self.is_ordered) = (storage, is_ordered || self.order().is_some());
        before != (self.storage, self.is_ordered)
    }

    /// Whether the values are meant as numbers, whether or not they can all be read.
    fn is_numeric(&self) -> bool {
        let Seen { numbers, booleans, words, first_with_digit, examples, .. } = &self.seen;
        let dotted: Vec<&str> =
            examples.iter().map(String::as_str).filter(|it| it.contains('.')).collect();
        let are_versions = numbers.has_fraction
            && !numbers.is_formatted
            && (id::is_key(&self.name) || id::are_names(&dotted));
        // A query that counts with a column knows that its words, such as `pending`, are fillers.
        let has_fillers = self.usage == Use::Computed && first_with_digit.is_none();
        (numbers.count > *words || numbers.count > 0 && has_fillers)
            && *booleans == 0
            && !numbers.has_ids
            && !are_versions
    }

    /// Why a numeric column cannot be read as numbers, if it cannot.
    fn doubt(&self) -> Option<String> {
        let unread = match (&self.seen.first_with_digit, self.usage) {
            (Some(value), Use::Computed) => Some(format!("{value:?} is not a number")),
            _ => None,
        };
        self.seen.numbers.doubt(self.usual_decimal).or(unread)
    }

    /// Fails if the query counts with the column or sorts by it, and the answer could be wrong.
    pub fn check(&self) -> Result<()> {
        let name = spelled(&self.name);
        if let (Storage::Number(_), Some(string)) = (self.storage, &self.ranked_against) {
            let note = self.note().map(|note| format!(" ({note})")).unwrap_or_default();
            bail!(
                "{name} holds numbers, and any number is less than {string}: write a bare number{note}"
            );
        }
        if !matches!(self.usage, Use::Computed | Use::Sorted) {
            return Ok(());
        }
        if self.is_numeric()
            && let Some(doubt) = self.doubt()
        {
            bail!(
                "{name} cannot be read as numbers: {doubt}; say how to read its text, as in \
                CAST(replace({name}, ',', '') AS REAL)"
            );
        }
        if self.seen.has_unsure_date() && self.seen.dates == self.seen.words {
            bail!(
                "the dates in {name} could have their day or their month first; take their parts \
                with substr({name}, 1, 2)"
            );
        }
        Ok(())
    }

    /// The order of a column whose values are all dates.
    pub fn order(&self) -> Option<Order> {
        let Seen { numbers, words, dates, span, orders, .. } = &self.seen;
        if dates != words || numbers.count > 0 || self.seen.has_unsure_date() {
            return None;
        }
        span.map(|span| Order::Times { span, zone: span.first.offset, orders: *orders })
    }

    /// How the values differ from what their spelling leads one to expect, if they do.
    pub fn note(&self) -> Option<String> {
        let (name, Seen { numbers, words, first_word, .. }) = (spelled(&self.name), &self.seen);
        let decimal = match self.storage {
            Storage::Known => return None,
            Storage::Boolean => return Some("true is 1".to_owned()),
            Storage::Text if numbers.count <= *words || self.usage == Use::AsText => return None,
            Storage::Text => {
                let cause = self.doubt().map(|doubt| format!(", as {doubt}"));
                return (numbers.has_ids || cause.is_some() || self.usage == Use::Computed)
                    .then(|| format!("{name} compares as text{}", cause.unwrap_or_default()));
            }
            Storage::Number(decimal) => decimal,
        };
        let mut facts = Vec::new();
        if !numbers.unit().is_empty() {
            facts.push(format!("is in {}", numbers.unit()));
        }
        if decimal == Decimal::Comma {
            facts.push("has decimal commas".to_owned());
        } else if numbers.presumes_thousands() {
            facts.push("is read with commas between thousands".to_owned());
        }
        facts.extend(first_word.as_ref().map(|word| match self.usage {
            Use::Computed => {
                format!("has NULL for {} such as {word:?}", text::counted(*words, "word"))
            }
            _ => "also has text, which sorts above numbers".to_owned(),
        }));
        (!facts.is_empty()).then(|| format!("{name} {}", facts.join(", and ")))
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

    fn has_unsure_date(&self) -> bool {
        let time = self.unsure_date.as_ref().and_then(|date| self.orders.parse(date));
        time.is_some_and(|time| time.known == Known::UnsureDate)
    }

    fn add_word(&mut self, text: &str) {
        if self.dates == self.words
            && let Some(time) = self.orders.add(text)
            && time.known >= Known::UnsureDate
        {
            self.dates += 1;
            if time.known == Known::UnsureDate {
                self.unsure_date = Some(text.to_owned());
            } else {
                Span::widen(&mut self.span, time);
            }
        }
        self.words += 1;
        keep_first(&mut self.first_word, text);
        // A spreadsheet's `#DIV/0!` is surely no number.
        if self.first_with_digit.is_none()
            && text.contains(char::is_numeric)
            && !text.ends_with('!')
        {
            keep_first(&mut self.first_with_digit, text);
        }
    }
}

/// The text with ASCII in place of the wide digits that East Asian keyboards type.
fn narrow(text: &str) -> Cow<'_, str> {
    let is_wide = !text.is_ascii() && text.contains(|c| ('０'..='９').contains(&c));
    if is_wide { text.nfkc().collect::<String>().into() } else { text.into() }
}
