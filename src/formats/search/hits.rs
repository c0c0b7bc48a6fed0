//! Reads what grep and its kin print.

use std::borrow::Cow;
use std::cell::LazyCell;

use foldhash::HashSet;

use super::groups::{Groups, Layout};
use super::{is_list, path};
use crate::text::Slice;

/// The share of lines that must be hits or their context; the rest may be warnings.
const HIT_SHARE: f32 = 0.8;
/// A context line's path is looked for before this many of its dashes.
const DASHES: usize = 24;
const BREAK: &str = "--";

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `path:12:text`
    Numbered,
    /// `path:text`
    Bare,
    /// `12:text`, under a line with the path unless there is only one file.
    Headed,
}

#[derive(Clone, Copy)]
pub enum Line<'a> {
    Found(Found<'a>),
    /// The `--` between two stretches of context.
    Break,
    Heading,
    Other(&'a str),
}

impl<'a> Line<'a> {
    pub fn found(&self) -> Option<&Found<'a>> {
        match self {
            Self::Found(found) => Some(found),
            _ => None,
        }
    }
}

/// A hit, or a line of context.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub path: &'a str,
    /// Empty if lines are not numbered.
    pub number: &'a str,
    pub is_hit: bool,
    pub text: &'a str,
}

impl<'a> Found<'a> {
    /// Reads `12:text` or `12-text`, where the number may be missing.
    pub fn read(path: &'a str, rest: &'a str) -> Option<Self> {
        let (number, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let text = rest.strip_prefix([':', '-'])?;
        Some(Self { path, number, is_hit: rest.starts_with(':'), text })
    }

    pub fn mark(&self) -> &'static str {
        if self.is_hit { ":" } else { "-" }
    }

    /// Whether this is the file's very next line after `before`.
    pub fn follows(&self, before: &Self) -> bool {
        let numbers = before.position().zip(self.position());
        self.path == before.path && numbers.is_some_and(|(a, b)| b.checked_sub(a) == Some(1))
    }

    pub fn position(&self) -> Option<u64> {
        self.number.parse().ok()
    }

    /// Compilers and linters put one space before their message; grep puts none before a line.
    /// A second colon makes the line a test's id.
    fn is_message(&self) -> bool {
        if self.number.is_empty() && self.text.starts_with(':') {
            return true;
        }
        let text = self.text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':');
        let has_column = text.len() == self.text.len()
            || self.text.split(' ').next().is_some_and(|word| word.ends_with(':'));
        has_column && text.strip_prefix(' ').is_some_and(|text| !text.starts_with([' ', '\t', '*']))
    }
}

impl Style {
    /// The style that these lines are in, if they are hits.
    pub fn of(lines: &[Cow<str>]) -> Option<Self> {
        [Self::Numbered, Self::Headed, Self::Bare].into_iter().find(|style| style.explains(lines))
    }

    fn explains(self, lines: &[Cow<str>]) -> bool {
        // Most texts end here, before each line is tried as context.
        if self != Self::Headed && !lines.iter().any(|line| self.hit(line).is_some()) {
            return false;
        }
        let (mut hits, mut evident, mut messages) = (0, 0, 0);
        // grep goes through each file once and in order, where a log jumps about.
        let (mut files, mut returns) = (HashSet::default(), 0);
        let mut last: Option<Found> = None;
        let read = self.read(lines);
        for &line in &read {
            let Line::Found(found @ Found { is_hit: true, .. }) = line else { continue };
            hits += 1;
            evident += usize::from(self == Self::Headed || path::is_evident(found.path));
            messages += usize::from(found.is_message());
            returns +=
                usize::from(match last.replace(found).filter(|last| last.path == found.path) {
                    Some(last) if self == Self::Headed => found.position() <= last.position(),
                    Some(last) => found.position() < last.position(),
                    None => !files.insert(found.path),
                });
        }
        // One name before every line may as well be a host's or a logger's.
        let is_prefix = self == Self::Bare
            && files.len() == 1
            && last.is_some_and(|last| !last.path.contains(path::SEPARATORS));
        is_list(
            lines,
            HIT_SHARE,
            |at| !matches!(read[at], Line::Other(line) if !is_binary_hit(line)),
        ) && evident * 2 > hits
            && messages * 2 < hits
            && returns * 4 < hits
            && !is_prefix
    }

