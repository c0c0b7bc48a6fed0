//! Cuts a page into pieces that the parser reads in bounded memory and linear time. Its tree takes
//! about 25 times the size of the markup, and it compares each attribute of a tag with all others.

use super::tags::{self, Open, Tag};
use crate::text::Slice;

/// A piece ends at the first good place after this many bytes, and at any tag after twice as many.
const PIECE: usize = 512 << 10;
const MOST_ATTRIBUTES: usize = 100;
const BLOCK_STARTS: [&str; 11] =
    ["p", "div", "section", "article", "table", "ul", "li", "dt", "h1", "h2", "h3"];

/// Each piece, with the elements that were open at its start opened again.
pub fn of(html: &str) -> impl Iterator<Item = String> {
    let mut tags = tags::of(html).peekable();
    let (mut open, mut copied) = (Open::default(), 0);
    std::iter::from_fn(move || {
        let start = Some(copied).filter(|&start| start < html.len())?;
        let mut piece: String =
            open.names.iter().flat_map(|name| ["<", reopened(name), ">"]).collect();
        while let Some(tag) = tags.next_if(|tag| !ends_piece(tag, tag.start - start, &open)) {
            open.pass(&tag);
            if let Some(excess) = tag.attribute_starts().nth(MOST_ATTRIBUTES) {
                piece.extend([html.span(copied..tag.start + excess), ">"]);
                copied = tag.start + tag.markup.len();
            }
        }
        let end = tags.peek().map_or(html.len(), |tag| tag.start);
        Some(piece + html.span(std::mem::replace(&mut copied, end)..end))
    })
}

/// The element that stands for an open one in the next piece. A list would be numbered from 1
/// again, and navigation that was never closed would hide the rest of the page.
fn reopened(name: &str) -> &str {
    match name {
        _ if tags::is_among(name, &["ol"]) => "ul",
        _ if tags::is_among(name, &["nav"]) => "div",
        _ => name,
    }
}

fn ends_piece(tag: &Tag, size: usize, open: &Open) -> bool {
    if size < PIECE || tag.is_end {
        return false;
    }
    let is_in = |names: &[&str]| open.names.iter().any(|name| tags::is_among(name, names));
    let starts: &[&str] = if is_in(&["table"]) { &["tr"] } else { &BLOCK_STARTS };
    size >= 2 * PIECE || tag.is_among(starts) && !is_in(&["ol", "pre", "nav"])
}
