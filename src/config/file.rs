//! Reads one file of settings, and checks each of its rules against that rule's examples.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::Choices;
use crate::Options;
use crate::options::{self, DROP};
use crate::rules::{Label, UserRule};
use crate::text::{self, Slice};

pub struct SettingsFile {
    /// Those for every call, and those for one command each.
    pub(super) choices: Vec<Choices>,
    pub(super) secrets: Vec<regex::bytes::Regex>,
    pub(super) redacts: bool,
    pub places: Places,
    pub rule_ids: Vec<String>,
    /// How many patterns `drop` has for every call.
    pub drops: usize,
    /// The commands that have options of their own.
    pub commands: Vec<String>,
    /// The keys that it sets and that a project's file may not.
    pub users_keys: Vec<&'static str>,
}

/// Where data goes, and for how long.
pub struct Places {
    pub upstream: Option<String>,
    pub store: Option<PathBuf>,
    pub no_store: Option<bool>,
    pub store_days: Option<u32>,
    pub store_size: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    budget: Option<Spanned<usize>>,
    lossless: Option<bool>,
    #[serde(default)]
    keep: Vec<Spanned<String>>,
    #[serde(default)]
    drop: Vec<Spanned<String>>,
    redact: Option<bool>,
    upstream: Option<String>,
    store: Option<PathBuf>,
    no_store: Option<bool>,
    store_days: Option<u32>,
    store_size: Option<Spanned<String>>,
    #[serde(default)]
    command: Vec<WrittenCommand>,
    #[serde(default)]
    rule: Vec<WrittenRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCommand {
    name: String,
    budget: Option<Spanned<usize>>,
    lossless: Option<bool>,
    leave: Option<bool>,
    #[serde(default)]
    keep: Vec<Spanned<String>>,
    #[serde(default)]
    drop: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    id: Spanned<String>,
    label: UserLabel,
    pattern: Spanned<String>,
    command: Option<String>,
    #[serde(default)]
    matches: Vec<Spanned<String>>,
    #[serde(default)]
    rejects: Vec<Spanned<String>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum UserLabel {
    Noise,
    Keep,
    Failure,
    Secret,
}

/// What is wrong, and at which bytes. It quotes no example, as one may be a secret.
struct Fault(Range<usize>, String);

fn fault<T>(at: &Spanned<T>, message: impl ToString) -> Fault {
    Fault(at.span(), message.to_string())
}

impl SettingsFile {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes).text;
        let written = toml::from_str::<Written>(&text)
            .map_err(|error| Fault(error.span().unwrap_or_default(), error.message().to_owned()));
        written.and_then(|written| Self::checked(written, path)).map_err(|Fault(at, message)| {
            let line = text.span(..at.start).matches('\n').count();
            let rule = rule_at(&text, line).map(|id| format!("rule {id}: ")).unwrap_or_default();
            anyhow!("{}:{}: {rule}{}", path.display(), line + 1, message.trim_end())
        })
    }

    fn checked(written: Written, path: &Path) -> Result<Self, Fault> {
        let Written { budget, lossless, keep, drop, redact, command, rule, .. } = &written;
        let mut file = Self {
            choices: vec![Choices { lossless: *lossless, ..choices(budget, keep, drop)? }],
            secrets: Vec::new(),
            redacts: *redact == Some(true),
            places: places(&written, path)?,
            rule_ids: Vec::new(),
            drops: drop.len(),
            commands: command.iter().map(|command| command.name.clone()).collect(),
            users_keys: users_keys(&written),
        };
        for WrittenCommand { name, budget, lossless, leave, keep, drop } in command {
            let (command, lossless, leave) = (Some(name.clone()), *lossless, *leave);
            file.choices.push(Choices { command, lossless, leave, ..choices(budget, keep, drop)? });
        }
        rule.iter().try_for_each(|rule| file.add(rule))?;
        Ok(file)
    }

