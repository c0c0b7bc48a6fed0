//! Offers YAML as its own lines, each under the keys that lead to it.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::judge::records::Grain;
use crate::judge::{Kinds, Standing};
use crate::select::{Excerpt, Focus, Merit, Need, Unit};
use crate::signals::{rarity, severity};

/// The share of a match's relevance that goes to the lines inside it.
const INHERITED: f32 = 0.7;
/// An odd value brings this many of the lines on each side that are in its mapping, one of which
/// most likely names it.
const NEIGHBOURS: usize = 2;
/// Values are compared for this many paths, which bounds the memory.
const MOST_PATHS: usize = 10_000;

struct Line<'a> {
    bytes: Range<usize>,
    content: &'a str,
    column: usize,
    /// The lines that it is inside.
    depth: usize,
    /// A hash of the keys that lead to it, its own included.
    path: u64,
    /// Empty where the line only opens something.
    value: &'a str,
}

/// The lines that are not blank. A border is outside every line of the document after it.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    struct Open {
        column: usize,
        path: u64,
    }
    let (mut open, mut start) = (Vec::<Open>::new(), 0);
    text.split_inclusive('\n').filter_map(move |line| {
        let bytes = start..start + line.len();
        start = bytes.end;
        let content = Some(line.trim_ascii()).filter(|content| !content.is_empty())?;
        let indent = line.len() - line.trim_ascii_start().len();
        // A dash may stand right under its key, and is inside it all the same.
        let column =
            if is_border(line) { 0 } else { 1 + indent + usize::from(item(content).is_some()) };
        let depth = open.partition_point(|outer| outer.column < column);
        let outer = open[..depth].last().filter(|outer| outer.column > 0).map(|outer| outer.path);
        let inside = item(content).unwrap_or(content);
        let (key, value) = entry(inside).unwrap_or(("", inside));
        let path = FixedState::default().hash_one((outer, key));
        if !is_vacant(content) {
            open.truncate(depth);
            open.push(Open { column, path });
        }
        Some(Line { bytes, content, column, depth, path, value })
    })
}

/// Whether the line starts or ends a document.
pub fn is_border(line: &str) -> bool {
    let rest = line.strip_prefix("---").or_else(|| line.strip_prefix("..."));
    rest.is_some_and(is_vacant)
}

/// Whether the text is blank, or only a comment.
fn is_vacant(text: &str) -> bool {
    matches!(text.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

/// What follows the dash of a sequence's item.
fn item(content: &str) -> Option<&str> {
    let rest = content.strip_prefix('-')?;
    (rest.is_empty() || rest.starts_with(' ')).then(|| rest.trim_start_matches(' '))
}

/// The key and the value of a line that looks like a mapping's entry.
fn entry(content: &str) -> Option<(&str, &str)> {
    let (key, value) =
        content.split_once(": ").or_else(|| Some((content.strip_suffix(':')?, "")))?;
    let is_key = match key.chars().next()? {
        quote @ ('"' | '\'') => key.ends_with(quote),
        first => !"[{#".contains(first),
    };
    is_key.then(|| (key, value.trim_start_matches(' ')))
}

/// The values at one path, as far as it takes to tell whether nearly all are the same.
#[derive(Default)]
struct Values<'a> {
    counts: Vec<Count<'a>>,
    total: usize,
}

struct Count<'a> {
    value: &'a str,
    times: usize,
}

impl<'a> Values<'a> {
    const COUNTED: usize = 8;

    fn add(&mut self, value: &'a str) {
        self.total += 1;
        match self.counts.iter().position(|known| known.value == value) {
            Some(at) => self.counts[at].times += 1,
            None if self.counts.len() < Self::COUNTED => {
                self.counts.push(Count { value, times: 1 })
            }
            None => {}
        }
    }

    fn is_odd(&self, value: &str) -> bool {
        let commonest = self.counts.iter().map(|known| known.times).max().unwrap_or(0);
        let own = self.counts.iter().find(|known| known.value == value);
        own.is_some_and(|own| rarity::is_exception(own.times, commonest, self.total))
    }
}

/// One line, or in a large text several that follow each other under one key.
struct Piece {
    bytes: Range<usize>,
    column: usize,
    unit: Unit,
}

pub fn draft<'a>(text: &'a str, focus: &Focus, lines_before: usize) -> Excerpt<'a> {
    let mut pieces = pieces(text, focus);
    lift_neighbours(&mut pieces);
    let mut excerpt = Excerpt::new(text).after(lines_before);
    for piece in pieces {
        excerpt.push(piece.bytes, piece.unit);
    }
    excerpt.focus(focus);
    let units = excerpt.units_mut();
    for at in 0..units.len() {
        let above = units[at].parent.map_or(0.0, |parent| units[parent].relevance);
        units[at].relevance = units[at].relevance.max(INHERITED * above);
    }
    excerpt
}

/// Lets each odd or failing value bring its [`NEIGHBOURS`].
fn lift_neighbours(pieces: &mut [Piece]) {
    for at in 0..pieces.len() {
        let Piece { column, unit, .. } = pieces[at];
        if unit.merit < Merit::Odd {
            continue;
        }
        let near = at.saturating_sub(NEIGHBOURS)..pieces.len().min(at + NEIGHBOURS + 1);
        let is_sibling = |it: &&mut Piece| it.column == column && it.unit.parent == unit.parent;
        for other in pieces[near].iter_mut().filter(is_sibling) {
            (other.unit.need, other.unit.merit) = (unit.need, other.unit.merit.max(Merit::Outline));
        }
    }
}

fn pieces(text: &str, focus: &Focus) -> Vec<Piece> {
    let mut paths: HashMap<u64, Values> = HashMap::default();
    for line in lines(text).filter(|line| !is_vacant(line.value) && line.column > 0) {
        if paths.len() < MOST_PATHS || paths.contains_key(&line.path) {
            paths.entry(line.path).or_default().add(line.value);
        }
    }
    let (grain, mut kinds) = (Grain::new(text, focus), Kinds::default());
    let mut pieces: Vec<Piece> = Vec::new();
    // The piece of each line that the next may be inside.
    let mut open: Vec<usize> = Vec::new();
    for Line { bytes, content, column, depth, path, value } in lines(text) {
        let unit = if is_vacant(content) {
            // Settings come before the comments about them.
            Unit::new(Need::Spare, Merit::Noise)
        } else {
            let is_odd = paths.get(&path).is_some_and(|values| values.is_odd(value));
            let mut standing = Standing { severity: severity::of(value), is_odd, earlier: 0 };
            if standing.merit() > Merit::Routine {
                standing.earlier = kinds.add(path);
            }
            standing.unit(if standing.merit() >= Merit::Odd { Need::Wanted } else { Need::Spare })
        };
        // A joined line must need no key that the piece does not bring.
        let joins = |last: &&mut Piece| {
            unit.need.max(last.unit.need) == Need::Spare
                && column >= last.column
                && grain.joins(last.bytes.start..bytes.end)
        };
        match pieces.last_mut().filter(joins) {
            Some(last) => last.bytes.end = bytes.end,
            None => {
                let unit = unit.ranked(-(depth as f32)).under(open[..depth].last().copied());
                pieces.push(Piece { bytes, column, unit });
            }
        }
        if !is_vacant(content) {
            open.truncate(depth);
            open.push(pieces.len() - 1);
        }
    }
    pieces
}
