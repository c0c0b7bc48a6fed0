//! The tree of a run's lines, from its headings, indentation, rules and blank lines, and the
//! blocks in it: failures, diagnostics and other entries of several lines.

use std::ops::Range;

use foldhash::HashMap;

use super::{Line, Role, diagnostic, runner};
use crate::signals::{place, shape};

/// Lines deeper in the tree than this stand under an ancestor at this depth, which keeps the
/// time linear however far they are indented.
const DEEPEST: usize = 40;
/// An entry that is no failure has at most this many lines. A longer one is a list.
const LONGEST_ENTRY: usize = 120;

pub struct Outline {
    /// For each line, the line that it stands under.
    pub parents: Vec<Option<usize>>,
    /// In order, and apart from one another.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub lines: Range<usize>,
    /// Whether it reports a failure or a warning.
    pub is_report: bool,
    pub is_failure: bool,
}

/// What kind of heading a line is. Each closes the open headings of its own rank and below.
#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Step,
    Prompt,
    Banner(char),
    /// The first line of a report.
    Report,
    /// The first line of a paragraph, or a line with deeper ones under it.
    Paragraph,
    Indent,
}

#[derive(Clone, Copy)]
struct Open {
    at: usize,
    rank: Rank,
}

struct Builder<'a> {
    lines: &'a [Line<'a>],
    open: Vec<Open>,
    /// The first line of each step of a container build, whose lines may be interleaved.
    stages: HashMap<u32, usize>,
    reports: Vec<Range<usize>>,
}

impl Outline {
    pub fn of(lines: &[Line]) -> Self {
        let mut builder =
            Builder { lines, open: Vec::new(), stages: HashMap::default(), reports: Vec::new() };
        let parents = (0..lines.len()).map(|at| builder.place(at)).collect();
        let (mut blocks, mut start) = (Vec::new(), 0);
        for report in builder.reports {
            blocks.extend(entries(lines, start..report.start));
            start = report.end;
            let is_failure = lines[report.clone()].iter().any(|line| line.role.is_failure());
            blocks.push(Block { lines: report, is_report: true, is_failure });
        }
        blocks.extend(entries(lines, start..lines.len()));
        Self { parents, blocks }
    }

    pub fn block_ends_at(&self, at: usize) -> bool {
        self.blocks.binary_search_by_key(&at, |block| block.lines.end).is_ok()
    }

    /// Whether a report starts at this line, or ends just before it.
    pub fn is_edge_of_report(&self, at: usize) -> bool {
        let near =
            self.blocks[self.blocks.partition_point(|block| block.lines.end < at)..].iter().take(2);
        near.filter(|block| block.is_report)
            .any(|block| block.lines.start == at || block.lines.end == at)
    }

    /// Lets each line stand only under the lines that pass the test.
    pub fn keep_headings(&mut self, is_heading: impl Fn(usize) -> bool) {
        for at in 0..self.parents.len() {
            let parent = self.parents[at];
            self.parents[at] =
                parent.and_then(|it| if is_heading(it) { parent } else { self.parents[it] });
        }
    }

    pub fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[at], |&at| self.parents[at])
    }
}

