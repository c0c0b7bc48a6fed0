//! What is a log, and what each of its kinds keeps.

use fastrand::Rng;

use crate::inputs::{joined, request_lines, request_log, stamp};
use crate::sandbox::{Sandbox, assert_shows, tokens};

fn word(rng: &mut Rng) -> String {
    (0..3)
        .flat_map(|_| [rng.choice(*b"gklmnprst"), rng.choice(*b"aiou")])
        .flatten()
        .map(char::from)
        .collect()
}

#[test]
fn lists_with_times_are_no_logs() {
    let lists: [fn(usize) -> String; 6] = [
        |at| format!("{}-03-28 01:00:0{} clocks go forward", 1950 + at / 2, at % 2),
        |at| format!("kind=port number={at} state=open"),
        |at| format!("{:08x} {} update the docs", at * 2_654_435_761 % (1 << 32), stamp(at)),
        |at| format!("{} kim logged in on tty{}", stamp(40_000 - 200 * at), at % 5),
        |at| format!("{}   all   {}.21    0.00    4.{at}   56.24", &stamp(at)[11..19], at % 90),
        |at| format!("{}├─ query start={} rows={at}", "│  ".repeat(at % 3), stamp(at)),
    ];
    for list in lists {
        let lines: Vec<String> = (0..180).map(list).collect();
        assert_ne!(Sandbox::new().report(&[], joined(&lines))["format"], "log", "{}", lines[1]);
    }
}

#[test]
fn long_lists_of_rows_and_of_remarks_are_no_logs() {
    let lists: [fn(usize) -> String; 2] = [
        |at| {
            format!(
                "worker     {at:5}    root   cwd   unknown    (could not read the link: access was not given)"
            )
        },
        |at| {
            format!(
                "bin/rotate:{at}:7: note: Prefer braces around the name of a variable, even if they are not needed."
            )
        },
    ];
    for list in lists {
        let lines: Vec<String> = (1..1300).map(list).collect();
        assert_ne!(Sandbox::new().report(&[], joined(&lines))["format"], "log", "{}", lines[1]);
    }
}

#[test]
fn sentences_that_repeat_are_a_log_without_times_or_levels() {
    let line =
        |at: usize| format!("Queued parcel {:08x} for the depot", at * 2_654_435_761 % (1 << 32));
    let mut lines: Vec<String> = (0..1500).map(line).collect();
    lines[700] = "Joined the broker group".into();
    let digest = Sandbox::new().text(&[], joined(&lines));
    assert_shows(&digest, ["×1499 Queued parcel", "701: Joined the broker group"]);
}

#[test]
fn a_last_line_does_not_change_what_a_log_is() {
    for last in ["3 errors, 2 warnings\n", "OK\n", "make: *** [run] Error 1\n"] {
        assert_eq!(
            Sandbox::new().report(&[], request_log(1, 300) + last)["format"],
            "log",
            "{last}"
        );
    }
}

#[test]
fn alike_lines_are_still_counted_past_the_size_that_is_held() {
    let line = |at: usize| format!("  {at:0200} done\n");
    assert!(tokens(&Sandbox::new().text(&[], (0..42_000).map(line).collect::<String>())) < 1500);
}

#[test]
fn a_pasted_log_folds_and_the_message_around_it_stays() {
    let (question, answer) = (
        "Here is what it prints when the page hangs:\n",
        "Thanks.\nIt looks like the pool is too small.\n",
    );
    for fence in ["", "```\n"] {
        let output = Sandbox::new()
            .text(&[], [question, fence, &request_log(2, 300), fence, answer].concat());
        assert_shows(&output, [question, "×300", answer]);
    }
}

#[test]
fn every_kind_gets_its_words_before_any_gets_its_times() {
    let mut rng = Rng::with_seed(3);
    let sentence = |at: usize| {
        (0..3 + at % 9).map(|_| word(&mut rng)).collect::<Vec<_>>().join(["-", " ", ": "][at % 3])
    };
    let kinds: Vec<String> = (0..400).map(sentence).collect();
    let level = |kind: usize| if kind.is_multiple_of(4) { "WARN" } else { "INFO" };
    let line = |at: usize| {
        format!("{} {} {} in {}ms\n", stamp(at), level(at / 16), kinds[at / 16], at * 7 % 90)
    };
    let (sandbox, log) = (Sandbox::new(), (0..6400).map(line).collect::<String>());
    let digest = sandbox.text(&[], &log);
    assert_shows(&digest, &kinds);
    let cut = sandbox.text(&["--budget", "4000"], &log);
    assert!(cut.contains("not shown") && cut.matches(" @0").count() <= 3 + 3, "{cut}");
}

