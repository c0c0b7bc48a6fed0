//! Keeps the draft of a large input small. A unit takes over a hundred bytes of memory, so short
//! neighbours with no claim of their own are offered as one.

use std::ops::Range;

use crate::select::{Focus, Need, Unit};
use crate::text::Slice;

/// In a text of up to this many bytes, nothing is joined.
const SMALL: usize = 256 << 10;
/// The most bytes that joined neighbours take.
const JOINED: usize = 256;
/// Nothing is joined in this many opening bytes, from which a budget is filled first...
const OPENING: usize = 32 << 10;
/// ...nor in this many stretches that match the query or `--keep` best.
const MATCHES: usize = 200;

/// Where a text is fine, with a unit for each record, and where it is coarse, with several joined.
pub struct Grain {
    /// The bytes in which nothing is joined, in order.
    fine: Vec<Range<usize>>,
}

impl Grain {
    pub fn new(text: &str, focus: &Focus) -> Self {
        let opening = 0..if text.len() <= SMALL { text.len() } else { OPENING };
        let mut fine = vec![opening];
        if text.len() > SMALL && (focus.query.is_some() || !focus.keep.is_empty()) {
            let stretches = stretches(text);
            let mut units = vec![Unit::default(); stretches.len()];
            focus.mark(&mut units, |at| text.span(stretches[at].clone()));
            let claim = |at: usize| (units[at].need == Need::Pinned, units[at].relevance);
            let mut best: Vec<usize> =
                (0..units.len()).filter(|&at| claim(at) > (false, 0.0)).collect();
            best.sort_by(|&a, &b| {
                claim(b).partial_cmp(&claim(a)).unwrap_or(std::cmp::Ordering::Equal)
            });
            fine.extend(best.into_iter().take(MATCHES).map(|at| stretches[at].clone()));
        }
        Self { fine: crate::text::merged(fine.into_iter()) }
    }

    /// Whether these bytes of the text may be offered as one unit.
    pub fn joins(&self, bytes: Range<usize>) -> bool {
        bytes.len() <= JOINED && self.is_coarse(bytes)
    }

    /// Whether these bytes lie outside the opening and the best matches.
    pub fn is_coarse(&self, bytes: Range<usize>) -> bool {
        let next = self.fine.partition_point(|fine| fine.end <= bytes.start);
        self.fine.get(next).is_none_or(|fine| fine.start >= bytes.end)
    }
}

/// The text in short stretches that end after a line, or else after a comma.
fn stretches(text: &str) -> Vec<Range<usize>> {
    let after = |start: usize| {
        let rest = text.as_bytes().get(start + JOINED..).unwrap_or_default();
        let end = memchr::memchr(b'\n', &rest[..rest.len().min(JOINED)]);
        let end = end.or_else(|| memchr::memchr2(b'\n', b',', rest));
        (start < text.len()).then(|| start..end.map_or(text.len(), |end| start + JOINED + end + 1))
    };
    std::iter::successors(after(0), |last| after(last.end)).collect()
}
