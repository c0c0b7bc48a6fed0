//! Waits for signals and for a child's exit, whatever sandbox or signal mask we were started in.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::thread;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::pipe;
use signal_hook::low_level::siginfo::Origin;

pub struct Signals {
    caught: SignalsInfo<WithOrigin>,
    /// `caught` would wake us through a socket, and a sandbox with no network may forbid `send`.
    wake: PipeReader,
    alarm: PipeWriter,
}

impl Signals {
    pub fn new() -> io::Result<Self> {
        let (wake, alarm) = io::pipe()?;
        Ok(Self { caught: SignalsInfo::new([0; 0])?, wake, alarm })
    }

    pub fn catch(&self, signals: &[i32]) -> io::Result<()> {
        for &signal in signals {
            // Handlers run in this order, so a signal is recorded before it wakes us.
            self.caught.add_signal(signal)?;
            pipe::register(signal, self.alarm.try_clone()?)?;
        }
        Ok(())
    }

    /// Ends a wait when this child exits, even if SIGCHLD is blocked. The child is not reaped.
    pub fn wake_on_exit(&self, child: Pid) -> io::Result<()> {
        let mut alarm = self.alarm.try_clone()?;
        thread::spawn(move || {
            let exited = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ = retry_on_intr(|| waitid(WaitId::Pid(child), exited));
            alarm.write(&[0])
        });
        Ok(())
    }

    /// Waits until something happens, and gives the signals that came, if any did.
    pub fn wait(&mut self) -> io::Result<impl Iterator<Item = Origin>> {
        self.wake.read_exact(&mut [0])?;
        Ok(self.caught.pending())
    }
}
