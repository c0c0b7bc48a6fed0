//! Columns with a bar between them, as psql, mysql and Markdown draw them.

use std::borrow::Cow;

use super::{Layout, Record, Sheet, Table, header};
use crate::formats::lines;

pub const BARS: [char; 2] = ['|', '│'];

#[derive(Clone, Copy)]
pub struct Border {
    pub bar: char,
    /// Whether a bar also opens and closes each line.
    pub is_boxed: bool,
}

impl Border {
    pub fn line(self, cells: &[Cow<str>]) -> String {
        let bar = self.bar;
        let inside = cells.join(&format!(" {bar} "));
        if self.is_boxed { format!("{bar} {inside} {bar}") } else { inside }
    }

    fn record<'a>(self, lines: &[Cow<'a, str>], at: usize) -> Option<Record<'a>> {
        let record = Record::of(lines, at, |line| {
            let inside =
                line.trim().strip_prefix(self.bar).and_then(|it| it.strip_suffix(self.bar));
            inside
                .filter(|_| self.is_boxed)
                .unwrap_or(line)
                .split(self.bar)
                .map(str::trim)
                .collect()
        });
        let line = &lines[at];
        (!header::is_rule(line) && lines::same_words(line, &self.line(&record.cells)))
            .then_some(record)
    }
}

/// The tables whose first header is this line.
pub fn read<'a>(lines: &[Cow<'a, str>], start: usize) -> Option<Sheet<'a>> {
    let bar = BARS.into_iter().find(|&bar| lines[start].contains(bar))?;
    let border = Border { bar, is_boxed: lines[start].trim_start().starts_with(bar) };
    let is_ruled = |at: usize| lines.get(at + 1).is_some_and(|next| header::is_rule(next));
    if !is_ruled(start) {
        return None;
    }
    let mut tables: Vec<Table> = Vec::new();
    // A ruled line is a new header only after a break: some tables rule every row.
    let mut is_broken = true;
    for (at, line) in lines.iter().enumerate().skip(start) {
        match border.record(lines, at).filter(|record| record.cells.len() > 1) {
            Some(header) if is_broken && is_ruled(at) && header::are_names(&header.cells) => {
                tables.push(Table { header, rows: Vec::new() });
                is_broken = false;
            }
            Some(row) if row.cells.len() == tables.last()?.header.cells.len() => {
                tables.last_mut()?.rows.push(row);
                is_broken = false;
            }
            _ => is_broken |= !line.contains(bar) && (!header::is_rule(line) || is_ruled(at)),
        }
    }
    (!tables.is_empty()).then_some(Sheet { layout: Layout::Bordered(border), tables })
}
