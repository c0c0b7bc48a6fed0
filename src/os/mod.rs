//! Every call that only Unix has.

mod child;
mod files;
mod signals;
mod streams;

pub use child::{Child, Ending, Event, become_command, run_attached};
pub use files::{
    FileId, allocate, copy_owner, create_private, create_private_folder, is_executable,
    make_private, survive_size_limit,
};
pub use std::os::unix::fs::symlink;
pub use streams::{Interrupt, Interruptible, Stdout};