    pub fn read<'a>(self, lines: &'a [Cow<str>]) -> Vec<Line<'a>> {
        if self == Self::Headed {
            return read_headed(lines);
        }
        let hits = lines.iter().filter_map(|line| self.hit(line));
        let paths = LazyCell::new(|| hits.map(|hit| hit.path).collect::<HashSet<_>>());
        let read = |line: &'a Cow<str>| match &**line {
            BREAK => Line::Break,
            line => (self.context(line, |path| paths.contains(path)).or_else(|| self.hit(line)))
                .map_or(Line::Other(line), Line::Found),
        };
        lines.iter().map(read).collect()
    }

    fn hit(self, line: &str) -> Option<Found<'_>> {
        let drive = path::drive(line);
        let end = drive + memchr::memchr(b':', line.span(drive..).as_bytes())?;
        // `grep: a.bin: binary file matches` is no hit in a file named grep.
        let is_remark =
            || line.span(end..).starts_with(": ") && !path::is_evident(line.span(..end));
        self.after_path(line, end).filter(|found| path::is_possible(found.path) && !is_remark())
    }

    /// Dashes are common in paths and dates, so a context line counts only in a file with a hit.
    fn context(self, line: &str, has_hit: impl Fn(&str) -> bool) -> Option<Found<'_>> {
        let (head, drive) = (line.span(..path::LONGEST), path::drive(line));
        let head = head.span(drive..).find(':').map_or(head, |colon| head.span(..drive + colon));
        let dashes = head.match_indices('-').map(|(at, _)| at).take(DASHES);
        // Without numbers, `bin/run-all:text` must not become context of `bin/run`.
        let is_own_path = || {
            self == Self::Bare
                && self.hit(line).is_some_and(|hit| {
                    let (_, name) = path::split(hit.path);
                    !hit.path.contains(' ') && !name.contains('.')
                })
        };
        let found = dashes
            .filter(|&at| has_hit(line.span(..at)))
            .find_map(|at| self.after_path(line, at))?;
        if is_own_path() { None } else { Some(found) }
    }

    /// Reads a line whose path ends at this colon or dash.
    fn after_path(self, line: &str, end: usize) -> Option<Found<'_>> {
        let (path, rest) = line.split_at(end);
        if self == Self::Bare {
            return Found::read(path, rest);
        }
        let found = Found::read(path, rest.span(1..))?;
        (!found.number.is_empty() && rest.starts_with(found.mark())).then_some(found)
    }

    /// Each hit with the context nearest to it, by file.
    pub fn groups<'a>(self, lines: &'a [Cow<str>]) -> Groups<'a> {
        let mut groups = Groups::new(lines, Layout::Hits);
        let read = self.read(lines);
        let mut start = 0;
        let together = |a: &Line, b: &Line| matches!((a, b), (Line::Found(a), Line::Found(b)) if a.path == b.path);
        for stretch in read.chunk_by(together) {
            let end = start + stretch.len();
            match stretch[0] {
                Line::Found(first) => {
                    let is_hit =
                        |at: &usize| matches!(read[*at], Line::Found(found) if found.is_hit);
                    let mut hits = (start..end).filter(is_hit).peekable();
                    if hits.peek().is_none() {
                        (start..end).for_each(|at| groups.push_aside(at));
                    }
                    // A number follows its path and a mark; a line without one keeps the mark.
                    let skip = match self {
                        Self::Numbered => first.path.len() + 1,
                        Self::Bare => first.path.len(),
                        Self::Headed => 0,
                    };
                    while let Some(hit) = hits.next() {
                        let until = hits.peek().map_or(end, |&next| hit.midpoint(next) + 1);
                        groups.push(first.path, start..until, skip);
                        start = until;
                    }
                }
                Line::Other(_) => groups.push_aside(start),
                Line::Break | Line::Heading => {}
            }
            start = end;
        }
        groups
    }
}

fn read_headed<'a>(lines: &'a [Cow<str>]) -> Vec<Line<'a>> {
    let numbered = |path, line| {
        Found::read(path, line).filter(|found| !found.number.is_empty() && !is_dated(found))
    };
    let mut file = "";
    let mut read = Vec::with_capacity(lines.len());
    for (at, line) in lines.iter().enumerate() {
        let heads = || lines.get(at + 1).is_some_and(|next| numbered("", next).is_some());
        read.push(match numbered(file, line) {
            Some(found) => Line::Found(found),
            None if line == BREAK => Line::Break,
            None if heads() && path::is_possible(line) => {
                file = line;
                Line::Heading
            }
            None => Line::Other(line),
        });
    }
    read
}

/// Whether the line is what grep or rg prints in place of the hits in a binary file.
fn is_binary_hit(line: &str) -> bool {
    line.starts_with("Binary file ") && line.ends_with(" matches")
        || line.contains(": binary file matches")
}

/// Whether the "line number" is the year of a date, or the hour of a time.
fn is_dated(found: &Found) -> bool {
    let goes_on = match found.text.as_bytes() {
        [a, b, mark, c, ..] => {
            [a, b, c].into_iter().all(u8::is_ascii_digit) && found.mark().as_bytes() == [*mark]
        }
        _ => false,
    };
    goes_on && found.number.len() == if found.is_hit { 2 } else { 4 }
}
