//! Linux, macOS and other Unix systems.

mod child;
mod files;
mod signals;
mod streams;

pub use child::{Child, Ending, become_command, command, run_attached};
pub use files::{
    FileId, allocate, copy_owner, create_private, create_private_folder, link_program,
    make_private, program_at, survive_size_limit,
};
pub use streams::{Interrupt, Interruptible, Stdout};

/// SQLite's name for its way of reading files without locks.
pub const UNLOCKED_VFS: &str = "unix-none";
