//! The words for what changed: within a log, and against an earlier one.

use std::fmt::Write;

use crate::judge::events::Difference;
use crate::mine::kind::{Kind, Sampled, Slot};
use crate::mine::miner::Mined;
use crate::mine::numbers;
use crate::mine::pace::Rates;
use crate::mine::shifts::{Group, Shift};
use crate::signals::phases::{Measure, Phases};
use crate::text::{self, Slice};

/// This many values whose shares differ from the baseline's are named.
const NAMED: usize = 6;
const VALUE_BYTES: usize = 60;
const SPANS: [(&str, f64); 4] = [("s", 1.0), ("min", 60.0), ("h", 3600.0), ("day", 86_400.0)];

pub struct Teller<'a> {
    pub log: &'a Mined,
    pub lines_before: usize,
    /// How long a last phase lasts: `to the end`, or in a stream `so far`.
    pub until: &'static str,
}

impl Teller<'_> {
    /// `shift in took (route=/pay only): median 49ms, then 2400ms from 14:07:17 to the end`
    pub fn shift(&self, shift: &Shift) -> String {
        let kind = &self.log.kinds.all[shift.kind];
        let subject = match shift.value {
            Some(value) => format!("how many have {}", named(kind, shift.slot, value)),
            None => name(kind, shift.slot),
        };
        let group = shift.group.as_ref().map(|Group { slot, values, is_alone }| {
            let values: Vec<String> =
                values.iter().map(|it| named(kind, &kind.slots[*slot], it)).collect();
            format!(" ({} {})", if *is_alone { "only for" } else { "for" }, values.join(" and "))
        });
        let about = if kind.sample.len() < kind.count { "~" } else { "" };
        let when = |at: usize| match shift.lines[at] {
            Sampled { seconds: Some(seconds), .. } => format!("{about}{}", self.clock(seconds)),
            Sampled { line, .. } => format!("line {about}{}", self.lines_before + line),
        };
        let (measure, unit) = (shift.phases.measure, unit(kind, shift.slot));
        let of = match (shift.value, &group) {
            (None, _) => "",
            (Some(_), None) => " of these lines",
            (Some(_), Some(_)) => " of those lines",
        };
        let course = course(&shift.phases, of, self.until, when, |it| {
            format!("{about}{}", level(measure, it, &unit))
        });
        format!("shift in {subject}{}: {}{course}", group.unwrap_or_default(), statistic(measure))
    }

    /// `60/min, then 600/min from 14:07:00, back to 58/min from 14:11:00`
    pub fn rates(&self, rates: &Rates) -> String {
        let levels = rates.phases.all.iter().map(|phase| phase.level);
        let highest = levels.clone().fold(0.0, f64::max);
        // A rate so far below the highest is as good as none, and does not choose the unit.
        let lowest = levels.filter(|&level| level * 1000.0 > highest).fold(highest, f64::min);
        let [.., longest] = SPANS;
        let (name, seconds) =
            SPANS.into_iter().find(|(_, it)| lowest * it >= 2.0).unwrap_or(longest);
        let about = if rates.blur > 1 { "~" } else { "" };
        let when = |at: usize| format!("{about}{}", self.clock(rates.seconds[at]));
        let rate = |level: f64| match level * seconds {
            rate @ 10.0.. => format!("{rate:.0}/{name}"),
            rate if rate > 0.0 && rate < 0.1 => format!("under 0.1/{name}"),
            rate => format!("{}/{name}", (rate * 10.0).round() / 10.0),
        };
        course(&rates.phases, "", self.until, when, rate)
    }

    fn clock(&self, seconds: i64) -> String {
        self.log.timeline.spell_second(seconds)
    }
}

/// The first level with what it is a share `of`, and each later one with its start.
fn course(
    phases: &Phases,
    of: &str,
    until: &str,
    when: impl Fn(usize) -> String,
    level: impl Fn(f64) -> String,
) -> String {
    let first = phases.all[0].level;
    let mut text = level(first) + of;
    for (at, phase) in phases.all.iter().enumerate().skip(1) {
        let (start, to) = (when(phase.span.start), level(phase.level));
        let _ = match phase.ramp {
            Some(from) => {
                let way = if phase.level > phases.all[at - 1].level { "up" } else { "down" };
                write!(
                    text,
                    ", then a ramp {way} from about {} that reaches {to} by {start}",
                    when(from)
                )
            }
            None if at > 1 && !phases.measure.differs(first, phase.level) => {
                write!(text, ", back to {to} from {start}")
            }
            None if at + 1 == phases.all.len() => {
                write!(text, ", then {to} from {start} {until}")
            }
            None => write!(text, ", then {to} from {start}"),
        };
    }
    text
}

/// `took: median 900ms, was 40ms`, or `cache=miss: 46% of these lines, was 5%`.
pub fn difference(kind: &Kind, slot: &Slot, difference: &Difference) -> String {
    match difference {
        &Difference::Level { measure, now, was } => {
            let [now, was] = [now, was].map(|it| level(measure, it, &unit(kind, slot)));
            format!("{}: {}{now}, was {was} in the baseline", name(kind, slot), statistic(measure))
        }
        Difference::Shares(moved) => {
            let shares = moved.iter().take(NAMED).map(|moved| {
                let value = named(kind, slot, moved.value);
                match (moved.now.hits, moved.was.hits) {
                    (now, 0.0) => format!("{value} ×{now} is new"),
                    (0.0, was) => format!("{value} is gone, was ×{was}"),
                    _ => {
                        let [now, was] = [moved.now, moved.was].map(|it| percent(it.level()));
                        format!("{value} is in {now} of these lines, was {was}")
                    }
                }
            });
            let more =
                (moved.len() > NAMED).then(|| format!("{} more differ", moved.len() - NAMED));
            shares.chain(more).collect::<Vec<_>>().join("; ")
        }
    }
}

/// The unit of a place's numbers, whether it is part of them or the next word.
fn unit(kind: &Kind, slot: &Slot) -> String {
    match slot.unit_after(kind) {
        Some(unit) => format!(" {unit}"),
        None => slot.unit(kind).unwrap_or_default().to_owned(),
    }
}

fn statistic(measure: Measure) -> &'static str {
    match measure {
        Measure::Median => "median ",
        Measure::Tail => "90th percentile ",
        Measure::Share | Measure::Rate => "",
    }
}

fn level(measure: Measure, level: f64, unit: &str) -> String {
    if measure == Measure::Share { percent(level) } else { numbers::spell(level, unit) }
}

/// Only none is 0%, and only all is 100%.
pub fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "under 1%".to_owned(),
        100.0 if share < 1.0 => "over 99%".to_owned(),
        percent => format!("{percent}%"),
    }
}

/// A place of numbers, by its key or else by the range that the template shows.
fn name(kind: &Kind, slot: &Slot) -> String {
    let is_labelled =
        kind.first.text.span(kind.header_end..slot.cell.span().start).trim_end().ends_with(':');
    match (slot.key(kind), slot.column.as_ref().and_then(|column| column.range())) {
        (Some(key), _) if slot.is_named(kind) || is_labelled => key.to_owned(),
        (_, Some(range)) => format!("the number {range}"),
        (_, None) => format!("the number such as {}", slot.first_value(kind)),
    }
}

/// A value, with its key if it has one.
fn named(kind: &Kind, slot: &Slot, value: &str) -> String {
    let value = text::clip(value, VALUE_BYTES);
    match slot.key(kind) {
        Some(key) if slot.is_named(kind) => format!("{key}={value}"),
        _ => value.into_owned(),
    }
}
