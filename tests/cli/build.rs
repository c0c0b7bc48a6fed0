//! Build, test and CI output.

use insta::assert_snapshot;

use crate::inputs::{joined, request_lines, request_log, stamp};
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

/// The output for a run, which must be taken for one and folded.
#[track_caller]
pub fn fold(args: &[&str], run: &str) -> String {
    let report = Sandbox::new().report(args, run);
    let output = report["output"].as_str().unwrap();
    assert_eq!(report["format"], "build", "{output}");
    assert_eq!(hashes(output).len(), 1, "{output}");
    output.to_owned()
}

pub fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    joined(&(0..count).map(line).collect::<Vec<_>>())
}

/// A different word for each number, since lines that differ only in digits are too easy.
pub fn name(at: usize) -> String {
    let syllables = ["ba", "ke", "li", "mo", "nu", "pa", "ri", "so", "tu", "ve"];
    [at / 100, at / 10, at].map(|digit| syllables[digit % 10]).concat()
}

pub fn cargo_passes(count: usize) -> String {
    repeated(count, |at| format!("test ledger::{} ... ok", name(at)))
}

pub fn cargo_failure() -> String {
    let compiling = repeated(40, |at| format!("   Compiling {} v0.{at}.1", name(at)));
    format!(
        "{compiling}     Running unittests src/lib.rs (target/debug/deps/ledger-5d1c)

running 301 tests
{}test ledger::rounds_half_even ... FAILED

failures:

---- ledger::rounds_half_even stdout ----
thread 'ledger::rounds_half_even' panicked at src/money.rs:88:9:
assertion `left == right` failed
  left: 13
 right: 12

failures:
    ledger::rounds_half_even

test result: FAILED. 300 passed; 1 failed; 0 ignored; 0 measured; finished in 0.04s

error: test failed, to rerun pass `--lib`
",
        cargo_passes(300)
    )
}

/// A CI job whose second step prints this and fails.
fn ci_job(failing_step: &str) -> String {
    let installing = repeated(200, |at| format!("Unpacking lib{} (1.{at}-2) ...", name(at)));
    let cleaning =
        repeated(12, |at| format!("[command]/usr/bin/git config --unset {}.url", name(at)));
    let job = format!(
        "##[group]Run sudo apt-get install -y tools
sudo apt-get install -y tools
shell: /usr/bin/bash -e {{0}}
##[endgroup]
{installing}##[group]Run make check
make check
shell: /usr/bin/bash -e {{0}}
env:
  CI: true
##[endgroup]
{failing_step}##[error]Process completed with exit code 2.
Post job cleanup.
{cleaning}"
    );
    let stamped = |(at, line)| format!("{}.1234567Z {line}\n", stamp(at).trim_end_matches('Z'));
    job.lines().enumerate().map(stamped).collect()
}

#[test]
fn failure_and_summary_stay_and_passes_are_counted() {
    assert_snapshot!(fold(&[], &cargo_failure()));
}

#[test]
fn ci_job_shows_the_failed_step_without_timestamps() {
    assert_snapshot!(fold(&[], &ci_job(&cargo_failure())));
}

#[test]
fn step_that_fails_without_an_error_word_keeps_its_last_lines() {
    let said = ["These files are not formatted:", "web/basket.js", "web/search.js"];
    assert_shows(&fold(&[], &ci_job(&(said.join("\n") + "\n"))), said);
}

#[test]
fn one_diagnostic_at_many_places_is_said_once_with_every_place() {
    let run = repeated(90, |at| {
        let place = format!("src/{}.ts({},7)", name(at / 30), 10 + at);
        match at % 2 {
            0 => format!("{place}: error TS7006: Parameter 'event' implicitly has an 'any' type."),
            _ => format!("{place}: error TS2531: Object is possibly 'null'."),
        }
    }) + "src/main.ts(4,1): error TS2304: Cannot find name 'boot'.\n";
    assert_snapshot!(fold(&[], &run));
}

#[test]
fn diagnostics_that_differ_in_a_name_keep_every_name() {
    let run = repeated(60, |at| {
        let (name, line) = (name(at), 3 * at + 1);
        format!(
            "warning: unused variable: `{name}`
  --> src/lib.rs:{line}:9
   |
{line} |     let {name} = 1;
   |         ^^^^^^ help: if this is intentional, prefix it with an underscore: `_{name}`
"
        )
    }) + "error[E0425]: cannot find value `rate` in this scope\n --> src/tax.rs:2:5\n";
    let output = fold(&[], &run);
    assert_shows(&output, (0..60).flat_map(|at| [name(at), format!("{}:9", 3 * at + 1)]));
    assert_shows(&output, ["cannot find value `rate`", "src/tax.rs:2:5"]);
    assert!(tokens(&output) * 3 < tokens(&run), "{output}");
}

