//! A judged text as units for the fitter, and the text of any choice of them.

mod gap;
mod group;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use crate::judge::lines::{Claim, Fold, Tree, Verdict};
use crate::rules::Label;
use crate::select::{BY_LINES, Digest, Draft, Focus, Gaps, Need, Omission, Unit};
use crate::text::{self, LineIndex, Slice};
use crate::tokens;
use gap::Labels;

/// The rest of a line of more bytes is a unit of its own, and the first to go.
const WIDTH: usize = 400;
/// A gap with no more bytes than this is as cheap to show as to mark.
const SMALL_GAP: usize = 72;

/// What a unit stands for.
enum Piece {
    Lines(Range<usize>),
    /// What is past [`WIDTH`] on this line.
    Rest(usize),
    /// The name or place of one block in a group.
    Row {
        group: usize,
        nth: usize,
    },
}

/// How the lines that stay are printed, and what the marker adds about them.
#[derive(Clone, Copy)]
pub enum Style<'a> {
    /// Without colours, redraws and a runner's timestamps.
    Clean { may_cut: bool },
    /// As they are in this text.
    Verbatim { text: &'a str, note: &'static str },
}

pub struct Page<'a> {
    tree: &'a Tree<'a>,
    verdict: Verdict,
    focus: Focus,
    style: Style<'a>,
    gaps: Gaps,
    units: Vec<Unit>,
    pieces: Vec<Piece>,
    /// The unit of each line, of each long line's rest, and of each group's first row.
    unit_of: Vec<usize>,
    rests: HashMap<usize, usize>,
    first_rows: Vec<usize>,
}

impl<'a> Page<'a> {
    pub fn new(
        tree: &'a Tree<'a>,
        verdict: Verdict,
        style: Style<'a>,
        focus: &Focus,
        lines_before: usize,
    ) -> Self {
        let mut page = Self {
            tree,
            verdict,
            focus: focus.clone(),
            style,
            gaps: Gaps { lines_before },
            units: Vec::new(),
            pieces: Vec::new(),
            unit_of: Vec::new(),
            rests: HashMap::default(),
            first_rows: Vec::new(),
        };
        page.offer_lines();
        page.offer_rests();
        page.offer_rows();
        let mut units = std::mem::take(&mut page.units);
        focus.mark(&mut units, |unit| page.searched(unit));
        page.units = units;
        page
    }

    fn offer(&mut self, piece: Piece, unit: Unit) -> usize {
        self.pieces.push(piece);
        self.units.push(unit);
        self.units.len() - 1
    }

    fn offer_lines(&mut self) {
        for run in self.verdict.claims(self.tree).chunk_by(|_, next| next.is_joined) {
            let start = self.unit_of.len();
            let is_landmark = self.verdict.landmarks.binary_search(&start).is_ok();
            let parent = if is_landmark { None } else { self.tree.parents[start] };
            let mut unit = run[0].unit.under(parent.map(|parent| self.unit_of[parent]));
            if self.verdict.stays(start) && !matches!(self.style, Style::Clean { may_cut: true }) {
                unit.need = Need::Wanted;
            }
            let unit = self.offer(Piece::Lines(start..start + run.len()), unit);
            self.unit_of.resize(start + run.len(), unit);
        }
    }

    fn offer_rests(&mut self) {
        for (at, line) in self.tree.lines.iter().enumerate() {
            if line.text.len() > WIDTH + SMALL_GAP {
                let rest = Claim::of_rest(self.units[self.unit_of[at]]);
                let unit = self.offer(Piece::Rest(at), rest.under(Some(self.unit_of[at])));
                self.rests.insert(at, unit);
            }
        }
    }

    fn offer_rows(&mut self) {
        for group in 0..self.verdict.groups.len() {
            let first = self.verdict.groups[group].first.start;
            let message = self.tree.block_of(first).and_then(|block| self.tree.message(block));
            let (head, parent) =
                (self.units[self.unit_of[first]], self.unit_of[message.unwrap_or(first)]);
            self.first_rows.push(self.units.len());
            for nth in 0..self.verdict.groups[group].rows.len() {
                self.offer(Piece::Row { group, nth }, Claim::of_row(head, nth).under(Some(parent)));
            }
        }
    }

