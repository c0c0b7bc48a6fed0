//! Tells a command's output by a sample of its lines.

use super::read::{line, polls, runner};
use crate::formats::Sample;
use crate::rules::{self, Label, Mark, Subject};
use crate::signals::terminal::Drawn;
use crate::signals::{frame, shape, terminal};
use crate::text::Slice;

/// A dump of more stacks than this has some that are alike.
const MANY_STACKS: usize = 30;
/// A trace of more lines than this is a recursion.
const DEEPEST_TRACE: usize = 300;
/// A verdict is among this many last lines.
const ENDING: usize = 24;
/// A text is a run if one line in this many is a result, a diagnostic or a frame...
const RESULTS_ONE_IN: usize = 12;
/// ...or, where many lines are a log's, one in this many.
const RESULTS_AMID_EVENTS_ONE_IN: usize = 5;

/// Redraws and polls are looked for in this many bytes at the start.
const OPENING: usize = 64 << 10;

/// How many of the sampled lines are of each sort.
#[derive(Default)]
struct Tally {
    /// The lines of a log, with what is indented under them.
    events: usize,
    markup: usize,
    totals: usize,
    results: usize,
    quotes: usize,
    progress: usize,
    frames: usize,
    ends_in_verdict: bool,
}

impl Tally {
    fn of(sample: &Sample) -> Self {
        let (mut tally, mut in_event) = (Self::default(), false);
        for (at, raw) in sample.lines.iter().enumerate() {
            let line = line::clean(raw);
            in_event = shape::is_stamped(&line) || in_event && line.starts_with([' ', '\t']);
            let is_event = in_event || shape::is_stamped(raw);
            tally.events += usize::from(is_event);
            if in_event {
                continue;
            }
            let line = line.span(rules::prefix_length(&line)..);
            let found = rules::of(Subject::Line, line);
            let (label, has) = (found.label(), |mark| found.marks.has(mark));
            let is_totals = found.rule.is_some_and(|rule| rule.id.ends_with(".totals"))
                && !shape::is_wordy(line);
            let is_result = matches!(label, Label::Passing | Label::Skipped | Label::Failed);
            let is_witnessed = found.rule.is_some_and(|rule| rule.needs.is_none());
            tally.markup += usize::from(has(Mark::Markup));
            tally.totals += usize::from(is_totals || has(Mark::Verdict));
            tally.results += usize::from(
                is_result && (is_witnessed || label == Label::Passing)
                    || has(Mark::Placed)
                    || has(Mark::Pointer),
            );
            tally.progress +=
                usize::from(matches!(label, Label::Progress | Label::Unchanged) && is_witnessed);
            tally.quotes += usize::from(label == Label::Quote);
            tally.frames += usize::from(frame::is_frame(line));
            tally.ends_in_verdict |= has(Mark::Verdict) && at + ENDING >= sample.lines.len();
        }
        tally
    }
}

/// A runner's markup, a tool's verdict, or many tests, diagnostics, steps or frames.
pub fn recognises(sample: &Sample) -> bool {
    let (tally, lines) = (Tally::of(sample), sample.lines.len());
    let is_mostly_other = tally.events * 3 < lines;
    // A test run may print more of its service's log than anything else.
    runner::has_hidden_stamps(sample.text)
        || tally.markup > 1
        || tally.ends_in_verdict
        || tally.results * RESULTS_AMID_EVENTS_ONE_IN > lines
        || is_mostly_other && (tally.totals > 0 || tally.results * RESULTS_ONE_IN > lines)
        || tally.results > 2 && (tally.results + tally.quotes) * 3 > lines
        || is_mostly_other && tally.progress * 2 > lines
        || tally.events <= 2 && tally.frames * RESULTS_AMID_EVENTS_ONE_IN > lines
}

/// Whether most lines are frames or polls that later ones replace, whatever else they look like.
pub fn is_redrawn(sample: &Sample) -> bool {
    let opening = sample.text.span(..OPENING);
    let screen = line::screen(opening, runner::stamps_all(opening));
    let erased = screen.iter().filter(|drawn| **drawn == Drawn::Erased).count();
    // Most tables never name their first row again, and need no closer look.
    let first_row = sample.lines.iter().find_map(|line| polls::first_cell(line));
    let is_polled = |name| {
        let lines = opening.lines().map(terminal::visible).filter(|line| !line.trim().is_empty());
        opening.matches(name).nth(2).is_some() && {
            let lines: Vec<_> = lines.collect();
            let lines: Vec<&str> = lines.iter().map(|line| &**line).collect();
            polls::superseded(&lines).len() * 2 > lines.len()
        }
    };
    erased * 2 > screen.len() || first_row.is_some_and(is_polled)
}

/// Whether a stack trace has anything to fold: a library's frames, the stacks of many threads, or
/// the hundreds of frames of a recursion.
pub fn has_idle_frames(sample: &Sample) -> bool {
    let stacks = sample.text.lines().filter(|line| line.trim().is_empty()).count();
    stacks >= MANY_STACKS
        || sample.text.lines().nth(DEEPEST_TRACE).is_some()
        || sample.lines.iter().any(|line| frame::is_frame(line) && frame::is_library(line))
}
