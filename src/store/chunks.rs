//! An original's bytes, in zstd chunks. No byte is given out before it has been verified.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, params};

use super::hash::{Sha256, checksum, hex};
use super::{Original, Store};

/// The most that a chunk holds, and so the most that `--lines` unpacks in vain.
pub const CHUNK: usize = 1 << 20;
/// On a log this is a sixth less work than level -1 for 2% more bytes. Faster levels cost far more.
const ZSTD_LEVEL: i32 = -3;
const DAMAGED: &str = "its copy of this original is damaged: run the command again";

pub const INSERT: &str = "INSERT INTO chunks VALUES (?, ?, ?, ?, ?)";
pub const SELECT: &str =
    "SELECT lines_before, data, checksum FROM chunks WHERE original = ? AND seq = ?";

/// Where a chunk belongs.
#[derive(Clone, Copy)]
pub struct Place {
    pub original: i64,
    pub seq: usize,
    /// The line feeds in the earlier chunks.
    pub lines_before: usize,
}

/// A chunk as it is stored.
pub struct Packed {
    data: Vec<u8>,
}

impl Packed {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        Ok(Self { data: zstd::bulk::compress(bytes, ZSTD_LEVEL)? })
    }

    pub fn size(&self) -> usize {
        self.data.len()
    }

    pub fn insert(&self, connection: &Connection, place: Place) -> Result<()> {
        let row =
            params![place.original, place.seq, place.lines_before, self.data, self.checksum(place)];
        connection.prepare_cached(INSERT)?.execute(row)?;
        Ok(())
    }

    fn checksum(&self, Place { original, seq, lines_before }: Place) -> u32 {
        let key = [original.cast_unsigned(), seq as u64, lines_before as u64].map(u64::to_le_bytes);
        checksum(key.as_flattened(), &self.data)
    }

    fn unpack(&self) -> Result<Vec<u8>> {
        zstd::bulk::decompress(&self.data, CHUNK).ok().context(DAMAGED)
    }
}

/// A chunk that was read back.
struct Loaded {
    packed: Packed,
    place: Place,
    checksum: Option<u32>,
}

impl Loaded {
    fn from(connection: &Connection, original: i64, seq: usize) -> Result<Option<Self>> {
        let loaded = connection.prepare_cached(SELECT)?.query_row(params![original, seq], |row| {
            let place = Place { original, seq, lines_before: row.get(0)? };
            Ok(Self { place, packed: Packed { data: row.get(1)? }, checksum: row.get(2)? })
        });
        Ok(loaded.optional()?)
    }

    /// A chunk that must be there, and must match its checksum.
    fn verified(connection: &Connection, original: i64, seq: usize) -> Result<Self> {
        let is_sound = |chunk: &Self| chunk.checksum == Some(chunk.packed.checksum(chunk.place));
        Self::from(connection, original, seq)?.filter(is_sound).context(DAMAGED)
    }
}

/// Fails unless the first `limit` chunks of the original are sound, and it has no others than
/// it should. Gives the number of its chunks.
pub fn verify(connection: &Connection, original: &Original, limit: usize) -> Result<usize> {
    let Some(chunks) = original.chunks else {
        return verify_by_hash(connection, original);
    };
    let is_cut_short = Loaded::from(connection, original.id, chunks)?.is_some();
    ensure!(chunks > 0 && !is_cut_short, DAMAGED);
    for seq in 0..chunks.min(limit) {
        Loaded::verified(connection, original.id, seq)?;
    }
    Ok(chunks)
}

/// An original from version 1 has no checksums, so all of it is read once before any is used.
fn verify_by_hash(connection: &Connection, original: &Original) -> Result<usize> {
    let (mut sha, mut seq, mut lines) = (Sha256::new(), 0, 0);
    while let Some(chunk) = Loaded::from(connection, original.id, seq)? {
        let bytes = chunk.packed.unpack()?;
        ensure!(chunk.place.lines_before == lines, DAMAGED);
        sha.update(&bytes);
        lines += memchr::memchr_iter(b'\n', &bytes).count();
        seq += 1;
    }
    ensure!(hex(&sha.finish()) == original.hash, DAMAGED);
    Ok(seq)
}

/// Unpacks an original one chunk at a time.
pub struct Reader<'a> {
    store: &'a mut Store,
    original: i64,
    has_checksums: bool,
    unread: Range<usize>,
    chunk: io::Cursor<Vec<u8>>,
}

impl<'a> Reader<'a> {
    /// Reads the chunks that an unfinished original has so far.
    pub fn unfinished(store: &'a mut Store, original: i64, chunks: usize) -> Self {
        let chunk = io::Cursor::default();
        Self { store, original, has_checksums: true, unread: 0..chunks, chunk }
    }

    /// Starts at the chunk where `line` does, and gives the number of line feeds before that.
    pub fn from_line(
        store: &'a mut Store,
        original: &Original,
        line: usize,
    ) -> Result<(Self, usize)> {
        let (unread, skipped) = store.read(|connection| {
            let chunks = verify(connection, original, 0)?;
            let select = "SELECT max(seq), lines_before FROM chunks
                WHERE original = ?1 AND lines_before < ?2 AND seq > 0";
            let line = i64::try_from(line).unwrap_or(i64::MAX);
            let (first, skipped): (Option<usize>, Option<usize>) = match line {
                0 => (None, None),
                _ => connection.query_row(select, [original.id, line], |row| row.try_into())?,
            };
            let first = first.unwrap_or(0);
            ensure!(first < chunks, DAMAGED);
            Ok((first..chunks, skipped.unwrap_or(0)))
        })?;
        let (has_checksums, chunk) = (original.chunks.is_some(), io::Cursor::default());
        Ok((Self { store, original: original.id, has_checksums, unread, chunk }, skipped))
    }
}

impl BufRead for Reader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.chunk.fill_buf()?.is_empty() && !self.unread.is_empty() {
            let (original, seq) = (self.original, self.unread.start);
            let bytes = self.store.read(|connection| {
                let chunk = if self.has_checksums {
                    Loaded::verified(connection, original, seq)?
                } else {
                    Loaded::from(connection, original, seq)?.context(DAMAGED)?
                };
                chunk.packed.unpack()
            });
            self.chunk =
                io::Cursor::new(bytes.map_err(|error| io::Error::other(format!("{error:#}")))?);
            self.unread.start += 1;
        }
        self.chunk.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.chunk.consume(amount);
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
