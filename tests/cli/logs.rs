//! Service logs: digests, the lossless table, and `--follow`.

mod incidents;
mod kinds;
mod shifts;
mod truth;
mod wrapped;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use fastrand::Rng;
use insta::assert_snapshot;

use crate::inputs::{joined, request_lines, request_log, stamp};
use crate::samples;
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes, tokens};

fn sample(name: &str) -> String {
    samples::all(1, 600).find(|sample| sample.name == name).unwrap().text
}

#[test]
fn digests() {
    let sandbox = Sandbox::new();
    assert_snapshot!("requests", sandbox.text(&[], sample("requests.log")));
    assert_snapshot!("stack_traces", sandbox.text(&[], sample("worker.log")));
    assert_snapshot!("json_lines", sandbox.text(&[], sample("events.jsonl")));
    assert_snapshot!("tight_budget", sandbox.text(&["--budget", "120"], sample("worker.log")));
}

#[test]
fn a_short_log_becomes_a_table_that_expands() {
    let (sandbox, log) = (Sandbox::new(), request_log(2, 12) + "shutting down\n");
    let output = sandbox.text(&[], &log);
    assert_snapshot!(output);
    assert_eq!(sandbox.text(&["expand"], output), log);
}

#[test]
fn an_odd_line_is_shown_with_its_number_whatever_makes_it_odd() {
    let sandbox = Sandbox::new();
    let changes = [
        ("code=200", "code=207"),
        ("took=", "took=61"),
        ("served", "replayed"),
        ("ms", "ms cached=no"),
        ("/api/", "/admin/"),
        ("INFO", "WARN"),
    ];
    for (seed, (old, new)) in (0..).zip(changes) {
        let (mut lines, at) = (request_lines(seed, 700), Rng::with_seed(seed).usize(5..695));
        lines[at] = lines[at].replace(old, new);
        let output = sandbox.text(&[], joined(&lines));
        // A note may follow the number.
        let label = output.lines().find_map(|row| row.strip_suffix(&format!(": {}", lines[at])));
        let number = label.and_then(|label| label.split(" (").next()?.parse().ok());
        assert_eq!(number, Some(at + 1), "{output}");
        assert!(tokens(&output) < 500, "{output}");
    }
}

#[test]
fn every_failed_id_is_listed_and_counts_are_true() {
    let (mut lines, mut rng) = (request_lines(3, 2000), Rng::with_seed(3));
    let ids: Vec<String> = (0..125).map(|_| format!("INV-{}", rng.u32(100_000..999_999))).collect();
    for (at, id) in ids.iter().enumerate() {
        lines[at * 16] = format!("{} ERROR web-1 refund of {id} bounced", stamp(32 * at));
    }
    let output = Sandbox::new().text(&[], joined(&lines));
    assert_shows(&output, ids.iter().map(String::as_str).chain(["×125", "×1875"]));
}

#[test]
fn silences_and_bursts_are_named() {
    let second = |at: usize| match at {
        ..300 => 10 * at,
        300..500 => 3000 + (at - 300) / 5,
        _ => 4000 + 10 * at,
    };
    let log: String =
        (0..800).map(|at| format!("{} INFO polled mailbox {at}\n", stamp(second(at)))).collect();
    assert_shows(
        &Sandbox::new().text(&[], log),
        [
            "log silent 09:50:39..11:30:00 (after line 500)",
            "rate of all events: 6/min, then 300/min from 09:50:00, back to 6/min from 09:50:40",
        ],
    );
}

#[test]
fn every_spelling_of_the_time_and_level_gives_the_same_kinds() {
    let sandbox = Sandbox::new();
    let spellings = [
        "2029-07-14 TIME,120 LEVEL",
        "Jul 14 TIME mail app[31]: LEVEL",
        "[14/Jul/2029:TIME +0200] [LEVEL]",
        "14.07.2029 TIME LEVEL",
        "7/14/2029 TIME AM LEVEL",
        "ts=2029-07-14TTIMEZ level=LEVEL",
    ];
    for (spelling, levels) in spellings
        .iter()
        .flat_map(|spelling| [(spelling, ["INFO", "ERROR"]), (spelling, ["info", "error"])])
    {
        let line = |at: usize| {
            let (level, message) = if at % 50 == 7 {
                (levels[1], "配送に失敗 parcel lost")
            } else {
                (levels[0], "parcel scanned")
            };
            format!(
                "{} {message} number {at}\n",
                spelling.replace("TIME", &stamp(at)[11..19]).replace("LEVEL", level)
            )
        };
        let output = sandbox.text(&[], (0..500).map(line).collect::<String>());
        assert_shows(
            &output,
            [&format!("{} ×10, {} ×490", levels[1], levels[0]), "配送に失敗 parcel lost"],
        );
    }
}

