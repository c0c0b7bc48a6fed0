//! The draft of a text that is made from the input, as a page's is from its markup. Its gaps have
//! no line numbers, which would not be the original's.

use std::ops::Range;

use crate::select::{Digest, Draft, Excerpt, Omission, Reason, Unit};

pub struct Rendered<'a> {
    pub excerpt: Excerpt<'a>,
    /// What the marker says if all of the text is shown...
    pub omitted: String,
    /// ...and what it calls the text if not.
    pub name: &'static str,
    pub hint: &'static str,
    /// The number of lines of the input.
    pub lines: usize,
}

impl Draft for Rendered<'_> {
    fn units(&self) -> &[Unit] {
        self.excerpt.units()
    }

    fn cost(&self, unit: usize) -> usize {
        self.excerpt.cost(unit)
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let Digest { body, omitted: cut, .. } = self.excerpt.render(kept);
        if !kept.contains(&false) {
            return Digest { body, omitted: self.omitted.clone(), hint: self.hint };
        }
        let is_gap = |line: &str| line.starts_with("[… line") && line.ends_with("]\n");
        let lines =
            body.split_inclusive('\n').map(|line| if is_gap(line) { "[…]\n" } else { line });
        Digest { body: lines.collect(), omitted: format!("{}, {cut}", self.name), hint: self.hint }
    }

    /// No line of the input is shown as it was.
    fn dropped(&self, _: &[bool]) -> Vec<Range<usize>> {
        std::iter::once(0..self.lines).collect()
    }

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let markup = Reason::Noise { what: "markup, whose text is shown", rule: None };
        Omission::all(
            self.dropped(kept),
            if kept.contains(&false) { &Reason::NoRoom } else { &markup },
        )
    }
}
