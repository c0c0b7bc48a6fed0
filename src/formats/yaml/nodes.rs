//! The parser's events, each with all the bytes that spell it.
//!
//! The parser's own spans leave out anchors, tags and the header of a block scalar. Those lie in
//! the gap before the span, after any dashes, colons and comments.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StrInput, StructureStyle};

use crate::text::Slice;

pub struct Node<'a> {
    pub content: Content<'a>,
    /// The number of its anchor, or 0.
    pub anchor: usize,
    /// Of a collection, only as far as its opening.
    pub bytes: Range<usize>,
    /// Where its content starts, after any anchor, tag or header.
    pub content_start: usize,
    /// Where the colon or dash is that it follows.
    pub sign: usize,
}

pub enum Content<'a> {
    /// A plain scalar may be a number, a boolean or null. Any other is a string.
    Scalar {
        meaning: Cow<'a, str>,
        is_plain: bool,
    },
    /// With the number of its anchor, or 0 if there is no such anchor.
    Alias(usize),
    Collection {
        is_mapping: bool,
        is_flow: bool,
    },
    /// Closes a collection.
    End,
    /// `---` or `...`
    Border,
}

pub struct Nodes<'a> {
    text: &'a str,
    events: Parser<'a, StrInput<'a>>,
    /// Where the last node ended.
    end: usize,
    sign: usize,
    /// Whether there were comments, blank lines or directives between the nodes so far.
    pub has_remarks: bool,
    pub ending: Option<Ending>,
}

/// Why there are no more nodes.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Complete,
    /// The text ends inside quotes or brackets.
    CutOff,
    Malformed,
}

impl<'a> Nodes<'a> {
    pub fn new(text: &'a str) -> Self {
        // A part of a file may use anchors that another part sets.
        let options = granit_parser::options! { emit_unresolved_aliases: true };
        let events = Parser::new_from_str_with_options(text, options);
        Self { text, events, end: 0, sign: 0, has_remarks: false, ending: None }
    }

    /// Reads to the end of a node that has just been given, and says where that is.
    pub fn skip_inside(&mut self, node: &Node) -> Option<usize> {
        let mut depth = usize::from(matches!(node.content, Content::Collection { .. }));
        while depth > 0 {
            match self.next()?.content {
                Content::Collection { .. } => depth += 1,
                Content::End => depth -= 1,
                _ => {}
            }
        }
        Some(self.end)
    }

    /// Passes the signs, spaces and comments before `limit`, and says where they end.
    fn pass_gap(&mut self, limit: usize) -> usize {
        let bytes = self.text.as_bytes();
        let (mut at, mut is_blank_line) = (self.end, self.end == 0);
        while at < limit {
            match bytes[at] {
                b' ' | b'\t' | b'\r' => {}
                b'\n' => self.has_remarks |= std::mem::replace(&mut is_blank_line, true),
                b'-' | b':' | b'?' | b',' => (self.sign, is_blank_line) = (at, false),
                b'#' | b'%' => (at, self.has_remarks) = (line_end(self.text, at), true),
                _ => return at,
            }
            at += 1;
        }
        limit
    }

    fn node(&mut self, content: Content<'a>, anchor: usize, span: Range<usize>) -> Node<'a> {
        let start = self.pass_gap(span.start);
        let end = match content {
            // A block scalar's span runs on to whatever follows it.
            Content::Scalar { .. } => {
                start + self.text.span(start..span.end).trim_ascii_end().len()
            }
            _ => span.end,
        };
        self.end = end;
        Node {
            content,
            anchor,
            bytes: start..end,
            content_start: span.start.min(end),
            sign: self.sign,
        }
    }
}

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let collection = |is_mapping, style| Content::Collection {
            is_mapping,
            is_flow: style == StructureStyle::Flow,
        };
        while self.ending.is_none() {
            let (event, span) = match self.events.next()? {
                Ok((event, span)) => (event, span.byte_range()?),
                Err(error) => {
                    self.ending = Some(Ending::of(error.kind()));
                    break;
                }
            };
            let (content, anchor) = match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    let is_string = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                    let is_plain = matches!(style, ScalarStyle::Plain { .. }) && !is_string;
                    (Content::Scalar { meaning: value, is_plain }, anchor_id)
                }
                Event::Alias { anchor_id, .. } => (Content::Alias(anchor_id), 0),
                Event::UnresolvedAlias { .. } => (Content::Alias(0), 0),
                Event::MappingStart { style, anchor_id, .. } => {
                    (collection(true, style), anchor_id)
                }
                Event::SequenceStart { style, anchor_id, .. } => {
                    (collection(false, style), anchor_id)
                }
                // Without a bracket, a collection ends where its last value does.
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } if span.is_empty() => {
                    return Some(self.node(Content::End, 0, self.end..self.end));
                }
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } => (Content::End, 0),
                Event::DocumentStart { explicit: true, .. } => (Content::Border, 0),
                Event::DocumentEnd { .. } if self.text.span(span.clone()) == "..." => {
                    (Content::Border, 0)
                }
                Event::StreamEnd { .. } => {
                    self.pass_gap(span.start);
                    self.ending = Some(Ending::Complete);
                    break;
                }
                _ => continue,
            };
            return Some(self.node(content, anchor, span));
        }
        None
    }
}

impl Ending {
    fn of(error: &ErrorKind) -> Self {
        match error {
            ErrorKind::UnclosedQuotedScalar | ErrorKind::UnclosedFlowCollection { .. } => {
                Self::CutOff
            }
            _ => Self::Malformed,
        }
    }
}

/// Where the line starts that holds this offset.
pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |before| before + 1)
}

/// Where the line feed is that ends the line with this offset, or else the text's end.
pub fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}
