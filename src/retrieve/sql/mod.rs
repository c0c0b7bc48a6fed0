//! `--sql`: one read-only SELECT over the table `rows`.
//!
//! The columns that the query names are copied into a private, temporary database, which SQLite
//! keeps in memory until it outgrows its cache. Unlike a virtual table, a real one lets SQLite
//! index a join, and is mined only once however often the query reads it.

mod column;
mod functions;
mod query;
mod result;
mod rows;
mod sandbox;

use std::io::Write;
use std::ops::ControlFlow;

use anyhow::{Result, anyhow};

use super::window::Window;
use super::{Outcome, Source};
use crate::Format;
use crate::formats::json::Tree;
use crate::formats::table;
use column::Column;
use query::Query;
use rows::{Events, Extent, Lines, Records, Rows};
use sandbox::Sandbox;

/// The types of the columns are guessed from this many rows, and checked on all.
const FIRST_ROWS: usize = 1000;
/// An error names at most this many columns.
const LISTED: usize = 80;

/// Asks about the events, records or lines of a text, by its format.
pub fn on_source(
    source: &mut Source,
    window: Option<Window>,
    sql: &str,
    budget: usize,
    out: &mut dyn Write,
) -> Result<Outcome> {
    match source.format() {
        format if format == Some(Format::Log) || window.is_some() => {
            return ask(&mut Events::new(source, window), sql, budget, out);
        }
        Some(Format::Json | Format::Yaml) => {
            if let Some(tree) = super::tree(&source.whole("--sql")?)
                && tree.rows(None, &mut |_| Ok(())).is_ok()
            {
                return on_records(&tree, None, sql, budget, out);
            }
        }
        Some(Format::Table) => {
            let text = source.whole("--sql")?;
            let mut records = Records::new(|each| table::rows(&text, each).map(drop));
            return ask(&mut records, sql, budget, out);
        }
        _ => {}
    }
    ask(&mut Lines(source), sql, budget, out)
}

pub fn on_records(
    tree: &Tree,
    path: Option<&str>,
    sql: &str,
    budget: usize,
    out: &mut dyn Write,
) -> Result<Outcome> {
    ask(&mut Records::new(|each| tree.rows(path, each)), sql, budget, out)
}

fn ask(rows: &mut dyn Rows, sql: &str, budget: usize, out: &mut dyn Write) -> Result<Outcome> {
    let mut sandbox = Sandbox::new()?;
    let Plan { query, mut columns } = Plan::new(rows, Extent::Start, sql, &mut sandbox)
        .or_else(|_| Plan::new(rows, Extent::All, sql, &mut sandbox))?;
    let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let mut seen = 0;
    rows.scan(&names, &mut |at, value| _ = columns[at].value(value), &mut || {
        seen += 1;
        Ok(if seen < FIRST_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    columns.iter_mut().for_each(|column| _ = column.settle());
    sandbox.load(rows, &mut columns)?;
    if columns.iter_mut().fold(false, |changed, column| column.settle() | changed) {
        sandbox.load(rows, &mut columns)?;
    }
    let mut notes = rows.notes();
    for note in columns.iter().filter_map(Column::note) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    let table = sandbox.run(query, budget)?;
    if table.is_empty() {
        notes.extend(columns.iter().filter_map(Column::choices));
        notes.insert(0, "the query gives no rows".to_owned());
        return Ok(Outcome::Absent(notes.join("; ")));
    }
    out.write_all(table.print(&notes, budget).as_bytes())?;
    Ok(Outcome::WRITTEN)
}

/// A query that is known to compile, and the columns that it needs.
struct Plan {
    query: String,
    columns: Vec<Column>,
}

impl Plan {
    fn new(rows: &mut dyn Rows, extent: Extent, sql: &str, sandbox: &mut Sandbox) -> Result<Self> {
        let query = Query::new(sql);
        let names = rows.names(extent, &query)?;
        let used = names.iter().filter(|name| {
            query.mentions(name) || query.takes_all() && !rows.is_left_out_of_all(name)
        });
        let mut columns: Vec<Column> = used.map(|name| Column::new(name)).collect();
        if columns.is_empty() {
            columns.extend(names.first().map(|name| Column::new(name)));
        }
        let query = query.with_quotes_around(&names);
        sandbox.check(&query, &columns).map_err(|error| {
            let mut listed: Vec<_> =
                names.iter().take(LISTED).map(|name| query::spelled(name)).collect();
            if names.len() > LISTED {
                listed.push(format!("and {} more", names.len() - LISTED));
            }
            anyhow!("{error}; the table is `rows`, with the columns {}", listed.join(", "))
        })?;
        Ok(Self { query, columns })
    }
}
