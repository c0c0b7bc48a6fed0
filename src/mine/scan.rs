//! Cuts a log line into cells, the stretches between delimiters, and hashes its shape.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::classes::{self, DIGIT, IN_WORD, JOINER, LETTER, SLASH, WIDE};
use super::layout::Opening;
use crate::signals::time;
use crate::signals::{level, shape};
use crate::text::{self, Slice};

/// What follows this many cells is one cell.
const CELL_LIMIT: usize = 2000;
/// This many like ids in a row are a list, which is one cell whatever its length.
const LIST: usize = 4;
/// The value of one of these keys names the event, even if it is one word.
pub const MESSAGE_KEYS: [&str; 3] = ["msg", "message", "event"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A word of the message. Lines that differ in one are usually different events.
    Word,
    /// A value: keyed, quoted, a path, or part of the header.
    Field,
    /// A value that says how the event went, such as an HTTP error status.
    Outcome,
    Time,
    /// The name in a source prefix.
    Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    start: u32,
    end: u32,
    /// A hash of the cell's words, which is 0 for a number or an id.
    pub skeleton: u32,
    pub role: Role,
    pub has_digit: bool,
}

impl Cell {
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shape {
    /// Equal for lines with the same delimiters, whose cells therefore correspond.
    pub frame: u64,
    /// Equal for lines that also have the same words.
    pub words: u64,
}

pub fn mix(hash: u64, value: u64) -> u64 {
    let mixed = (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}

#[derive(Clone)]
pub struct Scanned {
    /// Where the message starts.
    pub header_end: usize,
    pub shape: Shape,
    /// The place of the line's cells in the list.
    pub cells: Range<usize>,
}

/// The digits whose values a scan went by, with their places. Any other could be any digit.
pub type DigitsRead = Vec<(usize, u8)>;

/// Appends the line's cells, and the digits that it has read.
pub fn scan(
    line: &str,
    opening: &Opening,
    cells: &mut Vec<Cell>,
    digits_read: &mut DigitsRead,
) -> Scanned {
    let Opening { prefix, body_start, stamp, .. } = opening;
    let mut header_end = *body_start;
    if opening.opens_event {
        let time = stamp.as_ref().map(|it| it.span.start - body_start..it.span.end - body_start);
        header_end += opening.style.header_end(line.span(*body_start..), time);
    }
    let time = stamp.as_ref().map_or(usize::MAX..usize::MAX, |stamp| stamp.span.clone());
    let first = cells.len();
    let mut scanner = Scanner {
        line,
        bytes: line.as_bytes(),
        time,
        header_end,
        cells,
        first,
        shape: Shape::default(),
        quote_end: 0,
        follows_request: false,
        digits_read,
    };
    if prefix.end > 0 {
        scanner.push(prefix.name.clone(), Role::Source, 0, true);
    }
    scanner.run(*body_start);
    let shape = Shape { words: mix(scanner.shape.words, scanner.shape.frame), ..scanner.shape };
    Scanned { header_end, shape, cells: first..cells.len() }
}

struct Scanner<'a> {
    line: &'a str,
    bytes: &'a [u8],
    time: Range<usize>,
    header_end: usize,
    cells: &'a mut Vec<Cell>,
    /// The index of this line's first cell.
    first: usize,
    shape: Shape,
    /// The end of the quoted text that is being read word by word.
    quote_end: usize,
    /// Whether an HTTP request has been quoted: a referrer and a user agent come next.
    follows_request: bool,
    digits_read: &'a mut DigitsRead,
}

impl<'a> Scanner<'a> {
    fn run(&mut self, mut at: usize) {
        while let Some(&byte) = self.bytes.get(at) {
            let class = classes::of(byte);
            at = if at == self.time.start {
                self.push(self.time.clone(), Role::Time, 0, true)
            } else if self.cells.len() - self.first >= CELL_LIMIT {
                self.field(at..self.bytes.len())
            } else if class & IN_WORD != 0 && !self.is_full_stop(at) {
                let end = self.word(at);
                // Most words are followed by a space, which needs none of the tests above.
                let is_spaced = self.bytes.get(end) == Some(&b' ') && end != self.time.start;
                let has_room = self.cells.len() - self.first < CELL_LIMIT;
                if is_spaced && has_room { self.spaces(end) } else { end }
            } else if class & WIDE != 0 {
                let length = self.bytes[at..].iter().take_while(|byte| !byte.is_ascii()).count();
                self.cell(at..at + length, LETTER)
            } else {
                self.delimiter(at, byte)
            };
        }
    }

