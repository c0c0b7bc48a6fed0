//! The draft of search results: every file or directory with its count, then what is in them.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::{path, paths};
use crate::formats::lines;
use crate::select::{BY_LINES, Digest, Draft, Focus, Need, Unit};
use crate::signals::shape;
use crate::{text, tokens};

/// A longer line is minified code or data, and is cut unless the user is looking for it.
const LONGEST_LINE: usize = 300;
/// About what a group's count adds to its title.
const COUNT_COST: usize = 7;
/// So many other lines, such as warnings, go before the counts.
const FIRST_ASIDES: usize = 3;
/// So many files show a hit before the rest are counted: counts alone do not say what was found.
const EXAMPLES: usize = 3;
const EXAMPLE_COST: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Hits,
    Paths,
    Listing,
}

pub struct Groups<'a> {
    lines: &'a [Cow<'a, str>],
    layout: Layout,
    parts: Vec<Part<'a>>,
    units: Vec<Unit>,
    /// Each group's index among the parts, by its title.
    titles: HashMap<&'a str, usize>,
    asides: usize,
    /// Lines that are never shown.
    left_out: Vec<usize>,
    /// The directory that every title starts with, if it is said once.
    root: &'a str,
}

enum Part<'a> {
    Group {
        title: &'a str,
        members: Vec<usize>,
    },
    /// Lines whose first `skip` bytes the title says.
    Member {
        lines: Range<usize>,
        skip: usize,
    },
    Aside(usize),
}

impl<'a> Groups<'a> {
    pub fn new(lines: &'a [Cow<'a, str>], layout: Layout) -> Self {
        Self {
            lines,
            layout,
            parts: Vec::new(),
            units: Vec::new(),
            titles: HashMap::default(),
            asides: 0,
            left_out: Vec::new(),
            root: "",
        }
    }

    pub fn push(&mut self, title: &'a str, lines: Range<usize>, skip: usize) {
        let group = *self.titles.entry(title).or_insert_with(|| {
            self.parts.push(Part::Group { title, members: Vec::new() });
            self.units.push(Unit::scored(Need::Wanted, 0.0));
            self.parts.len() - 1
        });
        if let Part::Group { members, .. } = &mut self.parts[group] {
            members.push(self.units.len());
        }
        self.parts.push(Part::Member { lines, skip });
        self.units.push(Unit::default().under(Some(group)));
    }

    /// Offers a line that belongs to no group.
    pub fn push_aside(&mut self, line: usize) {
        if !self.lines[line].trim().is_empty() {
            self.asides += 1;
            let need = if self.asides <= FIRST_ASIDES { Need::Wanted } else { Need::Spare };
            self.parts.push(Part::Aside(line));
            self.units.push(Unit::scored(need, if need == Need::Wanted { 10.0 } else { 1.0 }));
        }
    }

    /// Counts as omitted a line that would mean nothing out of its place.
    pub fn leave_out(&mut self, line: usize) {
        self.left_out.push(line);
    }

    /// Scores what was offered: large and shallow groups first, then members from every group in
    /// turn, those of a shape not yet seen in it first.
    pub fn focused(mut self, focus: &Focus) -> Self {
        for (at, part) in self.parts.iter().enumerate() {
            let Part::Group { title, members } = part else { continue };
            let depth = if self.layout == Layout::Hits {
                0
            } else {
                title.matches(path::SEPARATORS).count()
            };
            self.units[at].score = (members.len() as f32).ln_1p() / (1 + depth) as f32;
            let mut seen: HashMap<u64, usize> = HashMap::default();
            for (turn, &member) in members.iter().enumerate() {
                let shape = self.own_lines(member).fold(0, |hash, line| hash ^ shape::of(line));
                let repeats = seen.entry(shape).or_default();
                *repeats += 1;
                self.units[member].score = 1.0 / ((turn + 1) * *repeats) as f32;
            }
        }
        let mut units = self.units.clone();
        let firsts = self.parts.iter().filter_map(|part| match part {
            Part::Group { members, .. } if self.layout == Layout::Hits => members.first(),
            _ => None,
        });
        for &first in firsts.filter(|&&first| self.cost(first) <= EXAMPLE_COST).take(EXAMPLES) {
            (units[first].need, units[first].score) = (Need::Wanted, 9.0);
        }
        focus.mark(&mut units, |at| {
            let mut text = self.lines[self.span(at)].join("\n");
            // A query may name the path, which lines under a heading do not hold.
            if let (Part::Member { skip: 0, .. }, Some(group)) =
                (&self.parts[at], self.units[at].parent)
                && let Part::Group { title, .. } = self.parts[group]
            {
                text.extend(["\n", title]);
            }
            text
        });
        let root = path::root(self.parts.iter().filter_map(|part| match part {
            Part::Group { title, .. } => Some(path::split(title).0),
            _ => None,
        }));
        Self { units, root, ..self }
    }

    fn span(&self, part: usize) -> Range<usize> {
        match &self.parts[part] {
            Part::Group { .. } => 0..0,
            Part::Member { lines, .. } => lines.clone(),
            Part::Aside(line) => *line..line + 1,
        }
    }

    /// A part's lines without what its group's title says.
    fn own_lines(&self, part: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let skip = if let Part::Member { skip, .. } = self.parts[part] { skip } else { 0 };
        self.lines[self.span(part)].iter().map(move |line| &line[skip..])
    }

    fn clipped(&self, part: usize, line: &'a str) -> Cow<'a, str> {
        let unit = &self.units[part];
        let is_sought = unit.need == Need::Pinned || unit.relevance > 0.0;
        text::clip(line, if is_sought { usize::MAX } else { LONGEST_LINE })
    }

    fn is_cut(&self, part: usize) -> bool {
        self.own_lines(part).any(|line| matches!(self.clipped(part, line), Cow::Owned(_)))
    }

    fn write(&self, part: usize, body: &mut String) {
        let is_member = matches!(self.parts[part], Part::Member { .. });
        for line in self.own_lines(part).map(|line| self.clipped(part, line)) {
            match self.layout {
                Layout::Paths if is_member => body.extend([" ", &paths::word(&line)]),
                Layout::Listing if is_member => body.extend([&lines::unpadded(&line), "\n"]),
                _ => body.extend([&line, "\n"]),
            }
        }
    }

    /// What members and groups are called.
    fn nouns(&self) -> (&'static str, &'static str) {
        match self.layout {
            Layout::Hits => ("hit", "files"),
            Layout::Paths => ("path", "directories"),
            Layout::Listing => ("name", "directories"),
        }
    }

    fn write_group(&self, title: &str, members: &[usize], kept: &[bool], body: &mut String) {
        let title = &title[self.root.len()..];
        let shown = members.iter().filter(|&&member| kept[member]).count();
        // A directory's paths would include those further down.
        let noun = if self.layout == Layout::Hits { "hit" } else { "name" };
        let all = text::counted(members.len(), noun);
        *body += if title.is_empty() && self.layout == Layout::Paths { "./" } else { title };
        let space = if title.is_empty() && self.layout != Layout::Paths { "" } else { " " };
        let _ = match shown {
            0 => write!(body, "{space}({all})"),
            _ if shown < members.len() => write!(body, "{space}({shown} of {all}):"),
            _ => write!(body, ":"),
        };
        let is_inline = self.layout == Layout::Paths;
        body.extend((!is_inline).then_some('\n'));
        members.iter().filter(|&&member| kept[member]).for_each(|&member| self.write(member, body));
        body.extend(is_inline.then_some('\n'));
    }
}

