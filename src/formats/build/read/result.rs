//! The result of one test or task. Its status decides, and never the words of its name.

use super::Role;
use crate::signals::number;

/// The role of a line that is a name with a status before or after it, and nothing else but
/// counters, durations and perhaps a reason.
pub fn of(body: &str) -> Option<Role> {
    let mut words = body.split_ascii_whitespace().filter(|word| !is_aside(word));
    let first = words.next()?;
    if is_start(body, first) {
        return Some(Role::Start);
    }
    let is_alone = words.clone().next().is_none();
    let opening = status(first.trim_matches(['[', ']', ':'])).filter(|&role| {
        let is_marked =
            !first.starts_with(char::is_alphabetic) || !first.contains(char::is_lowercase);
        // `ok 12 name`, `ok: [host]` and `Passed Name`, but not a sentence that opens so.
        let is_numbered = body.split(' ').nth(1).is_some_and(|next| next.parse::<u32>().is_ok());
        // `2 × waiting` is a count, and `● Console` heads what a test printed.
        let is_other = first == "×" && !body.starts_with(first) || body == "● Console";
        !is_other
            && (is_marked || role != Role::Failed && (is_numbered || words.clone().count() <= 1))
    });
    match opening {
        // A bare `OK` or `FAIL` closes a run, and a bare `PASSED` ends a line that a print broke.
        Some(_) if is_alone && matches!(first, "OK" | "PASS" | "FAIL") => None,
        Some(Role::Pass) if body.contains("# SKIP") || body.contains("# skip") => {
            Some(Role::Reason)
        }
        Some(Role::Skip) if body.contains(": ") && !first.ends_with(':') => Some(Role::Reason),
        Some(role) => Some(role),
        None if body.starts_with("not ok ") => Some(Role::Failed),
        None if first == "Failed" && words.count() == 1 => Some(Role::Failed),
        None => closing(body, first).or_else(|| marked(body)),
    }
}

/// A name that ends in a tick, or in the mark that a row would have for it: `name = 0.01 s = .`
pub fn marked(body: &str) -> Option<Role> {
    let (name, mark) = body.rsplit_once(' ')?;
    match mark {
        "✔" | "✓" | "[OK]" => Some(Role::Pass),
        "." if name.ends_with(" s =") => Some(Role::Pass),
        "F" | "E" if name.ends_with(" s =") => Some(Role::Failed),
        _ => [" ✘ ", " [X] "].iter().any(|mark| body.contains(mark)).then_some(Role::Failed),
    }
}

/// The name in a result, without its status and duration.
pub fn name(body: &str) -> &str {
    let name = body.rsplit_once(" ... ").map_or(body, |(name, _)| name);
    let name = name
        .split_once(' ')
        .filter(|(first, _)| status(first).is_some())
        .map_or(name, |(_, rest)| rest);
    name.rsplit_once(' ').filter(|(_, last)| is_aside(last)).map_or(name, |(rest, _)| rest).trim()
}

fn status(word: &str) -> Option<Role> {
    Some(match word {
        "ok" | "OK" | "Ok" | "pass" | "PASS" | "passed" | "Passed" | "PASSED" | "✓" | "✔" | "√" => {
            Role::Pass
        }
        "skip" | "SKIP" | "skipped" | "Skipped" | "SKIPPED" | "skipping" | "ignored" | "XFAIL"
        | "↓" | "○" | "﹣" => Role::Skip,
        "FAIL" | "FAILED" | "Failed" | "failed" | "✕" | "✗" | "×" | "✘" | "✖" | "●" | "❌" => {
            Role::Failed
        }
        _ => return None,
    })
}

/// A status after a name, and after the dots, bar or colon that lead to it.
fn closing(body: &str, first: &str) -> Option<Role> {
    let rest = if first.contains("::") {
        after_name(body)
    } else if let Some((_, rest)) = body.rsplit_once("...") {
        rest
    } else {
        let words = body.split_ascii_whitespace();
        let last = words.rev().find(|word| !is_aside(word) && *word != "|")?;
        let is_shouted =
            !last.contains(char::is_lowercase) && (body.contains("  ") || body.contains(" > "));
        let is_named = body
            .strip_suffix(last)
            .is_some_and(|name| name.trim_end() == first && first.ends_with(':'));
        if is_shouted || is_named { last } else { return None }
    };
    let mut words = rest.split_ascii_whitespace().filter(|word| !is_aside(word));
    let word = words.next()?.trim_matches(['[', ']', ',', '*', '.']);
    let role = if word == "ERROR" { Role::Failed } else { status(word)? };
    match (role, words.next()) {
        (Role::Skip, Some(_)) => Some(Role::Reason),
        (Role::Pass, Some(_)) => None,
        _ => Some(role),
    }
}

/// What follows a test's name, whose parameters in brackets may hold spaces.
fn after_name(body: &str) -> &str {
    let (name, rest) = body.split_once(' ').unwrap_or((body, ""));
    let has_open_bracket = name.matches('[').count() > name.matches(']').count();
    let closed = || {
        rest.match_indices("] ")
            .filter_map(|(at, _)| rest.get(at + 2..))
            .find(|rest| rest.starts_with(char::is_uppercase))
    };
    if has_open_bracket { closed().unwrap_or_default() } else { rest }
}

/// A line that says that a test has started.
fn is_start(body: &str, first: &str) -> bool {
    let word = if first == "===" { body.split(' ').nth(1).unwrap_or_default() } else { first };
    matches!(word, "RUN" | "CONT" | "PAUSE") && body.starts_with(['=', '['])
        || body.starts_with("# Subtest: ")
        || first == "Start"
            && body
                .split_ascii_whitespace()
                .nth(1)
                .is_some_and(|nth| nth.ends_with(':') && is_aside(nth))
}

/// A counter, a duration or a bracket, which may stand anywhere in a result.
fn is_aside(word: &str) -> bool {
    let inner = word.trim_matches(['[', ']', '(', ')', ':', '#']);
    matches!(inner, "" | "---" | "ms" | "s" | "sec")
        || inner.bytes().all(|byte| byte.is_ascii_digit() || b"/%.".contains(&byte))
        || inner.len() <= 16 && number::parse(inner).is_some_and(|number| number.is_duration())
        || inner.strip_prefix("gw").is_some_and(|worker| worker.parse::<u32>().is_ok())
}

/// A row of marks, one for each test, with no failure among them: `test_a.py ..s..  [ 12%]`.
pub fn is_row_of_passes(body: &str) -> bool {
    let is_marks =
        |word: &str| word.contains('.') && word.bytes().all(|byte| b".sxXS".contains(&byte));
    let is_count = |word: &&str| !is_marks(word) && (is_aside(word) || *word == "[OK]");
    let words: Vec<&str> =
        body.split_ascii_whitespace().filter(|word| !is_count(word)).take(3).collect();
    match words[..] {
        [marks] => is_marks(marks) && marks.len() > 3,
        [file, marks] => {
            is_marks(marks) && file.contains(['/', '.']) && (marks != "..." || body.ends_with("%]"))
        }
        _ => false,
    }
}
