//! Decides what a mined log's digest can say, and what merit each part of it has.

mod changes;
mod entry;
mod field;
mod overview;
mod page;
mod place;
mod roster;
mod shared;
mod standing;
mod traces;
mod values;
mod verbatim;

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::notation::Notation;
use crate::formats::Document;
use crate::mine::baseline::Earlier;
use crate::mine::line::Line;
use crate::mine::miner::Mined;
use crate::select::{Draft, Focus, Merit, Need, Unit};
use crate::text::Slice;
use crate::tokens;
use changes::Changes;
use page::{Cost, Page, Part};
use place::Routine;
use shared::Shared;
use standing::Standings;
use verbatim::Odd;

/// A digest may take this many in a hundred of a log's tokens...
const SHARE: usize = 4;
/// ...or this many, as long as it stays within the middle of the sizes below.
const SHORT_SHARE: usize = 6;
/// Every kind of line is shown even if that takes more.
const LEAST_ALLOWANCE: usize = 1500;
const MIDDLE_ALLOWANCE: usize = 2600;
const MOST_ALLOWANCE: usize = 6000;
/// The tokens of a log are estimated from this many of its kinds.
const COUNTED_KINDS: usize = 12;
/// A longer line or value is cut here until there is room for the rest.
const LINE_BYTES: usize = 400;

impl Document for Mined {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let (mut bytes, mut count) = (0, 0);
        let mut commonest: Vec<_> = self.kinds.all.iter().collect();
        commonest.sort_by_key(|kind| Reverse(kind.count));
        for kind in commonest.into_iter().take(COUNTED_KINDS) {
            bytes += kind.count * (kind.first.text.len() + 1);
            count += kind.count * (tokens::count(&kind.first.text) + 1);
        }
        let size = (self.bytes as f64 * count as f64 / bytes.max(1) as f64) as usize;
        // Where few lines repeat, a digest would be the same lines less some of their values.
        let is_all_different = self.kinds.all.len() * 4 >= self.lines * 3;
        if is_all_different && size <= MOST_ALLOWANCE && focus.query.is_none() {
            return None;
        }
        let allowance = (size * SHARE / 100).max(MIDDLE_ALLOWANCE.min(size * SHORT_SHARE / 100));
        let for_query = if focus.query.is_some() { LEAST_ALLOWANCE / 2 } else { 0 };
        Some(allowance.clamp(LEAST_ALLOWANCE, MOST_ALLOWANCE) + for_query)
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        let earlier = focus.baseline.as_ref().and_then(|baseline| Earlier::find(baseline, self));
        let gone: Vec<_> = earlier.iter().flat_map(Earlier::gone).collect();
        let notation = Notation::for_kinds(self.kinds.all.iter().chain(gone));
        let mut builder = Builder {
            log: self,
            page: Page::new(self, notation, lines_before),
            notation,
            shared: Shared::of(self),
            changes: earlier.as_ref().map(|earlier| Changes::new(self, earlier)),
            routine: Routine::new(self),
            headers: HashMap::default(),
            firsts: Vec::new(),
            listed: HashSet::default(),
            rostered: HashSet::default(),
            odd: Vec::new(),
        };
        builder.overview();
        builder.kinds();
        builder.gone();
        builder.lead_up();
        builder.oddities();
        builder.sought(focus);
        Box::new(builder.page)
    }
}

struct Builder<'a> {
    log: &'a Mined,
    page: Page,
    notation: Notation,
    shared: Shared<'a>,
    changes: Option<Changes<'a>>,
    routine: Routine<'a>,
    /// The unit that pays for each header.
    headers: HashMap<String, usize>,
    /// Each kind's unit, and its first line.
    firsts: Vec<(usize, &'a Line)>,
    /// The values that some list offers already.
    listed: HashSet<&'a str>,
    /// The numbers of the lines that are offered as rows.
    rostered: HashSet<usize>,
    odd: Vec<Odd<'a>>,
}

impl Builder<'_> {
    /// Adds a unit that shows some text in place of another.
    fn unit(&mut self, unit: Unit, added: &str, replaced: &str) -> usize {
        self.page.units.push(unit);
        self.page.costs.push(Cost { added: added.to_owned(), replaced: replaced.to_owned() });
        self.page.units.len() - 1
    }

    /// A part that is shown only with its own new unit.
    fn gated(&mut self, unit: Unit, text: String) -> Part {
        Part { gate: Some(self.unit(unit, &text, "")), text, ..Part::default() }
    }

    fn overview(&mut self) {
        let summary = Unit::new(Need::Essential, Merit::Summary);
        let against = self.changes.as_ref().map(Changes::heading);
        let lines =
            (against.map(|line| (Unit::new(Need::Essential, Merit::Key), line)).into_iter())
                .chain(overview::summary(self.log).map(|line| (summary, line)));
        let mut lines: Vec<_> = lines.collect();
        let rhythm = overview::rhythm(&self.log.timeline, self.page.lines_before);
        lines.extend(rhythm.map(|line| (Unit::new(Need::Wanted, Merit::Summary), line)));
        let outline = Unit::new(Need::Essential, Merit::Odd);
        lines.extend(self.shared.lines().into_iter().map(|line| (outline, line)));
        for (unit, line) in lines {
            let part = self.gated(unit, line + "\n");
            self.page.overview.push(part);
        }
        self.page.legend = self.gated(outline, self.notation.legend());
        if let Some((first, last)) = &self.log.ends {
            let number = self.page.lines_before + first.number;
            let words = format!("{number}: {}…\n", first.text.span(..16));
            self.page.first_words = self.gated(Unit::new(Need::Spare, Merit::Noise), words);
            for line in [first, last] {
                let is_wanted = self.changes.is_none() && !verbatim::is_long(&line.text);
                let need = if is_wanted { Need::Wanted } else { Need::Spare };
                self.line(line, Unit::new(need, Merit::Outline), 0);
            }
        }
    }

    fn kinds(&mut self) {
        let all = &self.log.kinds.all;
        let standings = Standings::new(self.log, self.changes.as_ref());
        let mut order: Vec<usize> = (0..all.len()).collect();
        order.sort_by_key(|&at| {
            (all[at].parent.is_some(), Reverse(standings.severity(at)), all[at].first.number)
        });
        let standings: Vec<_> = (0..all.len()).map(|at| standings.of(at)).collect();
        let mut places = HashMap::default();
        for at in order {
            let parent = all[at].parent.map(|parent| places[&parent]);
            let above = parent.map(|parent: usize| self.page.entries[parent].unit);
            let entry = self.entry(at, standings[at], above);
            match parent {
                Some(parent) => self.page.entries[parent].children.push(entry),
                None => {
                    places.insert(at, self.page.entries.len());
                    self.page.entries.push(entry);
                }
            }
        }
    }
}
