//! Stack traces in a log: each run of frames belongs to the line above it.

use std::sync::Arc;

use super::line::{Line, Row};
use super::scan::mix;
use super::style::is_indented;
use crate::signals::frame::{is_call, is_frame, is_python};

/// The different traces that are kept for one kind of line.
const VARIANTS: usize = 3;
/// The frames that are kept of one trace.
const FRAME_LIMIT: usize = 150;

#[derive(Default)]
pub struct Trace {
    shape: u64,
    /// How many events had this trace.
    pub count: usize,
    /// The lines of the first one, without its middle if it is very long.
    pub frames: Vec<Arc<Line>>,
}

impl Trace {
    pub fn push(&mut self, row: &Row) {
        self.shape = mix(self.shape, row.shape.words);
        if self.frames.len() == FRAME_LIMIT {
            self.frames.remove(FRAME_LIMIT / 2);
        }
        self.frames.push(row.remember());
    }

    /// Counts a finished trace among those of its kind.
    pub fn file_under(self, traces: &mut Vec<Self>) {
        match traces.iter().position(|known| known.shape == self.shape) {
            Some(known) => traces[known].count += 1,
            None if traces.len() < VARIANTS => traces.push(Self { count: 1, ..self }),
            None => {}
        }
    }

    /// The lines of each frame, from where the error was raised outwards.
    pub fn innermost_first(&self) -> Vec<&[Arc<Line>]> {
        // Python prints the outermost first, each as a place and its source line.
        if self.frames.first().is_some_and(|frame| is_python(frame.body())) {
            return self.frames.chunk_by(|_, next| !is_python(next.body())).rev().collect();
        }
        self.frames.chunks(1).collect()
    }
}

/// Whether a line opens a stack trace or names its exception, and so goes with the event above it.
pub fn names_exception(line: &str) -> bool {
    let word = line.split([':', ' ']).next().unwrap_or_default();
    let is_class = |suffix: &&str| word.len() > suffix.len() && word.ends_with(suffix);
    ["Error", "Exception"].iter().any(is_class)
        || line.starts_with("Traceback (most recent call last)")
        || line.starts_with("Caused by: ")
}

/// Whether a line with no stamp is part of a stack trace. `above` is the frame that it follows.
pub fn is_part(line: &str, above: Option<&str>) -> bool {
    let text = line.trim_start();
    let depth = |line: &str| line.len() - line.trim_start().len();
    let quotes = |above: &str| {
        is_python(above) && depth(line) > depth(above) || text.starts_with(['^', '~'])
    };
    is_frame(line)
        || is_call(line)
        || is_indented(line) && (text.starts_with("... ") || above.is_some_and(quotes))
}
