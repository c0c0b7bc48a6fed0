//! Parsed JSON: its minified text, and where each value lies in it. Every value is a slice of that
//! text, so equal values are equal slices.

use std::ops::Range;

use crate::text::Slice;
use crate::text::closing_quote;

/// The source offset of one value in this many is kept, and the others are found from there. One
/// for each would add a third to the memory that an array of numbers takes.
pub(super) const PLACE_EVERY: usize = 16;

/// Where a value lies in the minified text. Nodes are in document order, each container before its
/// members.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub start: u32,
    pub end: u32,
    /// The first node that is not inside this one.
    pub next: u32,
}

/// JSON documents, held as the items of one array.
pub struct Tape {
    pub(super) text: String,
    pub(super) nodes: Vec<Node>,
    /// Where every [`PLACE_EVERY`]th value starts in the source.
    pub(super) places: Vec<u32>,
    /// The bytes of the source that the documents take.
    pub span: Range<usize>,
}

impl Tape {
    /// The array of all the documents.
    pub fn documents(&self) -> Value<'_> {
        Value { tape: self, at: 0 }
    }

    /// Whether there are several documents.
    pub fn is_stream(&self) -> bool {
        self.nodes[1].next != self.nodes[0].next
    }

    /// The one document, or the array of several.
    pub fn root(&self) -> Value<'_> {
        self.value(u32::from(!self.is_stream()))
    }

    /// The value with this [`Value::id`].
    pub fn value(&self, id: u32) -> Value<'_> {
        Value { tape: self, at: id }
    }
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) tape: &'a Tape,
    at: u32,
}

/// Where a value lies in the source.
pub struct Place {
    /// The start of its key, or of the value if it has none.
    pub key: usize,
    pub bytes: Range<usize>,
}

