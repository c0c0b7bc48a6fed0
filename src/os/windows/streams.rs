//! Reading that Ctrl-C can end, and writing with no buffer.

use std::fs::File;
use std::io::{self, Write};
use std::os::windows::io::AsHandle;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

use super::checked;
use super::pump::{Pump, TICK};

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Catches the first Ctrl-C or Ctrl-Break, so that the work in hand can still be finished.
pub struct Interrupt(());

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        extern "system" fn survive_first(_key: u32) -> i32 {
            i32::from(!HAS_COME.swap(true, Ordering::Relaxed))
        }
        // SAFETY: the handler is a function that only sets a flag.
        checked(unsafe { SetConsoleCtrlHandler(Some(survive_first), 1) }).map(Self)
    }

    /// For as long as a child shares the console. It gets the keys too, and decides what they mean.
    pub(super) fn catch_every() -> io::Result<Self> {
        extern "system" fn survive(_key: u32) -> i32 {
            HAS_COME.store(true, Ordering::Relaxed);
            1
        }
        // SAFETY: the handler is a function that only sets a flag.
        checked(unsafe { SetConsoleCtrlHandler(Some(survive), 1) }).map(Self)
    }

    pub fn wait(self) -> io::Result<()> {
        while !self.has_come() {
            thread::sleep(TICK);
        }
        Ok(())
    }

    pub fn has_come(&self) -> bool {
        HAS_COME.load(Ordering::Relaxed)
    }

    /// Ends the process as Ctrl-C would have, if one came.
    pub fn deliver(&self) {
        if self.has_come() {
            process::exit(STATUS_CONTROL_C_EXIT);
        }
    }
}

/// A file or pipe whose end comes early when Ctrl-C does.
pub struct Interruptible<'a> {
    pump: Pump,
    interrupt: &'a Interrupt,
}

impl<'a> Interruptible<'a> {
    pub fn new(file: File, interrupt: &'a Interrupt) -> Self {
        Self { pump: Pump::new(file), interrupt }
    }

    pub fn stdin(interrupt: &'a Interrupt) -> io::Result<Self> {
        Ok(Self::new(io::stdin().as_handle().try_clone_to_owned()?.into(), interrupt))
    }

    /// Like `read`, but gives `None` if nothing arrives in time.
    pub fn read_within(
        &mut self,
        buffer: &mut [u8],
        time: Option<Duration>,
    ) -> io::Result<Option<usize>> {
        let start = Instant::now();
        loop {
            if self.interrupt.has_come() {
                self.pump.wind_down();
            }
            let length = self.pump.read(buffer)?;
            if length.is_some() || time.is_some_and(|time| start.elapsed() >= time) {
                return Ok(length);
            }
        }
    }
}

/// Standard output with no buffer. It goes through the standard library, as a console takes UTF-16.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes)?;
        stdout.flush().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
