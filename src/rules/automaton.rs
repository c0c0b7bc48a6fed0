//! Runs the tables that `build/rules.rs` makes. Each finds up to sixteen patterns in one pass.

use super::Subject;

/// The state from which nothing can match any more.
const DEAD: u16 = u16::MAX;
/// Is added to a next state in which some pattern has matched, so that no other needs a second look.
const HAS_MATCHED: u16 = 1 << 15;

pub struct Automaton {
    pub subject: Subject,
    /// For each pattern, the index of its rule.
    pub rules: &'static [usize],
    /// A bit for each pattern that is the `unless` of the one before it.
    pub exceptions: u16,
    /// Bytes that no pattern tells apart share a class.
    pub classes: [u8; 256],
    /// The cells in a state's row: the next state for each class, the patterns that match if the
    /// text ends here, and those that matched a byte ago.
    pub width: usize,
    pub cells: &'static [u8],
}

impl Automaton {
    #[inline]
    fn cell(&self, state: u16, nth: usize) -> u16 {
        u16::from_le_bytes(self.cells.as_chunks().0[usize::from(state) * self.width + nth])
    }

    /// The state after this byte. If patterns ended just before it, `found` gets a bit for each.
    #[inline]
    fn step(&self, state: u16, byte: u8, found: impl FnOnce(u16)) -> u16 {
        let next = self.cell(state, usize::from(self.classes[usize::from(byte)]));
        if next < HAS_MATCHED || next == DEAD {
            return next;
        }
        found(self.cell(next - HAS_MATCHED, self.width - 1));
        next - HAS_MATCHED
    }

    /// A bit for each pattern that matches if the text ends in this state.
    fn at_end(&self, state: u16) -> u16 {
        if state == DEAD { 0 } else { self.cell(state, self.width - 2) }
    }

    /// The indices of the rules that match, and the byte at which the last match ended.
    pub fn run(&self, text: &str) -> (impl Iterator<Item = usize> + use<>, usize) {
        let (mut state, mut found, mut end) = (0, 0, 0);
        for (at, byte) in text.bytes().enumerate() {
            state = self.step(state, byte, |patterns| (found, end) = (found | patterns, at));
            if state == DEAD {
                break;
            }
        }
        if self.at_end(state) != 0 {
            (found, end) = (found | self.at_end(state), text.len());
        }
        let excepted = found & self.exceptions;
        found &= !(excepted | excepted >> 1);
        let rules = self.rules;
        let next = move || {
            let rule = rules.get(found.trailing_zeros() as usize)?;
            found &= found - 1;
            Some(*rule)
        };
        (std::iter::from_fn(next), end)
    }
}

/// The index of each rule that matches, with each byte at which it ends; of neighbours, only the
/// last. The automata take each byte in turn, so that the processor waits for all their cells at once.
pub fn ends(automata: &[&Automaton], text: &[u8]) -> Vec<(usize, usize)> {
    let mut ends: Vec<(&Automaton, u16, usize)> = Vec::new();
    let mut states = vec![0; automata.len()];
    for (at, &byte) in text.iter().enumerate() {
        for (&automaton, state) in automata.iter().zip(&mut states).filter(|(_, it)| **it != DEAD) {
            *state = automaton.step(*state, byte, |patterns| {
                ends.pop_if(|&mut (last, before, end)| {
                    std::ptr::eq(last, automaton) && before == patterns && end + 1 == at
                });
                ends.push((automaton, patterns, at));
            });
        }
    }
    ends.extend(automata.iter().zip(states).map(|(&it, state)| (it, it.at_end(state), text.len())));
    let each_rule = |(automaton, patterns, end): (&Automaton, u16, usize)| {
        let rules = automaton.rules.iter().enumerate();
        rules.filter(move |(nth, _)| patterns >> nth & 1 == 1).map(move |(_, &rule)| (rule, end))
    };
    ends.into_iter().flat_map(each_rule).collect()
}
