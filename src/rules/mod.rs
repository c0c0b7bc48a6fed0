//! What we know about tools, as data. A rule says what a text is, and the judge what becomes of it.
//!
//! The rules are the TOML files in this folder, which are compiled at build time:
//!
//! | Key | Meaning |
//! |---|---|
//! | `id` | Its name, which `headroom diff` gives |
//! | `label`, `marks` | A [`Label`] and any [`Mark`]s; it needs one or the other |
//! | `pattern`, `unless` | It applies where the first is found and the second is not. Classes are ASCII. |
//! | `needs` | Its witness: the id of a rule that must match in the same text, or how such ids end |
//! | `matches`, `rejects` | Examples, which are its tests |

mod automaton;
mod label;

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use automaton::Automaton;
pub use label::{Label, Mark, Marks, Subject};

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub label: Label,
    pub marks: Marks,
    /// For a caller that needs the place of each match.
    pub pattern: &'static str,
    pub needs: Option<&'static str>,
    #[cfg(test)]
    subject: Subject,
    /// What it matches, and what it rejects.
    #[cfg(test)]
    pub examples: [&'static [&'static str]; 2],
}

/// A rule from `--drop` or a settings file. It is its own witness, and outranks ours.
#[derive(Clone, Debug)]
pub struct UserRule {
    pub id: Arc<str>,
    /// [`Label::Noise`] or [`Label::Failure`].
    pub label: Label,
    pub pattern: Regex,
}

/// What the rules say of one text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Found {
    /// The rule whose label wins.
    pub rule: Option<&'static Rule>,
    pub marks: Marks,
}

impl Found {
    fn of(rules: impl Iterator<Item = &'static Rule>) -> Self {
        let mut found = Self::default();
        for rule in rules {
            found.marks = found.marks.and(rule.marks);
            // Of two rules with one label, one that needs no witness is the surer.
            let order = |rule: &Rule| (rule.label, rule.needs.is_some(), rule.id);
            if rule.label != Label::Content && found.rule.is_none_or(|it| order(rule) < order(it)) {
                found.rule = Some(rule);
            }
        }
        found
    }

    pub fn label(self) -> Label {
        self.rule.map_or(Label::Content, |rule| rule.label)
    }
}

pub fn all() -> &'static [Rule] {
    &RULES
}

fn automata(subject: Subject) -> impl Iterator<Item = &'static Automaton> {
    AUTOMATA.iter().filter(move |automaton| automaton.subject == subject)
}

/// The rules that match, whether or not they have their witnesses.
pub fn matching(subject: Subject, text: &str) -> impl Iterator<Item = &'static Rule> {
    automata(subject).flat_map(|automaton| automaton.run(text).0).map(|at| &RULES[at])
}

/// Each rule that matches, with each byte at which a match ends. It heeds no `unless`.
pub fn ends(subjects: &[Subject], text: &[u8]) -> Vec<(&'static Rule, usize)> {
    let all: Vec<_> = subjects.iter().flat_map(|&subject| automata(subject)).collect();
    automaton::ends(&all, text).into_iter().map(|(at, end)| (&RULES[at], end)).collect()
}

/// The shortest match that ends here, of a rule for a word or two. Compiling its pattern to find
/// it would take longer than most calls do.
pub fn word_ending(rule: &Rule, text: &[u8], end: usize) -> Option<Range<usize>> {
    const LONGEST: usize = 32;
    let at = RULES.iter().position(|it| std::ptr::eq(it, rule))?;
    let holder = AUTOMATA.iter().find(|automaton| automaton.rules.contains(&at))?;
    let mut spans = (end.saturating_sub(LONGEST)..end).rev().map(|start| start..end);
    spans.find(|span| automaton::ends(&[holder], &text[span.clone()]).contains(&(at, span.len())))
}

/// What a text looks like by itself, with no witness asked for.
pub fn of(subject: Subject, text: &str) -> Found {
    Found::of(matching(subject, text))
}

/// What each of the texts is. They are one another's witnesses.
pub fn of_all<'a>(subject: Subject, texts: impl Iterator<Item = &'a str> + Clone) -> Vec<Found> {
    let mut has_matched = [false; RULES.len()];
    let look = |text| {
        let matches = automata(subject).flat_map(|automaton| automaton.run(text).0);
        Found::of(matches.inspect(|&at| has_matched[at] = true).map(|at| &RULES[at]))
    };
    let mut all: Vec<Found> = texts.clone().map(look).collect();
    let matched = || RULES.iter().zip(has_matched).filter(|(_, has)| *has).map(|(rule, _)| rule);
    let lacking: Vec<&str> = (matched().filter_map(|rule| rule.needs))
        .filter(|needed| !matched().any(|rule| rule.id.ends_with(needed)))
        .collect();
    let is_witnessed = |rule: &&Rule| rule.needs.is_none_or(|needed| !lacking.contains(&needed));
    for (found, text) in all.iter_mut().zip(texts) {
        if found.rule.is_some_and(|rule| !is_witnessed(&rule)) {
            *found = Found::of(matching(subject, text).filter(is_witnessed));
        }
    }
    all
}

/// The bytes that wrappers have put before what a tool printed.
pub fn prefix_length(line: &str) -> usize {
    let runs = automata(Subject::Prefix).map(|automaton| automaton.run(line));
    runs.filter_map(|(mut rules, end)| rules.next().map(|_| end)).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_agrees_with_its_examples() {
        let mut faults = Vec::new();
        for rule in &RULES {
            let applies = |text| matching(rule.subject, text).any(|it| it.id == rule.id);
            let [matches, rejects] = rule.examples;
            assert!(!matches.is_empty(), "{} has no example", rule.id);
            for &text in matches {
                let winner = of(rule.subject, text);
                if !applies(text) {
                    faults.push(format!("{} does not match {text:?}", rule.id));
                } else if rule.label != Label::Content && winner.label() != rule.label {
                    let winner = winner.rule.map(|it| it.id);
                    faults.push(format!("{} loses {text:?} to {winner:?}", rule.id));
                }
            }
            let wrong = rejects.iter().filter(|text| applies(text));
            faults.extend(wrong.map(|text| format!("{} matches {text:?}", rule.id)));
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn ids_are_unique_and_every_witness_exists() {
        for rule in &RULES {
            assert_eq!(RULES.iter().filter(|it| it.id == rule.id).count(), 1, "{}", rule.id);
            let exists = |needed| RULES.iter().any(|it| it.id.ends_with(needed));
            assert!(rule.needs.is_none_or(exists), "{}", rule.id);
        }
    }
}
