//! Tells a log from other text.

use std::ops::Range;

use foldhash::HashMap;

use crate::formats::Sample;
use crate::mine::json::{self, Member, Members};
use crate::mine::kind::Kind;
use crate::mine::miner::Miner;
use crate::mine::style::{Style, is_indented};
use crate::mine::{alarm, trace};
use crate::signals::time;
use crate::signals::{level, place, shape};
use crate::text::Slice;
use crate::tokens;

/// Beside a time, one of these keys makes a JSON line an event and not a record.
const EVENT_KEYS: [&str; 12] = [
    "msg",
    "message",
    "log",
    "textpayload",
    "output",
    "action",
    "event",
    "@m",
    "@mt",
    "request",
    "method",
    "logger",
];

/// This many of a sample's JSON lines are read.
const JUDGED: usize = 24;
/// Snapshots are at least this many lines, with this many members in each.
const SNAPSHOTS: usize = 8;
const SNAPSHOT_MEMBERS: usize = 20;
/// Text without times or levels is a log only from this many bytes, which is more than could be
/// shown of it as a list...
const LONG_TEXT: usize = 40_000;
/// ...or from this many, if its lines differ in names and not only in numbers and ids.
const LONG_LIST: usize = 100_000;
/// An event has at least this many words.
const SENTENCE_WORDS: usize = 3;
/// A log stays one with this many stray lines in its sample, whatever they say.
const STRAYS: usize = 2;
/// A phrase repeats if this many lines of the sample have it.
const REPEATS: usize = 4;

/// Whether most lines are JSON objects with a level, or with a time and a message.
pub fn is_json_lines(sample: &Sample) -> bool {
    let objects = || sample.lines.iter().filter(|line| json::opens_object(line));
    let (count, judged) = (objects().count(), objects().take(JUDGED).count());
    count >= 2
        && count * 4 >= sample.lines.len()
        && (objects().take(judged).filter(|line| is_json_event(line)).count() * 3 >= judged * 2
            || are_snapshots(&objects().take(judged).map(|line| &**line).collect::<Vec<_>>()))
}

/// Whether JSON lines are the state of one thing, again and again: each has a time, many members,
/// and mostly the same values as the one before. Records differ in more, and in their names.
fn are_snapshots(lines: &[&str]) -> bool {
    let follows = |pair: &[&str]| {
        let (mut members, mut same, mut renamed) = (0, 0, 0);
        for (before, after) in Members::new(pair[0], 0).zip(Members::new(pair[1], 0)) {
            let is_same = before.key == after.key && before.value == after.value;
            let is_name =
                after.value.starts_with('"') && !time::is_time(after.value.trim_matches('"'));
            members += 1;
            same += usize::from(is_same);
            renamed += usize::from(is_name && !is_same);
        }
        members >= SNAPSHOT_MEMBERS && same * 3 >= members && renamed == 0
    };
    lines.len() >= SNAPSHOTS
        && lines.windows(2).filter(|pair| follows(pair)).count() * 4 >= lines.len() * 3
        && Style::timed(lines).clock.is_some()
}

/// Whether the text is long, and most of its lines are a few sentences over and over, but for their
/// numbers and ids. The fields of records and the rows of tables repeat too, but are no sentences.
pub fn repeats_sentences(sample: &Sample) -> bool {
    if sample.text.len() < LONG_TEXT {
        return false;
    }
    let is_sentence = |line: &str| {
        let is_field = line.split_once(':').is_some_and(|(label, value)| {
            value.starts_with([' ', '\t']) && label.split_whitespace().count() <= SENTENCE_WORDS
        });
        let words = line.split(' ').filter(|word| shape::is_plain(word)).count();
        words >= SENTENCE_WORDS && !is_indented(line) && !is_field && !is_entry(line)
    };
    let mut counts = HashMap::<_, usize>::default();
    for line in &sample.lines {
        let kind = if is_sentence(line) { Ok(shape::of(line)) } else { Err(line.trim_end()) };
        *counts.entry(kind).or_default() += 1;
    }
    // Other lines count only where one of them is most of the text.
    let repeats = |(kind, count): &(Result<_, _>, usize)| match kind {
        Ok(_) => *count >= REPEATS,
        Err(_) => count * 2 > sample.lines.len(),
    };
    counts.into_iter().filter(repeats).map(|(_, count)| count).sum::<usize>() * 3
        >= sample.lines.len().max(1) * 2
}

/// A weak sign: whether the text is very long, and most of its lines are a few phrases with names.
pub fn repeats_phrases(sample: &Sample) -> bool {
    if sample.text.len() < LONG_LIST {
        return false;
    }
    let lines: Vec<&str> = sample.lines.iter().map(|line| &**line).collect();
    // Text that is too long to hold can have its many alike lines counted only as a log.
    let is_streamed = sample.text.len() >= tokens::EXACT_LIMIT;
    if !is_streamed && sample.exceeds(0.5, is_entry) {
        return false;
    }
    let mut miner = Miner::default();
    miner.block(lines.clone(), |_, _, _, _| {});
    let is_phrase = |kind: &&Kind| {
        let blanks = kind.slots.iter().filter(|slot| slot.column.is_some()).count();
        let words =
            kind.slots.iter().filter(|slot| slot.column.is_none() && slot.cell.skeleton != 0);
        kind.count >= REPEATS && words.count() >= if is_streamed { 1 } else { blanks.max(2) }
    };
    let phrases: usize = miner.log.kinds.all.iter().filter(is_phrase).map(|kind| kind.count).sum();
    phrases * 3 >= lines.len().max(1) * 2
}

