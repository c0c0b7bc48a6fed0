//! The named fields of a log line: `key=value` pairs, JSON members, and the parts of access and
//! syslog lines.

use std::borrow::Cow;

use super::json::{self, Members};
use crate::signals::{level, number, time};
use crate::text::{Slice, closing_quote};

/// The parts of the common and combined log formats.
const ACCESS: [&str; 9] =
    ["client", "user", "method", "path", "protocol", "status", "bytes", "referer", "agent"];
const SYSLOG: [&str; 3] = ["host", "program", "pid"];

pub struct Pair<'a> {
    pub key: &'a str,
    /// As it is written, with any quotes.
    pub value: &'a str,
}

/// The names of a line's fields.
pub fn names(line: &str) -> Vec<String> {
    let access = ACCESS.iter().zip(access(line).unwrap_or_default());
    let syslog = SYSLOG.iter().zip(syslog(line).unwrap_or_default());
    let parts = access.chain(syslog).filter(|(_, value)| value.is_some()).map(|(name, _)| *name);
    let mut names: Vec<String> =
        parts.chain(pairs(line).map(|pair| pair.key)).map(str::to_owned).collect();
    let mut members = members(line);
    while let Some(member) = members.next() {
        names.push(members.name(&member));
    }
    names
}

/// The value of the first field of this name, in any letter case.
pub fn value<'a>(line: &'a str, name: &str) -> Option<Cow<'a, str>> {
    let place = |names: &[&str]| names.iter().position(|known| known.eq_ignore_ascii_case(name));
    let part = place(&ACCESS).and_then(|at| access(line)?[at]);
    if let Some(part) = part.or_else(|| place(&SYSLOG).and_then(|at| syslog(line)?[at])) {
        return Some(Cow::Borrowed(part));
    }
    if let Some(pair) = pairs(line).find(|pair| pair.key.eq_ignore_ascii_case(name)) {
        return Some(json::unquoted(pair.value));
    }
    let mut members = members(line);
    while let Some(member) = members.next() {
        if members.is_named(&member, name) {
            return (member.value != "null").then(|| json::unquoted(member.value));
        }
    }
    None
}

/// The members of the JSON object that is the line or follows its message.
pub fn members(line: &str) -> Members<'_> {
    let mut braces = memchr::memchr_iter(b'{', line.as_bytes());
    let start = braces.find(|&at| json::opens_object(line.span(at..)));
    Members::new(line, start.unwrap_or(line.len()))
}

/// The `key=value` pairs of a line that is not JSON. The parameters of a URL are none.
pub fn pairs(line: &str) -> impl Iterator<Item = Pair<'_>> {
    let bytes = line.as_bytes();
    let mut at = if json::opens_object(line) { line.len() } else { 0 };
    let key_length = |before: &[u8]| {
        let in_key = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-@".contains(byte);
        before.iter().rev().take_while(in_key).count()
    };
    std::iter::from_fn(move || {
        loop {
            let equals = at + memchr::memchr(b'=', bytes.get(at..)?)?;
            let start = equals - key_length(&bytes[at..equals]);
            at = equals + 1;
            let before = start.checked_sub(1).map_or(b' ', |before| bytes[before]);
            if !b" \t,;([{|".contains(&before) || !bytes[start].is_ascii_alphabetic() {
                continue;
            }
            let rest = &bytes[at..];
            let quoted = match rest {
                [b'"', inside @ ..] => closing_quote(inside, b'"'),
                _ => None,
            };
            let value = match quoted {
                Some(length) => line.span(at..at + length + 2),
                None => bare_value(line.span(at..)),
            };
            let value = with_unit(value, line.span(at..));
            at += value.len();
            return Some(Pair { key: line.span(start..equals), value });
        }
    })
}

/// A number with the unit that follows it after a space, as in `took=5 s`; or else the value as it
/// is. `text` starts with the value.
fn with_unit<'a>(value: &'a str, text: &'a str) -> &'a str {
    let Some(after) = text.span(value.len()..).strip_prefix(' ') else { return value };
    if !value.ends_with(|c: char| c.is_ascii_digit()) {
        return value;
    }
    let rest = after.trim_start_matches(|c: char| c.is_alphabetic() || c == '%');
    let longer = text.span(..text.len() - rest.len());
    let has_ended =
        rest.is_empty() || rest.starts_with([' ', '\t', ',', ';', ')', ']']) || rest == ".";
    if has_ended && number::parse(longer).is_some() { longer } else { value }
}

/// An unquoted value, which ends at a space, at a comma before the next key, or at a bracket that
/// it did not open.
fn bare_value(text: &str) -> &str {
    let (bytes, mut depth) = (text.as_bytes(), 0);
    let end = bytes.iter().enumerate().position(|(at, byte)| match byte {
        b' ' | b'\t' => true,
        b',' | b';' => {
            let mut after = bytes[at + 1..].iter();
            let next = after.find(|byte| !byte.is_ascii_alphanumeric() && **byte != b'_');
            next == Some(&b'=') || matches!(bytes.get(at + 1), None | Some(b' '))
        }
        b'(' | b'[' | b'{' => {
            depth += 1;
            false
        }
        b')' | b']' | b'}' => {
            depth -= 1;
            depth < 0
        }
        _ => false,
    });
    text.span(..end.unwrap_or(text.len()))
}

/// The values for [`ACCESS`], if this is such a line.
fn access(line: &str) -> Option<[Option<&str>; ACCESS.len()]> {
    fn quoted(text: &str) -> Option<(&str, &str)> {
        let inside = text.trim_start().strip_prefix('"')?;
        let length = closing_quote(inside.as_bytes(), b'"')?;
        Some((inside.span(..length), inside.span(length + 1..)))
    }
    fn word(text: &str) -> (&str, &str) {
        text.trim_start().split_once(' ').unwrap_or((text.trim_start(), ""))
    }
    let (before, rest) = line.split_at_checked(memchr::memchr(b'"', line.as_bytes())?)?;
    let (who, _) = before.strip_suffix("] ")?.rsplit_once('[')?;
    let (request, rest) = quoted(rest)?;
    let (status, rest) = word(rest);
    if status.len() != 3 || !status.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (bytes, rest) = word(rest);
    let referer = quoted(rest);
    let agent = referer.and_then(|(_, rest)| quoted(rest));
    let (mut who, mut request) = (who.split_ascii_whitespace(), request.split(' '));
    let (user, client) = (who.next_back(), who.nth_back(1));
    Some([
        client,
        user,
        request.next(),
        request.next(),
        request.next(),
        Some(status),
        Some(bytes).filter(|bytes| *bytes != "-"),
        referer.map(|(referer, _)| referer),
        agent.map(|(agent, _)| agent),
    ])
}

/// The values for [`SYSLOG`], if this is such a line: a time, then `host program[pid]:`.
fn syslog(line: &str) -> Option<[Option<&str>; SYSLOG.len()]> {
    let (host, rest) =
        line.span(time::leading(line)?.span.end..).strip_prefix(' ')?.split_once(' ')?;
    let tag = rest.split(' ').next()?.strip_suffix(':')?;
    let (program, pid) = match tag.strip_suffix(']').and_then(|tag| tag.split_once('[')) {
        Some((program, pid)) => (program, Some(pid)),
        None => (tag, None),
    };
    let is_host = host.starts_with(char::is_alphanumeric) && level::named(host).is_none();
    let is_program = !program.is_empty() && level::named(program).is_none();
    (is_host && is_program).then_some([Some(host), Some(program), pid])
}
