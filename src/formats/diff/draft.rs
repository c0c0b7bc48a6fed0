//! The draft of a patch: every commit and file by name, then hunks and messages as they were.

use std::fmt::Write;
use std::ops::Range;

use super::parts::{Patch, PatchPartKind};
use crate::formats::bulk;
use crate::select::{BY_LINES, Digest, Draft, Focus, Gaps, Merit, Need, Omission, Reason, Unit};
use crate::{text, tokens};

/// The other pieces of a matching hunk follow the match at this share of its relevance.
const SAME_HUNK: f32 = 0.9;

pub struct Outline<'a> {
    patch: &'a Patch<'a>,
    gaps: Gaps,
    units: Vec<Unit>,
}

impl<'a> Outline<'a> {
    pub fn new(patch: &'a Patch<'a>, focus: &Focus, gaps: Gaps) -> Self {
        let parts = &patch.parts;
        let (mut units, mut turn) = (Vec::with_capacity(parts.len()), 0_usize);
        for run in parts.chunk_by(|_, next| next.continues) {
            let part = &run[0];
            let length = run.iter().map(|piece| piece.lines.len()).sum::<usize>();
            turn = if part.kind == PatchPartKind::Hunk { turn + 1 } else { 0 };
            let unit = match part.kind {
                PatchPartKind::Commit(_) => Unit::new(Need::Wanted, Merit::Summary),
                PatchPartKind::File(_) if part.parent.is_none() => {
                    Unit::new(Need::Essential, Merit::Outline)
                }
                PatchPartKind::File(_) => Unit::new(Need::Wanted, Merit::Outline),
                PatchPartKind::Packages(_) => Unit::new(Need::Wanted, Merit::Routine),
                // A header comes with the first of its hunks.
                PatchPartKind::Header if patch.has_hunks(units.len()) => {
                    Unit::new(Need::Spare, Merit::Noise).ranked(f32::MIN)
                }
                PatchPartKind::Header => Unit::new(Need::Wanted, Merit::Noise),
                PatchPartKind::Text => Unit::new(Need::Wanted, Merit::Sample),
                PatchPartKind::Hunk if part.is_bulk => Unit::new(Need::Spare, Merit::Noise),
                // Something of every file first, and short hunks before long, to show the most.
                PatchPartKind::Hunk => {
                    Unit::new(Need::Wanted, Merit::Routine).ranked(1.0 / (turn * length) as f32)
                }
            };
            units.extend(run.iter().map(|part| unit.under(part.parent)));
        }
        let mut path = "";
        let paths: Vec<&str> = (parts.iter())
            .map(|part| {
                match &part.kind {
                    PatchPartKind::File(summary) => path = summary,
                    PatchPartKind::Commit(_) | PatchPartKind::Text => path = "",
                    PatchPartKind::Packages(_) | PatchPartKind::Header | PatchPartKind::Hunk => {}
                }
                path
            })
            .collect();
        focus.mark(&mut units, |at| match parts[at].kind {
            PatchPartKind::Commit(_) | PatchPartKind::Header => String::new(),
            PatchPartKind::File(_) => paths[at].to_owned(),
            PatchPartKind::Packages(ref line) => line.to_string(),
            PatchPartKind::Text | PatchPartKind::Hunk => {
                [&text::uncoloured(parts[at].raw), paths[at]].concat()
            }
        });
        let mut rest = &mut units[..];
        for run in parts.chunk_by(|_, next| next.continues) {
            let pieces;
            (pieces, rest) = rest.split_at_mut(run.len());
            let best = pieces.iter().map(|piece| piece.relevance).fold(0.0, f32::max);
            if !run[0].is_bulk {
                pieces
                    .iter_mut()
                    .for_each(|piece| piece.relevance = piece.relevance.max(SAME_HUNK * best));
            }
        }
        Self { patch, gaps, units }
    }