/// Whether the line is one of a list's: a row of aligned cells, or a remark on a place in a file.
fn is_entry(line: &str) -> bool {
    line.trim_start().contains("   ") || place::leading(line).is_some()
}

fn is_json_event(line: &str) -> bool {
    let (mut has_time, mut has_event_key) = (false, false);
    for Member { key, value, .. } in Members::new(line, 0) {
        let value = value.trim_matches('"');
        if level::is_key(key) && level::named(value).is_some() {
            return true;
        }
        let last = key.rsplit('.').next().unwrap_or(key);
        has_event_key |=
            level::is_key(key) || EVENT_KEYS.iter().any(|name| name.eq_ignore_ascii_case(last));
        has_time = has_time
            || time::epoch(value).is_some()
            || value.contains(':') && time::stamps(value.span(..60)).next().is_some();
    }
    has_time && has_event_key
}

/// A strong sign: whether the first line and most others open with a time and go on to a level. It
/// outweighs the columns that a source prefix, or the comma in `12:00:00,250`, seems to make.
pub fn is_certain(sample: &Sample) -> bool {
    let is_event = |body: &str| {
        time::leading(body).is_some_and(|stamp| {
            let rest = body.span(stamp.span.end..).trim_start_matches(']');
            rest.starts_with(' ') && !rest.starts_with(" |") && has_level(rest.trim_start())
        })
    };
    let Some(first) = sample.lines.first() else { return false };
    // Most texts fail here, before their layout is learnt.
    if !shape::is_stamped(first) {
        return false;
    }
    let layout = sample.layout();
    is_event(layout.body(first)) && sample.exceeds(0.5, |line| is_event(layout.body(line)))
}

/// The sample without its stray lines, if it is a log with only one or two. A last line such as
/// `3 errors, 2 warnings` does not make a log a build's output.
pub fn without_strays<'a>(sample: &Sample<'a>) -> Option<Sample<'a>> {
    let layout = sample.layout();
    let is_stamped = |line: &str| layout.stamp(layout.body(line)).is_some();
    let events = sample.retaining(|line| {
        is_stamped(line)
            || is_indented(layout.body(line))
            || trace::is_part(layout.body(line), None)
    });
    let strays = sample.lines.len() - events.lines.len();
    ((1..=STRAYS).contains(&strays) && events.exceeds(0.5, is_stamped)).then_some(events)
}

/// Whether most lines open with a time or a level, leaving aside those that continue an event.
pub fn recognises(sample: &Sample) -> bool {
    let layout = sample.layout();
    let (mut events, mut certain, mut others) = (0, 0, 0);
    for line in sample.lines.iter().map(|line| layout.body(line)) {
        // No rest of the sample could outweigh so many.
        if events >= 3 && events * 2 >= sample.lines.len() {
            return true;
        }
        let (stamp, levelled) = (layout.stamp(line), has_level(line));
        let stamp = stamp.filter(|stamp| !is_field(line, &stamp.span));
        if stamp.is_some() || levelled || has_uptime(line) || is_logfmt(line) {
            events += 1;
            certain += usize::from(levelled && stamp.is_some_and(|stamp| stamp.span.start <= 1));
        } else if !is_indented(line) && !trace::is_part(line, None) {
            others += 1;
        }
    }
    // Events may be far apart if nearly all that lies between them continues one.
    let event_lines = if events > 2 * others { 60 } else { 8 };
    events >= 3
        && (events >= others && events * event_lines >= sample.lines.len()
            || certain * 4 >= others.max(8))
}

/// Whether a time is a value, and not an event's: it ends a line such as `Last seen: TIME`, or a
/// row of cells.
fn is_field(line: &str, time: &Range<usize>) -> bool {
    let before = line.span(..time.start);
    let is_label = before.trim_end().ends_with(':') && before.split_whitespace().count() <= 2;
    line.span(time.end..).trim().is_empty() && (is_label || before.ends_with('\t'))
}

/// Whether the line states a level in capitals, in brackets or under a key.
fn has_level(line: &str) -> bool {
    !is_indented(line)
        && alarm::stated(line, false).is_some_and(|stated| {
            let before = line.span(..line.find(stated.spelling).unwrap_or(0));
            !stated.spelling.contains(char::is_lowercase) || before.ends_with(['[', '='])
        })
}

/// The kernel's stamp: `[   12.345678]`.
fn has_uptime(line: &str) -> bool {
    let inside = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    inside.is_some_and(|(uptime, _)| uptime.contains('.') && uptime.trim().parse::<f64>().is_ok())
}

/// Whether the line is `key=value` pairs of which one tells of an event. Other pairs are a record.
fn is_logfmt(line: &str) -> bool {
    fn key(word: &str) -> Option<&str> {
        let (key, _) = word.split_once('=')?;
        let is_key = |byte: u8| byte.is_ascii_lowercase() || b"_.".contains(&byte);
        (!key.is_empty() && key.bytes().all(is_key)).then_some(key)
    }
    let keys = || line.split(' ').take(12).filter_map(key);
    line.split(' ').next().and_then(key).is_some()
        && keys().count() >= 3
        && keys().any(|key| EVENT_KEYS.contains(&key))
}
