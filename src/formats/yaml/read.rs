//! Translates block YAML to JSON that has each value on the line where the YAML has it. Flow
//! collections, aliases and tagged values are carried as strings.
//!
//! YAML libraries accept almost any text and forget how a scalar was spelled; this reader has to
//! tell YAML from a log, and to give the same lines back.

use foldhash::HashSet;

use super::scalar::{self, BLANK, Lookalikes};
use crate::formats::json::{self, DEPTH_LIMIT};
use crate::text::Slice;

/// How much further in than its key a value's own lines are written.
pub const INDENT: usize = 2;

pub struct Translation {
    pub json: String,
    pub lookalikes: Lookalikes,
    /// Whether it has no comments, blank lines or anchors, which the JSON would lose.
    pub is_printed: bool,
    /// Whether some key holds a collection, or some item a mapping.
    pub is_nested: bool,
    /// In order. An anchor on the line of its scalar is not among them: it is in the spelling.
    pub anchors: Vec<Anchor>,
}

pub struct Anchor {
    pub name: String,
    /// The id of the JSON value that it names.
    pub value: u32,
}

pub fn translate(text: &str) -> Option<Translation> {
    let first = Reader::read(text, Lookalikes::Quoted)?;
    match first.lookalikes {
        Lookalikes::Quoted => Some(first),
        Lookalikes::Plain => Reader::read(text, Lookalikes::Plain),
    }
}

struct Reader<'a> {
    lines: Vec<&'a str>,
    /// Whether the last line has no line end.
    is_unended: bool,
    at: usize,
    /// The bytes of the current line that the dashes before its content took.
    column: usize,
    /// The line that the JSON has reached.
    written: usize,
    /// The values in the JSON so far.
    values: u32,
    out: Translation,
}

impl<'a> Reader<'a> {
    fn read(text: &'a str, lookalikes: Lookalikes) -> Option<Translation> {
        // Colour codes are no part of a value, and are not looked past.
        memchr::memchr(0x1b, text.as_bytes()).is_none().then_some(())?;
        let (json, anchors) = Default::default();
        let out = Translation { json, lookalikes, is_printed: true, is_nested: false, anchors };
        let (lines, is_unended) = (text.lines().collect(), !text.ends_with('\n'));
        let mut reader = Self { lines, is_unended, at: 0, column: 0, written: 0, values: 0, out };
        let mut borders = Vec::new();
        let mut documents = 0;
        while reader.at < reader.lines.len() {
            if reader.peek().is_some() {
                // Only the borders around all the documents are lines of their own.
                if documents == 0 {
                    reader.copy(&borders);
                }
                (documents == 0 || !borders.is_empty()).then_some(())?;
                borders.clear();
                reader.collection(0)?;
                documents += 1;
            } else if reader.at < reader.lines.len() {
                borders.push(reader.at);
                reader.advance();
            }
        }
        reader.copy(&borders);
        (documents > 0).then_some(reader.out)
    }

    fn copy(&mut self, borders: &[usize]) {
        for &line in borders {
            self.reach(line);
            self.out.json += self.lines[line].span(..3);
        }
    }

    /// Adds line ends to the JSON until it has come to this line.
    fn reach(&mut self, line: usize) {
        self.out.json.extend(std::iter::repeat_n('\n', line.saturating_sub(self.written)));
        self.written = self.written.max(line);
    }

    fn advance(&mut self) {
        (self.at, self.column) = (self.at + 1, 0);
    }

    /// The column and the text of the next content in this document.
    fn peek(&mut self) -> Option<(usize, &'a str)> {
        loop {
            let line = *self.lines.get(self.at)?;
            let content = line.span(self.column..).trim_start_matches(' ');
            if is_border(line) {
                return None;
            } else if !is_vacant(content) {
                return Some((line.len() - content.len(), content.trim_ascii_end()));
            }
            self.out.is_printed = false;
            self.advance();
        }
    }

    fn collection(&mut self, depth: usize) -> Option<()> {
        let (indent, first) = self.peek().filter(|_| depth + 1 < DEPTH_LIMIT)?;
        let is_sequence = item(first).is_some();
        self.out.is_nested |= depth > 0;
        self.reach(self.at);
        self.values += 1;
        self.out.json.push(if is_sequence { '[' } else { '{' });
        let mut keys = HashSet::default();
        while let Some((_, content)) = self.peek().filter(|&(column, _)| column == indent) {
            if is_sequence && item(content).is_none() {
                break;
            }
            json::separate(&mut self.out.json);
            self.reach(self.at);
            if is_sequence {
                self.column = indent + 1;
                match item(content)? {
                    rest if opens_collection(rest) => self.collection(depth + 1)?,
                    rest => self.value(rest, indent, indent + 1, depth)?,
                }
                continue;
            }
            // A log repeats its levels, and a sentence or a heading is not a key.
            let (key, rest) = entry(content).filter(|(key, _)| keys.insert(*key))?;
            (depth > 0 || !key.contains(' ') || key.starts_with(['"', '\''])).then_some(())?;
            self.out.json.extend([&json::quote(key), ":"]);
            self.value(rest, indent, indent, depth)?;
        }
        self.out.json.push(if is_sequence { ']' } else { '}' });
        Some(())
    }

