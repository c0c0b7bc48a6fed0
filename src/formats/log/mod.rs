//! Service logs. A [`Miner`] sorts the lines into kinds in one pass; a long log becomes a digest
//! of those kinds, and a short one a lossless table.

mod block;
mod clock;
mod digest;
mod kind;
mod kinds;
mod layout;
mod line;
mod miner;
mod oddities;
mod partition;
mod rows;
mod scan;
mod signs;
mod sought;
mod template;
mod timeline;
mod trace;
mod watch;

use std::sync::OnceLock;

use super::{Document, Lossless, Parsed};
use crate::select::{Draft, Focus};
pub use miner::{Mined, Miner};
pub use rows::expand;
pub use signs::{is_json_lines, is_stamped, recognises};
pub use watch::Watch;

struct Log<'a> {
    text: &'a str,
    mined: OnceLock<Mined>,
}

pub fn parse(text: &str) -> Parsed<'_> {
    Ok(Box::new(Log { text, mined: OnceLock::new() }))
}

impl Log<'_> {
    fn mined(&self, focus: &Focus) -> &Mined {
        self.mined.get_or_init(|| Miner::new(focus).finish(self.text))
    }
}

impl Document for Log<'_> {
    fn lossless(&self) -> Option<Lossless> {
        rows::write(self.text)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        self.mined(focus).allowance(focus)
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        self.mined(focus).draft(focus, 0)
    }
}
