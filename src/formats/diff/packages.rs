//! What the hunks of a lock file do: which packages came, went or changed their version.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use regex::Regex;

use super::cursor::Stretch;
use crate::rules::{self, Subject};
use crate::text::{self, Slice};

/// So many packages share a line, which is shown whole or not at all.
const PER_LINE: usize = 12;
/// Of packages whose entries changed under the same version, so many are named.
const NAMED: usize = 6;

/// One side of the hunks, read line by line.
#[derive(Default)]
struct Side {
    /// For each name and version, the other lines of its entry.
    packages: BTreeMap<String, BTreeMap<String, BTreeSet<String>>>,
    /// A name that waits for its version.
    name: Option<String>,
    /// The package whose entry goes on.
    entry: Option<(String, String)>,
}

/// What a line says, by the groups of the rule that it matches.
#[derive(Clone, Default)]
struct Said {
    name: Option<String>,
    version: Option<String>,
}

/// Lines that tell the changes, or none if no package is recognised.
pub fn changes<'a>(hunks: impl Iterator<Item = Stretch<'a>>) -> Vec<String> {
    let (mut old, mut new) = (Side::default(), Side::default());
    let (mut patterns, mut unnamed) = (HashMap::default(), 0);
    for hunk in hunks {
        for side in [&mut old, &mut new] {
            (side.name, side.entry) = (None, None);
        }
        for line in hunk.lines().skip(1) {
            let (sign, line) = (line.span(..1), line.span(1..));
            let said = said(line, &mut patterns);
            let sides = [(sign != "+").then_some(&mut old), (sign != "-").then_some(&mut new)];
            for side in sides.into_iter().flatten() {
                let is_placed = side.take(line, said.clone());
                unnamed += usize::from(!is_placed && sign == "+");
            }
        }
    }
    let mut lines = compare(&old, &new);
    if unnamed > 0 {
        lines.push(format!(
            "and {} of packages that the hunks do not name",
            text::counted(unnamed, "new version")
        ));
    }
    lines
}

fn said(line: &str, patterns: &mut HashMap<&str, Option<Regex>>) -> Said {
    let Some(rule) = rules::matching(Subject::Lock, line).next() else { return Said::default() };
    let pattern = patterns.entry(rule.id).or_insert_with(|| Regex::new(rule.pattern).ok());
    let groups = pattern.as_ref().and_then(|pattern| pattern.captures(line));
    let group = |name| Some(groups.as_ref()?.name(name)?.as_str().to_owned());
    Said { name: group("name"), version: group("version") }
}

impl Side {
    /// False for a version whose package has no name in sight.
    fn take(&mut self, line: &str, said: Said) -> bool {
        let is_detail = said.name.is_none() && line.contains(char::is_alphanumeric);
        self.name = said.name.or(self.name.take());
        if let Some(version) = said.version {
            self.entry = self.name.take().map(|name| (name, version));
            let Some((name, version)) = self.entry.clone() else { return false };
            self.packages.entry(name).or_default().entry(version).or_default();
        } else if is_detail && let Some((name, version)) = &self.entry {
            let details =
                self.packages.get_mut(name).and_then(|versions| versions.get_mut(version));
            // A header such as `[[package]]` belongs to the next entry.
            let detail = Some(line.trim().trim_end_matches(',')).filter(|it| !it.starts_with('['));
            details.into_iter().for_each(|details| details.extend(detail.map(str::to_owned)));
        }
        true
    }
}

fn compare(old: &Side, new: &Side) -> Vec<String> {
    let [mut changed, mut added, mut removed, mut touched]: [Vec<String>; 4] = Default::default();
    let none = BTreeMap::new();
    for name in old.packages.keys().chain(new.packages.keys()).collect::<BTreeSet<_>>() {
        let [before, after] = [old, new].map(|side| side.packages.get(name).unwrap_or(&none));
        let [gone, come] = [(before, after), (after, before)].map(|(own, other)| {
            let only = own.keys().filter(|version| !other.contains_key(*version));
            only.map(String::as_str).collect::<Vec<_>>().join(" and ")
        });
        match (gone.is_empty(), come.is_empty()) {
            (false, false) => changed.push(format!("{name} {gone} → {come}")),
            (true, false) => added.push(format!("{name} {come}")),
            (false, true) => removed.push(format!("{name} {gone}")),
            (true, true) => touched.extend((before != after).then(|| name.clone())),
        }
    }
    let lists = [("changed", &changed), ("added", &added), ("removed", &removed)];
    let lines = lists.into_iter().flat_map(|(what, list)| {
        list.chunks(PER_LINE).map(move |packages| format!("{what}: {}", packages.join(", ")))
    });
    let more = touched.len().saturating_sub(NAMED);
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    touched.truncate(NAMED);
    let touched = (!touched.is_empty())
        .then(|| format!("same version, other lines changed: {}{more}", touched.join(", ")));
    lines.chain(touched).collect()
}
