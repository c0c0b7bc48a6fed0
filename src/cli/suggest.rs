//! Names the subcommand that was meant, when a mistyped one was taken for a file.

use std::path::Path;

use clap::CommandFactory;

use super::args::as_hash;
use crate::store::NAME_LENGTH;

/// What people call a subcommand, and its name.
const OTHER_NAMES: [(&[&str], &str); 8] = [
    (&["stats", "statistics", "report", "gain", "usage"], "savings"),
    (&["get", "show", "fetch", "cat", "sql", "grep"], "retrieve"),
    (&["ls"], "list"),
    (&["rm", "delete", "remove", "clear", "purge"], "forget"),
    (&["prune", "clean"], "gc"),
    (&["install", "uninstall", "setup"], "init"),
    (&["exec"], "run"),
    (&["status", "check"], "doctor"),
];

/// A question that names what was meant, if the argument is no file and is like something else.
pub fn hint(argument: &Path) -> Option<String> {
    let meant = match as_hash(argument) {
        Some(hash) if hash.len() >= NAME_LENGTH => format!("retrieve {hash}"),
        _ if argument.exists() => return None,
        _ => subcommand(argument.to_str()?)?,
    };
    Some(format!("did you mean `headroom {meant}`?"))
}

/// What to type after `headroom` in place of this word.
fn subcommand(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    if matches!(&*word, "help" | "version") {
        return Some(format!("--{word}"));
    }
    if let Some((_, name)) = OTHER_NAMES.iter().find(|(others, _)| others.contains(&&*word)) {
        return Some((*name).to_owned());
    }
    let command = super::Cli::command();
    let names = command.get_subcommands().map(clap::Command::get_name);
    let distance = |name: &&str| strsim::damerau_levenshtein(name, &word);
    let nearest = names.min_by_key(distance)?;
    // One slip in a short name, and two in a long one. A dot or a slash shows a file.
    (distance(&nearest) <= (nearest.len() + 1) / 4 && !word.contains(['.', '/']))
        .then(|| nearest.to_owned())
}
