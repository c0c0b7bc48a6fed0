//! How the rate of some events changed: its phases, and the bursts among them.

use super::timeline::Silence;
use super::times::Stretch;
use crate::signals::chance::Tally;
use crate::signals::phases::{Measure, Phase, Phases, Series, quantile};

/// A burst holds at least this many events...
const FEWEST: usize = 8;
/// ...and one in this many of them all...
const SHARE: usize = 5;
/// ...at this many times their mean rate.
const DENSITY: f64 = 3.0;
const BURSTS: usize = 2;
/// Fewer events than this outside the bursts are stragglers, and have no rate of their own.
const BACKGROUND: usize = 30;
/// Events come at an even rate if each of this many slices of their time has its share, within the
/// factor above. They have to for this share of all the time, or else they just come in clumps.
const SLICES: usize = 6;
const EVEN_SHARE: f64 = 0.25;
/// The size of clumps is told from this many slices, by the median of a statistic that is χ² with
/// one degree of freedom where events come singly.
const CLUMP_SLICES: usize = 128;
const CHI_SQUARED_MEDIAN: f64 = 0.455;

#[derive(Default)]
pub struct Pace {
    /// Earliest first.
    pub bursts: Vec<Stretch>,
    /// The phases, if the events mostly come at an even rate, and that changed.
    pub rates: Option<Rates>,
}

pub struct Rates {
    pub phases: Phases,
    /// The first second of each of the stretches that the phases' spans count.
    pub seconds: Vec<i64>,
    /// The longest period, within which a change cannot be placed.
    pub blur: i64,
}

impl Pace {
    /// The time in `silences` does not count, as they are told already. `looks` is how many paces
    /// are being judged in all.
    pub fn of(periods: &[Stretch], silences: &[Silence], looks: usize) -> Self {
        Self::until(None, periods, silences, looks)
    }

    /// The same for events of which no more came up to the second `end`.
    pub fn until(
        end: Option<i64>,
        periods: &[Stretch],
        silences: &[Silence],
        looks: usize,
    ) -> Self {
        let events: usize = periods.iter().map(|period| period.events).sum();
        if events < FEWEST {
            return Self::default();
        }
        // The periods are at the even places, and the pauses between them at the odd ones.
        let (mut tallies, mut seconds) = (Vec::new(), Vec::new());
        let mut silences = silences.iter().peekable();
        for (at, period) in periods.iter().enumerate() {
            let next = periods.get(at + 1).map(|next| next.first.time.seconds).or(end);
            let (start, end) = (period.first.time.seconds, period.last.time.seconds + 1);
            let mut add = |events: usize, from: i64, to: i64| {
                let mut length = to - from;
                while let Some(silence) = silences.next_if(|it| it.after.time.seconds <= to) {
                    if silence.before.time.seconds + 1 >= from {
                        length -= silence.seconds() - 1;
                    }
                }
                tallies.push(Tally { hits: events as f64, size: length as f64 });
                seconds.push(from);
            };
            add(period.events, start, end);
            next.into_iter().for_each(|next| add(0, end, next));
        }
        let cuts = Series::Events(&tallies).cuts(looks as f64);
        let mean = tallies.iter().copied().sum::<Tally>().level();
        let bursts = bursts(periods, &cuts.pieces(Measure::Rate, 0.0), mean, events);
        let background = events - bursts.iter().map(|burst| burst.events).sum::<usize>();
        let is_even = |phases: &Phases| {
            let even = phases.all.iter().map(|phase| even_time(&tallies[phase.span.clone()]));
            even.sum::<f64>() >= EVEN_SHARE * events as f64 / mean
        };
        let mut phases =
            if background >= BACKGROUND { cuts.phases().filter(is_even) } else { None };
        if phases.is_some() {
            let cuts = Series::Events(&tallies).cuts_in_clumps(looks as f64, clump(&tallies));
            phases = cuts.phases().filter(is_even);
        }
        let blur = periods.iter().map(|period| period.seconds()).max().unwrap_or(1);
        Self { bursts, rates: phases.map(|phases| Rates { phases, seconds, blur }) }
    }

