//! Search results: grep hits, lists of paths, `ls` and `ls -l`.

mod groups;
mod hits;
mod hits_form;
mod listing;
mod long_line;
mod names;
mod names_form;
mod path;
mod paths;
mod repeats;

use std::borrow::Cow;

use foldhash::HashSet;

use super::bulk::{self, Finished};
use super::{Document, Lossless, Parsed, Refusal, Sample, lines};
use crate::select::{Draft, Focus, Omission, Reason};
use crate::{text, tokens};

/// Hits are easier to read whole, so patterns must take less than this share of their tokens.
const PATTERNS_PAY: f32 = 0.8;
/// For more lines, trying a second form would double the time of a search that no model will read.
const MOST_PATTERNED: usize = 5000;
/// Very many hits, or names, that average fewer bytes are read as plain lines, to bound the memory.
const SHORT_HIT: usize = 24;
const SHORT_NAME: usize = 10;

/// Beside hits in other files, a line of more bytes that a program wrote was hit by accident...
const LONGEST_AMONG_OTHERS: usize = 1000;
/// ...and nobody reads one of more than this, even where it was meant.
const LONGEST_ALONE: usize = 10_000;

#[derive(Clone, Copy)]
enum SearchKind {
    Hits(hits::Style),
    Paths,
    /// `ls` and `ls -R`.
    Names,
    /// `ls -l`.
    Listing,
}

impl SearchKind {
    fn of(lines: &[Cow<str>]) -> Option<Self> {
        if listing::shows(lines) {
            Some(Self::Listing)
        } else if paths::shows(lines) {
            Some(Self::Paths)
        } else if names::shows(lines) {
            Some(Self::Names)
        } else {
            hits::Style::of(lines).map(Self::Hits)
        }
    }
}

struct Results<'a> {
    lines: Vec<Cow<'a, str>>,
    kind: SearchKind,
}

pub fn recognises(sample: &Sample) -> bool {
    SearchKind::of(&sample.lines).is_some()
}

pub fn parse(text: &str) -> Parsed<'_> {
    if lines::is_crowded(text, SHORT_HIT) {
        let kind = SearchKind::of(&Sample::new(text).lines).ok_or(Refusal::Mismatch)?;
        if matches!(kind, SearchKind::Hits(_)) || lines::is_crowded(text, SHORT_NAME) {
            return Err(Refusal::Whole);
        }
    }
    let lines = lines::read(text);
    let kind = SearchKind::of(&lines).ok_or(Refusal::Mismatch)?;
    Ok(Box::new(Results { lines, kind }))
}

pub fn expand(legend: &str, body: &str) -> Option<String> {
    let mut restored = lines::Restored::new(body);
    let (_count, kind) = legend.split_once(' ')?;
    if kind.starts_with(hits_form::LEGEND) {
        hits_form::expand(legend, body, &mut restored)?;
    } else if kind.starts_with(paths::LEGEND) {
        paths::expand(path::root_in(legend), body, &mut restored)?;
    } else if kind.starts_with(names_form::LEGEND) {
        names_form::expand(body, &mut restored)?;
    } else {
        listing::expand(kind.strip_prefix(listing::LEGEND)?, body, &mut restored)?;
    }
    restored.finish(legend)
}

impl Results<'_> {
    /// Hits in the form of any lines, which is shorter where their texts are much alike.
    fn patterned(&self) -> Option<Lossless> {
        let is_tried =
            matches!(self.kind, SearchKind::Hits(_)) && self.lines.len() <= MOST_PATTERNED;
        is_tried.then(|| lines::write(&self.lines))?
    }
}

