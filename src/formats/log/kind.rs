//! One kind of event: its template, its count, and what its fields held.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::line::{Line, Row};
use super::scan::{Cell, Role};
use super::timeline::Span;
use super::trace::Trace;
use crate::mine::column::Column;
use crate::signals::severity::{self, Severity};
use crate::text;

/// The bytes that remembered values may take over all kinds, and likewise remembered lines.
const MEMORY: usize = 24 << 20;
/// About what a value takes beside its text.
const VALUE_OVERHEAD: usize = 80;
/// Once memory is spent, a column still counts this many values.
const LEAN_COLUMN: usize = 8;
/// Warnings and errors are all remembered until a kind has more than this many.
const FEW_LINES: usize = 24;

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
    pub span: Span,
    pub traces: Vec<Trace>,
    /// Its lines, while they are few and tell of trouble.
    pub lines: Vec<Witness>,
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

/// What a line says about its own gravity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Alarm {
    pub severity: Severity,
    /// The severity of the level alone.
    pub stated: Severity,
    /// The level as the log spells it.
    pub level: Option<Box<str>>,
}

/// What the kinds have spent on remembering.
#[derive(Default)]
pub struct Spent {
    values: usize,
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
            span: Span::default(),
            traces: Vec::new(),
            lines: Vec::new(),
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

    pub fn add(&mut self, row: &Row, cells: &[Cell], spent: &mut Spent) {
        let mut charged = None;
        let mut witness = || charged.get_or_insert_with(|| spent.charge(row)).clone().map(Witness);
        let (limit, mut grown) = (if spent.values < MEMORY { usize::MAX } else { LEAN_COLUMN }, 0);
        for (slot, cell) in self.slots.iter_mut().zip(cells) {
            let same_words = slot.cell.skeleton == cell.skeleton;
            if slot.column.is_none() && same_words && !cell.has_digit || cell.role == Role::Time {
                continue;
            }
            let (value, first) = (&row.text[cell.span()], &self.first.text[slot.cell.span()]);
            if slot.column.is_none() && value == first {
                continue;
            }
            slot.uniform &= same_words;
            let column = slot.column.get_or_insert_with(|| {
                let mut column = Box::<Column<Witness>>::default();
                // The first line is held anyway, so it is charged to an account of its own.
                let account = Arc::new(AtomicUsize::new(self.first.size()));
                let first_line = Arc::new(Charged { line: Arc::clone(&self.first), account });
                (0..self.count)
                    .for_each(|_| column.add(first, || Some(Witness(Arc::clone(&first_line)))));
                column
            });
            let known = column.values().len();
            column.add_within(value, limit, &mut witness);
            // A table that made room gives its memory back.
            grown += (column.values().len().cast_signed() - known.cast_signed())
                * (VALUE_OVERHEAD + value.len().min(160)).cast_signed();
        }
        if self.count < FEW_LINES && self.alarm.believed() > Severity::Routine {
            self.lines.extend(witness());
        } else {
            self.lines.clear();
        }
        spent.values = spent.values.saturating_add_signed(grown);
        self.count += 1;
        self.last_number = row.number;
    }
}

/// Whether different words in this cell can make different kinds.
pub fn splits(cell: Cell) -> bool {
    matches!(cell.role, Role::Word | Role::Outcome)
}

impl Slot {
    pub fn holds_numbers(&self, kind: &Kind) -> bool {
        self.uniform && kind.first.text[self.cell.span()].bytes().all(|byte| byte.is_ascii_digit())
    }
}

impl Alarm {
    /// The severity, unless the line calls itself routine: then it is believed.
    pub fn believed(&self) -> Severity {
        match self.stated {
            Severity::Routine if self.level.is_some() => Severity::Routine,
            _ => self.severity,
        }
    }

    /// A stated level outranks the words of the message, which can only raise it to a warning.
    pub fn of(row: &Row, cells: &[Cell]) -> Self {
        let (mut stated, mut status) = (None, Severity::Routine);
        for (at, cell) in cells.iter().enumerate() {
            let (text, in_header) = (&row.text[cell.span()], cell.span().start < row.header_end);
            let before = at.checked_sub(1).map_or("", |before| &row.text[cells[before].span()]);
            let keyed =
                text::ends_in(before.as_bytes(), &["level", "severity", "lvl", "levelname"]);
            let shouted = at < 8 && !text.contains(char::is_lowercase);
            let level = match (cell.role, text.as_bytes()) {
                (Role::Outcome, [class, _, _]) => {
                    status = status.max(if *class == b'5' {
                        Severity::Error
                    } else {
                        Severity::Warning
                    });
                    None
                }
                // The numeric levels of pino and bunyan.
                (Role::Outcome, [tens, _]) => Some((by_rank(b"456", *tens), text)),
                (Role::Outcome, [letter, ..]) => Some((by_rank(b"WEF", *letter), &text[..1])),
                (_, [letter]) if in_header && b"VDIWEF".contains(letter) => {
                    Some((by_rank(b"WEF", *letter), text))
                }
                _ if in_header || keyed || shouted || at == 0 => {
                    severity::level(text.rsplit(['.', ':']).next().unwrap_or(text).trim())
                        .map(|severity| (severity, text))
                }
                _ => None,
            };
            // A collector's wrapper may say `info` around a line that says `ERROR`.
            if level.is_some_and(|(severity, _)| stated.is_none_or(|(worst, _)| severity > worst)) {
                stated = level;
            }
        }
        // The keys of a JSON line, such as `errors`, say nothing about this event.
        let said = |cell: &&Cell| {
            cell.span().start >= row.header_end && !row.text[cell.span().end..].starts_with("\":")
        };
        let worded = match row.text.starts_with('{') {
            true => cells
                .iter()
                .filter(said)
                .map(|cell| severity::of(&row.text[cell.span()]))
                .max()
                .unwrap_or_default(),
            false => severity::of(&row.text[row.header_end..]),
        };
        let severity =
            stated.map_or(worded, |(severity, _)| severity.max(worded.min(Severity::Warning)));
        Self {
            severity: severity.max(status),
            stated: stated.map(|(severity, _)| severity).unwrap_or_default(),
            level: stated.map(|(_, level)| level.trim().into()),
        }
    }
}

fn by_rank(warning_error_fatal: &[u8; 3], symbol: u8) -> Severity {
    let rank = warning_error_fatal.iter().position(|&known| known == symbol);
    rank.map_or(Severity::Routine, |rank| {
        [Severity::Warning, Severity::Error, Severity::Fatal][rank]
    })
}
