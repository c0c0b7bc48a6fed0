//! What CI runners and container builders add to the output of the commands that they run.

use super::Role;
use crate::signals::time;
use crate::text::{self, Slice};

/// Follows a runner's log, which echoes a step's script and settings before it runs them.
#[derive(Default)]
pub struct Echo {
    /// The role of the lines that are being echoed, if any are.
    within: Option<Role>,
}

impl Echo {
    /// The role of the next line, if the runner wrote it.
    pub fn role(&mut self, line: &str) -> Option<Role> {
        let opens = |openings: &[&str]| openings.iter().any(|opening| line.starts_with(opening));
        if line.starts_with("##[") {
            self.within = line.starts_with("##[group]Run ").then_some(Role::Script);
        } else if self.within.is_some() {
            self.within =
                self.within.filter(|_| !opens(&["shell: ", "env:", "with:"])).or(Some(Role::Setup));
            return self.within;
        }
        if opens(&["##[group]Run ", "##[section]Starting", "Post job cleanup"]) {
            return Some(Role::Step);
        }
        opens(&["##[endgroup]", "##[debug]", "[command]", "[Pipeline] ", "##[section]"])
            .then_some(Role::Setup)
    }
}

/// Whether a runner wrote the line to give its log a structure.
pub fn is_markup(line: &str) -> bool {
    ["##[", "[Pipeline] ", "section_start:", "travis_fold:", "Running with gitlab-runner"]
        .iter()
        .any(|opening| line.starts_with(opening))
}

/// Buildkite stamps each line with a code that a terminal does not show.
pub fn has_hidden_stamps(text: &str) -> bool {
    text.starts_with("\x1b_bk;t=")
}

pub fn is_error(line: &str) -> bool {
    line.starts_with("##[error]")
}

pub fn names_job(line: &str) -> bool {
    line.starts_with("Complete job name")
}

/// Whether every line has a timestamp, which is then a runner's and not part of what was printed.
pub fn stamps_all(text: &str) -> bool {
    let ends = text.lines().take(20).chain(text.lines().rev().take(20));
    let (stamped, all) =
        (ends.filter(|line| !line.trim().is_empty())).fold((0, 0), |(stamped, all), line| {
            (stamped + usize::from(unstamped(&text::visible(line)).time.is_some()), all + 1)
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

/// The number of the container build step that wrote the line, as in `#12 0.35 text`, and the rest.
pub fn stage(line: &str) -> Option<(u32, &str)> {
    let (number, rest) = line.strip_prefix('#')?.split_once(' ')?;
    let is_frame = rest.starts_with([' ', '/']) || rest.starts_with("0x") || rest.contains(") at ");
    Some((number.parse().ok().filter(|_| !is_frame)?, rest))
}

/// The line without the label that a wrapper puts on all of a tool's output.
pub fn unlabelled(line: &str) -> &str {
    if let Some((_, rest)) = stage(line) {
        let (seconds, said) = rest.split_once(' ').unwrap_or((rest, ""));
        return if seconds.bytes().all(|b| b.is_ascii_digit() || b == b'.') { said } else { rest };
    }
    // `==4120== `, a process's number
    let numbered = line.strip_prefix("==").and_then(|rest| rest.split_once("=="));
    let numbered = numbered.filter(|(number, _)| number.parse::<u32>().is_ok());
    let said = numbered.map(|(_, said)| said).or_else(|| line.strip_prefix("[INFO]"));
    said.map_or(line, |said| said.strip_prefix(' ').unwrap_or(said))
}
