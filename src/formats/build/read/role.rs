//! What one line of a run is, by its own look. A line that fits nothing here is content.

use super::{Line, diagnostic, progress, result, runner, tally};
use crate::signals::severity::{self, Severity};
use crate::signals::{frame, level};
use crate::text::Slice;

/// Only this many bytes of a line decide its role.
const HEAD: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A test has started.
    Start,
    Pass,
    Skip,
    /// A skip with its reason.
    Reason,
    /// The name of a test that failed.
    Failed,
    Progress,
    /// A runner's settings and housekeeping, the start of its step, and the step's commands.
    Setup,
    Step,
    Script,
    /// A command, echoed above its output.
    Prompt,
    /// A title that is set off by a rule of this character.
    Banner(char),
    /// A rule with no words.
    Rule,
    Frame,
    /// A frame in a runtime or a dependency.
    LibraryFrame,
    /// Source code that the tool quotes.
    Quote,
    /// A tool's summary with no failure in it, and with one.
    Tally,
    FailedTally,
    /// A line in the form that tools give to an error.
    Error,
    Warning,
    /// A line that only has an alarming word in it.
    Mention,
    Plain,
    /// A line of another format, of which only its indentation is known.
    Unread,
}

impl Role {
    /// Whether a count says as much as the lines would.
    pub fn is_noise(self) -> bool {
        matches!(self, Self::Start | Self::Pass | Self::Skip | Self::Progress | Self::Setup)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }

    pub fn is_frame(self) -> bool {
        matches!(self, Self::Frame | Self::LibraryFrame)
    }

    pub fn is_tally(self) -> bool {
        matches!(self, Self::Tally | Self::FailedTally)
    }
}

pub fn of(line: &Line) -> Role {
    let body = line.body();
    let head = body.span(..HEAD);
    // Some compilers underline source with tildes.
    if line.depth > 0 && !body.is_empty() && body.bytes().all(|byte| byte == b'~') {
        return Role::Quote;
    }
    if body.is_empty() || is_rule(body) {
        return Role::Rule;
    }
    if line.is_branch {
        return result::marked(body).unwrap_or(Role::Plain);
    }
    if result::is_row_of_passes(body) {
        return Role::Progress;
    }
    if frame::is_frame(line.unlabelled().span(..HEAD).trim_start_matches("[ERROR]")) {
        return if frame::is_library(head) { Role::LibraryFrame } else { Role::Frame };
    }
    if diagnostic::is_quotation(head) {
        return Role::Quote;
    }
    let is_tally = tally::is_tally(head);
    // A test may have a count in its name, but a summary has several, or ends with its one.
    let is_summary =
        || tally::is_closing(head) || tally::counts(head) > 1 || head.starts_with('[') && is_tally;
    if let Some(role) = result::of(body).filter(|_| !is_tally || !is_summary()) {
        return role;
    }
    let severity = severity::of(head);
    match (stated(head), banner(body)) {
        (Some(Role::Error), _)
            if is_tally && !diagnostic::is_diagnostic(head) && !head.starts_with("E ") =>
        {
            Role::FailedTally
        }
        (None, _) if is_tally && severity >= Severity::Error => Role::FailedTally,
        (None, _) if is_tally => Role::Tally,
        (_, Some(style)) => Role::Banner(style),
        (Some(role), _) => role,
        _ if line.depth == 0 && is_prompt(body) => Role::Prompt,
        _ if diagnostic::is_diagnostic(head) => Role::Warning,
        _ if severity == Severity::Fatal => Role::Error,
        _ if severity > Severity::Routine && !is_named_only(head) => Role::Mention,
        _ if progress::is_progress(head) => Role::Progress,
        _ => Role::Plain,
    }
}

/// In `Compiling error v0.1.0`, the alarming word is a name.
fn is_named_only(body: &str) -> bool {
    progress::is_progress(body) && body.split(' ').count() <= 3
}

fn draws_rules(c: char) -> bool {
    "=-_*#~─━═⎯".contains(c)
}

fn is_rule(body: &str) -> bool {
    // A rule may hold a counter, as in `⎯⎯⎯[1/34]⎯`.
    let drawn = body.chars().take_while(|&c| draws_rules(c) || c == ' ').count();
    drawn >= 5 && body.chars().all(|c| draws_rules(c) || c.is_ascii_digit() || " []/".contains(c))
}

/// The character of the rule around a title, or of a long one on one side of it.
fn banner(body: &str) -> Option<char> {
    let (first, _) = body.split_once(' ')?;
    let leading =
        first.chars().next().filter(|&c| draws_rules(c) && first.chars().all(|it| it == c));
    if first.chars().count() >= 8 && leading.is_some() {
        return leading;
    }
    let style = body.chars().next_back().filter(|&c| draws_rules(c))?;
    let title = body.trim_end_matches(style);
    let after = body.span(title.len()..).chars().count();
    let is_framed = body.starts_with(style) && (after >= 3 || style == '_');
    (title.ends_with(' ') && (is_framed || after >= 4)).then_some(style)
}

fn is_prompt(body: &str) -> bool {
    let command =
        ["> ", "$ ", "==> ", "##[group]"].iter().find_map(|prompt| body.strip_prefix(prompt));
    command.is_some_and(|command| !command.starts_with(' '))
        || body.contains("]: Entering directory")
}

/// The role that a line gives itself, by a label or by the way it opens.
fn stated(body: &str) -> Option<Role> {
    const ERRORS: [&str; 13] = [
        "E   ",
        "Traceback (",
        "Caused by",
        "npm ERR!",
        "npm error",
        "* What went wrong",
        "Segmentation fault",
        "Assertion",
        "assertion ",
        "Failed ",
        "Failure/Error",
        "E: ",
        "WARNING: DATA RACE",
    ];
    if body == "E"
        || runner::is_error(body)
        || ERRORS.iter().any(|it| body.starts_with(it))
        || body.contains(": *** ")
    {
        return Some(Role::Error);
    }
    // `error: …`, `[ERROR] …`, `a.c:3:1: error: …`, `java.io.IOException: …`
    for (nth, word) in body.split_ascii_whitespace().take(4).enumerate() {
        let inner = word.trim_start_matches(['#', '[', ':', '*']);
        let name = inner.split([':', '[', ']']).next().unwrap_or(inner);
        let is_label = name.len() < inner.len()
            || nth == 0
            || name.bytes().all(|byte| byte.is_ascii_uppercase())
            || diagnostic::is_diagnostic(body);
        let class = word.trim_end_matches(':');
        let is_thrown =
            (class.ends_with("Error") || class.ends_with("Exception")) && word.ends_with(':');
        match level::named(name).filter(|_| is_label).map(|level| level.severity) {
            Some(Severity::Error | Severity::Fatal)
                if !inner.contains("::") || word.starts_with("::") =>
            {
                return Some(Role::Error);
            }
            Some(Severity::Warning) => return Some(Role::Warning),
            _ if class.ends_with("Warning") && word.ends_with(':') => return Some(Role::Warning),
            _ if is_thrown || matches!(class, "FAIL" | "FAILED" | "FAILURE" | "Failure") => {
                return Some(Role::Error);
            }
            _ => {}
        }
    }
    (body.contains(" <<< ") || body.ends_with(" FAILED")).then_some(Role::Error)
}
