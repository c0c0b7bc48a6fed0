//! How a scalar's spelling is carried in JSON. Double quotes that only say "this is a string"
//! become JSON's own. Any other spelling is kept in the string, quotes and all.

use std::borrow::Cow;

use crate::formats::json::{Value, is_literal, quote, unescape};

/// Stands for a value that is left blank. Both are null in YAML.
pub const BLANK: &str = "~";

/// How a document writes the words that YAML reads as dates, booleans or octal numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookalikes {
    /// They are all strings in double quotes, as Go's libraries print them.
    Quoted,
    Plain,
}

pub fn is_lookalike(text: &str) -> bool {
    let words = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let is_date = matches!(text.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..]);
    let is_time = |byte: u8| byte.is_ascii_digit() || b"-:.+TZ".contains(&byte);
    (words.iter().any(|word| word.eq_ignore_ascii_case(text))
        || text.bytes().all(|byte| byte.is_ascii_digit() || is_date && is_time(byte)))
        && !is_literal(text)
}

impl Lookalikes {
    fn quotes(self, string: &str) -> bool {
        string.is_empty() || is_literal(string) || self == Self::Quoted && is_lookalike(string)
    }

    pub fn to_json(self, spelling: &str) -> Cow<'_, str> {
        let inner = spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let is_json = is_literal(spelling)
            || matches!(spelling, "{}" | "[]")
            || inner.is_some_and(|inner| self.quotes(inner));
        if is_json { Cow::Borrowed(spelling) } else { Cow::Owned(quote(spelling)) }
    }

    pub fn spelling(self, value: Value<'_>) -> Cow<'_, str> {
        match value.string() {
            Some(string) if !self.quotes(string) => unescape(string),
            _ => Cow::Borrowed(value.text()),
        }
    }
}
