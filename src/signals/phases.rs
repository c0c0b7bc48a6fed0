//! Cuts a series into phases, each at a clearly different level from the one before.
//!
//! The stretch that differs most from the rest is found by a scan. If it is beyond [`chance`], its
//! ends are cuts, and the pieces are scanned in turn. Then small steps that add up are a ramp, and
//! other small steps are forgotten.

use std::collections::VecDeque;
use std::ops::Range;

use super::chance::{self, Per, Tally};

/// A series with more cuts is restless by nature, and is not cut further.
const MOST_CUTS: usize = 32;
/// More phases than this tell a reader nothing.
const MOST_PHASES: usize = 7;
/// If there are more, the cuts with less than this share of the best evidence are left out.
const MINOR_CUT: f64 = 0.1;
/// This many steps one way are a ramp, unless one of them is most of the way.
const RAMP_STEPS: usize = 3;
/// Numbers are counted above these quantiles, which shows both a general shift and a brief spike.
const QUANTILES: [f64; 4] = [0.1, 0.5, 0.9, 0.99];
/// The scan starts from stretches with these odds, or rates, against the whole.
const STARTS: [f64; 6] = [1.15, 3.0, 20.0, 1.0 / 1.15, 1.0 / 3.0, 1.0 / 20.0];
/// A long series is first scanned in this many bins, and is dropped if they give less than this
/// share of the evidence needed. That spares most of the work, as most series are flat.
const BINS: usize = 32;
const PROMISING: f64 = 0.25;

/// Once a stretch is beyond chance, what lies to one side of it is a phase of its own with this much
/// evidence, which chance gives about once in a thousand times.
const EDGE_EVIDENCE: f64 = 7.0;

/// What is measured in each phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Median,
    /// The 90th percentile, which moves when only some of the numbers do.
    Tail,
    /// The share of the numbers that are 1, where the others are 0.
    Share,
    /// Events in a second.
    Rate,
}

#[derive(Clone, Debug)]
pub struct Phase {
    pub span: Range<usize>,
    pub level: f64,
    /// Where the ramp that leads to this phase starts, if it was reached by one.
    pub ramp: Option<usize>,
}

/// At least two phases.
pub struct Phases {
    pub measure: Measure,
    pub all: Vec<Phase>,
    /// The evidence for the best cut.
    pub evidence: f64,
}

/// A stretch, and the evidence that it differs from the rest.
struct Found {
    span: Range<usize>,
    evidence: f64,
}

