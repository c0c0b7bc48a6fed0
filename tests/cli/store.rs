//! `retrieve`, `list`, `forget`, `gc`, `diff` and `savings`.

mod bars;
mod damage;
mod replay;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;
use rusqlite::Connection;
use serde_json::Value;

use crate::inputs::{joined, request_lines, request_log};
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes, tokens};

/// Filters a log and gives its hash.
pub fn stored(sandbox: &Sandbox, log: impl AsRef<[u8]>) -> String {
    hashes(&sandbox.text(&[], log))[0].to_owned()
}

fn age(sandbox: &Sandbox, hash: &str, hours: u32) {
    let update = "UPDATE originals SET used = used - 3600 * ?2 WHERE name = ?1";
    assert_eq!(Connection::open(sandbox.store()).unwrap().execute(update, (hash, hours)), Ok(1));
}

fn savings(sandbox: &Sandbox, args: &[&str]) -> Value {
    serde_json::from_str(&sandbox.text(&[&["savings", "--json"], args].concat(), "")).unwrap()
}

fn is_on_disk(sandbox: &Sandbox, text: &str) -> bool {
    let mut files = fs::read_dir(sandbox.path("state")).unwrap();
    files.any(|file| {
        String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).contains(text)
    })
}

#[test]
fn a_hash_may_be_a_prefix_in_upper_case_or_a_whole_marker() {
    let (sandbox, log) = (Sandbox::new(), request_log(1, 500));
    let output = sandbox.text(&[], &log);
    let hash = hashes(&output)[0];
    for name in [hash, &hash[..5].to_uppercase(), output.lines().next().unwrap()] {
        assert_eq!(sandbox.text(&["retrieve", name], ""), log);
    }
}

#[test]
fn lines_patterns_and_queries_pick_parts_of_a_long_original() {
    let (sandbox, lines) = (Sandbox::new(), request_lines(2, 25_000));
    let hash = stored(&sandbox, joined(&lines));
    let retrieve = |args: &[&str]| sandbox.text(&[&["retrieve", &hash], args].concat(), "");
    assert_eq!(retrieve(&["--lines", "11000-13000"]), joined(&lines[10_999..13_000]));
    assert_eq!(retrieve(&["--lines", "24999-"]), joined(&lines[24_998..]));
    let trace = lines[20_000].split(' ').nth(4).unwrap();
    let context =
        format!("20000-{}\n20001:{}\n20002-{}\n", lines[19_999], lines[20_000], lines[20_001]);
    assert_eq!(retrieve(&["--grep", trace, "-C", "1"]), context);
    assert_shows(&retrieve(&["--query", &format!("what about {}", &trace[6..])]), [&lines[20_000]]);
}

#[test]
fn unknown_pruned_and_unmatched_are_three_answers() {
    let sandbox = Sandbox::new();
    let (old, new) = (stored(&sandbox, request_log(3, 400)), stored(&sandbox, request_log(4, 400)));
    age(&sandbox, &old, 31 * 24);
    assert_eq!(sandbox.text(&["gc"], ""), "Pruned 1 original and 0 unfinished streams.\n");
    let retrieve =
        |args: &[&str]| sandbox.command(&[&["retrieve"], args].concat()).assert().stdout("");
    retrieve(&["0123456789ab"]).code(2).stderr(contains("unknown"));
    retrieve(&[&old]).code(2).stderr(contains("was pruned"));
    retrieve(&[&new, "--grep", "absent"])
        .code(1)
        .stderr(contains("no line of the original matches"));
    retrieve(&[&new, "--query", "absent"])
        .code(1)
        .stderr(contains("nothing in the original matches"));
    retrieve(&[&new, "--lines", "900-"]).code(1).stderr(contains("ends before line 900"));
    retrieve(&[&new, "--grep", "("]).code(2).stderr(contains("bad regular expression"));
    retrieve(&["' OR 1=1 --"]).code(2).stderr(contains("is not a hash"));
    assert_eq!(stored(&sandbox, request_log(3, 400)), old);
    assert_eq!(sandbox.text(&["retrieve", &old], ""), request_log(3, 400));
}

