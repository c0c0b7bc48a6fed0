//! What changed and when: planted shifts are found, and chance is not news.

use fastrand::Rng;
use insta::assert_snapshot;

use crate::inputs::{joined, stamp};
use crate::sandbox::{Sandbox, assert_shows};

const ROUTES: [&str; 4] = ["/find", "/pay", "/ship", "/list"];

/// One request a second. `took` gives a factor on its time, and `misses` the cache's share of them.
fn requests(
    seed: u64,
    took: impl Fn(usize, &str) -> f64,
    misses: impl Fn(usize) -> f64,
) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let line = |at: usize| {
        let route = ROUTES[rng.usize(..4)];
        let cache = if rng.f64() < misses(at) { "miss" } else { "hit" };
        let ms = (f64::from(rng.u8(30..70)) * took(at, route)) as u32;
        format!("{} INFO served route={route} cache={cache} took={ms}ms", stamp(at))
    };
    (0..1800).map(line).collect()
}

fn shifts(digest: &str) -> Vec<&str> {
    digest.lines().map(str::trim).filter(|line| line.starts_with("shift in")).collect()
}

/// The second of each time of day in a text.
fn seconds(text: &str) -> Vec<usize> {
    let clocks = regex::Regex::new(r"(\d\d):(\d\d):(\d\d)").unwrap();
    let second = |found: regex::Captures| {
        found.extract::<3>().1.iter().fold(0, |sum, part| 60 * sum + part.parse::<usize>().unwrap())
            - 9 * 3600
    };
    clocks.captures_iter(text).map(second).collect()
}

#[test]
fn a_planted_episode_is_found_with_its_onset_its_end_and_its_route() {
    let sandbox = Sandbox::new();
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let start = rng.usize(200..1000);
        let (episode, factor) = (start..start + rng.usize(150..600), f64::from(rng.u8(3..60)));
        let within = |at| episode.contains(&at);
        let (lines, said, slack) = match seed % 3 {
            0 => (
                requests(seed, |at, _| if within(at) { factor } else { 1.0 }, |_| 0.1),
                "in took: median",
                0,
            ),
            1 => {
                let took =
                    |at, route: &str| if within(at) && route == "/pay" { factor } else { 1.0 };
                (requests(seed, took, |_| 0.1), "in took (only for route=/pay): median", 25)
            }
            _ => (
                requests(seed, |_, _| 1.0, |at| if within(at) { 0.7 } else { 0.05 }),
                "in how many have cache=miss: ",
                25,
            ),
        };
        let digest = sandbox.text(&[], joined(&lines));
        let [shift] = shifts(&digest)[..] else { panic!("{digest}") };
        assert_shows(shift, [said, "back to"]);
        let [from, to] = seconds(shift)[..] else { panic!("{shift}") };
        assert!(
            from.abs_diff(episode.start).max(to.abs_diff(episode.end)) <= slack,
            "{episode:?} {shift}"
        );
    }
}

#[test]
fn a_ramp_a_step_a_slow_tail_and_a_surge_each_have_their_words() {
    let sandbox = Sandbox::new();
    let ramp = requests(1, |at, _| 1.0 + at.saturating_sub(600) as f64 / 150.0, |_| 0.1);
    let step = requests(2, |at, _| if at < 1200 { 1.0 } else { 4.0 }, |_| 0.1);
    let tail = requests(3, |at, _| if at > 900 && at % 5 == 0 { 80.0 } else { 1.0 }, |_| 0.1);
    let mut surge = requests(4, |_, _| 1.0, |_| 0.1);
    surge = surge
        .into_iter()
        .zip(0..)
        .filter(|(_, at)| (700..1000).contains(at) || at % 6 == 0)
        .map(|it| it.0)
        .collect();
    let untimed: Vec<String> =
        step.iter().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect();
    let said = [ramp, step, tail, surge, untimed]
        .map(|lines| shifts(&sandbox.text(&[], joined(&lines))).join("\n"));
    assert_snapshot!(said.join("\n"));
}

