//! Finds what nobody reads in a document, and the note that stands for each such value.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::Json;
use super::passages::Passages;
use super::syntax::{NOTE, unescape};
use super::tape::{Place, Value};
use super::tree::pointer_step;
use crate::formats::bulk::{self, FEWEST_CHECKSUMS};
use crate::rules::{self, Label, Mark, Subject};
use crate::select::{Focus, Reason};
use crate::signals::{encoded, frame, time};
use crate::text::{self, Slice};

/// A smaller value takes little more room than a note about it.
const SMALLEST: usize = 120;
/// The bytes of a checksum with its quotes and the name of its algorithm.
const CHECKSUM_SIZES: Range<usize> = 30..SMALLEST + 30;
/// Rules see no more than this many bytes of a value, and none takes a cut one for a passing case.
const JUDGED: usize = 4000;
/// With fewer bytes beside each checksum, there is not even a name.
const LEAST_BESIDE: usize = 8;
/// Fewer points are read at a glance.
const SHORTEST_FLAT: usize = 20;
/// Of a shorter trace, every frame is worth its room.
const FEWEST_FRAMES: usize = 6;

/// What becomes of one value.
pub enum Fold {
    /// This note stands in its place.
    Note(String),
    /// It is a string, and this is its content with notes in place of some parts.
    Text(String),
    /// It leaves its array, where it is counted under this noun.
    Item(&'static str),
}

/// The folds of a document, by the ids of their values.
#[derive(Default)]
pub struct Noise(Vec<Folded>);

/// A value's id, its fold, and the reason, which the many items of a report share.
type Folded = (u32, Fold, Arc<Reason>);

impl Noise {
    /// For a draft that shows all the rest, and so may refer to any of it.
    pub fn with_passages(json: &Json, focus: &Focus) -> Self {
        Finder::new(json, focus, Some(Passages::default())).run()
    }

    pub fn of(json: &Json, focus: &Focus) -> Self {
        Finder::new(json, focus, None).run()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn among(&self, ids: Range<u32>) -> &[Folded] {
        let [start, end] = [ids.start, ids.end].map(|id| self.0.partition_point(|it| it.0 < id));
        &self.0[start..end]
    }

    pub fn fold(&self, value: Value) -> Option<&Fold> {
        self.among(value.id()..value.id() + 1).first().map(|(_, fold, _)| fold)
    }

    pub fn is_note(&self, value: Value) -> bool {
        matches!(self.fold(value), Some(Fold::Note(_)))
    }

    pub fn reason(&self, value: Value) -> Option<&Reason> {
        self.among(value.id()..value.id() + 1).first().map(|(.., reason)| &**reason)
    }

    /// The noun for an item that leaves its array.
    pub fn noun(&self, value: Value) -> Option<&'static str> {
        match self.fold(value)? {
            Fold::Item(noun) => Some(noun),
            Fold::Note(_) | Fold::Text(_) => None,
        }
    }

    /// Whether some array inside the value loses items.
    pub fn thins(&self, value: Value) -> bool {
        let inside = self.among(value.id() + 1..value.ids().end);
        inside.iter().any(|(_, fold, _)| matches!(fold, Fold::Item(_)))
    }

    /// The values at or inside this one that are shown otherwise than they came.
    pub fn rewritten<'v>(&self, value: Value<'v>) -> impl Iterator<Item = Value<'v>> {
        let folds = self.among(value.ids()).iter();
        folds
            .filter(|(_, fold, _)| !matches!(fold, Fold::Item(_)))
            .map(move |it| value.tape.value(it.0))
    }

    /// The value's JSON, with its notes.
    pub fn text<'v>(&self, value: Value<'v>) -> Cow<'v, str> {
        let (whole, start) = (value.text(), value.bytes().start);
        let (mut text, mut copied) = (String::new(), 0);
        for (id, fold, _) in self.among(value.ids()) {
            let (opening, content) = match fold {
                Fold::Note(note) => (NOTE, note),
                Fold::Text(content) => ("", content),
                Fold::Item(_) => continue,
            };
            let bytes = value.tape.value(*id).bytes();
            text.extend([whole.span(copied..bytes.start - start), "\"", opening, content, "\""]);
            copied = bytes.end - start;
        }
        if copied == 0 { whole.into() } else { (text + whole.span(copied..)).into() }
    }

    /// The bytes of [`Self::text`], or `usize::MAX` if they are many more than `limit`.
    pub fn size(&self, value: Value, limit: usize) -> usize {
        let folds = self.among(value.ids());
        if folds.len() > limit {
            return usize::MAX;
        }
        folds.iter().fold(value.bytes().len(), |size, (id, fold, _)| match fold {
            Fold::Note(text) | Fold::Text(text) => {
                size + text.len() - value.tape.value(*id).content().len()
            }
            Fold::Item(_) => size,
        })
    }

    /// A string's content, with its notes.
    pub fn content<'v>(&'v self, value: Value<'v>) -> &'v str {
        match self.fold(value) {
            Some(Fold::Text(content)) => content,
            _ => value.content(),
        }
    }
}

