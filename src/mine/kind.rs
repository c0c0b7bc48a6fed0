//! One kind of event: its template, its count, and what its fields held.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::alarm::Alarm;
use super::column::{Column, SAMPLE, sample_place};
use super::line::{Line, Row};
use super::scan::{Cell, Role};
use super::times::{Moment, Times};
use super::trace::Trace;
use crate::signals::severity::Severity;
use crate::signals::{id, number, time};
use crate::text::Slice;

/// The bytes that remembered values may take over all kinds, and likewise remembered lines.
const MEMORY: usize = 24 << 20;
/// About what a value takes beside its text.
const VALUE_OVERHEAD: usize = 80;
/// Once memory is spent, a column still counts this many values.
const LEAN_COLUMN: usize = 8;
/// Warnings and errors are all remembered until a kind has more than this many.
const FEW_LINES: usize = 24;
/// A common kind's sample has this many lines, which shows a shift in one line of 400...
const LARGE_SAMPLE: usize = 4096;
/// ...until kinds with this many cells in all have such samples.
const LARGELY_SAMPLED_CELLS: usize = 1000;
/// A kind's lines are counted under this many different headings.
const HEADINGS: usize = 12;
/// The times of a kind's events are counted in this many periods.
const PERIODS: usize = 256;

pub struct Kind {
    /// The kind of event that these lines follow and belong to.
    pub parent: Option<usize>,
    /// Equal for kinds whose cells correspond.
    pub family: u64,
    pub alarm: Alarm,
    /// The first line. Its delimiters and its constant cells are the template.
    pub first: Arc<Line>,
    pub header_end: usize,
    pub slots: Vec<Slot>,
    pub count: usize,
    /// False if earlier lines of this kind may have been forgotten.
    pub exact: bool,
    pub last_number: usize,
    pub times: Times<PERIODS>,
    pub traces: Vec<Trace>,
    /// Its lines, while they are few and tell of trouble.
    pub lines: Vec<Occurrence>,
    /// The random lines whose values its columns have sampled, and how many it may hold.
    pub sample: Vec<Sampled>,
    pub(super) sample_size: usize,
    /// The first headings that its lines stood under, each with the count of those lines.
    pub headings: Vec<(Arc<Line>, usize)>,
}

/// Ordered by time, and without times by line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sampled {
    pub seconds: Option<i64>,
    pub line: usize,
}

/// One of a kind's lines.
pub struct Occurrence {
    pub line: Witness,
    pub cells: Box<[Cell]>,
    pub moment: Option<Moment>,
}

/// One cell of the template.
pub struct Slot {
    /// The cell in the first line.
    pub cell: Cell,
    /// Whether a line needs the same words here to be of this kind.
    pub fixed: bool,
    /// Whether every line so far had the same words here.
    pub uniform: bool,
    /// The values, once there has been more than one.
    pub column: Option<Box<Column<Witness>>>,
}

/// What the kinds have spent on remembering.
#[derive(Default)]
pub struct Spent {
    values: usize,
    largely_sampled_cells: usize,
    lines: Arc<AtomicUsize>,
}

/// A line kept because one of its values may turn out to be odd.
pub struct Witness(Arc<Charged>);

struct Charged {
    line: Arc<Line>,
    account: Arc<AtomicUsize>,
}

impl Drop for Charged {
    fn drop(&mut self) {
        self.account.fetch_sub(self.line.size(), Relaxed);
    }
}

impl Deref for Witness {
    type Target = Arc<Line>;

    fn deref(&self) -> &Arc<Line> {
        &self.0.line
    }
}

impl Spent {
    fn charge(&self, row: &Row) -> Option<Arc<Charged>> {
        (self.lines.load(Relaxed) < MEMORY).then(|| {
            let line = row.remember();
            self.lines.fetch_add(line.size(), Relaxed);
            Arc::new(Charged { line, account: Arc::clone(&self.lines) })
        })
    }
}

impl Kind {
    /// A kind with no lines counted yet. `free` says which words may differ.
    pub fn new(
        row: &Row,
        cells: &[Cell],
        free: &[bool],
        family: u64,
        alarm: Alarm,
        parent: Option<usize>,
    ) -> Self {
        let slot = |(&cell, &free): (&Cell, &bool)| Slot {
            cell,
            fixed: splits(cell) && !free,
            uniform: true,
            column: None,
        };
        Self {
            parent,
            family,
            alarm,
            first: row.remember(),
            header_end: row.header_end,
            slots: cells.iter().zip(free).map(slot).collect(),
            count: 0,
            exact: true,
            last_number: row.number,
            times: Times::default(),
            traces: Vec::new(),
            lines: Vec::new(),
            sample: Vec::new(),
            sample_size: SAMPLE,
            headings: Vec::new(),
        }
    }

