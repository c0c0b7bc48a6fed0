//! The budget fitter: takes units in order of merit while they fit, then counts the real text.

use std::cell::Cell;

use super::{Draft, Focus, Need, Unit};
use crate::{marker, tokens};

/// Without a budget, essential units may take a digest up to this size.
const CEILING: usize = 8000;
/// A match at least this share of the best one goes before everything but `--keep`...
const STRONG_MATCH: f32 = 0.5;
/// ...until matches fill this share of the room, so that a broad query cannot hide the errors.
const MATCH_SHARE: f32 = 0.6;
/// A weaker match, down to this share of the best, is wanted even if it would be spare.
const WEAK_MATCH: f32 = 0.2;
/// What the best match adds to a unit's score.
const MATCH_SCORE: f32 = 20.0;
/// After this many units in a row that do not fit, the room is taken to be full.
const MISSES: usize = 200;
/// Corrections for wrong cost estimates, before units are simply taken off the end.
const ATTEMPTS: usize = 4;

/// How many tokens a digest may take, marker included.
#[derive(Clone, Copy, Debug)]
pub enum Room {
    /// The format's own aim: essential and pinned units may pass it, and spare ones stay out.
    Allowance(usize),
    /// The user's hard cap, to be filled.
    Budget(usize),
    /// A cap, to be spent on the query's matches alone.
    Matches(usize),
}

/// A finished digest.
pub struct Fitted {
    /// The marker and the body.
    pub text: String,
    pub tokens: usize,
    pub kept: Vec<bool>,
    /// Whether a cap decided its size, and not the format's own aim.
    pub is_cut: bool,
}

/// The best digest for the room, or `None` if not even one unit fits.
pub fn fit(draft: &dyn Draft, focus: &Focus, room: Room, hash: &str) -> Option<Fitted> {
    let fitter = Fitter::new(draft, focus, room, hash);
    let cap = fitter.cap();
    let frame = fitter.print(&[]).tokens;
    let mut scale = 1.0;
    let (mut best, mut over): (Option<Fitted>, Vec<usize>) = (None, Vec::new());
    for _ in 0..ATTEMPTS {
        let choice = fitter.choose(frame, scale);
        if choice.order.is_empty() {
            break;
        }
        let fitted = fitter.print(&choice.order);
        let cap = cap.max(choice.entitled);
        let true_scale =
            fitted.tokens.saturating_sub(frame).max(1) as f32 / choice.cost.max(1) as f32;
        if fitted.tokens > cap {
            scale = true_scale.max(scale) * 1.02;
            over = choice.order;
            continue;
        }
        // Costs were overestimated, and the room that this left is worth another try.
        let roomy = choice.is_full && true_scale < scale * 0.93;
        if best.as_ref().is_none_or(|best| best.tokens < fitted.tokens) {
            best = Some(fitted);
        }
        if !roomy || !over.is_empty() {
            break;
        }
        scale = true_scale;
    }
    best.or_else(|| fitter.longest_prefix(&over, cap))
}

struct Fitter<'a> {
    draft: &'a dyn Draft,
    room: Room,
    hash: &'a str,
    query_unmatched: bool,
    /// Every unit that may be shown, best first, with its need in this room.
    ranked: Vec<(usize, Need)>,
    /// The strong matches, best first.
    matches: Vec<usize>,
    costs: Vec<Cell<Option<u32>>>,
}

/// Units in the order taken, so that any prefix holds the parents of its members.
struct Choice {
    order: Vec<usize>,
    taken: Vec<bool>,
    cost: usize,
    /// Whether something was left out for want of room.
    is_full: bool,
    /// The size that `--keep` entitles the digest to when there is no budget.
    entitled: usize,
}

impl<'a> Fitter<'a> {
    fn new(draft: &'a dyn Draft, focus: &Focus, room: Room, hash: &'a str) -> Self {
        let units = draft.units();
        let best = units.iter().map(|unit| unit.relevance).fold(0.0, f32::max);
        let share = |unit: &Unit| if best > 0.0 { unit.relevance / best } else { 0.0 };
        let merit = |at: usize| units[at].score + MATCH_SCORE * share(&units[at]);
        let need = |unit: &Unit| match share(unit) >= WEAK_MATCH {
            true => unit.need.max(Need::Wanted),
            false => unit.need,
        };
        let mut ranked: Vec<_> = units.iter().map(need).enumerate().collect();
        match room {
            Room::Allowance(_) => ranked.retain(|&(_, need)| need > Need::Spare),
            Room::Budget(_) => {}
            Room::Matches(_) => {
                ranked.retain(|&(at, _)| share(&units[at]) >= WEAK_MATCH);
                ranked.iter_mut().for_each(|unit| unit.1 = Need::Wanted);
            }
        }
        let class = |&(at, need): &(usize, Need)| {
            (need == Need::Pinned, need > Need::Spare, units[at].merit)
        };
        ranked.sort_by(|a, b| {
            class(b).cmp(&class(a)).then_with(|| merit(b.0).total_cmp(&merit(a.0)))
        });
        let mut matches: Vec<_> =
            (0..units.len()).filter(|&at| share(&units[at]) >= STRONG_MATCH).collect();
        matches.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        Self {
            draft,
            room,
            hash,
            query_unmatched: focus.query.is_some() && best <= 0.0,
            ranked,
            matches,
            costs: vec![Cell::new(None); units.len()],
        }
    }

