//! What a gap says of the lines in it. Its counts cover them all, and it never hides a failure.

use std::ops::Range;

use super::fold::{Folds, Reason};
use super::read::{Output, Role};
use crate::text::{self, Slice};

/// Labels the gaps of one digest, in order.
pub struct Labels<'a> {
    output: &'a Output<'a>,
    folds: &'a Folds,
    /// The sources of the baseline in the order in which they were named.
    sources: Vec<&'a str>,
    /// The runner's time that was last told.
    time: &'a str,
}

/// What a line in a gap is counted as.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Folded(Reason),
    Failure,
    Warning,
    Other,
}

impl<'a> Labels<'a> {
    pub fn new(output: &'a Output<'a>, folds: &'a Folds) -> Self {
        Self { output, folds, sources: Vec::new(), time: "" }
    }

    pub fn of(&mut self, gap: &Range<usize>) -> String {
        let mut counts: Vec<(Sort, usize)> = Vec::new();
        for sort in gap.clone().map(|at| self.sort(at)) {
            match counts.iter_mut().rfind(|(known, _)| self.is_alike(*known, sort)) {
                Some((_, count)) => *count += 1,
                None => counts.push((sort, 1)),
            }
        }
        // Where content is cut, it is enough to say how much of it is alarming.
        if counts.iter().any(|(sort, _)| *sort == Sort::Other) {
            counts.retain(|(sort, _)| matches!(sort, Sort::Failure | Sort::Warning));
            let alarming: Vec<String> =
                counts.iter().map(|&(sort, count)| self.words(sort, count, false, gap)).collect();
            let label = if alarming.is_empty() {
                String::new()
            } else {
                format!("with {}", alarming.join(", "))
            };
            return self.timed(label, gap.end);
        }
        let is_alone = counts.len() == 1;
        let said: Vec<String> =
            counts.iter().map(|&(sort, count)| self.words(sort, count, is_alone, gap)).collect();
        self.timed(said.join(", "), gap.end)
    }

    fn sort(&self, at: usize) -> Sort {
        match (self.folds.of_line[at], self.output.lines[at].role) {
            (Some(reason), _) => Sort::Folded(reason),
            (None, Role::Failed | Role::Error | Role::FailedTally) => Sort::Failure,
            (None, Role::Warning) => Sort::Warning,
            (None, _) => Sort::Other,
        }
    }

    fn is_alike(&self, a: Sort, b: Sort) -> bool {
        use Reason::{Again, Member, Repeat, Seen};
        match (a, b) {
            (Sort::Folded(Member(_)), Sort::Folded(Member(_))) => true,
            (Sort::Folded(Again(_) | Repeat), Sort::Folded(Again(_) | Repeat)) => true,
            (Sort::Folded(Seen(a)), Sort::Folded(Seen(b))) => {
                self.folds.seen[a].source == self.folds.seen[b].source
            }
            _ => a == b,
        }
    }

    fn words(&mut self, sort: Sort, count: usize, is_alone: bool, gap: &Range<usize>) -> String {
        let is_uniform = gap.clone().all(|at| self.sort(at) == sort);
        let reason = match sort {
            Sort::Folded(reason) => reason,
            Sort::Failure => return text::counted(count, "error line"),
            Sort::Warning | Sort::Other => return text::counted(count, "warning"),
        };
        let words = match reason {
            Reason::Passing => return format!("{count} passing"),
            Reason::Skipped => return format!("{count} skipped"),
            Reason::Reported => return format!("{count} failed, reported below"),
            Reason::Heading => return text::counted(count, "heading"),
            Reason::Majority(state) => return format!("{count} {}", self.folds.states[state]),
            Reason::Again(1) if is_uniform => {
                return format!("the line above, {}", text::counted(count, "more time"));
            }
            Reason::Again(period) if is_uniform && count.is_multiple_of(period) => {
                return format!(
                    "the {period} lines above, {}",
                    text::counted(count / period, "more time")
                );
            }
            Reason::Again(_) | Reason::Repeat => "repeated from above".to_owned(),
            Reason::Recursion => "frames like the one above".to_owned(),
            Reason::Progress => "progress".to_owned(),
            Reason::Runner => "in set-up or steps that passed".to_owned(),
            Reason::LibraryFrame => "in libraries".to_owned(),
            Reason::Member(_) => "in a count above".to_owned(),
            Reason::Seen(seen) => self.seen(seen, gap),
        };
        if is_alone { words } else { format!("{count} {words}") }
    }

    fn seen(&mut self, seen: usize, gap: &Range<usize>) -> String {
        let (folds, lines) = (self.folds, &self.output.lines);
        let stretches = gap.clone().filter_map(|at| match folds.of_line[at] {
            Some(Reason::Seen(seen)) => Some((&folds.seen[seen], lines[at].role)),
            _ => None,
        });
        let source = &folds.seen[seen].source;
        let mut words = match self.sources.last() {
            Some(last) if last == source => "as there".to_owned(),
            // What a name quotes of its call is said once.
            _ if self.sources.contains(&source.as_str()) => {
                format!("as in {}", source.split(" `").next().unwrap_or(source))
            }
            _ => format!("as in {source}"),
        };
        self.sources.push(source);
        if let Some(what) = stretches.clone().find_map(|(seen, _)| seen.but_for) {
            words.extend([" but for ", what]);
        }
        words
            + if stretches.clone().any(|(_, role)| role.is_failure()) { ", errors too" } else { "" }
    }

    /// Adds the runner's time for the next line, if its minute is new, with its date if that is.
    fn timed(&mut self, label: String, next: usize) -> String {
        let time = self.output.lines.get(next).and_then(|line| line.time);
        let Some(time) = time.filter(|time| time.span(..16) != self.time.span(..16)) else {
            return label;
        };
        let is_same_day = time.span(..10) == std::mem::replace(&mut self.time, time).span(..10);
        let separator = if label.is_empty() { "" } else { "; " };
        format!("{label}{separator}then {}Z", if is_same_day { time.span(11..) } else { time })
    }
}
