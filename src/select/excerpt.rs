//! The draft for formats that show pieces of the input verbatim, in order, with gaps between.

use std::ops::Range;

use super::{BY_LINES, Digest, Draft, Focus, Gaps, LineCounts, Unit};
use crate::text::{self, Slice};
use crate::tokens;

/// About what a gap line costs, shared between the pieces on its two sides.
const GAP_COST: usize = 3;
/// White space of up to this many bytes is cheaper to show than to mark.
const BLANK_GAP: usize = 16;

pub struct Excerpt<'a> {
    text: &'a str,
    index: LineCounts,
    gaps: Gaps,
    /// What the marker adds to its count.
    note: &'static str,
    spans: Vec<Range<usize>>,
    units: Vec<Unit>,
}

impl<'a> Excerpt<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            index: LineCounts::new(text),
            gaps: Gaps::default(),
            note: "",
            spans: Vec::new(),
            units: Vec::new(),
        }
    }

    /// Numbers the lines as those of an input that has this many before the text.
    #[must_use]
    pub fn after(self, lines_before: usize) -> Self {
        Self { gaps: Gaps { lines_before }, ..self }
    }

    #[must_use]
    pub fn noting(self, note: &'static str) -> Self {
        Self { note, ..self }
    }

    /// Offers these bytes, which lie after all earlier ones, and gives the unit's index.
    pub fn push(&mut self, span: Range<usize>, unit: Unit) -> usize {
        self.spans.push(span);
        self.units.push(unit);
        self.units.len() - 1
    }

    /// Applies the query and `--keep` to the pieces offered so far.
    pub fn focus(&mut self, focus: &Focus) {
        focus.mark(&mut self.units, |at| self.text.span(self.spans[at].clone()));
    }

    /// Changes the units after [`Self::focus`], as when a match lifts its neighbours.
    pub fn units_mut(&mut self) -> &mut [Unit] {
        &mut self.units
    }

    /// Each kept span after the gap before it, and last the closing gap before an empty span.
    fn stretches(&self, kept: &[bool]) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let shown =
            self.spans.iter().zip(kept).filter(|(_, kept)| **kept).map(|(span, _)| span.clone());
        let mut end = 0;
        shown.chain(std::iter::once(self.text.len()..self.text.len())).map(move |span| {
            let gap = std::mem::replace(&mut end, span.end)..span.start;
            if gap.len() <= BLANK_GAP && self.text.span(gap.clone()).trim().is_empty() {
                return (gap.start..gap.start, gap.start..span.end);
            }
            (gap, span)
        })
    }
}

impl Draft for Excerpt<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        tokens::measure(self.text.span(self.spans[unit].clone())) + GAP_COST
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let mut body = String::new();
        for (gap, span) in self.stretches(kept) {
            if !gap.is_empty() {
                if !body.is_empty() && !body.ends_with('\n') {
                    body.push('\n');
                }
                self.gaps.write(&mut body, self.index.lines(self.text, gap), "");
            }
            body += self.text.span(span);
        }
        let hidden: usize = self.dropped(kept).iter().map(Range::len).sum();
        let total = self.index.lines(self.text, 0..self.text.len()).len();
        let omitted = format!("{hidden} of {total} lines omitted or cut{}", self.note);
        Digest { body, omitted, hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let gaps = self.stretches(kept).map(|(gap, _)| gap).filter(|gap| !gap.is_empty());
        text::merged(gaps.map(|gap| self.index.lines(self.text, gap)))
    }
}
