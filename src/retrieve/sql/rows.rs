//! The rows of a log, of records or of plain text.

use std::fmt::Write;
use std::ops::ControlFlow;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::query::Query;
use crate::formats::json::Row;
use crate::mine::rows::{self, Reader};
use crate::retrieve::Source;
use crate::retrieve::window::Window;
use crate::signals::time::{Known, Time};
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
                    let line = String::from_utf8_lossy(line);
                    value(at, &text::strip_ansi(line.trim_end_matches(['\r', '\n'])));
                }
            }
            end()
        })
    }
}

/// One row for each event of a log.
pub struct Events<'a, 'b> {
    source: &'a mut Source<'b>,
    window: Option<Window>,
    /// The first value of the column `time`. The others are given in its zone, so that they sort
    /// as text and SQLite's date functions do not move them to UTC.
    first_time: Option<Time>,
}

impl<'a, 'b> Events<'a, 'b> {
    pub fn new(source: &'a mut Source<'b>, window: Option<Window>) -> Self {
        Self { source, window, first_time: None }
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
        let has_kind = columns.iter().any(|column| column == "kind");
        let reader = if has_kind { Reader::new().with_kinds() } else { Reader::new() };
        let mut printed = String::new();
        self.source.each_event(reader, |event| {
            if self.window.as_ref().is_some_and(|window| !window.holds(event.instant())) {
                return Ok(ControlFlow::Continue(()));
            }
            for (at, column) in columns.iter().enumerate() {
                printed.clear();
                let cell = match column.as_str() {
                    "line" => {
                        write!(printed, "{}", event.line()).ok().map(|()| printed.as_str().into())
                    }
                    "text" => Some(text::strip_ansi(event.text())),
                    "time" => event.instant().and_then(|time| {
                        let zone = self.first_time.get_or_insert(time).offset;
                        let seconds =
                            time.at_offset(time.offset.and(zone.or(time.offset))).wall_seconds();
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
        })
    }

    fn notes(&self) -> Vec<String> {
        let Some(time) = self.first_time else { return Vec::new() };
        let date = match time.known {
            Known::DayOfYear => Some("the log gives no year".to_owned()),
            Known::UnsureDate => Some("the order of day and month in time is a guess".to_owned()),
            Known::TimeOfDay | Known::Date => None,
        };
        let zone = time.offset.filter(|&offset| offset != 0).map(|offset| {
            let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
            format!("time is in UTC{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        });
        date.into_iter().chain(zone).collect()
    }
}

type EachRecord<'a> = &'a mut dyn FnMut(&Row) -> Result<()>;

/// One row for each record of JSON or YAML, or row of a table.
pub struct Records<F> {
    each: F,
    /// The columns of each field's name: several if one record repeats it, as a header may.
    columns: HashMap<String, Vec<String>>,
    /// `line` and `text`, or `_line` and `_text` where a field has that name.
    line: String,
    text: String,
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
        Self { each, columns: HashMap::default(), line: String::new(), text: String::new() }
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
}

/// Takes the first of these names that is free in any letter case.
fn first_free(mut names: impl Iterator<Item = String>, taken: &mut HashSet<String>) -> String {
    names.find(|name| taken.insert(name.to_ascii_lowercase())).unwrap_or_default()
}
