//! The lossless form of hits: each file's path once, above its lines.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::hits::{Found, Line};
use super::path;
use super::repeats::{AND, Repeats};
use crate::Format;
use crate::formats::Lossless;
use crate::formats::lines::{self, Restored};
use crate::text::Slice;

pub const LEGEND: &str = "hits by file";
/// A directory gets a line of its own if that spares this share of its files' text. Below it,
/// whole paths are worth more to the reader, who may be far from that line.
const DIRECTORY_PAYS: f32 = 0.08;
/// The legend's words for hits that share a line, and for files that have the same hits.
const SHARED: &str = ", 4&9: is the same text on both lines";
const COPIES: &str = ", identical files said once";
/// Stands between the name of a file and the path of an earlier one.
const COPY_OF: &str = ": same hits as ";

pub fn write(read: &[Line]) -> Lossless {
    let found: Vec<&Found> = read.iter().filter_map(Line::found).collect();
    let root = path::root(found.iter().map(|found| path::directory(found.path)));
    // Indents show how neighbouring lines nest, and tell little about a line on its own.
    let neighbours = found.windows(2).filter(|pair| pair[1].follows(pair[0])).count();
    let are_numbered_hits = found.iter().all(|found| found.is_hit && !found.number.is_empty());
    let cuts_indents = are_numbered_hits
        && neighbours * 4 < found.len()
        && found.iter().any(|found| found.text.starts_with("  ") || found.text.starts_with("\t\t"));
    let repeats =
        if are_numbered_hits { Repeats::find(read, cuts_indents) } else { Repeats::default() };
    let mut parents = parents(&found, root).into_iter();
    let (mut body, mut file, mut directory, mut nests) = (String::new(), None, None, false);
    for (at, line) in read.iter().enumerate() {
        let found = match line {
            Line::Found(_) if repeats.is_said(at) => continue,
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
            if let Some(length @ 1..) = parents.next() {
                let parent;
                (parent, name) = name.split_at(length);
                if directory.replace(parent) != Some(parent) {
                    body.extend([&heading(parent), "\n"]);
                }
                body.push(' ');
                nests = true;
            } else {
                directory = None;
            }
            body += &heading(name);
            if let Some(original) = repeats.copies.get(&at) {
                body.extend([COPY_OF, original.span(root.len()..), "\n"]);
                continue;
            }
            let next = read[at + 1..].iter().find_map(Line::found);
            let is_alone = found.is_hit && next.is_none_or(|next| next.path != found.path);
            body += match (is_alone, found.number) {
                (true, "") => "",
                (true, _) => ":",
                (false, _) => "\n",
            };
        }
        let text = found.text.trim_start();
        match (repeats.numbers.get(&at).map_or(found.number, |it| it), found.mark(), found.text) {
            ("", "-", "-") => body += "-- ",
            (number, mark, whole) if cuts_indents && text.len() < whole.len() => {
                body.extend([number, mark, " ", text]);
            }
            (number, mark, whole) => body.extend([number, mark, whole]),
        }
        body.push('\n');
    }
    let legend = format!(
        "{} {LEGEND}{}{}{}{}{}",
        found.iter().filter(|found| found.is_hit).count(),
        if nests { ", indented files in the directory/ above" } else { "" },
        if cuts_indents { ", code indents cut" } else { "" },
        if repeats.numbers.is_empty() { "" } else { SHARED },
        if repeats.copies.is_empty() { "" } else { COPIES },
        path::root_legend(root),
    );
    Lossless { form: Format::Search, legend, body }
}

/// A file's path after the root, and the bytes of its hits.
struct File<'a> {
    path: &'a str,
    size: usize,
}

/// For each file in turn, the length of the directory that it goes under, or 0.
fn parents(found: &[&Found], root: &str) -> Vec<usize> {
    let files = found.chunk_by(|a, b| a.path == b.path).map(|hits| File {
        path: hits[0].path.span(root.len()..),
        size: hits.iter().map(|found| found.text.trim_start().len() + 1).sum(),
    });
    let files: Vec<File> = files.collect();
    let mut parents = vec![0; files.len()];
    nest(&files, 0, &mut parents);
    parents
}

/// The files share a directory of this length. Puts them all under that, or some under deeper
/// ones, whichever spares more bytes, and gives those.
fn nest(files: &[File], length: usize, parents: &mut [usize]) -> usize {
    let (mut deeper, mut start) = (0, 0);
    for run in files.chunk_by(|a, b| a.directory_after(length) == b.directory_after(length)) {
        let parents = &mut parents[start..start + run.len()];
        deeper += match run[0].directory_after(length) {
            Some(name) if run.len() > 1 => nest(run, length + name.len(), parents),
            _ => put_under(run, length, 0, parents),
        };
        start += run.len();
    }
    put_under(files, length, deeper, parents)
}