#[test]
fn a_query_or_a_pattern_brings_back_common_lines_whole() {
    let (sandbox, lines) = (Sandbox::new(), request_lines(4, 3000));
    let (log, trace) = (joined(&lines), &lines[1234].split(' ').nth(4).unwrap()[6..]);
    assert_shows(
        &sandbox.text(&["--query", &format!("how long did {trace} take?")], &log),
        [&lines[1234]],
    );
    assert_shows(
        &sandbox.text(&["--query", "zebra"], &log),
        ["nothing matches the query", "×3000"],
    );
    assert_shows(
        &sandbox.text(&["--keep", "took=77ms$"], &log),
        lines.iter().filter(|line| line.ends_with("took=77ms")),
    );
    assert_shows(
        &sandbox.text(&["--keep", "took=77", "--budget", "200"], &log),
        ["--keep matches did not fit"],
    );
}

#[test]
fn following_prints_news_at_once_and_repeats_as_counts() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .program(BIN)
        .arg("--follow")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut stdout) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let log = request_log(5, 400) + "2029-07-14T09:14:00Z FATAL pool exhausted\n";
    stdin.write_all(log.as_bytes()).unwrap();
    let mut output = String::new();
    while !output.contains("pool exhausted") {
        assert_ne!(stdout.read_line(&mut output).unwrap(), 0);
    }
    drop(stdin);
    stdout.read_to_string(&mut output).unwrap();
    assert!(child.wait().unwrap().success() && tokens(&output) * 10 < tokens(&log), "{output}");
    let originals: String =
        hashes(&output).iter().map(|hash| sandbox.text(&["retrieve", hash], "")).collect();
    assert!(log.lines().all(|line| originals.contains(line) || output.contains(line)));
    assert_eq!(sandbox.text(&["--follow", "--no-store"], &log), log);
}

#[test]
fn the_span_runs_from_the_earliest_time_to_the_latest() {
    let sandbox = Sandbox::new();
    let mut lines = request_lines(5, 600);
    lines.reverse();
    let span = "2029-07-14T09:00:00Z to 2029-07-14T09:19:58Z, newest first;";
    assert_shows(&sandbox.text(&[], joined(&lines)), [span]);
    for (before, after) in [("Dec 31 23:59", "Jan  1 00:00"), ("23:59", "00:00")] {
        let line = |at: usize| {
            let minute = if at < 600 { before } else { after };
            format!("{minute}:{:02} INFO polled mailbox {at}\n", at % 600 / 10)
        };
        let output = sandbox.text(&[], (0..1200).map(line).collect::<String>());
        assert_shows(&output, [format!("{before}:00 to {after}:59; level")]);
    }
}

#[test]
fn a_few_errors_of_one_kind_each_keep_their_time_and_values() {
    let mut lines = request_lines(6, 900);
    for (at, disk, free) in [(100, "sda", 31), (400, "sdb", 12), (700, "sda", 4)] {
        lines[at] = format!("{} ERROR volume disk={disk} has {free} blocks left", stamp(2 * at));
    }
    let rows = ["101, 09:03:20: sda | 31", "401, 09:13:20: sdb | 12", "701, 09:23:20: sda | 4"];
    assert_shows(&Sandbox::new().text(&[], joined(&lines)), rows);
}

#[test]
fn long_events_are_a_log_and_an_odd_part_comes_with_its_first_line() {
    let mut rng = Rng::with_seed(5);
    let event = |at| {
        let mut lines = vec![format!("{} compacted segment seg-{}", stamp(at), 7000 + at)];
        for part in "index bloom keys values footer header filter stats ranges links".split(' ') {
            let bytes = if (at, part) == (131, "keys") { 987_654 } else { rng.u32(100..200) };
            lines.push(format!("\t{part} block: wrote {bytes} bytes"));
        }
        lines
    };
    let lines: Vec<String> = (0..200).flat_map(event).collect();
    let output = Sandbox::new().text(&[], joined(&lines));
    let odd = format!("1442: {}\n1445: {}\n", lines[1441], lines[1444]);
    assert_shows(&output, ["×200 compacted segment", &odd]);
}

#[test]
fn a_log_whose_lines_open_with_a_dash_is_not_yaml() {
    let lines: Vec<String> =
        (0..300).map(|at| format!("- {} node{} INFO fan: speed {at}", stamp(at), at % 7)).collect();
    assert_eq!(Sandbox::new().report(&[], joined(&lines))["format"], "log");
}
