//! Decides what a mined log's digest can say, and how much each part of it is worth.

mod entry;
mod overview;
mod page;
mod roster;
mod shared;
mod values;
mod verbatim;

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::formats::Document;
use crate::mine::line::Line;
use crate::mine::miner::Mined;
use crate::select::{Draft, Focus, Need, Unit};
use crate::text::Slice;
use crate::tokens;
use page::{Page, Part};
use shared::Shared;

/// A digest aims at the first share of a long log's tokens, and at the second of a shorter one's,
/// up to the middle of these sizes. Every kind of line is shown even past the aim.
const SHARES: (f64, f64) = (0.04, 0.06);
const LEAST_ALLOWANCE: usize = 1500;
const MIDDLE_ALLOWANCE: usize = 2600;
const MOST_ALLOWANCE: usize = 6000;
/// A detail with a lower score is shown only to fill a budget: the aim is no target.
const TELLING: f32 = 1.5;
/// A longer line or value is cut here until there is room for the rest.
const LINE_BYTES: usize = 400;
const LEGEND: &str =
    "kinds of line (×count or line number; <values seen>; * value not shown; @ first..last):\n";

impl Document for Mined {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let (mut bytes, mut count) = (0, 0);
        for kind in &self.kinds.all {
            bytes += kind.count * (kind.first.text.len() + 1);
            count += kind.count * (tokens::count(&kind.first.text) + 1);
        }
        let size = self.bytes as f64 * count as f64 / bytes.max(1) as f64;
        let aim = (SHARES.0 * size).max((SHARES.1 * size).min(MIDDLE_ALLOWANCE as f64));
        let for_query = if focus.query.is_some() { LEAST_ALLOWANCE / 2 } else { 0 };
        Some((aim as usize).clamp(LEAST_ALLOWANCE, MOST_ALLOWANCE) + for_query)
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        let loners =
            self.kinds.all.iter().filter(|kind| kind.count == 1 && kind.parent.is_none()).count();
        let page = Page {
            lines: self.lines,
            forgotten: self.kinds.forgotten,
            unheld: self.sought.unheld,
            ..Page::default()
        };
        let mut builder = Builder {
            log: self,
            page,
            shared: Shared::of(self),
            loners,
            headers: HashMap::default(),
            sentences: HashSet::default(),
            firsts: Vec::new(),
            listed: HashSet::default(),
            rostered: HashSet::default(),
            odd: Vec::new(),
        };
        builder.overview();
        builder.kinds();
        builder.oddities();
        builder.sought(focus);
        Box::new(builder.page)
    }
}

struct Builder<'a> {
    log: &'a Mined,
    page: Page,
    shared: Shared<'a>,
    loners: usize,
    /// The unit that pays for each header.
    headers: HashMap<String, usize>,
    /// The words of each kind so far.
    sentences: HashSet<u64>,
    /// Each kind's unit, and its first line.
    firsts: Vec<(usize, &'a Line)>,
    /// The values that some list offers already.
    listed: HashSet<&'a str>,
    /// The numbers of the lines that are offered as rows.
    rostered: HashSet<usize>,
    odd: Vec<Odd<'a>>,
}

/// A line that stands out within its kind.
struct Odd<'a> {
    score: f32,
    line: &'a Line,
    /// Where to look in it.
    place: usize,
    /// Why it was picked, if the line cannot show that.
    note: Option<String>,
}

/// A unit for something that a digest can do without.
fn detail(score: f32) -> Unit {
    Unit::scored(if score > TELLING { Need::Wanted } else { Need::Spare }, score)
}

impl<'a> Builder<'a> {
    fn unit(&mut self, unit: Unit, added: &str, replaced: &str) -> usize {
        self.page.units.push(unit);
        self.page.costs.push((added.to_owned(), replaced.to_owned()));
        self.page.units.len() - 1
    }

    /// A part that is shown only with its own new unit.
    fn gated(&mut self, unit: Unit, text: String) -> Part {
        Part { gate: Some(self.unit(unit, &text, "")), text, ..Part::default() }
    }

    fn overview(&mut self) {
        let summary =
            overview::summary(self.log).map(|line| (Unit::scored(Need::Essential, 5.5), line));
        let rhythm = overview::rhythm(&self.log.timeline)
            .zip(0_u8..)
            .map(|(line, at)| (Unit::scored(Need::Wanted, 6.0 - f32::from(at)), line));
        for (unit, line) in summary.into_iter().chain(rhythm) {
            let part = self.gated(unit, line + "\n");
            self.page.overview.push(part);
        }
        for line in self.shared.lines() {
            let part = self.gated(Unit::scored(Need::Essential, 3.0), line);
            self.page.overview.push(part);
        }
        self.page.legend = self.gated(Unit::scored(Need::Essential, 2.5), LEGEND.into());
        if let Some((first, last)) = &self.log.ends {
            let crumb = format!(
                "{}: {}…\n",
                first.number,
                first.text.span(..first.text.floor_char_boundary(16))
            );
            self.page.crumb = self.gated(Unit::scored(Need::Spare, -100.0), crumb);
            for (line, score) in [(first, 5.5), (last, 4.0)] {
                self.line(line, detail(score - line.text.len() as f32 / 120.0), 0);
            }
        }
    }

    fn kinds(&mut self) {
        let all = &self.log.kinds.all;
        let mut order: Vec<usize> = (0..all.len()).collect();
        order.sort_by_key(|&at| {
            (all[at].parent.is_some(), Reverse(all[at].alarm.severity), all[at].first.number)
        });
        let mut places = HashMap::default();
        for at in order {
            let kind = &all[at];
            match kind.parent {
                None => {
                    places.insert(at, self.page.entries.len());
                    let entry = self.entry(kind, None);
                    self.page.entries.push(entry);
                }
                Some(parent) => {
                    let entry = self
                        .entry(kind, Some((&all[parent], self.page.entries[places[&parent]].unit)));
                    self.page.entries[places[&parent]].children.push(entry);
                }
            }
        }
    }
}
