//! Changes that a program wrote and that nobody reads: lock files, generated and minified code.

use std::borrow::Cow;

use super::cursor::Stretch;
use crate::rules::{self, Label, Subject};

/// A smaller change to such a file, such as one version bump, is worth reading.
const LARGE: usize = 2000;
/// A generator signs its work within this many lines of the top.
const SIGNATURE_LINES: usize = 8;
/// Minified code has lines longer than this...
const LONG_LINE: usize = 1000;
/// ...with more than this many bytes to a space, where a paragraph has about six.
const BYTES_PER_SPACE: usize = 20;

/// Whether all the hunks of this file are bulk.
pub fn is_file(path: &str, hunks: &Stretch) -> bool {
    let is_named = rules::of(Subject::Path, path).label() == Label::Generated;
    let is_packed = hunks.lines().next().is_some_and(|first| first == "GIT binary patch");
    (is_named || is_packed || has_generator_comment(hunks)) && is_large(hunks)
}

/// Whether the first hunk shows the top of the file, with a generator's comment.
fn has_generator_comment(hunks: &Stretch) -> bool {
    let is_signature = |line: Cow<str>| {
        let is_comment = line
            .get(1..)
            .is_some_and(|line| line.trim_start().starts_with(['/', '#', '*', '<', '-', ';']));
        let line = line.to_ascii_lowercase();
        is_comment
            && (line.contains("@generated")
                || line.contains("generated") && line.contains("do not edit"))
    };
    // A change that takes the comment out hands the file over to people.
    hunks.lines().next().is_some_and(|first| first.contains(" +1,"))
        && hunks
            .lines()
            .take(SIGNATURE_LINES)
            .filter(|line| !line.starts_with('-'))
            .any(is_signature)
}

/// Whether every line that the hunk changes is minified.
pub fn is_minified(hunk: &Stretch) -> bool {
    let is_dense = |line: Cow<str>| {
        let count = |test: fn(&u8) -> bool| line.bytes().filter(test).count();
        line.len() > LONG_LINE
            && count(|&byte| byte == b' ') * BYTES_PER_SPACE < line.len()
            // Chinese and Japanese prose has no spaces either.
            && count(u8::is_ascii) * 10 > line.len() * 9
    };
    let mut changed = hunk.lines().filter(|line| line.starts_with(['+', '-'])).peekable();
    changed.peek().is_some() && changed.all(is_dense) && is_large(hunk)
}

fn is_large(stretch: &Stretch) -> bool {
    stretch.lines().map(|line| line.len() + 1).sum::<usize>() >= LARGE
}
