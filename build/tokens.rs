//! Turns `o200k_base` into static tables, so that counting tokens needs no loading at start-up.

use std::path::Path;
use std::{fs, io};

use regex_syntax::hir::{Class, HirKind};

#[path = "../src/tokens/layout.rs"]
mod layout;

pub fn write(out: &Path) -> io::Result<()> {
    let tokens = vocabulary();
    let (bytes, slots) = tables(&tokens);
    fs::write(out.join("token_bytes"), bytes)?;
    fs::write(out.join("token_slots"), little_endian(&slots))?;
    fs::write(out.join("token_pairs"), little_endian(&pairs(&tokens)))?;
    fs::write(out.join("char_classes"), char_classes())
}

/// Every ordinary token, by rank. An unused rank parts them from the special tokens.
fn vocabulary() -> Vec<Vec<u8>> {
    let encoding = tiktoken_rs::o200k_base().expect("tiktoken-rs bundles o200k_base");
    (0..).map_while(|rank| encoding.decode_bytes(&[rank]).ok()).collect()
}

/// Each token after its length, and the slots that lead to them.
fn tables(tokens: &[Vec<u8>]) -> (Vec<u8>, Vec<u32>) {
    let (mut bytes, mut slots) = (Vec::new(), vec![layout::EMPTY; layout::SLOTS]);
    for token in tokens {
        let (mut slot, tag) = layout::place(token);
        while slots[slot] != layout::EMPTY {
            slot = (slot + 1) % layout::SLOTS;
        }
        slots[slot] = tag << layout::RANK_BITS | bytes.len() as u32;
        bytes.push(token.len().try_into().expect("a token's length fits a byte"));
        bytes.extend(token);
    }
    assert!(bytes.len() < 1 << layout::RANK_BITS, "an offset fits beside its tag");
    (bytes, slots)
}

/// The rank of every two bytes, which is the offset that [`tables`] gives their token.
fn pairs(tokens: &[Vec<u8>]) -> Vec<u32> {
    let (mut ranks, mut offset) = (vec![layout::NO_RANK; 1 << 16], 0);
    for token in tokens {
        if let [first, second] = token[..] {
            ranks[usize::from(u16::from_be_bytes([first, second]))] = offset;
        }
        offset += 1 + token.len() as u32;
    }
    ranks
}

fn char_classes() -> Vec<u8> {
    let mut classes = vec![0; char::MAX as usize + 1];
    for (bit, pattern) in [
        (layout::UPPER, r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"),
        (layout::LOWER, r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"),
        (layout::NUMBER, r"\p{N}"),
        (layout::SPACE, r"\s"),
        (layout::LEADER, r"[^\r\n\p{L}\p{N}]"),
        (layout::SYMBOL, r"[^\s\p{L}\p{N}]"),
    ] {
        let parsed = regex_syntax::parse(pattern).expect("the pattern is valid");
        let HirKind::Class(Class::Unicode(class)) = parsed.kind() else {
            unreachable!("{pattern} is a character class");
        };
        for range in class.iter() {
            for class in &mut classes[range.start() as usize..=range.end() as usize] {
                *class |= bit;
            }
        }
    }
    classes
}

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
