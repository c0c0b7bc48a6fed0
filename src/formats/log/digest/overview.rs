//! The lines that open a digest: the log's span, its levels, its silences and its burst.

use crate::mine::miner::Mined;
use crate::mine::timeline::Timeline;

/// The earliest and the latest time, and the count of events at each level.
pub fn summary(log: &Mined) -> Option<String> {
    let mut levels: Vec<(&str, _, usize)> = Vec::new();
    for kind in log.kinds.all.iter().filter(|kind| kind.parent.is_none()) {
        let Some(level) = kind.alarm.level else { continue };
        let (severity, level) = (level.severity, &*kind.alarm.spelling);
        match levels.iter_mut().find(|known| known.0 == level) {
            Some(known) => known.2 += kind.count,
            None => levels.push((level, severity, kind.count)),
        }
    }
    levels.sort_by_key(|&(level, severity, count)| (std::cmp::Reverse((severity, count)), level));
    let more = if log.kinds.forgotten > 0 { "+" } else { "" };
    let levels: Vec<String> =
        levels.iter().take(8).map(|(level, _, count)| format!("{level} ×{count}{more}")).collect();
    let order = match &log.timeline {
        timeline if timeline.is_newest_first() => ", newest first",
        timeline if timeline.is_ordered() => "",
        _ => ", not all in time order",
    };
    let span = log.timeline.ends().map(|[from, to]| format!("{from} to {to}{order}")).into_iter();
    let levels = (!levels.is_empty()).then(|| format!("level {}", levels.join(", ")));
    let parts: Vec<String> = span.chain(levels).collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// One line for each long silence and for each burst.
pub fn rhythm(timeline: &Timeline) -> impl Iterator<Item = String> {
    let silences = timeline.silences().into_iter().map(|silence| {
        let span = timeline.spell_span(silence.before, silence.after);
        format!("log silent {span} (after line {})", silence.before.line)
    });
    let bursts = timeline.times.bunches().into_iter().map(|burst| {
        format!(
            "burst: {} events in {}",
            burst.events,
            timeline.spell_span(burst.first, burst.last)
        )
    });
    silences.chain(bursts)
}
