//! How alarming a text's words are. Keywords only add to rarity: they never decide alone.

use super::level;
use crate::text::Slice;

/// No alarming word is shorter than `err`.
const SHORTEST_WORD: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    #[default]
    Routine,
    Warning,
    Error,
    Fatal,
}

/// The severity of the most alarming word. Words inside identifiers and paths do not count
/// (`handles_FAIL`, `src/error.rs`), nor do tallies of none (`0 errors`, `Errors: 0`, `error=null`).
pub fn of(text: &str) -> Severity {
    let mut worst = Severity::Routine;
    for word in text.split(|c| !is_in_word(c)).filter(|word| word.len() >= SHORTEST_WORD) {
        let at = word.as_ptr().addr() - text.as_ptr().addr();
        let end = at + word.len();
        let word = word.trim_matches(['.', '-']);
        let severity = of_word(word, text.span(end..));
        if severity > worst && !counts_none(text.span(..at), word, text.span(end..)) {
            worst = severity;
        }
    }
    worst
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '/' | '\\' | '.' | '-')
}

/// Whether the word, between these two texts, is part of a count of none.
fn counts_none(before: &str, word: &str, after: &str) -> bool {
    let value = after.trim_start_matches([':', '=', '"', ' ']);
    let (value, rest) = value.split_at(value.find(|c| !is_in_word(c)).unwrap_or(value.len()));
    let is_key = after.starts_with([':', '=']) || after.starts_with("\":");
    if is_key && value.parse::<u64>().is_ok_and(|count| count > 0) {
        return false;
    }
    // In `ERROR 0 rows`, the zero opens a message.
    let next = rest.split_ascii_whitespace().next().unwrap_or_default();
    let opens_message = next.starts_with(char::is_alphabetic) && !next.contains([':', '=']);
    let is_none =
        matches!(value.trim_end_matches('.'), "0" | "null" | "nil" | "false" | "none" | "None");
    let count = before.trim_end_matches(' ').rsplit(|c| !is_in_word(c)).next().unwrap_or_default();
    let is_counted = !is_key && count.parse::<u64>().is_ok();
    matches!(count, "0" | "no" | "No" | "without")
        || is_none
            && !is_counted
            && (word.ends_with('s') || after.starts_with('=') || !opens_message)
}

fn of_word(word: &str, after: &str) -> Severity {
    if word.len() > 5
        && (word.ends_with("Error") || word.ends_with("Exception"))
        && !word.contains(['/', '_'])
        && !word.starts_with("Test")
        && !word.starts_with("test")
    {
        return Severity::Error;
    }
    let mut buffer = [0; 16];
    match lower(word, &mut buffer).unwrap_or_default() {
        b"panicked" | b"segfault" | b"sigsegv" | b"sigabrt" | b"oomkilled" | b"deadlock" => {
            Severity::Fatal
        }
        b"errors" | b"fail" | b"failed" | b"failure" | b"failures" | b"failing" | b"exception"
        | b"traceback" | b"crash" | b"crashed" | b"crashloopbackoff" | b"aborted" | b"killed"
        | b"denied" | b"refused" | b"unreachable" | b"corrupt" | b"corrupted" | b"unhealthy" => {
            Severity::Error
        }
        b"warnings" | b"deprecated" | b"timeout" | b"timed" | b"cannot" | b"unable"
        | b"invalid" | b"unexpected" | b"rejected" | b"declined" | b"forbidden"
        | b"unauthorized" | b"unavailable" | b"degraded" | b"mismatch" => Severity::Warning,
        // These two levels are everyday words too, in the middle of a sentence.
        b"alert" | b"emergency" if after.starts_with(' ') && word.contains(char::is_lowercase) => {
            Severity::Routine
        }
        _ => level::named(word).map_or(Severity::Routine, |level| level.severity),
    }
}

fn lower<'a>(word: &str, buffer: &'a mut [u8; 16]) -> Option<&'a [u8]> {
    let lowered = buffer.get_mut(..word.len())?;
    lowered.copy_from_slice(word.as_bytes());
    lowered.make_ascii_lowercase();
    Some(lowered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_tallies_of_none_are_routine() {
        for text in [
            "test handles_FAIL ... ok",
            "src/error.rs",
            "12 passed; 0 failed",
            "error=null",
            "Tests run: 9, Failures: 0, Errors: 0, Skipped: 0",
            "# fail 0",
            "an alert rule was saved",
        ] {
            assert_eq!(of(text), Severity::Routine, "{text}");
        }
        for text in [
            "payment failed.",
            "3 failed; 0 ignored",
            "3 failed 0 ignored",
            "Passed: 0 Failed: 3",
            "java.io.IOException: gone",
            "ERROR 0 rows",
            "Error: null pointer",
        ] {
            assert_eq!(of(text), Severity::Error, "{text}");
        }
    }

    #[test]
    fn every_level_of_a_log_counts_in_any_text() {
        for text in ["crit: disk", "alert: disk", "[emergency] disk", "FTL disk", "ALERT disk"] {
            assert_eq!(of(text), Severity::Fatal, "{text}");
        }
    }
}
