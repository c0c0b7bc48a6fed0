//! The lossless form of tables: no padding, and each column's usual value said once.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;

use super::bordered::{BARS, Border};
use super::delimited::{DELIMITERS, Dialect, Quoting};
use super::{Layout, Lines, Record, Sheet, Table};
use crate::formats::Lossless;
use crate::formats::lines::{self, Restored};
use crate::judge::records;
use crate::text::Slice;
use crate::{Format, tokens};

/// Opens the line that names every column, with the usual value of those that have one.
const COLUMNS: &str = "columns: ";

const ASIDE_LEGEND: &str = ", and # other lines";
const USUAL_LEGEND: &str = "; a column with a =default is in a row only where it differs";
/// A value in fewer rows than this is not what a reader would take for granted.
const USUAL_PERCENT: usize = 60;
/// The tokens that a usual value has to save in its column.
const USUAL_PAYS: usize = 10;
/// The rows on which the separators are compared.
const TRIAL_ROWS: usize = 16;
/// What may set cells apart where the input has no delimiter, and the legend's words for it.
const SEPARATORS: [(char, &str); 3] = [(' ', ""), ('|', ", split at |"), ('\t', ", split at tabs")];

struct Column<'a> {
    name: Cow<'a, str>,
    usual: Option<Cow<'a, str>>,
}

/// How the rows of one table are written.
pub struct Scheme<'a> {
    columns: Vec<Column<'a>>,
    /// The columns that have a usual value, which a row names when it has another.
    named: HashSet<String>,
    separator: char,
}

impl Layout {
    fn all() -> impl Iterator<Item = Self> {
        let borders =
            BARS.into_iter().flat_map(|bar| [false, true].map(|is_boxed| Border { bar, is_boxed }));
        let quotings = [Quoting::WhereNeeded, Quoting::All, Quoting::Text, Quoting::None];
        let dialects = DELIMITERS
            .into_iter()
            .flat_map(move |(delimiter, _)| quotings.map(|quoting| Dialect { delimiter, quoting }));
        std::iter::once(Self::Aligned)
            .chain(borders.map(Self::Bordered))
            .chain(dialects.map(Self::Delimited))
    }

    /// The legend's words for what the input looked like.
    fn description(self) -> String {
        match self {
            Self::Aligned => "unpadded".to_owned(),
            Self::Bordered(Border { bar, is_boxed: false }) => format!("without their {bar} rules"),
            Self::Bordered(Border { bar, is_boxed: true }) => format!("without their {bar} box"),
            Self::Delimited(Dialect { delimiter, quoting }) => {
                let known = DELIMITERS.into_iter().find(|&(known, _)| known == delimiter);
                let name = known.map_or("", |(_, name)| name);
                let quoting = match quoting {
                    Quoting::WhereNeeded if delimiter == b'\t' => ", quoted as in CSV",
                    Quoting::WhereNeeded | Quoting::None => "",
                    Quoting::All => ", less the quotes on every cell",
                    Quoting::Text => ", less the quotes on text",
                };
                format!("with {name}{quoting}")
            }
        }
    }
}

pub struct Schemes<'a> {
    /// One for each table.
    pub each: Vec<Scheme<'a>>,
    /// The legend's words for the separator, and for usual values.
    pub split: &'static str,
    pub usual: &'static str,
}

pub fn schemes(sheet: &Sheet) -> Schemes<'_> {
    let mut schemes: Vec<_> = sheet.tables.iter().map(Scheme::new).collect();
    let (separator, split) = match sheet.layout {
        Layout::Delimited(dialect) => (char::from(dialect.delimiter), ""),
        _ => schemes[0].cheapest_separator(&sheet.tables[0]),
    };
    schemes.iter_mut().for_each(|scheme| scheme.separator = separator);
    let usual = if schemes.iter().any(Scheme::has_usual) { USUAL_LEGEND } else { "" };
    Schemes { each: schemes, split, usual }
}

