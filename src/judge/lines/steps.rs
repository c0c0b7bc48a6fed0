//! The steps of a CI run or a container build that succeeded, where another failed.

use foldhash::{HashMap, HashSet};

use super::{Fold, Line, Step, Tree};
use crate::rules::Mark;
use crate::signals::shape;

/// Of the errors that steps printed on their way to passing, this many kinds stay.
const MOST_ERRORS: usize = 8;
/// This many lines stay to say which version of a package was installed.
const MOST_VERSIONS: usize = 3;
/// A line of more bytes says more than a version.
const VERSION_BYTES: usize = 200;

pub fn fold(tree: &Tree, folds: &mut [Option<Fold>]) {
    let lines = &tree.lines;
    // A step may be allowed to fail so that a later one can report it.
    let fails =
        |step: &Step| step.has_failed || step.lines.iter().any(|&at| lines[at].is_bad_summary());
    let mut passed = vec![false; lines.len()];
    for job in tree.jobs.iter().filter(|job| job.iter().any(|step| step.has_failed)) {
        job.iter()
            .filter(|step| !fails(step))
            .flat_map(|step| &step.lines)
            .for_each(|&at| passed[at] = true);
    }
    if !passed.contains(&true) {
        return;
    }
    let last_failed = passed.iter().rposition(|passed| !passed).unwrap_or(0);
    let mut errors = HashSet::default();
    for (at, line) in lines.iter().enumerate().rev().filter(|&(at, _)| passed[at]) {
        let is_error = at < last_failed && line.is_failure() && errors.len() < MOST_ERRORS;
        let stays = line.has(Mark::Job) || is_error && errors.insert(shape::of(line.body()));
        folds[at] = (!stays).then_some(Fold::Runner);
    }
    let failures = (0..lines.len()).filter(|&at| !passed[at] && lines[at].is_failure());
    for at in versions(lines, &failures.collect::<Vec<_>>()) {
        folds[at] = None;
    }
}

/// The lines that say which version was installed of a package that a failure names. A run that
/// passed yesterday often fails for no other reason.
fn versions(lines: &[Line], failures: &[usize]) -> Vec<usize> {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let said = failures.iter().flat_map(|&at| lines[at].body().split(|c| !is_in_name(c)));
    let named: HashSet<String> =
        said.filter(|word| word.len() > 3).map(str::to_lowercase).collect();
    let mut latest: HashMap<String, usize> = HashMap::default();
    let before = lines.iter().enumerate().take(failures.first().copied().unwrap_or(0));
    for (at, line) in before.filter(|(_, line)| line.text.len() <= VERSION_BYTES) {
        let package = package(line.body()).map(str::to_lowercase);
        latest.extend(package.filter(|package| named.contains(package)).zip(Some(at)));
    }
    let mut found: Vec<usize> = latest.into_values().collect();
    found.sort_unstable_by(|a, b| b.cmp(a));
    found.truncate(MOST_VERSIONS);
    found
}

/// The name in `numpy 2.1.0`, `+ next 16.3.0`, `Downloaded serde v1.0.9` or `left-pad@1.3.0`.
fn package(body: &str) -> Option<&str> {
    let parts = body.split([' ', '=', '@']).filter(|part| !part.is_empty());
    let is_version = |part: &str| {
        let numbers = part.trim_start_matches(['v', '(']).split('.');
        numbers.take_while(|number| number.starts_with(|c: char| c.is_ascii_digit())).count() >= 3
    };
    let mut pairs = parts.clone().zip(parts.skip(1)).take(3);
    pairs.find(|(_, next)| is_version(next)).map(|(name, _)| name)
}
