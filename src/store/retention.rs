//! Removes originals: those that the user forgets, and those past their time or the size limit.

use std::fs::File;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::database::PATIENCE;
use super::originals::RENEWAL;
use super::{Store, now};
use crate::os;

const DAY: i64 = 24 * 60 * 60;
/// A write sweeps the store if this many seconds have passed since the last sweep.
const SWEEP_INTERVAL: u64 = 60 * 60;

/// How long originals last. Nothing used in the last day is pruned, whatever these say.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// Days since the last use.
    pub days: u32,
    /// Compressed bytes, over all originals and memos.
    pub bytes: u64,
}

impl Default for Retention {
    fn default() -> Self {
        Self { days: 30, bytes: 2 << 30 }
    }
}

/// What a sweep removed.
pub struct Swept {
    pub pruned: usize,
    /// Streams that were cut off before they were stored whole.
    pub unfinished: usize,
}

/// What `forget` erased.
pub struct Forgotten<T> {
    pub what: T,
    /// Whether a file that had been set aside as damaged went too, as it may have held a copy.
    pub damaged_store: bool,
}

impl Store {
    /// Erases one original with the memos that refer to it, and gives its name.
    pub(crate) fn forget(&mut self, hash: &str) -> Result<Forgotten<String>> {
        self.erasing(|store| {
            let original = store.look_up(hash)?;
            store.write(|connection| {
                if !original.is_set_aside {
                    erase(connection, original.id)?;
                }
                let name = [&original.name];
                connection.execute("DELETE FROM memos WHERE original = ?", name)?;
                connection.execute("UPDATE ledger SET original = NULL WHERE original = ?", name)?;
                owe_shredding(connection)
            })?;
            Ok(original.name)
        })
    }

    /// Erases every original, the memos and the ledger, and gives the number of originals.
    pub(crate) fn forget_all(&mut self) -> Result<Forgotten<usize>> {
        self.mend()?;
        let no_writers = self.exclude_writers();
        self.erasing(|store| {
            store.write(|connection| {
                let held = "SELECT id FROM originals WHERE hash NOT NULL AND NOT pruned";
                let count = ids(connection, held, [])?.len();
                let all = "SELECT id FROM originals WHERE hash NOT NULL OR ?";
                for id in ids(connection, all, [no_writers.is_some()])? {
                    erase(connection, id)?;
                }
                connection
                    .execute_batch("DELETE FROM ledger; DELETE FROM usage; DELETE FROM memos")?;
                owe_shredding(connection)?;
                Ok(count)
            })
        })
    }

