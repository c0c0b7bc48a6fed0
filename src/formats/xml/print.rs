//! Prints translated JSON as XML again, with a line for each element.

use quick_xml::escape::partial_escape;

use super::{ATTRIBUTE, COMMENT, DOCTYPE, INSTRUCTION, TEXT};
use crate::formats::json::{self, Tape, Value};

/// An array repeats its key for each item. No input so large is parsed, so a text that asks for
/// more is not ours.
const SIZE_LIMIT: usize = 600_000_000;

pub fn document(json: &str) -> Option<String> {
    let tape = Tape::parse(json, 0).ok()?;
    let mut xml = String::new();
    for member in tape.root().members() {
        for value in json::elements(member) {
            node(&mut xml, member.key(), value, 0)?;
            xml.push('\n');
        }
    }
    Some(xml)
}

fn node(xml: &mut String, name: &str, value: Value, depth: usize) -> Option<()> {
    if value.is_array() || xml.len() > SIZE_LIMIT {
        return None;
    }
    if value.is_object() {
        return element(xml, name, value, depth);
    }
    let text = json::unescape(value.content());
    let escaped = || partial_escape(&*text).replace('\r', "&#13;");
    match name {
        TEXT if depth == 0 => *xml += &text,
        TEXT => *xml += &escaped(),
        COMMENT => xml.extend(["<!--", &text, "-->"]),
        DOCTYPE => xml.extend(["<!DOCTYPE ", &text, ">"]),
        _ if name.starts_with(INSTRUCTION) => xml.extend(["<", name, " ", &text, "?>"]),
        _ => xml.extend(["<", name, ">", &escaped(), "</", name, ">"]),
    }
    Some(())
}

fn element(xml: &mut String, name: &str, element: Value, depth: usize) -> Option<()> {
    xml.extend(["<", name]);
    let mut members = element.members().peekable();
    while let Some(attribute) = members.next_if(|member| member.key().starts_with(ATTRIBUTE)) {
        let name = attribute.key().strip_prefix(ATTRIBUTE)?;
        xml.extend([" ", name, "=\"", &attribute_value(attribute), "\""]);
    }
    if members.peek().is_none() {
        *xml += "/>";
        return Some(());
    }
    xml.push('>');
    // A new line among text would become part of it.
    let has_text = members.clone().any(|member| member.key() == TEXT);
    let new_line = |xml: &mut String, depth: usize| {
        if !has_text {
            xml.push('\n');
            xml.extend(std::iter::repeat_n("  ", depth));
        }
    };
    for member in members {
        for value in json::elements(member) {
            new_line(xml, depth + 1);
            node(xml, member.key(), value, depth + 1)?;
        }
    }
    new_line(xml, depth);
    xml.extend(["</", name, ">"]);
    Some(())
}

/// A parser would read a tab or a line end in an attribute as a space.
fn attribute_value(attribute: Value) -> String {
    let text = partial_escape(json::unescape(attribute.content())).replace('"', "&quot;");
    text.replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;")
}