    /// The size that the finished text must not pass.
    fn cap(&self) -> usize {
        match self.room {
            Room::Allowance(allowance) => allowance.max(CEILING),
            Room::Budget(cap) | Room::Matches(cap) => cap,
        }
    }

    /// `frame` is the size with no unit shown; `scale` is the true tokens per estimated token.
    fn choose(&self, frame: usize, scale: f32) -> Choice {
        let (Room::Allowance(aim) | Room::Budget(aim) | Room::Matches(aim)) = self.room;
        let limit = |tokens: usize| (tokens.saturating_sub(frame) as f32 / scale) as usize;
        let needing =
            |need| self.ranked.iter().filter(move |unit| unit.1 == need).map(|unit| unit.0);
        let mut choice = Choice {
            order: Vec::new(),
            taken: vec![false; self.costs.len()],
            cost: 0,
            is_full: false,
            entitled: 0,
        };
        // Pinned units come on top of an allowance, but out of a budget.
        let mut extra = 0;
        if matches!(self.room, Room::Allowance(_)) {
            self.take(&mut choice, needing(Need::Pinned), usize::MAX);
            extra = choice.cost;
            choice.entitled = if extra > 0 { usize::MAX } else { 0 };
        } else {
            self.take(&mut choice, needing(Need::Pinned), limit(aim));
        }
        let (aim, cap) =
            (limit(aim).saturating_add(extra), limit(self.cap()).saturating_add(extra));
        self.take(&mut choice, self.matches.iter().copied().take(1), cap);
        let for_matches = extra + ((aim - extra) as f32 * MATCH_SHARE) as usize;
        self.take(&mut choice, self.matches.iter().copied(), for_matches);
        if matches!(self.room, Room::Allowance(_)) {
            self.take(&mut choice, needing(Need::Essential), cap);
        }
        self.take(&mut choice, self.ranked.iter().map(|unit| unit.0), aim);
        choice
    }

    /// Adds each unit, with its parents, that keeps the choice within `limit`.
    fn take(&self, choice: &mut Choice, candidates: impl Iterator<Item = usize>, limit: usize) {
        let units = self.draft.units();
        let mut misses = 0;
        for candidate in candidates {
            let family = std::iter::successors(Some(candidate), |&at| units[at].parent);
            let missing: Vec<usize> = family.take_while(|&at| !choice.taken[at]).collect();
            let cost: usize = missing.iter().map(|&at| self.cost(at)).sum();
            if missing.is_empty() || choice.cost + cost <= limit {
                misses = 0;
                choice.cost += cost;
                for &at in missing.iter().rev() {
                    choice.taken[at] = true;
                    choice.order.push(at);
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
        let known = self.costs[unit].get();
        let cost =
            known.unwrap_or_else(|| u32::try_from(self.draft.cost(unit)).unwrap_or(u32::MAX));
        self.costs[unit].set(Some(cost));
        cost as usize
    }

    fn longest_prefix(&self, order: &[usize], cap: usize) -> Option<Fitted> {
        let (mut low, mut high, mut best) = (1, order.len(), None);
        while low <= high {
            let middle = low.midpoint(high);
            let fitted = self.print(&order[..middle]);
            if fitted.tokens <= cap {
                (low, best) = (middle + 1, Some(fitted));
            } else {
                high = middle - 1;
            }
        }
        best
    }

    fn print(&self, chosen: &[usize]) -> Fitted {
        let mut kept = vec![false; self.costs.len()];
        for &unit in chosen {
            kept[unit] = true;
        }
        let mut digest = self.draft.render(&kept);
        let pinned = self.ranked.iter().take_while(|unit| unit.1 == Need::Pinned);
        match pinned.filter(|unit| !kept[unit.0]).count() {
            0 => {}
            1 => digest.omitted += "; 1 --keep match did not fit",
            unfit => digest.omitted += &format!("; {unfit} --keep matches did not fit"),
        }
        if self.query_unmatched {
            digest.omitted += "; nothing matches the query";
        }
        // A tight budget is better spent on content than on a reminder of the options.
        let hint = if self.cap() < 150 { "" } else { digest.hint };
        let text = marker::marker(&digest.omitted, self.hash, hint) + &digest.body;
        let tokens = match self.room {
            Room::Allowance(_) => tokens::measure(&text),
            Room::Budget(_) | Room::Matches(_) => tokens::count(&text),
        };
        Fitted { text, tokens, kept, is_cut: !matches!(self.room, Room::Allowance(_)) }
    }
}
