//! Cuts a patch or a log into commits, files and hunks.

use std::borrow::Cow;
use std::ops::Range;

use super::bulk;
use crate::formats::lines;

/// The share of lines that must belong to a commit or a file. A build log may quote a diff.
const PATCH_SHARE: f32 = 0.7;
/// A hunk or a message of more bytes is offered in pieces, or no small budget could show any of it.
const LONGEST_WHOLE: usize = 1500;
const PIECE: usize = 500;

const FILE_FIELDS: [&str; 14] = [
    "index ",
    "old mode ",
    "new mode ",
    "new file ",
    "deleted file ",
    "similarity ",
    "dissimilarity ",
    "rename ",
    "copy ",
    "Binary files ",
    "mode ",
    "====",
    "--- ",
    "+++ ",
];

pub struct Patch<'a> {
    /// The lines as they came, with their ends.
    pub raw: Vec<&'a str>,
    /// The lines without colour codes or ends.
    pub lines: Vec<Cow<'a, str>>,
    /// In order. Those that are not summaries hold each line once.
    pub parts: Vec<Part>,
}

pub struct Part {
    pub kind: Kind,
    pub lines: Range<usize>,
    /// The part without which this one cannot be understood.
    pub parent: Option<usize>,
    /// Whether this goes on from the part before, as a piece of one long hunk or text.
    pub continues: bool,
    pub is_bulk: bool,
}

#[derive(PartialEq)]
pub enum Kind {
    /// The summary of a commit: its hash and subject.
    Commit(String),
    /// The summary of a file: its path and counts.
    File(String),
    /// A commit's fields, message and statistics, or any other text.
    Text,
    /// A file's lines before its first hunk.
    Header,
    Hunk,
}

pub fn opens_commit(lines: &[Cow<str>]) -> bool {
    let is_field = |line: &Cow<str>| {
        ["Author:", "Merge:", "From:", "gpg:"].iter().any(|field| line.starts_with(field))
    };
    hash(&lines[0]).is_some() && lines.get(1).is_some_and(is_field)
}

pub fn hash(line: &str) -> Option<&str> {
    let hash =
        line.strip_prefix("commit ").or_else(|| line.strip_prefix("From "))?.split(' ').next()?;
    is_hash(hash).then_some(hash)
}

pub fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn opens_file(lines: &[Cow<str>]) -> bool {
    let starts =
        |at: usize, opening: &str| lines.get(at).is_some_and(|line| line.starts_with(opening));
    starts(0, "--- ") && starts(1, "+++ ") && starts(2, "@@")
        || (starts(0, "diff ") || starts(0, "Index: "))
            && FILE_FIELDS.iter().any(|field| starts(1, field))
}

/// The lines that these add and remove.
pub fn changes(hunks: &[Cow<str>]) -> (usize, usize) {
    let count = |sign: char| hunks.iter().filter(|line| line.starts_with(sign)).count();
    (count('+'), count('-'))
}

/// The length of the hunk that opens these lines. Its counts say where it ends, since a removed
/// `-- comment` looks like the next file.
fn hunk_length(lines: &[Cow<str>]) -> Option<usize> {
    let body = lines.get(1..)?.iter();
    if lines[0].starts_with("@@@") {
        return Some(1 + body.take_while(|line| line.starts_with([' ', '+', '-', '\\'])).count());
    }
    if lines[0] == "GIT binary patch" {
        let is_data = |line: &str| {
            !line.contains(' ') || line.starts_with("literal ") || line.starts_with("delta ")
        };
        return Some(1 + body.take_while(|line| is_data(line)).count());
    }
    let (old, rest) = lines[0].strip_prefix("@@ -")?.split_once(" +")?;
    let length = |range: &str| {
        range.split_once(',').map_or(Some(1), |(_, length)| length.parse::<usize>().ok())
    };
    let (mut old, mut new) = (length(old)?, length(rest.split_once(" @@")?.0)?);
    let take = |left: &mut usize| left.checked_sub(1).map(|less| *left = less).is_some();
    let belongs = |line: &&Cow<str>| match line.bytes().next() {
        // Editors and mailers strip the space from an empty line of context.
        Some(b' ') | None => take(&mut old) && take(&mut new),
        Some(b'-') => take(&mut old),
        Some(b'+') => take(&mut new),
        Some(first) => first == b'\\',
    };
    Some(1 + body.take_while(belongs).count())
}

