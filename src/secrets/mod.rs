//! Masks credentials. Rules say where a line has one, and each different one gets a number.
//!
//! A mask is a bare word, so JSON, YAML, XML and URLs still parse, and no line is added or removed.
//! It is no hash of the secret, as that would let a reader test guesses.

mod find;
mod reader;
mod value;

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use encoding_rs::{Decoder, Encoding, UTF_8};
use foldhash::HashMap;
use regex::bytes::Regex;

use find::Finder;
pub use find::may_show;
pub use reader::Masked;

/// How every mask starts.
pub const MASK: &str = "REDACTED_";
/// Stands for text that could not be searched.
const WITHHELD: &str = "[headroom withheld this text, as it could not mask its secrets]\n";
/// So many different secrets are told apart, in about 20 MB. All further ones get the next number.
const NUMBERED: usize = 1_000_000;
/// The bytes in its byte-order mark.
const UTF_16_MARK: usize = 2;
/// Past this many bytes, it pays to skip to the lines that may have a secret.
const LONG_INPUT: usize = 256 * 1024;

/// What the user has asked for.
#[derive(Clone, Debug, Default)]
pub struct Redaction {
    /// Whether all text is masked before anything else sees it. Otherwise only digests are.
    pub is_everywhere: bool,
    /// The user's own rules. A match is a secret, or its group named `secret` is.
    pub patterns: Vec<Regex>,
    /// Whether a broken settings file may hold more of them.
    pub lacks_patterns: bool,
}

impl Redaction {
    /// A text that is held in memory, as everything else is to see it.
    pub fn apply<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        if !self.is_everywhere {
            return Cow::Borrowed(text);
        }
        let mut masker = Masker::new(self);
        let mut masked = masker.feed(text);
        masked.extend(masker.feed(&[]));
        if masked == text { Cow::Borrowed(text) } else { Cow::Owned(masked) }
    }

    /// The masked text, if [`Self::apply`] changes it.
    pub fn masked(&self, text: &str) -> Option<String> {
        match self.apply(text.as_bytes()) {
            Cow::Owned(masked) => Some(String::from_utf8_lossy(&masked).into_owned()),
            Cow::Borrowed(_) => None,
        }
    }
}

/// Masks one input, which may arrive in pieces of any size.
pub struct Masker {
    finder: Finder,
    /// The number of each secret, by a hash of it.
    numbers: HashMap<u64, usize>,
    hasher: RandomState,
    /// The start of a line that has not ended.
    held: Vec<u8>,
    /// UTF-16 would hide its secrets from the rules, so it becomes UTF-8. Other bytes stay.
    decoder: Option<Decoder>,
    is_at_start: bool,
    bytes: usize,
    has_failed: bool,
    has_said_so: bool,
}

impl Masker {
    pub fn new(redaction: &Redaction) -> Self {
        Self {
            finder: Finder::new(redaction.patterns.clone()),
            numbers: HashMap::default(),
            hasher: RandomState::new(),
            held: Vec::new(),
            decoder: None,
            is_at_start: true,
            bytes: 0,
            has_failed: redaction.is_everywhere && redaction.lacks_patterns,
            has_said_so: false,
        }
    }

    /// Takes more bytes, and gives the lines that they end. No bytes mean that the input has ended.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        let start = self.append(bytes);
        let end = match memchr::memrchr(b'\n', &self.held[start..]) {
            _ if bytes.is_empty() => self.held.len(),
            Some(end) => start + end + 1,
            None => return Vec::new(),
        };
        let rest = self.held.split_off(end);
        let lines = std::mem::replace(&mut self.held, rest);
        if !self.has_failed {
            match catch_unwind(AssertUnwindSafe(|| self.mask(&lines))) {
                Ok(masked) => return masked,
                Err(_) => self.has_failed = true,
            }
        }
        // Here alone, failure costs content: nothing may be printed unmasked.
        if lines.is_empty() || std::mem::replace(&mut self.has_said_so, true) {
            return Vec::new();
        }
        WITHHELD.into()
    }

    /// Adds bytes to those that are held, and says where the new ones start.
    fn append(&mut self, bytes: &[u8]) -> usize {
        let mut start = self.held.len();
        self.held.extend_from_slice(bytes);
        if self.is_at_start && self.held.len() >= UTF_16_MARK {
            let marked = Encoding::for_bom(&self.held).map(|(encoding, _)| encoding);
            self.decoder = marked.filter(|&it| it != UTF_8).map(Encoding::new_decoder);
            (self.is_at_start, start) = (false, 0);
        }
        if let Some(decoder) = &mut self.decoder {
            let encoded = self.held.split_off(start);
            let room = decoder.max_utf8_buffer_length(encoded.len()).unwrap_or_default();
            let mut text = String::with_capacity(room);
            let _ = decoder.decode_to_string(&encoded, &mut text, bytes.is_empty());
            self.held.extend_from_slice(text.as_bytes());
        }
        start
    }

    fn mask(&mut self, lines: &[u8]) -> Vec<u8> {
        let mut out = Vec::with_capacity(lines.len());
        self.bytes += lines.len();
        let mut rest = lines;
        while !rest.is_empty() {
            let clear = if self.bytes > LONG_INPUT { self.finder.clear_start(rest) } else { 0 };
            out.extend_from_slice(&rest[..clear]);
            rest = &rest[clear..];
            let line;
            (line, rest) =
                rest.split_at(memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1));
            let mut copied = 0;
            for secret in self.finder.secrets(line.trim_ascii_end()) {
                let (before, value) = (&line[..secret.start], &line[secret.clone()]);
                // A number in JSON has to become a string.
                let is_number = value.iter().all(u8::is_ascii_digit);
                let quote =
                    if is_number && before.trim_ascii_end().ends_with(b"\":") { "\"" } else { "" };
                out.extend_from_slice(&before[copied..]);
                let _ = write!(out, "{quote}{MASK}{}{quote}", self.number(value));
                copied = secret.end;
            }
            out.extend_from_slice(&line[copied..]);
        }
        out
    }

    fn number(&mut self, secret: &[u8]) -> usize {
        let (hash, next) = (self.hasher.hash_one(secret), self.numbers.len() + 1);
        if next > NUMBERED {
            return self.numbers.get(&hash).copied().unwrap_or(next);
        }
        *self.numbers.entry(hash).or_insert(next)
    }
}

#[cfg(test)]
mod tests;
