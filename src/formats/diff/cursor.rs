//! A place in a patch, from which lines are read only as they are needed.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{self, Slice};

/// What `git log --graph` draws with.
pub const GRAPH: [char; 6] = ['*', '|', '/', '\\', '_', ' '];

/// Yields each line without its end, its colour codes or the graph before it.
#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    pub offset: usize,
    /// The number of lines before it.
    pub line: usize,
    /// The width of the graph, which is the same all through a commit.
    pub margin: usize,
}

/// Whole lines of a text.
#[derive(Clone)]
pub struct Stretch<'a> {
    pub start: Cursor<'a>,
    /// The lines as they came.
    pub raw: &'a str,
    pub count: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 0, margin: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.offset == self.text.len()
    }

    pub fn peek(&self) -> Option<Cow<'a, str>> {
        self.clone().next()
    }

    /// The place after the next line.
    pub fn after_line(&self) -> Option<Self> {
        let mut after = self.clone();
        after.next().map(|_| after)
    }

    /// Takes the next line if it passes the test.
    pub fn take_if(&mut self, test: impl FnOnce(&str) -> bool) -> bool {
        let mut after = self.clone();
        let passes = after.next().is_some_and(|line| test(&line));
        if passes {
            *self = after;
        }
        passes
    }

    pub fn take_all(&mut self, mut test: impl FnMut(&str) -> bool) {
        while self.take_if(&mut test) {}
    }

    /// The lines from here up to a later place.
    pub fn until(&self, end: &Self) -> Stretch<'a> {
        let raw = self.text.span(self.offset..end.offset);
        Stretch { start: self.clone(), raw, count: end.line - self.line }
    }
}

impl<'a> Iterator for Cursor<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let (line, length) = text::lines(self.text.span(self.offset..)).next()?;
        self.offset = self.text.len().min(self.offset + length);
        self.line += 1;
        let mut line = text::uncoloured(line);
        let graph = line.span(..self.margin);
        if !graph.is_empty() && graph.trim_start_matches(GRAPH).is_empty() {
            let width = graph.len();
            match &mut line {
                Cow::Borrowed(line) => *line = (*line).span(width..),
                Cow::Owned(line) => drop(line.drain(..width)),
            }
        }
        Some(line)
    }
}

impl<'a> Stretch<'a> {
    pub fn lines(&self) -> impl Iterator<Item = Cow<'a, str>> + Clone + use<'a> {
        self.start.clone().take(self.count)
    }

    /// The numbers of its lines, counted from 0.
    pub fn range(&self) -> Range<usize> {
        self.start.line..self.start.line + self.count
    }
}
