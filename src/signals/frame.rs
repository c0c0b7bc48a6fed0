//! Stack frames, as the common runtimes print them.

/// Paths and packages that mark a frame as a runtime's or a dependency's.
const LIBRARIES: [&str; 25] = [
    "node_modules",
    "node:",
    "(<anonymous>)",
    "site-packages",
    "dist-packages",
    "/lib/python",
    "<frozen ",
    "/rustc/",
    "/.cargo/",
    "/gems/",
    "/vendor/",
    "/go/src/",
    "/src/runtime/",
    "/src/testing/",
    "/pkg/mod/",
    "at java.",
    "at javax.",
    "at jdk.",
    "at sun.",
    "at org.junit.",
    "at org.apache.maven.",
    "at org.gradle.",
    "at org.springframework.",
    "at System.",
    "/usr/lib/",
];

pub fn is_library(frame: &str) -> bool {
    LIBRARIES.iter().any(|library| frame.contains(library))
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
    if let Some(place) = body.strip_prefix("at ").or_else(|| body.strip_prefix("from ")) {
        return is_indented && (place.ends_with([')', ']']) || has_line_number(place));
    }
    match body.as_bytes() {
        [b'F', ..] => is_python(body),
        [b'#', b'0'..=b'9', ..] => ["0x", "): ", "{main}", "[internal function]"]
            .iter()
            .any(|sign| after_number.contains(sign)),
        [b'0'..=b'9', ..] => {
            let symbol = after_number.strip_prefix(": ").unwrap_or_default();
            is_indented && !symbol.is_empty() && (symbol.contains("::") || !symbol.contains(' '))
        }
        _ => {
            line.starts_with('\t') && body.contains(".go:")
                || body.contains(".rb:") && body.contains(":in ")
        }
    }
}

fn has_line_number(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair[0] == b':' && pair[1].is_ascii_digit())
        || text.contains(":line ")
}
