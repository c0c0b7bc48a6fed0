//! Stack frames, as the common runtimes print them.

use crate::formats::Sample;

/// A trace has a message, and maybe the command before it; more is the output of a whole run.
const OTHER_LINES: usize = 10;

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
        [b'F', ..] => body.starts_with("File \"") && body.contains("\", line "),
        [b'#', b'0'..=b'9', ..] => after_number.contains("0x") || after_number.contains("): "),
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

/// Whether the input is one stack trace, with its causes, and nothing else.
pub fn is_lone(sample: &Sample) -> bool {
    if sample.share(is_frame) < 0.25 {
        return false;
    }
    let belongs = |line: &str| {
        line.trim().is_empty()
            || line.starts_with([' ', '\t'])
            || is_frame(line)
            || ["Caused by", "During handling", "The above exception", "goroutine ", "created by "]
                .iter()
                .any(|opening| line.starts_with(opening))
            || line.trim_end().ends_with(')')
                && line.split('(').next().is_some_and(|name| !name.contains(' '))
    };
    let others: Vec<&str> =
        sample.text.lines().filter(|line| !belongs(line)).take(OTHER_LINES + 1).collect();
    others.len() <= OTHER_LINES
        && others.iter().filter(|line| super::signs::is_stamped(line)).count() <= 1
}
