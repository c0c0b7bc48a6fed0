//! A line of the log, as it is read and as it is remembered.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::layout::{Layout, Opening, Prefix};
use super::scan::{self, Cell, Scanned, Shape};
use super::{fields, json};
use crate::marker;
use crate::signals::terminal;
use crate::signals::time::Stamp;
use crate::text::{self, Slice};

/// What follows this many bytes of a line is counted and not read.
pub const READ_LIMIT: usize = 16 * 1024;
/// A value of JSON keeps at least this many bytes, or else the line is cut at its end.
const SHORTEST_CUT: usize = 256;
/// No note of what is unread is longer.
const NOTE_BYTES: usize = 24;

/// What stands for the end of a line that is too long to read.
pub fn unread_note(chars: usize) -> String {
    format!("…[+{chars} chars]")
}

/// Like [`text::clip`], but the count includes what was already cut from a line too long to read.
pub fn clip(line: &str, limit: usize) -> Cow<'_, str> {
    let clipped = text::clip(line, limit);
    if clipped == line {
        return clipped;
    }
    // A note is not cut in two.
    let end = line.floor_char_boundary(limit);
    let note = line.span(..end + "[+".len()).rfind("…[+").filter(|&at| at + NOTE_BYTES > end);
    let (head, rest) = line.split_at(note.unwrap_or(end));
    let mut chars = rest.chars().count();
    for after in rest.split("…[+").skip(1) {
        let unread = after.split_once(" chars]").and_then(|(count, _)| count.parse::<u32>().ok());
        if let Some(unread) = unread.map(|unread| unread as usize) {
            chars = chars + unread - unread_note(unread).chars().count();
        }
    }
    Cow::Owned(head.to_owned() + &unread_note(chars))
}

/// A line within [`READ_LIMIT`]. In JSON the longest values are cut, and not the fields after them.
#[inline]
fn readable(line: &str) -> Cow<'_, str> {
    if line.len() <= READ_LIMIT {
        return Cow::Borrowed(line);
    }
    with_values_cut(line).map_or_else(|| clip(line, READ_LIMIT), Cow::Owned)
}

/// Nothing if the line's length is not in a few long strings or arrays.
fn with_values_cut(line: &str) -> Option<String> {
    // Each long value, and the most of it that is read. A payload says less than a message or a trace.
    let values = fields::members(line).filter(|it| it.value.len() > SHORTEST_CUT).map(|it| {
        let is_told =
            text::ends_in(it.key.as_bytes(), &scan::MESSAGE_KEYS) || it.value.contains("\\n");
        (it.span.end - it.value.len()..it.span.end, if is_told { READ_LIMIT } else { SHORTEST_CUT })
    });
    let values: Vec<(Range<usize>, usize)> = values.collect();
    let longer_than = |limit: usize| {
        let limited = values.iter().map(move |(value, most)| (value, limit.min(*most)));
        limited.filter(|(value, limit)| value.len() > limit + NOTE_BYTES)
    };
    let excess = |limit: usize| -> usize {
        longer_than(limit).map(|(value, limit)| value.len() - limit - NOTE_BYTES).sum()
    };
    let mut limits = (1..READ_LIMIT / SHORTEST_CUT).rev().map(|steps| steps * SHORTEST_CUT);
    let limit = limits.find(|&limit| line.len() - excess(limit) <= READ_LIMIT)?;
    let (mut cut, mut at) = (String::new(), 0);
    for (value, limit) in longer_than(limit) {
        let (head, closers) = json::opening(line.span(value.clone()), limit);
        let head_end = value.start + head.len();
        let unread = line.span(head_end..value.end).chars().count().saturating_sub(closers.len());
        cut.extend([line.span(at..head_end), &unread_note(unread), &closers]);
        at = value.end;
    }
    Some(cut + line.span(at..))
}

/// A line that has been cut into cells.
pub struct Row<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: Cow<'a, str>,
    /// The time of the event that it opens.
    pub stamp: Option<Stamp>,
    /// Whether the program itself gave the line a time.
    pub is_stamped: bool,
    pub prefix: Prefix,
    pub body_start: usize,
    pub opens_event: bool,
    /// Whether lines like it give a level.
    pub expects_level: bool,
    /// Whether a rule of the user's calls it a failure.
    pub is_flagged: bool,
    /// Where the message starts.
    pub header_end: usize,
    pub shape: Shape,
    /// Its cells' place in the list that the block's rows share.
    pub cells: Range<usize>,
    /// The line that opened the event which this one continues.
    pub head: Option<Arc<Line>>,
}

impl<'a> Row<'a> {
    /// The line as it is shown: without terminal codes or trailing space, and of bounded length.
    pub fn clean(line: &'a str) -> Cow<'a, str> {
        if line.starts_with(marker::MERGE_NOTE) {
            return Cow::Borrowed("");
        }
        match terminal::visible(line) {
            Cow::Borrowed(line) => readable(line.trim_end()),
            Cow::Owned(line) => readable(line.trim_end()).into_owned().into(),
        }
    }

    pub fn new(number: usize, text: Cow<'a, str>, layout: &Layout, cells: &mut Vec<Cell>) -> Self {
        Self::scanned_by(number, text, layout, |line, opening| {
            scan::scan(line, opening, cells, &mut Vec::new())
        })
    }

    pub(super) fn scanned_by(
        number: usize,
        text: Cow<'a, str>,
        layout: &Layout,
        scan: impl FnOnce(&str, &Opening) -> Scanned,
    ) -> Self {
        let opening = layout.opening(&text);
        let Opening { body_start, style, opens_event, .. } = opening;
        let Scanned { header_end, shape, cells } = scan(&text, &opening);
        Self {
            number,
            text,
            is_stamped: opening.stamp.is_some(),
            stamp: if opens_event { opening.collected.or(opening.stamp) } else { None },
            prefix: opening.prefix,
            body_start,
            opens_event,
            expects_level: opens_event && style.states_levels,
            is_flagged: false,
            header_end,
            shape,
            cells,
            head: None,
        }
    }

    /// The line without its source prefix or a wrapper's time.
    pub fn body(&self) -> &str {
        self.text.span(self.body_start..)
    }

    /// Whether the line names the part of the log below it, as `===== web-2` or `## after` does.
    #[inline]
    pub fn is_heading(&self) -> bool {
        let is_ruled = matches!(self.text.as_bytes(), [a @ (b'=' | b'-' | b'#' | b'*' | b'>'), b, ..] if a == b);
        is_ruled && !self.is_stamped && self.text.contains(char::is_alphanumeric)
    }

    pub fn remember(&self) -> Arc<Line> {
        Arc::new(Line {
            number: self.number,
            text: self.text.as_ref().into(),
            source_end: self.prefix.end,
            body_start: self.body_start,
            head: self.head.clone(),
        })
    }
}

/// A line that may be shown verbatim.
pub struct Line {
    pub number: usize,
    pub text: Box<str>,
    pub source_end: usize,
    pub body_start: usize,
    /// The line that opened the event which this one continues.
    pub head: Option<Arc<Line>>,
}

impl Line {
    /// The line without its source prefix or a wrapper's time.
    pub fn body(&self) -> &str {
        self.text.span(self.body_start..)
    }

    /// The bytes of text that it keeps in memory.
    pub fn size(&self) -> usize {
        self.text.len() + self.head.as_ref().map_or(0, |head| head.text.len())
    }
}
