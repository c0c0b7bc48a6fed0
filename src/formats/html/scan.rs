//! A quick pass over the tags, for what has to be known before the parser runs.

/// A template has a placeholder in this many bytes, where a page may quote the odd one.
const BYTES_PER_PLACEHOLDER: usize = 8192;
const PLACEHOLDERS: [&str; 9] =
    ["{{", "{%", "<%", "<?php", "<?=", " th:", "@RenderBody", "@Html.", "%sveltekit."];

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

struct Tag<'a> {
    name: &'a str,
    is_end: bool,
    is_empty: bool,
    /// The tag and the text up to the next one.
    source: &'a str,
}

impl Tag<'_> {
    fn is_among(&self, names: &[&str]) -> bool {
        names.iter().any(|name| name.eq_ignore_ascii_case(self.name))
    }
}

/// The tags, passing over comments and the content of scripts and styles.
fn tags(html: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut rest = html;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find('<')?..];
            let Some(comment) = rest.strip_prefix("<!--") else { break };
            rest = comment.split_once("-->")?.1;
        }
        let source;
        (source, rest) = rest.split_at(rest[1..].find('<').map_or(rest.len(), |at| at + 1));
        let is_end = source.starts_with("</");
        let inside = source[1 + usize::from(is_end)..].split('>').next()?;
        let name = inside.split(|c: char| c.is_whitespace() || c == '/').next()?;
        let tag = Tag { name, is_end, is_empty: inside.ends_with('/'), source };
        if !is_end && !tag.is_empty && tag.is_among(&RAW) {
            let ends = |&(at, _): &(usize, &str)| {
                rest.get(at + 2..at + 2 + name.len())
                    .is_some_and(|end| end.eq_ignore_ascii_case(name))
            };
            rest = &rest[rest.match_indices("</").find(ends).map_or(rest.len(), |(at, _)| at)..];
        }
        Some(tag)
    })
}

/// Whether this opens a whole page, and not a fragment or a template for one.
pub fn is_page(html: &str) -> bool {
    let opens = |tag: Tag| {
        let doctype = tag.source.split_whitespace().nth(1).and_then(|kind| kind.get(..4));
        tag.is_among(&["html"])
            || tag.is_among(&["!doctype"])
                && doctype.is_some_and(|kind| kind.eq_ignore_ascii_case("html"))
    };
    if !html.trim_start().starts_with('<')
        || !tags(html).find(|tag| tag.name != "?xml").is_some_and(opens)
    {
        return false;
    }
    let (mut placeholders, mut quoting) = (0, 0_usize);
    for tag in tags(html) {
        if tag.is_among(&["pre", "code"]) {
            quoting = if tag.is_end { quoting.saturating_sub(1) } else { quoting + 1 };
        }
        let is_script = !tag.is_end && tag.is_among(&["script", "style"]);
        if quoting == 0 && !is_script {
            placeholders += usize::from(PLACEHOLDERS.iter().any(|mark| tag.source.contains(mark)));
        }
    }
    placeholders * BYTES_PER_PLACEHOLDER < html.len()
}

/// Whether more than `limit` elements are open at some point.
pub fn is_deeper(html: &str, limit: usize) -> bool {
    let mut open: Vec<&str> = Vec::new();
    tags(html).any(|tag| {
        if tag.is_end {
            match open.iter().rposition(|name| name.eq_ignore_ascii_case(tag.name)) {
                Some(at) if tag.is_among(&BLOCKS) => open.truncate(at),
                Some(at) => drop(open.remove(at)),
                None => {}
            }
        } else if tag.name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !tag.is_among(&UNCLOSED)
            // In HTML `<div/>` opens an element all the same.
            && (!tag.is_empty || tag.is_among(&BLOCKS))
        {
            open.push(tag.name);
        }
        open.len() > limit
    })
}
