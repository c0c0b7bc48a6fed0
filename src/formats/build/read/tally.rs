//! A tool's own summary of its run.

use crate::signals::place;

/// What tools count.
const COUNTED: &str = "passed passing pass failed failing fail failure failures error errors warning \
    warnings skipped problem problems test tests examples specs assertions packages vulnerabilities \
    run runs total offenses";

const CLOSINGS: [&str; 9] = [
    "BUILD SUCCESS",
    "BUILD FAIL",
    "Successfully installed",
    "Successfully built",
    "Finished `",
    "test result: ",
    "Test Suites: ",
    "Build FAILED",
    "ok  \t",
];

/// How many counts of results the line gives, as in `3 passed` and `Failures: 0`.
pub fn counts(body: &str) -> usize {
    let is_counted = |word: &str| {
        let word = word.trim_matches([',', ';', '.', ':', '(', ')']);
        COUNTED.split(' ').any(|counted| counted.eq_ignore_ascii_case(word))
    };
    let is_count = |word: &str| word.trim_matches(['(', ')', ',', ';', '.']).parse::<u32>().is_ok();
    let words = body.split_ascii_whitespace();
    let is_noted = body.starts_with(['#', 'ℹ']);
    let pairs = words.clone().zip(words.skip(1));
    pairs
        .filter(|&(a, b)| {
            // `2) test the total` numbers a title.
            is_count(a) && !a.ends_with(')') && is_counted(b)
                || (is_noted || a.ends_with(':')) && is_count(b) && is_counted(a)
        })
        .count()
}

pub fn is_closing(body: &str) -> bool {
    CLOSINGS.iter().any(|closing| body.starts_with(closing))
        || matches!(body, "PASS" | "OK" | "FAIL")
        || ["OK (", "FAILED (", "FAIL\t"].iter().any(|closing| body.starts_with(closing))
}

pub fn is_tally(body: &str) -> bool {
    let announces =
        ["running ", "Running ", "collected "].iter().any(|word| body.starts_with(word));
    is_closing(body) || counts(body) > 0 && !announces && place::leading(body).is_none()
}