    /// Reads what follows a key or a dash at `indent`. Its items may start at column `dashes`.
    fn value(&mut self, rest: &'a str, indent: usize, dashes: usize, depth: usize) -> Option<()> {
        let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
        if !is_vacant(if word.starts_with(['&', '!']) { after } else { rest }) {
            return self.scalar(rest, indent);
        }
        self.out.is_printed &= rest.is_empty();
        let anchor = |name: &str| Anchor { name: name.to_owned(), value: self.values + 1 };
        self.out.anchors.extend(word.strip_prefix('&').map(anchor));
        self.advance();
        match self.peek() {
            Some((at, next)) if at >= dashes && item(next).is_some() => self.collection(depth + 1),
            Some((at, next)) if at > indent && entry(next).is_some() => self.collection(depth + 1),
            Some((at, next)) if at > indent => {
                self.out.is_printed = false;
                self.scalar(next, indent)
            }
            _ => {
                self.values += 1;
                self.out.json += &json::quote(BLANK);
                Some(())
            }
        }
    }

    fn scalar(&mut self, first: &str, indent: usize) -> Option<()> {
        let is_plain = !first.starts_with(['|', '>', '"', '\'', '[', '{', '&', '!']);
        let continues = |line: &&&str| {
            let content = line.trim_start_matches(' ');
            let is_inside = line.len() - content.len() > indent;
            content.is_empty()
                || is_inside && !(is_plain && content.starts_with('#'))
                || first.starts_with(['[', '{']) && content.starts_with([']', '}'])
        };
        let after = &self.lines[self.at + 1..];
        let more = &after[..after.iter().take_while(continues).count()];
        let more =
            &more[..more.iter().rposition(|it| !it.trim_ascii().is_empty()).map_or(0, |it| it + 1)];
        let mut spelling = first.to_owned();
        for line in more {
            let spaces = line.bytes().take(indent + INDENT).take_while(|&it| it == b' ').count();
            self.out.is_printed &= spaces == indent + INDENT || line.is_empty();
            spelling.extend(["\n", line.span(spaces..)]);
        }
        let (content, comment) = spelling.split_once(" #").unzip();
        if is_plain && content.unwrap_or(&spelling).lines().any(|line| colon(line).is_some()) {
            return None;
        }
        let is_text = first.starts_with(['|', '>']) || spelling.ends_with(['"', '\'']) && !is_plain;
        self.out.is_printed &= (comment.is_none() || is_text) && spelling != BLANK;
        if scalar::is_lookalike(&spelling) {
            self.out.lookalikes = Lookalikes::Plain;
        }
        let last = self.at + more.len();
        // The form gives every line an end, and no space before it. Both would change these values.
        let is_open_block =
            first.starts_with(['|', '>']) && self.is_unended && last + 1 == self.lines.len();
        let escapes_space = first.ends_with('\\') && self.lines[self.at].ends_with([' ', '\t']);
        self.out.is_printed &= !is_open_block && !escapes_space;
        self.values += 1;
        self.out.json += &self.out.lookalikes.to_json(&spelling);
        self.reach(last);
        (self.at, self.column) = (last + 1, 0);
        Some(())
    }
}

/// Whether the line starts or ends a document.
pub fn is_border(line: &str) -> bool {
    let rest = line.strip_prefix("---").or_else(|| line.strip_prefix("..."));
    rest.is_some_and(is_vacant)
}

/// Whether the text is blank, or only a comment.
pub fn is_vacant(text: &str) -> bool {
    matches!(text.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

fn opens_collection(content: &str) -> bool {
    item(content).is_some() || entry(content).is_some()
}

/// What follows the dash of a sequence's item.
pub fn item(content: &str) -> Option<&str> {
    let rest = content.strip_prefix('-')?;
    (rest.is_empty() || rest.starts_with(' ')).then(|| rest.trim_start_matches(' '))
}

/// The key of a mapping's entry as it is spelled, and what follows its colon.
pub fn entry(content: &str) -> Option<(&str, &str)> {
    let end = match content.bytes().next()? {
        b'"' | b'\'' => {
            let end = scalar::quoted_length(content)?;
            (colon(content.span(end..))? == 0).then_some(end)?
        }
        b'[' | b'{' | b'|' | b'>' | b'#' | b'&' | b'*' | b'!' | b'%' | b'`' | b'\t' => return None,
        _ if item(content).is_some() => return None,
        _ => colon(content).filter(|&end| end > 0 && !content.span(..end).contains(" #"))?,
    };
    Some((content.span(..end), content.span(end + 1..).trim_start_matches(' ')))
}

/// Where the first colon that could end a key is.
fn colon(line: &str) -> Option<usize> {
    let ends = |&at: &usize| matches!(line.as_bytes().get(at + 1), None | Some(b' '));
    memchr::memchr_iter(b':', line.as_bytes()).find(ends)
}
