//! Several logs as one timeline: a text in which each line follows its file's name, as in
//! `[api.log] …`, and whole events are in order of time.
//!
//! That text is filtered and stored as any log is, and [`OneLog`] gets each file back from it. For
//! that it has two kinds of line without a name. An empty one says that the line above had no line
//! feed, and a note says which encoding a file had, which year and zone were presumed, or which file
//! of a rotated log its next lines are from.

mod log;
mod names;
mod rotation;
mod split;
mod start;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Read};

use encoding_rs::Encoding;
use foldhash::HashMap;

use crate::marker;
use crate::signals::time::{Known, Time};
pub use log::Log;
pub use names::names;
pub use split::{OneLog, Origin, find_source};
pub use start::parse_zone;

/// Stands in a note between a source and the file that its next lines are from.
const GOES_ON: &str = " is next read from ";

/// The text of the timeline, which is made as it is read.
pub struct Timeline<'a> {
    logs: Vec<Log<'a>>,
    /// When each log's next event is, with the log's index. A log that has no times goes first.
    waiting: BinaryHeap<Reverse<(Option<Time>, usize)>>,
    /// The log whose event is being written.
    writing: Option<usize>,
    /// The file that a source's lines are from, once a note has said so.
    files: HashMap<String, String>,
    text: io::Cursor<Vec<u8>>,
    /// What could put events out of order.
    pub warnings: Vec<String>,
}

impl<'a> Timeline<'a> {
    /// `zone` is that of the times which give none, if the user knows it.
    pub fn new(mut logs: Vec<Log<'a>>, zone: Option<i32>) -> Self {
        let start = start::of(&logs, zone);
        let mut warnings = Vec::new();
        if let Some(start) = &start {
            warnings.extend(logs.iter().filter_map(doubt).chain(start.warning.clone()));
            logs.iter_mut().for_each(|log| log.start_beside(&start.stamp));
        } else if logs.len() > 1 {
            warnings.push("none of these files has times, so each follows the last".to_owned());
        }
        // Where one rotated file ends and the next begins in the same second, the older goes first.
        logs.sort_by_key(|log| log.next_time);
        rotation::name_sources(&mut logs);
        let waiting =
            logs.iter().enumerate().map(|(at, log)| Reverse((log.next_time, at))).collect();
        let notes = logs.iter().filter_map(|log| Some(encoding_note(&log.name, log.encoding?)));
        let notes: String = start.and_then(|start| start.note).into_iter().chain(notes).collect();
        let (files, text) = (HashMap::default(), io::Cursor::new(notes.into_bytes()));
        Self { logs, waiting, writing: None, files, text, warnings }
    }

    /// Makes about `size` more bytes of text.
    fn refill(&mut self, size: usize) -> io::Result<()> {
        self.text.set_position(0);
        let text = self.text.get_mut();
        text.clear();
        while text.len() < size {
            let next = self.writing.or_else(|| self.waiting.pop().map(|Reverse((_, at))| at));
            let Some(at) = next else { break };
            let Log { name, source, .. } = &self.logs[at];
            if self.files.get(source).unwrap_or(source) != name && !self.logs[at].is_empty() {
                text.extend(note(&format!("{source}{GOES_ON}{name}")).bytes());
                self.files.insert(source.clone(), name.clone());
            }
            self.writing = match self.logs[at].write_piece(text)? {
                log::Next::SameEvent => Some(at),
                log::Next::Event(time) => {
                    self.waiting.push(Reverse((Some(time), at)));
                    None
                }
                log::Next::End => None,
            };
        }
        Ok(())
    }
}

impl Read for Timeline<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.refill(log::PIECE)?;
        }
        self.text.read(buffer)
    }
}

/// Why a log's events may be out of place in a timeline.
fn doubt(log: &Log) -> Option<String> {
    let name = &log.name;
    let Some(own) = log.first_stamp().map(|stamp| stamp.time) else {
        return (!log.is_empty()).then(|| format!("{name} has no times, so its lines come first"));
    };
    Some(match own.known {
        _ if log.runs_backwards() => format!("{name} has its newest lines first, and stays so"),
        Known::UnsureDate => format!("the order of day and month in {name} is a guess"),
        _ => return None,
    })
}

/// The note on a file that began with a byte-order mark.
fn encoding_note(name: &str, encoding: &'static Encoding) -> String {
    note(&format!("{name} was saved as {}, with a byte-order mark", encoding.name()))
}

/// The note on a file that has a character which cannot be encoded as it was.
fn damage_note(name: &str) -> String {
    note(&format!("{name} was saved as UTF-16, but is damaged"))
}

fn note(said: &str) -> String {
    format!("{}{said}]\n", marker::MERGE_NOTE)
}
