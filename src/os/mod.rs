//! Every call that only Unix has.

mod child;
mod signals;
mod streams;

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub use child::{Child, Ending, Event, become_command};
pub use streams::{Interrupt, Interruptible, Stdout};

/// Opens a file for writing, creating it and its folders for their owner alone if need be.
pub fn create_private(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    File::options().write(true).create(true).truncate(false).mode(0o600).open(path)
}
