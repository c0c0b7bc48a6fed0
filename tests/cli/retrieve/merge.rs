//! `--merge`, and `retrieve --source`.

use std::io::Write;

use fastrand::Rng;

use super::Stored;
use crate::inputs::stamp;
use crate::sandbox::{Sandbox, assert_shows, hashes};

/// The files in a store of their own as one timeline, and what was said on stderr.
fn merged(files: &[(&str, Vec<u8>)]) -> (Stored, String) {
    let (stored, said, _) = merged_with(&["-b", "300"], files);
    (stored, said)
}

/// The same with these flags, and then the digest.
fn merged_with(flags: &[&str], files: &[(&str, Vec<u8>)]) -> (Stored, String, String) {
    let sandbox = Sandbox::new();
    for (name, bytes) in files {
        std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
        std::fs::write(sandbox.path(name), bytes).unwrap();
    }
    let mut command = sandbox.command(&[&["--merge"], flags].concat());
    let run = command.args(files.iter().map(|(name, _)| name)).assert().success();
    let [output, said] = [&run.get_output().stdout, &run.get_output().stderr]
        .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    let [hash] = hashes(&output)[..] else { panic!("{output}") };
    (Stored { hash: hash.to_owned(), sandbox }, said, output)
}

fn lines(seconds: std::ops::Range<usize>, line: impl Fn(usize) -> String) -> Vec<u8> {
    seconds.flat_map(|at| (line(at) + "\n").into_bytes()).collect()
}

fn clock(at: usize) -> String {
    format!("{:02}:{:02}", at / 60, at % 60)
}

#[test]
fn events_are_in_order_of_their_instants_whatever_each_file_leaves_out() {
    let api = |at| {
        format!(
            r#"{{"time":"2029-07-14T11:{}+02:00","level":"info","msg":"served {at}"}}"#,
            clock(at)
        )
    };
    let (log, said) = merged(&[
        ("api.jsonl", lines(0..300, api)),
        ("edge.log", lines(1..300, |at| format!("{} INFO proxied {at}", stamp(at)))),
        ("syslog", lines(2..300, |at| format!("Jul 14 11:{} gate cron[7]: job {at}", clock(at)))),
    ]);
    assert_shows(&said, ["the times in syslog give no zone and are read as UTC+02:00"]);
    let window = log.text(&["--since", &stamp(70), "--until", &stamp(70)]);
    assert_eq!(window.lines().count(), 3, "{window}");
    assert_shows(&window, ["served 70", "[edge.log] ", "proxied 70", "job 70"]);
    let last =
        log.text(&["--sql", "SELECT source, count(*) n, max(time) last FROM rows GROUP BY 1"]);
    insta::assert_snapshot!(last.replace('\t', " | "), @r"
    [headroom: time is in UTC]
    source | n | last
    api.jsonl | 300 | 2029-07-14T09:04:59
    edge.log | 299 | 2029-07-14T09:04:59
    syslog | 298 | 2029-07-14T09:04:59
    ");
}

#[test]
fn a_rotation_is_put_in_order_and_a_trace_stays_with_its_event() {
    let event = |at| match at % 100 {
        50 => format!("{} ERROR job {at} died\n\tat shop.Till.open(Till.java:7)", stamp(at)),
        _ => format!("{} INFO job {at} done", stamp(at)),
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&lines(0..200, event)).unwrap();
    let (log, said) = merged(&[
        ("api.log", lines(400..600, event)),
        ("api.log.1.zst", zstd::encode_all(&lines(200..400, event)[..], 1).unwrap()),
        ("api.log.2.gz", gzip.finish().unwrap()),
        ("db.log", lines(0..600, |at| format!("{} LOG checkpoint {at}", stamp(at)))),
    ]);
    assert_eq!(said, "");
    let whole = log.text(&[]);
    let own =
        whole.lines().filter_map(|line| Some(line.strip_prefix("[api.")?.split_once("] ")?.1));
    assert!(own.eq(str::from_utf8(&lines(0..600, event)).unwrap().lines()));
    assert_eq!(whole.matches("died\n[api.").count(), 6);
    assert_eq!(log.text(&["--source", "api.log.2.gz"]).as_bytes(), lines(0..200, event));
    assert_eq!(
        log.text(&["--source", "db.log", "--lines", "2"]),
        format!("{} LOG checkpoint 1\n", stamp(1))
    );
    assert_shows(&log.refusal(&["--source", "web.log"], 2), ["api.log, api.log.1.zst"]);
}

#[test]
fn each_file_comes_back_byte_for_byte_however_it_was_saved() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let names = ["a/app.log", "b/app.log", "error", "my [old] größe.log", "0.log"];
        let files = names.map(|name| {
            let odd = ["", "\n", "\n\n[error] x", "\r", " é😀", &"long ".repeat(40_000)];
            let (odd, end) = (odd[rng.usize(..odd.len())], ["\n", "\r\n", "\r"][rng.usize(..3)]);
            let line =
                |at| format!("{} INFO job {at}{}", stamp(at), if at == 7 { odd } else { "" });
            let text = (0..100).map(line).collect::<Vec<_>>().join(end) + ["", end][rng.usize(..2)];
            let marked = format!("\u{feff}{text}");
            let bytes = match rng.usize(..6) {
                0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                2 => marked.into_bytes(),
                3 => [text.as_bytes(), b"caf\xe9"].concat(),
                _ => text.into_bytes(),
            };
            (name, bytes)
        });
        let (log, _) = merged(&files);
        for (name, bytes) in &files {
            let back = log.run(&["--source", name]).success();
            assert!(back.get_output().stdout == *bytes, "{name}, with seed {seed}");
        }
    }
}

