//! The tree of a run's lines, from its headings, indentation, rulers and blank lines, and the
//! blocks in it: failures, diagnostics and other entries of several lines.

use std::ops::Range;

use foldhash::HashMap;

use super::{line, report, runner};
use crate::judge::lines::{Block, Line};
use crate::rules::{Label, Mark};
use crate::signals::severity::Severity;

/// Lines deeper in the tree than this stand under an ancestor at this depth, which keeps the
/// time linear however far they are indented.
const DEEPEST: usize = 40;
/// An entry that is no report has at most this many lines. A longer one is a list.
const LONGEST_ENTRY: usize = 120;

/// What kind of heading a line is.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Step,
    Prompt,
    /// A title, which the next one in the same style ends.
    Banner,
    /// The first line of a report.
    Report,
    /// The first line of a paragraph.
    Paragraph,
    /// A line that has only deeper ones under it.
    Indent,
}

#[derive(Clone, Copy)]
struct Open {
    at: usize,
    level: Level,
}

struct Builder<'a> {
    lines: &'a [Line<'a>],
    open: Vec<Open>,
    /// The first line of each stage of a container build, whose lines may be interleaved.
    stages: HashMap<u32, usize>,
    reports: Vec<Range<usize>>,
    /// Whether the last report has stated an error so far.
    has_message: bool,
}

/// Each line's parent, and the blocks.
pub fn of(lines: &[Line]) -> (Vec<Option<usize>>, Vec<Block>) {
    let mut builder = Builder::new(lines);
    let parents = (0..lines.len()).map(|at| builder.place(at, builder.level(at))).collect();
    let (mut blocks, mut start) = (Vec::new(), 0);
    for report in builder.reports {
        blocks.extend(entries(lines, start..report.start));
        start = report.end;
        let is_failure = lines[report.clone()].iter().any(Line::is_failure);
        let severity = if is_failure { Severity::Error } else { Severity::Warning };
        blocks.push(Block { lines: report, severity });
    }
    blocks.extend(entries(lines, start..lines.len()));
    (parents, blocks)
}

/// Each line's parent, in a text whose words mean nothing to us.
pub fn by_indentation(lines: &[Line]) -> Vec<Option<usize>> {
    let mut builder = Builder::new(lines);
    let level = |line: &Line| match line.label {
        Label::Prompt => Level::Prompt,
        Label::Banner => Level::Banner,
        _ => Level::Indent,
    };
    lines.iter().enumerate().map(|(at, line)| builder.place(at, Some(level(line)))).collect()
}