/// The file's path, and what became of it.
fn identify<'a>(header: &'a [Cow<str>]) -> (&'a str, String) {
    let field = |name: &str| header.iter().find_map(|line| line.strip_prefix(name));
    let side = |name, prefix| {
        let path = field(name)?.split('\t').next().filter(|&path| path != "/dev/null")?;
        Some(path.strip_prefix(prefix).unwrap_or(path))
    };
    let path = (field("rename to ").or_else(|| side("+++ ", "b/")).or_else(|| side("--- ", "a/")))
        .unwrap_or_else(|| header[0].rsplit_once(" b/").map_or(&header[0], |(_, path)| path));
    let fate = if let Some(old) = field("rename from ") {
        format!(" (renamed from {old})")
    } else if field("new file ").or_else(|| field("--- /dev/null")).is_some() {
        " (new)".to_owned()
    } else if field("deleted file ").or_else(|| field("+++ /dev/null")).is_some() {
        " (deleted)".to_owned()
    } else {
        field("new mode ").map_or(String::new(), |mode| format!(" (mode {mode})"))
    };
    (path, fate)
}

impl<'a> Patch<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let mut patch = Self {
            raw: text.split_inclusive('\n').collect(),
            lines: lines::read(text),
            parts: Vec::new(),
        };
        let total = patch.lines.len();
        let (mut at, mut commit, mut foreign) = (0, None, 0);
        while at < total {
            let rest = &patch.lines[at..];
            if opens_file(rest) {
                at = patch.push_file(at, commit);
                continue;
            }
            let opens = |&next: &usize| opens_commit(&rest[next..]) || opens_file(&rest[next..]);
            let text = &rest[..(1..rest.len()).find(opens).unwrap_or(rest.len())];
            let end = at + text.len();
            if opens_commit(rest) {
                // git indents a message, but a mail does not.
                let is_foreign = |line: &&Cow<str>| {
                    line.contains(' ')
                        && !line.starts_with(' ')
                        && !line.split(' ').next().is_some_and(|word| word.ends_with(':'))
                };
                foreign += if text[0].starts_with("From ") {
                    0
                } else {
                    text[1..].iter().filter(is_foreign).count()
                };
                commit = Some(patch.push(Kind::Commit(headline(text)), at..end, None));
            } else {
                foreign += text.iter().filter(|line| !line.is_empty()).count();
            }
            patch.push_pieces(|| Kind::Text, at..end, commit, false);
            at = end;
        }
        (total > 0 && (total - foreign) as f32 >= PATCH_SHARE * total as f32).then_some(patch)
    }

    fn push(&mut self, kind: Kind, lines: Range<usize>, parent: Option<usize>) -> usize {
        self.parts.push(Part { kind, lines, parent, continues: false, is_bulk: false });
        self.parts.len() - 1
    }

    /// Adds these lines as one part or, if they are long, as several under the first.
    fn push_pieces(
        &mut self,
        kind: fn() -> Kind,
        lines: Range<usize>,
        mut parent: Option<usize>,
        is_bulk: bool,
    ) {
        let is_long = bulk::size(&self.lines[lines.clone()]) > LONGEST_WHOLE;
        let (mut start, mut size) = (lines.start, 0);
        for end in lines.start + 1..=lines.end {
            size += self.lines[end - 1].len() + 1;
            if end == lines.end || is_long && size + self.lines[end].len() > PIECE {
                let continues = start > lines.start;
                self.parts.push(Part {
                    kind: kind(),
                    lines: start..end,
                    parent,
                    continues,
                    is_bulk,
                });
                if !continues {
                    parent = Some(self.parts.len() - 1);
                }
                (start, size) = (end, 0);
            }
        }
    }

    /// Adds the file that starts at this line, and gives the line after it.
    fn push_file(&mut self, start: usize, commit: Option<usize>) -> usize {
        let is_field = |at: &usize| {
            FILE_FIELDS.iter().any(|field| self.lines[*at].starts_with(field))
                && !self.lines[at - 1].starts_with("+++ ")
        };
        let body =
            (start + 1..self.lines.len()).find(|at| !is_field(at)).unwrap_or(self.lines.len());
        let (mut hunks, mut end) = (Vec::new(), body);
        while let Some(length) = hunk_length(&self.lines[end..]) {
            hunks.push(end..end + length);
            end += length;
        }
        let (path, fate) = identify(&self.lines[start..body]);
        let is_bulk = bulk::is_file(path, &self.lines[body..end]);
        // A merge marks changes in a column for each parent, so they have no one count.
        let counts = match changes(&self.lines[body..end]) {
            (added, removed) if body < end && self.lines[body].starts_with("@@ ") => {
                format!(" +{added} -{removed}")
            }
            _ => String::new(),
        };
        let file = self.push(Kind::File(format!("{path}{fate}{counts}")), start..end, commit);
        let header = self.push(Kind::Header, start..body, Some(file));
        for hunk in hunks {
            let is_bulk = is_bulk || bulk::is_minified(&self.lines[hunk.clone()]);
            self.push_pieces(|| Kind::Hunk, hunk, Some(header), is_bulk);
        }
        end
    }
}

fn headline(commit: &[Cow<str>]) -> String {
    let subject = commit
        .iter()
        .find_map(|line| line.strip_prefix("Subject: ").or_else(|| line.strip_prefix("    ")));
    format!("commit {} {}", hash(&commit[0]).unwrap_or_default(), subject.unwrap_or_default())
}
