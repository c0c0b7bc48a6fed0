//! Divides lines into the runs whose patterns save the most.
//!
//! A short run shares more, and a long one says its pattern less often. So every run that could
//! still go on is followed at once, and at each line the best division so far is noted.

use std::ops::Range;

use super::pattern::{Pieces, Shared, Worth};

/// What a run must save, in tokens, before it is worth a pattern.
const RUN_COST: usize = 8;
/// Each hole after the first makes the rows harder to read, and must save this many more.
const HOLE_COST: usize = 16;
/// A line that would be spared fewer tokens is easier to read whole.
const LEAST_SAVING: usize = 2;
/// So many runs are followed at once, which keeps the time linear.
const MOST_OPEN: usize = 8;
/// No run is longer, so that memory is bounded and a row is never very far from its pattern.
const WINDOW: usize = 1000;
/// A longer line is data, which shares little and is slow to compare.
const LONGEST_LINE: usize = 4096;

#[derive(Clone)]
pub struct Run {
    pub lines: Range<usize>,
    pub shared: Shared,
}

/// The best division of the lines up to some point.
#[derive(Clone, Default)]
struct Division {
    saving: usize,
    /// The run that it ends with, unless its last line stands alone.
    last: Option<Run>,
}

/// A run that reaches the present line.
struct Open {
    start: usize,
    shared: Shared,
    /// What it and the best division before it save, before [`RUN_COST`].
    saving: usize,
}

/// The runs, in order. Lines between them stand alone.
pub fn find(lines: &[impl AsRef<str>]) -> impl Iterator<Item = Run> {
    lines.chunks(WINDOW).enumerate().flat_map(|(nth, window)| {
        let moved = move |at: usize| at + nth * WINDOW;
        let runs = divide(window).into_iter().rev();
        runs.map(move |run| Run { lines: moved(run.lines.start)..moved(run.lines.end), ..run })
    })
}

/// The runs, last first.
fn divide(lines: &[impl AsRef<str>]) -> Vec<Run> {
    let mut best = vec![Division::default(); lines.len() + 1];
    let mut open: Vec<Open> = Vec::new();
    let (mut previous, mut pieces) = (Pieces::default(), Pieces::default());
    let mut has_previous = false;
    for (at, line) in lines.iter().map(AsRef::as_ref).enumerate() {
        std::mem::swap(&mut previous, &mut pieces);
        let is_comparable = line.len() <= LONGEST_LINE;
        pieces.cut(if is_comparable { line } else { "" });
        if std::mem::replace(&mut has_previous, is_comparable) && is_comparable {
            let pair = Shared::between(&previous, &pieces);
            open.push(Open { start: at - 1, shared: pair, saving: 0 });
            open.retain_mut(|run| {
                run.shared = run.shared.and(&pair);
                let Worth { saving, holes } = run.shared.worth(&pieces);
                let gain = saving * (at - run.start);
                let penalty = HOLE_COST * holes.saturating_sub(1);
                run.saving = best[run.start].saving + gain.saturating_sub(penalty);
                saving >= LEAST_SAVING
            });
            prune(&mut open);
        } else {
            open.clear();
        }
        best[at + 1] = match open.iter().min_by_key(|run| std::cmp::Reverse(run.saving)) {
            Some(run) if run.saving > best[at].saving + RUN_COST => Division {
                saving: run.saving - RUN_COST,
                last: Some(Run { lines: run.start..at + 1, shared: run.shared }),
            },
            _ => Division { saving: best[at].saving, last: None },
        };
    }
    let (mut runs, mut end) = (Vec::new(), lines.len());
    while end > 0 {
        runs.extend(best[end].last.clone());
        end = best[end].last.as_ref().map_or(end - 1, |run| run.lines.start);
    }
    runs
}

/// Of runs that share the same, the one that is ahead stays ahead.
fn prune(open: &mut Vec<Open>) {
    open.dedup_by(|later, earlier| {
        let is_same = later.shared == earlier.shared;
        if is_same && later.saving > earlier.saving {
            std::mem::swap(later, earlier);
        }
        is_same
    });
    if open.len() > MOST_OPEN {
        // The newest run has had no time to save anything yet.
        let worst = (0..MOST_OPEN).min_by_key(|&at| open[at].saving);
        open.remove(worst.unwrap_or(0));
    }
}
