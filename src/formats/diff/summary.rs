//! The line that stands for a commit or a file.

use std::borrow::Cow;

use super::cursor::Stretch;
use super::hunk::Changes;
use super::sections::{self, File};
use crate::text::{self, Slice};

/// The commit's hash and subject.
pub fn of_commit(commit: &Stretch) -> String {
    let first = commit.lines().next().unwrap_or_default();
    let subject = field(commit, "Subject: ").or_else(|| field(commit, "    "));
    format!("commit {} {}", sections::hash(&first).unwrap_or_default(), subject.unwrap_or_default())
}

/// The file's path, what became of it, and its counts.
pub fn of_file(file: &File, path: &str) -> String {
    let field = |name| field(&file.header, name);
    let fate = if let Some(old) = field("rename from ") {
        format!(" (renamed from {})", unquoted(&old))
    } else if field("new file ").or_else(|| field("--- /dev/null")).is_some() {
        " (new)".to_owned()
    } else if field("deleted file ").or_else(|| field("+++ /dev/null")).is_some() {
        " (deleted)".to_owned()
    } else {
        field("new mode ").map_or(String::new(), |mode| format!(" (mode {mode})"))
    };
    match file.changes {
        Some(Changes { added, removed }) => format!("{path}{fate} +{added} -{removed}"),
        None => format!("{path}{fate}"),
    }
}

/// The path that a file's header names.
pub fn path(header: &Stretch) -> String {
    let without = |prefix: &str, path: &str| {
        let path = unquoted(path);
        path.strip_prefix(prefix).unwrap_or(&path).to_owned()
    };
    let side = |name, prefix| {
        let value = field(header, name)?;
        Some(without(prefix, value.split('\t').next().filter(|&path| path != "/dev/null")?))
    };
    side("rename to ", "")
        .or_else(|| side("+++ ", "b/"))
        .or_else(|| side("--- ", "a/"))
        .unwrap_or_else(|| {
            let first = header.lines().next().unwrap_or_default();
            let start = first.rfind(" \"b/").or_else(|| first.rfind(" b/"));
            without("b/", first.span(start.map_or(0, |space| space + 1)..))
        })
}

fn field(lines: &Stretch, name: &str) -> Option<String> {
    lines.lines().find_map(|line| line.strip_prefix(name).map(str::to_owned))
}

/// A path without the quotes and C escapes that git gives one with unusual bytes. Control
/// characters stay escaped, so that it is still one line.
fn unquoted(path: &str) -> Cow<'_, str> {
    let Some(inner) = path.strip_prefix('"').and_then(|path| path.strip_suffix('"')) else {
        return Cow::Borrowed(path);
    };
    let (mut bytes, mut rest) = (Vec::new(), inner.as_bytes());
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', own @ (b'\\' | b'"'), ..] => (own, 2),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8(bytes).map_or(Cow::Borrowed(path), |it| text::inert(&it).into_owned().into())
}
