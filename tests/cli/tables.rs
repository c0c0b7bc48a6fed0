//! CSV and its kin, aligned columns, and columns between borders.

use fastrand::Rng;
use insta::assert_snapshot;

use crate::inputs::{joined, request_log, stamp};
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

fn pods(count: usize) -> String {
    let row = |cells: [&str; 6]| {
        let [name, ready, status, restarts, age, node] = cells;
        format!("{name:22}{ready:8}{status:19}{restarts:14}{age:7}{node}\n")
    };
    let pod = |at: usize| {
        let (name, age) = (format!("basket-{:x}", 0x5f3a1 * (at + 7)), format!("{}h", 3 + at));
        match at {
            4 => row([&name, "0/1", "CrashLoopBackOff", "12 (40s ago)", &age, "<none>"]),
            _ => row([&name, "1/1", "Running", "0", &age, "<none>"]),
        }
    };
    row(["NAME", "READY", "STATUS", "RESTARTS", "AGE", "NOMINATED NODE"])
        + &(0..count).map(pod).collect::<String>()
}

/// Orders that are all in euros and, but for two, all settled.
fn orders(count: usize) -> String {
    let mut rng = Rng::with_seed(3);
    let row = |at: usize| {
        let state = [(77, "disputed"), (141, "held")]
            .iter()
            .find(|odd| odd.0 == at)
            .map_or("settled", |odd| odd.1);
        let amount = if at == 109 { 91_000 } else { rng.u32(10..400) };
        format!("ORD-{},{amount},EUR,{state}\n", 5000 + 7 * at)
    };
    "order,amount,currency,state\n".to_owned() + &(0..count).map(row).collect::<String>()
}

#[test]
fn padding_goes_and_usual_values_are_said_once() {
    assert_snapshot!(Sandbox::new().lossless("table", &pods(12)));
}

#[test]
fn borders_go_and_empty_cells_keep_their_place() {
    let row = |name: &str, unit: &str, about: &str| format!(" {name:24} | {unit:6} | {about}\n");
    let mut input = row("name", "unit", "about") + &format!("{:-<26}+{:-<8}+{:-<30}\n", "", "", "");
    for at in 0..24 {
        input +=
            &row(&format!("limit_{at}"), ["ms", "", "kB"][at % 3], &format!("Caps queue {at}."));
    }
    assert_snapshot!(Sandbox::new().lossless("table", &(input + "(24 rows)\n")));
}

#[test]
fn a_short_row_shifts_no_column() {
    let input = orders(40).replace("ORD-5070,", "ORD-9,EUR\nORD-5070,");
    assert_shows(&Sandbox::new().lossless("table", &input), ["# ORD-9,EUR\n"]);
}

#[test]
fn values_keep_their_spelling() {
    let odd = ["9007199254740995", "1.10", "007", "\"a, \"\"b\"\"\nc\""];
    let rows: String = (0..60).map(|at| format!("k{at},{},eu-central-1\n", odd[at % 4])).collect();
    assert_shows(&Sandbox::new().lossless("table", &format!("key,value,region\n{rows}")), odd);
}

#[test]
fn lines_around_a_table_stay() {
    let (before, after) = ("Warning: the server is older than this client", "12 pods listed");
    let output = Sandbox::new().lossless("table", &format!("{before}\n{}{after}\n", pods(12)));
    assert_shows(&output, [before, after]);
}

#[test]
fn several_tables_keep_their_own_headers() {
    let services: String = (0..5)
        .map(|at| format!("{:20}{:14}{}\n", format!("door-{at}"), "ClusterIP", 80 + at))
        .collect();
    let input = format!("{}\n{:20}{:14}PORT\n{services}", pods(12), "NAME", "TYPE");
    assert_shows(&Sandbox::new().lossless("table", &input), ["PORT", "door-4"]);
}

#[test]
fn unique_rows_all_stay() {
    let output = Sandbox::new().lossless("table", &orders(600));
    assert_shows(&output, (0..600).map(|at| format!("ORD-{}", 5000 + 7 * at)));
}

#[test]
fn a_budget_keeps_rare_values_outliers_and_the_ends() {
    let (sandbox, input) = (Sandbox::new(), orders(202));
    let output = sandbox.text(&["--budget", "220"], &input);
    assert!(tokens(&output) <= 220);
    assert_shows(&output, ["ORD-5539", "ORD-5987", "91000", "ORD-5000", "ORD-6407"]);
    assert_eq!(sandbox.text(&["retrieve", hashes(&output)[0]], ""), input);
    assert_snapshot!(output);
}

