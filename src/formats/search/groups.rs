//! The draft of search results: every file or directory with its count, then what is in them.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::{listing, long_line, path, paths};
use crate::judge::Kinds;
use crate::select::{BY_LINES, Digest, Draft, Focus, Merit, Need, Unit};
use crate::signals::shape;
use crate::text::{self, Slice};
use crate::tokens;

/// In a longer input, neighbours are offered together, so that memory stays in proportion.
const MOST_UNITS: usize = 30_000;
/// The title of the one group that takes in all after that many.
const OTHERS: &str = "[others]";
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
    Names,
    Listing,
}

impl Layout {
    /// Whether a group's members share its title's line.
    fn is_inline(self) -> bool {
        matches!(self, Self::Paths | Self::Names)
    }
}

pub struct Groups<'a> {
    lines: &'a [Cow<'a, str>],
    layout: Layout,
    parts: Vec<GroupPart<'a>>,
    units: Vec<Unit>,
    /// Each group's index among the parts, by its title.
    titles: HashMap<&'a str, usize>,
    asides: usize,
    /// What is shown of each line that is too long, by its number.
    shortened: HashMap<usize, String>,
    /// Lines that are never shown.
    left_out: Vec<usize>,
    /// The directory that every title starts with, if it is said once.
    root: &'a str,
}