#[derive(Clone, Copy)]
pub enum Series<'a> {
    Numbers(&'a [f64]),
    /// 1 for each line that has some value, and 0 for the others.
    Marks(&'a [f64]),
    /// Events in consecutive stretches of time.
    Events(&'a [Tally]),
}

/// A series with the places where its level changes by more than chance, however little.
pub struct Cuts<'a> {
    series: Series<'a>,
    all: Vec<Cut>,
}

struct Cut {
    at: usize,
    evidence: f64,
}

impl Measure {
    /// How far apart two levels are. From 1 up, a reader would call it a change: a median by half,
    /// a rate twofold, a tail threefold, and a share by ten points and threefold in its odds.
    pub fn contrast(self, a: f64, b: f64) -> f64 {
        let beyond = |factor: f64, a: f64, b: f64| match a == b {
            true => 0.0,
            false => (a - b).abs() / a.abs().min(b.abs()) / (factor - 1.0),
        };
        match self {
            Self::Median => beyond(1.5, a, b),
            Self::Rate => beyond(2.0, a, b),
            Self::Tail => beyond(3.0, a, b),
            Self::Share => beyond(3.0, a * (1.0 - b), b * (1.0 - a)).min((a - b).abs() / 0.1),
        }
    }

    pub fn differs(self, a: f64, b: f64) -> bool {
        self.contrast(a, b) >= 1.0
    }

    /// The level of some numbers, which must not be none.
    pub fn of(self, numbers: &[f64]) -> f64 {
        match self {
            Self::Median => quantile(&mut numbers.to_vec(), 0.5),
            Self::Tail => quantile(&mut numbers.to_vec(), 0.9),
            Self::Share | Self::Rate => numbers.iter().sum::<f64>() / numbers.len() as f64,
        }
    }
}

/// Always one of the numbers, whose order it changes.
pub fn quantile(numbers: &mut [f64], share: f64) -> f64 {
    let at = ((numbers.len() - 1) as f64 * share) as usize;
    *numbers.select_nth_unstable_by(at, f64::total_cmp).1
}

/// How two sets of numbers differ, if they do so clearly and by more than chance.
pub fn compare(a: &[f64], b: &[f64], looks: f64) -> Option<Measure> {
    if a.is_empty() || b.is_empty() {
        return None;
    }
    [Measure::Median, Measure::Tail].into_iter().find(|measure| {
        let (of_a, of_b) = (measure.of(a), measure.of(b));
        let evidence = |at: f64| Tally::above(at, a).against(Tally::above(at, b), Per::Line);
        let thresholds = [of_a.min(of_b), of_a.midpoint(of_b)];
        measure.differs(of_a, of_b)
            && thresholds.into_iter().any(|at| evidence(at) > chance::needed(4.0 * looks))
    })
}

impl<'a> Series<'a> {
    /// `looks` is how many series are being cut in all.
    pub fn cuts(self, looks: f64) -> Cuts<'a> {
        self.cuts_in_clumps(looks, 1.0)
    }

    /// The same for events that come about `clump` at a time, and so say that much less.
    pub fn cuts_in_clumps(self, looks: f64, clump: f64) -> Cuts<'a> {
        let length = self.len() as f64;
        let thresholds = if let Self::Numbers(_) = self { QUANTILES.len() } else { 1 };
        let needed = clump * chance::needed(looks * thresholds as f64 * length * length / 2.0);
        let (mut all, mut pieces) = (Vec::new(), VecDeque::new());
        pieces.push_back(0..self.len());
        while let Some(piece) = pieces.pop_front()
            && all.len() < MOST_CUTS
        {
            let Some(Found { span, evidence }) = self.strongest(piece.clone(), needed) else {
                continue;
            };
            let (start, end) = (piece.start + span.start, piece.start + span.end);
            let inner = [start, end].into_iter().filter(|&at| piece.start < at && at < piece.end);
            all.extend(inner.map(|at| Cut { at, evidence }));
            pieces.extend([piece.start..start, start..end, end..piece.end]);
        }
        all.sort_by_key(|cut| cut.at);
        Cuts { series: self, all }
    }

    fn len(self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Marks(numbers) => numbers.len(),
            Self::Events(tallies) => tallies.len(),
        }
    }

    /// The stretch of a piece that differs most from the rest, if it has the evidence needed.
    fn strongest(self, piece: Range<usize>, needed: f64) -> Option<Found> {
        let found = match self {
            _ if piece.len() < 2 => None,
            Self::Events(tallies) => scan(&tallies[piece], Per::Second, &STARTS),
            Self::Marks(marks) => scan_above(0.0, &marks[piece], needed),
            Self::Numbers(numbers) => {
                let mut shuffled = numbers[piece.clone()].to_vec();
                let mut thresholds = QUANTILES.map(|it| quantile(&mut shuffled, it)).to_vec();
                thresholds.dedup();
                let numbers = &numbers[piece];
                best(thresholds.into_iter().filter_map(|at| scan_above(at, numbers, needed)))
            }
        };
        found.filter(|found| found.evidence > needed)
    }

    fn level(self, span: Range<usize>, measure: Measure) -> f64 {
        match self {
            Self::Numbers(numbers) | Self::Marks(numbers) => measure.of(&numbers[span]),
            Self::Events(tallies) => tallies[span].iter().copied().sum::<Tally>().level(),
        }
    }
}

fn best(found: impl Iterator<Item = Found>) -> Option<Found> {
    found.max_by(|a, b| a.evidence.total_cmp(&b.evidence))
}

fn scan_above(threshold: f64, numbers: &[f64], needed: f64) -> Option<Found> {
    // Not even two halves that are perfectly apart would do.
    if (numbers.len() as f64) * std::f64::consts::LN_2 < needed {
        return None;
    }
    let binned = |size: usize| -> Vec<Tally> {
        numbers.chunks(size).map(|bin| Tally::above(threshold, bin)).collect()
    };
    let bins = binned(numbers.len().div_ceil(BINS));
    let rough = scan(&bins, Per::Line, &STARTS).filter(|it| it.evidence >= PROMISING * needed)?;
    let (inside, all): (Tally, Tally) =
        (bins[rough.span].iter().copied().sum(), bins.iter().copied().sum());
    // The stretch that was found is above the rest or below it, and so will its exact ends be.
    let (higher, lower) = STARTS.split_at(STARTS.len() / 2);
    scan(&binned(1), Per::Line, if inside.level() >= all.level() { higher } else { lower })
}

