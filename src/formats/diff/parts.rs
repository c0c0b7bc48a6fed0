//! Cuts a patch or a log into the parts that may be left out.

use std::ops::Range;

use super::cursor::{Cursor, Stretch};
use super::sections::{self, File, Sections};
use super::{bulk, packages, summary};
use crate::rules::{self, Label, Mark, Subject};

/// The share of lines that must belong to a commit or a file. A build log may quote a diff.
const PATCH_SHARE: f32 = 0.7;
/// A larger hunk or message is offered in pieces, or no small budget could show any of it.
const LARGEST_WHOLE: Size = Size { bytes: 1500, lines: 60 };
const PIECE: Size = Size { bytes: 300, lines: 16 };

struct Size {
    bytes: usize,
    lines: usize,
}

impl Size {
    fn holds(&self, stretch: &Stretch) -> bool {
        // Line ends are not counted, so that CRLF changes nothing.
        stretch.count <= self.lines
            && stretch.raw.lines().map(str::len).sum::<usize>() <= self.bytes
    }
}

#[derive(Default)]
pub struct Patch<'a> {
    pub text: &'a str,
    pub line_count: usize,
    /// In order. Those that are not summaries hold each line once.
    pub parts: Vec<PatchPart<'a>>,
}

pub struct PatchPart<'a> {
    pub kind: PatchPartKind,
    pub lines: Range<usize>,
    /// Its lines as they came.
    pub raw: &'a str,
    /// The part without which this one cannot be understood.
    pub parent: Option<usize>,
    /// Whether this goes on from the part before, as a piece of one long hunk or text.
    pub continues: bool,
    pub is_bulk: bool,
}

#[derive(Clone, PartialEq)]
pub enum PatchPartKind {
    /// The summary of a commit: its hash and subject.
    Commit(Box<str>),
    /// The summary of a file: its path and counts.
    File(Box<str>),
    /// Some of the packages that a lock file's hunks change.
    Packages(Box<str>),
    /// A commit's fields, message and statistics, or any other text.
    Text,
    /// A file's lines before its first hunk.
    Header,
    Hunk,
}

impl PatchPartKind {
    /// Whether the part only stands for lines that other parts hold.
    pub fn is_summary(&self) -> bool {
        matches!(self, Self::Commit(_) | Self::File(_) | Self::Packages(_))
    }
}

impl<'a> Patch<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let (mut patch, mut commit, mut foreign) = (Self { text, ..Self::default() }, None, 0);
        for section in Sections::new(text) {
            let lines = section.lines;
            patch.line_count += lines.count;
            match section.kind {
                sections::SectionKind::File(file) => {
                    patch.push_file(&file, &summary::path(&file.header), &lines, commit);
                    continue;
                }
                sections::SectionKind::Commit => {
                    let kind = PatchPartKind::Commit(summary::of_commit(&lines).into());
                    commit = Some(patch.push(kind, &lines, None));
                }
                sections::SectionKind::Between => {}
                sections::SectionKind::Foreign => {
                    foreign += lines.lines().filter(|line| !line.is_empty()).count();
                }
            }
            patch.push_pieces(&PatchPartKind::Text, &lines, commit);
        }
        let total = patch.line_count;
        (total > 0 && (total - foreign) as f32 >= PATCH_SHARE * total as f32).then_some(patch)
    }

    pub fn of_hunks(text: &'a str, names: &[String]) -> Option<Self> {
        let file = Sections::new(text).take_hunks(&Cursor::new(text));
        if text.is_empty() || file.body.raw.len() < text.len() {
            return None;
        }
        let is_generated =
            |name: &&String| rules::of(Subject::Path, name).label() == Label::Generated;
        let path = names.iter().find(is_generated).map_or("hunks", String::as_str);
        let mut patch = Self { text, line_count: file.body.count, parts: Vec::new() };
        patch.push_file(&file, path, &file.body, None);
        Some(patch)
    }

    /// Whether the part is a file's header with hunks after it. That of a bare rename has none.
    pub fn has_hunks(&self, at: usize) -> bool {
        self.parts[at].kind == PatchPartKind::Header
            && self.parts.get(at + 1).is_some_and(|next| next.kind == PatchPartKind::Hunk)
    }

    fn push(&mut self, kind: PatchPartKind, stretch: &Stretch<'a>, parent: Option<usize>) -> usize {
        let (lines, raw) = (stretch.range(), stretch.raw);
        self.parts.push(PatchPart { kind, lines, raw, parent, continues: false, is_bulk: false });
        self.parts.len() - 1
    }

    /// Adds these lines as one part or, if they are many, as several under the first.
    fn push_pieces(&mut self, kind: &PatchPartKind, whole: &Stretch<'a>, parent: Option<usize>) {
        if LARGEST_WHOLE.holds(whole) {
            self.push(kind.clone(), whole, parent);
            return;
        }
        let (mut start, mut first) = (whole.start.clone(), None);
        while start.line < whole.range().end {
            let mut end = start.clone();
            let mut bytes = end.next().map_or(0, |line| line.len());
            while end.line < whole.range().end.min(start.line + PIECE.lines)
                && end.take_if(|line| {
                    bytes += line.len();
                    bytes <= PIECE.bytes
                })
            {}
            let piece = self.push(kind.clone(), &start.until(&end), first.or(parent));
            self.parts[piece].continues = first.is_some();
            (start, first) = (end, first.or(Some(piece)));
        }
    }

    fn push_file(
        &mut self,
        file: &File<'a>,
        path: &str,
        whole: &Stretch<'a>,
        commit: Option<usize>,
    ) {
        let is_bulk = bulk::is_file(path, &file.body);
        let summary =
            self.push(PatchPartKind::File(summary::of_file(file, path).into()), whole, commit);
        let header = self.push(PatchPartKind::Header, &file.header, Some(summary));
        for hunk in file.hunks() {
            let (first, is_bulk) = (self.parts.len(), is_bulk || bulk::is_minified(&hunk));
            self.push_pieces(&PatchPartKind::Hunk, &hunk, Some(header));
            self.parts[first..].iter_mut().for_each(|piece| piece.is_bulk = is_bulk);
        }
        if is_bulk && rules::of(Subject::Path, path).marks.has(Mark::Lock) {
            let end = whole.range().end;
            self.parts.extend(packages::changes(file.hunks()).into_iter().map(|line| PatchPart {
                kind: PatchPartKind::Packages(line.into()),
                lines: end..end,
                raw: "",
                parent: Some(summary),
                continues: false,
                is_bulk: false,
            }));
        }
    }
}
