//! The bulk inside any text: base64, and columns of checksums.

use std::ops::Range;

use crate::rules::{self, Label, Subject};
use crate::select::{
    BY_LINES, Digest, Draft, Focus, LineCounts, Merit, Need, Omission, Reason, Unit,
};
use crate::signals::encoded;
use crate::text::{self, Slice};
use crate::tokens;

/// Fewer checksums are no column, and may be what the command was run for.
pub const FEWEST_CHECKSUMS: usize = 8;
/// Opens each note.
pub const NOTE: &str = "(… ";

pub const BASE64: Reason = Reason::Noise { what: "base64", rule: None };

pub fn reason(what: &'static str, found: rules::Found) -> Reason {
    Reason::Noise { what, rule: found.rule.map(|rule| rule.id.into()) }
}

/// Each of the dropped lines once: with the first of the known reasons that covers it, or else
/// with the other.
pub fn explained(
    dropped: Vec<Range<usize>>,
    mut known: Vec<Omission>,
    other: &Reason,
) -> Vec<Omission> {
    known.sort_by_key(|omission| omission.lines.start);
    let (mut known, mut all) = (known.into_iter().peekable(), Vec::<Omission>::new());
    for Range { mut start, end } in dropped {
        while start < end {
            while known.next_if(|omission| omission.lines.end <= start).is_some() {}
            let (until, reason) = match known.peek() {
                Some(next) if next.lines.start <= start => (next.lines.end.min(end), &next.reason),
                next => (next.map_or(end, |next| next.lines.start.min(end)), other),
            };
            match all.last_mut() {
                Some(last) if last.lines.end == start && last.reason == *reason => {
                    last.lines.end = until
                }
                _ => all.push(Omission { lines: start..until, reason: reason.clone() }),
            }
            start = until;
        }
    }
    all
}

/// Whether `--keep` matches, or a rule of the user's calls the text a failure. It is then no noise.
pub fn is_pinned(focus: &Focus, text: &str) -> bool {
    focus.pins(text) || focus.rule_for(text).is_some_and(|rule| rule.label == Label::Failure)
}

/// Whether the text has a word of the query.
pub fn is_asked(focus: &Focus, text: &str) -> bool {
    focus.query.as_ref().is_some_and(|query| !query.hits(text).found.is_empty())
}

/// A text that is already without its bulk, as a draft of one unit.
pub struct Finished {
    pub body: String,
    pub omitted: String,
    pub omissions: Vec<Omission>,
}

impl Draft for Finished {
    fn units(&self) -> &[Unit] {
        const ALL: Unit = Unit {
            need: Need::Essential,
            merit: Merit::Routine,
            score: 0.0,
            relevance: 0.0,
            parent: None,
        };
        &[ALL]
    }

    fn cost(&self, _: usize) -> usize {
        tokens::measure(&self.body)
    }

    fn render(&self, _: &[bool]) -> Digest {
        Digest { body: self.body.clone(), omitted: self.omitted.clone(), hint: BY_LINES }
    }

    fn dropped(&self, _: &[bool]) -> Vec<Range<usize>> {
        text::merged(self.omissions.iter().map(|omission| omission.lines.clone()))
    }

    fn omissions(&self, _: &[bool]) -> Vec<Omission> {
        self.omissions.clone()
    }
}

struct Fold {
    bytes: Range<usize>,
    /// Counted from 0.
    lines: Range<usize>,
    what: String,
    is_blob: bool,
}

/// The stretches of a text that notes stand for, in order.
pub struct Bulk<'a> {
    text: &'a str,
    folds: Vec<Fold>,
    index: LineCounts,
}

impl<'a> Bulk<'a> {
    /// `None` if the text has none.
    pub fn find(text: &'a str, may_have_checksums: bool) -> Option<Self> {
        let fold = |bytes, what, is_blob| Fold { bytes, lines: 0..0, what, is_blob };
        let blobs =
            encoded::blobs(text).map(|blob| fold(blob.bytes.clone(), blob.to_string(), true));
        let mut folds: Vec<Fold> = blobs.collect();
        if may_have_checksums {
            let noun =
                |count| if count == 1 { "checksum".into() } else { format!("{count} checksums") };
            folds.extend(
                checksums(text).into_iter().map(|(bytes, count)| fold(bytes, noun(count), false)),
            );
        }
        if folds.is_empty() {
            return None;
        }
        folds.sort_by_key(|fold| fold.bytes.start);
        folds.dedup_by(|next, last| next.bytes.start < last.bytes.end);
        let index = LineCounts::new(text);
        folds.iter_mut().for_each(|fold| fold.lines = index.lines(text, fold.bytes.clone()));
        Some(Self { text, folds, index })
    }

