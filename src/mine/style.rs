//! How one program writes its lines: what they are wrapped in, how they give the time, and where
//! their header ends.

use std::borrow::Cow;
use std::ops::Range;

use super::classes::{self, FILLER, LETTER};
use super::pieces::Joined;
use super::scan::mix;
use super::wrapper::Wrapper;
use super::{alarm, json, trace};
use crate::signals::level;
use crate::signals::severity::Severity;
use crate::signals::time::{Clock, Stamp};
use crate::text::Slice;

/// A style is learnt from about this many lines.
const SAMPLE: usize = 100;
const HEADER_LIMIT: usize = 240;

#[derive(Clone, Default)]
pub struct Style {
    pub wrapper: Option<Wrapper>,
    pub clock: Option<Clock>,
    /// Whether most events give a level.
    pub states_levels: bool,
    header: Option<HeaderEnd>,
}

/// The header ends at a mark's nth occurrence, counted from 0.
#[derive(Clone, Copy)]
struct HeaderEnd {
    mark: Mark,
    nth: usize,
}

/// What can end a header.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Level,
    Colon,
    Bracket,
    Pipe,
}

impl Style {
    /// The clock alone, with the lines taken as they are.
    pub fn timed(lines: &[&str]) -> Self {
        Self { clock: Clock::learn(&outer_lines(lines)), ..Self::default() }
    }

    /// `lines` have no source prefix.
    pub fn learn(lines: &[&str]) -> Self {
        let Some(wrapper) = Wrapper::learn(&spread(lines)) else { return Self::of_bodies(lines) };
        let joined = Joined::of(lines);
        let whole = lines.iter().enumerate().map(|(at, line)| joined.line(at).unwrap_or(line));
        let opened: Vec<Cow<str>> = whole.map(|line| wrapper.opened(line)).collect();
        let bodies: Vec<&str> = opened.iter().map(|line| wrapper.body(line)).collect();
        Self { wrapper: Some(wrapper), ..Self::of_bodies(&bodies) }
    }

    /// The style of lines that are taken as they are.
    pub fn of_bodies(lines: &[&str]) -> Self {
        let mut heads = outer_lines(lines);
        let mut style = Self { clock: Clock::learn(&heads), ..Self::default() };
        heads.retain(|line| style.opens_event(line, style.stamp(line).as_ref()));
        let levels: Vec<_> = heads.iter().filter_map(|line| alarm::stated(line, true)).collect();
        // Messages may mention errors often, but not as often as every line has a level.
        let has_routine = levels.iter().any(|stated| stated.level.severity == Severity::Routine);
        let levelled = levels.len();
        style.states_levels =
            has_routine && levelled * 2 > heads.len() || nearly_all(levelled, heads.len());
        let all_marks: Vec<Vec<(Mark, usize)>> =
            heads.iter().map(|line| marks(line, true).collect()).collect();
        // The longest header that nearly all lines have.
        let length = |end: HeaderEnd| {
            let ends = || all_marks.iter().filter_map(|marks| end.among(marks.iter().copied()));
            nearly_all(ends().count(), heads.len()).then(|| ends().sum::<usize>())
        };
        let choices = [(Mark::Level, 1), (Mark::Colon, 1), (Mark::Bracket, 3), (Mark::Pipe, 5)];
        style.header = choices
            .into_iter()
            .flat_map(|(mark, most)| (0..most).map(move |nth| HeaderEnd { mark, nth }))
            .filter_map(|end| Some((length(end)?, end)))
            .max_by_key(|&(length, _)| length)
            .map(|(_, end)| end);
        style
    }

    /// Whether this style finds the times in these lines as well as their `own` does.
    pub fn reads_as_well(&self, own: &Self, lines: &[&str]) -> bool {
        let lines = spread(lines);
        let stamped = |style: &Self| {
            let has_stamp = |line: &&&str| match style.wrapper {
                Some(wrapper) => style.stamp(wrapper.body(&wrapper.opened(line))).is_some(),
                None => style.stamp(line).is_some(),
            };
            lines.iter().filter(has_stamp).count()
        };
        let are_untimed = self.clock.is_none() && own.clock.is_none();
        self.wrapper == own.wrapper && (are_untimed || nearly_all(stamped(self), stamped(own)))
    }

