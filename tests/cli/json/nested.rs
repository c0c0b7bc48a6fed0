//! Logs and command output that JSON carries.

use serde_json::{Value, json};

use super::pretty;
use crate::inputs::{joined, request_lines, stamp};
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

const CRASH: &str = "FATAL ledger is read-only";

/// A log whose line 301 tells of a crash.
fn log(seed: u64) -> Vec<String> {
    let mut lines = request_lines(seed, 600);
    lines[300] = format!("{} {CRASH}", lines[300].split(' ').next().unwrap());
    lines
}

#[test]
fn a_log_in_a_string_is_a_log_whose_line_numbers_can_be_retrieved() {
    let (sandbox, lines) = (Sandbox::new(), log(1));
    let input = pretty(&json!({"exit": 3, "stdout": joined(&lines), "stderr": "gave up"}));
    let output = sandbox.text(&[], &input);
    assert_shows(&output, ["exit=3", "gave up", "[log at --path /stdout: ", "301", CRASH]);
    assert!(tokens(&output) < 600, "{output}");
    let retrieve =
        |args: &[&str]| sandbox.text(&[&["retrieve", hashes(&output)[0]], args].concat(), "");
    assert_eq!(retrieve(&["--path", "/stdout", "--lines", "301"]).trim_end(), lines[300]);
    assert_shows(
        &retrieve(&["--path", "/stdout", "--grep", "FATAL"]),
        [format!("301:{}", lines[300])],
    );
    assert_eq!(retrieve(&[]), input);
}

#[test]
fn each_stream_of_lines_stays_under_its_own_labels() {
    let stream = |pod: &str, lines: Vec<String>| {
        let entry = |(at, line)| json!([format!("{}000000000", 1_900_000_000 + at), line]);
        json!({"tags": {"pod": pod}, "entries": (0..).zip(lines).map(entry).collect::<Value>()})
    };
    let input = pretty(&[stream("calm-0", request_lines(2, 600)), stream("sick-1", log(3))]);
    for args in [&[][..], &["--budget", "300"]] {
        let output = Sandbox::new().text(args, &input);
        let (_, sick) = output.split_once("[log at --path /1/entries").expect(&output);
        assert_shows(sick, ["pod=sick-1", CRASH]);
        assert!(tokens(&output) <= if args.is_empty() { 1200 } else { 300 }, "{output}");
    }
}

#[test]
fn lines_with_no_time_take_that_of_their_record_and_its_labels() {
    let event = |at: u64| {
        let text = if at == 400 {
            CRASH.to_owned()
        } else {
            format!("INFO served request {at} in {}ms", at % 90)
        };
        let source = ["web", "worker"][usize::from(at.is_multiple_of(4))];
        json!({"source": source, "when": 1_900_000_000_000 + at * 1000, "text": text, "zone": "north"})
    };
    let sandbox = Sandbox::new();
    let output =
        sandbox.text(&[], pretty(&json!({"events": (0..800).map(event).collect::<Value>()})));
    assert_shows(
        &output,
        ["[log at --path /events", "800 records", "zone north", "worker ×200", CRASH],
    );
    let line =
        sandbox.text(&["retrieve", hashes(&output)[0], "--path", "/events", "--lines", "401"], "");
    assert!(
        line.starts_with("[worker] 2030-03-17T17:53:20") && line.trim_end().ends_with(CRASH),
        "{line}"
    );
}

#[test]
fn source_code_and_records_with_their_own_figures_are_not_shortened() {
    let code: String =
        (0..300).map(|at| format!("fn step{at}() {{\n    let x = {at};\n}}\n")).collect();
    let sale = |at: usize| json!({"note": format!("{} sold a blue chair", stamp(at)), "paid": at * 37 % 1001});
    for input in [json!({"content": code}), (0..600).map(sale).collect()] {
        let output = Sandbox::new().text(&[], pretty(&input));
        assert!(hashes(&output).is_empty(), "{output}");
    }
}

#[test]
fn noise_folds_in_a_short_run_of_tests_inside_a_string() {
    let passed: String = (0..70).map(|at| format!("test basket::case_{at} ... ok\n")).collect();
    let run = format!(
        "running 71 tests\n{passed}test basket::refund ... FAILED\n\ntest result: FAILED. 70 passed; 1 failed\n"
    );
    let output = Sandbox::new().text(&[], json!({"code": 101, "out": run}).to_string());
    assert_shows(&output, ["code=101", "[build at --path /out", "basket::refund ... FAILED\n"]);
    assert!(!output.contains("case_35"), "{output}");
}

#[test]
fn a_path_leads_into_json_that_stands_among_other_lines() {
    let (sandbox, lines) = (Sandbox::new(), log(4));
    let around = joined(&request_lines(5, 150));
    let input = format!("{around}{}{around}", pretty(&json!({"stdout": joined(&lines)})));
    let output = sandbox.text(&["--budget", "900"], input);
    let args = ["retrieve", hashes(&output)[0], "--path", "/stdout", "--lines", "301"];
    assert_eq!(sandbox.text(&args, "").trim_end(), lines[300]);
}

#[test]
fn json_in_a_string_becomes_a_table_whose_paths_go_through_the_string() {
    let (sandbox, inner) = (Sandbox::new(), json!({"parcels": super::parcels(60)}));
    for text in [inner.to_string(), pretty(&inner)] {
        let input =
            json!({"content": [{"type": "text", "text": text}], "isError": false}).to_string();
        let output = sandbox.text(&[], &input);
        assert_shows(
            &output,
            ["isError=false", "[json at --path /content/0/text: 0 of 300", "60 rows"],
        );
        assert_shows(&output, super::parcels(60).iter().map(|it| it["id"].as_str().unwrap()));

        let (cut, path) = (sandbox.text(&["--budget", "400"], &input), "/content/0/text/parcels");
        assert_shows(&cut, [format!("items omitted at {path}")]);
        let get =
            |args: &[&str]| sandbox.text(&[&["retrieve", hashes(&cut)[0]], args].concat(), "");
        let id = get(&["--path", &format!("{path}/7/id")]);
        assert_eq!(id.trim_end(), inner["parcels"][7]["id"].to_string());
        assert_shows(&get(&["--path", path, "--sql", "SELECT count(*) FROM rows"]), ["60"]);
    }
}
