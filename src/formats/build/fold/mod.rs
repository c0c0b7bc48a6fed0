//! Prints the chosen lines in order, with a line for each gap between them.

mod gap;

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::family::{self, Member};
use super::kind::Kind;
use super::line::{self, Line};
use super::{diagnostic, rank};
use crate::select::{BY_LINES, Digest, Draft, Focus, Need, Unit};
use crate::text::{self, LineIndex};
use crate::tokens;

/// Lines are clipped to this many bytes, and failures, summaries and matches to more.
const WIDTH: usize = 300;
const FULL_WIDTH: usize = 1200;
/// A gap with no more text than this is as cheap to show as to mark.
const SMALL_GAP: usize = 60;
/// About what a gap line costs, in tokens.
const GAP_COST: usize = 14;

/// A later appearance of a diagnostic, which is shown as a place under the first.
struct Echo {
    /// The unit that stands for the place.
    unit: usize,
    file: String,
    /// Its line and column, and the name that it has in place of the first's.
    position: String,
}

pub struct Fold<'a> {
    lines: Vec<Line<'a>>,
    total: usize,
    units: Vec<Unit>,
    families: Vec<Member>,
    origins: Vec<Option<usize>>,
    /// For each line of an echo, the unit that stands for it.
    echoed: Vec<Option<usize>>,
    /// The echoes of the diagnostic that ends on each line.
    echoes: HashMap<usize, Vec<Echo>>,
}

impl<'a> Fold<'a> {
    pub fn new(text: &'a str, focus: &Focus) -> Self {
        let lines = line::read(text);
        let families = family::of(lines.iter().map(Line::body));
        let files = diagnostic::files(&lines);
        let rank::Ranking { mut units, origins } = rank::of(&lines, &families, &files);
        focus.mark(&mut units, |at| &lines[at].text);
        let best = units.iter().map(|unit| unit.relevance).fold(f32::MIN_POSITIVE, f32::max);
        let is_asked = |unit: &Unit| unit.need > Need::Wanted || unit.relevance > 0.8 * best;
        let (mut echoed, mut echoes) = (vec![None; lines.len()], HashMap::default());
        for group in diagnostic::groups(&lines, &files) {
            let first = group[0].lines.clone();
            // The more places a message has, the more of the run it explains.
            let score = group.iter().map(|it| units[it.lines.start].score).fold(0.0, f32::max);
            let need = if score >= 1.0 { Need::Wanted } else { Need::Spare };
            for at in first.clone() {
                units[at].score = score * (1.0 + (group.len() as f32).ln() / 10.0);
                units[at].need = units[at].need.max(need);
                units[at].parent = if at > first.start { Some(at - 1) } else { units[at].parent };
            }
            let (mut places, mut list) = (HashMap::default(), Vec::new());
            places.insert((group[0].place, group[0].name), first.end - 1);
            for (nth, echo) in group.iter().enumerate().skip(1) {
                if units[echo.lines.clone()].iter().any(is_asked) {
                    continue;
                }
                let unit = *places.entry((echo.place, echo.name)).or_insert(echo.lines.start);
                echoed[echo.lines.clone()].fill(Some(unit));
                units[echo.lines.clone()].fill(Unit::default().under(Some(first.end - 1)));
                let score = score * (0.5 + 0.5 / (1.0 + nth as f32 / 20.0));
                units[echo.lines.start] = Unit::scored(need, score).under(Some(first.end - 1));
                list.push(Echo {
                    unit,
                    file: echo.place.file.into(),
                    position: [echo.place.position]
                        .into_iter()
                        .chain(echo.name)
                        .collect::<Vec<_>>()
                        .join(" "),
                });
            }
            echoes.insert(first.end - 1, list);
        }
        Self {
            lines,
            total: LineIndex::new(text).count(),
            units,
            families,
            origins,
            echoed,
            echoes,
        }
    }

