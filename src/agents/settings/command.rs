//! A hook's command line, for the shell that the agent gives it to.

use anyhow::{Result, ensure};

use crate::agents::Agent;

/// PowerShell takes each of these for a single quote, and two in a row for one.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

#[derive(Clone, Copy, PartialEq)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    /// On Windows, Claude Code uses Git's bash, and the others use PowerShell.
    pub fn of(agent: Agent) -> Self {
        if cfg!(windows) && agent != Agent::Claude { Self::PowerShell } else { Self::Posix }
    }

    /// What to add to a line so that it always succeeds.
    pub fn never_fail(self) -> &'static str {
        match self {
            Self::Posix => " || true",
            // Windows PowerShell has no `||`.
            Self::PowerShell => " ; exit 0",
        }
    }

    pub fn join(self, words: &[String]) -> Result<String> {
        if self == Self::Posix {
            return Ok(shlex::try_join(words.iter().map(String::as_str))?);
        }
        let mut line = Vec::new();
        for word in words {
            // Windows PowerShell would hand these on to the program unescaped.
            ensure!(
                !word.contains('"') && !word.ends_with('\\'),
                "PowerShell would change {word:?}; put that option in headroom.toml"
            );
            line.push(if is_plain(word) { word.clone() } else { quoted(word) });
        }
        // A quoted path by itself is only a string.
        let call = if words.first().is_some_and(|program| is_plain(program)) { "" } else { "& " };
        Ok(format!("{call}{}", line.join(" ")))
    }

    /// The words of a line that [`Self::join`] wrote.
    pub fn split(self, line: &str) -> Option<Vec<String>> {
        if self == Self::Posix {
            return shlex::split(line);
        }
        let mut letters = line.trim_start_matches("& ").chars().peekable();
        let (mut words, mut is_quoted) = (vec![String::new()], false);
        while let Some(letter) = letters.next() {
            let is_quote = SINGLE_QUOTES.contains(&letter);
            if is_quote && !(is_quoted && letters.next_if_eq(&letter).is_some()) {
                is_quoted = !is_quoted;
            } else if letter == ' ' && !is_quoted {
                words.push(String::new());
            } else {
                words.last_mut()?.push(letter);
            }
        }
        (!is_quoted).then_some(words)
    }
}

/// PowerShell splits a word that starts with a dash at a dot or a colon.
fn is_plain(word: &str) -> bool {
    let marks = if word.starts_with('-') { "-=" } else { "-_./:" };
    !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it))
}

fn quoted(word: &str) -> String {
    let mut quoted = String::from("'");
    for letter in word.chars() {
        quoted.push(letter);
        quoted.extend(SINGLE_QUOTES.contains(&letter).then_some(letter));
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(words: &[&str]) -> Result<String> {
        let words: Vec<_> = words.iter().map(|&word| word.to_owned()).collect();
        let line = Shell::PowerShell.join(&words)?;
        assert_eq!(Shell::PowerShell.split(&line), Some(words));
        Ok(line)
    }

    #[test]
    fn words_stay_text_in_powershell() {
        let plain = joined(&["C:/bin/headroom.exe", "hook", "codex", "-b900"]);
        assert_eq!(plain.unwrap(), "C:/bin/headroom.exe hook codex -b900");
        let odd = joined(&["C:/O'Neil J/headroom.exe", "--keep=a.b", "--drop=’; $(calc)"]);
        assert_eq!(odd.unwrap(), "& 'C:/O''Neil J/headroom.exe' '--keep=a.b' '--drop=’’; $(calc)'");
        assert!(joined(&["headroom", "--keep=\"a\""]).is_err());
    }
}
