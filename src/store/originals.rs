//! Writes and reads originals: content-addressed, in zstd chunks.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior::Immediate, params};

use super::{Store, now, retention};
use crate::{Format, marker};

/// The most that a chunk holds, and so the most that `--lines` unpacks in vain.
pub const CHUNK: usize = 1 << 20;
/// The first of the fast levels: at level 1, zstd took an eighth of the time for a long log.
const ZSTD_LEVEL: i32 = -1;
/// The hex digits in a marker, unless another original has the same ones.
const NAME_LENGTH: usize = 12;

/// What is recorded about an original whose marker is about to be printed.
pub struct Entry<'a> {
    pub sha: [u8; 32],
    pub name: &'a str,
    pub format: Format,
    pub tokens_in: usize,
    pub tokens_out: usize,
    pub output: &'a str,
    pub dropped: &'a [Range<usize>],
}

/// A stored original.
pub struct Original {
    pub(super) id: i64,
    pruned: bool,
    pub name: String,
    /// The local time of its last use.
    pub used: String,
    pub bytes: u64,
    pub format: String,
    pub command: Option<String>,
    pub tokens_in: u64,
    pub tokens_out: u64,
}

const ORIGINAL: &str =
    "SELECT id, pruned, name, strftime('%Y-%m-%d %H:%M', used, 'unixepoch', 'localtime'),
    bytes, format, command, tokens_in, tokens_out FROM originals";

impl Original {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (id, pruned, name, used, bytes, format, command, tokens_in, tokens_out) =
            row.try_into()?;
        Ok(Self { id, pruned, name, used, bytes, format, command, tokens_in, tokens_out })
    }
}

/// An original that is still being written.
pub struct Pending {
    id: i64,
    chunks: usize,
    lines: usize,
    bytes: usize,
    stored: usize,
    /// Tells `gc` that a writer is alive.
    _lease: Option<File>,
}

impl Pending {
    fn start(connection: &Connection, lease: Option<File>) -> Result<Self> {
        connection.execute("INSERT INTO originals (used) VALUES (?)", [now()])?;
        let id = connection.last_insert_rowid();
        Ok(Self { id, chunks: 0, lines: 0, bytes: 0, stored: 0, _lease: lease })
    }

    fn append(&mut self, connection: &Connection, chunk: &[u8]) -> Result<()> {
        let data = zstd::bulk::compress(chunk, ZSTD_LEVEL)?;
        let insert = "INSERT INTO chunks VALUES (?, ?, ?, ?)";
        connection.execute(insert, params![self.id, self.chunks, self.lines, data])?;
        self.chunks += 1;
        self.lines += memchr::memchr_iter(b'\n', chunk).count();
        self.bytes += chunk.len();
        self.stored += data.len();
        Ok(())
    }

    /// Makes these chunks the original's, unless the store has it already.
    fn settle(&self, connection: &Connection, entry: &Entry) -> Result<()> {
        let hash = hex(&entry.sha);
        if let Some(id) = held(connection, &hash)? {
            retention::erase(connection, self.id)?;
            return describe(connection, id, entry);
        }
        connection.execute("DELETE FROM originals WHERE hash = ?", [&hash])?;
        let update = "UPDATE originals SET hash = ?, name = ?, bytes = ?, stored = ? WHERE id = ?";
        let updated = connection
            .execute(update, params![hash, entry.name, self.bytes, self.stored, self.id])?;
        ensure!(updated == 1, "the original was removed while it was written");
        describe(connection, self.id, entry)
    }
}

