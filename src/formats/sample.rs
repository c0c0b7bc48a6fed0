//! The part of an input that the sniffer looks at, so that sniffing costs the same at any size.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::mine::layout::Layout;
use crate::signals::terminal;
use crate::text::{self, Slice};

/// Lines are taken in this many runs, spread from the start to the end.
const RUNS: usize = 8;
const RUN_LINES: usize = 24;
/// Longer lines are cut to this many bytes.
const LINE_LIMIT: usize = 2000;

pub struct Sample<'a> {
    /// The whole input, or its first megabytes if it is a long stream.
    pub text: &'a str,
    /// Lines that are not blank, as a terminal would show them, in order: the first, the last,
    /// and runs from between.
    pub lines: Vec<Cow<'a, str>>,
    layout: OnceCell<Layout>,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str) -> Self {
        let total = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
        let stride = (total.saturating_sub(RUN_LINES) / (RUNS - 1)).max(RUN_LINES);
        let wanted = |at: usize| at % stride < RUN_LINES || at + RUN_LINES >= total;
        let lines = (text::lines(text).enumerate())
            .filter(|&(at, _)| wanted(at))
            .map(|(_, (line, _))| terminal::visible(line.span(..LINE_LIMIT)))
            .filter(|line| !line.trim().is_empty())
            .collect();
        Self { text, lines, layout: OnceCell::new() }
    }

    /// The same sample with only the lines that pass the test.
    pub fn retaining(&self, test: impl Fn(&str) -> bool) -> Self {
        let lines = self.lines.iter().filter(|line| test(line)).cloned().collect();
        Self { text: self.text, lines, layout: self.layout.clone() }
    }

    /// The source prefix and the clock that the lines would have as a log.
    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::timed(&self.lines))
    }

    /// Whether any sampled line passes the test.
    pub fn has(&self, test: impl Fn(&str) -> bool) -> bool {
        self.lines.iter().any(|line| test(line))
    }

    /// Whether more than this share of the sampled lines pass the test. It stops once that is certain.
    pub fn exceeds(&self, share: f32, test: impl Fn(&str) -> bool) -> bool {
        let needed = (share * self.lines.len() as f32) as usize + 1;
        let mut passed = 0;
        for (at, line) in self.lines.iter().enumerate() {
            if passed == needed || passed + self.lines.len() - at < needed {
                break;
            }
            passed += usize::from(test(line));
        }
        passed == needed
    }

    /// The share of the sampled lines that pass the test, from 0 to 1.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f32 {
        self.lines.iter().filter(|line| test(line)).count() as f32 / self.lines.len().max(1) as f32
    }
}
