//! Build, test and CI output: what went wrong and the tool's summary stay, and the rest folds.
//!
//! Lines are cleaned and told apart by [`line`] and [`kind`], grouped by [`family`] and
//! [`diagnostic`], scored by [`rank`] and printed by [`fold`]. Nothing here knows a command.

mod diagnostic;
mod family;
mod fold;
mod kind;
mod line;
mod rank;
mod repeat;
mod versions;

use super::{Document, Parsed, Sample, log, prose};
use crate::select::{Draft, Focus};
use kind::Kind;

/// A CI log has more lines that may matter than anyone reads, so it usually fills its allowance.
/// On the LogDx logs, what a diagnosis needs ranks within about half of this.
const RUNNER_ALLOWANCE: usize = 3400;
/// In a local run, only failures fill the allowance, and the reader is there to fix them all.
const LOCAL_ALLOWANCE: usize = 5000;

/// Fewer lines than this are no sign of repetition.
const FEWEST_ALIKE: usize = 30;

/// The strong sign: a runner's markup, a tool's verdict, or many tests or diagnostics.
pub fn recognises(sample: &Sample) -> bool {
    let lines: Vec<_> = sample.lines.iter().map(|line| line::clean(line)).collect();
    // Buildkite stamps each line with a code that a terminal does not show.
    if sample.text.starts_with("\x1b_bk;t=")
        || lines.iter().filter(|line| line::is_markup(line)).count() >= 2
    {
        return true;
    }
    let (mut verdicts, mut results, mut progress, mut stamped) = (0, 0, 0, 0);
    let (mut ends_in_verdict, mut in_event) = (false, false);
    for (at, (line, raw)) in lines.iter().zip(&sample.lines).enumerate() {
        // What is indented under a log's line is part of its event.
        in_event = log::is_stamped(line) || in_event && line.starts_with([' ', '\t']);
        stamped += usize::from(in_event || log::is_stamped(raw));
        if in_event {
            continue;
        }
        let body = line::body(line);
        if kind::is_verdict(body) {
            verdicts += 1;
            ends_in_verdict |= at + 24 >= lines.len();
        }
        let is_result = matches!(kind::of_test(body), Some(Kind::Pass | Kind::Skip));
        results += usize::from(is_result || diagnostic::is_diagnostic(body));
        progress += usize::from(!line.starts_with("[INFO") && kind::is_progress(body));
    }
    // A test run may print more of its service's log than anything else.
    let shows = ends_in_verdict
        || results * 5 > lines.len()
        || stamped * 3 < lines.len()
            && (verdicts > 0 || results * 12 > lines.len() || progress * 2 > lines.len());
    shows && !prose::is_markdown(sample)
}

/// The weak sign: most lines repeat a few phrases, tell of progress or echo a command, as a tool's
/// do while it works.
pub fn resembles(sample: &Sample) -> bool {
    let families = family::of(sample.lines.iter().map(AsRef::as_ref));
    let is_work = |line: &str| kind::is_progress(line.trim()) || is_command(line);
    let lines = families.iter().zip(&sample.lines);
    let working = lines.filter(|(member, line)| member.is_phrased || is_work(line)).count();
    families.len() >= FEWEST_ALIKE && working * 3 >= families.len() * 2
}

/// A program's name and two options or more, as `make` prints before it runs them.
fn is_command(line: &str) -> bool {
    let is_option = |word: &str| word.starts_with('-') && word.contains(char::is_alphabetic);
    let mut words = line.split(' ');
    words.next().is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase() || c == '/'))
        && words.take(2).filter(|word| is_option(word)).count() == 2
}

pub fn parse(text: &str) -> Parsed<'_> {
    Ok(Box::new(Build(text)))
}

struct Build<'a>(&'a str);

impl Document for Build<'_> {
    fn allowance(&self, _: &Focus) -> Option<usize> {
        let by_runner = self.0.lines().take(200).any(|raw| line::is_markup(&line::clean(raw)));
        Some(if by_runner { RUNNER_ALLOWANCE } else { LOCAL_ALLOWANCE })
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(fold::Fold::new(self.0, focus))
    }
}
