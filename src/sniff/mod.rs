//! Names the format of a text, and cuts a text of several formats into its parts. The whole order
//! of recognition is in [`SIGNS`].

mod bulky;
mod listing;
mod nested;
mod segments;
mod source;

use std::cell::LazyCell;

use crate::Format;
use crate::formats::plain::{self, Plain};
use crate::formats::{
    Document, Parsed, Refusal, Sample, build, code, diff, html, json, log, notebook, prose, search,
    snapshot, table, xml, yaml,
};
use crate::signals::place;

/// A stretch of whole lines in one format.
pub struct Part<'a> {
    pub format: Format,
    pub document: Box<dyn Document + 'a>,
    pub text: &'a str,
    pub lines_before: usize,
}

pub struct Sniffed<'a> {
    /// The input as one document.
    pub whole: Part<'a>,
    /// Its parts in order, if it has several.
    pub parts: Vec<Part<'a>>,
    pub warnings: Vec<String>,
}

impl Sniffed<'_> {
    /// The format of most of the input.
    pub fn main_format(&self) -> Format {
        self.parts.iter().max_by_key(|part| part.text.len()).unwrap_or(&self.whole).format
    }

    /// Whether all of the input is one log.
    pub fn is_log(&self) -> bool {
        self.parts.is_empty() && self.whole.format == Format::Log
    }
}

/// A sample, and the sign that more than one row of [`SIGNS`] asks about.
struct Look<'a> {
    sample: &'a Sample<'a>,
    is_run: &'a dyn Fn() -> bool,
}

type Sign = fn(&Look) -> bool;

/// The first format whose sign shows and whose parser agrees is the text's. Formats that really
/// parse come first, then those that are told by the look of their lines.
const SIGNS: &[(Format, Sign)] = &[
    (Format::Binary, |look| plain::is_binary(look.sample)),
    (Format::Log, |look| log::is_json_lines(look.sample)),
    (Format::Notebook, |look| notebook::recognises(look.sample)),
    (Format::Json, |look| json::recognises(look.sample)),
    (Format::Diff, |look| diff::recognises(look.sample)),
    (Format::Html, |look| html::recognises(look.sample)),
    (Format::Xml, |look| xml::recognises(look.sample)),
    (Format::Snapshot, |look| snapshot::recognises(look.sample)),
    // A log whose first field is a dash would parse as a list.
    (Format::Yaml, |look| yaml::recognises(look.sample) && !is_flat_log(look.sample)),
    (Format::Build, |look| build::is_redrawn(look.sample)),
    // A log with a source before each line can look like hits, or like a table.
    (Format::Log, |look| log::is_certain(look.sample) && !(look.is_run)()),
    (Format::Search, |look| search::recognises(look.sample)),
    (Format::Table, |look| table::recognises(look.sample)),
    // A manual quotes code and runs, and source code quotes runs too.
    (Format::Prose, |look| prose::is_markdown(look.sample) && !log::recognises(look.sample)),
    (Format::Code, |look| source::opens_as_source(look.sample)),
    (Format::Code, |look| code::is_lone_trace(look.sample) && !build::has_idle_frames(look.sample)),
    (Format::Build, |look| (look.is_run)()),
    (Format::Prose, |look| look.sample.has(|line| line.starts_with("```"))),
    (Format::Code, |look| source::is_mostly_source(look.sample)),
    (Format::Text, |look| listing::recognises(look.sample)),
    (Format::Log, |look| log::recognises(look.sample) || log::repeats_sentences(look.sample)),
    // Warnings and the names of tests can be wordy too.
    (Format::Prose, |look| {
        prose::recognises(look.sample)
            && !look.sample.exceeds(0.25, place::is_in)
            && !listing::shares_openings(look.sample)
    }),
    (Format::Log, |look| log::repeats_phrases(look.sample)),
    (Format::Text, |_| true),
];

fn is_flat_log(sample: &Sample) -> bool {
    !sample.has(|line| line.starts_with(' ')) && log::recognises(sample)
}

/// Gives each format that the text may be, likeliest first, until `take` has a result.
fn first<T>(text: &str, take: impl FnMut(Format) -> Option<T>) -> Option<T> {
    let sample = &Sample::new(text);
    let is_run = LazyCell::new(|| {
        build::recognises(sample)
            && log::without_strays(sample).is_none_or(|events| build::recognises(&events))
    });
    let look = Look { sample, is_run: &|| *is_run };
    SIGNS.iter().filter(|(_, shows)| shows(&look)).map(|&(format, _)| format).find_map(take)
}

/// The likeliest format of a text that starts like this.
pub fn likeliest(head: &str) -> Format {
    first(head, Some).unwrap_or(Format::Text)
}

fn parse(format: Format, text: &str) -> Parsed<'_> {
    match format {
        Format::Log => log::parse(text),
        Format::Json => nested::json(text),
        Format::Build => build::parse(text),
        Format::Search => search::parse(text),
        Format::Table => table::parse(text),
        Format::Yaml => yaml::parse(text),
        Format::Xml => nested::xml(text),
        Format::Notebook => notebook::parse(text),
        Format::Snapshot => snapshot::parse(text),
        Format::Diff => diff::parse(text),
        Format::Code => code::parse(text),
        Format::Prose => prose::parse(text),
        Format::Html => html::parse(text),
        Format::Text => build::parse_unknown(text),
        Format::Binary => Ok(Box::new(Plain(text))),
    }
}

/// Parses the text as the format asked for, or else as the first that the sniffer can confirm.
pub fn read<'a>(
    text: &'a str,
    asked: Option<Format>,
    warnings: &mut Vec<String>,
) -> (Format, Box<dyn Document + 'a>) {
    let plain = || (Format::Text, Box::new(Plain(text)) as Box<dyn Document>);
    let mut attempt = |format: Format| match parse(format, text) {
        Ok(document) => Some((format, document)),
        Err(Refusal::Mismatch) if asked.is_none() => None,
        Err(Refusal::Mismatch) => {
            warnings.push(format!("the input is not {}; it is read as plain text", format.name()));
            None
        }
        Err(Refusal::Whole) => Some(plain()),
        Err(Refusal::Limit(limit)) => {
            warnings.push(format!("{limit}; it is read as plain text"));
            Some(plain())
        }
    };
    let read = match asked {
        Some(Format::Text) => None,
        Some(format) => attempt(format),
        None => first(text, attempt),
    };
    let (format, document) = read.unwrap_or_else(plain);
    // Text that is asked for as such has nothing read into it.
    let is_unread = asked == Some(Format::Text);
    (format, if is_unread { document } else { bulky::around(format, text, document) })
}

/// The text as it is, with no format read into it.
pub fn unread(text: &str) -> Sniffed<'_> {
    sniff(text, Some(Format::Text))
}

/// Reads the text as one document and, unless a format was asked for, as parts.
pub fn sniff(text: &str, asked: Option<Format>) -> Sniffed<'_> {
    let mut warnings = Vec::new();
    let (format, document) = read(text, asked, &mut warnings);
    let is_free = asked.is_none() && warnings.is_empty();
    let parts = if is_free { segments::of(text, format) } else { Vec::new() };
    Sniffed { whole: Part { format, document, text, lines_before: 0 }, parts, warnings }
}
