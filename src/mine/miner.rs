//! Reads a log in one pass, a block of lines at a time, in bounded memory.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use foldhash::HashMap;

use super::block::{Block, Cutter, Unscanned, whole_blocks};
use super::kind::{Kind, Spent};
use super::kinds::Kinds;
use super::layout::{Layout, SOURCE_LIMIT};
use super::line::{Line, Row};
use super::oddities::{Oddities, Oddity};
use super::scan::{Cell, mix};
use super::sequels::{Sequel, Sequels};
use super::sought::Sought;
use super::style::is_indented;
use super::timeline::Timeline;
use super::trace::{self, Trace};
use crate::marker;
use crate::rules::Label;
use crate::select::{Focus, Omission, Reason};
use crate::signals::severity::Severity;
use crate::signals::time::Calendar;
use crate::text::{self, Slice};

/// Scanning a block takes twice as long as counting it.
const SCANNERS: usize = 2;
/// The places of this many stretches of noise are remembered.
const NOISE_LIMIT: usize = 100_000;

/// All that is remembered of a log.
#[derive(Default)]
pub struct Mined {
    pub lines: usize,
    /// The bytes in the lines, whatever their line ends and colours.
    pub bytes: usize,
    pub layout: Arc<Layout>,
    pub kinds: Kinds,
    pub oddities: Vec<Oddity>,
    pub sequels: Vec<Sequel>,
    pub timeline: Timeline,
    /// How many lines are headings.
    pub headings: usize,
    pub sought: Sought,
    /// How many lines the user's rules call noise, and where the first of them are.
    pub noise_lines: usize,
    pub noise: Vec<Omission>,
    /// What `--merge` presumed of the files that give no zone.
    pub presumed: Option<String>,
    /// The first line, and the last.
    pub ends: Option<(Arc<Line>, Arc<Line>)>,
}

#[derive(Default)]
pub struct Miner {
    pub log: Mined,
    pub focus: Focus,
    cutter: Cutter,
    oddities: Oddities,
    sequels: Sequels,
    /// The last line that was a heading.
    heading: Option<Arc<Line>>,
    spent: Spent,
    /// The index of each source's stream. Lines without a source are stream 0.
    sources: HashMap<Box<str>, usize>,
    streams: Vec<Stream>,
}

/// Where one source stands. Its events may be interleaved with those of others.
#[derive(Default)]
struct Stream {
    /// The kind of the last line that opened an event.
    head: Option<usize>,
    /// The kind of the last line that was not a frame, and the frames since.
    above: Option<usize>,
    trace: Trace,
}

/// Where a line stands in its event.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Head,
    Follower,
    Frame,
}

impl Miner {
    pub fn new(focus: &Focus) -> Self {
        Self { focus: focus.clone(), ..Self::default() }
    }

    /// A miner that reads lines as they were read for this log, and starts with its kinds.
    pub fn like(other: &Mined, focus: &Focus) -> Self {
        let log = Mined { kinds: other.kinds.emptied(), ..Mined::default() };
        let focus = Focus { rules: focus.rules.clone(), ..Focus::default() };
        Self {
            log,
            focus,
            cutter: Cutter::with_layout(Arc::clone(&other.layout)),
            ..Self::default()
        }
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
                    turn.into_iter().try_for_each(|block| sender.send(block.scan()).ok())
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
        self.block(text::lines(text.span(read..)).map(|(line, _)| line).collect(), |_, _, _, _| {});
        self.streams.iter_mut().for_each(|stream| stream.close_trace(&mut self.log.kinds));
        Mined { oddities: self.oddities.finish(), sequels: self.sequels.finish(), ..self.log }
    }

    /// Reads these lines. `see` is shown each with its cells and its kind, before it is counted.
    pub fn block(
        &mut self,
        lines: Vec<&str>,
        see: impl FnMut(&Row, &[Cell], Option<usize>, &[Kind]),
    ) {
        let block = self.cutter.cut(lines).scan();
        self.count_block(block, see);
    }

    fn count_block(
        &mut self,
        Block { lines, joined, layout, mut rows, cells }: Block,
        mut see: impl FnMut(&Row, &[Cell], Option<usize>, &[Kind]),
    ) {
        if self.log.kinds.trim() {
            self.streams.fill_with(Stream::default);
        }
        let first_number = self.log.lines + 1;
        if let (1, Some(first)) = (first_number, lines.first()) {
            self.log.timeline.calendar = Calendar::opening_with(first);
            self.log.presumed = marker::presumed(first).map(str::to_owned);
        }
        self.log.lines += lines.len();
        self.log.layout = layout;
        if !self.focus.rules.is_empty() {
            rows.retain_mut(|row| self.passes_rules(row));
        }
        let streams: Vec<usize> = rows.iter().map(|row| self.stream_of(row)).collect();
        let kinds = self.classify(&rows, &streams, &cells);
        self.link_to_heads(&mut rows, &streams, &kinds);
        for ((row, kind), stream) in rows.iter().zip(kinds).zip(streams) {
            see(row, &cells[row.cells.clone()], kind, &self.log.kinds.all);
            self.count(row, kind, stream, &cells[row.cells.clone()]);
            let at = row.number - first_number;
            self.log.sought.add(row, joined.line(at).unwrap_or(lines[at]), &self.focus);
        }
        if let Some((first, last)) = rows.first().zip(rows.last()) {
            let first = self.log.ends.take().map_or_else(|| first.remember(), |(first, _)| first);
            self.log.ends = Some((first, last.remember()));
        }
        self.cutter.recycle(cells);
    }

