//! What a gap says of the lines in it. Its counts cover them all, and it never hides a failure.

use std::ops::Range;

use crate::judge::lines::{Fold, Tree, Verdict};
use crate::rules::Label;
use crate::text::{self, Slice};

/// What is gone is named in up to this many lines...
const MOST_GONE: usize = 12;
/// ...and a line that is named, in up to this many bytes.
const NAME_BYTES: usize = 120;

/// Labels the gaps of one digest, in order.
pub struct Labels<'a> {
    tree: &'a Tree<'a>,
    verdict: &'a Verdict,
    /// Whether each line is printed.
    shown: &'a [bool],
    /// The sources of the baseline that have been named.
    sources: Vec<&'a str>,
    /// The runner's time that was last told.
    time: &'a str,
}

/// What a line in a gap is counted as.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Folded(Fold),
    Failure,
    Warning,
    Other,
}

impl<'a> Labels<'a> {
    pub fn new(tree: &'a Tree<'a>, verdict: &'a Verdict, shown: &'a [bool]) -> Self {
        Self { tree, verdict, shown, sources: Vec::new(), time: "" }
    }

    pub fn of(&mut self, gap: &Range<usize>) -> String {
        let mut counts: Vec<(Sort, usize)> = Vec::new();
        let opening = self.verdict.folds[gap.start];
        let first_run = gap.clone().take_while(|&at| self.verdict.folds[at] == opening).count();
        for sort in gap.clone().map(|at| self.sort(at, gap.start..gap.start + first_run)) {
            match counts.iter_mut().rfind(|(known, _)| self.is_alike(*known, sort)) {
                Some((_, count)) => *count += 1,
                None => counts.push((sort, 1)),
            }
        }
        // Where content is cut, it is enough to say how much of it is alarming.
        let is_cut = counts.iter().any(|(sort, _)| *sort == Sort::Other);
        if is_cut {
            counts.retain(|(sort, _)| matches!(sort, Sort::Failure | Sort::Warning));
        }
        let is_alone = !is_cut && counts.len() == 1;
        let said: Vec<String> =
            counts.iter().map(|&(sort, count)| self.words(sort, count, is_alone, gap)).collect();
        let with = if is_cut && !said.is_empty() { "with " } else { "" };
        self.timed(with.to_owned() + &said.join(", "), gap.end)
    }

    /// `opening` is the first lines of the gap, as far as they go for one reason.
    fn sort(&self, at: usize, opening: Range<usize>) -> Sort {
        let line = &self.tree.lines[at];
        // A gap refers only to what the reader can see.
        let is_readable = |fold: &Fold| match *fold {
            Fold::Copy(report) => self.shown[self.tree.blocks[report].lines.start],
            Fold::Member(group) => self.shown[self.verdict.groups[group].first.start],
            Fold::Again(period) => {
                opening.contains(&at)
                    && opening.len().is_multiple_of(period)
                    && (opening.start - period..opening.start).all(|it| self.shown[it])
            }
            _ => true,
        };
        match self.verdict.folds[at].filter(is_readable) {
            Some(fold) => Sort::Folded(fold),
            None if line.is_failure() || line.is_bad_summary() => Sort::Failure,
            None if line.label == Label::Warning => Sort::Warning,
            None => Sort::Other,
        }
    }

    fn is_alike(&self, a: Sort, b: Sort) -> bool {
        match (a, b) {
            (Sort::Folded(Fold::Member(_)), Sort::Folded(Fold::Member(_))) => true,
            (Sort::Folded(Fold::Seen(a)), Sort::Folded(Fold::Seen(b))) => {
                self.verdict.seen[a].source == self.verdict.seen[b].source
            }
            _ => a == b,
        }
    }

    fn words(&mut self, sort: Sort, count: usize, is_alone: bool, gap: &Range<usize>) -> String {
        let fold = match sort {
            Sort::Folded(fold) => fold,
            Sort::Failure => return text::counted(count, "error line"),
            Sort::Warning | Sort::Other => return text::counted(count, "warning"),
        };
        let words = match fold {
            Fold::Noise(label @ (Label::Passing | Label::Unchanged)) => {
                return format!("{count} {}", label.as_noise());
            }
            Fold::Heading => return text::counted(count, "heading"),
            Fold::Crowd => {
                return format!("{count} more with \"{}\"", self.verdict.state);
            }
            Fold::Again(period) => {
                let lines = if period == 1 { "line".to_owned() } else { format!("{period} lines") };
                return format!(
                    "the {lines} above, {}",
                    text::counted(count / period, "more time")
                );
            }
            Fold::Noise(label) => label.as_noise().to_owned(),
            Fold::Copy(report) => {
                format!(
                    "as in \"{}\" above",
                    name(self.tree.name(&self.tree.blocks[report]).body())
                )
            }
            Fold::Recursion => "frames like the one above".to_owned(),
            Fold::Runner => "in set-up or steps that passed".to_owned(),
            Fold::Library => "in libraries".to_owned(),
            Fold::Member(_) => "in a count above".to_owned(),
            Fold::Seen(seen) => self.seen(seen, gap),
        };
        if is_alone { words } else { format!("{count} {words}") }
    }

    fn seen(&mut self, seen: usize, gap: &Range<usize>) -> String {
        let (verdict, lines) = (self.verdict, &self.tree.lines);
        let mut stretches = gap.clone().filter_map(|at| match verdict.folds[at] {
            Some(Fold::Seen(seen)) => Some((&verdict.seen[seen], &lines[at])),
            _ => None,
        });
        let source = verdict.seen[seen].source.as_str();
        // What a name quotes of its call is said once.
        let mut words = match self.sources.contains(&source) {
            true => format!("as in {}", source.split(" `").next().unwrap_or(source)),
            false => {
                self.sources.push(source);
                format!("as in {source}")
            }
        };
        if let Some(what) = stretches.clone().find_map(|(seen, _)| seen.but_for) {
            words.extend([" but for ", what]);
        }
        if stretches.any(|(_, line)| line.is_failure()) {
            words += ", errors too";
        }
        words
    }

    /// Adds the runner's time for the next line, if its minute is new, with its date if that is.
    fn timed(&mut self, label: String, next: usize) -> String {
        let time = self.tree.lines.get(next).and_then(|line| line.time);
        let Some(time) = time.filter(|time| time.span(..16) != self.time.span(..16)) else {
            return label;
        };
        let is_same_day = time.span(..10) == std::mem::replace(&mut self.time, time).span(..10);
        let separator = if label.is_empty() { "" } else { "; " };
        format!("{label}{separator}then {}Z", if is_same_day { time.span(11..) } else { time })
    }
}

/// A line as the name of its report, without what is drawn around it.
fn name(line: &str) -> String {
    text::clip(line.trim_matches(['_', '-', '─', '⎯', ' ']), NAME_BYTES).into_owned()
}

/// Names the lines that the baseline had and this text lacks.
pub fn write_gone(verdict: &Verdict, body: &mut String) {
    let Some((source, lines)) = &verdict.gone else { return };
    *body += &format!("[{} of {source} gone:]\n", text::counted(lines.len(), "line"));
    lines.iter().take(MOST_GONE).for_each(|line| body.extend(["[gone] ", &name(line), "\n"]));
}