    /// Whether the part's own lines are printed. A header is not, without any of its hunks.
    fn is_shown(&self, at: usize, kept: &[bool]) -> bool {
        let parts = &self.patch.parts;
        let hunks =
            || (at + 1..parts.len()).take_while(|&next| parts[next].kind == PatchPartKind::Hunk);
        match parts[at].kind {
            PatchPartKind::Commit(_) | PatchPartKind::File(_) | PatchPartKind::Packages(_) => false,
            PatchPartKind::Header => {
                kept[at] && (!self.patch.has_hunks(at) || hunks().any(|hunk| kept[hunk]))
            }
            PatchPartKind::Text | PatchPartKind::Hunk => kept[at],
        }
    }

    /// What the marker says.
    fn omitted(&self, kept: &[bool], only_bulk: bool) -> String {
        let parts = || self.patch.parts.iter().zip(kept);
        let hidden: usize = self.dropped(kept).iter().map(Range::len).sum();
        let what = if only_bulk { "folded (lock files, generated or minified)" } else { "omitted" };
        let mut omitted =
            format!("{hidden} of {} {what}", text::counted(self.patch.line_count, "line"));
        let mut unnamed = |noun: &str, is_one: fn(&PatchPartKind) -> bool| {
            let all = || parts().filter(|(part, _)| is_one(&part.kind));
            let count = all().filter(|(_, kept)| !**kept).count();
            if count > 0 {
                let _ = write!(
                    omitted,
                    ", {count} of {} not named",
                    text::counted(all().count(), noun)
                );
            }
        };
        unnamed("commit", |kind| matches!(kind, PatchPartKind::Commit(_)));
        unnamed("file", |kind| matches!(kind, PatchPartKind::File(_)));
        if parts().any(|(part, _)| part.kind == PatchPartKind::Header) {
            omitted += ", so this is no longer a patch";
        }
        omitted
    }
}

impl Draft for Outline<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let part = &self.patch.parts[unit];
        match &part.kind {
            PatchPartKind::Commit(summary) | PatchPartKind::File(summary) => {
                tokens::measure(summary) + Gaps::COST
            }
            PatchPartKind::Packages(line) => tokens::measure(line) + 2,
            _ => tokens::measure(part.raw),
        }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let parts = &self.patch.parts;
        // A header with hunks goes only with them, so they say whether it is bulk.
        let only_bulk =
            (0..parts.len()).all(|at| kept[at] || parts[at].is_bulk || self.patch.has_hunks(at));
        let (mut body, mut next) = (String::new(), 0);
        for (at, part) in parts.iter().enumerate().filter(|&(at, _)| kept[at]) {
            let is_shown = self.is_shown(at, kept);
            if is_shown || part.kind.is_summary() {
                self.gaps.write(&mut body, next..part.lines.start, "");
                next = next.max(part.lines.start);
            }
            match &part.kind {
                // The first thing under a summary is its commit's text or its file's header.
                PatchPartKind::Commit(summary) | PatchPartKind::File(summary)
                    if !self.is_shown(at + 1, kept) =>
                {
                    self.gaps.write(&mut body, part.lines.clone(), summary);
                    next = part.lines.end;
                }
                PatchPartKind::File(summary) if !only_bulk => body.extend(["[", summary, "]\n"]),
                PatchPartKind::Packages(line) => body.extend(["[", line, "]\n"]),
                _ if is_shown => {
                    body += part.raw;
                    next = part.lines.end;
                }
                _ => {}
            }
        }
        self.gaps.write(&mut body, next..self.patch.line_count, "");
        Digest { body, omitted: self.omitted(kept, only_bulk), hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let parts = self.patch.parts.iter().enumerate();
        let own = parts.filter(|(_, part)| !part.kind.is_summary());
        text::merged(
            own.filter(|&(at, _)| !self.is_shown(at, kept)).map(|(_, part)| part.lines.clone()),
        )
    }

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let parts = &self.patch.parts;
        let reason =
            Reason::Noise { what: "a lock file, or generated or minified code", rule: None };
        // A header goes for the same reason as the hunk under it.
        let is_bulk = |at: usize| parts[at + usize::from(self.patch.has_hunks(at))].is_bulk;
        let lines = (0..parts.len()).filter(|&at| is_bulk(at)).map(|at| parts[at].lines.clone());
        bulk::explained(
            self.dropped(kept),
            Omission::all(lines.collect(), &reason),
            &Reason::NoRoom,
        )
    }
}
