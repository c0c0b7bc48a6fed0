//! Prints lines, or only the matches and their context, as `grep -n` does.

use std::collections::VecDeque;
use std::io::{self, Write};

use regex::Regex;

use crate::text::{self, Slice};
use crate::tokens;

/// Of a line that is longer than the whole cap, this many bytes are shown around its match.
const EXCERPT: usize = 1000;

pub struct Grep {
    pub pattern: Regex,
    /// Lines of context.
    pub before: usize,
    pub after: usize,
}

impl Grep {
    /// `text` is `line` as it is printed.
    fn matches(&self, line: &[u8], text: &str) -> bool {
        // A marker's reader saw the line without its colours, and may have copied from that.
        self.pattern.is_match(text)
            || text.contains('\x1b') && self.pattern.is_match(&text::strip_ansi(text))
            || str::from_utf8(line).is_err() && self.pattern.is_match(&as_patterns_read(line))
    }
}

/// A byte that is not UTF-8 is printed as `\xFC`, which in a pattern means the character U+00FC.
fn as_patterns_read(line: &[u8]) -> String {
    let mut text = String::new();
    for chunk in line.trim_ascii_end().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

pub struct Printer<'a> {
    grep: Option<&'a Grep>,
    is_numbered: bool,
    /// The tokens that may still be printed, if there is a cap.
    room: Option<usize>,
    out: &'a mut dyn Write,
    /// The lines that would be the context of a match on the next.
    waiting: VecDeque<Waiting>,
    last_match: Option<usize>,
    last_shown: Option<usize>,
    pub tally: Tally,
}

/// What became of the lines that were asked for. Their context is not counted.
#[derive(Default)]
pub struct Tally {
    pub found: usize,
    pub shown: usize,
    /// The first that there was no room for.
    pub next: Option<usize>,
    /// One that was shown only in part.
    pub cut: Option<usize>,
    /// Whether any line at all found no room.
    pub is_capped: bool,
}

struct Waiting {
    number: usize,
    text: String,
}

impl<'a> Printer<'a> {
    pub fn new(
        grep: Option<&'a Grep>,
        is_numbered: bool,
        cap: Option<usize>,
        out: &'a mut dyn Write,
    ) -> Self {
        Self {
            grep,
            is_numbered,
            room: cap,
            out,
            waiting: VecDeque::new(),
            last_match: None,
            last_shown: None,
            tally: Tally::default(),
        }
    }

    /// Takes the next line, with its line end.
    pub fn line(&mut self, number: usize, line: &[u8]) -> io::Result<()> {
        if self.grep.is_none() && !self.is_numbered {
            self.tally.found += 1;
            self.tally.shown += 1;
            return self.out.write_all(line);
        }
        let text = text::escaped(line);
        let text = text.trim_end_matches(['\r', '\n']);
        let Some(grep) = self.grep else { return self.found(number, text) };
        while self.waiting.front().is_some_and(|first| number - first.number > grep.before) {
            self.waiting.pop_front();
        }
        if grep.matches(line, text) {
            self.last_match = Some(number);
            self.found(number, text)?;
        } else if self.last_match.is_some_and(|last| number - last <= grep.after) {
            if self.take_room(text) {
                self.show(number, '-', text)?;
            }
        } else if grep.before > 0 && self.room != Some(0) {
            self.waiting.push_back(Waiting { number, text: text.to_owned() });
        }
        Ok(())
    }

    /// Prints a line that was asked for, after as much of its context as there is room for.
    fn found(&mut self, number: usize, text: &str) -> io::Result<()> {
        self.tally.found += 1;
        let mut before = Vec::from(std::mem::take(&mut self.waiting));
        if !self.take_room(text) {
            if self.tally.shown > 0 {
                self.tally.next.get_or_insert(number);
                return Ok(());
            }
            (self.tally.shown, self.tally.cut) = (1, Some(number));
            return self.show(number, ':', &self.excerpt(text));
        }
        let nearest = before.iter().rev().take_while(|line| self.take_room(&line.text)).count();
        for context in before.drain(before.len() - nearest..) {
            self.show(context.number, '-', &context.text)?;
        }
        self.tally.shown += 1;
        self.show(number, ':', text)
    }

    /// Says whether a line fits. After one that does not, none does.
    fn take_room(&mut self, text: &str) -> bool {
        /// For the line's number, its end, and a `--` before it.
        const FRAME: usize = 5;
        let Some(room) = &mut self.room else { return true };
        let left = if *room == 0 { None } else { room.checked_sub(tokens::measure(text) + FRAME) };
        *room = left.unwrap_or(0);
        self.tally.is_capped |= left.is_none();
        left.is_some()
    }

    fn excerpt(&self, text: &str) -> String {
        let found = self.grep.and_then(|grep| grep.pattern.find(text));
        let start = found.map_or(0, |found| found.start().saturating_sub(EXCERPT / 2));
        let opening = if start > 0 { "…" } else { "" };
        format!("{opening}{}", text::clip(text.span(start..), EXCERPT))
    }

    fn show(&mut self, number: usize, mark: char, text: &str) -> io::Result<()> {
        let follows_gap = self.last_shown.replace(number).is_some_and(|last| last + 1 < number);
        if !self.is_numbered {
            return writeln!(self.out, "{text}");
        }
        if follows_gap && self.grep.is_some_and(|grep| grep.before > 0 || grep.after > 0) {
            writeln!(self.out, "--")?;
        }
        writeln!(self.out, "{number}{mark}{text}")
    }
}
