//! Removes originals: those that the user forgets, and those past their time or the size limit.

use std::fs::File;

use anyhow::Result;
use rusqlite::{Connection, TransactionBehavior::Immediate};

use super::{Original, Store, now};
use crate::os;

const DAY: i64 = 24 * 60 * 60;
/// A write sweeps the store if this many seconds have passed since the last sweep.
const SWEEP_INTERVAL: i64 = 60 * 60;

/// How long originals last. Nothing used in the last day is pruned, whatever these say.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// Days since the last use.
    pub days: u32,
    /// Compressed bytes, over all originals.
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

impl Store {
    /// Erases one original.
    pub(crate) fn forget(&mut self, original: &Original) -> Result<()> {
        self.shred(|connection| Ok(erase(connection, original.id)?))
    }

    /// Erases every original and the ledger, and gives the number of originals.
    pub(crate) fn forget_all(&mut self) -> Result<usize> {
        let count = self.list()?.len();
        let no_writers = self.exclude_writers();
        self.shred(|connection| {
            let all = ids(
                connection,
                "SELECT id FROM originals WHERE hash NOT NULL OR ?",
                [no_writers.is_some()],
            )?;
            all.iter().try_for_each(|&id| erase(connection, id))?;
            Ok(connection.execute_batch("DELETE FROM ledger")?)
        })?;
        Ok(count)
    }

    /// Prunes by the retention rules, and collects what killed runs left.
    pub(crate) fn sweep(&mut self) -> Result<Swept> {
        self.open()?;
        let Retention { days, bytes } = self.retention;
        let no_writers = self.exclude_writers();
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(Immediate)?;
            let unfinished = ids(
                &transaction,
                "SELECT id FROM originals WHERE hash IS NULL AND ?",
                [no_writers.is_some()],
            )?;
            unfinished.iter().try_for_each(|&id| erase(&transaction, id))?;
            let due = "SELECT id FROM (
                    SELECT id, used, sum(stored) OVER (ORDER BY used DESC, id DESC) AS total
                    FROM originals WHERE hash NOT NULL AND NOT pruned
                ) WHERE used < ? AND (used < ? OR total > ?)";
            let limits = [
                now() - DAY,
                now() - DAY * i64::from(days),
                i64::try_from(bytes).unwrap_or(i64::MAX),
            ];
            let pruned = ids(&transaction, due, limits)?;
            for &id in &pruned {
                // The row stays, so that its hash is reported as pruned and not as unknown.
                erase_content(&transaction, id)?;
                transaction
                    .execute("UPDATE originals SET pruned = 1, stored = 0 WHERE id = ?", [id])?;
            }
            transaction.execute("UPDATE upkeep SET swept = ?", [now()])?;
            transaction.commit()?;
            shrink(connection)?;
            Ok(Swept { pruned: pruned.len(), unfinished: unfinished.len() })
        })
    }

    /// Upkeep must not cost a caller its output, so a failure here waits for the next sweep.
    pub(super) fn sweep_if_due(&mut self) {
        let swept = self.with(|connection| {
            Ok(connection.query_row("SELECT swept FROM upkeep", [], |row| row.get::<_, i64>(0))?)
        });
        if swept.is_ok_and(|swept| (now() - swept).abs() > SWEEP_INTERVAL) {
            let _ = self.sweep();
        }
    }

    /// Held by a process for as long as it has an unfinished original. The system releases it
    /// when the process dies, which is how a slow stream is told from a killed one.
    pub(super) fn writer_lease(&self) -> Result<File> {
        let lease = os::create_private(&self.sibling("-lock"))?;
        lease.lock_shared()?;
        Ok(lease)
    }

    /// Keeps new writers waiting while it is held; `None` if one is at work.
    fn exclude_writers(&self) -> Option<File> {
        os::create_private(&self.sibling("-lock")).ok().filter(|lock| lock.try_lock().is_ok())
    }

    /// Deletes so that the bytes stay in neither the file nor its log.
    fn shred(&mut self, delete: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        self.with(|connection| {
            connection.pragma_update(None, "secure_delete", true)?;
            let transaction = connection.transaction_with_behavior(Immediate)?;
            delete(&transaction)?;
            transaction.commit()?;
            shrink(connection)?;
            Ok(connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
        })
    }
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