    /// The text here, for a test that tells one digit from another.
    fn with_digits(&mut self, span: Range<usize>) -> &'a [u8] {
        let text = &self.bytes[span.clone()];
        let bytes = span.zip(text.iter().copied());
        self.digits_read.extend(bytes.filter(|(_, byte)| byte.is_ascii_digit()));
        text
    }

    /// Nothing that starts at `at` may run into the stamp, or out of the header.
    fn limit(&self, at: usize) -> usize {
        let ahead = |edge: usize| if at < edge { edge } else { usize::MAX };
        self.bytes.len().min(ahead(self.time.start)).min(ahead(self.header_end))
    }

    fn is_full_stop(&self, at: usize) -> bool {
        self.bytes[at] == b'.'
            && self.bytes.get(at + 1).is_none_or(|&next| classes::of(next) & IN_WORD == 0)
    }

    #[inline]
    fn spaces(&mut self, at: usize) -> usize {
        self.shape.frame = mix(self.shape.frame, u64::from(b' '));
        at + 1 + self.bytes[at + 1..].iter().take_while(|next| matches!(next, b' ' | b'\t')).count()
    }

    fn delimiter(&mut self, at: usize, byte: u8) -> usize {
        if byte == b' ' || byte == b'\t' {
            return self.spaces(at);
        }
        self.shape.frame = mix(self.shape.frame, u64::from(byte));
        let inside = at + 1;
        match byte {
            b'"' if at >= self.quote_end => self.quoted(inside),
            b'[' if at < self.header_end => {
                let close =
                    memchr::memrchr(b']', self.bracketed(inside)).filter(|&length| length > 0);
                close.map_or(inside, |length| self.field(inside..inside + length))
            }
            b'\\'
                if at < self.quote_end
                    && matches!(self.bytes.get(inside), Some(b'n' | b'r' | b't')) =>
            {
                inside + 1
            }
            _ => inside,
        }
    }

    /// The bytes up to the bracket that closes the one before `start`, if it is within reach.
    fn bracketed(&self, start: usize) -> &[u8] {
        let (rest, mut depth) = (&self.bytes[start..self.limit(start - 1)], 1);
        let close = memchr::memchr2_iter(b'[', b']', rest).find(|&at| {
            depth += if rest[at] == b'[' { 1 } else { -1 };
            depth == 0
        });
        close.map_or(&[], |close| &rest[..=close])
    }

    /// Quoted text is one value, unless it has spaces: then it is a message, and is read on.
    fn quoted(&mut self, start: usize) -> usize {
        let Some(length) = text::closing_quote(&self.bytes[start..], b'"') else {
            return start;
        };
        let (end, text) = (start + length, self.line.span(start..start + length));
        self.quote_end = end + 1;
        let is_key = self.bytes.get(end + 1) == Some(&b':');
        let is_request = matches!(
            text.as_bytes(),
            [.., b'T', b'P', b'/', _, b'.', _] | [.., b'T', b'P', b'/', _]
        );
        let follows_request = self.follows_request;
        self.follows_request |= is_request && self.bytes[..start - 1].ends_with(b"] ");
        let is_message = || self.key_is(start, &MESSAGE_KEYS);
        match text.split_once(' ') {
            _ if text.is_empty() || end > self.limit(start - 1) => start,
            None if is_key || is_message() => self.hashed(start..end, Role::Word),
            // The punctuation in these says nothing about the event.
            _ if follows_request
                || self.key_is(start, &["agent"])
                || text.starts_with("{\\\"") && !is_message() && !self.key_is(start, &["log"]) =>
            {
                self.field(start..end)
            }
            // A user agent opens with a product and its version, and is one value for all its words.
            Some((first, _))
                if !first.split_once('/').is_some_and(|(name, version)| {
                    !name.is_empty() && version.starts_with(char::is_numeric)
                }) =>
            {
                start
            }
            _ => self.field(start..end),
        }
    }

