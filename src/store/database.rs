//! Opens the SQLite file, creating or upgrading it if need be.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior::Immediate};

use super::recalled::Recalled;
use super::{damage, schema, sibling};
use crate::os::{self, FileId};

/// How long to wait for another process's lock before giving up on the store.
pub const PATIENCE: Duration = Duration::from_secs(3);
/// Every process that opens the store reads the write-ahead log, but folding the log into the
/// database costs a disk flush. It is folded once it passes this many bytes.
const WAL_LIMIT: u64 = 512 * 1024;

#[derive(Debug)]
pub struct Database {
    pub connection: Connection,
    pub version: usize,
    pub recalled: Recalled,
    access: Access,
}

#[derive(Debug)]
enum Access {
    /// The usual one, which other processes may use at the same time.
    Shared {
        path: PathBuf,
        file: Option<FileId>,
    },
    /// Read without locks, so it does not see later writes.
    Unlocked,
    InMemory,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        // SQLite gives names such as `:memory:` and `file:x` a meaning, but not absolute paths.
        let path = std::path::absolute(path)?;
        // SQLite gives the log and its index the mode of the database.
        match path.metadata() {
            Err(_) => drop(os::create_private(&path)?),
            Ok(file) if file.is_file() && file.len() == 0 => {
                os::make_private(&path).context("cannot make it private")?;
            }
            Ok(_) => {}
        }
        let file = FileId::of(&path);
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Self::identify(Connection::open_with_flags(&path, flags)?, Access::Shared { path, file })
    }

    /// For a folder that cannot be written, where SQLite cannot make the file that it locks. A
    /// writer elsewhere could then spoil a read, which the checksums would notice.
    pub fn open_unlocked(path: &Path) -> Result<Self> {
        let mut uri = String::from("file:");
        for byte in std::path::absolute(path)?.as_os_str().as_encoded_bytes() {
            write!(uri, "%{byte:02x}")?;
        }
        // An immutable database's log is not read, and any other database must have one.
        if sibling(path, "-wal").exists() {
            write!(uri, "?vfs={}", os::UNLOCKED_VFS)?;
        } else {
            uri += "?immutable=1";
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(uri, flags)?;
        // This keeps the log's index in memory.
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        Self::identify(connection, Access::Unlocked)
    }

    pub fn in_memory() -> Result<Self> {
        Self::identify(Connection::open_in_memory()?, Access::InMemory)
    }

    fn identify(mut connection: Connection, access: Access) -> Result<Self> {
        connection.busy_timeout(PATIENCE)?;
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let version = schema::version(&*connection.transaction()?)?;
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        let mut database = Self { connection, version, access, recalled: Recalled::default() };
        match version {
            0 => database.switch_to_wal().and_then(|()| database.upgrade())?,
            schema::VERSION => {}
            _ => schema::show_as_present(&database.connection)?,
        }
        Ok(database)
    }

    fn switch_to_wal(&self) -> Result<()> {
        // When processes race to create the file, the switch can fail without waiting.
        let deadline = Instant::now() + PATIENCE;
        let pragmas = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL";
        while let Err(error) = self.connection.execute_batch(pragmas) {
            let is_busy = error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
            if !is_busy || Instant::now() > deadline {
                return Err(error.into());
            }
            sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    /// Brings the store to the present version, as it must be before a write.
    pub fn upgrade(&mut self) -> Result<()> {
        if self.version < schema::VERSION {
            let transaction = self.connection.transaction_with_behavior(Immediate)?;
            schema::upgrade(&transaction)?;
            transaction.commit()?;
            self.version = schema::VERSION;
            if let Access::Shared { path, .. } = &self.access {
                damage::claim(path);
            }
        }
        Ok(())
    }

    /// Whether this is still what other processes find at the store's path.
    pub fn is_current(&self) -> bool {
        match &self.access {
            Access::Shared { path, file } => FileId::of(path) == *file,
            Access::Unlocked => false,
            Access::InMemory => true,
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Access::Shared { path, .. } = &self.access
            && sibling(path, "-wal").metadata().is_ok_and(|wal| wal.len() >= WAL_LIMIT)
            && self.is_current()
        {
            let _ = self.connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false);
        }
    }
}
