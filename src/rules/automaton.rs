//! Runs the tables that `build/rules.rs` makes. Each finds up to sixteen patterns in one pass.

use super::Subject;

/// The state from which nothing can match any more.
const DEAD: u16 = u16::MAX;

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
    /// Calls `found` at each byte where patterns end, with a bit for each of them.
    #[inline]
    fn scan(&self, text: &[u8], mut found: impl FnMut(u16, usize)) {
        let cells = self.cells.as_chunks().0;
        let cell = |state: u16, nth: usize| {
            u16::from_le_bytes(cells[usize::from(state) * self.width + nth])
        };
        let mut state = 0;
        for (at, &byte) in text.iter().enumerate() {
            state = cell(state, usize::from(self.classes[usize::from(byte)]));
            if state == DEAD {
                return;
            }
            if cell(state, self.width - 1) != 0 {
                found(cell(state, self.width - 1), at);
            }
        }
        if cell(state, self.width - 2) != 0 {
            found(cell(state, self.width - 2), text.len());
        }
    }

    /// The indices of the rules that match, and the byte at which the last match ended.
    pub fn run(&self, text: &str) -> (impl Iterator<Item = usize> + use<>, usize) {
        let (mut found, mut end) = (0, 0);
        self.scan(text.as_bytes(), |patterns, at| (found, end) = (found | patterns, at));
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

    /// Each byte at which a pattern ends, with the index of its rule. Of neighbours, only the last.
    pub fn ends(&self, text: &[u8]) -> impl Iterator<Item = (usize, usize)> + use<> {
        let mut ends: Vec<(u16, usize)> = Vec::new();
        self.scan(text, |patterns, at| {
            ends.pop_if(|last| last.0 == patterns && last.1 + 1 == at);
            ends.push((patterns, at));
        });
        let rules = self.rules;
        ends.into_iter().flat_map(move |(patterns, at)| {
            let matched = rules.iter().enumerate().filter(move |(nth, _)| patterns >> nth & 1 == 1);
            matched.map(move |(_, &rule)| (rule, at))
        })
    }
}
