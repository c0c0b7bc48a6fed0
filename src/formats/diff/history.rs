//! History that has no fields to parse: `git log --oneline`, `--graph` and `git blame`. Its lines
//! look alike, yet each is news, so it must not be folded as a log or a build would be.

use std::borrow::Cow;

use foldhash::HashSet;

use super::cursor::GRAPH;
use super::sections;
use crate::formats::plain::Plain;
use crate::formats::{Document, Lossless, lines};
use crate::select::{Draft, Focus};

/// Lines that are cut as any text would be, and that may share who wrote them and when.
pub struct History<'a>(pub &'a str);

impl Document for History<'_> {
    fn lossless(&self) -> Option<Lossless> {
        lines::write(&lines::read(self.0))
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(Plain(self.0).lines(focus).after(lines_before))
    }
}

pub fn shows(lines: &[Cow<str>]) -> bool {
    if lines.len() >= 3
        && lines.iter().filter(|line| is_blamed(line)).count() * 10 >= lines.len() * 9
    {
        return true;
    }
    let mut lines = lines.iter().map(|line| line.trim_start_matches(GRAPH)).peekable();
    let Some(first) = lines.peek().and_then(|line| hash(line)) else {
        return false;
    };
    let hashes: Vec<_> = lines.filter_map(hash).filter(|hash| hash.len() >= first.len()).collect();
    // A request's id comes back, and a timestamp has no letters.
    let is_lettered = |hash: &&&str| hash.contains(char::is_alphabetic);
    let distinct: HashSet<_> = hashes.iter().filter(is_lettered).collect();
    distinct.len() >= 3 && distinct.len() * 4 >= hashes.len() * 3
}

/// `1a2b3c4 path (Author Date 12) source`, where the path is optional.
fn is_blamed(line: &str) -> bool {
    let Some((hash, rest)) = line.trim_start_matches('^').split_once(' ') else { return false };
    let credit = rest.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
    let number = credit.and_then(|(credit, _)| credit.rsplit_once(' '));
    sections::is_hash(hash) && number.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// The hash in `commit 1a2b3c4` or `1a2b3c4 Subject`.
fn hash(line: &str) -> Option<&str> {
    sections::hash(line).or_else(|| {
        let (hash, subject) = line.split_once(' ')?;
        let is_subject = !subject.starts_with(|c: char| c == ' ' || c.is_ascii_digit());
        (sections::is_hash(hash) && is_subject).then_some(hash)
    })
}