impl Document for Results<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let own = match self.kind {
            SearchKind::Hits(hits::Style::Headed) => return lines::write(&self.lines),
            SearchKind::Hits(style) => hits_form::write(&style.read(&self.lines)),
            SearchKind::Paths => paths::write(&self.lines),
            SearchKind::Names => names_form::write(&self.lines),
            SearchKind::Listing => listing::write(&self.lines),
        };
        let patterned = self.patterned().filter(|patterned| {
            let size = |form: &Lossless| tokens::measure(&form.body) as f32;
            size(patterned) < PATTERNS_PAY * size(&own)
        });
        patterned.or_else(|| lines::verified(own, &self.lines, expand))
    }

    /// Every hit, with a very long line of data or minified code cut to the text around its match.
    fn denoised<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        let SearchKind::Hits(style @ (hits::Style::Numbered | hits::Style::Bare)) = self.kind
        else {
            return None;
        };
        self.lines.iter().find(|line| line.len() > LONGEST_AMONG_OTHERS)?;
        let mut read = style.read(&self.lines);
        let found = || read.iter().enumerate().filter_map(|(at, line)| Some((at, line.found()?)));
        let is_long = |text: &str| text.len() > LONGEST_AMONG_OTHERS;
        let with_long: HashSet<&str> =
            found().filter(|(_, it)| is_long(it.text)).map(|(_, it)| it.path).collect();
        let has_others = found().any(|(_, it)| !with_long.contains(it.path));
        let longest = if has_others { LONGEST_AMONG_OTHERS } else { LONGEST_ALONE };
        let guess =
            long_line::likely_pattern(found().filter(|(_, it)| it.is_hit).map(|it| it.1.text));
        let shortened: Vec<(usize, String)> = found()
            .filter(|(_, it)| it.text.len() > longest && long_line::is_machine_made(it.text))
            .filter(|(at, _)| !bulk::is_pinned(focus, &self.lines[*at]))
            .map(|(at, it)| {
                (at, long_line::around_matches(it.text, focus.query.as_ref().or(guess.as_ref())))
            })
            .collect();
        for (at, short) in &shortened {
            if let hits::Line::Found(found) = &mut read[*at] {
                found.text = short;
            }
        }
        shortened.first()?;
        let Lossless { legend, body, .. } = hits_form::write(&read);
        let lines = text::counted(shortened.len(), "very long line");
        let dropped = text::merged(shortened.iter().map(|&(at, _)| at..at + 1));
        let reason = Reason::Noise { what: "data or minified code around a hit", rule: None };
        let omissions = Omission::all(dropped, &reason);
        Some(Box::new(Finished {
            body,
            omitted: format!("{lines} cut short; {legend}"),
            omissions,
        }))
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        let groups = match self.kind {
            SearchKind::Hits(style) => style.groups(&self.lines),
            SearchKind::Paths => paths::groups(&self.lines),
            SearchKind::Names => names::groups(&self.lines),
            SearchKind::Listing => listing::groups(&self.lines),
        };
        Box::new(groups.focused(focus))
    }
}

/// The share of the lines, blank ones aside, that this count makes up.
fn share(count: usize, lines: &[Cow<str>]) -> f32 {
    count as f32 / lines.iter().filter(|line| !line.trim().is_empty()).count().max(1) as f32
}

/// Whether at least this share of the lines are entries, which the test tells by their index.
/// The stray lines of one cut in the middle do not count against even a short list.
fn is_list(lines: &[Cow<str>], least: f32, is_entry: impl Fn(usize) -> bool) -> bool {
    let (mut entries, mut strays, mut forgiven) = (0, 0, 0);
    // After a longer run of strays, no rest of the lines could make up the share.
    let most_strays = ((1.0 - least) * lines.len() as f32) as usize + 1 + lines::STRAY_LINES;
    for at in (0..lines.len()).filter(|&at| !lines[at].trim().is_empty()) {
        if !is_entry(at) {
            strays += 1;
            if strays > most_strays {
                return false;
            }
            continue;
        }
        if entries > 0 && forgiven == 0 && strays <= lines::STRAY_LINES {
            forgiven = strays;
        }
        (entries, strays) = (entries + 1, 0);
    }
    share(entries + if entries > 2 * forgiven { forgiven } else { 0 }, lines) >= least
}
