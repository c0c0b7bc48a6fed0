//! A child that shares our stdin and our console, with its stdout and stderr in one pipe.

use std::ffi::{OsStr, OsString};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus};
use std::time::Instant;
use std::{env, io, ptr, thread};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};

use super::pump::{Pump, TICK};
use super::{Interrupt, checked, program_at};
use crate::os::Event;

/// How the child ended.
#[derive(Clone, Copy)]
pub struct Ending(ExitStatus);

impl Ending {
    pub fn code(self) -> i32 {
        self.0.code().unwrap_or(1)
    }

    /// Windows has no signals. A crash shows in the status.
    pub fn signal(self) -> Option<&'static str> {
        None
    }
}

pub struct Child {
    process: Watched,
    output: Pump,
    /// `None` once the caller has been told of Ctrl-C.
    interrupt: Option<Interrupt>,
}

impl Child {
    pub fn spawn(program: &OsStr, args: &[OsString]) -> io::Result<Self> {
        let (output, writer) = io::pipe()?;
        let mut command = command(program);
        command.args(args).stdout(writer.try_clone()?).stderr(writer);
        let interrupt = Some(Interrupt::catch_every()?);
        Ok(Self { process: Watched::spawn(command)?, output: Pump::new(output), interrupt })
    }

    /// Reads some output, waiting for it until `deadline` while the child runs.
    pub fn read_by(&mut self, buffer: &mut [u8], deadline: Option<Instant>) -> io::Result<Event> {
        loop {
            if self.interrupt.take_if(|interrupt| interrupt.has_come()).is_some() {
                return Ok(Event::Signalled);
            }
            let has_exited = self.process.child.try_wait()?.is_some();
            if has_exited {
                self.output.wind_down();
            }
            match self.output.read(buffer)? {
                Some(0) if has_exited => return Ok(Event::End),
                // It has closed its output, and goes on.
                Some(0) => thread::sleep(TICK / 10),
                Some(length) => return Ok(Event::Output(length)),
                None => {}
            }
            if !has_exited && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Event::Timeout);
            }
        }
    }

    /// Stops reading and waits for the child. If it still writes, its pipe breaks.
    pub fn wait(self) -> io::Result<Ending> {
        drop(self.output);
        self.process.wait()
    }
}

/// The command that starts the program of this name or path. By itself, `Command` finds no batch
/// file, which is how npm installs a program.
pub fn command(program: &OsStr) -> Command {
    let found = if Path::new(program).components().count() > 1 {
        program_at(program.into())
    } else {
        let path = env::var_os("PATH").unwrap_or_default();
        // An empty entry would stand for the working directory, which may be a stranger's.
        let mut folders = env::split_paths(&path).filter(|folder| folder != Path::new(""));
        folders.find_map(|folder| program_at(folder.join(program)))
    };
    Command::new(found.unwrap_or_else(|| PathBuf::from(program)))
}

/// Runs the command and exits as it does. It returns only if that fails.
pub fn become_command(program: &OsStr, args: &[OsString]) -> io::Error {
    let mut command = command(program);
    command.args(args);
    match run_attached(command) {
        Ok(ending) => process::exit(ending.code()),
        Err(error) => error,
    }
}

/// Runs a command on our own console.
pub fn run_attached(command: Command) -> io::Result<Ending> {
    Interrupt::catch_every()?;
    Watched::spawn(command)?.wait()
}

/// A process that ends, with its descendants, if we are killed while it runs.
struct Watched {
    child: process::Child,
    /// Windows closes it when we end. `None` if a sandbox allows no job of our own.
    job: Option<OwnedHandle>,
}

impl Watched {
    fn spawn(mut command: Command) -> io::Result<Self> {
        let child = command.spawn()?;
        Ok(Self { job: job_for(&child).ok(), child })
    }

    fn wait(mut self) -> io::Result<Ending> {
        let status = self.child.wait()?;
        // A daemon that the child leaves behind lives on.
        if let Some(job) = &self.job {
            set_limits(job, JOB_OBJECT_LIMIT_BREAKAWAY_OK)?;
        }
        Ok(Ending(status))
    }
}

fn job_for(child: &process::Child) -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and the result is null or a handle that is ours alone.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(io::Error::other)?;
    set_limits(&job, JOB_OBJECT_LIMIT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
    // SAFETY: both handles are open.
    checked(unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) })?;
    Ok(job)
}

fn set_limits(job: &OwnedHandle, flags: u32) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    let (address, size) = (ptr::from_ref(&limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the handle is open, and this class of information has this structure and size.
    checked(unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            address,
            size,
        )
    })
}
