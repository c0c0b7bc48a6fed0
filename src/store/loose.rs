//! Text that was sent to a model and has no original, such as a lossless form. No marker leads to
//! it, so it is listed, shown and forgotten by a hash of its own.

use anyhow::Result;
use foldhash::HashMap;

use super::hash::{hex, sha256};
use super::originals::{LOCAL_TIME, NAME_LENGTH};
use super::{Sent, Store};
use crate::text::Slice;

pub struct LooseText {
    pub name: String,
    /// The local time of its last use.
    pub used: String,
    pub bytes: u64,
    /// The keys of the memos that hold it.
    pub(super) keys: Vec<String>,
}

impl Store {
    /// Every such text, the most recently used first.
    pub(crate) fn loose_texts(&mut self) -> Result<Vec<LooseText>> {
        // Memos that wait in files count too, unless the store is still locked.
        let _ = self.collect_memos();
        let select = format!(
            "SELECT key, {LOCAL_TIME}, sent FROM memos WHERE original IS NULL ORDER BY used DESC"
        );
        self.read(|connection| {
            let mut statement = connection.prepare(&select)?;
            let mut rows = statement.query([])?;
            let (mut texts, mut places) = (Vec::new(), HashMap::default());
            while let Some(row) = rows.next()? {
                let Some(text) = text_in(row.get_ref(2)?.as_bytes()?) else { continue };
                let name = hex(&sha256(text.as_bytes())).span(..NAME_LENGTH).to_owned();
                let at = *places.entry(name.clone()).or_insert(texts.len());
                if at == texts.len() {
                    let used = row.get::<_, Option<String>>(1)?.unwrap_or_default();
                    texts.push(LooseText {
                        name,
                        used,
                        bytes: text.len() as u64,
                        keys: Vec::new(),
                    });
                }
                texts[at].keys.push(row.get(0)?);
            }
            Ok(texts)
        })
    }

    pub(super) fn loose_text(&mut self, name: &str) -> Option<LooseText> {
        self.loose_texts().ok()?.into_iter().find(|text| text.name.eq_ignore_ascii_case(name))
    }

    /// The text with this whole name.
    pub(crate) fn read_loose_text(&mut self, name: &str) -> Option<String> {
        let key = self.loose_text(name)?.keys.pop()?;
        let select = "SELECT sent FROM memos WHERE key = ?";
        let memo: Result<Vec<u8>> =
            self.read(|connection| Ok(connection.query_row(select, [key], |row| row.get(0))?));
        text_in(&memo.ok()?)
    }
}

fn text_in(memo: &[u8]) -> Option<String> {
    serde_json::from_slice::<Sent>(memo).ok()?.text
}