#[test]
fn crash_with_no_keyword_stays() {
    let crash = "free(): double free detected in tcache 2";
    let run = format!("{}{crash}\n{}", cargo_passes(150), cargo_passes(150));
    assert_shows(&fold(&[], &run), [crash]);
}

#[test]
fn rare_status_among_progress_stays() {
    let run = repeated(400, |at| {
        let status = if at == 217 { 410 } else { 200 };
        format!("npm http fetch GET {status} https://registry.example/{} {at}ms", name(at))
    }) + "added 399 packages in 12s\n";
    assert_shows(&fold(&[], &run), ["GET 410", &name(217), "added 399 packages in 12s"]);
}

#[test]
fn passing_test_named_for_failure_is_no_failure() {
    let run = format!(
        "{0}test ledger::handles_FAIL ... ok\ntest error::panic_is_fatal ... ok\n{0}\
         test result: ok. 302 passed; 0 failed; 0 ignored\n",
        cargo_passes(150)
    );
    assert_snapshot!(fold(&[], &run));
}

#[test]
fn suite_that_fails_to_load_gets_no_verdict_of_ours() {
    let cause = "ModuleNotFoundError: No module named 'ledger'";
    let run = repeated(200, |at| format!("Downloading {}.whl ({at} kB)", name(at))) + cause + "\n";
    let output = fold(&[], &run);
    assert_shows(&output, [cause]);
    assert!(!output.contains("pass"), "{output}");
}

#[test]
fn colours_redraws_and_windows_files_fold_alike() {
    let body = |output: &str| output.split_once('\n').unwrap().1.to_owned();
    let run = cargo_failure();
    let clean = body(&fold(&[], &run));
    let coloured =
        run.replace("FAILED", "\x1b[31mFAILED\x1b[0m").replace(" ok", " \x1b[32mok\x1b[m");
    let redrawn = run.replace("running 301", "Building [=>  ] 3/40\rrunning 301");
    for variant in [coloured, redrawn, run.replace('\n', "\r\n"), format!("\u{feff}{run}")] {
        assert_eq!(body(&fold(&[], &variant)), clean);
    }
}

#[test]
fn library_frames_fold_and_our_own_stay() {
    let frames =
        repeated(60, |at| format!("\tat org.junit.{0}.Runner.run({0}.java:{at})", name(at)));
    let run = format!(
        "{}[ERROR] totals(shop.CartTest)  Time elapsed: 0.01 s  <<< ERROR!
java.lang.IllegalStateException: cart is closed
\tat shop.Cart.add(Cart.java:31)
\tat shop.CartTest.totals(CartTest.java:18)
{frames}[ERROR] Tests run: 9, Failures: 0, Errors: 1, Skipped: 0
[INFO] BUILD FAILURE
",
        repeated(60, |at| format!(
            "[INFO] Downloading from central: https://m.example/{}",
            name(at)
        ))
    );
    assert_snapshot!(fold(&[], &run));
}

#[test]
fn tight_budget_goes_to_the_failure() {
    for run in [cargo_failure(), ci_job(&cargo_failure())] {
        let output = fold(&["--budget", "250"], &run);
        assert!(tokens(&output) <= 250);
        assert_shows(&output, ["src/money.rs:88:9", "left: 13", "300 passed; 1 failed"]);
    }
}

#[test]
fn query_and_keep_bring_back_passing_tests() {
    let line = format!("test ledger::{} ... ok", name(142));
    for option in ["--query", "--keep"] {
        assert_shows(&fold(&[option, &name(142)], &cargo_failure()), [&line, "left: 13"]);
    }
}

#[test]
fn service_log_is_not_a_build_and_a_test_that_prints_one_shows_its_failure() {
    let sandbox = Sandbox::new();
    let mut lines = request_lines(1, 400);
    lines[390] = format!("{} INFO import done: 12 passed, 3 failed in 4s", stamp(780));
    assert_ne!(sandbox.report(&[], joined(&lines))["format"], "build");
    let run = request_log(1, 400) + "--- FAIL: TestCheckout (0.31s)\nFAIL\tshop/api\t0.4s\n";
    assert_shows(&sandbox.text(&[], &run), ["--- FAIL: TestCheckout"]);
}

/// Any shuffle of a run's lines is shown as its own lines and gaps that account for the rest.
#[test]
fn every_line_is_shown_or_inside_a_gap() {
    let job = cargo_failure();
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<&str> = job.lines().filter(|line| !line.is_empty()).collect();
        rng.shuffle(&mut lines);
        let budget = rng.usize(100..900);
        let output = fold(&["--format", "build", "-b", &budget.to_string()], &lines.join("\n"));
        assert!(tokens(&output) <= budget);
        let mut next = 0;
        for shown in output.lines().skip(1) {
            let Some(gap) = shown.strip_prefix("[… line") else {
                assert_eq!(shown, lines[next], "seed {seed}");
                next += 1;
                continue;
            };
            let range = gap.trim_start_matches(['s', ' ']).split([':', ']']).next().unwrap();
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            assert_eq!(first.parse(), Ok(next + 1), "seed {seed}");
            next = last.parse().unwrap();
        }
        assert_eq!(next, lines.len(), "seed {seed}");
    }
}