    /// Whether the reader has asked for any of it.
    pub fn is_sought(&self, focus: &Focus) -> bool {
        self.folds.iter().any(|fold| {
            let own = self.text.span(fold.bytes.clone());
            if fold.is_blob {
                return is_pinned(focus, own);
            }
            let lines = self.text.span(self.index.bytes(self.text, fold.lines.clone()));
            is_pinned(focus, lines) || is_asked(focus, own)
        })
    }

    /// The text with a note for each stretch. With `keeps_lines`, empty lines make up for those
    /// that went, so that the rest keep their numbers.
    pub fn folded(&self, lines_before: usize, keeps_lines: bool) -> String {
        let (mut short, mut copied) = (String::new(), 0);
        for Fold { bytes, lines, what, is_blob } in &self.folds {
            let (first, last) = (lines_before + lines.start + 1, lines_before + lines.end);
            let place = match lines.len() {
                _ if !is_blob => String::new(),
                1 => format!(", in line {first}"),
                _ => format!(", in lines {first}-{last}"),
            };
            short.extend([self.text.span(copied..bytes.start), NOTE, what, &place, ")"]);
            copied = bytes.end;
            if keeps_lines {
                short.extend(std::iter::repeat_n('\n', lines.len() - 1));
            }
        }
        short + self.text.span(copied..)
    }

    /// The lines that are not shown whole, counted from 0.
    pub fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        self.folds.iter().map(|fold| fold.lines.clone())
    }

    pub fn omissions(&self) -> impl Iterator<Item = Omission> {
        self.folds.iter().map(|Fold { lines, is_blob, .. }| {
            let first = self.text.span(self.index.bytes(self.text, lines.start..lines.start + 1));
            let by_rule = || reason("checksums", rules::of(Subject::Member, first.trim()));
            Omission { lines: lines.clone(), reason: if *is_blob { BASE64 } else { by_rule() } }
        })
    }

    /// What a marker says of it.
    pub fn summary(&self) -> String {
        let has = |is_blob| self.folds.iter().any(|fold| fold.is_blob == is_blob);
        let kinds = [has(true).then_some("base64"), has(false).then_some("checksums")];
        let kinds = kinds.into_iter().flatten().collect::<Vec<_>>().join(" and ");
        let lines: usize = text::merged(self.lines()).iter().map(Range::len).sum();
        let total = self.index.lines(self.text, 0..self.text.len()).len();
        format!("{kinds} folded in {lines} of {}", text::counted(total, "line"))
    }
}

/// The checksums of a text that has a column of them, with their counts. Those on neighbouring
/// lines that say nothing else go together.
fn checksums(text: &str) -> Vec<(Range<usize>, usize)> {
    let (mut found, mut total): (Vec<(Range<usize>, usize)>, _) = (Vec::new(), 0);
    let (mut start, mut label_above) = (0, None);
    for (line, next) in text::lines(text) {
        let is_labelled = rules::of(Subject::Member, line.trim()).label() == Label::Checksum;
        let own = is_labelled.then(|| encoded::checksum(line)).flatten();
        let label = own.as_ref().map(|own| line.span(..own.start));
        match (own, found.last_mut()) {
            (None, _) => {}
            (Some(own), Some((bytes, count))) if label == label_above => {
                (bytes.end, *count) = (start + own.end, *count + 1);
            }
            (Some(own), _) => found.push((start + own.start..start + own.end, 1)),
        }
        total += usize::from(label.is_some());
        (start, label_above) = (next, label);
    }
    // One run is a list of checksums and nothing else, which is then what was asked for.
    if total >= FEWEST_CHECKSUMS && found.len() > 1 { found } else { Vec::new() }
}
