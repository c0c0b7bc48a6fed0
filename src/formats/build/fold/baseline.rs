//! Folds what an earlier output already said, and names what it said that is gone.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::{Folds, Reason, rows};
use crate::formats::build::read::{Line, Output, Role};
use crate::select::{self, Baseline, Shared};
use crate::signals::{number, shape, time};
use crate::text::{self, Slice};

/// A shorter stretch is easier to read than to look up, and may be shared by chance.
const LEAST_BYTES: usize = 120;
/// What is gone is named in up to this many lines of this many bytes.
const MOST_GONE: usize = 12;
const GONE_BYTES: usize = 120;
/// The totals among this many last lines are the verdict.
const ENDING: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    /// Byte for byte, but for the line numbers of a file that is read with them.
    Exact,
    /// Up to padding, times, the durations of tests, and addresses.
    UpToTimes,
}

/// A stretch that a source of the baseline has too.
pub struct Seen {
    pub source: String,
    /// What differs besides padding, if anything does.
    pub but_for: Option<&'static str>,
}

/// The lines of a text that are compared, by their index in it, and the hash of each.
struct Compared {
    lines: Vec<usize>,
    keys: Vec<u64>,
}

impl Compared {
    /// Noise is left out, as is a gap that stands for it.
    fn of(output: &Output, folds: &Folds, how: Match) -> Self {
        let is_ours =
            |line: &Line| ["[… ", "[headroom: "].iter().any(|it| line.text.starts_with(it));
        let is_compared = |&at: &usize| {
            how == Match::Exact
                || folds.stays(at)
                    && !output.lines[at].role.is_noise()
                    && !is_ours(&output.lines[at])
        };
        let lines: Vec<usize> = (0..output.lines.len()).filter(is_compared).collect();
        Self { keys: lines.iter().map(|&at| key(output, at, how)).collect(), lines }
    }
}

fn key(output: &Output, at: usize, how: Match) -> u64 {
    let (line, mut hasher) = (&output.lines[at], FixedState::default().build_hasher());
    if how == Match::Exact {
        hasher.write(line.unlabelled().as_bytes());
        hasher.write_usize(output.numbers(&(at..at + 1)).end - line.number);
        return hasher.finish();
    }
    // Elsewhere a duration may be the measurement that the command was run for.
    let is_result = matches!(line.role, Role::Failed | Role::FailedTally | Role::Tally);
    let is_duration = |word: &str| {
        number::parse(word.trim_matches(['(', ')', '[', ']'])).is_some_and(|it| it.is_duration())
    };
    let (text, mut start) = (line.unlabelled(), 0);
    let stamps = time::stamps(text).filter(|stamp| !stamp.clock.is_empty()).map(|stamp| stamp.span);
    for stamp in stamps.chain(std::iter::once(text.len()..text.len())) {
        for word in
            text.span(std::mem::replace(&mut start, stamp.end)..stamp.start).split_whitespace()
        {
            let is_address = word.contains("0x") && word.len() > 9 && rows::has_address(word);
            hasher.write(if is_address || is_result && is_duration(word) {
                b"0"
            } else {
                word.as_bytes()
            });
        }
    }
    hasher.write_u32(line.depth);
    hasher.finish()
}

