//! Stack frames, as the common runtimes print them.

use crate::rules::{self, Label, Mark, Subject};

/// Whether the frame is a runtime's or a dependency's. A test never is, wherever it is installed.
pub fn is_library(frame: &str) -> bool {
    let marks = rules::of(Subject::Frame, frame).marks;
    marks.has(Mark::Library) && !marks.has(Mark::Test)
}

/// Whether the line names a stack frame.
pub fn is_frame(line: &str) -> bool {
    rules::of(Subject::Trace, line).label() == Label::Frame
}

/// Python prints its frames outermost first, each above its line of source.
pub fn is_python(line: &str) -> bool {
    rules::of(Subject::Trace, line).marks.has(Mark::OutermostFirst)
}

/// Go prints a call on the line above its place.
pub fn is_call(line: &str) -> bool {
    rules::of(Subject::Trace, line).marks.has(Mark::Call)
}
