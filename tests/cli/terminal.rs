//! Text that was written for a terminal: redraws, polls, and colours that mean something.

use crate::inputs::{joined, stamp};
use crate::sandbox::{Sandbox, assert_shows};

const SERVICES: [&str; 4] = ["till", "stock", "post", "ledger"];

/// Forty frames of four rows, each drawn over the last.
fn pull() -> String {
    let frame = |tick: usize| {
        let rows = SERVICES.iter().enumerate().map(|(at, name)| match (tick > 8 * at + 9, at) {
            (false, _) => format!(" \x1b[33m⠋\x1b[0m {name} Pulling  {tick}.0s\n"),
            (true, 1) => format!(" ✘ {name} Error no such image\n"),
            (true, _) => format!(" \x1b[32m✔\x1b[0m {name} Pulled  {}.0s\n", 8 * at + 9),
        });
        format!("[+] Pulling, step {tick}\n{}", rows.collect::<String>())
    };
    format!(
        "$ shop pull\n{}one image is missing\n",
        (0..40).map(frame).collect::<Vec<_>>().join("\x1b[5A")
    )
}

#[test]
fn frames_that_were_drawn_over_fold_and_the_last_stands() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.text(&[], pull()));
    sandbox.assert_reads_alike(&[], &pull());
    // With nothing omitted, the codes still say which lines were erased.
    assert_eq!(
        sandbox.text(&["expand"], sandbox.text(&["--lossless"], pull())).matches("\x1b[5A").count(),
        39
    );
}

#[test]
fn an_error_outlasts_the_frame_that_was_drawn_over_it() {
    let input = pull().replace("till Pulling  3.0s", "till Error the disk is full");
    assert_shows(&Sandbox::new().text(&[], input), ["the disk is full", "redrawn"]);
}

#[test]
fn a_stray_carriage_return_erases_nothing_from_a_log() {
    let line = |at: usize| match at {
        200 => format!("{} ERROR relay said: 552 too large\r (giving up)", stamp(at)),
        _ => format!("{} INFO mail {at} sent to the relay", stamp(at)),
    };
    let output = Sandbox::new().text(&[], joined(&(0..400).map(line).collect::<Vec<_>>()));
    assert_shows(&output, ["552 too large (giving up)"]);
}

#[test]
fn a_word_diff_keeps_its_colours_or_gets_marks() {
    let line = |at: usize| match at % 2 {
        0 => {
            format!("Parcel {at} ships in \x1b[31m3\x1b[m\x1b[32m5\x1b[m days to all of our shops")
        }
        _ => format!("Parcel {at} ships \x1b[31mfree\x1b[m in a week to all of our shops"),
    };
    let (sandbox, input) = (Sandbox::new(), joined(&(0..40).map(line).collect::<Vec<_>>()));
    assert_eq!(sandbox.text(&["expand"], sandbox.text(&["--lossless"], &input)), input);
    for args in [&[][..], &["-b", "200"]] {
        assert!(!sandbox.text(args, &input).contains("35 days"));
    }
}

/// Twelve polls of a table, under these headings. `row` gets the poll and the row's index.
fn polls(heading: impl Fn(usize) -> String, row: impl Fn(usize, usize) -> String) -> String {
    let rows = |poll| {
        (0..8)
            .map(|at| format!("shop-{}-{at}  {}\n", SERVICES[at % 4], row(poll, at)))
            .collect::<String>()
    };
    (0..12).map(|poll| heading(poll) + &rows(poll)).collect()
}

fn state(poll: usize, at: usize) -> String {
    let state = match (poll, at) {
        (4, 2) => "Error  ",
        _ if poll > at => "Running",
        _ => "Pending",
    };
    format!("{state}  {}s", 10 * poll + at)
}

#[test]
fn a_polled_table_shows_its_last_state_and_any_failure_on_the_way() {
    let sandbox = Sandbox::new();
    let header = |_| "NAME          STATUS   AGE\n".to_owned();
    insta::assert_snapshot!(sandbox.text(&[], polls(header, state)));
    let timed = sandbox.text(&[], polls(|poll| format!("Checked at {}\n", stamp(poll)), state));
    assert_shows(&timed, ["earlier polls", &stamp(11), "Running  117s"]);
}

#[test]
fn measurements_records_and_the_tables_of_different_hosts_are_no_polls() {
    let figures =
        |poll: usize, at: usize| format!("Running  {}", if at < 3 { poll * 7 % 10 } else { 0 });
    let owner =
        |poll: usize, at: usize| format!("{}  yes", SERVICES[if at == 0 { poll % 4 } else { 0 }]);
    let (bare, host) = (|_| String::new(), |host| format!("host {host}\n"));
    for input in [polls(bare, figures), polls(bare, owner), polls(host, state)] {
        assert!(!Sandbox::new().text(&[], input).contains("earlier polls"));
    }
}
