//! Which sources a log's lines come from, and the [`Style`] in which each source writes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::line::Row;
use super::pieces::Joined;
use super::style::{Style, nearly_all, spread};
use crate::signals::time::{self, Stamp};
use crate::signals::{id, level, number, terminal};
use crate::text::Slice;

/// What was learnt from fewer lines than this is learnt again when more have come.
pub const SETTLED_LINES: usize = 20;
/// Sources past this many are read as the first is.
pub const SOURCE_LIMIT: usize = 2000;
const STYLE_LIMIT: usize = 32;

#[derive(Clone)]
pub struct Layout {
    sources: Option<Sources>,
    /// Never empty. The first serves the lines that name no known source.
    styles: Vec<Style>,
    known: HashMap<Box<str>, Source>,
}

#[derive(Clone, Copy)]
struct Source {
    /// Replicas of one program share a style, so that their lines are of the same kinds.
    style: usize,
    /// How many of its lines that was chosen by.
    lines: usize,
}

/// How a tool that merges several logs says where each line came from.
#[derive(Clone, Copy)]
enum Sources {
    /// `[pod/api-1/app] `
    Bracketed,
    /// `api-1  | `
    Piped,
}

/// A line's source prefix. It is empty if the line has none.
#[derive(Default)]
pub struct Prefix {
    pub name: Range<usize>,
    pub end: usize,
}

/// What stands at the start of a line, and what that says about it.
pub struct Opening<'a> {
    pub prefix: Prefix,
    /// Where the program's own text starts, after the source prefix and any wrapper's time.
    pub body_start: usize,
    pub style: &'a Style,
    /// The time in the body.
    pub stamp: Option<Stamp>,
    /// The time that a collector put before the body.
    pub collected: Option<Stamp>,
    pub opens_event: bool,
}

impl Sources {
    fn prefix(self, line: &str) -> Option<Prefix> {
        let bytes = line.as_bytes();
        let (name, rest) = match self {
            Self::Bracketed => {
                let inside = bytes.strip_prefix(b"[")?;
                let length = inside.iter().position(|byte| b" \t:[]".contains(byte))?;
                (1..1 + length, line.span(1 + length..).strip_prefix(']')?)
            }
            Self::Piped => {
                let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-./@".contains(byte);
                bytes.first().filter(|first| first.is_ascii_alphabetic())?;
                let length = bytes.iter().take_while(in_name).count();
                let padding = line.span(length..).strip_prefix(' ')?;
                (0..length, padding.trim_start_matches(' ').strip_prefix('|')?)
            }
        };
        let body = if rest.is_empty() { rest } else { rest.strip_prefix(' ')? };
        (!name.is_empty()).then_some(Prefix { name, end: line.len() - body.len() })
    }

    fn learn(lines: &[&str]) -> Option<Self> {
        let sample = spread(lines);
        [Self::Bracketed, Self::Piped].into_iter().find(|sources| {
            let names =
                sample.iter().filter_map(|line| Some(line.span(sources.prefix(line)?.name)));
            nearly_all(names.filter(|name| is_source(name)).count(), sample.len())
        })
    }
}

/// The source prefix that a line seems to have, in either form, whatever its neighbours have.
pub fn any_prefix(line: &str) -> Prefix {
    [Sources::Bracketed, Sources::Piped].iter().find_map(|it| it.prefix(line)).unwrap_or_default()
}

/// Other things open lines in brackets too: a level, an uptime, a request's id or a time.
fn is_source(name: &str) -> bool {
    name.contains(char::is_alphabetic)
        && level::named(name).is_none()
        && number::parse(name).is_none()
        && !(id::is_name(name) && name.len() >= 8)
        && !time::is_time(name)
}

impl Default for Layout {
    fn default() -> Self {
        Self { sources: None, styles: vec![Style::default()], known: HashMap::default() }
    }
}

impl Layout {
    /// A quick look: the source prefix, and one clock for all sources. Nothing is unwrapped.
    pub fn timed<T: AsRef<str>>(lines: &[T]) -> Self {
        Self::in_one_style(lines, Style::timed)
    }

    /// The same with the header, for a form that has to give back every character.
    pub fn literal<T: AsRef<str>>(lines: &[T]) -> Self {
        Self::in_one_style(lines, Style::of_bodies)
    }

    fn in_one_style<T: AsRef<str>>(lines: &[T], learn: fn(&[&str]) -> Style) -> Self {
        let lines: Vec<&str> = lines.iter().map(T::as_ref).collect();
        let layout = Self { sources: Sources::learn(&lines), ..Self::default() };
        let bodies: Vec<&str> = lines.iter().map(|line| layout.body(line)).collect();
        Self { styles: vec![learn(&bodies)], ..layout }
    }

    /// `lines` are as a terminal would show them.
    pub fn learn<T: AsRef<str>>(lines: &[T]) -> Self {
        let lines: Vec<&str> = lines.iter().map(T::as_ref).collect();
        let Some(sources) = Sources::learn(&lines) else {
            return Self { styles: vec![Style::learn(&lines)], ..Self::default() };
        };
        let mut layout = Self { sources: Some(sources), styles: Vec::new(), ..Self::default() };
        for (name, bodies) in layout.unsettled(&lines) {
            layout.learn_source(name, &bodies);
        }
        layout
    }

