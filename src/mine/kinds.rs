//! The kinds of event found so far, which are learnt a block of lines at a time.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::alarm::Alarm;
use super::kind::Kind;
use super::line::Row;
use super::partition::{Member, partition};
use super::scan::{Cell, mix};
use crate::signals::severity::Severity;

/// Past this many kinds, or this many cells in their templates, the least telling are forgotten.
const KIND_LIMIT: usize = 4000;
const CELL_LIMIT: usize = 200_000;
const CACHE_LIMIT: usize = 200_000;

#[derive(Default)]
pub struct Kinds {
    /// A parent comes before its children.
    pub all: Vec<Kind>,
    /// The lines of kinds that were forgotten.
    pub forgotten: usize,
    families: HashMap<u64, Vec<usize>>,
    /// The kind for each shape of line, under each parent.
    cache: HashMap<u64, usize>,
}

/// A shape that no kind takes yet.
struct Unmatched<'a> {
    key: u64,
    row: &'a Row<'a>,
    parent: Option<usize>,
    family: u64,
    alarm: Alarm,
    lines: usize,
}

impl Kinds {
    /// The kind of each row under its parent, with new kinds made for the rows that need them.
    pub fn assign<'a>(
        &mut self,
        rows: &[(&'a Row<'a>, Option<usize>)],
        cells: &[Cell],
    ) -> Vec<usize> {
        let mut unmatched: Vec<Unmatched> = Vec::new();
        let mut places: HashMap<u64, usize> = HashMap::default();
        let mut known = Vec::with_capacity(rows.len());
        for &(row, parent) in rows {
            let key = under(row.shape.words, parent);
            known.push(self.cache.get(&key).copied());
            if known[known.len() - 1].is_some() {
                continue;
            }
            if let Some(&place) = places.get(&key) {
                unmatched[place].lines += 1;
                continue;
            }
            let cells = &cells[row.cells.clone()];
            let alarm = Alarm::of(row, cells);
            let family = family(row, parent, &alarm);
            if let Some(kind) = self.accepting(family, cells) {
                self.cache.insert(key, kind);
            } else {
                places.insert(key, unmatched.len());
                unmatched.push(Unmatched { key, row, parent, family, alarm, lines: 1 });
            }
        }
        unmatched.sort_by_key(|shape| shape.family);
        for family in unmatched.chunk_by(|a, b| a.family == b.family) {
            self.learn(family, cells);
        }
        let kind = |(&(row, parent), known): (&(&Row, _), Option<usize>)| {
            known.unwrap_or_else(|| self.cache[&under(row.shape.words, parent)])
        };
        rows.iter().zip(known).map(kind).collect()
    }

    fn accepting(&self, family: u64, cells: &[Cell]) -> Option<usize> {
        self.families.get(&family)?.iter().copied().find(|&kind| self.all[kind].accepts(cells))
    }

    /// Whether some kind of event would take this row.
    pub fn knows(&self, row: &Row, cells: &[Cell]) -> bool {
        self.accepting(family(row, None, &Alarm::of(row, cells)), cells).is_some()
    }

    /// The same kinds with no lines counted yet.
    pub fn emptied(&self) -> Self {
        let all = self.all.iter().map(Kind::emptied).collect();
        Self { all, forgotten: 0, families: self.families.clone(), cache: self.cache.clone() }
    }

    fn learn(&mut self, unmatched: &[Unmatched], cells: &[Cell]) {
        let member = |shape: &Unmatched| Member {
            cells: &cells[shape.row.cells.clone()],
            lines: shape.lines,
        };
        let members: Vec<Member> = unmatched.iter().map(member).collect();
        for group in partition(&members) {
            let Unmatched { row, parent, family, alarm, .. } = &unmatched[group.members[0]];
            let kind = Kind::new(
                row,
                members[group.members[0]].cells,
                &group.free,
                *family,
                alarm.clone(),
                *parent,
            );
            self.cache.extend(
                group.members.iter().map(|&member| (unmatched[member].key, self.all.len())),
            );
            self.families.entry(*family).or_default().push(self.all.len());
            self.all.push(Kind { exact: self.forgotten == 0, ..kind });
        }
    }

    /// Keeps memory bounded. Gives true if the kinds were renumbered.
    pub fn trim(&mut self) -> bool {
        if self.cache.len() > CACHE_LIMIT {
            self.cache.clear();
        }
        if self.all.len() <= KIND_LIMIT
            && self.all.iter().map(|kind| kind.slots.len()).sum::<usize>() <= CELL_LIMIT
        {
            return false;
        }
        let mut ranked: Vec<usize> = (0..self.all.len()).collect();
        ranked.sort_by_key(|&at| {
            let kind = &self.all[at];
            (
                Reverse(kind.alarm.severity >= Severity::Error),
                Reverse(kind.count.min(3)),
                Reverse(kind.alarm.severity),
                Reverse(kind.count),
                kind.first.number,
            )
        });
        let (mut stays, mut cells) = (vec![false; self.all.len()], 0);
        for &at in ranked.iter().take(KIND_LIMIT / 2) {
            cells += self.all[at].slots.len();
            stays[at] = cells <= CELL_LIMIT / 2;
        }
        self.cache.clear();
        self.families.clear();
        // A child's family is hashed from its parent's number, so only top-level kinds stay.
        for (kind, stays) in std::mem::take(&mut self.all).into_iter().zip(stays) {
            if stays && kind.parent.is_none() {
                self.families.entry(kind.family).or_default().push(self.all.len());
                self.all.push(kind);
            } else {
                self.forgotten += kind.count;
            }
        }
        true
    }
}

fn under(hash: u64, parent: Option<usize>) -> u64 {
    mix(hash, parent.map_or(0, |parent| parent as u64 + 1))
}

/// Equal for rows whose cells correspond, and that are equally grave.
fn family(row: &Row, parent: Option<usize>, alarm: &Alarm) -> u64 {
    FixedState::default().hash_one((under(row.shape.frame, parent), alarm, row.cells.len()))
}