#[test]
fn a_skip_stays_with_its_reason() {
    let run = repeated(300, |at| {
        let status = match at {
            7 => "SKIPPED (needs a network)",
            200 => "SKIPPED",
            _ => "PASSED",
        };
        format!("tests/test_io.py::test_{} {status} [{:3}%]", name(at), at / 3)
    });
    let output = fold(&[], &(run + "===== 298 passed, 2 skipped in 1.20s =====\n"));
    assert_shows(&output, ["needs a network", "192 passing", "test_libaba SKIPPED"]);
}

#[test]
fn only_the_tap_titles_above_a_failure_stay() {
    let case = |at| {
        let status = if at == 120 { "not ok" } else { "ok" };
        format!("# parses {}\n{status} {} should be equal", name(at), at + 1)
    };
    let output =
        fold(&[], &(repeated(300, case) + "1..300\n# tests 300\n# pass  299\n# fail  1\n"));
    assert_shows(&output, ["# parses keliba\nnot ok 121"]);
    assert_shows(&output, ["120 headings, 120 passing"]);
}

#[test]
fn a_runners_log_keeps_its_times_and_the_version_of_what_failed() {
    let installed = repeated(400, |at| format!("{} + {} 1.{at}.0", stamp(at / 4), name(at)));
    let (start, end) = (stamp(0), stamp(600));
    let run = format!(
        "{start} ##[group]Run npm ci\n{start} ##[endgroup]\n{installed}\
         {end} ##[group]Run npm start\n{end} ##[endgroup]\n\
         {end} TypeError: Kenuso.open is not a function\n\
         {end} ##[error]Process completed with exit code 1.\n"
    );
    assert_shows(&fold(&[], &run), ["+ kenuso 1.147.0", "then 2029-07-14T09:0", "then 09:10:00Z]"]);
}

#[test]
fn a_status_joined_to_its_name_by_dots_is_a_result() {
    let hook = |name: &str, status: &str| format!("{name:.<60}{status}\n");
    let passes = repeated(300, |at| hook(&name(at), "Passed").trim_end().to_owned());
    let run = format!("{passes}{}{passes}", hook("spelling", "Failed"));
    assert_shows(
        &fold(&["--format", "build"], &run),
        [&*hook("spelling", "Failed"), "300 passing"],
    );
}

#[test]
fn a_numbered_title_is_no_count_and_keeps_its_place_under_a_budget() {
    let listed = repeated(200, |at| format!("  * {} (0.01ms)", name(at)));
    let failure = "\n  2) test free voucher\n     ** (ClauseError) nothing matches\n\n     \
        stacktrace:\n       (shop 0.1.0) lib/shop.ex:2: Shop.fee/1\n\n";
    let run = format!("{listed}{failure}{listed}\n400 tests, 1 failure\n");
    assert_shows(&fold(&["--budget", "200"], &run), ["2) test free voucher", "lib/shop.ex:2"]);
}

#[test]
fn a_starred_failure_goes_before_passes() {
    let passes = repeated(200, |at| format!("    {}...ok", name(at)));
    let run =
        format!("{passes}    merges...*failed*\n**error:{{badkey,id}}\n{passes}  Passed: 400.\n");
    assert_shows(&fold(&["--budget", "120"], &run), ["merges...*failed*", "{badkey,id}"]);
}

#[test]
fn a_tests_own_output_comes_with_its_name() {
    let case = |at| {
        let said = if at == 90 { "    cart_test.go:41: stock went negative\n" } else { "" };
        format!("=== RUN   Test{0}\n{said}--- PASS: Test{0} (0.00s)", name(at))
    };
    let output = fold(&[], &(repeated(300, case) + "PASS\nok  \texample.org/cart\t0.2s\n"));
    assert_shows(&output, [format!("=== RUN   Test{}\n    cart_test.go:41", name(90))]);
}

#[test]
fn echoed_commands_and_progress_fold_with_no_verdict_in_sight() {
    let compiled = repeated(300, |at| {
        let flags: String =
            (0..at % 17).map(|n| format!(" -I../{}/v{n}", name(at * 7 + n))).collect();
        format!("cc -c -O2{flags} {}.c", name(at))
    });
    let copied = repeated(200, |at| format!("copying lib/{0}.so -> /opt/{0}", name(at)));
    let odd = "ld: skipping incompatible libz.a\n";
    assert_shows(&fold(&[], &format!("{compiled}{odd}{copied}")), [odd]);
}
