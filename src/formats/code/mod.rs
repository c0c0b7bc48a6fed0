//! The code format.

use super::{Parsed, Refusal, Sample};

pub fn recognises(_: &Sample) -> bool {
    false
}

pub fn parse(_: &str) -> Parsed<'_> {
    Err(Refusal::Mismatch)
}
