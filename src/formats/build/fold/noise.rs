//! Noise that shows in a line's own role: passes, progress, library frames, and their headings.

use foldhash::{HashMap, HashSet};

use super::{Folds, Reason, majority};
use crate::formats::build::read::{Block, Line, Output, Role, diagnostic, progress, result};
use crate::signals::{frame, place};

/// Fewer headings than this with nothing left under them are kept, to say what was run.
const FEWEST_HEADINGS: usize = 3;

/// Fewer lines than this that look like passes or compiler commands may be anything.
const FEWEST_IN_A_ROW: usize = 8;
/// With more reports than this, some may be cut, and their names are then needed.
const MOST_REPORTS: usize = 40;

pub fn results(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    let has_verdict = lines.iter().any(|line| line.role.is_tally());
    for (at, line) in lines.iter().enumerate() {
        let next = lines.get(at + 1);
        // What was under way when a run failed or stopped is part of the answer.
        let was_last =
            next.map_or(!has_verdict, |next| next.role == Role::Error || next.role.is_frame());
        folds.of_line[at] = match line.role {
            Role::Start | Role::Progress if was_last => None,
            Role::Start | Role::Progress => Some(Reason::Progress),
            Role::Pass => Some(Reason::Passing),
            Role::Skip => Some(Reason::Skipped),
            Role::Setup => Some(Reason::Runner),
            _ => None,
        };
    }
    for at in majority::odd_progress(lines) {
        folds.of_line[at] = None;
    }
}

/// Folds passes only where many come in a row, as one alone may be a line of source: `pass`.
pub fn runs_of_passes(output: &Output, folds: &mut Folds) {
    let is_result = |line: &Line| matches!(line.role, Role::Pass | Role::Start);
    let mut start = 0;
    for run in output.lines.chunk_by(|a, b| is_result(a) && is_result(b) && !b.follows_blank) {
        for (at, line) in (start..).zip(run).filter(|_| run.len() >= FEWEST_IN_A_ROW) {
            folds.of_line[at] =
                Some(if line.role == Role::Pass { Reason::Passing } else { Reason::Progress });
        }
        start += run.len();
    }
}

/// Folds the commands that a build echoes as it compiles, but for each program's first, which shows
/// the options, and one that fails.
pub fn commands(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    let mut by_program: HashMap<&str, Vec<usize>> = HashMap::default();
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| matches!(line.role, Role::Plain | Role::Mention))
    {
        let command = progress::command(line.body());
        if progress::is_command(command) && command.contains(" -c ") {
            by_program.entry(command.split(' ').next().unwrap_or_default()).or_default().push(at);
        }
    }
    for calls in by_program.values().filter(|calls| calls.len() >= FEWEST_IN_A_ROW) {
        let succeeds =
            |at: &&usize| lines[**at + 1..].iter().take(2).all(|next| next.role != Role::Error);
        calls[1..].iter().filter(succeeds).for_each(|&at| folds.add(at..at + 1, Reason::Progress));
    }
}

/// Folds the frames of libraries, but for those where a trace ends and where it left the project.
pub fn library_frames(output: &Output, folds: &mut Folds) {
    let (lines, mut innermost) = (&output.lines, HashSet::default());
    let mut start = 0;
    let is_trace = |line: &Line| line.role.is_frame() || line.role == Role::Quote;
    for trace in
        lines.chunk_by(|line, next| is_trace(line) && is_trace(next) && !next.follows_blank)
    {
        let frames =
            trace.chunk_by(|line, next| next.depth > line.depth || next.role == Role::Quote);
        let roles: Vec<Role> = frames.clone().map(|frame| frame[0].role).collect();
        for (nth, frame) in frames.enumerate() {
            let span = start..start + frame.len();
            start = span.end;
            let head = &frame[0];
            if head.role != Role::LibraryFrame {
                continue;
            }
            let is_outermost_first = frame::is_python(head.body()) || head.body().contains(": in ");
            // Where frames quote no source, only the next frame says what the project called.
            let was_called =
                || roles.get(nth + 1) == Some(&Role::Frame) && !roles[..nth].contains(&Role::Frame);
            let ends_trace =
                if is_outermost_first { nth + 1 == roles.len() } else { nth == 0 || was_called() };
            if !(ends_trace && innermost.insert(head.body())) {
                folds.add(span.clone(), Reason::LibraryFrame);
            }
            library_source(lines, span.start, folds);
        }
    }
}

