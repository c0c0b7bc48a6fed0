//! The lossless form of `ls` and `ls -R`: a line for each directory, indented under its parent.
//!
//! ```text
//! .: Makefile README.md
//!  locale/: index.txt            ./locale, which is not named again on the line above
//!   {de,fr}/: app.mo app.po      neighbours that hold the same
//! ./vendor/…                     a parent whose own names are not in the input
//!  zlib/: zlib.h
//! ```

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::names::{self, Line};
use super::{path, paths};
use crate::Format;
use crate::formats::Lossless;
use crate::formats::lines::{self, Restored};

pub const LEGEND: &str = "names";
const UNLISTED: &str = "/…";

/// A directory as it is written.
#[derive(Default, PartialEq, Eq, Hash)]
struct Folder<'a> {
    /// `None` if the input has no heading for it.
    names: Option<Vec<Cow<'a, str>>>,
    children: Vec<Child<'a>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Child<'a> {
    name: Cow<'a, str>,
    /// Its place among all folders. Those that hold the same have one place.
    folder: usize,
}

/// A directory whose children are still to come.
struct Open<'a> {
    path: &'a str,
    name: &'a str,
    /// Its names, to look its children up in.
    index: HashSet<&'a str>,
    folder: Folder<'a>,
}

#[derive(Default)]
struct Writer<'a> {
    body: String,
    open: Vec<Open<'a>>,
    places: HashMap<Folder<'a>, usize>,
    is_nested: bool,
}

pub fn write(lines: &[Cow<str>]) -> Lossless {
    let (mut writer, mut count) = (Writer::default(), 0);
    for line in names::read(lines) {
        match line {
            Line::Heading(directory) => writer.enter(directory),
            Line::Separator => {}
            Line::Name(name) => {
                writer.add(name);
                count += 1;
            }
            Line::Other(line) => {
                writer.leave_until(|_| false);
                lines::push_aside(&mut writer.body, line);
            }
        }
    }
    writer.leave_until(|_| false);
    let nesting = if writer.is_nested { ", subdirectories indented" } else { "" };
    let legend = format!("{count} {LEGEND}{nesting}");
    Lossless { form: Format::Search, legend, body: writer.body }
}

impl<'a> Writer<'a> {
    fn add(&mut self, name: &'a str) {
        if let Some(names) = self.open.last_mut().and_then(|open| open.folder.names.as_mut()) {
            names.push(name.into());
        } else {
            let is_first = self.body.is_empty() || self.body.ends_with('\n');
            self.body.extend([if is_first { "" } else { " " }, &word(name)]);
        }
    }

    fn enter(&mut self, path: &'a str) {
        self.leave_until(|open| below(open.path, path).is_some());
        let (parent, name) = path.rsplit_once('/').unwrap_or_default();
        if let Some(open) = self.open.last_mut().filter(|open| below(open.path, path) == Some(name))
        {
            if open.index.is_empty() {
                let names = open.folder.names.iter().flatten();
                open.index.extend(names.filter_map(|name| match name {
                    Cow::Borrowed(name) => Some(name.strip_suffix('/').unwrap_or(name)),
                    Cow::Owned(_) => None,
                }));
            }
            if open.folder.names.is_none() || open.index.contains(name) {
                return self.push(path, Some(Vec::new()));
            }
            // Under a parent that does not list it, a child would add a name.
            self.leave_until(|_| false);
        }
        self.leave_until(|open| below(open.path, parent).is_some() && open.folder.names.is_none());
        if parent.len() > 1 && below(parent, path) == Some(name) {
            self.push(parent, None);
        } else {
            self.leave_until(|_| false);
        }
        self.push(path, Some(Vec::new()));
    }

    fn push(&mut self, path: &'a str, names: Option<Vec<Cow<'a, str>>>) {
        let name = self.open.last().and_then(|open| below(open.path, path)).unwrap_or(path);
        let folder = Folder { names, children: Vec::new() };
        self.open.push(Open { path, name, index: HashSet::default(), folder });
    }

    /// Closes directories up to the innermost that `stays`, and writes a tree that is complete.
    fn leave_until(&mut self, stays: impl Fn(&Open) -> bool) {
        if !self.body.is_empty() && !self.body.ends_with('\n') {
            self.body.push('\n');
        }
        while let Some(Open { name, mut folder, .. }) = self.open.pop_if(|open| !stays(open)) {
            folder.say_children_once();
            let Some(parent) = self.open.last_mut() else {
                self.is_nested |= !folder.children.is_empty();
                let mut folders: Vec<_> = std::mem::take(&mut self.places).into_iter().collect();
                folders.sort_unstable_by_key(|&(_, place)| place);
                let folders: Vec<Folder> = folders.into_iter().map(|(folder, _)| folder).collect();
                self.body += &title(name);
                return folder.write(0, &folders, &mut self.body);
            };
            let fresh = self.places.len();
            let folder = *self.places.entry(folder).or_insert(fresh);
            parent.folder.children.push(Child { name: name.into(), folder });
        }
    }
}

/// The rest of a path that lies in this directory.
fn below<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory)?;
    let rest = if directory.ends_with('/') { rest } else { rest.strip_prefix('/')? };
    (!rest.is_empty() && !rest.starts_with('/')).then_some(rest)
}

fn word(name: &str) -> Cow<'_, str> {
    if name.ends_with(UNLISTED) { lines::quoted_if(true, name) } else { paths::word(name) }
}

fn title(name: &str) -> Cow<'_, str> {
    lines::quoted_if(name.contains([' ', '{', '}', ',']), name)
}

