//! Input of several formats, and input that only looks like our own output.

use insta::assert_snapshot;

use crate::build::{cargo_failure, name, repeated};
use crate::inputs::{joined, request_lines, request_log};
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

const PATCH: &str = "diff --git a/store.ts b/store.ts\n--- a/store.ts\n+++ b/store.ts\n\
    @@ -3,2 +3,2 @@\n export type Store<T> = {\n-  read: () => T\n+  read: () => T | null\n";

fn errors(count: usize) -> String {
    repeated(count, |at| {
        format!("src/{}.ts({at},7): error TS2531: Object is possibly 'null'.", name(at / 100))
    })
}

fn records(count: usize) -> String {
    let record =
        |at| serde_json::json!({"id": name(at), "zone": "north", "state": "packed", "grams": at});
    serde_json::to_string_pretty(&(0..count).map(record).collect::<Vec<_>>()).unwrap() + "\n"
}

#[test]
fn a_patch_stays_whole_before_the_errors_that_it_caused() {
    let (sandbox, input) = (Sandbox::new(), format!("{PATCH}{}", errors(600)));
    for budget in ["2000", "300"] {
        let output = sandbox.text(&["-b", budget], &input);
        assert_shows(&output, [PATCH, "TS2531"]);
        assert_eq!(hashes(&output).len(), 1, "{output}");
        assert!(tokens(&output) <= budget.parse().unwrap());
        assert_eq!(sandbox.text(&["retrieve", hashes(&output)[0]], ""), input);
    }
}

#[test]
fn gaps_have_the_originals_line_numbers() {
    assert_snapshot!(Sandbox::new().text(&[], format!("{PATCH}{}", cargo_failure())));
}

#[test]
fn each_file_that_head_titles_is_read_by_itself() {
    let input = format!("==> a.log <==\n{}\n==> b.json <==\n{}", request_log(1, 14), records(30));
    let sandbox = Sandbox::new();
    let output = sandbox.text(&[], &input);
    assert_shows(&output, ["==> a.log <==\n[part: log", "==> b.json <==\n[part: json"]);
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(bare(&sandbox.text(&["expand"], &output)), bare(&input));
}

#[test]
fn json_between_log_lines_is_json_and_expands() {
    let input = format!("{}{}{}", request_log(1, 14), records(30), request_log(2, 14));
    let sandbox = Sandbox::new();
    let output = sandbox.text(&[], &input);
    assert_shows(&output, ["[headroom: parts, nothing omitted]", "[part: json", "[part: log"]);
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(bare(&sandbox.text(&["expand"], &output)), bare(&input));
}

#[test]
fn json_in_a_fence_is_json() {
    let input = format!("The depot replied with these parcels:\n\n```json\n{}```\n", records(40));
    let output = Sandbox::new().text(&[], &input);
    assert_shows(&output, ["The depot replied", "[part: json", &name(39)]);
    assert!(tokens(&output) * 3 < tokens(&input), "{output}");
}

#[test]
fn source_among_other_output_stays_byte_for_byte() {
    let functions = repeated(12, |at| {
        format!(
            "def {}(job):\n    job.check()\n    job.check()\n    return job.rate * {at}\n",
            name(at)
        )
    });
    let source = format!("import os\n\n{functions}");
    let output = Sandbox::new().text(&[], format!("{}{source}{}", cargo_failure(), errors(300)));
    assert_shows(&output, [source.trim_end(), "left: 13", "TS2531"]);
}

#[test]
fn a_part_that_does_not_parse_is_text_and_stays() {
    let broken = records(8).replace("\"grams\": 5", "\"grams\" 5");
    let sandbox = Sandbox::new();
    let output = sandbox.text(&[], format!("{PATCH}{broken}"));
    assert_shows(&sandbox.text(&["expand"], output), [PATCH, &broken]);
}

#[test]
fn formats_that_alternate_on_every_line_are_one_text() {
    let line = serde_json::json!({"note": "x".repeat(400)});
    let input = repeated(4000, |at| format!("step {}\n{line}", name(at)));
    assert!(!Sandbox::new().text(&[], input).contains("[part: "));
}

#[test]
fn a_log_that_quotes_a_marker_is_still_shortened() {
    for (count, at) in [(600, 300), (3000, 0)] {
        let mut lines = request_lines(1, count);
        lines[at] = "[headroom: 395 of 400 lines folded; headroom retrieve b8e1355e24b9]".into();
        assert!(tokens(&Sandbox::new().text(&[], joined(&lines))) < 2000, "line {at}");
    }
}

#[test]
fn lines_that_all_end_in_a_lone_cr_read_as_clean_ones() {
    let sandbox = Sandbox::new();
    for clean in [cargo_failure(), request_log(1, 400)] {
        let body = |input: &str| sandbox.text(&[], input).split_once('\n').unwrap().1.to_owned();
        assert_eq!(body(&clean.replace('\n', "\r")), body(&clean));
    }
}

#[test]
fn a_wide_character_in_the_first_line_of_a_long_stream_loses_nothing() {
    let log = request_log(1, 1000).repeat(110);
    for first in ["5µs ok done\n", "total\u{a0}= 1\n"] {
        let assert = Sandbox::new().command(&[]).write_stdin(format!("{first}{log}")).assert();
        assert.success().stderr("").stdout(predicates::str::starts_with("[headroom: "));
    }
}
