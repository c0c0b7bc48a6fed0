//! What one line of a run is, by its shape.

use super::{diagnostic, line};
use crate::signals::severity::{self, Severity};
use crate::signals::{frame, shape};

/// Only this much of a line decides its kind.
const HEAD: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pass,
    Skip,
    Progress,
    /// A runner's settings and housekeeping.
    Setup,
    /// The start of a CI step.
    Step,
    /// A step's commands, as the runner echoes them.
    Script,
    Frame,
    /// A frame in a runtime or a dependency.
    LibraryFrame,
    /// A tool's summary with no failure in it.
    Tally,
    /// A tool's summary with one.
    FailedTally,
    /// A line in the form that tools give to a failure.
    Failure,
    /// A line that only has an alarming word in it.
    Mention,
    Warning,
    Other,
}

impl Kind {
    /// Whether a count says as much as the lines would.
    pub fn is_noise(self) -> bool {
        matches!(self, Self::Pass | Self::Skip | Self::Progress | Self::Setup)
    }
}

pub fn of(text: &str) -> Kind {
    let opens = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    if opens(&["##[group]Run ", "##[section]Starting", "Post job cleanup"]) {
        return Kind::Step;
    }
    if opens(&["##[endgroup]", "##[debug]", "[command]", "[Pipeline] ", "##[section]"]) {
        return Kind::Setup;
    }
    let body = line::body(text);
    if body.is_empty() {
        return Kind::Progress;
    }
    if let Some(kind) = of_test(body) {
        return kind;
    }
    let body = &body[..body.floor_char_boundary(HEAD)];
    if frame::is_frame(line::unlabelled(text).trim_start_matches("[ERROR]")) {
        return if frame::is_library(body) { Kind::LibraryFrame } else { Kind::Frame };
    }
    if is_quotation(body) {
        return Kind::Other;
    }
    let severity = severity::of(body);
    let is_tally = is_tally(body);
    match stated(body) {
        Some(Kind::Failure) if is_tally => Kind::FailedTally,
        Some(kind) => kind,
        None if is_tally && severity >= Severity::Error => Kind::FailedTally,
        None if is_tally => Kind::Tally,
        None if severity == Severity::Fatal => Kind::Failure,
        None if severity == Severity::Error => Kind::Mention,
        None if severity == Severity::Warning => Kind::Warning,
        None if is_progress(body) => Kind::Progress,
        None => Kind::Other,
    }
}

/// A test's result. Its status decides, and never the words of its name.
pub fn of_test(body: &str) -> Option<Kind> {
    let is_aside = |word: &&str| {
        word.starts_with(['[', '(']) && word.contains(|c: char| c.is_ascii_digit())
            || word.starts_with(|c: char| c.is_ascii_digit())
            || matches!(*word, "[" | "]" | "---" | "ms)" | "s)" | "ms" | "s" | "sec")
    };
    let mut words = body.split_ascii_whitespace().filter(|word| !is_aside(word));
    let first = words.next()?.trim_matches(['[', ']', ':']);
    // A test's name alone says that it has started.
    let name = body.split_once('[').filter(|_| body.ends_with(']') && !body.ends_with("%]"));
    let name = name.map_or(body, |(name, _)| name);
    if name.contains(".py::") && !name.contains(' ') {
        return Some(Kind::Progress);
    }
    // Dots may lead from a name to its status with no space between.
    let last = words.next_back().or(body.contains("....").then_some(first))?;
    match first {
        "ok" if body.contains('\t') => return Some(Kind::Tally),
        "ok" if !body[2..].trim_start().starts_with(|c: char| c.is_ascii_digit()) => {}
        "✓" | "✔" | "√" | "ok" | "PASS" | "PASSED"
            if !last.starts_with("test") || !body.ends_with('.') =>
        {
            return Some(Kind::Pass);
        }
        "OK" if body.starts_with('[') => return Some(Kind::Pass),
        "↓" | "○" | "﹣" | "SKIP" | "SKIPPED" | "XFAIL" | "XPASS" => return Some(Kind::Skip),
        "✕" | "✗" | "×" | "✘" | "FAIL" | "FAILED" => return Some(Kind::Failure),
        "==="
            if body.starts_with("=== RUN")
                || body.starts_with("=== CONT")
                || body.starts_with("=== PAUSE") =>
        {
            return Some(Kind::Progress);
        }
        "E" | "ERROR" | "error" | "assert" => return None,
        _ => {}
    }
    let shouted = || {
        let mut words = body.split(' ');
        words.rfind(|word| matches!(*word, "PASSED" | "FAILED" | "ERROR" | "SKIPPED" | "XFAIL"))
    };
    let after_dots = || last.rsplit('.').next().filter(|_| body.contains("..."));
    let status = match first.contains("::") {
        true => shouted().or_else(after_dots),
        false => after_dots().or_else(|| shouted().filter(|_| body.contains(" > "))),
    };
    match status? {
        "ok" | "OK" | "Passed" | "PASSED" | "PASS" => Some(Kind::Pass),
        "ignored" | "skipped" | "Skipped" | "SKIPPED" | "XFAIL" => Some(Kind::Skip),
        "FAIL" | "FAILED" | "Failed" | "ERROR" => Some(Kind::Failure),
        _ => None,
    }
}

