//! Names the format of a text, in one order.

mod nested;
mod source;

use crate::Format;
use crate::formats::{
    Document, Parsed, Refusal, Sample, build, code, diff, html, json, log, plain, prose, search,
    table, yaml,
};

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
    (Format::Code, |sample| source::is_source(sample) || code::is_lone_trace(sample)),
    (Format::Build, build::recognises),
    (Format::Log, log::recognises),
    (Format::Prose, prose::recognises),
    (Format::Build, build::resembles),
];

/// The formats that the sample may be, likeliest first.
pub fn candidates<'a>(sample: &'a Sample) -> impl Iterator<Item = Format> + 'a {
    SIGNS.iter().filter(|(_, shows)| shows(sample)).map(|&(format, _)| format)
}

fn parse(format: Format, text: &str) -> Parsed<'_> {
    match format {
        Format::Log => log::parse(text),
        Format::Json => nested::json(text),
        Format::Build => build::parse(text),
        Format::Search => search::parse(text),
        Format::Table => table::parse(text),
        Format::Yaml => yaml::parse(text),
        Format::Diff => diff::parse(text),
        Format::Code => code::parse(text),
        Format::Prose => prose::parse(text),
        Format::Html => html::parse(text),
        Format::Text | Format::Binary => Ok(Box::new(plain::Plain(text))),
    }
}

/// Parses the text as the format asked for, or else as the first that the sniffer can confirm.
pub fn read<'a>(
    text: &'a str,
    asked: Option<Format>,
    warnings: &mut Vec<String>,
) -> (Format, Box<dyn Document + 'a>) {
    let sample = Sample::new(text);
    let sniffed = asked.is_none().then(|| candidates(&sample));
    for format in asked.into_iter().chain(sniffed.into_iter().flatten()) {
        match parse(format, text) {
            Ok(document) => return (format, document),
            Err(Refusal::Limit(limit)) => {
                warnings.push(format!("{limit}; it is read as plain text"));
                break;
            }
            Err(Refusal::Mismatch) if asked.is_some() => {
                warnings
                    .push(format!("the input is not {}; it is read as plain text", format.name()));
            }
            Err(Refusal::Mismatch) => {}
            Err(Refusal::Whole) => break,
        }
    }
    (Format::Text, Box::new(plain::Plain(text)))
}