#[test]
fn a_query_or_a_pattern_keeps_its_row() {
    for focus in ["--query=what was the amount of ORD-7100", "--keep=^ORD-7100,"] {
        assert_shows(&Sandbox::new().text(&["-b", "150", focus], orders(600)), ["\nORD-7100,"]);
    }
}

#[test]
fn a_series_keeps_its_spike() {
    let point = |at: usize| {
        format!("{},{}\n", stamp(15 * at), if at == 613 { 97 } else { 20 + at * 7 % 5 })
    };
    let input = "time,load\n".to_owned() + &(0..1500).map(point).collect::<String>();
    let output = Sandbox::new().text(&[], &input);
    assert_shows(&output, [point(613)]);
    assert!(tokens(&output) * 10 < tokens(&input));
}

#[test]
fn files_as_people_save_them_read_alike() {
    let (sandbox, clean) = (Sandbox::new(), orders(202));
    sandbox.assert_reads_alike(&[], &clean);
    sandbox.assert_reads_alike(&[], &pods(12));
    let saved = [
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', ", "),
        format!("Orders in March,,,\n,,,\n{clean}"),
        format!("sep=,\n{clean}"),
        clean.replace("\nORD-51", "\n\n,,,\nORD-51"),
        clean.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
    ];
    for input in saved {
        assert_eq!(sandbox.lossless("table", &input).matches("EUR").count(), 1, "{input}");
        assert_shows(&sandbox.text(&["-b", "300"], &input), ["ORD-5539", "ORD-5987", "91000"]);
    }
}

#[test]
fn logs_build_output_code_and_prose_are_not_tables() {
    let lines = |line: fn(usize) -> String| joined(&(1..60).map(line).collect::<Vec<_>>());
    let others = [
        request_log(1, 60),
        lines(|n| format!("2029-07-14 09:00:{n:02},120 | INFO  | pool | lent connection {n}")),
        lines(|n| format!("INFO   pool    lent connection {n}")),
        lines(|n| format!("ok  \texample.org/shop/part{n}\t0.{n}s")),
        lines(|n| format!("   Compiling part{n} v0.{n}.0")),
        lines(|n| format!("call(first, second, {n});")),
        lines(|n| format!("#define LIMIT_{n:<8} {n}")),
        lines(|n| format!("When the bell rang {n} times, the doors were shut, and we left.")),
    ];
    let sandbox = Sandbox::new();
    for other in others {
        assert_ne!(sandbox.report(&[], &other)["format"], "table", "{other}");
    }
}

#[test]
fn awkward_cells_come_back() {
    let cells =
        ["", "a b", "zone=x", "#1", "5\"", "a|b", "é語", "-", "columns:", "1,5", "=", "\"q\""];
    let (sandbox, mut shortened) = (Sandbox::new(), 0);
    for seed in 0..48 {
        let mut rng = Rng::with_seed(seed);
        let line = |cells: [&str; 4]| match seed % 4 {
            0 => cells.map(|cell| format!("{cell:18}")).concat(),
            1 => format!("| {} |", cells.map(|cell| format!("{cell:18}")).join(" | ")),
            2 => cells.join("\t"),
            _ => cells.map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).join(","),
        };
        let mut lines = vec![line(["Key", "zone", "Note", "Last"]), "-".repeat(70)];
        for at in 0..60 {
            let mut cell = |usual, odds| match rng.u8(..odds) {
                0 => cells[rng.usize(..cells.len())],
                _ => usual,
            };
            lines.push(line([
                cell(&format!("k{at}"), 20),
                cell("eu-central-1", 6),
                cell("fine", 3),
                cell("x", 2),
            ]));
        }
        let input = joined(&lines);
        shortened += usize::from(sandbox.round_trip(&input) != input);
    }
    assert!(shortened >= 36, "only {shortened} took a form");
}

#[test]
fn a_line_end_inside_a_quoted_cell_stays_as_it_is() {
    for ending in ["\n", "\r\n"] {
        let input = orders(60).replace('\n', ending) + "\"a\r\nb\nc\",5,EUR,\"d\r\n\"" + ending;
        let output = Sandbox::new().lossless("table", &input);
        assert_shows(
            &Sandbox::new().text(&["expand"], output),
            ["\"a\r\nb\nc\",5,EUR,\"d\r\n\"\n"],
        );
    }
}

