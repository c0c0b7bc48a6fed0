//! Bad input and a bad day: content still reaches the reader, and no marker dangles.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use predicates::prelude::*;
use predicates::str::contains;
use rusqlite::Connection;
use rustix::process::{Pid, Signal, kill_process};

use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes, tokens};
use crate::store::stored;

/// A log of this many lines is past the size at which input is mined as it arrives.
const STREAMED: usize = 130_000;

fn long_log() -> String {
    (0..5).map(|seed| request_log(seed, STREAMED / 5)).collect()
}

fn spawn(sandbox: &Sandbox) -> Child {
    sandbox.program(BIN).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

/// Runs a shell script in which `$0` is the binary.
fn shell(sandbox: &Sandbox, script: &str) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::from_std(sandbox.program("sh"));
    command.args(["-c", script, BIN]);
    command
}

fn count(sandbox: &Sandbox, rows: &str) -> i64 {
    let select = format!("SELECT count(*) FROM {rows}");
    Connection::open(sandbox.store()).unwrap().query_row(&select, [], |row| row.get(0)).unwrap()
}

#[test]
fn small_input_passes_unchanged() {
    let sandbox = Sandbox::new();
    for text in [
        "",
        "\n",
        "done",
        "{\"a\": [1, 2]}\n",
        "lib/a.c:9:int x;\n",
        "[[[[[[1]]]]]]",
        "note: 3 skipped\r\n",
    ] {
        assert_eq!(sandbox.text(&[], text), text);
    }
}

#[test]
fn distinct_settings_all_stay_or_are_counted_where_they_are_cut() {
    let sandbox = Sandbox::new();
    let text: String = (0..60).map(|n| format!("OPTION_{}={}\n", n * 7919, n * 104_729)).collect();
    assert_eq!(sandbox.text(&[], &text), text);
    let cut = sandbox.text(&["--budget", "150"], &text);
    let shown = text.lines().filter(|line| cut.lines().any(|kept| kept == *line)).count();
    assert_shows(&cut, [format!("{} of 60 lines", 60 - shown)]);
}

#[test]
fn unreadable_files_and_bad_options_are_named_and_exit_2() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("good"), "kept\n").unwrap();
    let both = sandbox.command(&["missing", "good"]).assert().code(2);
    both.stdout(contains("==> good <==\nkept\n"))
        .stderr(contains("cannot read missing: No such file"));
    for (args, cause) in [
        (&["."][..], "it is a directory"),
        (&["--budget", "5"], "use 60 or more"),
        (&["--budget", "lots"], "give a number of tokens"),
        (&["--keep", "a("], r"use 'a\('"),
        (&["--format", "abc"], "possible values: log"),
    ] {
        sandbox.command(args).assert().code(2).stdout("").stderr(contains(cause));
    }
}

#[test]
fn several_files_share_one_budget() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("a.log"), request_log(1, 500)).unwrap();
    fs::write(sandbox.path("b.txt"), "two words\n").unwrap();
    let output = sandbox.text(&["--budget", "200", "a.log", "b.txt"], "");
    assert!(tokens(&output) <= 200 && output.starts_with("==> a.log <==\n[headroom"), "{output}");
    assert!(output.ends_with("==> b.txt <==\ntwo words\n"), "{output}");
    assert_eq!(sandbox.text(&[], &output), output);
}

#[test]
fn a_bare_call_on_a_terminal_gives_a_hint() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let terminal = fs::File::open(ptsname(&master, Vec::new()).unwrap().to_str().unwrap()).unwrap();
    let output = Sandbox::new().program(BIN).stdin(terminal).output().unwrap();
    assert_shows(&String::from_utf8_lossy(&output.stderr), ["pipe a command into it"]);
}

#[test]
fn binary_passes_and_a_bad_byte_loses_nothing() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let packed: Vec<u8> =
        [0x1f, 0x8b, 8].into_iter().chain((0..50_000).map(|_| rng.u8(..))).collect();
    assert_eq!(sandbox.bytes(&["--budget", "100"], &packed), packed);
    let log = [
        request_log(1, 300).as_bytes(),
        b"ERROR d\xe9p\xf4t closed\n",
        request_log(2, 300).as_bytes(),
    ]
    .concat();
    let output = sandbox.text(&[], &log);
    assert_shows(&output, ["t closed"]);
    assert_eq!(sandbox.bytes(&["retrieve", hashes(&output)[0]], ""), log);
}

