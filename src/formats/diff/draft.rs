//! The draft of a patch: every commit and file by name, then hunks and messages as they were.

use std::fmt::Write;
use std::ops::Range;

use super::bulk;
use super::parts::{Kind, Patch};
use crate::formats::lines::{GAP_COST, write_gap};
use crate::select::{BY_LINES, Digest, Draft, Focus, Need, Unit};
use crate::{text, tokens};

/// The other pieces of a matching hunk follow the match at this share of its relevance.
const SAME_HUNK: f32 = 0.9;

pub struct Outline<'a> {
    patch: &'a Patch<'a>,
    units: Vec<Unit>,
}

impl<'a> Outline<'a> {
    pub fn new(patch: &'a Patch<'a>, focus: &Focus) -> Self {
        let parts = &patch.parts;
        let (mut units, mut turn) = (Vec::with_capacity(parts.len()), 0.0);
        for run in parts.chunk_by(|_, next| next.continues) {
            let part = &run[0];
            let size = bulk::size(&patch.lines[part.lines.start..run[run.len() - 1].lines.end]);
            let has_hunks =
                || parts.get(units.len() + 1).is_some_and(|next| next.kind == Kind::Hunk);
            turn = if part.kind == Kind::Hunk { turn + 1.0 } else { 0.0 };
            let unit = match part.kind {
                Kind::Commit(_) => Unit::scored(Need::Wanted, 8.0),
                Kind::File(_) if part.parent.is_none() => Unit::scored(Need::Essential, 6.0),
                Kind::File(_) => Unit::scored(Need::Wanted, 6.0),
                // A header comes with the first of its hunks.
                Kind::Header if has_hunks() => Unit::scored(Need::Spare, -1.0),
                Kind::Header => Unit::scored(Need::Wanted, 0.0),
                Kind::Text => Unit::scored(Need::Wanted, 4.0),
                Kind::Hunk if part.is_bulk => Unit::scored(Need::Spare, 0.0),
                // Something of every file first, and small hunks before large, to show the most.
                Kind::Hunk => {
                    Unit::scored(Need::Wanted, 1.0 / turn + 2.0 / (1.0 + size as f32 / 1000.0))
                }
            };
            units.extend(run.iter().map(|part| unit.under(part.parent)));
        }
        let mut path = "";
        let paths: Vec<&str> = (parts.iter())
            .map(|part| {
                match &part.kind {
                    Kind::File(summary) => path = summary,
                    Kind::Commit(_) | Kind::Text => path = "",
                    Kind::Header | Kind::Hunk => {}
                }
                path
            })
            .collect();
        focus.mark(&mut units, |at| match parts[at].kind {
            Kind::Commit(_) | Kind::Header => String::new(),
            Kind::File(_) => paths[at].to_owned(),
            Kind::Text | Kind::Hunk => {
                patch.lines[parts[at].lines.clone()].join("\n") + "\n" + paths[at]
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
        Self { patch, units }
    }

    /// Whether the part's own lines are printed. A header is not, without any of its hunks.
    fn is_shown(&self, at: usize, kept: &[bool]) -> bool {
        let parts = &self.patch.parts;
        let hunks = || (at + 1..parts.len()).take_while(|&next| parts[next].kind == Kind::Hunk);
        match parts[at].kind {
            Kind::Commit(_) | Kind::File(_) => false,
            Kind::Header => {
                kept[at] && (hunks().next().is_none() || hunks().any(|hunk| kept[hunk]))
            }
            Kind::Text | Kind::Hunk => kept[at],
        }
    }

    /// What the marker says.
    fn omitted(&self, kept: &[bool], only_bulk: bool) -> String {
        let parts = || self.patch.parts.iter().zip(kept);
        let hidden: usize = self.dropped(kept).iter().map(Range::len).sum();
        let what = if only_bulk { "folded (lock files, generated or minified)" } else { "omitted" };
        let mut omitted =
            format!("{hidden} of {} {what}", text::counted(self.patch.raw.len(), "line"));
        let mut unnamed = |noun: &str, is_one: fn(&Kind) -> bool| {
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
        unnamed("commit", |kind| matches!(kind, Kind::Commit(_)));
        unnamed("file", |kind| matches!(kind, Kind::File(_)));
        if parts().any(|(part, _)| part.kind == Kind::Header) {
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
            Kind::Commit(summary) | Kind::File(summary) => tokens::measure(summary) + GAP_COST,
            _ => tokens::measure(&self.patch.raw[part.lines.clone()].concat()),
        }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let parts = &self.patch.parts;
        let only_bulk = parts
            .iter()
            .zip(kept)
            .all(|(part, &kept)| kept || part.is_bulk || part.kind == Kind::Header);
        let (mut body, mut next) = (String::new(), 0);
        for (at, part) in parts.iter().enumerate().filter(|&(at, _)| kept[at]) {
            let (start, end) = (part.lines.start, part.lines.end);
            match &part.kind {
                Kind::Commit(headline) if !kept[at + 1] => {
                    write_gap(&mut body, &mut next, start, None);
                    write_gap(&mut body, &mut next, end, Some(headline));
                }
                Kind::File(summary) => {
                    write_gap(&mut body, &mut next, start, None);
                    if !self.is_shown(at + 1, kept) {
                        write_gap(&mut body, &mut next, end, Some(summary));
                    } else if !only_bulk {
                        let _ = writeln!(body, "[{summary}]");
                    }
                }
                _ if self.is_shown(at, kept) => {
                    write_gap(&mut body, &mut next, start, None);
                    body.extend(self.patch.raw[start..end].iter().copied());
                    next = end;
                }
                _ => {}
            }
        }
        write_gap(&mut body, &mut next, self.patch.raw.len(), None);
        Digest { body, omitted: self.omitted(kept, only_bulk), hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let parts = self.patch.parts.iter().enumerate();
        let own = parts.filter(|(_, part)| !matches!(part.kind, Kind::Commit(_) | Kind::File(_)));
        crate::text::merged(
            own.filter(|&(at, _)| !self.is_shown(at, kept)).map(|(_, part)| part.lines.clone()),
        )
    }
}