/// The run of tallies whose level differs most surely from that of the others.
fn scan(tallies: &[Tally], per: Per, starts: &[f64]) -> Option<Found> {
    let all: Tally = tallies.iter().copied().sum();
    let mean = all.level();
    if mean == 0.0 || per == Per::Line && mean == 1.0 {
        return None;
    }
    let beyond = |border: f64, is_higher: bool| {
        let (span, inside) = furthest_beyond(tallies, border, is_higher)?;
        Some((Found { span, evidence: inside.against(all - inside, per) }, inside))
    };
    let starts = starts.iter().filter_map(|&factor| {
        let odds = if per == Per::Line { 1.0 + mean * (factor - 1.0) } else { 1.0 };
        beyond(mean * factor / odds, factor > 1.0)
    });
    let (mut found, mut inside) =
        starts.max_by(|(a, _), (b, _)| a.evidence.total_cmp(&b.evidence))?;
    // The levels that were found give a better border, and that gives better ends.
    while let Some((next, next_inside)) =
        beyond(border(inside, all - inside, per), inside.level() > mean)
        && next.evidence > found.evidence
    {
        (found, inside) = (next, next_inside);
    }
    // The scan leaves off a few ordinary lines at an end, which do not show that the level came back.
    let is_apart = |edge: &[Tally]| inside.against(edge.iter().copied().sum(), per) > EDGE_EVIDENCE;
    let span = found.span.clone();
    let (starts_apart, ends_apart) =
        (is_apart(&tallies[..span.start]), is_apart(&tallies[span.end..]));
    if starts_apart && !ends_apart {
        found.span.end = tallies.len();
    } else if ends_apart && !starts_apart {
        found.span.start = 0;
    }
    Some(found)
}

/// The level at which a tally is as likely to be part of one of these as of the other.
fn border(a: Tally, b: Tally, per: Per) -> f64 {
    // Half a hit keeps a level from being exactly 0 or 1.
    let [a, b] = [a, b].map(|tally| (tally.hits + 0.5) / (tally.size + 1.0));
    let (hit, miss) = ((a / b).ln(), ((1.0 - b) / (1.0 - a)).ln());
    if per == Per::Line { miss / (hit + miss) } else { (a - b) / hit }
}

/// The run with the most hits above what this level would give, or below. Kadane's algorithm.
fn furthest_beyond(
    tallies: &[Tally],
    level: f64,
    is_higher: bool,
) -> Option<(Range<usize>, Tally)> {
    let sign = if is_higher { 1.0 } else { -1.0 };
    let (mut best, mut most, mut start, mut excess) = (0..0, 0.0, 0, 0.0);
    for (at, tally) in tallies.iter().enumerate() {
        excess += sign * (tally.hits - level * tally.size);
        if excess <= 0.0 {
            (start, excess) = (at + 1, 0.0);
        } else if excess > most {
            (best, most) = (start..at + 1, excess);
        }
    }
    let inside = tallies[best.clone()].iter().copied().sum();
    (!best.is_empty()).then_some((best, inside))
}

impl Cuts<'_> {
    /// The phases, if they are few enough to tell.
    pub fn phases(&self) -> Option<Phases> {
        let evidence = self.all.iter().map(|cut| cut.evidence).reduce(f64::max)?;
        let measures: &[Measure] = match self.series {
            Series::Numbers(_) => &[Measure::Median, Measure::Tail],
            Series::Marks(_) => &[Measure::Share],
            Series::Events(_) => &[Measure::Rate],
        };
        for &measure in measures {
            let mut all = self.joined(measure, 0.0);
            if all.len() > MOST_PHASES {
                all = self.joined(measure, MINOR_CUT * evidence);
            }
            match all.len() {
                ..2 => {}
                2..=MOST_PHASES => return Some(Phases { measure, all, evidence }),
                _ => return None,
            }
        }
        None
    }

    /// The stretches between the cuts that have more than this evidence.
    pub fn pieces(&self, measure: Measure, least: f64) -> Vec<Phase> {
        let cuts = self.all.iter().filter(|cut| cut.evidence > least).map(|cut| cut.at);
        let ends: Vec<usize> = [0].into_iter().chain(cuts).chain([self.series.len()]).collect();
        ends.windows(2).map(|ends| self.phase(ends[0]..ends[1], measure, None)).collect()
    }

    fn phase(&self, span: Range<usize>, measure: Measure, ramp: Option<usize>) -> Phase {
        Phase { level: self.series.level(span.clone(), measure), span, ramp }
    }

    /// The pieces, with ramps made one step and the steps that are not clear taken out.
    fn joined(&self, measure: Measure, least: f64) -> Vec<Phase> {
        let mut phases = with_ramps(&self.pieces(measure, least), measure);
        loop {
            let steps = (1..phases.len()).filter(|&at| phases[at].ramp.is_none());
            let steps =
                steps.map(|at| (at, measure.contrast(phases[at - 1].level, phases[at].level)));
            let Some((at, ..1.0)) = steps.min_by(|(_, a), (_, b)| a.total_cmp(b)) else { break };
            let (end, before) = (phases.remove(at).span.end, &mut phases[at - 1]);
            *before = self.phase(before.span.start..end, measure, before.ramp);
        }
        if let Series::Numbers(numbers) = self.series {
            (1..phases.len())
                .for_each(|at| self.sharpen(numbers, &mut phases[at - 1..=at], measure));
        }
        phases
    }

    /// Moves the cut between two phases to where the numbers cross from one level to the other.
    /// A quantile of the whole may lie within one of them, and then leaves it a few lines off.
    fn sharpen(&self, numbers: &[f64], pair: &mut [Phase], measure: Measure) {
        let [before, after @ Phase { ramp: None, .. }] = pair else { return };
        let threshold = match before.level * after.level {
            product if product > 0.0 => product.sqrt().copysign(before.level),
            _ => before.level.midpoint(after.level),
        };
        let [a, b] =
            [&*before, &*after].map(|it| Tally::above(threshold, &numbers[it.span.clone()]));
        let (level, sign) = (border(a, b, Per::Line), (a.level() - b.level()).signum());
        let (mut cut, mut most, mut excess) = (after.span.start, f64::MIN, 0.0);
        for (at, &number) in
            numbers[..after.span.end - 1].iter().enumerate().skip(before.span.start)
        {
            excess += sign * (f64::from(u8::from(number > threshold)) - level);
            if excess > most {
                (cut, most) = (at + 1, excess);
            }
        }
        *before = self.phase(before.span.start..cut, measure, before.ramp);
        *after = self.phase(cut..after.span.end, measure, None);
    }
}

