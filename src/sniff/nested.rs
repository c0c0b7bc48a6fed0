//! One format inside another: a log, a command's output or more JSON in the strings of JSON or XML.
//!
//! The document is shown with a note in place of each such text, and the texts follow it, each
//! shortened by its own format. Their line numbers are their own, as `retrieve --path` counts them.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Format;
use crate::formats::json::{self, AsJson, Carried, Frame, Json};
use crate::formats::{Document, Lossless, Parsed, bulk, diff, xml};
use crate::select::{Digest, Draft, Focus, Need, Omission, Reason, Unit};
use crate::{text, tokens};

/// A document with more texts is a collection of them, and is cut as records are.
const MOST_TEXTS: usize = 200;
/// The tokens that each further text adds to the allowance that they all share.
const FURTHER_TEXT: usize = 300;
/// A text that has fewer lines of noise is better read where it stands.
const FEWEST_FOLDED: usize = 8;

pub fn json(text: &str) -> Parsed<'_> {
    Ok(Box::new(Nested { outer: json::parse(text)?, texts: OnceLock::new() }))
}

pub fn xml(text: &str) -> Parsed<'_> {
    Ok(Box::new(Nested { outer: xml::parse(text)?, texts: OnceLock::new() }))
}

struct Nested<D> {
    outer: D,
    texts: OnceLock<Texts>,
}

/// The texts in a document that have a format.
struct Texts {
    inner: Vec<Inner>,
    /// Whether texts are most of the document. If not, they lose only their noise.
    are_most: bool,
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
            if let Some(json) = Json::inside(carried) {
                return Read { format: Format::Json, document: Box::new(json) };
            }
            let hunks = diff::parse_hunks(&carried.text, &carried.beside);
            let (format, document) = match hunks {
                Ok(document) => (Format::Diff, document),
                Err(_) => super::read(&carried.text, None, &mut Vec::new()),
            };
            Read { format, document }
        });
        let reads_better = match inner.borrow_dependent().format {
            Format::Log => true,
            Format::Json => inner.borrow_owner().is_json,
            Format::Xml | Format::Notebook | Format::Binary => false,
            _ => !inner.borrow_owner().is_of_records(),
        };
        reads_better.then_some(inner)
    }

    fn document(&self) -> &dyn Document {
        &*self.borrow_dependent().document
    }

    /// The text's draft without its noise, if it has enough to be worth showing apart.
    fn denoised(&self, focus: &Focus) -> Option<Box<dyn Draft + '_>> {
        let draft = self.document().denoised(focus, 0)?;
        let kept: Vec<bool> = draft.units().iter().map(|unit| unit.need > Need::Spare).collect();
        let folded: usize = draft.dropped(&kept).iter().map(Range::len).sum();
        (folded >= FEWEST_FOLDED || self.borrow_owner().is_json).then_some(draft)
    }
}

impl<D: AsJson> Nested<D> {
    fn texts(&self) -> &Texts {
        self.texts.get_or_init(|| {
            let json = self.outer.json();
            let mut carried = json.carried();
            let mut sizes: Vec<usize> = carried.iter().map(|carried| carried.size).collect();
            let are_most =
                sizes.iter().sum::<usize>() * 2 >= json.size() && sizes.len() <= MOST_TEXTS;
            sizes.sort_unstable();
            let too_small = sizes.iter().rev().nth(MOST_TEXTS);
            carried.retain(|carried| too_small.is_none_or(|&size| carried.size > size));
            Texts { inner: carried.into_iter().filter_map(Inner::read).collect(), are_most }
        })
    }

    /// The texts that may be cut apart from the document.
    fn main_texts(&self) -> &[Inner] {
        let Texts { inner, are_most } = self.texts();
        if *are_most { inner } else { &[] }
    }

    /// The texts that their formats would shorten with no budget. The others stay where they are.
    fn shortened(&self, focus: &Focus) -> Vec<&Inner> {
        self.main_texts().iter().filter(|it| it.document().allowance(focus).is_some()).collect()
    }
}

impl<D: AsJson> Document for Nested<D> {
    fn lossless(&self) -> Option<Lossless> {
        self.outer.lossless()
    }

    fn minified(&self) -> Option<String> {
        self.outer.minified()
    }

    fn denoised<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        let drafts: Vec<_> = (self.texts().inner.iter())
            .filter_map(|inner| Some((inner, inner.denoised(focus)?)))
            .collect();
        let json = self.outer.json();
        let frame = Frame::denoised(json, focus, &apart(&drafts))?;
        Some(Joined::of(json, frame, drafts))
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        let texts = self.shortened(focus);
        let Some(greatest) = texts.iter().filter_map(|it| it.document().allowance(focus)).max()
        else {
            return self.outer.allowance(focus);
        };
        if focus.query.is_some() {
            return Some(greatest);
        }
        let carried: usize = texts.iter().map(|inner| inner.borrow_owner().size).sum();
        let rest = json::room_for(self.outer.json().size() - carried);
        Some(greatest + FURTHER_TEXT * (texts.len() - 1) + rest)
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        let mut texts = self.shortened(focus);
        if let ([], [only], None) = (&texts[..], self.main_texts(), self.outer.allowance(focus)) {
            texts.push(only);
        }
        let drafts: Vec<_> =
            texts.into_iter().map(|it| (it, it.document().draft(focus, 0))).collect();
        let json = self.outer.json();
        Joined::of(json, Frame::new(json, focus, &apart(&drafts)), drafts)
    }
}

/// Each text that is shown apart, with its draft.
type Drafts<'a> = Vec<(&'a Inner, Box<dyn Draft + 'a>)>;

fn apart<'a>(drafts: &Drafts<'a>) -> Vec<&'a Carried> {
    drafts.iter().map(|(inner, _)| inner.borrow_owner()).collect()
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
    fn of(json: &'a Json, frame: Frame<'a>, drafts: Drafts<'a>) -> Box<dyn Draft + 'a> {
        if drafts.is_empty() {
            return Box::new(frame);
        }
        let (mut units, mut texts) = (frame.units().to_vec(), Vec::new());
        for ((inner, draft), heading) in drafts.into_iter().zip(frame.units_apart()) {
            let first = units.len();
            let moved =
                |unit: &Unit| unit.under(Some(unit.parent.map_or(heading, |it| first + it)));
            units.extend(draft.units().iter().map(moved));
            texts.push(Text { inner, draft, heading, units: first..units.len() });
        }
        Box::new(Self { json, frame, texts, units })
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

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let mut known = self.frame.omissions(&kept[..self.frame.units().len()]);
        for text in &self.texts {
            // A string is on one line of the input, which takes the reason of most of its own.
            let own = text.draft.omissions(&kept[text.units.clone()]);
            let Some(main) = own.iter().max_by_key(|omission| omission.lines.len()) else {
                continue;
            };
            let lines = own.iter().map(|omission| omission.lines.clone()).collect();
            let holding = self.json.lines_holding([(text.inner.borrow_owner(), lines)].into_iter());
            known.extend(Omission::all(holding, &main.reason));
        }
        bulk::explained(self.dropped(kept), known, &Reason::NoRoom)
    }
}
