//! Cuts a log into blocks of scanned lines. Blocks depend on the lines alone, so the result is the
//! same however the log arrives.

use std::borrow::Cow;
use std::sync::Arc;

use super::layout::{Layout, SETTLED_LINES};
use super::line::Row;
use super::pieces::{self, Joined};
use super::scan::Cell;
use super::twins::Twins;
use crate::text::{self, Slice};

/// Kinds are learnt from this many lines at once: more tell a word from a value better.
pub const BLOCK_LINES: usize = 4096;
/// A block of long lines ends at this many bytes.
pub const BLOCK_BYTES: usize = 2 << 20;
/// Few logs have more cells in a line.
const USUAL_CELLS: usize = 24;
/// About as many blocks as are cut at once.
const SPARES: usize = 8;

pub struct Block<'a> {
    /// As they came, blank ones included.
    pub lines: Vec<&'a str>,
    pub joined: Joined,
    pub layout: Arc<Layout>,
    /// The lines that are not blank.
    pub rows: Vec<Row<'a>>,
    pub cells: Vec<Cell>,
}

/// A block's lines, with all that it takes to scan them apart from other blocks.
pub struct Unscanned<'a> {
    lines: Vec<&'a str>,
    layout: Arc<Layout>,
    first_number: usize,
    /// Empty, with room that an earlier block used.
    cells: Vec<Cell>,
}

pub struct Cutter {
    layout: Arc<Layout>,
    /// The first lines that were not blank, while they are too few to settle the layout.
    opening: Option<Vec<String>>,
    lines: usize,
    spare_cells: Vec<Vec<Cell>>,
}

impl Default for Cutter {
    fn default() -> Self {
        Self { opening: Some(Vec::new()), ..Self::with_layout(Arc::default()) }
    }
}

impl Cutter {
    pub fn with_layout(layout: Arc<Layout>) -> Self {
        Self { layout, opening: None, lines: 0, spare_cells: Vec::new() }
    }

    pub fn cut<'a>(&mut self, lines: Vec<&'a str>) -> Unscanned<'a> {
        if let Some(opening) = self.opening.take() {
            let texts = opening.into_iter().map(Cow::Owned);
            let texts = texts.chain(lines.iter().map(|line| Row::clean(line)));
            let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
            self.layout = Arc::new(Layout::learn(&texts));
            if texts.len() < SETTLED_LINES {
                self.opening = Some(texts.into_iter().map(Cow::into_owned).collect());
            }
        } else {
            self.layout.extend(&lines);
        }
        let first_number = self.lines + 1;
        self.lines += lines.len();
        let cells = self.spare_cells.pop().unwrap_or_default();
        Unscanned { lines, layout: Arc::clone(&self.layout), first_number, cells }
    }

    /// Keeps a counted block's memory for a later one, which spares the kernel clearing more.
    pub fn recycle(&mut self, mut cells: Vec<Cell>) {
        if self.spare_cells.len() < SPARES && cells.capacity() <= 2 * BLOCK_LINES * USUAL_CELLS {
            cells.clear();
            self.spare_cells.push(cells);
        }
    }
}

impl<'a> Unscanned<'a> {
    pub fn scan(self) -> Block<'a> {
        let Self { lines, layout, first_number, mut cells } = self;
        let (mut rows, mut twins) = (Vec::with_capacity(lines.len()), Twins::default());
        cells.reserve_exact(lines.len() * USUAL_CELLS);
        let joined = layout.joined(&lines);
        for (at, line) in lines.iter().enumerate() {
            let text = match joined.line(at) {
                Some(whole) => layout.read(whole).into_owned().into(),
                None => layout.read(line),
            };
            let row = Row::scanned_by(first_number + at, text, &layout, |line, opening| {
                twins.scan(line, opening, &mut cells)
            });
            if !row.body().is_empty() {
                rows.push(row);
            }
        }
        Block { lines, joined, layout, rows, cells }
    }
}

/// Whether a block of so many lines and bytes ends after these lines, which are given last first.
/// It goes on, to twice its size at most, so as not to part the pieces of a line.
#[inline]
pub fn is_full<'a>(lines: usize, bytes: usize, latest: impl Iterator<Item = &'a str>) -> bool {
    let reaches = |blocks: usize| lines >= blocks * BLOCK_LINES || bytes >= blocks * BLOCK_BYTES;
    reaches(1) && (reaches(2) || !pieces::are_unfinished(latest))
}

/// The lines of each whole block at the start of the text, and the bytes that they take in all.
pub fn whole_blocks(text: &str) -> (Vec<Vec<&str>>, usize) {
    let ended = text.span(..text.rfind('\n').map_or(0, |end| end + 1));
    let (mut blocks, mut block, mut bytes, mut read) = (Vec::new(), Vec::new(), 0, 0);
    for (line, end) in text::lines(ended) {
        block.push(line);
        bytes += line.len();
        if is_full(block.len(), bytes, block.iter().rev().copied()) {
            blocks.push(std::mem::take(&mut block));
            (bytes, read) = (0, end);
        }
    }
    (blocks, read)
}
