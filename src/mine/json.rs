//! Walks the members of a JSON object on one line, without building it. A line that is cut off or
//! malformed gives the members before the fault.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{Slice, closing_quote};

/// A key and a value that is no object. An array is one value.
pub struct Member<'a> {
    pub key: &'a str,
    /// As it is written, with any quotes.
    pub value: &'a str,
    /// From the key's opening quote to the value's end.
    pub span: Range<usize>,
}

pub struct Members<'a> {
    text: &'a str,
    at: usize,
    /// The keys of the objects around the last member.
    parents: Vec<&'a str>,
}

impl<'a> Members<'a> {
    /// The members, at any depth, of the object that opens at `start`, if one does.
    pub fn new(text: &'a str, start: usize) -> Self {
        let at = if opens_object(text.span(start..)) { start + 1 } else { text.len() };
        Self { text, at, parents: Vec::new() }
    }

    /// The dotted name of the member that was given last.
    pub fn name(&self, member: &Member) -> String {
        self.parents.iter().flat_map(|parent| [parent, "."]).chain([member.key]).collect()
    }

    /// Whether that is this name, in any letter case.
    pub fn is_named(&self, member: &Member, name: &str) -> bool {
        let rest = self.parents.iter().try_fold(name, |name, parent| {
            let (head, rest) = name.split_at_checked(parent.len())?;
            if head.eq_ignore_ascii_case(parent) { rest.strip_prefix('.') } else { None }
        });
        rest.is_some_and(|rest| rest.eq_ignore_ascii_case(member.key))
    }

    fn skip_spaces(&mut self) -> Option<u8> {
        let rest = self.text.as_bytes().get(self.at..)?;
        self.at += rest.len() - rest.trim_ascii_start().len();
        rest.trim_ascii_start().first().copied()
    }

    fn skip_string(&mut self) -> Option<()> {
        self.at += closing_quote(&self.text.as_bytes()[self.at + 1..], b'"')? + 2;
        Some(())
    }

    fn skip_array(&mut self) -> Option<()> {
        let mut depth = 0;
        loop {
            let bytes = self.text.as_bytes();
            self.at += memchr::memchr3(b'[', b']', b'"', &bytes[self.at..])?;
            if bytes[self.at] == b'"' {
                self.skip_string()?;
                continue;
            }
            depth += if bytes[self.at] == b'[' { 1 } else { -1 };
            self.at += 1;
            if depth == 0 {
                return Some(());
            }
        }
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        loop {
            match self.skip_spaces()? {
                b',' => {}
                b'}' => drop(self.parents.pop()?),
                b'"' => {
                    let start = self.at;
                    self.skip_string()?;
                    let key = self.text.span(start + 1..self.at - 1);
                    self.skip_spaces().filter(|&byte| byte == b':')?;
                    self.at += 1;
                    let (opening, from) = (self.skip_spaces()?, self.at);
                    match opening {
                        b'{' => self.parents.push(key),
                        b'"' => self.skip_string()?,
                        b'[' => self.skip_array()?,
                        _ => self.at += self.text.span(from..).find([',', '}'])?,
                    }
                    if opening != b'{' {
                        let value = self.text.span(from..self.at).trim_end();
                        return Some(Member { key, value, span: start..from + value.len() });
                    }
                }
                _ => return None,
            }
            self.at += 1;
        }
    }
}

pub fn opens_object(text: &str) -> bool {
    matches!(text.as_bytes(), [b'{', b'"', ..] | [b'{', b' ', b'"', ..])
}

/// The start of a value, in at most so many bytes and not within an escape, and the quote and the
/// brackets that would close it.
pub fn opening(value: &str, limit: usize) -> (&str, String) {
    let (bytes, mut at, mut closers) = (value.as_bytes(), 0, Vec::new());
    let end = value.floor_char_boundary(limit);
    while at < end {
        let in_string = closers.last() == Some(&'"');
        match (bytes[at], in_string) {
            (b'\\', true) => {
                let length = if bytes.get(at + 1) == Some(&b'u') { "\\u0000".len() } else { 2 };
                if at + length > end {
                    break;
                }
                at += length - 1;
            }
            (b'"', true) | (b']' | b'}', false) => drop(closers.pop()),
            (b'"', false) => closers.push('"'),
            (b'[', false) => closers.push(']'),
            (b'{', false) => closers.push('}'),
            _ => {}
        }
        at += 1;
    }
    (value.span(..at), closers.into_iter().rev().collect())
}

/// A value without its quotes and escapes.
pub fn unquoted(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if inside.contains('\\') => {
            serde_json::from_str(value).map_or(Cow::Borrowed(inside), Cow::Owned)
        }
        inside => Cow::Borrowed(inside.unwrap_or(value)),
    }
}