    /// The text in which a query or `--keep` finds a unit.
    fn searched(&self, unit: usize) -> Cow<'_, str> {
        let lines = &self.tree.lines;
        match &self.pieces[unit] {
            Piece::Lines(span) if span.len() == 1 => Cow::Borrowed(&lines[span.start].text),
            Piece::Lines(span) => lines[span.clone()]
                .iter()
                .map(|line| &*line.text)
                .collect::<Vec<_>>()
                .join("\n")
                .into(),
            Piece::Rest(at) => Cow::Borrowed(&lines[*at].text),
            Piece::Row { .. } => Cow::Borrowed(""),
        }
    }

    /// Whether each line is printed. Gaps too small to pay for their label are.
    fn shown(&self, kept: &[bool]) -> Vec<bool> {
        let mut shown: Vec<bool> = self.unit_of.iter().map(|&unit| kept[unit]).collect();
        let mut start = 0;
        for run in shown.chunk_by_mut(|a, b| a == b) {
            let span = start..start + run.len();
            start = span.end;
            let bytes = || {
                self.tree.lines[span.clone()]
                    .iter()
                    .map(|line| line.body().len() + 4)
                    .sum::<usize>()
            };
            // Part of a quotation would mislead, and a group has counted its members.
            let may_show = |at: usize| match self.verdict.folds[at] {
                Some(reason) => !matches!(reason, Fold::Member(_)),
                None => self.tree.lines[at].label != Label::Quote,
            };
            let is_under_shown = |at: usize| {
                self.tree.parents[at]
                    .is_none_or(|parent| parent >= span.start || kept[self.unit_of[parent]])
            };
            if !run[0]
                && run.len() <= SMALL_GAP
                && bytes() <= SMALL_GAP
                && span.clone().all(|at| may_show(at) && is_under_shown(at))
            {
                run.fill(true);
            }
        }
        shown
    }

    /// The runs of lines that are not printed. One ends where a group's first block does.
    fn hidden(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let shown = self.shown(kept);
        let ends = self.group_ends(kept);
        let mut hidden: Vec<Range<usize>> = Vec::new();
        for at in (0..shown.len()).filter(|&at| !shown[at]) {
            match hidden.last_mut().filter(|last| last.end == at && !ends.contains_key(&at)) {
                Some(last) => last.end += 1,
                None => hidden.push(at..at + 1),
            }
        }
        hidden
    }

    /// The groups that are shown, by the line after their first block.
    fn group_ends(&self, kept: &[bool]) -> HashMap<usize, usize> {
        let groups = self.verdict.groups.iter().enumerate();
        groups
            .filter(|(_, group)| kept[self.unit_of[group.first.start]])
            .map(|(at, group)| (group.first.end, at))
            .collect()
    }

    /// Whether the line under a group's first block has counted these lines, so that they need no
    /// gap. What stands above them must not then look as if nothing had followed it.
    fn is_counted_above(&self, gap: &Range<usize>, shown: &[bool]) -> bool {
        let is_member = |at: usize| matches!(self.verdict.folds[at], Some(Fold::Member(it)) if shown[self.verdict.groups[it].first.start]);
        let is_trimming = |at: usize| {
            self.verdict.folds[at] == Some(Fold::Heading)
                || self.tree.lines[at].label == Label::Ruler
        };
        let Some(before) = gap.start.checked_sub(1) else { return false };
        let ends_block = self.tree.block_of(before).is_some_and(|it| it.lines.end == gap.start);
        gap.clone().any(is_member)
            && gap.clone().all(|at| is_member(at) || is_trimming(at))
            && (ends_block || !self.verdict.stays(before))
            && self.tree.parents[gap.start] != Some(before)
    }

    fn write_line(&self, at: usize, kept: &[bool], index: Option<&LineIndex>, body: &mut String) {
        let line = &self.tree.lines[at];
        if self.rests.get(&at).is_some_and(|&rest| !kept[rest]) {
            body.extend([&text::clip(&line.text, WIDTH), "\n"]);
        } else if let (Style::Verbatim { text, .. }, Some(index)) = (self.style, index) {
            let lines = self.tree.numbers(&(at..at + 1));
            let start = if at == 0 { 0 } else { line.number };
            *body += text.span(index.bytes(start..lines.end));
        } else {
            body.extend([&line.text, "\n"]);
        }
    }
}