    /// Applies the user's rules to a row. Gives false if it is noise, which is only counted.
    fn passes_rules(&mut self, row: &mut Row) -> bool {
        let Some(rule) = self.focus.rule_for(&row.text) else { return true };
        if rule.label == Label::Failure {
            (row.is_flagged, row.shape.words) = (true, mix(row.shape.words, 1));
        }
        if rule.label == Label::Failure || self.focus.pins(&row.text) {
            return true;
        }
        self.log.noise_lines += 1;
        let (lines, reason) =
            (row.number - 1..row.number, Reason::noise("noise by your rule", &rule.id));
        let has_room = self.log.noise.len() < NOISE_LIMIT;
        match self.log.noise.last_mut() {
            Some(last) if last.lines.end == lines.start && last.reason == reason => {
                last.lines.end = lines.end
            }
            _ if has_room => self.log.noise.push(Omission { lines, reason }),
            _ => {}
        }
        false
    }

    fn stream_of(&mut self, row: &Row) -> usize {
        let (name, next) = (row.text.span(row.prefix.name.clone()), self.sources.len() + 1);
        let stream = match name {
            "" => 0,
            _ => self.sources.get(name).copied().unwrap_or(next),
        };
        if stream == next && next < SOURCE_LIMIT {
            self.sources.insert(name.into(), stream);
        }
        if stream >= self.streams.len() {
            self.streams.resize_with(stream + 1, Stream::default);
        }
        stream
    }

    /// The kind of each row. A frame has none.
    fn classify(&mut self, rows: &[Row], streams: &[usize], cells: &[Cell]) -> Vec<Option<usize>> {
        let positions = self.positions(rows, streams);
        let playing = |position: Position| {
            positions
                .iter()
                .zip(0..)
                .filter(move |&(&other, _)| other == position)
                .map(|(_, at)| at)
        };
        let known = &mut self.log.kinds;
        let mut kinds = vec![None; rows.len()];
        let heads: Vec<_> = playing(Position::Head).map(|at| (&rows[at], None)).collect();
        playing(Position::Head)
            .zip(known.assign(&heads, cells))
            .for_each(|(at, kind)| kinds[at] = Some(kind));
        // A stray print between routine events is an event of its own.
        let mut followers = Vec::new();
        for (at, row) in rows.iter().enumerate() {
            let head = &mut self.streams[streams[at]].head;
            *head = kinds[at].or(*head);
            if positions[at] == Position::Follower {
                let belongs = |&head: &usize| {
                    let alarm = &known.all[head].alarm;
                    is_indented(row.body())
                        || alarm.severity > Severity::Routine
                        || alarm.sounds_bad
                };
                followers.push((row, head.filter(belongs)));
            }
        }
        playing(Position::Follower)
            .zip(known.assign(&followers, cells))
            .for_each(|(at, kind)| kinds[at] = Some(kind));
        kinds
    }

    fn positions(&self, rows: &[Row], streams: &[usize]) -> Vec<Position> {
        let mut has_begun: Vec<bool> = self.streams.iter().map(|it| it.above.is_some()).collect();
        let mut last_frames: Vec<Option<&str>> = self
            .streams
            .iter()
            .map(|it| it.trace.frames.last().map(|frame| frame.body()))
            .collect();
        let mut positions = Vec::with_capacity(rows.len());
        for (row, &stream) in rows.iter().zip(streams) {
            let may_be_frame = std::mem::replace(&mut has_begun[stream], true) && !row.is_stamped;
            let is_frame = may_be_frame && trace::is_part(row.body(), last_frames[stream]);
            last_frames[stream] = is_frame.then(|| row.body());
            positions.push(match row.opens_event {
                _ if is_frame => Position::Frame,
                true => Position::Head,
                false if row.is_heading() => Position::Head,
                false => Position::Follower,
            });
        }
        positions
    }

    /// Tells each line that continues an event which line opened it, if that is in the block.
    fn link_to_heads(&self, rows: &mut [Row], streams: &[usize], kinds: &[Option<usize>]) {
        let mut openings = vec![None; self.streams.len()];
        let mut heads: Vec<Option<Arc<Line>>> = vec![None; self.streams.len()];
        for (at, (kind, &stream)) in kinds.iter().zip(streams).enumerate() {
            match kind.map(|kind| self.log.kinds.all[kind].parent) {
                Some(None) => (openings[stream], heads[stream]) = (Some(at), None),
                Some(parent) => {
                    if let Some(opening) = openings[stream].filter(|&at| kinds[at] == parent) {
                        let head = heads[stream].get_or_insert_with(|| rows[opening].remember());
                        rows[at].head = Some(Arc::clone(head));
                    }
                }
                None => {}
            }
        }
    }

    fn count(&mut self, row: &Row, kind: Option<usize>, stream: usize, cells: &[Cell]) {
        self.log.bytes += row.text.len() + 1;
        self.oddities.add(row);
        let stream = &mut self.streams[stream];
        let Some(kind) = kind else {
            return stream.trace.push(row);
        };
        stream.close_trace(&mut self.log.kinds);
        stream.above = Some(kind);
        let moment = row.stamp.as_ref().map(|stamp| self.log.timeline.add(row, stamp));
        let kind = &mut self.log.kinds.all[kind];
        kind.add(row, cells, moment, &mut self.spent);
        self.sequels.add(row, cells, kind);
        if row.is_heading() {
            self.heading = Some(row.remember());
            self.log.headings += 1;
        } else if let Some(heading) = &self.heading {
            kind.add_heading(heading);
        }
    }
}

impl Stream {
    fn close_trace(&mut self, kinds: &mut Kinds) {
        if let Some(above) = self.above
            && !self.trace.frames.is_empty()
        {
            std::mem::take(&mut self.trace).file_under(&mut kinds.all[above].traces);
        }
    }
}
