//! Splits text where the `o200k_base` pattern does. No token crosses these splits.
//!
//! The pattern's alternatives, in order: a word that has lower case, a word in upper case, one to
//! three digits, symbols with the line ends after them, and white space.

use super::layout::{LEADER, LOWER, NUMBER, SPACE, SYMBOL, UPPER};
use crate::text::Slice;

static CLASSES: &[u8; char::MAX as usize + 1] =
    include_bytes!(concat!(env!("OUT_DIR"), "/char_classes"));

/// Where the piece that starts at `at` ends.
#[inline]
pub fn end(text: &str, at: usize) -> usize {
    let (class, next) = class_at(text, at);
    if class & NUMBER != 0 {
        return (0..2).fold(next, |end, _| match class_at(text, end) {
            (class, after) if class & NUMBER != 0 => after,
            _ => end,
        });
    }
    if let Some(end) = word(text, at, class, next) {
        return contraction(text, end);
    }
    let bytes = text.as_bytes();
    if class & SYMBOL != 0 || bytes[at] == b' ' && class_at(text, next).0 & SYMBOL != 0 {
        let end = run(text, next, SYMBOL);
        let trailing = bytes[end..].iter().take_while(|b| b"\r\n/".contains(b));
        return end + trailing.count();
    }
    let end = run(text, next, SPACE);
    match bytes[at..end].iter().rposition(|b| b"\r\n".contains(b)) {
        Some(last) => at + last + 1,
        // The last space goes with whatever follows it.
        None if end < text.len() && end > next => {
            end - text.span(..end).chars().next_back().map_or(0, char::len_utf8)
        }
        None => end,
    }
}

#[inline]
fn word(text: &str, at: usize, class: u8, next: usize) -> Option<usize> {
    let is_letter = class & (UPPER | LOWER) != 0;
    let start = if class & LEADER != 0 { next } else { at };
    let (mut end, mut caseless_end) = (start, None);
    loop {
        match class_at(text, end) {
            (class, after) if class & UPPER != 0 => {
                end = after;
                if class & LOWER != 0 {
                    caseless_end = Some(after);
                }
            }
            (class, after) if class & LOWER != 0 => return Some(run(text, after, LOWER)),
            // A combining mark is both a leader and a letter, and then a word by itself.
            _ => {
                let mark = (is_letter && start == next).then_some(next);
                return caseless_end.or(mark).or((end > start).then_some(end));
            }
        }
    }
}

#[inline]
fn contraction(text: &str, end: usize) -> usize {
    let [b'\'', rest @ ..] = &text.as_bytes()[end..] else {
        return end;
    };
    // The pattern ignores case, and the long s folds to s.
    ["s", "t", "re", "ve", "m", "ll", "d", "ſ"]
        .iter()
        .map(|suffix| suffix.as_bytes())
        .find(|suffix| rest.get(..suffix.len()).is_some_and(|r| r.eq_ignore_ascii_case(suffix)))
        .map_or(end, |suffix| end + 1 + suffix.len())
}

#[inline]
fn run(text: &str, mut at: usize, wanted: u8) -> usize {
    loop {
        match class_at(text, at) {
            (class, next) if class & wanted != 0 => at = next,
            _ => return at,
        }
    }
}

/// The class of the character at `at`, and where the next one starts. The end has no class.
#[inline(always)]
fn class_at(text: &str, at: usize) -> (u8, usize) {
    match text.as_bytes().get(at) {
        Some(&byte) if byte.is_ascii() => (CLASSES[usize::from(byte)], at + 1),
        _ => text
            .span(at..)
            .chars()
            .next()
            .map_or((0, at), |c| (CLASSES[c as usize], at + c.len_utf8())),
    }
}
