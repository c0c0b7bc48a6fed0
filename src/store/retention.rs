//! Removes the originals and memos that are past their time or the size limit.

use std::fs::File;

use anyhow::Result;
use rusqlite::Connection;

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

impl Store {
    /// All the upkeep that is owed, however long it takes.
    pub(crate) fn collect_garbage(&mut self) -> Result<Swept> {
        self.make_room();
        self.mend()?;
        let swept = self.sweep()?;
        self.shred()?;
        Ok(swept)
    }

    /// Prunes by the retention rules, and collects what killed runs left.
    fn sweep(&mut self) -> Result<Swept> {
        // On a full disk they wait for the next sweep.
        let _ = self.collect_memos();
        let unfinished = self.remove_unfinished()?;
        let due = due(self.retention);
        // The row stays, so that its hash is reported as pruned and not as unknown.
        let pruned = self.change_in_steps(&format!(
            "UPDATE originals SET pruned = 1, stored = 0
            WHERE id IN (SELECT id FROM ({due}) WHERE id NOT NULL LIMIT ?)"
        ))?;
        self.change_in_steps(&format!(
            "DELETE FROM memos WHERE rowid IN (
                SELECT memo FROM ({due}) WHERE memo NOT NULL UNION
                SELECT rowid FROM memos WHERE original IN (SELECT name FROM originals WHERE pruned)
                LIMIT ?)"
        ))?;
        self.remove_orphans()?;
        self.at_once(|connection| Ok(connection.execute("UPDATE upkeep SET swept = ?", [now()])?))?;
        self.shrink()?;
        let set_aside = self.damaged_store().and_then(|store| store.path.metadata().ok());
        let idle = set_aside.and_then(|file| file.modified().ok()?.elapsed().ok());
        if idle.is_some_and(|idle| {
            idle.as_secs().cast_signed() > DAY * i64::from(self.retention.days.max(1))
        }) {
            self.remove_damaged_store()?;
        }
        Ok(Swept { pruned, unfinished })
    }

    /// Removes the streams that were cut off, unless one is still being written.
    pub(super) fn remove_unfinished(&mut self) -> Result<usize> {
        let Some(_no_writers) = self.exclude_writers() else { return Ok(0) };
        self.change_in_steps(
            "DELETE FROM originals WHERE id IN (SELECT id FROM originals WHERE hash IS NULL LIMIT ?)",
        )
    }

    /// Removes the content of the originals that are pruned or gone. It is apart from their rows,
    /// so that a large one can go in steps and never be seen in part.
    pub(super) fn remove_orphans(&mut self) -> Result<()> {
        for table in ["chunks", "outputs"] {
            self.change_in_steps(&format!(
                "DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table}
                WHERE original NOT IN (SELECT id FROM originals WHERE NOT pruned) LIMIT ?)"
            ))?;
        }
        Ok(())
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
}

/// The query for each original's `id` and each `memo` that is to go, the oldest first.
fn due(Retention { days, bytes }: Retention) -> String {
    let (recent, expired) = (now() - DAY - RENEWAL, now() - DAY * i64::from(days));
    format!(
        "SELECT id, memo FROM (
            SELECT *, sum(size) OVER (ORDER BY used DESC, id DESC, memo DESC) AS total FROM (
                SELECT id, NULL AS memo, used, stored AS size FROM originals
                WHERE hash NOT NULL AND NOT pruned
                UNION ALL SELECT NULL, rowid, used, length(sent) FROM memos
            )
        ) WHERE used < {recent} AND (used < {expired} OR total > {bytes}) ORDER BY total DESC"
    )
}

pub fn erase(connection: &Connection, id: i64) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM chunks WHERE original = ?", [id])?;
    connection.execute("DELETE FROM outputs WHERE original = ?", [id])?;
    connection.execute("DELETE FROM originals WHERE id = ?", [id]).map(drop)
}