impl Draft for Page<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let lines = &self.tree.lines;
        match &self.pieces[unit] {
            Piece::Lines(span) => {
                let width =
                    |at: usize| if self.rests.contains_key(&at) { WIDTH } else { usize::MAX };
                let size: usize = span
                    .clone()
                    .map(|at| tokens::measure(lines[at].text.span(..width(at))) + 1)
                    .sum();
                // A unit that is taken before both of its neighbours splits a gap in two.
                let class = |unit: usize| self.units.get(unit).map(|it| (it.need, it.merit));
                let splits =
                    class(unit) > class(unit.wrapping_sub(1)) || self.units[unit].relevance > 0.0;
                size + if splits { Gaps::COST } else { 0 }
            }
            Piece::Rest(at) => tokens::measure(lines[*at].text.span(WIDTH..)),
            Piece::Row { group, nth } => group::cost(&self.verdict.groups[*group], *nth),
        }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let (lines, ends, shown) = (&self.tree.lines, self.group_ends(kept), self.shown(kept));
        let (index, note, hint) = match self.style {
            // Nobody retrieves noise, so only a digest that may cut content says how.
            Style::Clean { may_cut } => (None, "", if may_cut { BY_LINES } else { "" }),
            Style::Verbatim { text, note } => (Some(LineIndex::new(text)), note, ""),
        };
        let (mut body, mut labels) = (String::new(), Labels::new(self.tree, &self.verdict, &shown));
        let (mut gaps, mut at, mut hidden) = (self.hidden(kept).into_iter().peekable(), 0, 0);
        let mut follows_line = false;
        while at < lines.len() {
            if let Some(gap) = gaps.next_if(|gap| gap.start == at) {
                let numbers = self.tree.numbers(&gap);
                hidden += numbers.len();
                follows_line = self.is_counted_above(&gap, &shown);
                if !follows_line {
                    self.gaps.write(&mut body, numbers, &labels.of(&gap));
                }
                at = gap.end;
            } else {
                if follows_line && index.is_none() && lines[at].number > lines[at - 1].number + 1 {
                    body.push('\n');
                }
                self.write_line(at, kept, index.as_ref(), &mut body);
                (follows_line, at) = (true, at + 1);
            }
            if let Some(&nth) = ends.get(&at) {
                group::write(&self.verdict.groups[nth], &mut body, |row| {
                    kept[self.first_rows[nth] + row]
                });
            }
        }
        gap::write_gone(&self.verdict, &mut body);
        Digest {
            body,
            omitted: format!("{hidden} of {} lines folded{note}", self.tree.total),
            hint,
        }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        text::merged(self.hidden(kept).iter().map(|gap| self.tree.numbers(gap)))
    }

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let mut all: Vec<Omission> = Vec::new();
        for at in self.hidden(kept).into_iter().flatten() {
            let reason = self.verdict.reason(self.tree, &self.focus, at);
            // A blank line goes with the line before it, if that goes.
            let mut lines = self.tree.numbers(&(at..at + 1));
            lines.start = lines.start.max(all.last().map_or(0, |last| last.lines.end));
            match all.last_mut() {
                Some(last) if last.lines.end == lines.start && last.reason == reason => {
                    last.lines.end = lines.end
                }
                _ => all.push(Omission { lines, reason }),
            }
        }
        all
    }
}
