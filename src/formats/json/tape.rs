//! The parser. It writes the minified text as it reads, so that every value is a slice of that
//! text and equal values are equal slices.

use std::ops::Range;

pub const DEPTH_LIMIT: usize = 512;

/// Where a value lies. Nodes are in document order, each container before its members.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The start of the quoted key in the minified text, or `start` if there is no key.
    key: u32,
    start: u32,
    end: u32,
    /// The first node that is not inside this one.
    next: u32,
    /// The value's place in the source.
    from: u32,
    to: u32,
}

/// JSON documents, held as the items of one array.
pub struct Tape {
    text: String,
    nodes: Vec<Node>,
}

pub enum Fault {
    /// The byte of the source at which it stops being JSON.
    Syntax(usize),
    TooDeep,
}

impl Tape {
    /// Reads one object or array at `from`, and any that follow it.
    pub fn parse(source: &str, from: usize) -> Result<Self, Fault> {
        let mut text = String::with_capacity(source.len() - from + 2);
        text.push('[');
        let mut parser = Parser {
            source,
            at: from,
            deepest: 0,
            tape: Self { text, nodes: vec![Node::default()] },
        };
        parser.value(1, 0)?;
        let mut to = parser.at;
        // Several documents are one level deeper, in the array that holds them.
        while let (Some(b'{' | b'['), true) = (parser.peek(), parser.deepest < DEPTH_LIMIT) {
            let (length, count) = (parser.tape.text.len(), parser.tape.nodes.len());
            parser.tape.text.push(',');
            // `[1] Done` is a line of text.
            let ends = |rest: &str| {
                matches!(
                    rest.trim_start_matches([' ', '\t']).bytes().next(),
                    None | Some(b'\r' | b'\n' | b'{' | b'[')
                )
            };
            if parser.value(length + 1, 1).is_err() || !ends(&source[parser.at..]) {
                parser.tape.text.truncate(length);
                parser.tape.nodes.truncate(count);
                break;
            }
            to = parser.at;
        }
        let mut tape = parser.tape;
        tape.text.push(']');
        let (end, next) = (tape.text.len() as u32, tape.nodes.len() as u32);
        tape.nodes[0] = Node { key: 0, start: 0, end, next, from: from as u32, to: to as u32 };
        Ok(tape)
    }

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
        Value { tape: self, at: u32::from(!self.is_stream()) }
    }
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    tape: &'a Tape,
    at: u32,
}

impl<'a> Value<'a> {
    fn node(self) -> &'a Node {
        &self.tape.nodes[self.at as usize]
    }

    /// The value as minified JSON.
    pub fn text(self) -> &'a str {
        &self.tape.text[self.node().start as usize..self.node().end as usize]
    }

    /// The key that the value has in its object, still escaped; empty in an array.
    pub fn key(self) -> &'a str {
        match *self.node() {
            Node { key, start, .. } if key == start => "",
            Node { key, start, .. } => &self.tape.text[key as usize + 1..start as usize - 2],
        }
    }

    /// What is between a string's quotes, still escaped.
    pub fn string(self) -> Option<&'a str> {
        let text = self.text();
        text.starts_with('"').then(|| &text[1..text.len() - 1])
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

    pub fn is_container(self) -> bool {
        matches!(self.opening(), b'{' | b'[')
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
    pub fn descendants(self) -> impl ExactSizeIterator<Item = Value<'a>> {
        (self.at + 1..self.node().next).map(move |at| Value { tape: self.tape, at })
    }

    /// The bytes of the source that the value was read from.
    pub fn source(self) -> Range<usize> {
        self.node().from as usize..self.node().to as usize
    }
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
    deepest: usize,
    tape: Tape,
}

