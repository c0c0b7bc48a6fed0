//! The parser. It writes the minified text as it reads.

use super::tape::{Node, PLACE_EVERY, Tape};
use crate::text::Slice;

pub const DEPTH_LIMIT: usize = 512;

pub enum Fault {
    /// The byte of the source at which it stops being JSON.
    Syntax(usize),
    TooDeep,
}

/// How much of the head of a text is JSON.
pub struct Extent {
    /// The bytes of the object or array there, and of any that follow it; 0 if there is none.
    pub length: usize,
    /// How far the parser read, a failed attempt included. The time taken is linear in this.
    pub reached: usize,
}

pub fn extent(text: &str) -> Extent {
    let mut parser = Parser::new(text, 0, 0);
    let is_json = matches!(parser.peek(), Some(b'{' | b'[')) && parser.documents().is_ok();
    Extent { length: if is_json { parser.tape.span.end } else { 0 }, reached: parser.at }
}

impl Tape {
    /// Reads one object or array at `from`, and any that follow it.
    pub fn parse(source: &str, from: usize) -> Result<Self, Fault> {
        let mut parser = Parser::new(source, from, source.len() - from + 2);
        parser.documents()?;
        Ok(parser.tape)
    }
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
    deepest: usize,
    tape: Tape,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, from: usize, capacity: usize) -> Self {
        let (text, nodes) = (String::with_capacity(capacity), vec![Node::default()]);
        let tape = Tape { text, nodes, places: vec![from as u32], span: from..from };
        Self { source, at: from, deepest: 0, tape }
    }

    fn documents(&mut self) -> Result<(), Fault> {
        self.tape.text.push('[');
        self.value(0)?;
        self.tape.span.end = self.at;
        // Several documents are one level deeper, in the array that holds them.
        while matches!(self.peek(), Some(b'{' | b'[')) && self.deepest < DEPTH_LIMIT {
            let (length, count) = (self.tape.text.len(), self.tape.nodes.len());
            self.tape.text.push(',');
            // `[1] Done` is a line of text.
            let ends = |rest: &str| {
                matches!(
                    rest.trim_start_matches([' ', '\t']).bytes().next(),
                    None | Some(b'\r' | b'\n' | b'{' | b'[')
                )
            };
            if self.value(1).is_err() || !ends(self.source.span(self.at..)) {
                self.tape.text.truncate(length);
                self.tape.nodes.truncate(count);
                break;
            }
            self.tape.span.end = self.at;
        }
        self.tape.text.push(']');
        let (end, next) = (self.tape.text.len() as u32, self.tape.nodes.len() as u32);
        self.tape.nodes[0] = Node { start: 0, end, next };
        Ok(())
    }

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
            // The mask tells the compiler that this is ASCII, and so one byte to push.
            self.tape.text.push(char::from(byte & 0x7f));
            self.at += 1;
        }
        found
    }

    fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        if self.take(byte) { Ok(()) } else { Err(Fault::Syntax(self.at)) }
    }

    fn value(&mut self, depth: usize) -> Result<(), Fault> {
        let opening = self.peek().ok_or(Fault::Syntax(self.at))?;
        let (index, start) = (self.tape.nodes.len(), self.tape.text.len());
        if index % PLACE_EVERY == 0 {
            self.tape.places.push(self.at as u32);
        }
        self.tape.nodes.push(Node::default());
        match opening {
            b'{' | b'[' if depth == DEPTH_LIMIT => return Err(Fault::TooDeep),
            b'{' => self.members(b'{', b'}', depth)?,
            b'[' => self.members(b'[', b']', depth)?,
            b'"' => self.string()?,
            _ => {
                let rest = self.source.span(self.at..);
                let length = literal_length(rest).ok_or(Fault::Syntax(self.at))?;
                self.tape.text += rest.span(..length);
                self.at += length;
            }
        }
        self.tape.nodes[index] = Node {
            start: start as u32,
            end: self.tape.text.len() as u32,
            next: self.tape.nodes.len() as u32,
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
            if open == b'{' {
                if self.peek() != Some(b'"') {
                    return Err(Fault::Syntax(self.at));
                }
                self.string()?;
                self.expect(b':')?;
            }
            self.value(depth + 1)?;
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
            let Some(ordinary) = ordinary_length(&bytes[self.at..]) else {
                self.at = bytes.len();
                return Err(Fault::Syntax(self.at));
            };
            self.at += ordinary;
            match (bytes[self.at], bytes.get(self.at + 1)) {
                (b'"', _) => break,
                (b'\\', Some(b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't')) => self.at += 2,
                (b'\\', Some(b'/' | b'u')) => {
                    let (plain, length) =
                        escaped(self.source.span(self.at..)).ok_or(Fault::Syntax(self.at))?;
                    if let Some(plain) = plain {
                        self.tape.text += self.source.span(copied..self.at);
                        self.tape.text.push(plain);
                        copied = self.at + length;
                    }
                    self.at += length;
                }
                _ => return Err(Fault::Syntax(self.at)),
            }
        }
        self.at += 1;
        self.tape.text += self.source.span(copied..self.at);
        Ok(())
    }
}

/// Where the first quote, backslash or control character is. It tests eight bytes at a time.
fn ordinary_length(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    // The lowest byte with its top bit set here is the first that is below the limit.
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let mut at = 0;
    while let Some(&chunk) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(chunk);
        let special = equal(word, b'"') | equal(word, b'\\') | below(word, 0x20);
        if special != 0 {
            return Some(at + special.trailing_zeros() as usize / 8);
        }
        at += chunk.len();
    }
    Some(at + bytes[at..].iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?)
}

/// The length of the `\/` or `\u` escape that opens the text, and its character if that reads
/// better unescaped.
fn escaped(text: &str) -> Option<(Option<char>, usize)> {
    if text.starts_with("\\/") {
        return Some((Some('/'), 2));
    }
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        if digits.starts_with('+') {
            return None;
        }
        u16::from_str_radix(digits, 16).ok()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_that_ends_ordinary_text_is_found_at_every_place() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..20).map(move |at| (byte, at))) {
            let mut bytes = *"aé !#]~ordinary tex".as_bytes().first_chunk::<20>().unwrap();
            bytes[at] = byte;
            let is_special = byte < b' ' || b"\"\\".contains(&byte);
            assert_eq!(ordinary_length(&bytes), is_special.then_some(at));
        }
    }

    #[test]
    fn an_extent_ends_with_the_last_whole_document_and_says_how_far_it_read() {
        let of = |text| Some(extent(text)).map(|it| [it.length, it.reached]).unwrap();
        assert_eq!(of("{}\n[1]\n{\"a\": b}"), [6, 13]);
        assert_eq!(of("[1, 2, oops]"), [0, 7]);
        assert_eq!(of("12"), [0, 0]);
    }
}