impl Builder<'_> {
    /// Closes what the line ends, opens what it heads, and gives its parent.
    fn place(&mut self, at: usize) -> Option<usize> {
        let line = &self.lines[at];
        self.close_before(at);
        let parent = self.open.last().map(|open| open.at);
        let opens_report = self.report().is_none() && opens_report(self.lines, at);
        if opens_report {
            self.reports.push(at..at);
        }
        let rank = match line.role {
            Role::Step => Some(Rank::Step),
            Role::Prompt => Some(Rank::Prompt),
            _ if opens_report => Some(Rank::Report),
            Role::Banner(style) => Some(Rank::Banner(style)),
            Role::Start => Some(Rank::Paragraph),
            Role::Rule | Role::Quote | Role::Setup | Role::Script => None,
            _ if line.role.is_frame() || line.role.is_tally() => None,
            // What stands in a paragraph that opens with its own title belongs to that title.
            Role::Plain | Role::Mention
                if line.follows_blank
                    && !line.is_branch
                    && self.lines.get(at + 1).is_some_and(|next| {
                        opening(next) != opening(line) && !next.role.is_noise()
                    }) =>
            {
                Some(Rank::Paragraph)
            }
            _ => Some(Rank::Indent),
        };
        self.open.extend(
            rank.filter(|_| self.open.len() < DEEPEST || opens_report)
                .map(|rank| Open { at, rank }),
        );
        if self.report().is_some() {
            self.reports.last_mut().into_iter().for_each(|report| report.end = at + 1);
        }
        let stage = runner::stage(&line.text).map(|(number, rest)| {
            let first = self.stages.entry(number).or_insert(at);
            *first = if rest.starts_with('[') { at } else { *first };
            *first
        });
        let is_own = |parent: &usize| {
            let number = |text| runner::stage(text).map(|(number, _)| number);
            stage.is_none_or(|first| {
                *parent >= first && number(&self.lines[*parent].text) == number(&line.text)
            })
        };
        parent
            .filter(is_own)
            .or(stage.filter(|&first| first < at))
            .or_else(|| self.step().filter(|&step| step < at))
    }

    fn step(&self) -> Option<usize> {
        self.open.first().filter(|open| open.rank == Rank::Step).map(|open| open.at)
    }

    /// Where the open report is among the open headings.
    fn report(&self) -> Option<usize> {
        self.open.iter().position(|open| open.rank == Rank::Report)
    }

    fn close_from(&mut self, is_closed: impl Fn(&Open) -> bool) {
        self.open.truncate(self.open.iter().position(is_closed).unwrap_or(self.open.len()));
    }

    fn close_before(&mut self, at: usize) {
        let (lines, line) = (self.lines, &self.lines[at]);
        let follows = |role: Role| !line.follows_blank && lines[at - 1].role == role;
        match line.role {
            Role::Step => self.open.clear(),
            // A script's name, and under it the command that it stands for.
            Role::Prompt if follows(Role::Prompt) && line.body().starts_with('>') => {}
            Role::Prompt => self.close_from(|open| open.rank != Rank::Step),
            _ if line.text.starts_with("##[") && !diagnostic::is_diagnostic(line.body()) => {
                self.close_from(|open| open.rank != Rank::Step);
            }
            Role::Banner(style) => self.close_from(|open| {
                open.rank == Rank::Banner(style) || lines[open.at].role == Role::Banner(style)
            }),
            _ => {}
        }
        if let Some(report) = self.report().filter(|&it| !continues(lines, self.open[it].at, at)) {
            self.open.truncate(report);
        }
        if line.role.is_tally() && line.depth == 0 && self.report().is_none() {
            self.close_from(|open| !matches!(open.rank, Rank::Step | Rank::Prompt));
        }
        let is_titled = matches!(line.role, Role::Banner(_));
        while let Some(&Open { at: head, rank }) = self.open.last() {
            let head = &lines[head];
            let is_inside = match rank {
                Rank::Indent | Rank::Paragraph if is_titled => false,
                Rank::Indent | Rank::Paragraph if line.depth > head.depth => true,
                // What a test prints stands between its start and its result.
                Rank::Paragraph if head.role == Role::Start => {
                    let has_ended =
                        matches!(lines[at - 1].role, Role::Pass | Role::Skip | Role::Failed);
                    !has_ended && line.role != Role::Start && !line.role.is_tally()
                }
                Rank::Paragraph => {
                    line.depth == head.depth && !line.follows_blank && line.role != Role::Start
                }
                Rank::Indent => false,
                _ => true,
            };
            if is_inside {
                break;
            }
            self.open.pop();
        }
    }
}

/// Whether a report starts here: a failure, a diagnostic, or the banner above one.
fn opens_report(lines: &[Line], at: usize) -> bool {
    let line = &lines[at];
    match line.role {
        Role::Failed | Role::Error | Role::Warning => true,
        Role::Banner(style) => {
            let is_title =
                |line: &Line| matches!(line.role, Role::Banner(_) | Role::Step | Role::Prompt);
            let under =
                lines[at + 1..].iter().take_while(|line| !is_title(line) && !line.role.is_tally());
            let mut under = under
                .take_while(|line| !matches!(line.role, Role::Pass | Role::Failed | Role::Start));
            style != '='
                && style != '‾'
                && under.any(|line| line.role == Role::Error || line.role.is_frame())
        }
        _ => is_lead_in(lines, at),
    }
}

