//! One module for each format, behind one trait. Formats are pure: no IO and no environment.

pub mod build;
pub mod bulk;
pub mod code;
pub mod diff;
pub mod html;
pub mod json;
mod lines;
pub mod log;
pub mod notebook;
pub mod plain;
pub mod prose;
mod rendered;
mod sample;
pub mod search;
pub mod snapshot;
pub mod table;
pub mod xml;
pub mod yaml;

use crate::select::{Draft, Focus};
use crate::{Format, marker};
pub use sample::Sample;

/// An allowance with room for every unit that is not spare. Sums with it do not overflow.
const UNLIMITED: usize = usize::MAX / 4;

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

    /// A draft whose only spare units are noise and what the baseline has, if there are any.
    fn denoised<'a>(&'a self, _focus: &Focus, _lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        None
    }

    /// The size in tokens to aim a digest at when there is no budget, or `None` if nothing
    /// should then be omitted. It must not depend on line ends or encoding.
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        query_allowance(focus)
    }

    /// The document as units that can be left out. `lines_before` lines of the input come before
    /// its text, and are added to every line number that is printed.
    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a>;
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
    /// It is of this format, but cut off or in a layout that is not parsed. It repeats as data
    /// does, so it must not be thinned as a log or a command's output would be.
    Whole,
    /// It passes a stated limit, which the user is told about.
    Limit(String),
}

pub type Parsed<'a> = Result<Box<dyn Document + 'a>, Refusal>;

/// The allowance of a document that loses nothing unless there is a query.
fn query_allowance(focus: &Focus) -> Option<usize> {
    focus.query.as_ref().map(|_| plain::QUERY_ALLOWANCE)
}

/// The headers that `curl -i` prints, if any, and the markup after them.
fn split_response(text: &str) -> (&str, &str) {
    let end = text.starts_with("HTTP/").then(|| {
        ["\n\r\n<", "\n\n<"].iter().filter_map(|gap| Some(text.find(gap)? + gap.len() - 1)).min()
    });
    text.split_at(end.flatten().unwrap_or(0))
}

/// Undoes a lossless form. Gives `None` for any other text.
pub fn expand(text: &str) -> Option<String> {
    let (first, body) = text.split_once('\n')?;
    let (form, legend) = marker::read_notice(first)?;
    if form == marker::PARTS { expand_parts(body) } else { expand_form(form, legend, body) }
}

fn expand_form(form: &str, legend: &str, body: &str) -> Option<String> {
    match Format::named(form)? {
        Format::Log => log::expand(legend, body),
        Format::Json => json::expand(legend, body),
        Format::Search => search::expand(legend, body),
        Format::Table => table::expand(legend, body),
        Format::Yaml => yaml::expand(legend, body),
        Format::Xml => xml::expand(legend, body),
        Format::Diff => diff::expand(legend, body),
        Format::Text => lines::expand(legend, body),
        _ => None,
    }
}

/// Undoes each part whose title names a form. The others are text as it came.
fn expand_parts(body: &str) -> Option<String> {
    let lines: Vec<&str> = body.split_inclusive('\n').collect();
    let parts = lines.chunk_by(|_, next| marker::read_part(next).is_none());
    let expanded = parts.map(|part| match marker::read_part(part[0]) {
        None => Some(part.concat()),
        Some(_) if part[0].trim_end() == marker::plain_part().trim_end() => {
            Some(part[1..].concat())
        }
        Some((form, legend)) => expand_form(form, legend, &part[1..].concat()),
    });
    expanded.collect()
}
