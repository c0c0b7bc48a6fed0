//! What each line is worth when not all of them fit. Failures' cores go first, then their context.

use std::ops::Range;

use foldhash::HashMap;

use super::fold::Folds;
use super::read::{Block, Line, Output, Role, diagnostic, runner};
use crate::select::Merit;
use crate::signals::{number, place, shape};

/// A failure's core has up to this many lines of each sort: message, values compared, and frames.
const CORE_LINES: usize = 6;
/// A longer paragraph in a report is a dump, and one of over ten times as many a run of its own.
const DUMP_LINES: usize = 6;
/// The last lines before a run ends in failure say why, whatever their words.
const LAST_WORDS: usize = 10;
/// The last few summaries are the run's verdict, and the first few lines of a shape stand for the rest.
const FEW: usize = 3;
/// A column of numbers keeps this many of its greatest, and a third as many of its least.
const EXTREMES: usize = 9;
/// How a line opens that gives one side of a comparison.
const SIDES: [&str; 9] =
    ["expected", "actual", "received", "got", "want", "left", "right", "but", "which"];

#[derive(Clone, Copy, Default)]
pub struct Worth {
    pub merit: Merit,
    pub score: f32,
    /// Whether the line is shown only together with the one before it.
    pub is_joined: bool,
    /// Whether it is worth showing only to fill a budget.
    pub is_spare: bool,
}

/// Counts the lines or reports of each kind so far. The first of every kind goes before any second.
#[derive(Default)]
struct Kinds(HashMap<u64, usize>);

impl Kinds {
    fn nth(&mut self, text: &str) -> usize {
        let seen = self.0.entry(shape::of(text)).or_default();
        std::mem::replace(seen, *seen + 1)
    }
}

pub fn of(output: &Output, folds: &Folds) -> Vec<Worth> {
    let mut worths = loose_lines(output, folds);
    // A run that failed was not made for its measurements.
    if !output.outline.blocks.iter().any(|block| block.is_failure && folds.stays(block.lines.start))
    {
        extremes(&output.lines, folds, &mut worths);
    }
    let mut kinds = Kinds::default();
    for block in output
        .outline
        .blocks
        .iter()
        .filter(|block| block.is_report && folds.stays(block.lines.start))
    {
        report(&output.lines, block, &mut kinds, &mut worths);
        // A linter with this much to say is read for its messages and places.
        for at in block.lines.clone().filter(|_| folds.is_cut && !block.is_failure) {
            worths[at].is_spare = output.lines[at].role == Role::Quote;
        }
    }
    verdicts(&output.lines, folds, &mut worths);
    for (at, line) in output.lines.iter().enumerate().skip(1) {
        let before = &output.lines[at - 1];
        let is_marked = |line: &Line| line.depth == 0 && line.body().starts_with(">   ");
        let is_source = line.role == Role::Quote
            && before.role == Role::Quote
            && !is_marked(line)
            && !is_marked(before);
        let is_frame = before.role.is_frame()
            && line.depth > before.depth
            && !line.follows_blank
            && !diagnostic::is_quotation(line.body());
        worths[at].is_joined |= is_source || is_frame;
        worths[at].is_joined &= folds.stays(at) && folds.stays(at - 1);
    }
    worths
}

/// The worth of each line by itself. In a failed run the lines nearest before a failure go first,
/// and in any other the shallowest, so that a tree is cut by depth and a list by its tail.
fn loose_lines(output: &Output, folds: &Folds) -> Vec<Worth> {
    let lines = &output.lines;
    let fails = |at: usize| {
        folds.stays(at) && (lines[at].role.is_failure() || lines[at].role == Role::FailedTally)
    };
    let failures: Vec<usize> = (0..lines.len()).filter(|&at| fails(at)).collect();
    let mut kinds = Kinds::default();
    let mut worth = |(at, line): (usize, &Line)| {
        if !folds.stays(at) {
            return Worth {
                merit: Merit::Noise,
                score: -(kinds.nth(line.body()) as f32),
                ..Worth::default()
            };
        }
        let nth = kinds.nth(line.body());
        let next = failures.get(failures.partition_point(|&failure| failure < at));
        let distance = next.map_or(lines.len(), |next| next - at);
        let is_folded = |at: usize| at < lines.len() && !folds.stays(at);
        let is_alone = (1..=FEW).any(|by| is_folded(at.wrapping_sub(by)))
            && (1..=FEW).any(|by| is_folded(at + by));
        let merit = match line.role {
            _ if line.is_branch => Merit::Sample,
            Role::Script if nth == 0 => Merit::Outline,
            Role::Mention | Role::Reason if nth < FEW => Merit::Odd,
            Role::Banner(_) | Role::Prompt if failures.is_empty() => Merit::Outline,
            Role::Plain if is_alone && nth == 0 && distance > LAST_WORDS => Merit::Sample,
            Role::Plain | Role::Frame
                if nth < FEW && (failures.is_empty() || distance <= LAST_WORDS) =>
            {
                Merit::Sample
            }
            _ => Merit::Routine,
        };
        let by_depth = line.is_branch || failures.is_empty();
        let score =
            if by_depth { output.outline.ancestors(at).count() } else { distance * (1 + nth) };
        Worth { merit, score: -(score as f32), ..Worth::default() }
    };
    lines.iter().enumerate().map(&mut worth).collect()
}

