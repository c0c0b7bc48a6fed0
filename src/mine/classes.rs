//! The classes of byte that a log's lines are cut by, and a quick way over a run of them.

pub const LETTER: u8 = 1;
pub const DIGIT: u8 = 2;
/// Punctuation that belongs to a word.
pub const JOINER: u8 = 4;
pub const SLASH: u8 = 8;
/// Starts a character of three or four bytes: the scripts that are written without spaces.
pub const WIDE: u8 = 16;
pub const IN_WORD: u8 = LETTER | DIGIT | JOINER | SLASH;
/// Starts no name, no mark that could end a header, and no message.
pub const FILLER: u8 = 32;

static CLASSES: [u8; 256] = {
    let (mut classes, mut at) = ([0; 256], 0);
    while at < 256 {
        classes[at] = match at as u8 {
            b'a'..=b'z' | b'A'..=b'Z' => LETTER,
            0x80..=0xdf => LETTER | FILLER,
            b'0'..=b'9' => DIGIT | FILLER,
            b'_' | b'.' | b'-' => JOINER | FILLER,
            b'@' | b'+' | b'%' | b'~' | b'$' | b'#' | b'*' | b'!' | b'?' | b'^' => JOINER | FILLER,
            b'/' => SLASH | FILLER,
            0xe0.. => WIDE | FILLER,
            b'[' | b']' | b':' | b'|' | b'"' | b'{' => 0,
            _ => FILLER,
        };
        at += 1;
    }
    classes
};

#[inline]
pub fn of(byte: u8) -> u8 {
    CLASSES[usize::from(byte)]
}

pub struct Run {
    pub end: usize,
    /// The classes of all of its bytes together.
    pub classes: u8,
}

/// The bytes from `at` on that are of a `wanted` class, which never has the top bit. They are
/// tested eight at a time, because a processor guesses wrong where each word ends if every byte
/// has a branch of its own.
#[inline(always)]
pub fn run(bytes: &[u8], mut at: usize, wanted: u8) -> Run {
    let mut seen = 0;
    while let Some(eight) = bytes[at..].first_chunk::<8>() {
        let classes = u64::from_le_bytes(eight.map(of));
        // Adding 0x7f sets the top bit of each byte that is not 0.
        let others = !((classes & each(wanted)) + each(0x7f)) & each(0x80);
        if others != 0 {
            let length = others.trailing_zeros() / 8;
            seen |= classes & ((1 << (8 * length)) - 1);
            return Run { end: at + length as usize, classes: together(seen) };
        }
        (at, seen) = (at + 8, seen | classes);
    }
    let rest = bytes[at..].iter().map(|&byte| of(byte)).take_while(|class| class & wanted != 0);
    rest.fold(Run { end: at, classes: together(seen) }, |run, class| Run {
        end: run.end + 1,
        classes: run.classes | class,
    })
}

/// The end of a name in a header, such as a logger's. These are long, and the compiler can test
/// sixteen bytes at once where there is no table to look in.
#[inline]
pub fn name_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&sixteen) = bytes[at..].first_chunk::<16>() {
        let others = u128::from_le_bytes(sixteen.map(|byte| u8::from(!is_in_name(byte))));
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 16;
    }
    at + bytes[at..].iter().take_while(|&&byte| is_in_name(byte)).count()
}

#[inline]
fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'.') | (byte == b'-')
}

/// These eight bytes with a 0 for every digit.
#[inline]
pub fn with_zeros(eight: [u8; 8]) -> u64 {
    // This makes each digit its value, and every other byte 10 or more.
    let values = u64::from_le_bytes(eight) ^ each(b'0');
    let others = (((values & each(0x7f)) + each(0x80 - 10)) | values) & each(0x80);
    values & ((others >> 7) * 0xff) ^ each(b'0')
}

/// Eight of this byte.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The bits that any of the eight bytes has.
#[inline]
fn together(bytes: u64) -> u8 {
    [32, 16, 8].into_iter().fold(bytes, |bytes, half| bytes | bytes >> half) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_digits_become_zeros() {
        for byte in 0..=u8::MAX {
            let eight = [byte, b'9', 0xff, byte, byte, b':', b'/', byte];
            let zeroed = eight.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
            assert_eq!(with_zeros(eight).to_le_bytes(), zeroed);
        }
    }

    #[test]
    fn a_run_is_what_a_test_of_each_byte_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut byte = || if rng.u8(..8) == 0 { rng.u8(..) } else { rng.alphanumeric() as u8 };
            let bytes: Vec<u8> = (0..30).map(|_| byte()).collect();
            let (at, wanted) =
                (rng.usize(..=30), [IN_WORD, FILLER | LETTER, FILLER][rng.usize(..3)]);
            let classes = bytes[at..].iter().map(|&byte| of(byte));
            let classes: Vec<u8> = classes.take_while(|class| class & wanted != 0).collect();
            let found = run(&bytes, at, wanted);
            assert_eq!(found.end, at + classes.len());
            assert_eq!(found.classes, classes.iter().fold(0, |all, class| all | class));
            let name = bytes[at..].iter().take_while(|&&byte| is_in_name(byte));
            assert_eq!(name_end(&bytes, at), at + name.count());
        }
    }
}
