//! What collectors put around a program's lines, and how it is taken off.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use foldhash::HashSet;
use serde_json::value::RawValue;

use super::alarm;
use super::json::{self, Members};
use super::scan::MESSAGE_KEYS;
use super::style::nearly_all;
use crate::signals::level;
use crate::signals::severity::Severity;
use crate::signals::terminal;
use crate::signals::time::{self, Stamp};
use crate::text::{self, Slice};

/// The names of syslog's priorities 0 to 7, as `journalctl -p` takes them.
const PRIORITIES: [&str; 8] =
    ["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"];
/// Objects nested deeper than this keep the order of their keys.
const SORTED_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    /// A time before every line, even those of a stack trace: the files of a CRI runtime
    /// (`TIME stdout F …`), and `--timestamps` in Docker and kubectl.
    Stamped,
    /// Docker's json-file: `{"log":"…\n","stream":"stdout","time":"…"}`.
    Docker,
    /// `journalctl -o json`.
    Journal,
    /// JSON whose keys come in any order.
    Shuffled,
}

impl Wrapper {
    pub fn learn(lines: &[&str]) -> Option<Self> {
        let count = |test: fn(&str) -> bool| lines.iter().filter(|line| test(line)).count();
        if !lines.iter().any(|line| json::opens_object(line)) {
            let all_are_stamped = lines.iter().all(|line| is_stamped(line));
            return (all_are_stamped && !lines.is_empty()).then_some(Self::Stamped);
        }
        if nearly_all(count(|line| docker(line).is_some()), lines.len()) {
            Some(Self::Docker)
        } else if nearly_all(count(|line| journal(line).is_some()), lines.len()) {
            Some(Self::Journal)
        } else {
            is_shuffled(lines).then_some(Self::Shuffled)
        }
    }

    /// The record as a line of text. One that is not of this form stays as it is.
    pub fn opened(self, line: &str) -> Cow<'_, str> {
        let opened = match self {
            Self::Stamped => None,
            Self::Docker => docker(line),
            Self::Journal => journal(line),
            Self::Shuffled => sorted(line, SORTED_DEPTH),
        };
        opened.map_or(Cow::Borrowed(line), Cow::Owned)
    }

    /// The collector's time in an opened line, and where the program's own text starts.
    pub fn time(self, line: &str) -> Option<(Stamp, usize)> {
        if !matches!(self, Self::Stamped | Self::Docker) {
            return None;
        }
        let stamp = time::leading(line)?;
        let mut rest = line.span(stamp.span.end..);
        if let Some(tagged) = after_word(rest, &["stdout", "stderr"]) {
            rest = tagged;
            if self == Self::Stamped {
                // A full line, or part of one.
                rest = after_word(rest, &["F", "P"]).unwrap_or(rest);
            }
        }
        Some((stamp, line.len() - rest.strip_prefix(' ').unwrap_or(rest).len()))
    }

    /// The program's own text in an opened line.
    pub fn body(self, line: &str) -> &str {
        line.span(self.time(line).map_or(0, |(_, start)| start)..)
    }

    /// Tells a digest's reader how its lines differ from the input's.
    pub fn note(self) -> Option<&'static str> {
        match self {
            Self::Stamped => None,
            Self::Docker => Some("Docker's JSON records are shown as time, stream and text"),
            Self::Journal => {
                Some("journal records are shown as syslog lines, PRIORITY as the level")
            }
            Self::Shuffled => Some("JSON keys are shown in one order"),
        }
    }
}

/// What follows a space and one of these words.
fn after_word<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let rest = words.iter().find_map(|word| text.strip_prefix(' ')?.strip_prefix(word))?;
    (rest.is_empty() || rest.starts_with(' ')).then_some(rest)
}

/// Whether the line opens with a runtime's time: one to the nanosecond, or before a CRI tag.
fn is_stamped(line: &str) -> bool {
    time::leading(line).is_some_and(|stamp| {
        let fraction = line.span(stamp.clock.end..stamp.span.end).strip_prefix('.');
        let digits = fraction.map_or(0, |it| it.bytes().take_while(u8::is_ascii_digit).count());
        let rest = line.span(stamp.span.end..);
        let stream = after_word(rest, &["stdout", "stderr"]);
        stamp.span.start == 0
            && (rest.is_empty() || rest.starts_with(' '))
            && (digits == 9 || stream.is_some_and(|rest| after_word(rest, &["F", "P"]).is_some()))
    })
}

