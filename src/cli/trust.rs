//! `headroom trust`

use std::io::Write;

use anyhow::{Context, Result};
use clap::Args;

use super::Status;
use crate::config::{self, FILE_NAME, SettingsFile};
use crate::os::Stdout;
use crate::text;

#[derive(Args)]
pub struct TrustArgs {
    /// Take the approval back
    #[arg(long)]
    undo: bool,
}

pub fn run(args: &TrustArgs) -> Result<Status> {
    let path = config::projects_path(&std::env::current_dir()?)
        .with_context(|| format!("there is no {FILE_NAME} in this folder or above it"))?;
    let name = path.display();
    let mut lines = Vec::new();
    if args.undo {
        config::distrust(&path)?;
        lines.push(format!("{name} no longer counts."));
    } else {
        let file = config::trust(&path).context("nothing is trusted")?;
        lines.push(format!("Trusted {name}, until it changes: {}.", contents(&file)));
        lines.extend(ignored(&file).map(|ignored| format!("It is not obeyed in this: {ignored}.")));
    }
    for line in lines {
        writeln!(Stdout, "{}", text::inert(&line))?;
    }
    Ok(Status::Success)
}

/// What a file holds besides defaults.
pub(super) fn contents(file: &SettingsFile) -> String {
    let mut rules = match file.rule_ids.len() {
        0 => "no rules".to_owned(),
        count => format!("{}, true to the examples", text::counted(count, "rule")),
    };
    if file.drops > 0 {
        rules += &format!("; drops lines by {}", text::counted(file.drops, "pattern"));
    }
    match file.commands.as_slice() {
        [] => rules,
        commands => format!("{rules}; options for {}", commands.join(", ")),
    }
}

/// What a project's file sets in vain.
pub(super) fn ignored(file: &SettingsFile) -> Option<String> {
    let keys = &file.users_keys;
    (!keys.is_empty()).then(|| format!("a project cannot set {}", keys.join(", ")))
}