#[test]
fn a_word_that_varies_is_never_printed_as_fixed() {
    let line = |at: usize| {
        let (month, node) = (["Mar", "Oct"][at % 2], if at < 300 { "node1" } else { "node" });
        format!("{} INFO lease of {node} ends in {month} next year\n", stamp(at))
    };
    let digest = Sandbox::new().text(&["--budget", "150"], (0..600).map(line).collect::<String>());
    let kind = digest.lines().find(|line| line.starts_with("×600")).unwrap_or(&digest);
    assert!(kind.contains("Oct") && !kind.contains("of node1 ends"), "{digest}");
}

#[test]
fn a_rare_kind_keeps_its_values() {
    let mut lines = request_lines(4, 900);
    let totals = ["19,327,863", "45,523,387", "20,043,841"];
    for (nth, total) in totals.iter().enumerate() {
        lines[300 * nth + 7] = format!("{} INFO web-1 sent {total} bytes", stamp(600 * nth + 14));
    }
    assert_shows(&Sandbox::new().text(&[], joined(&lines)), totals);
}

#[test]
fn each_of_a_few_exceptions_is_named_and_so_is_a_word_among_numbers() {
    let mut rng = Rng::with_seed(5);
    let names: Vec<String> = (0..600).map(|_| word(&mut rng)).collect();
    let line = |(at, name): (usize, &String)| {
        let state = if at % 200 == 77 { "drifted" } else { "synced" };
        let loss = if at == 300 { "inf".to_owned() } else { format!("0.{}", 100 + at * 7 % 800) };
        format!("{} INFO check name={name} state={state} loss={loss}\n", stamp(at))
    };
    let digest = Sandbox::new()
        .text(&["--budget", "400"], names.iter().enumerate().map(line).collect::<String>());
    assert_shows(&digest, [&names[77], &names[277], &names[477], "loss=inf"]);
}

#[test]
fn an_error_keeps_the_heading_above_it() {
    let section = |host: &str| {
        let mut lines = request_lines(6, 100);
        if host == "cedar" {
            lines[40] = format!("{} ERROR probe is open", stamp(80));
        }
        format!("===== {host}\n{}", joined(&lines))
    };
    let digest = Sandbox::new().text(&[], ["amber", "cedar", "dune"].map(section).concat());
    assert_shows(&digest, ["ERROR probe is open\n  under \"===== cedar\" (line 102)"]);
}

#[test]
fn the_table_keeps_the_spaces_in_a_value() {
    let line = |at| {
        format!(
            "{} INFO looked up the customer name=\"Ann{}Lee\" in the ledger\n",
            stamp(at),
            [" ", "  "][at % 2]
        )
    };
    let (sandbox, log) = (Sandbox::new(), (0..30).map(line).collect::<String>());
    assert_eq!(sandbox.text(&["expand"], sandbox.text(&[], &log)), log);
}

#[test]
fn lines_that_the_user_drops_are_only_counted() {
    let (sandbox, log) = (Sandbox::new(), request_log(8, 900));
    let logins = log.matches("/api/login").count();
    for args in [&["--drop", "/api/login"][..], &["--drop", "/api/login", "--follow"]] {
        let output = sandbox.text(args, &log);
        assert_shows(&output, [format!("… {logins} lines dropped by your rules")]);
        assert!(!output.contains("/api/login"), "{output}");
    }
}

#[test]
fn three_trace_ids_stand_for_all() {
    let mut lines = request_lines(7, 900);
    for (at, line) in lines.iter_mut().enumerate().skip(300).take(117) {
        *line = format!(
            "{} ERROR pool is dry trace_id={:016x}",
            stamp(2 * at),
            Rng::with_seed(at as u64).u64(..)
        );
    }
    let digest = Sandbox::new().text(&[], joined(&lines));
    assert!(digest.contains("117 values, first") && tokens(&digest) < 600, "{digest}");
}
