//! Reads a log in one pass, a block of lines at a time, in bounded memory.

use std::sync::Arc;

use super::kind::{Kind, Spent};
use super::kinds::Kinds;
use super::layout::{Layout, is_indented};
use super::line::{Line, Row};
use super::oddities::{Oddities, Oddity};
use super::scan::Cell;
use super::sought::Sought;
use super::timeline::Timeline;
use super::trace::{self, Trace};
use crate::select::Focus;
use crate::select::severity::Severity;
use crate::text;

/// Kinds are learnt from this many lines at once: more tell a word from a value better.
const BLOCK_LINES: usize = 4096;
/// A block of long lines ends at this many bytes.
const BLOCK_BYTES: usize = 2 << 20;

/// All that is remembered of a log.
#[derive(Default)]
pub struct Mined {
    pub(super) lines: usize,
    /// The bytes in the lines, whatever their line ends and colours.
    pub(super) bytes: usize,
    pub(super) kinds: Kinds,
    pub(super) oddities: Vec<Oddity>,
    pub(super) timeline: Timeline,
    pub(super) sought: Sought,
    /// The first line, and the last.
    pub(super) ends: Option<(Arc<Line>, Arc<Line>)>,
}

#[derive(Default)]
pub struct Miner {
    pub(super) log: Mined,
    focus: Focus,
    layout: Option<Layout>,
    oddities: Oddities,
    spent: Spent,
    /// The kind of the last line that opened an event.
    head: Option<usize>,
    /// The kind of the last line that was not a frame, and the frames since.
    above: Option<usize>,
    trace: Trace,
    cells: Vec<Cell>,
}

/// A line's part in its event.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Head,
    Follower,
    Frame,
}

impl Miner {
    pub fn new(focus: &Focus) -> Self {
        Self { focus: focus.clone(), ..Self::default() }
    }

    /// Reads the whole blocks at the start of the text, and gives their length. Blocks depend
    /// on the lines alone, so the result is the same however the log arrives.
    pub fn feed(&mut self, text: &str) -> usize {
        let ended = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
        let (mut block, mut bytes, mut read) = (Vec::with_capacity(BLOCK_LINES), 0, 0);
        for (line, end) in text::lines(ended) {
            block.push(line);
            bytes += line.len();
            if block.len() == BLOCK_LINES || bytes >= BLOCK_BYTES {
                self.block(&block, |_, _, _, _| {});
                block.clear();
                (bytes, read) = (0, end);
            }
        }
        read
    }

    /// Reads the rest of the log.
    pub fn finish(mut self, text: &str) -> Mined {
        let read = self.feed(text);
        let rest: Vec<&str> = text::lines(&text[read..]).map(|(line, _)| line).collect();
        self.block(&rest, |_, _, _, _| {});
        self.close_trace();
        Mined { oddities: self.oddities.finish(), ..self.log }
    }

    /// Reads these lines. `see` is shown each with its cells and its kind, before it is counted.
    pub(super) fn block(
        &mut self,
        lines: &[&str],
        mut see: impl FnMut(&Row, &[Cell], Option<usize>, &[Kind]),
    ) {
        if self.log.kinds.trim() {
            (self.head, self.above, self.trace) = (None, None, Trace::default());
        }
        let first_number = self.log.lines + 1;
        self.log.lines += lines.len();
        let numbered =
            lines.iter().zip(first_number..).map(|(line, number)| (Row::clean(line), number));
        let (texts, numbers): (Vec<_>, Vec<_>) =
            numbered.filter(|(text, _)| !text.is_empty()).unzip();
        if texts.is_empty() {
            return;
        }
        let layout = *self.layout.get_or_insert_with(|| Layout::learn(&texts));
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        let rows: Vec<Row> = texts
            .into_iter()
            .zip(numbers)
            .map(|(text, number)| Row::new(number, text, layout, &mut cells))
            .collect();
        for (row, kind) in rows.iter().zip(self.classify(&rows, &cells, layout)) {
            see(row, &cells[row.cells.clone()], kind, &self.log.kinds.all);
            self.count(row, kind, &cells[row.cells.clone()]);
            self.log.sought.add(row, lines[row.number - first_number], &self.focus);
        }
        let first = self.log.ends.take().map_or_else(|| rows[0].remember(), |(first, _)| first);
        self.log.ends = Some((first, rows[rows.len() - 1].remember()));
        self.cells = cells;
    }

    /// The kind of each row. A frame has none.
    fn classify(&mut self, rows: &[Row], cells: &[Cell], layout: Layout) -> Vec<Option<usize>> {
        let mut above = self.trace.frames.last().map(|frame| &*frame.text);
        let mut parts = Vec::with_capacity(rows.len());
        for row in rows {
            let may_be_frame = row.stamp.is_none() && (self.above.is_some() || !parts.is_empty());
            let part = match layout.starts_event(&row.text, row.stamp.as_ref()) {
                _ if may_be_frame && trace::is_part(&row.text, above) => Part::Frame,
                true => Part::Head,
                false => Part::Follower,
            };
            above = (part == Part::Frame).then_some(&*row.text);
            parts.push(part);
        }
        let playing = |part: Part| {
            parts.iter().zip(0..).filter(move |&(&other, _)| other == part).map(|(_, at)| at)
        };
        let mut kinds = vec![None; rows.len()];
        let heads: Vec<_> = playing(Part::Head).map(|at| (&rows[at], None)).collect();
        playing(Part::Head)
            .zip(self.log.kinds.assign(&heads, cells))
            .for_each(|(at, kind)| kinds[at] = Some(kind));
        // A stray print between routine events is an event of its own.
        let mut followers = Vec::new();
        for ((row, &part), &kind) in rows.iter().zip(&parts).zip(&kinds) {
            self.head = kind.or(self.head);
            if part == Part::Follower {
                let belongs = |&head: &usize| {
                    is_indented(&row.text)
                        || self.log.kinds.all[head].alarm.severity > Severity::Routine
                };
                followers.push((row, self.head.filter(belongs)));
            }
        }
        playing(Part::Follower)
            .zip(self.log.kinds.assign(&followers, cells))
            .for_each(|(at, kind)| kinds[at] = Some(kind));
        kinds
    }

    fn count(&mut self, row: &Row, kind: Option<usize>, cells: &[Cell]) {
        self.log.bytes += row.text.len() + 1;
        self.oddities.add(row);
        let Some(kind) = kind else {
            return self.trace.push(row);
        };
        self.close_trace();
        self.above = Some(kind);
        self.log.kinds.all[kind].add(row, cells, &mut self.spent);
        if let Some(stamp) = &row.stamp {
            self.log.timeline.add(row, stamp);
        }
    }

    fn close_trace(&mut self) {
        if let Some(above) = self.above.filter(|_| !self.trace.frames.is_empty()) {
            std::mem::take(&mut self.trace).file_under(&mut self.log.kinds.all[above].traces);
        }
    }
}
