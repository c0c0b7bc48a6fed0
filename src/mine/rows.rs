//! A log as rows: one for each event, with its time, level, kind and named fields. Text is pushed
//! in pieces, and a column costs nothing until it is asked for.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::block::{self, BLOCK_BYTES, BLOCK_LINES};
use super::kind::Kind;
use super::kinds::Kinds;
use super::layout::{Layout, Opening};
use super::line::Row;
use super::scan::Role;
use super::style::is_indented;
use super::{alarm, fields, trace};
use crate::signals::severity::Severity;
use crate::signals::terminal;
use crate::signals::time::{Calendar, Time};
use crate::text::{self, Slice};

const FIELD_LIMIT: usize = 500;
const SOURCE: &str = "source";
/// The columns that every log has.
const BUILT_IN: [&str; 5] = ["line", "text", "time", "level", "kind"];

/// The named fields in this text, in order of first sight, and unique in any letter case.
pub fn field_names(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text::lines(text).map(|(line, _)| line).collect();
    let mut layout = learn(&lines[..lines.len().min(BLOCK_LINES)]);
    layout.extend(&lines);
    let mut seen: HashSet<String> = BUILT_IN.map(str::to_owned).into_iter().collect();
    let joined = layout.joined(&lines);
    let names = lines.iter().enumerate().flat_map(|(at, line)| {
        let line = joined.line(at).unwrap_or(line);
        let (line, text) = (terminal::visible(line), opened(&layout, line));
        let Opening { prefix, body_start, style, .. } = layout.opening(&text);
        let mut names = Vec::from_iter((!prefix.name.is_empty()).then(|| SOURCE.to_owned()));
        if style.wrapper.is_some() {
            names.extend(fields::names(text.span(body_start..)));
        }
        names.extend(fields::names(line.span(prefix.end..)));
        names
    });
    names.filter(|name| seen.insert(name.to_ascii_lowercase())).take(FIELD_LIMIT).collect()
}

/// A line out of its record, however long it is.
fn opened<'a>(layout: &Layout, line: &'a str) -> Cow<'a, str> {
    match layout.unwrapped(line) {
        Some(opened) => opened.into(),
        None => terminal::visible(line),
    }
}

fn learn(lines: &[&str]) -> Arc<Layout> {
    Arc::new(Layout::learn(&lines.iter().map(|line| Row::clean(line)).collect::<Vec<_>>()))
}

#[derive(Default)]
pub struct Reader {
    text: String,
    /// Where the text that is not yet cut into events starts, and the lines before it.
    cut: usize,
    lines: usize,
    /// The line ends in the text that is not yet cut.
    waiting: usize,
    has_ended: bool,
    layout: Option<Arc<Layout>>,
    calendar: Calendar,
    kinds: Option<NamedKinds>,
    /// One block's events, and how many of them have been given.
    events: Vec<Entry>,
    given: usize,
}

#[derive(Default)]
struct NamedKinds {
    kinds: Kinds,
    names: Vec<Arc<str>>,
}

struct Entry {
    line: usize,
    bytes: Range<usize>,
    /// After the last piece of the first line that follows it at once.
    first_line_end: usize,
    /// The first line, if it came in pieces.
    joined: Option<Box<str>>,
    /// Whether this is only a piece of an earlier event's first line, which other lines cut off.
    is_piece: bool,
    time: Option<Time>,
    kind: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
pub struct Event<'a> {
    reader: &'a Reader,
    entry: &'a Entry,
}

impl Reader {
    pub fn new() -> Self {
        Self::default()
    }

    /// Also sorts the events into kinds, which takes about as long as all the rest.
    #[must_use]
    pub fn with_kinds(self) -> Self {
        Self { kinds: Some(NamedKinds::default()), ..self }
    }

    /// Adds the next piece of the log, which may end anywhere.
    pub fn push(&mut self, piece: &str) {
        if self.given == self.events.len() {
            self.text.drain(..std::mem::take(&mut self.cut));
            (self.events, self.given) = (Vec::new(), 0);
        }
        self.waiting += memchr::memchr_iter(b'\n', piece.as_bytes()).count();
        self.text += piece;
    }

    /// Says that there is no more text.
    pub fn end(&mut self) {
        self.has_ended = true;
    }