/// Folds a compiler's notes on a library's own headers, with the source that they quote.
pub fn library_notes(output: &Output, folds: &mut Folds) {
    let mut is_inside = false;
    for (at, line) in output.lines.iter().enumerate() {
        let is_library =
            || place::leading(line.body()).is_some_and(|place| frame::is_library(place.file));
        is_inside = is_inside && line.role == Role::Quote
            || diagnostic::is_note(line.body()) && is_library();
        if is_inside {
            folds.add(at..at + 1, Reason::LibraryFrame);
        }
    }
}

/// Folds a failed test's result, where a report under the same name follows it.
pub fn reported_names(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    let failures = || output.outline.blocks.iter().filter(|block| block.is_failure);
    let is_titled =
        |block: &&Block| block.lines.len() > 2 && lines[block.lines.start].role == Role::Failed;
    if failures().filter(is_titled).count() > MOST_REPORTS {
        return;
    }
    let mut titles: Vec<&str> = Vec::new();
    for block in failures().rev().filter(|block| lines[block.lines.start].role == Role::Failed) {
        let title = lines[block.lines.start].body();
        let name = result::name(title);
        if is_titled(&block) {
            titles.push(title);
        } else if block.lines.len() == 1
            && name.len() > 8
            && titles.iter().any(|title| title.trim_end_matches([' ', '─']).ends_with(name))
        {
            folds.add(block.lines.clone(), Reason::Reported);
        }
    }
}

/// pytest quotes a frame's whole function above its place. Of a library's, the marked line will do.
fn library_source(lines: &[Line], place: usize, folds: &mut Folds) {
    if !lines[place].follows_blank {
        return;
    }
    let above = (0..place)
        .rev()
        .skip_while(|&at| lines[at].body().starts_with('E') && lines[at].role == Role::Error);
    for at in
        above.take_while(|&at| lines[at].role == Role::Quote).filter(|&at| lines[at].depth > 0)
    {
        folds.add(at..at + 1, Reason::LibraryFrame);
    }
}

/// Folds the headings that have nothing but folded lines under them.
pub fn headings(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    // For each line: whether it has folded lines under it, and whether it has others.
    let (mut has_folded, mut has_other) = (vec![false; lines.len()], vec![false; lines.len()]);
    let mut banners = Vec::new();
    for at in (0..lines.len()).rev() {
        let line = &lines[at];
        let is_emptied = folds.stays(at) && has_folded[at] && !has_other[at];
        let is_title = || match folds.of_line[at + 1] {
            // What a test prints starts at the margin.
            Some(Reason::Passing | Reason::Skipped | Reason::Heading | Reason::Progress) => {
                line.depth > 0
                    && lines[at + 1].depth > line.depth
                    && lines[at + 1].role != Role::Progress
            }
            Some(Reason::Member(_)) => lines[at + 1].depth > line.depth,
            _ => false,
        };
        let goes = is_emptied
            && match line.role {
                Role::Banner(_) | Role::Prompt => {
                    banners.push(at);
                    true
                }
                Role::Plain | Role::Mention if is_title() => {
                    folds.of_line[at] = Some(Reason::Heading);
                    true
                }
                _ => false,
            };
        let is_routine = !matches!(
            folds.of_line[at],
            None | Some(
                Reason::Seen(_)
                    | Reason::LibraryFrame
                    | Reason::Again(_)
                    | Reason::Repeat
                    | Reason::Reported
            )
        );
        if let Some(parent) = output.outline.parents[at] {
            has_folded[parent] |= goes || is_routine;
            has_other[parent] |= !goes && (!is_routine || has_other[at]);
        }
    }
    if banners.len() >= FEWEST_HEADINGS {
        banners.into_iter().for_each(|at| folds.of_line[at] = Some(Reason::Heading));
    }
}
