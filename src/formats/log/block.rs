//! Cuts a log into blocks of scanned lines. Blocks depend on the lines alone, so the result is the
//! same however the log arrives.

use super::layout::Layout;
use super::line::Row;
use super::scan::Cell;
use crate::text;

/// Kinds are learnt from this many lines at once: more tell a word from a value better.
const BLOCK_LINES: usize = 4096;
/// A block of long lines ends at this many bytes.
const BLOCK_BYTES: usize = 2 << 20;
/// Few logs have more cells in a line.
const USUAL_CELLS: usize = 24;

pub struct Block<'a> {
    /// As they came, blank ones included.
    pub lines: Vec<&'a str>,
    pub layout: Layout,
    /// The lines that are not blank.
    pub rows: Vec<Row<'a>>,
    pub cells: Vec<Cell>,
}

/// A block's lines, with all that it takes to scan them apart from other blocks.
pub struct Unscanned<'a> {
    lines: Vec<&'a str>,
    layout: Layout,
    first_number: usize,
}

#[derive(Default)]
pub struct Cutter {
    /// Learnt from the first block that is not blank.
    layout: Option<Layout>,
    lines: usize,
}

impl Cutter {
    pub fn cut<'a>(&mut self, lines: Vec<&'a str>) -> Unscanned<'a> {
        if self.layout.is_none() {
            let texts = lines.iter().map(|line| Row::clean(line));
            let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
            self.layout = (!texts.is_empty()).then(|| Layout::learn(&texts));
        }
        let first_number = self.lines + 1;
        self.lines += lines.len();
        Unscanned { lines, layout: self.layout.unwrap_or_default(), first_number }
    }
}

impl<'a> Unscanned<'a> {
    pub fn scan(self) -> Block<'a> {
        let Self { lines, layout, first_number } = self;
        let mut rows = Vec::with_capacity(lines.len());
        let mut cells = Vec::with_capacity(lines.len() * USUAL_CELLS);
        for (line, number) in lines.iter().zip(first_number..) {
            let text = Row::clean(line);
            if !text.is_empty() {
                rows.push(Row::new(number, text, layout, &mut cells));
            }
        }
        Block { lines, layout, rows, cells }
    }
}

/// The lines of each whole block at the start of the text, and the bytes that they take in all.
pub fn whole_blocks(text: &str) -> (Vec<Vec<&str>>, usize) {
    let ended = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
    let (mut blocks, mut block, mut bytes, mut read) = (Vec::new(), Vec::new(), 0, 0);
    for (line, end) in text::lines(ended) {
        block.push(line);
        bytes += line.len();
        if block.len() == BLOCK_LINES || bytes >= BLOCK_BYTES {
            blocks.push(std::mem::take(&mut block));
            (bytes, read) = (0, end);
        }
    }
    (blocks, read)
}