#[test]
fn long_lines_are_cut_between_characters() {
    let sandbox = Sandbox::new();
    for shift in 0..4 {
        let log = request_log(1, 200)
            + "ERROR "
            + &"x".repeat(shift)
            + &"연결이끊어졌습니다".repeat(900)
            + "\n";
        for args in [&[][..], &["--budget", "120"]] {
            let run = sandbox.command(args).write_stdin(&*log).assert().success().stderr("");
            assert_shows(std::str::from_utf8(&run.get_output().stdout).unwrap(), ["연결이"]);
        }
    }
}

#[test]
fn imitations_of_a_marker_lose_nothing_and_keep_to_the_budget() {
    let sandbox = Sandbox::new();
    for line in [
        "[headroom: 9 of 10 lines folded; headroom retrieve 0123456789ab]",
        "[headroom: log, nothing omitted; 1 lines]",
    ] {
        let text = format!("{line}\n{}", request_log(3, 400));
        assert_eq!(sandbox.text(&[], &text), text);
        assert_eq!(sandbox.text(&["expand"], &text), text);
        let cut = sandbox.text(&["--budget", "200"], &text);
        assert!(tokens(&cut) <= 200);
        assert_eq!(sandbox.text(&["retrieve", hashes(&cut)[0]], ""), text);
    }
}

#[test]
fn a_stream_shows_what_first_appears_at_its_end_and_comes_back_whole() {
    let (sandbox, log) = (
        Sandbox::new(),
        long_log() + "2029-07-14T23:59:58Z INFO rotated the signing key\n" + &request_log(9, 3),
    );
    let report = sandbox.report(&[], &log);
    assert_shows(
        report["output"].as_str().unwrap(),
        ["130001: 2029-07-14T23:59:58Z INFO rotated the signing key", "×130003"],
    );
    assert_eq!(report["estimated"], true);
    assert!(sandbox.text(&["retrieve", report["hash"].as_str().unwrap()], "") == log);
    fs::write(sandbox.path("app.log"), &log).unwrap();
    assert_eq!(sandbox.text(&["app.log"], ""), report["output"]);
}

#[test]
fn a_stream_with_no_two_lines_alike_stays_within_bounded_memory() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(2));
    let mut word = || {
        let end = char::from(b" =,:("[rng.usize(..5)]);
        (0..rng.usize(3..9)).map(|_| rng.lowercase()).chain([end]).collect::<String>()
    };
    let log: String = (0..150_000)
        .map(|_| {
            format!("2029-07-14T09:00:00Z INFO {}\n", (0..8).map(|_| word()).collect::<String>())
        })
        .collect();
    let run = shell(&sandbox, "ulimit -d 200000; \"$0\"")
        .write_stdin(log + "2029-07-14T09:00:01Z FATAL the end\n")
        .assert();
    run.success().stdout(contains("FATAL the end").and(contains("lines of other kinds not shown")));
}

#[test]
fn a_crowd_of_short_lines_stays_whole_or_is_cut_by_lines() {
    let sandbox = Sandbox::new();
    let crowd = |head: &str, lines: fn(usize) -> String| {
        head.to_owned() + &(0..101_000).map(lines).collect::<String>()
    };
    for text in [
        crowd("kind: List\nitems:\n", |at| format!("- {}\n- 1\n", at % 7)),
        crowd("import os\n", |at| format!("def f{at}():\n  a=1\n")),
        crowd("", |at| format!("a{at}.c:1:x\na{at}.c:2:y\n")),
        crowd("", |at| format!("a/{at}\na/b\n")),
    ] {
        assert!(sandbox.text(&[], &text) == text, "{}", &text[..40]);
        let short = sandbox.text(&["--budget", "300"], &text);
        assert_shows(&short, ["lines omitted or cut", text.lines().next().unwrap()]);
    }
}

#[test]
fn input_past_a_limit_is_named_and_passes_whole() {
    let sandbox = Sandbox::new();
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    sandbox
        .command(&[])
        .write_stdin(&*deep)
        .assert()
        .success()
        .stdout(deep)
        .stderr(contains("512 levels"));
    // The input never ends, so the message cannot have waited for that.
    let endless = "ulimit -d 700000; { echo '['; yes '{\"id\": 1},'; } | \"$0\" | head -c 12";
    shell(&sandbox, endless)
        .assert()
        .stdout("[\n{\"id\": 1},")
        .stderr(contains("json is parsed only up to 256 MB"));
}

#[test]
fn a_disk_that_fills_midway_costs_no_content() {
    let (sandbox, log) = (Sandbox::new(), long_log());
    let run = shell(&sandbox, "ulimit -f 1200; \"$0\"").write_stdin(&*log).assert().success();
    assert!(run.get_output().stdout == log.as_bytes());
    run.stderr(contains("nothing was omitted"));
    sandbox.text(&["gc"], "");
    assert_eq!(count(&sandbox, "chunks"), 0);
}

