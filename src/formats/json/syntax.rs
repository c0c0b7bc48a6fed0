//! The words of the lossless form, on which its writer and its reader agree. Keys and strings
//! keep their JSON escapes throughout.

use foldhash::HashMap;

use super::tape::literal_length;

/// Opens a table, after its bracket and count.
pub const ROWS: &str = "rows,";
pub const DEFAULTS: &str = "defaults ";
pub const COLUMNS: &str = "columns:";
/// The first column of an object's table.
pub const KEY_COLUMN: &str = "(key)";
/// Goes before an array whose items were separate documents.
pub const DOCUMENTS: &str = "documents ";
/// Goes before each line of text around the JSON.
pub const QUOTED_LINE: &str = "> ";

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
        && !string.starts_with('…')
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
    !key.is_empty() && !key.bytes().any(ends_key)
}

/// Whether a key says that its value is an id or a name, which always appears whole.
pub fn is_naming(key: &str) -> bool {
    let ends = |ending: &&str| {
        let tail = key.len().checked_sub(ending.len()).map(|at| &key.as_bytes()[at..]);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(ending.as_bytes()))
    };
    ["id", "name", "login", "title", "sha", "arn", "digest", "version", "image"].iter().any(ends)
}

/// The field that each label stands for, given the fields' dotted paths and own keys. A field
/// answers to its path, and to its key if no other field does.
pub fn labels<'a>(
    fields: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> HashMap<&'a str, Option<usize>> {
    let mut labels = HashMap::default();
    for (at, (_, key)) in fields.clone().enumerate() {
        labels.entry(key).and_modify(|field| *field = None).or_insert(Some(at));
    }
    labels.extend(fields.enumerate().map(|(at, (path, _))| (path, Some(at))));
    labels
}