/// Puts the files under their directory of this length if that pays, and spares more bytes than
/// `best`. Gives the bytes that are then spared.
fn put_under(files: &[File], length: usize, best: usize, parents: &mut [usize]) -> usize {
    let spared = files.len().saturating_sub(1) * length;
    let size: usize = files.iter().map(|file| file.size).sum();
    if spared <= best || (spared as f32) < DIRECTORY_PAYS * size as f32 {
        return best;
    }
    parents.fill(length);
    spared
}

impl File<'_> {
    /// The next directory of the path after so many bytes, with its separator.
    fn directory_after(&self, length: usize) -> Option<&str> {
        let rest = path::directory(self.path).span(length..);
        rest.split_inclusive(path::SEPARATORS).next()
    }
}

fn heading(name: &str) -> Cow<'_, str> {
    let misleads = Found::read("", name).is_some()
        || name.starts_with(' ')
        || name.contains(':')
        || is_numbers(name);
    lines::quoted_if(misleads, name)
}

fn is_numbers(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || AND.contains(c))
}

pub fn expand(legend: &str, body: &str, restored: &mut Restored) -> Option<()> {
    let (root, may_share) = (path::root_in(legend), legend.contains(SHARED));
    let (mut directory, mut file) = (Cow::Borrowed(""), None);
    // Where each file's hits start in the restored text, if a later file may refer to them.
    let mut starts = legend.contains(COPIES).then(HashMap::default);
    // The hits that shared an earlier line, and have not had their turn.
    let mut waiting: BTreeMap<u64, (&str, &str)> = BTreeMap::new();
    for line in body.lines().map(Some).chain([None]) {
        let shared = line.filter(|_| may_share).and_then(read_shared);
        let found = shared.map(|(first, _)| first).or_else(|| Found::read("", line?));
        let turn = found.and_then(|found| found.position()).unwrap_or(u64::MAX);
        while let Some(next) = waiting.first_entry().filter(|next| *next.key() <= turn) {
            let (number, text) = next.remove();
            restored.line(&[root, file.as_deref()?, ":", number, ":", text])?;
            restored.entries += 1;
        }
        let Some(line) = line else { break };
        if let Some(aside) = lines::read_aside(line).or((line == "--").then_some(line)) {
            restored.line(&[aside])?;
        } else if let Some(found @ Found { number, text, .. }) = found {
            let before_number = if number.is_empty() { "" } else { found.mark() };
            restored.line(&[root, file.as_deref()?, before_number, number, found.mark(), text])?;
            restored.entries += usize::from(found.is_hit);
            for number in shared.into_iter().flat_map(|(_, others)| others.split(AND)) {
                waiting.insert(number.parse().ok()?, (number, text));
            }
        } else {
            let (parent, mut rest) =
                line.strip_prefix(' ').map_or(("", line), |rest| (&*directory, rest));
            let name = lines::take_value(&mut rest, |c| c == ':')?;
            let whole = format!("{parent}{name}");
            if whole.len() > path::LONGEST {
                return None;
            }
            if let Some(starts) = &mut starts {
                starts.insert(whole.clone(), restored.text().len());
            }
            if let Some((starts, original)) = starts.as_ref().zip(rest.strip_prefix(COPY_OF)) {
                let [from, to] = [original, whole.as_str()].map(|file| format!("{root}{file}:"));
                copy_hits(restored, *starts.get(original)?, &from, &to)?;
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

/// Adds the lines from the byte `start` on that open with `from` again, opening with `to`.
fn copy_hits(restored: &mut Restored, start: usize, from: &str, to: &str) -> Option<()> {
    let lines = restored.text().span(start..).lines();
    let hits: Vec<String> = lines.map_while(|line| Some(line.strip_prefix(from)?.into())).collect();
    restored.entries += hits.len();
    hits.iter().try_for_each(|hit| restored.line(&[to, hit]))
}

/// Reads `4&9&12:text` as the first hit, and the numbers of the others.
fn read_shared(line: &str) -> Option<(Found<'_>, &str)> {
    let (numbers, text) = line.split_once(':')?;
    let (number, others) = numbers.split_once(AND)?;
    is_numbers(numbers).then_some((Found { path: "", number, is_hit: true, text }, others))
}
