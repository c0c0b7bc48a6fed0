//! What all the lines of one log share: their source prefix, how they write the time, and where
//! their header ends.

use std::ops::Range;

use super::classes::{self, FILLER, LETTER};
use super::scan::mix;
use super::{alarm, json};
use crate::signals::level;
use crate::signals::severity::Severity;
use crate::signals::time::{Clock, Stamp};
use crate::text::Slice;

/// The layout is learnt from about this many lines.
const SAMPLE: usize = 100;
const HEADER_LIMIT: usize = 240;

#[derive(Clone, Default)]
pub struct Layout {
    pub clock: Option<Clock>,
    /// Whether most events give a level.
    pub states_levels: bool,
    sources: Option<Sources>,
    header: Option<HeaderEnd>,
}

/// How a tool that merges several logs says where each line came from.
#[derive(Clone, Copy)]
enum Sources {
    /// `[pod/api-1/app] `
    Bracketed,
    /// `api-1  | `
    Piped,
}

/// A line's source prefix. It is empty if the line has none.
#[derive(Default)]
pub struct Prefix {
    pub name: Range<usize>,
    pub end: usize,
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

impl Sources {
    fn prefix(self, line: &str) -> Option<Prefix> {
        let start = usize::from(matches!(self, Self::Bracketed));
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-./@".contains(byte);
        let bytes = line.as_bytes();
        bytes.get(start).filter(|first| first.is_ascii_alphabetic())?;
        let name = start..start + bytes[start..].iter().take_while(in_name).count();
        let after = line.span(name.end..);
        let rest = match self {
            Self::Bracketed => after.strip_prefix(']').filter(|_| bytes[0] == b'[')?,
            Self::Piped => after.strip_prefix(' ')?.trim_start_matches(' ').strip_prefix('|')?,
        };
        let body = if rest.is_empty() { rest } else { rest.strip_prefix(' ')? };
        Some(Prefix { name, end: line.len() - body.len() })
    }
}

impl Layout {
    /// The layout as far as the source prefix and the clock.
    pub fn timed<T: AsRef<str>>(lines: &[T]) -> Self {
        let sample: Vec<&str> = spread(lines.iter().map(T::as_ref).collect());
        let is_used = |sources: &Sources| {
            let names =
                sample.iter().filter_map(|line| Some(line.span(sources.prefix(line)?.name)));
            nearly_all(names.filter(|name| level::named(name).is_none()).count(), sample.len())
        };
        let sources = [Sources::Bracketed, Sources::Piped].into_iter().find(is_used);
        let layout = Self { sources, ..Self::default() };
        Self { clock: Clock::learn(&layout.outer_lines(lines)), ..layout }
    }

    pub fn learn<T: AsRef<str>>(lines: &[T]) -> Self {
        let mut layout = Self::timed(lines);
        let mut heads = layout.outer_lines(lines);
        heads.retain(|line| layout.opens_event(line, layout.stamp(line).as_ref()));
        let levels: Vec<_> = heads.iter().filter_map(|line| alarm::stated(line, true)).collect();
        // Messages may mention errors often, but not as often as every line has a level.
        let has_routine = levels.iter().any(|stated| stated.level.severity == Severity::Routine);
        let levelled = levels.len();
        layout.states_levels =
            has_routine && levelled * 2 > heads.len() || nearly_all(levelled, heads.len());
        let all_marks: Vec<Vec<(Mark, usize)>> =
            heads.iter().map(|line| marks(line, true).collect()).collect();
        // The longest header that nearly all lines have.
        let length = |end: HeaderEnd| {
            let ends = || all_marks.iter().filter_map(|marks| end.among(marks.iter().copied()));
            nearly_all(ends().count(), heads.len()).then(|| ends().sum::<usize>())
        };
        let choices = [(Mark::Level, 1), (Mark::Colon, 1), (Mark::Bracket, 3), (Mark::Pipe, 5)];
        layout.header = choices
            .into_iter()
            .flat_map(|(mark, most)| (0..most).map(move |nth| HeaderEnd { mark, nth }))
            .filter_map(|end| Some((length(end)?, end)))
            .max_by_key(|&(length, _)| length)
            .map(|(_, end)| end);
        layout
    }

    /// A sample of the lines that are not indented, without their prefixes.
    fn outer_lines<'a, T: AsRef<str>>(&self, lines: &'a [T]) -> Vec<&'a str> {
        let bodies = lines.iter().map(|line| self.body(line.as_ref()));
        let (outer, indented): (Vec<_>, Vec<_>) =
            bodies.filter(|body| !body.is_empty()).partition(|body| !is_indented(body));
        spread(if outer.is_empty() { indented } else { outer })
    }

    #[inline]
    pub fn prefix(&self, line: &str) -> Prefix {
        self.sources.and_then(|sources| sources.prefix(line)).unwrap_or_default()
    }

    /// A line without its source prefix, which is what the methods below take.
    pub fn body<'a>(&self, line: &'a str) -> &'a str {
        line.span(self.prefix(line).end..)
    }

    #[inline]
    pub fn stamp(&self, body: &str) -> Option<Stamp> {
        self.clock.as_ref()?.find(body)
    }

    /// Whether the line opens an event, and does not just follow one.
    pub fn opens_event(&self, body: &str, stamp: Option<&Stamp>) -> bool {
        stamp.is_some() || self.clock.is_none() && !is_indented(body) || json::opens_object(body)
    }

    /// Where the message starts.
    pub fn header_end(&self, body: &str, stamp: Option<&Stamp>) -> usize {
        let marked = self.header.and_then(|end| end.among(marks(body, end.mark == Mark::Level)));
        let leading = stamp
            .filter(|stamp| stamp.span.start <= 1)
            .map(|stamp| past_closers(body.as_bytes(), stamp.span.end));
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
fn spread(lines: Vec<&str>) -> Vec<&str> {
    let step = lines.len().div_ceil(SAMPLE).max(1);
    let pick = |(nth, run): (usize, &[_])| run[mix(0, nth as u64) as usize % run.len()];
    lines.chunks(step).enumerate().map(pick).filter(|line: &&str| !line.is_empty()).collect()
}

fn nearly_all(some: usize, all: usize) -> bool {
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
