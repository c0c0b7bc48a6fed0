//! XML. It is read as JSON, and shares that format's notation, paths and cuts.

mod print;
mod read;

use super::json::{self, AsJson, Json, Tree};
use super::{Document, Format, Lossless, Refusal, Sample, split_response};
use crate::select::{Draft, Focus};
use crate::text::{self, Slice};
use crate::tokens;
use read::Fault;

/// The key of an attribute is its name after this.
const ATTRIBUTE: &str = "@";
/// The key of a processing instruction, or of the declaration, is its target after this.
const INSTRUCTION: &str = "?";
/// The keys of what has no name. No element can have them.
const TEXT: &str = "#text";
const COMMENT: &str = "#comment";
const DOCTYPE: &str = "#doctype";

/// XML is often read in order to be edited, so another notation has to save one token in this many.
const FORM_PAYS_ONE_IN: usize = 5;
/// Without a declaration, a text of fewer tags is more likely words between an agent's own tags.
const FEWEST_TAGS: usize = 12;
/// The bytes in which those tags are looked for.
const OPENING: usize = 16 << 10;
/// The lines of other text allowed above a declaration.
const LINES_BEFORE: usize = 12;
/// What opens a page or a piece of one, which may be well-formed too.
const HTML: [&str; 12] = [
    "html", "head", "body", "div", "section", "main", "form", "table", "ul", "p", "template",
    "script",
];

pub struct Xml<'a> {
    text: &'a str,
    json: Json<'a>,
}

pub fn recognises(sample: &Sample) -> bool {
    let (above, xml) = split(sample.text);
    let Some(opening) = xml.trim_start().span(..OPENING).strip_prefix('<') else {
        return false;
    };
    let name = opening.split([' ', '>', '\r', '\n']).next().unwrap_or_default();
    name == "?xml"
        || !HTML.contains(&name)
            && opening.matches('<').count() >= FEWEST_TAGS
            && (!above.is_empty() || sample.exceeds(0.1, |it| it.trim_start().starts_with('<')))
}

/// The lines above the XML, and the XML. They are the headers of a response, or a few lines above a
/// declaration. Where any follow the document too, it is more likely quoted in a script or a manual.
fn split(text: &str) -> (&str, &str) {
    let opening = text.span(..OPENING);
    let (headers, _) = split_response(opening);
    if !headers.is_empty() || opening.trim_start().starts_with('<') {
        return text.split_at(headers.len());
    }
    let mut ends = text::lines(opening).take(LINES_BEFORE).map(|(_, end)| end);
    let start = ends.find(|&end| text.span(end..).starts_with("<?xml "));
    text.split_at(start.filter(|_| text.trim_end().ends_with('>')).unwrap_or(0))
}

pub fn parse(text: &str) -> Result<Xml<'_>, Refusal> {
    // Places take four bytes, and the JSON may be a few times as long as the XML.
    u32::try_from(text.len().saturating_mul(8)).map_err(|_| Refusal::Whole)?;
    let (above, xml) = split(text);
    match read::translate(text, above.len()) {
        Ok(json) => Ok(Xml { text, json }),
        Err(Fault::TooDeep) => Err(Refusal::Limit(format!(
            "the XML is nested more than {} levels deep",
            read::DEPTH_LIMIT
        ))),
        // It is one piece of some longer output.
        Err(_) if !above.is_empty() && !above.starts_with("HTTP/") => Err(Refusal::Mismatch),
        // Broken XML repeats as a log does, but must not be thinned as one.
        Err(Fault::Malformed { elements }) if elements >= FEWEST_TAGS => Err(Refusal::Whole),
        Err(_) if xml.trim_start().starts_with("<?xml") => Err(Refusal::Whole),
        Err(_) => Err(Refusal::Mismatch),
    }
}

impl AsJson for Xml<'_> {
    fn json(&self) -> &Json<'_> {
        &self.json
    }
}

impl Document for Xml<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let Lossless { legend, body, .. } = self.json.lossless()?;
        let before = tokens::measure(self.text);
        let pays = tokens::measure(&body) + before / FORM_PAYS_ONE_IN <= before;
        pays.then_some(Lossless { form: Format::Xml, legend, body })
    }

    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        self.json.denoised(focus, lines_before)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        self.json.allowance(focus)
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        self.json.draft(focus, lines_before)
    }
}

pub fn expand(legend: &str, body: &str) -> Option<String> {
    print::document(&json::expand(legend, body)?)
}

/// The text's elements and attributes, if it is XML.
pub fn tree(text: &str) -> Option<Tree<'_>> {
    Tree::of_xml(parse(text).ok()?.json)
}
