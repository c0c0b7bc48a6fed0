//! What a page's own styles hide or strike out. Style sheets that it only links to are not read,
//! nor rules that depend on the screen.

use foldhash::HashMap;
use htmd::node::Node;
use simplecss::{AttributeOperator, DeclarationTokenizer, PseudoClass, Selector};

use super::tags;
use crate::text::Slice;

/// What browsers do unasked, and the classes with which the common frameworks strike text out.
const DEFAULTS: &str = "[hidden]{display:none}\
    .line-through,.text-decoration-line-through,.strikethrough{text-decoration:line-through}";
/// So many rules are kept for one class, id or tag, which bounds the time for each element.
const MOST_RULES: usize = 32;
/// The parser's time grows with the square of its text where that has errors, so it sees no more.
const LONGEST: usize = 2000;
/// Matching takes time that grows with the page's depth to the power of a selector's steps.
const MOST_STEPS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Property {
    Display,
    Visibility,
    Decoration,
}

/// A declaration of one of the properties.
#[derive(Clone, Copy)]
struct Setting {
    property: Property,
    /// Whether it hides or strikes out. Any other value may overrule one that does.
    takes_away: bool,
    is_important: bool,
}

struct Rule {
    selector: String,
    /// Its place in the page. Of two that are equally specific, the later wins.
    order: usize,
    settings: Vec<Setting>,
}

#[derive(Default)]
pub struct Styles {
    /// By the class, id or tag that ends the selector.
    rules: HashMap<String, Vec<Rule>>,
    count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Plain,
    Hidden,
    Struck,
}

impl Styles {
    pub fn of(html: &str) -> Self {
        let mut styles = Self::default();
        styles.read(DEFAULTS);
        for tag in tags::of(html).filter(|tag| !tag.is_end && tag.is_among(&["style"])) {
            if !tag.markup.contains("print") {
                styles.read(tag.text);
            }
        }
        styles
    }

    fn read(&mut self, sheet: &str) {
        let (mut depth, mut start, mut opening) = (0_usize, 0, 0);
        for (at, brace) in sheet.match_indices(['{', '}']) {
            if brace == "{" {
                opening = if depth == 0 { at } else { opening };
                depth += 1;
                continue;
            }
            depth = depth.saturating_sub(1);
            if depth == 0 {
                self.add(sheet.span(start..opening), sheet.span(opening + 1..at));
                start = at + 1;
            }
        }
    }

    fn add(&mut self, before: &str, declarations: &str) {
        let selectors = before.rsplit("*/").next().and_then(|it| it.rsplit(';').next());
        let selectors = selectors.unwrap_or_default().trim();
        let settings = settings(declarations);
        if settings.is_empty() || selectors.starts_with('@') {
            return;
        }
        self.count += 1;
        for selector in selectors.split(',').map(str::trim) {
            let steps = selector.split([' ', '>', '+']).filter(|step| !step.is_empty());
            let last = steps.clone().next_back().unwrap_or_default();
            let last = last.split(['[', ':']).next().unwrap_or_default();
            let name = last.rsplit(['.', '#', '*']).next().unwrap_or_default();
            let rules = self.rules.entry(name.to_owned()).or_default();
            if rules.len() < MOST_RULES && steps.count() <= MOST_STEPS && selector.len() <= LONGEST
            {
                let (selector, settings) = (selector.to_owned(), settings.clone());
                rules.push(Rule { selector, order: self.count, settings });
            }
        }
    }

    /// How the element looks for its own sake, whatever those around it do.
    pub fn look(&self, node: &Node) -> Look {
        let [classes, id, inline] = ["class", "id", "style"].map(|name| node.attr(name));
        let classes = classes.as_deref().unwrap_or_default().split_ascii_whitespace();
        let names = classes.chain(id.as_deref()).chain(node.tag_name());
        let is_plain = node.attrs().is_empty();
        let names = names.chain((!is_plain).then_some(""));
        let mut found = Vec::new();
        for rule in names.filter_map(|name| self.rules.get(name)).flatten() {
            let selector = Selector::parse(&rule.selector);
            if let Some(selector) = selector.filter(|it| it.matches(&Element(node.clone()))) {
                let rank = (selector.specificity(), rule.order);
                found.extend(rule.settings.iter().map(|&setting| (setting, rank)));
            }
        }
        let inline = settings(inline.as_deref().unwrap_or_default());
        found.extend(inline.into_iter().map(|setting| (setting, ([u8::MAX; 3], 0))));
        let takes_away = |property: Property| {
            let own = found.iter().filter(|(setting, _)| setting.property == property);
            let winner = own.max_by_key(|(setting, rank)| (setting.is_important, *rank));
            winner.is_some_and(|(setting, _)| setting.takes_away)
        };
        if takes_away(Property::Display) || takes_away(Property::Visibility) {
            Look::Hidden
        } else if takes_away(Property::Decoration) {
            Look::Struck
        } else {
            Look::Plain
        }
    }
}

fn settings(declarations: &str) -> Vec<Setting> {
    // Each is parsed alone, as the parser gives up at the first that is newer than it.
    let setting = |text: &str| {
        let text = text.span(..LONGEST).to_ascii_lowercase();
        let declaration = DeclarationTokenizer::from(&*text).next()?;
        let (property, takes_away) = match declaration.name {
            "display" => (Property::Display, declaration.value == "none"),
            "visibility" => (Property::Visibility, declaration.value != "visible"),
            "text-decoration" | "text-decoration-line" => {
                (Property::Decoration, declaration.value.contains("line-through"))
            }
            _ => return None,
        };
        Some(Setting { property, takes_away, is_important: declaration.important })
    };
    declarations.split(';').filter_map(setting).collect()
}

impl Look {
    /// The Markdown with a mark on each line, so that no cut can part a line from its mark.
    pub fn mark(self, markdown: String) -> String {
        let (open, close) = match self {
            Self::Plain => return markdown,
            Self::Hidden => ("[hidden: ", "]"),
            Self::Struck => ("~~", "~~"),
        };
        let (mut marked, mut is_code) = (String::new(), false);
        for line in markdown.split_inclusive('\n') {
            let words = line.trim();
            if words.starts_with("```") {
                is_code = !is_code;
                marked.extend(is_code.then(|| format!("{open}the code below{close}\n")));
                marked += line;
            } else if is_code
                || words.is_empty()
                || words.starts_with(open) && words.ends_with(close)
            {
                marked += line;
            } else {
                let indent = line.len() - line.trim_start().len();
                let (before, after) = (line.span(..indent), line.span(indent + words.len()..));
                marked.extend([before, open, words, close, after]);
            }
        }
        marked
    }
}

struct Element<'a>(Node<'a>);

impl simplecss::Element for Element<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent().filter(|parent| parent.tag_name().is_some()).map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        let mut before = std::iter::successors(self.0.prev_sibling(), Node::prev_sibling);
        before.find(|node| node.tag_name().is_some()).map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name() == Some(name)
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        self.0.attr(name).is_some_and(|value| operator.matches(&value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}
