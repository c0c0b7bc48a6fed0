//! Turns the compact notation back into minified JSON.

use foldhash::HashMap;

use super::parse::DEPTH_LIMIT;
use super::series::split_time;
use super::syntax::{
    self, COLUMNS, DEFAULTS, FieldKind, KEY_COLUMN, ROWS, SEGMENT_ENDS, STEP, separate,
};
use super::tape::Tape;
use crate::text::{Slice, closing_quote};

/// The bytes that names, defaults and templates may stand for in all. A byte may count more than
/// once, but no input that is parsed is a third as large, so a text that asks for more is not ours.
const GROWTH_LIMIT: usize = 800_000_000;

pub struct Reader<'a> {
    pub rest: &'a str,
    prefixes: HashMap<&'a str, &'a str>,
    anchors: HashMap<&'a str, String>,
    growth: usize,
}

#[derive(Clone)]
enum Cell<'a> {
    Absent,
    /// A group that is made of its fields.
    Spread,
    Json(String),
    Template(&'a str),
}

struct Field<'a> {
    kind: FieldKind,
    depth: usize,
    key: &'a str,
    path: String,
    fallback: Cell<'a>,
}

type Labels<'a> = HashMap<&'a str, Option<usize>>;

impl<'a> Reader<'a> {
    /// A reader that has taken the lines that define prefixes.
    pub fn new(text: &'a str) -> Option<Self> {
        let (prefixes, anchors) = Default::default();
        let mut reader = Self { rest: text, prefixes, anchors, growth: 0 };
        while reader.take("$") {
            let (name, prefix) = reader.word().split_once('=')?;
            reader.prefixes.insert(name, prefix);
            reader.expect("\n")?;
        }
        Some(reader)
    }

    pub fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.take(text).then_some(())
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn skip(&mut self, separators: &[char]) {
        self.rest = self.rest.trim_start_matches(separators);
    }

    fn grow(&mut self, bytes: usize) -> Option<()> {
        self.growth += bytes;
        (self.growth <= GROWTH_LIMIT).then_some(())
    }

