//! A log's digest as units, and how any choice of them is printed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use crate::formats::log::notation::Notation;
use crate::formats::log::template::tidy_header;
use crate::mine::miner::Mined;
use crate::select::{BY_LINES, CEILING, Digest, Draft, Merit, Need, Omission, Reason, Unit};
use crate::text::counted;
use crate::tokens;

/// From this many lines on, the marker also offers the ways to count and to see a time window.
const LONG: usize = 1000;
const BY_EVENTS: &str =
    "--grep RE | --lines A-B | --since T --until T | --sql 'SELECT … FROM rows'";

/// Text, and the fuller texts that replace it when their units are kept.
#[derive(Default)]
pub struct Fragment {
    /// The part is shown only if this unit is kept.
    pub gate: Option<usize>,
    pub text: String,
    pub fuller: Vec<(usize, String)>,
    /// Whether it stands for a value that its kind's rows would give.
    pub is_in_rows: bool,
}

/// One kind of line.
#[derive(Default)]
pub struct Entry {
    pub unit: usize,
    /// `×12`, or the number of a line that is the only one of its kind.
    pub label: String,
    pub lines: usize,
    pub only_line: Option<usize>,
    /// Whether its lines continue another kind's events.
    pub is_part: bool,
    /// Whether the baseline has as much of it.
    pub is_usual: bool,
    pub header_unit: Option<usize>,
    pub header: Vec<Fragment>,
    pub message: Vec<Fragment>,
    /// What changed in it, and the headings that it stood under.
    pub notes: Vec<Fragment>,
    /// A row of values for each line.
    pub roster: Option<Fragment>,
    /// Lists of values that are too long to stand among the message's words.
    pub lists: Vec<Fragment>,
    pub traces: Vec<Frames>,
    pub children: Vec<Entry>,
}

pub struct Frames {
    /// Says how many of the kind's events had this trace, if not all did.
    pub label: Option<String>,
    pub lines: Vec<usize>,
}

/// What a unit adds, and the text which that replaces.
pub struct Cost {
    pub added: String,
    pub replaced: String,
}

pub struct Page {
    lines: usize,
    /// The lines of the input that come before the log.
    pub lines_before: usize,
    notation: Notation,
    pub units: Vec<Unit>,
    pub costs: Vec<Cost>,
    pub overview: Vec<Fragment>,
    /// The log's first words, for a budget that has room for nothing else.
    pub first_words: Fragment,
    /// How to read the entries. Without it, the verbatim lines have no titles either.
    pub legend: Fragment,
    pub entries: Vec<Entry>,
    /// The kinds that only the baseline has.
    pub gone: Vec<Fragment>,
    /// The lines that can be shown as they are, by number.
    pub verbatim: BTreeMap<usize, Fragment>,
    /// Why some of them were picked.
    pub notes: HashMap<usize, String>,
    pub frames: BTreeMap<usize, Fragment>,
    /// The lines of kinds that were too many to remember.
    forgotten: usize,
    /// The `--keep` matches that were too many to remember.
    unheld: usize,
    /// The lines that the user's rules call noise.
    noise_lines: usize,
    noise: Vec<Omission>,
    /// The most that the words of all kinds may take.
    pub most: usize,
}

impl Fragment {
    fn is_shown(&self, kept: &[bool]) -> bool {
        self.gate.is_none_or(|gate| kept[gate])
    }

    fn shown(&self, kept: &[bool]) -> Option<&str> {
        let fullest = self.fuller.iter().rfind(|(unit, _)| kept[*unit]);
        self.is_shown(kept).then(|| fullest.map_or(&*self.text, |(_, text)| text))
    }

    fn is_whole(&self, kept: &[bool]) -> bool {
        self.is_shown(kept) && self.fuller.last().is_none_or(|(unit, _)| kept[*unit])
    }
}

fn phrase(parts: &[Fragment], kept: &[bool]) -> String {
    parts.iter().filter_map(|part| part.shown(kept)).collect()
}

