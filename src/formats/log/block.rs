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

pub struct Block<'a> {
    /// As they came, blank ones included.
    pub lines: Vec<&'a str>,
    pub layout: Layout,
    /// The lines that are not blank.
    pub rows: Vec<Row<'a>>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, Default)]
pub struct Cutter {
    /// Learnt from the first block that is not blank.
    layout: Option<Layout>,
    lines: usize,
    /// How many cells the last block had, as the next will have about as many.
    cells: usize,
}

impl Cutter {
    pub fn cut<'a>(&mut self, lines: Vec<&'a str>) -> Block<'a> {
        let numbered =
            lines.iter().zip(self.lines + 1..).map(|(line, number)| (Row::clean(line), number));
        let (texts, numbers): (Vec<_>, Vec<_>) =
            numbered.filter(|(text, _)| !text.is_empty()).unzip();
        if self.layout.is_none() && !texts.is_empty() {
            self.layout = Some(Layout::learn(&texts));
        }
        let (layout, mut cells) =
            (self.layout.unwrap_or_default(), Vec::with_capacity(self.cells * 9 / 8));
        let row = |(text, number)| Row::new(number, text, layout, &mut cells);
        let rows = texts.into_iter().zip(numbers).map(row).collect();
        (self.lines, self.cells) = (self.lines + lines.len(), cells.len());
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