#[test]
fn pure_noise_has_no_findings() {
    let sandbox = Sandbox::new();
    let has_finding = |seed: &u64| {
        let (mut rng, mut second) = (Rng::with_seed(*seed), 0.0);
        let pause = [0.3, 2.0, 20.0][*seed as usize % 3];
        let line = |_| {
            second -= pause * (1.0 - rng.f64()).ln();
            let what = ["ERROR dropped", "INFO queued", "INFO served"][rng.usize(..12).min(2)];
            let (client, cache) = (rng.u8(1..25), ["hit", "miss"][rng.usize(..2)]);
            let took = if seed.is_multiple_of(2) {
                rng.u32(1..900)
            } else {
                (10.0 / (1.0 - rng.f64())) as u32
            };
            format!(
                "{} {what} client=c{client} cache={cache} took={took}ms\n",
                stamp(second as usize)
            )
        };
        let digest = sandbox.text(&[], (0..500).map(line).collect::<String>());
        assert!(digest.contains("kinds of line"), "{digest}");
        let findings =
            ["shift in", "silent", "burst", "of them", "medians", "routine ones", "failures with"];
        findings.iter().any(|finding| digest.contains(finding))
    };
    let false_findings: Vec<u64> = (0..100).filter(has_finding).collect();
    assert!(false_findings.len() <= 1, "{false_findings:?}");
}

#[test]
fn a_baseline_is_compared_by_its_shares_and_its_numbers() {
    let sandbox = Sandbox::new();
    let good = sandbox.path("good.log");
    std::fs::write(&good, joined(&requests(1, |_, _| 1.0, |_| 0.05)[..300])).unwrap();
    let against = |took: f64, misses: f64| {
        sandbox.text(
            &["--against", good.to_str().unwrap()],
            joined(&requests(2, |_, _| took, |_| misses)),
        )
    };
    assert_shows(&against(1.0, 0.05), ["much as in the baseline"]);
    assert_shows(&against(1.0, 0.45), ["cache=miss is in 4", "% of these lines, was "]);
    assert_shows(&against(2.0, 0.05), ["took: median ", "ms in the baseline"]);
}

#[test]
fn equal_silences_are_counted_and_a_longer_one_is_named() {
    let second = |at: usize| at % 60 + at / 60 * 600 + if at >= 420 { 7200 } else { 0 };
    let log: String =
        (0..720).map(|at| format!("{} INFO polled mailbox {at}\n", stamp(second(at)))).collect();
    let said = [
        "log silent 10:00:59..12:10:00 (after line 420)",
        "log silent 10 more times, for 9m1s each",
    ];
    assert_shows(&Sandbox::new().text(&[], log), said);
}

#[test]
fn the_event_that_ends_a_run_of_failures_is_shown() {
    let mut rng = Rng::with_seed(1);
    let line = |at: usize| {
        let message = match at {
            300..600 if at.is_multiple_of(2) => {
                "Failed password for kim from 203.0.113.9".to_owned()
            }
            300..599 => "Received disconnect from 203.0.113.9".to_owned(),
            599 => "Accepted password for kim from 203.0.113.9".to_owned(),
            _ => format!("Accepted password for kim from 10.0.{}.{}", rng.u8(..), rng.u8(..)),
        };
        format!("{} gate sshd[{}]: {message}\n", stamp(at), 4000 + at)
    };
    let digest = Sandbox::new().text(&[], (0..900).map(line).collect::<String>());
    assert_shows(&digest, ["600 (after 150 failures with 203.0.113.9): "]);
}

#[test]
fn a_replica_that_takes_over_is_news() {
    let lines = requests(1, |_, _| 1.0, |_| 0.1).into_iter().enumerate();
    let log: String = lines.map(|(at, line)| format!("[api-{}] {line}\n", 1 + at / 900)).collect();
    assert_shows(
        &Sandbox::new().text(&[], log),
        ["source=api-2: 0% of these lines, then 100% from 09:15:00"],
    );
}

