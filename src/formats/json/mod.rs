//! JSON: one document or several, with perhaps a few lines of other text around.

mod carried;
mod cells;
mod collection;
mod draft;
mod grid;
mod locate;
mod names;
mod noise;
mod outline;
mod parse;
mod passages;
mod piece;
mod plan;
mod prune;
mod read;
mod series;
mod syntax;
mod table;
mod tape;
mod template;
mod tree;
mod write;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::{Document, Format, Lossless, Refusal, query_allowance};
pub use crate::judge::records::Row;
use crate::select::{Draft, Focus, LineCounts};
use crate::text::{self, Slice};
use crate::tokens;
pub use carried::Carried;
pub use draft::Frame;
pub use locate::recognises;
use locate::{locate, only_large_piece};
use parse::Fault;
pub use parse::{DEPTH_LIMIT, Extent, extent};
use plan::Plan;
pub use plan::room_for;
use read::Reader;
use syntax::{DOCUMENTS, QUOTED_LINE};
pub use syntax::{is_literal, quote, separate, unescape};
use tape::Place;
pub use tape::{Tape, Value};
pub use tree::{Tree, elements};
use write::Writer;

pub struct Json<'a> {
    source: Cow<'a, str>,
    tape: Tape,
    original: Option<Original<'a>>,
    /// If it is the content of a string in another document, that string's pointer.
    pointer: String,
}

/// What the source was translated from.
enum Original<'a> {
    /// Line for line. `lines` has those of the source, and those of the text.
    ByLines { text: &'a str, lines: OnceLock<[LineCounts; 2]> },
    /// `places` has the bytes of the text for each value, by id.
    ByValues { text: &'a str, places: Vec<Range<u32>> },
}

pub fn parse(text: &str) -> Result<Json<'_>, Refusal> {
    // The tape's offsets take four bytes.
    u32::try_from(text.len() + 2).map_err(|_| Refusal::Whole)?;
    let source = text::uncoloured(text);
    match locate(&source) {
        Ok(tape) => Ok(Json { source, tape, original: None, pointer: String::new() }),
        Err(Fault::Syntax(0)) => Err(Refusal::Mismatch),
        // Cut-off JSON is repetitive enough to be taken for a log, and then thinned.
        Err(Fault::Syntax(_)) => Err(Refusal::Whole),
        Err(Fault::TooDeep) => {
            Err(Refusal::Limit(format!("the JSON is nested more than {DEPTH_LIMIT} levels deep")))
        }
    }
}

impl<'a> Json<'a> {
    /// JSON that has each value on the line where `original` has it.
    pub fn translated(json: String, original: &'a str) -> Option<Self> {
        let tape = Tape::parse(&json, json.find(['{', '['])?).ok()?;
        let original = Some(Original::ByLines { text: original, lines: OnceLock::new() });
        Some(Self { source: Cow::Owned(json), tape, original, pointer: String::new() })
    }

    /// JSON whose values, but for the arrays, stand for these bytes of `original` in turn.
    pub fn placed(json: String, original: &'a str, given: Vec<Range<u32>>) -> Option<Self> {
        let tape = Tape::parse(&json, 0).ok()?;
        drop(json);
        let mut places = given;
        let mut given = places.len();
        places.resize(tape.documents().ids().len(), 0..0);
        // From the back, so that an array's items have their places before it takes its own.
        for value in tape.documents().ids().rev().map(|id| tape.value(id)) {
            let place = |value: Value| places[value.id() as usize].clone();
            places[value.id() as usize] = if value.is_array() {
                place(value.members().next()?).start..place(value.members().last()?).end
            } else {
                given = given.checked_sub(1)?;
                places[given].clone()
            };
        }
        let original = Some(Original::ByValues { text: original, places });
        Some(Self { source: Cow::Borrowed(""), tape, original, pointer: String::new() })
    }

    /// The JSON that another document carries in a string. Its notes give pointers through that.
    pub fn inside(carried: &'a Carried) -> Option<Self> {
        let json = carried.is_json.then(|| parse(&carried.text).ok())??;
        Some(Self { pointer: carried.pointer.clone(), ..json })
    }

