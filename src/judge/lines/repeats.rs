//! Text that a run prints again: loops, recursion, and the frames that failures share.

use foldhash::HashMap;

use super::{Fold, Line, Tree, Verdict, runs};
use crate::rules::{Label, Mark};
use crate::signals::{place, shape};

/// A passage that comes again at once is looked for at up to this many lines.
const LONGEST_PERIOD: usize = 12;
/// A shorter passage that another report has is easier to read than to look up.
const LEAST_BYTES: usize = 200;

pub fn fold(tree: &Tree, verdict: &mut Verdict) {
    loops(&tree.lines, verdict);
    recursion(&tree.lines, verdict);
    shared_frames(tree, verdict);
}

/// Folds the lines that repeat those just above them.
fn loops(lines: &[Line], verdict: &mut Verdict) {
    let mut at = 0;
    while at < lines.len() {
        let repeated = |period: usize| {
            let is_copy =
                |&at: &usize| lines[at].text == lines[at - period].text && verdict.stays(at);
            if !is_copy(&at) || !(at - period..at).all(|it| verdict.stays(it)) {
                return None;
            }
            let length = (at..lines.len()).take_while(is_copy).count() / period * period;
            (length > 0).then_some((period, length))
        };
        match (1..=LONGEST_PERIOD.min(at)).find_map(repeated) {
            Some((period, length)) => {
                verdict.add(at..at + length, Fold::Again(period));
                at += length;
            }
            None => at += 1,
        }
    }
}

/// Folds the middle of a recursion whose frames differ only in their numbers and arguments.
fn recursion(lines: &[Line], verdict: &mut Verdict) {
    let is_alike = |a: &Line, b: &Line| {
        let place = |line| Line::body(line).split(' ').find_map(place::of);
        a.label == Label::Frame
            && shape::of(a.body()) == shape::of(b.body())
            && place(a) == place(b)
    };
    for run in runs(lines, is_alike).filter(|run| run.len() > LONGEST_PERIOD) {
        verdict.add(run.start + 1..run.end - 1, Fold::Recursion);
    }
}

/// Folds the frames and source that an earlier report shows in the same order. The first line of
/// them stays, to say where in that report they are, and so does the line that failed.
fn shared_frames(tree: &Tree, verdict: &mut Verdict) {
    let lines = &tree.lines;
    let is_trace = |line: &Line| {
        matches!(line.label, Label::Frame | Label::Quote | Label::Ruler) && !line.has(Mark::Point)
    };
    // Where each such line was first shown: the report's index and the line's.
    let mut shown: HashMap<&str, (usize, usize)> = HashMap::default();
    for (index, report) in tree.blocks.iter().enumerate().filter(|(_, it)| it.is_report()) {
        let mut at = report.lines.start;
        while at < report.lines.end {
            let Some(&(source, start)) = shown.get(&*lines[at].text) else {
                at += 1;
                continue;
            };
            let pairs = (at..report.lines.end).zip(start..tree.blocks[source].lines.end);
            let is_copy = |&(new, old): &(usize, usize)| {
                let is_readable = matches!(verdict.folds[old], None | Some(Fold::Library));
                lines[new].text == lines[old].text && is_trace(&lines[new]) && is_readable
            };
            let end = at + pairs.take_while(is_copy).count().max(1);
            let bytes =
                (at + 1..end).filter(|&it| verdict.stays(it)).map(|it| lines[it].body().len());
            if bytes.sum::<usize>() >= LEAST_BYTES {
                verdict.add(at + 1..end, Fold::Copy(source));
            }
            at = end;
        }
        // A report with no name of its own cannot be referred to.
        let has_name = !tree.name(report).has(Mark::Preamble);
        for at in report.lines.clone().filter(|&at| has_name && verdict.stays(at)) {
            if is_trace(&lines[at]) && lines[at].label != Label::Ruler {
                shown.entry(&lines[at].text).or_insert((index, at));
            }
        }
    }
}
