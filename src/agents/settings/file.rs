//! Edits a settings file so that its layout and its comments stay.

use std::ops::Range;

use anyhow::{Context, Result};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde_json::Value;

use crate::agents::splice::{Node, quote};
use crate::text::Slice;

pub struct SettingsFile<'a> {
    text: &'a str,
    /// The text with a space for each byte of a comment. Nodes are parts of this.
    json: String,
}

/// New text for a range of the file.
struct Edit {
    range: Range<usize>,
    text: String,
}

impl Edit {
    fn insert(at: usize, text: String) -> Self {
        Self { range: at..at, text }
    }

    fn delete(range: Range<usize>) -> Self {
        Self { range, text: String::new() }
    }
}

impl<'a> SettingsFile<'a> {
    pub fn new(text: &'a str, allows_comments: bool) -> Self {
        let mut file = Self { text, json: text.to_owned() };
        let body = text.trim_start_matches('\u{feff}');
        let (mut scanner, skipped) =
            (Scanner::new(body, &ScannerOptions::default()), text.len() - body.len());
        while allows_comments && let Ok(Some(token)) = scanner.scan() {
            if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
                let comment = skipped + scanner.token_start()..skipped + scanner.token_end();
                file.json.replace_range(comment.clone(), &" ".repeat(comment.len()));
            }
        }
        file
    }

    pub fn root(&self) -> Result<Node<'_>> {
        Node::parse(&self.json).context("it is not plain JSON")
    }

    /// The text with this string in place of a value.
    pub fn replace(&self, old: Node, new: &str) -> String {
        self.apply([Edit { range: old.span(&self.json), text: quote(new) }])
    }

    /// The text with one more item or member at the end of `parent`, laid out like the rest.
    pub fn append(&self, parent: Node, key: Option<&str>, value: &Value) -> String {
        let span = parent.span(&self.json);
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let filled =
            self.json.lines().zip(self.text.lines()).filter(|(json, _)| !json.trim().is_empty());
        let step =
            filled.map(|(_, line)| indent(line)).find(|step| !step.is_empty()).unwrap_or("  ");
        let outer =
            indent(self.text.span(..span.start + 1).rsplit('\n').next().unwrap_or_default());
        let key = key.map(|key| quote(key) + ": ").unwrap_or_default();
        let indented = |line: &str| {
            let depth = 1 + indent(line).len() / 2;
            format!("{newline}{outer}{}{}", step.repeat(depth), line.trim_start())
        };
        let lines: String = format!("{key}{value:#}").lines().map(indented).collect();
        // It goes after any comments, which belong to what is there already.
        let (close, end) = (span.end - 1, self.space_before(span.end - 1));
        let Some(last) = parent.children().last().map(|last| last.span(&self.json).end) else {
            return self
                .apply([Edit { range: end..close, text: format!("{lines}{newline}{outer}") }]);
        };
        let added = if parent.json.contains('\n') { lines } else { format!(" {key}{value}") };
        self.apply([Edit::insert(last, ",".to_owned()), Edit::insert(end, added)])
    }

    /// The text without this child of `parent`. It undoes [`Self::append`].
    pub fn remove(&self, parent: Node, child: Node) -> String {
        let (outer, own) = (parent.span(&self.json), child.span(&self.json));
        let comma_after =
            |at| self.json.span(at..outer.end).find(',').map(|distance| at + distance);
        let ends = parent.children().into_iter().map(|sibling| sibling.span(&self.json).end);
        let comma_before = ends.filter(|&end| end < own.end).max().and_then(comma_after);
        let after_separator = comma_before.unwrap_or(outer.start) + 1;
        // A member starts at its key.
        let start = own.end - self.json.span(after_separator..own.end).trim_start().len();
        // The line end after a comment must stay, unless another follows.
        let space = self.space_before(start);
        let follows_comment =
            self.json.span(..space).ends_with(' ') && self.text.span(space..start).contains('\n');
        let ends_line = self.text.span(own.end..outer.end).starts_with(['\r', '\n']);
        let member =
            Edit::delete(if follows_comment && !ends_line { start } else { space }..own.end);
        let is_last_in_parent =
            space == after_separator && self.text.span(own.end..outer.end - 1).trim().is_empty();
        match (comma_before, comma_after(own.end)) {
            (Some(comma), _) => self.apply([Edit::delete(comma..comma + 1), member]),
            (None, Some(comma)) => self.apply([member, Edit::delete(comma..comma + 1)]),
            (None, None) if is_last_in_parent => self.apply([Edit::delete(space..outer.end - 1)]),
            (None, None) => self.apply([member]),
        }
    }

    /// Where the white space that ends here starts.
    fn space_before(&self, at: usize) -> usize {
        self.text.span(..at).trim_end().len()
    }

    /// The text after these edits, which are in order.
    fn apply<const N: usize>(&self, edits: [Edit; N]) -> String {
        let mut edited = self.text.to_owned();
        for Edit { range, text } in edits.into_iter().rev() {
            edited.replace_range(range, &text);
        }
        edited
    }
}

fn indent(line: &str) -> &str {
    line.strip_suffix(line.trim_start_matches([' ', '\t'])).unwrap_or_default()
}
