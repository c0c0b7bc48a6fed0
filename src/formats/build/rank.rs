//! Scores lines by general evidence: what they say, how rare they are, and what they stand near.

use foldhash::HashMap;

use super::family::Member;
use super::kind::{self, Kind};
use super::line::{self, Line};
use super::{diagnostic, repeat, versions};
use crate::select::{Need, Unit};

/// A line with a lower score is shown only to fill a budget.
const WANTED: f32 = 1.0;
/// The score of the last line before a failed step ends, whatever it says.
const LAST_WORDS: f32 = 8.0;
/// The score of a line that gives the version of a package which a failure names.
const VERSION: f32 = 7.0;
/// What is left of a score one line further on. An explanation follows its failure and may be
/// long, as a diff is; what led up to it is short.
const AFTER: f32 = 0.95;
const BEFORE: f32 = 0.75;
const BEFORE_END: f32 = 0.96;
/// What a line is worth in a CI step that did not fail, and in one after the last that did.
const OTHER_STEP: f32 = 0.3;
const LATER_STEP: f32 = 0.2;
/// A family of this many lines is routine.
const COMMON: usize = 8;
/// How many lines may stay only for being unusual: in a failed CI run, and in any other.
const CURIOSITIES: (usize, usize) = (30, 80);

pub struct Ranking {
    pub units: Vec<Unit>,
    /// For each line that repeats an earlier one, that line.
    pub origins: Vec<Option<usize>>,
}

pub fn of(lines: &[Line], families: &[Member], files: &[Option<usize>]) -> Ranking {
    let steps = Steps::of(lines);
    let mut scores = own_scores(lines, families, &steps);
    limit_curiosities(lines, &steps, &mut scores);
    add_context(lines, families, &steps, &mut scores);
    let is_failure = |at: usize| lines[at].kind == Kind::Failure && steps.weights[at] >= 1.0;
    for at in versions::lines(lines, is_failure) {
        scores[at] = scores[at].max(VERSION);
    }
    let origins = repeat::merge(lines, &mut scores);
    let mut units: Vec<Unit> = (scores.iter())
        .map(|&score| Unit::scored(if score >= WANTED { Need::Wanted } else { Need::Spare }, score))
        .collect();
    for &end in &steps.ends {
        units[end] = Unit::scored(Need::Essential, 10.0);
    }
    let (mut step, mut stages, mut running) = (None, HashMap::default(), None);
    for (at, line) in lines.iter().enumerate() {
        let stage = line::stage(&line.text).map(|(number, rest)| {
            let first = stages.entry(number).or_insert(at);
            *first = if rest.starts_with('[') { at } else { *first };
            *first
        });
        if line.kind == Kind::Step {
            step = Some(at);
        }
        // Under a tight budget, the failure matters more than the name of its step.
        let step = step.filter(|_| steps.weights[at] < 1.0 && line.kind != Kind::Other);
        // A test's own output is indented under the line which says that it has started.
        if line.indent() == 0 {
            let is_start = || kind::of_test(line.body()) == Some(Kind::Progress);
            running = (line.kind == Kind::Progress && is_start()).then_some(at);
        }
        let test = running.filter(|_| !line.kind.is_noise());
        units[at].parent = files[at].or(test).or(stage).or(step).filter(|&parent| parent < at);
    }
    Ranking { units, origins }
}

/// Where a run failed, as far as its runner tells.
struct Steps {
    /// How much each line's step matters.
    weights: Vec<f32>,
    /// The last error of each failed step, or else the last line of all.
    ends: Vec<usize>,
    has_failed: bool,
    /// Whether a runner marked the steps that failed.
    is_marked: bool,
}

