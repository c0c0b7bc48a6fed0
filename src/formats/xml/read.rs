//! Translates XML into JSON, in document order.
//!
//! ```text
//! <a k="1"><b>x</b><b/>y<c/></a>      {"a":{"@k":1,"b":["x",{}],"#text":"y","c":{}}}
//! ```
//!
//! Only character references and the five entities of the standard are resolved. A document that
//! uses another is refused, so none is ever fetched or expanded.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{ATTRIBUTE, COMMENT, DOCTYPE, INSTRUCTION, TEXT};
use crate::formats::json::{self, Json};
use crate::text::{self, Slice};

/// An element takes up to two levels of JSON: its object, and the array of those like it.
pub const DEPTH_LIMIT: usize = 250;
/// A tool may add a line of up to this many bytes after the document, as `uiautomator dump` does.
const LONGEST_REMARK: usize = 200;

pub enum Fault {
    /// With the number of elements that were read before the fault.
    Malformed {
        elements: usize,
    },
    /// Unlike elements stand side by side at the top, as in a component's source.
    Fragment,
    TooDeep,
}

/// An element whose end has not come, or the document.
#[derive(Default)]
struct Open {
    /// Its index among the places.
    place: usize,
    /// Whether its brace is written. An element with only text becomes a string.
    is_object: bool,
    /// Whether it has text beside its children, in which case all white space counts.
    is_mixed: bool,
    run: Option<Run>,
}

/// The latest children of an element that have one name.
struct Run {
    name: String,
    /// The byte of the JSON that is kept free for a bracket, should a second child come.
    opening: usize,
    is_array: bool,
}

#[derive(Default)]
struct Translator {
    json: String,
    /// The bytes of XML behind each value but the arrays.
    places: Vec<Range<u32>>,
    /// The ancestors of `current`, outermost first.
    outer: Vec<Open>,
    current: Open,
    /// The characters since the last tag, and the byte at which they start.
    text: String,
    text_start: usize,
    root: Option<String>,
    elements: usize,
}

/// The lines before the byte `from` are no XML, and become text above the document.
pub fn translate(xml: &str, from: usize) -> Result<Json<'_>, Fault> {
    let mut translator = Translator::default();
    translator.place(0..xml.len());
    translator.make_object();
    let mut start = 0;
    for (line, end) in text::lines(xml.span(..from)) {
        translator.nameless(TEXT, line, start..end);
        start = end;
    }
    let mut reader = Reader::from_str(xml.span(from..));
    loop {
        let malformed = Fault::Malformed { elements: translator.elements };
        let start = from + reader.buffer_position() as usize;
        let Ok(event) = reader.read_event() else { return Err(malformed) };
        let bytes = start..from + reader.buffer_position() as usize;
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            translator.admit(tag.name().0)?;
        }
        let is_last = matches!(event, Event::Eof);
        if translator.take(event, bytes, xml).is_none() {
            return Err(malformed);
        }
        if is_last {
            return Json::placed(translator.json, xml, translator.places).ok_or(malformed);
        }
    }
}

impl Translator {
    fn admit(&mut self, name: &str) -> Result<(), Fault> {
        self.elements += 1;
        if self.outer.len() == DEPTH_LIMIT {
            return Err(Fault::TooDeep);
        }
        // Several of one name are a stream of records, as Windows prints its events.
        if self.outer.is_empty() && self.root.get_or_insert_with(|| name.to_owned()) != name {
            return Err(Fault::Fragment);
        }
        Ok(())
    }

    /// `None` if the event cannot stand here.
    fn take(&mut self, event: Event, bytes: Range<usize>, xml: &str) -> Option<()> {
        match event {
            Event::Text(text) => self.characters(&text.xml10_content()),
            Event::CData(text) => self.characters(&text.xml10_content()),
            Event::GeneralRef(_) => {
                self.characters(&quick_xml::escape::unescape(xml.span(bytes)).ok()?);
            }
            Event::Start(tag) => self.open(&tag, bytes, xml)?,
            Event::Empty(tag) => {
                self.open(&tag, bytes.clone(), xml)?;
                self.make_object();
                self.close(bytes)?;
            }
            Event::End(_) => self.close(bytes)?,
            Event::Comment(text) => self.nameless(COMMENT, &text.xml10_content(), bytes)?,
            Event::Decl(text) => self.instruction(&text, bytes)?,
            Event::PI(text) => self.instruction(&text, bytes)?,
            Event::DocType(text) => self.nameless(DOCTYPE, &text.xml10_content(), bytes)?,
            Event::Eof => {
                if !self.outer.is_empty() || self.root.is_none() {
                    return None;
                }
                self.text = self.text.trim_ascii().to_owned();
                if self.text.len() > LONGEST_REMARK || self.text.contains(['<', '&']) {
                    return None;
                }
                self.write_text(bytes.start);
                self.end_object();
            }
        }
        Some(())
    }

