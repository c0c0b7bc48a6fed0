//! Search results: grep hits, lists of paths and `ls -l`.

mod groups;
mod hits;
mod hits_form;
mod listing;
mod path;
mod paths;

use std::borrow::Cow;

use super::plain::QUERY_ALLOWANCE;
use super::{Document, Lossless, Parsed, Refusal, Sample, lines};
use crate::select::{Draft, Focus};

#[derive(Clone, Copy)]
enum Kind {
    Hits(hits::Style),
    Paths,
    Listing,
}

impl Kind {
    fn of(lines: &[Cow<str>]) -> Option<Self> {
        if listing::shows(lines) {
            Some(Self::Listing)
        } else if paths::shows(lines) {
            Some(Self::Paths)
        } else {
            hits::Style::of(lines).map(Self::Hits)
        }
    }
}

struct Results<'a> {
    lines: Vec<Cow<'a, str>>,
    kind: Kind,
}

pub fn recognises(sample: &Sample) -> bool {
    Kind::of(&sample.lines).is_some()
}

pub fn parse(text: &str) -> Parsed<'_> {
    let lines = lines::read(text);
    let kind = Kind::of(&lines).ok_or(Refusal::Mismatch)?;
    Ok(Box::new(Results { lines, kind }))
}

pub fn expand(legend: &str, body: &str) -> Option<String> {
    let mut restored = lines::Restored::new(body);
    let (_count, kind) = legend.split_once(' ')?;
    if kind.starts_with(hits_form::LEGEND) {
        hits_form::expand(path::root_in(legend), body, &mut restored)?;
    } else if kind.starts_with(paths::LEGEND) {
        paths::expand(path::root_in(legend), body, &mut restored)?;
    } else {
        listing::expand(kind.strip_prefix(listing::LEGEND)?, body, &mut restored)?;
    }
    restored.finish(legend)
}

impl Document for Results<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let (legend, body) = match self.kind {
            Kind::Hits(hits::Style::Headed) => return None,
            Kind::Hits(style) => hits_form::write(&style.read(&self.lines)),
            Kind::Paths => paths::write(&self.lines),
            Kind::Listing => listing::write(&self.lines),
        };
        lines::verified(Lossless { form: super::Format::Search, legend, body }, &self.lines, expand)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        focus.query.as_ref().map(|_| QUERY_ALLOWANCE)
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        let groups = match self.kind {
            Kind::Hits(style) => style.groups(&self.lines),
            Kind::Paths => paths::groups(&self.lines),
            Kind::Listing => listing::groups(&self.lines),
        };
        Box::new(groups.focused(focus))
    }
}

/// The share of the lines, blank ones aside, that this count makes up.
fn share(count: usize, lines: &[Cow<str>]) -> f32 {
    count as f32 / lines.iter().filter(|line| !line.trim().is_empty()).count().max(1) as f32
}
