//! Follows the cursor through a program's output, to tell which lines later ones drew over.

use std::collections::VecDeque;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};
use foldhash::{HashMap, HashSet};

use crate::signals::severity::{self, Severity};
use crate::signals::shape;
use crate::text;

/// No terminal is taller than this, so the rows above can no longer change...
const ROWS: usize = 300;
/// ...nor wider, so the cursor is moved no further.
const COLUMNS: usize = 500;

/// What became of one line of the output.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Drawn {
    /// It stands as it was printed.
    #[default]
    Stands,
    /// Later lines erased it or drew over it.
    Erased,
    /// It drew in several rows, or into another line's. These are those that it was the last to change.
    Rows(String),
}

#[derive(Default)]
pub struct Screen {
    rows: VecDeque<Row>,
    cursor: Cursor,
    saved: Cursor,
    /// How many rows have scrolled out of reach.
    scrolled: usize,
    /// The top row since the screen was last cleared.
    home: Option<usize>,
    /// Whether the next character starts its row anew.
    is_returned: bool,
    /// For each line so far.
    lines: Vec<Trace>,
    /// The rows of the lines that are not plain.
    drawings: HashMap<usize, Vec<String>>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    /// Counted from the first row of all.
    row: usize,
    column: usize,
}

#[derive(Default)]
struct Row {
    cells: Vec<char>,
    /// The line that last changed it.
    line: Option<usize>,
}

/// What one line of the output did.
#[derive(Clone, Copy, Default)]
struct Trace {
    /// The row that it first wrote in.
    row: Option<usize>,
    /// Whether it wrote in other rows too, or added to another line's.
    is_drawing: bool,
    has_survived: bool,
}

impl Screen {
    /// Whether the text ever moves the cursor to an earlier line.
    pub fn is_needed_for(text: &str) -> bool {
        memchr::memchr_iter(0x1b, text.as_bytes()).any(|at| match &text.as_bytes()[at + 1..] {
            [b'[', rest @ ..] => {
                let command = rest.iter().find(|byte| !matches!(byte, b'0'..=b'9' | b';'));
                matches!(command, Some(b'A' | b'F' | b'H' | b'u'))
            }
            rest => matches!(rest, [b'M' | b'8', ..]),
        })
    }

    /// What became of each of these lines.
    pub fn play(lines: &[&str]) -> Vec<Drawn> {
        let (mut screen, mut parser) = (Self::default(), Parser::<DefaultCharAccumulator>::new());
        for line in lines {
            screen.lines.push(Trace::default());
            text::with_standard_codes(line)
                .bytes()
                .for_each(|byte| parser.advance(&mut screen, byte));
            // A sequence that is cut off must not swallow the next line.
            parser.advance(&mut screen, 0x18);
            screen.go(screen.cursor.row + 1, 0);
        }
        while !screen.rows.is_empty() {
            screen.scroll();
        }
        let drawn = |(at, trace): (usize, &Trace)| match screen.drawings.remove(&at) {
            Some(rows) => Drawn::Rows(rows.join("\n")),
            None if trace.row.is_some() && !trace.has_survived => Drawn::Erased,
            None => Drawn::Stands,
        };
        let mut drawn: Vec<Drawn> = screen.lines.iter().enumerate().map(drawn).collect();
        restore_failures(lines, &mut drawn);
        drawn
    }

    fn go(&mut self, row: usize, column: usize) {
        // Only a line feed adds a row at the bottom, but the screen may be taller than its text.
        let lowest = self.scrolled + ROWS.max(self.rows.len());
        self.cursor = Cursor { row: row.clamp(self.scrolled, lowest), column: column.min(COLUMNS) };
        self.is_returned = column == 0;
        if self.cursor.row == self.scrolled + ROWS {
            self.scroll();
        }
    }

    /// Takes the top row off the screen, as it stands for good.
    fn scroll(&mut self) {
        self.scrolled += 1;
        let Some(Row { cells, line: Some(line) }) = self.rows.pop_front() else { return };
        self.lines[line].has_survived = true;
        if self.lines[line].is_drawing {
            let row = String::from_iter(cells).trim_end().to_owned();
            self.drawings.entry(line).or_default().push(row);
        }
    }

    fn row(&mut self) -> &mut Row {
        let at = self.cursor.row - self.scrolled;
        if self.rows.len() <= at {
            self.rows.resize_with(at + 1, Row::default);
        }
        &mut self.rows[at]
    }

    fn erase_rest_of_row(&mut self) {
        let column = self.cursor.column;
        let row = self.row();
        row.cells.truncate(column);
        if column == 0 {
            row.line = None;
        }
    }

    /// A terminal keeps what it clears in its history, so this goes on below it.
    fn turn_page(&mut self) {
        while !self.rows.is_empty() {
            self.scroll();
        }
        self.home = Some(self.scrolled);
        self.go(self.scrolled, 0);
    }
}

impl Perform for Screen {
    fn print(&mut self, c: char) {
        let (Cursor { row: at, column }, line) = (self.cursor, self.lines.len() - 1);
        let starts_anew = std::mem::take(&mut self.is_returned);
        let row = self.row();
        if starts_anew {
            *row = Row::default();
        }
        let is_anothers = row.line.replace(line).is_some_and(|other| other != line);
        if row.cells.len() <= column {
            row.cells.resize(column + 1, ' ');
        }
        row.cells[column] = c;
        self.cursor.column += 1;
        let trace = &mut self.lines[line];
        trace.is_drawing |= is_anothers || *trace.row.get_or_insert(at) != at;
    }

