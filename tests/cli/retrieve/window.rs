//! `--since` and `--until`.

use super::{Stored, paragraphs, shop_lines};
use crate::inputs::joined;
use crate::sandbox::assert_shows;

/// The first and the last line in a window.
#[track_caller]
fn ends(log: &Stored, since: &str, until: &str) -> [usize; 2] {
    let output = log.text(&["--since", since, "--until", until, "--all"]);
    let mut numbers = output.lines().map(|line| line.split(':').next().unwrap().parse().unwrap());
    [numbers.next().unwrap(), numbers.next_back().unwrap()]
}

#[test]
fn both_ends_are_included_however_they_are_spelled() {
    let log = Stored::new(joined(&shop_lines()));
    for [since, until] in [
        ["09:01", "09:02"],
        ["9:01:00", "9:02:59"],
        ["9:01 AM", "9:02:59 am"],
        ["2029-07-14 09:01", "2029-07-14T09:02:59Z"],
        ["11:01+02:00", "2029-07-14T04:02-05:00"],
        ["Jul 14 09:01", "14/07/2029 09:02"],
        ["1878714060", "1878714179"],
    ] {
        assert_eq!(ends(&log, since, until), [61, 180], "{since}");
    }
    assert_eq!(ends(&log, "2029-07-14", "Jul 14"), [1, 600]);
}

#[test]
fn an_event_comes_with_its_trace() {
    let mut lines = shop_lines();
    lines.insert(50, "\tat shop.Till.open(Till.java:7)".to_owned());
    assert_eq!(ends(&Stored::new(joined(&lines)), "09:00:49", "09:00:49"), [50, 51]);
}

#[test]
fn a_time_of_day_is_enough_unless_the_log_has_it_twice() {
    let line = |at: usize| {
        let (day, hour) = if at < 120 { ("Dec 31", 22 + at / 60) } else { ("Jan  1", at / 60 - 2) };
        format!("{day} {hour:02}:{:02}:00 gate cron[7]: job {at} done", at % 60)
    };
    let log = Stored::new(joined(&(0..1500).map(line).collect::<Vec<_>>()));
    assert_eq!(ends(&log, "23:59", "00:01"), [120, 122]);
    assert_eq!(ends(&log, "2030-12-31 23:59", "Jan 1 00:01"), [120, 122]);
    assert_shows(&log.refusal(&["--since", "22:30"], 2), ["more than once", "give the date"]);
}

#[test]
fn a_window_that_cannot_be_met_says_why() {
    let log = Stored::new(joined(&shop_lines()));
    assert_shows(&log.refusal(&["--since", "17:00"], 1), ["09:00:00Z to 2029-07-14T09:09:59Z"]);
    assert_shows(&log.refusal(&["--since", "09:05", "--until", "09:01"], 2), ["before it starts"]);
    assert_shows(&log.refusal(&["--since", "lunch"], 2), ["is not a time"]);
    assert_shows(&log.refusal(&["--since", "03/04/2029"], 2), ["day or its month"]);
    let untimed = Stored::new(paragraphs());
    assert_shows(&untimed.refusal(&["--until", "09:00"], 2), ["no times"]);
}

#[test]
fn a_fraction_of_a_second_has_its_own_precision() {
    let line =
        |at: usize| format!("2029-07-14T09:00:{:02}.{:02}5Z INFO tick {at}", at / 100, at % 100);
    let log = Stored::new(joined(&(0..600).map(line).collect::<Vec<_>>()));
    assert_eq!(ends(&log, "09:00:01.2", "09:00:01.5"), [121, 160]);
    assert_eq!(ends(&log, "09:00:01.205", "09:00:02.00"), [121, 201]);
}

#[test]
fn a_duration_counts_back_from_the_end_of_the_log() {
    let log = Stored::new(joined(&shop_lines()));
    for since in ["5m", "300s", "5 minutes ago"] {
        assert_eq!(ends(&log, since, "1m30s"), [300, 510], "{since}");
    }
    assert_eq!(ends(&log, "9999999d", "0s"), [1, 600]);
}

#[test]
fn a_line_without_a_time_goes_with_the_last_that_had_one() {
    let mut lines = shop_lines();
    lines.insert(11, "the till says hello".to_owned());
    assert_eq!(ends(&Stored::new(joined(&lines)), "09:00:10", "09:00:10"), [11, 12]);
}
