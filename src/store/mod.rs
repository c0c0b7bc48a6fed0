//! One SQLite file that holds the originals, the savings ledger and the memos of what was sent.

mod chunks;
mod damage;
mod database;
mod forget;
mod hash;
mod hooks;
mod ledger;
mod loose;
mod memos;
mod originals;
mod recalled;
mod retention;
mod room;
mod schema;
mod writing;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode, TransactionBehavior::Immediate};

pub(crate) use chunks::CHUNK;
use database::{Database, PATIENCE};
pub(crate) use hash::{Sha256, hex, sha256};
pub(crate) use ledger::{Call, Group, Grouping, ModelTotals, Notable, Totals, Usage};
pub(crate) use memos::Sent;
pub(crate) use originals::{Dropped, NAME_LENGTH, Original, Printed, Rest};
pub(crate) use retention::Retention;
pub(crate) use writing::{Entry, Pending};

/// How long a reader waits for the lock to note what it has read.
const READERS_PATIENCE: Duration = Duration::from_millis(250);
/// How long a write waits when the one before it has already waited in vain.
const PATIENCE_WHEN_LOCKED: Duration = Duration::from_millis(10);

/// Where originals are kept, so that what a marker omits can be fetched.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    pub(crate) retention: Retention,
    is_in_memory: bool,
    database: Option<Database>,
    opening: Option<JoinHandle<Result<Database>>>,
    /// Whether the last write gave up waiting for another process.
    is_locked: bool,
    has_shown_damage: bool,
    /// Each unfinished original holds a clone. The database must not be swapped under it.
    streams: Arc<()>,
    /// The file that was set aside as damaged, once something has been looked for in it.
    damaged: Option<Box<Store>>,
    /// What the user has still to be told.
    notice: Option<String>,
}

impl Store {
    /// The store in this file, which is opened or created when it is first needed.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            retention: Retention::default(),
            is_in_memory: false,
            database: None,
            opening: None,
            is_locked: false,
            has_shown_damage: false,
            streams: Arc::default(),
            damaged: None,
            notice: None,
        }
    }

    /// The file that the `headroom` command uses unless told otherwise. It is apart from the
    /// folders of the Python tool of the same name.
    pub fn default_path() -> Option<PathBuf> {
        let state = dirs::state_dir().or_else(dirs::data_local_dir)?;
        Some(state.join("headroom-filter").join("store.db"))
    }

    /// A store that touches no file, and is gone when it is dropped.
    pub(crate) fn in_memory() -> Self {
        let mut store = Self::at("in memory");
        store.is_in_memory = true;
        store
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the database for writing now, and not on its first use.
    pub(crate) fn open(&mut self) -> Result<()> {
        self.mending(|store| store.writable(PATIENCE, |_| Ok(())))
    }

    /// Starts to open the database on another thread, which takes a tenth of a short call's time.
    pub(crate) fn open_ahead(&mut self) {
        if self.database.is_none() && self.opening.is_none() && !self.is_in_memory {
            let path = self.path.clone();
            self.opening = thread::Builder::new().spawn(move || Database::open(&path)).ok();
        }
    }

    /// What the user must be told about the store. It is given once.
    pub(crate) fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }

    fn database(&mut self) -> Result<&mut Database> {
        match &mut self.database {
            Some(database) => Ok(database),
            closed if self.is_in_memory => Ok(closed.insert(Database::in_memory()?)),
            closed => {
                let opened = self.opening.take().and_then(|thread| thread.join().ok());
                Ok(closed.insert(opened.unwrap_or_else(|| Database::open(&self.path))?))
            }
        }
    }

    fn is_streaming(&self) -> bool {
        Arc::strong_count(&self.streams) > 1
    }

    /// Lets go of a file that has been deleted or replaced, as a long-lived process may find.
    fn refresh(&mut self) {
        if !self.is_streaming() {
            self.database.take_if(|database| !database.is_current());
        }
    }

    /// Runs `work`, which only reads. It needs no right to write, and never waits for a writer.
    fn read<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let done = match self.database() {
            Ok(database) => work(&database.connection),
            Err(error) => match Database::open_unlocked(&self.path) {
                Ok(unlocked) => work(&self.database.insert(unlocked).connection),
                Err(_) => Err(error),
            },
        };
        done.map_err(|error| self.explain(error))
    }

    /// Runs `work` in one transaction.
    fn write<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.write_within(PATIENCE, work)
    }

    /// Writes what a reader has to note, if that can be done soon.
    fn note(&mut self, work: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        self.write_within(READERS_PATIENCE, work)
    }

    fn write_within<T>(
        &mut self,
        patience: Duration,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let path = (!self.is_in_memory).then(|| self.path.clone());
        self.transact(patience, |connection| {
            let value = work(connection)?;
            path.map_or(Ok(()), |path| room::keep_spare(&path, connection))?;
            Ok(value)
        })
    }

    /// A transaction that may take the last of the disk, as only upkeep should.
    fn transact<T>(
        &mut self,
        patience: Duration,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let done = self.writable(patience, |connection| {
            let transaction = connection.transaction_with_behavior(Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        });
        self.is_locked &= done.is_err();
        done
    }

    /// Runs `work` outside any transaction, on a database of the present version.
    fn writable<T>(
        &mut self,
        patience: Duration,
        work: impl FnOnce(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        self.refresh();
        let patience = if self.is_locked { PATIENCE_WHEN_LOCKED } else { patience };
        let done = self.database().and_then(|database| {
            database.connection.busy_timeout(patience)?;
            let done = database.upgrade().and_then(|()| work(&mut database.connection));
            database.connection.busy_timeout(PATIENCE)?;
            done
        });
        let is_busy = done.as_ref().err().and_then(sqlite_code) == Some(ErrorCode::DatabaseBusy);
        self.is_locked |= is_busy && patience == PATIENCE;
        done.map_err(|error| self.explain(error))
    }

    /// The path of a file that lies beside the database.
    fn sibling(&self, suffix: &str) -> Result<PathBuf> {
        (!self.is_in_memory).then(|| sibling(&self.path, suffix)).context("it has no folder")
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // The process must not end while that thread is creating the store.
        let _ = self.opening.take().map(JoinHandle::join);
    }
}

fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn sqlite_code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

/// Seconds since the Unix epoch.
fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().cast_signed())
}
