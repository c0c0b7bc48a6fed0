//! Lists of paths, and their lossless form: a line for each run of names in one directory.

use std::borrow::Cow;

use super::groups::{Groups, Layout};
use super::{is_list, listing, path, share};
use crate::Format;
use crate::formats::Lossless;
use crate::formats::lines::{self, Restored};
use crate::text::Slice;

pub const LEGEND: &str = "paths as directory/: names";
const PATH_SHARE: f32 = 0.9;
/// A list of bare names has nothing to say once, and may be any list of words.
const NESTED_SHARE: f32 = 0.5;

/// Paths often start like the one before. Base64 has slashes too, but never does.
const RELATED_SHARE: f32 = 0.2;

pub fn shows(lines: &[Cow<str>]) -> bool {
    let is_nested =
        |line: &str| line.contains(path::SEPARATORS) && path::is_evident(uncounted(line));
    let are_related = |pair: &&[Cow<str>]| {
        pair[0].split(path::SEPARATORS).next() == pair[1].split(path::SEPARATORS).next()
    };
    is_list(lines, PATH_SHARE, |at| is_listed(&lines[at]))
        && share(lines.iter().filter(|line| is_nested(line)).count(), lines) >= NESTED_SHARE
        && share(lines.windows(2).filter(are_related).count(), lines) >= RELATED_SHARE
}

fn is_listed(line: &str) -> bool {
    path::is_possible(uncounted(line)) && !listing::is_entry(line)
}

/// The path without the `:12` that `grep -c` adds, which is then shown as part of its name.
fn uncounted(line: &str) -> &str {
    if line.ends_with(':') {
        return line;
    }
    line.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':').unwrap_or(line)
}

/// A name as it is written among others.
pub fn word(name: &str) -> Cow<'_, str> {
    let misleads = name.contains(char::is_whitespace) || name.ends_with(':') || is_itself(name);
    lines::quoted_if(misleads, name)
}

/// Whether the word stands for the line's directory, listed without or with its closing slash.
fn is_itself(word: &str) -> bool {
    matches!(word, "." | "./")
}

/// A path as it is written.
struct Entry<'a> {
    directory: &'a str,
    /// A dot for a directory that the next path is in.
    name: Cow<'a, str>,
}

impl<'a> Entry<'a> {
    fn new(line: &'a str, next: &'a str) -> Self {
        match next.strip_prefix(line).filter(|inner| !inner.is_empty() && is_listed(next)) {
            Some(_) if line.ends_with(path::SEPARATORS) => {
                Self { directory: line, name: "./".into() }
            }
            Some(inner) if inner.starts_with(path::SEPARATORS) => {
                Self { directory: next.span(..=line.len()), name: ".".into() }
            }
            _ => {
                let (directory, name) = path::split(line);
                Self { directory, name: word(name) }
            }
        }
    }
}

pub fn write(lines: &[Cow<str>]) -> Lossless {
    let entry = |at: usize| {
        let next = lines.get(at + 1).map_or("", |next| next);
        is_listed(&lines[at]).then(|| Entry::new(&lines[at], next))
    };
    let entries: Vec<_> = (0..lines.len()).map(entry).collect();
    let root = path::root(entries.iter().flatten().map(|entry| entry.directory));
    let (mut body, mut at) = (String::new(), 0);
    for run in
        entries.chunk_by(|a, b| matches!((a, b), (Some(a), Some(b)) if a.directory == b.directory))
    {
        match run {
            [Some(Entry { name, .. })] if !is_itself(name) => {
                body.extend([&word(lines[at].span(root.len()..)), "\n"]);
            }
            [Some(Entry { directory, .. }), ..] => {
                if directory.len() > root.len() {
                    let directory = directory.span(root.len()..);
                    body.extend([
                        &lines::quoted_if(directory.contains([' ', ':']), directory),
                        ": ",
                    ]);
                }
                run.iter().flatten().for_each(|entry| body.extend([&entry.name, " "]));
                body.pop();
                body.push('\n');
            }
            _ => lines::push_aside(&mut body, &lines[at]),
        }
        at += run.len();
    }
    let dots = entries.iter().flatten().any(|entry| is_itself(&entry.name));
    let dots = if dots { ", . being the directory itself" } else { "" };
    let count = entries.iter().flatten().count();
    let legend = format!("{count} {LEGEND}{dots}{}", path::root_legend(root));
    Lossless { form: Format::Search, legend, body }
}

pub fn expand(root: &str, body: &str, restored: &mut Restored) -> Option<()> {
    for line in body.lines() {
        if let Some(aside) = lines::read_aside(line) {
            restored.line(&[aside])?;
            continue;
        }
        let mut rest = line;
        let first = lines::take_value(&mut rest, |c| c == ' ' || c == ':')?;
        let (directory, mut rest) = match rest.strip_prefix(": ") {
            Some(names) => (format!("{root}{first}"), names),
            None => (root.to_owned(), line),
        };
        while !rest.is_empty() {
            // A quoted dot is a name like any other.
            let is_quoted = rest.starts_with('"');
            match &*lines::take_value(&mut rest, |c| c == ' ')? {
                "." if !is_quoted => restored.line(&[directory.strip_suffix(path::SEPARATORS)?]),
                "./" if !is_quoted => restored.line(&[&directory]),
                name => restored.line(&[&directory, name]),
            }?;
            restored.entries += 1;
            rest = rest.trim_start_matches(' ');
        }
    }
    Some(())
}

pub fn groups<'a>(lines: &'a [Cow<str>]) -> Groups<'a> {
    let mut groups = Groups::new(lines, Layout::Paths);
    for (at, line) in lines.iter().enumerate() {
        if is_listed(line) {
            let directory = path::directory(line);
            groups.push(directory, at..at + 1, directory.len());
        } else {
            groups.push_aside(at);
        }
    }
    groups
}
