//! Folds what an earlier output already said, and names what it said that is gone.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::{Fold, Line, Reach, Seen, Tree, Verdict, noise};
use crate::marker;
use crate::rules::Label;
use crate::select::{self, Focus, Shared};
use crate::signals::{number, shape, time};
use crate::text::Slice;

/// A shorter stretch is easier to read than to look up, and may be shared by chance.
const LEAST_BYTES: usize = 120;
/// The baseline's lines between two stretches are named as gone if there are at most this many.
const MOST_SKIPPED: usize = 12;
/// The summaries among this many last lines are the verdict, which is said every time.
const ENDING: usize = 12;

/// A source of the baseline, read as the text is.
pub struct Earlier<'a> {
    pub name: &'a str,
    pub tree: Tree<'a>,
}

/// The lines of a text that are compared. Noise is not, nor is a gap that stands for it.
struct Compared<'t> {
    tree: &'t Tree<'t>,
    /// Their indices in the tree, and the hash of each.
    lines: Vec<usize>,
    keys: Vec<u64>,
}

impl<'t> Compared<'t> {
    fn of(tree: &'t Tree<'t>, folds: &[Option<Fold>], reach: Reach) -> Self {
        let is_compared = |&at: &usize| {
            let line = &tree.lines[at];
            let is_ours = line.text.starts_with("[… ") || line.text.starts_with(marker::OPENING);
            let is_noise =
                line.looks_like_noise() && !tree.block_of(at).is_some_and(|it| it.is_failure());
            reach == Reach::Copies || folds[at].is_none() && !is_noise && !is_ours
        };
        let lines: Vec<usize> = (0..tree.lines.len()).filter(is_compared).collect();
        Self { tree, keys: lines.iter().map(|&at| key(tree, at, reach)).collect(), lines }
    }

    fn line(&self, nth: usize) -> &'t Line<'t> {
        &self.tree.lines[self.lines[nth]]
    }
}

/// Equal for lines that are the same but for a file's line numbers or, in a command's output, for
/// the line's own timestamp and the duration that a runner gives.
fn key(tree: &Tree, at: usize, reach: Reach) -> u64 {
    let (line, hasher) = (&tree.lines[at], FixedState::default());
    let text = line.unprefixed();
    if reach == Reach::Copies {
        let blanks_after = tree.numbers(&(at..at + 1)).end - line.number;
        return hasher.hash_one((text, blanks_after));
    }
    if matches!(line.label, Label::Failed | Label::Summary) {
        return hasher.hash_one(without_duration(text));
    }
    // Inside a failure, a time that opens a line may be the value that was wrong.
    let is_value = tree.block_of(at).is_some_and(|it| it.is_failure() && it.lines.start < at);
    let stamp =
        time::leading(text).filter(|it| !it.clock.is_empty() && it.span.end + 1 < text.len());
    match stamp {
        Some(stamp) if !is_value => hasher.hash_one(text.span(stamp.span.end..)),
        _ => hasher.hash_one(text),
    }
}

/// The line without a duration at its end. After a colon, a duration is part of a message.
fn without_duration(text: &str) -> &str {
    let Some((rest, last)) = text.trim_end_matches([' ', '=']).rsplit_once(' ') else {
        return text;
    };
    let is_duration =
        number::parse(last.trim_matches(['(', ')', '[', ']'])).is_some_and(|it| it.is_duration());
    let is_runners =
        last.starts_with(['(', '[']) || rest.ends_with(" in") || !rest.contains([':', '=']);
    if is_duration && is_runners { rest } else { text }
}

