//! What a page holds besides text. Where scripts draw the page, this is its content.

use super::tags::{self, Tag};

const CONTROLS: [&str; 6] = ["form", "input", "select", "option", "textarea", "button"];

/// The tags of the page's forms as they are, and then the scripts that hold data.
pub fn forms_and_data(html: &str) -> String {
    let (mut forms, mut data) = (String::new(), String::new());
    for tag in tags::of(html) {
        if tag.is_among(if tag.is_end { &["form"] } else { &CONTROLS }) {
            let label = if tag.is_end { "" } else { tag.text.trim() };
            forms.extend([tag.markup, label, "\n"]);
        } else if !tag.is_end && tag.is_among(&["script"]) && holds_data(&tag) {
            data.extend(["\n", tag.text.trim(), "\n"]);
        }
    }
    let titled = |title: &str, text: String| {
        if text.is_empty() { text } else { format!("\n[{title}]\n{}", text.trim_start()) }
    };
    (titled("forms", forms) + &titled("inline data", data)).replace("\r\n", "\n")
}

/// Whether a script is JSON, or literals more than logic.
fn holds_data(script: &Tag) -> bool {
    let code = script.text.trim();
    let count = |marks: &[char]| code.matches(marks).count();
    // Literals part their values with commas and colons, where code has calls and statements.
    let is_literal = code.contains(['[', '{']) && count(&[',', ':']) > 2 * count(&['(', ';']);
    !code.is_empty() && (script.markup.contains("json") || is_literal)
}
