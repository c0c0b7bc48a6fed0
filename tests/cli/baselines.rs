//! `--against`: what is new, what has gone, and the tool's own totals.

use insta::assert_snapshot;
use predicates::str::contains;

use crate::build::{cargo_passes, name, repeated};
use crate::sandbox::{Sandbox, assert_shows, hashes};

/// A run in which these tests fail, each for a reason of its own.
fn run(failing: &[usize], seconds: f32) -> String {
    let reports = repeated(failing.len(), |nth| {
        let at = failing[nth];
        format!(
            "---- tax::{0} stdout ----\nthread 'tax::{0}' panicked at src/tax.rs:{at}:9:\n\
             the rate for {1} was read as {at} from the table of the year before\n",
            name(at),
            name(at + 500),
        )
    });
    let totals = format!("60 passed; {} failed; finished in {seconds}s", failing.len());
    format!("{}\nfailures:\n\n{reports}test result: FAILED. {totals}\n", cargo_passes(60))
}

fn against(baseline: &str, input: &str) -> String {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("before.txt"), baseline).unwrap();
    sandbox.text(&["--against", "before.txt"], input)
}

#[test]
fn a_second_run_shows_what_is_new_and_what_has_gone() {
    assert_snapshot!(against(
        &run(&[11, 12, 13, 14, 15, 16], 0.4),
        &run(&[11, 12, 14, 15, 16, 77], 0.9)
    ));
}

#[test]
fn a_stored_original_is_a_baseline_for_run() {
    let (sandbox, failed) = (Sandbox::new(), run(&[11, 12, 13, 14], 0.4));
    let first = sandbox.text(&[], &failed);
    std::fs::write(sandbox.path("again.txt"), &failed).unwrap();
    let second =
        sandbox.text(&["run", "--against", hashes(&first)[0], "--", "cat", "again.txt"], "");
    assert_shows(&second, [&format!("as in {}, errors too", hashes(&first)[0]), "4 failed"]);
    assert!(!second.contains("panicked"), "{second}");
}

#[test]
fn a_measurement_that_changed_stays() {
    let timed = |slow: usize| {
        repeated(40, |at| {
            format!(
                "query {} of the nightly report took {}ms",
                name(at * 13),
                if at == 20 { slow } else { 30 + at }
            )
        })
    };
    assert_shows(&against(&timed(50), &timed(9000)), ["9000ms", "as in before.txt"]);
}

#[test]
fn other_formats_fold_only_what_is_the_same_byte_for_byte() {
    let source = |limit: usize| {
        let functions = repeated(30, |at| {
            format!(
                "def {}(job):\n    return job.rate * {}\n",
                name(at),
                if at == 15 { limit } else { at }
            )
        });
        format!("import os\n\n{functions}")
    };
    assert_snapshot!(against(&source(15), &source(99)));
}

#[test]
fn a_numbered_file_folds_where_only_its_numbers_have_moved() {
    let numbered = |added: &str| {
        let functions =
            repeated(30, |at| format!("def {}(job):\n    return job.rate * {at}\n", name(at)));
        let source = format!("import os\n{added}\n{functions}");
        source
            .lines()
            .zip(1..)
            .map(|(line, number)| format!("{number:6}\t{line}\n"))
            .collect::<String>()
    };
    assert_snapshot!(against(&numbered(""), &numbered("import sys\n")));
}

#[test]
fn a_baseline_with_nothing_in_common_changes_nothing() {
    let input = run(&[11, 12], 0.4);
    assert_eq!(
        against("The parcel left in the morning.\n", &input),
        Sandbox::new().text(&[], &input)
    );
}

#[test]
fn an_unreadable_or_unknown_baseline_is_a_usage_error() {
    for baseline in ["missing.txt", "0123456789ab"] {
        let assert = Sandbox::new().command(&["--against", baseline]).write_stdin("ok\n").assert();
        assert.code(2).stdout("").stderr(contains(baseline));
    }
}