    fn characters(&mut self, text: &str) {
        self.text += text;
    }

    fn open(&mut self, tag: &BytesStart, bytes: Range<usize>, xml: &str) -> Option<()> {
        self.before_markup(bytes.clone())?;
        self.key(name(tag.name().0)?);
        let element = Open { place: self.places.len(), ..Open::default() };
        self.outer.push(std::mem::replace(&mut self.current, element));
        self.place(bytes);
        let offset = |part: &str| part.as_ptr().addr() - xml.as_ptr().addr();
        // The check for duplicates compares each attribute with all the others.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.ok()?;
            self.make_object();
            json::separate(&mut self.json);
            self.json.extend(["\"", ATTRIBUTE, name(attribute.key.0)?, "\":"]);
            self.scalar(&attribute.normalized_value(XmlVersion::Implicit1_0).ok()?);
            let closing_quote = offset(&attribute.value) + attribute.value.len();
            self.place(offset(attribute.key.0)..closing_quote + 1);
        }
        Some(())
    }

    fn close(&mut self, bytes: Range<usize>) -> Option<()> {
        if self.current.is_object {
            self.write_text(bytes.start);
            self.end_object();
        } else {
            let text = std::mem::take(&mut self.text);
            self.scalar(&text);
        }
        self.places[self.current.place].end = bytes.end as u32;
        self.text_start = bytes.end;
        self.current = self.outer.pop()?;
        Some(())
    }

    fn instruction(&mut self, text: &str, bytes: Range<usize>) -> Option<()> {
        let (target, content) =
            text.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((text, ""));
        self.nameless(&[INSTRUCTION, name(target)?].concat(), &content.replace("\r\n", "\n"), bytes)
    }

    fn nameless(&mut self, key: &str, text: &str, bytes: Range<usize>) -> Option<()> {
        self.before_markup(bytes.clone())?;
        self.key(key);
        self.json += &json::quote(text);
        self.place(bytes);
        Some(())
    }

    fn before_markup(&mut self, markup: Range<usize>) -> Option<()> {
        if self.outer.is_empty() {
            self.text.trim_ascii().is_empty().then_some(())?;
            self.text.clear();
        }
        self.make_object();
        self.write_text(markup.start);
        self.text_start = markup.end;
        Some(())
    }

    /// Writes the characters since the last tag, unless they only start a new line between tags.
    fn write_text(&mut self, end: usize) {
        let text = std::mem::take(&mut self.text);
        let is_indent = text.trim_ascii().is_empty() && text.contains('\n');
        if text.is_empty() || is_indent && !self.current.is_mixed {
            return;
        }
        self.current.is_mixed |= !text.trim_ascii().is_empty();
        self.key(TEXT);
        self.scalar(&text);
        self.place(self.text_start..end);
    }

    /// Starts a member, or a further item if the member before has the same name.
    fn key(&mut self, name: &str) {
        if let Some(run) = self.current.run.as_mut().filter(|run| run.name == name) {
            if !std::mem::replace(&mut run.is_array, true) {
                self.json.replace_range(run.opening..=run.opening, "[");
            }
            self.json.push(',');
            return;
        }
        self.end_run();
        json::separate(&mut self.json);
        self.json.extend(["\"", name, "\": "]);
        let opening = self.json.len() - 1;
        self.current.run = Some(Run { name: name.to_owned(), opening, is_array: false });
    }

    fn scalar(&mut self, text: &str) {
        // `--sql` would take a bare `null` for no value.
        if json::is_literal(text) && text != "null" {
            self.json += text;
        } else {
            self.json += &json::quote(text);
        }
    }

    fn place(&mut self, bytes: Range<usize>) {
        self.places.push(bytes.start as u32..bytes.end as u32);
    }

    fn make_object(&mut self) {
        if !std::mem::replace(&mut self.current.is_object, true) {
            self.json.push('{');
        }
    }

    fn end_run(&mut self) {
        if self.current.run.take().is_some_and(|run| run.is_array) {
            self.json.push(']');
        }
    }

    fn end_object(&mut self) {
        self.end_run();
        self.json.push('}');
    }
}

/// The name, if XML allows it. The parser takes anything up to a space for one.
fn name(name: &str) -> Option<&str> {
    let opens = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    (opens && name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c))).then_some(name)
}