    fn erasing<T>(
        &mut self,
        mut delete: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Forgotten<T>> {
        let what = self.mending(|store| store.collect_memos().and_then(|()| delete(store)))?;
        self.mending(Self::shred)?;
        Ok(Forgotten { what, damaged_store: self.remove_damaged_store()? })
    }

    /// All the upkeep that is owed, however long it takes.
    pub(crate) fn collect_garbage(&mut self) -> Result<Swept> {
        self.mend()?;
        let swept = self.sweep()?;
        self.shred()?;
        Ok(swept)
    }

    /// Prunes by the retention rules, and collects what killed runs left.
    fn sweep(&mut self) -> Result<Swept> {
        self.collect_memos()?;
        let retention = self.retention;
        let no_writers = self.exclude_writers();
        let swept = self.write(|connection| {
            let unfinished = "SELECT id FROM originals WHERE hash IS NULL AND ?";
            let unfinished = ids(connection, unfinished, [no_writers.is_some()])?;
            unfinished.iter().try_for_each(|&id| erase(connection, id))?;
            let pruned = prune(connection, retention)?;
            connection.execute("UPDATE upkeep SET swept = ?", [now()])?;
            shrink(connection)?;
            Ok(Swept { pruned, unfinished: unfinished.len() })
        })?;
        let set_aside = self.damaged_store().and_then(|store| store.path.metadata().ok());
        let idle = set_aside.and_then(|file| file.modified().ok()?.elapsed().ok());
        if idle.is_some_and(|idle| {
            idle.as_secs().cast_signed() > DAY * i64::from(retention.days.max(1))
        }) {
            self.remove_damaged_store()?;
        }
        Ok(swept)
    }

    /// Upkeep must not cost a caller its output, so a failure here waits for the next sweep.
    pub(super) fn sweep_if_due(&mut self) {
        let swept = self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT swept FROM upkeep")?;
            Ok(select.query_row([], |row| row.get::<_, i64>(0))?)
        });
        if swept.is_ok_and(|swept| now().abs_diff(swept) > SWEEP_INTERVAL) {
            let _ = self.sweep();
        }
    }

    /// Held by a process for as long as it has an unfinished original. The system releases it
    /// when the process dies, which is how a slow stream is told from a killed one.
    pub(super) fn writer_lease(&self) -> Result<Option<File>> {
        let Ok(path) = self.sibling("-lock") else { return Ok(None) };
        let lease = os::create_private(&path)?;
        lease.lock_shared()?;
        Ok(Some(lease))
    }

    /// Keeps new writers waiting while it is held; `None` if one is at work.
    fn exclude_writers(&self) -> Option<File> {
        os::create_private(&self.sibling("-lock").ok()?).ok().filter(|lock| lock.try_lock().is_ok())
    }

    /// Rewrites the file and empties its log, if something forgotten may still be in them.
    /// SQLite's `secure_delete` would miss the copies that it leaves when it moves rows.
    fn shred(&mut self) -> Result<()> {
        let shredded = self.writable(PATIENCE, |connection| {
            if connection.query_row("SELECT must_shred FROM upkeep", [], |row| row.get(0))? {
                connection.execute_batch("VACUUM")?;
                let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
                let is_busy: bool = connection.query_row(checkpoint, [], |row| row.get(0))?;
                ensure!(!is_busy, "another process is using it");
                connection.execute_batch("UPDATE upkeep SET must_shred = 0")?;
            }
            Ok(())
        });
        shredded.context("what was forgotten may stay on disk until `headroom gc` succeeds")
    }
}

fn owe_shredding(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch("UPDATE upkeep SET must_shred = 1")?)
}

/// Removes the originals and memos that are past their time or the size limit, and gives the
/// number of originals.
fn prune(connection: &Connection, Retention { days, bytes }: Retention) -> Result<usize> {
    let due = "SELECT id, memo FROM (
            SELECT *, sum(size) OVER (ORDER BY used DESC, id DESC, memo DESC) AS total FROM (
                SELECT id, NULL AS memo, used, stored AS size FROM originals
                WHERE hash NOT NULL AND NOT pruned
                UNION ALL SELECT NULL, rowid, used, length(sent) FROM memos
            )
        ) WHERE used < ? AND (used < ? OR total > ?)";
    let limits = [
        now() - DAY - RENEWAL,
        now() - DAY * i64::from(days),
        i64::try_from(bytes).unwrap_or(i64::MAX),
    ];
    let due: Vec<(Option<i64>, Option<i64>)> = connection
        .prepare(due)?
        .query_map(limits, |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    let mut pruned = 0;
    for (original, memo) in due {
        if let Some(id) = original {
            // The row stays, so that its hash is reported as pruned and not as unknown.
            erase_content(connection, id)?;
            connection.execute("UPDATE originals SET pruned = 1, stored = 0 WHERE id = ?", [id])?;
            pruned += 1;
        } else {
            connection.execute("DELETE FROM memos WHERE rowid = ?", [memo])?;
        }
    }
    let dangling = "DELETE FROM memos WHERE original IN (SELECT name FROM originals WHERE pruned)";
    connection.execute(dangling, [])?;
    Ok(pruned)
}

pub fn erase(connection: &Connection, id: i64) -> rusqlite::Result<()> {
    erase_content(connection, id)?;
    connection.execute("DELETE FROM originals WHERE id = ?", [id]).map(drop)
}

fn erase_content(connection: &Connection, id: i64) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM chunks WHERE original = ?", [id])?;
    connection.execute("DELETE FROM outputs WHERE original = ?", [id]).map(drop)
}

/// Gives free pages back to the file system. The pragma frees one for each row read.
fn shrink(connection: &Connection) -> rusqlite::Result<()> {
    connection.pragma_query(None, "incremental_vacuum", |_| Ok(()))
}

fn ids(
    connection: &Connection,
    select: &str,
    params: impl rusqlite::Params,
) -> rusqlite::Result<Vec<i64>> {
    connection.prepare(select)?.query_map(params, |row| row.get(0))?.collect()
}
