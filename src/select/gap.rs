//! The line that stands where lines were left out.

use std::fmt::Write;
use std::ops::Range;

/// Prints the gaps of a text that comes after `lines_before` lines of the input.
#[derive(Clone, Copy, Default)]
pub struct Gaps {
    pub lines_before: usize,
}

impl Gaps {
    /// About what a gap with no label costs, in tokens.
    pub const COST: usize = 9;

    /// Marks these lines, counted from 0. The label may be empty, and must be true of them all.
    pub fn write(self, body: &mut String, lines: Range<usize>, label: &str) {
        let (first, last) = (self.lines_before + lines.start + 1, self.lines_before + lines.end);
        let colon = if label.is_empty() { "" } else { ": " };
        let _ = match lines.len() {
            0 => Ok(()),
            1 => writeln!(body, "[… line {last}{colon}{label}]"),
            _ => writeln!(body, "[… lines {first}-{last}{colon}{label}]"),
        };
    }
}