    /// Moves to the next event. False means that more text is needed, or that the log is over.
    pub fn advance(&mut self) -> bool {
        while self.given == self.events.len() {
            if !self.read_block() {
                return false;
            }
        }
        self.given += 1;
        true
    }

    /// The event that [`Self::advance`] moved to.
    pub fn event(&self) -> Event<'_> {
        Event { reader: self, entry: &self.events[self.given - 1] }
    }

    /// Cuts the next block into events, if all of it has come.
    fn read_block(&mut self) -> bool {
        let rest = self.text.span(self.cut..);
        let may_be_whole =
            self.waiting >= BLOCK_LINES || self.waiting > 0 && rest.len() >= BLOCK_BYTES;
        if rest.is_empty() || !self.has_ended && !may_be_whole {
            return false;
        }
        let (mut lines, mut start, mut is_whole) = (Vec::new(), 0, false);
        for (line, next) in text::lines(rest).take_while(|(_, next)| *next <= rest.len()) {
            lines.push(self.cut + start..self.cut + start + line.len());
            start = next;
            let latest = lines.iter().rev().map(|bytes| self.text.span(bytes.clone()));
            is_whole = block::is_full(lines.len(), start, latest);
            if is_whole {
                break;
            }
        }
        let mut ended_lines = lines.len();
        if !is_whole && !self.has_ended {
            return false;
        } else if !is_whole && start < rest.len() {
            lines.push(self.cut + start..self.text.len());
            start = rest.len();
        }
        let mut end = self.cut + start;
        self.cut_events(&lines);
        // The last event may go on in the next block, so it is read again with that.
        let mut taken = lines.len();
        if is_whole
            && self.events.len() > 1
            && let Some(last) = self.events.pop_if(|last| !last.is_piece)
        {
            (taken, end) = (last.line - self.lines - 1, last.bytes.start);
            ended_lines = taken;
        }
        (self.cut, self.lines, self.waiting) =
            (end, self.lines + taken, self.waiting - ended_lines);
        self.name_kinds();
        true
    }

    fn cut_events(&mut self, lines: &[Range<usize>]) {
        let texts: Vec<&str> = lines.iter().map(|bytes| self.text.span(bytes.clone())).collect();
        if let (None, Some(first)) = (&self.layout, texts.first()) {
            self.calendar = Calendar::opening_with(first);
        }
        let layout = self.layout.get_or_insert_with(|| learn(&texts));
        layout.extend(&texts);
        self.events.clear();
        self.given = 0;
        // The line that opened the last event, and the frame that this line follows.
        let (mut head, mut above) = (None::<(Cow<str>, Opening)>, None::<String>);
        let joined = layout.joined(&texts);
        for (at, (bytes, text)) in lines.iter().zip(texts).enumerate() {
            let number = self.lines + 1 + at;
            if let Some(first) = joined.first_of(at) {
                add_piece(&mut self.events, self.lines + 1 + first, number, bytes.clone());
                continue;
            }
            let line = layout.read(joined.line(at).unwrap_or(text));
            let opening = layout.opening(&line);
            let body = line.span(opening.body_start..);
            if body.is_empty() {
                continue;
            }
            if opening.stamp.is_none()
                && let Some((event, (first, own))) = self.events.last_mut().zip(head.as_ref())
                && first.span(own.prefix.name.clone()) == line.span(opening.prefix.name.clone())
            {
                let is_frame = trace::is_part(body, above.as_deref());
                let is_grave = || {
                    alarm::stated(first.span(own.body_start..), own.style.states_levels)
                        .is_some_and(|stated| stated.level.severity > Severity::Routine)
                };
                if is_frame || !opening.opens_event && (is_indented(body) || is_grave()) {
                    event.bytes.end = bytes.end;
                    above = is_frame.then(|| body.to_owned());
                    continue;
                }
            }
            let stamp = opening.collected.as_ref().or(opening.stamp.as_ref());
            self.events.push(Entry {
                line: number,
                bytes: bytes.clone(),
                first_line_end: bytes.end,
                joined: joined.line(at).map(Box::from),
                is_piece: false,
                time: stamp.map(|stamp| self.calendar.place(stamp)),
                kind: None,
            });
            (head, above) = (Some((line, opening)), None);
        }
    }

    fn name_kinds(&mut self) {
        let (Some(NamedKinds { kinds, names }), Some(layout)) = (&mut self.kinds, &self.layout)
        else {
            return;
        };
        if kinds.trim() {
            names.clear();
        }
        let mut cells = Vec::new();
        let events = self.events.iter().filter(|event| !event.is_piece);
        let rows = events.map(|event| {
            Row::new(event.line, layout.read(event.first_line(&self.text)), layout, &mut cells)
        });
        let rows: Vec<Row> = rows.collect();
        let rows: Vec<_> = rows.iter().map(|row| (row, None)).collect();
        let found = kinds.assign(&rows, &cells);
        names.extend(kinds.all[names.len()..].iter().map(|kind| Arc::from(name(kind))));
        for (event, kind) in self.events.iter_mut().filter(|event| !event.is_piece).zip(found) {
            event.kind = Some(Arc::clone(&names[kind]));
        }
    }
}

