//! The budget fitter: takes units in order of merit while they fit, then counts the real text.

use std::cell::Cell;

use super::weights::{MATCH_SHARE, STRONG_MATCH, WEAK_MATCH};
use super::{Draft, Focus, Merit, Need};
use crate::{Format, marker, tokens};

/// After this many units in a row that do not fit, the room is taken to be full.
const MISSES: usize = 200;
/// Corrections for wrong cost estimates, before units are simply taken off the end.
const ATTEMPTS: usize = 4;
/// A correction aims this much lower, so that the next attempt is likely to fit.
const CAUTION: f32 = 1.02;
/// An attempt that used less than this share of its estimate leaves room worth another try.
const SLACK: f32 = 0.93;
/// A smaller budget is better spent on content than on a reminder of `retrieve`'s options.
const HINT_FROM: usize = 150;

/// How many tokens a digest may take, marker included.
#[derive(Clone, Copy, Debug)]
pub enum Room {
    /// As many as it takes to show every unit that is not spare.
    Unlimited,
    /// The format's own aim: essential and pinned units may pass it, and spare ones stay out.
    Allowance(usize),
    /// The user's hard cap, to be filled.
    Budget(usize),
    /// A cap, to be spent on the query's matches alone.
    Matches(usize),
}

/// The line above a digest.
#[derive(Clone, Copy)]
pub enum Heading<'a> {
    /// The marker, with the original's name.
    Marker(&'a str),
    /// The title of one part of an input, whose marker stands above all of its parts.
    Part(Format),
}

/// A finished digest.
pub struct Fitted {
    /// The heading and the body.
    pub text: String,
    pub tokens: usize,
    pub kept: Vec<bool>,
}

/// The best digest for the room under a marker, or `None` if not even one unit fits.
pub fn fit(draft: &dyn Draft, focus: &Focus, room: Room, hash: &str) -> Option<Fitted> {
    fit_under(draft, focus, room, Heading::Marker(hash))
}

pub fn fit_under(draft: &dyn Draft, focus: &Focus, room: Room, heading: Heading) -> Option<Fitted> {
    let fitter = Fitter::new(draft, focus, room, heading);
    let frame = if matches!(room, Room::Unlimited) { 0 } else { fitter.print(&[]).tokens };
    let mut scale = 1.0;
    let (mut best, mut over): (Option<Fitted>, Vec<u32>) = (None, Vec::new());
    for _ in 0..ATTEMPTS {
        let choice = fitter.choose(frame, scale);
        if choice.order.is_empty() {
            break;
        }
        let fitted = fitter.print(&choice.order);
        let true_scale =
            fitted.tokens.saturating_sub(frame).max(1) as f32 / choice.cost.max(1) as f32;
        if fitted.tokens > choice.cap {
            scale = true_scale.max(scale) * CAUTION;
            over = choice.order;
            continue;
        }
        let is_roomy = choice.is_full && true_scale < scale * SLACK;
        if best.as_ref().is_none_or(|best| best.tokens < fitted.tokens) {
            best = Some(fitted);
        }
        if !is_roomy || !over.is_empty() {
            break;
        }
        scale = true_scale;
    }
    best.or_else(|| fitter.longest_prefix(&over))
}

struct Fitter<'a> {
    draft: &'a dyn Draft,
    room: Room,
    ceiling: usize,
    heading: Heading<'a>,
    query_unmatched: bool,
    /// Every unit that may be shown for its own sake, best first.
    ranked: Vec<u32>,
    /// The units that match the query, best first, and how many of them match strongly.
    matches: Vec<u32>,
    strong: usize,
    /// Each unit's cost, or [`UNKNOWN`].
    costs: Vec<Cell<u32>>,
}

const UNKNOWN: u32 = u32::MAX;

/// Units in the order taken, so that any prefix holds the parents of its members.
struct Choice {
    order: Vec<u32>,
    taken: Vec<bool>,
    cost: usize,
    /// Whether something was left out for want of room.
    is_full: bool,
    /// The size that the finished text must not pass.
    cap: usize,
}

