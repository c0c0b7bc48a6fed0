//! Decides, from an input's first megabytes, whether to hold it, mine it or pass it on.

use std::io::{self, Cursor, Read, Write};

use super::{Report, guard, long_log, whole};
use crate::secrets::Masked;
use crate::{Format, Options, Store, marker, sniff, text, tokens};

/// Formats that are parsed whole are held up to this many bytes.
pub const PARSE_LIMIT: usize = 256_000_000;
/// Room for most tool output, so that it takes one read.
const FIRST_READ: usize = 1 << 16;

/// What becomes of an input, once enough of it has been read to tell.
enum Plan {
    /// No output means the input as it came.
    Print(Option<Vec<u8>>, Report),
    /// Digest it as it streams.
    Mine,
    Pass(Format),
}

/// Reads `input` to its end and writes the shorter form. `warn` is told at once of a limit that
/// the input passes.
pub fn filter(
    input: &mut dyn Read,
    options: &Options,
    store: Option<&mut Store>,
    out: &mut dyn Write,
    warn: &mut dyn FnMut(&str),
) -> io::Result<Report> {
    if options.redaction.is_everywhere {
        let masked = &mut Masked::new(input, &options.redaction);
        return filter_as_read(masked, options, store, out, warn);
    }
    filter_as_read(input, options, store, out, warn)
}

/// The same for input that has been masked, if it is to be.
pub fn filter_as_read(
    input: &mut dyn Read,
    options: &Options,
    mut store: Option<&mut Store>,
    out: &mut dyn Write,
    warn: &mut dyn FnMut(&str),
) -> io::Result<Report> {
    if options.is_left_alone {
        return pass(input, Format::Text, out);
    }
    let mut held = Vec::with_capacity(FIRST_READ);
    let plan = guard(|| plan(input, &mut held, options, store.as_deref_mut(), warn));
    match (plan, store) {
        (Ok(Err(error)), _) => Err(error),
        (Ok(Ok(Plan::Print(output, report))), _) => {
            out.write_all(&output.unwrap_or(held)).map(|()| report)
        }
        (Ok(Ok(Plan::Mine)), Some(store)) => {
            long_log::digest(&mut Cursor::new(held).chain(input), options, store, out)
        }
        (Ok(Ok(plan)), _) => {
            let format = if let Plan::Pass(format) = plan { format } else { Format::Log };
            Ok(pass(&mut Cursor::new(held).chain(input), format, out)?.over_budget(options))
        }
        (Err(error), _) => {
            let warnings = vec![format!("{error}; the input passes unchanged")];
            Ok(Report { warnings, ..pass(&mut Cursor::new(held).chain(input), Format::Text, out)? })
        }
    }
}

/// Reads into `held` as much of the input as is needed. Nothing is printed here, so that all of
/// the input can still be printed if this fails.
fn plan(
    input: &mut dyn Read,
    held: &mut Vec<u8>,
    options: &Options,
    store: Option<&mut Store>,
    warn: &mut dyn FnMut(&str),
) -> io::Result<Plan> {
    if read_past(input, tokens::EXACT_LIMIT, held)? {
        let format = likeliest(held, options);
        let is_asked = options.budget.is_some() || options.focus.query.is_some();
        // Mining by lines is the one way to keep to a budget in bounded memory.
        let may_mine = store.is_some() && !options.lossless && format != Format::Binary;
        let mines = may_mine && (matches!(format, Format::Log | Format::Build) || is_asked);
        let streaming = if mines { Plan::Mine } else { Plan::Pass(format) };
        if matches!(format, Format::Binary | Format::Text | Format::Log) {
            return Ok(streaming);
        }
        if read_past(input, PARSE_LIMIT, held)? {
            let path = if mines { "is read by lines" } else { "passes unchanged" };
            let (name, limit) = (format.name(), PARSE_LIMIT / 1_000_000);
            warn(&format!("{name} is parsed only up to {limit} MB; this input {path}"));
            return Ok(streaming);
        }
    }
    let (output, report) = whole::shorten(held, options, store);
    Ok(Plan::Print(output, report))
}

/// Reads on until more than `limit` bytes are held, and says whether there were so many.
fn read_past(input: &mut dyn Read, limit: usize, held: &mut Vec<u8>) -> io::Result<bool> {
    input.take((limit + 1 - held.len()) as u64).read_to_end(held)?;
    Ok(held.len() > limit)
}

/// The likeliest format of an input that starts with these bytes.
fn likeliest(head: &[u8], options: &Options) -> Format {
    let text = text::decode(head).text;
    match marker::is_ours(&text) {
        true => Format::Text,
        false => options.format.unwrap_or_else(|| sniff::likeliest(&text)),
    }
}

/// Copies `input` as it arrives.
pub fn pass(input: &mut dyn Read, format: Format, out: &mut dyn Write) -> io::Result<Report> {
    let mut meter = tokens::Meter::new(out);
    io::copy(&mut io::BufReader::with_capacity(1 << 16, input), &mut meter)?;
    Ok(Report::unchanged(format, meter.tokens(), meter.is_estimated()))
}
