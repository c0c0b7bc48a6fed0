//! The lines of a run, without what the terminal and the runner added to them.

use std::borrow::Cow;

use super::kind::{self, Kind};
use crate::signals::frame;
use crate::text;

/// A line that is not blank.
pub struct Line<'a> {
    /// Counted from 0.
    pub number: usize,
    pub text: Cow<'a, str>,
    pub kind: Kind,
    /// The runner's timestamp to the second, such as `2031-03-09T02:00:00`.
    pub time: Option<&'a str>,
}

impl Line<'_> {
    pub fn body(&self) -> &str {
        body(&self.text)
    }

    pub fn indent(&self) -> usize {
        let unlabelled = unlabelled(&self.text);
        unlabelled.len() - unlabelled.trim_start().len()
    }
}

pub fn read(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    // A runner echoes a step's script and settings before it runs them.
    let mut echo = None;
    for (number, raw) in text.lines().enumerate() {
        let text = clean(raw);
        if text.is_empty() {
            continue;
        }
        let mut line = Line { number, text, kind: Kind::Other, time: unstamped(raw).0 };
        if line.text.starts_with("##[") {
            echo = None;
        } else if ["shell: ", "env:", "with:"].iter().any(|it| line.text.starts_with(it)) {
            echo = echo.and(Some(Kind::Setup));
        }
        line.kind = echo.unwrap_or_else(|| kind::of(&line.text));
        if line.text.starts_with("##[group]Run ") {
            echo = Some(Kind::Script);
        }
        lines.push(line);
    }
    join_frames(&mut lines);
    fold_suite_titles(&mut lines);
    fold_pass_details(&mut lines);
    fold_tap_titles(&mut lines);
    lines
}

/// A frame may take two lines or more, and they stay or go together.
fn join_frames(lines: &mut [Line]) {
    for at in 1..lines.len() {
        let (before, line) = (&lines[at - 1], &lines[at]);
        let is_deeper = line.indent() > before.indent();
        let quotes = before.kind == Kind::LibraryFrame
            && !frame::is_frame(unlabelled(&line.text))
            && (is_deeper && before.body().starts_with("File ")
                || line.body().starts_with(['^', '~']));
        let names = line.kind == Kind::LibraryFrame && is_deeper && {
            before.kind == Kind::Frame && before.body().starts_with(|c: char| c.is_ascii_digit())
                || line.body().contains(".go:")
        };
        // Rust's test harness calls a test through a closure of the same name.
        let is_wrapper = at >= 3 && {
            let name = |at: usize| lines[at].body().split_once(": ").map(|(_, name)| name);
            let wrapped = name(at - 1).and_then(|name| name.strip_suffix("::{{closure}}"));
            wrapped.is_some() && wrapped == name(at - 3)
        };
        if is_wrapper {
            (lines[at - 1].kind, lines[at].kind) = (Kind::LibraryFrame, Kind::LibraryFrame);
        } else if quotes {
            lines[at].kind = Kind::LibraryFrame;
        } else if names {
            lines[at - 1].kind = Kind::LibraryFrame;
        }
    }
}

/// The title above passing tests is part of their names, whatever its words.
fn fold_suite_titles(lines: &mut [Line]) {
    let mut below = None;
    for line in lines.iter_mut().rev() {
        let indent = line.indent();
        let is_words = matches!(line.kind, Kind::Other | Kind::Mention | Kind::Warning)
            || line.kind == Kind::Failure
                && ["error ", "Error ", "Failed "].iter().any(|it| line.body().starts_with(it));
        let is_title = is_words && below.is_some_and(|below| (1..below).contains(&indent));
        below = (is_title || matches!(line.kind, Kind::Pass | Kind::Skip)).then_some(indent);
        if is_title {
            line.kind = Kind::Progress;
        }
    }
}

/// TAP follows a result with details between `---` and `...`, and a suite with its plan.
fn fold_pass_details(lines: &mut [Line]) {
    let (mut before, mut is_inside) = (Kind::Other, false);
    for line in lines {
        is_inside =
            line.indent() > 0 && (is_inside || before == Kind::Pass && line.body() == "---");
        before = line.kind;
        if is_inside
            || line.body().strip_prefix("1..").is_some_and(|count| count.parse::<u32>().is_ok())
        {
            line.kind = Kind::Progress;
        }
        is_inside &= line.body() != "...";
    }
}

/// In TAP, a comment that heads nothing but passes is part of their names.
fn fold_tap_titles(lines: &mut [Line]) {
    for group in lines.chunk_by_mut(|_, next| !next.body().starts_with("# ")) {
        let (title, results) = (&group[0], &group[1..]);
        if title.body().starts_with("# ")
            && results.first().is_some_and(|first| first.body().starts_with("ok "))
            && results.iter().all(|line| line.kind.is_noise())
        {
            group[0].kind = Kind::Progress;
        }
    }
}

/// The line without colour codes, earlier redraws and the runner's timestamp.
pub fn clean(raw: &str) -> Cow<'_, str> {
    let raw = unstamped(raw).1;
    // Some logs spell the escape character out.
    if raw.contains("^[[") {
        return Cow::Owned(text::visible(&raw.replace("^[[", "\x1b[")).trim_end().to_owned());
    }
    match text::visible(raw) {
        Cow::Borrowed(line) => Cow::Borrowed(line.trim_end()),
        Cow::Owned(line) => Cow::Owned(unstamped(&line).1.trim_end().to_owned()),
    }
}

/// Splits off `2031-03-09T02:00:00.1234567Z`, bare or in brackets, and the job and step before it.
fn unstamped(line: &str) -> (Option<&str>, &str) {
    let after = |line| {
        let line = str::trim_start_matches(line, ['\u{feff}', '[']);
        let length = line.bytes().take(32).position(|byte| byte == b'Z')?;
        let stamp = &line.as_bytes()[..length];
        let is_stamp = length >= 19
            && stamp[10] == b'T'
            && stamp.iter().all(|byte| byte.is_ascii_digit() || b"-T:.".contains(byte));
        let rest = line[length + 1..].strip_prefix(']').unwrap_or(&line[length + 1..]);
        is_stamp.then(|| (Some(&line[..19]), rest.strip_prefix(' ').unwrap_or(rest)))
    };
    after(line).or_else(|| after(line.splitn(3, '\t').nth(2)?)).unwrap_or((None, line))
}

/// Whether a CI runner wrote the line to give its log a structure.
pub fn is_markup(line: &str) -> bool {
    ["##[", "[Pipeline] ", "section_start:", "travis_fold:", "Running with gitlab-runner"]
        .iter()
        .any(|opening| line.starts_with(opening))
}

/// The number of the container build step that wrote the line, as in `#12 0.35 text`.
pub fn stage(line: &str) -> Option<(u32, &str)> {
    let (number, rest) = line.strip_prefix('#')?.split_once(' ')?;
    let is_frame = rest.trim_start().starts_with("0x");
    Some((number.parse().ok().filter(|_| !is_frame)?, rest))
}

/// The line without the label that a wrapper puts on all of a tool's output.
pub fn unlabelled(line: &str) -> &str {
    if let Some((_, rest)) = stage(line) {
        let (seconds, said) = rest.split_once(' ').unwrap_or((rest, ""));
        return if seconds.bytes().all(|b| b.is_ascii_digit() || b == b'.') { said } else { rest };
    }
    line.strip_prefix("[INFO]").unwrap_or(line)
}

/// What the line says, without its label and indentation.
pub fn body(line: &str) -> &str {
    unlabelled(line).trim_start()
}