    fn execute(&mut self, byte: u8) {
        let Cursor { row, column } = self.cursor;
        match byte {
            b'\r' => self.go(row, 0),
            b'\t' => self.print('\t'),
            0x08 => self.cursor.column = column.saturating_sub(1),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, command: u8) {
        let mut numbers = params.iter().map(|param| usize::from(param[0]));
        let [first, second] = [(); 2].map(|()| numbers.next().unwrap_or(0));
        let (Cursor { row, column }, count) = (self.cursor, first.max(1));
        match (command, first) {
            _ if !intermediates.is_empty() => {}
            (b'A', _) => self.go(row.saturating_sub(count), column),
            (b'B', _) => self.go(row + count, column),
            (b'C', _) => self.go(row, column + count),
            (b'D', _) => self.go(row, column.saturating_sub(count)),
            (b'E', _) => self.go(row + count, 0),
            (b'F', _) => self.go(row.saturating_sub(count), 0),
            (b'G', _) => self.go(row, count - 1),
            (b'd', _) => self.go(self.home.map_or(row, |home| home + count - 1), column),
            (b'H' | b'f', _) => match self.home {
                Some(home) => self.go(home + count - 1, second.saturating_sub(1)),
                // Where the top of the screen was, we cannot tell.
                None => self.turn_page(),
            },
            (b'J', 0) => {
                self.erase_rest_of_row();
                self.rows.truncate(row - self.scrolled + 1);
            }
            (b'J', 2 | 3) => self.turn_page(),
            (b'K', 0) => self.erase_rest_of_row(),
            (b'K', 2) => *self.row() = Row::default(),
            (b's', _) => self.saved = self.cursor,
            (b'u', _) => self.go(self.saved.row, self.saved.column),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, command: u8) {
        match command {
            _ if !intermediates.is_empty() => {}
            b'M' => self.go(self.cursor.row.saturating_sub(1), self.cursor.column),
            b'7' => self.saved = self.cursor,
            b'8' => self.go(self.saved.row, self.saved.column),
            b'c' => self.turn_page(),
            _ => {}
        }
    }
}

/// Of the erased lines that tell of a failure, brings back the last of each kind that does not stand.
/// It may have been a real one, or we may have miscounted rows that the terminal wrapped.
fn restore_failures(lines: &[&str], drawn: &mut [Drawn]) {
    let mut standing = HashSet::default();
    for (line, drawn) in lines.iter().zip(drawn).rev() {
        let text = match &*drawn {
            Drawn::Rows(rows) => rows.as_str().into(),
            _ => super::visible(line),
        };
        let failures = text.lines().filter(|row| severity::of(row) >= Severity::Error);
        // A spinner before the words is no part of their kind.
        let kinds = failures.map(|row| shape::of(row.trim_matches(|c: char| !c.is_alphanumeric())));
        let is_new = kinds.filter(|&kind| standing.insert(kind)).count() > 0;
        if is_new && *drawn == Drawn::Erased {
            *drawn = Drawn::Stands;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What stands at the end, with `~` for each erased line.
    fn played(text: &str) -> String {
        let lines: Vec<&str> = text.lines().collect();
        let shown = Screen::play(&lines).into_iter().zip(&lines).map(|(drawn, line)| match drawn {
            Drawn::Stands => super::super::visible(line).into_owned(),
            Drawn::Erased => "~".to_owned(),
            Drawn::Rows(rows) => rows,
        });
        shown.collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn frames_give_way_to_the_last() {
        assert_eq!(played("top\na 1\nb 1\n\x1b[2Aa 2\nb 2\nend"), "top\n~\n~\na 2\nb 2\nend");
        assert_eq!(played("a\nb\nc\n\x1b[2F\x1b[Jdone"), "a\n~\n~\ndone");
        assert_eq!(played("a\nb\x1b[2K\x1b[1A\x1b[2K\x1b[Gdone"), "~\ndone");
    }

    #[test]
    fn one_line_may_draw_in_many_rows() {
        let pull =
            "a: wait\nb: wait\n\x1b[1A\x1b[2K\rb: done\r\x1b[1B\x1b[2A\x1b[2K\ra: done\r\x1b[2Bok";
        assert_eq!(played(pull), "~\n~\na: done\nb: done\nok");
        assert_eq!(played("disk: ....\n\x1b[A\x1b[7Gfull"), "~\ndisk: full");
    }

    #[test]
    fn neither_a_cleared_screen_nor_an_erased_error_is_lost() {
        assert_eq!(played("one\n\x1b[H\x1b[2Jtwo"), "one\ntwo");
        assert_eq!(played("error 1\n\x1b[Aerror 2\n\x1b[Afine"), "~\nerror 2\nfine");
    }

    #[test]
    fn the_cursor_stays_on_the_screen() {
        let far = "a\n\x1b[65535B\x1b[65535Cb\n\x1b[65535A\x1b[65535Dc\n".repeat(3);
        assert_eq!(Screen::play(&far.lines().collect::<Vec<_>>()).len(), 9);
    }
}