    fn shown(&self, at: usize) -> std::borrow::Cow<'_, str> {
        let (line, unit) = (&self.lines[at], &self.units[at]);
        let is_key = matches!(line.kind, Kind::Failure | Kind::FailedTally | Kind::Tally)
            && self.families[at].nth < 10;
        let width = match unit.need {
            Need::Pinned => usize::MAX,
            _ if is_key || unit.relevance > 0.0 => FULL_WIDTH,
            _ => WIDTH,
        };
        text::clip(&line.text, width)
    }

    /// The runs of lines that are not printed, as indices, each with the line after it.
    fn gaps(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let is_shown = |&at: &usize| kept[at] && self.echoed[at].is_none();
        let mut start = 0;
        let ends = (0..self.lines.len()).filter(is_shown).chain([self.lines.len()]);
        let is_small = |gap: &Range<usize>| {
            gap.len() <= 3
                && gap.clone().all(|at| self.echoed[at].is_none())
                && self.lines[gap.clone()].iter().map(|line| line.text.trim().len()).sum::<usize>()
                    <= SMALL_GAP
        };
        ends.map(|end| std::mem::replace(&mut start, end + 1)..end)
            .filter(|gap| !is_small(gap))
            .collect()
    }

    /// The input's lines in a gap, with the blank ones around it.
    fn numbers(&self, gap: &Range<usize>) -> Range<usize> {
        let start = gap.start.checked_sub(1).map_or(0, |before| self.lines[before].number + 1);
        start..self.lines.get(gap.end).map_or(self.total, |after| after.number)
    }

    fn print_lines(&self, run: Range<usize>, kept: &[bool], body: &mut String) {
        for at in run.clone() {
            if at > run.start && self.lines[at].number > self.lines[at - 1].number + 1 {
                body.push('\n');
            }
            *body += &self.shown(at);
            body.push('\n');
            if let Some(echoes) = self.echoes.get(&at).filter(|echoes| !echoes.is_empty()) {
                self.print_echoes(at, echoes, kept, body);
            }
        }
    }

    fn print_echoes(&self, first: usize, echoes: &[Echo], kept: &[bool], body: &mut String) {
        let _ = write!(body, "[same message {}", text::counted(echoes.len(), "more time"));
        let mut listed = foldhash::HashSet::from_iter([first]);
        let mut file = None;
        for echo in echoes.iter().filter(|echo| kept[echo.unit] && listed.insert(echo.unit)) {
            *body += match file.replace(&echo.file) {
                None => ", at ",
                Some(same) if *same == echo.file => {
                    let _ = write!(body, " {}", echo.position);
                    continue;
                }
                Some(_) => ", ",
            };
            let colon =
                if echo.position.starts_with(|c: char| c.is_ascii_digit()) { ":" } else { "" };
            let _ = write!(body, "{}{colon}{}", echo.file, echo.position);
        }
        let unlisted = echoes.iter().filter(|echo| !kept[echo.unit]).count();
        let _ = match (listed.len() - 1, unlisted) {
            (0, 1..) => writeln!(body, "; places not shown]"),
            (_, 1..) => writeln!(body, "; places of {unlisted} not shown]"),
            (places, 0) if places < echoes.len() => writeln!(body, "; places repeat]"),
            (_, 0) => writeln!(body, "]"),
        };
    }
}

impl Draft for Fold<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let line = || tokens::measure(&self.shown(unit));
        match self.echoed[unit] {
            None => {
                // A line that outranks its neighbours is shown before them, and so splits a gap.
                let score = |at: usize| self.units.get(at).map_or(0.0, |unit| unit.score);
                let splits =
                    score(unit) > score(unit.wrapping_sub(1)) && score(unit) >= score(unit + 1);
                let has_echoes = self.echoes.contains_key(&unit);
                line()
                    + 1
                    + GAP_COST
                        * (usize::from(splits || self.units[unit].relevance > 0.0)
                            + usize::from(has_echoes))
            }
            Some(own) if own == unit => {
                let echoes = self.units[unit].parent.and_then(|first| self.echoes.get(&first));
                let echo = echoes
                    .and_then(|echoes| echoes.iter().take(200).find(|echo| echo.unit == unit));
                echo.map_or(12, |echo| {
                    tokens::measure(&echo.position)
                        + if echo.position.is_empty() { tokens::measure(&echo.file) } else { 3 }
                })
            }
            Some(_) => 0,
        }
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let (mut body, mut start, mut hidden) = (String::new(), 0, 0);
        let mut teller = gap::Teller::new(self, kept);
        for gap in self.gaps(kept) {
            self.print_lines(start..gap.start, kept, &mut body);
            teller.print(&gap, &mut body);
            hidden += self.numbers(&gap).len();
            start = gap.end;
        }
        self.print_lines(start..self.lines.len(), kept, &mut body);
        Digest { body, omitted: format!("{hidden} of {} lines folded", self.total), hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        self.gaps(kept).iter().map(|gap| self.numbers(gap)).collect()
    }
}
