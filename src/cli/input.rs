//! One input of the filter: a file or stdin, with a progress bar when the work is long.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::os::{Interrupt, Interruptible};

/// Work that is done sooner, or is smaller than this, shows no bar.
const BAR_AFTER: Duration = Duration::from_millis(500);
const BAR_AFTER_BYTES: u64 = 8_000_000;

pub struct Input<'a> {
    source: Interruptible<'a>,
    name: String,
    length: Option<u64>,
    read: u64,
    /// When reading began, if a bar can be shown.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
    /// A read error ends the input, so that what came before it is still printed.
    error: Option<io::Error>,
    ended: bool,
}

impl<'a> Input<'a> {
    /// Opens a file, or stdin for `-`.
    pub fn open(path: &Path, interrupt: &'a Interrupt) -> Result<Self> {
        let name = path.display().to_string();
        let (source, length) = if name == "-" {
            (Interruptible::stdin(interrupt).context("cannot read stdin")?, None)
        } else {
            let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
            let metadata = file.metadata()?;
            ensure!(!metadata.is_dir(), "cannot read {name}: it is a directory");
            (Interruptible::new(file, interrupt), metadata.is_file().then_some(metadata.len()))
        };
        let started = io::stderr().is_terminal().then(Instant::now);
        Ok(Self { source, name, length, read: 0, started, bar: None, error: None, ended: false })
    }

    /// Like `read`, but gives `None` if nothing arrives in time.
    pub fn read_within(&mut self, buffer: &mut [u8], time: Duration) -> Option<usize> {
        self.source.read_within(buffer, Some(time)).unwrap_or_else(|error| {
            self.error = Some(error);
            Some(0)
        })
    }

    /// Gives the error that cut the input short, if one did.
    pub fn finish(self) -> Result<()> {
        self.error.map_or(Ok(()), Err).with_context(|| format!("cannot read all of {}", self.name))
    }

    fn show_progress(&mut self) {
        if self.bar.is_none()
            && self.read > BAR_AFTER_BYTES
            && self.started.is_some_and(|started| started.elapsed() > BAR_AFTER)
        {
            let (bar, template) = match self.length {
                Some(length) => {
                    (ProgressBar::new(length), "{bar:30} {bytes} of {total_bytes}, {eta} left")
                }
                None => (ProgressBar::no_length(), "{spinner} {bytes} read"),
            };
            self.bar =
                ProgressStyle::with_template(template).ok().map(|style| bar.with_style(style));
        }
        match &self.bar {
            Some(bar) if self.ended => bar.finish_and_clear(),
            Some(bar) => bar.set_position(self.read),
            None => {}
        }
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended || buffer.is_empty() {
            return Ok(0);
        }
        let length = self.source.read(buffer).unwrap_or_else(|error| {
            self.error = Some(error);
            0
        });
        self.read += length as u64;
        self.ended = length == 0;
        self.show_progress();
        Ok(length)
    }
}
