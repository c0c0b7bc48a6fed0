//! One of a timeline's logs, read a line ahead so as to know when its next event is.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::damage_note;
use crate::mine::layout::Layout;
use crate::signals::terminal;
use crate::signals::time::{Calendar, Stamp, Time};
use crate::text;

/// A longer line is passed on in pieces of this many bytes.
pub const PIECE: usize = 1 << 16;
/// How a log writes its times is learnt from this many bytes at its start.
const HEAD: u64 = 1 << 18;

pub struct Log<'a> {
    pub(super) name: String,
    pub(super) path: PathBuf,
    /// What stands before its lines: its name, or that of the log which it is a rotation of.
    pub(super) source: String,
    /// What its byte-order mark said, if it had one.
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) next_time: Option<Time>,
    /// The last time in its head.
    pub(super) head_end: Option<Time>,
    reader: Box<dyn BufRead + 'a>,
    line_end: u8,
    layout: Layout,
    calendar: Calendar,
    /// The first and the last stamp in its head.
    stamps: Option<[Stamp; 2]>,
    /// What is to be written next: a line, or a piece of a long one.
    piece: Vec<u8>,
    is_line_start: bool,
    is_damaged: bool,
}

/// What follows the piece that was written.
pub enum Next {
    SameEvent,
    Event(Time),
    End,
}

impl<'a> Log<'a> {
    pub fn new(name: String, path: &Path, mut input: impl Read + 'a) -> Result<Self> {
        let mut head = Vec::new();
        input.by_ref().take(HEAD).read_to_end(&mut head)?;
        let encoding = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
        let text = encoding_rs::UTF_8.decode(&head).0;
        ensure!(!text::is_binary(&text), "it is not text, gzip or zstd");
        let line_end = if text::ends_lines_with_cr(&text) { b'\r' } else { b'\n' };
        let lines: Vec<_> = text.split(char::from(line_end)).map(terminal::visible).collect();
        let layout = Layout::timed(&lines);
        let stamp = |line: &std::borrow::Cow<str>| layout.stamp(layout.body(line));
        let stamps = lines.iter().find_map(stamp).zip(lines.iter().rev().find_map(stamp));
        drop(lines);
        drop(text);
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Cursor::new(head).chain(input));
        let mut log = Self {
            source: name.clone(),
            name,
            path: path.to_owned(),
            head_end: None,
            encoding,
            next_time: None,
            reader: Box::new(BufReader::with_capacity(PIECE, decoded)),
            line_end,
            layout,
            calendar: Calendar::default(),
            stamps: stamps.map(Into::into),
            piece: Vec::new(),
            is_line_start: true,
            is_damaged: false,
        };
        log.read_piece()?;
        Ok(log)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.piece.is_empty()
    }

    pub(super) fn first_stamp(&self) -> Option<&Stamp> {
        self.stamps.as_ref().map(|[first, _]| first)
    }

    pub(super) fn runs_backwards(&self) -> bool {
        let mut calendar = Calendar::default();
        self.stamps
            .as_ref()
            .is_some_and(|[first, last]| calendar.place(first) > calendar.place(last))
    }

    /// Takes the year, the day or the zone that its own times leave out from the timeline's start.
    pub(super) fn start_beside(&mut self, start: &Stamp) {
        if let Some([first, last]) = &self.stamps {
            self.calendar.place(start);
            self.next_time = Some(self.calendar.place(first));
            self.head_end = Some(self.calendar.clone().place(last));
        }
    }

    pub(super) fn write_piece(&mut self, text: &mut Vec<u8>) -> io::Result<Next> {
        let Some(&last) = self.piece.last() else { return Ok(Next::End) };
        if self.is_line_start {
            text.extend([b"[", self.source.as_bytes(), b"] "].into_iter().flatten());
        }
        text.extend_from_slice(&self.piece);
        self.read_piece()?;
        let is_over = self.piece.is_empty();
        self.is_line_start = last == b'\n' || last == self.line_end || is_over;
        if self.is_line_start && last != b'\n' {
            text.extend(b"\n\n");
        }
        if is_over {
            text.extend(
                if self.is_damaged { damage_note(&self.name) } else { String::new() }.bytes(),
            );
            return Ok(Next::End);
        }
        if !self.is_line_start {
            return Ok(Next::SameEvent);
        }
        let line = text::escaped(self.piece.trim_ascii_end());
        let stamp = self.layout.stamp(self.layout.body(&terminal::visible(&line)));
        Ok(stamp.map_or(Next::SameEvent, |stamp| Next::Event(self.calendar.place(&stamp))))
    }

    fn read_piece(&mut self) -> io::Result<()> {
        self.piece.clear();
        while self.piece.len() < PIECE {
            let ahead = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', self.line_end, ahead);
            let length = end.map_or(ahead.len(), |end| end + 1);
            self.piece.extend_from_slice(&ahead[..length]);
            self.reader.consume(length);
            if end.is_some() || length == 0 {
                break;
            }
        }
        if self.encoding.is_some_and(|encoding| encoding != encoding_rs::UTF_8) {
            self.is_damaged |= memchr::memmem::find(&self.piece, "\u{fffd}".as_bytes()).is_some();
        }
        Ok(())
    }
}
