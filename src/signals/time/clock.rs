//! Which of the times in a log's line is the event's own.

use memchr::memmem::Finder;

use super::date::{Date, Orders};
use super::spelling::{self, Written};
use super::{Known, Stamp, Time};

/// A line's header is at most this many bytes.
const HEADER: usize = 120;
/// Times in fewer than one line of this many belong to messages.
const RARE: usize = 50;
/// How many fields that hold times are compared.
const KEYS: usize = 8;

/// Where and how one log writes the time of its events.
#[derive(Clone, Debug)]
pub struct Clock {
    place: Place,
    is_epoch: bool,
    orders: Orders,
}

#[derive(Clone, Debug)]
enum Place {
    /// At the start of the line.
    Start,
    /// Among the fields that come before the message.
    Header,
    /// After this key, which is given with its `=` or `":`.
    Key(Box<Finder<'static>>),
    /// After the message has begun.
    Anywhere,
}

/// How well a clock fits the sample. The greater fits better, field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_in_most_lines: bool,
    is_before_message: bool,
    /// The time of an event moves on, unlike that of a build or a boot.
    moves: bool,
    /// It mostly moves one way, unlike a date of birth or of expiry.
    is_ordered: bool,
}

struct Candidate {
    clock: Clock,
    fit: Fit,
    lines: usize,
}

impl Clock {
    /// The clock of a log, from a hundred or so of its lines in their order.
    pub fn learn(lines: &[&str]) -> Option<Self> {
        // The keys are sought only if their turn comes.
        let keys = std::iter::once(lines).flat_map(keys);
        let places = [Place::Start, Place::Header].into_iter().chain(keys);
        let clocks = places.chain([Place::Anywhere]).flat_map(|place| {
            [false, true].map(|is_epoch| Self {
                place: place.clone(),
                is_epoch,
                orders: Orders::ALL,
            })
        });
        let mut best: Option<Candidate> = None;
        for clock in clocks {
            let is_anywhere = matches!(clock.place, Place::Anywhere);
            if is_anywhere && (clock.is_epoch || best.is_some()) {
                continue;
            }
            if let Some(next) = clock.tried_on(lines)
                && best.as_ref().is_none_or(|best| next.beats(best))
            {
                if next.is_unbeatable(lines.len()) {
                    return Some(next.clock);
                }
                best = Some(next);
            }
        }
        best.map(|best| best.clock)
    }

    fn tried_on(mut self, lines: &[&str]) -> Option<Candidate> {
        let stamps = |clock: &Self| -> Vec<Stamp> {
            lines.iter().filter_map(|line| clock.find(line)).collect()
        };
        let mut found = stamps(&self);
        // Only the lines together can tell whether the day or the month comes first.
        if found.iter().any(|stamp| matches!(stamp.date, Date::Numbers { .. })) {
            let read = |line: &&str| self.locate(line.as_bytes(), own_time);
            self.orders = Orders::learn(&lines.iter().filter_map(read).collect::<Vec<_>>());
            found = stamps(&self);
        }
        let times: Vec<Time> = found.iter().map(|stamp| stamp.time).collect();
        let steps = |test: fn(&Time, &Time) -> bool| {
            times.windows(2).filter(|pair| test(&pair[0], &pair[1])).count()
        };
        let (forward, back) = (steps(Time::lt), steps(Time::gt));
        let fit = Fit {
            is_in_most_lines: times.len() * 2 > lines.len(),
            is_before_message: match self.place {
                Place::Start => true,
                Place::Header => !self.is_epoch,
                Place::Key(_) | Place::Anywhere => false,
            },
            moves: forward + back > 0,
            is_ordered: forward.min(back) * 4 <= forward.max(back),
        };
        // A long number among other fields, or a time in a message, has more to prove.
        let is_doubtful = match self.place {
            Place::Anywhere => true,
            Place::Header => self.is_epoch,
            Place::Key(_) => self.is_epoch && !self.key().is_some_and(is_time_key),
            Place::Start => false,
        };
        let is_proven = fit.is_in_most_lines && fit.moves && fit.is_ordered;
        (!times.is_empty() && times.len() * RARE >= lines.len() && (is_proven || !is_doubtful))
            .then_some(Candidate { clock: self, fit, lines: times.len() })
    }

    /// The time of the event that this line opens.
    #[inline]
    pub fn find(&self, line: &str) -> Option<Stamp> {
        let bytes = line.as_bytes();
        let written = |bytes: &[u8], at| own_time(bytes, at)?.stamp(self.orders);
        let found = if self.is_epoch {
            self.locate(bytes, spelling::epoch)
        } else {
            self.locate(bytes, written)
        };
        match self.place {
            // Logs of JSON often have plain lines among them.
            Place::Key(_) if found.is_none() => {
                at_start(bytes, written).filter(|stamp| stamp.time.known != Known::TimeOfDay)
            }
            _ => found,
        }
    }

    /// The name of the field that holds the time.
    pub fn key(&self) -> Option<&str> {
        let Place::Key(finder) = &self.place else { return None };
        Some(str::from_utf8(finder.needle()).ok()?.trim_matches(['"', ':', '=']))
    }

