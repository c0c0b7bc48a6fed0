//! Source code and lone stack traces: byte for byte, unless a budget calls for an outline.

mod signs;
mod trace;

use super::{Parsed, Sample, plain};
pub use signs::is_stamped;
pub use trace::is_frame;

pub fn recognises(sample: &Sample) -> bool {
    signs::is_source(sample) || trace::is_lone(sample)
}

pub fn parse(text: &str) -> Parsed<'_> {
    Ok(Box::new(plain::Plain(text)))
}
