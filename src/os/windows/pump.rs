//! A read that can time out. Windows cannot wait on a pipe, so a thread does the reading.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::os::LINGER;

const CHUNK: usize = 64 * 1024;
/// What is still read after [`Pump::wind_down`]: more than a pipe and the thread can hold.
const DRAIN_LIMIT: usize = 4 << 20;
/// How often a caller that waits for input looks up, for Ctrl-C or a child's exit.
pub const TICK: Duration = Duration::from_millis(20);

pub struct Pump {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    /// Once it winds down: the time that may still be spent waiting, and the bytes that may come.
    last: Option<(Duration, usize)>,
}

impl Pump {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(4);
        thread::spawn(move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                let chunk = source.read(&mut buffer).map(|length| buffer[..length].to_vec());
                let has_more = chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
                if sender.send(chunk).is_err() || !has_more {
                    break;
                }
            }
        });
        Self { chunks, chunk: Cursor::default(), last: None }
    }

    /// Makes the input end soon, though what has been written so far is still read.
    pub fn wind_down(&mut self) {
        self.last.get_or_insert((LINGER, DRAIN_LIMIT));
    }

    /// Like `read`, but gives `None` if nothing arrives within a [`TICK`].
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        let length = self.chunk.read(buffer)?;
        if length > 0 || self.last.is_some_and(|(time, bytes)| time.is_zero() || bytes == 0) {
            return Ok(Some(length));
        }
        let start = Instant::now();
        let chunk = match self.chunks.recv_timeout(TICK) {
            Ok(chunk) => Some(chunk?),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Vec::new()),
        };
        if let Some((time, bytes)) = &mut self.last {
            *time = time.saturating_sub(start.elapsed());
            *bytes = bytes.saturating_sub(chunk.as_ref().map_or(0, Vec::len));
        }
        let Some(chunk) = chunk else { return Ok(None) };
        self.chunk = Cursor::new(chunk);
        self.chunk.read(buffer).map(Some)
    }
}
