//! Names and stores originals. A copy that is already there is trusted only once it is verified.

use std::fs::File;
use std::io::BufRead;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rusqlite::{Connection, params};

use super::chunks::{self, CHUNK, Packed, Place, Reader};
use super::damage::Damaged;
use super::database::{Database, PATIENCE};
use super::hash::{hex, sha256};
use super::originals::{self, NAME_LENGTH};
use super::{Store, now, retention, room};
use crate::Format;
use crate::select::Omission;

const START: &str = "INSERT INTO originals (used) VALUES (?)";
const DESCRIBE: &str = "UPDATE originals SET hash = ?, name = ?, used = ?, format = ?,
    tokens_in = ?, tokens_out = ?, bytes = ifnull(?, bytes), stored = ifnull(?, stored),
    chunks = ifnull(?, chunks) WHERE id = ?";
const KEEP_OUTPUT: &str = "INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)";

/// What is recorded about an original whose marker is about to be printed.
pub struct Entry<'a> {
    pub sha: [u8; 32],
    pub name: &'a str,
    pub format: Format,
    pub tokens_in: usize,
    pub tokens_out: usize,
    pub output: &'a str,
    pub dropped: &'a [Omission],
}

/// An original in memory, with all the work done on it that need not wait for its digest.
pub struct Prepared<'a> {
    pub sha: [u8; 32],
    pub name: String,
    bytes: &'a [u8],
    /// `None` if it takes several chunks.
    packed: Option<Packed>,
}

/// An original that is still being written.
pub struct Pending {
    written: Written,
    /// Tells `gc` that a writer is alive.
    _lease: Option<File>,
    /// Tells the store to keep its database open.
    _stream: Arc<()>,
}

/// The chunks that an original has so far.
#[derive(Clone, Copy)]
struct Written {
    next: Place,
    bytes: usize,
    stored: usize,
}

impl Written {
    fn start(connection: &Connection) -> Result<Self> {
        connection.prepare_cached(START)?.execute([now()])?;
        let next = Place { original: connection.last_insert_rowid(), seq: 0, lines_before: 0 };
        Ok(Self { next, bytes: 0, stored: 0 })
    }

    /// With one more chunk, which is `bytes` packed.
    fn append(self, connection: &Connection, bytes: &[u8], packed: &Packed) -> Result<Self> {
        packed.insert(connection, self.next)?;
        let lines_before = self.next.lines_before + memchr::memchr_iter(b'\n', bytes).count();
        Ok(Self {
            next: Place { seq: self.next.seq + 1, lines_before, ..self.next },
            bytes: self.bytes + bytes.len(),
            stored: self.stored + packed.size(),
        })
    }

    /// Makes these chunks the original's, in place of any pruned or damaged copy.
    fn finish(self, connection: &Connection, entry: &Entry) -> Result<()> {
        let (hash, id) = (hex(&entry.sha), self.next.original);
        for old in originals::starting(connection, entry.name, false)? {
            if old.hash == hash {
                retention::erase(connection, old.id)?;
            }
        }
        describe(connection, id, entry, Some(self))?;
        // Damage elsewhere in the file can hide a row that was written without an error.
        ensure!(sound_copy(connection, entry, 1) == Some(id), Damaged);
        Ok(())
    }
}

impl Store {
    /// The name for a marker: the shortest prefix of the hash that no other original has.
    pub(crate) fn name_for(&mut self, sha: &[u8; 32]) -> Result<String> {
        let hash = hex(sha);
        let prefix = |length| hash.chars().take(length).collect::<String>();
        let name = |connection: &mut Connection| {
            let mut length = NAME_LENGTH;
            for other in originals::starting(connection, &prefix(NAME_LENGTH), false)? {
                if other.hash == hash {
                    return Ok(other.name);
                }
                let shared = other.hash.bytes().zip(hash.bytes()).take_while(|(a, b)| a == b);
                length = length.max(shared.count() + 1);
            }
            Ok(prefix(length))
        };
        self.mending(|store| store.writable(PATIENCE, name))
    }