/// `TIME stdout text`
fn docker(line: &str) -> Option<String> {
    let (mut log, mut stream, mut time) = (None, None, None);
    let mut members = Members::new(line, 0);
    while let Some(member) = members.next() {
        let field = match member.key {
            "log" => &mut log,
            "stream" => &mut stream,
            "time" => &mut time,
            _ if members.name(&member).starts_with("attrs.") => continue,
            _ => return None,
        };
        *field = Some(json::unquoted(member.value));
    }
    let stream = stream.filter(|stream| matches!(&**stream, "stdout" | "stderr"))?;
    Some(format!("{} {stream} {}", time?, one_line(&log?)))
}

/// `TIME host program[pid]: level: message`, and then the fields that the program itself gave.
fn journal(line: &str) -> Option<String> {
    if !line.contains("\"MESSAGE\"") {
        return None;
    }
    let fields: BTreeMap<&str, &str> = Members::new(line, 0).map(|it| (it.key, it.value)).collect();
    let field = |key: &str| fields.get(key).map(|value| journal_value(value));
    let priority = field("PRIORITY").and_then(|it| PRIORITIES.get(it.parse::<usize>().ok()?));
    let time = field("__REALTIME_TIMESTAMP").and_then(|micros| time::epoch(&micros));
    let message = one_line(&field("MESSAGE")?);
    if priority.is_none() && time.is_none() {
        return None;
    }
    let mut text = time.map(|time| format!("{time} ")).unwrap_or_default();
    text.extend(field("_HOSTNAME").map(|host| format!("{host} ")));
    if let Some(program) =
        ["SYSLOG_IDENTIFIER", "_COMM", "_SYSTEMD_UNIT"].into_iter().find_map(field)
    {
        let pid = field("_PID").map(|pid| format!("[{pid}]")).unwrap_or_default();
        let _ = write!(text, "{program}{pid}: ");
    }
    // All that a service prints has one priority, `info`, whatever level the text gives itself.
    let is_routine =
        |name: &str| level::named(name).is_none_or(|it| it.severity == Severity::Routine);
    let stated = alarm::stated(&message, false).map(|stated| stated.level.name);
    match (priority, stated) {
        (Some(name), Some(own)) if is_routine(name) && !is_routine(own) => {
            text += &format!("{own}: ")
        }
        (Some(name), _) => text += &format!("{name}: "),
        (None, _) => {}
    }
    text += &message;
    // The journal's own fields open with `_`, and those that say where a message was written with
    // `SYSLOG_` or `CODE_`.
    let is_told = |key: &str| {
        ["_", "SYSLOG_", "CODE_"].iter().any(|start| key.starts_with(start))
            || matches!(key, "MESSAGE" | "MESSAGE_ID" | "PRIORITY" | "TID" | "INVOCATION_ID")
    };
    for (key, value) in fields.iter().filter(|(key, _)| !is_told(key)) {
        let _ = write!(text, " {key}={value}");
    }
    Some(text)
}

/// A value with unprintable bytes, such as colour codes, is an array of numbers.
fn journal_value(value: &str) -> Cow<'_, str> {
    let bytes = value.starts_with('[').then(|| serde_json::from_str::<Vec<u8>>(value).ok());
    match bytes.flatten() {
        Some(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        None => json::unquoted(value),
    }
}

/// A record's text as a terminal would show it, with `\n` for the line ends within it.
fn one_line(text: &str) -> String {
    text.trim_end().lines().map(terminal::visible).collect::<Vec<_>>().join("\\n")
}

/// Whether the same keys come in many orders. Two or three orders are two or three loggers.
fn is_shuffled(lines: &[&str]) -> bool {
    let (mut orders, mut sets) = (HashSet::default(), HashSet::default());
    for line in lines {
        let mut keys: Vec<&str> = Members::new(line, 0).map(|member| member.key).collect();
        if orders.insert(keys.clone()) {
            keys.sort_unstable();
            sets.insert(keys);
        }
    }
    orders.len() > 3 * sets.len()
}

/// An object with its level and its message first, and then its other keys by name.
fn sorted(object: &str, depth: usize) -> Option<String> {
    let members: BTreeMap<&str, &RawValue> = serde_json::from_str(object).ok()?;
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_by_key(|(key, _)| {
        (!level::is_key(key), !text::ends_in(key.as_bytes(), &MESSAGE_KEYS))
    });
    let member = |(key, value): (&str, &RawValue)| {
        let value = value.get();
        let inner =
            if depth > 0 && value.starts_with('{') { sorted(value, depth - 1) } else { None };
        format!("\"{key}\":{}", inner.as_deref().unwrap_or(value))
    };
    Some(format!("{{{}}}", members.into_iter().map(member).collect::<Vec<_>>().join(",")))
}
