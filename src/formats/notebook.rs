//! Jupyter notebooks of format 4, shown as their cells in order, each with its text outputs.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::bulk::NOTE;
use super::json::{self, Json, Value};
use super::rendered::Rendered;
use super::{Document, Lossless, Parsed, Refusal, Sample};
use crate::select::{Draft, Excerpt, Focus, Merit, Need, Unit};
use crate::signals::encoded;
use crate::signals::terminal;
use crate::text::{self, Slice};

/// The format's version is named within this many bytes of an end: last by Jupyter, first by Colab.
const ENDS: usize = 4096;
/// A source or an output is offered in parts of about this many bytes.
const PART: usize = 300;
/// The forms of an output that are shown, of which the first that it has is enough.
const READABLE: [&str; 2] = ["text/markdown", "text/plain"];

struct Notebook<'a> {
    json: Json<'a>,
    page: Page,
    cells: usize,
    /// The number of lines of JSON.
    lines: usize,
}

/// The cells as text, in parts.
#[derive(Default)]
struct Page {
    text: String,
    parts: Vec<(Range<usize>, Unit)>,
}

pub fn recognises(sample: &Sample) -> bool {
    let text = sample.text;
    let ends = [text.span(..ENDS), text.span(text.len().saturating_sub(ENDS)..)];
    text.trim_start().starts_with('{') && ends.iter().any(|end| end.contains("\"nbformat\""))
}

pub fn parse(text: &str) -> Parsed<'_> {
    let json = json::parse(text).map_err(|_| Refusal::Mismatch)?;
    let mut page = Page::default();
    let is_alone = text.trim().starts_with('{') && text.trim().ends_with('}');
    let cells = is_alone.then(|| page.notebook(json.documents())).flatten();
    let cells = cells.filter(|&cells| cells > 0).ok_or(Refusal::Mismatch)?;
    Ok(Box::new(Notebook { json, page, cells, lines: text::lines(text).count() }))
}

fn member<'a>(object: Value<'a>, key: &str) -> Option<Value<'a>> {
    object.members().find(|member| member.key() == key)
}

/// A string, or a list of strings with `between` after each but the last.
fn joined(value: Value<'_>, between: &str) -> String {
    let lines: Vec<Cow<str>> =
        json::elements(value).map(|it| json::unescape(it.content())).collect();
    lines.join(between)
}

impl Page {
    /// Gives the number of cells, unless this is no notebook.
    fn notebook(&mut self, documents: Value) -> Option<usize> {
        let [root] = documents.members().take(2).collect::<Vec<_>>()[..] else { return None };
        member(root, "nbformat").filter(|version| version.text() == "4")?;
        let cells = member(root, "cells").filter(|cells| cells.is_array())?;
        cells.members().enumerate().try_for_each(|(index, cell)| self.cell(index, cell))?;
        Some(cells.members().count())
    }

    fn cell(&mut self, index: usize, cell: Value) -> Option<()> {
        let mut title = format!("[cell {index}: {}", member(cell, "cell_type")?.string()?);
        if let Some(id) = member(cell, "id") {
            title.extend([", id ", id.content()]);
        }
        match member(cell, "execution_count").map(Value::text) {
            Some("null") => title += ", not run",
            Some(count) => title.extend([", run ", count]),
            None => {}
        }
        let tags = member(cell, "metadata").and_then(|metadata| member(metadata, "tags"));
        if let Some(tags) = tags.filter(|tags| !tags.is_leaf()) {
            title.extend([", tags ", tags.text()]);
        }
        let outputs = member(cell, "outputs").into_iter().flat_map(Value::members);
        let is_error = |output: Value| member(output, "ename").is_some();
        let merit = if outputs.clone().any(is_error) { Merit::Cause } else { Merit::Sample };
        let pointer = format!("/cells/{index}");
        let source = joined(member(cell, "source")?, "");
        let opening = self.block(&(title + "]"), &source, merit, None, &pointer);
        for attachment in member(cell, "attachments").into_iter().flat_map(Value::members) {
            let note = format!("{NOTE}attachment {}, at {pointer}/attachments)", attachment.key());
            self.block(&note, "", Merit::Routine, Some(opening), "");
        }
        for (index, output) in outputs.enumerate() {
            self.output(output, opening, &format!("{pointer}/outputs/{index}"))?;
        }
        Some(())
    }

