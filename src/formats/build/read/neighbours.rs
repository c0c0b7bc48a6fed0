//! Roles that show only beside other lines.

use super::{Line, Role, diagnostic};
use crate::signals::severity::{self, Severity};
use crate::signals::{frame, place};

/// With no summary from a test runner, fewer passes than this may be what a script found out.
const FEWEST_PASSES: usize = 20;
/// So may fewer lines of progress than this.
const FEWEST_STEPS: usize = 4;

pub fn reconsider(lines: &mut [Line]) {
    doubt_noise(lines);
    quoted_frames(lines);
    underlined_titles(lines);
    frames_of_several_lines(lines);
    marked_source(lines);
    quotations(lines);
    failure_titles(lines);
    details_of_passes(lines);
    comments_as_titles(lines);
}

fn is_words(role: Role) -> bool {
    matches!(role, Role::Plain | Role::Mention)
}

fn doubt_noise(lines: &mut [Line]) {
    let count = |role: Role| lines.iter().filter(|line| line.role == role).count();
    let is_test_run =
        lines.iter().any(|line| line.role.is_tally()) || count(Role::Pass) >= FEWEST_PASSES;
    let is_work = is_test_run || count(Role::Progress) >= FEWEST_STEPS;
    for line in lines {
        if !is_test_run && matches!(line.role, Role::Pass | Role::Skip)
            || !is_work && line.role == Role::Progress
        {
            line.role = Role::Plain;
        }
    }
}

/// A line is a title if it opens a paragraph or follows a rule, and has a rule right under it.
fn underlined_titles(lines: &mut [Line]) {
    for at in 1..lines.len() {
        let (title, rule) = (&lines[at - 1], &lines[at]);
        let opens = title.follows_blank || at >= 2 && lines[at - 2].role == Role::Rule;
        let is_underlined =
            rule.role == Role::Rule && !rule.follows_blank && !rule.body().is_empty();
        if opens && is_underlined && title.role == Role::Error {
            lines[at - 1].role = Role::Failed;
        } else if opens && is_underlined && is_words(title.role) {
            lines[at - 1].role = Role::Banner('‾');
        }
    }
}

/// A frame may take two lines or more, and they stay or go together.
fn frames_of_several_lines(lines: &mut [Line]) {
    for at in 1..lines.len() {
        let (before, line) = (&lines[at - 1], &lines[at]);
        let is_under = line.depth > before.depth && !line.follows_blank;
        let is_call = frame::is_call(before.body()) || before.body().starts_with("created by ");
        if line.role.is_frame() && is_under && (is_call || before.role.is_frame()) {
            // The name is on one line and the place on the next.
            lines[at - 1].role = line.role;
        } else if before.role.is_frame() && is_under && !line.role.is_frame() {
            lines[at].role = Role::Quote;
        }
    }
}

/// pytest quotes a whole function with no line numbers, and marks the line that failed with `>`.
fn marked_source(lines: &mut [Line]) {
    let is_source = |line: &Line| line.depth >= 4 && !line.role.is_frame();
    for at in 0..lines.len() {
        if lines[at].depth == 0 && lines[at].body().starts_with(">   ") {
            let above = lines[..at].iter().rev().take_while(|line| is_source(line)).count();
            let below = lines[at + 1..]
                .iter()
                .take_while(|line| is_source(line) && !line.follows_blank)
                .count();
            lines[at - above..=at + below].iter_mut().for_each(|line| line.role = Role::Quote);
        }
    }
}

fn quotations(lines: &mut [Line]) {
    for at in 1..lines.len() {
        let (before, line) = (&lines[at - 1], &lines[at]);
        if line.follows_blank {
            continue;
        }
        let is_marks = line.role == Role::Quote
            && !line.body().contains(char::is_alphanumeric)
            && line.body().contains('^');
        let has_gutter = line.body().starts_with(['|', '│']);
        // A suggested change has a sign in place of the gutter.
        let is_change =
            line.depth + line.body().bytes().take_while(u8::is_ascii_digit).count() as u32 > 0
                && line
                    .body()
                    .trim_start_matches(|c: char| c.is_ascii_digit())
                    .trim_start()
                    .starts_with(['+', '-']);
        let is_between = line.role == Role::Rule
            && lines
                .get(at + 1)
                .is_some_and(|next| next.role == Role::Quote && !next.follows_blank);
        let in_gutter = before.role == Role::Quote && !before.body().starts_with(['^', '~']);
        // Marks point at the line above them, and a warning with a place is followed by its source.
        if is_marks && !has_gutter && is_words(before.role) {
            lines[at - 1].role = Role::Quote;
        } else if in_gutter && (has_gutter || is_change || is_between || line.body() == "...") {
            lines[at].role = Role::Quote;
        } else if diagnostic::is_pointer(line.body()) && is_words(before.role) {
            lines[at - 1].role = Role::Warning;
        }
    }
}

/// Test runners number their failures, as in `3) Tariff rounds half even`.
fn failure_titles(lines: &mut [Line]) {
    let has_failed = lines.iter().any(|line| line.role == Role::FailedTally);
    for line in lines.iter_mut().filter(|line| has_failed && !line.role.is_tally()) {
        let number = line.body().split_once(") ").map(|(number, _)| number);
        if number.is_some_and(|number| number.parse::<u32>().is_ok()) {
            line.role = Role::Failed;
        }
    }
}

/// A place and an error's class, with which pytest ends a frame that it has quoted.
fn quoted_frames(lines: &mut [Line]) {
    for line in lines.iter_mut().filter(|line| is_words(line.role) && line.follows_blank) {
        let mut words = line.body().split(' ');
        let is_placed =
            words.next().is_some_and(|first| first.ends_with(':') && place::of(first).is_some());
        let class = words.next().filter(|class| class.starts_with(char::is_uppercase));
        if is_placed
            && words.next().is_none()
            && (class.is_some() || severity::of(line.body()) == Severity::Routine)
        {
            line.role =
                if frame::is_library(line.body()) { Role::LibraryFrame } else { Role::Frame };
        }
    }
}

/// Some TAP producers head each group of results with a comment, from the first result on. Others
/// use comments for what a test printed.
fn comments_as_titles(lines: &mut [Line]) {
    let is_result =
        |line: &Line| line.body().starts_with("ok ") || line.body().starts_with("not ok ");
    let is_title = |lines: &[Line], at: usize| {
        let opens =
            at == 0 || lines[at - 1].role != Role::Failed && !lines[at - 1].body().starts_with('#');
        opens
            && lines[at].body().starts_with("# ")
            && lines[at].role != Role::Start
            && is_result(&lines[at + 1])
    };
    let first = lines.iter().position(is_result).and_then(|first| first.checked_sub(1));
    for at in
        first.filter(|&first| is_title(lines, first)).map_or(0..0, |first| first..lines.len() - 1)
    {
        if is_title(lines, at) {
            lines[at].role = Role::Banner('#');
        }
    }
}

/// TAP follows a result with details between `---` and `...`, and a suite with its plan.
fn details_of_passes(lines: &mut [Line]) {
    let (mut before, mut is_inside) = (Role::Plain, false);
    for line in lines {
        is_inside = line.depth > 0 && (is_inside || before == Role::Pass && line.body() == "---");
        before = line.role;
        if is_inside
            || line.depth > 0
                && line.body().strip_prefix("1..").is_some_and(|count| count.parse::<u32>().is_ok())
        {
            line.role = Role::Progress;
        }
        is_inside &= line.body() != "...";
    }
}
