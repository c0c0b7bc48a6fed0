//! Erases what the user asks to be forgotten, and leaves no copy of it on the disk.

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::database::PATIENCE;
use super::{Store, damage, room};
use crate::text;

/// The name `?1`, the parts that were cut from that original, and their parts.
const FAMILY: &str = "WITH RECURSIVE family (name) AS (
    SELECT ?1 UNION SELECT part FROM parts JOIN family ON whole = name)";

/// What `forget` erased.
pub struct Forgotten {
    /// In words.
    pub what: String,
    /// Whether a file that had been set aside as damaged went too, as it may have held a copy.
    pub damaged_store: bool,
}

impl Store {
    /// Records that the original named `part` was cut from `whole`, so that it is forgotten with it.
    pub(crate) fn note_part(&mut self, whole: &str, part: &str) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO parts VALUES (?, ?)";
        self.write(|connection| Ok(connection.execute(insert, [whole, part]).map(drop)?))
    }

    /// Erases a text that [`Self::loose_texts`] names, or else an original with its parts and the
    /// memos that refer to any of them.
    pub(crate) fn forget(&mut self, hash: &str) -> Result<Forgotten> {
        self.erasing(|store| match store.look_up(hash) {
            Ok(original) => store.at_once(|connection| forget_family(connection, &original.name)),
            Err(unknown) => {
                let text = store.loose_text(hash).ok_or(unknown)?;
                store.at_once(|connection| {
                    for key in &text.keys {
                        connection.execute("DELETE FROM memos WHERE key = ?", [key])?;
                    }
                    owe_shredding(connection)
                })?;
                Ok(text.name)
            }
        })
    }

    /// Erases every original, the memos and the ledger.
    pub(crate) fn forget_all(&mut self) -> Result<Forgotten> {
        self.make_room();
        self.mend()?;
        let originals = text::counted(self.list()?.len(), "original");
        let what = format!("{originals} and the savings ledger");
        let emptied = self.erasing(|store| {
            store.at_once(owe_shredding)?;
            store.remove_unfinished()?;
            store.change_in_steps(
                "DELETE FROM originals
                WHERE id IN (SELECT id FROM originals WHERE hash NOT NULL LIMIT ?)",
            )?;
            let rest =
                "DELETE FROM ledger; DELETE FROM usage; DELETE FROM memos; DELETE FROM parts";
            store.at_once(|connection| Ok(connection.execute_batch(rest)?))?;
            Ok(what.clone())
        });
        match emptied {
            // Deleting the files needs no room at all.
            Err(error) if room::may_be_full(&error) => {
                self.database = None;
                ensure!(damage::is_ours(&self.path), error);
                self.remove_waiting_memos()?;
                // SQLite keeps the log beside the target of a link.
                damage::remove_database(&self.path.canonicalize()?)?;
                Ok(Forgotten { what, damaged_store: self.remove_damaged_store()? })
            }
            emptied => emptied,
        }
    }

    /// `delete` says what it deleted.
    fn erasing(
        &mut self,
        mut delete: impl FnMut(&mut Self) -> Result<String>,
    ) -> Result<Forgotten> {
        let what = self.mending(|store| store.collect_memos().and_then(|()| delete(store)))?;
        self.mending(Self::shred)?;
        Ok(Forgotten { what, damaged_store: self.remove_damaged_store()? })
    }

    /// Rewrites the file and empties its log, if something forgotten may still be in them.
    /// SQLite's `secure_delete` would miss the copies that it leaves when it moves rows.
    pub(super) fn shred(&mut self) -> Result<()> {
        let mut shred = || {
            let is_owed = |connection: &mut Connection| {
                Ok(connection.query_row("SELECT must_shred FROM upkeep", [], |row| row.get(0))?)
            };
            if self.writable(PATIENCE, is_owed)? {
                self.remove_orphans()?;
                self.make_room();
                self.writable(PATIENCE, rewrite)?;
                self.shrink()?;
            }
            anyhow::Ok(())
        };
        shred().context("what was forgotten may stay on disk until `headroom gc` succeeds")
    }
}

fn rewrite(connection: &mut Connection) -> Result<()> {
    connection.execute_batch("VACUUM")?;
    let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
    let is_busy: bool = connection.query_row(checkpoint, [], |row| row.get(0))?;
    ensure!(!is_busy, "another process is using it");
    Ok(connection.execute_batch("UPDATE upkeep SET must_shred = 0")?)
}

/// Deletes the rows of an original and its parts, and says what went.
fn forget_family(connection: &Connection, name: &str) -> Result<String> {
    let run = |change: &str| connection.execute(&format!("{FAMILY} {change}"), [name]);
    let parts = run("DELETE FROM originals WHERE name IN family AND name != ?1")?;
    run("DELETE FROM originals WHERE name = ?1")?;
    run("DELETE FROM memos WHERE original IN family")?;
    run("UPDATE ledger SET original = NULL WHERE original IN family")?;
    run("DELETE FROM parts WHERE part IN family")?;
    owe_shredding(connection)?;
    Ok(match parts {
        0 => name.to_owned(),
        _ => format!("{name} and {} cut from it", text::counted(parts, "part")),
    })
}

fn owe_shredding(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch("UPDATE upkeep SET must_shred = 1")?)
}
