//! Files: their privacy, their owner and their identity.

use std::fmt;
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{
    DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown, symlink,
};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

/// Tells a file from another that has since taken its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileId {
    inode: u64,
    /// In nanoseconds, where the file system records it. A deleted file's inode is soon reused.
    born: u128,
}

impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        let born = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Some(Self { inode: file.ino(), born: born.unwrap_or_default().as_nanos() })
    }
}

impl fmt::Display for FileId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.inode, self.born)
    }
}

/// Opens a file for writing, creating it and its folders for their owner alone if need be.
pub fn create_private(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), create_private_folder)?;
    File::options().write(true).create(true).truncate(false).mode(0o600).open(path)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn make_private(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(0o600))
}

/// Makes the file hold this many bytes of the disk, or else leaves it as it was.
pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
    let before = file.metadata()?.len();
    rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, bytes).map_err(|error| {
        let _ = file.set_len(before);
        error.into()
    })
}

/// The file that runs when this path is given as a command.
pub fn program_at(path: PathBuf) -> Option<PathBuf> {
    path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0).then_some(path)
}

/// Makes `program` run under a second name.
pub fn link_program(program: &Path, name: &Path) -> io::Result<()> {
    symlink(program, name)
}

/// Gives `file` the owner and the group of `model`, if it has others.
pub fn copy_owner(model: &Metadata, file: &File) -> io::Result<()> {
    let own = file.metadata()?;
    let differing = |wanted, actual| (wanted != actual).then_some(wanted);
    match (differing(model.uid(), own.uid()), differing(model.gid(), own.gid())) {
        (None, None) => Ok(()),
        (user, group) => fchown(file, user, group),
    }
}

/// Makes a write past `ulimit -f` fail, where it would have killed the process. The signal is
/// caught and not ignored, as a child would inherit the ignoring.
pub fn survive_size_limit() {
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}
