//! Points at even steps of time, of which most are written without their time.
//!
//! ```text
//! [[1900000000,5],[1900000015,7],[1900000030,6],…]      [40 rows, step 15: [1900000000 5] 7 6 …]
//! ```

use super::tape::Value;
use crate::signals::time;

/// Fewer points are read at a glance.
const SHORTEST: usize = 20;
/// One time in this many stays, so that nobody has to count far.
const TIME_EVERY: usize = 10;

/// An array of pairs of a time and a value.
pub struct Series<'a> {
    array: Value<'a>,
    pub step: u64,
    /// The ids of the points with the least and the greatest number, which are asked about most.
    extremes: [Option<u32>; 2],
}

impl<'a> Series<'a> {
    /// `None` unless most of the points come one step after the point before.
    pub fn new(array: Value<'a>) -> Option<Self> {
        let points = || array.members().map_while(Point::new);
        let steps = || points().zip(points().skip(1)).map(|(point, next)| point.until(&next));
        if !array.is_array() || time::epoch(points().next()?.time).is_none() {
            return None;
        }
        // A gap is longer than a step.
        let step = steps().take(SHORTEST).flatten().min()?;
        let count = points().count();
        let is_even = count >= SHORTEST
            && count == array.members().count()
            && steps().filter(|&it| it == Some(step)).count() * 2 > count;
        is_even.then(|| {
            let number = |it: Point| Some((it.value.content().parse::<f64>().ok()?, it.pair.id()));
            let numbers = || points().filter_map(number).filter(|(it, _)| !it.is_nan());
            let order = |a: &(f64, u32), b: &(f64, u32)| a.0.total_cmp(&b.0);
            let extremes = [numbers().min_by(order), numbers().max_by(order)];
            Self { array, step, extremes: extremes.map(|it| it.map(|(_, id)| id)) }
        })
    }

    /// For each point, the pair, or only its value where the step tells its time.
    pub fn shown(&self) -> impl Iterator<Item = Value<'a>> {
        let points = || self.array.members().filter_map(Point::new);
        let nexts = points().skip(1).map(Some).chain([None]);
        let mut is_told = false;
        points().zip(nexts).enumerate().map(move |(at, (point, next))| {
            let goes_on = next.and_then(|next| point.until(&next)) == Some(self.step);
            let is_landmark =
                at % TIME_EVERY == 0 || self.extremes.contains(&Some(point.pair.id()));
            // The last point keeps its time too, and so do those on both sides of a gap.
            let is_inner = std::mem::replace(&mut is_told, goes_on) && goes_on;
            if is_inner && !is_landmark { point.value } else { point.pair }
        })
    }
}

#[derive(Clone, Copy)]
struct Point<'a> {
    pair: Value<'a>,
    time: &'a str,
    value: Value<'a>,
}

impl<'a> Point<'a> {
    fn new(pair: Value<'a>) -> Option<Self> {
        let (time, value) = pair.members().zip(pair.members().skip(1)).next()?;
        let is_pair = pair.is_array() && pair.descendants().len() == 2 && !value.is_container();
        is_pair.then(|| Self { pair, time: time.text(), value })
    }

    /// The whole steps from this time to a later one that is spelled alike.
    fn until(&self, next: &Self) -> Option<u64> {
        let ((from, fraction), (to, next_fraction)) =
            (split_time(self.time)?, split_time(next.time)?);
        to.checked_sub(from).filter(|&step| step > 0 && fraction == next_fraction)
    }
}

/// The whole part of a number that is not negative, and the rest of its spelling.
pub fn split_time(number: &str) -> Option<(u64, &str)> {
    let (whole, fraction) = number.split_at(number.find('.').unwrap_or(number.len()));
    (!fraction.contains(['e', 'E'])).then_some((whole.parse().ok()?, fraction))
}
