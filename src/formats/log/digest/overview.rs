//! The lines that open a digest: the log's span, its levels, its silences and its burst.

use crate::formats::log::miner::Mined;
use crate::formats::log::timeline::{Moment, Timeline};

/// The earliest and the latest time, and the count of events at each level.
pub fn summary(log: &Mined) -> Option<String> {
    let mut levels: Vec<(&str, _, usize)> = Vec::new();
    for kind in log.kinds.all.iter().filter(|kind| kind.parent.is_none()) {
        let Some(level) = kind.alarm.level.as_deref() else { continue };
        match levels.iter_mut().find(|known| known.0 == level) {
            Some(known) => known.2 += kind.count,
            None => levels.push((level, kind.alarm.stated, kind.count)),
        }
    }
    levels.sort_by_key(|&(level, severity, count)| (std::cmp::Reverse((severity, count)), level));
    let more = if log.kinds.forgotten > 0 { "+" } else { "" };
    let levels: Vec<String> =
        levels.iter().take(8).map(|(level, _, count)| format!("{level} ×{count}{more}")).collect();
    let order = log.timeline.disorder().map(|order| format!(", {order}")).unwrap_or_default();
    let span = log
        .timeline
        .span
        .0
        .iter()
        .map(|(from, to)| format!("{} to {}{order}", from.stamp, to.stamp));
    let levels = (!levels.is_empty()).then(|| format!("level {}", levels.join(", ")));
    let parts: Vec<String> = span.chain(levels).collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// One line for each long silence and for the burst.
pub fn rhythm(timeline: &Timeline) -> impl Iterator<Item = String> {
    let silences = timeline.silences().map(|(before, after)| {
        format!("log silent {} (after line {})", span(timeline, before, after), before.line)
    });
    let burst = timeline.burst().map(|(minute, usual)| {
        let (start, events) = (&minute.start, minute.events);
        format!(
            "burst: {events} events in the minute of {} (lines {}-{}); usual {usual}",
            time(timeline, start),
            start.line,
            minute.last_line
        )
    });
    silences.chain(burst)
}

/// A time, with its date if the log has several.
pub fn time(timeline: &Timeline, moment: &Moment) -> String {
    format!("{}{}", if timeline.many_days { moment.date() } else { "" }, moment.clock())
}

pub fn span(timeline: &Timeline, from: &Moment, to: &Moment) -> String {
    match (from.date() == to.date(), from.clock() == to.clock()) {
        (true, true) => time(timeline, from),
        (true, false) => format!("{}..{}", time(timeline, from), to.clock()),
        (false, _) => format!("{}..{}", time(timeline, from), time(timeline, to)),
    }
}
