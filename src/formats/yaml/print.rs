//! Prints translated JSON as YAML again, indented as `kubectl` does it.

use super::outline::is_border;
use super::read::INDENT;
use super::scalar::{BLANK, Lookalikes};
use crate::formats::json::{self, Tape, Value};

/// Indentation multiplies a text's size by its depth. No input so large is parsed, so a text that
/// asks for more is not ours.
const SIZE_LIMIT: usize = 600_000_000;

/// `json` has a document or a border on each line.
pub fn documents(json: &str, lookalikes: Lookalikes) -> Option<String> {
    let mut printer = Printer { out: String::new(), lookalikes };
    let mut needs_border = false;
    for line in json.lines() {
        if is_border(line) {
            printer.out.extend([line, "\n"]);
        } else {
            printer.out.extend(needs_border.then_some("---\n"));
            printer.collection(Tape::parse(line, 0).ok()?.root(), 0)?;
        }
        needs_border = !is_border(line);
    }
    Some(printer.out)
}

struct Printer {
    out: String,
    lookalikes: Lookalikes,
}

impl Printer {
    /// The line is already indented for the first member.
    fn collection(&mut self, collection: Value, indent: usize) -> Option<()> {
        let is_mapping = collection.is_object();
        for (at, member) in collection.members().enumerate() {
            self.indent(if at == 0 { 0 } else { indent })?;
            match is_mapping {
                true => self.out.extend([&*json::unescape(member.key()), ":"]),
                false => self.out.push('-'),
            }
            if member.is_leaf() {
                self.scalar(member, indent + INDENT)?;
            } else if is_mapping {
                let inner = indent + if member.is_object() { INDENT } else { 0 };
                self.out.push('\n');
                self.indent(inner)?;
                self.collection(member, inner)?;
            } else {
                self.out.push(' ');
                self.collection(member, indent + INDENT)?;
            }
        }
        Some(())
    }

    fn scalar(&mut self, value: Value, indent: usize) -> Option<()> {
        let spelling = self.lookalikes.spelling(value);
        for (at, line) in (if spelling == BLANK { "" } else { &spelling }).split('\n').enumerate() {
            if !line.is_empty() {
                self.indent(if at == 0 { 1 } else { indent })?;
            }
            self.out.extend([line, "\n"]);
        }
        Some(())
    }

    fn indent(&mut self, spaces: usize) -> Option<()> {
        self.out.extend(std::iter::repeat_n(' ', spaces));
        (self.out.len() <= SIZE_LIMIT).then_some(())
    }
}
