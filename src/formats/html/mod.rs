//! Web pages, shown as their text in Markdown. Templates and components are source code instead.

mod data;
mod markdown;
mod pieces;
mod scan;
mod style;
mod tags;

use super::rendered::Rendered;
use super::{Document, Parsed, Refusal, Sample, prose, split_response};
use crate::select::{Draft, Focus, MayOmit, Need};
use crate::text::{self, Slice};
use crate::tokens;

/// The deepest nesting of elements, and the most bytes, that are parsed.
const DEEPEST: usize = 512;
const LARGEST: usize = 256 << 20;
/// The part of a page that is searched for the marks of a template.
const OPENING: usize = 64 * 1024;
/// A page of fewer tokens is read as it is.
const LARGE: usize = 3000;
/// Text of fewer bytes is a sliver of its page, if the page is this many times as large.
const SLIVER: usize = 2000;
const SLIVER_TIMES: usize = 10;

struct Page {
    markdown: String,
    /// Whether forms or inline data follow the text.
    has_data: bool,
    is_large: bool,
    /// The number of lines of HTML.
    lines: usize,
}

pub fn recognises(sample: &Sample) -> bool {
    let (_, html) = split_response(sample.text);
    scan::is_page(html.span(..OPENING))
}

pub fn parse(text: &str) -> Parsed<'_> {
    let too_deep = || Refusal::Limit(format!("the HTML is nested more than {DEEPEST} levels deep"));
    if text.len() > LARGEST {
        return Err(Refusal::Limit("the HTML is larger than 256 MB".to_owned()));
    }
    let (headers, html) = split_response(text);
    // The parser takes quadratic time on deep nesting, so it must not see any.
    if scan::is_deeper(html, DEEPEST) {
        return Err(too_deep());
    }
    let words = match markdown::convert(html, DEEPEST) {
        Ok(words) => words,
        Err(markdown::Failure::TooDeep) => return Err(too_deep()),
        Err(markdown::Failure::NoText) => return Err(Refusal::Whole),
    };
    let is_sliver = words.len() < SLIVER.min(html.len() / SLIVER_TIMES);
    let data = if is_sliver { data::forms_and_data(html) } else { String::new() };
    let markdown = headers.replace('\r', "") + &words + &data;
    let is_large = tokens::measure(text.span(..OPENING)) >= LARGE;
    Ok(Box::new(Page {
        markdown,
        is_large,
        has_data: !data.is_empty(),
        lines: text::lines(text).count(),
    }))
}

impl Document for Page {
    /// Markup may be what was asked for, so it goes only where the reader can retrieve it.
    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        let unfocused = Focus { query: None, ..focus.clone() };
        (self.is_large && focus.may_omit == MayOmit::Content)
            .then(|| self.draft(&unfocused, lines_before))
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        let mut prose = prose::draft(&self.markdown, focus);
        if focus.query.is_none() {
            // All of the text is wanted, in the order that prose would give it up.
            for unit in prose.units_mut() {
                unit.need = unit.need.max(Need::Wanted);
            }
        }
        let scripts = if self.has_data { "other scripts" } else { "scripts" };
        let lines = text::counted(self.lines, "line");
        Box::new(Rendered {
            excerpt: prose,
            omitted: format!("text of {lines} of HTML; markup, {scripts} and navigation omitted"),
            name: "HTML as text",
            hint: "--grep RE | --query TEXT",
            lines: self.lines,
        })
    }
}