impl<'a> Builder<'a> {
    fn new(lines: &'a [Line<'a>]) -> Self {
        let (open, stages, reports) = Default::default();
        Self { lines, open, stages, reports, has_message: false }
    }

    /// The kind of heading that the line is, unless it starts a report.
    fn level(&self, at: usize) -> Option<Level> {
        let line = &self.lines[at];
        // What stands in a paragraph that opens with its own title belongs to that title.
        let is_unlike = |next: &Line| !report::open_alike(next, line) && !next.looks_like_noise();
        let is_title = || {
            line.follows_blank && !line.is_branch && self.lines.get(at + 1).is_some_and(is_unlike)
        };
        Some(match line.label {
            Label::Step => Level::Step,
            Label::Prompt => Level::Prompt,
            Label::Banner => Level::Banner,
            Label::Started => Level::Paragraph,
            Label::Ruler | Label::Quote | Label::Setup | Label::Script => return None,
            Label::Frame | Label::Summary => return None,
            Label::Content if is_title() => Level::Paragraph,
            _ => Level::Indent,
        })
    }

    /// Closes what the line ends, opens what it heads, and gives its parent.
    fn place(&mut self, at: usize, level: Option<Level>) -> Option<usize> {
        self.close_before(at);
        let parent = self.open.last().map(|open| open.at);
        if self.report().is_none() && report::starts_at(self.lines, at) {
            self.reports.push(at..at);
            self.open.push(Open { at, level: Level::Report });
            self.has_message = false;
        } else if let Some(level) = level
            && self.open.len() < DEEPEST
        {
            self.open.push(Open { at, level });
        }
        if self.report().is_some()
            && let Some(report) = self.reports.last_mut()
        {
            report.end = at + 1;
            self.has_message |= self.lines[at].label == Label::Failure;
        }
        let Some(stage) = runner::stage(&self.lines[at]) else { return parent };
        let first = self.stages.entry(stage).or_insert(at);
        // A later build uses the same numbers again, and names each stage in brackets.
        if self.lines[at].text.split(' ').nth(1).is_some_and(|word| word.starts_with('[')) {
            *first = at;
        }
        let first = *first;
        let step = self.open.first().filter(|open| open.level == Level::Step).map(|open| open.at);
        match parent {
            Some(parent)
                if parent >= first && runner::stage(&self.lines[parent]) == Some(stage) =>
            {
                Some(parent)
            }
            _ if first < at => Some(first),
            _ => step,
        }
    }

    /// Where the open report is among the open headings.
    fn report(&self) -> Option<usize> {
        self.open.iter().position(|open| open.level == Level::Report)
    }

    fn close_from(&mut self, is_closed: impl Fn(&Open) -> bool) {
        self.open.truncate(self.open.iter().position(is_closed).unwrap_or(self.open.len()));
    }

    fn close_before(&mut self, at: usize) {
        let (lines, line) = (self.lines, &self.lines[at]);
        let follows_prompt = !line.follows_blank && lines[at - 1].label == Label::Prompt;
        match line.label {
            Label::Step => self.open.clear(),
            // A script's name, and under it the command that it stands for.
            Label::Prompt if follows_prompt && line.body().starts_with('>') => {}
            Label::Prompt => self.close_from(|open| open.level != Level::Step),
            _ if line.has(Mark::Markup) && !line.has(Mark::Placed) => {
                self.close_from(|open| open.level != Level::Step);
            }
            Label::Banner => {
                let style = line::banner(line.body());
                let is_peer =
                    |it: &Line| it.label == Label::Banner && line::banner(it.body()) == style;
                self.close_from(|open| is_peer(&lines[open.at]));
            }
            _ => {}
        }
        if let Some(open) = self.report()
            && !report::goes_on(lines, self.open[open].at, at, self.has_message)
        {
            self.open.truncate(open);
        }
        if line.label == Label::Summary && line.depth == 0 && self.report().is_none() {
            self.close_from(|open| !matches!(open.level, Level::Step | Level::Prompt));
        }
        // After a blank line, a paragraph's title heads only what is indented under it.
        for open in self.open.iter_mut().filter(|open| open.level == Level::Paragraph) {
            if line.follows_blank && lines[open.at].label != Label::Started {
                open.level = Level::Indent;
            }
        }
        while self.open.last().is_some_and(|&open| !is_inside(lines, open, at)) {
            self.open.pop();
        }
    }
}

fn is_inside(lines: &[Line], open: Open, at: usize) -> bool {
    let (head, line) = (&lines[open.at], &lines[at]);
    match open.level {
        Level::Step | Level::Prompt | Level::Banner | Level::Report => true,
        _ if line.label == Label::Banner => false,
        _ if line.depth > head.depth => true,
        Level::Indent => false,
        // What a test prints stands between its start and its result.
        Level::Paragraph if head.label == Label::Started => {
            let has_ended =
                matches!(lines[at - 1].label, Label::Passing | Label::Skipped | Label::Failed);
            !has_ended && !matches!(line.label, Label::Started | Label::Summary)
        }
        Level::Paragraph => {
            line.depth == head.depth && !line.follows_blank && line.label != Label::Started
        }
    }
}

/// The paragraphs among these lines, and in a long one each line with those indented under it.
fn entries(lines: &[Line], span: Range<usize>) -> Vec<Block> {
    let is_apart = |line: &Line| {
        use Label::{Prompt, Ruler, Script, Step, Summary};
        line.looks_like_noise() || matches!(line.label, Summary | Step | Script | Ruler | Prompt)
    };
    let (mut blocks, mut start) = (Vec::new(), span.start);
    for paragraph in
        lines[span].chunk_by(|line, next| !next.follows_blank && !is_apart(line) && !is_apart(next))
    {
        let is_short = paragraph.len() <= LONGEST_ENTRY;
        let depth = paragraph[0].depth;
        for entry in paragraph.chunk_by(|_, next| is_short || next.depth > depth) {
            if (2..=LONGEST_ENTRY).contains(&entry.len()) {
                blocks
                    .push(Block { lines: start..start + entry.len(), severity: Severity::Routine });
            }
            start += entry.len();
        }
    }
    blocks
}
