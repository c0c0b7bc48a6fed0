//! The rows of a log, of records or of plain text.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::ControlFlow;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::amount::Decimal;
use super::collation::Order;
use super::query::Query;
use crate::formats::json::Row;
use crate::mine::rows::{self, Event, Reader};
use crate::retrieve::Source;
use crate::retrieve::window::{Span, Window, Zones};
use crate::signals::time::{self, Dates, Known, Time};
use crate::text;

/// Past this many fields, only those that the query names become columns.
const MOST_FIELDS: usize = 500;

/// How much of the input is searched for the names of fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// As much as is cheap.
    Start,
    All,
}

/// Takes a row's value for the column at an index. A column that gets none is NULL.
pub type OnValue<'a> = &'a mut dyn FnMut(usize, &str);
/// Ends a row, and says whether to go on.
pub type OnRow<'a> = &'a mut dyn FnMut() -> Result<ControlFlow<()>>;

pub trait Rows {
    /// The names of the columns, which differ by more than their letter case.
    fn names(&mut self, extent: Extent, query: &Query) -> Result<Vec<String>>;

    fn scan(&mut self, columns: &[String], value: OnValue, end: OnRow) -> Result<()>;

    /// Whether `SELECT *` goes without this column.
    fn is_left_out_of_all(&self, _column: &str) -> bool {
        false
    }

    /// The order of a column that the format itself gives, as far as the rows scanned show it.
    fn order(&self, _column: &str) -> Option<Order> {
        None
    }

    /// The decimal mark that the format makes likely, if it makes one.
    fn usual_decimal(&self) -> Option<Decimal> {
        Some(Decimal::Point)
    }

    /// What a reader must know about the columns that were scanned.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// One row for each line.
pub struct Lines<'a, 'b>(pub &'a mut Source<'b>);

impl Rows for Lines<'_, '_> {
    fn names(&mut self, _: Extent, _: &Query) -> Result<Vec<String>> {
        Ok(["line", "text"].map(str::to_owned).into())
    }

    fn scan(&mut self, columns: &[String], value: OnValue, end: OnRow) -> Result<()> {
        self.0.each_line(1, |number, line| {
            for (at, column) in columns.iter().enumerate() {
                if column == "line" {
                    value(at, &number.to_string());
                } else {
                    let line = text::escaped(line);
                    value(at, &text::strip_ansi(line.trim_end_matches(['\r', '\n'])));
                }
            }
            end()
        })
    }

    fn notes(&self) -> Vec<String> {
        Vec::from_iter(self.0.note())
    }
}

/// This many lines tell whether a log is in several zones.
const OPENING_LINES: usize = 4000;

/// One row for each event of a log.
pub struct Events<'a, 'b> {
    source: &'a mut Source<'b>,
    window: Option<Window>,
    /// The first value of the column `time`. The others are given in its zone, so that they sort
    /// as text and SQLite's date functions do not move them to UTC.
    first_time: Option<Time>,
    /// Whether some times were moved to that zone.
    has_moved: bool,
    span: Option<Span>,
}

impl<'a, 'b> Events<'a, 'b> {
    pub fn new(source: &'a mut Source<'b>, window: Option<Window>) -> Self {
        Self { source, window, first_time: None, has_moved: false, span: None }
    }

