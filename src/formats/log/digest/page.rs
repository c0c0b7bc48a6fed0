//! A log's digest as units, and how any choice of them is printed.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use crate::formats::log::template::tidy_header;
use crate::select::{BY_LINES, Digest, Draft, Unit};
use crate::text::counted;
use crate::tokens;

/// Text, and the fuller texts that replace it when their units are kept.
#[derive(Default)]
pub struct Part {
    /// The part is shown only if this unit is kept.
    pub gate: Option<usize>,
    pub text: String,
    pub fuller: Vec<(usize, String)>,
    /// Whether it stands for a value that its kind's rows would give.
    pub is_told: bool,
}

/// One kind of line.
#[derive(Default)]
pub struct Entry {
    pub unit: usize,
    /// `×12`, or the number of a line that is the only one of its kind.
    pub label: String,
    pub lines: usize,
    pub only_line: Option<usize>,
    pub header_unit: Option<usize>,
    pub header: Vec<Part>,
    pub message: Vec<Part>,
    /// A row of values for each line.
    pub roster: Part,
    pub traces: Vec<Frames>,
    pub children: Vec<Entry>,
}

pub struct Frames {
    /// Says how many of the kind's events had this trace, if not all did.
    pub label: Option<String>,
    pub lines: Vec<usize>,
}

#[derive(Default)]
pub struct Page {
    pub lines: usize,
    pub units: Vec<Unit>,
    /// What each unit adds, and the text which that replaces.
    pub costs: Vec<(String, String)>,
    pub overview: Vec<Part>,
    /// The log's first words, for a budget that has room for nothing else.
    pub crumb: Part,
    /// How to read the entries. Without it, the verbatim lines have no titles either.
    pub legend: Part,
    pub entries: Vec<Entry>,
    /// The lines that can be shown as they are, by number.
    pub verbatim: BTreeMap<usize, Part>,
    /// Why some of them were picked.
    pub notes: HashMap<usize, String>,
    pub frames: BTreeMap<usize, Part>,
    /// The lines of kinds that were too many to remember.
    pub forgotten: usize,
    /// The `--keep` matches that were too many to remember.
    pub unheld: usize,
}

impl Part {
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

fn phrase(parts: &[Part], kept: &[bool]) -> String {
    parts.iter().filter_map(|part| part.shown(kept)).collect()
}

impl Page {
    /// The entry's one line, if that is shown verbatim in place of the entry.
    fn replacement(&self, entry: &Entry, kept: &[bool]) -> Option<usize> {
        entry
            .only_line
            .filter(|number| self.verbatim.get(number).is_some_and(|line| line.is_whole(kept)))
    }

    /// The kinds, each after the header that it shares with others.
    fn print_kinds(&self, kept: &[bool], body: &mut String) {
        let (mut groups, mut places) = (Vec::<(String, Vec<&Entry>)>::new(), HashMap::default());
        for entry in self
            .entries
            .iter()
            .filter(|entry| kept[entry.unit] && self.replacement(entry, kept).is_none())
        {
            let has_header = entry.header_unit.is_some_and(|unit| kept[unit]);
            let header = tidy_header(&phrase(if has_header { &entry.header } else { &[] }, kept));
            let place = *places.entry(header.clone()).or_insert(groups.len());
            match groups.get_mut(place).filter(|_| header.contains(char::is_alphanumeric)) {
                Some((_, members)) => members.push(entry),
                None => groups.push((header, vec![entry])),
            }
        }
        body.extend(self.legend.shown(kept).filter(|_| !groups.is_empty()));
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
        for row in entry.roster.shown(kept).unwrap_or_default().lines() {
            let _ = writeln!(body, "{indent}{row}");
        }
        for (trace, at) in entry.traces.iter().zip(0..) {
            let shown =
                |number: &usize| self.frames[number].shown(kept).map(|text| (*number, text));
            let shown: Vec<_> = trace.lines.iter().filter_map(shown).collect();
            let (Some(&first), Some(&last)) = (trace.lines.first(), trace.lines.last()) else {
                continue;
            };
            if shown.is_empty() && at > 0 {
                continue;
            }
            if let Some(label) = trace.label.as_ref().filter(|_| !shown.is_empty()) {
                let _ = writeln!(body, "{indent}{label}");
            }
            let mut next = first;
            for (number, text) in shown.into_iter().chain([(last + 1, "")]) {
                let _ = match number - next {
                    0 => Ok(()),
                    1 => writeln!(body, "{indent}… line {next}"),
                    _ => writeln!(body, "{indent}… lines {next}-{}", number - 1),
                };
                if number <= last {
                    let _ = writeln!(body, "{indent}{text}");
                }
                next = number + 1;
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
        let shown =
            self.verbatim.iter().filter_map(|(&number, line)| Some((number, line.shown(kept)?)));
        let (loners, samples): (Vec<_>, Vec<_>) =
            shown.partition(|(number, _)| replaced.contains_key(number));
        let has_kinds = self.legend.is_shown(kept) && body.lines().nth(1).is_some();
        for (title, lines) in [
            ("verbatim, each alone of its kind:\n", loners),
            ("verbatim, also counted above:\n", samples),
        ] {
            body.extend((has_kinds && !lines.is_empty()).then_some(title));
            for (number, text) in lines {
                let _ = writeln!(
                    body,
                    "{number}{}: {text}",
                    self.notes.get(&number).map_or("", String::as_str)
                );
                if let Some(entry) = replaced.get(&number) {
                    self.print_beneath(entry, "  ", kept, body);
                }
            }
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
        let (added, replaced) = &self.costs[unit];
        tokens::measure(added).saturating_sub(tokens::measure(replaced)).max(1)
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let mut body = phrase(&self.overview, kept);
        self.print_kinds(kept, &mut body);
        let hidden = self
            .all_entries()
            .filter(|entry| !kept[entry.unit] && self.replacement(entry, kept).is_none());
        let (kinds, lines) =
            hidden.fold((0, 0), |(kinds, lines), entry| (kinds + 1, lines + entry.lines));
        let _ = match (kinds, self.forgotten) {
            (0, 0) => Ok(()),
            (_, 0) => writeln!(
                body,
                "… {} of {} not shown",
                counted(lines, "line"),
                counted(kinds, "other kind")
            ),
            _ => writeln!(
                body,
                "… {} of other kinds not shown",
                counted(lines + self.forgotten, "line")
            ),
        };
        self.print_verbatim(kept, &mut body);
        if kept.iter().filter(|&&kept| kept).count() == 1
            && let Some(crumb) = self.crumb.shown(kept)
        {
            crumb.clone_into(&mut body);
        }
        let mut omitted =
            format!("{} of {} lines folded", self.lines - self.whole_lines(kept).len(), self.lines);
        if self.unheld > 0 {
            let _ = write!(omitted, "; {} more --keep matches are too many to show", self.unheld);
        }
        Digest { body, omitted, hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let mut start = 0;
        let gaps = self
            .whole_lines(kept)
            .into_iter()
            .chain([self.lines + 1])
            .map(|number| std::mem::replace(&mut start, number)..number - 1);
        gaps.filter(|gap| !gap.is_empty()).collect()
    }
}
