//! Where the value after a key starts and ends, in whatever syntax the line has.

use std::ops::Range;

/// A value in a line.
pub struct Value {
    /// Without its quotes.
    pub bytes: Range<usize>,
    /// Whether it cannot be source code, as it is in quotes or in a variable of the environment.
    pub is_literal: bool,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// The first place from `at` on whose byte is not to be skipped.
pub fn skip(line: &[u8], at: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    at + line[at..].iter().take_while(|&&byte| is_skipped(byte)).count()
}

/// The same, past colour codes and the bytes in `skipped`.
fn past(line: &[u8], mut at: usize, skipped: &[u8]) -> usize {
    loop {
        at = skip(line, at, |byte| skipped.contains(&byte));
        if !line[at..].starts_with(b"\x1b[") {
            return at;
        }
        at = line.len().min(skip(line, at + 2, |byte| !byte.is_ascii_alphabetic()) + 1);
    }
}

/// The value of the key in these bytes: `key=value`, `"key": "value"`, `<key>value<` or
/// `--key value`. Words that only look like that, in a sentence or in source code, are none.
pub fn of_key(line: &[u8], key: Range<usize>) -> Option<Value> {
    let (before, name) = (&line[..key.start], &line[key.clone()]);
    let at = past(line, past(line, key.end, b"\\\"']"), b" \t");
    let separator = match &line[at..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b'=', b'>', ..] | [b':', b'=', ..] => 2,
        // A user's name in a URL.
        [b':', ..] if before.ends_with(b"://") => return None,
        [b'=' | b':', ..] => 1,
        [b'>', rest @ ..] if before.ends_with(b"<") => {
            let length =
                memchr::memchr(b'<', rest).filter(|&end| rest[end..].starts_with(b"</"))?;
            return Some(Value { bytes: at + 1..at + 1 + length, is_literal: true });
        }
        [next, ..] if name.starts_with(b"--") && line[key.end] == b' ' && *next != b'-' => 0,
        _ => return None,
    };
    let start = past(line, at + separator, b" \t");
    let is_joined = line[at] == b'=' && at == key.end && start == at + 1;
    let is_variable = is_joined && !name.iter().any(u8::is_ascii_lowercase);
    if is_variable && !matches!(line.get(start), Some(b'"' | b'\'' | b'\\')) {
        return Some(Value { bytes: start..bare_end(line, start), is_literal: true });
    }
    let value = starting(line, start)?;
    let (text, rest) = (&line[value.bytes.clone()], &line[value.bytes.end..]);
    if value.is_literal || !text.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_') {
        return Some(value);
    }
    // A plain word counts as `key=word`, or where the key and it are all that the line says.
    let is_passed_on = text.eq_ignore_ascii_case(name) && matches!(rest.first(), Some(b',' | b')'));
    let is_whole_line =
        opens_line(before) && (rest.is_empty() || rest.trim_ascii_start().starts_with(b"#"));
    let is_option = separator == 0 && !text.iter().all(u8::is_ascii_uppercase);
    (is_joined && !is_passed_on || is_whole_line || is_option).then_some(value)
}

/// Whether no word comes before a key, but for the `file:12:` that a search puts there.
fn opens_line(before: &[u8]) -> bool {
    match before.iter().rposition(u8::is_ascii_alphabetic) {
        Some(last) => matches!(before[last + 1..], [b':' | b'-', b'0'..=b'9', ..]),
        None => true,
    }
}

/// The value that starts here.
pub fn starting(line: &[u8], start: usize) -> Option<Value> {
    // Inside a string of JSON, a quote has backslashes before it.
    let quote = skip(line, start, |byte| byte == b'\\');
    let value = match *line.get(quote)? {
        mark @ (b'"' | b'\'') => {
            let end = closing_quote(line, quote + 1, mark, quote - start);
            Value { bytes: quote + 1..end, is_literal: true }
        }
        b'{' | b'[' => return None,
        _ => Value { bytes: start..bare_end(line, start), is_literal: false },
    };
    (!value.bytes.is_empty()).then_some(value)
}

/// Where a string ends whose opening quote had so many backslashes. One that is cut off ends with
/// its line.
fn closing_quote(line: &[u8], start: usize, mark: u8, escapes: usize) -> usize {
    let mut backslashes = 0;
    for (at, &byte) in line.iter().enumerate().skip(start) {
        // Each level of quoting doubles the string's own backslashes.
        if byte == mark && backslashes % (2 * escapes + 2) == escapes {
            return at - escapes;
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    line.len()
}

/// A password may hold `&`, `;` or `,`, so they end it only before another key.
fn bare_end(line: &[u8], start: usize) -> usize {
    let ends = |at: &usize| match line[*at..] {
        [b'&' | b';' | b',', ..] => {
            let name_end = skip(line, at + 1, is_name_byte);
            matches!(line.get(name_end), Some(b'=' | b'"' | b'\\'))
                || line[*at..].starts_with(b"&amp;")
        }
        // An escape, however many levels of quoting it has been through.
        [b'\\', ..] if line[at - 1] != b'\\' => {
            line.get(skip(line, *at, |byte| byte == b'\\')).is_some_and(|it| b"nrt\"'".contains(it))
        }
        [b'<', b'/', ..] => true,
        [b'\'', next, ..] => !next.is_ascii_alphanumeric(),
        [byte, ..] => byte <= b' ' || b"\"'`".contains(&byte),
        [] => true,
    };
    let end = (start..line.len()).find(ends).unwrap_or(line.len());
    end - line[start..end].iter().rev().take_while(|byte| b",;:)]}".contains(byte)).count()
}

/// The cells of a delimited line, without their padding and quotes.
pub fn cells(line: &[u8], delimiter: u8) -> Vec<Range<usize>> {
    let (mut cells, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, &byte) in line.iter().chain([&delimiter]).enumerate() {
        is_quoted ^= byte == b'"';
        if byte == delimiter && (!is_quoted || at == line.len()) {
            let is_padding = |byte: &&u8| b" \"".contains(byte);
            let first = start + line[start..at].iter().take_while(is_padding).count();
            cells.push(first..at - line[first..at].iter().rev().take_while(is_padding).count());
            start = at + 1;
        }
    }
    cells
}
