//! Gives back an original, or the part of it that was asked for.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;

use crate::select::{self, Room};
use crate::store::Original;
use crate::tokens::Meter;
use crate::{Format, Options, Store, engine, formats, sniff};

/// The size of the answer to `--query`.
const QUERY_TOKENS: usize = 2000;

/// Which part of an original to give.
pub enum Part {
    Whole,
    /// Lines, counted from 1.
    Lines(RangeInclusive<usize>),
    /// The matches among some lines, numbered, with `context` lines on each side.
    Grep {
        pattern: Regex,
        context: usize,
        within: RangeInclusive<usize>,
    },
    Query(String),
    /// The value at a JSON Pointer.
    Path(String),
}

impl Part {
    /// The part that these options of `retrieve` ask for.
    pub fn new(
        lines: Option<&str>,
        grep: Option<&str>,
        context: usize,
        query: Option<&str>,
        path: Option<&str>,
    ) -> Result<Self> {
        let kinds = [lines.or(grep), query, path].iter().flatten().count();
        ensure!(kinds <= 1, "query and path each stand alone; only lines and grep combine");
        let lines = lines.map(line_range).transpose()?;
        Ok(match (grep, lines, query, path) {
            (Some(grep), lines, ..) => Self::Grep {
                pattern: crate::options::regex(grep)?,
                context,
                within: lines.unwrap_or(1..=usize::MAX),
            },
            (_, Some(lines), ..) => Self::Lines(lines),
            (_, _, Some(query), _) => Self::Query(query.to_owned()),
            (.., Some(path)) => Self::Path(path.to_owned()),
            _ => Self::Whole,
        })
    }

    /// What to say when the original has no such part.
    pub fn absence(&self) -> String {
        match self {
            Self::Whole => "the original is empty".to_owned(),
            Self::Lines(lines) => format!("the original ends before line {}", lines.start()),
            Self::Grep { pattern, .. } => format!("no line of the original matches {pattern}"),
            Self::Query(_) => "nothing in the original matches the query".to_owned(),
            Self::Path(path) => format!("the original has no value at {path}"),
        }
    }
}

/// Reads `A-B`, `A-`, `-B` or `A`, with any of the separators that people type.
fn line_range(text: &str) -> Result<RangeInclusive<usize>> {
    let (first, last) = ["-", "..", ":", ",", "–"]
        .iter()
        .find_map(|between| text.split_once(between))
        .unwrap_or((text, text));
    let number = |digits: &str, default| match digits.trim() {
        "" => Some(default),
        digits => digits.parse().ok(),
    };
    let range = number(first, 1)
        .zip(number(last, usize::MAX))
        .filter(|&(first, last)| 0 < first && first <= last);
    let (first, last) = range.with_context(|| {
        format!("{text:?} is not a range of lines: write 12-40, 12- or 12, counting from 1")
    })?;
    Ok(first..=last)
}

/// Writes the part, charges it to the ledger, and says whether there was anything to write.
pub fn retrieve(store: &mut Store, hash: &str, part: &Part, out: &mut dyn Write) -> Result<bool> {
    let original = store.find(hash)?;
    let mut out = Meter::new(out);
    let found = write_part(store, &original, part, &mut out)?;
    // A store that can only be read still gives its originals.
    let _ = store.record_retrieval(&original, out.tokens(), out.is_estimated());
    Ok(found)
}

fn write_part(
    store: &mut Store,
    original: &Original,
    part: &Part,
    out: &mut dyn Write,
) -> Result<bool> {
    let mut found = false;
    match part {
        Part::Whole => found = io::copy(&mut store.reader(original, 0)?.0, out)? > 0,
        Part::Lines(lines) => each_line(store, original, lines, |_, line| {
            found = true;
            out.write_all(line)
        })?,
        Part::Grep { pattern, context, within } => {
            let mut grep = Grep {
                context: *context,
                before: VecDeque::new(),
                last_match: None,
                last_shown: None,
            };
            each_line(store, original, within, |number, line| {
                let text = String::from_utf8_lossy(line);
                let text = text.trim_end_matches(['\r', '\n']);
                // A marker's reader saw the line without its colours, and may have copied from that.
                let is_match = pattern.is_match(text)
                    || text.contains('\x1b') && pattern.is_match(&crate::text::strip_ansi(text));
                grep.line(number, text, is_match, out)
            })?;
            found = grep.last_match.is_some();
        }
        Part::Query(question) => {
            let focus = Options::default().query(question).focus;
            let bytes = held(store, original, "--query")?;
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            let format = Format::named(&original.format);
            let document = sniff::read(&text, format, &mut Vec::new()).1;
            if let Some(matches) = select::fit(
                &*document.draft(&focus, 0),
                &focus,
                Room::Matches(QUERY_TOKENS),
                &original.name,
            ) {
                out.write_all(matches.text.as_bytes())?;
                found = true;
            }
        }
        Part::Path(path) => {
            let bytes = held(store, original, "--path")?;
            if let Some(value) = formats::pointer(&encoding_rs::UTF_8.decode(&bytes).0, path)? {
                writeln!(out, "{value}")?;
                found = true;
            }
        }
    }
    Ok(found)
}

fn held(store: &mut Store, original: &Original, option: &str) -> Result<Vec<u8>> {
    let limit = engine::PARSE_LIMIT as u64;
    ensure!(
        original.bytes <= limit,
        "{option} reads originals of up to {} MB: use --grep or --lines",
        limit / 1_000_000
    );
    store.retrieve(&original.name)
}

/// Gives each of these lines with its number and its line end, unpacking only what it needs.
pub fn each_line(
    store: &mut Store,
    original: &Original,
    lines: &RangeInclusive<usize>,
    mut give: impl FnMut(usize, &[u8]) -> io::Result<()>,
) -> Result<()> {
    // Chunks are indexed by their line feed bytes, which in UTF-16 are not all line ends.
    let opening = store.reader(original, 0)?.0.fill_buf()?.first_chunk::<2>().copied();
    let is_utf16 = opening.is_some_and(|bytes| encoding_rs::Encoding::for_bom(&bytes).is_some());
    let (chunks, skipped) = store.reader(original, if is_utf16 { 0 } else { lines.start() - 1 })?;
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .bom_sniffing(skipped == 0)
        .build(chunks);
    let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, decoded), Vec::new());
    for number in skipped + 1..=*lines.end() {
        line.clear();
        if reader.by_ref().read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if lines.contains(&number) {
            give(number, &line)?;
        }
    }
    Ok(())
}

/// Prints matches and their context as `grep -n` does.
struct Grep {
    context: usize,
    before: VecDeque<String>,
    last_match: Option<usize>,
    last_shown: Option<usize>,
}

impl Grep {
    fn line(
        &mut self,
        number: usize,
        text: &str,
        is_match: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if is_match {
            let first = number - self.before.len();
            if self.context > 0 && self.last_shown.is_some_and(|shown| shown + 1 < first) {
                writeln!(out, "--")?;
            }
            for (number, text) in (first..).zip(self.before.drain(..)) {
                writeln!(out, "{number}-{text}")?;
            }
            (self.last_match, self.last_shown) = (Some(number), Some(number));
            writeln!(out, "{number}:{text}")?;
        } else if self.last_match.is_some_and(|last| number - last <= self.context) {
            self.last_shown = Some(number);
            writeln!(out, "{number}-{text}")?;
        } else if self.context > 0 {
            if self.before.len() == self.context {
                self.before.pop_front();
            }
            self.before.push_back(text.to_owned());
        }
        Ok(())
    }
}