    fn word(&mut self, start: usize) -> usize {
        let bytes = &self.bytes[..self.limit(start)];
        let (mut end, mut seen) = (start, 0);
        loop {
            let run = classes::run(bytes, end, IN_WORD);
            (end, seen) = (run.end, seen | run.classes & IN_WORD);
            match bytes[end..] {
                [b':', b'/', b'/', ..] => return self.path(start),
                // A host and its port, a time, or an address.
                [b':', next, ..]
                    if next.is_ascii_digit() && seen & (DIGIT | JOINER) != 0
                        || next.is_ascii_hexdigit() && joins_hex(bytes, end) =>
                {
                    (end, seen) = (end + 1, seen | DIGIT)
                }
                [b',', b'0'..=b'9', ..]
                    if seen == DIGIT
                        && is_thousands(bytes, start, end)
                        && self.with_digits(start..start + 1) != b"0" =>
                {
                    end += 1
                }
                [b':', b'\\', ..] if end == start + 1 => return self.path(start),
                _ if bytes[start] == b'/' && end > start + 1 => return self.path(start),
                _ => break,
            }
        }
        let end = if end > start + 1 && bytes[end - 1] == b'.' && bytes[end - 2] != b'.' {
            end - 1
        } else {
            end
        };
        self.cell(start..end, seen)
    }

    /// A path or a URL runs on through punctuation that would end a word.
    fn path(&mut self, start: usize) -> usize {
        let rest = &self.bytes[start..self.limit(start)];
        let ends =
            |byte: &u8| b" \t\"'<>".contains(byte) || *byte == b'|' && start >= self.quote_end;
        let length = rest.iter().position(ends).unwrap_or(rest.len());
        if rest[length..].starts_with(b" HTTP/") {
            return self.field(start..start + length);
        }
        let kept =
            rest[..length].iter().rposition(|byte| !b".,;:)]}\\".contains(byte)).unwrap_or(0);
        self.field(start..start + kept + 1)
    }

    fn cell(&mut self, span: Range<usize>, seen: u8) -> usize {
        let keyed = matches!(
            self.bytes[..span.start],
            [.., b'=' | b'\'']
                | [.., b'"', b':']
                | [.., b'"', b':', b' ']
                | [.., b'=' | b'\\', b'"']
        );
        let is_version = seen & JOINER != 0 && self.bytes[span.start].is_ascii_digit();
        let role = if keyed || is_version || span.start < self.header_end || seen & SLASH != 0 {
            Role::Field
        } else {
            Role::Word
        };
        let text = self.line.span(span.clone());
        if seen & DIGIT == 0 {
            let is_value = text.len() >= 6 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
                || text.starts_with(char::is_uppercase) && time::is_calendar_name(text);
            return self.push(span, role, if is_value { 0 } else { hash(text) }, is_value);
        }
        match self.outcome(span.clone(), seen) {
            Some(outcome) => self.push(span, Role::Outcome, hash(outcome), true),
            None => {
                self.push(span, role, if seen & LETTER == 0 { 0 } else { skeleton(text) }, true)
            }
        }
    }

