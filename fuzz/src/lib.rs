//! What the fuzz targets share: the laws, under options that the input itself chooses.

#[path = "../../tests/cli/judge.rs"]
mod judge;

use std::cell::RefCell;

use headroom::{Options, Store};
use tempfile::TempDir;

/// The store is replaced after this many inputs, so that it stays small.
const STORE_USES: usize = 5000;

struct Scratch {
    store: Store,
    uses: usize,
    _folder: TempDir,
}

impl Scratch {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { store: Store::at(folder.path().join("store.db")), uses: 0, _folder: folder }
    }
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch::new());
}

/// Panics if a law is broken. The input's length picks the budget, the query and `--keep`, so that
/// a finding is a plain file to pipe into the binary.
pub fn check(input: &[u8], options: Options) {
    let budget = 60 + input.len() / 4 % 8 * 40;
    let (options, budget) = match input.len() % 4 {
        0 => (options, None),
        1 => (options, Some(budget)),
        2 => (options.query("failed parcel 42"), Some(budget)),
        _ => (options.keep("7").unwrap(), Some(budget)),
    };
    SCRATCH.with_borrow_mut(|scratch| {
        if scratch.uses == STORE_USES {
            *scratch = Scratch::new();
        }
        scratch.uses += 1;
        judge::judge(input, &options, budget, &mut scratch.store);
    });
}
