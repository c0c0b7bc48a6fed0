//! Prints lines, or only the matches and their context, as `grep -n` does.

use std::collections::VecDeque;
use std::io::{self, Write};

use regex::Regex;

use crate::text;

pub struct Grep {
    pub pattern: Regex,
    /// Lines of context.
    pub before: usize,
    pub after: usize,
}

impl Grep {
    fn matches(&self, line: &str) -> bool {
        // A marker's reader saw the line without its colours, and may have copied from that.
        self.pattern.is_match(line)
            || line.contains('\x1b') && self.pattern.is_match(&text::strip_ansi(line))
    }
}

pub struct Printer<'a> {
    grep: Option<&'a Grep>,
    is_numbered: bool,
    out: &'a mut dyn Write,
    /// The lines that would be the context of a match on the next.
    waiting: VecDeque<Waiting>,
    last_match: Option<usize>,
    last_shown: Option<usize>,
}

struct Waiting {
    number: usize,
    text: String,
}

impl<'a> Printer<'a> {
    pub fn new(grep: Option<&'a Grep>, is_numbered: bool, out: &'a mut dyn Write) -> Self {
        Self {
            grep,
            is_numbered,
            out,
            waiting: VecDeque::new(),
            last_match: None,
            last_shown: None,
        }
    }

    pub fn has_printed(&self) -> bool {
        self.last_shown.is_some()
    }

    /// Takes the next line, with its line end.
    pub fn line(&mut self, number: usize, line: &[u8]) -> io::Result<()> {
        if self.grep.is_none() && !self.is_numbered {
            self.last_shown = Some(number);
            return self.out.write_all(line);
        }
        let text = encoding_rs::UTF_8.decode_without_bom_handling(line).0;
        let text = text.trim_end_matches(['\r', '\n']);
        let Some(grep) = self.grep else {
            return self.show(number, ':', text);
        };
        while self.waiting.front().is_some_and(|first| number - first.number > grep.before) {
            self.waiting.pop_front();
        }
        if grep.matches(text) {
            while let Some(context) = self.waiting.pop_front() {
                self.show(context.number, '-', &context.text)?;
            }
            self.last_match = Some(number);
            self.show(number, ':', text)?;
        } else if self.last_match.is_some_and(|last| number - last <= grep.after) {
            self.show(number, '-', text)?;
        } else if grep.before > 0 {
            self.waiting.push_back(Waiting { number, text: text.to_owned() });
        }
        Ok(())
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
