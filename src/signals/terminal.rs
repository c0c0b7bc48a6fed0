//! What a terminal would have shown of a program's output. It never hides an error, though a
//! terminal may have.

mod screen;

use std::borrow::Cow;

use super::severity::{self, Severity};
use super::shape;
use crate::text;
pub use screen::{Drawn, Screen};

/// Like a carriage return, these go back to the start of the line.
const TO_FIRST_COLUMN: [&str; 3] = ["\x1b[G", "\x1b[0G", "\x1b[1G"];
const ERASE_LINE: [&str; 3] = ["\x1b[K", "\x1b[0K", "\x1b[2K"];

/// A line without escape sequences, and without the progress that was redrawn in it.
#[inline]
pub fn visible(line: &str) -> Cow<'_, str> {
    if memchr::memchr2(0x1b, b'\r', line.as_bytes()).is_none() {
        return Cow::Borrowed(line);
    }
    if !line.contains('G') || !TO_FIRST_COLUMN.iter().any(|code| line.contains(code)) {
        return without_redraws(line);
    }
    let line = TO_FIRST_COLUMN.iter().fold(line.to_owned(), |line, code| line.replace(code, "\r"));
    Cow::Owned(without_redraws(&line).into_owned())
}

/// The text between two carriage returns.
struct Stroke<'a> {
    text: Cow<'a, str>,
    /// Whether the program wiped it out, or what is left of it, before it went on.
    is_wiped: bool,
}

/// A carriage return may also be a stray byte in a message, so what it follows goes only if it
/// shows signs of being progress.
fn without_redraws(line: &str) -> Cow<'_, str> {
    let mut strokes: Vec<Stroke> = Vec::new();
    for raw in line.split('\r') {
        let text = text::plain(raw);
        let is_blank = text.trim().is_empty();
        let wipes = is_blank && !text.is_empty() || ERASE_LINE.iter().any(|it| raw.starts_with(it));
        if let Some(last) = strokes.last_mut() {
            last.is_wiped |= wipes;
        }
        if !is_blank {
            strokes.push(Stroke { text, is_wiped: ERASE_LINE.iter().any(|it| raw.ends_with(it)) });
        }
    }
    if strokes.len() <= 1 {
        return strokes.pop().map(|only| only.text).unwrap_or_default();
    }
    let mut kept = (0..strokes.len()).filter(|&at| !is_redrawn(&strokes, at));
    let first = kept.next().map_or("", |at| &strokes[at].text).to_owned();
    Cow::Owned(kept.fold(first, |line, at| line + " " + strokes[at].text.trim_start()))
}

fn is_redrawn(strokes: &[Stroke], at: usize) -> bool {
    let (Stroke { text, is_wiped }, Some(Stroke { text: next, .. })) =
        (&strokes[at], strokes.get(at + 1))
    else {
        return false;
    };
    if severity::of(text) > Severity::Routine {
        // A running tally may count failures, and the next one says as much.
        return has_counter(text) && shape::of(text) == shape::of(next);
    }
    let follows_counter = at > 0 && has_counter(&strokes[at - 1].text);
    *is_wiped
        || has_meter(text)
        || has_counter(text) && (has_counter(next) || follows_counter)
        || !text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2)
        || opening_word(text).is_some_and(|word| opening_word(next) == Some(word))
}

/// The word that a text opens with, unless it is a level, which opens messages.
fn opening_word(text: &str) -> Option<&str> {
    let word = text.split_whitespace().next()?.trim_end_matches([':', '.']);
    (word.chars().all(char::is_alphabetic) && super::level::named(word).is_none()).then_some(word)
}

/// Whether it has `45%` or `3/40`.
fn has_counter(text: &str) -> bool {
    let bytes = text.as_bytes();
    (1..bytes.len()).any(|at| {
        matches!(bytes[at - 1..], [b'0'..=b'9', b'%', ..] | [b'0'..=b'9', b'/', b'0'..=b'9', ..])
    })
}

/// Whether it has a bar or a spinner.
fn has_meter(text: &str) -> bool {
    let is_drawn = |c: char| matches!(c, '█'..='▓' | '━' | '◐'..='◓' | '\u{2800}'..='\u{28ff}');
    text.contains(is_drawn)
        || ["[=", "[#", "[>", "[--", "[   ", "=>  ", "####"].iter().any(|bar| text.contains(bar))
        || matches!(text.trim_start().as_bytes(), [b'|' | b'/' | b'-' | b'\\', b' ', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_leaves_its_last_state() {
        for (line, shown) in [
            ("Receiving: 1% (1/90)\rReceiving: 99% (89/90)\rDone\r", "Done"),
            ("Building [=>  ] 3/40\rrunning 3 tests", "running 3 tests"),
            ("reading lists\r\x1b[Kready", "ready"),
            ("reading lists\r             \rready", "ready"),
            ("Unpacking ant\rUnpacking bee", "Unpacking bee"),
            (
                "  0  10M    0  512k  --:--:--\r100  10M  100  10M  0:00:02",
                "100  10M  100  10M  0:00:02",
            ),
            ("⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0Kadded 3 packages", "added 3 packages"),
            ("3/9, 1 failed\r4/9, 1 failed", "4/9, 1 failed"),
        ] {
            assert_eq!(visible(line), shown);
        }
    }

    #[test]
    fn a_message_loses_nothing_to_a_carriage_return() {
        for (line, shown) in [
            (
                "smtp said: 550 mailbox full\r (will not retry)",
                "smtp said: 550 mailbox full (will not retry)",
            ),
            ("ERROR disk 95% full\r (was 90%)", "ERROR disk 95% full (was 90%)"),
            ("job 1 failed\rjob 2 failed", "job 1 failed job 2 failed"),
            ("INFO door opened\rINFO door shut", "INFO door opened INFO door shut"),
            ("9%\rerror: gone\r\x1b[K10%", "error: gone 10%"),
        ] {
            assert_eq!(visible(line), shown);
        }
    }
}
