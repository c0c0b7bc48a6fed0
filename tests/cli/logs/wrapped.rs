//! Records that a collector has wrapped, and sources that each write in their own way.

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::json;

use crate::inputs::{joined, request_lines, stamp};
use crate::sandbox::{Sandbox, assert_shows, hashes};

/// A program's lines without times, and among them an error with its traceback.
fn program() -> Vec<String> {
    let mut lines: Vec<String> =
        (0..400).map(|at| format!("INFO weighed crate {}", at * 7 % 31)).collect();
    let crash = [
        "ERROR scale stopped",
        "Traceback (most recent call last):",
        "  File \"/srv/scale.py\", line 8, in weigh",
        "    tare = tares[kind]",
        "KeyError: 'keg'",
    ];
    lines.splice(200..200, crash.map(str::to_owned));
    lines
}

#[test]
fn a_traceback_is_one_event_in_every_wrapper() {
    let sandbox = Sandbox::new();
    let wrappers: [fn(&str, &str) -> String; 3] = [
        |time, text| {
            json!({"log": format!("{text}\n"), "stream": "stderr", "time": time}).to_string()
        },
        |time, text| format!("{time} stderr F {text}"),
        |time, text| format!("{time} {text}"),
    ];
    for wrap in wrappers {
        let time = |at| stamp(at).replace('Z', ".123456789Z");
        let lines: Vec<String> =
            program().iter().zip(0..).map(|(text, at)| wrap(&time(at), text)).collect();
        let digest = sandbox.text(&[], joined(&lines));
        let beneath: Vec<&str> =
            digest.lines().skip_while(|line| !line.contains("scale stopped")).skip(1).collect();
        let beneath =
            beneath.iter().take_while(|line| line.starts_with("  ")).copied().collect::<String>();
        assert_shows(&beneath, ["line 8, in weigh", "KeyError: 'keg'"]);
        assert_shows(&digest, ["×400 INFO weighed crate", "09:03:20", "ERROR ×1"]);
        let query =
            "SELECT count(*), max(time) FROM rows WHERE level = 'ERROR' AND text LIKE '%KeyError%'";
        assert_shows(
            &sandbox.text(&["retrieve", hashes(&digest)[0], "--sql", query], ""),
            ["1\t2029-07-14"],
        );
    }
}

