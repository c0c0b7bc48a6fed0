//! What each line is worth when not all of them fit. Failures' cores go first, then their context.

use std::ops::Range;

use super::{Block, Line, Tree, Verdict, lists, runs};
use crate::judge::{Kinds, Standing};
use crate::rules::{Label, Mark};
use crate::select::{Merit, Need, Unit};
use crate::signals::severity::Severity;
use crate::signals::{place, shape};

/// A report's core has up to this many lines of each sort: errors, other words, and values compared.
const CORE_LINES: usize = 6;
/// A longer paragraph in a report is a dump...
const DUMP_LINES: usize = 6;
/// ...and one longer than this a run of its own.
const RUN_LINES: usize = 60;
/// The last lines before a failure say why, whatever their words.
const LAST_WORDS: usize = 10;
/// So many stand for the rest: lines of a kind, last summaries, and frames at each end of a trace.
const FEW: usize = 3;
/// The place of names in the order of cores: second only to each kind's first lines.
const NAMES: usize = 1;

#[derive(Clone, Copy, Default)]
pub struct Claim {
    pub unit: Unit,
    /// Whether the line is shown only together with the one before it.
    pub is_joined: bool,
}

impl Claim {
    /// `behind` orders the claims of one merit, the least first.
    fn new(merit: Merit, behind: usize) -> Self {
        Self { unit: Unit::new(Need::Wanted, merit).ranked(-(behind as f32)), is_joined: false }
    }

    fn spare(merit: Merit, behind: usize) -> Self {
        Self { unit: Unit { need: Need::Spare, ..Self::new(merit, behind).unit }, is_joined: false }
    }

    /// The claim of the end of a very long line, given that of its head. It is the first to go.
    pub fn of_rest(head: Unit) -> Unit {
        match head.merit >= Merit::Cause {
            true => Unit::new(head.need, Merit::Sample).ranked(head.score),
            false => Unit::new(head.need, Merit::Noise),
        }
    }

    /// The claim of one name or place in a group, given that of its first block. Every kind is
    /// shown, with a few of its places, before any gets a long list.
    pub fn of_row(head: Unit, nth: usize) -> Unit {
        let merit = match head.merit {
            Merit::Failure if nth >= FEW => Merit::Cause,
            Merit::Warning if nth >= FEW => Merit::Odd,
            merit if merit >= Merit::Warning => merit,
            _ => Merit::Routine,
        };
        Unit::new(Need::Wanted, merit).ranked(-((NAMES + nth / FEW) as f32))
    }

    fn raise(&mut self, other: Self) {
        if other.unit.merit > self.unit.merit {
            *self = other;
        }
    }
}

pub fn claims(tree: &Tree, verdict: &Verdict) -> Vec<Claim> {
    let lines = &tree.lines;
    let fails =
        |&at: &usize| verdict.stays(at) && (lines[at].is_failure() || lines[at].is_bad_summary());
    let failures: Vec<usize> = (0..lines.len()).filter(fails).collect();
    let mut claims = loose_lines(tree, verdict, &failures);
    // A run that failed was not made for its measurements.
    if failures.is_empty() {
        for (at, unit) in lists::exceptions(tree, verdict) {
            claims[at].raise(Claim { unit, is_joined: false });
        }
    }
    let mut kinds = Kinds::default();
    for block in tree.reports().filter(|block| verdict.stays(block.lines.start)) {
        report(tree, block, kinds.add(kind_of(tree, block)), &mut claims);
    }
    endings(lines, verdict, !failures.is_empty(), &mut claims);
    for (at, claim) in claims.iter_mut().enumerate() {
        if !verdict.stays(at) {
            *claim = Claim {
                unit: Unit::new(Need::Spare, Merit::Noise).ranked(claim.unit.score),
                is_joined: false,
            };
        } else if at > 0 {
            claim.is_joined |= is_one_with(&lines[at - 1], &lines[at]);
            claim.is_joined &= verdict.stays(at - 1);
        }
    }
    claims
}

/// Part of a quotation would mislead, and a frame may take two lines.
fn is_one_with(before: &Line, line: &Line) -> bool {
    let is_source = |line: &Line| line.label == Label::Quote && !line.has(Mark::Point);
    let is_under = line.depth > before.depth && !line.follows_blank;
    let has_gutter = line.body().contains(['|', '│']);
    is_source(before) && is_source(line) || before.label == Label::Frame && is_under && !has_gutter
}