    pub fn documents(&self) -> Value<'_> {
        self.tape.documents()
    }

    /// Where the value lies in [`Self::placed_text`].
    fn place(&self, value: Value) -> Place {
        let Some(Original::ByValues { places, .. }) = &self.original else {
            return value.place(&self.source);
        };
        let Range { start, end } = places[value.id() as usize];
        Place { key: start as usize, bytes: start as usize..end as usize }
    }

    /// A text that has the input's lines, and in which the values have their places.
    fn placed_text(&self) -> &str {
        match &self.original {
            Some(Original::ByValues { text, .. }) => text,
            _ => &self.source,
        }
    }

    /// The input's own text for these bytes of the source.
    fn quote(&self, bytes: Range<usize>) -> &str {
        match &self.original {
            Some(Original::ByLines { text, .. }) => text.span(self.untranslated(bytes)),
            _ => self.placed_text().span(bytes),
        }
    }

    fn untranslated(&self, bytes: Range<usize>) -> Range<usize> {
        let Some(Original::ByLines { text, lines }) = &self.original else {
            return bytes;
        };
        let [of_source, of_text] = lines.get_or_init(|| [&*self.source, text].map(LineCounts::new));
        let lines = of_source.lines(&self.source, self.with_further_lines(bytes));
        let bytes = of_text.bytes(text, lines);
        bytes.start..bytes.start + text.span(bytes).trim_ascii_end().len()
    }

    /// The bytes of a value, and if it is a translated scalar, those of the further lines that it
    /// had: they lie between it and the comma or bracket after it.
    fn with_further_lines(&self, bytes: Range<usize>) -> Range<usize> {
        let rest = self.source.span(bytes.end..);
        let after = rest.trim_start_matches('\n');
        let is_spread = matches!(self.original, Some(Original::ByLines { .. }))
            && after.starts_with([',', ']', '}']);
        bytes.start..bytes.end + if is_spread { rest.len() - after.len() + 1 } else { 0 }
    }

    /// The lines that these bytes of the source touch, in order.
    fn lines_touched(&self, spans: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
        let (mut counted, mut line) = (0, 0);
        let mut line_of = |byte: usize| {
            let passed = self.placed_text().as_bytes().get(counted..byte).unwrap_or_default();
            (counted, line) = (byte, line + memchr::memchr_iter(b'\n', passed).count());
            line
        };
        let spans = text::merged(spans).into_iter();
        text::merged(spans.map(|span| line_of(span.start)..line_of(span.end - 1) + 1))
    }

    /// The lines before the JSON, and those after it.
    fn surroundings(&self) -> [impl Iterator<Item = &str>; 2] {
        let span = &self.tape.span;
        let before = self.source.span(..span.start).trim_start().trim_end_matches([' ', '\t']);
        let after = self.source.span(span.end..).trim_end().trim_start_matches([' ', '\t', '\r']);
        [before, after.strip_prefix('\n').unwrap_or(after)]
            .map(|text| text.lines().map(str::trim_end))
    }

    /// The text between the surrounding lines, each after `mark`.
    fn surround(&self, mut text: String, mark: &str) -> String {
        let [before, after] = self.surroundings();
        text.insert_str(0, &before.flat_map(|line| [mark, line, "\n"]).collect::<String>());
        text.extend(after.flat_map(|line| [mark, line, "\n"]));
        text
    }
}

/// A document that is JSON, or is read as JSON.
pub trait AsJson: Document {
    fn json(&self) -> &Json<'_>;
}

impl AsJson for Json<'_> {
    fn json(&self) -> &Json<'_> {
        self
    }
}

fn one_a_line(documents: Value) -> String {
    let mut lines = String::with_capacity(documents.text().len());
    lines.extend(documents.members().flat_map(|document| [document.text(), "\n"]));
    lines
}

impl Document for Json<'_> {
    fn minified(&self) -> Option<String> {
        // Text that has no white space to lose is not worth copying and counting again.
        let is_minified = self.source.len() < self.documents().bytes().len();
        if is_minified && matches!(self.source, Cow::Borrowed(_)) {
            return None;
        }
        let mut text = self.surround(one_a_line(self.tape.documents()), "");
        // Output is never dearer than minified JSON, so the last line end stays only if free.
        let tail = text.span(text.len().saturating_sub(64)..);
        if !self.tape.is_stream() && tokens::count(tail) > tokens::count(tail.trim_end()) {
            text.pop();
        }
        Some(text)
    }

    fn lossless(&self) -> Option<Lossless> {
        let opening = if self.tape.is_stream() { DOCUMENTS } else { "" };
        let writer = Writer::whole(opening, self.tape.root());
        let has_lines = self.surroundings().into_iter().flatten().next().is_some();
        let notation = writer.legend();
        let stream = if self.tape.is_stream() { "documents […] were separate" } else { "" };
        let quoted = if has_lines { "> marks other text" } else { "" };
        let parts: Vec<&str> =
            [stream, quoted, &notation].into_iter().filter(|it| !it.is_empty()).collect();
        let legend = parts.join("; ");
        let body = self.surround(writer.out + "\n", QUOTED_LINE);
        Some(Lossless { form: Format::Json, legend, body })
    }

    fn denoised<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        Some(Box::new(Frame::denoised(self, focus, &[])?))
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        Plan::new(&self.tape).map(|plan| plan.allowance).max(query_allowance(focus))
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(Frame::new(self, focus, &[]))
    }
}

pub fn expand(_legend: &str, body: &str) -> Option<String> {
    let body: Cow<str> =
        if body.contains('\r') { body.replace("\r\n", "\n").into() } else { body.into() };
    let mut out = String::new();
    let mut reader = Reader::new(unquote(&body, &mut out))?;
    let is_stream = reader.take(DOCUMENTS);
    let mut json = String::new();
    reader.value(&mut json, 0)?;
    // Parsing it again refuses whatever an edit has turned into something other than JSON.
    let tape = Tape::parse(&json, 0).ok().filter(|tape| tape.root().text() == json)?;
    drop(json);
    out += &one_a_line(if is_stream { tape.root() } else { tape.documents() });
    reader.take("\n");
    unquote(reader.rest, &mut out).trim().is_empty().then_some(out)
}

/// Moves the opening lines of other text to `out`, and gives the rest.
fn unquote<'a>(mut text: &'a str, out: &mut String) -> &'a str {
    while let Some(quoted) = text.strip_prefix(QUOTED_LINE.trim_end()) {
        let (line, rest) = quoted.split_once('\n').unwrap_or((quoted, ""));
        out.extend([line.strip_prefix(' ').unwrap_or(line), "\n"]);
        text = rest;
    }
    text
}

/// The values of a text that is JSON, or that has one large piece of JSON among its lines.
pub fn tree(text: &str) -> Option<Tree<'_>> {
    let source = text::uncoloured(text);
    let tape =
        locate(&source).ok().or_else(|| Tape::parse(&source, only_large_piece(&source)?).ok())?;
    Some(Tree::of_json(source, tape))
}
