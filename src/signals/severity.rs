//! How alarming a text's words are. Keywords only add to rarity: they never decide alone.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    #[default]
    Routine,
    Warning,
    Error,
    Fatal,
}

/// The severity of the most alarming word. Words inside identifiers and paths do not count
/// (`handles_FAIL`, `src/error.rs`), nor do tallies of none (`0 errors`, `error=null`).
pub fn of(text: &str) -> Severity {
    let is_part = |c: char| c.is_alphanumeric() || "_/\\.-".contains(c);
    let words = text.split(|c| !is_part(c)).map(|word| word.trim_matches(['.', '-']));
    let mut words = words.filter(|word| !word.is_empty()).peekable();
    let (mut worst, mut before) = (Severity::Routine, "");
    while let Some(word) = words.next() {
        let severity = of_word(word);
        let counts_none = matches!(before, "0" | "no" | "No" | "without")
            || matches!(words.peek(), Some(&("0" | "null" | "nil" | "false" | "none" | "None")))
                && !before.starts_with(|c: char| c.is_ascii_digit())
                && !word.starts_with(['E', 'F']);
        if severity > worst && !counts_none {
            worst = severity;
        }
        before = word;
    }
    worst
}

fn of_word(word: &str) -> Severity {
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
        b"fatal" | b"panic" | b"panicked" | b"segfault" | b"sigsegv" | b"sigabrt" | b"critical"
        | b"oomkilled" | b"deadlock" | b"emerg" => Severity::Fatal,
        b"error" | b"errors" | b"err" | b"fail" | b"failed" | b"failure" | b"failures"
        | b"failing" | b"exception" | b"traceback" | b"severe" | b"crash" | b"crashed"
        | b"crashloopbackoff" | b"aborted" | b"killed" | b"denied" | b"refused"
        | b"unreachable" | b"corrupt" | b"corrupted" | b"unhealthy" => Severity::Error,
        b"warn" | b"warning" | b"warnings" | b"deprecated" | b"timeout" | b"timed" | b"cannot"
        | b"unable" | b"invalid" | b"unexpected" | b"rejected" | b"declined" | b"forbidden"
        | b"unauthorized" | b"unavailable" | b"degraded" => Severity::Warning,
        _ => Severity::Routine,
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
        for text in
            ["test handles_FAIL ... ok", "src/error.rs", "12 passed; 0 failed", "error=null"]
        {
            assert_eq!(of(text), Severity::Routine, "{text}");
        }
        for text in
            ["payment failed.", "3 failed; 0 ignored", "java.io.IOException: gone", "ERROR 0 rows"]
        {
            assert_eq!(of(text), Severity::Error, "{text}");
        }
    }
}