impl Folder<'_> {
    /// Takes the children out of the names, if sorting puts them back where they were.
    fn say_children_once(&mut self) {
        let children: HashSet<&str> = self.children.iter().map(|child| &*child.name).collect();
        if children.is_empty() {
            return;
        }
        let Some(names) = &mut self.names else { return };
        let others: Vec<_> =
            names.iter().filter(|name| !children.contains(&***name)).cloned().collect();
        if all_names(&others, &self.children) == *names {
            *names = others;
        }
    }

    /// Writes what follows the directory's title.
    fn write(&self, depth: usize, folders: &[Self], body: &mut String) {
        *body += match (&self.names, depth) {
            (None, _) => UNLISTED,
            (Some(_), 0) => ":",
            (Some(_), _) => "/:",
        };
        self.names.iter().flatten().for_each(|name| body.extend([" ", &word(name)]));
        body.push('\n');
        let is_bare = |child: &Child| title(&child.name) == child.name;
        let share_a_line = |a: &Child, b: &Child| {
            a.folder == b.folder && folders[a.folder].names.is_some() && is_bare(a) && is_bare(b)
        };
        for alike in self.children.chunk_by(share_a_line) {
            body.extend(std::iter::repeat_n(' ', depth + 1));
            let titles = alike.iter().map(|child| title(&child.name)).collect::<Vec<_>>().join(",");
            body.extend(if alike.len() > 1 { ["{", &titles, "}"] } else { ["", &titles, ""] });
            folders[alike[0].folder].write(depth + 1, folders, body);
        }
    }
}

/// These names with those of the children that they lack, in the order of `ls`.
fn all_names<'a>(names: &'a [Cow<str>], children: &'a [Child]) -> Vec<&'a str> {
    let mut all: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    if children.is_empty() {
        return all;
    }
    let is_bytewise = all.is_sorted() && children.iter().map(|child| &child.name).is_sorted();
    let listed: HashSet<&str> = all.iter().map(|name| name.trim_end_matches('/')).collect();
    all.extend(children.iter().map(|child| &*child.name).filter(|name| !listed.contains(name)));
    if all.len() > names.len() {
        all.sort_by(|a, b| if is_bytewise { a.cmp(b) } else { names::by_letters(a, b) });
    }
    all
}

/// A line of the form that gives one directory, or several that hold the same.
struct Row<'a> {
    depth: usize,
    titles: Vec<Cow<'a, str>>,
    names: Option<Vec<Cow<'a, str>>>,
}

impl<'a> Row<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let mut rest = line.trim_start_matches(' ');
        let depth = line.len() - rest.len();
        let colon = if depth == 0 { ":" } else { "/:" };
        let titles = if rest.starts_with('"') {
            vec![lines::take_value(&mut rest, |_| true)?]
        } else {
            let first = rest.split(' ').next()?;
            let title = first.strip_suffix(colon).or_else(|| first.strip_suffix(UNLISTED))?;
            rest = rest.strip_prefix(title)?;
            title.trim_matches(['{', '}']).split(',').map(Cow::Borrowed).collect()
        };
        let is_unlisted = rest == UNLISTED && titles.len() == 1;
        let names = if is_unlisted { None } else { Some(words(rest.strip_prefix(colon)?)?) };
        Some(Self { depth, titles, names })
    }
}

fn words(line: &str) -> Option<Vec<Cow<'_, str>>> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start_matches(' '));
    while !rest.is_empty() {
        words.push(lines::take_value(&mut rest, |c| c == ' ')?);
        rest = rest.trim_start_matches(' ');
    }
    Some(words)
}

pub fn expand(body: &str, restored: &mut Restored) -> Option<()> {
    let mut rows = body.lines().peekable();
    while let Some(line) = rows.next() {
        if let Some(aside) = lines::read_aside(line) {
            restored.line(&[aside])?;
        } else if let Some(Row { titles, names, .. }) = Row::read(line) {
            let mut folders = vec![Folder { names, children: Vec::new() }];
            // The latest folder at each depth.
            let mut open = vec![0];
            while let Some(row) = rows.next_if(|row| row.starts_with(' ')) {
                let (Row { depth, titles, names }, folder) = (Row::read(row)?, folders.len());
                open.truncate(depth);
                let children = titles.into_iter().map(|name| Child { name, folder });
                folders[*open.get(depth - 1)?].children.extend(children);
                folders.push(Folder { names, children: Vec::new() });
                open.push(folder);
            }
            restore(titles.first()?, &folders[0], &folders, restored)?;
        } else {
            restore_names(words(line)?, restored)?;
        }
    }
    Some(())
}

fn restore(path: &str, folder: &Folder, folders: &[Folder], restored: &mut Restored) -> Option<()> {
    // Every unlisted parent of ours leads to a heading, so that the work is bounded by the text.
    if path.len() > path::LONGEST || folder.names.is_none() && folder.children.is_empty() {
        return None;
    }
    if let Some(names) = &folder.names {
        let separator = if restored.text().is_empty() { "" } else { "\n" };
        restored.line(&[separator, path, ":"])?;
        restore_names(all_names(names, &folder.children), restored)?;
    }
    let slash = if path.ends_with('/') { "" } else { "/" };
    folder.children.iter().try_for_each(|child| {
        let name = Some(&*child.name).filter(|name| !name.is_empty())?;
        restore(&[path, slash, name].concat(), &folders[child.folder], folders, restored)
    })
}

fn restore_names(names: Vec<impl AsRef<str>>, restored: &mut Restored) -> Option<()> {
    restored.entries += names.len();
    names.iter().try_for_each(|name| restored.line(&[name.as_ref()]))
}
