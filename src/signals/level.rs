//! The level that a log gives an event: its key, and its names, letters and numbers.

use super::severity::Severity;

/// Keys that hold a level, in lower case and without `_`, `-` or a dotted prefix.
const KEYS: [&str; 9] = [
    "level",
    "lvl",
    "severity",
    "levelname",
    "loglevel",
    "severitytext",
    "severitylevel",
    "errorseverity",
    "@l",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Level {
    /// In upper case, and the same for all spellings: `warning` and `W` are both `WARN`.
    pub name: &'static str,
    pub severity: Severity,
}

/// Whether a field of this name holds the level.
pub fn is_key(key: &str) -> bool {
    let last = key.as_bytes().rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let last = if last.len() > 2 { last.strip_prefix(b"@").unwrap_or(last) } else { last };
    let letters = || last.iter().filter(|byte| !b"_-".contains(byte)).map(u8::to_ascii_lowercase);
    KEYS.iter().any(|name| letters().eq(name.bytes()))
}

/// The level that a word names, in any letter case.
pub fn named(word: &str) -> Option<Level> {
    let mut buffer = [0; 13];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    let level = |name, severity| Some(Level { name, severity });
    match &*lower {
        b"trace" | b"trc" | b"trce" | b"verbose" | b"vrb" | b"finer" | b"finest" => {
            level("TRACE", Severity::Routine)
        }
        b"debug" | b"dbg" | b"dbug" | b"debu" | b"fine" => level("DEBUG", Severity::Routine),
        b"info" | b"inf" | b"information" | b"informational" => level("INFO", Severity::Routine),
        b"notice" => level("NOTICE", Severity::Routine),
        b"log" => level("LOG", Severity::Routine),
        b"warn" | b"warning" | b"wrn" => level("WARN", Severity::Warning),
        b"error" | b"err" | b"erro" | b"eror" | b"severe" => level("ERROR", Severity::Error),
        b"critical" | b"crit" => level("CRITICAL", Severity::Fatal),
        b"fatal" | b"ftl" | b"fata" => level("FATAL", Severity::Fatal),
        b"panic" | b"dpanic" => level("PANIC", Severity::Fatal),
        b"alert" => level("ALERT", Severity::Fatal),
        b"emerg" | b"emergency" => level("EMERG", Severity::Fatal),
        _ => None,
    }
}

/// The level that a capital letter stands for, as in klog and logcat.
pub fn lettered(letter: u8) -> Option<Level> {
    named(match letter {
        b'V' => "trace",
        b'D' => "debug",
        b'I' => "info",
        b'W' => "warn",
        b'E' => "error",
        b'F' => "fatal",
        _ => return None,
    })
}

/// The level in a field whose key [`is_key`]: a name, a letter, or a number of pino's and
/// Bunyan's (tens) or Monolog's (hundreds).
pub fn of_field(value: &str) -> Option<Level> {
    if let [letter] = value.as_bytes() {
        return lettered(*letter);
    }
    named(match value {
        "10" => "trace",
        "20" | "100" => "debug",
        "30" | "200" => "info",
        "250" => "notice",
        "40" | "300" => "warn",
        "50" | "400" => "error",
        "500" => "critical",
        "550" => "alert",
        "60" => "fatal",
        "600" => "emerg",
        name => name,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_level_has_one_name() {
        for value in ["Warning", "WRN", "warn", "W", "40", "300"] {
            assert_eq!(of_field(value), Some(Level { name: "WARN", severity: Severity::Warning }));
        }
        for value in ["", "warned", "41", "w", "a word that is too long", "é"] {
            assert_eq!(of_field(value), None, "{value}");
        }
    }

    #[test]
    fn keys_match_whole_in_any_case_and_style() {
        for key in ["level", "log.level", "SeverityText", "log_level", "@l", "@level"] {
            assert!(is_key(key), "{key}");
        }
        for key in ["battery_level", "levels", "l", ""] {
            assert!(!is_key(key), "{key}");
        }
    }
}
