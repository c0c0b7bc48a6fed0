//! Tells a command's output by a sample of its lines.

use super::read::{Role, diagnostic, line, progress, result, runner, tally};
use crate::formats::Sample;
use crate::mine::templates;
use crate::signals::{frame, shape};

/// Fewer lines than this are no sign of repetition.
const FEWEST_ALIKE: usize = 30;
const DEEPEST_TRACE: usize = 300;
/// A verdict is among this many last lines.
const ENDING: usize = 24;

/// The strong sign: a runner's markup, a tool's verdict, or many tests, diagnostics or frames.
pub fn recognises(sample: &Sample) -> bool {
    let lines: Vec<_> = sample.lines.iter().map(|line| line::clean(line)).collect();
    if runner::has_hidden_stamps(sample.text)
        || lines.iter().filter(|line| runner::is_markup(line)).count() >= 2
    {
        return true;
    }
    let (mut verdicts, mut results, mut steps, mut frames, mut stamped) = (0, 0, 0, 0, 0);
    let (mut ends_in_verdict, mut in_event, mut quotes) = (false, false, 0);
    for (at, (line, raw)) in lines.iter().zip(&sample.lines).enumerate() {
        // What is indented under a log's line is part of its event.
        in_event = shape::is_stamped(line) || in_event && line.starts_with([' ', '\t']);
        stamped += usize::from(in_event || shape::is_stamped(raw));
        if in_event {
            continue;
        }
        let body = runner::unlabelled(line).trim_start();
        if is_verdict(body) {
            verdicts += 1;
            ends_in_verdict |= at + ENDING >= lines.len();
        }
        let is_result = matches!(result::of(body), Some(Role::Pass | Role::Skip | Role::Failed));
        results += usize::from(
            is_result || diagnostic::is_diagnostic(body) || diagnostic::is_pointer(body),
        );
        steps += usize::from(!line.starts_with("[INFO") && progress::is_progress(body));
        quotes += usize::from(diagnostic::is_quotation(body));
        frames += usize::from(frame::is_frame(line));
    }
    // A test run may print more of its service's log than anything else.
    ends_in_verdict
        || results * 5 > lines.len()
        || results >= 3 && (results + quotes) * 3 > lines.len()
        || stamped * 3 < lines.len()
            && (verdicts > 0 || results * 12 > lines.len() || steps * 2 > lines.len())
        || stamped <= 2 && frames * 6 > lines.len()
}

/// Whether a stack trace has anything to fold: a library's frames, the stacks of many threads, or
/// the hundreds of frames of a recursion.
pub fn has_idle_frames(sample: &Sample) -> bool {
    let stacks = sample.text.lines().filter(|line| line.trim().is_empty()).count();
    stacks >= FEWEST_ALIKE
        || sample.text.lines().nth(DEEPEST_TRACE).is_some()
        || sample.lines.iter().any(|line| frame::is_frame(line) && frame::is_library(line))
}

/// The weak sign: most lines repeat a few phrases, tell of progress or echo a command, as a tool's
/// do while it works.
pub fn resembles(sample: &Sample) -> bool {
    if sample.lines.len() < FEWEST_ALIKE {
        return false;
    }
    let texts: Vec<&str> = sample.lines.iter().map(AsRef::as_ref).collect();
    let found = templates::of(&texts);
    let is_phrase = |at: usize| {
        found.all[at].count >= 8
            && found.text(at, "*").split(' ').filter(|word| shape::is_plain(word)).count()
                > found.all[at].blanks
    };
    let phrases: Vec<bool> = (0..found.all.len()).map(is_phrase).collect();
    let is_work = |line: &str| progress::is_progress(line.trim()) || progress::is_command(line);
    let working =
        sample.lines.iter().zip(&found.of_line).filter(|&(line, &at)| phrases[at] || is_work(line));
    working.count() * 3 >= sample.lines.len() * 2
}

/// A line that only a build or a test run prints.
fn is_verdict(body: &str) -> bool {
    const OPENINGS: [&str; 8] = [
        "error[E",
        "error: could not compile",
        "npm ERR!",
        "npm error",
        "make: ***",
        "--- FAIL: ",
        "ninja: build stopped",
        "ERROR: failed to ",
    ];
    if body.len() > 200 {
        return false;
    }
    let is_timed =
        body.contains(" in ") && body.trim_end_matches([' ', '=', ')']).ends_with(['s', 'm']);
    let is_plain = || !body.contains(['{', '"']) && !shape::is_wordy(body);
    tally::is_closing(body) && body.contains([' ', '\t'])
        || OPENINGS.iter().any(|opening| body.starts_with(opening))
        || body.starts_with("==")
            && (body.contains(" FAILURES ") || body.contains(" test session "))
        || tally::counts(body) + usize::from(is_timed || body.contains(" passing (")) >= 2
            && is_plain()
}
