//! One format inside another: text that JSON carries in its strings.

use crate::formats::{Parsed, json};

pub fn json(text: &str) -> Parsed<'_> {
    json::parse(text)
}
