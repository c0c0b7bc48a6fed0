//! The steps of a CI run or a container build that succeeded, where another failed.

use foldhash::HashSet;

use super::{Folds, Reason, versions};
use crate::formats::build::read::{Line, Output, Role, runner};
use crate::signals::shape;

/// A step that passed keeps the first errors that it printed, up to this many in all.
const MOST_ERRORS: usize = 8;

pub fn fold(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    let mut passed = vec![false; lines.len()];
    if lines.iter().any(|line| runner::is_error(&line.text)) {
        let mut start = 0;
        for step in lines.chunk_by(|_, next| next.role != Role::Step) {
            // A step may be allowed to fail so that a later one can report it.
            let fails =
                |line: &Line| runner::is_error(&line.text) || line.role == Role::FailedTally;
            passed[start..start + step.len()].fill(!step.iter().any(fails));
            start += step.len();
        }
    }
    let ended = |word: &str| -> HashSet<u32> {
        let stages = lines.iter().filter_map(|line| runner::stage(&line.text));
        stages.filter(|(_, rest)| rest.starts_with(word)).map(|(number, _)| number).collect()
    };
    let failed = ended("ERROR");
    for (line, passed) in lines.iter().zip(&mut passed).filter(|_| !failed.is_empty()) {
        *passed |= runner::stage(&line.text).is_some_and(|(number, _)| !failed.contains(&number));
    }
    let Some(last_failed) =
        passed.iter().rposition(|passed| !passed).filter(|_| passed.contains(&true))
    else {
        return;
    };
    let mut errors = HashSet::default();
    for at in (0..lines.len()).rev().filter(|&at| passed[at]) {
        let line = &lines[at];
        let is_error = at < last_failed && line.role.is_failure() && errors.len() < MOST_ERRORS;
        let stays =
            runner::names_job(&line.text) || is_error && errors.insert(shape::of(line.body()));
        folds.of_line[at] = (!stays).then_some(Reason::Runner);
    }
    for at in versions::lines(lines, |at| !passed[at] && lines[at].role.is_failure()) {
        folds.of_line[at] = None;
    }
}