    fn output(&mut self, output: Value, cell: usize, pointer: &str) -> Option<()> {
        let field = |key| member(output, key);
        let (title, text, merit) = match field("output_type")?.content() {
            "stream" => (
                format!("[{}]", field("name")?.content()),
                joined(field("text")?, ""),
                Merit::Context,
            ),
            "error" => {
                let [name, message] = [field("ename")?, field("evalue")?].map(|it| joined(it, ""));
                let error = format!("{name}: {message}");
                let mut trace = text::strip_ansi(&joined(field("traceback")?, "\n")).into_owned();
                // Python's trace ends with the error, but that of another kernel may not.
                if !trace.contains(&error) {
                    trace.extend([if trace.is_empty() { "" } else { "\n" }, &error]);
                }
                ("[error]".to_owned(), trace, Merit::Failure)
            }
            _ => ("[output]".to_owned(), display(field("data")?, pointer), Merit::Context),
        };
        let shown: String =
            text.lines().flat_map(|line| [terminal::visible(line), "\n".into()]).collect();
        self.block(&title, &shown, merit, Some(cell), pointer);
        Some(())
    }

    /// Adds a text under its title, and gives its first part. That and the last have the merit.
    fn block(
        &mut self,
        title: &str,
        text: &str,
        merit: Merit,
        parent: Option<usize>,
        pointer: &str,
    ) -> usize {
        let (first, start) = (self.parts.len(), self.text.len());
        self.text.extend([title, "\n"]);
        let mut copied = 0;
        for blob in encoded::blobs(text) {
            let _ = write!(
                self.text,
                "{}{NOTE}{blob}, at {pointer})",
                text.span(copied..blob.bytes.start)
            );
            copied = blob.bytes.end;
        }
        self.text += text.span(copied..);
        self.text.extend((!self.text.ends_with('\n')).then_some('\n'));
        let (mut from, end) = (start, self.text.len());
        while from < end {
            let line_end =
                memchr::memchr(b'\n', self.text.as_bytes().get(from + PART..).unwrap_or_default());
            let until = line_end.map_or(end, |length| from + PART + length + 1);
            let from_an_end = (from - start).min(end - until);
            let merit = if from_an_end == 0 { merit } else { Merit::Routine };
            let unit = Unit::new(Need::Wanted, merit).ranked(-(from_an_end as f32));
            self.parts
                .push((from..until, unit.under(if from == start { parent } else { Some(first) })));
            from = until;
        }
        first
    }
}

/// The readable form of a result, and a note for each other form that may hold more.
fn display(data: Value, pointer: &str) -> String {
    let readable = READABLE.iter().find_map(|form| member(data, form));
    let mut shown = readable.map(|text| joined(text, "")).unwrap_or_default();
    // Such as `<IPython.core.display.HTML object>`.
    let says_nothing = shown.is_empty() || shown.starts_with('<');
    for form in data.members().filter(|form| !READABLE.contains(&form.key())) {
        if says_nothing || !form.key().starts_with("text/") {
            let (name, size) = (form.key(), encoded::size(form.bytes().len()));
            let step = name.replace('~', "~0").replace('/', "~1");
            shown.extend((!shown.is_empty() && !shown.ends_with('\n')).then_some('\n'));
            let _ = write!(shown, "{NOTE}{size} at {pointer}/data/{step})");
        }
    }
    shown
}

impl Notebook<'_> {
    fn rendered(&self, focus: &Focus, need: Need) -> Box<dyn Draft + '_> {
        let mut excerpt = Excerpt::new(&self.page.text);
        for (bytes, unit) in &self.page.parts {
            let need = if unit.merit >= Merit::Cause { unit.need } else { need };
            excerpt.push(bytes.clone(), Unit { need, ..*unit });
        }
        excerpt.focus(focus);
        let cells = text::counted(self.cells, "cell");
        Box::new(Rendered {
            excerpt,
            omitted: format!(
                "notebook of {cells} as text; metadata and other forms of output omitted"
            ),
            name: "notebook as text",
            hint: "--path /cells/N | --grep RE",
            lines: self.lines,
        })
    }
}

impl Document for Notebook<'_> {
    fn lossless(&self) -> Option<Lossless> {
        self.json.lossless()
    }

    fn minified(&self) -> Option<String> {
        self.json.minified()
    }

    fn denoised<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        Some(self.rendered(focus, Need::Wanted))
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        self.rendered(focus, if focus.query.is_some() { Need::Spare } else { Need::Wanted })
    }
}