impl<'a> Fitter<'a> {
    fn new(draft: &'a dyn Draft, focus: &Focus, room: Room, heading: Heading<'a>) -> Self {
        let units = draft.units();
        let unit = |at: u32| &units[at as usize];
        let all = || 0..units.len() as u32;
        let mut ranked: Vec<u32> = match room {
            Room::Budget(_) => all().collect(),
            Room::Matches(_) => Vec::new(),
            _ => all().filter(|&at| unit(at).need > Need::Spare).collect(),
        };
        let class = |at: u32| {
            let unit = unit(at);
            (unit.need == Need::Pinned, unit.need > Need::Spare, unit.merit)
        };
        let by_merit = |&a: &u32, &b: &u32| {
            (class(b).cmp(&class(a)))
                .then_with(|| unit(b).relevance.total_cmp(&unit(a).relevance))
                .then_with(|| unit(b).score.total_cmp(&unit(a).score))
        };
        ranked.sort_by(by_merit);
        let best = units.iter().map(|unit| unit.relevance).fold(0.0, f32::max);
        let is_match = |at: u32, share: f32| best > 0.0 && unit(at).relevance >= share * best;
        let mut matches: Vec<u32> = all().filter(|&at| is_match(at, WEAK_MATCH)).collect();
        matches.sort_by(|a, b| {
            unit(*b).relevance.total_cmp(&unit(*a).relevance).then_with(|| by_merit(a, b))
        });
        Self {
            draft,
            room,
            ceiling: draft.ceiling(),
            heading,
            query_unmatched: focus.query.is_some() && best <= 0.0,
            ranked,
            strong: matches.partition_point(|&at| is_match(at, STRONG_MATCH)),
            matches,
            costs: vec![Cell::new(UNKNOWN); units.len()],
        }
    }

    fn aim(&self) -> usize {
        match self.room {
            Room::Unlimited => usize::MAX,
            Room::Allowance(aim) | Room::Budget(aim) | Room::Matches(aim) => aim,
        }
    }

    fn cap(&self) -> usize {
        match self.room {
            Room::Allowance(allowance) => allowance.max(self.ceiling),
            _ => self.aim(),
        }
    }

    /// `frame` is the size with no unit shown; `scale` is the true tokens per estimated token.
    fn choose(&self, frame: usize, scale: f32) -> Choice {
        let units = self.draft.units();
        let limit = |tokens: usize| (tokens.saturating_sub(frame) as f32 / scale) as usize;
        let ranked = || self.ranked.iter().copied();
        let needing = |need| ranked().filter(move |&at| units[at as usize].need == need);
        let meriting = |least: Merit| {
            ranked().take_while(move |&at| {
                let unit = &units[at as usize];
                unit.need == Need::Pinned || unit.need > Need::Spare && unit.merit >= least
            })
        };
        let mut choice = Choice {
            order: Vec::new(),
            taken: vec![false; units.len()],
            cost: 0,
            is_full: false,
            cap: self.cap(),
        };
        let (mut aim, mut cap) = (limit(self.aim()), limit(self.cap()));
        let is_allowance = matches!(self.room, Room::Allowance(_));
        // Pinned units come on top of an allowance, but out of a budget.
        self.take(&mut choice, needing(Need::Pinned), if is_allowance { usize::MAX } else { aim });
        let pinned = choice.cost;
        if is_allowance && pinned > 0 {
            (aim, cap, choice.cap) =
                (aim.saturating_add(pinned), cap.saturating_add(pinned), usize::MAX);
        }
        // A query adds to the evidence. Its best match is sure of a place, but the others cannot
        // crowd out what is alarming or odd, nor can that crowd out them.
        if !self.matches.is_empty() {
            let for_matches = ((aim - pinned) as f32 * MATCH_SHARE) as usize;
            self.take(&mut choice, meriting(Merit::Failure), aim - for_matches);
            self.take(&mut choice, self.matches.iter().copied().take(1), cap);
            self.take(&mut choice, meriting(Merit::Odd), aim - for_matches);
            let before = choice.cost;
            let strong = self.matches[..self.strong].iter().copied();
            self.take(&mut choice, strong, cap.min(before.saturating_add(for_matches)));
            if is_allowance {
                aim = cap.min(aim.saturating_add(choice.cost - before));
            }
            self.take(&mut choice, meriting(Merit::Odd), aim);
        }
        if is_allowance {
            self.take(&mut choice, needing(Need::Essential), cap);
        }
        self.take(&mut choice, self.matches.iter().copied(), aim);
        self.take(&mut choice, ranked(), aim);
        choice
    }

