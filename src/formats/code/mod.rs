//! Source code and lone stack traces: byte for byte, unless a budget or query calls for an outline.

mod indentation;
mod outline;
#[cfg(feature = "grammars")]
mod syntax;
mod trace;

use std::ops::Range;

use super::{Document, Parsed, Sample, lines, plain};
use crate::select::{Draft, Focus};

pub use trace::is_lone as is_lone_trace;

/// Very many lines that average fewer bytes are not outlined, to bound the memory.
const SHORT_LINE: usize = 24;

pub fn parse(text: &str) -> Parsed<'_> {
    Ok(Box::new(Code(text)))
}

struct Code<'a>(&'a str);

/// Something that a file defines. In a list, each comes after the one that holds it.
struct Definition {
    /// Counted from 0.
    lines: Range<usize>,
    /// The line after its signature.
    body: usize,
    kind: DefinitionKind,
    parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum DefinitionKind {
    Function,
    /// A class, a module or a type, whose members are listed after it.
    Holder,
    /// A constant, a table or any other statement of several lines.
    Data,
}

impl Document for Code<'_> {
    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        let plain = || Box::new(plain::Plain(self.0).lines(focus).after(lines_before));
        if lines::is_crowded(self.0, SHORT_LINE) || trace::is_lone(&Sample::new(self.0)) {
            return plain();
        }
        let lines: Vec<&str> = self.0.split_inclusive('\n').collect();
        #[cfg(feature = "grammars")]
        let definitions =
            syntax::definitions(self.0).unwrap_or_else(|| indentation::definitions(&lines));
        #[cfg(not(feature = "grammars"))]
        let definitions = indentation::definitions(&lines);
        if definitions.iter().all(|definition| definition.kind == DefinitionKind::Data) {
            return plain();
        }
        Box::new(outline::draft(self.0, &lines, &definitions, focus).after(lines_before))
    }
}