impl Page {
    pub fn new(log: &Mined, notation: Notation, lines_before: usize) -> Self {
        Self {
            lines: log.lines,
            lines_before,
            notation,
            units: Vec::new(),
            costs: Vec::new(),
            overview: Vec::new(),
            first_words: Fragment::default(),
            legend: Fragment::default(),
            entries: Vec::new(),
            gone: Vec::new(),
            verbatim: BTreeMap::new(),
            notes: HashMap::default(),
            frames: BTreeMap::new(),
            forgotten: log.kinds.forgotten,
            unheld: log.sought.unheld,
            noise_lines: log.noise_lines,
            noise: log.noise.clone(),
            most: 0,
        }
    }

    /// The choice without its routine units if it hides a kind of failure, since the room that is
    /// too small for that kind would make it seem that all is well. What was asked for stays.
    fn failures_first<'a>(&self, kept: &'a [bool]) -> Cow<'a, [bool]> {
        let is_shown = |entry: &Entry| kept[entry.unit] || self.replacement(entry, kept).is_some();
        if self.all_entries().filter(|entry| self.is_failure(entry)).all(is_shown) {
            return Cow::Borrowed(kept);
        }
        let mut stays = vec![false; kept.len()];
        for (at, unit) in self.units.iter().enumerate().filter(|(at, _)| kept[*at]) {
            let is_asked = unit.need == Need::Pinned || unit.relevance > 0.0;
            if unit.merit >= Merit::Warning || is_asked || Some(at) == self.legend.gate {
                let family = std::iter::successors(Some(at), |&at| self.units[at].parent);
                family.for_each(|at| stays[at] = true);
            }
        }
        Cow::Owned(stays)
    }

    /// Counts the kinds that are not shown.
    fn print_hidden(&self, kept: &[bool], body: &mut String) {
        let is_hidden =
            |entry: &&Entry| !kept[entry.unit] && self.replacement(entry, kept).is_none();
        let (usual, others): (Vec<_>, Vec<_>) =
            self.all_entries().filter(is_hidden).partition(|entry| entry.is_usual);
        let lines = |entries: &[&Entry]| entries.iter().map(|entry| entry.lines).sum::<usize>();
        if !usual.is_empty() {
            let (lines, kinds) = (counted(lines(&usual), "line"), counted(usual.len(), "kind"));
            let _ = writeln!(body, "… {lines} of {kinds} much as in the baseline");
        }
        let failures = match others.iter().filter(|entry| self.is_failure(entry)).count() {
            0 => String::new(),
            failures => format!(" ({failures} of errors)"),
        };
        let kinds = match self.forgotten {
            0 => counted(others.len(), "other kind"),
            _ => "other kinds".to_owned(),
        };
        let lines = lines(&others) + self.forgotten;
        if lines > 0 {
            let _ = writeln!(body, "… {} of {kinds} not shown{failures}", counted(lines, "line"));
        }
        if self.noise_lines > 0 {
            let _ = writeln!(body, "… {} dropped by your rules", counted(self.noise_lines, "line"));
        }
    }

    fn print_gone(&self, kept: &[bool], body: &mut String) {
        let hidden = self.gone.iter().filter(|kind| !kind.is_shown(kept)).count();
        if hidden < self.gone.len() {
            *body += "gone, with their counts in the baseline:\n";
            *body += &phrase(&self.gone, kept);
        }
        if hidden > 0 {
            let _ = writeln!(body, "… {} of the baseline gone, not shown", counted(hidden, "kind"));
        }
    }

    /// The entry's one line, if that is shown verbatim in place of the entry.
    fn replacement(&self, entry: &Entry, kept: &[bool]) -> Option<usize> {
        entry
            .only_line
            .filter(|number| self.verbatim.get(number).is_some_and(|line| line.is_whole(kept)))
    }

    fn is_failure(&self, entry: &Entry) -> bool {
        self.units[entry.unit].merit == Merit::Failure
    }

    /// The kinds, each after the header that it shares with others. Failures keep their order.
    fn print_kinds(&self, kept: &[bool], body: &mut String) {
        let (mut groups, mut places) = (Vec::<(String, Vec<&Entry>)>::new(), HashMap::default());
        for entry in self.entries.iter().filter(|entry| kept[entry.unit]) {
            let is_replaced = self.replacement(entry, kept).is_some();
            if is_replaced && !self.is_failure(entry) {
                continue;
            }
            let has_header = !is_replaced && entry.header_unit.is_some_and(|unit| kept[unit]);
            let header = tidy_header(
                &phrase(if has_header { &entry.header } else { &[] }, kept),
                self.notation,
            );
            let may_join = |&place: &usize| {
                let is_among_failures =
                    self.is_failure(entry) || self.is_failure(groups[place].1[0]);
                header.contains(char::is_alphanumeric)
                    && (place + 1 == groups.len() || !is_among_failures)
            };
            if let Some(place) = places.get(&header).copied().filter(may_join) {
                groups[place].1.push(entry);
            } else {
                places.insert(header.clone(), groups.len());
                groups.push((header, vec![entry]));
            }
        }
        if !groups.is_empty() {
            body.extend(self.legend.shown(kept));
        }
        for (header, members) in &groups {
            if let [only] = members.as_slice() {
                self.print_entry(only, "", header, kept, body);
            } else {
                let _ = writeln!(body, "{}", header.trim_end());
                members.iter().for_each(|member| self.print_entry(member, " ", "", kept, body));
            }
        }
    }

    fn print_entry(
        &self,
        entry: &Entry,
        indent: &str,
        header: &str,
        kept: &[bool],
        body: &mut String,
    ) {
        if let Some(number) = self.replacement(entry, kept) {
            return self.print_line(number, Some(entry), kept, body);
        }
        let _ = writeln!(
            body,
            "{indent}{} {header}{}",
            entry.label,
            phrase(&entry.message, kept).trim_start()
        );
        self.print_beneath(entry, &format!("{indent}  "), kept, body);
    }

    /// The rows, the stack traces and the other lines that continue an event.
    fn print_beneath(&self, entry: &Entry, indent: &str, kept: &[bool], body: &mut String) {
        let rows = entry
            .roster
            .as_ref()
            .and_then(|rows| rows.shown(kept))
            .map_or_else(|| phrase(&entry.lists, kept), str::to_owned);
        for row in phrase(&entry.notes, kept).lines().chain(rows.lines()) {
            let _ = writeln!(body, "{indent}{row}");
        }
        for (trace, at) in entry.traces.iter().zip(0..) {
            let is_shown = |number: &usize| self.frames[number].is_shown(kept);
            let shows_any = trace.lines.iter().any(is_shown);
            if !shows_any && at > 0 {
                continue;
            }
            if shows_any && let Some(label) = &trace.label {
                let _ = writeln!(body, "{indent}{label}");
            }
            for run in trace.lines.chunk_by(|a, b| !is_shown(a) && !is_shown(b)) {
                let [first, last] = [run[0], run[run.len() - 1]].map(|it| self.lines_before + it);
                let _ = match self.frames[&run[0]].shown(kept) {
                    Some(text) => writeln!(body, "{indent}{text}"),
                    None if first == last => writeln!(body, "{indent}… line {first}"),
                    None => writeln!(body, "{indent}… lines {first}-{last}"),
                };
            }
        }
        for child in entry
            .children
            .iter()
            .filter(|child| kept[child.unit] && self.replacement(child, kept).is_none())
        {
            self.print_entry(child, indent, "", kept, body);
        }
    }

    /// The lines that stand in place of their kinds' entries, and then those that are samples.
    fn print_verbatim(&self, kept: &[bool], body: &mut String) {
        let replaced: HashMap<usize, &Entry> = self
            .all_entries()
            .filter_map(|entry| Some((self.replacement(entry, kept)?, entry)))
            .collect();
        let is_told = |number: &usize| {
            replaced
                .get(number)
                .is_some_and(|entry| kept[entry.unit] && self.is_failure(entry) && !entry.is_part)
        };
        let shown =
            self.verbatim.iter().filter(|(number, line)| line.is_shown(kept) && !is_told(number));
        let (loners, samples): (Vec<usize>, Vec<usize>) =
            shown.map(|(&number, _)| number).partition(|number| replaced.contains_key(number));
        let has_kinds = self.legend.is_shown(kept) && body.lines().nth(1).is_some();
        for (title, numbers) in [
            ("verbatim, each alone of its kind:\n", loners),
            ("verbatim, also counted above:\n", samples),
        ] {
            body.extend((has_kinds && !numbers.is_empty()).then_some(title));
            for number in numbers {
                self.print_line(number, replaced.get(&number).copied(), kept, body);
            }
        }
    }

    /// A verbatim line, and what is beneath the entry that it stands for.
    fn print_line(&self, number: usize, entry: Option<&Entry>, kept: &[bool], body: &mut String) {
        let note = self.notes.get(&number).map_or("", String::as_str);
        let text = self.verbatim[&number].shown(kept).unwrap_or_default();
        let _ = writeln!(body, "{}{note}: {text}", self.lines_before + number);
        if let Some(entry) = entry {
            self.print_beneath(entry, "  ", kept, body);
        }
    }

    /// Each entry, parents before their children.
    fn all_entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().flat_map(|entry| std::iter::once(entry).chain(&entry.children))
    }

    /// The numbers of the lines that are shown whole, in order.
    fn whole_lines(&self, kept: &[bool]) -> Vec<usize> {
        let whole =
            self.verbatim.iter().chain(&self.frames).filter(|(_, line)| line.is_whole(kept));
        let mut numbers: Vec<usize> = whole.map(|(&number, _)| number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

impl Draft for Page {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        let Cost { added, replaced } = &self.costs[unit];
        tokens::measure(added).saturating_sub(tokens::measure(replaced)).max(1)
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let kept = &*self.failures_first(kept);
        let mut body = phrase(&self.overview, kept);
        self.print_kinds(kept, &mut body);
        self.print_hidden(kept, &mut body);
        self.print_gone(kept, &mut body);
        self.print_verbatim(kept, &mut body);
        if kept.iter().filter(|&&kept| kept).count() == 1
            && let Some(words) = self.first_words.shown(kept)
        {
            words.clone_into(&mut body);
        }
        let mut omitted =
            format!("{} of {} lines folded", self.lines - self.whole_lines(kept).len(), self.lines);
        if self.unheld > 0 {
            let _ = write!(omitted, "; {} more --keep matches are too many to show", self.unheld);
        }
        Digest {
            body,
            omitted,
            hint: if self.lines >= LONG && self.legend.is_shown(kept) {
                BY_EVENTS
            } else {
                BY_LINES
            },
        }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let mut start = 0;
        let gaps = self
            .whole_lines(&self.failures_first(kept))
            .into_iter()
            .chain([self.lines + 1])
            .map(|number| std::mem::replace(&mut start, number)..number - 1);
        gaps.filter(|gap| !gap.is_empty()).collect()
    }

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let (mut omissions, mut noise) = (Vec::new(), self.noise.iter().peekable());
        for mut gap in self.dropped(kept) {
            while let Some(next) = noise.next_if(|next| next.lines.start < gap.end) {
                let lines = std::mem::replace(&mut gap.start, next.lines.end)..next.lines.start;
                omissions.extend([Omission { lines, reason: Reason::Counted }, next.clone()]);
            }
            omissions.push(Omission { lines: gap, reason: Reason::Counted });
        }
        omissions.retain(|omission| !omission.lines.is_empty());
        omissions
    }

    /// A log with hundreds of kinds may take what it needs to give each its words.
    fn ceiling(&self) -> usize {
        let is_word = |&at: &usize| {
            self.units[at].need == Need::Essential && self.units[at].merit >= Merit::Outline
        };
        let words = || (0..self.units.len()).filter(is_word);
        // No text has fewer than two bytes for a token on the whole, and counting them takes time.
        if words().map(|at| self.costs[at].added.len()).sum::<usize>() < 2 * CEILING {
            return CEILING;
        }
        let needed = words().map(|at| self.cost(at)).sum::<usize>();
        // A tenth more pays for headers, and for the fitter's caution.
        (needed + needed / 10).min(self.most).max(CEILING)
    }
}
