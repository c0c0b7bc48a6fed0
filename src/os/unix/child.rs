//! A child that gets our stdin and our signals, with its stdout and stderr in one pipe.

use std::ffi::{OsStr, OsString};
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpgrp, kill_process, waitid};
use signal_hook::consts::{
    SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGSTOP, SIGTERM, SIGUSR1, SIGUSR2,
};
use signal_hook::low_level::siginfo::{Cause, Origin};
use signal_hook::low_level::{emulate_default_handler, raise, signal_name};

use super::signals::Signals;
use crate::os::{Event, LINGER};

/// How long we may go on printing after a signal that no child is left to take.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// How the child ended.
#[derive(Clone, Copy)]
pub struct Ending(ExitStatus);

impl Ending {
    /// The status as a shell gives it: 128 more than the number of a fatal signal.
    pub fn code(self) -> i32 {
        self.0.code().or(self.0.signal().map(|signal| 128 + signal)).unwrap_or(1)
    }

    /// The fatal signal, if it is one that a shell would mention.
    pub fn signal(self) -> Option<&'static str> {
        self.0.signal().filter(|signal| ![SIGINT, SIGPIPE].contains(signal)).and_then(signal_name)
    }
}

enum State {
    Running,
    /// The child has exited; descendants may write until this time.
    Lingering(Instant),
    /// Only this many bytes are still to be read.
    Draining(usize),
}

pub struct Child {
    /// `None` once every writer has closed it.
    output: Option<PipeReader>,
    /// Gives a byte for each signal, and ends when the child does.
    news: PipeReader,
    status: mpsc::Receiver<io::Result<ExitStatus>>,
    state: State,
    linger: Duration,
}

impl Child {
    pub fn spawn(program: &OsStr, args: &[OsString]) -> io::Result<Self> {
        let ((output, writer), (news, announcer)) = (io::pipe()?, io::pipe()?);
        let mut command = Command::new(program);
        command.args(args).stdout(writer.try_clone()?).stderr(writer);
        let (child, mut signals) = spawn_watched(command)?;
        let (sender, status) = mpsc::channel();
        thread::spawn(move || {
            let _ = sender.send(supervise(child, &mut signals, announcer));
            while let Ok(mut caught) = signals.wait() {
                if let Some(origin) = caught.find(|origin| origin.signal != SIGCHLD) {
                    thread::sleep(LAST_WORDS);
                    let _ = emulate_default_handler(origin.signal);
                }
            }
        });
        Ok(Self { output: Some(output), news, status, state: State::Running, linger: LINGER })
    }

    /// Reads some output, waiting for it until `deadline` while the child runs.
    pub fn read_by(&mut self, buffer: &mut [u8], deadline: Option<Instant>) -> io::Result<Event> {
        loop {
            match (&self.state, &mut self.output) {
                (State::Running, output) => {
                    let pipes: Vec<_> = [&self.news].into_iter().chain(output.as_ref()).collect();
                    match first_readable(&pipes, deadline)? {
                        None => return Ok(Event::Timeout),
                        Some(0) if self.news.read(&mut [0; 64])? > 0 => {
                            self.linger = Duration::ZERO;
                            return Ok(Event::Signalled);
                        }
                        Some(0) => {
                            self.state = State::Lingering(Instant::now() + self.linger);
                            continue;
                        }
                        Some(_) => {}
                    }
                }
                (_, None) | (State::Draining(0), _) => return Ok(Event::End),
                (&State::Lingering(until), Some(output)) => {
                    if Instant::now() >= until || first_readable(&[output], Some(until))?.is_none()
                    {
                        self.state = State::Draining(ioctl_fionread(output)? as usize);
                        continue;
                    }
                }
                (State::Draining(_), _) => {}
            }
            match self.output.as_mut().map_or(Ok(0), |output| output.read(buffer))? {
                0 => self.output = None,
                length => {
                    if let State::Draining(left) = &mut self.state {
                        *left = left.saturating_sub(length);
                    }
                    return Ok(Event::Output(length));
                }
            }
        }
    }