    /// The second at which the events first came thick, if they ever did.
    pub fn onset(&self) -> Option<i64> {
        let Some(Rates { phases, seconds, .. }) = &self.rates else {
            return Some(self.bursts.first()?.first.time.seconds);
        };
        let rise = phases.all.windows(2).find(|pair| pair[1].level > pair[0].level)?;
        Some(seconds[rise[1].ramp.unwrap_or(rise[1].span.start)])
    }
}

/// The events in each of so many equal slices of time.
fn sliced(tallies: &[Tally], count: usize) -> Vec<f64> {
    let length: f64 = tallies.iter().map(|tally| tally.size).sum();
    let (mut slices, mut elapsed) = (vec![0.0; count], 0.0);
    for tally in tallies {
        let slice = (elapsed + tally.size / 2.0) / length * count as f64;
        slices[(slice as usize).min(count - 1)] += tally.hits;
        elapsed += tally.size;
    }
    slices
}

/// How many events come at a time, as the lines of one request do. Neighbouring slices of time
/// then differ by that much more than chance would have it.
fn clump(tallies: &[Tally]) -> f64 {
    let slices = sliced(tallies, CLUMP_SLICES.min(tallies.len().div_ceil(8)));
    let pairs = slices.windows(2).filter(|pair| pair[0] + pair[1] > 0.0);
    let mut squares: Vec<f64> = pairs.map(|it| (it[0] - it[1]).powi(2) / (it[0] + it[1])).collect();
    if squares.is_empty() {
        1.0
    } else {
        (quantile(&mut squares, 0.5) / CHI_SQUARED_MEDIAN).max(1.0)
    }
}

/// The length of a phase if its events are spread evenly over it, and else 0.
fn even_time(tallies: &[Tally]) -> f64 {
    let (all, slices): (Tally, _) = (tallies.iter().copied().sum(), sliced(tallies, SLICES));
    let share = all.hits / SLICES as f64;
    let is_even = slices.iter().all(|&hits| hits * DENSITY > share && hits < share * DENSITY);
    if is_even { all.size } else { 0.0 }
}

impl Rates {
    /// Whether both changed the same way at the same times.
    pub fn goes_with(&self, other: &Self) -> bool {
        let (own, others) = (&self.phases.all, &other.phases.all);
        let length = self.seconds[self.seconds.len() - 1] - self.seconds[0];
        let near = 2 * self.blur.max(other.blur).max(length / 100);
        let is_alike = |(a, b): (&[Phase], &[Phase])| {
            (self.seconds[a[1].span.start] - other.seconds[b[1].span.start]).abs() <= near
                && !Measure::Rate.differs(a[1].level * b[0].level, b[1].level * a[0].level)
        };
        own.len() == others.len() && own.windows(2).zip(others.windows(2)).all(is_alike)
    }
}

fn bursts(periods: &[Stretch], pieces: &[Phase], mean: f64, events: usize) -> Vec<Stretch> {
    let is_dense = |piece: &Phase| piece.level >= DENSITY * mean;
    let runs = pieces.chunk_by(|a, b| is_dense(a) == is_dense(b)).filter(|run| is_dense(&run[0]));
    let stretch = |run: &[Phase]| {
        Stretch::of(
            &periods[run[0].span.start.div_ceil(2)..run[run.len() - 1].span.end.div_ceil(2)],
        )
    };
    let mut bursts: Vec<Stretch> = runs.filter_map(stretch).collect();
    bursts.retain(|burst| burst.events >= FEWEST.max(events / SHARE));
    bursts.sort_by_key(|burst| std::cmp::Reverse(burst.events));
    bursts.truncate(BURSTS);
    bursts.sort_by_key(|burst| burst.first.time);
    bursts
}
