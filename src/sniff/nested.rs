//! One format inside another: a log or a command's output that JSON carries in its strings.
//!
//! The document is shown with a note in place of each such text, and the texts follow it, each
//! shortened by its own format. Their line numbers are their own, as `retrieve --path` counts them.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Format;
use crate::formats::json::{self, Carried, Frame, Json};
use crate::formats::{Document, Lossless, Parsed};
use crate::select::{Digest, Draft, Focus, Unit};
use crate::{text, tokens};

/// A document with more texts is a collection of them, and is cut as records are.
const MOST_TEXTS: usize = 200;
/// The tokens that each further text adds to the allowance that they all share.
const FURTHER_TEXT: usize = 300;

pub fn json(text: &str) -> Parsed<'_> {
    Ok(Box::new(Nested { json: json::parse(text)?, inner: OnceLock::new() }))
}

struct Nested<'a> {
    json: Json<'a>,
    inner: OnceLock<Vec<Inner>>,
}

struct Read<'a> {
    format: Format,
    document: Box<dyn Document + 'a>,
}

self_cell::self_cell!(
    /// A carried text, and the document that is parsed from it.
    struct Inner {
        owner: Carried,
        #[covariant]
        dependent: Read,
    }
);

impl Inner {
    fn read(carried: Carried) -> Option<Self> {
        let inner = Self::new(carried, |carried| {
            let (format, document) = super::read(&carried.text, None, &mut Vec::new());
            Read { format, document }
        });
        let reads_better = match inner.borrow_dependent().format {
            Format::Log => true,
            Format::Json | Format::Binary => false,
            _ => !inner.borrow_owner().is_of_records(),
        };
        reads_better.then_some(inner)
    }

    fn document(&self) -> &dyn Document {
        &*self.borrow_dependent().document
    }
}

impl Nested<'_> {
    /// The texts that have a format, if texts are most of the document.
    fn inner(&self) -> &[Inner] {
        self.inner.get_or_init(|| {
            let carried = self.json.carried();
            let size: usize = carried.iter().map(|carried| carried.size).sum();
            if size * 2 < self.json.size() || carried.len() > MOST_TEXTS {
                return Vec::new();
            }
            carried.into_iter().filter_map(Inner::read).collect()
        })
    }

    /// The texts that their formats would shorten with no budget. The others stay where they are.
    fn shortened(&self, focus: &Focus) -> Vec<&Inner> {
        self.inner().iter().filter(|inner| inner.document().allowance(focus).is_some()).collect()
    }
}

impl Document for Nested<'_> {
    fn lossless(&self) -> Option<Lossless> {
        self.json.lossless()
    }

    fn minified(&self) -> Option<String> {
        self.json.minified()
    }

    fn denoised<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        let denoised = |inner: &'a Inner| Some((inner, inner.document().denoised(focus, 0)?));
        let drafts: Vec<_> = self.inner().iter().filter_map(denoised).collect();
        // The document around the texts is no noise, whatever the query.
        let unfocused = Focus { query: None, ..focus.clone() };
        (!drafts.is_empty())
            .then(|| Box::new(Joined::new(&self.json, &unfocused, drafts)) as Box<dyn Draft>)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let texts = self.shortened(focus);
        let Some(greatest) = texts.iter().filter_map(|it| it.document().allowance(focus)).max()
        else {
            return self.json.allowance(focus);
        };
        if focus.query.is_some() {
            return Some(greatest);
        }
        let carried: usize = texts.iter().map(|inner| inner.borrow_owner().size).sum();
        let rest = json::room_for(self.json.size() - carried);
        Some(greatest + FURTHER_TEXT * (texts.len() - 1) + rest)
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        let mut texts = self.shortened(focus);
        if let ([], [only], None) = (&texts[..], self.inner(), self.json.allowance(focus)) {
            texts.push(only);
        }
        if texts.is_empty() {
            return self.json.draft(focus, lines_before);
        }
        let drafts = texts.into_iter().map(|inner| (inner, inner.document().draft(focus, 0)));
        Box::new(Joined::new(&self.json, focus, drafts.collect()))
    }
}

/// The draft of the document, and after it those of its texts.
struct Joined<'a> {
    json: &'a Json<'a>,
    frame: Frame<'a>,
    texts: Vec<Text<'a>>,
    units: Vec<Unit>,
}

struct Text<'a> {
    inner: &'a Inner,
    draft: Box<dyn Draft + 'a>,
    /// The unit of the frame that stands in its place, and for its heading.
    heading: usize,
    /// Its own units among all.
    units: Range<usize>,
}

impl<'a> Joined<'a> {
    fn new(json: &'a Json, focus: &Focus, drafts: Vec<(&'a Inner, Box<dyn Draft + 'a>)>) -> Self {
        let apart: Vec<&Carried> = drafts.iter().map(|(inner, _)| inner.borrow_owner()).collect();
        let frame = Frame::new(json, focus, &apart);
        let (mut units, mut texts) = (frame.units().to_vec(), Vec::new());
        for ((inner, draft), heading) in drafts.into_iter().zip(frame.units_apart()) {
            let first = units.len();
            let moved =
                |unit: &Unit| unit.under(Some(unit.parent.map_or(heading, |it| first + it)));
            units.extend(draft.units().iter().map(moved));
            texts.push(Text { inner, draft, heading, units: first..units.len() });
        }
        Self { json, frame, texts, units }
    }
}

impl Text<'_> {
    fn render(&self, kept: &[bool]) -> String {
        let Digest { body, omitted, .. } = self.draft.render(kept);
        let Carried { pointer, remarks, .. } = self.inner.borrow_owner();
        let pointer = if pointer.is_empty() { "/" } else { pointer };
        let format = self.inner.borrow_dependent().format.name();
        let remarks: String = remarks.iter().flat_map(|remark| ["; ", remark]).collect();
        let heading = format!("[{format} at --path {pointer}: {omitted}{remarks}]");
        let end = if body.is_empty() || body.ends_with('\n') { "" } else { "\n" };
        format!("{}\n{body}{end}", text::inert(&heading))
    }
}

impl Draft for Joined<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        if let Some(text) = self.texts.iter().find(|text| text.units.contains(&unit)) {
            return text.draft.cost(unit - text.units.start);
        }
        let text = self.texts.iter().find(|text| text.heading == unit);
        let heading = text.map(|text| text.render(&vec![false; text.units.len()]));
        self.frame.cost(unit) + heading.map_or(0, |heading| tokens::measure(&heading))
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let mut digest = self.frame.render(&kept[..self.frame.units().len()]);
        for text in self.texts.iter().filter(|text| kept[text.heading]) {
            digest.body += &text.render(&kept[text.units.clone()]);
        }
        Digest { hint: "--path POINTER [--grep RE | --lines A-B]", ..digest }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let inside = (self.texts.iter())
            .map(|text| (text.inner.borrow_owner(), text.draft.dropped(&kept[text.units.clone()])));
        let around = self.frame.dropped(&kept[..self.frame.units().len()]);
        text::merged(self.json.lines_holding(inside).into_iter().chain(around))
    }
}