    #[inline]
    fn locate<T>(&self, line: &[u8], read: impl Fn(&[u8], usize) -> Option<T>) -> Option<T> {
        match &self.place {
            Place::Start => at_start(line, read),
            // A time in an indented line is part of what the line above reports.
            Place::Header | Place::Anywhere if matches!(line, [b' ' | b'\t', ..]) => {
                at_start(line, read)
            }
            Place::Header => in_header(line, read),
            Place::Anywhere => (0..line.len())
                .filter(|&at| at == 0 || opens_field(line[at - 1]))
                .find_map(|at| read(line, at)),
            Place::Key(finder) => finder.find_iter(line).find_map(|at| {
                let is_whole = at == 0 || !is_in_key(line[at - 1]);
                if !is_whole {
                    return None;
                }
                read(line, value_start(line, at + finder.needle().len()))
            }),
        }
    }
}

impl Candidate {
    /// Whether it fits in every way, and all of so many lines.
    fn is_unbeatable(&self, lines: usize) -> bool {
        let Fit { is_before_message, moves, is_ordered, .. } = self.fit;
        self.lines == lines && is_before_message && moves && is_ordered
    }

    /// Candidates come in order of preference, so a later one has to do clearly better.
    fn beats(&self, earlier: &Self) -> bool {
        match (&earlier.clock.place, &self.clock.place) {
            // The header includes the start, and serves logs whose sources differ in layout.
            (Place::Start, Place::Header) if !self.clock.is_epoch && !earlier.clock.is_epoch => {
                self.lines.saturating_sub(earlier.lines) * 20 > earlier.lines
            }
            _ if self.lines > earlier.lines * 2 => true,
            _ => self.fit > earlier.fit && self.lines * 2 >= earlier.lines,
        }
    }
}

/// The time here, unless it is part of a file's name or one of a progress meter's durations.
#[inline]
fn own_time(line: &[u8], at: usize) -> Option<Written> {
    let written = spelling::at(line, at)?;
    let after = &line[written.span.end..];
    let is_name = matches!(after, [b'.' | b'_' | b'/', next, ..] if next.is_ascii_alphanumeric());
    let is_meter = written.date == Date::Absent && {
        let is_duration = |word: &[u8]| matches!(word, [.., _, b':', _, _, b':', _, _]);
        let next = after.split(|&byte| byte == b' ').find(|word| !word.is_empty());
        next.is_some_and(is_duration)
            || line[..at].trim_ascii_end().last_chunk::<7>().is_some_and(|word| is_duration(word))
    };
    (!is_name && !is_meter).then_some(written)
}

#[inline]
fn at_start<T>(line: &[u8], read: impl Fn(&[u8], usize) -> Option<T>) -> Option<T> {
    read(line, usize::from(matches!(line, [b'[' | b'(' | b'<' | b'"', ..])))
}

/// The first time before the message, which starts at a brace or at two ordinary words in a row.
fn in_header<T>(line: &[u8], read: impl Fn(&[u8], usize) -> Option<T>) -> Option<T> {
    let header = &line[..line.len().min(HEADER)];
    let (mut at, mut follows_word) = (0, false);
    while at < header.len() && header[at] != b'{' {
        if let Some(found) = read(line, at) {
            return Some(found);
        }
        let length = header[at..].iter().position(|&byte| opens_field(byte) || byte == b'=')?;
        let (field, end) = (&header[at..at + length], header[at + length]);
        let is_word = end == b' ' && length > 1 && field[1..].iter().all(u8::is_ascii_lowercase);
        if is_word && follows_word && field[0].is_ascii_lowercase() {
            return None;
        }
        follows_word = is_word;
        at += length + 1;
        // The values of keys are left to `Place::Key`, which can tell them apart.
        if end == b'=' {
            let is_quoted = header.get(at) == Some(&b'"');
            at += usize::from(is_quoted);
            at += memchr::memchr(if is_quoted { b'"' } else { b' ' }, &header[at..])?;
        }
    }
    None
}

fn opens_field(before: u8) -> bool {
    matches!(before, b' ' | b'\t' | b'[' | b'(' | b'|' | b'<' | b'>' | b'"' | b',' | b';')
}

fn is_in_key(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'@' | b'$' | b'-')
}

fn value_start(line: &[u8], after_key: usize) -> usize {
    after_key + line[after_key..].iter().take(2).take_while(|byte| b" \"".contains(byte)).count()
}

/// Whether a key is one of the usual names for an event's own time.
fn is_time_key(key: &str) -> bool {
    let name = key.trim_start_matches(['@', '$', '_']);
    ["time", "timestamp", "ts", "t", "date", "datetime", "asctime", "timemillis"]
        .iter()
        .any(|usual| usual.eq_ignore_ascii_case(name))
}

/// The keys that hold times in these lines: the usual names, then the others as they come.
fn keys(lines: &[&str]) -> impl Iterator<Item = Place> {
    let mut found: Vec<&str> = Vec::new();
    for line in lines {
        let bytes = line.as_bytes();
        for mark in memchr::memchr2_iter(b'=', b':', bytes) {
            let is_quoted = bytes[mark] == b':';
            if is_quoted && !bytes[..mark].ends_with(b"\"") {
                continue;
            }
            let value = value_start(bytes, mark + 1);
            if spelling::epoch(bytes, value).is_none() && own_time(bytes, value).is_none() {
                continue;
            }
            let end = mark - usize::from(is_quoted);
            let length = bytes[..end].iter().rev().take_while(|&&byte| is_in_key(byte)).count();
            let start = (end - length).saturating_sub(usize::from(is_quoted));
            if let Some(key) = line.get(start..=mark)
                && length > 0
                && found.len() < KEYS * KEYS
                && !found.contains(&key)
            {
                found.push(key);
            }
        }
    }
    found.sort_by_key(|key| !is_time_key(key.trim_matches(['"', ':', '='])));
    found.into_iter().take(KEYS).map(|key| Place::Key(Box::new(Finder::new(key).into_owned())))
}
