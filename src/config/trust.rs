//! Which bytes of a project's settings the user has approved. A cloned repository could otherwise
//! hide lines from an agent.
//!
//! Each record is a small file in the user's state folder, wherever the store is.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::store::{hex, sha256};
use crate::{Store, os};

#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Given,
    /// The user knows of these bytes, and has not approved them.
    Withheld,
}

impl Trust {
    fn record_of(self, bytes: &[u8]) -> String {
        let word = if self == Self::Given { "trusted" } else { "untrusted" };
        format!("{word} {}\n", hex(&sha256(bytes)))
    }
}

fn record_path(file: &Path) -> Option<PathBuf> {
    let name = hex(&sha256(file.as_os_str().as_encoded_bytes()));
    Some(Store::default_path()?.with_file_name("trust").join(name))
}

/// What was last recorded for the file, if it had these bytes then.
pub fn recorded(file: &Path, bytes: &[u8]) -> Option<Trust> {
    let record = std::fs::read_to_string(record_path(file)?).ok()?;
    [Trust::Given, Trust::Withheld].into_iter().find(|trust| trust.record_of(bytes) == record)
}

pub fn record(file: &Path, bytes: &[u8], trust: Trust) -> Result<()> {
    let path = record_path(file).context("there is no home directory to record trust in")?;
    let write = || {
        let mut record = os::create_private(&path)?;
        record.set_len(0)?;
        record.write_all(trust.record_of(bytes).as_bytes())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
