//! Files: their privacy, their owner and their identity.
//!
//! A new file takes its folder's permissions. Our own folders are in the user's profile, which
//! other users cannot read, so there is no mode or owner to set.

use std::fs::{self, File, Metadata};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::{env, fmt, io};

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, GetFileInformationByHandle,
};

use super::checked;

/// The endings of the files that can be started without naming an interpreter, in the order in
/// which `cmd` tries them.
const PROGRAM_ENDINGS: [&str; 4] = ["com", "exe", "bat", "cmd"];

/// Tells a file from another that has since taken its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileId {
    volume: u32,
    /// NTFS does not give it to a later file. A time of creation would not do: a new file inherits
    /// that from one which has just had its name.
    index: u64,
}

impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        let file = File::options().access_mode(0).open(path).ok()?;
        let mut facts = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and the call fills in a structure of this type.
        checked(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut facts) }).ok()?;
        let index = u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow);
        Some(Self { volume: facts.dwVolumeSerialNumber, index })
    }
}

impl fmt::Display for FileId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.volume, self.index)
    }
}

/// Opens a file for writing, creating it and its folders if need be.
pub fn create_private(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), create_private_folder)?;
    // A shared lock needs the right to read.
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn make_private(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Makes the file hold this many bytes of the disk. No file is sparse unless it asks to be.
pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)
}

/// The file that runs when this path is given as a command: `npm` is `npm.cmd`.
pub fn program_at(path: PathBuf) -> Option<PathBuf> {
    let ending = path.extension().unwrap_or_default();
    if PROGRAM_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
        return path.is_file().then_some(path);
    }
    PROGRAM_ENDINGS.iter().map(|ending| path.with_added_extension(ending)).find(|it| it.is_file())
}

/// Makes `program` run under a second name. A symbolic link would need an administrator.
pub fn link_program(program: &Path, name: &Path) -> io::Result<()> {
    let name = name.with_extension(env::consts::EXE_EXTENSION);
    fs::hard_link(program, &name).or_else(|_| fs::copy(program, &name).map(drop))
}

pub fn copy_owner(_model: &Metadata, _file: &File) -> io::Result<()> {
    Ok(())
}

/// Windows has no limit on a file's size that ends the process.
pub fn survive_size_limit() {}
