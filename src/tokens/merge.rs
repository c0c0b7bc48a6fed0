//! Byte-pair merging over the static vocabulary.

use std::sync::{Mutex, PoisonError};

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
const RECENT_BITS: u32 = 12;
/// The longest piece that is remembered. Its length and its count fill the rest of a `u128`.
const RECENT_BYTES: usize = 14;

/// The mergers that no thread is using, the latest last. They are shared so that what one thread
/// has learnt from an input serves the thread that counts the output.
static IDLE: Mutex<Vec<Merger>> = Mutex::new(Vec::new());

/// Scratch space, reused from piece to piece.
pub struct Merger {
    /// From the lowest byte up, each is a piece, its length and its count.
    recent: Vec<u128>,
    /// Where each token starts, then the end of the last.
    bounds: Vec<u16>,
    /// The rank of each token joined with the next.
    ranks: Vec<u32>,
}

impl Merger {
    /// Lends `work` the merger that was used last, or a new one.
    pub fn lend<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let latest = idle().pop();
        let mut merger = latest.unwrap_or_else(|| Self {
            recent: vec![0; 1 << RECENT_BITS],
            bounds: Vec::with_capacity(WINDOW + 1),
            ranks: Vec::with_capacity(WINDOW),
        });
        let done = work(&mut merger);
        idle().push(merger);
        done
    }

    /// The number of tokens in the piece of this length at the start of `bytes`.
    #[inline]
    pub fn count(&mut self, bytes: &[u8], length: usize) -> usize {
        let piece = &bytes[..length];
        // Every byte is a token, and so is every number of up to three digits.
        if length == 1 || piece.iter().all(u8::is_ascii_digit) {
            return 1;
        }
        if length > RECENT_BYTES {
            return self.count_afresh(piece);
        }
        // One wide read is quicker than a loop whose length the processor must guess.
        let wide = bytes.first_chunk().copied().unwrap_or_else(|| {
            std::array::from_fn(|at| piece.get(at).copied().unwrap_or_default())
        });
        let key = u128::from_le_bytes(wide) & ((1 << (8 * length)) - 1)
            | (length as u128) << (8 * RECENT_BYTES);
        let mixed = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = (mixed >> (64 - RECENT_BITS)) as usize;
        let count_shift = 8 * (RECENT_BYTES + 1);
        if self.recent[slot] & ((1 << count_shift) - 1) != key {
            self.recent[slot] = key | (self.count_afresh(piece) as u128) << count_shift;
        }
        (self.recent[slot] >> count_shift) as usize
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