#[test]
fn use_renews_an_original_and_a_day_of_grace_outranks_the_size_limit() {
    let sandbox = Sandbox::new();
    let [renewed, recent, idle] = [5, 6, 7].map(|seed| stored(&sandbox, request_log(seed, 400)));
    for (hash, hours) in [(&renewed, 29 * 24), (&recent, 23), (&idle, 25)] {
        age(&sandbox, hash, hours);
    }
    sandbox.text(&["retrieve", &renewed, "--lines", "1"], "");
    sandbox.command(&["gc"]).env("HEADROOM_STORE_SIZE", "1k").assert().success();
    let list = sandbox.text(&["list"], "");
    assert_eq!([renewed, recent, idle].map(|hash| list.contains(&hash)), [true, true, false]);
}

#[test]
fn forgetting_leaves_no_trace_on_disk() {
    let sandbox = Sandbox::new();
    let hash = stored(&sandbox, request_log(8, 400) + "FATAL password hunter2secret\n");
    let other = stored(&sandbox, request_log(9, 400));
    assert_eq!(sandbox.text(&["forget", &hash], ""), format!("Erased {hash}.\n"));
    assert!(!is_on_disk(&sandbox, "hunter2secret"));
    assert_shows(&sandbox.text(&["list"], ""), [&other]);
    assert_eq!(
        sandbox.text(&["forget", "--all"], ""),
        "Erased 1 original and the savings ledger.\n"
    );
    assert_eq!(savings(&sandbox, &[])["calls"], 0);
}

#[test]
fn the_store_is_private_from_its_creation_and_keeps_no_arguments() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("token-s3cr3t"), request_log(10, 30_000)).unwrap();
    let script = "umask 022; \"$0\" run -- cat token-s3cr3t";
    assert!(sandbox.program("sh").args(["-c", script, BIN]).output().unwrap().status.success());
    assert_eq!(sandbox.path("state").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    for file in fs::read_dir(sandbox.path("state")).unwrap().map(|file| file.unwrap().path()) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains("s3cr3t"));
    }
    assert_eq!(savings(&sandbox, &["--by", "command"])["groups"][0]["name"], "cat");
}

#[test]
fn switched_off_or_disabled_it_writes_nothing_and_omits_nothing() {
    let (sandbox, log) = (Sandbox::new(), request_log(11, 900));
    assert_eq!(sandbox.text(&["expand"], sandbox.text(&["--no-store"], &log)), log);
    sandbox
        .command(&["--budget", "100"])
        .env("HEADROOM_DISABLE", "1")
        .write_stdin(&*log)
        .assert()
        .stdout(log);
    assert!(!sandbox.path("state").exists());
}

#[test]
fn savings_are_signed_weighted_by_size_and_net_of_retrievals() {
    let (sandbox, log) = (Sandbox::new(), request_log(12, 600) + "错误：磁盘已满\n");
    let output = sandbox.text(&[], &log);
    sandbox.text(&[], "ok\n");
    assert_shows(&sandbox.text(&["savings"], ""), ["The largest call alone saved"]);
    sandbox.text(&["retrieve", hashes(&output)[0]], "");
    let (totals, size, printed) =
        (savings(&sandbox, &["--since", "1h"]), tokens(&log) as i64, tokens(&output) as i64);
    let figures = ["tokens_in", "tokens_out", "tokens_retrieved", "tokens_saved"]
        .map(|key| totals[key].as_i64().unwrap());
    assert_eq!(figures, [size + 2, printed + 2, size, -printed]);
}

