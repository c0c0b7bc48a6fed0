//! What is shown of a hit on a very long line, such as minified code: the text around the match.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashSet;

use crate::select::Query;
use crate::text::{self, Slice};

/// A longer line is cut.
pub const LONGEST: usize = 300;
/// The line is searched in pieces of about this many bytes. A match is shown with the piece
/// before it and the piece after.
const PIECE: usize = 50;
const MOST_MATCHES: usize = 3;
/// So many hits are compared to find what was searched for.
const COMPARED: usize = 20;
const SHORTEST_WORD: usize = 4;

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The longest word that all of these hits have, which is likely what grep looked for.
pub fn likely_pattern<'a>(hits: impl Iterator<Item = &'a str>) -> Option<Query> {
    let words = |hit: &'a str| hit.split(|c| !in_word(c)).filter(|it| it.len() >= SHORTEST_WORD);
    let mut hits = hits.take(COMPARED).peekable();
    let mut common: HashSet<&str> = words(hits.next()?).collect();
    hits.peek()?;
    for hit in hits {
        common = words(hit).filter(|word| common.contains(word)).collect();
    }
    common.into_iter().max_by_key(|word| (word.len(), *word)).map(Query::new)
}

/// The line's opening and its best matches, or just a longer opening if nothing matches.
pub fn around_matches(line: &str, query: Option<&Query>) -> String {
    let pieces = pieces(line);
    let texts = pieces.iter().map(|piece| line.span(piece.clone()));
    let scores = query.map(|query| query.scores(texts)).unwrap_or_default();
    let best = scores.iter().copied().fold(0.0, f32::max);
    if best <= 0.0 {
        return text::clip(line, LONGEST).into_owned();
    }
    let mut matches: Vec<usize> = (0..pieces.len()).filter(|&at| scores[at] * 2.0 > best).collect();
    matches.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let around = |&at: &usize| {
        pieces[at.saturating_sub(1)].start..pieces.get(at + 1).unwrap_or(&pieces[at]).end
    };
    let shown = matches.iter().take(MOST_MATCHES).map(around).chain([pieces[0].clone()]);
    let (mut short, mut next) = (String::new(), 0);
    for span in text::merged(shown) {
        if next < span.start {
            let _ = write!(short, "…[+{} chars]…", line.span(next..span.start).chars().count());
        }
        short += line.span(span.clone());
        next = span.end;
    }
    short + &text::clip(line.span(next..), 0)
}

/// Pieces that cover the line, and that end between words where they can.
fn pieces(line: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < line.len() {
        let least = line.floor_char_boundary(start + PIECE);
        let end = least + line.span(least..least + PIECE).find(|c| !in_word(c)).unwrap_or(0);
        pieces.push(start..end);
        start = end;
    }
    pieces
}
