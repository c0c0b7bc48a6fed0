//! Each line of a run by its own look: what the rules call it, and else what its form says.

use std::borrow::Cow;

use super::runner;
use crate::judge::lines::Line;
use crate::rules::{self, Found, Label, Mark, Marks, Subject};
use crate::signals::severity::{self, Severity};
use crate::signals::terminal::{Drawn, Screen};
use crate::signals::{frame, level, place, terminal};
use crate::text::Slice;

/// Only this many bytes of a line are searched for alarming words.
const HEAD: usize = 600;
/// A text has line numbers if this many opening lines count up.
const NUMBERED: usize = 4;
/// A level stands among this many first words.
const LEVEL_WORDS: usize = 4;

fn unlabelled<'a>(
    number: usize,
    text: Cow<'a, str>,
    prefix_end: usize,
    before: Option<&Line>,
) -> Line<'a> {
    let unprefixed = text.span(prefix_end..);
    let body = unprefixed.trim_start();
    let branches = branches(unprefixed);
    let indent = branches.unwrap_or(unprefixed.span(..unprefixed.len() - body.len()));
    Line {
        number,
        label: Label::Content,
        marks: Marks::NONE,
        rule: None,
        severity: Severity::Routine,
        time: None,
        prefix_end: prefix_end as u32,
        body_start: (text.len() - body.len()) as u32,
        depth: indent.chars().map(|c| if c == '\t' { 8 } else { 1 }).sum(),
        is_branch: branches.is_some(),
        follows_blank: before.is_none_or(|it| it.number + 1 < number || it.body().is_empty()),
        text,
    }
}

pub fn read(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::<Line>::new();
    let is_stamped = runner::stamps_all(text);
    let screen = screen(text, is_stamped);
    for (number, raw) in text.lines().enumerate() {
        let text = match screen.get(number) {
            Some(Drawn::Rows(rows)) => Cow::Owned(rows.clone()),
            _ if is_stamped => clean(raw),
            _ => trimmed(terminal::visible(raw)),
        };
        if !text.is_empty() {
            let prefix_end = rules::prefix_length(&text);
            let time = if is_stamped { runner::unstamped(raw).time } else { None };
            lines.push(Line { time, ..unlabelled(number, text, prefix_end, lines.last()) });
        }
    }
    let found = rules::of_all(Subject::Line, lines.iter().map(Line::unprefixed));
    lines.iter_mut().zip(found).for_each(|(line, found)| label(line, found));
    for line in lines.iter_mut().filter(|line| screen.get(line.number) == Some(&Drawn::Erased)) {
        replace(line, Label::Redrawn);
    }
    lines
}

/// What became of each line on the screen; nothing, if the cursor never went back up.
pub fn screen(text: &str, is_stamped: bool) -> Vec<Drawn> {
    if !Screen::is_needed_for(text) {
        return Vec::new();
    }
    let printed = |raw| if is_stamped { runner::unstamped(raw).printed } else { raw };
    Screen::play(&text.lines().map(printed).collect::<Vec<_>>())
}

/// Labels a line that later ones took the place of, so that it opens no report.
pub fn replace(line: &mut Line, label: Label) {
    (line.label, line.rule) = (label, None);
    (line.marks, line.severity) = (Marks::NONE, Severity::Routine);
}

fn label(line: &mut Line, found: Found) {
    let trace = rules::of(Subject::Trace, line.unprefixed());
    let found = Found {
        marks: found.marks.and(trace.marks),
        ..if trace.label() < found.label() { trace } else { found }
    };
    (line.marks, line.rule) = (found.marks, found.rule);
    line.severity = severity::of(line.body().span(..HEAD));
    line.label = found.label().min(by_form(line, found.label()));
    if line.label != found.label() {
        line.rule = None;
    }
    let is_placed_note = line.has(Mark::Note) && line.has(Mark::Placed);
    if (line.label == Label::Frame || is_placed_note) && frame::is_library(line.body()) {
        line.marks = line.marks.with(Mark::Library);
    }
}

/// The label that a line's form gives it in any tool's output.
fn by_form(line: &Line, by_rule: Label) -> Label {
    let body = line.body();
    let may_state = by_rule == Label::Content || by_rule == Label::Prompt;
    match line.severity {
        // Carets and progress bars are no drawn lines.
        _ if line.is_branch || matches!(by_rule, Label::Quote | Label::Progress) => Label::Content,
        _ if body.is_empty() || is_ruler(body) => Label::Ruler,
        _ if banner(body).is_some() => Label::Banner,
        Severity::Warning | Severity::Error if may_state => stated(body),
        Severity::Fatal if may_state => Label::Failure,
        _ => Label::Content,
    }
}

