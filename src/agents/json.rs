//! Reads JSON as JavaScript programs write it.

use serde_json::Value;

const ESCAPE: usize = r"\uD83D".len();

/// Parses a message from an agent. JavaScript can cut a string inside an emoji, and then writes
/// an escape for half of a surrogate pair. That half is read as U+FFFD, as is a bad byte.
pub fn parse_json(bytes: &[u8]) -> serde_json::Result<Value> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    serde_json::from_str(&text)
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(text.as_bytes().to_vec())))
}

pub fn without_lone_surrogates(mut json: Vec<u8>) -> Vec<u8> {
    let mut at = 0;
    while let Some(distance) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += distance;
        match (code_unit(&json, at), code_unit(&json, at + ESCAPE)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 2 * ESCAPE,
            (Some(0xd800..0xe000), _) => json[at..at + ESCAPE].copy_from_slice(br"\uFFFD"),
            _ => at += 2,
        }
    }
    json
}

/// The value of the `\u` escape that starts here, if one does.
fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_halves_of_pairs_are_replaced() {
        let json = br#"["\ud83d", "\ude00\ud83d\ud83d\ude00", "\\ud83d \u00e9\n"]"#;
        assert_eq!(parse_json(json).unwrap(), serde_json::json!(["�", "��😀", "\\ud83d é\n"]));
        assert!(parse_json(br#"["\ud8"#).is_err());
    }
}
