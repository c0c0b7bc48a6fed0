//! Finds lines and their bytes in memory that does not grow with the number of lines. A
//! [`LineIndex`](crate::text::LineIndex) is quicker, but takes eight bytes for each.

use std::ops::Range;

/// A look-up reads at most this many bytes of the text.
const BLOCK: usize = 256;

/// The line feeds before each block of a text. Every method is given that same text.
pub struct LineCounts(Vec<usize>);

fn line_feeds(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

impl LineCounts {
    pub fn new(text: &str) -> Self {
        let totals = text.as_bytes().chunks(BLOCK).scan(0, |total, block| {
            *total += line_feeds(block);
            Some(*total)
        });
        Self(std::iter::once(0).chain(totals).collect())
    }

    /// The lines that these bytes touch, counted from 0.
    pub fn lines(&self, text: &str, bytes: Range<usize>) -> Range<usize> {
        let line_of = |byte: usize| {
            let byte = byte.min(text.len());
            self.0[byte / BLOCK] + line_feeds(&text.as_bytes()[byte - byte % BLOCK..byte])
        };
        let first = line_of(bytes.start);
        first..if bytes.is_empty() { first } else { line_of(bytes.end - 1) + 1 }
    }

    /// The bytes of these lines, counted from 0.
    pub fn bytes(&self, text: &str, lines: Range<usize>) -> Range<usize> {
        let start_of = |line: usize| {
            let Some(block) = self.0.partition_point(|&before| before < line).checked_sub(1) else {
                return 0;
            };
            let rest = text.as_bytes().get(block * BLOCK..).unwrap_or_default();
            let end = memchr::memchr_iter(b'\n', rest).nth(line - self.0[block] - 1);
            end.map_or(text.len(), |end| block * BLOCK + end + 1)
        };
        start_of(lines.start)..start_of(lines.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::LineIndex;

    #[test]
    fn it_agrees_with_the_full_index() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in [1, BLOCK - 1, BLOCK, BLOCK + 1, 4 * BLOCK, 2000] {
            for one_in in [1, 3, 600] {
                let text: String =
                    (0..size).map(|_| if rng.u16(..one_in) == 0 { '\n' } else { 'a' }).collect();
                let (counts, index) = (LineCounts::new(&text), LineIndex::new(&text));
                for start in 0..size {
                    let bytes = start..rng.usize(start + 1..=size);
                    let lines = index.lines(bytes.clone());
                    assert_eq!(counts.lines(&text, bytes), lines);
                    assert_eq!(counts.bytes(&text, lines.clone()), index.bytes(lines));
                }
            }
        }
    }
}