/// The level that a line gives itself: `error: …`, `[WARN] …`, `ld: warning: …`.
fn stated(body: &str) -> Label {
    for (nth, word) in body.split_ascii_whitespace().take(LEVEL_WORDS).enumerate() {
        let inner = word.trim_start_matches(['#', '[', ':', '*']);
        let name = inner.split([':', '[', ']']).next().unwrap_or(inner);
        let is_set_off = nth == 0 || name.len() < inner.len() || !name.contains(char::is_lowercase);
        let is_path = inner.contains("::") && !word.starts_with("::");
        match level::named(name).map(|level| level.severity) {
            _ if !is_set_off || is_path => {}
            Some(Severity::Error | Severity::Fatal) => return Label::Failure,
            Some(Severity::Warning) => return Label::Warning,
            _ => {}
        }
    }
    Label::Content
}

fn draws_rulers(c: char) -> bool {
    "=-_*#~─━═⎯".contains(c)
}

fn is_ruler(body: &str) -> bool {
    // It may hold a counter, as in `⎯⎯⎯[1/34]⎯`.
    let drawn = body.chars().take_while(|&c| draws_rulers(c) || c == ' ').count();
    drawn >= 5 && body.chars().all(|c| draws_rulers(c) || c.is_ascii_digit() || " []/".contains(c))
}

/// The character of the line that is drawn around a title, or of a long one on one side of it.
pub fn banner(body: &str) -> Option<char> {
    let (first, _) = body.split_once(' ')?;
    let leading =
        first.chars().next().filter(|&c| draws_rulers(c) && first.chars().all(|it| it == c));
    if first.chars().count() >= 5 && leading.is_some() {
        return leading;
    }
    let style = body.chars().next_back().filter(|&c| draws_rulers(c))?;
    let title = body.trim_end_matches(style);
    let after = body.span(title.len()..).chars().count();
    let is_framed = body.starts_with(style) && (after >= 3 || style == '_');
    (title.ends_with(' ') && (is_framed || after >= 4)).then_some(style)
}

/// The lines just as they are. Only what opens a part of a patch is told from the rest, and a
/// file's line numbers are a prefix.
pub fn verbatim(text: &str) -> Vec<Line<'_>> {
    let is_numbered = is_numbered(text);
    let mut lines = Vec::<Line>::new();
    for (number, raw) in text.lines().enumerate() {
        let unnumbered = if is_numbered { place::unnumbered(raw).unwrap_or(raw) } else { raw };
        let label = match raw.split(' ').next() {
            Some("diff") => Label::Prompt,
            Some("@@") => Label::Banner,
            _ => Label::Content,
        };
        if !unnumbered.is_empty() {
            let line = unlabelled(number, raw.into(), raw.len() - unnumbered.len(), lines.last());
            lines.push(Line { label, ..line });
        }
    }
    lines
}

/// The line without colour codes, earlier redraws and the runner's timestamp.
pub fn clean(raw: &str) -> Cow<'_, str> {
    let runner::Stamped { time, printed: raw } = runner::unstamped(raw);
    // Some runners spell the escape character out.
    if time.is_some() && raw.contains("^[[") {
        return Cow::Owned(terminal::visible(&raw.replace("^[[", "\x1b[")).trim_end().to_owned());
    }
    match terminal::visible(raw) {
        Cow::Borrowed(line) => Cow::Borrowed(line.trim_end()),
        Cow::Owned(line) => Cow::Owned(runner::unstamped(&line).printed.trim_end().to_owned()),
    }
}

fn trimmed(line: Cow<str>) -> Cow<str> {
    match line {
        Cow::Borrowed(line) => Cow::Borrowed(line.trim_end()),
        Cow::Owned(line) => Cow::Owned(line.trim_end().to_owned()),
    }
}

/// The drawing that a line of a tree opens with, such as `│ ├── ` or `|  +- `.
fn branches(line: &str) -> Option<&str> {
    let name = line.trim_start_matches(|c| " \u{a0}│├└┬─|+-\\`".contains(c));
    let drawing = line.span(..line.len() - name.len());
    let forks = ["├", "└", "+- ", "\\- ", "|-", "`-", "+--- ", "\\--- "];
    (!name.is_empty() && forks.iter().any(|fork| drawing.contains(fork))).then_some(drawing)
}

/// Whether the text is a file with its line numbers.
pub fn is_numbered(text: &str) -> bool {
    let numbers = text.lines().take(NUMBERED).map_while(|raw| {
        raw.span(..raw.len() - place::unnumbered(raw)?.len())
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse()
            .ok()
    });
    let numbers: Vec<usize> = numbers.collect();
    numbers.len() == NUMBERED
        && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}
