//! Text that a run prints again, as retries and closing summaries do.

use foldhash::HashMap;

use super::kind::Kind;
use super::line::Line;

/// This many lines in a row, all seen before in that order, are a repeat.
const PASSAGE: usize = 4;
/// This many lines after a new failure are its message, even if another failure had the same.
const MESSAGE: usize = 3;
/// A line of up to this many bytes, such as `failures:`, may head something new each time.
const TITLE: usize = 24;
/// What a repeat is still worth, when there is a budget to fill.
const LEFT: f32 = 0.4;

/// Moves each repeat's score to its first appearance, and gives that line for each repeat.
pub fn merge(lines: &[Line], scores: &mut [f32]) -> Vec<Option<usize>> {
    let mut firsts: HashMap<&str, usize> = HashMap::default();
    let copies: Vec<usize> = lines
        .iter()
        .enumerate()
        .map(|(at, line)| *firsts.entry(line.body()).or_insert(at))
        .collect();
    let mut passages: HashMap<&[usize], usize> = HashMap::default();
    let mut origins = vec![None; lines.len()];
    for (at, passage) in copies.windows(PASSAGE).enumerate() {
        let first = *passages.entry(passage).or_insert(at);
        for nth in (0..PASSAGE).filter(|_| first < at) {
            origins[at + nth].get_or_insert(first + nth);
        }
    }
    // A new failure has not been explained until another failure line follows it.
    let mut unexplained = None;
    for (at, line) in lines.iter().enumerate() {
        let is_failure = line.kind == Kind::Failure;
        let explains = unexplained.is_some_and(|failure| is_failure || at - failure <= MESSAGE);
        if is_failure {
            unexplained = (copies[at] == at).then_some(at);
        }
        let is_loud = is_failure || matches!(line.kind, Kind::Mention | Kind::Warning);
        let origin = origins[at]
            .or((is_loud && copies[at] < at && line.body().len() > TITLE).then_some(copies[at]));
        let is_own =
            matches!(line.kind, Kind::Step | Kind::Script | Kind::Tally | Kind::FailedTally);
        origins[at] = origin.filter(|_| !explains && !is_own);
        if let Some(origin) = origins[at] {
            let origin = origins[origin].unwrap_or(origin);
            origins[at] = Some(origin);
            scores[origin] = scores[origin].max(scores[at]);
            scores[at] = scores[at].min(1.0) * LEFT;
        }
    }
    origins
}
