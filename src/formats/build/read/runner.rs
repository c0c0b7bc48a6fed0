//! What CI runners and container builders add to the output of the commands that they run.

use foldhash::HashMap;

use crate::judge::lines::{Line, Step};
use crate::rules::{Label, Mark};
use crate::signals::terminal;
use crate::signals::time;
use crate::text::Slice;

/// Buildkite stamps each line with a code that a terminal does not show.
pub fn has_hidden_stamps(text: &str) -> bool {
    text.starts_with("\x1b_bk;t=")
}

/// Whether every line has a timestamp, which is then a runner's and not part of what was printed.
pub fn stamps_all(text: &str) -> bool {
    let ends = text.lines().take(20).chain(text.lines().rev().take(20));
    let (stamped, all) =
        (ends.filter(|line| !line.trim().is_empty())).fold((0, 0), |(stamped, all), line| {
            (stamped + usize::from(unstamped(&terminal::visible(line)).time.is_some()), all + 1)
        });
    stamped * 4 >= all * 3
}

/// A line of a runner's log.
pub struct Stamped<'a> {
    pub time: Option<&'a str>,
    /// What the command printed.
    pub printed: &'a str,
}

/// Splits off a timestamp in UTC, bare or in brackets, and the job and step before it.
pub fn unstamped(line: &str) -> Stamped<'_> {
    let after = |line| {
        let line = str::trim_start_matches(line, '\u{feff}');
        let stamp = time::leading(line)?;
        let (written, rest) = (line.span(stamp.span.clone()), line.span(stamp.span.end..));
        let rest = rest.strip_prefix(']').unwrap_or(rest);
        (written.ends_with('Z') && written.contains('T')).then(|| Stamped {
            time: Some(line.span(stamp.span.start..stamp.clock.end)),
            printed: rest.strip_prefix(' ').unwrap_or(rest),
        })
    };
    let stamped = after(line).or_else(|| after(line.splitn(3, '\t').nth(2)?));
    stamped.unwrap_or(Stamped { time: None, printed: line })
}

/// The number of the container build's stage that wrote the line, from a prefix such as `#12 0.35`.
pub fn stage(line: &Line) -> Option<u32> {
    let prefix = line.text.span(..line.prefix_end as usize);
    prefix.strip_prefix('#')?.split(' ').next()?.parse().ok()
}

/// The steps of the CI job, and the stages of the container build.
pub fn jobs(lines: &[Line]) -> Vec<Vec<Step>> {
    let (mut steps, mut stages) = (Vec::<Step>::new(), HashMap::<u32, Step>::default());
    for (at, line) in lines.iter().enumerate() {
        if at == 0 || line.label == Label::Step {
            steps.push(Step::default());
        }
        if let Some(step) = steps.last_mut() {
            step.lines.push(at);
            step.has_failed |= line.has(Mark::FailsStep);
        }
        if let Some(stage) = stage(line).map(|number| stages.entry(number).or_default()) {
            stage.lines.push(at);
            stage.has_failed |= line.has(Mark::FailsStage);
        }
    }
    vec![steps, stages.into_values().collect()]
}
