//! Finds where sentences end: by Unicode's rules, less the breaks that they see too eagerly.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// A longer stretch with no full stop is a list of lines, not a wrapped sentence.
const LONGEST_WRAPPED: usize = 1200;
/// Thai marks both clauses and sentences with a space, so a space ends a piece of this many bytes.
const THAI_SENTENCE: usize = 270;

/// Abbreviations that a capital letter often follows.
const ABBREVIATIONS: [&str; 14] =
    ["Mrs", "Prof", "Rev", "Gen", "Sra", "Fig", "Vol", "Inc", "vs", "cf", "ca", "al", "bzw", "им"];

/// The sentences of a paragraph, each with the white space after it.
pub fn of(text: &str, paragraph: Range<usize>) -> Vec<Range<usize>> {
    // Unicode ends a sentence at every line end, but most text is wrapped.
    let unwrapped = text[paragraph.clone()].replace(['\r', '\n'], " ");
    let mut sentences = Vec::new();
    let mut start = paragraph.start;
    for (at, piece) in unwrapped.split_sentence_bound_indices() {
        let end = paragraph.start + at + piece.len();
        if end == paragraph.end || is_complete(piece, &text[end..]) {
            divide(text, start..end, &mut sentences);
            start = end;
        }
    }
    sentences
}

fn is_complete(piece: &str, rest: &str) -> bool {
    // `?` and `!` end nothing inside a URL or code.
    if piece.ends_with(|c: char| c.is_ascii_graphic()) && rest.starts_with(|c: char| c.is_ascii()) {
        return false;
    }
    let Some(body) = piece.trim_end().strip_suffix('.') else {
        return !piece.trim().is_empty();
    };
    let word = body.rsplit([' ', '(', '.']).next().unwrap_or(body);
    let letters = word.chars().count();
    let is_initial = letters == 1 && word.starts_with(char::is_alphabetic);
    let is_title =
        letters == 2 && word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    let is_ordinal = (1..=2).contains(&letters) && word.bytes().all(|byte| byte.is_ascii_digit());
    !(is_initial || is_title || is_ordinal || ABBREVIATIONS.contains(&word))
}

/// Adds the sentence, in pieces if it has ends that no punctuation shows.
fn divide(text: &str, sentence: Range<usize>, sentences: &mut Vec<Range<usize>>) {
    let is_thai = |c: char| ('\u{e01}'..='\u{eff}').contains(&c);
    let mut start = sentence.start;
    for (at, space) in text[sentence.clone()].match_indices([' ', '\n']) {
        let (before, end) = (sentence.start + at, sentence.start + at + 1);
        let ends = match space {
            "\n" => sentence.len() > LONGEST_WRAPPED && !text[end..].starts_with(['\r', '\n']),
            _ => {
                end - start >= THAI_SENTENCE
                    && text[..before].ends_with(is_thai)
                    && text[end..].starts_with(is_thai)
            }
        };
        if ends && end < sentence.end {
            sentences.push(start..end);
            start = end;
        }
    }
    sentences.push(start..sentence.end);
}
