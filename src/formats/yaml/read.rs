//! Translates block YAML to JSON that has each value on the line where the YAML has it. Each
//! scalar, flow collection and alias is carried as it is spelled, so that the same lines come back.

use foldhash::HashSet;

use super::nodes::{Content, Ending, Node, Nodes, line_end, line_start};
use super::scalar::{self, BLANK, Lookalikes};
use crate::formats::json;
use crate::text::Slice;

/// How much further in than its key a value's own lines are written.
pub const INDENT: usize = 2;

pub struct Translation {
    pub json: String,
    pub lookalikes: Lookalikes,
    /// Whether it has no comments, blank lines or anchors, which the JSON would lose.
    pub is_printed: bool,
}

pub fn translate(text: &str) -> Option<Translation> {
    let mut reader = Reader::new(text, Lookalikes::Quoted);
    reader.documents()?;
    if reader.has_dropped_quotes && reader.out.lookalikes == Lookalikes::Plain {
        reader = Reader::new(text, Lookalikes::Plain);
        reader.documents()?;
    }
    reader.out.is_printed &= !reader.nodes.has_remarks;
    Some(reader.out)
}

/// Whether these first lines of a text are YAML with one collection inside another. Without
/// nesting, `word: text` lines are as likely to be headers, results or a log.
pub fn opens_nested(head: &str) -> bool {
    let mut reader = Reader::new(head, Lookalikes::Plain);
    let is_yaml = reader.documents().is_some() || reader.nodes.ending == Some(Ending::CutOff);
    is_yaml && reader.is_nested
}

struct Reader<'a> {
    text: &'a str,
    nodes: Nodes<'a>,
    /// The JSON has as many line ends as the text has before this offset.
    reached: usize,
    is_nested: bool,
    /// Whether a lookalike lost its quotes, which is wrong if a later one has none.
    has_dropped_quotes: bool,
    out: Translation,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, lookalikes: Lookalikes) -> Self {
        let out = Translation { json: String::new(), lookalikes, is_printed: true };
        Self {
            text,
            nodes: Nodes::new(text),
            reached: 0,
            is_nested: false,
            has_dropped_quotes: false,
            out,
        }
    }

    fn documents(&mut self) -> Option<()> {
        let (mut borders, mut has_document) = (Vec::new(), false);
        while let Some(node) = self.nodes.next() {
            match node.content {
                Content::Border => borders.push(node),
                Content::Scalar { .. } if node.bytes.is_empty() => {}
                Content::Collection { is_mapping, is_flow: false } => {
                    // Only the borders around all the documents are lines of their own.
                    if !has_document {
                        self.copy(&borders);
                    }
                    borders.clear();
                    self.collection(&node, is_mapping, 0)?;
                    has_document = true;
                }
                // Almost any text is a scalar to YAML.
                _ => return None,
            }
        }
        self.copy(&borders);
        (has_document && self.nodes.ending == Some(Ending::Complete)).then_some(())
    }

    fn copy(&mut self, borders: &[Node]) {
        for border in borders {
            self.reach(border.bytes.start);
            self.out.json += self.text.span(border.bytes.clone());
        }
    }

    /// Adds line ends to the JSON until it has come to the line of this offset.
    fn reach(&mut self, offset: usize) {
        let passed = self.text.as_bytes().get(self.reached..offset).unwrap_or_default();
        self.out.json.extend(memchr::memchr_iter(b'\n', passed).map(|_| '\n'));
        self.reached = self.reached.max(offset);
    }

    fn collection(&mut self, opening: &Node, is_mapping: bool, depth: usize) -> Option<()> {
        self.is_nested |= depth > 0;
        // What spells the opening of a block is its anchor or its tag.
        self.out.is_printed &= opening.bytes.is_empty();
        self.reach(opening.bytes.end);
        self.out.json.push(if is_mapping { '{' } else { '[' });
        let mut keys = HashSet::default();
        loop {
            let node = self.nodes.next()?;
            if matches!(node.content, Content::End) {
                self.out.json.push(if is_mapping { '}' } else { ']' });
                return Some(());
            }
            json::separate(&mut self.out.json);
            if !is_mapping {
                self.value(&node, node.sign, depth)?;
                continue;
            }
            let key = self.key(&node)?;
            // A log repeats its levels, and a sentence or a heading is not a key.
            let is_sentence = depth == 0 && key.contains(' ') && !key.starts_with(['"', '\'']);
            if is_sentence || !keys.insert(key) {
                return None;
            }
            self.reach(node.bytes.start);
            self.out.json.extend([&json::quote(key), ":"]);
            let value = self.nodes.next()?;
            self.value(&value, node.bytes.start, depth)?;
        }
    }

    /// A key as it is spelled, if it is a scalar with its colon on the same line.
    fn key(&self, node: &Node) -> Option<&'a str> {
        let rest = self.text.span(node.bytes.end..).trim_start_matches(' ');
        let key = self.text.span(node.bytes.start..self.text.len() - rest.len());
        let is_scalar = matches!(node.content, Content::Scalar { .. }) && !key.is_empty();
        (is_scalar && rest.starts_with(':')).then_some(key)
    }

    /// Adds the value of the key or the dash that starts at `owner`.
    fn value(&mut self, node: &Node, owner: usize, depth: usize) -> Option<()> {
        if let Content::Collection { is_mapping, is_flow: false } = node.content {
            return self.collection(node, is_mapping, depth + 1);
        }
        let end = self.nodes.skip_inside(node)?;
        self.reach(owner);
        if node.bytes.is_empty() {
            self.out.json += &json::quote(BLANK);
            return Some(());
        }
        let owner_line = line_start(self.text, owner);
        self.out.is_printed &= line_start(self.text, node.bytes.start) == owner_line;
        let spelling = self.spelling(node.bytes.start, end, owner - owner_line + INDENT);
        if scalar::is_lookalike(&spelling) {
            self.out.lookalikes = Lookalikes::Plain;
        } else if self.out.lookalikes == Lookalikes::Quoted && !self.has_dropped_quotes {
            self.has_dropped_quotes = scalar::is_lookalike(spelling.trim_matches('"'));
        }
        self.out.json += &self.out.lookalikes.to_json(&spelling);
        self.reach(end);
        Some(())
    }

    /// The lines of a value from `start` on, with `margin` spaces taken off all but the first.
    fn spelling(&mut self, start: usize, end: usize, margin: usize) -> String {
        let end = line_end(self.text, end);
        let mut lines = self.text.span(start..end + 1).lines();
        let first = lines.next().unwrap_or_default();
        let mut spelling = first.trim_ascii_end().to_owned();
        // The form gives every line an end, and no space before it. Both would change these values.
        let is_open_block = first.starts_with(['|', '>']) && end == self.text.len();
        let escapes_space = spelling.ends_with('\\') && spelling != first;
        self.out.is_printed &= !is_open_block && !escapes_space && spelling != BLANK;
        for line in lines {
            let spaces = line.bytes().take(margin).take_while(|&byte| byte == b' ').count();
            self.out.is_printed &= spaces == margin || line.is_empty();
            spelling.extend(["\n", line.span(spaces..)]);
        }
        spelling
    }
}
