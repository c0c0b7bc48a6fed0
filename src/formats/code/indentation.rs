//! Finds definitions in any language, and in code that does not parse, by indentation.

use super::{Definition, DefinitionKind};
use crate::signals::source;

/// Words that open something whose members are worth listing.
const HOLDERS: [&str; 14] = [
    "class",
    "module",
    "namespace",
    "interface",
    "trait",
    "impl",
    "object",
    "struct",
    "enum",
    "extension",
    "protocol",
    "defmodule",
    "describe",
    "extern",
];
/// A signature's parameters may take this many lines.
const LONGEST_SIGNATURE: usize = 8;

pub fn definitions(lines: &[&str]) -> Vec<Definition> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    // Braces, labels and preprocessor lines stand outside the indentation around them.
    let counts = |line: &str| {
        let line = line.trim();
        !line.is_empty()
            && !source::is_comment(line)
            && !line.starts_with(['#', ')'])
            && !matches!(line, "{" | "public:" | "private:" | "protected:")
    };
    let code: Vec<usize> = (0..lines.len()).filter(|&at| counts(lines[at])).collect();
    let (mut found, mut open): (Vec<Definition>, Vec<usize>) = (Vec::new(), Vec::new());
    for (nth, &at) in code.iter().enumerate() {
        let line = lines[at];
        while let Some(last) =
            open.pop_if(|last| indent(lines[found[*last].lines.start]) >= indent(line))
        {
            let closes = line.trim_start().starts_with(['}', ']']) || line.trim() == "end";
            found[last].lines.end = if closes { at + 1 } else { code[nth - 1] + 1 };
        }
        let parent = open.last().copied();
        let opens = code.get(nth + 1).is_some_and(|&next| indent(lines[next]) > indent(line));
        // What a condition guards is defined where the condition stands.
        let word = line.trim_start().split(|c: char| !c.is_alphabetic()).next();
        let is_guard = matches!(word, Some("if" | "else" | "elif" | "try" | "except" | "unless"));
        if !opens
            || is_guard
            || parent.is_some_and(|parent| found[parent].kind != DefinitionKind::Holder)
        {
            continue;
        }
        let opening = line.split(['(', '=']).next().unwrap_or(line);
        let kind = if opening.split_whitespace().any(|word| HOLDERS.contains(&word)) {
            DefinitionKind::Holder
        } else if line.trim_end().ends_with(['[', '=', ',']) && !line.contains('(')
            || line.trim_start().starts_with(['<', '"'])
        {
            DefinitionKind::Data
        } else {
            DefinitionKind::Function
        };
        let is_unclosed = line.matches('(').count() > line.matches(')').count();
        let closing =
            lines[at..].iter().take(LONGEST_SIGNATURE).position(|line| line.contains(')'));
        let body = at + 1 + if is_unclosed { closing.unwrap_or(0) } else { 0 };
        open.push(found.len());
        found.push(Definition { lines: at..lines.len(), body, kind, parent });
    }
    found
        .iter_mut()
        .for_each(|definition| definition.body = definition.body.min(definition.lines.end));
    found
}
