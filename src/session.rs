//! The filter as every command uses it: the store, the ledger and warnings.

use std::io::{self, Read, Write};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::config::Config;
use crate::store::{Call, Sent, Usage};
use crate::{Compressed, Format, Options, Report, Store, engine, text};

pub struct Session {
    pub store: Option<Store>,
    pub config: Arc<Config>,
    /// `HEADROOM_DISABLE`: every input passes unchanged, and nothing is written.
    pub disabled: bool,
    /// The tokens at which the reader would have cut the next input anyway. The ledger counts the
    /// saving against these.
    pub readers_cut: Option<usize>,
    warned: Vec<String>,
}

impl Session {
    pub fn new(store: Option<Store>, disabled: bool) -> Self {
        Self { store, config: Arc::default(), disabled, readers_cut: None, warned: Vec::new() }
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
        self.warn_of(report);
        let mut call = call(report, command);
        if let Some(cut) = self.readers_cut.take().filter(|&cut| cut < call.tokens_in) {
            // What passes unchanged is cut as it would have been.
            if call.tokens_out == call.tokens_in {
                call.tokens_out = cut;
            }
            call.minify_saved = call.minify_saved * cut / call.tokens_in;
            call.tokens_in = cut;
        }
        // The output did not depend on the ledger, so a failure here is not worth the reader's tokens.
        if !report.store_failed
            && let Some(store) = self.active_store()
        {
            let _ = store.record_call(&call);
        }
    }

    /// What was sent to a model under this key.
    pub fn recall(&mut self, key: &[u8; 32]) -> Option<Sent> {
        self.active_store()?.recall(key)
    }

    /// Takes the place of [`Self::settle`] for a result that will be sent again in later turns.
    /// It gives what to send: `sent`, unless another process has recorded something first. Only
    /// the first enters its report in the ledger.
    pub fn remember(
        &mut self,
        key: &[u8; 32],
        sent: Sent,
        report: Option<&Report>,
        command: Option<&str>,
    ) -> Sent {
        report.inspect(|report| self.warn_of(report));
        let Some(store) = self.active_store() else { return sent };
        store.remember(key, sent, report.map(|report| call(report, command)).as_ref())
    }

    /// Enters a provider's own counts in the ledger, if that can be done.
    pub fn record_usage(&mut self, usage: &Usage) {
        let _ = self.active_store().map(|store| store.record_usage(usage));
    }

    fn active_store(&mut self) -> Option<&mut Store> {
        if self.disabled { None } else { self.store.as_mut() }
    }

    /// Prints a report's warnings, each once in a session.
    pub fn warn_of(&mut self, report: &Report) {
        self.give_notice();
        for warning in &report.warnings {
            if !self.warned.contains(warning) {
                warn(warning);
                self.warned.push(warning.clone());
            }
        }
    }

    fn give_notice(&mut self) {
        if let Some(notice) = self.store.as_mut().and_then(Store::take_notice) {
            warn(&notice);
        }
    }

    /// The store, for a command that has no meaning without one.
    pub fn require_store(&mut self) -> Result<&mut Store> {
        self.store.as_mut().context("there is no store: drop --no-store, or name one with --store")
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.give_notice();
    }
}

fn call<'a>(report: &'a Report, command: Option<&'a str>) -> Call<'a> {
    Call {
        format: report.format,
        command,
        original: report.hash.as_deref(),
        tokens_in: report.tokens_in,
        tokens_out: report.tokens_out,
        minify_saved: report.minify_saved,
        estimated: report.estimated,
    }
}

/// One line on stderr, whatever names the message quotes. A closed stderr is no reason to fail.
pub fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "headroom: {}", text::inert(message));
}
