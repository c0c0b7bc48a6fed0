//! The tables, and how an empty file or an earlier version gets them.

use anyhow::{Result, bail};
use rusqlite::{Connection, Row};

/// Tells our file from another program's database: "hdrm".
pub const APPLICATION_ID: i32 = 0x6864_726d;

/// Step N makes version N + 1 from version N, so a new store and an upgraded one are alike.
const STEPS: [&str; 3] = [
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
    "
-- The names of an original that was cut from another, and of that other. It is forgotten with it.
CREATE TABLE parts (whole TEXT NOT NULL, part TEXT NOT NULL, PRIMARY KEY (whole, part)) WITHOUT ROWID;
ALTER TABLE usage ADD COLUMN model TEXT;
-- The part of cache_write that lasts an hour.
ALTER TABLE usage ADD COLUMN cache_write_hour INTEGER NOT NULL DEFAULT 0;
",
];
pub const VERSION: usize = STEPS.len();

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

/// Shows an earlier version as the present one without writing, so that it can be read where it
/// cannot be upgraded. A temporary view hides each table that lacks a column, and stands in for
/// each that is missing.
pub fn show_as_present(connection: &Connection) -> Result<()> {
    let found = columns(connection)?;
    for wanted in columns_of(VERSION)?.chunk_by(|a, b| a.table == b.table) {
        let table = &wanted[0].table;
        let has = |column| found.contains(column);
        if wanted.iter().all(has) {
            continue;
        }
        let select = |column @ Column { name, default, .. }: &Column| match found.contains(column) {
            true => name.clone(),
            false => format!("{default} AS {name}"),
        };
        let list = wanted.iter().map(select).collect::<Vec<_>>().join(", ");
        let rows = if wanted.iter().any(has) { &format!("FROM main.{table}") } else { "WHERE 0" };
        connection.execute_batch(&format!("CREATE TEMP VIEW {table} AS SELECT {list} {rows}"))?;
    }
    Ok(())
}

/// Brings the store to the present version. Call it inside a transaction that can write.
pub fn upgrade(connection: &Connection) -> Result<()> {
    let views: Vec<String> = (connection.prepare("SELECT name FROM temp.sqlite_schema")?)
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    for view in views {
        connection.execute_batch(&format!("DROP VIEW temp.{view}"))?;
    }
    for step in STEPS.iter().skip(version(connection)?) {
        connection.execute_batch(step)?;
    }
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "user_version", VERSION)?)
}

/// Whether the store has every column of its version.
pub fn is_whole(connection: &Connection, version: usize) -> Result<bool> {
    let found = columns(connection)?;
    Ok(columns_of(version)?.iter().all(|column| found.contains(column)))
}

#[derive(PartialEq)]
struct Column {
    table: String,
    name: String,
    /// As SQL.
    default: String,
}

fn columns_of(version: usize) -> rusqlite::Result<Vec<Column>> {
    let model = Connection::open_in_memory()?;
    STEPS.iter().take(version).try_for_each(|step| model.execute_batch(step))?;
    columns(&model)
}

/// Every column, table by table.
fn columns(connection: &Connection) -> rusqlite::Result<Vec<Column>> {
    let select = "SELECT tables.name, columns.name, ifnull(columns.dflt_value, 'NULL')
        FROM main.sqlite_schema AS tables, pragma_table_info(tables.name, 'main') AS columns
        ORDER BY tables.name, columns.cid";
    let column =
        |row: &Row| Ok(Column { table: row.get(0)?, name: row.get(1)?, default: row.get(2)? });
    connection.prepare(select)?.query_map([], column)?.collect()
}
