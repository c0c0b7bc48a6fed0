//! A page's text as Markdown, for a reader rather than a renderer.

use std::collections::BTreeSet;
use std::sync::Arc;

use htmd::element_handler::{Context, HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, HrStyle, Options};
use htmd::{Element, HtmlToMarkdown};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::style::{Look, Styles};
use super::{pieces, tags};
use crate::formats::lines;
use crate::text::Slice;

/// htmd recurses through the tree, and the caller's thread may have little stack.
const STACK: usize = 32 << 20;
/// Cells that span columns or rows are followed across this many columns.
const WIDEST: usize = 100;

const SKIPPED: [&str; 7] = ["script", "style", "noscript", "template", "svg", "iframe", "canvas"];
/// The elements that navigation is made of, and the roles, classes and ids that say so.
const CONTAINERS: [&str; 9] =
    ["nav", "div", "ul", "ol", "header", "footer", "aside", "section", "form"];
const NAVIGATION: [&str; 8] = [
    "nav",
    "navbar",
    "navigation",
    "menubar",
    "breadcrumb",
    "breadcrumbs",
    "contentinfo",
    "site-footer",
];

pub enum Failure {
    TooDeep,
    /// The body is empty until its scripts run, so the markup is all there is to read.
    NoText,
}

pub fn convert(html: &str, deepest: usize) -> Result<String, Failure> {
    let work = || {
        let converter = converter(html);
        let (mut title, mut body) = (None, String::new());
        for piece in pieces::of(html) {
            let tree = converter.html_to_tree(&piece).map_err(|_| Failure::NoText)?;
            let root = tree.root();
            if is_deeper(&root, deepest) {
                return Err(Failure::TooDeep);
            }
            let text_of = |name: &str| {
                let node = root.find(|node| node.tag_name() == Some(name))?;
                let text = tidied(&unescaped(&converter.convert(&node).ok()?));
                Some(text).filter(|text| !text.trim().is_empty())
            };
            title = title.or_else(|| text_of("title"));
            if let Some(text) = text_of("body") {
                let is_one_table = body.ends_with("|\n") && text.starts_with('|');
                let gap = if body.is_empty() || is_one_table { "" } else { "\n" };
                body.extend([gap, text.trim_end(), "\n"]);
            }
        }
        if body.is_empty() {
            return Err(Failure::NoText);
        }
        let title = title.map_or(String::new(), |title| title.trim().to_owned() + "\n\n");
        Ok(title + &body)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let outcome = thread.map_err(|_| Failure::NoText)?.join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The parser opens elements that the source only implies, so its tree is measured too.
fn is_deeper(node: &Node, room: usize) -> bool {
    let elements = node.children();
    elements
        .iter()
        .filter(|child| child.tag_name().is_some())
        .any(|child| room == 0 || is_deeper(&child, room - 1))
}

fn converter(html: &str) -> HtmlToMarkdown {
    let styles = Arc::new(Styles::of(html));
    let for_tables = styles.clone();
    let names: BTreeSet<&str> = tags::of(html).map(|tag| tag.name).chain(["body"]).collect();
    let names: BTreeSet<String> = names.into_iter().map(str::to_ascii_lowercase).collect();
    let options = Options {
        hr_style: HrStyle::Dashes,
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    HtmlToMarkdown::builder()
        .options(options)
        .add_handler(CONTAINERS.to_vec(), container)
        .add_handler(vec!["a"], link)
        .add_handler(vec!["img"], image)
        .add_handler(vec!["sup", "del", "s", "strike"], marked)
        .add_handler(vec!["pre"], preformatted)
        .add_handler(vec!["table"], move |handlers: &dyn Handlers, element: &Element| {
            table(handlers, element, &for_tables)
        })
        .add_handler(
            names.iter().map(String::as_str).collect(),
            move |handlers: &dyn Handlers, element: &Element| styled(handlers, element, &styles),
        )
        .skip_tags(SKIPPED.to_vec())
        .build()
}

fn holds(node: &Node, names: &[&str]) -> bool {
    let is_named = |node: &Node| node.tag_name().is_some_and(|name| names.contains(&name));
    node.children().iter().any(|child| child.find(is_named).is_some())
}

fn container(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let says = |attribute| {
        let value = element.node.attr(attribute);
        value.is_some_and(|value| value.split(' ').any(|word| NAVIGATION.contains(&word)))
    };
    let is_navigation = element.tag == "nav" || ["role", "class", "id"].into_iter().any(says);
    // A `<nav>` that is never closed holds the whole page.
    if is_navigation && !holds(element.node, &["main", "article", "h1"]) {
        return None;
    }
    handlers.fallback(element)
}

/// An element, marked if its style hides it or strikes it out. Hidden text stays, as a tab or a
/// fold-out may hold the answer.
fn styled(handlers: &dyn Handlers, element: &Element, styles: &Styles) -> Option<HandlerResult> {
    let result = handlers.fallback(element)?;
    match styles.look(element.node) {
        Look::Plain => Some(result),
        // A page that is hidden whole only waits for its scripts.
        _ if element.tag == "body" || holds(element.node, &["main", "h1"]) => Some(result),
        look => Some(look.mark(result.content).into()),
    }
}

/// A link without its tooltip, and without an address that only leads elsewhere on the page.
fn link(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let text = handlers.walk_children_content(element.node, element.context);
    let href = element.node.attr("href");
    let href = href.as_deref().unwrap_or_default().trim();
    let label = text.trim();
    if href.starts_with('#') && matches!(label, "¶" | "§" | "#" | "\\#" | "🔗") {
        return None;
    }
    let is_local = href.is_empty()
        || ["#", "javascript:", "data:"].iter().any(|opening| href.starts_with(opening));
    if is_local || element.context.literal || label.is_empty() || label == href {
        return Some(text.into());
    }
    let before = if text.starts_with(char::is_whitespace) { " " } else { "" };
    let after = if text.ends_with(char::is_whitespace) { " " } else { "" };
    Some(format!("{before}[{}]({href}){after}", lines::unpadded(label)).into())
}

/// An image as its description. One without any is decoration.
fn image(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let description = lines::unpadded(&element.node.attr("alt")?);
    (!description.is_empty()).then(|| format!("![{description}]").into())
}

/// Text whose look carries its meaning: ten to the sixth is not 106, nor an old price the price.
fn marked(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let text = handlers.walk_children_content(element.node, element.context);
    let (before, after) = if element.tag == "sup" { ("^", "") } else { ("~~", "~~") };
    Some(if text.trim().is_empty() { text } else { format!("{before}{text}{after}") }.into())
}

/// htmd fences a `<pre>` only if it holds `<code>`.
fn preformatted(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    if element.context.literal || holds(element.node, &["code"]) {
        return handlers.fallback(element);
    }
    let text =
        handlers.walk_children_content(element.node, Context { literal: true, ..element.context });
    let ticks = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(ticks + 1));
    Some(format!("\n\n{fence}\n{}\n{fence}\n\n", text.trim_matches('\n')).into())
}

/// A line for each row, unpadded. htmd would lose the rows of a table with no header, and let
/// a cell that spans columns or rows push its neighbours under the wrong names.
fn table(handlers: &dyn Handlers, element: &Element, styles: &Styles) -> Option<HandlerResult> {
    if holds(element.node, &["table", "pre", "h1", "h2", "h3"]) {
        // Such a table only lays the page out.
        let text = handlers.walk_children_content(element.node, element.context);
        return Some(format!("\n\n{text}\n\n").into());
    }
    let text_of = |node: &Node| {
        lines::unpadded(&handlers.walk_children_content(node, element.context)).replace('|', "\\|")
    };
    let cells_of = |row: Node| children(&row).filter(|cell| cell.tag_name().is_some()).count();
    // `colspan=1000` only means all of the columns.
    let rows = children(element.node).flat_map(|section| children(&section));
    let widest = rows.map(cells_of).max().unwrap_or(1).clamp(1, WIDEST);
    let mut markdown = String::from("\n\n");
    // For each column, how many more rows the cell above covers.
    let (mut covered, mut is_first) = ([0_usize; WIDEST], true);
    for section in children(element.node) {
        if section.tag_name() == Some("caption") {
            markdown.extend([&text_of(&section), "\n\n"]);
        }
        for row in children(&section).filter(|row| row.tag_name() == Some("tr")) {
            let (mut cells, mut own) = (Vec::new(), 0);
            for cell in children(&row).filter(|cell| matches!(cell.tag_name(), Some("td" | "th"))) {
                let span = |name| {
                    cell.attr(name).and_then(|span| span.parse().ok()).unwrap_or(1_usize).max(1)
                };
                while covered.get(cells.len()).is_some_and(|&rows| rows > 0) {
                    cells.push(String::new());
                }
                let (start, width) = (cells.len(), span("colspan").min(widest));
                covered.iter_mut().skip(start).take(width).for_each(|rows| *rows = span("rowspan"));
                let looks = [&cell, &row, &section].map(|node| styles.look(node));
                cells.push(looks.into_iter().fold(text_of(&cell), |text, look| look.mark(text)));
                own = cells.len();
                cells.resize(start + width, String::new());
            }
            // What the last cell spans puts nothing under a wrong name, and may be very wide.
            cells.truncate(if is_first { cells.len() } else { own });
            covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
            if cells.iter().any(|cell| !cell.is_empty()) {
                markdown.push('|');
                for cell in &cells {
                    markdown.extend([" ", cell, if cell.is_empty() { "|" } else { " |" }]);
                }
                markdown.push('\n');
                if std::mem::take(&mut is_first) && !holds(&row, &["td"]) {
                    markdown.extend([&"|-".repeat(cells.len()), "|\n"]);
                }
            }
        }
    }
    Some((markdown + "\n").into())
}

fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}

/// The Markdown without the empty lines that wordless elements leave.
fn tidied(markdown: &str) -> String {
    let (mut tidy, mut is_code) = (String::with_capacity(markdown.len()), false);
    for line in markdown.lines().map(str::trim_end) {
        is_code ^= line.trim_start().starts_with("```");
        if is_code || !line.is_empty() || !(tidy.is_empty() || tidy.ends_with("\n\n")) {
            tidy.extend([line, "\n"]);
        }
    }
    tidy
}

/// The Markdown without the backslashes that would break up names such as `max_size`.
fn unescaped(markdown: &str) -> String {
    let (mut plain, mut copied, mut read) = (String::with_capacity(markdown.len()), 0, 0);
    let mut is_code = false;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            // The parser starts a new text after each escaping backslash, and leaves that out.
            Event::Text(text) if !is_code => {
                if range.start > read
                    && markdown.span(..range.start).ends_with('\\')
                    && !text.starts_with(['|', '`', '#'])
                {
                    plain += markdown.span(copied..range.start - 1);
                    copied = range.start;
                }
                read = range.end;
            }
            _ => {}
        }
    }
    plain + markdown.span(copied..)
}
