//! Writes values in the compact notation that `read` undoes.

use std::fmt::Write;

use super::cells::Cells;
use super::names::{self, Census, Mention, Names, Prefix};
use super::series::Series;
use super::syntax::{
    self, COLUMNS, DEFAULTS, FieldKind, KEY_COLUMN, MORE_KEYS, NOT_SHOWN, NOTE, ROWS, STEP,
};
use super::table::{Fallback, Table};
use super::tape::Value;
use super::template::{Piece, Template};

/// A container of more bytes starts a line of its own.
const OWN_LINE: usize = 200;
/// Deeper lines are indented no further.
const INDENT_LIMIT: usize = 12;
/// A shorter string has no prefix worth a name.
const SHORTEST_ADDRESS: usize = 20;

/// The parts of the notation that a reader may not guess, as the legend explains them.
#[derive(Clone, Copy)]
enum Notation {
    Defaults,
    NoDefault,
    Absence,
    NotShown,
    OddRow,
    Nesting,
    Keyed,
    Template,
    Prefix,
    Anchor,
    Variant,
    Step,
}

/// One for each [`Notation`], in the same order.
const EXPLANATIONS: [&str; 12] = [
    "a row = defaults + columns + its own key=value",
    "? has no default",
    "- is absent",
    "… is not shown",
    "a row =x is just x",
    "a.b is the b in a{…}",
    "(key) is the row's key",
    "${k} is the row's k",
    "$x is the text after $x=",
    "*x repeats &x",
    "{*x k=v} is x with k changed",
    "after step n, a lone v is [time v], n later than the point before",
];

#[derive(Default)]
enum Naming<'a> {
    #[default]
    Off,
    /// Only finding out what recurs: the text is incomplete if anything does.
    Counting(Census<'a>),
    On(Names<'a>),
}

#[derive(Default)]
pub struct Writer<'a> {
    pub out: String,
    naming: Naming<'a>,
    has_notes: bool,
    used: [bool; EXPLANATIONS.len()],
}

impl<'a> Writer<'a> {
    /// The value with names for what it repeats, after the lines that define the prefixes.
    pub fn whole(opening: &str, value: Value<'a>) -> Self {
        Self::named(opening, value, false)
    }

    /// The same for a thinned document, whose notes are written as remarks.
    pub fn noted(value: Value<'a>) -> Self {
        Self::named("", value, true)
    }

    fn named(opening: &str, value: Value<'a>, has_notes: bool) -> Self {
        let naming = Naming::Counting(Census::default());
        let mut first = Self { naming, has_notes, ..Self::default() };
        first.out += opening;
        first.value(value, 0);
        let Naming::Counting(census) = std::mem::take(&mut first.naming) else {
            return first;
        };
        let Some(names) = census.names() else {
            return first;
        };
        first.out.clear();
        let mut second = Self { out: first.out, has_notes, ..Self::default() };
        second.used[Notation::Prefix as usize] = !names.prefixes.is_empty();
        for Prefix { text, name } in &names.prefixes {
            let _ = writeln!(second.out, "${name}={text}");
        }
        second.naming = Naming::On(names);
        second.out += opening;
        second.value(value, 0);
        second
    }

    /// How to read what has been written.
    pub fn legend(&self) -> String {
        let used = EXPLANATIONS.iter().zip(self.used).filter(|(_, used)| *used);
        used.map(|(words, _)| *words).collect::<Vec<_>>().join("; ")
    }

    fn value(&mut self, value: Value<'a>, depth: usize) {
        self.value_under(value.key(), value, depth);
    }

    /// `key` is the nearest key above the value.
    fn value_under(&mut self, key: &str, value: Value<'a>, depth: usize) {
        if let Some(note) = self.note(value) {
            let note = note.replace("\\\"", "\"").replace("\\\\", "\\");
            return self.out.extend(["(", &note, ")"]);
        }
        if names::may_be_named(value) && (self.refer(value) || self.variant(value, depth)) {
            return;
        }
        match value.string() {
            Some(NOT_SHOWN) if self.has_notes => self.out += value.text(),
            Some(string) if syntax::is_bare(string) => self.word(key, string),
            _ if value.is_container() => self.container(key, value, depth),
            _ => self.out += value.text(),
        }
    }

