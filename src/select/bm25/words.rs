//! Splits text into the words that a query can match, in any script, without allocating.

use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use crate::text::Slice;

/// Words that open with this many letters alike are taken to be forms of one another.
const ROOT_LETTERS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Script {
    /// Latin letters and digits.
    Latin,
    /// Other scripts with spaces, whose words may inflect at both ends.
    Spaced,
    /// Chinese, Japanese and Korean, where one character can be a word.
    Dense,
    /// Thai and its neighbours: letters, but no spaces between words.
    Unspaced,
}

/// How a word is tied to the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    Free,
    Hyphen,
    /// By `_`, `.`, `/` or a change of case.
    Identifier,
    /// It is a camel-case name, whose parts were just given.
    Restated,
}

pub struct Word<'a> {
    pub text: &'a str,
    pub script: Script,
    pub tie: Tie,
}

fn script(c: char) -> Option<Script> {
    Some(match c {
        _ if c.is_ascii() => return c.is_ascii_alphanumeric().then_some(Script::Latin),
        _ if !c.is_alphanumeric() && !is_combining_mark(c) => return None,
        '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}' => Script::Latin,
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Script::Unspaced,
        '\u{3000}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'.. => Script::Dense,
        _ => Script::Spaced,
    })
}

/// Gives each word in order. In a script without spaces, a word is a whole run of letters.
pub fn each<'a>(text: &'a str, mut give: impl FnMut(Word<'a>)) {
    let (mut start, mut run, mut tie) = (0, None, Tie::Free);
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let next = script(c);
        if next == run && run.is_some() || run.is_some() && ('\u{300}'..='\u{36f}').contains(&c) {
            continue;
        }
        if let Some(script) = run {
            give_parts(Word { text: text.span(start..at), script, tie }, &mut give);
            tie = match c {
                '-' => Tie::Hyphen,
                '_' | '.' | '/' | '\\' => Tie::Identifier,
                _ => Tie::Free,
            };
        } else if next.is_none() && !matches!(c, '_' | '.' | '/') {
            tie = Tie::Free;
        }
        (start, run) = (at, next);
    }
}

/// Splits `parseHTTPHeader`, but not an id that only happens to mix cases.
fn give_parts<'a>(word: Word<'a>, give: &mut impl FnMut(Word<'a>)) {
    let bytes = word.text.as_bytes();
    if !bytes[1..].iter().any(u8::is_ascii_uppercase)
        || bytes.iter().filter(|byte| byte.is_ascii_digit()).count() > 2
    {
        return give(word);
    }
    let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let opens_part = |&at: &usize| {
        bytes[at].is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1) && is_lower(at + 2))
    };
    let (mut start, mut tie) = (0, word.tie);
    for end in (1..bytes.len()).filter(opens_part).chain([bytes.len()]) {
        give(Word { text: word.text.span(start..end), tie, ..word });
        if end == bytes.len() && start > 0 {
            give(Word { tie: Tie::Restated, ..word });
        }
        (start, tie) = (end, Tie::Identifier);
    }
}

/// Adds a letter, or another key, to a key.
pub fn mix(key: u64, more: impl Into<u64>) -> u64 {
    (key.rotate_left(23) ^ more.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The key of a text's exact spelling, up to letter case and Unicode composition.
pub fn spelling(text: &str) -> u64 {
    let mut key = 1;
    fold(text, |c| key = mix(key, c));
    key
}

fn fold(text: &str, mut give: impl FnMut(char)) {
    for c in text.chars() {
        match c {
            _ if c.is_ascii() => give(c.to_ascii_lowercase()),
            'İ' | 'ı' => give('i'),
            'ς' => give('σ'),
            'ة' => give('ه'),
            'ى' => give('ي'),
            '\u{3000}'..='\u{d7ff}' => give(c),
            _ => c.to_lowercase().for_each(|lower| decompose_canonical(lower, &mut give)),
        }
    }
}

impl Word<'_> {
    /// The key of the first three letters.
    pub fn opening(&self) -> u64 {
        self.first_letters(3)
    }

    fn first_letters(&self, count: usize) -> u64 {
        if let Some(head) = self.text.as_bytes().get(..count).filter(|head| head.is_ascii()) {
            return head.iter().fold(2, |key, byte| mix(key, byte.to_ascii_lowercase()));
        }
        let (mut key, mut letters) = (2, 0);
        self.bare_letters(|c| {
            letters += 1;
            key = if letters <= count { mix(key, c) } else { key };
        });
        key
    }

    pub fn has_digit(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_digit())
    }

    /// Gives the keys that other forms of the word share with it: a Latin word's first letters,
    /// and in other scripts each short run of letters.
    pub fn fragments(&self, mut give: impl FnMut(u64)) {
        let sizes = match self.script {
            Script::Latin if self.has_digit() => return,
            Script::Latin => return give(self.first_letters(ROOT_LETTERS)),
            Script::Dense => 1..=2,
            Script::Spaced | Script::Unspaced => 3..=4,
        };
        // A word's start is a letter too, so that short words have a fragment.
        let mut last = ['\0', '\0', '\0', if self.script == Script::Spaced { ' ' } else { '\0' }];
        self.bare_letters(|c| {
            last = [last[1], last[2], last[3], c];
            for gram in sizes.clone().map(|size| &last[4 - size..]).filter(|gram| gram[0] != '\0') {
                give(gram.iter().fold(3, |key, &c| mix(key, c)));
            }
        });
    }

    /// The letters without accents and Hebrew or Arabic vowel signs, which writers leave out.
    fn bare_letters(&self, mut give: impl FnMut(char)) {
        fold(self.text, |c| {
            if !('\u{300}'..='\u{6ff}').contains(&c) || !is_combining_mark(c) {
                give(c);
            }
        });
    }
}
