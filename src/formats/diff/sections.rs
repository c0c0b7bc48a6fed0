//! Reads a patch or a log as commits, files and the lines between them.

use super::cursor::{Cursor, GRAPH, Stretch};
use super::hunk::{self, Changes};
use crate::formats::lines::STRAY_LINES;

const COMMIT_FIELDS: [&str; 4] = ["Author:", "Merge:", "From:", "gpg:"];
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
/// What `diff -r` says between files.
const REMARKS: [&str; 3] = ["Only in ", "Binary files ", "Common subdirectories: "];

pub struct Section<'a> {
    pub kind: SectionKind<'a>,
    pub lines: Stretch<'a>,
}

pub enum SectionKind<'a> {
    /// A commit's fields, message and statistics.
    Commit,
    File(File<'a>),
    /// Lines of the patch that belong to neither: blank ones, a mail's signature, or what is left
    /// of hunks after a cut.
    Between,
    /// Lines of something else.
    Foreign,
}

pub struct File<'a> {
    pub header: Stretch<'a>,
    /// All of its hunks.
    pub body: Stretch<'a>,
    /// `None` if it has no hunk, or one whose lines cannot be counted.
    pub changes: Option<Changes>,
}

impl<'a> File<'a> {
    pub fn hunks(&self) -> impl Iterator<Item = Stretch<'a>> + use<'a> {
        let mut at = self.body.start.clone();
        std::iter::from_fn(move || {
            let end = hunk::read(&at)?.end;
            Some(std::mem::replace(&mut at, end).until(&at))
        })
    }
}

/// Whether a commit or a file starts here.
pub fn opens(at: &Cursor) -> bool {
    opens_file(at) || commit_margin(at).is_some()
}

fn opens_file(at: &Cursor) -> bool {
    let mut at = at.clone();
    let Some(first) = at.next() else { return false };
    if first.starts_with("--- ") {
        return at.take_if(|line| line.starts_with("+++ "))
            && at.take_if(|line| line.starts_with("@@"));
    }
    (first.starts_with("diff ") || first.starts_with("Index: ")) && at.take_if(is_file_field)
}

fn is_file_field(line: &str) -> bool {
    FILE_FIELDS.iter().any(|field| line.starts_with(field))
}

/// The width of the graph before the commit that starts here, if one does.
fn commit_margin(at: &Cursor) -> Option<usize> {
    let mut at = at.clone();
    at.margin = 0;
    let first = at.next()?;
    let title = first.trim_start_matches(GRAPH);
    hash(title)?;
    // A graph marks each commit with a star. Without one, this is quoted in a message.
    let graph = first.strip_suffix(title).filter(|it| it.is_empty() || it.contains('*'))?;
    at.margin = graph.len();
    at.take_if(|line| COMMIT_FIELDS.iter().any(|field| line.starts_with(field)))
        .then_some(at.margin)
}

/// The hash on a commit's first line.
pub fn hash(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("commit ").or_else(|| line.strip_prefix("From "))?;
    rest.split(' ').next().filter(|word| is_hash(word))
}

pub fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The sections of a text, which hold each line once.
pub struct Sections<'a> {
    at: Cursor<'a>,
    /// Whether the last section ended before its counts said.
    after_cut: bool,
}

impl<'a> Sections<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { at: Cursor::new(text), after_cut: false }
    }

    /// The next section, if it is part of a patch.
    pub fn next_own(&mut self) -> Option<Section<'a>> {
        let margin = commit_margin(&self.at);
        self.at.margin = margin.unwrap_or(self.at.margin);
        let (start, after_cut) = (self.at.clone(), std::mem::take(&mut self.after_cut));
        let kind = if margin.is_some() {
            self.take_commit();
            SectionKind::Commit
        } else if opens_file(&self.at) {
            SectionKind::File(self.take_file())
        } else {
            self.at = after_cut.then(|| remains(&start)).flatten().or_else(|| between(&start))?;
            SectionKind::Between
        };
        Some(Section { kind, lines: start.until(&self.at) })
    }

    /// Takes lines that pass the test, up to the next commit or file.
    fn take_text(&mut self, test: impl Fn(&str) -> bool) {
        while !opens(&self.at) && self.at.take_if(&test) {}
    }

    fn take_commit(&mut self) {
        // git indents a message, but a mail does not.
        if self.at.next().is_some_and(|first| first.starts_with("From ")) {
            return self.take_text(|_| true);
        }
        self.take_text(|line| line.split(' ').next().is_some_and(|word| word.ends_with(':')));
        // `--name-only` and its kin list paths unindented.
        self.take_text(|line| {
            line.starts_with([' ', ':'])
                || !line.contains(' ')
                || line.contains('\t')
                || line.trim_start_matches(GRAPH).is_empty()
        });
    }

    fn take_file(&mut self) -> File<'a> {
        let start = self.at.clone();
        self.at.next();
        let mut is_over = false;
        self.at.take_all(|line| {
            !std::mem::replace(&mut is_over, line.starts_with("+++ ")) && is_file_field(line)
        });
        self.take_hunks(&start)
    }

    /// The file whose header runs from `start` to here.
    pub fn take_hunks(&mut self, start: &Cursor<'a>) -> File<'a> {
        let body = self.at.clone();
        let mut sum = Some(Changes::default());
        while let Some(hunk) = hunk::read(&self.at) {
            sum = sum.zip(hunk.changes).map(|(sum, more)| Changes {
                added: sum.added + more.added,
                removed: sum.removed + more.removed,
            });
            (self.at, self.after_cut) = (hunk.end, hunk.is_cut);
        }
        let (header, body) = (start.until(&body), body.until(&self.at));
        let changes = if body.count > 0 { sum } else { None };
        File { header, changes, body }
    }
}

/// The end of what joins two files or commits, or closes a mail.
fn between<'a>(start: &Cursor<'a>) -> Option<Cursor<'a>> {
    let mut at = start.clone();
    if at.take_if(|line| line == "-- ") {
        at.take_if(|version| version.starts_with(|c: char| c.is_ascii_digit()));
    }
    at.take_all(|line| REMARKS.iter().any(|remark| line.starts_with(remark)));
    let mut ahead = at.clone();
    let is_graph = start.margin > 0;
    ahead.take_all(|line| line.is_empty() || is_graph && line.trim_start_matches(GRAPH).is_empty());
    let end = if ahead.is_done() || opens(&ahead) { ahead } else { at };
    (end.line > start.line).then_some(end)
}

/// The end of the lines of hunks that go on after a cut.
fn remains<'a>(start: &Cursor<'a>) -> Option<Cursor<'a>> {
    let is_hunk_line = |line: &str| line.is_empty() || line.starts_with([' ', '+', '-', '@', '\\']);
    let mut at = start.clone();
    for _ in 0..STRAY_LINES {
        at.next()?;
        let (first, mut has_change) = (at.line, false);
        while !opens(&at)
            && at.take_if(|line| {
                has_change |= line.starts_with(['+', '-']);
                is_hunk_line(line)
            })
        {}
        if opens(&at) || has_change && at.line - first > STRAY_LINES {
            return Some(at);
        }
    }
    None
}

impl<'a> Iterator for Sections<'a> {
    type Item = Section<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_own().or_else(|| {
            let start = self.at.clone();
            self.at.next()?;
            self.take_text(|_| true);
            Some(Section { kind: SectionKind::Foreign, lines: start.until(&self.at) })
        })
    }
}
