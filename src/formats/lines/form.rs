//! The lossless form of any lines. Each line stands for itself, but for these:
//!
//! ```text
//! 3× a line that came three times
//! 2× cpu{pod="…",zone="north"} …          a pattern, and a row for each of its lines
//!  api-1 0.25
//!  api-2 0.5
//! [tree of 9 lines, indented in place of │   ├── ]
//! [the 3 lines above, 17 more times]
//! [7 lines as they first followed the line above]     only read, in released forms
//! 1× a line that would look like one of these
//! ```

use super::repeats::{self, History, Repeat};
use super::{Restored, pattern, runs, tree};
use crate::formats::Lossless;
use crate::{Format, tokens};

/// Says how to read a pattern.
const LEGEND: &str = "the N rows under N× fill in its …";
/// Notation is harder to read than the lines themselves, so each use must save this many tokens.
const NOTATION_PAYS: usize = 6;

/// The form of these lines, if any of them are shorter in it.
pub fn write(lines: &[impl AsRef<str>]) -> Option<Lossless> {
    let mut body = String::new();
    let (mut next, mut has_rows) = (0, false);
    for repeat in repeats::find(lines) {
        has_rows |= write_stretch(&mut body, &lines[next..repeat.lines.start]);
        body += &repeat.to_string();
        body.push('\n');
        next = repeat.lines.end;
    }
    has_rows |= write_stretch(&mut body, &lines[next..]);
    let count = crate::text::counted(lines.len(), "line");
    let legend = if has_rows { format!("{count}, {LEGEND}") } else { count };
    let are_these = |text: &str| text.split_terminator('\n').eq(lines.iter().map(AsRef::as_ref));
    let is_sound = !are_these(&body) && are_these(&expand(&legend, &body)?);
    is_sound.then_some(Lossless { form: Format::Text, legend, body })
}

/// Adds consecutive lines to a body. Tells whether it wrote a pattern that [`LEGEND`] explains.
fn write_stretch(body: &mut String, lines: &[impl AsRef<str>]) -> bool {
    let (mut next, mut at, mut has_rows) = (0, 0, false);
    while at < lines.len() {
        let Some(tree) = tree::read(&lines[at..]) else {
            at += 1;
            continue;
        };
        let end = at + tree.len();
        if let Some(short) = Some(tree.write()).filter(|short| pays(short, &lines[at..end])) {
            has_rows |= write_runs(body, &lines[next..at]);
            *body += &short;
            next = end;
        }
        at = end;
    }
    has_rows | write_runs(body, &lines[next..])
}

fn write_runs(body: &mut String, lines: &[impl AsRef<str>]) -> bool {
    let (mut next, mut has_rows) = (0, false);
    for run in runs::find(lines) {
        let alike = &lines[run.lines.clone()];
        let short = pattern::write(&run.shared, alike);
        if pays(&short, alike) {
            write_plain(body, &lines[next..run.lines.start]);
            *body += &short;
            next = run.lines.end;
            has_rows |= !run.shared.is_whole();
        }
    }
    write_plain(body, &lines[next..]);
    has_rows
}

fn write_plain(body: &mut String, lines: &[impl AsRef<str>]) {
    for line in lines.iter().map(AsRef::as_ref) {
        let misleads = pattern::read_heading(line).is_some()
            || tree::read_heading(line).is_some()
            || Repeat::read(line).is_some();
        body.extend([if misleads { pattern::ONCE } else { "" }, line, "\n"]);
    }
}

/// Whether the short text takes fewer tokens than the lines, by enough.
fn pays(short: &str, lines: &[impl AsRef<str>]) -> bool {
    let (least, mut long) = (tokens::measure(short) + NOTATION_PAYS, 0);
    lines.iter().any(|line| {
        long += tokens::measure(&[line.as_ref(), "\n"].concat());
        long >= least
    })
}

/// The lines that a form stands for.
pub fn expand(legend: &str, body: &str) -> Option<String> {
    let mut restored = Restored::new(body);
    let mut history = History::default();
    let mut rows = body.lines();
    while let Some(line) = rows.next() {
        if let Some(heading) = pattern::read_heading(line) {
            heading.expand(&mut rows, &mut restored)?;
        } else if let Some(heading) = tree::read_heading(line) {
            heading.expand(&mut rows, &mut restored)?;
        } else if let Some(repeat) = Repeat::read(line) {
            repeat.expand(&mut history, &mut restored)?;
        } else {
            restored.line(&[line])?;
        }
    }
    restored.entries = memchr::memchr_iter(b'\n', restored.text().as_bytes()).count();
    restored.finish(legend)
}

#[cfg(test)]
mod tests;
