//! Tells a lone stack trace, which is read as source is: whole.

use crate::formats::Sample;
use crate::signals::frame::{is_call, is_frame};
use crate::signals::shape::is_stamped;

/// A trace has a message, and maybe the command before it; more is the output of a whole run.
const OTHER_LINES: usize = 10;

/// Whether the input is one stack trace, with its causes, and nothing else.
pub fn is_lone(sample: &Sample) -> bool {
    if sample.share(is_frame) < 0.25 {
        return false;
    }
    let belongs = |line: &str| {
        line.trim().is_empty()
            || line.starts_with([' ', '\t'])
            || is_frame(line)
            || ["Caused by", "During handling", "The above exception", "goroutine ", "created by "]
                .iter()
                .any(|opening| line.starts_with(opening))
            || is_call(line)
            || line.starts_with("panic(")
    };
    let others: Vec<&str> =
        sample.text.lines().filter(|line| !belongs(line)).take(OTHER_LINES + 1).collect();
    others.len() <= OTHER_LINES && others.iter().filter(|line| is_stamped(line)).count() <= 1
}
