//! `headroom diff`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;

use super::Status;
use super::args::{CompressArgs, StoreArgs, as_hash};
use super::report::{self, coloured, grouped};
use crate::retrieve::Source;
use crate::session::warn;
use crate::store::{Dropped, Printed};
use crate::{Store, text};

#[derive(Args)]
pub struct DiffArgs {
    /// A marker's hash, or a file to compress with the options below
    #[arg(value_name = "HASH|FILE")]
    target: PathBuf,
    /// Print the fate of every line of the original, and the reason for it, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compress: CompressArgs,
}

pub fn run(args: &DiffArgs, store: &StoreArgs) -> Result<Status> {
    let mut session = store.session();
    let options = session.config.options(&args.compress.options()?)?;
    let mut page = Page::new(args.json);
    if let Some(hash) = as_hash(&args.target) {
        page.stored(session.require_store()?, hash)?;
    } else {
        let bytes = std::fs::read(&args.target)
            .with_context(|| format!("cannot read {}", args.target.display()))?;
        let bytes = options.redaction.apply(&bytes);
        let short = session.compress(&bytes, &options);
        short.report.warnings.iter().for_each(|warning| warn(warning));
        match &short.report.hash {
            Some(hash) => page.stored(session.require_store()?, hash)?,
            None => {
                let (before, after) = (short.report.tokens_in, short.report.tokens_out);
                page.output(&short.text(), before as i64, after as i64, 0)?;
                text::decode(&bytes).text.lines().try_for_each(|line| page.original(line, None))?;
            }
        }
    }
    page.finish()?;
    Ok(Status::Success)
}

/// Lines of the original that share a fate, counted from 1.
#[derive(Serialize)]
struct Stretch {
    first: usize,
    last: usize,
    fate: String,
    reason: Option<String>,
    rule: Option<String>,
}

struct Page {
    out: io::BufWriter<crate::os::Stdout>,
    is_json: bool,
    stretches: Vec<Stretch>,
    added: Style,
    dropped: Style,
    bold: Style,
}

impl Page {
    fn new(is_json: bool) -> Self {
        Self {
            out: report::stdout(),
            is_json,
            stretches: Vec::new(),
            added: coloured(AnsiColor::Green.on_default()),
            dropped: coloured(AnsiColor::Red.on_default()),
            bold: coloured(Style::new().bold()),
        }
    }

    fn stored(&mut self, store: &mut Store, hash: &str) -> Result<()> {
        let original = store.find(hash)?;
        let Printed { text, dropped } = store.printed(&original)?;
        let count = dropped.iter().map(|it| it.end - it.start).sum();
        self.output(
            &text,
            original.tokens_in.cast_signed(),
            original.tokens_out.cast_signed(),
            count,
        )?;
        let mut dropped = dropped.iter().peekable();
        Source::new(store, &original).each_line(1, |number, line| {
            while dropped.next_if(|it| it.end < number).is_some() {}
            let line = String::from_utf8_lossy(line);
            let why = dropped.peek().copied().filter(|it| it.start < number);
            self.original(line.trim_end_matches(['\r', '\n']), why)?;
            Ok(ControlFlow::Continue(()))
        })
    }

    fn output(
        &mut self,
        output: &str,
        tokens_in: i64,
        tokens_out: i64,
        dropped: usize,
    ) -> io::Result<()> {
        self.heading(&format!(
            "the output: {} tokens, from {}",
            grouped(tokens_out),
            grouped(tokens_in)
        ))?;
        output.lines().try_for_each(|line| self.line('+', self.added, line))?;
        match dropped {
            0 => self.heading("the original: nothing dropped"),
            count => {
                self.heading(&format!("the original: {} lines dropped", grouped(count as i64)))
            }
        }
    }

    /// Adds the original's next line, and says why it went if it is the first of its stretch.
    fn original(&mut self, line: &str, why: Option<&Dropped>) -> io::Result<()> {
        let number = self.stretches.last().map_or(1, |last| last.last + 1);
        let goes_on =
            |last: &&mut Stretch| why.map_or(last.reason.is_none(), |it| it.start < number - 1);
        if let Some(last) = self.stretches.last_mut().filter(goes_on) {
            last.last = number;
        } else {
            self.stretches.push(Stretch {
                first: number,
                last: number,
                fate: why.map_or("shown", |it| &it.fate).to_owned(),
                reason: why.map(|it| it.reason.clone()),
                rule: why.and_then(|it| it.rule.clone()),
            });
            if let Some(Dropped { end, fate, reason, rule, .. }) = why {
                let lines = if *end == number {
                    format!("line {end}")
                } else {
                    format!("lines {number}-{end}")
                };
                let rule = rule.as_ref().map(|rule| format!(" (rule {rule})")).unwrap_or_default();
                self.heading(&format!("{lines} {fate}: {reason}{rule}"))?;
            }
        }
        match why {
            Some(_) => self.line('-', self.dropped, line),
            None => self.line(' ', Style::new(), line),
        }
    }

    fn heading(&mut self, heading: &str) -> io::Result<()> {
        self.line('@', self.bold, &format!("@ {heading} @@"))
    }

    fn line(&mut self, sign: char, style: Style, line: &str) -> io::Result<()> {
        if self.is_json {
            return Ok(());
        }
        writeln!(self.out, "{style}{sign}{}{style:#}", text::inert(line))
    }

    fn finish(mut self) -> io::Result<()> {
        if self.is_json {
            serde_json::to_writer(&mut self.out, &self.stretches)?;
            writeln!(self.out)?;
        }
        self.out.flush()
    }
}
