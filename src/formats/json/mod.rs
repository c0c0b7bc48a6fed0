//! The json format.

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

/// The source text of the value at a JSON Pointer; `None` if the JSON has no such value.
pub fn pointer<'a>(_text: &'a str, _pointer: &str) -> anyhow::Result<Option<&'a str>> {
    anyhow::bail!("the original is not JSON")
}
