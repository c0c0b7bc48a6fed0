//! When a batch pays.
//!
//! A batch has all that follows its first change written to the cache again, and saves reading
//! what it removes on every later request. It is made once that saving is expected to be the
//! larger. The numbers here were chosen by simulating 24 recorded conversations, on which other
//! likely values moved the bill by about a point.

use crate::agents::messages::prices::Prices;

/// A result stays for this many requests. Most of what an agent quotes, it has read within them.
const RECENT_REQUESTS: usize = 4;
/// A conversation is expected to go on for this many requests, and half as many as it has had.
const REQUESTS_TO_COME: usize = 20;
/// Every batch writes the recent results again, however little it removes. So it waits until
/// carrying the old ones has cost this share of that.
const PATIENCE: f64 = 0.5;
/// A stub takes about this many bytes for its marker, and this share of its result for names.
const MARKER_BYTES: f64 = 80.0;
const NAMES_SHARE: f64 = 0.1;
/// A signed thought is taken to be at least this long, as its text is often withheld. Recorded
/// ones averaged 280 tokens.
const THOUGHT_BYTES: usize = 800;

/// A stretch of what the model reads. Only ratios matter here, so sizes are in bytes.
#[derive(Clone, Copy)]
pub struct Item {
    pub bytes: usize,
    /// How many requests came before the first that had it.
    pub born: usize,
    /// Its index, if it is a result's text that has not been retired.
    pub text: Option<usize>,
    /// Whether it is signed thinking, which goes with any batch.
    pub is_signed: bool,
}

impl Item {
    /// One that no batch changes.
    pub fn fixed(bytes: usize, born: usize) -> Self {
        Self { bytes, born, text: None, is_signed: false }
    }

    pub fn signed_thought(bytes: usize, born: usize) -> Self {
        Self { is_signed: true, ..Self::fixed(bytes.max(THOUGHT_BYTES), born) }
    }

    pub fn is_old(&self, pauses: usize) -> bool {
        self.born + RECENT_REQUESTS <= pauses
    }
}

pub struct Schedule<'s> {
    pub items: &'s [Item],
    /// How many requests came before this one, and before the last batch.
    pub pauses: usize,
    pub last_batch: usize,
    /// The first item after the last batch's cache breakpoint.
    pub edge: usize,
    pub prices: Prices,
    /// Whether the cache has expired, so that all is written again in any case.
    pub is_cold: bool,
}

impl Schedule<'_> {
    /// How many of the first texts are old enough to go.
    pub fn old_texts(&self) -> usize {
        let mut old = self.items.iter().rev().filter(|item| item.is_old(self.pauses));
        old.find_map(|item| item.text).map_or(0, |last| last + 1)
    }

    /// The texts to retire now, in order, of those that are `spare`.
    pub fn due(&self, spare: &[bool]) -> Vec<usize> {
        // The cache survives up to the breakpoint, unless the batch reaches back past it.
        let gains =
            [0, self.edge].into_iter().filter_map(|start| Some((self.gain(start, spare)?, start)));
        let start = match gains.max_by(|a, b| a.0.total_cmp(&b.0)) {
            _ if self.is_cold => 0,
            Some((gain, start)) if gain > 0.0 => start,
            _ => return Vec::new(),
        };
        self.items[start..].iter().filter_map(|item| item.text).filter(|&it| spare[it]).collect()
    }

    /// What a batch of the items from `start` on is expected to save, unless it is too soon for one.
    fn gain(&self, start: usize, spare: &[bool]) -> Option<f64> {
        let Prices { read, write, .. } = self.prices;
        let (mut removed, mut carried, mut kept, mut kept_recent) = (0.0, 0.0, 0.0, 0.0);
        for item in &self.items[start..] {
            let bytes = item.bytes as f64;
            let goes = match item.text {
                Some(text) if spare[text] => bytes * (1.0 - NAMES_SHARE) - MARKER_BYTES,
                _ if item.is_signed => bytes,
                _ => 0.0,
            };
            let since = self.last_batch.max(item.born + RECENT_REQUESTS);
            removed += goes;
            carried += goes * self.pauses.saturating_sub(since) as f64;
            // What is new in this request is written in any case.
            if item.born < self.pauses {
                kept += bytes - goes;
                kept_recent += if item.is_old(self.pauses) { 0.0 } else { bytes - goes };
            }
        }
        let to_come = (REQUESTS_TO_COME + self.pauses / 2) as f64;
        let is_ripe = carried * read >= PATIENCE * kept_recent * (write - read);
        is_ripe.then_some(removed * read * to_come - kept * (write - read))
    }
}
