//! Turns bytes into text. A byte that is no part of a character becomes an escape such as `\xFC`,
//! so that what differs in the input differs in the text.

use std::borrow::Cow;
use std::fmt::Write;

use super::Slice;

/// What to tell a reader who may meet such escapes.
pub const NOT_UTF8: &str =
    r"the input is not UTF-8: a byte that is no character is written like \xFC";

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub is_utf16: bool,
    /// Whether some bytes were no characters, and have been replaced.
    pub is_malformed: bool,
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (mut text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let is_utf16 = encoding != encoding_rs::UTF_8;
    if is_malformed && !is_utf16 && !is_binary(&text) {
        text = escaped(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    }
    if ends_lines_with_cr(&text) {
        text = text.replace('\r', "\n").into();
    }
    Decoded { text, is_utf16, is_malformed }
}

/// UTF-8, with an escape for each byte that is not.
pub fn escaped(bytes: &[u8]) -> Cow<'_, str> {
    if let Some(text) =
        encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes)
    {
        return text;
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02X}"));
    }
    Cow::Owned(text)
}

/// Whether decoded bytes were not text. A stray bad byte or NUL, as a crash leaves in a log, is text.
pub fn is_binary(text: &str) -> bool {
    let head = text.span(..8192);
    let weight = |c: char| match c {
        '\0' => 10,
        '\t' | '\n' | '\r' | '\x07' | '\x08' | '\x0c' | '\x1b' => 0,
        _ => usize::from(c.is_control() || c == char::REPLACEMENT_CHARACTER),
    };
    head.chars().map(weight).sum::<usize>() * 4 > head.chars().count()
}

/// Whether the lines of a text that starts like this all end in a lone CR, as on old Macs.
pub fn ends_lines_with_cr(head: &str) -> bool {
    memchr::memchr(b'\n', head.as_bytes()).is_none() && head.trim_end().contains('\r')
}

/// Decodes a stream piece by piece, as [`decode`] does it at once, but for its line ends.
pub struct Decoder {
    decoder: encoding_rs::Decoder,
    /// The last bytes of the earlier pieces, with which a malformed sequence may have begun.
    recent: Vec<u8>,
    pub is_malformed: bool,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { decoder: encoding_rs::UTF_8.new_decoder(), recent: Vec::new(), is_malformed: false }
    }
}

impl Decoder {
    /// `encoding_rs` looks back no further than this for a malformed sequence and what follows it.
    const LOOKBACK: usize = 6;

    pub fn push(&mut self, mut bytes: &[u8], text: &mut String, is_last: bool) {
        // The decoder touches all of the spare room on each call, so it gets a buffer of its own.
        let mut piece = String::with_capacity(1 << 14);
        loop {
            let (result, read) =
                self.decoder.decode_to_string_without_replacement(bytes, &mut piece, is_last);
            *text += &piece;
            piece.clear();
            self.recent.extend(&bytes[read.saturating_sub(Self::LOOKBACK)..read]);
            self.recent.drain(..self.recent.len().saturating_sub(Self::LOOKBACK));
            bytes = &bytes[read..];
            match result {
                encoding_rs::DecoderResult::InputEmpty => return,
                encoding_rs::DecoderResult::OutputFull => {}
                encoding_rs::DecoderResult::Malformed(length, after) => {
                    let end = self.recent.len().saturating_sub(after.into());
                    let malformed = &self.recent[end.saturating_sub(length.into())..end];
                    malformed.iter().for_each(|byte| _ = write!(text, "\\x{byte:02X}"));
                    self.is_malformed = true;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_decoded_as_the_whole_is_however_it_is_cut() {
        let bytes =
            b"Herr M\xfcller, Frau M\xf6ller and Jos\xc3\xa9 paid \xe2\x82 in all \xf0\x9f\x98";
        let whole = decode(bytes).text;
        assert_eq!(
            whole,
            r"Herr M\xFCller, Frau M\xF6ller and José paid \xE2\x82 in all \xF0\x9F\x98"
        );
        for size in 1..8 {
            let (mut decoder, mut text) = (Decoder::default(), String::new());
            bytes.chunks(size).for_each(|piece| decoder.push(piece, &mut text, false));
            decoder.push(&[], &mut text, true);
            assert_eq!(text, whole, "in pieces of {size}");
        }
    }
}