impl Steps {
    fn of(lines: &[Line]) -> Self {
        let (mut weights, mut ends) = (Vec::new(), Vec::new());
        for step in lines.chunk_by(|_, next| next.kind != Kind::Step) {
            let end = step.iter().rposition(|line| line.text.starts_with("##[error]"));
            ends.extend(end.map(|end| weights.len() + end));
            // A step may be allowed to fail so that a later one can report it.
            let weight = match end {
                Some(_) => 1.0,
                None if step.iter().any(|line| line.kind == Kind::FailedTally) => 0.6,
                None => OTHER_STEP,
            };
            weights.resize(weights.len() + step.len(), weight);
        }
        let Some(&last) = ends.last() else {
            let has_failed =
                lines.iter().any(|line| matches!(line.kind, Kind::Failure | Kind::FailedTally));
            return Self {
                weights: vec![1.0; lines.len()],
                ends: lines.len().checked_sub(1).into_iter().collect(),
                has_failed,
                is_marked: false,
            };
        };
        weights[last + 1..].iter_mut().for_each(|weight| *weight = LATER_STEP);
        Self { weights, ends, has_failed: true, is_marked: true }
    }
}

/// What is left of a line's worth after others of its family: the first and last say the most.
fn novelty(member: &Member) -> f32 {
    let from_an_end = member.nth.min(2 + 3 * (member.size - 1 - member.nth));
    1.0 / (1.0 + from_an_end as f32 / 10.0)
}

fn own_scores(lines: &[Line], families: &[Member], steps: &Steps) -> Vec<f32> {
    let is_routine = |at: usize| {
        lines.get(at).is_some_and(|line| line.kind.is_noise() || families[at].size >= COMMON)
    };
    let (mut into_script, mut intruders) = (0.0, 0.0);
    let mut files: HashMap<&str, usize> = HashMap::default();
    let mut scores = Vec::with_capacity(lines.len());
    for (at, (line, member)) in lines.iter().zip(families).enumerate() {
        let weight = steps.weights[at];
        // Failures never fade from view, however many are alike.
        let fading = 0.35 + 0.65 * novelty(member);
        let late = 0.85 + 0.15 * at as f32 / lines.len() as f32;
        let is_located = || diagnostic::place(line.body()).is_some();
        into_script = if line.kind == Kind::Script { into_script + 1.0 } else { 0.0 };
        let score = match line.kind {
            Kind::Step if weight >= 1.0 && steps.has_failed => 9.0,
            // The first line of a script is in the step's title.
            Kind::Script if weight >= 1.0 && into_script > 1.0 => 7.0 / (1.0 + into_script / 8.0),
            Kind::Other if line.text.starts_with("Complete job name") => 7.0 / weight,
            Kind::FailedTally => 9.0 * fading * late,
            Kind::Failure => {
                let file = diagnostic::place(line.body()).map(|place| place.file);
                let opens_file = file.is_some_and(|file| *files.entry(file).or_insert(at) == at);
                7.5 * late * if opens_file { fading.max(0.85) } else { fading }
            }
            Kind::Tally => 3.5 * fading,
            // Deep in a listing, the word is more likely source code than a report.
            Kind::Mention if line.indent() >= 4 => 2.4 * novelty(member),
            Kind::Mention => 4.5 * late * novelty(member).max(0.1),
            Kind::Warning | Kind::Other if diagnostic::is_diagnostic(line.body()) => 3.5 * fading,
            Kind::Warning if is_located() || line.body().starts_with("warning") => 3.0 * fading,
            Kind::Warning => 2.5 * novelty(member).powi(2),
            Kind::Progress | Kind::Other if member.is_odd && member.nth < 3 => 2.5,
            Kind::Other
                if member.size <= 2
                    && is_routine(at.wrapping_sub(1))
                    && (1..4).any(|n| is_routine(at + n)) =>
            {
                intruders += weight;
                1.5 + 1.7 / (1.0 + intruders / 5.0)
            }
            Kind::Other if member.nth == 0 || member.size < COMMON => {
                1.2 + 0.3 * late / member.size as f32
            }
            Kind::Other | Kind::Frame => 0.5 * novelty(member),
            _ => 0.2 * novelty(member),
        };
        scores.push(score * weight);
    }
    scores
}

