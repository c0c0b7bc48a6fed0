//! The filter as every command uses it: the store, the ledger and warnings.

use std::io::{self, Read, Write};

use anyhow::{Context, Result};

use crate::store::Call;
use crate::{Compressed, Format, Options, Report, Store, engine, text};

pub struct Session {
    pub store: Option<Store>,
    /// `HEADROOM_DISABLE`: every input passes unchanged, and nothing is written.
    pub disabled: bool,
    warned: Vec<String>,
}

impl Session {
    pub fn new(store: Option<Store>, disabled: bool) -> Self {
        Self { store, disabled, warned: Vec::new() }
    }

    /// Writes the shorter form of `input`. Pass the report to [`Self::settle`] once it is shown.
    pub fn filter(
        &mut self,
        input: &mut dyn Read,
        options: &Options,
        out: &mut dyn Write,
    ) -> io::Result<Report> {
        if self.disabled {
            return engine::pass(input, Format::Text, out);
        }
        // The ledger needs the store even if nothing is omitted.
        self.store.iter_mut().for_each(Store::open_ahead);
        engine::filter(input, options, self.store.as_mut(), out, &mut warn)
    }

    /// The shorter form of an input in memory. Pass its report to [`Self::settle`] if it is used.
    pub fn compress(&mut self, input: &[u8], options: &Options) -> Compressed {
        if self.disabled {
            return Compressed::unchanged(input);
        }
        engine::compress(input, options, self.store.as_mut())
    }

    /// Prints a report's warnings, each once in a session, and enters it in the ledger.
    /// `command` is a program's name, never its arguments.
    pub fn settle(&mut self, report: &Report, command: Option<&str>) {
        for warning in &report.warnings {
            if !self.warned.contains(warning) {
                warn(warning);
                self.warned.push(warning.clone());
            }
        }
        // The output did not depend on the ledger, so a failure here is not worth the reader's tokens.
        if let Some(store) = self.store.as_mut().filter(|_| !self.disabled && !report.store_failed)
        {
            let _ = store.record_call(&Call {
                format: report.format,
                command,
                original: report.hash.as_deref(),
                tokens_in: report.tokens_in,
                tokens_out: report.tokens_out,
                minify_saved: report.minify_saved,
                estimated: report.estimated,
            });
        }
    }

    /// The store, for a command that has no meaning without one.
    pub fn require_store(&mut self) -> Result<&mut Store> {
        self.store.as_mut().context("there is no store: drop --no-store, or name one with --store")
    }
}

/// One message on stderr. A closed stderr is no reason to fail.
pub fn warn(message: &str) {
    let lines: Vec<_> = message.lines().map(text::inert).collect();
    let _ = writeln!(io::stderr(), "headroom: {}", lines.join("\n"));
}
