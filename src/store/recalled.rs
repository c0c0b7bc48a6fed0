//! The memos that the last request asked for. The next turn asks for them all again, and checking
//! once that the database has not changed is much faster than reading each.

use foldhash::HashMap;

use super::{Sent, Store, now};

/// They are read anew this often, in seconds, as reading a memo is what keeps it from expiring.
const LIFE: i64 = 3600;

type Memos = HashMap<[u8; 32], Option<Sent>>;

#[derive(Debug, Default)]
pub struct Recalled {
    /// SQLite's count of other connections' writes, and the time. Nothing is kept without it.
    version: Option<[i64; 2]>,
    last_request: Memos,
    this_request: Memos,
}

impl Recalled {
    /// The answer that was last given for this key, which may be that it has no memo.
    pub fn get(&mut self, key: &[u8; 32]) -> Option<Option<Sent>> {
        self.this_request.extend(self.last_request.remove_entry(key));
        self.this_request.get(key).cloned()
    }

    pub fn keep(&mut self, key: &[u8; 32], sent: Option<&Sent>) {
        if self.version.is_some() {
            self.this_request.insert(*key, sent.cloned());
        }
    }

    pub fn forget(&mut self, key: &[u8; 32]) {
        self.last_request.remove(key);
        self.this_request.remove(key);
    }
}

impl Store {
    /// Lets the memos of one request be recalled from memory, unless another process has written.
    pub(crate) fn begin_request(&mut self) {
        self.refresh();
        let Some(database) = &mut self.database else { return };
        let writes = database.connection.pragma_query_value(None, "data_version", |row| row.get(0));
        let version = writes.ok().map(|writes| [writes, now() / LIFE]);
        let last = std::mem::take(&mut database.recalled);
        let last_request =
            if last.version == version { last.this_request } else { Memos::default() };
        database.recalled = Recalled { version, last_request, ..Recalled::default() };
    }
}
