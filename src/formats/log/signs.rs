//! Tells a log from other text.

use std::cell::LazyCell;

use super::clock::Clock;
use super::layout::{Layout, is_indented};
use super::trace;
use crate::formats::Sample;
use crate::signals::severity;

const LEVEL_KEYS: [&str; 7] =
    ["level", "lvl", "severity", "levelname", "loglevel", "severitytext", "@l"];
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

/// Whether most lines are JSON objects with a level, or with a time and a message.
pub fn is_json_lines(sample: &Sample) -> bool {
    let objects =
        || sample.lines.iter().filter(|line| line.starts_with("{\"") || line.starts_with("{ \""));
    let is_event = |line: &str| {
        let has_time = || {
            [Clock::Colons, Clock::Epoch].iter().any(|clock| clock.find(line, usize::MAX).is_some())
        };
        let has_level = keys(line).any(|(key, value)| {
            is_among(key, &LEVEL_KEYS) && (severity::level(value).is_some() || has_time())
        });
        has_level || keys(line).any(|(key, _)| is_among(key, &EVENT_KEYS)) && has_time()
    };
    let (count, judged) = (objects().count(), objects().take(24).count());
    count >= 2
        && count * 4 >= sample.lines.len()
        && objects().take(judged).filter(|line| is_event(line)).count() * 3 >= judged * 2
}

/// Each key of a JSON line, at any depth, with the first word of its value.
fn keys(line: &str) -> impl Iterator<Item = (&str, &str)> {
    memchr::memmem::find_iter(line.as_bytes(), "\":").map(|end| {
        let key = line[..end].rsplit(['"', '.']).next().unwrap_or_default();
        let value = line[end + 2..].trim_start_matches([' ', '"']);
        (key, value.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default())
    })
}

fn is_among(key: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(key))
}

/// Whether most lines open with a time or a level, leaving aside those that continue an event.
pub fn recognises(sample: &Sample) -> bool {
    let lines: Vec<&str> = sample.lines.iter().map(|line| &**line).collect();
    let layout = Layout::timed(&lines);
    let is_always_stamped =
        LazyCell::new(|| sample.share(|line| layout.stamp(line).is_some()) >= 0.9);
    let (mut events, mut certain, mut others) = (0, 0, 0);
    for line in lines {
        let stamp = layout.stamp(line);
        // A bare long number is an epoch only at the start of a line, as a field's value, or among
        // words in every line.
        let stamp = stamp.filter(|stamp| {
            layout.clock != Some(Clock::Epoch)
                || stamp.span.start <= 2
                || line[..stamp.span.start].ends_with('=')
                || *is_always_stamped
                    && line[..stamp.span.start].ends_with(' ')
                    && line[stamp.span.end..].split(' ').count() > 3
        });
        let levelled = has_level(line);
        if stamp.is_some() || levelled || has_uptime(line) || is_logfmt(line) {
            events += 1;
            certain += usize::from(levelled && stamp.is_some_and(|stamp| stamp.span.start <= 1));
        } else if !is_indented(line) && !trace::is_part(line, None) {
            others += 1;
        }
    }
    // Events may be far apart if nearly all that lies between them continues one.
    let event_lines = if events > 4 * others { 60 } else { 8 };
    events >= 3
        && (events >= others && events * event_lines >= sample.lines.len()
            || certain * 4 >= others.max(8))
}

/// Whether the line opens as a log's does, with a time of day near its start.
pub fn is_stamped(line: &str) -> bool {
    line.starts_with(|c: char| c.is_alphanumeric() || c == '[')
        && Clock::Colons.find(line, 50).is_some_and(|stamp| stamp.clock.len() == 8)
}

/// Whether a level in capitals, or in brackets, is among the line's first words.
fn has_level(line: &str) -> bool {
    let head = &line[..line.floor_char_boundary(100)];
    !is_indented(line)
        && head.split_whitespace().take(6).any(|word| {
            let name = word
                .trim_matches(['[', ']', ':', '<', '>', '|'])
                .rsplit(['.', '='])
                .next()
                .unwrap_or(word);
            let name = name.split(':').next().unwrap_or(name);
            let marked = !name.contains(char::is_lowercase)
                || word.starts_with('[')
                || word.starts_with("level=");
            marked && severity::level(name).is_some()
        })
}

/// The kernel's stamp: `[   12.345678]`.
fn has_uptime(line: &str) -> bool {
    let inside = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    inside.is_some_and(|(uptime, _)| uptime.contains('.') && uptime.trim().parse::<f64>().is_ok())
}

fn is_logfmt(line: &str) -> bool {
    let is_pair = |word: &str| {
        word.split_once('=').is_some_and(|(key, _)| {
            !key.is_empty()
                && key.bytes().all(|byte| byte.is_ascii_lowercase() || b"_.".contains(&byte))
        })
    };
    line.split(' ').next().is_some_and(is_pair)
        && line.split(' ').take(12).filter(|word| is_pair(word)).count() >= 3
}