struct Finder<'a, 'f> {
    json: &'a Json<'a>,
    focus: &'f Focus,
    folds: Vec<Folded>,
    checksums: Vec<Folded>,
    /// The bytes of the checksums with their keys.
    checksum_bytes: usize,
    passages: Option<Passages<'a>>,
    /// The keys and indexes that lead to the value at hand.
    path: Vec<Step<'a>>,
    /// Where a member is spelled out for the rules.
    spelling: String,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

fn add(folds: &mut Vec<Folded>, value: Value, fold: Fold, reason: Reason) {
    let shared = folds.last().map(|(.., last)| last).filter(|last| ***last == reason).cloned();
    folds.push((value.id(), fold, shared.unwrap_or_else(|| reason.into())));
}

fn pointer(json: &Json, path: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => format!("/{}", pointer_step(key)),
        Step::Index(index) => format!("/{index}"),
    };
    json.pointer.clone() + &path.iter().map(step).collect::<String>()
}

impl<'a, 'f> Finder<'a, 'f> {
    fn new(json: &'a Json, focus: &'f Focus, passages: Option<Passages<'a>>) -> Self {
        let (folds, checksums, path, spelling) = Default::default();
        Self { json, focus, folds, checksums, checksum_bytes: 0, passages, path, spelling }
    }

    fn run(mut self) -> Noise {
        let root = self.json.tape.root();
        self.members(root, "");
        // Where there is little else, the checksums are what was asked for.
        let rest = root.bytes().len() - self.checksum_bytes;
        if self.checksums.len() >= FEWEST_CHECKSUMS && rest > self.checksums.len() * LEAST_BESIDE {
            self.folds.append(&mut self.checksums);
        }
        self.folds.sort_unstable_by_key(|(id, ..)| *id);
        Noise(self.folds)
    }

    /// What the rules say of the value, spelled as `"key":value`.
    fn judged(&mut self, key: &str, value: Value) -> rules::Found {
        if let Some(member) = value.member() {
            return rules::of(Subject::Member, member.span(..JUDGED));
        }
        self.spelling.clear();
        self.spelling.extend(["\"", key, "\":", value.text().span(..JUDGED)]);
        rules::of(Subject::Member, &self.spelling)
    }

    /// In any other draft, what the query finds is ranked like the rest.
    fn shows_the_rest(&self) -> bool {
        self.passages.is_some()
    }

    fn is_sought(&self, key: &str, value: Value) -> bool {
        self.is_pinned(value)
            || [key, value.text()].iter().any(|text| bulk::is_asked(self.focus, text))
    }

    /// The user's patterns are written for the input's own text, and not for our JSON.
    fn is_pinned(&self, value: Value) -> bool {
        if self.focus.keep.is_empty() && self.focus.rules.is_empty() {
            return false;
        }
        let Place { key, bytes } = self.json.place(value);
        bulk::is_pinned(self.focus, self.json.quote(key..bytes.end))
    }

    /// `key` is the container's own, or that of the array that it is in.
    fn members(&mut self, container: Value<'a>, key: &'a str) {
        let is_array = container.is_array();
        let count = container.members().count();
        let is_trace = is_array
            && count >= FEWEST_FRAMES
            && container.member().is_some()
            && self.judged(key, container).marks.has(Mark::Trace);
        for (index, member) in container.members().enumerate() {
            // A trace's ends say what was running, and where it broke.
            let noise = if is_trace && (1..count - 1).contains(&index) && is_library_frame(member) {
                Some(("library frame", Reason::Noise { what: "library frames", rule: None }))
            } else if is_array && member.is_object() {
                let found = self.judged(key, member);
                match found.label() {
                    Label::Passing => Some(("passing case", bulk::reason("passing", found))),
                    Label::Progress => Some(("progress report", bulk::reason("progress", found))),
                    _ => None,
                }
            } else {
                None
            };
            if let Some((noun, reason)) = noise
                && !(self.shows_the_rest() && self.is_sought("", member))
            {
                add(&mut self.folds, member, Fold::Item(noun), reason);
            } else if member.bytes().len() >= CHECKSUM_SIZES.start {
                let key = if is_array { key } else { member.key() };
                self.path.push(if is_array { Step::Index(index) } else { Step::Key(key) });
                self.value(member, key);
                self.path.pop();
            }
        }
    }