enum GroupPart<'a> {
    Group {
        title: &'a str,
        members: Vec<usize>,
    },
    /// Lines whose first `skip` bytes the title says.
    Member {
        group: usize,
        lines: Range<usize>,
        skip: usize,
        /// The hits or names among them.
        count: usize,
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
            shortened: HashMap::default(),
            left_out: Vec::new(),
            root: "",
        }
    }

    /// Offers one hit with its context, or one name.
    pub fn push(&mut self, title: &'a str, lines: Range<usize>, skip: usize) {
        let has_room = self.titles.len() < MOST_UNITS || self.titles.contains_key(title);
        let (title, skip) = if has_room { (title, skip) } else { (OTHERS, 0) };
        let group = *self.titles.entry(title).or_insert_with(|| {
            self.parts.push(GroupPart::Group { title, members: Vec::new() });
            self.units.push(Unit::new(Need::Wanted, Merit::Outline));
            self.parts.len() - 1
        });
        if let Some(GroupPart::Member { group: own, lines: last, count, .. }) =
            self.parts.last_mut()
            && *own == group
            && last.end == lines.start
            && last.len() * MOST_UNITS < self.lines.len()
        {
            (last.end, *count) = (lines.end, *count + 1);
            return;
        }
        if let GroupPart::Group { members, .. } = &mut self.parts[group] {
            members.push(self.units.len());
        }
        self.parts.push(GroupPart::Member { group, lines, skip, count: 1 });
        self.units.push(Unit::new(Need::Spare, Merit::Routine).under(Some(group)));
    }

    /// Offers a line that belongs to no group.
    pub fn push_aside(&mut self, line: usize) {
        if !self.lines[line].trim().is_empty() {
            self.asides += 1;
            self.parts.push(GroupPart::Aside(line));
            self.units.push(match self.asides <= FIRST_ASIDES {
                true => Unit::new(Need::Wanted, Merit::Warning),
                false => Unit::new(Need::Spare, Merit::Context),
            });
        }
    }

    /// Counts as omitted a line that would mean nothing out of its place.
    pub fn leave_out(&mut self, line: usize) {
        self.left_out.push(line);
    }

    /// Ranks what was offered: large and shallow groups first, then members from every group in
    /// turn, those of a shape not yet seen in it first.
    pub fn focused(mut self, focus: &Focus) -> Self {
        for (at, part) in self.parts.iter().enumerate() {
            let GroupPart::Group { title, members } = part else { continue };
            let depth = if self.layout == Layout::Hits {
                0
            } else {
                title.matches(path::SEPARATORS).count()
            };
            self.units[at].score = (self.count(members) as f32).ln_1p() / (1 + depth) as f32;
            let mut kinds = Kinds::default();
            for (turn, &member) in members.iter().enumerate() {
                let shape = self.own_lines(member).fold(0, |hash, line| hash ^ shape::of(line));
                self.units[member].score = 1.0 / ((turn + 1) * (kinds.add(shape) + 1)) as f32;
            }
        }
        let mut units = std::mem::take(&mut self.units);
        focus.mark(&mut units, |at| {
            let mut text = self.lines[self.span(at)].join("\n");
            // A query may name the path, which lines under a heading do not hold.
            if let GroupPart::Member { skip: 0, group, .. } = self.parts[at]
                && let GroupPart::Group { title, .. } = self.parts[group]
            {
                text.extend(["\n", title]);
            }
            text
        });
        self.shortened = self.shorten_long_lines(&units, focus);
        let firsts = self.parts.iter().filter_map(|part| match part {
            GroupPart::Group { members, .. } if self.layout == Layout::Hits => members.first(),
            _ => None,
        });
        for &first in firsts.filter(|&&first| self.cost(first) <= EXAMPLE_COST).take(EXAMPLES) {
            let unit = &mut units[first];
            (unit.need, unit.merit, unit.score) =
                (unit.need.max(Need::Wanted), Merit::Outline, f32::MAX);
        }
        let root = path::root(self.parts.iter().filter_map(|part| match part {
            GroupPart::Group { title, .. } if *title != OTHERS => Some(path::directory(title)),
            _ => None,
        }));
        Self { units, root, ..self }
    }

    fn span(&self, part: usize) -> Range<usize> {
        match &self.parts[part] {
            GroupPart::Group { .. } => 0..0,
            GroupPart::Member { lines, .. } => lines.clone(),
            GroupPart::Aside(line) => *line..line + 1,
        }
    }

    /// A part's lines without what its group's title says.
    fn own_lines(&self, part: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let skip = if let GroupPart::Member { skip, .. } = self.parts[part] { skip } else { 0 };
        self.lines[self.span(part)].iter().map(move |line| line.span(skip..))
    }

    /// Long lines are minified code or data. Only `--keep` has them shown whole.
    fn shorten_long_lines(&self, units: &[Unit], focus: &Focus) -> HashMap<usize, String> {
        let long = (0..units.len())
            .filter(|&part| units[part].need != Need::Pinned)
            .flat_map(|part| self.span(part).zip(self.own_lines(part)))
            .filter(|(_, line)| line.len() > long_line::LONGEST);
        let guess = LazyCell::new(|| {
            let is_hit = |&part: &usize| matches!(self.parts[part], GroupPart::Member { .. });
            let hits = (0..units.len()).filter(|part| is_hit(part) && self.span(*part).len() == 1);
            long_line::likely_pattern(hits.filter_map(|part| self.own_lines(part).next()))
        });
        let shorten = |(at, line): (usize, &str)| {
            let short =
                long_line::around_matches(line, focus.query.as_ref().or_else(|| guess.as_ref()));
            (short != line).then_some((at, short))
        };
        long.filter_map(shorten).collect()
    }

    fn is_cut(&self, part: usize) -> bool {
        self.span(part).any(|line| self.shortened.contains_key(&line))
    }

    /// The hits or names in these members.
    fn count<'m>(&self, members: impl IntoIterator<Item = &'m usize>) -> usize {
        let count = |&at: &usize| match self.parts[at] {
            GroupPart::Member { count, .. } => count,
            _ => 0,
        };
        members.into_iter().map(count).sum()
    }

    fn write(&self, part: usize, body: &mut String) {
        let is_member = matches!(self.parts[part], GroupPart::Member { .. });
        for (at, line) in self.span(part).zip(self.own_lines(part)) {
            let line = self.shortened.get(&at).map_or(line, String::as_str);
            match self.layout {
                Layout::Paths | Layout::Names if is_member => {
                    body.extend([" ", &paths::word(line)])
                }
                Layout::Listing if is_member => body.extend([&listing::unpadded(line), "\n"]),
                _ => body.extend([line, "\n"]),
            }
        }
    }

    fn write_group(&self, title: &str, members: &[usize], kept: &[bool], body: &mut String) {
        let title = title.strip_prefix(self.root).unwrap_or(title);
        let shown = self.count(members.iter().filter(|&&member| kept[member]));
        let total = self.count(members);
        // A count of "paths" would seem to include those in subdirectories.
        let noun = if self.layout == Layout::Hits { "hit" } else { "name" };
        let all = text::counted(total, noun);
        *body += if title.is_empty() && self.layout == Layout::Paths { "./" } else { title };
        let space = if title.is_empty() && self.layout != Layout::Paths { "" } else { " " };
        let _ = match shown {
            0 => write!(body, "{space}({all})"),
            _ if shown < total => write!(body, "{space}({shown} of {all}):"),
            _ => write!(body, ":"),
        };
        let is_inline = self.layout.is_inline();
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
        if let GroupPart::Group { title, .. } = self.parts[unit] {
            return tokens::measure(title.strip_prefix(self.root).unwrap_or(title)) + COUNT_COST;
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
                GroupPart::Group { title, members } if kept[at] => {
                    self.write_group(title, members, kept, &mut body)
                }
                GroupPart::Group { .. } => unnamed += 1,
                GroupPart::Member { count, .. } => {
                    members += count;
                    hidden += if kept[at] { 0 } else { *count };
                }
                GroupPart::Aside(_) if kept[at] => self.write(at, &mut body),
                GroupPart::Aside(_) => hidden_asides += 1,
            }
            cut += usize::from(kept[at] && self.is_cut(at));
        }
        let (member, groups) = match self.layout {
            Layout::Hits => ("hit", "files"),
            Layout::Paths => ("path", "directories"),
            Layout::Names | Layout::Listing => ("name", "directories"),
        };
        let mut omitted = format!("{hidden} of {} omitted", text::counted(members, member));
        if unnamed > 0 {
            let _ = match self.titles.contains_key(OTHERS) {
                true => write!(omitted, ", not all {groups} named"),
                false => write!(omitted, ", {unnamed} of {} {groups} not named", self.titles.len()),
            };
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
        text::merged(lost.map(|at| self.span(at)).chain(self.left_out.iter().map(|&at| at..at + 1)))
    }
}
