//! Gets one log back from a timeline, or from any text with a `[source] ` before each line.

use std::io::{self, BufRead, Cursor, Read};

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::log::PIECE;
use super::names::is_name_of;
use super::{damage_note, encoding_note};
use crate::{marker, text};

/// An error names at most this many sources.
const LISTED: usize = 40;

/// The name in the timeline of the source that is asked for by that name or by its file's path.
pub fn find_source(mut timeline: impl BufRead, asked: &str) -> Result<String> {
    let (mut line, mut names) = (Vec::new(), std::collections::BTreeSet::new());
    while timeline.by_ref().take(PIECE as u64).read_until(b'\n', &mut line)? > 0 {
        let name = line.strip_prefix(b"[").and_then(|rest| rest.split(|&byte| byte == b' ').next());
        let name = name.and_then(|name| str::from_utf8(name.strip_suffix(b"]")?).ok());
        match name {
            Some(name) if name == asked => return Ok(asked.to_owned()),
            Some(name) if names.len() < PIECE && !names.contains(name) => {
                names.insert(name.to_owned());
            }
            _ => {}
        }
        if !line.ends_with(b"\n") {
            timeline.skip_until(b'\n')?;
        }
        line.clear();
    }
    if let Some(name) =
        names.iter().filter(|name| is_name_of(name, asked)).max_by_key(|it| it.len())
    {
        return Ok(name.clone());
    }
    if names.is_empty() {
        bail!("--source reads a timeline from --merge, whose lines start with `[NAME] `");
    }
    let listed: Vec<&str> = names.iter().take(LISTED).map(String::as_str).collect();
    let more = if names.len() > LISTED { ", …" } else { "" };
    bail!("no line is from {asked}; the sources are {}{more}", listed.join(", "))
}

/// The bytes that one source's file had.
pub struct OneLog<R> {
    timeline: R,
    name: String,
    prefix: Vec<u8>,
    encoding: &'static Encoding,
    /// Turns UTF-8 that comes in pieces into characters, to be encoded again.
    decoder: text::Decoder,
    piece: Vec<u8>,
    /// Whether the last piece was of this source, and had no line feed.
    is_in_line: bool,
    ready: Cursor<Vec<u8>>,
}

impl<R: BufRead> OneLog<R> {
    pub fn new(timeline: R, name: &str) -> Self {
        Self {
            timeline,
            name: name.to_owned(),
            prefix: format!("[{name}] ").into_bytes(),
            encoding: UTF_8,
            decoder: text::Decoder::default(),
            piece: Vec::new(),
            is_in_line: false,
            ready: Cursor::default(),
        }
    }

    /// Takes the next piece of the timeline, and says whether there was one.
    fn advance(&mut self) -> io::Result<bool> {
        let mut piece = std::mem::take(&mut self.piece);
        piece.clear();
        if self.timeline.by_ref().take(PIECE as u64).read_until(b'\n', &mut piece)? == 0 {
            return Ok(false);
        }
        let has_ended = piece.ends_with(b"\n");
        let own =
            if self.is_in_line { Some(&piece[..]) } else { piece.strip_prefix(&self.prefix[..]) };
        if let Some(own) = own {
            let is_feed_added = has_ended && self.timeline.fill_buf()?.starts_with(b"\n");
            self.is_in_line = !has_ended;
            self.add(&own[..own.len() - usize::from(is_feed_added)]);
        } else if !has_ended {
            self.timeline.skip_until(b'\n')?;
        } else if piece.starts_with(marker::MERGE_NOTE.as_bytes()) {
            self.heed(&piece)?;
        }
        self.piece = piece;
        Ok(true)
    }

    fn heed(&mut self, note: &[u8]) -> io::Result<()> {
        if note == damage_note(&self.name).as_bytes() {
            let name = &self.name;
            return Err(io::Error::other(format!(
                "{name} was damaged UTF-16: this copy is not exact"
            )));
        }
        let is_noted =
            |encoding: &&'static Encoding| note == encoding_note(&self.name, encoding).as_bytes();
        if let Some(encoding) = [UTF_8, UTF_16LE, UTF_16BE].into_iter().find(is_noted) {
            self.encoding = encoding;
            // The decoder takes this mark as its own, and so keeps any other that follows.
            self.decoder.push("\u{feff}".as_bytes(), &mut String::new(), false);
            self.add("\u{feff}".as_bytes());
        }
        Ok(())
    }

    fn add(&mut self, bytes: &[u8]) {
        let ready = self.ready.get_mut();
        if self.encoding == UTF_8 {
            return ready.extend_from_slice(bytes);
        }
        let mut text = String::new();
        self.decoder.push(bytes, &mut text, false);
        let encode = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        ready.extend(text.encode_utf16().flat_map(encode));
    }
}

impl<R: BufRead> Read for OneLog<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            self.ready.set_position(0);
            self.ready.get_mut().clear();
            while self.ready.get_ref().len() < PIECE && self.advance()? {}
        }
        self.ready.read(buffer)
    }
}
