//! Lines that say only that work is going on: downloading, installing, compiling.

use crate::signals::shape;

/// How such lines open. Words that a script may well print about its findings are not among them.
const OPENINGS: [&str; 35] = [
    "Compiling ",
    "Building ",
    "Linking ",
    "Downloading ",
    "Downloaded ",
    "Download ",
    "Fetching ",
    "Collecting ",
    "Installing ",
    "Unpacking ",
    "Preparing ",
    "Selecting previously",
    "Setting up ",
    "Processing triggers",
    "Resolving ",
    "Receiving ",
    "Extracting ",
    "extracting ",
    "inflating: ",
    "copying ",
    "Copying ",
    "byte-compiling ",
    "Pulling ",
    "Progress",
    "Fresh ",
    "transferring ",
    "Requirement already",
    "Using cached",
    "Get:",
    "Hit:",
    "go: downloading",
    "npm http ",
    "sha256:",
    "DONE ",
    "CACHED",
];

pub fn is_progress(body: &str) -> bool {
    // The task that does the work may be named first: `[copy] Copying …`
    let said =
        body.split_once("] ").filter(|(task, _)| task.starts_with('[') && shape::is_plain(task));
    let said = said.map_or(body, |(_, said)| said);
    OPENINGS.iter().any(|opening| said.starts_with(opening))
        || is_counted(body)
        || is_under_way(body)
        || body.contains(['━', '█']) && body.contains(['%', '/'])
        // `Checking serde v1.0.9`
        || body.split(' ').next().is_some_and(is_gerund) && body.split(' ').nth(2).is_some_and(is_version)
}

/// A step after its number or its share of the whole: `[12/300] …`, `[ 45%] …`, `…: 45% (9/20)`.
fn is_counted(body: &str) -> bool {
    let is_counter = |inside: &str| {
        inside.contains(['/', '%'])
            && inside.bytes().all(|b| b.is_ascii_digit() || b" /%".contains(&b))
    };
    let counter = body.strip_prefix('[').and_then(|body| body.split_once(']'));
    let share = body.split_once("% (").and_then(|(_, rest)| rest.split_once(')'));
    counter.is_some_and(|(inside, _)| is_counter(inside))
        || share.is_some_and(|(inside, _)| is_counter(inside)) && body.contains("ing ")
}

/// `Cloning the database...`, after any label, with nothing after the dots but `done` or an aside.
fn is_under_way(body: &str) -> bool {
    let Some((action, after)) = body.rsplit_once("...") else { return false };
    let after = after.trim_start();
    let mut words = action.split(' ');
    let verb = words.next().filter(|first| !first.ends_with(':')).or_else(|| words.next());
    verb.is_some_and(is_gerund) && (matches!(after, "" | "done" | "Done") || after.starts_with('['))
}

fn is_gerund(word: &str) -> bool {
    word.len() > 5 && word.ends_with("ing") && word.chars().all(char::is_alphabetic)
}

fn is_version(word: &str) -> bool {
    word.strip_prefix('v')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains('.'))
}

/// A program's name and two options or more, as `make` prints before it runs them.
pub fn is_command(body: &str) -> bool {
    let is_option = |word: &&str| word.starts_with('-') && word.contains(char::is_alphabetic);
    let mut words = command(body).split_ascii_whitespace();
    words.next().is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase() || c == '/'))
        && words.take(3).filter(is_option).count() >= 2
}

/// A command line without a `cd` before it.
pub fn command(body: &str) -> &str {
    body.split_once(" && ").filter(|_| body.starts_with("cd ")).map_or(body, |(_, command)| command)
}