/// Adds the line of this number, which is a later piece of the line `first`.
fn add_piece(events: &mut Vec<Entry>, first: usize, number: usize, bytes: Range<usize>) {
    let Some(own) = events.iter().rposition(|event| event.line <= first) else { return };
    let (is_last, event) = (own + 1 == events.len(), &mut events[own]);
    if is_last {
        if event.line == first && event.first_line_end == event.bytes.end {
            event.first_line_end = bytes.end;
        }
        event.bytes.end = bytes.end;
    } else {
        let (time, first_line_end) = (event.time, bytes.end);
        let (joined, is_piece, kind) = (None, event.line == first, None);
        events.push(Entry { line: number, bytes, first_line_end, joined, is_piece, time, kind });
    }
}

impl Entry {
    fn first_line<'a>(&'a self, text: &'a str) -> &'a str {
        self.joined.as_deref().unwrap_or_else(|| text.span(self.bytes.start..self.first_line_end))
    }
}

/// A kind's message, with `*` wherever its lines may differ.
fn name(kind: &Kind) -> String {
    let (line, mut at, mut name) = (&*kind.first.text, kind.header_end, String::new());
    for slot in kind.slots.iter().filter(|slot| slot.cell.span().start >= kind.header_end) {
        if !slot.fixed || slot.cell.has_digit && slot.cell.role != Role::Outcome {
            name += line.span(at..slot.cell.span().start);
            name += "*";
            at = slot.cell.span().end;
        }
    }
    name + line.span(at..)
}

impl<'a> Event<'a> {
    /// The number of its first line, from 1.
    pub fn line(self) -> usize {
        self.entry.line
    }

