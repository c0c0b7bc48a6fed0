//! Finds the row under a table's header that gives each column's unit, and so is no data.

use anyhow::Result;

use super::amount::{self, Amount};
use super::rows::EachRecord;
use crate::signals::number::Number;

/// Units that [`Number`] does not know, in lower case.
const UNITS: &str = "kg g mg t lb lbs oz km cm mm µm nm mi ft in l ml m2 m3 m² m³ k v mv kv a ma w kw \
    mw wh kwh mwh j kj kcal n kn pa hpa kpa mpa bar mbar psi hz khz mhz ghz rpm db dbm ppm ppb mph \
    deg degc degf rad sec yr years pcs count percent eur usd gbp jpy chf";
/// This many rows tell which columns hold numbers.
const COMPARED_ROWS: usize = 50;
/// A note names the units of this many columns.
const NAMED: usize = 8;

pub struct Units {
    pub line: usize,
    /// The name and the unit of each column of numbers that has one.
    columns: Vec<(String, String)>,
}

impl Units {
    /// The first row, if it has no number, and a unit above some column of numbers.
    pub fn find(each: &dyn Fn(EachRecord) -> Result<()>) -> Result<Option<Self>> {
        let (mut first, mut numbers, mut rows) = (None, Vec::new(), 0);
        each(&mut |row| {
            if first.is_none() {
                let cells = row.fields.iter().map(|field| {
                    (field.name.to_string(), field.value.as_deref().unwrap_or_default().to_owned())
                });
                first = Some(Self { line: row.line, columns: cells.collect() });
                numbers = vec![0; row.fields.len()];
            } else if rows < COMPARED_ROWS {
                rows += 1;
                for (count, field) in numbers.iter_mut().zip(&row.fields) {
                    *count += usize::from(field.value.as_deref().is_some_and(is_number));
                }
            }
            Ok(())
        })?;
        let Some(Self { line, columns }) = first else { return Ok(None) };
        if columns.iter().any(|(_, cell)| cell.starts_with(char::is_numeric) || is_number(cell)) {
            return Ok(None);
        }
        let columns = columns.into_iter().zip(numbers);
        let columns =
            columns.filter(|((_, cell), count)| count * 2 > rows && !amount::is_absent(cell));
        let columns: Vec<_> = columns.map(|(column, _)| column).collect();
        Ok(columns.iter().any(|(_, cell)| is_unit(cell)).then_some(Self { line, columns }))
    }

    pub fn note(&self) -> String {
        let named = self.columns.iter().take(NAMED).map(|(name, unit)| format!("{name} in {unit}"));
        let more = (self.columns.len() > NAMED).then(|| "…".to_owned());
        let units = named.chain(more).collect::<Vec<_>>().join(", ");
        format!("line {} is left out, as it gives units: {units}", self.line)
    }
}

fn is_number(cell: &str) -> bool {
    Amount::parse(cell).is_some()
}

/// `ms`, `[kg]`, `°C`, `€` or `req/s`
fn is_unit(cell: &str) -> bool {
    let cell = cell.trim_matches(['[', ']', '(', ')']);
    cell.strip_prefix("in ").unwrap_or(cell).split('/').any(|unit| {
        let one = Number { value: 1.0, unit };
        ["s", "B", "%"].iter().any(|base| one.to(base).is_some())
            || unit.starts_with(['°', '℃'])
            || amount::is_currency(unit) && !unit.bytes().all(|byte| byte.is_ascii_alphabetic())
            || UNITS.split(' ').any(|known| known.eq_ignore_ascii_case(unit))
                && !amount::is_absent(cell)
    })
}