    /// Learns the sources that are new in these later lines, which are as they came.
    pub fn extend(self: &mut Arc<Self>, lines: &[&str]) {
        if self.sources.is_none() {
            return;
        }
        let visible: Vec<Cow<str>> = lines.iter().map(|line| terminal::visible(line)).collect();
        for (name, bodies) in self.unsettled(&visible) {
            Arc::make_mut(self).learn_source(name, &bodies);
        }
    }

    /// The sources of which these lines tell more than is known, with their lines, largest first.
    fn unsettled<'a, T: AsRef<str>>(&self, lines: &'a [T]) -> Vec<(&'a str, Vec<&'a str>)> {
        let mut bodies: HashMap<&str, Vec<&str>> = HashMap::default();
        let learnt_from = |name: &str| match self.known.get(name) {
            Some(source) => source.lines,
            None if self.known.len() < SOURCE_LIMIT => 0,
            None => usize::MAX,
        };
        for line in lines.iter().map(T::as_ref) {
            let Prefix { name, end } = self.prefix(line);
            let name = line.span(name);
            if !name.is_empty() && learnt_from(name) < SETTLED_LINES {
                bodies.entry(name).or_default().push(line.span(end..));
            }
        }
        let mut sources: Vec<_> = bodies.into_iter().collect();
        sources.retain(|(name, bodies)| bodies.len() > learnt_from(name));
        sources.sort_by_key(|(name, bodies)| (std::cmp::Reverse(bodies.len()), *name));
        sources
    }

    fn learn_source(&mut self, name: &str, bodies: &[&str]) {
        let own = Style::learn(bodies);
        let is_alike = |known: &Style| {
            known.reads_as_well(&own, bodies)
                && (known.looks_like(&own) || bodies.len() < SETTLED_LINES)
        };
        let style = match self.styles.iter().position(is_alike) {
            Some(style) => style,
            None if self.styles.len() == STYLE_LIMIT => 0,
            None => {
                self.styles.push(own);
                self.styles.len() - 1
            }
        };
        self.known.insert(name.into(), Source { style, lines: bodies.len() });
    }

    #[inline]
    pub fn prefix(&self, line: &str) -> Prefix {
        self.sources.and_then(|sources| sources.prefix(line)).unwrap_or_default()
    }

    /// A line without its source prefix.
    pub fn body<'a>(&self, line: &'a str) -> &'a str {
        line.span(self.prefix(line).end..)
    }

    /// The time in a body, by the one clock of a layout that is [`Self::timed`].
    pub fn stamp(&self, body: &str) -> Option<Stamp> {
        self.styles[0].stamp(body)
    }

    pub fn styles(&self) -> &[Style] {
        &self.styles
    }

    #[inline]
    fn style(&self, line: &str, prefix: &Prefix) -> &Style {
        if let [only] = self.styles.as_slice() {
            return only;
        }
        &self.styles[self.known.get(line.span(prefix.name.clone())).map_or(0, |it| it.style)]
    }

    /// A line as it is mined and shown: [`Row::clean`], and taken out of any record around it.
    #[inline]
    pub fn read<'a>(&self, line: &'a str) -> Cow<'a, str> {
        match self.unwrapped(line) {
            Some(opened) => Row::clean(&opened).into_owned().into(),
            None => Row::clean(line),
        }
    }

    /// Whether a collector has wrapped the lines of some source.
    #[inline]
    pub fn is_wrapped(&self) -> bool {
        self.styles.iter().any(|style| style.wrapper.is_some())
    }

    /// All of a line, out of the record around it, if it has one.
    #[inline]
    pub fn unwrapped(&self, line: &str) -> Option<String> {
        if !self.is_wrapped() {
            return None;
        }
        let visible = terminal::visible(line);
        let prefix = self.prefix(&visible);
        match self.style(&visible, &prefix).wrapper?.opened(visible.span(prefix.end..)) {
            Cow::Owned(opened) => Some(visible.span(..prefix.end).to_owned() + &opened),
            Cow::Borrowed(_) => None,
        }
    }

    /// Those of these lines that a runtime has cut into pieces.
    pub fn joined(&self, lines: &[&str]) -> Joined {
        if self.is_wrapped() { Joined::of(lines) } else { Joined::default() }
    }

    /// `line` is as [`Self::read`] gives it. The stamps' spans count from the start of the line.
    #[inline]
    pub fn opening(&self, line: &str) -> Opening<'_> {
        let prefix = self.prefix(line);
        let style = self.style(line, &prefix);
        let wrapped = style.wrapper.and_then(|wrapper| wrapper.time(line.span(prefix.end..)));
        let body_start = prefix.end + wrapped.as_ref().map_or(0, |(_, length)| *length);
        let body = line.span(body_start..);
        let stamp = style.stamp(body);
        Opening {
            opens_event: style.opens_event(body, stamp.as_ref()),
            stamp: stamp.map(|stamp| moved(stamp, body_start)),
            collected: wrapped.map(|(stamp, _)| moved(stamp, prefix.end)),
            prefix,
            body_start,
            style,
        }
    }
}

fn moved(mut stamp: Stamp, by: usize) -> Stamp {
    for bytes in [&mut stamp.span, &mut stamp.clock] {
        *bytes = bytes.start + by..bytes.end + by;
    }
    stamp
}
