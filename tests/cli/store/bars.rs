//! The bars that `savings` draws on a terminal.

use std::fs::File;
use std::io::Read;

use rusqlite::Connection;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox};

#[test]
fn each_day_has_a_bar_in_proportion_to_its_saving_or_its_loss() {
    let sandbox = Sandbox::new();
    sandbox.text(&[], request_log(1, 300));
    let days = "DELETE FROM ledger;
        INSERT INTO ledger (at, format, tokens_in, tokens_out, tokens_retrieved, estimated) VALUES
        (43200, 'log', 1700, 100, NULL, 0), (129600, 'log', 220, 100, NULL, 0),
        (216000, 'log', 0, 0, 160, 0)";
    Connection::open(sandbox.store()).unwrap().execute_batch(days).unwrap();

    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let terminal = File::create(ptsname(&master, Vec::new()).unwrap().to_str().unwrap()).unwrap();
    let args = ["savings", "--by", "day"];
    assert!(sandbox.program(BIN).args(args).stdout(terminal).status().unwrap().success());
    let mut shown = Vec::new();
    // A terminal whose other end has closed ends with an error.
    let _ = File::from(master).read_to_end(&mut shown);
    let shown = String::from_utf8(shown).unwrap();
    let days = shown.lines().filter(|line| line.starts_with("1970"));
    let bars: Vec<_> = days.filter_map(|line| line.split_whitespace().last()).collect();
    assert_eq!(bars, [&"█".repeat(20), "█▌", "░░"]);
    assert!(!sandbox.text(&args, "").contains('█'));
}
