//! `--sql`: one read-only SELECT over the table `rows`.
//!
//! The columns that the query names are copied into a private, temporary database, which SQLite
//! keeps in memory until it outgrows its cache. Unlike a virtual table, a real one lets SQLite
//! index a join, and is mined only once however often the query reads it.

mod amount;
mod collation;
mod column;
mod functions;
mod numbers;
mod query;
mod result;
mod rows;
mod sandbox;
mod totals;
mod units;

use std::io::Write;
use std::ops::ControlFlow;

use anyhow::{Result, anyhow};

use super::window::Window;
use super::{Outcome, Source};
use crate::formats::json::Tree;
use crate::formats::table;
use crate::{Format, text};
use amount::Decimal;
use column::Column;
use query::Query;
use rows::{Events, Extent, Lines, Records, Rows};
use sandbox::Sandbox;
use units::Units;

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
        _ if window.is_some() => ask(&mut Events::new(source, window), sql, budget, out),
        Some(Format::Log) => match ask(&mut Events::new(source, None), sql, budget, out) {
            Err(error) if error.is::<Unplanned>() && is_ragged_table(source)? => {
                on_table(source, sql, budget, out)
            }
            asked => asked,
        },
        Some(Format::Json | Format::Yaml | Format::Xml | Format::Notebook) => {
            if let Some(tree) = super::tree(&source.whole("--sql")?)
                && tree.rows(None, &mut |_| Ok(())).is_ok()
            {
                let mut records = Records::new(|each| tree.rows(None, each));
                records.notes.extend(source.note());
                return ask(&mut records, sql, budget, out);
            }
            ask(&mut Lines(source), sql, budget, out)
        }
        Some(Format::Table) => on_table(source, sql, budget, out),
        Some(Format::Text) if is_ragged_table(source)? => on_table(source, sql, budget, out),
        _ => ask(&mut Lines(source), sql, budget, out),
    }
}

/// Whether the text opens as CSV does, though too many rows lack cells for the filter to know it.
fn is_ragged_table(source: &mut Source) -> Result<bool> {
    let mut is_table = false;
    source.each_piece(|opening| {
        is_table = table::Rows::read(opening).is_some_and(|rows| rows.is_delimited());
        Ok(ControlFlow::Break(()))
    })?;
    Ok(is_table)
}

fn on_table(source: &mut Source, sql: &str, budget: usize, out: &mut dyn Write) -> Result<Outcome> {
    let text = source.whole("--sql")?;
    let Some(sheet) = table::Rows::read(&text) else {
        return ask(&mut Lines(source), sql, budget, out);
    };
    let totals = totals::find(&|each| sheet.each(each))?;
    let units = Units::find(&|each| sheet.each(each))?;
    let is_data = |line: usize| {
        totals.binary_search(&line).is_err() && units.as_ref().is_none_or(|it| it.line != line)
    };
    let mut records = Records::new(|each| {
        sheet.each(&mut |row| if is_data(row.line) { each(row) } else { Ok(()) })
    });
    records.notes.extend(units.as_ref().map(Units::note));
    // Semicolons stand between cells where a comma may stand in a number.
    records.usual_decimal = if sheet.has_semicolons() { None } else { Some(Decimal::Point) };
    records.notes.extend(totals.first().map(|first| {
        format!("left out as totals: {}, from line {first}", text::counted(totals.len(), "row"))
    }));
    records.notes.extend(sheet.notes().into_iter().chain(source.note()));
    ask(&mut records, sql, budget, out)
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
    settle(&mut columns, rows);
    sandbox.load(rows, &mut columns)?;
    if settle(&mut columns, rows) {
        sandbox.load(rows, &mut columns)?;
    }
    columns.iter().try_for_each(Column::check)?;
    let mut notes = rows.notes();
    for note in columns.iter().filter_map(Column::note) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    let orders = columns.iter().enumerate().filter_map(|(at, column)| {
        Some((at, &*column.name, rows.order(&column.name).or_else(|| column.order())?))
    });
    let table = sandbox.run(query, &orders.collect::<Vec<_>>(), budget)?;
    if table.is_empty() {
        notes.extend(columns.iter().filter_map(Column::choices));
        notes.insert(0, "the query gives no rows".to_owned());
        return Ok(Outcome::Absent(notes.join("; ")));
    }
    if table.is_all_zero() {
        notes.extend(
            columns.iter().filter(|column| column.is_read_as_text()).filter_map(Column::choices),
        );
    }
    out.write_all(table.print(&notes, budget).as_bytes())?;
    Ok(Outcome::WRITTEN)
}

/// Chooses each column's type from its values so far, and says whether any changed.
fn settle(columns: &mut [Column], rows: &dyn Rows) -> bool {
    let changes =
        columns.iter_mut().map(|column| column.settle(rows.order(&column.name).is_some()));
    changes.fold(false, |any, changed| any | changed)
}

/// The error of a query that does not compile against the columns.
#[derive(Debug)]
struct Unplanned(String);

impl std::fmt::Display for Unplanned {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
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
        let column = |name: &String| Column::new(name, &query, rows.usual_decimal());
        let mut columns: Vec<Column> = used.map(column).collect();
        if columns.is_empty() {
            columns.extend(names.first().map(column));
        }
        let query = query.with_quotes_around(&names);
        sandbox.check(&query, &columns).map_err(|error| {
            let mut listed: Vec<_> =
                names.iter().take(LISTED).map(|name| query::spelled(name)).collect();
            if names.len() > LISTED {
                listed.push(format!("and {} more", names.len() - LISTED));
            }
            let listed = listed.join(", ");
            anyhow!(Unplanned(format!("{error}; the table is `rows`, with the columns {listed}")))
        })?;
        Ok(Self { query, columns })
    }
}
