//! One module for each format, behind one trait. Formats are pure: no IO and no environment.

mod build;
mod code;
mod diff;
mod frames;
mod html;
mod json;
mod lines;
pub mod log;
pub mod plain;
mod prose;
mod records;
mod sample;
mod search;
mod table;
mod yaml;

use anyhow::Context;

use crate::marker;
use crate::select::{Draft, Focus};
pub use sample::Sample;

/// What kind of text the input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// Service logs: plain, syslog, logfmt, access logs and JSON Lines
    Log,
    /// JSON, and JSON Lines that are not a log
    Json,
    /// Build, test and CI output
    Build,
    /// grep hits and file lists
    Search,
    /// CSV, TSV and aligned columns
    Table,
    /// YAML
    Yaml,
    /// Patches and git log
    Diff,
    /// Source code, or a lone stack trace
    Code,
    /// Prose and Markdown
    Prose,
    /// A web page
    Html,
    /// Any other text
    Text,
    /// Not text: always passed unchanged
    Binary,
}

/// A parsed input.
pub trait Document: Send + Sync {
    /// A shorter form that [`expand`] undoes.
    fn lossless(&self) -> Option<Lossless> {
        None
    }

    /// The same content without its white space, where that needs no notice to be understood.
    fn minified(&self) -> Option<String> {
        None
    }

    /// The size in tokens to aim a digest at when there is no budget, or `None` if nothing
    /// should then be omitted. It must not depend on line ends or encoding.
    fn allowance(&self, focus: &Focus) -> Option<usize>;

    /// The document as units that can be left out.
    fn draft<'a>(&'a self, focus: &Focus) -> Box<dyn Draft + 'a>;
}

/// A re-encoding of the whole content.
pub struct Lossless {
    /// The format whose module undoes it.
    pub form: Format,
    /// A few words in the notice that say how to read the body. One line; may be empty.
    pub legend: String,
    pub body: String,
}

/// Why a text is not read as some format.
#[derive(Debug)]
pub enum Refusal {
    /// It does not parse.
    Mismatch,
    /// It passes a stated limit, which the user is told about.
    Limit(String),
}

pub type Parsed<'a> = Result<Box<dyn Document + 'a>, Refusal>;

/// A quick look at a sample that says whether a format is worth parsing.
type Sign = fn(&Sample) -> bool;

/// The sniffer. The first format whose sign shows and whose parser agrees is the input's.
const SIGNS: [(Format, Sign); 13] = [
    (Format::Binary, plain::is_binary),
    (Format::Log, log::is_json_lines),
    (Format::Json, json::recognises),
    (Format::Diff, diff::recognises),
    (Format::Html, html::recognises),
    (Format::Yaml, yaml::recognises),
    (Format::Search, search::recognises),
    (Format::Table, table::recognises),
    (Format::Code, code::recognises),
    (Format::Build, build::recognises),
    (Format::Log, log::recognises),
    (Format::Prose, prose::recognises),
    (Format::Build, build::resembles),
];

impl Format {
    /// The name that `--format` takes and `--json` gives.
    pub fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Json => "json",
            Self::Build => "build",
            Self::Search => "search",
            Self::Table => "table",
            Self::Yaml => "yaml",
            Self::Diff => "diff",
            Self::Code => "code",
            Self::Prose => "prose",
            Self::Html => "html",
            Self::Text => "text",
            Self::Binary => "binary",
        }
    }

    pub(crate) fn parse(self, text: &str) -> Parsed<'_> {
        match self {
            Self::Log => log::parse(text),
            Self::Json => json::parse(text),
            Self::Build => build::parse(text),
            Self::Search => search::parse(text),
            Self::Table => table::parse(text),
            Self::Yaml => yaml::parse(text),
            Self::Diff => diff::parse(text),
            Self::Code => code::parse(text),
            Self::Prose => prose::parse(text),
            Self::Html => html::parse(text),
            Self::Text | Self::Binary => Ok(Box::new(plain::Plain(text))),
        }
    }
}

/// The formats that the sample may be, likeliest first.
pub fn candidates<'a>(sample: &'a Sample) -> impl Iterator<Item = Format> + 'a {
    SIGNS.iter().filter(|(_, shows)| shows(sample)).map(|&(format, _)| format)
}

/// Undoes a lossless form. Gives `None` for any other text.
pub fn expand(text: &str) -> Option<String> {
    let (first, body) = text.split_once('\n')?;
    let (form, legend) = marker::read_notice(first)?;
    match clap::ValueEnum::from_str(form, false).ok()? {
        Format::Log => log::expand(legend, body),
        Format::Json => json::expand(legend, body),
        Format::Search => search::expand(legend, body),
        Format::Table => table::expand(legend, body),
        Format::Yaml => yaml::expand(legend, body),
        _ => None,
    }
}

/// The text of the value at a JSON Pointer in JSON or YAML; `None` if there is no such value.
pub fn pointer(text: &str, pointer: &str) -> anyhow::Result<Option<String>> {
    let document = json::Json::new(text).or_else(|| yaml::as_json(text));
    let document = document.context("the original is not JSON or YAML: use --grep or --lines")?;
    Ok(document.at(pointer)?.map(str::to_owned))
}
