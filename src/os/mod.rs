//! Every call that differs between systems. Unix and Windows each give the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

use std::io::{self, Read};
use std::time::Duration;

/// How long a descendant, such as the `tee` of a script, may write after the child has exited.
const LINGER: Duration = Duration::from_millis(250);

/// What happened while waiting for a child's output.
pub enum Event {
    /// This many bytes were read.
    Output(usize),
    Timeout,
    /// We were signalled, so we may soon be killed.
    Signalled,
    /// The child has exited, and all that it wrote has been read.
    End,
}

impl Read for Interruptible<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.read_within(buffer, None)?.unwrap_or(0))
    }
}
