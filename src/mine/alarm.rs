//! How grave a log line is: the level that it states, its HTTP status, and its words.

use super::fields;
use super::json::{self, Members};
use super::line::Row;
use super::scan::{Cell, Role};
use crate::signals::level::{self, Level};
use crate::signals::severity::{self, Severity};
use crate::text::Slice;

/// A level without a key stands within this many bytes of the line's start.
const REACH: usize = 240;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Alarm {
    /// By the level and the status, or by the words if the line states no level.
    pub severity: Severity,
    /// Whether the words tell of trouble, whatever the level says.
    pub sounds_bad: bool,
    pub level: Option<Level>,
    /// The level as the log spells it.
    pub spelling: Box<str>,
}

/// A level as it stands in a line.
#[derive(Clone, Copy)]
pub struct Stated<'a> {
    pub level: Level,
    pub spelling: &'a str,
}

impl Alarm {
    pub fn of(row: &Row, cells: &[Cell]) -> Self {
        let stated = stated(row.body(), row.expects_level);
        let outcomes = cells.iter().filter(|cell| cell.role == Role::Outcome);
        let statuses = outcomes.map(|cell| match row.text.span(cell.span()) {
            text if stated.is_some_and(|stated| stated.spelling == text) => Severity::Routine,
            text => match text.as_bytes() {
                [b'5', _, _] => Severity::Error,
                [b'4', _, _] => Severity::Warning,
                _ => Severity::Routine,
            },
        });
        let worded = if json::opens_object(row.body()) {
            // The keys of a JSON line, such as `errors`, say nothing about this event.
            let is_value = |cell: &&Cell| !row.text.span(cell.span().end..).starts_with("\":");
            let values = cells.iter().filter(is_value).map(|cell| row.text.span(cell.span()));
            values.map(severity::of).max().unwrap_or_default()
        } else {
            severity::of(row.text.span(row.header_end..))
        };
        // A collector's wrapper may say `info` around a record whose own level is `ERROR`.
        let wrapped = match (stated, worded) {
            (None, _) | (_, Severity::Routine) => None,
            _ => keyed(row.body()).map(|stated| stated.level.severity).max(),
        };
        let said = stated.map_or(worded, |stated| stated.level.severity);
        Self {
            severity: statuses
                .chain(wrapped)
                .chain(row.is_flagged.then_some(Severity::Error))
                .fold(said, Severity::max),
            sounds_bad: worded > Severity::Routine,
            level: stated.map(|stated| stated.level),
            spelling: stated.map(|stated| stated.spelling.into()).unwrap_or_default(),
        }
    }
}

/// The level that a line gives itself. A level's name in the message is none. `is_expected` says
/// that this log's lines have levels, so that one is believed without capitals or brackets.
pub fn stated(line: &str, is_expected: bool) -> Option<Stated<'_>> {
    before_message(line, is_expected).or_else(|| keyed(line).next())
}

fn keyed(line: &str) -> impl Iterator<Item = Stated<'_>> {
    let pairs = fields::pairs(line).map(|pair| (pair.key, pair.value));
    let members = Members::new(line, 0).map(|member| (member.key, member.value));
    pairs.chain(members).filter(|(key, _)| level::is_key(key)).filter_map(|(_, value)| {
        let spelling = value.trim_matches('"');
        Some(Stated { level: level::of_field(spelling)?, spelling })
    })
}

/// The message starts at a quote, a brace, or two ordinary words in a row.
fn before_message(line: &str, is_expected: bool) -> Option<Stated<'_>> {
    let bytes = line.as_bytes();
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-@".contains(byte);
    let (mut at, mut follows_word) = (0, false);
    while at < bytes.len().min(REACH) && !b"\"{".contains(&bytes[at]) {
        let start = at;
        at += bytes[at..].iter().take_while(in_word).count();
        if at == start || !bytes[start].is_ascii_alphabetic() {
            at = at.max(start + 1);
            continue;
        }
        let (word, after) = (line.span(start..at), &bytes[at..]);
        let before = start.checked_sub(1).map_or(b' ', |before| bytes[before]);
        if before == b'=' || before == b'/' || after.starts_with(b"=") {
            continue;
        }
        let is_marked = matches!(after, [b']' | b':' | b'>' | b'|' | b'\t', ..]);
        let letter = |letter: &u8| {
            Some(Stated { level: level::lettered(*letter)?, spelling: word.span(..1) })
        };
        let found = match (word.as_bytes(), after) {
            // The level and the date, as glog and klog write them.
            ([first, b'0' | b'1', _, _, _], [b' ', _, _, b':', ..]) => letter(first),
            ([first], [b' ' | b'/' | b',' | b']', ..]) if is_expected && !follows_word => {
                letter(first)
            }
            _ => {
                // A channel may come first, as in `local.ERROR`.
                let last = word.rsplit('.').next().unwrap_or(word);
                let is_shouted = !last.contains(char::is_lowercase);
                let spelling = if is_shouted { last } else { word };
                let is_in_sentence = follows_word && before == b' ';
                let is_believed = match is_shouted {
                    true => is_expected || !is_in_sentence,
                    false => (is_expected || is_marked) && !is_in_sentence,
                };
                let level = if is_believed { level::named(spelling) } else { None };
                level.map(|level| Stated { level, spelling })
            }
        };
        let is_ordinary = before == b' '
            && after.starts_with(b" ")
            && word.len() > 1
            && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        if found.is_some() || is_ordinary && follows_word && word.starts_with(char::is_lowercase) {
            return found;
        }
        follows_word = is_ordinary && !crate::signals::time::is_calendar_name(word);
    }
    None
}
