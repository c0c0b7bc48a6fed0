//! When a batch pays.
//!
//! Nobody knows how long a conversation will go on. So, as with renting or buying, a batch waits
//! until carrying what it would remove has cost as much as writing the cache again will.

use crate::agents::messages::prices::Prices;

/// A result stays for this many requests. Most of what an agent quotes, it has read within them.
const RECENT_REQUESTS: usize = 10;
/// The share of a result's bytes that its stub takes, on average.
const STUB_SHARE: f64 = 0.1;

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
        let [recent, all] = [self.edge, 0].map(|start| (self.gain(start, spare), start));
        let (gain, start) = if self.is_cold || all.0 > recent.0 { all } else { recent };
        if gain < 0.0 && !self.is_cold {
            return Vec::new();
        }
        self.items[start..].iter().filter_map(|item| item.text).filter(|&it| spare[it]).collect()
    }

    /// What carrying the items from `start` on has cost in vain, less what a batch would cost.
    fn gain(&self, start: usize, spare: &[bool]) -> f64 {
        let Prices { read, write, .. } = self.prices;
        let (mut carried, mut rewritten) = (0.0, 0.0);
        for item in &self.items[start..] {
            let bytes = item.bytes as f64;
            let removed = match item.text {
                Some(text) if spare[text] => bytes * (1.0 - STUB_SHARE),
                _ if item.is_signed => bytes,
                _ => 0.0,
            };
            let since = self.last_batch.max(item.born + RECENT_REQUESTS);
            carried += removed * read * self.pauses.saturating_sub(since) as f64;
            // What is new in this request is written in any case.
            if item.born < self.pauses {
                rewritten += (bytes - removed) * (write - read);
            }
        }
        carried - rewritten
    }
}