pub fn fold(tree: &Tree, earlier: &[Earlier], reach: Reach, verdict: &mut Verdict) {
    let Some(likest) = earlier.first() else { return };
    let compared = |it| Compared::of(it, &noise::folds(it, reach, &Focus::default()), reach);
    let known: Vec<Compared> = earlier.iter().map(|source| compared(&source.tree)).collect();
    let now = Compared::of(tree, &verdict.folds, reach);
    // In a run of the same command, what is the same is not so by chance.
    let is_rerun = reach == Reach::Output && is_rerun(tree, &likest.tree);
    let keys: Vec<Vec<u64>> = known.iter().map(|it| it.keys.clone()).collect();
    let mut stretches = select::shared(&now.keys, &keys);
    stretches.retain(|it| {
        let bytes: usize = it.lines.clone().map(|nth| now.line(nth).body().len()).sum();
        bytes >= LEAST_BYTES || is_rerun && it.source == 0 && it.lines.len() > 1
    });
    let mut copies: HashMap<(usize, u64), usize> = HashMap::default();
    for (source, keys) in keys.iter().enumerate() {
        keys.iter().for_each(|&key| *copies.entry((source, key)).or_default() += 1);
    }
    let mut gone: Vec<&Line> = Vec::new();
    // The last stretch of which something was folded, so that the reader knows its place.
    let mut placed: Option<&Shared> = None;
    for (nth, stretch) in stretches.iter().enumerate() {
        let Shared { lines, source, start } = stretch.clone();
        let mut pairs = lines.clone().zip(start..);
        let is_same = pairs.all(|(new, old)| now.line(new).text == known[source].line(old).text);
        let skipped = placed.filter(|before| reach == Reach::Output && goes_on(before, stretch));
        gone.extend(
            skipped.into_iter().flat_map(|it| it.end()..start).map(|nth| known[0].line(nth)),
        );
        // A gap has one meaning: it starts where its source does, or where the last left off, or
        // after a line that its source has only once. New line numbers are told by the first.
        let is_found = skipped.is_some() || start == 0 && (is_same || reach == Reach::Output);
        let landmark = lines.clone().find(|&nth| copies[&(source, now.keys[nth])] == 1);
        let Some(first) = (if is_found { Some(lines.start) } else { landmark.map(|nth| nth + 1) })
        else {
            continue;
        };
        // It ends where its source or a report does, or the next goes on, or before a line of it.
        // All of a text never goes.
        let is_last = lines.end == now.lines.len();
        let last = now.lines[lines.end - 1];
        let has_end = stretch.end() == known[source].lines.len()
            || tree.block_of(last).is_some_and(|it| it.is_report() && it.lines.end == last + 1)
            || reach == Reach::Output
                && stretches.get(nth + 1).is_some_and(|it| goes_on(stretch, it));
        let shows_end = !has_end || is_last && (reach == Reach::Output || first == 0);
        let folded = first..lines.end - usize::from(shows_end);
        let but_for = if reach == Reach::Copies { "line numbers" } else { "times" };
        let seen = Seen {
            source: earlier[source].name.to_owned(),
            but_for: (!is_same).then_some(but_for),
        };
        verdict
            .landmarks
            .extend((lines.start..first).chain(folded.end..lines.end).map(|nth| now.lines[nth]));
        fold_stretch(&now, folded, seen, verdict);
        placed = Some(stretch);
    }
    if is_rerun {
        gone.extend(lost_reports(tree, &likest.tree));
    }
    let mut said: HashSet<&str> = tree.lines.iter().map(Line::body).collect();
    gone.sort_by_key(|line| line.number);
    gone.retain(|line| said.insert(line.body()));
    if !gone.is_empty() {
        let lines = gone.iter().map(|line| line.body().to_owned()).collect();
        verdict.gone = Some((likest.name.to_owned(), lines));
    }
}

/// Whether the text goes straight on from one stretch to the other, and the source nearly so.
fn goes_on(before: &Shared, next: &Shared) -> bool {
    (before.source, next.source, before.lines.end) == (0, 0, next.lines.start)
        && (before.end()..=before.end() + MOST_SKIPPED).contains(&next.start)
}

fn fold_stretch(now: &Compared, stretch: Range<usize>, seen: Seen, verdict: &mut Verdict) {
    for nth in stretch {
        if now.line(nth).label != Label::Summary || nth + ENDING < now.lines.len() {
            verdict.add(now.lines[nth]..now.lines[nth] + 1, Fold::Seen(verdict.seen.len()));
        }
    }
    verdict.seen.push(seen);
}

fn shapes(tree: &Tree) -> HashSet<u64> {
    tree.lines.iter().map(|line| shape::of(line.body())).collect()
}

/// Whether half of the kinds of line are the earlier output's too.
fn is_rerun(tree: &Tree, earlier: &Tree) -> bool {
    let now = shapes(tree);
    now.intersection(&shapes(earlier)).count() * 2 >= now.len()
}

/// The names of the earlier output's failures and warnings that this one has nothing like.
fn lost_reports<'a>(tree: &Tree, earlier: &'a Tree<'a>) -> Vec<&'a Line<'a>> {
    let now = shapes(tree);
    let names = earlier.reports().map(|report| earlier.name(report));
    names.filter(|name| !now.contains(&shape::of(name.body()))).collect()
}
