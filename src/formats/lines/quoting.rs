//! Keeps values and stray lines from being read as part of a form's notation.

use std::borrow::Cow;

use crate::text::Slice;

/// The value in double quotes, as CSV writes them, if it needs them or opens like our syntax.
pub fn quoted_if(needed: bool, value: &str) -> Cow<'_, str> {
    if needed || value.starts_with(['"', '#']) {
        Cow::Owned(format!("\"{}\"", value.replace('"', "\"\"")))
    } else {
        Cow::Borrowed(value)
    }
}

/// Takes a value off the front: a quoted one, or else all up to the first character that `ends`.
pub fn take_value<'a>(rest: &mut &'a str, ends: impl Fn(char) -> bool) -> Option<Cow<'a, str>> {
    let Some(inner) = rest.strip_prefix('"') else {
        let value;
        (value, *rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        return Some(Cow::Borrowed(value));
    };
    let mut end = inner.find('"')?;
    while inner.span(end + 1..).starts_with('"') {
        end += 2 + inner.span(end + 2..).find('"')?;
    }
    *rest = inner.span(end + 1..);
    Some(Cow::Owned(inner.span(..end).replace("\"\"", "\"")))
}

/// Adds a line that is no part of the form's pattern, such as a title or a warning.
pub fn push_aside(body: &mut String, line: &str) {
    body.extend([if line.is_empty() { "#" } else { "# " }, line, "\n"]);
}

pub fn read_aside(line: &str) -> Option<&str> {
    line.strip_prefix('#').map(|line| line.strip_prefix(' ').unwrap_or(line))
}
