//! A line of the log, as it is read and as it is remembered.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::clock::Stamp;
use super::layout::Layout;
use super::scan::{self, Cell, Shape};
use crate::text;

/// What follows this many bytes of a line is counted and not read.
const READ_LIMIT: usize = 16 * 1024;

/// A line that has been cut into cells.
pub struct Row<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: Cow<'a, str>,
    pub stamp: Option<Stamp>,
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
            Cow::Borrowed(line) => text::clip(line.trim_end(), READ_LIMIT),
            Cow::Owned(line) => text::clip(line.trim_end(), READ_LIMIT).into_owned().into(),
        }
    }

    pub fn new(number: usize, text: Cow<'a, str>, layout: Layout, cells: &mut Vec<Cell>) -> Self {
        let stamp = layout.stamp(&text);
        let header_end = if layout.starts_event(&text, stamp.as_ref()) {
            layout.header_end(&text, stamp.as_ref())
        } else {
            0
        };
        let first = cells.len();
        let shape = scan::scan(&text, stamp.as_ref(), header_end, cells);
        Self { number, text, stamp, header_end, shape, cells: first..cells.len(), head: None }
    }

    pub fn remember(&self) -> Arc<Line> {
        Arc::new(Line {
            number: self.number,
            text: self.text.as_ref().into(),
            head: self.head.clone(),
        })
    }
}

/// A line that may be shown verbatim.
pub struct Line {
    pub number: usize,
    pub text: Box<str>,
    /// The line that opened the event which this one continues.
    pub head: Option<Arc<Line>>,
}

impl Line {
    /// The bytes of text that it keeps in memory.
    pub fn size(&self) -> usize {
        self.text.len() + self.head.as_ref().map_or(0, |head| head.text.len())
    }
}
