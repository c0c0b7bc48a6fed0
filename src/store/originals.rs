//! Finds originals by their names, and reads them.

use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, Row};

use super::chunks::{self, Reader};
use super::damage::Damaged;
use super::{Store, now};
use crate::{Error, ErrorKind, marker};

/// The hex digits in a marker, unless another original has the same ones.
pub const NAME_LENGTH: usize = 12;
/// A use within this many seconds of the last is not recorded, so that most reads write nothing.
pub const RENEWAL: i64 = 10 * 60;

/// A stored original.
pub struct Original {
    pub(super) id: i64,
    /// All of its SHA-256, in hex.
    pub(super) hash: String,
    /// `None` if it is from version 1.
    pub(super) chunks: Option<usize>,
    pub(super) is_pruned: bool,
    /// Whether it is in the file that was set aside as damaged.
    pub(super) is_set_aside: bool,
    /// Its last use, in seconds since the epoch.
    used_at: i64,
    pub name: String,
    /// The local time of its last use.
    pub used: String,
    pub bytes: u64,
    pub format: String,
    pub command: Option<String>,
    pub tokens_in: u64,
    pub tokens_out: u64,
}

const COLUMNS: &str =
    "id, hash, chunks, pruned, used, name, bytes, format, command, tokens_in, tokens_out";
pub const LOCAL_TIME: &str = "strftime('%Y-%m-%d %H:%M', used, 'unixepoch', 'localtime')";

/// What was last printed for an original.
pub struct Printed {
    pub text: String,
    pub dropped: Vec<Dropped>,
}

/// Lines of an original that were left out for one reason, counted from 0. Released stores have
/// only the two ends.
#[derive(serde::Deserialize)]
pub struct Dropped {
    pub start: usize,
    pub end: usize,
    #[serde(default = "omitted")]
    pub fate: String,
    #[serde(default = "not_recorded")]
    pub reason: String,
    #[serde(default)]
    pub rule: Option<String>,
}

fn omitted() -> String {
    "omitted".to_owned()
}

fn not_recorded() -> String {
    "stored with no reason".to_owned()
}

/// An original's bytes from some line on.
pub struct Rest<R> {
    pub bytes: R,
    /// The line feeds before them.
    pub skipped: usize,
}

impl Original {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            hash: row.get(1)?,
            chunks: row.get(2)?,
            is_pruned: row.get(3)?,
            is_set_aside: false,
            used_at: row.get(4)?,
            name: row.get(5)?,
            bytes: row.get(6)?,
            format: row.get(7)?,
            command: row.get(8)?,
            tokens_in: row.get(9)?,
            tokens_out: row.get(10)?,
            used: row.get::<_, Option<String>>(11)?.unwrap_or_default(),
        })
    }
}

/// The originals whose hashes start so, with the one of this name first. The time of their use
/// is left out unless `with_time`, as it makes the C library read the time zone's file.
pub fn starting(connection: &Connection, prefix: &str, with_time: bool) -> Result<Vec<Original>> {
    let time = if with_time { LOCAL_TIME } else { "NULL" };
    let select = format!("SELECT {COLUMNS}, {time} FROM originals WHERE hash BETWEEN ? AND ?");
    let mut statement = connection.prepare_cached(&select)?;
    let (mut rows, mut found) = (statement.query((prefix, format!("{prefix}g")))?, Vec::new());
    while let Some(row) = rows.next()? {
        // The hash comes from an index and the name from the row, so damage to either shows here.
        let is_sound =
            |it: &Original| it.name.len() >= NAME_LENGTH && it.hash.starts_with(&it.name);
        found.push(Original::from_row(row).ok().filter(is_sound).context(Damaged)?);
    }
    found.sort_by_key(|original| original.name != prefix);
    Ok(found)
}

impl Store {
    /// The whole original that a marker stands for. `hash` may be a unique prefix, or the marker.
    ///
    /// # Errors
    /// If the hash is unknown or pruned, or the store cannot be read, or its copy is damaged.
    pub fn retrieve(&mut self, hash: &str) -> Result<Vec<u8>, Error> {
        let mut read = || {
            let original = self.find(hash)?;
            let mut bytes = Vec::new();
            self.reader(&original, 0)?.bytes.read_to_end(&mut bytes)?;
            anyhow::Ok(bytes)
        };
        read().map_err(|error| {
            error.downcast().unwrap_or_else(|error| ErrorKind::Store.saying(format!("{error:#}")))
        })
    }

