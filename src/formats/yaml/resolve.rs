//! What YAML means, for looking values up: keys and scalars lose their quotes, and aliases become
//! what they stand for.

use std::ops::Range;

use foldhash::HashMap;

use super::nodes::{Content, Ending, Node, Nodes, line_end, line_start};
use super::scalar::BLANK;
use crate::formats::json::{self, Tree};
use crate::text::Slice;

/// Aliases may add this many bytes of JSON in all, and later ones stay names. A few lines of them
/// can stand for gigabytes.
const ALIAS_LIMIT: usize = 4_000_000;

/// The values of a text whose documents are all collections.
pub fn tree(text: &str) -> Option<Tree<'_>> {
    let mut resolver = Resolver {
        text,
        nodes: Nodes::new(text),
        anchored: HashMap::default(),
        out: String::new(),
        places: std::iter::once(0..text.trim_ascii_end().len()).collect(),
        aliased: 0,
    };
    while let Some(node) = resolver.nodes.next() {
        match node.content {
            Content::Collection { .. } => resolver.value(&node, false)?,
            Content::Border => {}
            _ if node.bytes.is_empty() => {}
            _ => return None,
        }
    }
    if resolver.nodes.ending != Some(Ending::Complete) {
        return None;
    }
    Tree::of_yaml(text, &resolver.out, resolver.places)
}

struct Resolver<'a> {
    text: &'a str,
    nodes: Nodes<'a>,
    /// What was written for the value of each anchor.
    anchored: HashMap<usize, Range<Written>>,
    out: String,
    /// For each value in `out`, its bytes in the text.
    places: Vec<Range<usize>>,
    aliased: usize,
}

/// A point in the output.
#[derive(Clone, Copy)]
struct Written {
    bytes: usize,
    values: usize,
}

impl Resolver<'_> {
    fn written(&self) -> Written {
        Written { bytes: self.out.len(), values: self.places.len() }
    }

    /// Adds a value. Its place is whole lines, unless it is inside brackets.
    fn value(&mut self, node: &Node, is_in_flow: bool) -> Option<()> {
        if let Content::Alias(anchor) = node.content
            && self.copy(anchor)
        {
            return Some(());
        }
        let (start, mut bytes) = (self.written(), node.content_start..node.bytes.end);
        self.places.push(bytes.clone());
        // A value's lines start with its key or dash, but a block's with its first member.
        let mut on_first_line = if node.bytes.is_empty() { bytes.end } else { node.sign };
        match &node.content {
            &Content::Collection { is_mapping, is_flow } => {
                if !is_flow {
                    on_first_line = bytes.end;
                }
                bytes.end = self.members(is_mapping, is_flow)?;
            }
            Content::Scalar { meaning, is_plain } => match &**meaning {
                "" | BLANK | "Null" | "NULL" if *is_plain => self.out += "null",
                literal if *is_plain && json::is_literal(literal) => self.out += literal,
                string => self.out += &json::quote(string),
            },
            _ => self.out += &json::quote(self.text.span(bytes.clone())),
        }
        if !is_in_flow {
            let first = line_start(self.text, on_first_line);
            let lines = self.text.span(first..line_end(self.text, bytes.end));
            bytes = first..first + lines.trim_ascii_end().len();
        }
        self.places[start.values] = bytes;
        if node.anchor != 0 {
            self.anchored.insert(node.anchor, start..self.written());
        }
        Some(())
    }

    /// Adds the members of the collection that has just opened, and says where it ends.
    fn members(&mut self, is_mapping: bool, is_flow: bool) -> Option<usize> {
        self.out.push(if is_mapping { '{' } else { '[' });
        loop {
            let mut node = self.nodes.next()?;
            if matches!(node.content, Content::End) {
                self.out.push(if is_mapping { '}' } else { ']' });
                return Some(node.bytes.end);
            }
            json::separate(&mut self.out);
            if is_mapping {
                let end = self.nodes.skip_inside(&node)?;
                let key = match &node.content {
                    Content::Scalar { meaning, .. } => meaning,
                    _ => self.text.span(node.bytes.start..end),
                };
                self.out.extend([&json::quote(key), ":"]);
                node = self.nodes.next()?;
            }
            self.value(&node, is_flow)?;
        }
    }

    /// Adds what an alias stands for, with its places, and says whether that could be done.
    fn copy(&mut self, anchor: usize) -> bool {
        let Some(Range { start, end }) = self.anchored.get(&anchor).cloned() else { return false };
        self.aliased += end.bytes - start.bytes;
        if self.aliased > ALIAS_LIMIT {
            return false;
        }
        self.out.extend_from_within(start.bytes..end.bytes);
        self.places.extend_from_within(start.values..end.values);
        true
    }
}