/// A long run has hundreds of unusual lines, and a few dozen are as telling as all of them.
fn limit_curiosities(lines: &[Line], steps: &Steps, scores: &mut [f32]) {
    let is_curiosity = |&at: &usize| {
        (WANTED..=3.5).contains(&scores[at])
            && match lines[at].kind {
                Kind::Other | Kind::Progress | Kind::Mention => {
                    !diagnostic::is_diagnostic(lines[at].body())
                }
                Kind::Tally | Kind::Warning => steps.is_marked,
                _ => false,
            }
    };
    let mut curiosities: Vec<usize> = (0..lines.len()).rev().filter(is_curiosity).collect();
    curiosities.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let limit = if steps.is_marked { CURIOSITIES.0 } else { CURIOSITIES.1 };
    for &at in curiosities.iter().skip(limit) {
        scores[at] = 0.5 + scores[at] / 10.0;
    }
}

/// Lifts the lines around each failure, and those before the end of a failed step.
fn add_context(lines: &[Line], families: &[Member], steps: &Steps, scores: &mut [f32]) {
    let own = scores.to_vec();
    let is_noise = |at: usize| lines.get(at).is_some_and(|line| line.kind.is_noise());
    // One such line alone may be a failure's own text, as in `Building failed state`.
    let in_noise = |at: usize| is_noise(at) && (is_noise(at.wrapping_sub(1)) || is_noise(at + 1));
    let mut lift = |at: usize, context: f32| {
        let share = match lines[at].kind {
            // Where a library threw is worth a line; its way there is not.
            Kind::LibraryFrame => {
                let is_frame = |at: usize| {
                    lines
                        .get(at)
                        .is_some_and(|line| matches!(line.kind, Kind::Frame | Kind::LibraryFrame))
                };
                let is_innermost =
                    lines[at].body().starts_with("at ") && !is_frame(at.wrapping_sub(1));
                if is_innermost { 0.6 } else { 0.1 }
            }
            Kind::Step | Kind::Script | Kind::Setup | Kind::Pass | Kind::Skip => 0.0,
            // The last of them says what was under way.
            Kind::Progress if is_noise(at + 1) => 0.0,
            _ => 0.3 + 0.7 * novelty(&families[at]),
        };
        scores[at] = scores[at].max(context * share);
    };
    let radiance = |at: usize| match lines[at].kind {
        Kind::Failure | Kind::FailedTally => own[at] * 0.95,
        Kind::Mention => own[at] * 0.7,
        _ => 0.0,
    };
    let fade = |at: usize, rate: f32| match lines[at].kind {
        Kind::Step => 0.0,
        Kind::LibraryFrame => 1.0,
        Kind::Tally => 0.3,
        _ if in_noise(at) => 0.4,
        Kind::Other if families[at].nth >= COMMON && !lines[at].body().starts_with(['+', '-']) => {
            rate * 0.9
        }
        _ => rate,
    };
    let (mut context, mut detail) = (0.0, (0.0, 0));
    for (at, line) in lines.iter().enumerate() {
        // What is indented under a warning belongs to it.
        let is_detail = line.indent() > detail.1 || kind::is_quotation(line.body());
        detail = match line.kind {
            _ if is_detail && detail.0 >= WANTED => (detail.0 * AFTER, detail.1),
            Kind::Warning => (own[at], line.indent()),
            _ => (0.0, 0),
        };
        lift(at, f32::max(context, detail.0));
        context = radiance(at).max(context * fade(at, AFTER));
    }
    let (mut context, mut ending) = (0.0, 0.0);
    for at in (0..lines.len()).rev() {
        if steps.ends.binary_search(&at).is_ok() {
            ending = if steps.has_failed { LAST_WORDS } else { 2.0 };
        }
        lift(at, f32::max(context, ending));
        context = radiance(at).max(context * fade(at, BEFORE));
        ending *= match lines[at].kind {
            Kind::Step => 0.0,
            Kind::LibraryFrame => 1.0,
            _ if !steps.has_failed => BEFORE,
            // A long list, such as the slowest tests, may stand between a failure and the end.
            _ if in_noise(at) || families[at].size >= COMMON && lines[at].kind == Kind::Other => {
                0.98
            }
            _ => BEFORE_END,
        };
    }
}