#[derive(Clone, Copy)]
struct Measurement {
    line: usize,
    value: f64,
}

/// Lifts the greatest and the least in each list whose lines open or end with a number.
fn extremes(lines: &[Line], folds: &Folds, worths: &mut [Worth]) {
    let sides: [fn(&str) -> Option<&str>; 2] = [
        |body| body.split_ascii_whitespace().next(),
        |body| body.split_ascii_whitespace().next_back(),
    ];
    for side in sides {
        let value = |at: usize| {
            let number = number::parse(side(lines[at].body())?)
                .filter(|_| folds.stays(at) && lines[at].role == Role::Plain)?;
            let value = number.to("B").or(number.to("s")).unwrap_or(number.value);
            Some(Measurement { line: at, value })
        };
        let values: Vec<_> = (0..lines.len()).filter_map(value).collect();
        for list in
            values.chunk_by(|a, b| b.line - a.line <= FEW).filter(|list| list.len() > 2 * EXTREMES)
        {
            let is_counter = list.windows(2).all(|pair| pair[1].value == pair[0].value + 1.0);
            let mut sorted = if is_counter { continue } else { list.to_vec() };
            sorted.sort_by(|a, b| b.value.total_cmp(&a.value));
            let ends = sorted.iter().take(EXTREMES).chain(sorted.iter().rev().take(EXTREMES / 3));
            for (rank, &Measurement { line: at, .. }) in ends.enumerate() {
                worths[at] = Worth { merit: Merit::Odd, score: -(rank as f32), ..Worth::default() };
            }
        }
    }
}

/// Tells a report's core from its context: its name, message, values, place and own frames.
fn report(lines: &[Line], block: &Block, kinds: &mut Kinds, worths: &mut [Worth]) {
    let span = block.lines.clone();
    let message = span
        .clone()
        .find(|&at| lines[at].role == Role::Error && !lines[at].body().starts_with("Traceback"));
    let said = lines[message.unwrap_or((span.start + 1).min(span.end - 1))].body();
    let opening: Vec<&str> = said
        .split_ascii_whitespace()
        .filter(|word| place::of(word).is_none())
        .take(CORE_LINES)
        .collect();
    // A name alone comes after the first failure of each kind, and before the second.
    let is_name = span.len() == 1 && lines[span.start].role == Role::Failed;
    let score = if is_name { -1.0 } else { -(kinds.nth(&opening.join(" ")) as f32) };
    let (core, cause) = if block.is_failure {
        (Merit::Failure, Merit::Cause)
    } else {
        (Merit::Warning, Merit::Context)
    };
    let frames: Vec<usize> = span.clone().filter(|&at| lines[at].role == Role::Frame).collect();
    let (mut errors, mut words, mut sides) = (0, 0, 0);
    let within = |count: &mut usize| std::mem::replace(count, *count + 1) < CORE_LINES;
    for paragraph in paragraphs(lines, span.clone()) {
        let is_dump = paragraph.len() > DUMP_LINES;
        for at in paragraph.clone() {
            let line = &lines[at];
            let follows_message = paragraph.start > span.start
                && !lines[paragraph.start].follows_blank
                && !lines[paragraph.start - 1].role.is_frame();
            let merit = match line.role {
                _ if at == span.start => core,
                Role::Frame => {
                    let nth = frames.partition_point(|&frame| frame < at);
                    if nth.min(frames.len() - 1 - nth) < CORE_LINES / 2 { core } else { cause }
                }
                Role::LibraryFrame => cause,
                Role::Quote if line.depth == 0 && line.body().starts_with(">   ") => cause,
                Role::Quote | Role::Rule => Merit::Context,
                Role::Error | Role::Warning if within(&mut errors) || at + 1 == span.end => core,
                Role::Error | Role::Warning => cause,
                Role::Mention if line.depth <= lines[span.start].depth && within(&mut errors) => {
                    core
                }
                _ if diagnostic::is_note(line.body()) && within(&mut words) => core,
                _ if is_side(line.body()) && !is_dump && within(&mut sides) => core,
                _ if place::is_in(line.body()) && !is_dump && within(&mut sides) => core,
                _ if (message.is_none_or(|it| it == span.start) || follows_message)
                    && (!is_dump || at < paragraph.start + 2)
                    && within(&mut words) =>
                {
                    core
                }
                _ if at + 1 == span.end && !is_dump => cause,
                _ if paragraph.len() > 10 * DUMP_LINES && worths[at].merit != Merit::Odd => {
                    Merit::Routine
                }
                // A dump holds what the failure found, so it goes before the source that it quotes.
                _ => Merit::Sample.min(cause),
            };
            let is_joined = is_dump
                && merit < cause
                && at > paragraph.start
                && worths[at - 1].merit == merit
                && merit != Merit::Routine;
            let score = if merit == Merit::Routine { worths[at].score } else { score };
            worths[at] = Worth { merit, score, is_joined, is_spare: false };
        }
    }
}

