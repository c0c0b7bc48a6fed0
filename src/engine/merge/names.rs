//! What the files of a timeline are called in it.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use crate::mine::layout::Layout;

/// Each file's name, after as many of its folders as it takes to tell it from the others.
pub fn names(paths: &[&Path]) -> Vec<String> {
    let parts: Vec<Vec<String>> = paths.iter().map(|path| parts(path)).collect();
    let endings = |parts: &[String]| -> Vec<String> {
        (0..parts.len()).rev().map(|start| parts[start..].join("/")).collect()
    };
    let mut counts: HashMap<String, usize> = HashMap::default();
    for ending in parts.iter().flat_map(|parts| endings(parts)) {
        *counts.entry(ending).or_default() += 1;
    }
    let mut taken = HashSet::default();
    let name = |parts: &Vec<String>| {
        let own = endings(parts).into_iter().find(|ending| counts[ending] == 1);
        let own = readable(own.unwrap_or_else(|| parts.join("/")));
        let numbered = (2..).map(|number| format!("{own}~{number}"));
        let mut names = std::iter::once(own.clone()).chain(numbered);
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    parts.iter().map(name).collect()
}

/// Whether this is the name that a timeline could have given the file at this path.
pub fn is_name_of(name: &str, path: &str) -> bool {
    let parts = parts(Path::new(path));
    (0..parts.len()).any(|start| readable(parts[start..].join("/")) == name)
}

/// A path's folders and name, without what would end a name in brackets.
fn parts(path: &Path) -> Vec<String> {
    if path == "-" {
        return vec!["stdin".to_owned()];
    }
    let ends_name = |c: char| c.is_whitespace() || c.is_control() || "[]:".contains(c);
    let parts = path.iter().filter(|part| *part != "/" && *part != ".");
    parts.map(|part| part.to_string_lossy().replace(ends_name, "_")).collect()
}

/// A name such as `error` or `42` would be read as a level or a number, and not as a source.
fn readable(name: String) -> String {
    let line = format!("[{name}] text");
    if Layout::timed(&[&line]).body(&line) == "text" { name } else { format!("file-{name}") }
}
