//! Windows.

mod child;
mod files;
mod pump;
mod streams;

pub use child::{Child, Ending, become_command, command, run_attached};
pub use files::{
    FileId, allocate, copy_owner, create_private, create_private_folder, link_program,
    make_private, program_at, survive_size_limit,
};
pub use streams::{Interrupt, Interruptible, Stdout};

/// SQLite's name for its way of reading files without locks.
pub const UNLOCKED_VFS: &str = "win32-none";

/// The outcome of a call that gives zero when it fails.
fn checked(result: i32) -> std::io::Result<()> {
    if result == 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) }
}