#[test]
fn savings_name_the_largest_calls_the_most_retrieved_and_what_providers_counted() {
    let sandbox = Sandbox::new();
    sandbox.text(&["savings"], "");
    let rows = "INSERT INTO ledger VALUES
            (1, 'log', 'kubectl', 9000, 400, 0, NULL, 0, 'aaaaaaaaaaaa'),
            (2, 'code', NULL, 1500, 1500, 0, NULL, 0, NULL),
            (3, 'build', 'make', 7000, 900, 0, NULL, 0, 'bbbbbbbbbbbb'),
            (4, 'build', 'make', 0, 0, 0, 700, 0, 'bbbbbbbbbbbb'),
            (5, 'log', 'kubectl', 0, 0, 0, 30, 0, 'aaaaaaaaaaaa'),
            (6, 'log', 'kubectl', 0, 0, 0, 50, 0, 'aaaaaaaaaaaa');
        INSERT INTO usage (at, input, cached, cache_write, output)
            VALUES (1, 5000, 0, 4000, 70), (2, 6000, 4000, 900, 30)";
    Connection::open(sandbox.store()).unwrap().execute_batch(rows).unwrap();
    insta::assert_snapshot!(sandbox.text(&["savings"], ""));
    let totals = savings(&sandbox, &[]);
    assert_eq!(
        [&totals["provider_input_tokens"], &totals["most_retrieved"][0]["times"]],
        [11_000, 2]
    );
    assert_eq!(savings(&sandbox, &["--since", "1d"])["provider_input_tokens"], 0);
}

#[test]
fn diff_marks_the_dropped_lines() {
    let (sandbox, mut lines) = (Sandbox::new(), request_lines(13, 300));
    lines[150] = "2029-07-14T09:05:00Z FATAL disk gone".into();
    fs::write(sandbox.path("app.log"), joined(&lines)).unwrap();
    let diff = sandbox.text(&["diff", &stored(&sandbox, joined(&lines))], "");
    let why = "@@ lines 152-299 counted: one of many alike @@";
    assert_shows(&diff, [format!("\n-{}\n {}\n{why}\n-{}\n", lines[149], lines[150], lines[151])]);
    assert_eq!(sandbox.text(&["diff", "app.log"], ""), diff);
}

#[test]
fn control_characters_in_the_input_do_not_reach_reports() {
    let (sandbox, program) = (Sandbox::new(), "./ca\x1b[2Jt");
    std::os::unix::fs::symlink("/bin/sh", sandbox.path(program)).unwrap();
    let log = request_log(14, 400) + "FATAL \x1b]0;title\x07\x1b[2J \u{9b}31m gone\x08\n";
    let output = sandbox.text(&["run", "--", program, "-c", "cat"], log);
    for args in [&["list"][..], &["savings", "--by", "command"], &["diff", hashes(&output)[0]]] {
        let report = sandbox.text(args, "");
        assert!(
            report.contains("\\u{1b}") && !report.contains(|c: char| c.is_control() && c != '\n'),
            "{report}"
        );
    }
}

#[test]
fn forget_takes_the_parts_that_were_cut_from_an_original() {
    let sandbox = Sandbox::new();
    let whole = stored(&sandbox, request_log(1, 3000) + "FATAL patient zovanelu was refused\n");
    let cut = |hash: &str, lines| {
        hashes(&sandbox.text(&["retrieve", hash, "--lines", lines, "-b300"], ""))[0].to_owned()
    };
    cut(&cut(&whole, "1001-3001"), "1001-2001");
    let other = stored(&sandbox, request_log(2, 400));
    assert_eq!(
        sandbox.text(&["forget", &whole], ""),
        format!("Erased {whole} and 2 parts cut from it.\n")
    );
    assert!(!is_on_disk(&sandbox, "zovanelu"));
    let listed = sandbox.text(&["list"], "");
    assert!(listed.lines().count() == 2 && listed.contains(&other), "{listed}");
}

#[test]
fn text_that_was_sent_with_no_original_is_listed_shown_and_forgotten() {
    let sandbox = Sandbox::new();
    let owner = |n| serde_json::json!({"name": format!("svc{n}"), "owner": format!("zovanelu{n}")});
    let result = serde_json::to_string_pretty(&Vec::from_iter((0..60).map(owner))).unwrap();
    let body = serde_json::json!({"messages": [{"role": "tool", "content": result}]});
    assert_shows(&sandbox.text(&["messages"], body.to_string()), ["nothing omitted"]);
    let listed = sandbox.text(&["list"], "");
    let name = listed.lines().nth(1).unwrap().split(' ').next().unwrap();
    assert_shows(&sandbox.text(&["retrieve", name], ""), ["zovanelu"]);
    assert_eq!(sandbox.text(&["forget", name], ""), format!("Erased {name}.\n"));
    assert!(!is_on_disk(&sandbox, "zovanelu"));
}
