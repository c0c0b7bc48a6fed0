//! `headroom [FILE]...`

mod follow;
mod merge;
mod unpack;

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::args::{AgainstArgs, CompressArgs, StoreArgs};
use super::input::Input;
use super::report::ReportArgs;
use super::{Status, suggest};
use crate::os::{Interrupt, Stdout};
use crate::select::SharedBudget;
use crate::session::{Session, warn};
use crate::{Format, Options, text, tokens};
use unpack::Unpacked;

#[derive(Args)]
pub struct FilterArgs {
    /// Files to read, each under a `==> name <==` line if there are several [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    compress: CompressArgs,
    #[command(flatten)]
    against: AgainstArgs,
    /// Read gzip and zstd input; other input is read as it is
    #[arg(short = 'z', long)]
    decompress: bool,
    /// Read the files as one log, in order of time, with each line after its file's name; implies -z
    #[arg(long, conflicts_with_all = ["follow", "format"])]
    merge: bool,
    /// With --merge, the zone of the files whose times give none: UTC, or an offset such as +02:00
    #[arg(long, requires = "merge", allow_hyphen_values = true, value_parser = crate::engine::merge::parse_zone)]
    zone: Option<i32>,
    /// For a stream that does not end: print new kinds of line at once, and repeats as counts
    #[arg(long, conflicts_with_all = ["json", "stats", "format", "lossless", "query", "against", "decompress"])]
    follow: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &FilterArgs, store: &StoreArgs) -> Result<Status> {
    let mut session = store.session();
    let options = session.config.options(&args.compress.options()?)?;
    if args.files.is_empty() && io::stdin().is_terminal() {
        bail!(
            "pipe a command into it (`kubectl logs api | headroom`) or name a file; --help has more"
        );
    }
    if args.follow && options.budget.is_some() {
        warn("a stream that does not end has no budget; --follow goes without it");
    }
    let options = args.against.apply(options, &mut session)?;
    let stdin = [PathBuf::from("-")];
    let files = if args.files.is_empty() { &stdin } else { args.files.as_slice() };
    let interrupt = Interrupt::catch()?;
    let mut job = Job {
        session: &mut session,
        report: &args.report,
        interrupt: &interrupt,
        decompress: args.decompress || args.merge,
        status: Status::Success,
    };
    match files {
        _ if args.merge && !job.session.disabled => job.merged(files, args.zone, &options)?,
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
    decompress: bool,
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
        let mut input = match Input::open(path, self.interrupt) {
            Ok(input) => input,
            Err(error) => {
                let hint = suggest::hint(path).map(|hint| format!("; {hint}"));
                self.fail(&format!("{error:#}{}", hint.unwrap_or_default()));
                return Ok(0);
            }
        };
        out.write_all(heading.as_bytes())?;
        let file = (!heading.is_empty() || self.report.json && path != "-").then_some(path);
        let mut filter = |input: &mut dyn Read| {
            self.report.filter(self.session, options, input, file, None, out)
        };
        let report = if self.decompress {
            let mut content = Unpacked::new(&mut input)?;
            let report = filter(&mut content)?;
            if let Some(damage) = content.damage {
                self.tell_of(&damage, path);
            }
            report
        } else {
            filter(&mut input)?
        };
        if report.format == Format::Binary && !self.decompress && unpack::is_named_as_archive(path)
        {
            warn(&format!("{} passes unchanged; -z reads what is in it", path.display()));
        }
        if let Err(error) = input.finish() {
            self.fail(&format!("{error:#}"));
        }
        Ok(report.tokens_out)
    }

    /// An archive that is still being written is cut off, and that is no failure.
    fn tell_of(&mut self, damage: &io::Error, path: &Path) {
        let name = if path == "-" { "the archive".into() } else { path.to_string_lossy() };
        if damage.kind() == io::ErrorKind::UnexpectedEof {
            warn(&format!("{name} is cut off; this is what it held"));
        } else {
            self.fail(&format!("{name} is damaged ({damage}); this is what could be read"));
        }
    }

    fn fail(&mut self, message: &str) {
        warn(message);
        self.status = Status::Failure;
    }

    fn several(&mut self, files: &[PathBuf], options: &Options) -> Result<()> {
        let bare = self.report.json || self.session.disabled;
        let heading = |(at, file): (usize, &PathBuf)| match (bare, at) {
            (true, _) => String::new(),
            (_, 0) => format!("==> {} <==\n", text::inert(&file.to_string_lossy())),
            _ => format!("\n==> {} <==\n", text::inert(&file.to_string_lossy())),
        };
        let headings: Vec<String> = files.iter().enumerate().map(heading).collect();
        let budget = if self.session.disabled { None } else { options.budget };
        let Some(budget) = budget else {
            for (file, heading) in
                files.iter().zip(&headings).take_while(|_| !self.interrupt.has_come())
            {
                self.one(file, options, heading, &mut Stdout)?;
            }
            return Ok(());
        };
        let frame: usize = headings.iter().map(|heading| tokens::count(heading)).sum();
        let least = frame + SharedBudget::least(files.len());
        ensure!(
            budget >= least,
            "a budget of {budget} tokens is too small for {} files; use {least} or more",
            files.len()
        );
        let size = |file: &PathBuf| file.metadata().map_or(u64::MAX, |metadata| metadata.len());
        let sizes: Vec<u64> = files.iter().map(size).collect();
        let mut outputs = vec![Vec::new(); files.len()];
        SharedBudget::new(budget - frame).split(&sizes, |at, share| {
            self.one(&files[at], &options.capped(Some(share)), &headings[at], &mut outputs[at])
        })?;
        Ok(outputs.iter().try_for_each(|output| Stdout.write_all(output))?)
    }
}
