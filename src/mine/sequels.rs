//! Finds the event that ends a run of failures: the login from an address after its failed
//! passwords, or the first success of a tenant after its errors.

use std::sync::Arc;

use memchr::memmem::Finder;

use super::kind::{Kind, Slot};
use super::line::{Line, Row};
use super::scan::{Cell, Role};
use crate::signals::severity::Severity;
use crate::text::Slice;

/// A value is followed once this many failures of one kind have had it. During as many more, the
/// kinds of line that merely go with the failures show themselves.
const RUN: usize = 5;
/// This many values are followed at once, each until this many lines after its last failure.
const FOLLOWED: usize = 3;
const PATIENCE: usize = 500;
const SEQUEL_LIMIT: usize = 20;

pub struct Sequel {
    pub line: Arc<Line>,
    pub value: Box<str>,
    /// How many failures of one kind had the value until then.
    pub failures: usize,
}

#[derive(Default)]
pub struct Sequels {
    runs: Vec<Run>,
    found: Vec<Sequel>,
}

struct Run {
    value: Finder<'static>,
    /// The kind of failure, by the number of its first line, and how many of them had the value.
    kind: usize,
    failures: usize,
    /// The failures, and the routine lines with the value, since it has been followed.
    followed: usize,
    routine: usize,
    last_failure: usize,
    /// The kinds of those routine lines.
    companions: Vec<usize>,
}

impl Sequels {
    /// `kind` has just counted the row.
    #[inline]
    pub fn add(&mut self, row: &Row, cells: &[Cell], kind: &Kind) {
        if kind.alarm.severity > Severity::Routine {
            self.add_failure(row, cells, kind);
        } else if !self.runs.is_empty() {
            self.add_routine(row, cells, kind);
        }
    }

    fn add_failure(&mut self, row: &Row, cells: &[Cell], kind: &Kind) {
        let id = kind.first.number;
        for (slot, cell) in kind.slots.iter().zip(cells).filter(|(slot, _)| may_name(slot, kind)) {
            let failures =
                slot.column.as_ref().map_or(kind.count, |column| column.count_of_latest());
            if failures < RUN {
                continue;
            }
            let value = row.text.span(cell.span());
            if let Some(run) =
                self.runs.iter_mut().find(|run| run.value.needle() == value.as_bytes())
            {
                run.last_failure = row.number;
                if run.kind == id || failures > run.failures {
                    (run.kind, run.failures, run.followed) = (id, failures, run.followed + 1);
                }
            } else if failures % RUN == 0 && self.makes_room(value, slot, kind) {
                self.runs.push(Run {
                    value: Finder::new(value).into_owned(),
                    kind: id,
                    failures,
                    followed: 0,
                    routine: 0,
                    last_failure: row.number,
                    companions: Vec::new(),
                });
            }
        }
        self.runs.retain(|run| row.number <= run.last_failure + PATIENCE);
    }

    /// Whether a value is to be followed: an address, or while there is room a keyed name that
    /// not all of its kind have.
    fn makes_room(&mut self, value: &str, slot: &Slot, kind: &Kind) -> bool {
        let is_address =
            |value: &[u8]| value.iter().filter(|byte| b".:".contains(byte)).count() >= 3;
        if !is_address(value.as_bytes()) {
            let is_word = value.len() > 2 && value.starts_with(char::is_alphabetic);
            return self.runs.len() < FOLLOWED
                && is_word
                && slot.column.is_some()
                && slot.is_named(kind);
        }
        if self.runs.len() == FOLLOWED
            && let Some(name) = self.runs.iter().position(|run| !is_address(run.value.needle()))
        {
            self.runs.remove(name);
        }
        self.runs.len() < FOLLOWED
    }

    fn add_routine(&mut self, row: &Row, cells: &[Cell], kind: &Kind) {
        self.runs.retain_mut(|run| {
            let value = run.value.needle();
            let is_cell = |cell: &Cell| row.text.span(cell.span()).as_bytes() == value;
            if run.value.find(row.text.as_bytes()).is_none() || !cells.iter().any(is_cell) {
                return row.number <= run.last_failure + PATIENCE;
            }
            run.routine += 1;
            if !run.companions.contains(&kind.first.number) {
                if run.followed >= RUN {
                    let value = String::from_utf8_lossy(value).into();
                    keep(
                        &mut self.found,
                        Sequel { line: row.remember(), value, failures: run.failures },
                    );
                    return false;
                }
                run.companions.push(kind.first.number);
            }
            // A value that is mostly in routine lines is not what is failing.
            run.routine <= 3 * (run.followed + 1)
        });
    }

    /// Those after the most failures first.
    pub fn finish(self) -> Vec<Sequel> {
        self.found
    }
}

/// Keeps one sequel for each value and each line, and the best of them all.
fn keep(found: &mut Vec<Sequel>, sequel: Sequel) {
    if found.iter().all(|it| it.value != sequel.value && it.line.number != sequel.line.number) {
        found.insert(found.partition_point(|it| it.failures >= sequel.failures), sequel);
        found.truncate(SEQUEL_LIMIT);
    }
}

#[inline]
fn may_name(slot: &Slot, kind: &Kind) -> bool {
    slot.cell.role == Role::Field && slot.cell.span().start >= kind.header_end
}
