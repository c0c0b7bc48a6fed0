//! A text with base64 or checksums in it. What is left without them is read by its own format.

use std::ops::Range;
use std::sync::OnceLock;

use crate::formats::bulk::{self, Bulk, Finished};
use crate::formats::plain::Plain;
use crate::formats::{Document, Lossless};
use crate::select::{Digest, Draft, Focus, Omission, Reason, Unit};
use crate::{Format, text, tokens};

/// The document, able to fold its bulk if it has any.
pub fn around<'a>(
    format: Format,
    text: &'a str,
    document: Box<dyn Document + 'a>,
) -> Box<dyn Document + 'a> {
    let bulk = match format {
        // These fold their own, or show no markup.
        Format::Json | Format::Xml | Format::Notebook | Format::Html | Format::Binary => None,
        // A checksum that changed, was logged or was searched for is news.
        Format::Diff | Format::Log | Format::Search => Bulk::find(text, false),
        _ => Bulk::find(text, true),
    };
    match bulk {
        Some(bulk) => Box::new(Bulky { format, whole: document, bulk, rest: OnceLock::new() }),
        None => document,
    }
}

struct Bulky<'a> {
    format: Format,
    whole: Box<dyn Document + 'a>,
    bulk: Bulk<'a>,
    rest: OnceLock<Rest>,
}

type Read<'a> = Box<dyn Document + 'a>;

self_cell::self_cell!(
    /// The text with notes in place of its bulk, and the document that is parsed from it.
    struct Rest {
        owner: String,
        #[covariant]
        dependent: Read,
    }
);

fn read(format: Format, text: &str) -> Read<'_> {
    super::parse(format, text).unwrap_or_else(|_| Box::new(Plain(text)))
}

impl Bulky<'_> {
    /// A document has one place in its input, so `lines_before` is the same in every call.
    fn rest(&self, lines_before: usize) -> &dyn Document {
        let make = || Rest::new(self.bulk.folded(lines_before, true), |it| read(self.format, it));
        &**self.rest.get_or_init(make).borrow_dependent()
    }

    /// All that is left, in its lossless form if that is much shorter.
    fn all(&self, lines_before: usize) -> Finished {
        let plain = self.bulk.folded(lines_before, false);
        let form = read(self.format, &plain).lossless();
        let form =
            form.filter(|form| tokens::measure(&form.body) * 5 <= tokens::measure(&plain) * 4);
        let (omitted, body) = form.map_or((String::new(), plain), |form| (form.legend, form.body));
        Finished { body, omitted, omissions: Vec::new() }
    }
}

impl Document for Bulky<'_> {
    fn lossless(&self) -> Option<Lossless> {
        self.whole.lossless()
    }

    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        if self.bulk.is_sought(focus) {
            return self.whole.denoised(focus, lines_before);
        }
        let rest = self.rest(lines_before).denoised(focus, lines_before);
        let rest = rest.unwrap_or_else(|| Box::new(self.all(lines_before)));
        Some(Box::new(Folded { bulky: self, rest }))
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        self.whole.allowance(focus)
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        if self.bulk.is_sought(focus) {
            return self.whole.draft(focus, lines_before);
        }
        Box::new(Folded { bulky: self, rest: self.rest(lines_before).draft(focus, lines_before) })
    }
}

/// The draft of the rest, which also answers for the bulk.
struct Folded<'a> {
    bulky: &'a Bulky<'a>,
    rest: Box<dyn Draft + 'a>,
}

impl Draft for Folded<'_> {
    fn units(&self) -> &[Unit] {
        self.rest.units()
    }

    fn cost(&self, unit: usize) -> usize {
        self.rest.cost(unit)
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let Digest { body, omitted, hint } = self.rest.render(kept);
        // Of the empty lines after a note, all but one only kept the count.
        let lines: Vec<&str> = body.split_inclusive('\n').collect();
        let runs = lines.chunk_by(|_, next| next.trim().is_empty());
        let shown = runs.flat_map(|run| {
            run.iter().copied().take(if run[0].contains(bulk::NOTE) { 2 } else { run.len() })
        });
        let summary = self.bulky.bulk.summary();
        let omitted = match omitted.is_empty() {
            true => summary + self.bulky.format.once_cut(),
            false => format!("{summary}; {omitted}"),
        };
        Digest { body: shown.collect(), omitted, hint }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        text::merged(self.bulky.bulk.lines().chain(self.rest.dropped(kept)))
    }

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let known = self.bulky.bulk.omissions().chain(self.rest.omissions(kept));
        bulk::explained(self.dropped(kept), known.collect(), &Reason::NoRoom)
    }
}
