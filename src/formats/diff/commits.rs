//! The lossless form of `git log` without patches: a row for each commit.
//!
//! ```text
//! 1a2b3c4 (HEAD -> main) | Sun Mar 9 14:02:07 2031 +0100 | Mend the scale
//!  It weighed the pallet too.
//! 5d6e7f8 Merge: 9a8b7c6 4d3e2f1 | Sat Mar 8 09:12:44 2031 +0100 | by Ana <ana@example.com> | Merge the fix
//! ```

use std::borrow::Cow;

use super::sections;
use crate::Format;
use crate::formats::Lossless;
use crate::formats::lines::{self, Restored};

const LEGEND: &str = " commits as hash | date | subject, the rest below; unless given, by ";
const BAR: &str = " | ";
const BY: &str = "by ";
const MERGE: &str = " Merge: ";
/// What git puts before each line of a message.
const INDENT: &str = "    ";

struct Commit<'a> {
    /// Its hash, its references and the parents of a merge.
    title: String,
    author: &'a str,
    date: &'a str,
    subject: &'a str,
    /// The rest of its message, and its statistics.
    rest: &'a [Cow<'a, str>],
}

impl<'a> Commit<'a> {
    fn read(lines: &'a [Cow<str>]) -> Option<Self> {
        let mut rest = lines;
        let mut take = |name: &str| {
            let value = rest.first()?.strip_prefix(name)?;
            rest = &rest[1..];
            Some(value.trim_end())
        };
        let mut title = take("commit ")?.to_owned();
        title.extend(take("Merge: ").into_iter().flat_map(|parents| [MERGE, parents]));
        let (author, date) = (take("Author: ")?, take("Date: ")?.trim_start());
        take("").filter(|blank| blank.is_empty())?;
        let subject = take(INDENT)?;
        Some(Self { title, author, date, subject, rest })
    }
}

pub fn write(text: &str) -> Option<Lossless> {
    let lines = lines::read(text);
    let commits = lines.chunk_by(|_, next| !next.starts_with("commit "));
    let commits: Vec<Commit> = commits.map(Commit::read).collect::<Option<_>>()?;
    let (usual, _) = lines::commonest(commits.iter().map(|commit| commit.author))?;
    let mut body = String::new();
    for (at, Commit { title, author, date, subject, rest }) in commits.iter().enumerate() {
        body.extend([title, BAR, date, BAR]);
        if *author != usual || subject.starts_with(BY) {
            body.extend([BY, author, BAR]);
        }
        body.extend([subject, "\n"]);
        // An empty line stands between two commits, and between a subject and what follows.
        let rest = &rest[..rest.len().checked_sub(usize::from(at + 1 < commits.len()))?];
        for line in rest.iter().skip(1) {
            match line.strip_prefix(INDENT) {
                Some(words) => body.extend([if words.is_empty() { "" } else { " " }, words]),
                None if line.starts_with(' ') => body.extend([" ", &unpadded_statistics(line)]),
                None => body += line,
            }
            body.push('\n');
        }
    }
    let legend = format!("{}{LEGEND}{usual}", commits.len());
    lines::verified(Lossless { form: Format::Diff, legend, body }, &lines, expand)
}

/// A line of `--stat` without the padding around its bar.
fn unpadded_statistics(line: &str) -> String {
    match line.rsplit_once(BAR) {
        Some((path, counts)) => [path.trim(), BAR, counts.trim()].concat(),
        None => line.trim_start().to_owned(),
    }
}

pub fn expand(legend: &str, body: &str) -> Option<String> {
    let (_, usual) = legend.split_once(LEGEND)?;
    let (mut restored, mut follows_subject) = (Restored::new(body), false);
    for line in body.lines() {
        let is_row = line.split(' ').next().is_some_and(sections::is_hash) && line.contains(BAR);
        if !is_row {
            if std::mem::take(&mut follows_subject) {
                restored.line(&[])?;
            }
            restored.line(&line.strip_prefix(' ').map_or([line, ""], |words| [INDENT, words]))?;
            continue;
        }
        let (title, rest) = line.split_once(BAR)?;
        let (date, rest) = rest.split_once(BAR)?;
        let named = rest.strip_prefix(BY).and_then(|rest| rest.split_once(BAR));
        let (author, subject) = named.unwrap_or((usual, rest));
        let opening = if restored.entries == 0 { "commit " } else { "\ncommit " };
        restored.line(&[opening, &title.replacen(MERGE, "\nMerge: ", 1)])?;
        restored.line(&["Author: ", author, "\nDate:   ", date, "\n\n", INDENT, subject])?;
        restored.entries += 1;
        follows_subject = true;
    }
    restored.finish(legend)
}
