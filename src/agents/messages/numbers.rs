//! The column of line numbers that a tool puts before a file's lines.

use super::call::Call;
use crate::agents::reading;
use crate::agents::shell::Line;
use crate::text::Slice;

/// `nl`, `cat -n` and the file tools that copy them pad their numbers to this width.
const PADDED: usize = 6;
/// What may stand between a number and its line.
const SEPARATORS: [&str; 4] = ["\t", "→", ": ", "| "];

/// Which columns a call may have added. Any other is the file's own, such as a table's ids.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    None,
    /// Padded numbers.
    Command,
    /// The same, or numbers before a mark other than a tab.
    Tool,
    /// Claude Code's `Read` numbers every line, and need not pad.
    Always,
}

impl Numbering {
    pub fn of(call: &Call) -> Self {
        let numbers = |line: &String| {
            (line.contains("nl") || line.contains("cat"))
                && Line::parse(line).innermost().into_iter().any(reading::numbers_lines)
        };
        if call.tool == "Read" {
            Self::Always
        } else if reading::is_reading_tool(&call.tool) {
            Self::Tool
        } else if call.lines().iter().any(numbers) {
            Self::Command
        } else {
            Self::None
        }
    }

    fn split(self, whole: &str) -> Option<Row<'_>> {
        let digits = whole.trim_start_matches(' ');
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = digits.span(..digits.len() - rest.len()).parse::<u32>().ok()?;
        let separator = SEPARATORS.into_iter().find(|separator| rest.starts_with(separator))?;
        let is_padded = whole.len() - rest.len() == PADDED && whole.starts_with(' ');
        let is_added = match self {
            Self::None => false,
            Self::Command => is_padded,
            Self::Tool => is_padded || separator != "\t",
            Self::Always => true,
        };
        let text = rest.span(separator.len()..);
        is_added.then_some(Row { whole, number: Some(number as usize), separator, text })
    }
}

/// A line of a read.
#[derive(Clone, Copy)]
pub struct Row<'t> {
    /// As it came, with its line end.
    pub whole: &'t str,
    pub number: Option<usize>,
    pub separator: &'static str,
    /// The file's own line, with its line end.
    pub text: &'t str,
}

impl<'t> Row<'t> {
    pub fn all(read: &'t str, numbering: Numbering) -> Vec<Self> {
        let bare = |whole| Self { whole, number: None, separator: "", text: whole };
        let row = |whole| numbering.split(whole).unwrap_or_else(|| bare(whole));
        read.split_inclusive('\n').map(row).collect()
    }

    /// Whether this line's number, if any, is told by that of the line before.
    pub fn follows(&self, before: &Self) -> bool {
        self.number == before.number.map(|number| number + 1) && self.separator == before.separator
    }

    /// Whether the line can be read without its number. After `: ` it would look like other text.
    pub fn may_lose_number(&self) -> bool {
        matches!(self.separator, "\t" | "→")
    }
}