    /// Stops reading and waits for the child. If it still writes, it gets SIGPIPE.
    pub fn wait(self) -> io::Result<Ending> {
        if let (State::Draining(_), Some(output)) = (self.state, self.output) {
            // A daemon that the child left behind would die of SIGPIPE if its pipe had no reader.
            let mut sink = Command::new("cat");
            let _ = sink.stdin(output).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        }
        self.status.recv().map_err(io::Error::other)?.map(Ending)
    }
}

/// The command that starts the program of this name or path.
pub fn command(program: &OsStr) -> Command {
    Command::new(program)
}

/// Replaces this process with the command. It returns only if that fails.
pub fn become_command(program: &OsStr, args: &[OsString]) -> io::Error {
    Command::new(program).args(args).exec()
}

/// Runs a command on our own terminal, and passes our signals on to it.
pub fn run_attached(command: Command) -> io::Result<Ending> {
    let (child, mut signals) = spawn_watched(command)?;
    let pid = Pid::from_child(&child);
    // A full-screen program takes Ctrl-Z as a key and stops only itself. The shell waits for us.
    thread::spawn(move || {
        let changed = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        while let Ok(Some(status)) = retry_on_intr(|| waitid(WaitId::Pid(pid), changed))
            && status.stopped()
        {
            let _ = waitid(WaitId::Pid(pid), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG);
            let _ = raise(SIGSTOP);
            let _ = kill_process(pid, Signal::CONT);
        }
    });
    supervise(child, &mut signals, io::sink()).map(Ending)
}

/// Starts the command, and catches the signals that are to be passed on to it.
fn spawn_watched(mut command: Command) -> io::Result<(process::Child, Signals)> {
    let signals = Signals::new()?;
    // If SIGCHLD were ignored, as our parent may have left it, the status would be lost.
    signals.catch(&[SIGCHLD, SIGTERM])?;
    #[cfg(target_os = "linux")]
    die_with_us(&mut command);
    let child = command.spawn()?;
    // Caught only now, so that the child ignores those that `nohup` or `&` had us ignore.
    signals.catch(&[SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2])?;
    signals.wake_on_exit(Pid::from_child(&child))?;
    Ok((child, signals))
}

/// Whether a key such as Ctrl-C sent the signal, so that the whole process group has it already.
fn is_typed(origin: &Origin) -> bool {
    let is_in_foreground = || {
        let terminal = std::fs::File::open("/dev/tty");
        terminal.is_ok_and(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(getpgrp()))
    };
    // Only Linux says that the kernel sent a signal.
    [SIGINT, SIGQUIT].contains(&origin.signal)
        && if cfg!(target_os = "linux") {
            origin.cause == Cause::Kernel
        } else {
            is_in_foreground()
        }
}

/// Passes signals on until the child exits. One thread does both, so a reused id is never hit.
fn supervise(
    mut child: process::Child,
    signals: &mut Signals,
    mut announcer: impl Write,
) -> io::Result<ExitStatus> {
    loop {
        for origin in signals.wait()?.filter(|origin| origin.signal != SIGCHLD) {
            if let Some(signal) = Signal::from_named_raw(origin.signal)
                && !is_typed(&origin)
            {
                let _ = kill_process(Pid::from_child(&child), signal);
            }
            let _ = announcer.write(&[0]);
        }
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
    }
}

/// SIGKILL cannot be caught and passed on, so the kernel is asked to do it.
#[cfg(target_os = "linux")]
fn die_with_us(command: &mut Command) {
    let parent = rustix::process::getpid();
    let arrange = move || {
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        match rustix::process::getppid() {
            Some(now) if now == parent => Ok(()),
            _ => Err(rustix::io::Errno::SRCH.into()),
        }
    };
    // SAFETY: between fork and exec the closure makes two system calls, and allocates nothing.
    unsafe { command.pre_exec(arrange) };
}

/// The first of these pipes that has bytes or has ended, or `None` at the deadline.
fn first_readable(pipes: &[&PipeReader], deadline: Option<Instant>) -> io::Result<Option<usize>> {
    let mut watched: Vec<_> = pipes.iter().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    retry_on_intr(|| {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        poll(&mut watched, left.and_then(|left| Timespec::try_from(left).ok()).as_ref())
    })?;
    Ok(watched.iter().position(|pipe| !pipe.revents().is_empty()))
}