    /// What a cell with digits says of how the event went.
    fn outcome(&mut self, span: Range<usize>, seen: u8) -> Option<&'a str> {
        let text = self.line.span(span.clone());
        match text.as_bytes() {
            [_, _, _] if seen == DIGIT && self.is_status(span.start) => {
                matches!(self.with_digits(span), [b'4' | b'5', ..]).then_some(text)
            }
            [_, _] | [_, _, _] if self.key_is(span.start, &["level"]) => {
                let is_round = self.with_digits(span).ends_with(b"0");
                (is_round && level::of_field(text).is_some()).then_some(text)
            }
            // The level and the date, as glog and klog write them.
            [b'I' | b'W' | b'E' | b'F', _, _, _, _]
                if self.bytes.get(span.end + 3) == Some(&b':') =>
            {
                matches!(self.with_digits(span), [_, b'0' | b'1', ..]).then(|| text.span(..1))
            }
            _ => None,
        }
    }

    fn is_status(&self, start: usize) -> bool {
        let after_request = matches!(
            self.bytes[..start],
            [.., b'T', b'P', b'/', _, b'.', _, b'"', b' '] | [.., b'T', b'P', b'/', _, b'"', b' ']
        );
        after_request || self.key_is(start, &["status", "code"])
    }

    /// Whether the value at `start` has a key that ends in one of these names.
    fn key_is(&self, start: usize, names: &[&str]) -> bool {
        let gap = self.bytes[..start]
            .iter()
            .rev()
            .take_while(|byte| b"=:\" ".contains(byte))
            .take(5)
            .count();
        gap > 0 && text::ends_in(&self.bytes[..start - gap], names)
    }

    fn field(&mut self, span: Range<usize>) -> usize {
        self.hashed(span, Role::Field)
    }

    fn hashed(&mut self, span: Range<usize>, role: Role) -> usize {
        let text = self.line.span(span.clone());
        let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
        self.push(span, role, if has_digit { skeleton(text) } else { hash(text) }, has_digit)
    }

    /// Adds a cell and gives its end.
    #[inline(always)]
    fn push(&mut self, span: Range<usize>, role: Role, skeleton: u32, has_digit: bool) -> usize {
        let mut cell =
            Cell { start: span.start as u32, end: span.end as u32, skeleton, role, has_digit };
        if has_digit && role == Role::Word && skeleton != 0 {
            cell.end = self.list_end(cell) as u32;
        }
        let marks = u64::from(span.start < self.header_end) << 1 | u64::from(role == Role::Time);
        self.shape.frame = mix(self.shape.frame, 256 + marks);
        self.shape.words = mix(self.shape.words, u64::from(skeleton) + 1);
        self.cells.push(cell);
        cell.end as usize
    }

    /// The end of the list of like ids that starts with this cell, or else of the cell.
    fn list_end(&mut self, cell: Cell) -> usize {
        let Range { start, end } = cell.span();
        let opening = self.with_digits(start..end.min(start + 3));
        let (mut last, mut members) = (end, 1);
        loop {
            let rest = &self.bytes[last..self.limit(start)];
            let gap = rest.iter().take(2).take_while(|byte| b" ,".contains(byte)).count();
            let next = last + gap..last + rest.len().min(gap + opening.len());
            // An opening with no digit cannot be like one that has any, whatever its value.
            let has_digit = opening.iter().any(u8::is_ascii_digit);
            let next = if has_digit { self.with_digits(next) } else { &self.bytes[next] };
            if gap == 0 || next != opening {
                break;
            }
            let length = classes::run(rest, gap, IN_WORD).end - gap;
            if skeleton(self.line.span(last + gap..last + gap + length)) != cell.skeleton {
                break;
            }
            (last, members) = (last + gap + length, members + 1);
        }
        if members >= LIST { last } else { end }
    }
}

/// Whether the comma at `at` separates the thousands of a number that stands alone from `start`.
fn is_thousands(bytes: &[u8], start: usize, at: usize) -> bool {
    let lead = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut rest = &bytes[at..];
    while let [b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', after @ ..] = rest {
        rest = after;
    }
    lead <= 3
        && matches!(bytes[..start], [] | [.., b' ' | b'=' | b'$' | b'(' | b'"'])
        && !matches!(rest, [b'0'..=b'9', ..] | [b',', b'0'..=b'9', ..])
}

/// Whether the colon at `at` stands between two groups of a MAC or IPv6 address.
fn joins_hex(bytes: &[u8], at: usize) -> bool {
    fn is_group<'a>(side: impl Iterator<Item = &'a u8>) -> bool {
        let mut group = side.take_while(|byte| byte.is_ascii_alphanumeric()).enumerate().peekable();
        group.peek().is_some() && group.all(|(nth, byte)| nth < 4 && byte.is_ascii_hexdigit())
    }
    is_group(bytes[at + 1..].iter()) && is_group(bytes[..at].iter().rev())
}

fn hash(text: &str) -> u32 {
    FixedState::default().hash_one(text.as_bytes()) as u32 | 1
}

/// A hash of the text's words.
fn skeleton(text: &str) -> u32 {
    // Which digits a text has does not change its words, so all ids of one kind share a key.
    let (eights, rest) = text.as_bytes().as_chunks();
    let last = text.as_bytes().last_chunk().copied();
    let last = last.unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
    let add = |key, &eight| mix(key, classes::with_zeros(eight));
    let key = add(eights.iter().fold(mix(1, text.len() as u64), add), &last);
    RECENT.with(|recent| {
        let slot = &recent[(key >> 32) as usize % recent.len()];
        if slot.get().key != key {
            let words = shape::words(text);
            let skeleton = words.fold(0, |sum: u32, (_, word)| sum.rotate_left(7) ^ hash(word));
            slot.set(Recent { key, skeleton });
        }
        slot.get().skeleton
    })
}

/// The skeleton of the text that has this key.
#[derive(Clone, Copy)]
struct Recent {
    key: u64,
    skeleton: u32,
}

thread_local! {
    /// Loggers, hosts and paths come again and again, and finding their words is slow.
    static RECENT: [std::cell::Cell<Recent>; 512] =
        const { [const { std::cell::Cell::new(Recent { key: 0, skeleton: 0 }) }; 512] };
}
