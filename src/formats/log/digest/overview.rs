//! The lines that open a digest: the log's span, its levels, its silences and its burst.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::mine::miner::Mined;
use crate::mine::timeline::Timeline;

/// The earliest and the latest time, and the count of events at each level.
pub fn summary(log: &Mined) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for kind in log.kinds.all.iter().filter(|kind| kind.parent.is_none()) {
        let Some(level) = kind.alarm.level else { continue };
        let spelling = &*kind.alarm.spelling;
        let name = match spelling.starts_with(|c: char| c.is_ascii_digit()) {
            true => format!("{spelling} ({})", level.name),
            false => spelling.to_owned(),
        };
        *counts.entry((Reverse(level.severity), name)).or_default() += kind.count;
    }
    let more = if log.kinds.forgotten > 0 { "+" } else { "" };
    let levels: Vec<String> =
        counts.iter().map(|((_, name), count)| format!("{name} ×{count}{more}")).collect();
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
pub fn rhythm(timeline: &Timeline, lines_before: usize) -> impl Iterator<Item = String> {
    let silences = timeline.silences().into_iter().map(move |silence| {
        let span = timeline.spell_span(silence.before, silence.after);
        format!("log silent {span} (after line {})", lines_before + silence.before.line)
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
