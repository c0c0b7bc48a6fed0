//! Tells source code, in any language, by the look of its lines.

use crate::formats::Sample;
use crate::signals::shape;
use crate::signals::source::{is_comment, is_statement, opens_file};

/// Whether the text opens as a source file does, and has some statements. Licence headers come
/// first, and doc strings may be most of what follows.
pub fn opens_as_source(sample: &Sample) -> bool {
    let first = sample.lines.iter().find(|line| !line.starts_with("# ") && line.trim() != "#");
    first.is_some_and(|line| opens_file(line))
        && !sample.exceeds(0.2, is_stamped)
        && statements(sample) >= 0.15
}

pub fn is_mostly_source(sample: &Sample) -> bool {
    !sample.exceeds(0.01, is_stamped) && statements(sample) >= 0.5
}

/// The share of statements among the lines that are not comments.
fn statements(sample: &Sample) -> f32 {
    sample.share(is_statement) / (1.0 - sample.share(is_comment)).max(0.05)
}

fn is_stamped(line: &str) -> bool {
    shape::is_stamped(line) && !line.ends_with(';')
}