#[test]
fn a_file_without_times_is_told_of_and_no_window_drops_it_unannounced() {
    let (log, said) = merged(&[
        ("api.log", lines(0..300, |at| format!("{} INFO job {at} done", stamp(at)))),
        ("notes.txt", lines(0..5, |at| format!("note {at}"))),
    ]);
    assert_shows(&said, ["notes.txt has no times"]);
    for ask in [&["--since", "5s"][..], &["--since", "5s", "--sql", "SELECT count(*) FROM rows"]] {
        assert_shows(&log.text(ask), ["having no time: 5 lines, the first at line 1"]);
    }
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_rest() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("api.log"), format!("{} INFO up\n", stamp(0))).unwrap();
    std::fs::write(sandbox.path("core"), [0; 100]).unwrap();
    let run = sandbox.command(&["--merge", "gone.log", "core", "api.log", "./api.log"]).assert();
    let run = run.code(2).stdout(format!("[api.log] {} INFO up\n", stamp(0)));
    let said = String::from_utf8_lossy(&run.get_output().stderr);
    assert_shows(&said, ["cannot read gone.log", "cannot merge core: it is not text"]);
}

#[test]
fn times_without_a_zone_are_local_unless_the_files_show_otherwise() {
    let line = |hour: &'static str, zone: &'static str| {
        move |at| format!("2029-07-14 {hour}:{}{zone} INFO job {at} done", clock(at))
    };
    let syslog = |at| format!("Jul 14 10:{} gate cron[7]: job {at}", clock(at));
    for (bare, zone, first) in [
        (lines(1200..1300, line("11", "")), "UTC+02:00", "09:20:00Z"),
        (lines(3..100, line("09", "")), "UTC", "09:00:03Z"),
        (lines(1200..1300, syslog), "UTC+02:00", "08:20:00Z"),
    ] {
        let (log, said) = merged(&[
            ("utc.log", lines(0..300, line("09", "Z"))),
            ("local.log", lines(1..300, line("11", "+02:00"))),
            ("bare.log", bare),
        ]);
        assert_shows(&said, [format!("read as {zone}; --zone sets another")]);
        let query = format!(
            "SELECT min(time) = '2029-07-14T{first}' yes FROM rows WHERE source = 'bare.log'"
        );
        assert!(log.sql(&query).ends_with("yes\n1\n"), "{first}");
    }
}

#[test]
fn a_presumed_zone_is_in_the_digest_and_can_be_set() {
    let job = |hour: &'static str, zone: &'static str| {
        lines(0..300, move |at| format!("2029-07-14 {hour}:{}{zone} INFO job {at} done", clock(at)))
    };
    let files = [("api.log", job("09", "Z")), ("db.log", job("04", ""))];
    let (_, said, digest) = merged_with(&[], &files);
    let doubt = "db.log give no zone and are read as UTC, though in UTC-05:00 db.log would start with api.log";
    assert_shows(&said, [doubt]);
    assert_shows(&digest, [doubt]);
    let (log, said, digest) = merged_with(&["--zone", "-05:00"], &files);
    assert_eq!(said, "");
    assert_shows(&digest, ["are read as UTC-05:00\n"]);
    assert_eq!(log.text(&["--since", &stamp(70), "--until", &stamp(70)]).lines().count(), 2);
    log.sandbox.command(&["--merge", "--zone", "Mars", "api.log"]).assert().code(2);
}

#[test]
fn rotated_files_are_one_source_and_replicas_are_not() {
    let jobs = |seconds| lines(seconds, |at| format!("{} INFO job {at} done", stamp(at)));
    for (names, second, sources) in [
        (["api.log.1", "api.log"], 300..600, "api.log | 600"),
        (["api.log.2", "api.log.1"], 300..600, "api.log | 600"),
        (["api-20290713.log", "api-20290714.log"], 300..600, "api.log | 600"),
        (["web.1.log", "web.2.log"], 300..600, "web.1.log | 300\nweb.2.log | 300"),
        (["web.2.log", "web.1.log"], 10..310, "web.1.log | 300\nweb.2.log | 300"),
    ] {
        let files = [(names[0], jobs(0..300)), (names[1], jobs(second))];
        let (log, _, digest) = merged_with(&[], &files);
        assert!(sources.contains("web") || !digest.contains("shift"), "{digest}");
        let counts =
            log.sql("SELECT source, count(*) n FROM rows WHERE text LIKE '% done' GROUP BY 1");
        assert_eq!(counts, format!("source | n\n{sources}\n"));
        for (name, bytes) in files {
            assert_eq!(log.text(&["--source", name]).as_bytes(), bytes);
        }
    }
}

#[test]
fn files_in_several_zones_are_asked_by_the_clock_of_the_digest() {
    let job = |hour: &'static str, zone: &'static str| {
        lines(0..300, move |at| format!("2029-07-14 {hour}:{}{zone} INFO job {at} done", clock(at)))
    };
    let (log, _) = merged(&[("api.log", job("11", "+02:00")), ("db.log", job("09", ""))]);
    let both = ["[api.log] 2029-07-14 11:04:59", "[db.log] 2029-07-14 09:04:59"];
    for (since, notes) in [("0s", 0), ("11:04:59+02:00", 0), ("09:04:59", 1)] {
        let window = log.text(&["--since", since]);
        assert_shows(&window, both);
        assert_eq!(window.matches("the window is in UTC").count(), notes, "{window}");
        assert_eq!(window.lines().count(), 2 + notes, "{window}");
    }
    let counts = log.sql("SELECT source, count(*) n FROM rows WHERE time >= '09:04' GROUP BY 1");
    assert_shows(&counts, ["time is in UTC]", "api.log | 60\ndb.log | 60\n"]);
}
