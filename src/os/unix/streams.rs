//! Reading that a signal can end, and writing that waits for a slow reader.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// After a signal, what is already in the pipe is still read, up to the most that a pipe holds.
const DRAIN_LIMIT: usize = 1 << 20;

/// Catches the first SIGINT or SIGTERM, so that the work in hand can still be finished.
pub struct Interrupt {
    signal: Arc<AtomicUsize>,
    wake: PipeReader,
}

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        let (wake, alarm) = io::pipe()?;
        let (signal, seen) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
        for number in [SIGINT, SIGTERM] {
            if number == SIGINT {
                // A second Ctrl-C is not kept waiting. `timeout` sends SIGTERM twice in a row.
                flag::register_conditional_default(number, Arc::clone(&seen))?;
                flag::register(number, Arc::clone(&seen))?;
            }
            flag::register_usize(number, Arc::clone(&signal), number as usize)?;
            low_level::pipe::register(number, alarm.try_clone()?)?;
        }
        Ok(Self { signal, wake })
    }

    pub fn wait(mut self) -> io::Result<()> {
        self.wake.read_exact(&mut [0])
    }

    pub fn has_come(&self) -> bool {
        self.signal.load(Ordering::Relaxed) != 0
    }

    /// Ends the process by the signal that was caught, if one was, as its parent expects.
    pub fn deliver(&self) {
        if self.has_come() {
            let _ = low_level::emulate_default_handler(self.signal.load(Ordering::Relaxed) as i32);
        }
    }
}

/// A file or pipe whose end comes early when a signal does.
pub struct Interruptible<'a> {
    file: File,
    interrupt: &'a Interrupt,
    drained: usize,
}

impl<'a> Interruptible<'a> {
    pub fn new(file: File, interrupt: &'a Interrupt) -> Self {
        Self { file, interrupt, drained: 0 }
    }

    pub fn stdin(interrupt: &'a Interrupt) -> io::Result<Self> {
        Ok(Self::new(io::stdin().as_fd().try_clone_to_owned()?.into(), interrupt))
    }

    /// Like `read`, but gives `None` if nothing arrives in time.
    pub fn read_within(
        &mut self,
        buffer: &mut [u8],
        time: Option<Duration>,
    ) -> io::Result<Option<usize>> {
        let time = time.and_then(|time| Timespec::try_from(time).ok());
        loop {
            let mut watched = [
                PollFd::new(&self.file, PollFlags::IN),
                PollFd::new(&self.interrupt.wake, PollFlags::IN),
            ];
            if retry_on_intr(|| poll(&mut watched, time.as_ref()))? == 0 {
                return Ok(None);
            }
            if watched[0].revents().is_empty() || self.drained >= DRAIN_LIMIT {
                return Ok(Some(0));
            }
            match rustix::io::read(&self.file, &mut *buffer) {
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(error) => return Err(error.into()),
                Ok(length) => {
                    self.drained += if self.interrupt.has_come() { length } else { 0 };
                    return Ok(Some(length));
                }
            }
        }
    }
}

/// Standard output with no buffer. It waits when another process has made the pipe non-blocking.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stdout = rustix::stdio::stdout();
        loop {
            match retry_on_intr(|| rustix::io::write(stdout, bytes)) {
                Err(Errno::AGAIN) => {
                    retry_on_intr(|| poll(&mut [PollFd::new(&stdout, PollFlags::OUT)], None))?
                }
                written => return Ok(written?),
            };
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
