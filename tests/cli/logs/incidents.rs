//! What someone on call needs: failures first, when and where, and what differs from before.

use fastrand::Rng;
use insta::assert_snapshot;

use crate::inputs::{joined, request_lines, request_log, stamp};
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

#[test]
fn an_outage_says_when_where_and_what_came_before() {
    let mut lines = request_lines(1, 3000);
    lines[1800] = format!("{} INFO web-2 loaded rules version=blue", stamp(3600));
    for at in (1803..2100).step_by(5).chain([300, 2700]) {
        let pod = if at % 300 == 0 { 1 } else { 2 };
        lines[at] = format!("{} ERROR web-{pod} no backend route=/api/login", stamp(2 * at));
    }
    assert_snapshot!(Sandbox::new().text(&[], joined(&lines)));
}

#[test]
fn no_budget_shows_a_routine_kind_while_it_hides_a_failure() {
    let (sandbox, mut lines) = (Sandbox::new(), request_lines(2, 900));
    let errors = ["ledger checksum differs", "certificate has expired", "replica fell behind"];
    for (nth, error) in errors.iter().enumerate() {
        lines[200 * nth + 100] =
            format!("{} ERROR web-1 {error} and nothing can be done", stamp(nth));
        lines[200 * nth + 150] = format!("{} INFO up", stamp(nth));
    }
    for budget in (60..300).step_by(15) {
        let output = sandbox.text(&["--budget", &budget.to_string()], joined(&lines));
        let shows_routine = output.contains("served") || output.contains(" up");
        assert!(!shows_routine || errors.iter().all(|error| output.contains(error)), "{output}");
    }
}

#[test]
fn a_query_does_not_match_inside_stamps() {
    let output = Sandbox::new().text(&["--query", "is cart-08 down"], request_log(3, 900));
    assert_shows(&output, ["nothing matches the query"]);
}

#[test]
fn interleaved_sources_keep_their_own_traces() {
    let mut lines: Vec<String> =
        request_lines(4, 600).iter().map(|line| format!("web-1   | {line}")).collect();
    let crash = [
        &format!("{} ERROR job stopped", stamp(600)),
        "Traceback (most recent call last):",
        "  File \"/srv/mail.py\", line 8, in send",
        "    box = boxes[name]",
        "KeyError: 'ann'",
    ];
    for (nth, line) in crash.iter().enumerate() {
        lines.insert(300 + 2 * nth, format!("mailer  | {line}"));
    }
    assert_snapshot!(Sandbox::new().text(&[], joined(&lines)));
}

#[test]
fn the_marks_of_a_digest_are_never_the_logs_own() {
    let line = |at| {
        format!("{} INFO ran SELECT * FROM <t> tag={:x} rows={}\n", stamp(at), at * 999_983, at % 3)
    };
    let output = Sandbox::new().text(&[], (0..600).map(line).collect::<String>());
    assert_shows(
        &output,
        ["‹values seen›; • value not shown", "SELECT * FROM <t>", "rows=‹0 ×200"],
    );
}