    /// The same kind with no lines counted yet.
    pub fn emptied(&self) -> Self {
        let slot = |slot: &Slot| Slot { uniform: true, column: None, ..*slot };
        Self {
            alarm: self.alarm.clone(),
            first: Arc::clone(&self.first),
            slots: self.slots.iter().map(slot).collect(),
            count: 0,
            times: Times::default(),
            traces: Vec::new(),
            lines: Vec::new(),
            sample: Vec::new(),
            sample_size: SAMPLE,
            headings: Vec::new(),
            ..*self
        }
    }

    /// Whether each of its lines is remembered.
    pub fn has_all_lines(&self) -> bool {
        self.exact && self.lines.len() == self.count
    }

    /// Counts the line that was added last under its heading.
    pub fn add_heading(&mut self, heading: &Arc<Line>) {
        let has_room = self.headings.len() < HEADINGS;
        match self.headings.last_mut() {
            Some((last, count)) if last.number == heading.number => *count += 1,
            _ if has_room => self.headings.push((Arc::clone(heading), 1)),
            _ => {}
        }
    }

    /// Whether a line of the same family is of this kind.
    pub fn accepts(&self, cells: &[Cell]) -> bool {
        self.slots.len() == cells.len()
            && self
                .slots
                .iter()
                .zip(cells)
                .all(|(slot, cell)| !slot.fixed || slot.cell.skeleton == cell.skeleton)
    }

    pub fn is_one_word_from(&self, other: &Self) -> bool {
        let differs = |(a, b): &(&Slot, &Slot)| a.fixed && a.cell.skeleton != b.cell.skeleton;
        self.family == other.family
            && self.slots.iter().zip(&other.slots).filter(differs).count() == 1
    }

    pub fn add(&mut self, row: &Row, cells: &[Cell], moment: Option<Moment>, spent: &mut Spent) {
        if self.count == SAMPLE && spent.largely_sampled_cells < LARGELY_SAMPLED_CELLS {
            spent.largely_sampled_cells += self.slots.len();
            self.sample_size = LARGE_SAMPLE;
        }
        let place = sample_place(self.count, self.sample_size);
        if let Some(place) = place {
            let sampled = Sampled { seconds: moment.map(|it| it.time.seconds), line: row.number };
            self.sample.resize(self.sample.len().max(place + 1), sampled);
            self.sample[place] = sampled;
        }
        let mut charged = None;
        let mut witness = || charged.get_or_insert_with(|| spent.charge(row)).clone().map(Witness);
        let (limit, mut grown) = (if spent.values < MEMORY { usize::MAX } else { LEAN_COLUMN }, 0);
        for (slot, cell) in self.slots.iter_mut().zip(cells) {
            let same_words = slot.cell.skeleton == cell.skeleton;
            let are_words = !cell.has_digit && !slot.cell.has_digit;
            if slot.column.is_none() && same_words && are_words || cell.role == Role::Time {
                continue;
            }
            let (value, first) =
                (row.text.span(cell.span()), self.first.text.span(slot.cell.span()));
            if slot.column.is_none() && value == first {
                continue;
            }
            slot.uniform &= same_words;
            let column = slot.column.get_or_insert_with(|| {
                let mut column = Box::<Column<Witness>>::default();
                // The first line is held anyway, so it is charged to an account of its own.
                let account = Arc::new(AtomicUsize::new(self.first.size()));
                let first_line = Arc::new(Charged { line: Arc::clone(&self.first), account });
                for nth in 0..self.count {
                    let (place, witness) = (sample_place(nth, self.sample_size), || {
                        Some(Witness(Arc::clone(&first_line)))
                    });
                    column.add_within(first, place, usize::MAX, witness);
                }
                column
            });
            let known = column.values().len();
            column.add_within(value, place, limit, &mut witness);
            // A table that made room gives its memory back.
            grown += (column.values().len().cast_signed() - known.cast_signed())
                * (VALUE_OVERHEAD + value.len().min(160)).cast_signed();
        }
        if self.count < FEW_LINES && self.alarm.severity > Severity::Routine {
            self.lines.extend(witness().map(|line| Occurrence {
                line,
                cells: cells.into(),
                moment,
            }));
        } else {
            self.lines.clear();
        }
        spent.values = spent.values.saturating_add_signed(grown);
        if let Some(moment) = moment {
            self.times.add(moment);
        }
        self.count += 1;
        self.last_number = row.number;
    }
}

/// Whether different words in this cell can make different kinds.
pub fn splits(cell: Cell) -> bool {
    matches!(cell.role, Role::Word | Role::Outcome)
}

