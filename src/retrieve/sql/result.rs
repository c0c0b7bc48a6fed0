//! A query's result as tab-separated lines, within a budget.

use rusqlite::types::ValueRef;
use rusqlite::{Result, Statement};

use crate::{marker, text, tokens};

/// The rows that are not shown are counted up to this many.
const MOST_COUNTED: usize = 10_000_000;
/// No text has more bytes than this to a token, unless it is nearly all one character.
const BYTES_PER_TOKEN: usize = 16;

pub struct Table {
    pub header: Vec<String>,
    /// The first rows: at least as many as fit the budget.
    rows: Vec<Vec<String>>,
    count: usize,
}

impl Table {
    pub fn read(statement: &mut Statement, budget: usize) -> Result<Self> {
        let header: Vec<String> = statement.column_names().map(str::to_owned).collect();
        let (mut results, mut rows, mut count) = (statement.query([])?, Vec::new(), 0);
        let (room, mut bytes) = (budget.saturating_mul(BYTES_PER_TOKEN), 0);
        while let Some(result) = results.next()? {
            count += 1;
            if bytes <= room {
                let cells = (0..header.len()).map(|at| result.get_ref(at).map(cell));
                let row: Vec<String> = cells.collect::<Result<_>>()?;
                bytes += row.iter().map(|cell| cell.len() + 1).sum::<usize>();
                rows.push(row);
            } else if count > MOST_COUNTED {
                break;
            }
        }
        Ok(Self { header, rows, count })
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether it is what counts and sums give where no row matches.
    pub fn is_all_zero(&self) -> bool {
        self.count == 1 && self.rows[0].iter().all(|cell| cell == "0" || cell == "NULL")
    }

    /// As many whole rows as fit. If the first does not, its longest cells are clipped.
    pub fn print(&self, notes: &[String], budget: usize) -> String {
        let fits =
            |page: &str| page.len() / BYTES_PER_TOKEN <= budget && tokens::count(page) <= budget;
        let counts: Vec<usize> = (1..=self.rows.len()).collect();
        let whole = self.page(notes, self.rows.len(), usize::MAX);
        if fits(&whole) {
            return whole;
        }
        let shown = counts.partition_point(|&rows| fits(&self.page(notes, rows, usize::MAX)));
        if shown > 0 {
            return self.page(notes, shown, usize::MAX);
        }
        let widths = std::iter::successors(Some(budget.saturating_mul(4)), |width| {
            Some(width * 3 / 4).filter(|&width| width > 0)
        });
        widths.map(|width| self.page(notes, 1, width)).find(|page| fits(page)).unwrap_or_else(
            || {
                let rows = text::counted(self.count, "row");
                marker::remark(&format!(
                    "{rows}, none shown; select fewer columns or raise --budget"
                ))
            },
        )
    }

    fn page(&self, notes: &[String], shown: usize, width: usize) -> String {
        let rows = &self.rows[..shown];
        let mut said = Vec::new();
        if self.count > MOST_COUNTED {
            said.push(format!("cut to the first {shown} of over {MOST_COUNTED} rows"));
        } else if shown < self.count {
            said.push(format!("cut to the first {shown} of {} rows", self.count));
        }
        if rows.iter().flatten().any(|cell| text::clip(cell, width) != *cell) {
            said.push("long cells cut".to_owned());
        }
        if !said.is_empty() {
            said.push("narrow the query or raise --budget".to_owned());
        }
        said.extend_from_slice(notes);
        let mut page = String::new();
        if !said.is_empty() {
            page = marker::remark(&text::inert(&said.join("; ")));
        }
        for row in std::iter::once(&self.header).chain(rows) {
            let escaped =
                |cell: &String| text::inert(&text::clip(cell, width)).replace('\t', "\\t");
            page += &row.iter().map(escaped).collect::<Vec<_>>().join("\t");
            page.push('\n');
        }
        page
    }
}

fn cell(value: ValueRef) -> String {
    match value {
        ValueRef::Null => "NULL".to_owned(),
        ValueRef::Integer(number) => number.to_string(),
        // Sums leave noise after the fifteenth digit.
        ValueRef::Real(number) => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            String::from_utf8_lossy(bytes).into_owned()
        }
    }
}
