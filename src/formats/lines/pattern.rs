//! What neighbouring lines share, written once as a pattern with a hole wherever they differ.

use std::fmt::Write;
use std::ops::Range;

use super::Restored;
use crate::text::Slice;

const TIMES: &str = "× ";
/// Opens a line that stands for itself, whatever it looks like.
pub const ONCE: &str = "1× ";
const HOLE: char = '…';
/// With more holes, a reader loses track of which value fills which.
const MOST_HOLES: usize = 6;
/// Shared text of fewer tokens is left in the rows, unless it opens the line.
const SHORTEST_SHARED: usize = 3;
/// Token estimates are summed in these fractions of a token.
const PARTS: usize = 6;

/// A line cut where a pattern may cut it: around names, gaps and marks, and never inside a name,
/// a number, a date or a time.
#[derive(Default)]
pub struct Pieces<'a> {
    line: &'a str,
    /// Where each piece starts, and then where the line ends.
    bounds: Vec<Bound>,
}

#[derive(Clone, Copy, Default)]
struct Bound {
    offset: usize,
    /// About how many [`PARTS`] of a token come before it.
    weight: usize,
}

impl<'a> Pieces<'a> {
    /// Cuts another line, in the memory of the last.
    pub fn cut(&mut self, line: &'a str) {
        self.line = line;
        self.bounds.clear();
        let (bytes, mut bound) = (line.as_bytes(), Bound::default());
        let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let in_name = |at: usize| match bytes[at] {
            b':' | b',' => at > 0 && is_digit(at - 1) && is_digit(at + 1),
            b'_' | b'-' | b'.' | b'+' | b'@' | b'%' | b'~' | b'$' => true,
            byte => byte.is_ascii_alphanumeric() || !byte.is_ascii(),
        };
        while let Some(&first) = bytes.get(bound.offset) {
            self.bounds.push(bound);
            let rest = bound.offset..bytes.len();
            let (length, weight) = if in_name(bound.offset) {
                let name = rest.take_while(|&at| in_name(at));
                let weight = |at: usize| if bytes[at].is_ascii_alphabetic() { 1 } else { 3 };
                let (length, sum) = name.fold((0, 0), |(n, sum), at| (n + 1, sum + weight(at)));
                (length, sum.max(PARTS))
            } else {
                let length = rest.take_while(|&at| bytes[at] == first).count();
                // One space is part of the next word's token, and a mark often is.
                (length, if first == b' ' && length == 1 { 0 } else { PARTS * 2 / 3 })
            };
            bound = Bound { offset: bound.offset + length, weight: bound.weight + weight };
        }
        self.bounds.push(bound);
    }

    fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    fn text(&self, pieces: Range<usize>) -> &'a str {
        self.line.span(self.bounds[pieces.start].offset..self.bounds[pieces.end].offset)
    }

    fn piece(&self, at: usize) -> &'a str {
        self.text(at..at + 1)
    }

    fn tokens(&self, pieces: Range<usize>) -> usize {
        (self.bounds[pieces.end].weight - self.bounds[pieces.start].weight) / PARTS
    }
}

/// The pieces that some lines have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Shared {
    /// A bit for each of the first pieces. None is set after a hole that may hold a space, since
    /// spaces part the values of a row.
    front: u128,
    /// How many pieces the lines end with alike.
    back: usize,
    /// The number of pieces in the shortest line.
    shortest: usize,
    is_whole: bool,
}

pub struct Worth {
    /// About how many tokens each line after the first is spared.
    pub saving: usize,
    pub holes: usize,
}

/// Where a pattern's text lies in each of its lines.
struct Layout {
    /// The pieces that come before each hole.
    before_holes: [Range<usize>; MOST_HOLES],
    holes: usize,
    /// The number of pieces after the last hole.
    back: usize,
}

impl Shared {
    pub fn between(a: &Pieces, b: &Pieces) -> Self {
        let shortest = a.len().min(b.len());
        // A pattern has no way to show a hole's sign as text.
        let has_sign = a.line.contains(HOLE);
        let same = |a: &str, b: &str| a == b && !(has_sign && a.contains(HOLE));
        let mut front = 0;
        for at in 0..shortest.min(u128::BITS as usize) {
            let pair = [a.piece(at), b.piece(at)];
            if same(pair[0], pair[1]) {
                front |= 1 << at;
            } else if pair.iter().any(|piece| piece.starts_with([' ', '\t'])) {
                break;
            }
        }
        let ends_alike = |&n: &usize| same(a.piece(a.len() - n), b.piece(b.len() - n));
        let back = (1..=shortest).take_while(ends_alike).count();
        Self { front, back, shortest, is_whole: a.line == b.line && !has_sign }
    }

