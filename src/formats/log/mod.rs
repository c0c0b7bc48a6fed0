//! Service logs. A [`Miner`] sorts the lines into kinds in one pass; a long log becomes a digest
//! of those kinds, and a short one a lossless table.

mod digest;
mod notation;
mod shift;
mod signs;
mod table;
mod tally;
mod template;

use std::sync::OnceLock;

use super::{Document, Lossless, Parsed};
use crate::mine::miner::{Mined, Miner};
use crate::select::{Draft, Focus};
pub use signs::{
    is_certain, is_json_lines, recognises, repeats_phrases, repeats_sentences, without_strays,
};
pub use table::expand;
pub use tally::{shifted, tally};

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
        table::write(self.text)
    }

    fn allowance(&self, focus: &Focus) -> Option<usize> {
        self.mined(focus).allowance(focus)
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        self.mined(focus).draft(focus, lines_before)
    }
}