/// The pieces without those that lie on a ramp from one to another.
fn with_ramps(pieces: &[Phase], measure: Measure) -> Vec<Phase> {
    let step = |at: usize| pieces[at].level - pieces[at - 1].level;
    let steps: Vec<usize> = (1..pieces.len()).collect();
    let mut phases = vec![pieces[0].clone()];
    for run in steps.chunk_by(|&a, &b| step(a) * step(b) > 0.0) {
        let (from, to) = (&pieces[run[0] - 1], &pieces[run[run.len() - 1]]);
        let is_gradual =
            run.iter().all(|&at| 2.0 * step(at).abs() <= (to.level - from.level).abs());
        if run.len() >= RAMP_STEPS && is_gradual && measure.differs(from.level, to.level) {
            phases.push(Phase { ramp: Some(from.span.end), ..to.clone() });
        } else {
            phases.extend(run.iter().map(|&at| pieces[at].clone()));
        }
    }
    phases
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn phases(seed: u64, level: impl Fn(usize) -> f64) -> Vec<Phase> {
        let mut rng = Rng::with_seed(seed);
        let numbers: Vec<f64> = (0..2000).map(|at| level(at) * (0.6 + 0.8 * rng.f64())).collect();
        Series::Numbers(&numbers).cuts(1.0).phases().map_or_else(Vec::new, |phases| phases.all)
    }

    #[test]
    fn noise_is_never_cut() {
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let length = rng.usize(20..1500);
            let numbers: Vec<f64> = (0..length).map(|_| 1.0 / rng.f64()).collect();
            let marks: Vec<f64> = (0..length).map(|_| f64::from(rng.u8(..20) / 19)).collect();
            let second = |_| Tally::new((0..40).filter(|_| rng.u8(..40) == 0).count(), 1);
            let events: Vec<Tally> = (0..length).map(second).collect();
            for series in
                [Series::Numbers(&numbers), Series::Marks(&marks), Series::Events(&events)]
            {
                assert!(series.cuts(1.0).all.is_empty(), "seed {seed}");
            }
        }
    }

    #[test]
    fn an_episode_is_found_to_the_line_however_long_it_is() {
        for (seed, length) in (0..).zip([12, 30, 200, 900, 1500]) {
            let episode = 300..300 + length;
            let found = phases(seed, |at| if episode.contains(&at) { 500.0 } else { 50.0 });
            let spans: Vec<_> = found.into_iter().map(|phase| phase.span).collect();
            assert_eq!(spans, [0..300, episode.clone(), episode.end..2000]);
        }
    }

    #[test]
    fn a_ramp_is_one_phase_and_two_steps_are_two() {
        for seed in 0..20 {
            let ramp = phases(seed, |at| 50.0 + at.saturating_sub(600) as f64 / 3.0);
            assert!(matches!(ramp[..], [_, Phase { ramp: Some(550..800), .. }]), "{ramp:?}");
            let stairs = phases(seed, |at| [50.0, 200.0, 800.0, 800.0][at / 500]);
            let starts: Vec<_> =
                stairs.iter().map(|phase| (phase.span.start, phase.ramp)).collect();
            assert_eq!(starts, [(0, None), (500, None), (1000, None)]);
        }
    }

    #[test]
    fn a_sure_but_slight_change_is_no_phase() {
        assert!(phases(1, |at| if at < 1000 { 50.0 } else { 60.0 }).is_empty());
    }
}