    fn word(&mut self) -> &'a str {
        self.advance(syntax::word_length(self.rest))
    }

    /// What comes before the closing quote, which is taken too.
    fn until(&mut self, quote: u8) -> Option<&'a str> {
        let length = closing_quote(self.rest.as_bytes(), quote)?;
        Some(self.advance(length + 1).span(..length))
    }

    fn key(&mut self) -> Option<&'a str> {
        if self.take("\"") {
            return self.until(b'"');
        }
        let length = self.rest.bytes().position(syntax::ends_key).filter(|&length| length > 0)?;
        Some(self.advance(length))
    }

    /// Adds the next value to `out`.
    pub fn value(&mut self, out: &mut String, depth: usize) -> Option<()> {
        let start = out.len();
        let anchor = self.take("&").then(|| self.word());
        self.skip(&[' ']);
        if self.take("{") {
            self.container(out, true, depth)?;
        } else if self.take("[") {
            self.container(out, false, depth)?;
        } else if self.take("\"") {
            out.extend(["\"", self.until(b'"')?, "\""]);
        } else if self.take("*") {
            let name = self.word();
            *out += self.anchors.get(name)?;
            self.grow(out.len() - start)?;
        } else if self.take("$") {
            let word = self.word();
            let (name, rest) = word.split_at(word.find(SEGMENT_ENDS).unwrap_or(word.len()));
            out.extend(["\"", self.prefixes.get(name)?, rest, "\""]);
            self.grow(out.len() - start)?;
        } else {
            let word = Some(self.word()).filter(|word| !word.is_empty())?;
            let quote = if syntax::is_literal(word) { "" } else { "\"" };
            out.extend([quote, word, quote]);
        }
        if let Some(name) = anchor {
            self.grow(out.len() - start)?;
            self.anchors.insert(name, out.span(start..).to_owned());
        }
        Some(())
    }

    fn container(&mut self, out: &mut String, is_object: bool, depth: usize) -> Option<()> {
        if depth > DEPTH_LIMIT {
            return None;
        }
        let (open, close) = if is_object { ("{", "}") } else { ("[", "]") };
        *out += open;
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let words = self.rest.span(digits..).strip_prefix(' ').and_then(|it| it.strip_prefix(ROWS));
        if digits > 0
            && let Some(header) = words.and_then(|it| it.strip_prefix(' '))
        {
            let count = self.rest.span(..digits).parse().ok()?;
            self.rest = header;
            if !is_object && self.take(STEP) {
                self.series(out, count, depth)?;
            } else {
                self.table(out, count, is_object, depth)?;
            }
            self.skip(&[' ', '\n']);
            self.expect(close)?;
        } else if is_object && self.take("*") {
            self.variant(out, depth)?;
        } else {
            while !self.take(close) {
                separate(out);
                if is_object {
                    out.extend(["\"", self.key()?, "\":"]);
                    self.expect("=")?;
                }
                self.value(out, depth + 1)?;
                self.skip(&[' ', '\n', ',']);
            }
        }
        *out += close;
        Some(())
    }

    fn variant(&mut self, out: &mut String, depth: usize) -> Option<()> {
        let name = self.word();
        let model = Tape::parse(self.anchors.get(name)?, 0).ok()?;
        self.grow(model.root().text().len())?;
        for member in model.root().members() {
            separate(out);
            out.extend(["\"", member.key(), "\":"]);
            let unchanged = self.rest;
            if self.take(" ") && self.key() == Some(member.key()) && self.take("=") {
                self.value(out, depth + 1)?;
            } else {
                self.rest = unchanged;
                *out += member.text();
            }
        }
        self.expect("}")
    }

    fn series(&mut self, out: &mut String, count: usize, depth: usize) -> Option<()> {
        let step: u64 = self.word().strip_suffix(':')?.parse().ok()?;
        let mut time = String::new();
        for _ in 0..count {
            self.skip(&[' ', '\n', ',']);
            let mut item = String::new();
            self.value(&mut item, depth + 1)?;
            separate(out);
            if let Some(pair) = item.strip_prefix('[') {
                pair.split_once(',')?.0.clone_into(&mut time);
                *out += &item;
            } else {
                let (whole, fraction) = split_time(&time)?;
                time = format!("{}{fraction}", whole.checked_add(step)?);
                self.grow(time.len())?;
                out.extend(["[", &time, ",", &item, "]"]);
            }
        }
        Some(())
    }

    fn table(&mut self, out: &mut String, count: usize, keyed: bool, depth: usize) -> Option<()> {
        let mut fields = Vec::new();
        if self.take(DEFAULTS) {
            self.expect("{")?;
            self.defaults(&mut fields, depth + 1)?;
            self.skip(&[' ', '\n']);
        }
        self.expect(COLUMNS)?;
        if keyed {
            self.expect(" ").and_then(|()| self.expect(KEY_COLUMN))?;
        }
        let mut names = Vec::new();
        while self.take(" ") {
            names.push(self.key()?);
        }
        if fields.is_empty() {
            fields.extend(names.iter().map(|&key| Field {
                kind: FieldKind::Leaf,
                depth: 0,
                key,
                path: key.to_owned(),
                fallback: Cell::Absent,
            }));
        }
        let labels = syntax::labels(fields.iter().map(|field| &*field.path));
        let columns: Vec<usize> =
            names.iter().map(|name| *labels.get(name)?).collect::<Option<_>>()?;
        for _ in 0..count {
            self.expect("\n")?;
            self.skip(&[' ']);
            separate(out);
            if keyed {
                out.extend(["\"", self.key()?, "\":"]);
                self.expect(" ")?;
            }
            if self.take("=") {
                self.value(out, depth + 1)?;
            } else {
                let cells = self.row(&fields, &labels, &columns, depth + 2)?;
                assemble(out, &fields, &cells);
            }
        }
        Some(())
    }

    /// Reads the fields up to the brace that closes the defaults.
    fn defaults(&mut self, fields: &mut Vec<Field<'a>>, depth: usize) -> Option<()> {
        let mut groups: Vec<usize> = Vec::new();
        loop {
            self.skip(&[' ']);
            let group = groups.last().map(|&at| &fields[at]);
            if self.take(group.map_or("}", |group| group.kind.brackets()[1])) {
                if groups.pop().is_none() {
                    return Some(());
                }
                continue;
            }
            let key = self.key()?;
            let path = group.map_or_else(|| key.to_owned(), |it| format!("{}.{key}", it.path));
            self.grow(path.len())?;
            let kind = [FieldKind::Object, FieldKind::LoneItem]
                .into_iter()
                .find(|it| self.take(it.brackets()[0]));
            let fallback = if kind.is_some() {
                Cell::Spread
            } else if self.take("=?") {
                Cell::Absent
            } else if self.take("=`") {
                Cell::Template(self.until(b'`')?)
            } else {
                self.expect("=").and_then(|()| self.cell(depth + 1))?
            };
            fields.push(Field {
                kind: kind.unwrap_or(FieldKind::Leaf),
                depth: groups.len(),
                key,
                path,
                fallback,
            });
            groups.extend(kind.map(|_| fields.len() - 1));
        }
    }

    fn cell(&mut self, depth: usize) -> Option<Cell<'a>> {
        if self.rest.starts_with("- ") || self.rest.starts_with("-\n") {
            self.advance(1);
            return Some(Cell::Absent);
        }
        let mut json = String::new();
        self.value(&mut json, depth)?;
        Some(Cell::Json(json))
    }

    fn row(
        &mut self,
        fields: &[Field<'a>],
        labels: &Labels,
        columns: &[usize],
        depth: usize,
    ) -> Option<Vec<Cell<'a>>> {
        let mut given = vec![None; fields.len()];
        for &column in columns {
            self.skip(&[' ']);
            given[column] = Some(self.cell(depth)?);
        }
        while self.take(" ") {
            let field = (*labels.get(self.key()?)?)?;
            self.expect("=")?;
            given[field] = Some(self.cell(depth)?);
        }
        let mut cells = Vec::new();
        // The depth of a group that the row gives whole, so that its fields do not count.
        let mut replaced = usize::MAX;
        for (field, given) in fields.iter().zip(given) {
            self.grow(match (&given, &field.fallback) {
                (None, Cell::Absent) => 1,
                (None, Cell::Json(json)) => 1 + field.key.len() + json.len(),
                _ => 1 + field.key.len(),
            })?;
            if field.depth > replaced {
                cells.push(Cell::Absent);
                continue;
            }
            replaced = if given.is_some() { field.depth } else { usize::MAX };
            cells.push(given.unwrap_or_else(|| field.fallback.clone()));
        }
        for at in 0..cells.len() {
            self.fill(&mut cells, at, labels, 0)?;
        }
        Some(cells)
    }

    /// Replaces a template by the string that it stands for.
    fn fill(&mut self, cells: &mut [Cell], at: usize, labels: &Labels, depth: usize) -> Option<()> {
        let Cell::Template(mut rest) = cells[at] else {
            return Some(());
        };
        self.grow(rest.len()).filter(|()| depth <= DEPTH_LIMIT)?;
        let mut json = String::from('"');
        while let Some((text, reference)) = rest.split_once("${") {
            let (label, after) = reference.split_once('}')?;
            let source = (*labels.get(label)?)?;
            self.fill(cells, source, labels, depth + 1)?;
            let Cell::Json(part) = &cells[source] else {
                return None;
            };
            self.grow(part.len())?;
            let unquoted = part.strip_prefix('"').and_then(|part| part.strip_suffix('"'));
            json.extend([text, unquoted.unwrap_or(part)]);
            rest = after;
        }
        json.extend([rest, "\""]);
        cells[at] = Cell::Json(json);
        Some(())
    }
}

/// Writes a row as its object.
fn assemble(out: &mut String, fields: &[Field], cells: &[Cell]) {
    out.push('{');
    let mut closers = vec!["}"];
    for (field, cell) in fields.iter().zip(cells) {
        let [open, close] = field.kind.brackets();
        let text = match cell {
            Cell::Json(json) => json,
            Cell::Spread => open,
            Cell::Absent | Cell::Template(_) => continue,
        };
        out.extend(closers.drain(field.depth + 1..).rev());
        separate(out);
        out.extend(["\"", field.key, "\":", text]);
        closers.extend(matches!(cell, Cell::Spread).then_some(close));
    }
    out.extend(closers.into_iter().rev());
}
