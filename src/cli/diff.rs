//! `headroom diff`

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use clap::Args;

use super::Status;
use super::args::{CompressArgs, StoreArgs, as_hash};
use super::report::{self, coloured, grouped};
use crate::retrieve::Source;
use crate::session::warn;
use crate::store::Printed;
use crate::{Store, text};

#[derive(Args)]
pub struct DiffArgs {
    /// A marker's hash, or a file to compress with the options below
    #[arg(value_name = "HASH|FILE")]
    target: PathBuf,
    #[command(flatten)]
    compress: CompressArgs,
}

pub fn run(args: &DiffArgs, store: &StoreArgs) -> Result<Status> {
    let (mut session, options) = (store.session(), args.compress.options()?);
    let mut page = Page::new();
    if let Some(hash) = as_hash(&args.target) {
        page.stored(session.require_store()?, hash)?;
    } else {
        let bytes = std::fs::read(&args.target)
            .with_context(|| format!("cannot read {}", args.target.display()))?;
        let short = session.compress(&bytes, &options);
        short.report.warnings.iter().for_each(|warning| warn(warning));
        match &short.report.hash {
            Some(hash) => page.stored(session.require_store()?, hash)?,
            None => {
                page.output(
                    &short.text(),
                    short.report.tokens_in as i64,
                    short.report.tokens_out as i64,
                )?;
                page.heading("@@ the original: nothing dropped @@")?;
                text::decode(&bytes).text.lines().try_for_each(|line| page.line(' ', line))?;
            }
        }
    }
    page.out.flush()?;
    Ok(Status::Success)
}

struct Page {
    out: io::BufWriter<crate::os::Stdout>,
    added: Style,
    dropped: Style,
    bold: Style,
}

impl Page {
    fn new() -> Self {
        Self {
            out: report::stdout(),
            added: coloured(AnsiColor::Green.on_default()),
            dropped: coloured(AnsiColor::Red.on_default()),
            bold: coloured(Style::new().bold()),
        }
    }

    fn stored(&mut self, store: &mut Store, hash: &str) -> Result<()> {
        let original = store.find(hash)?;
        let Printed { text, dropped } = store.printed(&original)?;
        self.output(&text, original.tokens_in.cast_signed(), original.tokens_out.cast_signed())?;
        let count: usize = dropped.iter().map(ExactSizeIterator::len).sum();
        self.heading(&format!("@@ the original: {} lines dropped @@", grouped(count as i64)))?;
        let mut dropped = dropped.iter().peekable();
        Source::new(store, &original).each_line(1, |number, line| {
            while dropped.next_if(|lines| lines.end < number).is_some() {}
            let sign =
                if dropped.peek().is_some_and(|lines| lines.start < number) { '-' } else { ' ' };
            self.line(sign, String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']))?;
            Ok(ControlFlow::Continue(()))
        })
    }

    fn output(&mut self, output: &str, tokens_in: i64, tokens_out: i64) -> io::Result<()> {
        self.heading(&format!(
            "@@ the output: {} tokens, from {} @@",
            grouped(tokens_out),
            grouped(tokens_in)
        ))?;
        output.lines().try_for_each(|line| self.line('+', line))
    }

    fn heading(&mut self, heading: &str) -> io::Result<()> {
        writeln!(self.out, "{0}{heading}{0:#}", self.bold)
    }

    fn line(&mut self, sign: char, line: &str) -> io::Result<()> {
        let style = match sign {
            '+' => self.added,
            '-' => self.dropped,
            _ => Style::new(),
        };
        writeln!(self.out, "{style}{sign}{}{style:#}", text::inert(line))
    }
}
