//! YAML in block style. What a program printed is read as JSON and shares its notation. What a
//! person wrote, with comments and spacing, is only ever shown as its own lines.

mod nodes;
mod outline;
mod print;
mod read;
mod resolve;
mod scalar;

use super::json::{self, Json};
use super::{Document, Format, Lossless, Parsed, Refusal, Sample, lines, query_allowance};
use crate::select::{Draft, Focus};
use crate::text::Slice;
use crate::tokens;
pub use resolve::tree;
use scalar::Lookalikes;

/// The sniffer parses this many bytes.
const HEAD: usize = 4096;
/// YAML is often read in order to be edited, so another notation has to save this many tokens...
const FORM_PAYS: usize = 200;
/// ...and one in this many.
const FORM_PAYS_ONE_IN: usize = 5;
/// Very many lines that average fewer bytes are shown only as they are, to bound the memory.
const SHORT_LINE: usize = 10;
/// Opens the legend of a form whose lookalikes are [`Lookalikes::Plain`].
const UNQUOTED: &str = "dates and True/False had no quotes";

struct Yaml<'a> {
    text: &'a str,
    json: Json<'a>,
    lookalikes: Lookalikes,
    is_printed: bool,
}

pub fn recognises(sample: &Sample) -> bool {
    let head = sample.text.span(..HEAD);
    match head.rsplit_once('\n') {
        Some((whole_lines, _)) if head.len() < sample.text.len() => read::opens_nested(whole_lines),
        _ => read::opens_nested(head),
    }
}

pub fn parse(text: &str) -> Parsed<'_> {
    Ok(Box::new(Yaml::new(text).ok_or(Refusal::Mismatch)?))
}

impl<'a> Yaml<'a> {
    fn new(text: &'a str) -> Option<Self> {
        let read::Translation { json, lookalikes, is_printed } = read::translate(text)?;
        let is_printed = is_printed && !lines::is_crowded(text, SHORT_LINE);
        Some(Self { text, json: Json::translated(json, text)?, lookalikes, is_printed })
    }
}

impl Document for Yaml<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let Lossless { mut legend, body, .. } = self.is_printed.then(|| self.json.lossless())??;
        let before = tokens::measure(self.text);
        if tokens::measure(&body) + FORM_PAYS.max(before / FORM_PAYS_ONE_IN) > before {
            return None;
        }
        if self.lookalikes == Lookalikes::Plain {
            legend = [UNQUOTED, if legend.is_empty() { "" } else { "; " }, &legend].concat();
        }
        let form = Lossless { form: Format::Yaml, legend, body };
        lines::verified(form, self.text.lines(), expand)
    }

    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        self.is_printed.then(|| self.json.denoised(focus, lines_before))?
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        if self.is_printed { self.json.allowance(focus) } else { query_allowance(focus) }
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        match self.is_printed {
            true => self.json.draft(focus, lines_before),
            false => Box::new(outline::draft(self.text, focus, lines_before)),
        }
    }
}

pub fn expand(legend: &str, body: &str) -> Option<String> {
    let is_plain = legend.starts_with(UNQUOTED);
    let lookalikes = if is_plain { Lookalikes::Plain } else { Lookalikes::Quoted };
    print::documents(&json::expand(legend, body)?, lookalikes)
}
