//! The first line of our own output: a marker when something is omitted, else a notice.

const OPENING: &str = "[headroom: ";
const NOTHING_OMITTED: &str = ", nothing omitted";

/// Output that mixes passed text with markers, as `run` prints it, is searched up to this size.
/// In a longer input a marker is more likely a quotation.
const MIXED_OUTPUT_LIMIT: usize = 64 * 1024;

/// The line that says what is omitted and how to get it back.
pub fn marker(omitted: &str, hash: &str, hint: &str) -> String {
    let space = if hint.is_empty() { "" } else { " " };
    format!("{OPENING}{omitted}; headroom retrieve {hash}{space}{hint}]\n")
}

/// The line that opens a lossless form. `form` tells `expand` how to undo it.
pub fn notice(form: &str, legend: &str) -> String {
    let separator = if legend.is_empty() { "" } else { "; " };
    format!("{OPENING}{form}{NOTHING_OMITTED}{separator}{legend}]\n")
}

/// The form's name and legend, if this line is a notice.
pub fn read_notice(line: &str) -> Option<(&str, &str)> {
    let (form, legend) = inside(line)?.split_once(NOTHING_OMITTED)?;
    Some((form, legend.strip_prefix("; ").unwrap_or(legend)))
}

/// The hash in a pasted marker or retrieve command; any other text is taken as the hash itself.
pub fn hash_in(text: &str) -> &str {
    match text.split_once("headroom retrieve ") {
        Some((_, rest)) => rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap_or(rest),
        None => text.trim(),
    }
}

/// Whether the text is already our output.
pub fn is_ours(text: &str) -> bool {
    let opens = |at: usize| text[at..].lines().next().and_then(inside).is_some();
    let mixed = text.len() <= MIXED_OUTPUT_LIMIT || text.starts_with("==> ");
    opens(0)
        || mixed
            && memchr::memmem::find_iter(text.as_bytes(), "\n[headroom: ").any(|at| opens(at + 1))
}

fn inside(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix(OPENING)?.strip_suffix(']')
}