    /// Nothing unless the log opens in several zones, whose times the digest too gives in UTC.
    fn first_time_in_utc(&mut self) -> Result<Option<Time>> {
        let (mut first, mut zones) = (None, Zones::default());
        self.source.each_event(Reader::new(), |event| {
            if let Some(time) = event.instant() {
                first.get_or_insert(time.at_offset(Some(0)));
                zones.add(time);
            }
            let is_known = zones.alternate || event.line() >= OPENING_LINES;
            Ok(if is_known { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(first.filter(|_| zones.alternate))
    }
}

impl Rows for Events<'_, '_> {
    fn names(&mut self, extent: Extent, query: &Query) -> Result<Vec<String>> {
        let mut names: Vec<_> = ["line", "text", "time", "level", "kind"].map(str::to_owned).into();
        let mut known = HashSet::default();
        self.source.each_piece(|piece| {
            for name in rows::field_names(piece) {
                let has_room = names.len() < MOST_FIELDS || query.mentions(&name);
                if has_room && known.insert(name.to_ascii_lowercase()) {
                    names.push(name);
                }
            }
            Ok(match extent {
                Extent::Start => ControlFlow::Break(()),
                Extent::All => ControlFlow::Continue(()),
            })
        })?;
        Ok(names)
    }

    fn scan(&mut self, columns: &[String], value: OnValue, end: OnRow) -> Result<()> {
        if self.first_time.is_none() && columns.iter().any(|column| column == "time") {
            self.first_time = self.first_time_in_utc()?;
        }
        let has_kind = columns.iter().any(|column| column == "kind");
        let reader = if has_kind { Reader::new().with_kinds() } else { Reader::new() };
        let mut printed = String::new();
        let give = |event: &Event| {
            if event.is_piece() {
                return Ok(ControlFlow::Continue(()));
            }
            for (at, column) in columns.iter().enumerate() {
                printed.clear();
                let cell = match column.as_str() {
                    "line" => {
                        write!(printed, "{}", event.line()).ok().map(|()| printed.as_str().into())
                    }
                    "text" => Some(match event.joined_text() {
                        Cow::Borrowed(text) => text::strip_ansi(text),
                        Cow::Owned(text) => text::strip_ansi(&text).into_owned().into(),
                    }),
                    "time" => event.instant().and_then(|time| {
                        let zone = self.first_time.get_or_insert(time).offset;
                        self.has_moved |= time.offset.unwrap_or(0) != zone.unwrap_or(0);
                        let time = time.at_offset(zone);
                        Span::widen(&mut self.span, time);
                        let seconds = time.wall_seconds();
                        write!(printed, "{}", Time { seconds, offset: None, ..time }).ok()?;
                        Some(printed.as_str().into())
                    }),
                    "level" => event.level().map(Into::into),
                    "kind" => event.kind().map(Into::into),
                    field => event.field(field),
                };
                if let Some(cell) = cell {
                    value(at, &cell);
                }
            }
            end()
        };
        match &self.window {
            Some(window) => window.each_event(self.source, reader, give),
            None => self.source.each_event(reader, give),
        }
    }

    fn order(&self, column: &str) -> Option<Order> {
        match column {
            "level" => Some(Order::Levels),
            "time" => Some(Order::Times {
                span: self.span?,
                zone: self.first_time?.offset,
                orders: Dates::default(),
            }),
            _ => None,
        }
    }

    fn notes(&self) -> Vec<String> {
        let left_out = self.window.as_ref().and_then(Window::note);
        let notes = left_out.into_iter().chain(self.source.note());
        let Some(time) = self.first_time else { return notes.collect() };
        let date = match time.known {
            Known::DayOfYear => Some("the log gives no year".to_owned()),
            Known::UnsureDate => Some("the order of day and month in time is a guess".to_owned()),
            Known::TimeOfDay | Known::Date => None,
        };
        let zone = Some(time.offset.unwrap_or(0)).filter(|&offset| offset != 0 || self.has_moved);
        let zone = zone.map(|offset| format!("time is in {}", time::zone_name(offset)));
        notes.chain(date).chain(zone).collect()
    }
}

pub type EachRecord<'a> = &'a mut dyn FnMut(&Row) -> Result<()>;

/// One row for each record of JSON or YAML, or row of a table.
pub struct Records<F> {
    each: F,
    /// The columns of each field's name: several if one record repeats it, as a header may.
    columns: HashMap<String, Vec<String>>,
    /// `line` and `text`, or `_line` and `_text` where a field has that name.
    line: String,
    text: String,
    pub usual_decimal: Option<Decimal>,
    pub notes: Vec<String>,
}

/// Stops a scan early.
#[derive(Debug)]
struct Enough;

impl std::fmt::Display for Enough {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("enough rows were read")
    }
}

impl<F: Fn(EachRecord) -> Result<()>> Records<F> {
    pub fn new(each: F) -> Self {
        let (columns, line, text, notes) = Default::default();
        Self { each, columns, line, text, usual_decimal: Some(Decimal::Point), notes }
    }
}

impl<F: Fn(EachRecord) -> Result<()>> Rows for Records<F> {
    fn names(&mut self, _: Extent, query: &Query) -> Result<Vec<String>> {
        let (mut names, mut taken) = (Vec::new(), HashSet::default());
        self.columns.clear();
        (self.each)(&mut |row| {
            let mut repeats: HashMap<&str, usize> = HashMap::default();
            for field in &row.fields {
                let nth = *repeats.entry(&field.name).and_modify(|nth| *nth += 1).or_insert(0);
                let is_new = self.columns.get(&*field.name).is_none_or(|known| known.len() <= nth);
                if is_new && (names.len() < MOST_FIELDS || nth == 0 && query.mentions(&field.name))
                {
                    let base = field.name.replace('\0', " ");
                    let numbered = (2..).map(|number| format!("{base}_{number}"));
                    let name =
                        first_free(std::iter::once(base.clone()).chain(numbered), &mut taken);
                    self.columns.entry(field.name.to_string()).or_default().push(name.clone());
                    names.push(name);
                }
            }
            Ok(())
        })?;
        [self.line, self.text] = ["line", "text"]
            .map(|name| first_free((0..).map(|marks| "_".repeat(marks) + name), &mut taken));
        names.insert(0, self.line.clone());
        names.push(self.text.clone());
        Ok(names)
    }

    fn scan(&mut self, columns: &[String], value: OnValue, end: OnRow) -> Result<()> {
        let place = |name: &String| columns.iter().position(|column| column == name);
        let places: HashMap<&str, Vec<Option<usize>>> = (self.columns.iter())
            .map(|(field, names)| (field.as_str(), names.iter().map(place).collect::<Vec<_>>()))
            .filter(|(_, places)| places.iter().any(Option::is_some))
            .collect();
        let (line, text) = (place(&self.line), place(&self.text));
        let scanned = (self.each)(&mut |row| {
            line.inspect(|&at| value(at, &row.line.to_string()));
            text.inspect(|&at| value(at, row.text));
            let mut repeats: HashMap<&str, usize> = HashMap::default();
            for field in &row.fields {
                let Some(places) = places.get(&*field.name) else { continue };
                let nth = match places.len() {
                    1 => 0,
                    _ => *repeats.entry(&field.name).and_modify(|nth| *nth += 1).or_insert(0),
                };
                if let (Some(&Some(at)), Some(cell)) = (places.get(nth), &field.value) {
                    value(at, cell);
                }
            }
            if end()?.is_break() { Err(anyhow::Error::msg(Enough)) } else { Ok(()) }
        });
        scanned.or_else(|error| if error.is::<Enough>() { Ok(()) } else { Err(error) })
    }

    /// A record's text only repeats its fields.
    fn is_left_out_of_all(&self, column: &str) -> bool {
        column == self.text
    }

    fn usual_decimal(&self) -> Option<Decimal> {
        self.usual_decimal
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}

/// Takes the first of these names that is free in any letter case.
fn first_free(mut names: impl Iterator<Item = String>, taken: &mut HashSet<String>) -> String {
    names.find(|name| taken.insert(name.to_ascii_lowercase())).unwrap_or_default()
}