fn is_side(body: &str) -> bool {
    let first = body.trim_start_matches(['#', ' ']).split([' ', ':']).next().unwrap_or_default();
    SIDES.iter().any(|side| side.eq_ignore_ascii_case(first)) || body.starts_with(['+', '-'])
}

/// The runs of lines with no blank line or change of role among them.
fn paragraphs<'a>(
    lines: &'a [Line],
    span: Range<usize>,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_words = |line: &Line| matches!(line.role, Role::Plain | Role::Mention);
    let mut start = span.start;
    let runs = lines[span]
        .chunk_by(move |line, next| is_words(line) && is_words(next) && !next.follows_blank);
    runs.map(move |run| {
        start += run.len();
        start - run.len()..start
    })
}

/// Lifts the tool's summaries, and the last lines of the run or of each step that failed.
fn verdicts(lines: &[Line], folds: &Folds, worths: &mut [Worth]) {
    let mut lift = |at: usize, merit: Merit, score: usize| {
        if merit > worths[at].merit {
            worths[at] = Worth { merit, score: -(score as f32), ..Worth::default() };
        }
    };
    let staying = || (0..lines.len()).rev().filter(|&at| folds.stays(at));
    for (nth, at) in staying().filter(|&at| lines[at].role == Role::FailedTally).enumerate() {
        lift(at, if nth < FEW { Merit::Key } else { Merit::Summary }, nth);
    }
    let has_failed =
        staying().any(|at| lines[at].role.is_failure() || lines[at].role == Role::FailedTally);
    for (nth, at) in staying().filter(|&at| lines[at].role == Role::Tally).enumerate() {
        lift(at, if nth < FEW || !has_failed { Merit::Summary } else { Merit::Routine }, nth);
    }
    for at in staying().filter(|&at| runner::names_job(&lines[at].text)) {
        lift(at, Merit::Key, 0);
    }
    let ends_step = |at: usize| {
        runner::is_error(&lines[at].text)
            && lines.get(at + 1).is_none_or(|next| !folds.stays(at + 1) || next.role == Role::Step)
    };
    let mut ends: Vec<usize> = staying().filter(|&at| ends_step(at)).take(FEW).collect();
    ends.extend(staying().next().filter(|_| ends.is_empty()));
    for end in ends {
        lift(end, if has_failed { Merit::Key } else { Merit::Summary }, 0);
        let before = (0..end)
            .rev()
            .take_while(|&at| lines[at].role != Role::Step)
            .filter(|&at| folds.stays(at));
        for (nth, at) in before.take(if has_failed { LAST_WORDS } else { FEW }).enumerate() {
            if lines[at].role != Role::Quote {
                lift(at, if has_failed { Merit::Cause } else { Merit::Outline }, nth / FEW);
            }
        }
    }
}
