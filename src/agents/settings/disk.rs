//! Reads and replaces a settings file.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::os;

/// The file's text, or `None` if there is no file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?)),
    }
}

/// Replaces the file in one step, through any links and with its mode, or removes it.
pub fn save(path: &Path, text: Option<&str>) -> Result<()> {
    let target = followed(path);
    let old = fs::metadata(&target).ok();
    ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");
    if text.is_none() && target == path {
        return Ok(fs::remove_file(path)?);
    }
    let folder = target.parent().context("it is not a file")?;
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    // A link stays, so its target is emptied instead. This is both JSON and JavaScript.
    file.write_all(text.unwrap_or("{}\n").as_bytes())?;
    if let Some(old) = old {
        os::copy_owner(&old, file.as_file()).context("its owner cannot be kept")?;
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}

/// Where a chain of links ends, even if nothing is there yet. A loop has failed to be read by now.
fn followed(path: &Path) -> PathBuf {
    match (fs::read_link(path), path.parent()) {
        (Ok(next), Some(folder)) => followed(&folder.join(next)),
        _ => path.to_owned(),
    }
}