/// The kind that a line gives itself, by a label or by the way it opens.
fn stated(body: &str) -> Option<Kind> {
    const FAILURES: [&str; 19] = [
        "E   ",
        "● ",
        "✖ ",
        "❌",
        "not ok ",
        "--- FAIL",
        "Traceback (",
        "Caused by",
        "npm ERR!",
        "npm error",
        "* What went wrong",
        "Segmentation fault",
        "Assertion",
        "assertion ",
        "Failed ",
        "e: ",
        "E: ",
        "WARNING: DATA RACE",
        "Error ",
    ];
    let is_banner = body.starts_with("__")
        && body.ends_with("__")
        && body.contains(char::is_alphabetic)
        && body.contains(' ')
        || body.starts_with("_ ") && body.ends_with(" _") && body.contains(char::is_alphabetic)
        || body.starts_with("---- ") && body.ends_with(" stdout ----");
    if body.starts_with("● Console") {
        return None;
    }
    if is_banner || FAILURES.iter().any(|it| body.starts_with(it)) || body.contains(": *** ") {
        return Some(Kind::Failure);
    }
    // `error: …`, `[ERROR] …`, `##[error]…`, `a.c:3:1: error: …`, `java.io.IOException: …`
    for (nth, word) in body.split_ascii_whitespace().take(4).enumerate() {
        let inner = word.trim_start_matches(['#', '[', ':']);
        let name = inner.split([':', '[', ']']).next().unwrap_or(inner);
        let is_label = name.len() < inner.len()
            || nth == 0
            || name.bytes().all(|byte| byte.is_ascii_uppercase())
            || diagnostic::is_diagnostic(body);
        let is_thrown =
            (name.ends_with("Error") || name.ends_with("Exception")) && word.ends_with(':');
        match severity::level(name).filter(|_| is_label) {
            Some(Severity::Error | Severity::Fatal)
                if !inner.contains("::") || word.starts_with("::") =>
            {
                return Some(Kind::Failure);
            }
            Some(Severity::Warning) => return Some(Kind::Warning),
            _ if is_thrown || matches!(word, "FAIL" | "FAILED" | "FAILURE:" | "Failure:") => {
                return Some(Kind::Failure);
            }
            _ => {}
        }
    }
    (body.contains(" <<< ") || body.ends_with(" FAILED") || body.contains("***Failed"))
        .then_some(Kind::Failure)
}

/// Source that a tool quotes beside a line number, whose words say nothing about the run.
pub fn is_quotation(body: &str) -> bool {
    let numbered = body.trim_start_matches(['>', ' ']);
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < numbered.len() && rest.trim_start().starts_with(['|', '│'])
}