#[test]
fn names_one_space_apart_head_the_columns_that_their_values_make() {
    let socket = |at: usize| {
        let [local, peer] = [if at % 7 == 3 { "127.0.0.53%lo" } else { "0.0.0.0" }, "0.0.0.0"];
        format!("tcp   LISTEN 0      {:<6} {local:>13}:{:<4} {peer:>12}:*\n", 128 + at, 20 + at)
    };
    let header = "Netid State  Recv-Q Send-Q Local Address:Port Peer Address:Port\n";
    let input = header.to_owned() + &(0..30).map(socket).collect::<String>();
    let output = Sandbox::new().lossless("table", &input);
    assert_shows(&output, [r#" Send-Q "Local Address:Port" "Peer Address:Port"=0.0.0.0:*"#]);
}

#[test]
fn no_break_spaces_pad_as_spaces_do() {
    let (sandbox, clean) = (Sandbox::new(), pods(12));
    let copied = sandbox.lossless("table", &clean.replace(' ', "\u{a0}"));
    assert_eq!(copied.replace('\u{a0}', " "), sandbox.lossless("table", &clean));
}

#[test]
fn signs_for_units_are_names_however_their_width_is_counted() {
    let rulers: [fn(&str) -> usize; 3] = [
        |cell| cell.chars().count(),
        |cell| cell.chars().count() + cell.matches('㎡').count(),
        str::len,
    ];
    let sandbox = Sandbox::new();
    let forms = rulers.map(|width| {
        let line = |cells: [&str; 5]| {
            cells.map(|cell| cell.to_owned() + &" ".repeat(14 - width(cell))).concat() + "\n"
        };
        let room = |at: usize| {
            line([
                &format!("r{at}"),
                &format!("{at}㎡"),
                &format!("{}℃", at % 9),
                ["", "open"][at % 2],
                "north wing",
            ])
        };
        let input =
            line(["Room", "㎡", "℃", "Door", "Place"]) + &(10..50).map(room).collect::<String>();
        sandbox.lossless("table", &input)
    });
    assert_shows(&forms[0], ["40 rows", "r11 11㎡ 2℃ open\n"]);
    assert!(forms.iter().all(|form| *form == forms[0]), "{forms:#?}");
}

#[test]
fn a_large_table_still_gives_single_rows() {
    for focus in ["--query=ORD-75000", "--keep=^ORD-75000,"] {
        let output = Sandbox::new().text(&["-b", "160", focus], orders(15_000));
        assert_shows(&output, ["\nORD-75000,", "of 15000 rows"]);
    }
}

#[test]
fn a_failure_in_place_of_a_number_stays() {
    let millis = |at: usize| {
        if at == 1234 { "failed".to_owned() } else { (100 + at * 37 % 101).to_string() }
    };
    let rows = |first: fn(usize) -> String| {
        (0..3000).map(|at| format!("{},{}\n", first(at), millis(at))).collect::<String>()
    };
    let series = Sandbox::new().text(&[], format!("time,millis\n{}", rows(stamp)));
    assert_shows(&series, ["rows omitted", &format!("{},failed", stamp(1234))]);
    let jobs = format!("job,millis\n{}", rows(|at| format!("job-{at}")));
    assert_shows(&Sandbox::new().text(&["-b", "300"], jobs), ["job-1234,failed"]);
}

#[test]
fn rows_with_empty_cells_or_a_first_cell_that_overflows_are_rows() {
    let row =
        |[name, port, owner, note]: [&str; 4]| format!("{name:<8} {port:>12} {owner:<20} {note}\n");
    let cells = |n: usize| match n % 4 {
        0 => ["basket", "", "", ""],
        1 => ["ledger", "8410", "", "Ann  Lee"],
        2 => ["scsi_eh_18", "", "root", "denied"],
        _ => ["parcel", "8421", "ana", "open"],
    };
    let input =
        row(["NAME", "PORT", "OWNER", "NOTE"]) + &(0..400).map(cells).map(row).collect::<String>();
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "100"], &input);
    let query =
        "SELECT count(*), count(PORT), sum(OWNER = 'root'), sum(NOTE = 'Ann  Lee') FROM rows";
    let answer =
        sandbox.text(&["retrieve", crate::sandbox::hashes(&output)[0], "--sql", query], "");
    let numbers: Vec<&str> =
        answer.lines().last().unwrap().split(|c: char| !c.is_ascii_digit()).collect();
    assert_eq!(numbers, ["400", "200", "100", "100"], "{answer}");
    assert_eq!(
        sandbox.text(&["expand"], sandbox.round_trip(&input)).matches("Ann  Lee").count(),
        100
    );
}