#[test]
fn json_inside_dockers_records_keeps_its_fields() {
    let record = |at: usize| {
        let inner = json!({"level": "info", "msg": "fetched", "ms": 10 + at * 7 % 31});
        json!({"log": format!("{inner}\n"), "stream": "stdout", "time": stamp(at)}).to_string()
            + "\n"
    };
    let sandbox = Sandbox::new();
    let digest = sandbox.text(&[], (0..300).map(record).collect::<String>());
    assert_shows(&digest, [r#"×300 {"level":"info","msg":"fetched","ms":<10..40, median 25>}"#]);
    let query = "SELECT max(ms), stream FROM rows";
    assert_shows(
        &sandbox.text(&["retrieve", hashes(&digest)[0], "--sql", query], ""),
        ["40\tstdout"],
    );
}

fn shuffled(rng: &mut Rng, members: &mut [(&str, String)]) -> String {
    rng.shuffle(members);
    let members: Vec<String> =
        members.iter().map(|(key, value)| format!("\"{key}\":{value}")).collect();
    format!("{{{}}}\n", members.join(","))
}

#[test]
fn the_journal_has_levels_and_its_order_of_keys_means_nothing() {
    let mut rng = Rng::with_seed(1);
    let record = |at: u64| {
        let (priority, message) = match at {
            100 => (2, json!("volume is now read-only")),
            // The journal gives a message with a colour code as bytes.
            150 => (6, json!(b"\x1b[31mERROR\x1b[0m no such deck")),
            _ => (6, json!(format!("counted {} pallets", at % 23))),
        };
        let mut members = [
            ("__CURSOR", format!("\"s=9a66;i={at:x}\"")),
            ("__REALTIME_TIMESTAMP", format!("\"{}\"", (1_900_000_000 + at) * 1_000_000)),
            ("PRIORITY", format!("\"{priority}\"")),
            ("_HOSTNAME", "\"quay\"".into()),
            ("SYSLOG_IDENTIFIER", "\"tally\"".into()),
            ("_PID", "\"932\"".into()),
            ("DECK", "\"upper\"".into()),
            ("MESSAGE", message.to_string()),
        ];
        shuffled(&mut rng, &mut members)
    };
    assert_snapshot!(Sandbox::new().text(&[], (0..200).map(record).collect::<String>()));
}

#[test]
fn any_json_with_its_keys_in_any_order_is_one_kind() {
    let mut rng = Rng::with_seed(2);
    let record = |at: usize| {
        let quoted = |text: &str| format!("\"{text}\"");
        let mut members = [
            ("ts", quoted(&stamp(at))),
            ("level", quoted("info")),
            ("msg", quoted("swept")),
            ("n", at.to_string()),
        ];
        shuffled(&mut rng, &mut members)
    };
    let digest = Sandbox::new().text(&[], (0..400).map(record).collect::<String>());
    assert_shows(&digest, [r#"×400 {"level":"info","msg":"swept","n":<0..399, rising>"#]);
}

#[test]
fn a_source_that_appears_late_has_a_clock_of_its_own() {
    let plain = request_lines(1, 4500).into_iter().map(|line| format!("[web] {line}"));
    let json = (0..100).map(|at| {
        let time = format!("2029-07-14T12:{:02}:00+02:00", at % 60);
        format!(r#"[api] {{"level":"error","at":"{time}","msg":"pool is dry"}}"#)
    });
    let sandbox = Sandbox::new();
    let digest = sandbox.text(&[], joined(&plain.chain(json).collect::<Vec<_>>()));
    assert_shows(&digest, [r#""msg":"pool is dry"} @10:00:00Z..10:59:00Z"#]);
    let window = ["retrieve", hashes(&digest)[0], "--since", &stamp(3660), "--until", &stamp(3660)];
    assert_shows(&sandbox.text(&window, ""), ["pool is dry", "served"]);
}

/// A JSON log with three errors of 40 KB, as Docker and a CRI runtime write it. A line of the other
/// stream comes between the pieces of each.
fn logs_in_pieces(before: usize) -> [String; 2] {
    type Wrap = fn(&str, &str, &str, bool) -> String;
    let wrappers: [Wrap; 2] = [
        |time, stream, text, is_last| {
            let log = text.to_owned() + if is_last { "\n" } else { "" };
            json!({"log": log, "stream": stream, "time": time}).to_string() + "\n"
        },
        |time, stream, text, is_last| {
            format!("{time} {stream} {} {text}\n", if is_last { "F" } else { "P" })
        },
    ];
    wrappers.map(|wrap| {
        let mut log = String::new();
        for at in 0..before + 300 {
            let (time, body) = (stamp(at), "a \\\"b\\\" ".repeat(5000));
            let short = format!(r#"{{"level":"info","msg":"fetched","ms":{}}}"#, at % 31);
            let short = wrap(&time, "stdout", &short, true);
            if at < before || !(at - before).is_multiple_of(100) {
                log += &short;
                continue;
            }
            let long = format!(r#"{{"level":"error","body":"{body}","msg":"refused","code":413}}"#);
            for (nth, piece) in long.as_bytes().chunks(16 * 1024).enumerate() {
                log += &wrap(&time, "stderr", str::from_utf8(piece).unwrap(), nth == 2);
                log += if nth == 0 { &short } else { "" };
            }
        }
        log
    })
}

#[test]
fn the_pieces_of_a_long_line_are_one_event_with_all_its_fields() {
    let sandbox = Sandbox::new();
    // In the last, the pieces lie on both sides of the 4,096th line.
    for log in [0, 50, 4094].into_iter().flat_map(logs_in_pieces) {
        let digest = sandbox.text(&[], &log);
        assert_shows(&digest, ["level error ×3, info", "\n×3 {", r#""msg":"refused","code":413"#]);
        assert!(digest.len() < 2000, "{digest}");
        let ask =
            |args: &[&str]| sandbox.text(&[&["retrieve", hashes(&digest)[0]], args].concat(), "");
        let query = "SELECT count(*), sum(code), max(length(body)) FROM rows WHERE ms IS NULL";
        assert_shows(&ask(&["--sql", query]), ["\n3\t1239\t30000\n"]);
        assert_eq!(ask(&[]), log);
    }
}

#[test]
fn following_prints_all_the_pieces_of_an_error() {
    for log in logs_in_pieces(200) {
        let output = Sandbox::new().text(&["--follow"], &log);
        assert_shows(&output, log.lines().filter(|line| line.contains("stderr")));
        assert_shows(&output, ["were repeats"]);
    }
}
