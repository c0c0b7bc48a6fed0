//! Byte-pair merging over the static vocabulary.

use super::layout::{EMPTY, NO_RANK, RANK_BITS, SLOTS, place};

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_bytes"));
static TABLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_slots"));
/// Most look-ups are of two bytes, and the usual pairs lie close together in this table.
static PAIRS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token_pairs"));

/// Merging is quadratic, so a long piece is merged a window at a time. Only the tokens in the
/// first half are taken: the second is three times the longest token, and absorbs the cut.
const WINDOW: usize = 768;
/// Tool output repeats itself, and the vocabulary is too large for the processor's caches, so
/// the counts of recent short pieces are remembered in a table with an index of this many bits.
const RECENT_BITS: u32 = 10;

/// Scratch space, reused from piece to piece.
pub struct Merger {
    /// Each is a piece's bytes after a 1, and then its count.
    recent: Vec<u128>,
    /// Where each token starts, then the end of the last.
    bounds: Vec<u16>,
    /// The rank of each token joined with the next.
    ranks: Vec<u32>,
}

impl Merger {
    pub fn new() -> Self {
        Self { recent: vec![0; 1 << RECENT_BITS], bounds: Vec::new(), ranks: Vec::new() }
    }

    /// The number of tokens in one piece.
    #[inline]
    pub fn count(&mut self, piece: &[u8]) -> usize {
        // Every byte is a token, and so is every number of up to three digits.
        if piece.len() == 1 || piece.iter().all(u8::is_ascii_digit) {
            return 1;
        }
        if piece.len() > size_of::<u128>() - 2 {
            return self.count_afresh(piece);
        }
        let key = piece.iter().fold(1, |key, &byte| key << 8 | u128::from(byte));
        let mixed = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = (mixed >> (64 - RECENT_BITS)) as usize;
        if self.recent[slot] >> 8 != key {
            self.recent[slot] = key << 8 | self.count_afresh(piece) as u128;
        }
        usize::from(self.recent[slot] as u8)
    }

    fn count_afresh(&mut self, mut piece: &[u8]) -> usize {
        if rank(piece) != NO_RANK {
            return 1;
        }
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
        let Self { bounds, ranks, .. } = self;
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
    if let [first, second] = *token {
        let pair = usize::from(u16::from_be_bytes([first, second]));
        return u32::from_le_bytes(PAIRS.as_chunks().0[pair]);
    }
    let (mut slot, tag) = place(token);
    loop {
        let entry = u32::from_le_bytes(TABLE.as_chunks().0[slot]);
        if entry == EMPTY {
            return NO_RANK;
        }
        if entry >> RANK_BITS == tag {
            let rank = entry & ((1 << RANK_BITS) - 1);
            let known = &BYTES[rank as usize..];
            if known[1..=usize::from(known[0])].iter().eq(token) {
                return rank;
            }
        }
        slot = (slot + 1) % SLOTS;
    }
}
