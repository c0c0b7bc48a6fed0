//! What was sent to a model for each tool result, so that later turns send the same bytes.
//!
//! A memo that cannot be written, as when the store is locked, waits in a file of its own beside
//! the database until the next sweep.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::damage::if_present;
use super::hash::{checksum, hex};
use super::originals::{self, RENEWAL};
use super::{Call, Store, ledger, now};
use crate::os;

const WAITING: &str = "-memos";

/// What was sent for one tool result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sent {
    /// `None` if the result went unchanged.
    pub text: Option<String>,
    /// The name in the text's marker. Each lasts as long as the other.
    pub original: Option<String>,
    /// Whatever else the sender must know about it.
    pub note: String,
    /// For a file read whose other lines are all shown: those that are not, counted from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folded: Option<Vec<Range<usize>>>,
}

struct Memo {
    sent: Sent,
    used: i64,
}

impl Store {
    pub(super) fn remove_waiting_memos(&self) -> Result<()> {
        Ok(if_present(fs::remove_dir_all(self.sibling(WAITING)?))?)
    }

    /// What was sent under `key`, as far as the store can tell. It counts as a use.
    pub(crate) fn recall(&mut self, key: &[u8; 32]) -> Option<Sent> {
        if let Some(sent) = self.database.as_mut().and_then(|it| it.recalled.get(key)) {
            return sent;
        }
        self.refresh();
        let Ok(memo) = self.read(|connection| load(connection, &hex(key))) else {
            return self.waiting(key);
        };
        if let Some(Memo { sent, used }) = &memo
            && now().saturating_sub(*used) > RENEWAL
        {
            let _ = self.note(|connection| renew(connection, &hex(key), sent));
        }
        let sent = memo.map(|memo| memo.sent).or_else(|| self.waiting(key));
        self.database.iter_mut().for_each(|it| it.recalled.keep(key, sent.as_ref()));
        sent
    }

    /// Records what is sent under `key` and books its `call`, unless that was done before. Gives
    /// what to send, which is what the first writer sent.
    pub(crate) fn remember(&mut self, key: &[u8; 32], sent: Sent, call: Option<&Call>) -> Sent {
        self.database.iter_mut().for_each(|it| it.recalled.forget(key));
        if let Some(earlier) = self.waiting(key) {
            return earlier;
        }
        let remember = |connection: &Connection| {
            let earlier = load(connection, &hex(key))?;
            if earlier.is_none() {
                insert(connection, &hex(key), &sent)?;
                call.map_or(Ok(()), |call| ledger::book(connection, call))?;
            }
            Ok(earlier)
        };
        match self.mending(|store| store.write(remember)) {
            Ok(earlier) => {
                self.sweep_if_due();
                earlier.map_or(sent, |memo| memo.sent)
            }
            Err(_) => {
                let _ = self.leave_waiting(key, &sent);
                self.waiting(key).unwrap_or(sent)
            }
        }
    }

    fn waiting(&self, key: &[u8; 32]) -> Option<Sent> {
        serde_json::from_slice(&fs::read(self.sibling(WAITING).ok()?.join(hex(key))).ok()?).ok()
    }

