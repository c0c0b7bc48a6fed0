//! Tells a damaged store from other trouble, and sets it aside so that a new one can start.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Error, Result};
use rusqlite::ErrorCode;

use super::{Store, room, schema, sibling, sqlite_code};
use crate::os::{self, FileId};

const SET_ASIDE: &str = "-damaged";
/// Where SQLite's header has the application's id.
const APPLICATION_ID_AT: usize = 68;

/// The error for a store that is ours and cannot be trusted.
#[derive(Debug)]
pub struct Damaged;

impl std::fmt::Display for Damaged {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("it is damaged (`headroom gc` starts a new one)")
    }
}

/// What a full reading of the store found.
pub struct Health {
    pub originals: usize,
    /// Their size before they were packed.
    pub bytes: u64,
    /// The names of those that cannot be read back.
    pub damaged: Vec<String>,
}

impl Store {
    /// Reads everything, and tries the write lock. `None` if the store has yet to be created.
    pub(crate) fn examine(&mut self) -> Result<Option<Health>> {
        if !self.path.exists() {
            let path = std::path::absolute(&self.path)?;
            let folder = path.ancestors().find(|folder| folder.exists()).unwrap_or(&path);
            let refusal = || format!("cannot create the store {}", path.display());
            return tempfile::tempfile_in(folder).map(|_| None).with_context(refusal);
        }
        self.check()?;
        self.write(|connection| Ok(connection.execute_batch("UPDATE upkeep SET swept = swept")?))?;
        let originals = self.list()?;
        let damaged = originals.iter().filter(|original| self.verify(original).is_err());
        Ok(Some(Health {
            damaged: damaged.map(|original| original.name.clone()).collect(),
            bytes: originals.iter().map(|original| original.bytes).fold(0, u64::saturating_add),
            originals: originals.len(),
        }))
    }

    /// Whether the error says that the store is damaged.
    pub(crate) fn is_damage_error(error: &Error) -> bool {
        error.is::<Damaged>()
    }

    /// Reads the whole file, and fails if its structure is damaged.
    fn check(&mut self) -> Result<()> {
        self.read(|_| Ok(()))?;
        if !self.has_shown_damage && self.is_sound() {
            Ok(())
        } else {
            Err(self.explain(Error::msg(Damaged)))
        }
    }

    /// Starts a new store if this one is damaged.
    pub(super) fn mend(&mut self) -> Result<()> {
        self.mending(Self::check)
    }

    /// Runs `work`, and if the store proves damaged, runs it again on a new one.
    pub(super) fn mending<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        self.refresh();
        let file = FileId::of(&self.path);
        match work(self) {
            Err(error) if error.is::<Damaged>() && !self.is_streaming() => {
                let refusal = format!("cannot move the damaged store {}", self.path.display());
                self.set_aside(file).context(refusal)?;
                work(self)
            }
            done => done,
        }
    }

    /// The error with the file's name, and as [`Damaged`] if damage is its cause.
    pub(super) fn explain(&mut self, error: Error) -> Error {
        let is_damage = !error.is::<Damaged>() && self.is_damage(&error);
        let error = match sqlite_code(&error) {
            _ if is_damage => Error::msg(Damaged),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Error::msg(schema::Foreign)
            }
            _ => error,
        };
        self.has_shown_damage |= error.is::<Damaged>();
        error.context(format!("cannot use the store {}", self.path.display()))
    }

    fn is_damage(&self, error: &Error) -> bool {
        use ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, Unknown};
        // A file opens only if it is ours, or empty.
        match (self.database.is_some(), sqlite_code(error)) {
            (true, Some(DatabaseCorrupt | NotADatabase)) => true,
            // A changed byte in a name or an index shows as one of these, but so would a bug.
            (true, Some(ConstraintViolation | Unknown) | None) => {
                error.is::<rusqlite::Error>() && !self.is_sound()
            }
            (false, Some(DatabaseCorrupt | NotADatabase | Unknown)) => is_ours(&self.path),
            _ => false,
        }
    }

    fn is_sound(&self) -> bool {
        let Some(database) = &self.database else { return true };
        let check = || {
            let pragma = "PRAGMA main.integrity_check(1)";
            let verdict: String = database.connection.query_row(pragma, [], |row| row.get(0))?;
            Ok(verdict == "ok" && schema::is_whole(&database.connection, database.version)?)
        };
        // A check that a lock or a failing disk stopped has shown nothing.
        check().unwrap_or_else(|error: Error| {
            use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
            !matches!(sqlite_code(&error), Some(DatabaseCorrupt | NotADatabase | Unknown) | None)
        })
    }

    /// Moves the damaged `file` away, unless another process has already done so.
    fn set_aside(&mut self, file: Option<FileId>) -> Result<()> {
        (self.database, self.damaged, self.has_shown_damage) = (None, None, false);
        // SQLite keeps the log beside the target of a link.
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let turn = os::create_private(&self.sibling("-mend")?)?;
        turn.lock()?;
        if file.is_some() && FileId::of(&path) == file {
            let aside = self.sibling(SET_ASIDE)?;
            remove_database(&aside)?;
            if_present(fs::rename(sibling(&path, "-wal"), sibling(&aside, "-wal")))?;
            if_present(fs::remove_file(sibling(&path, "-shm")))?;
            fs::rename(&path, &aside)?;
            self.notice = Some(format!(
                "the store was damaged, so a new one is started; the old file is {}",
                aside.display()
            ));
        }
        Ok(())
    }

    /// The store that was set aside, whose sound originals can still be retrieved.
    pub(super) fn damaged_store(&mut self) -> Option<&mut Self> {
        let path = self.sibling(SET_ASIDE).ok().filter(|path| path.exists())?;
        Some(self.damaged.get_or_insert_with(|| Box::new(Self::at(path))))
    }

    /// Deletes the store that was set aside, and says whether there was one.
    pub(super) fn remove_damaged_store(&mut self) -> Result<bool> {
        let Some(path) = self.damaged_store().map(|store| store.path.clone()) else {
            return Ok(false);
        };
        self.damaged = None;
        remove_database(&path).with_context(|| format!("cannot delete {}", path.display()))?;
        Ok(true)
    }
}

/// Records beside the file that it is ours, which a damaged header could no longer show.
pub fn claim(path: &Path) {
    let _ = os::create_private(&sibling(path, "-lock")).and_then(|mut lock| {
        lock.set_len(0)?;
        lock.write_all(claim_on(path).unwrap_or_default().as_bytes())
    });
}

fn claim_on(path: &Path) -> Option<String> {
    Some(format!("headroom store {}\n", FileId::of(path)?))
}

/// Whether a file that SQLite cannot open was our store. Any doubt leaves it untouched.
pub fn is_ours(path: &Path) -> bool {
    let claim = fs::read_to_string(sibling(path, "-lock")).ok();
    // A copy has no claim.
    let mut header = [0; APPLICATION_ID_AT + size_of::<i32>()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut header));
    claim.is_some() && claim == claim_on(path)
        || read.is_ok() && header.ends_with(&schema::APPLICATION_ID.to_be_bytes())
}

pub fn remove_database(path: &Path) -> io::Result<()> {
    ["-wal", "-shm", "-lock", room::SPARE, ""]
        .into_iter()
        .try_for_each(|suffix| if_present(fs::remove_file(sibling(path, suffix))))
}

/// The outcome of moving or deleting a file that need not exist.
pub fn if_present(done: io::Result<()>) -> io::Result<()> {
    done.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
