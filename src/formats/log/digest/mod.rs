//! Puts what the judge has found in a log into words, as the units of a digest.

mod entry;
mod overview;
mod page;
mod roster;
mod shared;
mod traces;
mod values;
mod verbatim;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::notation::Notation;
use super::shift::Teller;
use super::template;
use crate::formats::Document;
use crate::judge::events::{Events, Listed};
use crate::mine::baseline::Earlier;
use crate::mine::line::Line;
use crate::mine::miner::Mined;
use crate::select::{Draft, Focus, Merit, Need, Unit};
use crate::text::{self, Slice, counted};
use crate::tokens;
use page::{Cost, Fragment, Page};
use shared::Shared;

/// A digest aims at this many in a hundred of its log's tokens, but at no fewer or more than these.
const SHARE: usize = 4;
const LEAST_ALLOWANCE: usize = 1500;
const MOST_ALLOWANCE: usize = 5500;
/// A shorter log has as many kinds to tell of, so its share is larger, up to this many tokens.
const SHORT_SHARE: usize = 6;
const SHORT_ALLOWANCE: usize = 2600;
/// The words of all kinds may take this many tokens, or one byte in this many of a shorter log:
/// about a fifth of its tokens.
const MOST_WORDS: usize = 16_000;
const BYTES_FOR_A_WORD: usize = 15;
/// A log of up to this many tokens stays whole if few of its lines repeat.
const UNREPEATED: usize = 6000;
/// The tokens of a log are estimated from this many of its kinds.
const COUNTED_KINDS: usize = 12;
/// A longer line or value is cut here until there is room for the rest.
const LINE_BYTES: usize = 400;
/// The template of a kind that is gone is cut here.
const GONE_BYTES: usize = 200;

/// About how many tokens the log has.
fn size(log: &Mined) -> usize {
    let (mut bytes, mut count) = (0, 0);
    let mut commonest: Vec<_> = log.kinds.all.iter().collect();
    commonest.sort_by_key(|kind| Reverse(kind.count));
    for kind in commonest.into_iter().take(COUNTED_KINDS) {
        bytes += kind.count * (kind.first.text.len() + 1);
        count += kind.count * (tokens::count(&kind.first.text) + 1);
    }
    (log.bytes as f64 * count as f64 / bytes.max(1) as f64) as usize
}

impl Document for Mined {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let size = size(self);
        // Where few lines repeat, a digest would be the same lines less some of their values.
        let is_all_different = self.kinds.all.len() * 4 >= self.lines * 3;
        if is_all_different && size <= UNREPEATED && focus.query.is_none() {
            return None;
        }
        let allowance = (size * SHARE / 100).max(SHORT_ALLOWANCE.min(size * SHORT_SHARE / 100));
        let for_query = if focus.query.is_some() { LEAST_ALLOWANCE / 2 } else { 0 };
        Some(allowance.clamp(LEAST_ALLOWANCE, MOST_ALLOWANCE) + for_query)
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        let earlier = Earlier::find(focus, self);
        let gone: Vec<_> = earlier.iter().flat_map(Earlier::gone).collect();
        let notation = Notation::for_kinds(self.kinds.all.iter().chain(gone));
        let mut builder = Builder {
            log: self,
            page: Page::new(self, notation, lines_before),
            notation,
            shared: Shared::of(self),
            events: &Events::judge(self, earlier.as_ref()),
            headers: HashMap::default(),
            firsts: Vec::new(),
            listed: Listed::default(),
        };
        builder.page.most = MOST_WORDS.min(self.bytes / BYTES_FOR_A_WORD);
        builder.overview();
        builder.kinds();
        builder.gone();
        builder.odd_lines();
        builder.sought(focus);
        Box::new(builder.page)
    }
}

struct Builder<'a> {
    log: &'a Mined,
    page: Page,
    notation: Notation,
    shared: Shared<'a>,
    events: &'a Events<'a>,
    /// The unit that pays for each header.
    headers: HashMap<String, usize>,
    /// Each kind's unit, and its first line.
    firsts: Vec<(usize, &'a Line)>,
    listed: Listed<'a>,
}

impl Builder<'_> {
    /// Adds a unit that shows some text in place of another.
    fn unit(&mut self, unit: Unit, added: &str, replaced: &str) -> usize {
        self.page.units.push(unit);
        self.page.costs.push(Cost { added: added.to_owned(), replaced: replaced.to_owned() });
        self.page.units.len() - 1
    }

    /// A part that is shown only with its own new unit.
    fn gated(&mut self, unit: Unit, text: String) -> Fragment {
        Fragment { gate: Some(self.unit(unit, &text, "")), text, ..Fragment::default() }
    }

    fn teller(&self) -> Teller<'_> {
        Teller { log: self.log, lines_before: self.page.lines_before, until: "to the end" }
    }

    fn overview(&mut self) {
        let mut lines = Vec::new();
        if let Some(Earlier { name, log, .. }) = self.events.changes.as_ref().map(|it| it.earlier) {
            let against = format!("against {name} ({})", counted(log.lines, "line"));
            lines.push((Unit::new(Need::Essential, Merit::Key), against));
        }
        let summary = Unit::new(Need::Essential, Merit::Summary);
        lines.extend(overview::summary(self.log).map(|line| (summary, line)));
        lines.extend(self.log.presumed.clone().map(|line| (summary, line)));
        let rhythm = overview::rhythm(self.events, &self.teller());
        lines.extend(rhythm.into_iter().map(|line| (Unit::new(Need::Essential, Merit::Odd), line)));
        let outline = Unit::new(Need::Essential, Merit::Odd);
        let wrappers = self.log.layout.styles().iter().filter_map(|style| style.wrapper?.note());
        let wrappers = BTreeSet::from_iter(wrappers);
        lines.extend(wrappers.into_iter().map(|note| (outline, note.to_owned())));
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
                let is_wanted = self.events.changes.is_none() && !verbatim::is_long(&line.text);
                let need = if is_wanted { Need::Wanted } else { Need::Spare };
                self.line(line, Unit::new(need, Merit::Sample), 0);
            }
        }
    }

    fn kinds(&mut self) {
        let all = &self.log.kinds.all;
        let mut places = HashMap::default();
        for &at in &self.events.order {
            let parent = all[at].parent.map(|parent| places[&parent]);
            let above = parent.map(|parent: usize| self.page.entries[parent].unit);
            let entry = self.entry(at, above);
            match parent {
                Some(parent) => self.page.entries[parent].children.push(entry),
                None => {
                    places.insert(at, self.page.entries.len());
                    self.page.entries.push(entry);
                }
            }
        }
    }

    /// Names the kinds that only the earlier log has.
    fn gone(&mut self) {
        for (kind, unit) in self.events.changes.iter().flat_map(|changes| changes.gone()) {
            let template = template::line(kind, self.notation);
            let text = format!("×{} {}\n", kind.count, text::clip(&template, GONE_BYTES));
            let part = self.gated(unit.ranked(lines_for_length(kind.count, &text)), text);
            self.page.gone.push(part);
        }
    }
}

/// Ranks a text by the lines that it tells of for its length. The root keeps the details of a
/// few common kinds from crowding out the rest.
fn lines_for_length(lines: usize, text: &str) -> f32 {
    (lines as f32).sqrt() / text.len().max(1) as f32
}
