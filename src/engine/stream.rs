//! Decides, from an input's first megabytes, whether to hold it, mine it or pass it on.

use std::io::{self, Read, Write};

use super::{Report, whole};
use crate::{Options, Store};

/// Formats that are parsed whole are held up to this many bytes.
pub const PARSE_LIMIT: usize = 256_000_000;

/// Reads `input` to its end and writes the shorter form.
pub fn filter(
    input: &mut dyn Read,
    options: &Options,
    store: Option<&mut Store>,
    out: &mut dyn Write,
) -> io::Result<Report> {
    let mut held = Vec::new();
    input.read_to_end(&mut held)?;
    let (output, report) = whole::shorten(&held, options, store);
    out.write_all(&output)?;
    Ok(report)
}

/// Copies `input` as it arrives.
pub fn pass(
    input: &mut dyn Read,
    format: crate::Format,
    out: &mut dyn Write,
) -> io::Result<Report> {
    let mut meter = crate::tokens::Meter::new(out);
    io::copy(input, &mut meter)?;
    Ok(Report::unchanged(format, meter.tokens(), meter.is_estimated()))
}
