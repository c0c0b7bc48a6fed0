//! Works out what translated YAML means, for looking values up: keys and scalars lose their quotes,
//! flow collections are parsed, and aliases become what they stand for.

use std::ops::Range;

use foldhash::HashMap;

use super::read::Anchor;
use super::scalar;
use crate::formats::json::{self, DEPTH_LIMIT, Json, Tree, Value};
use crate::text::Slice;

/// Aliases may add this many bytes of JSON in all, and later ones stay names. A few lines of them
/// can stand for gigabytes.
const ALIAS_LIMIT: usize = 4_000_000;

pub fn tree<'a>(text: &'a str, json: &Json, anchors: &[Anchor]) -> Option<Tree<'a>> {
    let mut resolver = Resolver {
        text,
        json,
        anchors,
        named: HashMap::default(),
        out: String::new(),
        places: std::iter::once(0..text.trim_ascii_end().len()).collect(),
        aliased: 0,
    };
    json.documents().members().for_each(|document| resolver.block(document));
    Tree::of_yaml(text, &resolver.out, resolver.places)
}

struct Resolver<'a> {
    text: &'a str,
    json: &'a Json<'a>,
    /// Those that are still to come.
    anchors: &'a [Anchor],
    named: HashMap<&'a str, Range<Written>>,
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

impl<'a> Resolver<'a> {
    fn written(&self) -> Written {
        Written { bytes: self.out.len(), values: self.places.len() }
    }

    fn block(&mut self, value: Value) {
        let anchor = self.anchors.first().filter(|anchor| anchor.value == value.id());
        self.anchors = &self.anchors[usize::from(anchor.is_some())..];
        let (start, lines) = (self.written(), self.json.input_bytes(value));
        match value.string().map(json::unescape) {
            Some(spelling) => self.spelled(&spelling, lines),
            None if value.is_container() => {
                let [open, close] = value.brackets();
                self.places.push(lines);
                self.out += open;
                for member in value.members() {
                    json::separate(&mut self.out);
                    if value.is_object() {
                        let key = json::quote(&scalar::meaning(&json::unescape(member.key())));
                        self.out.extend([&key, ":"]);
                    }
                    self.block(member);
                }
                self.out += close;
            }
            None => {
                self.places.push(lines);
                self.out += value.text();
            }
        }
        if let Some(anchor) = anchor {
            self.named.insert(&anchor.name, start..self.written());
        }
    }

    /// Adds a value that the translation carries as its spelling, which ends these lines.
    fn spelled(&mut self, spelling: &str, lines: Range<usize>) {
        let start = self.written();
        let first_line = self.text.span(lines.clone()).lines().next().unwrap_or_default();
        let opening = spelling.lines().next().unwrap_or_default();
        let before = first_line.trim_ascii_end().strip_suffix(opening);
        let mut flow = Flow { text: self.text.span(..lines.end), at: lines.start };
        flow.at += before.map_or(0, str::len);
        let is_flow = before.is_some() && spelling.starts_with(['[', '{', '*', '&', '!']);
        if is_flow && self.flow(&mut flow, 0).is_some() {
            // An alias keeps the place of what it stands for.
            if !spelling.starts_with('*') {
                self.places[start.values] = lines;
            }
            return;
        }
        self.out.truncate(start.bytes);
        self.places.truncate(start.values);
        self.places.push(lines);
        self.out += &scalar::meaning_as_json(spelling);
    }

    /// Adds the next value. At depth 0 it stands in a block, where a scalar takes all that is left.
    fn flow(&mut self, flow: &mut Flow<'a>, depth: usize) -> Option<()> {
        let (start, mut anchor) = (self.written(), None);
        while let Some(sign @ ('&' | '!')) = flow.peek() {
            let name = flow.name();
            anchor = if sign == '&' { Some(name) } else { anchor };
        }
        let (opening, from) = (flow.peek().filter(|_| depth < DEPTH_LIMIT)?, flow.at);
        if opening == '*' {
            return self.alias(flow.name());
        }
        self.places.push(from..from);
        match opening {
            '[' => self.flow_members(flow, ['[', ']'], depth)?,
            '{' => self.flow_members(flow, ['{', '}'], depth)?,
            _ if depth == 0 => self.out += &scalar::meaning_as_json(flow.rest()),
            _ => self.out += &scalar::meaning_as_json(flow.scalar()),
        }
        self.places[start.values].end = if depth == 0 { flow.text.len() } else { flow.at };
        self.named.extend(anchor.map(|name| (name, start..self.written())));
        Some(())
    }

    fn flow_members(
        &mut self,
        flow: &mut Flow<'a>,
        brackets: [char; 2],
        depth: usize,
    ) -> Option<()> {
        let [open, close] = brackets;
        flow.take(open);
        self.out.push(open);
        while !flow.take(close) {
            json::separate(&mut self.out);
            if open == '{' {
                self.out.extend([&json::quote(&scalar::meaning(flow.scalar())), ":"]);
                flow.take(':');
            }
            self.flow(flow, depth + 1)?;
            (flow.take(',') || flow.peek() == Some(close)).then_some(())?;
        }
        self.out.push(close);
        Some(())
    }

    fn alias(&mut self, name: &str) -> Option<()> {
        let Range { start, end } = self.named.get(name)?.clone();
        self.aliased += end.bytes - start.bytes;
        // An anchor inside a collection that did not parse was taken back with it.
        let copy = self.out.get(start.bytes..end.bytes).filter(|_| self.aliased <= ALIAS_LIMIT)?;
        let (copy, places) = (copy.to_owned(), self.places.get(start.values..end.values)?.to_vec());
        self.out += &copy;
        self.places.extend(places);
        Some(())
    }
}

/// A place in a value that is written in flow style.
struct Flow<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Flow<'a> {
    fn rest(&self) -> &'a str {
        self.text.span(self.at..)
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken = self.rest().span(..length);
        self.at += taken.len();
        taken
    }

    /// The next character that is neither white space nor in a comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.at = self.text.len() - self.rest().trim_ascii_start().len();
            match self.rest().chars().next()? {
                '#' => self.advance(self.rest().find('\n').unwrap_or(usize::MAX)),
                next => return Some(next),
            };
        }
    }

    fn take(&mut self, sign: char) -> bool {
        let found = self.peek() == Some(sign);
        self.at += usize::from(found);
        found
    }

    /// What follows the sign of an anchor, an alias or a tag.
    fn name(&mut self) -> &'a str {
        let ends = |c: char| c.is_ascii_whitespace() || ",[]{}".contains(c);
        self.advance(self.rest().find(ends).unwrap_or(usize::MAX)).span(1..)
    }

    /// A scalar as it is spelled.
    fn scalar(&mut self) -> &'a str {
        self.peek();
        let rest = self.rest();
        let plain = || {
            let ends = |&(at, byte): &(usize, u8)| match byte {
                b':' => rest.span(at + 1..).starts_with([' ', '\r', '\n', ',', ']', '}']),
                b'#' => rest.span(..at).ends_with([' ', '\n']),
                _ => b",[]{}".contains(&byte),
            };
            let end = rest.bytes().enumerate().find(ends).map_or(rest.len(), |(at, _)| at);
            rest.span(..end).trim_ascii_end().len()
        };
        self.advance(scalar::quoted_length(rest).unwrap_or_else(plain))
    }
}
