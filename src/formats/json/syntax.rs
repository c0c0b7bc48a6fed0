//! The words of the lossless form, on which its writer and its reader agree. Keys and strings
//! keep their JSON escapes throughout.

use std::borrow::Cow;

use foldhash::HashMap;

use super::parse::literal_length;
use crate::text::{self, Slice};

/// Opens a table, after its bracket and count.
pub const ROWS: &str = "rows,";
pub const DEFAULTS: &str = "defaults ";
/// Follows [`ROWS`] in a series, before the time between its points.
pub const STEP: &str = "step ";
pub const COLUMNS: &str = "columns:";
/// The first column of an object's table.
pub const KEY_COLUMN: &str = "(key)";
/// Goes before an array whose items were separate documents.
pub const DOCUMENTS: &str = "documents ";
/// Goes before each line of text around the JSON.
pub const QUOTED_LINE: &str = "> ";

/// Opens a string that is a note of ours in a thinned document. Half a surrogate pair opens no real text.
pub const NOTE: &str = "\\udbff";
/// The key that counts the members that a thinned record has lost.
pub const MORE_KEYS: &str = "…more_keys";
/// A cell that a thinned record does not show. Unlike `-`, it does not say that there is none.
pub const NOT_SHOWN: &str = "…";
/// A named prefix ends before one of these, or with its string.
pub const SEGMENT_ENDS: [char; 2] = ['/', '#'];
/// A longer array inside an array is a list, not a record.
pub const LONGEST_TUPLE: usize = 16;
/// A label is the whole path, or at most this many of its last parts.
const ENDINGS: usize = 4;

/// What a field of a table's defaults is.
#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    Leaf,
    /// An object, whose fields follow.
    Object,
    /// An array of one object, whose fields follow.
    LoneItem,
}

impl FieldKind {
    /// What goes before and after a group's fields.
    pub fn brackets(self) -> [&'static str; 2] {
        match self {
            Self::Leaf => ["", ""],
            Self::Object => ["{", "}"],
            Self::LoneItem => ["[{", "}]"],
        }
    }
}

/// The length of the unquoted word that opens the text: up to white space, or a bracket that
/// the word did not open.
pub fn word_length(text: &str) -> usize {
    let mut depth = 0;
    let ends = |byte: u8| {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        byte <= b' ' || depth < 0
    };
    text.bytes().position(ends).unwrap_or(text.len())
}

/// Whether the text would be read back as one whole word, whatever follows it.
pub fn is_word(text: &str) -> bool {
    let mut depth = 0;
    for byte in text.bytes() {
        match byte {
            b' ' | b'\\' => return false,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 0 => return false,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && (text.is_ascii() || !text.contains(char::is_whitespace))
}

/// Whether a string needs no quotes: it cannot be taken for another type or for syntax.
pub fn is_bare(string: &str) -> bool {
    let Some(first) = string.bytes().next() else {
        return false;
    };
    !matches!(first, b'{' | b'[' | b'$' | b'&' | b'*' | b'=' | b'?' | b',' | b'`')
        && !matches!(string, "-" | ROWS)
        && is_word(string)
        && !is_literal(string)
        && !string.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_literal(word: &str) -> bool {
    literal_length(word) == Some(word.len())
}

/// Whether a byte cannot be part of an unquoted key.
pub fn ends_key(byte: u8) -> bool {
    byte <= b' ' || matches!(byte, b'=' | b'{' | b'}' | b'[' | b']' | b'\\' | b',' | b'(' | b'`')
}

pub fn is_bare_key(key: &str) -> bool {
    !key.is_empty() && !key.starts_with('*') && !key.bytes().any(ends_key)
}

/// Whether a key says that its value is an id or a name, which always appears whole.
pub fn is_naming(key: &str) -> bool {
    let names = ["id", "name", "login", "title", "sha", "arn", "digest", "version", "image"];
    text::ends_in(key.as_bytes(), &names)
}

/// The parts of a dotted path that may stand for it, shortest first.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('.').take(ENDINGS).map(|(at, _)| path.span(at + 1..))
}

/// The field that each label stands for. A field answers to its path, and to each ending of it
/// that no other field answers to.
pub fn labels<'a>(paths: impl Iterator<Item = &'a str> + Clone) -> HashMap<&'a str, Option<usize>> {
    let mut labels = HashMap::default();
    for (at, path) in paths.clone().enumerate() {
        for ending in endings(path) {
            labels.entry(ending).and_modify(|field| *field = None).or_insert(Some(at));
        }
    }
    labels.extend(paths.enumerate().map(|(at, path)| (path, Some(at))));
    labels
}

/// The bytes of the character or escape that opens a string's content.
pub fn char_length(content: &str) -> usize {
    match content.as_bytes() {
        [b'\\', b'u', ..] => 6,
        [b'\\', ..] => 2,
        _ => content.ceil_char_boundary(1),
    }
}

/// The text that a string's content stands for. Half a surrogate pair becomes U+FFFD.
pub fn unescape(content: &str) -> Cow<'_, str> {
    if !content.contains('\\') {
        return Cow::Borrowed(content);
    }
    // `serde_json` refuses half a pair in a `String`, and passes it on in bytes.
    struct Lossy;
    impl serde::de::Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    let quoted = format!("\"{content}\"");
    let mut reader = serde_json::Deserializer::from_str(&quoted);
    serde::Deserializer::deserialize_bytes(&mut reader, Lossy).map_or(content.into(), Cow::Owned)
}

/// JSON text as its words are read: without colour codes, and with a space for each other escape,
/// which would run into the word beside it. A backslash stays, as it may be part of a path.
pub fn spaced(json: &str) -> Cow<'_, str> {
    if !json.contains('\\') {
        return Cow::Borrowed(json);
    }
    let (mut spaced, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let end = at + char_length(rest.span(at..));
        let meaning = match rest.span(at..end) {
            "\\\\" => "\\",
            "\\u001b" | "\\u001B" => "\x1b",
            _ => " ",
        };
        spaced.extend([rest.span(..at), meaning]);
        rest = rest.span(end..);
    }
    spaced += rest;
    match text::strip_ansi(&spaced) {
        Cow::Owned(uncoloured) => uncoloured.into(),
        Cow::Borrowed(_) => spaced.into(),
    }
}

/// The text as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Adds to minified JSON the comma that a member needs unless it is the first.
pub fn separate(json: &mut String) {
    if !json.ends_with(['{', '[']) {
        json.push(',');
    }
}
