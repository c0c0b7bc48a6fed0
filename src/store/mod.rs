//! One SQLite file that holds the originals and the savings ledger.

mod ledger;
mod originals;
mod retention;
mod schema;

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

pub(crate) use ledger::{Call, Grouping, Totals};
pub(crate) use originals::{CHUNK, Entry, Original, Pending};
pub(crate) use retention::Retention;

/// Every process that opens the store reads the write-ahead log, but folding the log into the
/// database costs a disk flush. It is folded once it passes this many bytes.
const WAL_LIMIT: u64 = 512 * 1024;

/// Where originals are kept, so that what a marker omits can be fetched.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    pub(crate) retention: Retention,
    connection: Option<Connection>,
    opening: Option<JoinHandle<Result<Connection>>>,
}

impl Store {
    /// The store in this file, which is opened or created when it is first needed.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), retention: Retention::default(), connection: None, opening: None }
    }

    /// The file that the `headroom` command uses unless told otherwise. It is apart from the
    /// folders of the Python tool of the same name.
    pub fn default_path() -> Option<PathBuf> {
        let state = dirs::state_dir().or_else(dirs::data_local_dir)?;
        Some(state.join("headroom-filter").join("store.db"))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the database now, and not on its first use.
    pub(crate) fn open(&mut self) -> Result<()> {
        self.with(|_| Ok(()))
    }

    /// Starts to open the database on another thread, which takes a tenth of a short call's time.
    pub(crate) fn open_ahead(&mut self) {
        if self.connection.is_none() && self.opening.is_none() {
            let path = self.path.clone();
            self.opening = thread::Builder::new().spawn(move || schema::open(&path)).ok();
        }
    }

    /// Runs `work` on the database, naming the file in any error.
    fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let context = || format!("cannot use the store {}", self.path.display());
        let connection = match &mut self.connection {
            Some(connection) => connection,
            closed => {
                let opened = self.opening.take().and_then(|thread| thread.join().ok());
                let opened = opened.unwrap_or_else(|| schema::open(&self.path));
                closed.insert(opened.with_context(context)?)
            }
        };
        work(connection).with_context(context)
    }

    /// The path of a file that lies beside the database.
    fn sibling(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(suffix);
        name.into()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if self.opening.is_some() {
            let _ = self.open();
        }
        if let Some(connection) = &self.connection {
            let small = self.sibling("-wal").metadata().is_ok_and(|wal| wal.len() < WAL_LIMIT);
            let _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, small);
        }
    }
}

/// Seconds since the Unix epoch.
fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().cast_signed())
}
