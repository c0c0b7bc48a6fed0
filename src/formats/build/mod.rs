//! The output of commands: builds, tests, linters, CI runs, and tools that we know nothing of.
//!
//! [`read`] makes a tree of its lines, labelled by the rules. The judge gives each line its fate,
//! and [`print`] writes what stays.

mod print;
mod read;
mod signs;

use std::sync::OnceLock;

use super::{Document, Lossless, Parsed, UNLIMITED, lines, plain};
use crate::Format;
use crate::judge::ALLOWANCE;
use crate::judge::lines::{Earlier, Reach, Tree, Verdict};
use crate::rules::{self, Mark, Subject};
use crate::select::{Draft, Focus, MayOmit};
use print::{Page, Style};
use read::{line, runner};
pub use signs::{has_idle_frames, is_redrawn, recognises};

/// A CI log has more lines that may matter than anyone reads, so it usually fills its allowance.
/// On the LogDx logs, what a diagnosis needs ranks within about half of this.
const RUNNER_ALLOWANCE: usize = 3400;
/// A runner's markup shows within this many lines.
const RUNNER_OPENING: usize = 200;
/// Each line is held with its label and its place in the tree, which is too much memory for a crowd
/// of lines that average under this many bytes.
const SHORT_LINE: usize = 48;

pub fn parse(text: &str) -> Parsed<'_> {
    let is_markup = |raw| rules::of(Subject::Line, &line::clean(raw)).marks.has(Mark::Markup);
    let by_runner =
        runner::has_hidden_stamps(text) || text.lines().take(RUNNER_OPENING).any(is_markup);
    Ok(Output::boxed(text, Some(if by_runner { RUNNER_ALLOWANCE } else { ALLOWANCE })))
}

/// Reads text of no known format. It may be unique records, so it loses noise and the many that
/// are alike, but never other content.
pub fn parse_unknown(text: &str) -> Parsed<'_> {
    Ok(Output::boxed(text, None))
}

fn is_held(text: &str) -> bool {
    !lines::is_crowded(text, SHORT_LINE)
}

/// The judge's verdict, given the sources of the baseline that the text is most like.
fn judge(tree: &Tree, text: &str, reach: Reach, focus: &Focus) -> Verdict {
    let read = if reach == Reach::Copies { read::verbatim } else { read::output };
    let sources = focus.baseline.iter().flat_map(|baseline| baseline.likest(text));
    let earlier: Vec<_> =
        sources.map(|it| Earlier { name: &it.name, tree: read(&it.text) }).collect();
    Verdict::of(tree, reach, focus, &earlier)
}

struct Output<'a> {
    text: &'a str,
    /// The size past which a run's content is cut. Other text has none.
    allowance: Option<usize>,
    tree: OnceLock<Option<Tree<'a>>>,
}

impl<'a> Output<'a> {
    fn boxed(text: &'a str, allowance: Option<usize>) -> Box<Self> {
        Box::new(Self { text, allowance, tree: OnceLock::new() })
    }

    fn tree(&self) -> Option<&Tree<'a>> {
        self.tree.get_or_init(|| is_held(self.text).then(|| read::output(self.text))).as_ref()
    }
}

impl Document for Output<'_> {
    fn lossless(&self) -> Option<Lossless> {
        is_held(self.text).then(|| lines::write(&lines::read(self.text)))?
    }

    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        let tree = self.tree()?;
        let verdict = judge(tree, self.text, Reach::Output, focus);
        let style = Style::Clean { may_cut: false };
        verdict
            .folds_any()
            .then(|| Box::new(Page::new(tree, verdict, style, focus, lines_before)) as _)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let unasked = if focus.query.is_some() { plain::QUERY_ALLOWANCE } else { UNLIMITED };
        Some(self.allowance.unwrap_or(unasked))
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        let Some(tree) = self.tree() else {
            return Box::new(plain::Plain(self.text).lines(focus).after(lines_before));
        };
        let mut verdict = judge(tree, self.text, Reach::Output, focus);
        if self.allowance.is_none() {
            verdict.count_crowd(tree);
        }
        Box::new(Page::new(tree, verdict, Style::Clean { may_cut: true }, focus, lines_before))
    }
}

/// A text of which little may go, and whose other lines are printed as they came.
pub struct Verbatim<'a> {
    text: &'a str,
    /// What the marker adds to its count.
    note: &'static str,
    reach: Reach,
    tree: Tree<'a>,
}

impl<'a> Verbatim<'a> {
    /// `None` if the text is better folded as its own format folds it, or has nothing to fold.
    pub fn new(text: &'a str, format: Format, focus: &Focus) -> Option<Self> {
        if !is_held(text) {
            return None;
        }
        if focus.may_omit == MayOmit::RunNoise {
            return Some(Self {
                text,
                note: "",
                reach: Reach::AmongFiles,
                tree: read::output(text),
            });
        }
        // Command output meets the baseline on its own terms, unless it is a file's content.
        let is_output = matches!(format, Format::Build | Format::Text) && !line::is_numbered(text);
        let may_fold = focus.baseline.is_some() || !focus.rules.is_empty();
        let note = format.once_cut();
        (may_fold && !is_output).then(|| Self {
            text,
            note,
            reach: Reach::Copies,
            tree: read::verbatim(text),
        })
    }

    pub fn draft(&self, focus: &Focus, lines_before: usize) -> Option<impl Draft> {
        let verdict = judge(&self.tree, self.text, self.reach, focus);
        let style = Style::Verbatim { text: self.text, note: self.note };
        verdict.folds_any().then(|| Page::new(&self.tree, verdict, style, focus, lines_before))
    }
}
