//! Keeps upkeep possible on a full disk.
//!
//! SQLite needs room even to delete: each change goes to its log first, and the log can be emptied
//! only once the database has grown to hold it. So every ordinary write keeps a spare file of that
//! size beside the database, and upkeep gives it up and works in steps that fit.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Error, Result};
use rusqlite::{Connection, ErrorCode};

use super::database::PATIENCE;
use super::{READERS_PATIENCE, Store, sibling, sqlite_code};
use crate::os;

pub const SPARE: &str = "-spare";
/// Room in the log for a step of upkeep, or for all of an empty store: 64 pages.
const WORKING_ROOM: u64 = 256 * 1024;
/// The rows or pages in the first step that is tried on a full disk.
const FIRST_STEP: u32 = 4096;

/// Fails unless the spare file can cover this transaction, which has yet to be committed.
pub fn keep_spare(path: &Path, connection: &Connection) -> Result<()> {
    let pragma = |sql| connection.prepare_cached(sql)?.query_row([], |row| row.get::<_, u64>(0));
    let size = pragma("PRAGMA page_count")? * pragma("PRAGMA page_size")?;
    let length = |path: &Path| path.metadata().map_or(0, |file| file.len());
    let needed = size.saturating_sub(length(path)).next_multiple_of(WORKING_ROOM) + WORKING_ROOM;
    let spare = sibling(path, SPARE);
    if length(&spare) < needed {
        match os::create_private(&spare).and_then(|file| os::allocate(&file, needed)) {
            Err(error) if is_out_of_room(&error) => {
                let remedy =
                    "its disk is full (`headroom gc` or `headroom forget --all` frees room)";
                return Err(Error::new(error).context(remedy));
            }
            // A file system that cannot set room aside must do without.
            _ => {}
        }
    }
    Ok(())
}

fn is_out_of_room(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

/// SQLite reports a quota, or no room for the log's index, as a failure of input and output.
pub fn may_be_full(error: &Error) -> bool {
    matches!(sqlite_code(error), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
        || error.downcast_ref().is_some_and(is_out_of_room)
}

impl Store {
    /// Runs `step` until it has done less than the limit that it is given, and sums what it did.
    /// With room on the disk, that is one transaction.
    pub(super) fn in_steps(
        &mut self,
        step: impl Fn(&Connection, u32) -> Result<usize>,
    ) -> Result<usize> {
        let (mut limit, mut total) = (u32::MAX, 0);
        loop {
            match self.transact(PATIENCE, |connection| step(connection, limit)) {
                Ok(done) if done < limit as usize => return Ok(total + done),
                Ok(done) => total += done,
                Err(error) if may_be_full(&error) && limit > 1 => limit = FIRST_STEP.min(limit / 2),
                Err(error) => return Err(error),
            }
            self.make_room();
        }
    }

    /// The same for a statement, whose one parameter limits the rows that it changes.
    pub(super) fn change_in_steps(&mut self, sql: &str) -> Result<usize> {
        self.in_steps(|connection, limit| Ok(connection.execute(sql, [limit])?))
    }

    /// The same for a change that is too small to need steps.
    pub(super) fn at_once<T>(&mut self, change: impl Fn(&Connection) -> Result<T>) -> Result<T> {
        match self.transact(PATIENCE, &change) {
            Err(error) if may_be_full(&error) => {
                self.make_room();
                self.transact(PATIENCE, change)
            }
            done => done,
        }
    }

    /// Gives up the spare file, and empties the log unless a reader needs it.
    pub(super) fn make_room(&mut self) {
        let _ = self.sibling(SPARE).map(fs::remove_file);
        self.refresh();
        let _ = self.read(|connection| {
            connection.busy_timeout(READERS_PATIENCE)?;
            let _ = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
            Ok(connection.busy_timeout(PATIENCE)?)
        });
    }

    /// Gives free pages back to the file system, and takes a new spare file of the right size.
    pub(super) fn shrink(&mut self) -> Result<()> {
        let freed = self.in_steps(|connection, limit| {
            let pages = limit.min(i32::MAX.cast_unsigned());
            // It frees one page for each row that is read.
            let mut vacuum = connection.prepare(&format!("PRAGMA incremental_vacuum({pages})"))?;
            let mut rows = vacuum.query_map([], |_| Ok(()))?;
            Ok(rows.try_fold(0, |freed, row| row.map(|()| freed + 1))?)
        })?;
        if freed > 0 {
            self.make_room();
        }
        let _ = self.write(|_| Ok(()));
        Ok(())
    }
}
