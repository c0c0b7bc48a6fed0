//! Finds the texts that a document carries: a string of many lines or of JSON, or records that
//! each hold one line of a log. They are found by shape, and read by their own format elsewhere.

use std::ops::Range;

use super::Json;
use super::cells::Cells;
use super::collection::Collection;
use super::parse::extent;
use super::syntax::unescape;
use super::tape::Value;
use super::tree::pointer_step;
use crate::judge::records::Sampled;
use crate::signals::{encoded, level, time};
use crate::text::{self, Slice};

/// A text of fewer bytes or lines reads well enough where it is.
const SMALLEST: usize = 1000;
const FEWEST_LINES: usize = 12;
/// JSON in a string is read if it takes one in this many of the document's bytes. The small
/// payloads of many records read better in their rows.
const JSON_ONE_IN: usize = 10;
/// Among this many opening values of an array of lines, one is a text of at least this many bytes.
const OPENING_VALUES: usize = 100;
const SHORTEST_LINE: usize = 20;
/// A line's own time comes within this many bytes.
const HEAD: usize = 200;
/// Records with more fields that sort them into groups are data, and not only a log's envelope.
const MOST_LABELS: usize = 3;
/// A longer value beside a text is not one of its labels.
const LONGEST_LABELS: usize = 160;
/// A text's labels are among this many opening members of its record.
const OPENING_MEMBERS: usize = 12;

pub struct Carried {
    pub pointer: String,
    pub text: String,
    /// What a reader should know about it: its labels, and what became of the other fields.
    pub remarks: Vec<String>,
    /// The short strings beside it, of which one may name the file that it is from.
    pub beside: Vec<String>,
    /// The bytes of minified JSON that hold it.
    pub size: usize,
    /// Whether it is a string of JSON that is worth reading as such.
    pub is_json: bool,
    pub(super) id: u32,
    /// For each record, the line of the text that it starts; none if the text is one string.
    starts: Vec<u32>,
}

impl Carried {
    pub fn is_of_records(&self) -> bool {
        !self.starts.is_empty()
    }

    /// The text that this very value carries.
    pub(super) fn at(value: Value, pointer: &str) -> Option<Self> {
        let (pointer, size, id) = (pointer.to_owned(), value.bytes().len(), value.id());
        let (text, remarks, beside, starts) = Default::default();
        let is_json = holds_json(value);
        let mut carried = Self { pointer, text, remarks, beside, size, is_json, id, starts };
        match value.string() {
            Some(string) => carried.text = unescape(string).into_owned(),
            None => carried.join(value)?,
        }
        Some(carried)
    }

    /// Puts the records' lines together, each after its labels and, if it has none, its time.
    fn join(&mut self, array: Value) -> Option<()> {
        // Most arrays are data, and a look at their first values spares lining them up.
        let is_line = |string: &str| string.len() >= SHORTEST_LINE && string.contains([' ', '\\']);
        let mut opening = array.descendants().take(OPENING_VALUES).filter_map(Value::string);
        let is_long = array.is_array() && array.members().nth(FEWEST_LINES).is_some();
        (is_long && opening.any(is_line)).then_some(())?;
        let rows = Cells::members(array);
        let envelope = Envelope::of(&Collection::sample(array, &rows)?)?;
        let collection = Collection::new(array, &rows)?;
        let line = collection.field(&envelope.line)?;
        let time = envelope.time.as_ref().and_then(|name| collection.field(name));
        let labels: Vec<usize> =
            envelope.labels.iter().filter_map(|name| collection.field(name)).collect();
        let mut lines = 0;
        for row in 0..rows.len() {
            let cell =
                |field: usize| collection.cells[field].get(row).map(|it| unescape(it.content()));
            // A missing label keeps its place, so that the next is not taken for it.
            let values: Vec<_> = labels.iter().map(|&at| cell(at).unwrap_or("-".into())).collect();
            let label = if values.is_empty() {
                String::new()
            } else {
                format!("[{}] ", text::inert(&values.join("/")))
            };
            let written = |time: std::borrow::Cow<str>| {
                time::epoch(&time).map_or(format!("{time} "), |it| format!("{it} "))
            };
            let mut time = time.and_then(cell).map(written);
            // A record with no line, or of another shape, is a line as it stands.
            let own = cell(line).or_else(|| Some(rows.get(row)?.text().into()))?;
            self.starts.push(lines);
            for line in own.strip_suffix('\n').unwrap_or(&own).split('\n') {
                self.text.extend([&label, &time.take().unwrap_or_default(), line, "\n"]);
                lines += 1;
            }
        }
        self.remarks.push(envelope.remark(rows.len()));
        let records = collection.records();
        let others =
            records.summaries().into_iter().filter(|it| it.field != line && Some(it.field) != time);
        self.remarks.extend(others.map(|summary| summary.text));
        Some(())
    }
}

/// The fields of records that only wrap a log's lines, by name.
struct Envelope {
    line: String,
    /// The records' time, if the lines have none of their own.
    time: Option<String>,
    labels: Vec<String>,
}

