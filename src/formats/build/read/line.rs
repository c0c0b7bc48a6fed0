//! One line of a run, without what the terminal and the runner added to it.

use std::borrow::Cow;

use super::role::{self, Role};
use super::runner::{self, Echo};
use crate::signals::place;
use crate::text::{self, Slice};

/// A text has line numbers if this many opening lines count up.
const NUMBERED: usize = 4;

/// A line that is not blank.
pub struct Line<'a> {
    /// Counted from 0.
    pub number: usize,
    pub text: Cow<'a, str>,
    pub role: Role,
    /// The runner's timestamp to the second, such as `2031-03-09T02:00:00`.
    pub time: Option<&'a str>,
    /// Where the text starts after a wrapper's label, and where after its indentation.
    label_end: u32,
    body_start: u32,
    /// Its indentation, in which a tree's branches count.
    pub depth: u32,
    pub is_branch: bool,
    pub follows_blank: bool,
}

impl<'a> Line<'a> {
    fn new(number: usize, text: Cow<'a, str>, label_end: usize, before: Option<&Line>) -> Self {
        let unlabelled = text.span(label_end..);
        let body = unlabelled.trim_start();
        let branches = branches(unlabelled);
        let indent = branches.unwrap_or(unlabelled.span(..unlabelled.len() - body.len()));
        Self {
            number,
            role: Role::Plain,
            time: None,
            label_end: label_end as u32,
            body_start: (text.len() - body.len()) as u32,
            depth: indent.chars().map(|c| if c == '\t' { 8 } else { 1 }).sum(),
            is_branch: branches.is_some(),
            follows_blank: before.is_none_or(|it| it.number + 1 < number || it.body().is_empty()),
            text,
        }
    }

    /// The line without the label that a wrapper puts on all of a tool's output.
    pub fn unlabelled(&self) -> &str {
        self.text.span(self.label_end as usize..)
    }

    /// What the line says, without its label and indentation.
    pub fn body(&self) -> &str {
        self.text.span(self.body_start as usize..)
    }
}

pub fn read(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut echo) = (Vec::<Line>::new(), Echo::default());
    let is_stamped = runner::stamps_all(text);
    for (number, raw) in text.lines().enumerate() {
        let text = if is_stamped { clean(raw) } else { trimmed(text::visible(raw)) };
        if text.is_empty() {
            continue;
        }
        let label_end = text.len() - runner::unlabelled(&text).len();
        let mut line = Line::new(number, text, label_end, lines.last());
        line.time = is_stamped.then(|| runner::unstamped(raw).time).flatten();
        line.role = echo.role(&line.text).unwrap_or_else(|| role::of(&line));
        lines.push(line);
    }
    lines
}

/// The lines just as they are. Only what opens a part of a patch is told from the rest, and a
/// file's line numbers are a label.
pub fn verbatim(text: &str) -> Vec<Line<'_>> {
    let is_numbered = is_numbered(text);
    let mut lines = Vec::<Line>::new();
    for (number, raw) in text.lines().enumerate() {
        let unlabelled = place::unnumbered(raw).filter(|_| is_numbered).unwrap_or(raw);
        if unlabelled.is_empty() {
            continue;
        }
        let line = Line::new(number, raw.into(), raw.len() - unlabelled.len(), lines.last());
        let role = match raw.split(' ').next() {
            Some("diff") => Role::Prompt,
            Some("@@") => Role::Banner('@'),
            _ => Role::Unread,
        };
        lines.push(Line { role, ..line });
    }
    lines
}

/// The line without colour codes, earlier redraws and the runner's timestamp.
pub fn clean(raw: &str) -> Cow<'_, str> {
    let runner::Stamped { time, printed: raw } = runner::unstamped(raw);
    // Some runners spell the escape character out.
    if time.is_some() && raw.contains("^[[") {
        return Cow::Owned(text::visible(&raw.replace("^[[", "\x1b[")).trim_end().to_owned());
    }
    match text::visible(raw) {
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
