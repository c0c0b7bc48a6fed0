//! `--lines`, `--grep`, `--path` and `--budget`.

use serde_json::json;

use super::{Stored, shop_lines};
use crate::inputs::joined;
use crate::sandbox::{assert_shows, hashes, tokens};

#[test]
fn one_range_is_the_inputs_own_bytes_and_several_are_numbered() {
    let lines = shop_lines();
    let log = Stored::new(joined(&lines));
    for range in ["2-3", "2..3", "2:3", "3,2"] {
        assert_eq!(log.text(&["--lines", range]), joined(&lines[1..3]));
    }
    let wanted = joined(&[2, 3, 70, 600].map(|number| format!("{number}:{}", lines[number - 1])));
    assert_eq!(log.text(&["--lines", "2-3,70,600-"]), wanted);
    assert_eq!(log.text(&["--lines", "600-, 70", "--lines", "2-3"]), wanted);
    log.run(&["--lines", "2,9"]).success().stderr(predicates::str::contains("write 2-9"));
    for bad in ["0", "5-2", "3,", "x"] {
        assert_shows(&log.refusal(&["--lines", bad], 2), ["is not a range"]);
    }
}

#[test]
fn grep_takes_case_and_context_as_grep_does() {
    let log = Stored::new(joined(&shop_lines()));
    let numbers = |args: &[&str]| {
        let output = log.text(&[&["--grep", "FAILED", "-i"], args].concat());
        output.lines().map(|line| line.split("2029").next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(numbers(&["--lines", "-120", "-A1"]), "50: 51- -- 100: 101-");
    assert_eq!(numbers(&["--lines", "-60", "-C2", "-A0"]), "48- 49- 50:");
    assert_eq!(numbers(&["--lines", "10-12,49-50", "-B3"]), "49- 50:");
    log.refusal(&["--grep", "FAILED"], 1);
}

#[test]
fn lines_have_the_same_numbers_however_the_file_was_saved() {
    let clean = joined(&shop_lines());
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let answers = |input: &[u8]| {
        let log = Stored::new(input);
        let sql = "SELECT line, took, text FROM rows WHERE status = 502";
        [["--grep", "502$|5s$"], ["--since", "09:09:58"], ["--sql", sql]]
            .map(|args| log.text(&args))
    };
    for saved in [clean.replace('\n', "\r\n").into(), clean.replace('\n', "\r").into(), utf16] {
        let saved: Vec<u8> = saved;
        assert_eq!(answers(&saved), answers(clean.as_bytes()));
    }
}

#[test]
fn a_budget_shortens_the_part_and_its_marker_leads_to_the_rest() {
    let lines = shop_lines();
    let log = Stored::new(joined(&lines));
    let short = log.text(&["--lines", "101-400", "-b", "300"]);
    assert!(tokens(&short) <= 300 && short.contains("502"), "{short}");
    assert_eq!(log.sandbox.text(&["retrieve", hashes(&short)[0]], ""), joined(&lines[100..400]));
    assert_eq!(log.text(&["--grep", "ERROR", "-b", "1k"]), log.text(&["--grep", "ERROR"]));
    assert_eq!(hashes(&log.text(&["-b", "300"])), [&log.hash]);
    assert_shows(&log.refusal(&["-b", "5"], 2), ["budget"]);
}

#[test]
fn a_path_takes_wildcards_and_other_options_read_the_text_there() {
    let lines = shop_lines();
    let jobs = json!({"jobs": [{"id": 7, "out": joined(&lines)}, {"id": "b", "out": "none"}]});
    let jobs = Stored::new(jobs.to_string());
    assert_eq!(jobs.text(&["--path", "/jobs/*/id"]), "7\n\"b\"\n");
    let inner = |args: &[&str]| jobs.text(&[&["--path", "/jobs/0/out"], args].concat());
    assert_eq!(inner(&["--lines", "2-3"]), joined(&lines[1..3]));
    assert_eq!(inner(&["--sql", "SELECT count(*) n FROM rows WHERE status = 502"]), "n\n12\n");
    assert_shows(&jobs.refusal(&["--path", "/jobs/*/name"], 1), ["no value at"]);
}

#[test]
fn a_wide_search_stops_at_its_cap_and_says_how_to_go_on() {
    let lines = shop_lines();
    let log = Stored::new(joined(&lines));
    for ask in [["--grep", "request"], ["--since", "09:00"]] {
        let (mut found, mut from) = (String::new(), "1-".to_owned());
        loop {
            let page = log.text(&[&ask[..], &["--lines", &from]].concat());
            assert!(tokens(&page) <= 5100);
            let Some((_, rest)) = page.split_once("add --lines ") else { break found += &page };
            from = rest.split(' ').next().unwrap().to_owned();
            found += rest.split_once('\n').unwrap().1;
        }
        assert_eq!(found.lines().count(), 600);
        assert_eq!(found, log.text(&[&ask[..], &["--all"]].concat()));
        assert_shows(&log.text(&ask), ["of 600 lines found"]);
    }
    assert_eq!(log.text(&["--lines", "1-"]), joined(&lines));
}

#[test]
fn a_match_in_an_endless_line_is_shown_with_what_is_around_it() {
    let words = shop_lines().join(" ");
    let found = Stored::new(format!("{words} needle {words}\n")).text(&["--grep", "needle"]);
    assert!(tokens(&found) < 600, "{found}");
    assert_shows(&found, ["line 1 is cut", "1:…", " needle ", "chars]"]);
}
