//! Noise that shows in a line's own role: passes, progress, library frames, and their headings.

use foldhash::HashSet;

use super::{Folds, Reason, majority};
use crate::formats::build::read::{Line, Output, Role};
use crate::signals::frame;

/// Fewer headings than this with nothing left under them are kept, to say what was run.
const FEWEST_HEADINGS: usize = 3;

pub fn results(output: &Output, folds: &mut Folds) {
    let lines = &output.lines;
    for (at, line) in lines.iter().enumerate() {
        let next = lines.get(at + 1);
        // What was under way when a run failed or stopped is part of the answer.
        let was_last = next.is_none_or(|next| next.role == Role::Error || next.role.is_frame());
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

/// Folds the frames of libraries, but for the one where each trace ends.
pub fn library_frames(output: &Output, folds: &mut Folds) {
    let (lines, mut innermost) = (&output.lines, HashSet::default());
    let mut start = 0;
    let is_trace = |line: &Line| line.role.is_frame() || line.role == Role::Quote;
    for trace in
        lines.chunk_by(|line, next| is_trace(line) && is_trace(next) && !next.follows_blank)
    {
        let frames =
            trace.chunk_by(|line, next| next.depth > line.depth || next.role == Role::Quote);
        let count = frames.clone().count();
        for (nth, frame) in frames.enumerate() {
            let span = start..start + frame.len();
            start = span.end;
            let head = &frame[0];
            if head.role != Role::LibraryFrame {
                continue;
            }
            let is_outermost_first = frame::is_python(head.body()) || head.body().contains(": in ");
            let ends_trace = if is_outermost_first { nth + 1 == count } else { nth == 0 };
            if !(ends_trace && innermost.insert(head.body())) {
                folds.add(span.clone(), Reason::LibraryFrame);
            }
            library_source(lines, span.start, folds);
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
                    || line.body().starts_with("# ") && lines[at + 1].body().starts_with("ok ")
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
            None | Some(Reason::Seen(_) | Reason::LibraryFrame | Reason::Again(_) | Reason::Repeat)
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