impl Parser<'_> {
    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.source.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        if found {
            self.tape.text.push(char::from(byte & 0x7f));
            self.at += 1;
        }
        found
    }

    fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        if self.take(byte) { Ok(()) } else { Err(Fault::Syntax(self.at)) }
    }

    fn value(&mut self, key: usize, depth: usize) -> Result<(), Fault> {
        let opening = self.peek().ok_or(Fault::Syntax(self.at))?;
        let (index, start, from) = (self.tape.nodes.len(), self.tape.text.len(), self.at);
        self.tape.nodes.push(Node::default());
        match opening {
            b'{' | b'[' if depth == DEPTH_LIMIT => return Err(Fault::TooDeep),
            b'{' => self.members(b'{', b'}', depth)?,
            b'[' => self.members(b'[', b']', depth)?,
            b'"' => self.string()?,
            _ => {
                let rest = &self.source[self.at..];
                let length = literal_length(rest).ok_or(Fault::Syntax(self.at))?;
                self.tape.text += &rest[..length];
                self.at += length;
            }
        }
        self.tape.nodes[index] = Node {
            key: key as u32,
            start: start as u32,
            end: self.tape.text.len() as u32,
            next: self.tape.nodes.len() as u32,
            from: from as u32,
            to: self.at as u32,
        };
        Ok(())
    }

    fn members(&mut self, open: u8, close: u8, depth: usize) -> Result<(), Fault> {
        self.deepest = self.deepest.max(depth + 1);
        self.take(open);
        if self.take(close) {
            return Ok(());
        }
        loop {
            let key = self.tape.text.len();
            if open == b'{' {
                if self.peek() != Some(b'"') {
                    return Err(Fault::Syntax(self.at));
                }
                self.string()?;
                self.expect(b':')?;
            }
            self.value(key, depth + 1)?;
            if !self.take(b',') {
                return self.expect(close);
            }
        }
    }

    fn string(&mut self) -> Result<(), Fault> {
        let bytes = self.source.as_bytes();
        let mut copied = self.at;
        self.at += 1;
        loop {
            let special = |&byte: &u8| byte == b'"' || byte == b'\\' || byte < b' ';
            self.at +=
                bytes[self.at..].iter().position(special).ok_or(Fault::Syntax(bytes.len()))?;
            match (bytes[self.at], bytes.get(self.at + 1)) {
                (b'"', _) => break,
                (b'\\', Some(b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't')) => self.at += 2,
                (b'\\', Some(b'/' | b'u')) => {
                    let (plain, length) =
                        escaped(&self.source[self.at..]).ok_or(Fault::Syntax(self.at))?;
                    if let Some(plain) = plain {
                        self.tape.text += &self.source[copied..self.at];
                        self.tape.text.push(plain);
                        copied = self.at + length;
                    }
                    self.at += length;
                }
                _ => return Err(Fault::Syntax(self.at)),
            }
        }
        self.at += 1;
        self.tape.text += &self.source[copied..self.at];
        Ok(())
    }
}

/// The length of the `\/` or `\u` escape that opens the text, and its character if that reads
/// better unescaped.
fn escaped(text: &str) -> Option<(Option<char>, usize)> {
    if text.starts_with("\\/") {
        return Some((Some('/'), 2));
    }
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    let decoded = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok();
    let is_invisible = |c: char| {
        c.is_control()
            || c.is_whitespace() && c != ' '
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
            || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffd}')
    };
    let plain = decoded.filter(|&c| !is_invisible(c) && c != '"' && c != '\\');
    Some((plain, 6 * plain.map_or(1, char::len_utf16)))
}

/// The length of the number or keyword that opens the text. Python's `NaN` and `Infinity` count.
pub fn literal_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let digits = |from: usize| {
        let count = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let Some(mut end) = digits(sign) else {
        let keywords = ["true", "false", "null", "NaN", "Infinity", "-Infinity"];
        return keywords.iter().find(|word| text.starts_with(**word)).map(|word| word.len());
    };
    if bytes[sign] == b'0' {
        end = sign + 1;
    }
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(end) {
        end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}
