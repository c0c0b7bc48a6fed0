//! Counts the tokens of a stream while it is written.

use std::io::{self, Write};

use super::{EXACT_LIMIT, count, estimate};

/// How much is gathered between samples once the count is no longer exact.
const BLOCK: usize = 1 << 20;

/// A writer that counts what passes through it, in bounded memory.
pub struct Meter<W> {
    inner: W,
    held: Vec<u8>,
    /// The tokens in what is no longer held, once the stream has passed the exact limit.
    sampled: Option<usize>,
}

impl<W: Write> Meter<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, held: Vec::new(), sampled: None }
    }

    pub fn is_estimated(&self) -> bool {
        self.sampled.is_some()
    }

    pub fn tokens(&self) -> usize {
        let text = encoding_rs::UTF_8.decode(&self.held).0;
        self.sampled.map_or_else(|| count(&text), |sampled| sampled + estimate(&text))
    }
}

impl<W: Write> Write for Meter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(&bytes[..bytes.len().min(BLOCK)])?;
        self.held.extend_from_slice(&bytes[..written]);
        if self.held.len() > if self.is_estimated() { BLOCK } else { EXACT_LIMIT } {
            self.sampled.get_or_insert(0);
            self.sampled = Some(self.tokens());
            self.held.clear();
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
