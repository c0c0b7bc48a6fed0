//! A line's shape: what is left when the parts that vary by nature are masked.

use super::time;
use crate::text::Slice;

/// A hash that is equal for lines that differ only in numbers, ids and spacing.
pub fn of(line: &str) -> u64 {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(0, |hash: u64, word| {
        let word = if word.bytes().any(|b| b.is_ascii_digit()) { "0" } else { word };
        extend(hash ^ 1, word)
    })
}

/// A hash of a word, digits and all.
pub fn exact(word: &str) -> u64 {
    extend(1, word)
}

fn extend(hash: u64, word: &str) -> u64 {
    word.bytes().fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Whether the line opens as a log's does, with a time of day near its start.
pub fn is_stamped(line: &str) -> bool {
    line.starts_with(|c: char| c.is_alphanumeric() || c == '[')
        && time::stamps(line.span(..60)).any(|stamp| !stamp.clock.is_empty())
}

/// Whether the word is a memory address or a long hash, which differs from run to run.
pub fn is_address(word: &str) -> bool {
    let (digits, least) = word.strip_prefix("0x").map_or((word, 12), |digits| (digits, 3));
    digits.len() >= least
        && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (least < 12 || digits.bytes().any(|byte| byte.is_ascii_alphabetic()))
}

/// Whether the word, less the punctuation around it, is made of letters as words in a sentence are.
pub fn is_plain(word: &str) -> bool {
    let word = word.trim_matches(|c: char| "[](),.:;!?".contains(c));
    let mut after_first = word.chars().skip(1);
    word.chars().all(char::is_alphabetic)
        && !word.is_empty()
        && (after_first.clone().all(char::is_uppercase) || !after_first.any(char::is_uppercase))
}

/// Whether the line is running words, in any script.
pub fn is_wordy(line: &str) -> bool {
    let line = line.trim();
    let (mut letters, mut spaces, mut foreign) = (0, 0, 0);
    for byte in line.bytes() {
        letters += usize::from(byte.is_ascii_alphabetic() || matches!(byte, b',' | b'\''));
        spaces += usize::from(byte == b' ');
        foreign += usize::from(!byte.is_ascii());
    }
    let is_spaced = spaces >= 4 && spaces * 14 > line.len() && spaces * 3 < line.len();
    let is_unspaced = foreign * 2 > line.len() && line.chars().take(8).any(char::is_alphabetic);
    (is_spaced || is_unspaced) && (letters + spaces + foreign) * 100 >= line.len() * 85
}

/// The words that survive masking, each with its offset: runs of three or more letters, and the
/// name in a run such as `worker7` or `0020Job`. Hex and random ids give none.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = run(bytes, at, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
            if start == bytes.len() {
                return None;
            }
            let letters = run(bytes, start, is_letter);
            let digits = run(bytes, letters, u8::is_ascii_digit);
            at = run(bytes, digits, u8::is_ascii_alphanumeric);
            if letters == start && is_capitalised(&bytes[digits..at]) {
                return Some((digits, text.span(digits..at)));
            }
            let least = if digits == letters { 3 } else { 4 };
            if at == digits
                && letters - start >= least
                && !bytes[start..letters].iter().all(u8::is_ascii_hexdigit)
            {
                return Some((start, text.span(start..letters)));
            }
        }
    })
}

/// The end of the bytes that pass the test.
#[inline]
fn run(bytes: &[u8], mut at: usize, test: impl Fn(&u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(&test) {
        at += 1;
    }
    at
}

fn is_capitalised(run: &[u8]) -> bool {
    matches!(run, [b'G'..=b'Z', rest @ ..] if rest.len() >= 2 && rest.iter().all(u8::is_ascii_lowercase))
}
