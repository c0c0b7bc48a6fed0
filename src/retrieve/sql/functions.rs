//! The functions that we add to SQLite's own: `REGEXP`, `capture`, `median` and `percentile`.

use std::borrow::Cow;
use std::sync::Arc;

use regex::Regex;
use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};

use super::sandbox::MEMORY_LIMIT;
use crate::signals::number;

pub fn add(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    // SQLite turns `text REGEXP pattern` into `regexp(pattern, text)`.
    connection.create_scalar_function("regexp", 2, flags, |call| {
        let pattern = pattern(call, 0)?;
        Ok(text(call.get_raw(1)).map(|text| pattern.is_match(&text)))
    })?;
    connection.create_scalar_function("capture", 2, flags, capture)?;
    connection.create_aggregate_function("median", 1, flags, Percentile)?;
    connection.create_aggregate_function("percentile", 2, flags, Percentile)
}

/// The first group of the first match, or the whole match if the pattern has no group.
fn capture(call: &mut Context) -> Result<rusqlite::types::Value> {
    let pattern = pattern(call, 1)?;
    let text = text(call.get_raw(0));
    let groups = text.as_ref().and_then(|text| pattern.captures(text));
    let found = groups.and_then(|groups| groups.iter().skip(1).flatten().next().or(groups.get(0)));
    let Some(found) = found.map(|found| found.as_str()) else {
        return Ok(rusqlite::types::Value::Null);
    };
    // A number that prints as it was written loses nothing by being one.
    Ok(match (found.parse::<i64>(), number::plain(found)) {
        (Ok(whole), _) if whole.to_string() == found => whole.into(),
        (Err(_), Some(fraction)) if !found.contains(',') => fraction.into(),
        _ => found.to_owned().into(),
    })
}

/// An argument as a regular expression, which is compiled once if it is a constant.
fn pattern(call: &Context, argument: usize) -> Result<Arc<Regex>> {
    call.get_or_create_aux(argument as i32, |value| {
        crate::options::regex(&text(value).unwrap_or_default())
            .map_err(|error| format!("{error:#}"))
    })
}

fn text(value: ValueRef<'_>) -> Option<Cow<'_, str>> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into()),
        ValueRef::Real(number) => Some(number.to_string().into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
    }
}

/// As in SQLite's extension of that name: between two values, it interpolates.
struct Percentile;

#[derive(Default)]
struct Numbers {
    values: Vec<f64>,
    percent: f64,
}

impl Aggregate<Numbers, Option<f64>> for Percentile {
    fn init(&self, call: &mut Context) -> Result<Numbers> {
        let percent = if call.len() == 2 { call.get(1)? } else { 50.0 };
        if !(0.0..=100.0).contains(&percent) {
            return Err(Error::UserFunctionError("a percentile is between 0 and 100".into()));
        }
        Ok(Numbers { values: Vec::new(), percent })
    }

    fn step(&self, call: &mut Context, numbers: &mut Numbers) -> Result<()> {
        if size_of_val(&numbers.values[..]) * 2 > MEMORY_LIMIT {
            return Err(Error::UserFunctionError("too many values for a median".into()));
        }
        numbers.values.extend(match call.get_raw(0) {
            ValueRef::Integer(number) => Some(number as f64),
            ValueRef::Real(number) => Some(number),
            other => text(other).and_then(|text| number::plain(&text)),
        });
        Ok(())
    }

    fn finalize(&self, _: &mut Context, numbers: Option<Numbers>) -> Result<Option<f64>> {
        let Numbers { mut values, percent } = numbers.unwrap_or_default();
        values.sort_unstable_by(f64::total_cmp);
        Ok(values.len().checked_sub(1).map(|last| {
            let place = last as f64 * percent / 100.0;
            let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
            below + (above - below) * place.fract()
        }))
    }
}
