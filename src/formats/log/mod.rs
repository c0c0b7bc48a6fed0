//! The log format.

use super::{Parsed, Refusal, Sample};

pub fn recognises(_: &Sample) -> bool {
    false
}

pub fn parse(_: &str) -> Parsed<'_> {
    Err(Refusal::Mismatch)
}

pub fn expand(_legend: &str, _body: &str) -> Option<String> {
    None
}
pub fn is_json_lines(_: &Sample) -> bool {
    false
}