    /// Whether both have levels or neither has, and likewise a header.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.states_levels == other.states_levels && self.header.is_some() == other.header.is_some()
    }

    /// The time in a line's body: what follows its source prefix and its wrapper.
    #[inline]
    pub fn stamp(&self, body: &str) -> Option<Stamp> {
        self.clock.as_ref()?.find(body)
    }

    /// Whether the line opens an event, and does not just follow one.
    pub fn opens_event(&self, body: &str, stamp: Option<&Stamp>) -> bool {
        // A level may be padded to the width of the longest.
        let is_padded = || {
            let word = body.strip_prefix(' ').and_then(|rest| rest.split(' ').next());
            word.is_some_and(|word| level::named(word).is_some())
        };
        let is_outer = || !is_indented(body) || is_padded();
        stamp.is_some()
            || json::opens_object(body)
            || self.clock.is_none() && is_outer() && !trace::names_exception(body)
    }

    /// Where the message starts. `stamp` is the place of the line's time in the body.
    pub fn header_end(&self, body: &str, stamp: Option<Range<usize>>) -> usize {
        let marked = self.header.and_then(|end| end.among(marks(body, end.mark == Mark::Level)));
        let leading = stamp
            .filter(|stamp| stamp.start <= 1)
            .map(|stamp| past_closers(body.as_bytes(), stamp.end));
        let end = marked.into_iter().chain(leading).max().unwrap_or(0);
        if end < body.len() { end } else { 0 }
    }
}

impl HeaderEnd {
    fn among(self, marks: impl Iterator<Item = (Mark, usize)>) -> Option<usize> {
        marks.filter(|&(mark, _)| mark == self.mark).nth(self.nth).map(|(_, end)| end)
    }
}

/// About [`SAMPLE`] of the lines, in order. The steps vary, so as not to fall in with a period.
pub fn spread<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let step = lines.len().div_ceil(SAMPLE).max(1);
    let pick = |(nth, run): (usize, &[_])| run[mix(0, nth as u64) as usize % run.len()];
    lines.chunks(step).enumerate().map(pick).filter(|line: &&str| !line.is_empty()).collect()
}

/// A sample of the lines that are not indented.
fn outer_lines<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let (outer, indented): (Vec<&str>, Vec<&str>) =
        lines.iter().filter(|line| !line.is_empty()).partition(|line| !is_indented(line));
    spread(if outer.is_empty() { &indented } else { &outer })
}

pub fn nearly_all(some: usize, all: usize) -> bool {
    some > 0 && some * 10 >= all * 9
}

pub fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

fn past_closers(bytes: &[u8], at: usize) -> usize {
    let closed = at + bytes[at..].iter().take_while(|byte| b"]):,|".contains(byte)).count();
    closed + bytes[closed..].iter().take_while(|byte| byte.is_ascii_whitespace()).count()
}

/// The places where a header could end, up to the first sign of the message: a quote, a brace,
/// or two ordinary words in a row.
fn marks(line: &str, with_levels: bool) -> impl Iterator<Item = (Mark, usize)> {
    let bytes = line.as_bytes();
    let header = &bytes[..bytes.len().min(HEADER_LIMIT)];
    let (mut at, mut depth, mut plain_word_end) = (0, 0_usize, None);
    std::iter::from_fn(move || {
        loop {
            // In brackets, a word matters only if it may be the level.
            let skipped = if depth > 0 && !with_levels { FILLER | LETTER } else { FILLER };
            let start = classes::run(header, at.min(header.len()), skipped).end;
            let byte = *header.get(start)?;
            at = start + 1;
            let spaced = bytes.get(at) == Some(&b' ');
            match byte {
                b'a'..=b'z' | b'A'..=b'Z' => {
                    at = classes::name_end(bytes, at);
                    let word = line.span(start..at);
                    if depth == 0
                        && bytes.get(at) == Some(&b' ')
                        && word.bytes().all(|b| b.is_ascii_lowercase())
                    {
                        if plain_word_end.is_some_and(|end| end + 1 == start) {
                            return None;
                        }
                        plain_word_end = (start == 0 || bytes[start - 1] == b' ').then_some(at);
                    }
                    if with_levels && level::named(word).is_some() {
                        return Some((Mark::Level, past_closers(bytes, at)));
                    }
                }
                b'[' => depth += 1,
                b']' => {
                    depth = depth.saturating_sub(1);
                    if depth == 0 && (spaced || bytes.get(at) == Some(&b':')) {
                        return Some((Mark::Bracket, past_closers(bytes, start)));
                    }
                }
                b':' if depth == 0 && spaced => {
                    return Some((Mark::Colon, past_closers(bytes, start)));
                }
                b'|' if depth == 0 => return Some((Mark::Pipe, past_closers(bytes, start))),
                b'"' | b'{' if depth == 0 => return None,
                _ => {}
            }
        }
    })
    .fuse()
}
