//! Opens the database, and creates its tables on first use.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use crate::os;

const VERSION: i32 = 1;
/// Tells our file from another program's database: "hdrm".
const APPLICATION_ID: i32 = 0x6864_726d;
/// How long to wait for another process's lock before giving up on the store.
const PATIENCE: Duration = Duration::from_secs(3);

const TABLES: &str = "
CREATE TABLE originals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so a reader cannot cross originals
    hash TEXT UNIQUE,             -- SHA-256 in hex; NULL while a stream is still arriving
    name TEXT,                    -- the prefix of the hash that markers print
    pruned INTEGER NOT NULL DEFAULT 0,
    used INTEGER NOT NULL,        -- seconds since the epoch
    bytes INTEGER NOT NULL DEFAULT 0,
    stored INTEGER NOT NULL DEFAULT 0,  -- bytes after zstd
    format TEXT,
    command TEXT,
    tokens_in INTEGER,
    tokens_out INTEGER
);
CREATE TABLE chunks (
    original INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    lines_before INTEGER NOT NULL,  -- line feeds in the earlier chunks
    data BLOB NOT NULL,             -- one zstd frame
    PRIMARY KEY (original, seq)
);
CREATE TABLE outputs (
    original INTEGER PRIMARY KEY,
    text TEXT NOT NULL,           -- what was last printed for it
    dropped TEXT NOT NULL         -- JSON: [start, end) ranges of lines, counted from 0
);
CREATE TABLE ledger (
    at INTEGER NOT NULL,
    format TEXT NOT NULL,
    command TEXT,
    tokens_in INTEGER NOT NULL DEFAULT 0,
    tokens_out INTEGER NOT NULL DEFAULT 0,
    minify_saved INTEGER NOT NULL DEFAULT 0,
    tokens_retrieved INTEGER,     -- set on a retrieval, and NULL on a call
    estimated INTEGER NOT NULL
);
CREATE TABLE upkeep (swept INTEGER NOT NULL);
INSERT INTO upkeep VALUES (0);
";

pub fn open(path: &Path) -> Result<Connection> {
    // SQLite gives names such as `:memory:` and `file:x` a meaning, but not absolute paths.
    let path = std::path::absolute(path)?;
    // SQLite gives the log and its index the mode of the database.
    if !path.exists() {
        os::create_private(&path)?;
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(&path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    if !is_ready(&connection)? {
        create(&mut connection)?;
    }
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(connection)
}

/// True for a store of this version, false for an empty file, and an error for anything else.
fn is_ready(connection: &Connection) -> Result<bool> {
    // One statement, so that another process cannot create the store between the three reads.
    let identity = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    match connection.query_row(identity, [], |row| <(i32, i32, i32)>::try_from(row))? {
        (APPLICATION_ID, VERSION, _) => Ok(true),
        (APPLICATION_ID, version, _) => {
            bail!("it is from a newer headroom (store version {version})")
        }
        (0, 0, 0) => Ok(false),
        _ => bail!("it is another program's database"),
    }
}

fn create(connection: &mut Connection) -> Result<()> {
    // When processes race to create the file, the switch to WAL can fail without waiting.
    let deadline = Instant::now() + PATIENCE;
    while let Err(error) =
        connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
    {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || Instant::now() > deadline {
            return Err(error.into());
        }
        sleep(Duration::from_millis(2));
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if !is_ready(&transaction)? {
        transaction.execute_batch(TABLES)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", VERSION)?;
    }
    Ok(transaction.commit()?)
}