    /// What the lines of both have in common, where they share a line.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            front: self.front & other.front,
            back: self.back.min(other.back),
            shortest: self.shortest.min(other.shortest),
            is_whole: self.is_whole && other.is_whole,
        }
    }

    /// Whether the lines are all the same.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// What the pattern of lines such as this one is worth.
    pub fn worth(&self, line: &Pieces) -> Worth {
        if self.is_whole {
            return Worth { saving: line.tokens(0..line.len()) + 1, holes: 0 };
        }
        let Layout { before_holes, holes, back } = self.layout(line);
        let front: usize = before_holes.into_iter().take(holes).map(|at| line.tokens(at)).sum();
        let shared = front + line.tokens(line.len() - back..line.len());
        // A space goes before each value.
        Worth { saving: shared.saturating_sub(holes), holes }
    }

    fn layout(&self, line: &Pieces) -> Layout {
        let head = self.front.trailing_ones() as usize;
        let is_long = |pieces| line.tokens(pieces) >= SHORTEST_SHARED;
        let back = self.back.min(self.shortest - head);
        let back = if is_long(line.len() - back..line.len()) { back } else { 0 };
        let mut layout = Layout { before_holes: Default::default(), holes: 1, back };
        layout.before_holes[0] = 0..head;
        let (mut end, mut found) = (head, 1);
        let from = |at: usize| self.front.checked_shr(at as u32).unwrap_or(0);
        while from(end) != 0 && found < MOST_HOLES {
            let start = end + from(end).trailing_zeros() as usize;
            end = (start + from(start).trailing_ones() as usize).min(self.shortest - back);
            if start >= end {
                break;
            }
            // Short text stays in the rows, unless it has a space and long text follows.
            if is_long(start..end) || line.text(start..end).contains([' ', '\t']) {
                layout.before_holes[found] = start..end;
                found += 1;
            }
            if is_long(start..end) {
                layout.holes = found;
            }
        }
        layout
    }
}

/// The pattern of lines that share this much, and their rows.
pub fn write(shared: &Shared, lines: &[impl AsRef<str>]) -> String {
    let mut short = String::new();
    let _ = write!(short, "{}{TIMES}", lines.len());
    let mut pieces = Pieces::default();
    pieces.cut(lines[0].as_ref());
    if shared.is_whole {
        return short + pieces.line + "\n";
    }
    let Layout { before_holes, holes, back } = shared.layout(&pieces);
    let before_holes = &before_holes[..holes];
    for text in before_holes {
        short += pieces.text(text.clone());
        short.push(HOLE);
    }
    short.extend([pieces.text(pieces.len() - back..pieces.len()), "\n"]);
    for line in lines {
        pieces.cut(line.as_ref());
        let ends = before_holes.iter().skip(1).map(|next| next.start).chain([pieces.len() - back]);
        for (before, end) in before_holes.iter().zip(ends) {
            short.extend([" ", pieces.text(before.end..end)]);
        }
        short.push('\n');
    }
    short
}

/// The line that gives a pattern.
pub struct Heading<'a> {
    count: usize,
    pattern: &'a str,
}

pub fn read_heading(line: &str) -> Option<Heading<'_>> {
    let (count, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    Some(Heading { pattern: rest.strip_prefix(TIMES)?, count: count.parse().ok()? })
}

impl Heading<'_> {
    pub fn expand<'r>(
        &self,
        rows: &mut impl Iterator<Item = &'r str>,
        restored: &mut Restored,
    ) -> Option<()> {
        let texts: Vec<&str> = self.pattern.split(HOLE).collect();
        if self.count == 1 || texts.len() == 1 {
            return (0..self.count).try_for_each(|_| restored.line(&[self.pattern]));
        }
        let mut parts = Vec::new();
        for _ in 0..self.count {
            let mut values = rows.next()?.strip_prefix(' ')?.splitn(texts.len() - 1, ' ');
            parts.clear();
            parts.push(texts[0]);
            for text in &texts[1..] {
                parts.extend([values.next()?, text]);
            }
            restored.line(&parts)?;
        }
        Some(())
    }
}