    fn value(&mut self, value: Value<'a>, key: &'a str) {
        let size = value.bytes().len();
        let is_record = value.is_container() && value.member().is_none();
        let found = if is_record { rules::Found::default() } else { self.judged(key, value) };
        let label = found.label();
        if label == Label::Checksum && CHECKSUM_SIZES.contains(&size) {
            if !value.is_container() && !self.is_sought(key, value) {
                let note = Fold::Note("… checksum".to_owned());
                add(&mut self.checksums, value, note, bulk::reason("checksums", found));
                self.checksum_bytes += size + value.key().len();
            }
            return;
        }
        let fold = if label == Label::Bookkeeping && size >= SMALLEST && !self.is_sought(key, value)
        {
            Some((Fold::Note("… bookkeeping".to_owned()), bulk::reason("bookkeeping", found)))
        } else if value.string().is_some() {
            self.string(value, key)
        } else {
            match flat_series(value) {
                Some(note) if !self.is_pinned(value) => Some((Fold::Note(note), Reason::SaidOnce)),
                _ => None,
            }
        };
        match fold {
            Some((fold, reason)) => add(&mut self.folds, value, fold, reason),
            None if value.is_container() => self.members(value, key),
            None => {}
        }
    }

    fn string(&mut self, value: Value<'a>, key: &'a str) -> Option<(Fold, Reason)> {
        let string = value.content();
        if string.len() < SMALLEST || self.is_pinned(value) {
            return None;
        }
        let (mut text, mut copied) = (String::new(), 0);
        for blob in encoded::blobs(string) {
            let note = format!("… {blob}, at {}", pointer(self.json, &self.path));
            if blob.bytes.start == 0 && unescape(string.span(blob.bytes.end..)).trim().is_empty() {
                return Some((Fold::Note(note), bulk::BASE64));
            }
            text.extend([string.span(copied..blob.bytes.start), "(", &note, ")"]);
            copied = blob.bytes.end;
        }
        if copied > 0 {
            return Some((Fold::Text(text + string.span(copied..)), bulk::BASE64));
        }
        let (json, path) = (self.json, &self.path);
        let short = self.passages.as_mut()?.shorten(key, string, || pointer(json, path))?;
        Some((Fold::Text(short), Reason::SaidOnce))
    }
}

/// A frame is a line of a printed trace, or a record with a line number and a path or a class.
fn is_library_frame(item: Value) -> bool {
    if let Some(line) = item.string() {
        let line = format!("  {}", unescape(line));
        return frame::is_frame(line.lines().next().unwrap_or_default())
            && frame::is_library(&line);
    }
    let is_number = |member: Value| member.content().parse::<i32>().is_ok();
    let is_place = |string: &&str| !string.contains(' ') || string.contains(":\\\\");
    let places = item.members().filter_map(Value::string).filter(is_place);
    let places: Vec<_> = places.map(|place| format!("at {}", unescape(place))).collect();
    let is_own =
        item.members().any(|it| matches!(it.key(), "in_app" | "inApp") && it.text() == "true");
    item.members().any(is_number) && !is_own && frame::is_library(&places.join(" "))
}

/// The note for points at even steps of time whose other values never change. It says all that
/// they do. A missing point would be news, so such a series stays.
pub fn flat_series(array: Value) -> Option<String> {
    if !array.is_array() || array.members().nth(SHORTEST_FLAT - 1).is_none() {
        return None;
    }
    let (first, second) = (array.members().next()?, array.members().nth(1)?);
    let pairs = first.members().zip(second.members());
    let field = pairs.clone().position(|(one, next)| one.text() != next.text())?;
    let clock = |point| Value::members(point).nth(field);
    let millis = |point| {
        let text = clock(point)?.content();
        let time = time::epoch(text).or_else(|| time::parse(text))?;
        Some(i128::from(time.seconds) * 1000 + i128::from(time.nanos / 1_000_000))
    };
    // What comes before a point's time, and after it.
    let around = |point| {
        let (own, start) = (clock(point)?.bytes(), point.bytes().start);
        Some([point.text().span(..own.start - start), point.text().span(own.end - start..)])
    };
    let (start, others) = (millis(first)?, around(first)?);
    let step = Some(millis(second)? - start).filter(|&step| step != 0)?;
    let (mut count, mut last) = (0, first);
    for point in array.members() {
        if millis(point)? != start + step * count as i128 || around(point)? != others {
            return None;
        }
        (count, last) = (count + 1, point);
    }
    let values = first.members().enumerate().filter(|&(at, _)| at != field);
    let value = |(_, it): (_, Value)| {
        format!("{}{}{}", it.key(), if first.is_object() { "=" } else { "" }, it.text())
    };
    let values = values.map(value).collect::<Vec<_>>().join(" ");
    let note = format!(
        "… {}, every {} s from {} to {}, all {values}",
        text::counted(count, "point"),
        step.abs() as f64 / 1e3,
        clock(first)?.content(),
        clock(last)?.content(),
    );
    let is_short = !values.is_empty() && values.len() <= SMALLEST;
    is_short.then(|| note.replace('\\', "\\\\").replace('"', "\\\""))
}