impl Slot {
    pub fn first_value<'a>(&self, kind: &'a Kind) -> &'a str {
        kind.first.text.span(self.cell.span())
    }

    /// Every value, unless there were too many to count.
    pub fn values<'a>(&'a self, kind: &'a Kind) -> Option<Vec<&'a str>> {
        let Some(column) = &self.column else { return Some(vec![self.first_value(kind)]) };
        column.distinct().map(|_| column.values().iter().map(|value| &*value.text).collect())
    }

    /// The unit of its numbers, if it holds any.
    pub fn unit<'a>(&'a self, kind: &'a Kind) -> Option<&'a str> {
        match &self.column {
            Some(column) => Some(column.measure()?.unit()),
            None => Some(number::parse(self.first_value(kind))?.unit),
        }
    }

    /// The numbers in its kind's sample, in this unit.
    pub fn numbers(&self, kind: &Kind, unit: &str) -> Vec<f64> {
        let Some(column) = &self.column else {
            let only = number::parse(self.first_value(kind)).and_then(|number| number.to(unit));
            return only.map_or_else(Vec::new, |only| vec![only; kind.sample.len()]);
        };
        let Some(numbers) = column.measure() else { return Vec::new() };
        let own = numbers.sample().iter().filter(|value| !value.is_nan());
        own.filter_map(|&value| number::Number { value, unit: numbers.unit() }.to(unit)).collect()
    }

    /// The unit that follows the number as a word of its own, as in `took 12 ms`.
    pub fn unit_after<'a>(&self, kind: &'a Kind) -> Option<&'a str> {
        let (line, span) = (&kind.first.text, self.cell.span());
        let word =
            line.span(span.end..).strip_prefix(' ')?.split(|c: char| !c.is_alphabetic()).next()?;
        Some(number::parse(line.span(span.start..span.end + 1 + word.len()))?.unit)
    }

    /// Whether the values are many different numbers that measure something.
    pub fn measures(&self, kind: &Kind) -> bool {
        self.column.as_ref().is_some_and(|column| column.is_ranged()) && !self.holds_names(kind)
    }

    /// Whether the values name things, by their place, their key or their looks.
    pub fn holds_names(&self, kind: &Kind) -> bool {
        let Some(column) = &self.column else { return false };
        let values = || column.values().iter().map(|value| &*value.text);
        let width = values().next().map_or(0, str::len);
        // Whole numbers of one width that never repeat among errors are the ids of what failed.
        let are_failed_ids = kind.alarm.severity >= Severity::Error
            && width > 3
            && column.values().len() * 10 >= column.count() * 9
            && values().all(|it| it.len() == width && it.bytes().all(|byte| byte.is_ascii_digit()));
        let is_keyed = |key| id::is_key(key) || id::is_thing(key) && self.holds_numbers(kind);
        are_failed_ids
            || self.is_unnamed_header(kind)
            || self.key(kind).is_some_and(is_keyed)
            || values().take(4).all(|value| time::epoch(value).is_some())
    }

    /// How many lines had this value, unless that is not known.
    pub fn count_of(&self, kind: &Kind, value: &str) -> Option<usize> {
        match &self.column {
            Some(column) => column.count_of(value),
            None => Some(if self.first_value(kind) == value { kind.count } else { 0 }),
        }
    }

    /// What the value is known by: its key, or else the word before it, as in `from 10.0.0.1`, or
    /// else its place at the start of the line or of the message.
    pub fn key<'a>(&self, kind: &'a Kind) -> Option<&'a str> {
        match self.cell.span().start {
            _ if self.cell.role == Role::Time => return None,
            _ if self.cell.role == Role::Source => return Some("source"),
            start if start == kind.header_end => return Some("(message)"),
            start if start == kind.first.body_start => return Some("(line)"),
            _ => {}
        }
        let before = kind.first.text.span(kind.first.body_start..self.cell.span().start);
        // PostgreSQL writes `(id)=(7)`.
        let before = before.strip_suffix(")=(").unwrap_or(before);
        let before = before.trim_end_matches(['=', ':', '"', '\'', ' ', '#']);
        let key = before.rsplit(|c: char| !c.is_alphanumeric() && !"_.-".contains(c)).next()?;
        key.starts_with(char::is_alphabetic).then_some(key)
    }

    /// Whether the value is that of `key=` or `"key":`, or a source.
    pub fn is_named(&self, kind: &Kind) -> bool {
        let before = kind.first.text.span(..self.cell.span().start).trim_end_matches(['"', ' ']);
        self.cell.role == Role::Source || before.ends_with('=') || before.ends_with("\":")
    }

    /// Whether this is a host, a thread or a logger, which the header gives without a key.
    pub fn is_unnamed_header(&self, kind: &Kind) -> bool {
        self.cell.span().start < kind.header_end && !self.is_named(kind)
    }

    pub fn holds_numbers(&self, kind: &Kind) -> bool {
        self.uniform && self.first_value(kind).bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether the values are parts of a date, or numbers that the system handed out: ports, memory
    /// addresses, or the ids of processes and threads.
    pub fn is_incidental(&self, kind: &Kind) -> bool {
        let is_handed_out = |key: &str| {
            id::is_key(key) && crate::text::ends_in(key.as_bytes(), &["port", "pid", "tid"])
        };
        // Error codes in hex have at most eight digits.
        let is_address = self.first_value(kind).strip_prefix("0x").is_some_and(|hex| hex.len() > 8);
        let is_date = [Some(self.first_value(kind)), self.key(kind)]
            .into_iter()
            .flatten()
            .any(time::is_calendar_name);
        is_address
            || is_date
            || self.holds_numbers(kind)
                && (self.is_unnamed_header(kind) || self.key(kind).is_some_and(is_handed_out))
    }
}
