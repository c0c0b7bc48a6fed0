//! A line's shape: what is left when the parts that vary by nature are masked.

/// A hash that is equal for lines that differ only in numbers, ids and spacing.
pub fn of(line: &str) -> u64 {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(0, |hash: u64, word| {
        let word = if word.bytes().any(|b| b.is_ascii_digit()) { "0" } else { word };
        word.bytes()
            .fold(hash ^ 1, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    })
}