/// How many counts of results the line gives, as in `3 passed` and `Failures: 0`.
fn counts(body: &str) -> usize {
    const RESULTS: [&str; 22] = [
        "passed",
        "passing",
        "pass",
        "failed",
        "failing",
        "fail",
        "failure",
        "failures",
        "error",
        "errors",
        "warning",
        "warnings",
        "skipped",
        "problem",
        "problems",
        "tests",
        "examples",
        "packages",
        "vulnerabilities",
        "run",
        "total",
        "offenses",
    ];
    let is_result = |word: &str| {
        let word = word.trim_end_matches([',', ';', '.', ':', ')']);
        RESULTS.iter().any(|result| result.eq_ignore_ascii_case(word))
    };
    let is_count = |word: &str| word.trim_matches(['(', ',', ';', '.']).parse::<u32>().is_ok();
    let words = body.split_ascii_whitespace();
    let is_noted = body.starts_with(['#', 'ℹ']);
    let pairs = words.clone().zip(words.skip(1));
    pairs
        .filter(|&(a, b)| {
            is_count(a) && is_result(b)
                || (is_noted || a.ends_with(':')) && is_count(b) && is_result(a)
        })
        .count()
}

fn is_closing(body: &str) -> bool {
    const CLOSINGS: [&str; 8] = [
        "BUILD SUCCESS",
        "BUILD FAIL",
        "Successfully installed",
        "Successfully built",
        "Finished `",
        "test result: ",
        "Test Suites: ",
        "Build FAILED",
    ];
    CLOSINGS.iter().any(|closing| body.starts_with(closing))
        || matches!(body, "PASS" | "OK" | "FAIL")
}

fn is_tally(body: &str) -> bool {
    is_closing(body)
        || counts(body) > 0 && !body.starts_with("running ") && diagnostic::place(body).is_none()
}

/// A line that only a build or a test run prints.
pub fn is_verdict(body: &str) -> bool {
    const OPENINGS: [&str; 10] = [
        "error[E",
        "error: could not compile",
        "npm ERR!",
        "npm error",
        "make: ***",
        "--- FAIL: ",
        "ninja: build stopped",
        "ERROR: failed to ",
        "FAILED (",
        "ok  \t",
    ];
    if body.len() > 200 {
        return false;
    }
    let is_timed =
        body.contains(" in ") && body.trim_end_matches([' ', '=', ')']).ends_with(['s', 'm']);
    let is_plain = || !body.contains(['{', '"']) && !shape::is_wordy(body);
    is_closing(body) && body.contains(' ')
        || OPENINGS.iter().any(|opening| body.starts_with(opening))
        || body.starts_with("==")
            && (body.contains(" FAILURES ") || body.contains(" test session "))
        || counts(body) + usize::from(is_timed || body.contains(" passing (")) >= 2 && is_plain()
}

pub fn is_progress(body: &str) -> bool {
    const VERBS: [&str; 32] = [
        "Compiling",
        "Checking",
        "Building",
        "Downloading",
        "Downloaded",
        "Download",
        "Fetching",
        "Collecting",
        "Installing",
        "Unpacking",
        "Preparing",
        "Selecting",
        "Setting",
        "Processing",
        "Resolving",
        "Receiving",
        "Updating",
        "Extracting",
        "extracting",
        "Pulling",
        "Progress",
        "Progress:",
        "Fresh",
        "remote:",
        "copying",
        "creating",
        "adding",
        "inflating:",
        "running",
        "transferring",
        "DONE",
        "CACHED",
    ];
    const OPENINGS: [&str; 10] = [
        "Requirement already",
        "Using cached",
        "Get:",
        "Hit:",
        "go: downloading",
        "npm http ",
        "sha256:",
        "> Task ",
        "# Subtest",
        "[ RUN ",
    ];
    let (first, rest) = body.split_once(' ').unwrap_or((body, ""));
    // `[12/300]`, `[ 45%]`
    let is_counter = |inside: &str| {
        inside.contains(['/', '%'])
            && inside.bytes().all(|b| b.is_ascii_digit() || b" /%".contains(&b))
    };
    let counter = body.strip_prefix('[').and_then(|body| body.split_once(']'));
    let is_dots =
        |marks: &str| marks.len() > 3 && marks.bytes().all(|byte| b".sxX".contains(&byte));
    VERBS.contains(&first)
        || OPENINGS.iter().any(|opening| body.starts_with(opening))
        || counter.is_some_and(|(inside, _)| is_counter(inside))
        || body.ends_with("%]") && !rest.contains(['F', 'E']) && !first.starts_with(['F', '.'])
        || is_dots(first)
        || body.contains(['━', '█']) && body.contains(['%', '/'])
}
