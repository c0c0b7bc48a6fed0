//! Diagnostics: messages that are tied to a place, and the source that they quote from it.

use crate::signals::{level, place};

/// Whether the line gives a place and then a level or a rule's code.
pub fn is_diagnostic(body: &str) -> bool {
    let is_level = |word: &str| {
        let word = word.trim_matches([':', '[', ']']);
        level::named(word).is_some()
            || word == "note"
            || matches!(word, "C" | "E" | "W" | "R" | "F")
            || is_code(word)
    };
    let mut words = body.split_ascii_whitespace();
    let first = words.next().unwrap_or_default();
    let first =
        first.rsplit_once(']').filter(|_| first.starts_with("##[")).map_or(first, |it| it.1);
    (place::of(first).is_some() || place::is_position(first)) && words.take(2).any(is_level)
}

/// A rule's code, such as `E501` or `TS2345`.
pub fn is_code(word: &str) -> bool {
    let number = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    number.len() < word.len()
        && number.len() >= 3
        && number.bytes().take(3).all(|it| it.is_ascii_digit())
}

/// Whether the line adds to the diagnostic before it.
pub fn is_note(body: &str) -> bool {
    body.split_ascii_whitespace().take(2).any(|word| matches!(word, "note:" | "help:"))
}

/// A line that says where the message above it applies: `--> src/a.rs:3:1`.
pub fn is_pointer(body: &str) -> bool {
    let mut words = body.split_ascii_whitespace();
    words.next().is_some_and(|arrow| !arrow.contains(char::is_alphanumeric) && arrow.len() > 1)
        && words.next().and_then(place::of).is_some()
        && words.next().is_none()
}

/// Source that a tool quotes beside a line number, or the marks under it.
pub fn is_quotation(body: &str) -> bool {
    let numbered = body.trim_start_matches(['>', ' ']);
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_gutter = rest.trim_start().starts_with(['|', '│']);
    let is_marks =
        |text: &str| text.contains('^') && text.bytes().all(|byte| b"^~ -|.".contains(&byte));
    has_gutter && rest.len() < numbered.len() || matches!(body, "|" | "│") || is_marks(body)
}
