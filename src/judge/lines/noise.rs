//! Which of the lines that look like noise are: passes, progress, library frames, and their headings.

use foldhash::{HashMap, HashSet};

use super::{Fold, Line, Reach, Tree, Verdict, runs, steps};
use crate::rules::{self, Label, Mark, Subject};
use crate::select::Focus;
use crate::signals::severity::Severity;
use crate::signals::{rarity, shape};

/// Among files, fewer passes in a row than this may be an example in one of them.
const FEWEST_IN_A_ROW: usize = 8;
/// Fewer titles than this with nothing left under them stay, to say what was run.
const FEWEST_TITLES: usize = 3;

pub fn folds(tree: &Tree, reach: Reach, focus: &Focus) -> Vec<Option<Fold>> {
    let mut folds = vec![None; tree.lines.len()];
    match reach {
        Reach::Output => {
            labelled(tree, &mut folds);
            replaced(&tree.lines, &mut folds);
            library_frames(&tree.lines, &mut folds);
            steps::fold(tree, &mut folds);
        }
        Reach::AmongFiles => {
            runs_of_passes(&tree.lines, &mut folds);
            library_frames(&tree.lines, &mut folds);
            return folds;
        }
        Reach::Copies => {}
    }
    for (fold, line) in folds.iter_mut().zip(&tree.lines) {
        if let Some(rule) = focus.rule_for(&line.text) {
            *fold = (rule.label == Label::Noise).then_some(Fold::Noise(Label::Noise));
        }
    }
    folds
}

fn by_label(line: &Line) -> Fold {
    match line.label {
        Label::Setup => Fold::Runner,
        Label::Started => Fold::Noise(Label::Progress),
        label => Fold::Noise(label),
    }
}

fn labelled(tree: &Tree, folds: &mut [Option<Fold>]) {
    let lines = &tree.lines;
    let has_ended = lines.iter().any(|line| line.label == Label::Summary);
    let mut programs = HashSet::default();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.looks_like_noise()) {
        let is_in_failure = tree.block_of(at).is_some_and(|block| block.is_failure());
        let is_work = matches!(line.label, Label::Started | Label::Progress);
        // What was under way when a run failed or stopped is part of the answer.
        let was_last = match lines.get(at + 1) {
            Some(next) => matches!(next.label, Label::Failure | Label::Frame),
            None => !has_ended,
        };
        // A test may be named for a failure, and a compiler's options speak of errors.
        let is_alarming = line.label == Label::Progress
            && line.severity > Severity::Routine
            && !line.has(Mark::Example);
        let is_example = line.has(Mark::Example) && programs.insert(line.body().split(' ').next());
        if !(is_in_failure || is_work && was_last || is_alarming || is_example) {
            folds[at] = Some(by_label(line));
            // The line that is drawn under each result goes with it.
            if lines
                .get(at + 1)
                .is_some_and(|next| next.label == Label::Ruler && !next.follows_blank)
            {
                folds[at + 1] = Some(Fold::Heading);
            }
        }
    }
}

/// Folds what later lines took the place of. The few that are alone of their kind stay, as nothing
/// later has said what they did.
fn replaced(lines: &[Line], folds: &mut [Option<Fold>]) {
    let is_replaced = |&at: &usize| matches!(lines[at].label, Label::Redrawn | Label::Superseded);
    if !(0..lines.len()).any(|at| is_replaced(&at)) {
        return;
    }
    let mut kinds: HashMap<u64, usize> = HashMap::default();
    lines.iter().for_each(|line| *kinds.entry(shape::of(line.body())).or_default() += 1);
    let usual = kinds.values().copied().max().unwrap_or(0);
    let (alone, others): (Vec<usize>, Vec<usize>) = (0..lines.len())
        .filter(is_replaced)
        .partition(|&at| kinds[&shape::of(lines[at].body())] == 1);
    let stay = if rarity::is_rare(alone.len(), usual) { alone.len() } else { 0 };
    for &at in others.iter().chain(&alone[stay..]) {
        folds[at] = Some(by_label(&lines[at]));
    }
}

