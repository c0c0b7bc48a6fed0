//! The output of commands: builds, tests, linters, CI runs, and tools that we know nothing of.
//!
//! A line stays unless there is a reason to drop it. [`read`] finds each line's role and the tree
//! that the lines form, [`fold`] the reasons, and [`rank`] the order in which the rest gives way
//! if there is no room for it. Nothing here knows a command.

mod draft;
mod fold;
mod gap;
mod rank;
mod read;
mod signs;

use std::sync::OnceLock;

use super::{Document, Lossless, Parsed, UNLIMITED, lines, plain};
use crate::Format;
use crate::select::{Draft, Focus, MayOmit};
use draft::{Run, Style};
use fold::{Folds, Reach};
use read::{Output, line, runner};
pub use signs::{has_idle_frames, recognises, resembles};

/// A CI log has more lines that may matter than anyone reads, so it usually fills its allowance.
/// On the LogDx logs, what a diagnosis needs ranks within about half of this.
const RUNNER_ALLOWANCE: usize = 3400;
/// In a local run, only failures fill the allowance, and the reader is there to fix them all.
const LOCAL_ALLOWANCE: usize = 5000;
/// Each line is held with its role and its place in the tree, which is too much memory for a crowd of
/// lines that average under this many bytes.
const SHORT_LINE: usize = 48;

pub fn parse(text: &str) -> Parsed<'_> {
    let by_runner = runner::has_hidden_stamps(text)
        || text.lines().take(200).any(|raw| runner::is_markup(&line::clean(raw)));
    Ok(Build::boxed(text, if by_runner { RUNNER_ALLOWANCE } else { LOCAL_ALLOWANCE }))
}

/// Reads text of no known format. It may be unique records, so it loses noise and majorities but
/// never other content.
pub fn parse_unknown(text: &str) -> Parsed<'_> {
    Ok(Build::boxed(text, UNLIMITED))
}

fn is_held(text: &str) -> bool {
    !lines::is_crowded(text, SHORT_LINE)
}

struct Build<'a> {
    text: &'a str,
    allowance: usize,
    output: OnceLock<Option<Output<'a>>>,
}

impl<'a> Build<'a> {
    fn boxed(text: &'a str, allowance: usize) -> Box<Self> {
        Box::new(Self { text, allowance, output: OnceLock::new() })
    }

    fn output(&self) -> Option<&Output<'a>> {
        let read = || is_held(self.text).then(|| Output::read(self.text));
        self.output.get_or_init(read).as_ref()
    }

    fn folds(&self, output: &Output, reach: Reach, focus: &Focus) -> Folds {
        Folds::of(output, reach, focus.baseline.as_deref().map(|baseline| (baseline, self.text)))
    }
}

impl Document for Build<'_> {
    fn lossless(&self) -> Option<Lossless> {
        self.output().and_then(|_| lines::write(&lines::read(self.text)))
    }

    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        let output = self.output()?;
        let folds = self.folds(output, Reach::Noise, focus);
        let has_folds = folds.of_line.iter().any(Option::is_some);
        has_folds.then(|| Box::new(Run::new(output, folds, Style::NOISE, focus, lines_before)) as _)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let is_asked = focus.query.is_some() && self.allowance == UNLIMITED;
        Some(if is_asked { plain::QUERY_ALLOWANCE } else { self.allowance })
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        let Some(output) = self.output() else {
            return Box::new(plain::Plain(self.text).lines(focus).after(lines_before));
        };
        let folds = self.folds(output, Reach::Majorities { allowance: self.allowance }, focus);
        Box::new(Run::new(output, folds, Style::CONTENT, focus, lines_before))
    }
}

/// A text of any format, less the stretches that the baseline has byte for byte.
pub struct Unseen<'a> {
    text: &'a str,
    format: Format,
    output: Output<'a>,
}

impl<'a> Unseen<'a> {
    pub fn new(text: &'a str, format: Format, focus: &Focus) -> Option<Self> {
        // Command output meets the baseline on its own terms, unless it is a file's content.
        let has_own = matches!(format, Format::Build | Format::Text)
            && focus.may_omit > MayOmit::Copies
            && !line::is_numbered(text);
        (focus.baseline.is_some() && !has_own && is_held(text)).then(|| Self {
            text,
            format,
            output: Output::verbatim(text),
        })
    }

    pub fn draft(&self, focus: &Focus, lines_before: usize) -> Option<impl Draft> {
        let folds = Folds::of_copies(&self.output, focus.baseline.as_ref()?, self.text);
        let style = Style::Verbatim { text: self.text, note: self.format.once_cut() };
        (!folds.seen.is_empty()).then(|| Run::new(&self.output, folds, style, focus, lines_before))
    }
}

/// A run's output that stands among files, as after `cat Makefile; make`.
pub struct AmongFiles<'a> {
    text: &'a str,
    output: Output<'a>,
}

impl<'a> AmongFiles<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        is_held(text).then(|| Self { text, output: Output::read(text) })
    }

    pub fn draft(&self, focus: &Focus, lines_before: usize) -> Option<impl Draft> {
        let folds = Folds::among_files(&self.output);
        let style = Style::Verbatim { text: self.text, note: "" };
        let has_folds = folds.of_line.iter().any(Option::is_some);
        has_folds.then(|| Run::new(&self.output, folds, style, focus, lines_before))
    }
}