/// The claim of each line by itself. In a failed run the lines nearest before a failure go first,
/// and in any other the shallowest, so that a tree is cut by depth and a list by its tail.
fn loose_lines(tree: &Tree, verdict: &Verdict, failures: &[usize]) -> Vec<Claim> {
    let (lines, mut kinds) = (&tree.lines, Kinds::default());
    let is_folded = |at: usize| at < lines.len() && !verdict.stays(at);
    let claim = |(at, line): (usize, &Line)| {
        let earlier = kinds.add(shape::of(line.body()));
        if is_folded(at) {
            return Claim::new(Merit::Noise, earlier);
        }
        let next = failures.get(failures.partition_point(|&failure| failure < at));
        let distance = next.map_or(lines.len(), |next| next - at);
        let is_amid_noise = (1..=FEW).any(|by| is_folded(at.wrapping_sub(by)))
            && (1..=FEW).any(|by| is_folded(at + by));
        let alarm = Standing { severity: line.severity, is_odd: false, earlier }.merit();
        let merit = match line.label {
            Label::Content if alarm > Merit::Routine && failures.is_empty() => alarm,
            // At the first level it is still a direct dependency.
            _ if line.has(Mark::Deduplicated) && tree.ancestors(at).nth(1).is_some() => {
                Merit::Routine
            }
            _ if line.is_branch => Merit::Sample,
            // Beside failures that are stated, an alarming word is only a hint.
            Label::Content if alarm > Merit::Routine && earlier < FEW => Merit::Odd,
            Label::Script if earlier == 0 => Merit::Outline,
            Label::Banner | Label::Prompt if failures.is_empty() => Merit::Outline,
            Label::Content if is_amid_noise && earlier == 0 => Merit::Sample,
            Label::Content | Label::Frame | Label::Skipped
                if earlier < FEW && (failures.is_empty() || distance <= LAST_WORDS) =>
            {
                Merit::Sample
            }
            _ => Merit::Routine,
        };
        match line.is_branch || failures.is_empty() {
            true if merit > Merit::Outline => Claim::new(merit, earlier),
            true => Claim::new(merit, tree.ancestors(at).count()),
            false => Claim::new(merit, distance * (1 + earlier)),
        }
    };
    lines.iter().enumerate().map(claim).collect()
}

/// Equal for reports whose messages open alike, but for the places and quoted names in them.
fn kind_of(tree: &Tree, report: &Block) -> u64 {
    let second = (report.lines.start + 1).min(report.lines.end - 1);
    let words = tree.lines[tree.message(report).unwrap_or(second)].body().split_ascii_whitespace();
    let words = words.filter(|word| place::of(word).is_none() && !place::is_position(word));
    let opening: Vec<&str> =
        words.filter(|it| !it.starts_with(['`', '\'', '"'])).take(CORE_LINES).collect();
    // A rule's code tells kinds apart, though it has digits.
    let is_code =
        |word: &&&str| word.starts_with(char::is_uppercase) && word.contains(char::is_numeric);
    let code = opening.iter().take(2).find(is_code).map_or(0, |it| shape::exact(it));
    shape::of(&opening.join(" ")) ^ code
}

/// What a line is to the report that it is in.
enum ReportRole {
    /// Its name, message, failing line, values, place and own frames. This many lines of the same
    /// sort came before.
    Core(usize),
    Cause,
    /// What the failure found, at length.
    Dump,
    Source,
    /// One of so many lines that they are a run of their own.
    Loose,
}

/// How many lines of each sort the core has so far.
#[derive(Default)]
struct Core {
    errors: usize,
    words: usize,
    values: usize,
}

/// The next place in the core, if there is one left.
fn take(count: &mut usize) -> Option<ReportRole> {
    *count += 1;
    (*count <= CORE_LINES).then_some(ReportRole::Core(*count - 1))
}

