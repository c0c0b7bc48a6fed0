//! Most lines of a log differ from an earlier one only in their digits. Such a twin has the same
//! cells, and need not be scanned.

use foldhash::HashMap;

use super::layout::Opening;
use super::scan::{self, Cell, DigitsRead, Scanned};

/// Lines with ids of letters have no twins. The search ends once this many lines have had none,
/// and four more for each that had one.
const PATIENCE: usize = 128;

/// The lines of one block.
#[derive(Default)]
pub struct Twins {
    scanned: HashMap<Box<[u8]>, (Scanned, DigitsRead)>,
    found: usize,
    missed: usize,
    /// Scratch space for the present line.
    key: Vec<u8>,
    digits: DigitsRead,
}

impl Twins {
    /// Like [`scan::scan`], but twins share their place in `cells`.
    pub fn scan(&mut self, line: &str, opening: &Opening, cells: &mut Vec<Cell>) -> Scanned {
        self.digits.clear();
        if self.missed > PATIENCE + 4 * self.found {
            return scan::scan(line, opening, cells, &mut self.digits);
        }
        self.set_key(line, opening);
        let earlier = self.scanned.get(self.key.as_slice());
        if let Some((scanned, digits)) = earlier
            && digits.iter().all(|&(at, digit)| line.as_bytes()[at] == digit)
        {
            self.found += 1;
            return scanned.clone();
        }
        self.missed += 1;
        let scanned = scan::scan(line, opening, cells, &mut self.digits);
        if earlier.is_none() {
            self.scanned.insert(self.key.as_slice().into(), (scanned.clone(), self.digits.clone()));
        }
        scanned
    }

    /// The line with a 0 for every digit, and all else that a scan goes by.
    fn set_key(&mut self, line: &str, opening: &Opening) {
        self.key.clear();
        self.key.extend(line.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }));
        let time = opening.stamp.as_ref().map_or(0..0, |stamp| stamp.span.clone());
        let style = std::ptr::from_ref(opening.style).addr();
        let facts = [time.start, time.end, opening.body_start, opening.opens_event.into(), style];
        self.key.extend(facts.map(usize::to_ne_bytes).as_flattened());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mine::layout::Layout;

    #[test]
    fn a_twin_has_the_cells_that_a_scan_would_find() {
        let patterns = [
            "2031-0#-## 1#:##:## INFO [pool-#] took #,### ms status=#0# id=a#f#",
            r#"10.0.#.# - - [0#/Mar/2031:1#:##:## +0000] "GET /a/# HTTP/1.1" #0# ## "-" "curl/#""#,
            r#"{"level":#0,"time":19#0000000000,"code":###,"msg":"sent # of ##"}"#,
            "E#309 1#:0#:0#.000### 7 lease.go:##] lost #Worker 1Worker #Worker 1Worker",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for pattern in patterns {
            let mut digit = || char::from(*rng.choice(b"01345").unwrap());
            let mut line =
                || pattern.chars().map(|it| if it == '#' { digit() } else { it }).collect();
            let lines: Vec<String> = (0..3000).map(|_| line()).collect();
            let layout = Layout::learn(&lines);
            let (mut twins, mut shared, mut own) = (Twins::default(), Vec::new(), Vec::new());
            for line in &lines {
                let opening = layout.opening(line);
                // The search must not end early.
                twins.missed = 0;
                let twin = twins.scan(line, &opening, &mut shared);
                let alone = scan::scan(line, &opening, &mut own, &mut Vec::new());
                assert_eq!(shared[twin.cells], own[alone.cells], "{line}");
                assert_eq!((twin.shape, twin.header_end), (alone.shape, alone.header_end));
            }
            assert!(shared.len() < own.len(), "{pattern}");
        }
    }
}
