//! Text that a run prints again, as retries, recursion and closing summaries do.

use foldhash::HashMap;

use super::{Folds, Reason};
use crate::formats::build::read::{Line, Output, Role};
use crate::signals::{place, shape};

/// A passage that comes again at once is looked for at up to this many lines.
const LONGEST_PERIOD: usize = 12;
/// A shorter passage that repeats an earlier one is easier to read than to look up.
const LEAST_BYTES: usize = 160;

pub fn fold(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    // Each line's first copy, and the latest one before it.
    let mut copies: HashMap<&str, (usize, usize)> = HashMap::default();
    let (firsts, latests): (Vec<usize>, Vec<usize>) = (lines.iter().enumerate())
        .map(|(at, line)| {
            let (first, latest) = copies.entry(&line.text).or_insert((at, at));
            (*first, std::mem::replace(latest, at))
        })
        .unzip();
    let matched = |at: usize, back: usize, may_go: &dyn Fn(usize) -> bool| {
        (at..lines.len()).take_while(|&at| firsts[at] == firsts[at - back] && may_go(at)).count()
    };
    let mut at = 0;
    while at < lines.len() {
        let back = at - latests[at];
        if back == 0 || !folds.stays(at) {
            at += 1;
            continue;
        }
        let is_shown = |at: usize| folds.stays(at);
        let again = if back <= LONGEST_PERIOD && (at - back..at).all(is_shown) {
            matched(at, back, &is_shown) / back * back
        } else {
            0
        };
        if again > 0 {
            folds.add(at..at + again, Reason::Again(back));
            at += again;
            continue;
        }
        // A failure keeps its own message, even if another failure had the same.
        let is_said = |at: usize| {
            let is_message = lines[at].role.is_failure()
                || lines[at - 1].role.is_failure() && !lines[at].role.is_frame();
            !is_message
                && !lines[at].role.is_tally()
                && !matches!(lines[at].role, Role::Step | Role::Banner(_))
        };
        // A tree's lines mean something else under each parent.
        let may_go = |next: usize| {
            let is_readable = matches!(
                folds.of_line[next - back],
                None | Some(Reason::Repeat | Reason::Again(_) | Reason::Seen(_))
            );
            is_said(next)
                && !lines[next].is_branch
                && next - back < at
                && (is_readable || !folds.stays(next))
        };
        let length = matched(at + 1, back, &may_go);
        let passage = at + 1..at + 1 + length;
        let bytes: usize =
            passage.clone().filter(|&at| folds.stays(at)).map(|at| lines[at].body().len()).sum();
        if bytes >= LEAST_BYTES {
            folds.add(passage.clone(), Reason::Repeat);
        }
        at = passage.end;
    }
}

/// Folds the middle of a recursion whose frames differ only in their numbers and arguments.
pub fn recursion(output: &Output, folds: &mut Folds) {
    let is_alike = |a: &Line, b: &Line| {
        let place = |line| Line::body(line).split(' ').find_map(place::of);
        a.role.is_frame() && shape::of(a.body()) == shape::of(b.body()) && place(a) == place(b)
    };
    let mut start = 0;
    for run in output.lines.chunk_by(is_alike) {
        if run.len() > LONGEST_PERIOD {
            folds.add(start + 1..start + run.len() - 1, Reason::Recursion);
        }
        start += run.len();
    }
}
