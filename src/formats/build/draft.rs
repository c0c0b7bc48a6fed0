//! A run as units for the fitter, and the text of any choice of them.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::fold::{Folds, Reason};
use super::gap::Labels;
use super::rank;
use super::read::{Output, Role};
use crate::select::{BY_LINES, Digest, Draft, Focus, Gaps, Merit, Need, Unit};
use crate::text::{self, LineIndex, Slice};
use crate::tokens;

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
    Clean { hint: &'static str },
    /// As they are in this text.
    Verbatim { text: &'a str, note: &'static str },
}

pub struct Run<'a> {
    output: &'a Output<'a>,
    folds: Folds,
    style: Style<'a>,
    gaps: Gaps,
    units: Vec<Unit>,
    pieces: Vec<Piece>,
    /// The unit of each line, of each long line's rest, and of each group's first row.
    unit_of: Vec<usize>,
    rests: HashMap<usize, usize>,
    first_rows: Vec<usize>,
}

impl<'a> Run<'a> {
    pub fn new(
        output: &'a Output<'a>,
        folds: Folds,
        style: Style<'a>,
        focus: &Focus,
        lines_before: usize,
    ) -> Self {
        let mut run = Self {
            output,
            folds,
            style,
            gaps: Gaps { lines_before },
            units: Vec::new(),
            pieces: Vec::new(),
            unit_of: Vec::new(),
            rests: HashMap::default(),
            first_rows: Vec::new(),
        };
        run.offer_lines();
        run.offer_rests();
        run.offer_rows();
        let mut units = std::mem::take(&mut run.units);
        focus.mark(&mut units, |unit| run.searched(unit));
        run.units = units;
        run
    }

    fn offer(&mut self, piece: Piece, unit: Unit) -> usize {
        self.pieces.push(piece);
        self.units.push(unit);
        self.units.len() - 1
    }

    fn offer_lines(&mut self) {
        let worths = rank::of(self.output, &self.folds);
        for run in worths.chunk_by(|_, next| next.is_joined) {
            let start = self.unit_of.len();
            let need = if self.folds.stays(start) && !run[0].is_spare {
                Need::Wanted
            } else {
                Need::Spare
            };
            let is_landmark = self.folds.landmarks.binary_search(&start).is_ok();
            let parent = self.output.outline.parents[start].filter(|_| !is_landmark);
            let parent = parent.map(|parent| self.unit_of[parent]);
            let unit = Unit::new(need, run[0].merit).ranked(run[0].score).under(parent);
            let unit = self.offer(Piece::Lines(start..start + run.len()), unit);
            self.unit_of.resize(start + run.len(), unit);
        }
    }