/// The form, unless it would only be the input over again.
pub fn write(sheet: &Sheet, lines: Lines) -> Option<Lossless> {
    let Schemes { each: schemes, split, usual } = schemes(sheet);
    if matches!(sheet.layout, Layout::Delimited(_)) && usual.is_empty() {
        return None;
    }
    let (mut body, mut next, mut asides) = (String::new(), 0, "");
    let mut catch_up = |body: &mut String, record: Range<usize>| {
        for line in lines.iter(next..record.start) {
            lines::push_aside(body, line);
            asides = ASIDE_LEGEND;
        }
        next = record.end;
    };
    for (at, (table, scheme)) in sheet.tables.iter().zip(&schemes).enumerate() {
        catch_up(&mut body, table.header().lines());
        body.extend((at > 0).then_some('\n'));
        scheme.write_header(&mut body);
        for row in table.rows() {
            catch_up(&mut body, row.lines());
            scheme.write_row(row, &mut body);
        }
    }
    catch_up(&mut body, lines.count..lines.count);
    let (count, looks) = (sheet.row_count(), sheet.layout.description());
    let legend = format!("{count} rows {looks}{split}{asides}{usual}");
    Some(Lossless { form: Format::Table, legend, body })
}

impl<'a> Scheme<'a> {
    fn new(table: &'a Table) -> Self {
        let mut sorted: Vec<&str> = table.header().cells().collect();
        sorted.sort_unstable();
        let is_unique =
            |name| sorted.get(sorted.partition_point(|other| *other < name) + 1) != Some(&name);
        let mut columns: Vec<_> = (table.header().cells().enumerate())
            .map(|(at, name)| {
                let has_own_name = !name.is_empty() && is_unique(name);
                let usual = if has_own_name { usual_value(name, at, table) } else { None };
                Column { name: Cow::Borrowed(name), usual: usual.map(Cow::Borrowed) }
            })
            .collect();
        // A row needs something to show.
        if columns.iter().all(|column| column.usual.is_some()) {
            columns[0].usual = None;
        }
        Self::of(columns, ' ')
    }

    fn of(columns: Vec<Column<'a>>, separator: char) -> Self {
        let named = columns.iter().filter(|column| column.usual.is_some());
        Self { named: named.map(|column| column.name.to_string()).collect(), columns, separator }
    }

    fn has_usual(&self) -> bool {
        !self.named.is_empty()
    }

    /// Spaces are free before words, but cells that hold spaces then need quotes.
    fn cheapest_separator(&mut self, table: &Table) -> (char, &'static str) {
        let cost = |&(separator, _): &(char, &str)| {
            self.separator = separator;
            let mut trial = String::new();
            let spread = table.rows().step_by(table.row_count() / TRIAL_ROWS + 1);
            spread.for_each(|row| self.write_row(row, &mut trial));
            tokens::measure(&trial)
        };
        SEPARATORS.into_iter().min_by_key(cost).unwrap_or(SEPARATORS[0])
    }

    /// Whether the text would be read as several cells, if only by the eye.
    fn splits(&self, text: &str) -> bool {
        text.contains(self.separator) || self.separator == ' ' && text.contains('\u{a0}')
    }

