//! Colour codes and other escape sequences. Most are decoration, but in a word diff only red and
//! green tell the old words from the new.

use std::borrow::Cow;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

/// Text without its colour codes, unless it is a word diff or has other sequences: links and a
/// runner's timestamps hold content.
pub fn uncoloured(text: &str) -> Cow<'_, str> {
    let is_coloured = memchr::memchr(0x1b, text.as_bytes()).is_some()
        && text.split('\x1b').skip(1).all(is_decoration)
        && !text.contains(|c: char| c.is_control() && !"\x1b\t\r\n".contains(c));
    if is_coloured && !is_word_diff(text) { strip_ansi(text) } else { Cow::Borrowed(text) }
}

/// Whether what follows an escape character leaves the cursor's line as it is. Without a code that
/// moves up, erased lines would read as if they stood.
fn is_decoration(code: &str) -> bool {
    let command = code.strip_prefix('[').map(|rest| rest.bytes().find(u8::is_ascii_alphabetic));
    command.is_some_and(|command| !matches!(command, Some(b'A' | b'F')))
}

/// Text without colour codes and other escape sequences.
pub fn strip_ansi(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(anstream::adapter::strip_str(&with_standard_codes(text)).to_string())
}

/// Some runners end their private codes with a bell, which the standard allows only for `ESC ]`.
pub fn with_standard_codes(text: &str) -> Cow<'_, str> {
    if text.contains("\x1b_") { text.replace("\x1b_", "\x1b]").into() } else { text.into() }
}

/// A line without escape sequences. A word diff gets git's plain marks: `[-old-]{+new+}`.
pub fn plain(line: &str) -> Cow<'_, str> {
    if !is_word_diff(line) {
        return strip_ansi(line);
    }
    let marked = runs(line).into_iter().map(|Run { colour, text }| match colour {
        Colour::Red => format!("[-{text}-]"),
        Colour::Green => format!("{{+{text}+}}"),
        Colour::Other => text,
    });
    Cow::Owned(marked.collect())
}

/// Whether some red word and some green one touch, and would be one word without their colours.
pub fn is_word_diff(text: &str) -> bool {
    // Parsing is slow, and few lines have both colours.
    let has = |line: &str, colour| {
        let codes = line.split('\x1b').filter_map(|code| code.strip_prefix('[')?.split('m').next());
        let mut numbers = codes.flat_map(|code| code.split(';')).filter_map(|it| it.parse().ok());
        numbers.any(|number| Colour::set_by(number) == Some(colour))
    };
    let may_have_both = |line: &&str| has(line, Colour::Red) && has(line, Colour::Green);
    let touch = |pair: &[Run]| {
        let colours = [pair[0].colour, pair[1].colour];
        colours.contains(&Colour::Red)
            && colours.contains(&Colour::Green)
            && pair.iter().all(|run| run.text.contains(char::is_alphanumeric))
            && !pair[0].text.ends_with(char::is_whitespace)
            && !pair[1].text.starts_with(char::is_whitespace)
    };
    memchr::memchr(0x1b, text.as_bytes()).is_some()
        && text.lines().filter(may_have_both).any(|line| runs(line).windows(2).any(touch))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Colour {
    Red,
    Green,
    #[default]
    Other,
}

impl Colour {
    /// The colour of the text, or of its background, after this code, if it sets one.
    fn set_by(code: u16) -> Option<Self> {
        match code {
            31 | 41 | 91 | 101 => Some(Self::Red),
            32 | 42 | 92 | 102 => Some(Self::Green),
            0 | 30..=49 | 90..=97 => Some(Self::Other),
            _ => None,
        }
    }
}

/// Text in one colour.
struct Run {
    colour: Colour,
    text: String,
}

#[derive(Default)]
struct Painter {
    colour: Colour,
    runs: Vec<Run>,
}

fn runs(line: &str) -> Vec<Run> {
    let (mut painter, mut parser) = (Painter::default(), Parser::<DefaultCharAccumulator>::new());
    with_standard_codes(line).bytes().for_each(|byte| parser.advance(&mut painter, byte));
    painter.runs
}

impl Perform for Painter {
    fn print(&mut self, c: char) {
        match self.runs.last_mut() {
            Some(run) if run.colour == self.colour => run.text.push(c),
            _ => self.runs.push(Run { colour: self.colour, text: c.into() }),
        }
    }

    fn execute(&mut self, byte: u8) {
        if byte == b'\t' {
            self.print('\t');
        }
    }

    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, command: u8) {
        if command != b'm' {
            return;
        }
        for param in params {
            self.colour = Colour::set_by(param[0]).unwrap_or(self.colour);
            // The numbers after these two are one colour's, and no codes of their own.
            if matches!(param[0], 38 | 48) {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_diff_keeps_its_meaning() {
        let line = "ships \x1b[31mfree\x1b[m in \x1b[31m3\x1b[m\x1b[1;32m5\x1b[m days";
        assert_eq!(plain(line), "ships [-free-] in [-3-]{+5+} days");
        assert_eq!(uncoloured(line), line);
    }

    #[test]
    fn red_and_green_results_are_decoration() {
        for (line, bare) in [
            ("\x1b[32m.\x1b[0m\x1b[31mF\x1b[0m\x1b[32m.\x1b[0m", ".F."),
            ("a.rs | 3 \x1b[32m++\x1b[m\x1b[31m-\x1b[m", "a.rs | 3 ++-"),
            ("\x1b[31m1 failed, \x1b[32m2 passed\x1b[0m", "1 failed, 2 passed"),
        ] {
            assert_eq!([plain(line), uncoloured(line)], [bare; 2]);
        }
    }
}