    /// All its lines, without the last line end.
    pub fn text(self) -> &'a str {
        self.reader.text.span(self.entry.bytes.clone())
    }

    /// The same with the pieces of its first line as one.
    pub fn joined_text(self) -> Cow<'a, str> {
        let Entry { joined: Some(joined), first_line_end, bytes, .. } = self.entry else {
            return self.text().into();
        };
        [joined, self.reader.text.span(*first_line_end..bytes.end)].concat().into()
    }

    /// Whether this is no event, but a piece of one that came before the last.
    pub fn is_piece(self) -> bool {
        self.entry.is_piece
    }

    pub fn instant(self) -> Option<Time> {
        self.entry.time
    }

    pub fn level(self) -> Option<&'static str> {
        let layout = self.reader.layout.as_ref()?;
        let line = layout.read(self.first_line());
        let Opening { body_start, style, opens_event, .. } = layout.opening(&line);
        let stated = alarm::stated(line.span(body_start..), opens_event && style.states_levels);
        stated.map(|stated| stated.level.name)
    }

    /// The message with `*` for its values, if the reader was made [`Reader::with_kinds`].
    pub fn kind(self) -> Option<&'a str> {
        self.entry.kind.as_deref()
    }

    /// The value of a field in its first line, without quotes or escapes.
    pub fn field(self, name: &str) -> Option<Cow<'a, str>> {
        fn field<'a>(line: &'a str, layout: &Layout, name: &str) -> Option<Cow<'a, str>> {
            let prefix = layout.prefix(line);
            if !prefix.name.is_empty() && name.eq_ignore_ascii_case(SOURCE) {
                return Some(Cow::Borrowed(line.span(prefix.name)));
            }
            fields::value(line.span(prefix.end..), name)
        }
        let layout = self.reader.layout.as_ref()?;
        if layout.is_wrapped() {
            let line = opened(layout, self.first_line());
            if let Some(value) = fields::value(line.span(layout.opening(&line).body_start..), name)
                && !name.eq_ignore_ascii_case(SOURCE)
            {
                return Some(value.into_owned().into());
            }
        }
        match terminal::visible(self.first_line()) {
            Cow::Borrowed(line) => field(line, layout, name),
            Cow::Owned(line) => field(&line, layout, name).map(|value| value.into_owned().into()),
        }
    }

    fn first_line(self) -> &'a str {
        self.entry.first_line(&self.reader.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `column` gives for each event, with the text pushed in pieces of this many bytes.
    fn read<T>(text: &str, piece: usize, column: impl Fn(Event) -> T) -> Vec<T> {
        let (mut reader, mut rows) = (Reader::new().with_kinds(), Vec::new());
        for start in (0..text.len() + piece).step_by(piece) {
            match start < text.len() {
                true => reader.push(text.span(start..start + piece)),
                false => reader.end(),
            }
            while reader.advance() {
                rows.push(column(reader.event()));
            }
        }
        rows
    }

    #[test]
    fn events_are_the_same_however_the_text_is_cut() {
        let event = |at: usize| {
            let stamp = format!("2030-05-06T07:{:02}:{:02}Z", at / 60 % 60, at % 60);
            match at % 3 {
                0 => format!("{stamp} ERROR job {at} died\nBadState: no\n\tat a.B.c(B.java:1)\n"),
                _ => format!("{stamp} INFO job {at} done\n"),
            }
        };
        let text: String = (0..3000).map(event).collect();
        let text = text.trim_end();
        for piece in [7, 4096, text.len()] {
            let rows = read(text, piece, |it| format!("{} {}\n", it.line(), it.text()));
            let first_line = |at: usize| 1 + at + 2 * at.div_ceil(3);
            let expected: Vec<_> =
                (0..3000).map(|at| format!("{} {}", first_line(at), event(at))).collect();
            assert!(rows == expected, "in pieces of {piece}");
        }
        let kinds = read(text, 999, |it| format!("{:?} {:?}", it.level(), it.kind()));
        assert_eq!(
            kinds[..2],
            [r#"Some("ERROR") Some("job * died")"#, r#"Some("INFO") Some("job * done")"#]
        );
    }

    #[test]
    fn fields_are_named_in_every_style() {
        for (line, name, value) in [
            (r#"level=info url=/a?b=c msg="say \"hi\" x=1" x=2"#, "x", "2"),
            (r#"level=info msg="say \"hi\"""#, "msg", r#"say "hi""#),
            ("LOG: user=ann,db=shop,app= took (ms=12)", "db", "shop"),
            ("LOG: user=ann,db=shop,app= took (ms=12)", "ms", "12"),
            (r#"{"tags":["}"],"req":{"to":{"id":7}},"id":8}"#, "req.to.id", "7"),
            (r#"{"tags":["}"],"req":{"to":{"id":7}},"id":8}"#, "id", "8"),
            (r#"ERROR gone {"order": "A1"}"#, "order", "A1"),
            (
                r#"10.0.0.1 - ann [06/May/2030:07:08:09 +0000] "GET /a HTTP/1.1" 404 9"#,
                "client",
                "10.0.0.1",
            ),
            (
                r#"::1 - - [06/May/2030:07:08:09 +0000] "GET /a HTTP/2" 200 9 "-" "curl 8""#,
                "agent",
                "curl 8",
            ),
            ("May  6 07:08:09 gate sshd[41]: closed", "program", "sshd"),
            ("[pod/api-1/app] 07:08:09 up", "source", "pod/api-1/app"),
            ("api-1  | 07:08:09 up", "source", "api-1"),
        ] {
            assert!(field_names(line).contains(&name.to_owned()), "{line}");
            let values = read(line, 5, |event| event.field(name).map(Cow::into_owned));
            assert_eq!(values, [Some(value.to_owned())], "{line}");
        }
    }
}
