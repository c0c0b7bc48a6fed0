//! Web pages, shown as their text in Markdown. Templates and components are source code instead.

mod data;
mod markdown;
mod pieces;
mod scan;
mod tags;

use std::ops::Range;

use super::{Document, Parsed, Refusal, Sample, UNLIMITED, prose, query_allowance};
use crate::select::{Digest, Draft, Excerpt, Focus, Need, Unit};
use crate::text::{self, Slice};

/// The deepest nesting of elements, and the most bytes, that are parsed.
const DEEPEST: usize = 512;
const LARGEST: usize = 256 << 20;
/// The part of a page that is searched for the marks of a template.
const OPENING: usize = 64 * 1024;
/// Text of fewer bytes is a sliver of its page, if the page is this many times as large.
const SLIVER: usize = 2000;
const SLIVER_TIMES: usize = 10;

struct Page {
    markdown: String,
    /// Whether forms or inline data follow the text.
    has_data: bool,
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
    Ok(Box::new(Page { markdown, has_data: !data.is_empty(), lines: text::lines(text).count() }))
}

/// The headers that `curl -i` prints, if any, and the page.
fn split_response(text: &str) -> (&str, &str) {
    let end = text.starts_with("HTTP/").then(|| {
        ["\n\r\n<", "\n\n<"].iter().filter_map(|gap| Some(text.find(gap)? + gap.len() - 1)).min()
    });
    text.split_at(end.flatten().unwrap_or(0))
}

impl Document for Page {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        query_allowance(focus).or(Some(UNLIMITED))
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        let mut prose = prose::draft(&self.markdown, focus);
        if focus.query.is_none() {
            // All of the text is wanted, in the order that prose would give it up.
            for unit in prose.units_mut() {
                unit.need = unit.need.max(Need::Wanted);
            }
        }
        Box::new(PageText { page: self, prose })
    }
}

/// The Markdown as prose, but without its line numbers, which are not the original's.
struct PageText<'a> {
    page: &'a Page,
    prose: Excerpt<'a>,
}

impl Draft for PageText<'_> {
    fn units(&self) -> &[Unit] {
        self.prose.units()
    }

    fn cost(&self, unit: usize) -> usize {
        self.prose.cost(unit)
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let Page { markdown, has_data, lines } = self.page;
        let scripts = if *has_data { "other scripts" } else { "scripts" };
        let mut omitted = format!(
            "text of {} of HTML; markup, {scripts} and navigation omitted",
            text::counted(*lines, "line")
        );
        let body = if kept.contains(&false) {
            let Digest { body, omitted: cut, .. } = self.prose.render(kept);
            omitted = format!("HTML as text, {cut}");
            let is_gap = |line: &str| line.starts_with("[… line") && line.ends_with("]\n");
            body.split_inclusive('\n')
                .map(|line| if is_gap(line) { "[…]\n" } else { line })
                .collect()
        } else {
            markdown.clone()
        };
        Digest { body, omitted, hint: "--grep RE | --query TEXT" }
    }

    /// No line of the HTML is shown as it was.
    fn dropped(&self, _: &[bool]) -> Vec<Range<usize>> {
        std::iter::once(0..self.page.lines).collect()
    }
}