    /// Adds each unit, with its parents, that keeps the choice within `limit`.
    fn take(&self, choice: &mut Choice, candidates: impl Iterator<Item = u32>, limit: usize) {
        let units = self.draft.units();
        let (mut misses, mut missing) = (0, Vec::new());
        for candidate in candidates {
            let family = std::iter::successors(Some(candidate as usize), |&at| units[at].parent);
            missing.clear();
            missing.extend(family.take_while(|&at| !choice.taken[at]));
            if missing.is_empty() {
                continue;
            }
            let cost: usize = missing.iter().map(|&at| self.cost(at)).sum();
            if choice.cost + cost <= limit {
                misses = 0;
                choice.cost += cost;
                for &at in missing.iter().rev() {
                    choice.taken[at] = true;
                    choice.order.push(at as u32);
                }
            } else {
                choice.is_full = true;
                misses += 1;
                if misses >= MISSES && !choice.order.is_empty() {
                    return;
                }
            }
        }
    }

    fn cost(&self, unit: usize) -> usize {
        if matches!(self.room, Room::Unlimited) {
            return 0;
        }
        let known = &self.costs[unit];
        if known.get() == UNKNOWN {
            known.set(u32::try_from(self.draft.cost(unit)).unwrap_or(UNKNOWN));
        }
        known.get() as usize
    }

    fn longest_prefix(&self, order: &[u32]) -> Option<Fitted> {
        let (mut low, mut high, mut best) = (1, order.len(), None);
        while low <= high {
            let middle = low.midpoint(high);
            let fitted = self.print(&order[..middle]);
            if fitted.tokens <= self.cap() {
                (low, best) = (middle + 1, Some(fitted));
            } else {
                high = middle - 1;
            }
        }
        best
    }

    fn print(&self, chosen: &[u32]) -> Fitted {
        let units = self.draft.units();
        let mut kept = vec![false; units.len()];
        for &unit in chosen {
            kept[unit as usize] = true;
        }
        let mut digest = self.draft.render(&kept);
        let ranked = self.ranked.iter().map(|&at| at as usize);
        let pinned = ranked.take_while(|&at| units[at].need == Need::Pinned);
        match pinned.filter(|&at| !kept[at]).count() {
            0 => {}
            1 => digest.omitted += "; 1 --keep match did not fit",
            unfit => digest.omitted += &format!("; {unfit} --keep matches did not fit"),
        }
        if self.query_unmatched {
            digest.omitted += "; nothing matches the query";
        }
        let hint = if self.cap() < HINT_FROM { "" } else { digest.hint };
        let heading = match self.heading {
            Heading::Marker(hash) => marker::marker(&digest.omitted, hash, hint),
            Heading::Part(format) => marker::part(format.name(), &digest.omitted),
        };
        let text = heading + &digest.body;
        let tokens = match self.room {
            Room::Unlimited | Room::Allowance(_) => tokens::measure(&text),
            Room::Budget(_) | Room::Matches(_) => tokens::count(&text),
        };
        Fitted { text, tokens, kept }
    }
}

#[cfg(test)]
mod tests;
