//! What all the lines of one log share: how they write the time, and where their header ends.

use std::borrow::Cow;

use super::clock::{Clock, Stamp};
use crate::signals::severity;

/// A stamp in a line that is not JSON starts within this many bytes.
const STAMP_REACH: usize = 120;
/// The layout is learnt from about this many lines.
const SAMPLE: usize = 100;
const HEADER_LIMIT: usize = 240;
/// The share of lines that must agree on where the header ends.
const AGREEMENT: f32 = 0.9;

#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub clock: Option<Clock>,
    /// The header ends at this mark's nth occurrence, counted from 0.
    header: Option<(Mark, usize)>,
}

/// What can end a header.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Level,
    Colon,
    Bracket,
    Pipe,
}

impl Layout {
    /// The layout as far as the clock.
    pub fn timed(lines: &[&str]) -> Self {
        let stamped = |clock| {
            lines
                .iter()
                .filter(|line| Self { clock: Some(clock), header: None }.stamp(line).is_some())
                .count()
        };
        // A later clock has to do clearly better: epochs look like other long numbers.
        let mut best = (None, 0);
        for clock in Clock::ALL {
            let count = if best.1 * 2 < lines.len() { stamped(clock) } else { 0 };
            if count > best.1 * 2 {
                best = (Some(clock), count);
            }
        }
        Self { clock: best.0.filter(|_| best.1 * 50 >= lines.len()), header: None }
    }

    pub fn learn(lines: &[Cow<str>]) -> Self {
        let sample = lines.iter().step_by(lines.len().div_ceil(SAMPLE).max(1));
        let lines: Vec<&str> = sample.map(|line| &**line).filter(|line| !line.is_empty()).collect();
        let mut layout = Self::timed(&lines);
        let heads: Vec<&str> = lines
            .iter()
            .copied()
            .filter(|line| layout.starts_event(line, layout.stamp(line).as_ref()))
            .collect();
        let all_marks: Vec<Vec<(Mark, usize)>> =
            heads.iter().map(|line| marks(line, true).collect()).collect();
        let reach = |&(mark, nth): &(Mark, usize)| {
            let ends =
                all_marks.iter().filter_map(|marks| nth_end(marks.iter().copied(), mark, nth));
            let (lines, length) =
                ends.fold((0, 0), |(lines, length), end| (lines + 1, length + end));
            (lines > 0 && lines as f32 >= AGREEMENT * heads.len() as f32)
                .then_some((length, (mark, nth)))
        };
        let choices = [(Mark::Level, 1), (Mark::Colon, 1), (Mark::Bracket, 3), (Mark::Pipe, 5)];
        let choices =
            choices.into_iter().flat_map(|(mark, most)| (0..most).map(move |nth| (mark, nth)));
        layout.header = choices
            .filter_map(|choice| reach(&choice))
            .max_by_key(|found| found.0)
            .map(|found| found.1);
        layout
    }

    pub fn stamp(self, line: &str) -> Option<Stamp> {
        let stamp =
            self.clock?.find(line, if line.starts_with('{') { usize::MAX } else { STAMP_REACH })?;
        // A time in an indented line is part of what the line above reports.
        (!is_indented(line) || line[..stamp.span.start].trim().len() <= 1).then_some(stamp)
    }

    /// Whether the line opens an event, and does not just follow one.
    pub fn starts_event(self, line: &str, stamp: Option<&Stamp>) -> bool {
        stamp.is_some() || self.clock.is_none() && !is_indented(line) || line.starts_with("{\"")
    }

    /// Where the message starts.
    pub fn header_end(self, line: &str, stamp: Option<&Stamp>) -> usize {
        let marked = self
            .header
            .and_then(|(mark, nth)| nth_end(marks(line, mark == Mark::Level), mark, nth));
        let leading = stamp
            .filter(|stamp| stamp.span.start <= 1)
            .map(|stamp| past_closers(line.as_bytes(), stamp.span.end));
        let end = marked.into_iter().chain(leading).max().unwrap_or(0);
        if end < line.len() { end } else { 0 }
    }
}

pub fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

fn nth_end(marks: impl Iterator<Item = (Mark, usize)>, wanted: Mark, nth: usize) -> Option<usize> {
    marks.filter(|&(mark, _)| mark == wanted).nth(nth).map(|(_, end)| end)
}

fn past_closers(bytes: &[u8], at: usize) -> usize {
    let closed = at + bytes[at..].iter().take_while(|byte| b"]):,|".contains(byte)).count();
    closed + bytes[closed..].iter().take_while(|byte| byte.is_ascii_whitespace()).count()
}

/// The places where a header could end, up to the first sign of the message: a quote, a brace,
/// or two ordinary words in a row.
fn marks(line: &str, with_levels: bool) -> impl Iterator<Item = (Mark, usize)> {
    let bytes = line.as_bytes();
    let (mut at, mut depth, mut plain_word_end) = (0, 0_usize, None);
    std::iter::from_fn(move || {
        while at < bytes.len().min(HEADER_LIMIT) {
            let (start, byte) = (at, bytes[at]);
            at += 1;
            let spaced = bytes.get(at) == Some(&b' ');
            match byte {
                b'a'..=b'z' | b'A'..=b'Z' => {
                    at += bytes[at..]
                        .iter()
                        .take_while(|b| {
                            b.is_ascii_alphanumeric() || matches!(b, b'.' | b'_' | b'-')
                        })
                        .count();
                    let word = &line[start..at];
                    if depth == 0
                        && bytes.get(at) == Some(&b' ')
                        && word.bytes().all(|b| b.is_ascii_lowercase())
                    {
                        if plain_word_end.is_some_and(|end| end + 1 == start) {
                            return None;
                        }
                        plain_word_end = (start == 0 || bytes[start - 1] == b' ').then_some(at);
                    }
                    if with_levels && severity::level(word).is_some() {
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
        None
    })
    .fuse()
}
