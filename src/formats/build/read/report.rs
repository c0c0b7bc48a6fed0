//! Where the report of a failure or a warning starts, and how far it goes.

use super::line;
use crate::judge::lines::Line;
use crate::rules::{Label, Mark};
use crate::signals::{place, shape};

/// Whether a report starts here: a failure, a diagnostic, or the banner above one.
pub fn starts_at(lines: &[Line], at: usize) -> bool {
    match lines[at].label {
        Label::Failed | Label::Failure | Label::Warning => true,
        // What a test prints between its start and its failure is its message.
        Label::Started => {
            use Label::{Failed, Passing, Skipped, Started, Step, Summary};
            let mut labels = lines[at + 1..].iter().map(|line| line.label).enumerate();
            let end = labels.find(|(_, it)| {
                matches!(it, Started | Passing | Skipped | Failed | Summary | Step)
            });
            matches!(end, Some((1.., Failed)))
        }
        // A double line, or one under the title, heads a section that may hold many reports.
        Label::Banner if line::banner(lines[at].body()).is_some_and(|style| style != '=') => {
            use Label::{Banner, Failed, Passing, Prompt, Started, Step, Summary, Unchanged};
            let labels = lines[at + 1..].iter().map(|line| line.label);
            labels
                .take_while(|it| {
                    !matches!(
                        it,
                        Banner | Step | Prompt | Summary | Passing | Unchanged | Failed | Started
                    )
                })
                .any(|it| matches!(it, Label::Failure | Label::Frame))
        }
        _ => is_lead_in(lines, at),
    }
}

/// `a.c: In function 'main':`, which says where the diagnostic under it applies.
fn is_lead_in(lines: &[Line], at: usize) -> bool {
    let body = lines[at].body();
    let is_its_diagnostic = |next: &Line| {
        matches!(next.label, Label::Failure | Label::Warning)
            && !next.follows_blank
            && place::leading(next.body()).is_some_and(|place| body.starts_with(place.file))
    };
    body.ends_with(':') && body.contains(' ') && lines.get(at + 1).is_some_and(is_its_diagnostic)
}

/// Whether a line belongs to the report that starts at `head`, which may have stated its error yet.
pub fn goes_on(lines: &[Line], head: usize, at: usize, has_message: bool) -> bool {
    let (first, line) = (&lines[head], &lines[at]);
    let (is_deeper, is_attached) = (line.depth > first.depth, !line.follows_blank);
    if first.label == Label::Started {
        return lines[at - 1].label != Label::Failed;
    }
    if first.label == Label::Banner {
        // The failures may be listed again, under a plain heading.
        let is_list = line.follows_blank && line.has(Mark::RollCall);
        return !(is_list
            || line.depth == 0 && matches!(line.label, Label::Summary | Label::Failed));
    }
    match line.label {
        Label::Started | Label::Failed | Label::Banner | Label::Setup => false,
        // A failure's message may quote results.
        Label::Passing | Label::Skipped | Label::Unchanged => {
            is_deeper && has_message && first.label == Label::Failed
        }
        Label::Summary => is_deeper && is_attached,
        Label::Progress => {
            is_deeper
                && is_attached
                && (first.label == Label::Failed || lines[at - 1].label != Label::Progress)
        }
        Label::Ruler => line.body().is_empty() || at == head + 1 && is_attached,
        Label::Frame | Label::Quote => true,
        // A test's name at the margin heads all that follows it, and an indented one what is deeper.
        _ if first.label == Label::Failed => {
            is_deeper || is_attached || at <= head + 2 || first.depth <= 1
        }
        _ => message_goes_on(lines, head, at),
    }
}

/// Whether a line of words belongs to a report that starts with a message, and not a test's name.
fn message_goes_on(lines: &[Line], head: usize, at: usize) -> bool {
    let (first, before, line) = (&lines[head], &lines[at - 1], &lines[at]);
    let is_message = |line: &Line| matches!(line.label, Label::Failure | Label::Warning);
    let follows_frame = before.label == Label::Frame
        || before.label == Label::Quote && at >= 2 && lines[at - 2].label == Label::Frame;
    if line.has(Mark::Note) || is_lead_in(lines, at) {
        return !line.follows_blank && line.has(Mark::Note);
    }
    if is_message(line) {
        let is_led_in = at == head + 1 && !is_message(first);
        // A trace ends in its error, and an error may have causes.
        let is_end = follows_frame && !open_alike(line, first);
        let is_part = line.depth > first.depth || is_end || line.has(Mark::Sequel);
        return is_led_in || is_part && !line.has(Mark::Placed);
    }
    // A message may go on for a line or two. A diagnostic only wraps, before the source that it quotes.
    let wraps = match first.has(Mark::Placed) {
        true => at == head + 1 && lines.get(at + 1).is_some_and(|next| next.label == Label::Quote),
        false => at <= head + 2,
    };
    line.depth > first.depth || !line.follows_blank && (wraps || follows_frame)
}

/// Whether the lines' first words look alike.
pub fn open_alike(a: &Line, b: &Line) -> bool {
    let opening = |line: &Line| shape::of(line.body().split(' ').next().unwrap_or_default());
    opening(a) == opening(b)
}
