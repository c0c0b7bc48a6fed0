//! Stack frames, as the common runtimes print them.

use crate::rules::{self, Mark, Subject};

/// Whether the frame is a runtime's or a dependency's. A test never is, wherever it is installed.
pub fn is_library(frame: &str) -> bool {
    let marks = rules::of(Subject::Frame, frame).marks;
    marks.has(Mark::Library) && !marks.has(Mark::Test)
}

/// Python prints its frames outermost first, each above its line of source.
pub fn is_python(line: &str) -> bool {
    line.trim_start().starts_with("File \"") && line.contains("\", line ")
}

/// Go prints a call on the line above its place.
pub fn is_call(line: &str) -> bool {
    let name = line.split_once('(').map(|(name, _)| name);
    line.trim_end().ends_with(')')
        && name.is_some_and(|name| name.contains('.') && !name.trim_start().contains([' ', ':']))
}

/// Whether the line names a stack frame.
pub fn is_frame(line: &str) -> bool {
    let body = line.trim();
    let is_indented = line.starts_with([' ', '\t']);
    let after_number =
        body.trim_start_matches('#').trim_start_matches(|c: char| c.is_ascii_digit());
    if let Some(place) = ["at ", "from ", "❯ "].iter().find_map(|word| body.strip_prefix(word)) {
        let is_named = !body.starts_with('❯') && place.ends_with([')', ']']);
        return is_indented && (is_named || has_line_number(place));
    }
    match body.as_bytes() {
        [b'F', b'i', b'l', b'e', b' ', ..] => is_python(body),
        [b'a' | b'b', b't' | b'y', b' ', b'0', b'x', ..] => true,
        [b'#', b'0'..=b'9', ..] => ["0x", "): ", "{main}", "[internal function]"]
            .iter()
            .any(|sign| after_number.contains(sign)),
        [b'0'..=b'9', ..] => {
            let symbol = after_number.strip_prefix(": ").unwrap_or_default();
            is_indented && !symbol.is_empty() && (symbol.contains("::") || !symbol.contains(' '))
        }
        _ => {
            // A place and the function that it is in, or in Go a place and an offset.
            let mut words = body.trim_start_matches("# ").split(' ');
            words.next().is_some_and(|place| {
                let next = words.next().unwrap_or_default();
                has_line_number(place)
                    && (place.ends_with(":in")
                        || place.ends_with(':') && next == "in" && words.count() <= 2
                        || is_indented && place.contains(".go:") && !place.ends_with(':'))
            })
        }
    }
}

fn has_line_number(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair[0] == b':' && pair[1].is_ascii_digit())
        || text.contains(":line ")
}
