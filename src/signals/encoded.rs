//! Text that is written for programs: base64 and checksums.

use std::fmt;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use infer::MatcherType;

use crate::text::Slice;

/// Base64 of fewer characters takes little more room than a note about it.
pub const SHORTEST_FILE: usize = 256;
/// Base64 that is not known to be a file may be a token or a key that the command was run for.
/// A 4096-bit RSA key, the longest of those in common use, takes about 3,200 characters.
const SHORTEST_UNKNOWN: usize = 4096;
/// The line lengths of Ruby's encoder, of PEM, of older tools and of MIME.
const WIDTHS: [usize; 4] = [60, 64, 72, 76];
/// Line ends as they stand in text, and in a JSON string.
const LINE_ENDS: [&str; 4] = ["\n", "\r\n", "\\n", "\\r\\n"];
/// This many characters hold the signature of any file.
const SIGNATURE: usize = 400;
/// A checksum has at least the 32 characters of MD5 in hexadecimal, or 28 of SHA-1 in base64.
const SHORTEST_CHECKSUM: usize = 28;

/// A stretch of base64 that nobody would read.
pub struct Blob {
    pub bytes: Range<usize>,
    /// The bytes that it decodes to.
    size: usize,
    media_type: Option<&'static str>,
}

impl fmt::Display for Blob {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "base64 of {}", size(self.size))?;
        self.media_type.map_or(Ok(()), |media_type| write!(out, ", {media_type}"))
    }
}

/// A number of bytes as people say it.
pub fn size(bytes: usize) -> String {
    match bytes {
        ..1000 => format!("{bytes} bytes"),
        1000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// Whether the byte is in the alphabet of base64, or in that for URLs.
fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

/// The end of the digits that start here, and of their padding.
fn run_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let end = start + bytes[start..].iter().take_while(|&&byte| is_digit(byte)).count();
    end + bytes[end..].iter().take(2).take_while(|&&byte| byte == b'=').count()
}

/// The next run of `least` digits or more. Of ordinary text, it looks at few bytes.
fn next_run(text: &str, mut start: usize, least: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    while let Some(other) = bytes.get(start..start + least)?.iter().rposition(|&it| !is_digit(it)) {
        start += other + 1;
    }
    // The letter of an escape is no digit.
    start += usize::from(text.span(..start).ends_with('\\'));
    Some(start..run_end(text, start))
}

/// The blobs in a text or in the content of a JSON string, in order.
pub fn blobs(text: &str) -> impl Iterator<Item = Blob> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let first = next_run(text, from, WIDTHS[0])?;
            let lines = std::iter::successors(Some(first.clone()), |line| {
                let is_full = line.len() == first.len() && WIDTHS.contains(&line.len());
                is_full.then(|| next_line(text, line))?
            });
            from = lines.clone().last()?.end;
            let digits = lines.flat_map(|line| text.span(line).bytes()).filter(|&it| it != b'=');
            let is_declared = text.span(..first.start).ends_with(";base64,");
            if let Some(blob) = Blob::of(first.start..from, digits, is_declared) {
                return Some(blob);
            }
        }
    })
}

/// The digits of the next line, if wrapped base64 goes on there.
fn next_line(text: &str, line: &Range<usize>) -> Option<Range<usize>> {
    let rest = text.span(line.end..);
    let rest = LINE_ENDS.iter().find_map(|end| rest.strip_prefix(end))?;
    let start = text.len() - rest.trim_start_matches([' ', '\t']).len();
    let next = start..run_end(text, start);
    let after = text.span(next.end..);
    let goes_on = !text.span(line.clone()).ends_with('=')
        && (1..=line.len()).contains(&next.len())
        && next.len().is_multiple_of(4)
        // Two dashes open a boundary in mail.
        && !text.span(start..).starts_with("--")
        && (after.is_empty() || after.starts_with(['\r', '\n', '\\', '"', '<']));
    goes_on.then_some(next)
}

impl Blob {
    fn of(
        bytes: Range<usize>,
        digits: impl Iterator<Item = u8> + Clone,
        is_declared: bool,
    ) -> Option<Self> {
        if bytes.len() < SHORTEST_FILE {
            return None;
        }
        let (count, media_type) = (digits.clone().count(), media_type(digits.clone()));
        // Base64 has about two letters in five of each case, where hexadecimal, a gene or a name
        // has far fewer of one.
        let has_many = |case: fn(&u8) -> bool| digits.clone().filter(case).count() * 5 > count;
        let is_bulk = is_declared
            || media_type.is_some()
            || count >= SHORTEST_UNKNOWN
                && has_many(u8::is_ascii_uppercase)
                && has_many(u8::is_ascii_lowercase)
                && digits.clone().any(|digit| digit.is_ascii_digit());
        is_bulk.then_some(Self { bytes, size: count * 3 / 4, media_type })
    }
}

/// What the signature of the decoded bytes says, if they are a file that nobody reads as text.
fn media_type(digits: impl Iterator<Item = u8>) -> Option<&'static str> {
    let standard = |digit| match digit {
        b'-' => b'+',
        b'_' => b'/',
        _ => digit,
    };
    let opening: Vec<u8> = digits.take(SIGNATURE).map(standard).collect();
    let decoded = STANDARD_NO_PAD.decode(&opening[..opening.len() / 4 * 4]).ok()?;
    let found = infer::get(&decoded)?;
    // Keys and certificates count as applications.
    let is_file = !matches!(found.matcher_type(), MatcherType::App | MatcherType::Text);
    is_file.then(|| found.mime_type())
}

/// The last checksum in a line that is known to give one. `sha512-` before it is part of it.
pub fn checksum(line: &str) -> Option<Range<usize>> {
    let first = next_run(line, 0, SHORTEST_CHECKSUM);
    let runs = std::iter::successors(first, |run| next_run(line, run.end, SHORTEST_CHECKSUM));
    // A path is made of the same characters, but follows a slash or a dot.
    runs.filter(|run| !line.span(..run.start).ends_with(['.', '%', '@'])).last()
}