/// Tells a report's core from its context. `earlier` reports were of its kind.
fn report(tree: &Tree, block: &Block, earlier: usize, claims: &mut [Claim]) {
    let (lines, span) = (&tree.lines, block.lines.clone());
    let merit = Standing { severity: block.severity, ..Standing::default() }.merit();
    let cause = if block.is_failure() { Merit::Cause } else { Merit::Context };
    // A test's name comes after the first failure of each kind, and before the second.
    let is_titled = lines[span.start].is_title();
    let is_name = |at: usize| at == span.start && is_titled && (earlier > 0 || span.len() == 1);
    let is_own_frame =
        |&at: &usize| lines[at].label == Label::Frame && !lines[at].has(Mark::Library);
    let frames: Vec<usize> = span.clone().filter(is_own_frame).collect();
    let (message, mut core) = (tree.message(block), Core::default());
    for paragraph in paragraphs(lines, span.clone()) {
        let is_dump = paragraph.len() > DUMP_LINES;
        let goes_on = message.is_none_or(|message| message == span.start)
            || message < Some(paragraph.start)
                && !lines[paragraph.start].follows_blank
                && lines[paragraph.start - 1].label != Label::Frame;
        for at in paragraph.clone() {
            let line = &lines[at];
            let is_last = at + 1 == span.end;
            let part = match line.label {
                _ if at == span.start || line.has(Mark::Point) => Some(ReportRole::Core(0)),
                Label::Frame => {
                    match frames.binary_search(&at).map(|nth| nth.min(frames.len() - 1 - nth)) {
                        Ok(from_an_end @ ..FEW) => Some(ReportRole::Core(from_an_end)),
                        _ => Some(ReportRole::Cause),
                    }
                }
                Label::Quote | Label::Ruler => Some(ReportRole::Source),
                Label::Failure | Label::Warning | Label::Failed if is_last => {
                    Some(ReportRole::Core(0))
                }
                Label::Failure | Label::Warning => {
                    take(&mut core.errors).or(Some(ReportRole::Cause))
                }
                _ if line.severity > Severity::Routine && line.depth <= lines[span.start].depth => {
                    take(&mut core.errors)
                }
                _ if line.has(Mark::Side) || !is_dump && place::is_in(line.body()) => {
                    take(&mut core.values)
                }
                _ if line.has(Mark::Note) || goes_on && (!is_dump || at < paragraph.start + 2) => {
                    take(&mut core.words)
                }
                _ => None,
            };
            let otherwise = match paragraph.len() {
                ..=DUMP_LINES if is_last => ReportRole::Cause,
                ..=RUN_LINES => ReportRole::Dump,
                _ => ReportRole::Loose,
            };
            claims[at] = match part.unwrap_or(otherwise) {
                ReportRole::Core(_) if is_name(at) => Claim::new(merit, NAMES),
                // Every kind gets the first two lines of each sort before any gets more.
                ReportRole::Core(nth) => Claim::new(merit, (NAMES + 1) * (earlier + nth / 2)),
                ReportRole::Cause => Claim::new(cause, earlier),
                ReportRole::Dump => {
                    let merit = Merit::Sample.min(cause);
                    let is_joined =
                        is_dump && at > paragraph.start && claims[at - 1].unit.merit == merit;
                    Claim { is_joined, ..Claim::new(merit, earlier) }
                }
                ReportRole::Source if block.is_failure() => Claim::new(Merit::Context, earlier),
                // A linter with too much to say is read for its messages and places.
                ReportRole::Source => Claim::spare(Merit::Context, earlier),
                ReportRole::Loose => claims[at],
            };
        }
    }
}

/// The runs of lines with no blank line or labelled line among them.
fn paragraphs<'a>(
    lines: &'a [Line],
    span: Range<usize>,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_words = |line: &Line| line.label == Label::Content || line.looks_like_noise();
    let start = span.start;
    runs(&lines[span], move |line, next| is_words(line) && is_words(next) && !next.follows_blank)
        .map(move |run| start + run.start..start + run.end)
}

/// Raises the tool's summaries, and the last lines of the run or of each step that failed.
fn endings(lines: &[Line], verdict: &Verdict, has_failed: bool, claims: &mut [Claim]) {
    let backwards = || (0..lines.len()).rev().filter(|&at| verdict.stays(at));
    let summaries = || backwards().filter(|&at| lines[at].label == Label::Summary);
    for (nth, at) in summaries().filter(|&at| lines[at].is_bad_summary()).enumerate() {
        claims[at].raise(Claim::new(if nth < FEW { Merit::Key } else { Merit::Summary }, nth));
    }
    let good = summaries().filter(|&at| !lines[at].is_bad_summary());
    for (nth, at) in good.take(if has_failed { FEW } else { usize::MAX }).enumerate() {
        claims[at].raise(Claim::new(if has_failed { Merit::Key } else { Merit::Summary }, nth));
    }
    for at in backwards().filter(|&at| lines[at].has(Mark::Job)) {
        claims[at].raise(Claim::new(Merit::Key, 0));
    }
    let ends_step = |&at: &usize| {
        lines[at].has(Mark::FailsStep)
            && lines
                .get(at + 1)
                .is_none_or(|next| !verdict.stays(at + 1) || next.label == Label::Step)
    };
    let mut ends: Vec<usize> = backwards().filter(ends_step).take(FEW).collect();
    if ends.is_empty() {
        ends.extend(backwards().next());
    }
    let (last, before_it, count) = match has_failed {
        true => (Merit::Key, Merit::Cause, LAST_WORDS),
        false => (Merit::Summary, Merit::Outline, FEW),
    };
    for end in ends {
        claims[end].raise(Claim::new(last, 0));
        let step = (0..end).rev().take_while(|&at| lines[at].label != Label::Step);
        for (nth, at) in step.filter(|&at| verdict.stays(at)).take(count).enumerate() {
            if lines[at].label != Label::Quote {
                claims[at].raise(Claim::new(before_it, nth / FEW));
            }
        }
    }
}