fn runs_of_passes(lines: &[Line], folds: &mut [Option<Fold>]) {
    let is_result = |line: &Line| matches!(line.label, Label::Passing | Label::Started);
    let all = runs(lines, |a, b| is_result(a) && is_result(b) && !b.follows_blank);
    for at in all.filter(|run| run.len() >= FEWEST_IN_A_ROW).flatten() {
        folds[at] = Some(by_label(&lines[at]));
    }
}

/// Folds the frames of libraries, but for those where a trace ends and where it left the project.
fn library_frames(lines: &[Line], folds: &mut [Option<Fold>]) {
    let is_trace = |line: &Line| matches!(line.label, Label::Frame | Label::Quote);
    let is_own = |line: &Line| line.label == Label::Frame && !line.has(Mark::Library);
    let mut ends = HashSet::default();
    for trace in runs(lines, |line, next| is_trace(line) && is_trace(next) && !next.follows_blank) {
        let frames = runs(&lines[trace.clone()], |line, next| {
            next.depth > line.depth || next.label == Label::Quote
        });
        let frames: Vec<_> =
            frames.map(|it| trace.start + it.start..trace.start + it.end).collect();
        let first_own = frames.iter().position(|frame| is_own(&lines[frame.start]));
        for (nth, frame) in frames.iter().enumerate() {
            let head = &lines[frame.start];
            if !head.has(Mark::Library) {
                continue;
            }
            // Where frames quote no source, only the next frame says what the project called.
            let ends_trace = match head.has(Mark::OutermostFirst) {
                true => nth + 1 == frames.len(),
                false => nth == 0 || first_own == Some(nth + 1),
            };
            if !(ends_trace && ends.insert(head.body())) {
                folds[frame.clone()].fill(Some(Fold::Library));
            }
            source_above(lines, frame.start, folds);
        }
    }
    // A compiler's notes on a library's own headers go with the source that they quote.
    for note in runs(lines, |_, next| next.label == Label::Quote) {
        if lines[note.start].has(Mark::Note) && lines[note.start].has(Mark::Library) {
            folds[note].fill(Some(Fold::Library));
        }
    }
}

/// Where a library's whole function is quoted above its place, the line that failed will do.
fn source_above(lines: &[Line], place: usize, folds: &mut [Option<Fold>]) {
    if !lines[place].follows_blank {
        return;
    }
    let above = (0..place).rev().skip_while(|&at| lines[at].has(Mark::Sequel));
    for at in above.take_while(|&at| lines[at].label == Label::Quote) {
        if !lines[at].has(Mark::Point) {
            folds[at] = Some(Fold::Library);
        }
    }
}

pub fn library_rule(line: &Line) -> Option<&'static str> {
    rules::matching(Subject::Frame, line.body()).next().map(|rule| rule.id)
}

/// Folds the headings that have nothing under them but noise, or blocks that a group lists.
pub fn headings(tree: &Tree, verdict: &mut Verdict) {
    let lines = &tree.lines;
    // For each line: whether it has such lines under it, and whether it has others.
    let (mut has_folded, mut has_other) = (vec![false; lines.len()], vec![false; lines.len()]);
    let mut titles = Vec::new();
    for (at, line) in lines.iter().enumerate().rev() {
        let mut is_gone = matches!(
            verdict.folds[at],
            Some(Fold::Noise(_) | Fold::Runner | Fold::Heading | Fold::Member(_))
        );
        if verdict.stays(at) && has_folded[at] && !has_other[at] {
            let is_above_deeper = lines[at + 1].depth > line.depth;
            // A suite's name is indented above its tests. What a test prints starts at the margin.
            let is_name = match verdict.folds[at + 1] {
                Some(Fold::Noise(Label::Passing) | Fold::Heading) => line.depth > 0,
                fold => matches!(fold, Some(Fold::Member(_))),
            };
            if matches!(line.label, Label::Banner | Label::Prompt) {
                titles.push(at);
                is_gone = true;
            } else if line.label == Label::Content && is_above_deeper && is_name {
                verdict.folds[at] = Some(Fold::Heading);
                is_gone = true;
            }
        }
        if let Some(parent) = tree.parents[at] {
            has_folded[parent] |= is_gone;
            has_other[parent] |= !is_gone || has_other[at];
        }
    }
    if titles.len() >= FEWEST_TITLES {
        titles.into_iter().for_each(|at| verdict.folds[at] = Some(Fold::Heading));
    }
}