    /// The original with this name or unique prefix, in any case or inside a pasted marker.
    /// Finding it counts as a use.
    pub(crate) fn find(&mut self, text: &str) -> Result<Original> {
        let original = self.look_up(text)?;
        let Original { name, used, .. } = &original;
        if original.is_pruned {
            let said = format!(
                "{name} was pruned from the store (last used {used}): run the command again"
            );
            bail!(ErrorKind::NotFound.saying(said));
        }
        if !original.is_set_aside && now().saturating_sub(original.used_at) > RENEWAL {
            // A store that can only be read still gives its originals.
            let _ = self.note(|connection| renew(connection, name));
        }
        Ok(original)
    }

    /// Like [`Self::find`], but a pruned original is found too.
    pub(super) fn look_up(&mut self, text: &str) -> Result<Original> {
        let not_found = |said: String| Err(ErrorKind::NotFound.saying(said).into());
        let Some(prefix) = marker::hash_in(text).map(str::to_ascii_lowercase) else {
            return not_found(format!(
                "{text:?} is not a hash: give the hex digits after `headroom retrieve` in the marker"
            ));
        };
        self.refresh();
        let mut found = self.read(|connection| starting(connection, &prefix, true))?;
        match found.as_slice() {
            [] => {
                let path = self.path.display();
                let unknown = format!("unknown hash {prefix}: it is not in the store {path}");
                match self.damaged_store().map(|damaged| damaged.look_up(&prefix)) {
                    Some(Ok(original)) => Ok(Original { is_set_aside: true, ..original }),
                    Some(Err(_)) => not_found(format!(
                        "{unknown}, which was started anew after damage: run the command again"
                    )),
                    None => not_found(unknown),
                }
            }
            [first, second, ..] if first.name != prefix => {
                let (first, second) = (&first.name, &second.name);
                not_found(format!(
                    "{prefix} is the start of both {first} and {second}: give more digits"
                ))
            }
            _ => Ok(found.swap_remove(0)),
        }
    }

    /// Every original, the most recently used first.
    pub(crate) fn list(&mut self) -> Result<Vec<Original>> {
        let select = format!(
            "SELECT {COLUMNS}, {LOCAL_TIME} FROM originals WHERE hash NOT NULL AND NOT pruned
            ORDER BY used DESC, id DESC"
        );
        self.read(|connection| {
            let mut statement = connection.prepare(&select)?;
            Ok(statement.query_map([], Original::from_row)?.collect::<Result<_, _>>()?)
        })
    }

    /// Fails unless all of the original can be read back.
    pub(super) fn verify(&mut self, original: &Original) -> Result<()> {
        let store = self.holder(original);
        store.read(|connection| chunks::verify(connection, original, usize::MAX).map(drop))
    }

    /// Reads an original from somewhere before the start of line `line`, counted from 0.
    pub(crate) fn reader(
        &mut self,
        original: &Original,
        line: usize,
    ) -> Result<Rest<impl BufRead>> {
        let (bytes, skipped) = Reader::from_line(self.holder(original), original, line)?;
        Ok(Rest { bytes, skipped })
    }

    pub(crate) fn printed(&mut self, original: &Original) -> Result<Printed> {
        self.holder(original).read(|connection| {
            let select = "SELECT text, dropped FROM outputs WHERE original = ?";
            let (text, dropped): (String, String) =
                connection.query_row(select, [original.id], |row| row.try_into())?;
            Ok(Printed { text, dropped: serde_json::from_str(&dropped)? })
        })
    }

    /// The store that has this original: this one, or the one that was set aside.
    fn holder(&mut self, original: &Original) -> &mut Self {
        if original.is_set_aside && self.damaged.is_some() {
            return self.damaged.as_deref_mut().expect("it was just seen");
        }
        self
    }
}

/// Records a use of the original with this name.
pub fn renew(connection: &Connection, name: &str) -> Result<()> {
    let update = "UPDATE originals SET used = ?2 WHERE hash BETWEEN ?1 AND ?1 || 'g' AND name = ?1";
    connection.prepare_cached(update)?.execute((name, now()))?;
    Ok(())
}
