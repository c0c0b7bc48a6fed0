//! A quick pass over the tags, for what has to be known before the parser runs.

use crate::text::Slice;

/// Elements whose content is not markup.
const RAW: [&str; 4] = ["script", "style", "textarea", "title"];
/// Elements that are empty, or whose end tag may be left out.
const UNCLOSED: [&str; 27] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr", "p", "li", "dt", "dd", "tr", "td", "th", "option", "thead", "tbody", "tfoot",
    "colgroup", "a",
];
/// Elements whose end also ends whatever is still open inside them.
const BLOCKS: [&str; 9] =
    ["div", "table", "ul", "ol", "dl", "section", "article", "blockquote", "svg"];

pub struct Tag<'a> {
    /// Its offset in the page.
    pub start: usize,
    pub name: &'a str,
    pub is_end: bool,
    /// From `<` to `>`.
    pub markup: &'a str,
    /// What follows it up to the next `<`, or all the content of a script or style.
    pub text: &'a str,
}

impl Tag<'_> {
    pub fn is_among(&self, names: &[&str]) -> bool {
        is_among(self.name, names)
    }

    fn is_empty(&self) -> bool {
        self.markup.ends_with("/>")
    }

    /// Where in the markup each attribute starts, and last where the tag closes.
    pub fn attribute_starts(&self) -> impl Iterator<Item = usize> {
        attribute_starts(self.markup, 1 + usize::from(self.is_end) + self.name.len())
    }
}

pub fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}

/// Follows the tokenizer of the HTML standard from the end of a tag's name to its `>`.
fn attribute_starts(markup: &str, name_end: usize) -> impl Iterator<Item = usize> {
    let bytes = markup.as_bytes();
    let skip = move |at: usize, test: &dyn Fn(u8) -> bool| {
        at + bytes.iter().skip(at).take_while(|&&byte| test(byte)).count()
    };
    let is_space = |byte: u8| byte.is_ascii_whitespace();
    let next_start = move |at: usize| skip(at, &|byte| is_space(byte) || byte == b'/');
    std::iter::successors(Some(next_start(name_end)), move |&start| {
        bytes.get(start).filter(|&&byte| byte != b'>')?;
        let name_end = skip(start + 1, &|byte| !is_space(byte) && !b"/>=".contains(&byte));
        let sign = skip(name_end, &is_space);
        if bytes.get(sign) != Some(&b'=') {
            return Some(next_start(sign));
        }
        let value = skip(sign + 1, &is_space);
        Some(next_start(match bytes.get(value) {
            Some(&quote @ (b'"' | b'\'')) => skip(value + 1, &|byte| byte != quote) + 1,
            _ => skip(value, &|byte| !is_space(byte) && byte != b'>'),
        }))
    })
}

/// The tags, passing over comments.
pub fn of(html: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut rest = html;
    std::iter::from_fn(move || {
        let opens = |c: char| c.is_ascii_alphabetic() || "/!?%".contains(c);
        loop {
            rest = rest.span(rest.find('<')?..);
            match rest.strip_prefix("<!--") {
                Some(comment) => rest = comment.split_once("-->")?.1,
                None if rest.span(1..).starts_with(opens) => break,
                None => rest = rest.span(1..),
            }
        }
        let (start, is_end) = (html.len() - rest.len(), rest.starts_with("</"));
        let name_start = 1 + usize::from(is_end);
        let ends_name = |c: char| c.is_ascii_whitespace() || c == '/' || c == '>';
        let name = rest.span(name_start..).split(ends_name).next()?;
        let markup = rest.span(..=attribute_starts(rest, name_start + name.len()).last()?);
        rest = rest.span(markup.len()..);
        let mut tag = Tag { start, name, is_end, markup, text: "" };
        let length = if !is_end && !tag.is_empty() && tag.is_among(&RAW) {
            let closes =
                |&at: &usize| rest.span(at + 2..at + 2 + name.len()).eq_ignore_ascii_case(name);
            rest.match_indices("</").map(|(at, _)| at).find(closes)
        } else {
            rest.find('<')
        };
        (tag.text, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(tag)
    })
}

/// The elements that are open, outermost first, but for those that need no end tag.
#[derive(Default)]
pub struct Open<'a> {
    pub names: Vec<&'a str>,
}

impl<'a> Open<'a> {
    /// Opens or closes what the next tag does.
    pub fn pass(&mut self, tag: &Tag<'a>) {
        if tag.is_end {
            match self.names.iter().rposition(|name| name.eq_ignore_ascii_case(tag.name)) {
                Some(at) if tag.is_among(&BLOCKS) => self.names.truncate(at),
                Some(at) => drop(self.names.remove(at)),
                None => {}
            }
        } else if tag.name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !tag.is_among(&UNCLOSED)
            // In HTML `<div/>` opens an element all the same.
            && (!tag.is_empty() || tag.is_among(&BLOCKS))
        {
            self.names.push(tag.name);
        }
    }
}
