//! The lines that open a digest: the log's span, its levels, its silences and its pace.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::formats::log::shift::Teller;
use crate::judge::events::Events;
use crate::mine::miner::Mined;
use crate::mine::timeline::Silence;

/// Up to this many silences are each named.
const NAMED_SILENCES: usize = 3;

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

/// The lines that tell of the log's silences, and of its bursts or the shifts in its rate.
pub fn rhythm(events: &Events, teller: &Teller) -> Vec<String> {
    let mut lines = silences(&events.silences, teller);
    match &events.pace.rates {
        None => lines.extend(events.pace.bursts.iter().map(|burst| {
            let span = teller.log.timeline.spell_span(burst.first, burst.last);
            format!("burst: {} events in {span}", burst.events)
        })),
        Some(rates) => {
            lines.push(format!("shift in the rate of all events: {}", teller.rates(rates)));
        }
    }
    lines
}

/// A silence is named only if all as long, or half as long, are named too. The rest are counted.
fn silences(silences: &[Silence], teller: &Teller) -> Vec<String> {
    let mut lengths: Vec<i64> = silences.iter().map(Silence::seconds).collect();
    lengths.sort_unstable_by_key(|&length| Reverse(length));
    let stand_out =
        |&count: &usize| lengths.get(count).is_none_or(|next| 2 * next <= lengths[count - 1]);
    let named = (1..=NAMED_SILENCES.min(lengths.len())).rfind(stand_out).unwrap_or(0);
    let longest_unnamed = lengths.get(named).copied().unwrap_or(0);
    let (named, others): (Vec<_>, Vec<_>) =
        silences.iter().partition(|it| it.seconds() > longest_unnamed);
    let span = |silence: &Silence| teller.log.timeline.spell_span(silence.before, silence.after);
    let name = |silence: &&Silence| {
        format!(
            "log silent {} (after line {})",
            span(silence),
            teller.lines_before + silence.before.line
        )
    };
    let mut lines: Vec<String> = named.iter().map(name).collect();
    let longest = others.iter().find(|silence| silence.seconds() == longest_unnamed);
    if let (Some(longest), Some(&shortest)) = (longest, lengths.last()) {
        let more = if named.is_empty() { "" } else { " more" };
        let times = if others.len() == 1 { "time" } else { "times" };
        let mut range = vec![duration(shortest), duration(longest_unnamed)];
        range.dedup();
        let (count, range, longest) = (others.len(), range.join(" to "), span(longest));
        lines
            .push(format!("log silent {count}{more} {times}, for {range} each, such as {longest}"));
    }
    lines
}

/// `45s`, `7m12s` or `3h5m`
pub fn duration(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m{}s", seconds / 60, seconds % 60),
        _ => format!("{}h{}m", seconds / 3600, seconds / 60 % 60),
    }
}
