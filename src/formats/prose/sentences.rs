//! Finds where sentences end: by Unicode's rules, less the breaks that they see too eagerly.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::text::Slice;

/// A longer stretch with no full stop is a list of lines, not a wrapped sentence.
const LONGEST_WRAPPED: usize = 1200;
/// A stretch with no line end either is cut at a space after this many bytes.
const LONGEST_SENTENCE: usize = 4000;
/// Thai marks both clauses and sentences with a space, so a space ends a piece of this many bytes.
const THAI_SENTENCE: usize = 270;
/// After a full stop, the segmenter looks from each space or bracket ahead to the next letter.
/// It is shown a letter after this many, so that its time stays linear.
const LONGEST_LOOK: usize = 32;

/// Abbreviations that a capital letter often follows.
const ABBREVIATIONS: [&str; 14] =
    ["Mrs", "Prof", "Rev", "Gen", "Sra", "Fig", "Vol", "Inc", "vs", "cf", "ca", "al", "bzw", "им"];

/// The sentences of a paragraph, each with the white space after it.
pub fn of(text: &str, paragraph: Range<usize>) -> Vec<Range<usize>> {
    let unwrapped = for_segmenter(text.span(paragraph.clone()));
    let mut sentences = Vec::new();
    let mut start = paragraph.start;
    for (at, piece) in unwrapped.split_sentence_bound_indices() {
        let end = paragraph.start + at + piece.len();
        if end == paragraph.end || is_complete(piece, text.span(end..)) {
            divide(text, start..end, &mut sentences);
            start = end;
        }
    }
    sentences
}

/// The paragraph with every character at its own offset, but no line ends: Unicode ends a sentence
/// at each, and most text is wrapped.
fn for_segmenter(paragraph: &str) -> String {
    let (mut unwrapped, mut marks) = (String::with_capacity(paragraph.len()), 0);
    for c in paragraph.chars() {
        marks = if c.is_alphanumeric() { 0 } else { marks + usize::from(c != '\r') };
        if marks > LONGEST_LOOK {
            unwrapped.extend(std::iter::repeat_n('A', c.len_utf8()));
            marks = 0;
        } else {
            unwrapped.push(if matches!(c, '\r' | '\n') { ' ' } else { c });
        }
    }
    unwrapped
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
    for (at, space) in text.span(sentence.clone()).match_indices([' ', '\n']) {
        let (before, end) = (sentence.start + at, sentence.start + at + 1);
        let ends = match space {
            "\n" => sentence.len() > LONGEST_WRAPPED && !text.span(end..).starts_with(['\r', '\n']),
            _ if end - start >= LONGEST_SENTENCE => true,
            _ => {
                end - start >= THAI_SENTENCE
                    && text.span(..before).ends_with(is_thai)
                    && text.span(end..).starts_with(is_thai)
            }
        };
        if ends && end < sentence.end {
            sentences.push(start..end);
            start = end;
        }
    }
    sentences.push(start..sentence.end);
}
