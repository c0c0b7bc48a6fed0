//! Decides, from an input's first megabytes, whether to hold it, mine it or pass it on.

use std::io::{self, Read, Write};

use super::{Report, long_log, whole};
use crate::formats::Sample;
use crate::{Format, Options, Store, marker, tokens};

/// Formats that are parsed whole are held up to this many bytes.
pub const PARSE_LIMIT: usize = 256_000_000;
/// Room for most tool output, so that it takes one read.
const FIRST_READ: usize = 1 << 16;

/// Reads `input` to its end and writes the shorter form. `warn` is told at once of a limit that
/// the input passes.
pub fn filter(
    input: &mut dyn Read,
    options: &Options,
    store: Option<&mut Store>,
    out: &mut dyn Write,
    warn: &mut dyn FnMut(&str),
) -> io::Result<Report> {
    let mut held = Vec::with_capacity(FIRST_READ);
    if read_past(input, tokens::EXACT_LIMIT, &mut held)? {
        let format = sniff(&held, options);
        let is_asked = options.budget.is_some() || options.focus.query.is_some();
        let passes = format == Format::Binary || !is_asked && format == Format::Text;
        let streams = passes || format == Format::Log;
        let past_limit = !streams && read_past(input, PARSE_LIMIT, &mut held)?;
        if streams || past_limit {
            // Mining by lines is the one way to keep to a budget in bounded memory.
            let mines = !passes && !options.lossless && (format == Format::Log || is_asked);
            let store = store.filter(|_| mines);
            if past_limit {
                let path = if store.is_some() { "is read by lines" } else { "passes unchanged" };
                warn(&format!(
                    "{} is parsed only up to {} MB; this input {path}",
                    format.name(),
                    PARSE_LIMIT / 1_000_000
                ));
            }
            let mut input = io::Cursor::new(held).chain(input);
            return match store {
                Some(store) => long_log::digest(&mut input, options, store, out),
                None => pass(&mut input, format, out).map(|report| report.over_budget(options)),
            };
        }
    }
    let (output, report) = whole::shorten(&held, options, store);
    out.write_all(&output)?;
    Ok(report)
}

/// Reads on until more than `limit` bytes are held, and says whether there were so many.
fn read_past(input: &mut dyn Read, limit: usize, held: &mut Vec<u8>) -> io::Result<bool> {
    input.take((limit + 1 - held.len()) as u64).read_to_end(held)?;
    Ok(held.len() > limit)
}

/// The likeliest format of an input that starts with these bytes.
fn sniff(head: &[u8], options: &Options) -> Format {
    let text = encoding_rs::UTF_8.decode(head).0;
    if marker::is_ours(&text) {
        return Format::Text;
    }
    options
        .format
        .or_else(|| crate::sniff::candidates(&Sample::new(&text)).next())
        .unwrap_or(Format::Text)
}

/// Copies `input` as it arrives.
pub fn pass(input: &mut dyn Read, format: Format, out: &mut dyn Write) -> io::Result<Report> {
    let mut meter = tokens::Meter::new(out);
    io::copy(&mut io::BufReader::with_capacity(1 << 16, input), &mut meter)?;
    Ok(Report::unchanged(format, meter.tokens(), meter.is_estimated()))
}
