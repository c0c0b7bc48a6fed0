//! Joins the pieces into which a container runtime cuts a long line.
//!
//! A CRI runtime tags each piece but the last with `P`. Docker leaves the line feed out of their
//! `log`. The records of the other stream, or of other sources, may come between the pieces.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::json::{self, Members};
use super::layout;
use crate::signals::time;
use crate::text::Slice;

/// Docker cuts at 16 KB. A much shorter record without a line feed was stripped of it by a collector.
const DOCKER_PIECE: usize = 8192;
/// A CRI tag is within this many bytes of the start of its line.
const TAG_REACH: usize = 320;
/// The next piece of a line is waited for during this many other lines.
const PATIENCE: usize = 16;

/// The lines that were in pieces, by their places among the lines that were given.
#[derive(Default)]
pub struct Joined {
    /// For each first piece, its record with the text of all the pieces.
    wholes: BTreeMap<usize, String>,
    /// For each later piece, the first.
    firsts: BTreeMap<usize, usize>,
}

/// A runtime's record, which may be a whole line.
struct Piece<'a> {
    /// The source prefix, and `stdout` or `stderr`.
    stream: (&'a str, &'a str),
    /// The program's text, with any escapes of JSON.
    text: Range<usize>,
    is_last: bool,
}

impl Joined {
    pub fn of(lines: &[&str]) -> Self {
        let mut joined = Self::default();
        // For each stream, the first piece of a line that has not ended, and the text since.
        let mut open: HashMap<(&str, &str), (usize, usize, String)> = HashMap::default();
        let mut ended = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            if open.is_empty() && !may_be_cut(line) {
                continue;
            }
            let Some(Piece { stream, text, is_last }) = Piece::of(line) else { continue };
            if let Some((first, _, rest)) = open.get_mut(&stream) {
                *rest += line.span(text);
                joined.firsts.insert(at, *first);
                if is_last {
                    ended.extend(open.remove(&stream));
                }
            } else if !is_last {
                open.insert(stream, (at, text.end, String::new()));
            }
        }
        for (first, end, rest) in ended.into_iter().chain(open.into_values()) {
            let line = lines[first];
            joined.wholes.insert(first, [line.span(..end), &rest, line.span(end..)].concat());
        }
        joined
    }

    /// What stands for the line at a place, if it is a piece: the whole line for the first, and an
    /// empty one for the others. Every line thus keeps its number.
    #[inline]
    pub fn line(&self, at: usize) -> Option<&str> {
        if self.wholes.is_empty() {
            return None;
        }
        self.wholes.get(&at).map(String::as_str).or_else(|| self.first_of(at).map(|_| ""))
    }

    /// The place of the first piece, if the line at this place is a later one.
    pub fn first_of(&self, at: usize) -> Option<usize> {
        self.firsts.get(&at).copied()
    }
}

/// Whether a line's next piece is still to come after these lines, which are given last first.
pub fn are_unfinished<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let lines: Vec<&str> = lines.take(PATIENCE).collect();
    let is_open = |at: usize| {
        let is_followed = |piece: &Piece| {
            lines[..at].iter().filter_map(|it| Piece::of(it)).any(|it| it.stream == piece.stream)
        };
        Piece::of(lines[at]).is_some_and(|piece| !piece.is_last && !is_followed(&piece))
    };
    (0..lines.len()).any(|at| may_be_cut(lines[at]) && is_open(at))
}

/// A quick test that nearly all whole lines fail.
fn may_be_cut(line: &str) -> bool {
    line.len() >= DOCKER_PIECE || line.span(..TAG_REACH).contains(" P ")
}

impl<'a> Piece<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let start = layout::any_prefix(line).end;
        match json::opens_object(line.span(start..)) {
            true => Self::of_docker(line, start),
            false => Self::of_cri(line, start),
        }
    }

    fn of_docker(line: &'a str, start: usize) -> Option<Self> {
        let (mut log, mut stream) = (None, None);
        for member in Members::new(line, start) {
            match member.key {
                "log" if member.value.starts_with('"') => {
                    log = Some(member.span.end - member.value.len() + 1..member.span.end - 1);
                }
                "stream" => stream = Some(member.value),
                _ => {}
            }
        }
        let text = log?;
        // In `\\n` the backslash is the program's own.
        let has_feed = line.span(text.clone()).strip_suffix('n').is_some_and(|before| {
            before.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
        });
        let is_last = has_feed || text.len() < DOCKER_PIECE;
        Some(Self { stream: (line.span(..start), stream?), text, is_last })
    }

    fn of_cri(line: &'a str, start: usize) -> Option<Self> {
        let mut words = line.span(start..).splitn(4, ' ');
        let (time, stream, tag) = (words.next()?, words.next()?, words.next()?);
        let text = line.len() - words.next().map_or(0, str::len)..line.len();
        let is_record =
            matches!((stream, tag), ("stdout" | "stderr", "P" | "F")) && time::is_time(time);
        is_record.then_some(Self {
            stream: (line.span(..start), stream),
            text,
            is_last: tag == "F",
        })
    }
}