/// `a.c: In function 'main':`, which says where the diagnostic under it applies.
fn is_lead_in(lines: &[Line], at: usize) -> bool {
    let (line, next) = (&lines[at], lines.get(at + 1).filter(|next| !next.follows_blank));
    let file = next
        .filter(|next| matches!(next.role, Role::Error | Role::Warning))
        .and_then(|next| place::leading(next.body()));
    line.body().ends_with(':')
        && line.body().contains(' ')
        && file.is_some_and(|place| line.body().starts_with(place.file))
}

/// Whether a line belongs to the report that starts at `head`.
fn continues(lines: &[Line], head: usize, at: usize) -> bool {
    let (first, line) = (&lines[head], &lines[at]);
    let (is_deeper, is_attached) = (line.depth > first.depth, !line.follows_blank);
    if let Role::Banner(_) = first.role {
        // The failures may be listed again, under a plain heading.
        let is_list = line.follows_blank && line.body().eq_ignore_ascii_case("failures:");
        return !(is_list
            || line.depth == 0 && (line.role.is_tally() || line.role == Role::Failed));
    }
    match line.role {
        Role::Start | Role::Pass | Role::Skip | Role::Reason | Role::Failed => false,
        Role::Banner(_) | Role::Setup => false,
        Role::Tally | Role::FailedTally => is_deeper && is_attached,
        Role::Progress => is_deeper && is_attached && lines[at - 1].role != Role::Progress,
        Role::Rule => line.body().is_empty() || at == head + 1 && is_attached,
        Role::Frame | Role::LibraryFrame | Role::Quote => true,
        // A test's name at the margin heads all that follows it, and an indented one what is deeper.
        _ if first.role == Role::Failed => {
            is_deeper || is_attached || at <= head + 2 || first.depth <= 1
        }
        _ => continues_message(lines, head, at),
    }
}

/// Whether a line of words belongs to a report that starts with a message, and not a test's name.
fn continues_message(lines: &[Line], head: usize, at: usize) -> bool {
    let (first, before, line) = (&lines[head], &lines[at - 1], &lines[at]);
    let follows_frame = before.role.is_frame()
        || before.role == Role::Quote && at >= 2 && lines[at - 2].role.is_frame();
    if diagnostic::is_note(line.body()) || is_lead_in(lines, at) {
        return !line.follows_blank && diagnostic::is_note(line.body());
    }
    if matches!(line.role, Role::Error | Role::Warning) {
        let is_led_in = at == head + 1 && !matches!(first.role, Role::Error | Role::Warning);
        // A trace ends in its error, and an error may have causes.
        let is_cause = (follows_frame || line.body().starts_with("Caused by"))
            && opening(line) != opening(first);
        let is_part =
            line.depth > first.depth || is_cause || line.body().split(' ').next() == Some("E");
        return is_led_in || is_part && !diagnostic::is_diagnostic(line.body());
    }
    // A message may go on for a line or two. A diagnostic only wraps, before the source that it quotes.
    let wraps = match diagnostic::is_diagnostic(first.body()) {
        true => at == head + 1 && lines.get(at + 1).is_some_and(|next| next.role == Role::Quote),
        false => at <= head + 2,
    };
    line.depth > first.depth || !line.follows_blank && (wraps || follows_frame)
}

/// What the line's first word looks like.
fn opening(line: &Line) -> u64 {
    shape::of(line.body().split(' ').next().unwrap_or_default())
}

/// The paragraphs among these lines, and in a long one each line with those indented under it.
fn entries(lines: &[Line], span: Range<usize>) -> Vec<Block> {
    let is_apart = |line: &Line| {
        line.role.is_noise()
            || line.role.is_tally()
            || matches!(line.role, Role::Step | Role::Script | Role::Rule | Role::Prompt)
    };
    let (mut blocks, mut start) = (Vec::new(), span.start);
    for paragraph in
        lines[span].chunk_by(|line, next| !next.follows_blank && !is_apart(line) && !is_apart(next))
    {
        let is_short = paragraph.len() <= LONGEST_ENTRY;
        let depth = paragraph[0].depth;
        for entry in paragraph.chunk_by(|_, next| is_short || next.depth > depth) {
            if (2..=LONGEST_ENTRY).contains(&entry.len()) {
                blocks.push(Block {
                    lines: start..start + entry.len(),
                    is_report: false,
                    is_failure: false,
                });
            }
            start += entry.len();
        }
    }
    blocks
}