impl Store {
    /// The whole original that a marker stands for. `hash` may be a unique prefix, or the marker.
    ///
    /// # Errors
    /// If the hash is unknown or pruned, or the store cannot be read.
    pub fn retrieve(&mut self, hash: &str) -> Result<Vec<u8>> {
        let original = self.find(hash)?;
        let mut bytes = Vec::new();
        self.reader(&original, 0)?.0.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The name for a marker: the shortest prefix of the hash that no other original has.
    pub(crate) fn name_for(&mut self, sha: &[u8; 32]) -> Result<String> {
        let hash = hex(sha);
        self.with(|connection| {
            let mut statement = connection
                .prepare("SELECT hash, name FROM originals WHERE hash BETWEEN ?1 AND ?1 || 'g'")?;
            let mut length = NAME_LENGTH;
            for row in statement
                .query_map([&hash[..NAME_LENGTH]], |row| <(String, String)>::try_from(row))?
            {
                let (other, name) = row?;
                if other == hash {
                    return Ok(name);
                }
                length = length
                    .max(1 + other.bytes().zip(hash.bytes()).take_while(|(a, b)| a == b).count());
            }
            Ok(hash[..length].to_owned())
        })
    }

    /// Stores an original that is in memory.
    pub(crate) fn put(&mut self, bytes: &[u8], entry: &Entry) -> Result<()> {
        // A long original goes in chunk by chunk, so as not to hold the write lock.
        if bytes.len() > CHUNK {
            let mut pending = self.begin()?;
            bytes.chunks(CHUNK).try_for_each(|chunk| self.append(&mut pending, chunk))?;
            return self.commit(&pending, entry);
        }
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(Immediate)?;
            if let Some(id) = held(&transaction, &hex(&entry.sha))? {
                describe(&transaction, id, entry)?;
            } else {
                let mut pending = Pending::start(&transaction, None)?;
                pending.append(&transaction, bytes)?;
                pending.settle(&transaction, entry)?;
            }
            Ok(transaction.commit()?)
        })?;
        self.sweep_if_due();
        Ok(())
    }

    /// Starts an original that arrives in chunks.
    pub(crate) fn begin(&mut self) -> Result<Pending> {
        self.open()?;
        let lease = self.writer_lease()?;
        self.with(|connection| Pending::start(connection, Some(lease)))
    }

    pub(crate) fn append(&mut self, pending: &mut Pending, chunk: &[u8]) -> Result<()> {
        self.with(|connection| pending.append(connection, chunk))
    }

    pub(crate) fn commit(&mut self, pending: &Pending, entry: &Entry) -> Result<()> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(Immediate)?;
            pending.settle(&transaction, entry)?;
            Ok(transaction.commit()?)
        })?;
        self.sweep_if_due();
        Ok(())
    }

    /// Reads back the chunks of an original that could not be finished.
    pub(crate) fn salvage(&mut self, pending: &Pending) -> impl BufRead {
        Chunks::new(self, pending.id, 0..pending.chunks)
    }

    /// Gives back the room that an unfinished original took, or else leaves that to `gc`.
    pub(crate) fn abandon(&mut self, pending: Pending) {
        let _ = self.with(|connection| Ok(retention::erase(connection, pending.id)?));
    }

    /// The original with this name or unique prefix, in any case or inside a pasted marker.
    pub(crate) fn find(&mut self, text: &str) -> Result<Original> {
        let prefix = marker::hash_in(text).to_ascii_lowercase();
        ensure!(
            !prefix.is_empty() && prefix.bytes().all(|b| b.is_ascii_hexdigit()),
            "{text:?} is not a hash: give the hex digits after `headroom retrieve` in the marker"
        );
        let mut found = self.with(|connection| {
            let select = format!(
                "{ORIGINAL} WHERE hash BETWEEN ?1 AND ?1 || 'g' ORDER BY name = ?1 DESC LIMIT 2"
            );
            let found =
                connection.prepare(&select)?.query_map([&prefix], Original::from_row)?.collect();
            Ok::<rusqlite::Result<Vec<_>>, _>(found)
        })??;
        match found.as_slice() {
            [] => bail!("unknown hash {prefix}: it is not in the store {}", self.path.display()),
            [first, second] if first.name != prefix => {
                bail!(
                    "{prefix} is the start of both {} and {}: give more digits",
                    first.name,
                    second.name
                )
            }
            [first, ..] if first.pruned => {
                bail!(
                    "{} was pruned from the store (last used {}): run the command again",
                    first.name,
                    first.used
                )
            }
            _ => Ok(found.swap_remove(0)),
        }
    }

    /// Every original, the most recently used first.
    pub(crate) fn list(&mut self) -> Result<Vec<Original>> {
        self.with(|connection| {
            let select = format!(
                "{ORIGINAL} WHERE hash NOT NULL AND NOT pruned ORDER BY used DESC, id DESC"
            );
            Ok(connection
                .prepare(&select)?
                .query_map([], Original::from_row)?
                .collect::<Result<_, _>>()?)
        })
    }

    /// Reads an original from somewhere before the start of line `line` (counted from 0), and
    /// gives the number of line feeds skipped. Reading counts as a use.
    pub(crate) fn reader(
        &mut self,
        original: &Original,
        line: usize,
    ) -> Result<(impl BufRead, usize)> {
        let (chunks, skipped) = self.with(|connection| {
            // A store that can only be read still gives its originals.
            let _ = connection.execute(
                "UPDATE originals SET used = ?1 WHERE id = ?2 AND used < ?1",
                [now(), original.id],
            );
            let select =
                "SELECT max(seq), lines_before, (SELECT count(*) FROM chunks WHERE original = ?1)
                FROM chunks WHERE original = ?1 AND (lines_before < ?2 OR seq = 0)";
            let line = i64::try_from(line).unwrap_or(i64::MAX);
            let (first, skipped, count) =
                connection.query_row(select, [original.id, line], |row| row.try_into())?;
            Ok((first..count, skipped))
        })?;
        Ok((Chunks::new(self, original.id, chunks), skipped))
    }

    /// What was last printed for an original, and the lines which that left out.
    pub(crate) fn output(&mut self, original: &Original) -> Result<(String, Vec<Range<usize>>)> {
        self.with(|connection| {
            let select = "SELECT text, dropped FROM outputs WHERE original = ?";
            let (text, dropped): (String, String) =
                connection.query_row(select, [original.id], |row| row.try_into())?;
            let dropped: Vec<[usize; 2]> = serde_json::from_str(&dropped)?;
            Ok((text, dropped.into_iter().map(|[start, end]| start..end).collect()))
        })
    }
}