#[test]
fn snapshots_in_json_lines_become_ranges() {
    let mut rng = Rng::with_seed(5);
    let line = |at: usize| {
        let pool =
            |nth| format!(r#""pool{nth}":{{"size":8,"state":"up","sent":{}}}"#, 50 * at + nth);
        let pools: Vec<String> = (0..12).map(pool).collect();
        format!("{{\"time\":\"{}\",\"idle\":{},{}}}\n", stamp(at), rng.u8(3..40), pools.join(","))
    };
    let output = Sandbox::new().text(&[], (0..200).map(line).collect::<String>());
    assert_shows(&output, ["×200", "<11..9961, rising>"]);
    assert!(tokens(&output) < 1000, "{output}");
}

#[test]
fn a_baseline_leaves_what_is_new_gone_or_at_another_rate() {
    let sandbox = Sandbox::new();
    let log = |own: &str, retry_every: usize, zone: &str| {
        let line = |at: usize| {
            let message = match at % 6 {
                _ if at % retry_every == 1 => "retrying the upload".to_owned(),
                0 => own.to_owned(),
                2 => format!("placed in zone={}", [zone, "north"][at / 6 % 2]),
                3 => "lease renewed".to_owned(),
                4 => format!("queue holds {} jobs", at % 7),
                _ => format!("swept {} old sessions", at % 9),
            };
            format!("{} INFO {message}\n", stamp(at))
        };
        (0..1200).map(line).collect::<String>()
    };
    let (good, bad) = (sandbox.path("good.log"), log("cache is off", 6, "west"));
    std::fs::write(&good, log("cache warmed for the day", 120, "east")).unwrap();
    let against = ["--against", good.to_str().unwrap()];
    assert_snapshot!(sandbox.text(&against, &bad).replace(against[1], "good.log"));
    std::fs::write(&good, request_log(6, 500)).unwrap();
    assert_eq!(sandbox.text(&against, &bad), sandbox.text(&[], &bad));
}

#[test]
fn a_baseline_hides_only_the_odd_values_that_it_had_too() {
    let sandbox = Sandbox::new();
    let log = |start: usize, odd_lines: &[(usize, &str, usize)]| {
        let line = |at: usize| {
            let odd = odd_lines.iter().find(|odd| odd.0 == at);
            let (_, cache, took) = odd.copied().unwrap_or((at, "warm", 20 + at % 50));
            format!("{} INFO page served cache={cache} took={took}ms\n", stamp(start + at))
        };
        (0..600).map(line).collect::<String>()
    };
    let (earlier, now) =
        (sandbox.path("earlier.log"), log(900, &[(70, "cold", 30), (90, "warm", 9000)]));
    let against = ["--against", earlier.to_str().unwrap()];
    let odd = ["cache=cold took=30ms", "cache=warm took=9000ms"];
    std::fs::write(&earlier, log(0, &[])).unwrap();
    assert_shows(&sandbox.text(&against, &now), odd);
    std::fs::write(&earlier, log(0, &[(200, "cold", 40), (300, "warm", 8000)])).unwrap();
    let output = sandbox.text(&against, &now);
    assert!(!odd.iter().any(|line| output.contains(line)), "{output}");
}

#[test]
fn events_may_end_with_their_times() {
    let line =
        |at: usize| format!("Connection error: no route to the depot - Time: {}\n", stamp(9 * at));
    let output = Sandbox::new().text(&[], (0..300).map(line).collect::<String>());
    assert_shows(&output, ["×300 Connection error"]);
}

#[test]
fn following_keeps_every_byte_and_passes_our_own_output() {
    let (sandbox, log) = (Sandbox::new(), request_log(7, 400));
    let bytes = [log.as_bytes(), b"2029-07-14T10:00:00Z INFO caf\xe9 opened\r\n\xff"].concat();
    assert_eq!(sandbox.bytes(&["--follow", "--no-store"], &bytes), bytes);
    let followed = sandbox.bytes(&["--follow"], &bytes);
    assert!(followed.windows(4).any(|word| word == b"caf\xe9"));
    let text = String::from_utf8_lossy(&followed);
    assert_eq!(sandbox.bytes(&["retrieve", hashes(&text)[0]], ""), bytes);
    for ours in [followed.clone(), sandbox.bytes(&[], &log)] {
        assert_eq!(sandbox.bytes(&["--follow"], &ours), ours);
    }
}

#[test]
fn an_endless_last_line_is_counted_to_its_end() {
    let start = format!("{} ERROR dump follows: ", stamp(0));
    let log = request_log(8, 3000) + &start + &"z".repeat(9_000_000);
    let output = Sandbox::new().text(&["--format", "log", "--keep", "dump"], log);
    let row = output.lines().find(|row| row.contains(&start)).unwrap_or(&output);
    let (shown, hidden) = row.split_once("…[+").unwrap();
    assert_eq!(hidden, format!("{} chars]", 9_000_000 - shown.matches('z').count()));
}
