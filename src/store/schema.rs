//! The tables, and how an empty file or an earlier version gets them.

use anyhow::{Result, bail};
use rusqlite::Connection;

/// Tells our file from another program's database: "hdrm".
const APPLICATION_ID: i32 = 0x6864_726d;

/// Step N makes version N + 1 from version N, so a new store and an upgraded one are alike.
const STEPS: [&str; 2] = [
    "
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
",
    "
-- Both are NULL for an original from version 1, which is checked against its hash instead.
ALTER TABLE originals ADD COLUMN chunks INTEGER;
ALTER TABLE chunks ADD COLUMN checksum INTEGER;
-- The name of the original that was stored or retrieved.
ALTER TABLE ledger ADD COLUMN original TEXT;
-- Whether something was forgotten, and its bytes may still be in the file.
ALTER TABLE upkeep ADD COLUMN must_shred INTEGER NOT NULL DEFAULT 0;
CREATE TABLE memos (
    key TEXT PRIMARY KEY,
    used INTEGER NOT NULL,
    original TEXT,
    checksum INTEGER NOT NULL,
    sent BLOB NOT NULL            -- JSON
);
CREATE TABLE usage (
    at INTEGER NOT NULL,
    input INTEGER NOT NULL,       -- the next two are part of it
    cached INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output INTEGER NOT NULL
);
",
];
pub const VERSION: usize = STEPS.len();

/// Shows version 1 as the present one without writing, so that it can be read where it cannot
/// be upgraded. Temporary views hide the tables of the same names.
const VERSION_1_VIEWS: &str = "
CREATE TEMP VIEW originals AS SELECT *, NULL AS chunks FROM main.originals;
CREATE TEMP VIEW chunks AS SELECT *, NULL AS checksum FROM main.chunks;
CREATE TEMP VIEW ledger AS SELECT *, NULL AS original FROM main.ledger;
CREATE TEMP VIEW usage (at, input, cached, cache_write, output) AS SELECT 0, 0, 0, 0, 0 WHERE 0;
";

/// The error for a database whose header does not say that it is ours.
#[derive(Debug)]
pub struct Foreign;

impl std::fmt::Display for Foreign {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("it is another program's file (name a new one with --store)")
    }
}

/// The store's version, which is 0 for an empty file. Call it inside a transaction, so that
/// another process cannot create the store between the reads.
pub fn version(connection: &Connection) -> Result<usize> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, version) if version > VERSION as i32 => {
            bail!("it is from a newer headroom (store version {version}): upgrade, or use --store")
        }
        (APPLICATION_ID, version @ 1..) => Ok(version as usize),
        (0, 0) if columns(connection)?.is_empty() => Ok(0),
        _ => bail!(Foreign),
    }
}

pub fn show_version_1(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch(VERSION_1_VIEWS)?)
}

/// Brings the store to the present version. Call it inside a transaction that can write.
pub fn upgrade(connection: &Connection) -> Result<()> {
    for view in ["originals", "chunks", "ledger", "usage"] {
        connection.execute_batch(&format!("DROP VIEW IF EXISTS temp.{view}"))?;
    }
    for step in STEPS.iter().skip(version(connection)?) {
        connection.execute_batch(step)?;
    }
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "user_version", VERSION)?)
}

/// Whether the store has every column of its version.
pub fn is_whole(connection: &Connection, version: usize) -> Result<bool> {
    let model = Connection::open_in_memory()?;
    STEPS.iter().take(version).try_for_each(|step| model.execute_batch(step))?;
    let found = columns(connection)?;
    Ok(columns(&model)?.iter().all(|column| found.contains(column)))
}

/// Every column, as `table.column`.
fn columns(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let select = "SELECT tables.name || '.' || columns.name
        FROM main.sqlite_schema AS tables, pragma_table_info(tables.name, 'main') AS columns";
    connection.prepare(select)?.query_map([], |row| row.get(0))?.collect()
}
