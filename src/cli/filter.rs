//! `headroom [FILE]...`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::args::{CompressArgs, StoreArgs};
use super::input::Input;
use super::report::ReportArgs;
use super::{Status, follow};
use crate::options::MIN_BUDGET;
use crate::os::{Interrupt, Stdout};
use crate::session::{Session, warn};
use crate::{Options, text, tokens};

#[derive(Args)]
pub struct FilterArgs {
    /// Files to read, each under a `==> name <==` line if there are several [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    compress: CompressArgs,
    /// For a stream that does not end: print new kinds of line at once, and repeats as counts
    #[arg(long, conflicts_with_all = ["json", "stats", "format", "lossless", "query"])]
    follow: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &FilterArgs, store: &StoreArgs) -> Result<Status> {
    let (mut session, options) = (store.session(), args.compress.options()?);
    if args.files.is_empty() && io::stdin().is_terminal() {
        bail!(
            "pipe a command into it (`kubectl logs api | headroom`) or name a file; --help has more"
        );
    }
    if args.follow && options.budget.is_some() {
        warn("a stream that does not end has no budget; --follow goes without it");
    }
    let stdin = [PathBuf::from("-")];
    let files = if args.files.is_empty() { &stdin } else { args.files.as_slice() };
    let interrupt = Interrupt::catch()?;
    let mut job = Job {
        session: &mut session,
        report: &args.report,
        interrupt: &interrupt,
        status: Status::Success,
    };
    match files {
        [file] if args.follow && !job.session.disabled => {
            let mut input = Input::open(file, &interrupt)?;
            follow::run(job.session, &options, &mut input, &mut Stdout)?;
            input.finish()?;
        }
        [file] => job.one(file, &options, "", &mut Stdout).map(drop)?,
        _ if args.follow => bail!("--follow reads one stream"),
        _ => job.several(files, &options)?,
    }
    let status = job.status;
    drop(session);
    interrupt.deliver();
    Ok(status)
}

struct Job<'a> {
    session: &'a mut Session,
    report: &'a ReportArgs,
    interrupt: &'a Interrupt,
    status: Status,
}

impl Job<'_> {
    /// Filters one file and gives the tokens printed. An unreadable file does not stop the rest.
    fn one(
        &mut self,
        path: &Path,
        options: &Options,
        heading: &str,
        out: &mut dyn Write,
    ) -> Result<usize> {
        let mut printed = 0;
        let read = match Input::open(path, self.interrupt) {
            Ok(mut input) => {
                out.write_all(heading.as_bytes())?;
                let file = (!heading.is_empty() || self.report.json && path != "-").then_some(path);
                printed = self
                    .report
                    .filter(self.session, options, &mut input, file, None, out)?
                    .tokens_out;
                input.finish()
            }
            Err(error) => Err(error),
        };
        if let Err(error) = read {
            warn(&format!("{error:#}"));
            self.status = Status::Failure;
        }
        Ok(printed)
    }

    fn several(&mut self, files: &[PathBuf], options: &Options) -> Result<()> {
        let bare = self.report.json || self.session.disabled;
        let heading = |(at, file): (usize, &PathBuf)| match (bare, at) {
            (true, _) => String::new(),
            (_, 0) => format!("==> {} <==\n", text::inert(&file.to_string_lossy())),
            _ => format!("\n==> {} <==\n", text::inert(&file.to_string_lossy())),
        };
        let headings: Vec<String> = files.iter().enumerate().map(heading).collect();
        let Some(budget) = options.budget.filter(|_| !self.session.disabled) else {
            for (file, heading) in
                files.iter().zip(&headings).take_while(|_| !self.interrupt.has_come())
            {
                self.one(file, options, heading, &mut Stdout)?;
            }
            return Ok(());
        };
        // Text on the two sides of a seam can be split into tokens differently once it is joined.
        let frame: usize = headings.iter().map(|heading| tokens::count(heading) + 2).sum();
        let least = frame + files.len() * MIN_BUDGET;
        ensure!(
            budget >= least,
            "a budget of {budget} tokens is too small for {} files; use {least} or more",
            files.len()
        );
        // The files share the budget. Small ones go first, and leave what they do not need.
        let mut by_size: Vec<usize> = (0..files.len()).collect();
        by_size.sort_by_key(|&at| files[at].metadata().map_or(u64::MAX, |metadata| metadata.len()));
        let (mut left, mut outputs) = (budget - frame, vec![Vec::new(); files.len()]);
        for (done, at) in by_size.into_iter().enumerate() {
            let share = options.capped(Some((left / (files.len() - done)).max(MIN_BUDGET)));
            left = left.saturating_sub(self.one(
                &files[at],
                &share,
                &headings[at],
                &mut outputs[at],
            )?);
        }
        Ok(outputs.iter().try_for_each(|output| Stdout.write_all(output))?)
    }
}
