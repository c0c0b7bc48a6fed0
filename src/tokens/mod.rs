//! Token counts in `o200k_base`, from tables built at compile time.

mod layout;
mod merge;
mod meter;
mod pieces;

use crate::text::Slice;
use merge::Merger;
pub use meter::Meter;

/// Texts up to this many bytes are counted exactly, and longer ones sampled.
pub const EXACT_LIMIT: usize = 8_000_000;

/// A sample is `SAMPLE` bytes out of every `STRIDE`, which is prime so as not to beat with
/// records of a fixed size.
const SAMPLE: usize = 1024;
const STRIDE: usize = 131_071;

/// The exact number of tokens.
pub fn count(text: &str) -> usize {
    Merger::lend(|merger| {
        let (mut count, mut at) = (0, 0);
        while at < text.len() {
            let end = pieces::end(text, at);
            count += merger.count(&text.as_bytes()[at..], end - at);
            at = end;
        }
        count
    })
}

/// The number of tokens: exact up to [`EXACT_LIMIT`], and sampled past it.
pub fn measure(text: &str) -> usize {
    if text.len() <= EXACT_LIMIT { count(text) } else { estimate(text) }
}

/// The number of tokens, scaled up from evenly spread samples.
pub fn estimate(text: &str) -> usize {
    let (mut bytes, mut tokens) = (0, 0);
    for start in (0..text.len()).step_by(STRIDE) {
        let sample = text.span(start..start + SAMPLE);
        bytes += sample.len();
        tokens += count(sample);
    }
    (tokens as f64 * text.len() as f64 / bytes.max(1) as f64).round() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(text: &str) -> usize {
        tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
    }

    #[test]
    fn counts_agree_with_tiktoken_on_mixed_text() {
        let parts = [
            " ",
            "  ",
            "\n",
            "\r\n",
            "\t",
            "\u{a0}",
            "\u{3000}",
            "/",
            "'",
            "'s",
            "'LL",
            "'ſ",
            "A",
            "HTTP",
            "the",
            "Request",
            "0",
            "1234",
            "٣",
            "½",
            "é",
            "\u{301}",
            "ǅ",
            "ʰ",
            "中文",
            "오류",
            "ไทย",
            "🙂",
            "{\"",
            "\":",
            "==",
            "-",
            "_",
            ".",
            "\u{1b}[",
            "\0",
            "<|endoftext|>",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String =
                (0..rng.usize(..12)).map(|_| parts[rng.usize(..parts.len())]).collect();
            assert_eq!(count(&text), reference(&text), "{text:?}");
        }
    }

    #[test]
    fn counts_agree_with_tiktoken_on_every_short_number() {
        for number in (0..1000).flat_map(|n| [format!("{n:02}"), format!("{n:03}")]) {
            assert_eq!(count(&number), reference(&number), "{number}");
        }
    }

    #[test]
    fn counts_agree_with_tiktoken_on_long_pieces() {
        let mut rng = fastrand::Rng::with_seed(2);
        for alphabet in
            [" ", "\n", "x", "-", "=", "*", "acgt", " \n", "-=+", "abcdefghijklmnop", "的一是不了"]
        {
            let alphabet: Vec<char> = alphabet.chars().collect();
            for length in [500, 769, 1000, 2777, 5003] {
                let text: String =
                    (0..length).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
                assert_eq!(count(&text), reference(&text), "{length} of {alphabet:?}");
            }
        }
    }

    #[test]
    fn an_estimate_is_within_two_percent() {
        let text: String =
            (0..40_000).map(|i| format!("GET /items/{} took {}ms\n", i * 37, i % 900)).collect();
        assert!(estimate(&text).abs_diff(count(&text)) < count(&text) / 50);
    }
}
