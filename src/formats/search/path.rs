//! Telling paths from other text, and their parts.

pub use crate::signals::place::SEPARATORS;

pub const LONGEST: usize = 1024;
/// A shorter root costs less to repeat than to explain.
const SHORTEST_ROOT: usize = 12;
const ROOT_LEGEND: &str = "; every path starts with ";

/// Whether the text could be a path. One with spaces has to end like a file's name.
pub fn is_possible(text: &str) -> bool {
    let is_foreign =
        |byte: u8| matches!(byte, ..b' ' | b':' | b'"' | b'<' | b'>' | b'|' | b'*' | b';' | b'`');
    (1..=LONGEST).contains(&text.len())
        && !text.bytes().skip(drive(text)).any(is_foreign)
        && (!text.contains(' ') || has_extension(text) && !text.starts_with(' '))
}

/// Whether the text is hardly anything but a path: not a word, a date or a sentence.
pub fn is_evident(text: &str) -> bool {
    let (directory, name) = split(text);
    let is_nested = !directory.is_empty() && name.contains(char::is_alphabetic);
    let is_dated = || name.starts_with(|c: char| c.is_ascii_digit());
    // A space in the first part is more likely a log's prefix than a directory's name.
    is_possible(text)
        && text.split(SEPARATORS).next().is_some_and(|first| !first.contains([' ', '(', '=']))
        && (has_extension(text) || is_nested && !is_dated())
}

fn has_extension(text: &str) -> bool {
    let length = text.bytes().rev().take_while(u8::is_ascii_alphanumeric).count();
    let (stem, extension) = text.split_at(text.len() - length);
    stem.ends_with('.') && length <= 10 && extension.starts_with(char::is_alphabetic)
}

/// The length of an opening `C:\`, whose colon ends no path.
pub fn drive(text: &str) -> usize {
    match text.as_bytes() {
        [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic() => 3,
        _ => 0,
    }
}

/// The directory, with its closing separator, and the name in it.
pub fn split(path: &str) -> (&str, &str) {
    let inner = path.strip_suffix(SEPARATORS).unwrap_or(path);
    path.split_at(inner.rfind(SEPARATORS).map_or(0, |at| at + 1))
}

/// The directory that holds the path, with its closing separator.
pub fn directory(path: &str) -> &str {
    let (directory, _) = split(path);
    directory
}

/// The directory that holds all of these, if it is worth saying once.
pub fn root<'a>(mut directories: impl Iterator<Item = &'a str>) -> &'a str {
    let first = directories.next().unwrap_or_default();
    let (mut root, mut differ) = (first, false);
    for directory in directories {
        differ |= directory != first;
        while !directory.starts_with(root) {
            root = self::directory(root);
        }
    }
    if differ && root.len() >= SHORTEST_ROOT { root } else { "" }
}

/// The end of a legend, which names the root.
pub fn root_legend(root: &str) -> String {
    if root.is_empty() { String::new() } else { format!("{ROOT_LEGEND}{root}") }
}

pub fn root_in(legend: &str) -> &str {
    legend.split_once(ROOT_LEGEND).map_or("", |(_, root)| root)
}
