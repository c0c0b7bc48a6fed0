//! Labels that show only beside other lines.

use crate::judge::lines::Line;
use crate::rules::{Label, Mark};

/// Source with no line numbers is indented by at least this much.
const SOURCE_DEPTH: u32 = 4;

pub fn relabel(lines: &mut [Line]) {
    echoes(lines);
    unnumbered_source(lines);
    for at in 1..lines.len() {
        if !lines[at].follows_blank {
            underlined_title(lines, at);
            frame_of_two_lines(lines, at);
            quotation(lines, at);
        }
    }
}

/// A runner echoes a step's script and then its settings, up to its next line of markup.
fn echoes(lines: &mut [Line]) {
    let mut within = None;
    for line in lines {
        if line.has(Mark::Markup) {
            within = line.has(Mark::OpensEcho).then_some(Label::Script);
        } else if let Some(label) = &mut within {
            if line.has(Mark::OpensSettings) {
                *label = Label::Setup;
            }
            (line.label, line.rule) = (*label, None);
        }
    }
}

/// A whole function may be quoted with no line numbers, around the line that failed.
fn unnumbered_source(lines: &mut [Line]) {
    let is_source = |line: &&Line| line.depth >= SOURCE_DEPTH && line.label != Label::Frame;
    for at in 0..lines.len() {
        if lines[at].has(Mark::AmidSource) {
            let above = lines[..at].iter().rev().take_while(is_source).count();
            let below =
                lines[at + 1..].iter().take_while(|it| is_source(it) && !it.follows_blank).count();
            lines[at - above..=at + below].iter_mut().for_each(|line| line.label = Label::Quote);
        }
    }
}

/// A line is a title if it opens a paragraph or follows a ruler, and has a ruler right under it.
fn underlined_title(lines: &mut [Line], at: usize) {
    let opens = lines[at - 1].follows_blank || at >= 2 && lines[at - 2].label == Label::Ruler;
    if opens && lines[at].label == Label::Ruler && !lines[at].body().is_empty() {
        let title = &mut lines[at - 1].label;
        *title = match *title {
            Label::Failure => Label::Failed,
            Label::Content => Label::Banner,
            other => other,
        };
    }
}

/// A frame's name may be on one line and its place on the next, or its source may be.
fn frame_of_two_lines(lines: &mut [Line], at: usize) {
    let (before, line) = (&lines[at - 1], &lines[at]);
    if line.depth <= before.depth {
        return;
    }
    if line.label == Label::Frame && (before.has(Mark::Call) || before.label == Label::Frame) {
        let marks = before.marks.and(line.marks);
        (lines[at - 1].label, lines[at - 1].marks) = (Label::Frame, marks);
    } else if before.label == Label::Frame && line.label != Label::Frame {
        lines[at].label = Label::Quote;
    }
}

fn quotation(lines: &mut [Line], at: usize) {
    let (before, line) = (&lines[at - 1], &lines[at]);
    let body = line.body();
    let has_gutter = body.starts_with(['|', '│']);
    let is_carets =
        line.label == Label::Quote && body.contains('^') && !body.contains(char::is_alphanumeric);
    // A suggested change has a sign in place of the gutter.
    let after_number = body.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_change = (line.depth > 0 || after_number.len() < body.len())
        && after_number.trim_start().starts_with(['+', '-']);
    let is_elision = body == "..."
        || line.label == Label::Ruler
            && lines
                .get(at + 1)
                .is_some_and(|next| next.label == Label::Quote && !next.follows_blank);
    let is_in_gutter = before.label == Label::Quote && !before.body().starts_with(['^', '~']);
    // Carets point at the line above them, and a pointer gives the place of the message above it.
    if is_carets && !has_gutter && before.label == Label::Content {
        lines[at - 1].label = Label::Quote;
    } else if is_in_gutter && (has_gutter || is_change || is_elision) {
        lines[at].label = Label::Quote;
    } else if line.has(Mark::Pointer) && before.label == Label::Content {
        lines[at - 1].label = Label::Warning;
    }
}
