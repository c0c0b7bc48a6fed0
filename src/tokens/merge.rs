//! Byte-pair merging over the static vocabulary.

use super::layout::{EMPTY, RANK_BITS, SLOTS, place};

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_bytes"));
static STARTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_starts"));
static TABLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_slots"));

const NO_RANK: u32 = u32::MAX;
/// Merging is quadratic, so a long piece is merged a window at a time. Only the tokens in the
/// first half are taken: the second is three times the longest token, and absorbs the cut.
const WINDOW: usize = 768;

/// Scratch space, reused from piece to piece.
#[derive(Default)]
pub struct Merger {
    /// Where each token starts, then the end of the last.
    bounds: Vec<u16>,
    /// The rank of each token joined with the next.
    ranks: Vec<u32>,
}

impl Merger {
    /// The number of tokens in one piece.
    #[inline]
    pub fn count(&mut self, piece: &[u8]) -> usize {
        if piece.len() == 1 || rank(piece) != NO_RANK { 1 } else { self.count_parts(piece) }
    }

    fn count_parts(&mut self, mut piece: &[u8]) -> usize {
        let (mut count, mut merged) = (0, &piece[..0]);
        while piece.len() > WINDOW {
            // In a run of one character every window is the same.
            if merged != &piece[..WINDOW] {
                merged = &piece[..WINDOW];
                self.merge(merged);
            }
            let settled = self.bounds.partition_point(|&at| usize::from(at) <= WINDOW / 2) - 1;
            count += settled;
            piece = &piece[usize::from(self.bounds[settled])..];
        }
        self.merge(piece);
        count + self.bounds.len() - 1
    }

    fn merge(&mut self, piece: &[u8]) {
        let Self { bounds, ranks } = self;
        bounds.clear();
        bounds.extend(0..=piece.len() as u16);
        ranks.clear();
        ranks.extend(piece.windows(2).map(rank));
        while let Some(&best) = ranks.iter().min().filter(|&&best| best != NO_RANK) {
            let at = ranks.iter().take_while(|&&rank| rank != best).count();
            bounds.remove(at + 1);
            ranks.remove(at);
            for pair in at.saturating_sub(1)..ranks.len().min(at + 1) {
                ranks[pair] =
                    rank(&piece[usize::from(bounds[pair])..usize::from(bounds[pair + 2])]);
            }
        }
    }
}

#[inline]
fn rank(token: &[u8]) -> u32 {
    let (mut slot, tag) = place(token);
    loop {
        let entry = word(TABLE, slot);
        if entry == EMPTY {
            return NO_RANK;
        }
        if entry >> RANK_BITS == tag {
            let rank = entry & ((1 << RANK_BITS) - 1);
            let start = |rank: u32| word(STARTS, rank as usize) as usize;
            if BYTES[start(rank)..start(rank + 1)].iter().eq(token) {
                return rank;
            }
        }
        slot = (slot + 1) % SLOTS;
    }
}

#[inline]
fn word(table: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(table.as_chunks().0[index])
}
