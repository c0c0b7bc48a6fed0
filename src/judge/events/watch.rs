//! Judges the lines of a stream that does not end: which are news, and which are repeats.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::rates::RateWatch;
use crate::judge::{Kinds, Standing};
use crate::mine::column::Column;
use crate::mine::kind::Kind;
use crate::mine::line::Row;
use crate::mine::miner::{Mined, Miner};
use crate::mine::pace::Rates;
use crate::mine::scan::{Cell, Role};
use crate::mine::shifts::{self, Shift};
use crate::select::{Focus, Merit};
use crate::signals::phases::Phases;
use crate::text::Slice;

/// A value can be odd once its kind has had this many lines.
const SETTLED: usize = 30;
/// A line that is one word away from this many kinds is taken for one more value in that place.
const SIBLINGS: usize = 6;
/// Shifts are sought in a period's lines and in so many bytes of those before it.
const MEMORY_BYTES: usize = 512 << 10;

pub struct Watch {
    miner: Miner,
    period: Period,
    rates: RateWatch,
    /// The latest lines, and their bytes.
    recent: VecDeque<Box<str>>,
    recent_bytes: usize,
    /// For each series that has shifted, the line from which it is as was last told, and its level.
    told: HashMap<String, (usize, f64)>,
}

#[derive(Default)]
struct Period {
    /// By the number of their kind's first line.
    repeats: BTreeMap<usize, Repeats>,
    seen: Kinds,
    /// Whether the last event was shown, as the lines that continue it then are.
    event_shown: bool,
}

/// The lines of one kind that a period did not show.
#[derive(Default)]
pub struct Repeats {
    pub count: usize,
    /// What each place held, if it has digits.
    pub columns: Vec<Column<()>>,
}

impl Watch {
    pub fn new() -> Self {
        Self {
            miner: Miner::new(&Focus::default()),
            period: Period::default(),
            rates: RateWatch::default(),
            recent: VecDeque::new(),
            recent_bytes: 0,
            told: HashMap::default(),
        }
    }

    /// For each of these lines, whether it is news.
    pub fn judge(&mut self, lines: &[&str], focus: &Focus) -> Vec<bool> {
        let (mut news, before) = (vec![false; lines.len()], self.miner.log.lines);
        self.miner.focus.rules.clone_from(&focus.rules);
        self.miner.block(lines.to_vec(), |row, cells, kind, all| {
            kind.inspect(|&kind| self.rates.add(row, &all[kind]));
            news[row.number - before - 1] = match kind {
                Some(kind) => self.period.judge(row, cells, &all[kind], all, focus),
                None => self.period.event_shown || focus.pins(&row.text),
            };
        });
        for (line, is_news) in lines.iter().zip(&mut news) {
            // The miner passes over what a rule calls noise.
            *is_news |= !focus.rules.is_empty() && focus.pins(line);
            self.recent_bytes += line.len() + 1;
            self.recent.push_back((*line).into());
        }
        let joined = self.miner.log.layout.joined(lines);
        for at in 0..lines.len() {
            news[at] |= joined.first_of(at).is_some_and(|first| news[first]);
        }
        news
    }

    /// Ends a period. Gives the kinds that were repeated in it, commonest first, and the count of
    /// the repeats whose kinds are forgotten.
    pub fn repeats(&mut self) -> (Vec<(&Kind, Repeats)>, usize) {
        self.period.seen = Kinds::default();
        let mut all = std::mem::take(&mut self.period.repeats);
        let kinds = self.miner.log.kinds.all.iter();
        let mut repeats: Vec<_> =
            kinds.filter_map(|kind| Some((kind, all.remove(&kind.first.number)?))).collect();
        repeats.sort_by_key(|(kind, it)| (std::cmp::Reverse(it.count), kind.first.number));
        (repeats, all.values().map(|repeats| repeats.count).sum())
    }

    /// How many lines the user's rules have called noise since this was last asked.
    pub fn noise(&mut self) -> usize {
        self.miner.log.noise.clear();
        std::mem::take(&mut self.miner.log.noise_lines)
    }

