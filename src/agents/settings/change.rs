//! Shows a change of settings. They may hold an API key, and a model may read what we print, so
//! the diff has no context lines, and none of the strings that a changed line keeps.

use diffy::DiffOptions;
use foldhash::HashSet;
use regex::{Captures, Regex};

/// A JSON string, with the colon after it if it is a member's name.
const STRING: &str = r#""(?:[^"\\]|\\.)*"(?<colon>\s*:)?"#;

/// The lines of a unified diff of the file with this name.
pub fn diff(name: &str, old: &str, new: &str) -> Vec<String> {
    let patch = DiffOptions::new().set_context_len(0).create_patch(old, new).to_string();
    let hunks = || patch.lines().skip_while(|line| !line.starts_with("@@"));
    let string = Regex::new(STRING).expect("a fixed pattern");
    let [removed, added] = ['-', '+'].map(|sign| {
        let lines = hunks().filter(|line| line.starts_with(sign));
        lines.flat_map(|line| string.find_iter(line)).map(|it| it.as_str()).collect::<HashSet<_>>()
    });
    let shown = |found: &Captures| {
        let is_kept = removed.contains(&found[0]) && added.contains(&found[0]);
        if is_kept && found.name("colon").is_none() { "\"…\"" } else { &found[0] }.to_owned()
    };
    let lines = hunks().map(|line| string.replace_all(line, shown).into_owned());
    [format!("--- {name}"), format!("+++ {name}")].into_iter().chain(lines).collect()
}
