//! Columns with a bar between them, as psql, mysql and Markdown draw them.

use std::borrow::Borrow;

use super::{Layout, Lines, Sheet, Table, header};
use crate::formats::lines;

pub const BARS: [char; 2] = ['|', '│'];

#[derive(Clone, Copy)]
pub struct Border {
    pub bar: char,
    /// Whether a bar also opens and closes each line.
    pub is_boxed: bool,
}

impl Border {
    pub fn line(self, cells: &[impl Borrow<str>]) -> String {
        let bar = self.bar;
        let inside = cells.join(&format!(" {bar} "));
        if self.is_boxed { format!("{bar} {inside} {bar}") } else { inside }
    }

    /// The cells of a line, unless it is a rule or they would not give it back.
    fn cells(self, line: &str) -> Option<Vec<&str>> {
        let inside = line.trim().strip_prefix(self.bar).and_then(|it| it.strip_suffix(self.bar));
        let inside = if self.is_boxed { inside.unwrap_or(line) } else { line };
        let cells: Vec<&str> = inside.split(self.bar).map(str::trim).collect();
        let is_row = cells.len() > 1 && !header::is_rule(line);
        (is_row && lines::same_words(line, &self.line(&cells))).then_some(cells)
    }
}

/// The tables whose first header is this line.
pub fn read(lines: Lines, start: usize) -> Option<Sheet> {
    let bar = BARS.into_iter().find(|&bar| lines.at(start).contains(bar))?;
    let border = Border { bar, is_boxed: lines.at(start).trim_start().starts_with(bar) };
    let is_ruled = |at: usize| header::is_rule(lines.at(at + 1));
    if !is_ruled(start) {
        return None;
    }
    let mut tables: Vec<Table> = Vec::new();
    // A ruled line is a new header only after a break: some tables rule every row.
    let mut is_broken = true;
    for (at, line) in (start..).zip(lines.iter(start..lines.count)) {
        match border.cells(line) {
            Some(names) if is_broken && is_ruled(at) && header::are_names(&names) => {
                tables.push(Table::new(at..at + 1, &names));
                is_broken = false;
            }
            Some(cells) if cells.len() == tables.last()?.width => {
                tables.last_mut()?.push(at..at + 1, &cells);
                is_broken = false;
            }
            _ => is_broken |= !line.contains(bar) && (!header::is_rule(line) || is_ruled(at)),
        }
    }
    (!tables.is_empty()).then_some(Sheet { layout: Layout::Bordered(border), tables })
}