#[test]
fn following_tells_of_a_shift_and_gives_the_numbers_of_its_repeats() {
    let log = joined(&requests(1, |at, _| if at < 1500 { 1.0 } else { 160.0 }, |_| 0.1));
    let output = Sandbox::new().text(&["--follow"], log);
    assert_shows(&output, ["took=<30ms..", "shift in took: median ", "ms from 09:25:00 so far"]);
}

#[test]
fn following_tells_of_a_kind_that_surges_and_of_one_that_stops() {
    let second = |at: usize| {
        let retries = if at < 400 { usize::from(at.is_multiple_of(5)) } else { 2 };
        let counts =
            [("served a page", 12), ("retrying", retries), ("beat", usize::from(at < 300))];
        counts
            .map(|(message, count)| format!("{} INFO {message}\n", stamp(at)).repeat(count))
            .concat()
    };
    let output = Sandbox::new().text(&["--follow"], (0..500).map(second).collect::<String>());
    let said = [
        "retrying\n  shift in rate: 12/min, then 120/min from 09:06:40 so far",
        "beat\n  shift in rate: 60/min, then 0/min from 09:05:00 so far",
    ];
    assert_shows(&output, said);
}

#[test]
fn a_slow_route_is_named_among_thousands_of_paths() {
    let mut rng = Rng::with_seed(1);
    let line = |at: usize| {
        let item = format!("/items/{}", rng.u32(..));
        let path = [&item, &item, "/cart", "/pay"][rng.usize(..4)];
        let factor = if path == "/pay" && (8000..14_000).contains(&at) { 40 } else { 1 };
        format!("{} INFO served path={path} took={}ms\n", stamp(at / 10), rng.u32(30..70) * factor)
    };
    let digest = Sandbox::new().text(&[], (0..24_000).map(line).collect::<String>());
    assert_shows(&digest, ["shift in took (only for path=/pay): median", "back to"]);
}

#[test]
fn a_change_leads_up_to_errors_and_a_start_up_line_does_not() {
    let mut lines = requests(1, |_, _| 1.0, |_| 0.1);
    lines[0] = format!("{} INFO listening on port 8080", stamp(0));
    for at in (400..700).step_by(5) {
        lines[at] = format!("{} ERROR pool is dry", stamp(at));
    }
    let sandbox = Sandbox::new();
    let digest = sandbox.text(&[], joined(&lines));
    assert!(digest.contains("listening on") && !digest.contains("before the error"), "{digest}");
    lines[340] = format!("{} INFO pool resized to 2", stamp(340));
    let digest = sandbox.text(&[], joined(&lines));
    assert_shows(&digest, ["341 (1m0s before the error in line 401): "]);
    assert_eq!(digest.matches("before the error").count(), 1, "{digest}");
}

#[test]
fn many_failed_urls_are_told_by_where_they_lead() {
    let digest = |hosts: [&str; 3]| {
        let mut lines = requests(1, |_, _| 1.0, |_| 0.1);
        for (nth, at) in (0..1800).step_by(20).enumerate() {
            let url = format!("https://{}/img/{}/a.jpg?v={nth}", hosts[nth % 3], at * 37);
            lines[at] = format!("{} ERROR fetch failed url={url}", stamp(at));
        }
        let digest = Sandbox::new().text(&[], joined(&lines));
        assert!(digest.matches("https://").count() <= 5, "{digest}");
        digest
    };
    assert_shows(&digest(["cdn.test"; 3]), ["90 values", "all start with https://cdn.test/img/>"]);
    assert_shows(&digest(["c1.test", "c2.test", "c2.test"]), ["by host: c2.test ×60, c1.test ×30"]);
}

#[test]
fn a_value_that_is_uncommon_but_came_often_has_one_example() {
    let line = |at: usize| {
        let code = if at % 40 == 39 { 304 } else { 200 };
        format!("{} INFO served code={code} took={}ms\n", stamp(at), 30 + at * 7 % 31)
    };
    let digest = Sandbox::new().text(&[], (0..4000).map(line).collect::<String>());
    assert_eq!(digest.matches("1 of 100 with 304").count(), 1, "{digest}");
}