    /// Names an original that is in memory, and makes it ready for [`Self::put`].
    pub(crate) fn prepare<'a>(&mut self, bytes: &'a [u8]) -> Result<Prepared<'a>> {
        let sha = sha256(bytes);
        let name = self.name_for(&sha)?;
        let packed = (bytes.len() <= CHUNK).then(|| Packed::new(bytes)).transpose()?;
        // Preparing statements is most of what a short original costs. `put` reports a failure.
        let _ = self.read(|connection| {
            let statements = [START, chunks::INSERT, chunks::SELECT, DESCRIBE, KEEP_OUTPUT];
            Ok(statements
                .into_iter()
                .try_for_each(|sql| connection.prepare_cached(sql).map(drop))?)
        });
        Ok(Prepared { sha, name, bytes, packed })
    }

    /// Stores an original that is in memory.
    pub(crate) fn put(
        &mut self,
        &Prepared { bytes, ref packed, .. }: &Prepared,
        entry: &Entry,
    ) -> Result<()> {
        // A long original goes in chunk by chunk, so as not to hold the write lock.
        let Some(packed) = packed else {
            return self.mending(|store| {
                let mut pending = store.begin()?;
                let stored = (bytes.chunks(CHUNK))
                    .try_for_each(|chunk| store.append(&mut pending, chunk))
                    .and_then(|()| store.commit(&pending, entry));
                if stored.as_ref().is_err_and(room::may_be_full) {
                    store.abandon(pending);
                }
                stored
            });
        };
        let put = |connection: &Connection| match sound_copy(connection, entry, usize::MAX) {
            Some(id) => describe(connection, id, entry, None),
            None => {
                let written = Written::start(connection)?.append(connection, bytes, packed)?;
                written.finish(connection, entry)
            }
        };
        let stored = self.mending(|store| store.write(put));
        // A sweep may free the room for the next call.
        if stored.as_ref().err().is_none_or(room::may_be_full) {
            self.sweep_if_due();
        }
        stored
    }

    /// Starts an original that arrives in chunks.
    pub(crate) fn begin(&mut self) -> Result<Pending> {
        self.open()?;
        let lease = self.writer_lease()?;
        let written = self.mending(|store| store.write(Written::start))?;
        Ok(Pending { written, _lease: lease, _stream: Arc::clone(&self.streams) })
    }

    /// Adds at most [`CHUNK`] bytes.
    pub(crate) fn append(&mut self, pending: &mut Pending, chunk: &[u8]) -> Result<()> {
        let packed = Packed::new(chunk)?;
        pending.written =
            self.write(|connection| pending.written.append(connection, chunk, &packed))?;
        Ok(())
    }

    /// Moves what was appended from the write-ahead log into the database. This waits for the
    /// disk, and would otherwise be done on closing.
    pub(crate) fn flush(&mut self) {
        let _ =
            self.read(|connection| Ok(connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?));
    }

    /// Makes the chunks an original, unless the store has a sound copy already.
    pub(crate) fn commit(&mut self, pending: &Pending, entry: &Entry) -> Result<()> {
        let is_current = self.database.as_ref().is_some_and(Database::is_current);
        ensure!(is_current, "the store {} was moved while it was written", self.path.display());
        // A long copy is verified before the write lock is taken.
        let damaged = self.read(|connection| {
            let Some(copy) = sound_copy(connection, entry, 0) else { return Ok(None) };
            let is_damaged = sound_copy(connection, entry, usize::MAX).is_none();
            Ok(is_damaged.then_some(copy))
        })?;
        self.write(|connection| match sound_copy(connection, entry, 0) {
            Some(id) if damaged != Some(id) => {
                retention::erase(connection, pending.written.next.original)?;
                describe(connection, id, entry, None)
            }
            _ => pending.written.finish(connection, entry),
        })?;
        self.sweep_if_due();
        Ok(())
    }

    /// Reads back the chunks of an original that could not be finished.
    pub(crate) fn salvage(&mut self, pending: &Pending) -> impl BufRead {
        Reader::unfinished(self, pending.written.next.original, pending.written.next.seq)
    }

    /// Gives back the room that an unfinished original took, or else leaves that to `gc`.
    pub(crate) fn abandon(&mut self, pending: Pending) {
        let id = pending.written.next.original;
        let delete = "DELETE FROM originals WHERE id = ?";
        let _ = self.at_once(|connection| Ok(connection.execute(delete, [id])?));
        let _ = self.remove_orphans().and_then(|()| self.shrink());
        drop(pending);
        // Damage that stopped the stream could not be mended while its chunks were needed.
        if self.has_shown_damage {
            let _ = self.mend();
        }
    }
}

/// The copy that the entry's name leads to, if its first `chunks` can be read back.
fn sound_copy(connection: &Connection, entry: &Entry, chunks: usize) -> Option<i64> {
    let copy = originals::starting(connection, entry.name, false).ok()?.into_iter().next()?;
    let is_same = copy.name == entry.name && copy.hash == hex(&entry.sha) && !copy.is_pruned;
    (is_same && chunks::verify(connection, &copy, chunks).is_ok()).then_some(copy.id)
}

/// Records the entry for the original `id`, and what was `written` if it is new.
fn describe(
    connection: &Connection,
    id: i64,
    entry: &Entry,
    written: Option<Written>,
) -> Result<()> {
    let row = params![
        hex(&entry.sha),
        entry.name,
        now(),
        entry.format.name(),
        entry.tokens_in,
        entry.tokens_out,
        written.map(|written| written.bytes),
        written.map(|written| written.stored),
        written.map(|written| written.next.seq),
        id
    ];
    let updated = connection.prepare_cached(DESCRIBE)?.execute(row)?;
    ensure!(updated == 1, "the original was removed while it was written");
    let dropped: Vec<_> = entry.dropped.iter().map(row_of).collect();
    let row = params![id, entry.output, serde_json::to_string(&dropped)?];
    connection.prepare_cached(KEEP_OUTPUT)?.execute(row)?;
    Ok(())
}

/// The fields of a [`Dropped`](super::Dropped), in order.
fn row_of(Omission { lines, reason }: &Omission) -> (usize, usize, &str, &str, Option<&str>) {
    (lines.start, lines.end, reason.fate(), reason.words(), reason.rule())
}
