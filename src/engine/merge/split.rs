//! Gets one log back from a timeline, or from any text with a `[source] ` before each line.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Cursor, Read};

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::log::PIECE;
use super::names::is_name_of;
use super::{GOES_ON, damage_note, encoding_note};
use crate::{marker, text};

/// An error names at most this many sources.
const LISTED: usize = 40;

/// A file of a timeline, and the source before its lines. They differ for a rotated file.
pub struct Origin {
    file: String,
    source: String,
}

/// The source and the file in a note that says where a source's next lines are from.
fn next_file(line: &[u8]) -> Option<(&str, &str)> {
    let said = line.strip_prefix(marker::MERGE_NOTE.as_bytes())?.strip_suffix(b"]\n")?;
    str::from_utf8(said).ok()?.split_once(GOES_ON)
}

/// The file that is asked for by its name in the timeline or by its path.
pub fn find_source(mut timeline: impl BufRead, asked: &str) -> Result<Origin> {
    // The source of each file, and the file of each source that has had a note.
    let (mut names, mut files) = (BTreeMap::new(), BTreeMap::<String, String>::new());
    let mut line = Vec::new();
    while timeline.by_ref().take(PIECE as u64).read_until(b'\n', &mut line)? > 0 {
        let name = line.strip_prefix(b"[").and_then(|rest| rest.split(|&byte| byte == b' ').next());
        let name = name.and_then(|name| str::from_utf8(name.strip_suffix(b"]")?).ok());
        if let Some(source) = name {
            let file = files.get(source).map_or(source, String::as_str);
            if file == asked {
                return Ok(Origin { file: file.to_owned(), source: source.to_owned() });
            } else if names.len() < PIECE && !names.contains_key(file) {
                names.insert(file.to_owned(), source.to_owned());
            }
        } else if let Some((source, file)) = next_file(&line).filter(|_| files.len() < PIECE) {
            files.insert(source.to_owned(), file.to_owned());
        }
        if !line.ends_with(b"\n") {
            timeline.skip_until(b'\n')?;
        }
        line.clear();
    }
    let by_path = names.iter().filter(|(file, _)| is_name_of(file, asked));
    if let Some((file, source)) = by_path.max_by_key(|(file, _)| file.len()) {
        return Ok(Origin { file: file.clone(), source: source.clone() });
    }
    if names.is_empty() {
        bail!("--source reads a timeline from --merge, whose lines start with `[NAME] `");
    }
    let listed: Vec<&str> = names.keys().take(LISTED).map(String::as_str).collect();
    let more = if names.len() > LISTED { ", …" } else { "" };
    bail!("no line is from {asked}; the sources are {}{more}", listed.join(", "))
}

/// The bytes that one source's file had.
pub struct OneLog<R> {
    timeline: R,
    name: String,
    source: String,
    prefix: Vec<u8>,
    /// Whether the lines with that prefix are now those of this file.
    is_read: bool,
    encoding: &'static Encoding,
    /// Turns UTF-8 that comes in pieces into characters, to be encoded again.
    decoder: text::Decoder,
    piece: Vec<u8>,
    /// Whether the last piece was of this source, and had no line feed.
    is_in_line: bool,
    ready: Cursor<Vec<u8>>,
}

impl<R: BufRead> OneLog<R> {
    pub fn new(timeline: R, Origin { file, source }: &Origin) -> Self {
        Self {
            timeline,
            name: file.clone(),
            source: source.clone(),
            prefix: format!("[{source}] ").into_bytes(),
            is_read: file == source,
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
        if let (Some(own), true) = (own, self.is_read) {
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
        if let Some((_, file)) = next_file(note).filter(|(source, _)| *source == self.source) {
            self.is_read = file == self.name;
        }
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