impl<'a> Value<'a> {
    fn node(self) -> &'a Node {
        &self.tape.nodes[self.at as usize]
    }

    /// The value's number in document order.
    pub fn id(self) -> u32 {
        self.at
    }

    /// The ids of this value and of all those inside it.
    pub fn ids(self) -> Range<u32> {
        self.at..self.node().next
    }

    /// The value as minified JSON.
    pub fn text(self) -> &'a str {
        self.tape.text.span(self.bytes())
    }

    /// The bytes of [`Self::text`] in the text of [`Tape::documents`].
    pub fn bytes(self) -> Range<usize> {
        self.node().start as usize..self.node().end as usize
    }

    fn has_key(self) -> bool {
        self.at > 0 && self.tape.text.as_bytes()[self.node().start as usize - 1] == b':'
    }

    /// The key that the value has in its object, still escaped; empty in an array.
    pub fn key(self) -> &'a str {
        if !self.has_key() {
            return "";
        }
        // Only brackets and a comma lie between the node before and this key's opening quote.
        let before = self.tape.nodes[self.at as usize - 1];
        let mut quote = if before.next > self.at { before.start } else { before.end } as usize;
        while self.tape.text.as_bytes()[quote] != b'"' {
            quote += 1;
        }
        self.tape.text.span(quote + 1..self.node().start as usize - 2)
    }

    /// The value after its key, as `"key":value`, unless it is in an array.
    pub fn member(self) -> Option<&'a str> {
        let Range { start, end } = self.bytes();
        self.has_key().then(|| self.tape.text.span(start - self.key().len() - "\"\":".len()..end))
    }

    /// What is between a string's quotes, still escaped.
    pub fn string(self) -> Option<&'a str> {
        self.text().strip_prefix('"')?.strip_suffix('"')
    }

    /// A string without its quotes, and any other value as it is.
    pub fn content(self) -> &'a str {
        self.string().unwrap_or_else(|| self.text())
    }

    fn opening(self) -> u8 {
        self.tape.text.as_bytes()[self.node().start as usize]
    }

    pub fn is_object(self) -> bool {
        self.opening() == b'{'
    }

    pub fn is_array(self) -> bool {
        self.opening() == b'['
    }

    pub fn is_container(self) -> bool {
        matches!(self.opening(), b'{' | b'[')
    }

    /// What opens and closes a container or a string.
    pub fn brackets(self) -> [&'static str; 2] {
        match self.opening() {
            b'{' => ["{", "}"],
            b'[' => ["[", "]"],
            _ => ["\"", "\""],
        }
    }

    /// The items of an array or the values of an object.
    pub fn members(self) -> impl Iterator<Item = Value<'a>> + Clone {
        let (mut at, end) = (self.at + 1, self.node().next);
        std::iter::from_fn(move || {
            let member = (at < end).then_some(Value { tape: self.tape, at })?;
            at = member.node().next;
            Some(member)
        })
    }

    /// Every value inside this one, in document order.
    pub fn descendants(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        (self.at + 1..self.node().next).map(move |at| Value { tape: self.tape, at })
    }

    /// This value, and then every value inside it.
    pub fn subtree(self) -> impl Iterator<Item = Value<'a>> + Clone {
        self.ids().map(move |id| self.tape.value(id))
    }

    /// Whether it is a scalar or an empty container.
    pub fn is_leaf(self) -> bool {
        self.ids().len() == 1
    }

    /// Where the value lies in `source`, the text that was parsed.
    pub fn place(self, source: &str) -> Place {
        if self.at == 0 {
            return Place { key: self.tape.span.start, bytes: self.tape.span.clone() };
        }
        let source = source.as_bytes();
        let Place { key, bytes } = self.first_token(source);
        let last = self.tape.value(self.node().next - 1);
        let mut end =
            if last.at == self.at { bytes.end } else { last.first_token(source).bytes.end };
        let passed = if last.is_container() { last.node().start + 1 } else { last.node().end };
        for _closing_bracket in passed..self.node().end {
            end = skip(source, end, b"") + 1;
        }
        Place { key, bytes: bytes.start..end }
    }

    /// The place of a scalar, or of a container's opening bracket.
    fn first_token(self, source: &[u8]) -> Place {
        let known = (self.at as usize - 1) / PLACE_EVERY;
        let token_end = |value: Value, start: usize| match value.opening() {
            _ if value.at == 0 => start,
            b'{' | b'[' => start + 1,
            b'"' => string_end(source, start),
            _ => start + value.bytes().len(),
        };
        let (first, mut start) = ((known * PLACE_EVERY) as u32, self.tape.places[known] as usize);
        let mut key = start;
        for at in first..self.at {
            key = skip(source, token_end(self.tape.value(at), start), b",]}");
            let has_key = self.tape.value(at + 1).has_key();
            start = if has_key { skip(source, string_end(source, key), b":") } else { key };
        }
        Place { key, bytes: start..token_end(self, start) }
    }
}

/// The first offset from `at` on that holds neither white space nor one of these bytes.
fn skip(source: &[u8], at: usize, bytes: &[u8]) -> usize {
    let is_skipped = |byte: &&u8| byte.is_ascii_whitespace() || bytes.contains(byte);
    at + source[at..].iter().take_while(is_skipped).count()
}

/// The end of the string that opens at `start`.
fn string_end(source: &[u8], start: usize) -> usize {
    closing_quote(&source[start + 1..], b'"').map_or(source.len(), |length| start + length + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_found_again_in_the_source() {
        let item = r#"{ "k\"]" : [ [ ] , { } , "a\\" ,1e3 ], "" :{"\u00e9": [[ null ] ] } }"#;
        let source = format!("note\n[ {} ]\n{item}", [item; 9].join(" ,\r\n"));
        let tape = Tape::parse(&source, 5).ok().unwrap();
        for value in tape.documents().descendants() {
            let Place { key, bytes } = value.place(&source);
            let [open, close] = if value.has_key() { ["{", "}"] } else { ["[", "]"] };
            let alone = [open, source.span(key..bytes.end), close].concat();
            let again = Tape::parse(&alone, 0).ok().unwrap();
            let found = again.root().members().next().unwrap();
            assert_eq!((found.key(), found.text()), (value.key(), value.text()));
            assert_eq!(found.place(&alone).bytes.len(), bytes.len());
        }
    }
}
