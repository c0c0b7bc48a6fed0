//! What is shown of a hit on a very long line, such as minified code: the text around the match.

use std::fmt::Write;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::select::Query;
use crate::text::{self, Slice};

/// A longer line is cut.
pub const LONGEST: usize = 300;
/// The line is searched in pieces of about this many bytes. A match is shown with the piece
/// before it and the piece after.
const PIECE: usize = 50;
const MOST_MATCHES: usize = 3;
/// So many hits are compared to find what was searched for.
const COMPARED: usize = 60;
const MOST_WORDS: usize = 5;
/// Minified code has more bytes than this to a space, where a paragraph has about six.
const BYTES_PER_SPACE: usize = 20;
const SHORTEST_WORD: usize = 4;

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The few words of which every hit has one, which are likely what grep looked for. A word counts
/// by its length and the hits that it explains.
pub fn likely_pattern<'a>(hits: impl Iterator<Item = &'a str> + Clone) -> Option<Query> {
    let words = |hit: &'a str| -> HashSet<&str> {
        hit.split(|c| !in_word(c)).filter(|it| it.len() >= SHORTEST_WORD).collect()
    };
    // Long lines have many words in common by chance.
    let has_short = hits.clone().filter(|hit| hit.len() <= LONGEST).nth(1).is_some();
    let compared = hits.filter(|hit| !has_short || hit.len() <= LONGEST).take(COMPARED);
    let mut unexplained: Vec<HashSet<&str>> = compared.map(words).collect();
    let mut pattern = Vec::new();
    while pattern.len() < MOST_WORDS {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        unexplained.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
        let shared = counts.into_iter().filter(|&(_, count)| count > 1);
        let best = shared.max_by_key(|&(word, count)| (count * word.len(), word));
        let Some((word, _)) = best else { break };
        unexplained.retain(|words| !words.contains(word));
        pattern.push(word);
    }
    (!pattern.is_empty()).then(|| Query::new(&pattern.join(" ")))
}

/// Whether a program wrote the line, as a record of JSON or as minified code. A paragraph has a
/// space in every few bytes, or in Chinese and Japanese little ASCII.
pub fn is_machine_made(line: &str) -> bool {
    let count = |test: fn(&u8) -> bool| line.bytes().filter(test).count();
    line.span(..PIECE).contains("{\"")
        || count(|&byte| byte == b' ') * BYTES_PER_SPACE < line.len()
            && count(u8::is_ascii) * 10 > line.len() * 9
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

/// Whether some of the line may have been left out, so that two such lines only look alike.
pub fn is_cut(line: &str) -> bool {
    line.contains("…[+")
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