fn held(connection: &Connection, hash: &str) -> rusqlite::Result<Option<i64>> {
    let select = "SELECT id FROM originals WHERE hash = ? AND NOT pruned";
    connection.query_row(select, [hash], |row| row.get(0)).optional()
}

fn describe(connection: &Connection, id: i64, entry: &Entry) -> Result<()> {
    let update =
        "UPDATE originals SET used = ?, format = ?, tokens_in = ?, tokens_out = ? WHERE id = ?";
    connection.execute(
        update,
        params![now(), entry.format.name(), entry.tokens_in, entry.tokens_out, id],
    )?;
    let dropped: Vec<_> = entry.dropped.iter().map(|lines| [lines.start, lines.end]).collect();
    let insert = "INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)";
    connection.execute(insert, params![id, entry.output, serde_json::to_string(&dropped)?])?;
    Ok(())
}

fn hex(sha: &[u8; 32]) -> String {
    sha.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Unpacks an original one chunk at a time.
struct Chunks<'a> {
    store: &'a mut Store,
    id: i64,
    unread: Range<usize>,
    chunk: io::Cursor<Vec<u8>>,
}

impl<'a> Chunks<'a> {
    fn new(store: &'a mut Store, id: i64, unread: Range<usize>) -> Self {
        Self { store, id, unread, chunk: io::Cursor::default() }
    }
}

impl BufRead for Chunks<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.chunk.fill_buf()?.is_empty()
            && let Some(seq) = self.unread.next()
        {
            let chunk = self.store.with(|connection| {
                let select = "SELECT data FROM chunks WHERE original = ? AND seq = ?";
                let data: Vec<u8> =
                    connection.query_row(select, params![self.id, seq], |row| row.get(0))?;
                Ok(zstd::bulk::decompress(&data, CHUNK)?)
            });
            self.chunk =
                io::Cursor::new(chunk.map_err(|error| io::Error::other(format!("{error:#}")))?);
        }
        self.chunk.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.chunk.consume(amount);
    }
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
