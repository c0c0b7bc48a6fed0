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

/// The words that survive masking, each with its offset: runs of three or more letters, and the
/// name in a run such as `worker7` or `0020Job`. Hex and random ids give none.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let run = move |from: usize, test: &dyn Fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|b| test(b)).count()
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at
                + bytes[at..].iter().position(|byte| is_letter(byte) || byte.is_ascii_digit())?;
            let letters = start + bytes[start..].iter().take_while(|byte| is_letter(byte)).count();
            let digits = run(letters, &u8::is_ascii_digit);
            at = run(digits, &u8::is_ascii_alphanumeric);
            if letters == start && is_capitalised(&bytes[digits..at]) {
                return Some((digits, &text[digits..at]));
            }
            let least = if digits == letters { 3 } else { 4 };
            if at == digits
                && letters - start >= least
                && !bytes[start..letters].iter().all(u8::is_ascii_hexdigit)
            {
                return Some((start, &text[start..letters]));
            }
        }
    })
}

fn is_capitalised(run: &[u8]) -> bool {
    matches!(run, [b'G'..=b'Z', rest @ ..] if rest.len() >= 2 && rest.iter().all(u8::is_ascii_lowercase))
}
