//! The lossless form of hits: each file's path once, above its lines.

use std::borrow::Cow;

use super::hits::{Found, Line};
use super::path;
use crate::Format;
use crate::formats::Lossless;
use crate::formats::lines::{self, Restored};
use crate::text::Slice;

pub const LEGEND: &str = "hits by file";
/// A directory gets a line of its own if that spares this share of its files' text. Below it,
/// whole paths are worth more to the reader, who may be far from that line.
const DIRECTORY_PAYS: f32 = 0.08;

pub fn write(read: &[Line]) -> Lossless {
    let found: Vec<&Found> = read.iter().filter_map(Line::found).collect();
    let root = path::root(found.iter().map(|found| path::directory(found.path)));
    // Indents show how neighbouring lines nest, and tell little about a line on its own.
    let neighbours = found.windows(2).filter(|pair| pair[1].follows(pair[0])).count();
    let cuts_indents = found.iter().all(|found| found.is_hit && !found.number.is_empty())
        && neighbours * 4 < found.len()
        && found.iter().any(|found| found.text.starts_with("  "));
    let mut nesting = nested_files(&found, root).into_iter();
    let (mut body, mut file, mut directory, mut nests) = (String::new(), None, None, false);
    for (at, line) in read.iter().enumerate() {
        let found = match line {
            Line::Found(found) => found,
            Line::Other(line) => {
                lines::push_aside(&mut body, line);
                continue;
            }
            Line::Break | Line::Heading => {
                body += "--\n";
                continue;
            }
        };
        if file.replace(found.path) != Some(found.path) {
            let mut name = found.path.span(root.len()..);
            if nesting.next() == Some(true) {
                let parent;
                (parent, name) = path::split(name);
                if directory.replace(parent) != Some(parent) {
                    body.extend([&heading(parent), "\n"]);
                }
                body.push(' ');
                nests = true;
            } else {
                directory = None;
            }
            body += &heading(name);
            let next = read[at + 1..].iter().find_map(Line::found);
            let is_alone = found.is_hit && next.is_none_or(|next| next.path != found.path);
            body += match (is_alone, found.number) {
                (true, "") => "",
                (true, _) => ":",
                (false, _) => "\n",
            };
        }
        let text = found.text.trim_start();
        match (found.number, found.mark(), found.text) {
            ("", "-", "-") => body += "-- ",
            (number, mark, whole) if cuts_indents && text.len() < whole.len() => {
                body.extend([number, mark, " ", text]);
            }
            (number, mark, whole) => body.extend([number, mark, whole]),
        }
        body.push('\n');
    }
    let legend = format!(
        "{} {LEGEND}{}{}{}",
        found.iter().filter(|found| found.is_hit).count(),
        if nests { ", indented files in the directory/ above" } else { "" },
        if cuts_indents { ", code indents cut" } else { "" },
        path::root_legend(root),
    );
    Lossless { form: Format::Search, legend, body }
}

/// For each file in turn, whether it goes under a line for its directory.
fn nested_files(found: &[&Found], root: &str) -> Vec<bool> {
    let together = |a: &&Found, b: &&Found| path::directory(a.path) == path::directory(b.path);
    let nest = |run: &[&Found]| {
        let files = run.chunk_by(|a, b| a.path == b.path).count();
        let spared = (files - 1) * (path::directory(run[0].path).len() - root.len());
        let size: usize = run.iter().map(|found| found.text.trim_start().len() + 1).sum();
        std::iter::repeat_n(spared as f32 >= DIRECTORY_PAYS * size as f32, files)
    };
    found.chunk_by(together).flat_map(nest).collect()
}

fn heading(name: &str) -> Cow<'_, str> {
    let misleads = Found::read("", name).is_some()
        || name.starts_with(' ')
        || name.contains(':')
        || name.bytes().all(|byte| byte.is_ascii_digit());
    lines::quoted_if(misleads, name)
}

pub fn expand(root: &str, body: &str, restored: &mut Restored) -> Option<()> {
    let (mut directory, mut file) = (Cow::Borrowed(""), None);
    for line in body.lines() {
        if let Some(aside) = lines::read_aside(line).or((line == "--").then_some(line)) {
            restored.line(&[aside])?;
        } else if let Some(found) = Found::read("", line) {
            let before_number = if found.number.is_empty() { "" } else { found.mark() };
            restored.line(&[root, file.as_deref()?, before_number, line])?;
            restored.entries += usize::from(found.is_hit);
        } else {
            let (parent, mut rest) =
                line.strip_prefix(' ').map_or(("", line), |rest| (&*directory, rest));
            let name = lines::take_value(&mut rest, |c| c == ':')?;
            let whole = format!("{parent}{name}");
            if whole.len() > path::LONGEST {
                return None;
            } else if !rest.is_empty() {
                restored.line(&[root, &whole, rest])?;
                restored.entries += 1;
            } else if name.ends_with(path::SEPARATORS) {
                directory = name;
            }
            file = Some(whole);
        }
    }
    Some(())
}
