//! Reads a log in one pass, a block of lines at a time, in bounded memory.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use super::block::{Block, Cutter, Unscanned, whole_blocks};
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
use crate::signals::severity::Severity;
use crate::text;

/// Scanning a block takes twice as long as counting it.
const SCANNERS: usize = 2;

/// All that is remembered of a log.
#[derive(Default)]
pub struct Mined {
    pub(super) lines: usize,
    /// The bytes in the lines, whatever their line ends and colours.
    pub(super) bytes: usize,
    pub(super) layout: Layout,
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
    cutter: Cutter,
    oddities: Oddities,
    spent: Spent,
    /// The kind of the last line that opened an event.
    head: Option<usize>,
    /// The kind of the last line that was not a frame, and the frames since.
    above: Option<usize>,
    trace: Trace,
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

    /// Reads the whole blocks at the start of the text, and gives their length. Other threads
    /// take turns to scan the blocks, while this one counts them in order.
    pub fn feed(&mut self, text: &str) -> usize {
        let (blocks, read) = whole_blocks(text);
        let mut turns: Vec<Vec<Unscanned>> = Vec::new();
        turns.resize_with(blocks.len().min(SCANNERS), Vec::new);
        for (at, lines) in blocks.into_iter().enumerate() {
            turns[at % SCANNERS].push(self.cutter.cut(lines));
        }
        std::thread::scope(|scope| {
            let mut scanners = Vec::new();
            for turn in turns {
                let (sender, scanned) = sync_channel(1);
                scope.spawn(move || {
                    turn.into_iter().try_for_each(|block| sender.send(block.scan()))
                });
                scanners.push(scanned);
            }
            for block in scanners.iter().cycle().map_while(|scanned| scanned.recv().ok()) {
                self.count_block(block, |_, _, _, _| {});
            }
        });
        read
    }

    /// Reads the rest of the log.
    pub fn finish(mut self, text: &str) -> Mined {
        let read = self.feed(text);
        self.block(text::lines(&text[read..]).map(|(line, _)| line).collect(), |_, _, _, _| {});
        self.close_trace();
        Mined { oddities: self.oddities.finish(), ..self.log }
    }

    /// Reads these lines. `see` is shown each with its cells and its kind, before it is counted.
    pub(super) fn block(
        &mut self,
        lines: Vec<&str>,
        see: impl FnMut(&Row, &[Cell], Option<usize>, &[Kind]),
    ) {
        let block = self.cutter.cut(lines).scan();
        self.count_block(block, see);
    }

    fn count_block(
        &mut self,
        Block { lines, layout, mut rows, cells }: Block,
        mut see: impl FnMut(&Row, &[Cell], Option<usize>, &[Kind]),
    ) {
        if self.log.kinds.trim() {
            (self.head, self.above, self.trace) = (None, None, Trace::default());
        }
        let first_number = self.log.lines + 1;
        self.log.lines += lines.len();
        self.log.layout = layout;
        let kinds = self.classify(&rows, &cells, layout);
        self.link_to_heads(&mut rows, &kinds);
        for (row, kind) in rows.iter().zip(kinds) {
            see(row, &cells[row.cells.clone()], kind, &self.log.kinds.all);
            self.count(row, kind, &cells[row.cells.clone()]);
            self.log.sought.add(row, lines[row.number - first_number], &self.focus);
        }
        if let Some((first, last)) = rows.first().zip(rows.last()) {
            let first = self.log.ends.take().map_or_else(|| first.remember(), |(first, _)| first);
            self.log.ends = Some((first, last.remember()));
        }
        self.cutter.recycle(cells);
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

    /// Tells each line that continues an event which line opened it, if that is in the block.
    fn link_to_heads(&self, rows: &mut [Row], kinds: &[Option<usize>]) {
        let (mut opening, mut head) = (None, None);
        for (at, kind) in kinds.iter().enumerate() {
            match kind.map(|kind| self.log.kinds.all[kind].parent) {
                Some(None) => (opening, head) = (Some(at), None),
                Some(parent) => {
                    if let Some(opening) = opening.filter(|&opening| kinds[opening] == parent) {
                        let head = head.get_or_insert_with(|| rows[opening].remember());
                        rows[at].head = Some(Arc::clone(head));
                    }
                }
                None => {}
            }
        }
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
            self.log.kinds.all[kind].span.cover(self.log.timeline.add(row, stamp));
        }
    }

    fn close_trace(&mut self) {
        if let Some(above) = self.above.filter(|_| !self.trace.frames.is_empty()) {
            std::mem::take(&mut self.trace).file_under(&mut self.log.kinds.all[above].traces);
        }
    }
}