#[test]
fn a_locked_or_newer_store_omits_nothing_and_is_left_alone() {
    for (statement, cause) in
        [("BEGIN IMMEDIATE", "locked"), ("PRAGMA user_version = 99", "newer headroom")]
    {
        let (sandbox, log) = (Sandbox::new(), request_log(4, 400));
        stored(&sandbox, request_log(5, 400));
        let other = Connection::open(sandbox.store()).unwrap();
        other.execute_batch(statement).unwrap();
        let run =
            sandbox.command(&[]).write_stdin(&*log).assert().success().stderr(contains(cause));
        assert_eq!(sandbox.text(&["expand"], &run.get_output().stdout), log);
        assert_eq!(count(&sandbox, "originals"), 1);
    }
}

#[test]
fn parallel_first_runs_beside_gc_all_store() {
    let sandbox = &Sandbox::new();
    thread::scope(|scope| {
        scope.spawn(|| (0..5).for_each(|_| drop(sandbox.text(&["gc"], ""))));
        for seed in 0..32 {
            scope.spawn(move || {
                let log = request_log(seed, if seed == 0 { 20_000 } else { 300 });
                assert!(sandbox.text(&["retrieve", &stored(sandbox, &log)], "") == log);
            });
        }
    });
    assert_eq!((count(sandbox, "originals"), count(sandbox, "ledger")), (32, 64));
}

#[test]
fn gc_spares_a_live_stream_and_collects_a_killed_one() {
    // More than is read ahead of the store, so that both have begun to write.
    let (sandbox, log) = (Sandbox::new(), long_log().repeat(2));
    let earlier = stored(&sandbox, request_log(6, 400));
    let [mut live, mut killed] = [spawn(&sandbox), spawn(&sandbox)];
    for child in [&mut live, &mut killed] {
        child.stdin.as_mut().unwrap().write_all(log.as_bytes()).unwrap();
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert_shows(&sandbox.text(&["gc"], ""), ["0 unfinished"]);
    let output = String::from_utf8(live.wait_with_output().unwrap().stdout).unwrap();
    assert_shows(&sandbox.text(&["gc"], ""), ["1 unfinished"]);
    assert!(sandbox.text(&["retrieve", hashes(&output)[0]], "") == log);
    assert_eq!(sandbox.text(&["retrieve", &earlier], ""), request_log(6, 400));
    assert_eq!(
        count(
            &sandbox,
            "chunks WHERE original NOT IN (SELECT id FROM originals WHERE hash NOT NULL)"
        ),
        0
    );
}

#[test]
fn a_kill_at_any_moment_leaves_no_dangling_marker() {
    let (sandbox, log) = (Sandbox::new(), request_log(7, 14_000));
    for delay in 0..12 {
        fs::write(sandbox.path("app.log"), format!("{log}{delay}\n")).unwrap();
        let mut child = sandbox.program(BIN).arg("app.log").stdout(Stdio::piped()).spawn().unwrap();
        thread::sleep(Duration::from_millis(delay * delay));
        child.kill().unwrap();
        for hash in hashes(&String::from_utf8_lossy(&child.wait_with_output().unwrap().stdout)) {
            assert!(sandbox.text(&["retrieve", hash], "") == format!("{log}{delay}\n"));
        }
    }
    assert!(sandbox.text(&["retrieve", &stored(&sandbox, &log)], "") == log);
}

#[test]
fn a_signal_prints_what_was_read() {
    for signal in [Signal::INT, Signal::TERM] {
        let sandbox = Sandbox::new();
        let mut child = spawn(&sandbox);
        // More than a pipe holds, so the filter is reading by the time this is written.
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all((request_log(8, 3000) + "FATAL cut short\n").as_bytes()).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_shows(&String::from_utf8_lossy(&output.stdout), ["FATAL cut short", "×3000"]);
        assert_eq!(output.status.signal(), Some(signal.as_raw()));
    }
}

#[test]
fn a_slow_non_blocking_reader_gets_everything_and_a_closed_one_no_message() {
    let (sandbox, text) = (Sandbox::new(), "plain words\n".repeat(40_000));
    fs::write(sandbox.path("long.txt"), &text).unwrap();
    let (mut reader, writer) = std::io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&writer, true).unwrap();
    let mut child =
        sandbox.program(BIN).args(["--format", "text", "long.txt"]).stdout(writer).spawn().unwrap();
    let mut read = String::new();
    while reader.by_ref().take(30_000).read_to_string(&mut read).unwrap() > 0 {
        thread::sleep(Duration::from_millis(3));
    }
    assert!(child.wait().unwrap().success() && read == text);

    let closed = std::io::pipe().unwrap().1;
    let output = sandbox.program(BIN).arg("long.txt").stdout(closed).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
