//! The one rule for what is rare among things that are otherwise alike.

/// A value is rare if the usual one is this many times as common...
const RARITY: usize = 20;
/// ...or if it came once, and the usual one this many times.
const RULE_OF_ONE: usize = 4;

/// Whether what came `count` times is an exception to what came `usual` times in its place.
pub fn is_rare(count: usize, usual: usize) -> bool {
    count * RARITY <= usual || count == 1 && usual >= RULE_OF_ONE
}

/// The same for one of `total` values. Where many are rare, as names are, none is an exception.
pub fn is_exception(count: usize, usual: usize, total: usize) -> bool {
    count * RARITY <= usual || is_rare(count, usual) && (total - usual) * RULE_OF_ONE <= usual
}

/// Whether what came `count` times of `total` is the rule: more than twice as common as all else.
pub fn is_usual(count: usize, total: usize) -> bool {
    count > 2 * (total - count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_value_needs_less_of_a_rule_to_break_than_a_few_do() {
        assert!(is_rare(1, 4) && is_rare(3, 597) && is_rare(30, 600));
        assert!(!is_rare(1, 3) && !is_rare(2, 30) && !is_rare(100, 500));
        assert!(is_exception(1, 4, 5) && !is_exception(1, 4, 9));
    }
}