    fn add(&mut self, rule: &WrittenRule) -> Result<(), Fault> {
        let (id, pattern) = (rule.id.get_ref(), compile(&rule.pattern)?);
        if self.rule_ids.contains(id) {
            return Err(fault(&rule.id, "an earlier rule has this id"));
        }
        self.rule_ids.push(id.clone());
        if let Some(missed) = rule.matches.iter().find(|it| !pattern.is_match(it.get_ref())) {
            return Err(fault(missed, "its pattern misses an example in `matches`"));
        }
        if let Some(caught) = rule.rejects.iter().find(|it| pattern.is_match(it.get_ref())) {
            return Err(fault(caught, "its pattern matches an example in `rejects`"));
        }
        let mut choices = Choices { command: rule.command.clone(), ..Choices::default() };
        let labelled = |label, pattern| UserRule { id: id.as_str().into(), label, pattern };
        match rule.label {
            UserLabel::Noise => choices.rules.push(labelled(Label::Noise, pattern)),
            UserLabel::Failure => choices.rules.push(labelled(Label::Failure, pattern)),
            UserLabel::Keep => choices.keep.push(pattern),
            UserLabel::Secret if rule.command.is_some() => {
                return Err(fault(
                    &rule.id,
                    "a secret is one in any output, so it takes no command",
                ));
            }
            UserLabel::Secret => {
                let on_bytes = regex::bytes::Regex::new(pattern.as_str());
                self.secrets.push(on_bytes.map_err(|error| fault(&rule.pattern, error))?);
            }
        }
        self.choices.push(choices);
        Ok(())
    }
}

fn compile(pattern: &Spanned<String>) -> Result<Regex, Fault> {
    options::regex(pattern.get_ref()).map_err(|error| fault(pattern, error))
}

fn choices(
    budget: &Option<Spanned<usize>>,
    keep: &[Spanned<String>],
    drop: &[Spanned<String>],
) -> Result<Choices, Fault> {
    if let Some(budget) = budget {
        Options::default().budget(*budget.get_ref()).map_err(|error| fault(budget, error))?;
    }
    let noise = |pattern| UserRule { id: DROP.into(), label: Label::Noise, pattern };
    Ok(Choices {
        budget: budget.as_ref().map(|budget| *budget.get_ref()),
        keep: keep.iter().map(compile).collect::<Result<_, _>>()?,
        rules: drop.iter().map(|it| compile(it).map(noise)).collect::<Result<_, _>>()?,
        ..Choices::default()
    })
}

fn places(written: &Written, path: &Path) -> Result<Places, Fault> {
    let size = |size: &Spanned<String>| options::size(size.get_ref()).map_err(|it| fault(size, it));
    // No shell reads this path, and a call may come from any folder.
    let resolve = |store: &PathBuf| match (store.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.with_file_name("").join(store),
    };
    Ok(Places {
        upstream: written.upstream.clone(),
        store: written.store.as_ref().map(resolve),
        no_store: written.no_store,
        store_days: written.store_days,
        store_size: written.store_size.as_ref().map(size).transpose()?,
    })
}

fn users_keys(written: &Written) -> Vec<&'static str> {
    let keys = [
        ("upstream", written.upstream.is_some()),
        ("store", written.store.is_some()),
        ("no-store", written.no_store.is_some()),
        ("store-days", written.store_days.is_some()),
        ("store-size", written.store_size.is_some()),
        ("redact = false", written.redact == Some(false)),
    ];
    keys.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key).collect()
}

/// The id of the rule that this line is in, counted from 0. The text need not be sound TOML.
fn rule_at(text: &str, line: usize) -> Option<&str> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let is_heading = |line: &&str| line.starts_with("[[");
    let heading = lines.iter().take(line + 1).rposition(is_heading)?;
    let mut table = lines[heading + 1..].iter().take_while(|line| !is_heading(line));
    let id = table.find_map(|line| line.strip_prefix("id")?.trim_start().strip_prefix('='))?;
    id.split(['"', '\'']).nth(1)
}