impl Draft for Groups<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        if let Part::Group { title, .. } = self.parts[unit] {
            return tokens::measure(&title[self.root.len()..]) + COUNT_COST;
        }
        let mut text = String::new();
        self.write(unit, &mut text);
        tokens::measure(&text)
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let mut body = String::new();
        let (mut members, mut hidden, mut cut) = (0, 0, 0);
        let (mut unnamed, mut hidden_asides) = (0, self.left_out.len());
        for (at, part) in self.parts.iter().enumerate() {
            match part {
                Part::Group { title, members } if kept[at] => {
                    self.write_group(title, members, kept, &mut body)
                }
                Part::Group { .. } => unnamed += 1,
                Part::Member { .. } => {
                    members += 1;
                    hidden += usize::from(!kept[at]);
                }
                Part::Aside(_) if kept[at] => self.write(at, &mut body),
                Part::Aside(_) => hidden_asides += 1,
            }
            cut += usize::from(kept[at] && self.is_cut(at));
        }
        let (member, groups) = self.nouns();
        let mut omitted = format!("{hidden} of {} omitted", text::counted(members, member));
        if unnamed > 0 {
            let _ = write!(omitted, ", {unnamed} of {} {groups} not named", self.titles.len());
        }
        if cut > 0 {
            let _ = write!(omitted, ", {cut} cut short");
        }
        if hidden_asides > 0 {
            let _ = write!(omitted, ", {} omitted", text::counted(hidden_asides, "other line"));
        }
        omitted += &path::root_legend(self.root);
        Digest { body, omitted, hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let lost = (0..kept.len()).filter(|&at| !kept[at] || self.is_cut(at));
        crate::text::merged(
            lost.map(|at| self.span(at)).chain(self.left_out.iter().map(|&at| at..at + 1)),
        )
    }
}