    fn leave_waiting(&self, key: &[u8; 32], sent: &Sent) -> Result<()> {
        // Nothing is left beside a file that is not our store, as no sweep would collect it.
        anyhow::ensure!(self.database.is_some(), "there is no store");
        let folder = self.sibling(WAITING)?;
        os::create_private_folder(&folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(&serde_json::to_vec(sent)?)?;
        file.persist_noclobber(folder.join(hex(key)))?;
        Ok(())
    }

    /// Moves the memos that wait in files into the database.
    pub(super) fn collect_memos(&mut self) -> Result<()> {
        let Some(folder) = self.sibling(WAITING).ok().and_then(|path| path.read_dir().ok()) else {
            return Ok(());
        };
        let files: Vec<PathBuf> = folder.flatten().map(|file| file.path()).collect();
        if files.is_empty() {
            return Ok(());
        }
        self.at_once(|connection| {
            for file in &files {
                let key = file.file_name().unwrap_or_default().to_string_lossy();
                let sent = fs::read(file).ok().and_then(|json| serde_json::from_slice(&json).ok());
                if let (Some(sent), None) = (sent, load(connection, &key)?) {
                    insert(connection, &key, &sent)?;
                    renew(connection, &key, &sent)?;
                }
            }
            Ok(())
        })?;
        Ok(files.iter().try_for_each(|file| if_present(fs::remove_file(file)))?)
    }
}

/// The memo with this key, unless it is damaged.
fn load(connection: &Connection, key: &str) -> Result<Option<Memo>> {
    let select = "SELECT used, checksum, sent FROM memos WHERE key = ?";
    let memo = connection.prepare_cached(select)?.query_row([key], |row| {
        let json = row.get_ref(2)?.as_blob().unwrap_or_default();
        if row.get(1) != Ok(checksum(key.as_bytes(), json)) {
            return Ok(None);
        }
        let sent = serde_json::from_slice(json).ok();
        Ok(sent.map(|sent| Memo { sent, used: row.get(0).unwrap_or(0) }))
    });
    Ok(memo.optional()?.flatten())
}

fn insert(connection: &Connection, key: &str, sent: &Sent) -> Result<()> {
    let json = serde_json::to_vec(sent)?;
    let row = params![key, now(), sent.original, checksum(key.as_bytes(), &json), json];
    connection
        .prepare_cached("INSERT OR REPLACE INTO memos VALUES (?, ?, ?, ?, ?)")?
        .execute(row)?;
    Ok(())
}

fn renew(connection: &Connection, key: &str, sent: &Sent) -> Result<()> {
    connection.prepare_cached("UPDATE memos SET used = ? WHERE key = ?")?.execute((now(), key))?;
    sent.original.as_deref().map_or(Ok(()), |name| originals::renew(connection, name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Format;
    use crate::store::Entry;

    const KEY: [u8; 32] = [1; 32];
    const CALL: Call = Call {
        format: Format::Log,
        command: None,
        original: None,
        tokens_in: 9,
        tokens_out: 2,
        minify_saved: 0,
        estimated: false,
    };

    fn saying(text: &str) -> Sent {
        Sent { text: Some(text.to_owned()), ..Sent::default() }
    }

    /// Stores an original, with a memo under [`KEY`] that refers to it.
    fn with_original(store: &mut Store) -> Sent {
        let prepared = store.prepare(b"long").unwrap();
        let (sha, name) = (prepared.sha, &prepared.name);
        let (format, output) = (Format::Log, "short");
        let entry = Entry { sha, name, format, tokens_in: 9, tokens_out: 2, output, dropped: &[] };
        store.put(&prepared, &entry).unwrap();
        store.remember(&KEY, Sent { original: Some(name.clone()), ..saying(output) }, None)
    }

    fn run(store: &mut Store, sql: &str) {
        store.write(|connection| Ok(connection.execute_batch(sql)?)).unwrap();
    }

    fn let_days_pass(store: &mut Store, days: u32) {
        for table in ["originals", "memos"] {
            run(store, &format!("UPDATE {table} SET used = used - 86400 * {days}"));
        }
        store.collect_garbage().unwrap();
    }

    #[test]
    fn the_first_writer_wins_and_books_the_call_once() {
        let mut store = Store::in_memory();
        assert_eq!(store.remember(&KEY, saying("first"), Some(&CALL)), saying("first"));
        assert_eq!(store.remember(&KEY, saying("second"), Some(&CALL)), saying("first"));
        assert_eq!([[2; 32], KEY].map(|key| store.recall(&key)), [None, Some(saying("first"))]);
        assert_eq!(store.totals(None).unwrap().tokens_saved, 7);
    }

    #[test]
    fn a_memo_and_its_original_last_as_long_as_each_other() {
        let mut store = Store::in_memory();
        let sent = with_original(&mut store);
        for _ in 0..2 {
            let_days_pass(&mut store, 20);
            assert_eq!(store.recall(&KEY), Some(sent.clone()));
        }
        assert_eq!(store.list().unwrap().len(), 1);
        let_days_pass(&mut store, 31);
        assert_eq!((store.recall(&KEY), store.list().unwrap().len()), (None, 0));

        let name = with_original(&mut store).original.unwrap();
        store.forget(&name).unwrap();
        assert_eq!(store.recall(&KEY), None);
    }

    #[test]
    fn a_damaged_memo_is_replaced() {
        let mut store = Store::in_memory();
        store.remember(&KEY, saying("first"), None);
        run(&mut store, "UPDATE memos SET sent = CAST(replace(sent, 'first', 'worst') AS BLOB)");
        assert_eq!(store.recall(&KEY), None);
        assert_eq!(store.remember(&KEY, saying("again"), None), saying("again"));
    }

    #[test]
    fn under_another_writers_lock_memos_are_recalled_and_new_ones_kept() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Store::at(folder.path().join("store.db"));
        let mut store = open();
        store.remember(&KEY, saying("first"), None);
        let writer = Connection::open(store.path()).unwrap();
        writer.execute_batch("BEGIN IMMEDIATE").unwrap();
        store.is_locked = true;
        store.remember(&[2; 32], Sent::default(), None);
        let both = [Some(saying("first")), Some(Sent::default())];
        assert_eq!([KEY, [2; 32]].map(|key| open().recall(&key)), both);
        drop(writer);
        store.collect_garbage().unwrap();
        assert_eq!([KEY, [2; 32]].map(|key| open().recall(&key)), both);
        store.forget_all().unwrap();
        assert_eq!([KEY, [2; 32]].map(|key| open().recall(&key)), [None, None]);
    }
}