    fn note(&self, value: Value<'a>) -> Option<&'a str> {
        if !self.has_notes {
            return None;
        }
        value.string()?.strip_prefix(NOTE)
    }

    /// Writes the value's name if it has one, and says whether that is all it needs.
    fn refer(&mut self, value: Value<'a>) -> bool {
        let mention = match &mut self.naming {
            Naming::Off => None,
            Naming::Counting(census) => return census.repeats(value),
            Naming::On(names) => names.mention(value),
        };
        self.used[Notation::Anchor as usize] |= mention.is_some();
        let _ = match mention {
            Some(Mention::First(name)) => write!(self.out, "&{name} "),
            Some(Mention::Again(name)) => write!(self.out, "*{name}"),
            None => Ok(()),
        };
        matches!(mention, Some(Mention::Again(_)))
    }

    /// Writes an object as its differences from an earlier one, if there is such a one.
    fn variant(&mut self, object: Value<'a>, depth: usize) -> bool {
        let found = match &mut self.naming {
            Naming::Counting(census) if object.is_object() => {
                census.model(object).map(|it| (it, ""))
            }
            Naming::On(names) => names.model(object),
            _ => None,
        };
        let Some((model, name)) = found else {
            return false;
        };
        self.used[Notation::Variant as usize] = true;
        self.out.extend(["{*", name]);
        for (own, other) in object.members().zip(model.members()) {
            if own.text() != other.text() {
                self.out.push(' ');
                self.key(own.key());
                self.out.push('=');
                self.value(own, depth + 1);
            }
        }
        self.out.push('}');
        true
    }

    fn word(&mut self, key: &str, word: &'a str) {
        if word.len() >= SHORTEST_ADDRESS && word.contains('/') && !syntax::is_naming(key) {
            match &mut self.naming {
                Naming::Off => {}
                Naming::Counting(census) => census.note_address(word),
                Naming::On(names) => {
                    if let Some((name, rest)) = names.abbreviate(word) {
                        return self.out.extend(["$", name, rest]);
                    }
                }
            }
        }
        self.out += word;
    }

    fn key(&mut self, key: &str) {
        let quote = if syntax::is_bare_key(key) { "" } else { "\"" };
        self.out.extend([quote, key, quote]);
    }

    fn new_line(&mut self, depth: usize) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(' ', depth.min(INDENT_LIMIT)));
    }

    fn container(&mut self, key: &str, container: Value<'a>, depth: usize) {
        let (is_object, [open, close]) = (container.is_object(), container.brackets());
        self.out += open;
        let mut members = container.members().peekable();
        // A note under one of the input's own keys stands for that key's value.
        let is_keyless = |member: &Value| matches!(member.key(), "" | NOT_SHOWN);
        while let Some(note) = members.next_if(|it| is_keyless(it) && self.note(*it).is_some()) {
            self.value(note, depth);
            if members.peek().is_some() {
                self.new_line(depth + 1);
            }
        }
        if members.clone().take(4).any(Value::is_object) {
            let rows = Cells::new(container, members.clone().map(Some));
            if let Some(table) = Table::new(&rows) {
                let _ = write!(self.out, "{} {ROWS} ", rows.len());
                self.header(&table, is_object, depth);
                self.rows(&table, &rows, is_object, depth);
                self.new_line(depth);
                self.out += close;
                return;
            }
        }
        if let Some(series) = Series::new(container) {
            self.used[Notation::Step as usize] = true;
            let _ = write!(self.out, "{} {ROWS} {STEP}{}: ", members.count(), series.step);
            self.members(key, series.shown(), false, depth);
        } else {
            self.members(key, members, is_object, depth);
        }
        self.out += close;
    }

    fn members(
        &mut self,
        key: &str,
        members: impl Iterator<Item = Value<'a>>,
        is_object: bool,
        depth: usize,
    ) {
        let mut previous: Option<Value> = None;
        for member in members {
            let is_large = |value: Value| value.is_container() && value.bytes().len() > OWN_LINE;
            if previous.is_some_and(|previous| is_large(previous) || is_large(member)) {
                self.new_line(depth + 1);
            } else if previous.is_some() {
                // `],[` and `","` are one token each, where a space would make two.
                let is_closed = |value: Value| {
                    !names::may_be_named(value)
                        && (value.is_container()
                            || value.string().is_some_and(|string| !syntax::is_bare(string)))
                };
                let joins = !is_object && is_closed(member) && previous.is_some_and(is_closed);
                self.out.push(if joins { ',' } else { ' ' });
            }
            if is_object {
                self.key(member.key());
                self.out.push('=');
            }
            self.value_under(if is_object { member.key() } else { key }, member, depth + 1);
            previous = Some(member);
        }
    }

    fn header(&mut self, table: &Table<'a>, is_keyed: bool, depth: usize) {
        if table.has_defaults() {
            self.defaults(table, depth);
            self.new_line(depth);
        }
        self.out += COLUMNS;
        if is_keyed {
            self.used[Notation::Keyed as usize] = true;
            self.out.extend([" ", KEY_COLUMN]);
        }
        for (field, _) in table.fields().filter(|(_, role)| role.is_column) {
            self.out.push(' ');
            self.key(&field.path);
        }
    }

    fn defaults(&mut self, table: &Table<'a>, depth: usize) {
        self.used[Notation::Defaults as usize] = true;
        self.out.extend([DEFAULTS, "{"]);
        let mut closers = vec!["}"];
        let mut is_first = true;
        for (field, role) in table.fields() {
            self.out.extend(closers.drain(field.depth + 1..).rev());
            self.out.extend((!is_first).then_some(' '));
            self.key(field.key);
            is_first = field.kind != FieldKind::Leaf;
            if is_first {
                self.used[Notation::Nesting as usize] = true;
                let [open, close] = field.kind.brackets();
                self.out += open;
                closers.push(close);
                continue;
            }
            self.out.push('=');
            match &role.fallback {
                Fallback::Absent => {
                    self.used[Notation::NoDefault as usize] = true;
                    self.out.push('?');
                }
                Fallback::Value(value) => self.value(*value, depth + 1),
                Fallback::Template(template) => self.template(template, table),
            }
        }
        self.out.extend(closers.into_iter().rev());
    }

    fn template(&mut self, template: &Template, table: &Table) {
        self.used[Notation::Template as usize] = true;
        self.out.push('`');
        for piece in &template.0 {
            match *piece {
                Piece::Text(text) => self.out += text,
                Piece::Field(at) => self.out.extend(["${", &table.grid.fields[at].path, "}"]),
            }
        }
        self.out.push('`');
    }

    fn rows(&mut self, table: &Table<'a>, rows: &Cells<'a>, is_keyed: bool, depth: usize) {
        for (at, row) in rows.values().enumerate() {
            self.new_line(depth);
            if is_keyed {
                self.key(row.key());
                self.out.push(' ');
            }
            if table.grid.fits[at] {
                self.row(table, at, self.is_partial(row), depth);
            } else {
                self.used[Notation::OddRow as usize] = true;
                self.out.push('=');
                self.value(row, depth + 1);
            }
        }
    }

    /// Whether the row, or an object inside it, has lost members.
    fn is_partial(&self, row: Value<'a>) -> bool {
        let is_sign = |inner: Value<'a>| matches!(inner.key(), MORE_KEYS | NOT_SHOWN);
        self.has_notes && row.descendants().any(is_sign)
    }

    fn row(&mut self, table: &Table<'a>, row: usize, is_partial: bool, depth: usize) {
        for (field, _) in table.fields().filter(|(_, role)| role.is_column) {
            self.cell(field.cells.get(row), is_partial, depth);
        }
        for (at, field) in table.grid.fields.iter().enumerate() {
            if table.overrides(at, row) {
                self.key(table.label(at));
                self.out.push('=');
                self.cell(field.cells.get(row), is_partial, depth);
            }
        }
        self.out.pop();
    }

    fn cell(&mut self, cell: Option<Value<'a>>, is_partial: bool, depth: usize) {
        match cell {
            Some(value) => self.value(value, depth + 1),
            None if is_partial => {
                self.used[Notation::NotShown as usize] = true;
                self.out += NOT_SHOWN;
            }
            None => {
                self.used[Notation::Absence as usize] = true;
                self.out.push('-');
            }
        }
        self.out.push(' ');
    }
}
