//! A line of the log, as it is read and as it is remembered.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::layout::{Layout, Prefix};
use super::scan::{self, Cell, Shape};
use crate::signals::time::Stamp;
use crate::text::{self, Slice};

/// What follows this many bytes of a line is counted and not read.
pub const READ_LIMIT: usize = 16 * 1024;

/// What stands for the end of a line that is too long to read.
pub fn unread_note(chars: usize) -> String {
    format!("…[+{chars} chars]")
}

/// Like [`text::clip`], but the count includes what was already cut from a line too long to read.
pub fn clip(line: &str, limit: usize) -> Cow<'_, str> {
    let unread = || {
        let (held, chars) = line.strip_suffix(" chars]")?.rsplit_once("…[+")?;
        let (head, rest) = held.split_at_checked(held.floor_char_boundary(limit))?;
        Some(head.to_owned() + &unread_note(rest.chars().count().checked_add(chars.parse().ok()?)?))
    };
    let clipped = (line.len() > READ_LIMIT).then(unread).flatten();
    clipped.map_or_else(|| text::clip(line, limit), Cow::Owned)
}

/// A line that has been cut into cells.
pub struct Row<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: Cow<'a, str>,
    pub stamp: Option<Stamp>,
    pub prefix: Prefix,
    pub opens_event: bool,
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
        match text::visible(line) {
            Cow::Borrowed(line) => clip(line.trim_end(), READ_LIMIT),
            Cow::Owned(line) => clip(line.trim_end(), READ_LIMIT).into_owned().into(),
        }
    }

    pub fn new(number: usize, text: Cow<'a, str>, layout: &Layout, cells: &mut Vec<Cell>) -> Self {
        let prefix = layout.prefix(&text);
        let body = text.span(prefix.end..);
        let mut stamp = layout.stamp(body);
        let opens_event = layout.opens_event(body, stamp.as_ref());
        let header = if opens_event { layout.header_end(body, stamp.as_ref()) } else { 0 };
        if let Some(Stamp { span, clock, .. }) = &mut stamp {
            for bytes in [span, clock] {
                *bytes = bytes.start + prefix.end..bytes.end + prefix.end;
            }
        }
        let (header_end, first) = (prefix.end + header, cells.len());
        let shape = scan::scan(&text, &prefix, stamp.as_ref(), header_end, cells);
        let cells = first..cells.len();
        Self { number, text, stamp, prefix, opens_event, header_end, shape, cells, head: None }
    }

    /// The line without its source prefix.
    pub fn body(&self) -> &str {
        self.text.span(self.prefix.end..)
    }

    pub fn remember(&self) -> Arc<Line> {
        Arc::new(Line {
            number: self.number,
            text: self.text.as_ref().into(),
            body_start: self.prefix.end,
            head: self.head.clone(),
        })
    }
}

/// A line that may be shown verbatim.
pub struct Line {
    pub number: usize,
    pub text: Box<str>,
    pub body_start: usize,
    /// The line that opened the event which this one continues.
    pub head: Option<Arc<Line>>,
}

impl Line {
    /// The line without its source prefix.
    pub fn body(&self) -> &str {
        self.text.span(self.body_start..)
    }

    /// The bytes of text that it keeps in memory.
    pub fn size(&self) -> usize {
        self.text.len() + self.head.as_ref().map_or(0, |head| head.text.len())
    }
}