    /// All the stream so far, and the shifts in its rates that have not been told. That of all its
    /// events has no kind.
    pub fn rates(&mut self) -> (&Mined, Vec<(Option<&Kind>, Rates)>) {
        (&self.miner.log, self.rates.shifts(&self.miner.log))
    }

    /// The latest lines as a log of their own, and how many came before them. A sample of all the
    /// stream would have too few of them to show a shift as it happens.
    pub fn latest(&mut self) -> (Mined, usize) {
        let text: String = self.recent.iter().flat_map(|line| [line, "\n"]).collect();
        let before = self.miner.log.lines - self.recent.len();
        while self.recent_bytes > MEMORY_BYTES
            && let Some(line) = self.recent.pop_front()
        {
            self.recent_bytes -= line.len() + 1;
        }
        (Miner::like(&self.miner.log, &self.miner.focus).finish(&text), before)
    }

    /// The shifts in [`Self::latest`] that have not been told.
    pub fn shifts<'a>(&mut self, latest: &'a Mined, before: usize) -> Vec<Shift<'a>> {
        let mut shifts = shifts::of(&latest.kinds.all);
        shifts.retain(|shift| {
            let first = latest.kinds.all[shift.kind].first.number;
            let series = format!("{first} {}", shift.slot.cell.span().start);
            // A share is told by one value now and by another later, so only its time counts.
            let is_share = shift.value.is_some();
            self.is_untold(series, &shift.phases, is_share, |at| before + shift.lines[at].line)
        });
        shifts
    }

    /// Whether a phase began after the last that was told, at another level. `line` gives the
    /// number in the stream of a place in the phases' spans.
    fn is_untold(
        &mut self,
        series: String,
        phases: &Phases,
        at_any_level: bool,
        line: impl Fn(usize) -> usize,
    ) -> bool {
        let is_untold = self.told.get(&series).is_none_or(|&(since, level)| {
            // More lines may move a cut that was told by a few.
            let mut later =
                phases.all[1..].iter().filter(|it| line(it.span.start) > since + SETTLED);
            later.any(|phase| at_any_level || phases.measure.differs(level, phase.level))
        });
        if let (true, Some(last)) = (is_untold, phases.all.last()) {
            self.told.insert(series, (line(last.span.start), last.level));
        }
        is_untold
    }
}

impl Period {
    /// `kind` has not counted the row yet.
    fn judge(
        &mut self,
        row: &Row,
        cells: &[Cell],
        kind: &Kind,
        all: &[Kind],
        focus: &Focus,
    ) -> bool {
        let is_odd = match kind.count {
            0 => all.iter().filter(|other| other.is_one_word_from(kind)).count() < SIBLINGS,
            1..SETTLED => false,
            _ => has_odd_value(row, cells, kind),
        };
        let earlier = self.seen.add(kind.first.number as u64);
        let standing = Standing { severity: kind.alarm.severity, is_odd, earlier };
        let continues = kind.parent.is_some() && self.event_shown;
        let is_news =
            is_odd || standing.merit() >= Merit::Cause || continues || focus.pins(&row.text);
        if kind.parent.is_none() {
            self.event_shown = is_news;
        }
        if !is_news {
            let repeats = self.repeats.entry(kind.first.number).or_default();
            repeats.count += 1;
            repeats.columns.resize_with(cells.len(), Column::default);
            for (column, cell) in repeats.columns.iter_mut().zip(cells) {
                if cell.has_digit && cell.role != Role::Time {
                    column.add(row.text.span(cell.span()), || None);
                }
            }
        }
        is_news
    }
}

fn has_odd_value(row: &Row, cells: &[Cell], kind: &Kind) -> bool {
    kind.slots.iter().zip(cells).filter(|(_, cell)| cell.role != Role::Time).any(|(slot, cell)| {
        let value = row.text.span(cell.span());
        slot.column
            .as_ref()
            .map_or_else(|| value != slot.first_value(kind), |column| column.is_surprised_by(value))
    })
}
