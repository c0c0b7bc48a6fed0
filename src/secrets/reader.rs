//! Masks what is read, line by line as it arrives.

use std::io::{self, Cursor, Read};

use super::{Masker, Redaction};

const BUFFER: usize = 1 << 16;

pub struct Masked<R> {
    input: R,
    masker: Masker,
    buffer: Vec<u8>,
    ready: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl<R: Read> Masked<R> {
    pub fn new(input: R, redaction: &Redaction) -> Self {
        Self {
            input,
            masker: Masker::new(redaction),
            buffer: vec![0; BUFFER],
            ready: Cursor::default(),
            has_ended: false,
        }
    }
}

impl<R: Read> Read for Masked<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.ready.read(out)?;
            if length > 0 || out.is_empty() || self.has_ended {
                return Ok(length);
            }
            let arrived = self.input.read(&mut self.buffer)?;
            self.has_ended = arrived == 0;
            self.ready = Cursor::new(self.masker.feed(&self.buffer[..arrived]));
        }
    }
}