impl Envelope {
    fn of(sample: &Collection) -> Option<Self> {
        let records = sample.records();
        let varying = records.sampled().iter().filter(|field| field.varies());
        let (times, rest): (Vec<&Sampled>, Vec<_>) =
            varying.partition(|field| field.times().is_some());
        let breaks = |field: &&Sampled| {
            field.values.iter().map(|it| it.matches([' ', ',']).count()).sum::<usize>()
        };
        let line = rest.iter().copied().filter(|field| field.is_full()).max_by_key(breaks)?;
        let (labels, others): (Vec<&Sampled>, Vec<_>) = rest
            .into_iter()
            .filter(|field| field.name != line.name)
            .partition(|field| field.is_grouping());
        // Records that have a level of their own are the events, and not around them.
        let is_envelope = labels.len() <= MOST_LABELS
            && labels
                .iter()
                .all(|label| !level::is_key(&label.name) && label.mostly(|it| !it.contains(' ')))
            && others.iter().all(|field| field.is_id())
            && !sample.has_bulky_cells();
        is_envelope.then_some(())?;
        let time = match line.mostly(|line| time::stamps(line.span(..HEAD)).next().is_some()) {
            true => None,
            false if line.repeats() && line.mostly(|it| it.split([' ', ',']).nth(3).is_some()) => {
                Some(times.first()?.name.clone())
            }
            false => return None,
        };
        let labels = labels.iter().map(|label| label.name.clone()).collect();
        Some(Self { line: line.name.clone(), time, labels })
    }

    /// Says how many records there are, and what was put before each of their lines.
    fn remark(&self, records: usize) -> String {
        let records = text::counted(records, "record");
        let labels = (!self.labels.is_empty()).then(|| format!("[{}]", self.labels.join("/")));
        let opening: Vec<String> = labels.into_iter().chain(self.time.clone()).collect();
        match opening.is_empty() {
            true => records,
            false => format!("{records}, each line after its {}", opening.join(" and ")),
        }
    }
}

impl Json<'_> {
    /// The texts in the document, in order.
    pub fn carried(&self) -> Vec<Carried> {
        all(self.tape.root())
    }

    /// The bytes of the minified document.
    pub fn size(&self) -> usize {
        self.tape.root().bytes().len()
    }

    /// The lines of the input that hold these lines of each carried text.
    pub fn lines_holding<'c>(
        &self,
        texts: impl Iterator<Item = (&'c Carried, Vec<Range<usize>>)>,
    ) -> Vec<Range<usize>> {
        let mut held = Vec::new();
        for (carried, lines) in texts {
            let value = self.tape.value(carried.id);
            let rows = Cells::members(value);
            let holder = |line: usize| {
                let row =
                    carried.starts.partition_point(|&start| start as usize <= line).checked_sub(1);
                self.place(row.and_then(|row| rows.get(row)).unwrap_or(value)).bytes
            };
            // All the lines of a string are in one place.
            let distinct = if carried.is_of_records() { lines.len() } else { 1 };
            let lines = lines.iter().filter(|lines| !lines.is_empty()).take(distinct);
            held.extend(lines.map(|it| holder(it.start).start..holder(it.end - 1).end));
        }
        self.lines_touched(held.into_iter())
    }
}

pub(super) fn all(root: Value) -> Vec<Carried> {
    let mut found = Vec::new();
    visit(root, &mut String::new(), None, &mut found);
    found
}

/// Whether the value is a string that is all JSON, and a large part of its document.
fn holds_json(value: Value) -> bool {
    let is_large = value.bytes().len() * JSON_ONE_IN >= value.tape.root().bytes().len();
    let string = value.string().filter(|string| is_large && string.starts_with(['{', '[']));
    string.map(unescape).is_some_and(|text| extent(&text).length == text.trim_end().len())
}

/// `record` is the nearest object above the value that is one of several in an array.
fn visit(value: Value, pointer: &mut String, record: Option<Value>, found: &mut Vec<Carried>) {
    let has_lines = |string: &str| {
        let is_most = |blob: encoded::Blob| blob.bytes.len() * 2 > string.len();
        string.matches("\\n").nth(FEWEST_LINES).is_some() && !encoded::blobs(string).any(is_most)
    };
    if (value.string().is_none_or(has_lines) || holds_json(value))
        && let Some(mut carried) = Carried::at(value, pointer)
    {
        carried.remarks.splice(..0, record.and_then(labels));
        return found.push(carried);
    }
    let (length, is_list) = (pointer.len(), value.is_array() && value.members().nth(1).is_some());
    for (index, member) in
        value.members().enumerate().filter(|(_, it)| it.bytes().len() >= SMALLEST)
    {
        pointer.push('/');
        *pointer += &if value.is_object() { pointer_step(member.key()) } else { index.to_string() };
        let record = if is_list && member.is_object() { Some(member) } else { record };
        let before = found.len();
        visit(member, pointer, record, found);
        if let ([carried], true) = (&mut found[before..], member.string().is_some()) {
            let strings = value.members().take(OPENING_MEMBERS).filter_map(Value::string);
            carried
                .beside
                .extend(strings.filter(|it| it.len() <= LONGEST_LABELS).map(str::to_owned));
        }
        pointer.truncate(length);
    }
}

/// The opening small members of a record, which tell its text from those of the others.
fn labels(record: Value) -> Option<String> {
    let small =
        record.members().take(OPENING_MEMBERS).filter(|it| it.bytes().len() <= LONGEST_LABELS);
    let named = small
        .flat_map(Value::subtree)
        .filter(|value| !value.is_container() && !value.key().is_empty());
    let pairs: Vec<String> = named.map(|it| format!("{}={}", it.key(), it.content())).collect();
    (!pairs.is_empty()).then(|| text::clip(&pairs.join(" "), LONGEST_LABELS).into_owned())
}
