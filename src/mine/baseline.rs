//! Counts an earlier log by the kinds of a later one, so that the two can be compared.

use std::sync::Arc;

use foldhash::HashMap;

use super::kind::Kind;
use super::line::Row;
use super::miner::{Mined, Miner};
use super::scan::Role;
use crate::marker;
use crate::select::Focus;
use crate::text::{self, Slice};

/// Only this many of the latest sources are looked at, each at this many places.
const SOURCES: usize = 64;
const PROBES: usize = 32;
/// A source is another log of the same program if one in this many of its lines is of a known kind.
const KNOWN_SHARE: usize = 4;
/// Fewer lines say nothing about what is usual.
const FEWEST_LINES: usize = 20;

pub struct Earlier {
    /// The name that the reader knows it by.
    pub name: String,
    pub log: Mined,
    /// For each kind of the later log, the same kind in this one, if it had any lines.
    twins: Vec<Option<usize>>,
}

impl Earlier {
    /// The latest of the baseline's sources that is a log like `later`.
    pub fn find(focus: &Focus, later: &Mined) -> Option<Self> {
        let mut sources = focus.baseline.as_ref()?.sources().rev().take(SOURCES);
        let (name, text) = sources.find(|(_, text)| is_related(text, later))?;
        let log = Miner::like(later, focus).finish(text);
        // A kind that was copied from the later log shares its first line with it.
        let places: HashMap<_, _> = log
            .kinds
            .all
            .iter()
            .zip(0..)
            .map(|(kind, at)| (Arc::as_ptr(&kind.first), at))
            .collect();
        let twin = |kind: &Kind| {
            places.get(&Arc::as_ptr(&kind.first)).copied().filter(|&at| log.kinds.all[at].count > 0)
        };
        let twins = later.kinds.all.iter().map(twin).collect();
        Some(Self { name: name.to_owned(), log, twins })
    }

    /// This log's part of the later log's nth kind.
    pub fn twin(&self, kind: usize) -> Option<&Kind> {
        Some(&self.log.kinds.all[self.twins[kind]?])
    }

    /// Whether a kind that has no twin is certainly absent, and was not just forgotten.
    pub fn is_complete(&self) -> bool {
        self.log.kinds.forgotten == 0
    }

    /// The kinds of event that the later log lacks.
    pub fn gone(&self) -> impl Iterator<Item = &Kind> {
        let mut is_shared = vec![false; self.log.kinds.all.len()];
        self.twins.iter().flatten().for_each(|&at| is_shared[at] = true);
        let own = self.log.kinds.all.iter().zip(is_shared).filter(|(_, is_shared)| !is_shared);
        own.map(|(kind, _)| kind).filter(|kind| kind.count > 0 && kind.parent.is_none())
    }
}

fn is_related(text: &str, later: &Mined) -> bool {
    if marker::is_ours(text.span(..4096)) || text::lines(text).nth(FEWEST_LINES).is_none() {
        return false;
    }
    let (mut events, mut known, mut cells) = (0, 0, Vec::new());
    for probe in 0..PROBES {
        let mut lines = text::lines(text.span(probe * text.len() / PROBES..)).skip(1);
        let is_event = |line: &&str| {
            let text = later.layout.read(line);
            let opening = later.layout.opening(&text);
            opening.body_start < text.len() && opening.opens_event
        };
        let Some(line) = lines.by_ref().take(PROBES).map(|(line, _)| line).find(is_event) else {
            continue;
        };
        cells.clear();
        let row = Row::new(0, later.layout.read(line), &later.layout, &mut cells);
        let has_words = cells.iter().any(|cell| cell.role == Role::Word && cell.skeleton != 0);
        events += 1;
        known += usize::from(has_words && later.kinds.knows(&row, &cells));
    }
    known > 0 && known * KNOWN_SHARE >= events
}