    fn offer_rests(&mut self) {
        for (at, _) in self
            .output
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.text.len() > WIDTH + SMALL_GAP)
        {
            let head = self.units[self.unit_of[at]];
            let rest = match head.merit >= Merit::Cause {
                true => Unit::new(head.need, Merit::Sample).ranked(head.score),
                false => Unit::new(head.need, Merit::Noise),
            };
            let unit = self.offer(Piece::Rest(at), rest.under(Some(self.unit_of[at])));
            self.rests.insert(at, unit);
        }
    }

    /// A failure's name or place is as needed as its first block, and as many of them as fit.
    fn offer_rows(&mut self) {
        for group in 0..self.folds.groups.len() {
            let first = self.folds.groups[group].first.clone();
            let message = first
                .clone()
                .find(|&at| matches!(self.output.lines[at].role, Role::Error | Role::Warning));
            let parent = self.unit_of[message.unwrap_or(first.start)];
            let head = self.units[self.unit_of[first.start]];
            self.first_rows.push(self.units.len());
            for nth in 0..self.folds.groups[group].rows.len() {
                let merit = if head.merit >= Merit::Warning { head.merit } else { Merit::Routine };
                let unit = Unit::new(Need::Wanted, merit).ranked(head.score - (nth as f32).ln_1p());
                self.offer(Piece::Row { group, nth }, unit.under(Some(parent)));
            }
        }
    }

    /// The text in which a query or `--keep` finds a unit.
    fn searched(&self, unit: usize) -> Cow<'_, str> {
        let lines = &self.output.lines;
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
                self.output.lines[span.clone()]
                    .iter()
                    .map(|line| line.body().len() + 4)
                    .sum::<usize>()
            };
            // Part of a quotation would mislead, and a group has counted its members.
            let may_show = |at: usize| match self.folds.of_line[at] {
                Some(reason) => !matches!(reason, Reason::Member(_)),
                None => self.output.lines[at].role != Role::Quote,
            };
            let is_under_shown = |at: usize| {
                self.output.outline.parents[at]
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
        let groups = self.folds.groups.iter().enumerate();
        groups
            .filter(|(_, group)| kept[self.unit_of[group.first.start]])
            .map(|(at, group)| (group.first.end, at))
            .collect()
    }

    fn write_line(&self, at: usize, kept: &[bool], index: Option<&LineIndex>, body: &mut String) {
        let line = &self.output.lines[at];
        if self.rests.get(&at).is_some_and(|&rest| !kept[rest]) {
            body.extend([&text::clip(&line.text, WIDTH), "\n"]);
        } else if let (Style::Verbatim { text, .. }, Some(index)) = (self.style, index) {
            let lines = self.output.numbers(&(at..at + 1));
            let start = if at == 0 { 0 } else { line.number };
            *body += text.span(index.bytes(start..lines.end));
        } else {
            body.extend([&line.text, "\n"]);
        }
    }
}

impl Draft for Run<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let lines = &self.output.lines;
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
            Piece::Row { group, nth } => self.folds.groups[*group].cost(*nth),
        }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let (lines, ends) = (&self.output.lines, self.group_ends(kept));
        let index = if let Style::Verbatim { text, .. } = self.style {
            Some(LineIndex::new(text))
        } else {
            None
        };
        let (mut body, mut labels) = (String::new(), Labels::new(self.output, &self.folds));
        let (mut gaps, mut at, mut hidden) = (self.hidden(kept).into_iter().peekable(), 0, 0);
        let is_counted = |at: usize| match self.folds.of_line[at] {
            Some(Reason::Member(group)) => kept[self.unit_of[self.folds.groups[group].first.start]],
            reason => reason == Some(Reason::Heading) || lines[at].role == Role::Rule,
        };
        let mut follows_line = false;
        while at < lines.len() {
            if let Some(gap) = gaps.next_if(|gap| gap.start == at) {
                let numbers = self.output.numbers(&gap);
                hidden += numbers.len();
                // The line under a group's first block has counted the others.
                let has_member =
                    gap.clone().any(|at| matches!(self.folds.of_line[at], Some(Reason::Member(_))));
                // But what stands above them must not look as if nothing had followed it.
                let parent =
                    self.output.outline.parents[gap.start].filter(|&it| it + 1 == gap.start);
                let follows_block = self.output.outline.block_ends_at(gap.start)
                    || gap.start > 0 && !self.folds.stays(gap.start - 1);
                follows_line =
                    has_member && gap.clone().all(is_counted) && follows_block && parent.is_none();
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
            if let Some(&group) = ends.get(&at) {
                self.folds.groups[group].write(&mut body, |nth| kept[self.first_rows[group] + nth]);
            }
        }
        body += &self.folds.gone;
        let (note, hint) = match self.style {
            Style::Clean { hint } => ("", hint),
            Style::Verbatim { note, .. } => (note, ""),
        };
        Digest {
            body,
            omitted: format!("{hidden} of {} lines folded{note}", self.output.total),
            hint,
        }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        text::merged(self.hidden(kept).iter().map(|gap| self.output.numbers(gap)))
    }
}

impl Style<'_> {
    /// Nobody retrieves noise, so only a digest that may cut content says how.
    pub const NOISE: Self = Self::Clean { hint: "" };
    pub const CONTENT: Self = Self::Clean { hint: BY_LINES };
}
