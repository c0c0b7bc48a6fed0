//! The layout of the tables that `build.rs` writes and this module's siblings read.

/// Slots in the open-addressed vocabulary. Each holds a tag above a token's offset among the
/// bytes. Tokens lie there in order, so the offset serves as the rank.
pub const SLOTS: usize = 1 << SLOT_BITS;
pub const RANK_BITS: u32 = 21;
pub const EMPTY: u32 = u32::MAX;
/// Of bytes that are no token.
pub const NO_RANK: u32 = u32::MAX;
const SLOT_BITS: u32 = 19;

// The character classes of the `o200k_base` pattern, as bits.
pub const UPPER: u8 = 1;
pub const LOWER: u8 = 1 << 1;
pub const NUMBER: u8 = 1 << 2;
pub const SPACE: u8 = 1 << 3;
/// May stand before a word in the same piece.
pub const LEADER: u8 = 1 << 4;
pub const SYMBOL: u8 = 1 << 5;

/// The first slot to try for a token that is not empty, and the tag it carries there.
#[inline]
pub fn place(token: &[u8]) -> (usize, u32) {
    let len = token.len();
    let word = |at: usize| {
        token[at..].first_chunk().map_or(0, |&four| u64::from(u32::from_le_bytes(four)))
    };
    let key = match len {
        ..4 => u64::from_le_bytes([token[0], token[len / 2], token[len - 1], 0, 0, 0, 0, 0]),
        4..=8 => word(0) << 32 | word(len - 4),
        _ => {
            (word(0) << 32 | word(len - 4)) ^ word(len / 2 - 2).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        }
    };
    let mixed = (key ^ (len as u64) << 24).wrapping_mul(0xff51_afd7_ed55_8ccd);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    let tag = (mixed >> 20) as u32 & u32::MAX >> RANK_BITS;
    ((mixed >> (64 - SLOT_BITS)) as usize, tag)
}