    fn name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        let misleads = name.contains(['=', '\n', '\r'])
            || self.splits(name)
            || COLUMNS.starts_with(name) && name.ends_with(':')
            || name.starts_with(COLUMNS);
        lines::quoted_if(misleads || name.is_empty(), name)
    }

    /// Whether this column's values need no quotes for their spaces: it is the last, and unnamed.
    fn may_hold_spaces(&self, at: usize) -> bool {
        at + 1 == self.columns.len() && self.columns[at].usual.is_none() && self.separator == ' '
    }

    /// A value as it is written, after its column's name if it `is_named`.
    fn value<'v>(&self, value: &'v str, may_hold_spaces: bool, is_named: bool) -> Cow<'v, str> {
        let splits = value.contains(['\n', '\r']) || !may_hold_spaces && self.splits(value);
        let vanishes = value.is_empty() && (self.separator.is_whitespace() || is_named);
        let looks_named = || value.split_once('=').is_some_and(|(key, _)| self.named.contains(key));
        lines::quoted_if(splits || vanishes || !is_named && looks_named(), value)
    }

    pub fn write_header(&self, body: &mut String) {
        let separator = self.separator.to_string();
        let name = |column: &Column| self.name(&column.name).into_owned();
        if self.has_usual() {
            let declared = self.columns.iter().map(|column| match &column.usual {
                Some(usual) => format!("{}={}", name(column), self.value(usual, false, true)),
                None => name(column),
            });
            body.extend([COLUMNS, &declared.collect::<Vec<_>>().join(&separator), "\n"]);
        }
        let plain: Vec<_> =
            self.columns.iter().filter(|column| column.usual.is_none()).map(name).collect();
        body.extend([&plain.join(&separator), "\n"]);
    }

    pub fn write_row(&self, row: Record, body: &mut String) {
        let start = body.len();
        for (at, (column, cell)) in self.columns.iter().zip(row.cells()).enumerate() {
            if column.usual.as_deref() == Some(cell) {
                continue;
            }
            let is_named = column.usual.is_some();
            if is_named {
                body.extend([&self.name(&column.name), "="]);
            }
            *body += &self.value(cell, self.may_hold_spaces(at), is_named);
            body.push(self.separator);
        }
        body.pop();
        // An empty line would end the table.
        *body += if body.len() == start { "\"\"\n" } else { "\n" };
    }

    fn read_header(rest: &mut &'a str, separator: char) -> Option<Self> {
        let declared = rest.strip_prefix(COLUMNS);
        *rest = declared.unwrap_or(rest);
        let mut columns = Vec::new();
        loop {
            let name = lines::take_value(rest, |c| [separator, '=', '\n'].contains(&c))?;
            let usual = match take(rest, '=') {
                true => Some(lines::take_value(rest, |c| c == separator || c == '\n')?),
                false => None,
            };
            columns.push(Column { name, usual });
            if !take(rest, separator) {
                break;
            }
        }
        take(rest, '\n').then_some(())?;
        if declared.is_some() {
            // The header proper only repeats the columns that have no usual value.
            *rest = rest.split_once('\n')?.1;
        }
        Some(Self::of(columns, separator))
    }

    fn read_row<'r>(&'r self, rest: &mut &'r str) -> Option<Vec<Cow<'r, str>>> {
        let mut cells = Vec::with_capacity(self.columns.len());
        for (at, column) in self.columns.iter().enumerate() {
            if let Some(usual) = &column.usual {
                let named = rest.strip_prefix(&*self.name(&column.name));
                let Some(value) = named.and_then(|named| named.strip_prefix('=')) else {
                    cells.push(Cow::Borrowed(&**usual));
                    continue;
                };
                *rest = value;
            }
            let runs_on = self.may_hold_spaces(at);
            cells.push(lines::take_value(rest, |c| c == '\n' || c == self.separator && !runs_on)?);
            take(rest, self.separator);
        }
        (take(rest, '\n') || rest.is_empty()).then_some(cells)
    }
}

/// The column's commonest value, if naming the others costs less than repeating it.
fn usual_value<'a>(name: &str, column: usize, table: &'a Table) -> Option<&'a str> {
    let rows = table.row_count();
    let (value, _) =
        lines::commonest(records::sample(rows).map(|row| table.row(row).cell(column)))?;
    let count = table.rows().filter(|row| row.cell(column) == value).count();
    let cost = |text: &str| tokens::measure(&format!(" {text}"));
    let pays = || count * cost(value) >= (rows - count + 1) * (cost(name) + 1) + USUAL_PAYS;
    (count * 100 >= USUAL_PERCENT * rows && pays()).then_some(value)
}

fn take(rest: &mut &str, c: char) -> bool {
    rest.strip_prefix(c).map(|after| *rest = after).is_some()
}

pub fn expand(legend: &str, body: &str) -> Option<String> {
    let (_, looks) = legend.strip_suffix(USUAL_LEGEND).unwrap_or(legend).split_once(" rows ")?;
    let looks = looks.strip_suffix(ASIDE_LEGEND).unwrap_or(looks);
    let (looks, separator) = (SEPARATORS.iter().rev())
        .find_map(|&(separator, words)| Some((looks.strip_suffix(words)?, separator)))?;
    let layout = Layout::all().find(|layout| layout.description() == looks)?;
    let separator = match layout {
        Layout::Delimited(dialect) => char::from(dialect.delimiter),
        _ => separator,
    };
    // Unless the form itself was saved with CRLF, one inside a quoted cell is data.
    let is_resaved = body.matches("\r\n").count() == body.matches('\n').count();
    let body: Cow<str> = if is_resaved { body.replace("\r\n", "\n").into() } else { body.into() };
    let (mut restored, mut rest) = (Restored::new(&body), &*body);
    let mut scheme: Option<Scheme> = None;
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        if let Some(aside) = lines::read_aside(line) {
            restored.line(&[aside])?;
            rest = after;
        } else if line.is_empty() {
            (scheme, rest) = (None, after);
        } else if let Some(scheme) = &scheme {
            let mut row = rest;
            restored.line(&[&layout.line(&scheme.read_row(&mut row)?)?])?;
            restored.entries += 1;
            rest = rest.span(rest.len() - row.len()..);
        } else {
            let columns = &scheme.insert(Scheme::read_header(&mut rest, separator)?).columns;
            let names: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
            restored.line(&[&layout.line(&names)?])?;
        }
    }
    restored.finish(legend)
}
