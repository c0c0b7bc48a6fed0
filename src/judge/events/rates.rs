//! Tells when the rate of a stream's events shifts, going by the stream's own times.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::mine::kind::Kind;
use crate::mine::line::Row;
use crate::mine::miner::Mined;
use crate::mine::pace::{Pace, Rates};
use crate::mine::times::{Moment, Stretch, Times};
use crate::signals::phases::Measure;
use crate::signals::time::Calendar;

use super::SURE_FINDINGS;

/// A series remembers this many seconds that had events, and all series together this many.
const SECONDS: usize = 600;
const ALL_SECONDS: usize = 200_000;
/// A kind whose lines are less than this many seconds behind the others may only be late.
const LAG_SECONDS: i64 = 10;

#[derive(Default)]
pub struct RateWatch {
    calendar: Calendar,
    all: Series,
    /// By the number of their kind's first line.
    kinds: HashMap<usize, Series>,
    /// How often shifts have been sought. Each time is one more chance of a false finding.
    looks: usize,
}

/// The latest events of one kind, or of all, by the second.
#[derive(Default)]
struct Series {
    times: Times<{ usize::MAX }>,
    /// The last second that was forgotten.
    forgotten: Option<i64>,
    /// The second from which the rate is as was last told, and that rate.
    told: Option<(i64, f64)>,
}

impl RateWatch {
    pub fn add(&mut self, row: &Row, kind: &Kind) {
        let (Some(stamp), None) = (&row.stamp, kind.parent) else { return };
        let moment = Moment { time: self.calendar.place(stamp).whole_seconds(), line: row.number };
        self.all.add(moment);
        self.kinds.entry(kind.first.number).or_default().add(moment);
    }

    /// The shifts that have not been told: that of all events, which has no kind, and those of the
    /// kinds that do not just go with it.
    pub fn shifts<'a>(&mut self, log: &'a Mined) -> Vec<(Option<&'a Kind>, Rates)> {
        let Some(now) = self.all.times.periods().last().map(|it| it.last.time.seconds) else {
            return Vec::new();
        };
        self.looks += 1;
        let (silences, kinds) = (log.timeline.silences(), log.kinds.all.len());
        let rates = |series: &Series, looks: usize| {
            // The last second has not had all its events yet.
            let periods = series.times.periods();
            let periods = &periods[..periods.partition_point(|it| it.last.time.seconds < now)];
            let has_stopped = series.last_second()? + LAG_SECONDS < now;
            Pace::until(has_stopped.then_some(now), periods, &silences, looks).rates
        };
        let whole = rates(&self.all, self.looks);
        let (mut known, mut found) = (std::mem::take(&mut self.kinds), Vec::new());
        for kind in &log.kinds.all {
            let Some(mut series) = known.remove(&kind.first.number) else { continue };
            if let Some(own) = rates(&series, self.looks * kinds)
                && series.is_untold(&own)
                && !whole.as_ref().is_some_and(|whole| own.goes_with(whole))
            {
                found.push((kind, own));
            }
            series.forget_all_but(SECONDS.min(ALL_SECONDS / kinds));
            self.kinds.insert(kind.first.number, series);
        }
        self.all.forget_all_but(SECONDS);
        found.sort_by_key(|(kind, it)| Reverse((kind.alarm.severity, it.phases.evidence as u64)));
        let found = found.into_iter().take(SURE_FINDINGS).map(|(kind, it)| (Some(kind), it));
        let whole = whole.filter(|whole| self.all.is_untold(whole));
        whole.map(|whole| (None, whole)).into_iter().chain(found).collect()
    }
}

impl Series {
    fn add(&mut self, moment: Moment) {
        // A late line among the forgotten would make their time look quiet.
        if self.forgotten < Some(moment.time.seconds) {
            self.times.add(moment);
        }
    }

    fn last_second(&self) -> Option<i64> {
        self.times.periods().last().map(|period| period.last.time.seconds)
    }

    fn forget_all_but(&mut self, seconds: usize) {
        let last = self.times.forget_all_but(seconds);
        self.forgotten = self.forgotten.max(last.map(|it: Stretch| it.last.time.seconds));
    }

    /// Whether a phase began after the last that was told, at another rate. It then counts as told.
    fn is_untold(&mut self, Rates { phases, seconds, .. }: &Rates) -> bool {
        let is_untold = self.told.is_none_or(|(since, level)| {
            let mut later = phases.all[1..].iter().filter(|it| seconds[it.span.start] > since);
            later.any(|phase| Measure::Rate.differs(level, phase.level))
        });
        if is_untold {
            self.told = phases.all.last().map(|last| (seconds[last.span.start], last.level));
        }
        is_untold
    }
}
