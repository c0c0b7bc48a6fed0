//! The text that a retrieval reads: a stored original, or a value inside one.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::engine::merge::{self, OneLog, Origin};
use crate::mine::rows::{Event, Reader};
use crate::store::{Original, Rest};
use crate::{Format, Store, engine, sniff, text};

const BUFFER: usize = 1 << 16;

pub struct Source<'a> {
    store: &'a mut Store,
    original: &'a Original,
    format: Option<Format>,
    /// The text at `--path`, which then stands in for the original.
    inner: Option<String>,
    /// Or else the log of a timeline that does.
    only: Option<Origin>,
    /// Whether some bytes that were read are not UTF-8.
    is_malformed: bool,
}

/// Decoded text whose lines end in line feeds.
struct Text<'a> {
    reader: Box<dyn BufRead + 'a>,
    /// The lines before the first that `reader` gives.
    skipped: usize,
}

impl<'a> Source<'a> {
    pub fn new(store: &'a mut Store, original: &'a Original) -> Self {
        let format = Format::named(&original.format);
        Self { store, original, format, inner: None, only: None, is_malformed: false }
    }

    pub(super) fn narrow_to_source(&mut self, asked: &str) -> Result<()> {
        let name = merge::find_source(self.bytes()?, asked)?;
        self.only = Some(name);
        Ok(())
    }

    /// What a reader must know about the text that has been given so far.
    pub(super) fn note(&self) -> Option<String> {
        self.is_malformed.then(|| text::NOT_UTF8.to_owned())
    }

    pub(super) fn narrow(&mut self, inner: String) {
        self.format = Some(sniff::likeliest(&inner));
        self.inner = Some(inner);
    }

    pub(super) fn format(&self) -> Option<Format> {
        self.format
    }

    pub(super) fn name(&self) -> &str {
        &self.original.name
    }

    pub(super) fn store(&mut self) -> &mut Store {
        self.store
    }

    /// The bytes as they were stored.
    pub(super) fn bytes(&mut self) -> Result<Box<dyn BufRead + '_>> {
        if let Some(inner) = &self.inner {
            return Ok(Box::new(inner.as_bytes()));
        }
        let bytes = self.store.reader(self.original, 0)?.bytes;
        Ok(match &self.only {
            Some(name) => Box::new(BufReader::with_capacity(BUFFER, OneLog::new(bytes, name))),
            None => Box::new(bytes),
        })
    }

    /// All the text in memory, for an option that has to parse it.
    pub(super) fn whole(&mut self, option: &str) -> Result<String> {
        let limit = engine::PARSE_LIMIT as u64;
        ensure!(
            self.original.bytes <= limit,
            "{option} reads such originals up to {} MB: use --grep or --lines",
            limit / 1_000_000
        );
        let mut bytes = Vec::new();
        self.text(0)?.reader.read_to_end(&mut bytes)?;
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| {
            self.is_malformed = true;
            text::escaped(error.as_bytes()).into_owned()
        }))
    }

    /// Gives each line from number `first` on, with its number and its line end.
    pub fn each_line(
        &mut self,
        first: usize,
        mut give: impl FnMut(usize, &[u8]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (Text { mut reader, skipped }, mut line) = (self.text(first - 1)?, Vec::new());
        let mut is_malformed = false;
        for number in skipped + 1.. {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if number >= first {
                is_malformed |= !line.is_ascii() && str::from_utf8(&line).is_err();
                if give(number, &line)?.is_break() {
                    break;
                }
            }
        }
        drop(reader);
        self.is_malformed |= is_malformed;
        Ok(())
    }

    /// Gives the text in large pieces that end with a line.
    pub(super) fn each_piece(
        &mut self,
        mut give: impl FnMut(&str) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (mut reader, mut piece) = (self.text(0)?.reader, Vec::new());
        let mut is_malformed = false;
        while reader.by_ref().take(4 * BUFFER as u64).read_to_end(&mut piece)? > 0 {
            reader.read_until(b'\n', &mut piece)?;
            let text = text::escaped(&piece);
            is_malformed |= text.len() != piece.len();
            if give(&text)?.is_break() {
                break;
            }
            piece.clear();
        }
        drop(reader);
        self.is_malformed |= is_malformed;
        Ok(())
    }

    /// Gives each event of a log.
    pub(super) fn each_event(
        &mut self,
        mut events: Reader,
        mut give: impl FnMut(&Event) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut drain = |events: &mut Reader| -> Result<_> {
            while events.advance() {
                if give(&events.event())?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        let mut flow = ControlFlow::Continue(());
        self.each_piece(|piece| {
            events.push(piece);
            flow = drain(&mut events)?;
            Ok(flow)
        })?;
        if flow.is_continue() {
            events.end();
            let _ = drain(&mut events)?;
        }
        Ok(())
    }

    /// The text, less as many of its first `unwanted` lines as can be left packed.
    fn text(&mut self, unwanted: usize) -> Result<Text<'_>> {
        if self.inner.is_some() {
            return Ok(Text { reader: self.bytes()?, skipped: 0 });
        }
        let mut head = Vec::new();
        self.bytes()?.take(BUFFER as u64).read_to_end(&mut head)?;
        let (head, encoding, _) = encoding_rs::UTF_8.decode(&head);
        let ends_with_cr = text::ends_lines_with_cr(&head);
        // Chunks are indexed by their line feed bytes, which only in UTF-8 are all line ends.
        let can_skip = encoding == encoding_rs::UTF_8 && !ends_with_cr && self.only.is_none();
        let (bytes, skipped): (Box<dyn BufRead>, usize) = if can_skip {
            let Rest { bytes, skipped } = self.store.reader(self.original, unwanted)?;
            (Box::new(bytes), skipped)
        } else {
            (self.bytes()?, 0)
        };
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .bom_sniffing(skipped == 0)
            .build(bytes);
        let fed = LineFeeds { text: decoded, ends_with_cr };
        Ok(Text { reader: Box::new(BufReader::with_capacity(BUFFER, fed)), skipped })
    }
}

/// Turns carriage returns into line feeds, in a text whose lines all end in one.
struct LineFeeds<R> {
    text: R,
    ends_with_cr: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        if self.ends_with_cr {
            buffer[..length]
                .iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|byte| *byte = b'\n');
        }
        Ok(length)
    }
}
