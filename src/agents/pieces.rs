//! Cuts a running command's output into pieces, so that a server or a prompt is not held back.

use std::io::{self, Cursor, Read};
use std::time::{Duration, Instant};

use crate::os::{Child, Event};
use crate::secrets::Masker;

/// How long a silence ends the first piece. It doubles with each piece, so that a server's
/// greeting shows soon, while a build with pauses of 20 seconds is cut four times at most.
const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Output that never pauses is shown after this many waits.
const WAITS_HELD: u32 = 15;
/// The wait after what looks like a prompt.
const PROMPT_WAIT: Duration = Duration::from_millis(400);
/// The longest that output is held after a signal. Agents follow SIGTERM with SIGKILL in 200 ms.
const SIGNAL_WAIT: Duration = Duration::from_millis(100);

/// Reads as one piece of the output, and after [`Self::start`] as the next.
pub struct Pieces {
    pub child: Child,
    /// Whether the piece may end before the child does.
    pub may_cut: bool,
    /// Whether the last piece has been read.
    pub finished: bool,
    cut: bool,
    wait: Duration,
    /// When the piece ends if nothing more arrives, and when it ends whatever arrives.
    quiet_at: Option<Instant>,
    due_at: Option<Instant>,
    signalled: bool,
    /// One for all pieces, as a piece may end inside a secret.
    masker: Option<Masker>,
    masked: Cursor<Vec<u8>>,
}

impl Pieces {
    pub fn new(child: Child, masker: Option<Masker>) -> Self {
        Self {
            child,
            may_cut: false,
            finished: false,
            cut: false,
            wait: FIRST_WAIT,
            quiet_at: None,
            due_at: None,
            signalled: false,
            masker,
            masked: Cursor::default(),
        }
    }

    pub fn start(&mut self, may_cut: bool) {
        if self.cut {
            self.wait = LONGEST_WAIT.min(self.wait * 2);
        }
        (self.may_cut, self.cut, self.signalled) = (may_cut, false, false);
        (self.quiet_at, self.due_at) = (None, None);
    }

    fn note(&mut self, output: &[u8]) {
        let now = Instant::now();
        let held = self.wait * WAITS_HELD;
        let due_at = *self.due_at.get_or_insert(now + held);
        let quiet_at = now + if is_prompt(output) { PROMPT_WAIT } else { self.wait };
        let mid_line = !output.ends_with(b"\n");
        // A piece that is due still waits once for the end of its line.
        let latest = if mid_line && !self.signalled { due_at + self.wait } else { due_at };
        self.quiet_at = Some(quiet_at.min(latest));
    }

    fn read_unmasked(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !(self.cut || self.finished || buffer.is_empty()) {
            let deadline = if self.may_cut { self.quiet_at } else { None };
            match self.child.read_by(buffer, deadline)? {
                Event::Output(length) => {
                    self.note(&buffer[..length]);
                    // A child that writes faster than we read never lets the wait time out.
                    self.cut = self.may_cut && self.quiet_at <= Some(Instant::now());
                    return Ok(length);
                }
                Event::Signalled => {
                    let soon = self.quiet_at.map(|at| at.min(Instant::now() + SIGNAL_WAIT));
                    (self.signalled, self.quiet_at, self.due_at) = (soon.is_some(), soon, soon);
                }
                Event::Timeout => self.cut = true,
                Event::End => self.finished = true,
            }
        }
        Ok(0)
    }
}

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.masked.read(buffer)?;
            if length > 0 || self.finished || buffer.is_empty() {
                return Ok(length);
            }
            let length = self.read_unmasked(buffer)?;
            match &mut self.masker {
                Some(masker) if length > 0 || self.finished => {
                    self.masked = Cursor::new(masker.feed(&buffer[..length]));
                }
                _ => return Ok(length),
            }
        }
    }
}

/// Whether the output stops in a line that asks for something. A progress bar redraws instead.
fn is_prompt(output: &[u8]) -> bool {
    let line = output.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    line.trim_ascii_end().last().is_some_and(|last| b":?>])$#".contains(last))
        && !line.contains(&b'\r')
}