pub fn fold(output: &Output, baseline: &Baseline, text: &str, how: Match, folds: &mut Folds) {
    let sources = baseline.likest(text);
    let read = |text| if how == Match::Exact { Output::verbatim(text) } else { Output::read(text) };
    let earlier: Vec<Output> = sources.iter().map(|source| read(&source.text)).collect();
    let known: Vec<Compared> =
        earlier.iter().map(|it| Compared::of(it, &Folds::of_noise(it), how)).collect();
    let now = Compared::of(output, folds, how);
    let mut stretches =
        select::shared(&now.keys, &known.iter().map(|it| it.keys.clone()).collect::<Vec<_>>());
    let line = |nth: usize| &output.lines[now.lines[nth]];
    let old = |source: usize, nth: usize| &earlier[source].lines[known[source].lines[nth]];
    let bytes = |it: &Shared| it.lines.clone().map(|nth| line(nth).body().len()).sum::<usize>();
    // In a run of the same command, what is the same is not so by chance.
    let is_rerun =
        earlier.first().is_some_and(|earlier| how != Match::Exact && is_rerun(output, earlier));
    stretches
        .retain(|it| bytes(it) >= LEAST_BYTES || is_rerun && it.source == 0 && it.lines.len() > 1);
    let mut gone: Vec<&Line> = Vec::new();
    for (nth, stretch) in stretches.iter().enumerate() {
        let Shared { lines, source, start } = stretch.clone();
        let before = nth.checked_sub(1).map(|before| &stretches[before]);
        // Where a stretch starts or ends in mid-text, a line of it stays, so that it can be found.
        let goes_on = |a: &Shared, b: &Shared| {
            how != Match::Exact
                && a.source == 0
                && b.source == 0
                && (a.end()..=a.end() + MOST_GONE).contains(&b.start)
        };
        let is_same = lines.clone().zip(start..).all(|(new, then)| {
            let (new, then) = (line(new), old(source, then));
            let is_bare = how == Match::Exact && new.unlabelled() == new.text;
            is_bare || new.text.split_whitespace().eq(then.text.split_whitespace())
        });
        // A whole report is found by its first line.
        let is_between_reports =
            |at: usize| how != Match::Exact && output.outline.is_edge_of_report(at);
        let opens = start == 0
            || is_between_reports(now.lines[lines.start])
            || before.is_some_and(|before| goes_on(before, stretch));
        let closes = is_between_reports(now.lines[lines.end - 1] + 1)
            || stretch.end() == known[source].lines.len()
            || stretches.get(nth + 1).is_some_and(|next| goes_on(stretch, next));
        if let Some(before) =
            before.filter(|before| goes_on(before, stretch) && before.lines.end == lines.start)
        {
            gone.extend((before.end()..start).map(|nth| old(0, nth)));
        }
        let seen = Some(Reason::Seen(folds.seen.len()));
        folds.seen.push(Seen {
            source: sources[source].name.clone(),
            but_for: (!is_same).then_some(if how == Match::Exact {
                "line numbers"
            } else {
                "times or addresses"
            }),
        });
        // A run's last line is its verdict, and a text that is all a copy needs a line to show.
        let keeps_last = how != Match::Exact || lines.start == 0;
        // New line numbers are told by the first of them.
        let opens = opens && (is_same || how != Match::Exact);
        folds.landmarks.extend((!opens).then_some(now.lines[lines.start]));
        folds.landmarks.extend(
            (!closes || keeps_last && lines.end == now.lines.len())
                .then_some(now.lines[lines.end - 1]),
        );
        for nth in lines.start + usize::from(!opens)..lines.end - usize::from(!closes) {
            // The tool's own verdict is said every time.
            let is_verdict = line(nth).role.is_tally() && nth + ENDING >= now.lines.len()
                || keeps_last && nth + 1 == now.lines.len();
            folds.of_line[now.lines[nth]] = seen.filter(|_| !is_verdict);
        }
    }
    if let Some(earlier) = earlier.first().filter(|_| how != Match::Exact) {
        gone.extend(lost_reports(output, earlier).into_iter().filter(|_| is_rerun));
        folds.gone = gone_line(output, gone, &sources[0].name);
    }
}

fn shapes(output: &Output) -> HashSet<u64> {
    output.lines.iter().map(|line| shape::of(line.body())).collect()
}

/// Whether the two look like runs of the same thing.
fn is_rerun(output: &Output, earlier: &Output) -> bool {
    let now = shapes(output);
    now.intersection(&shapes(earlier)).count() * 2 >= now.len()
}

/// The first lines of the earlier output's failures and warnings that this one has nothing like.
fn lost_reports<'a>(output: &Output, earlier: &'a Output<'a>) -> Vec<&'a Line<'a>> {
    let now = shapes(output);
    let reports = earlier.outline.blocks.iter().filter(|block| block.is_report);
    // A trace is known by its last line.
    let heads = reports.filter_map(|block| {
        let lines = &earlier.lines[block.lines.clone()];
        if lines[0].body().starts_with("Traceback") { lines.last() } else { lines.first() }
    });
    heads.filter(|head| !now.contains(&shape::of(head.body()))).collect()
}

fn gone_line(output: &Output, mut gone: Vec<&Line>, source: &str) -> String {
    let mut said: HashSet<&str> = output.lines.iter().map(Line::body).collect();
    gone.sort_by_key(|line| line.number);
    gone.retain(|line| said.insert(line.body()));
    if gone.is_empty() {
        return String::new();
    }
    let mut text = format!("[{} of {source} gone:]\n", text::counted(gone.len(), "line"));
    for line in gone.iter().take(MOST_GONE) {
        text.extend([
            "[gone] ",
            &text::clip(line.body().trim_matches(['_', '-', ' ']), GONE_BYTES),
            "\n",
        ]);
    }
    text
}
