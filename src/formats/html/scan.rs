//! Tells a page from a template or a fragment, and measures its depth, without parsing it.

use super::tags::{self, Open, Tag};

/// A template has a placeholder in this many bytes, where a page may quote the odd one.
const BYTES_PER_PLACEHOLDER: usize = 8192;
const PLACEHOLDERS: [&str; 9] =
    ["{{", "{%", "<%", "<?php", "<?=", " th:", "@RenderBody", "@Html.", "%sveltekit."];

/// Whether this opens a whole page, and not a fragment or a template for one.
pub fn is_page(html: &str) -> bool {
    let opens = |tag: Tag| {
        let doctype = tag.markup.split_whitespace().nth(1).and_then(|kind| kind.get(..4));
        tag.is_among(&["html"])
            || tag.is_among(&["!doctype"])
                && doctype.is_some_and(|kind| kind.eq_ignore_ascii_case("html"))
    };
    if !html.trim_start().starts_with('<')
        || !tags::of(html).find(|tag| tag.name != "?xml").is_some_and(opens)
    {
        return false;
    }
    let (mut placeholders, mut quoting) = (0, 0_usize);
    for tag in tags::of(html) {
        if tag.is_among(&["pre", "code"]) {
            quoting = if tag.is_end { quoting.saturating_sub(1) } else { quoting + 1 };
        }
        let is_script = !tag.is_end && tag.is_among(&["script", "style"]);
        if quoting == 0 && !is_script {
            let has = |mark: &&str| tag.markup.contains(mark) || tag.text.contains(mark);
            placeholders += usize::from(PLACEHOLDERS.iter().any(has));
        }
    }
    placeholders * BYTES_PER_PLACEHOLDER < html.len()
}

/// Whether more than `limit` elements are open at some point.
pub fn is_deeper(html: &str, limit: usize) -> bool {
    let mut open = Open::default();
    tags::of(html).any(|tag| {
        open.pass(&tag);
        open.names.len() > limit
    })
}
