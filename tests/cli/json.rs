//! JSON: the lossless form, thinning, budgets and `retrieve --path`.

use fastrand::Rng;
use predicates::str::contains;
use serde_json::{Value, json};

mod nested;

use crate::inputs::stamp;
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

fn parcels(count: usize) -> Vec<Value> {
    let mut rng = Rng::with_seed(7);
    let parcel = |_| {
        json!({
            "id": format!("PCL-{:06x}", rng.u32(1 << 20..1 << 24)),
            "depot": (["Leeds", "Porto", "Turku"][rng.usize(..3)]),
            "grams": rng.u32(200..4000),
            "sent": stamp(rng.usize(..30_000)),
            "remark": (["doorstep", "locker"][rng.usize(..2)]),
        })
    };
    (0..count).map(parcel).collect()
}

fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap() + "\n"
}

fn ids(rows: &[Value]) -> impl Iterator<Item = &str> {
    rows.iter().map(|row| row["id"].as_str().unwrap())
}

/// The lossless output, after checking that `expand` turns it into `minified`.
#[track_caller]
fn round_trip(input: &str, minified: &str) -> String {
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--lossless"], input);
    assert_eq!(sandbox.text(&["expand"], &output).trim_end(), minified.trim_end(), "{output}");
    assert_eq!(sandbox.text(&[], &output), output);
    output
}

#[track_caller]
fn form(value: &Value) -> String {
    round_trip(&pretty(value), &value.to_string())
}

#[test]
fn like_objects_become_a_table() {
    insta::assert_snapshot!(form(&json!({"next": null, "parcels": parcels(6)})));
}

#[test]
fn shared_values_and_derived_urls_are_said_once() {
    let ticket = |number: usize| {
        let login = ["ines", "tomasz", "wei"][number % 3];
        let mut ticket = json!({
            "number": 4100 + number,
            "url": format!("https://tracker.example.org/api/tickets/{}", 4100 + number),
            "title": format!("Printer {number} is out of toner"),
            "author": {"login": login, "page": format!("https://tracker.example.org/people/{login}"), "staff": true},
            "state": if number == 4 { "closed" } else { "open" },
            "labels": [],
        });
        if number == 2 {
            ticket["due"] = json!("2029-08-01");
        }
        ticket
    };
    insta::assert_snapshot!(form(&(0..7).map(ticket).collect()));
}

#[test]
fn a_repeated_subtree_gets_a_name() {
    let limits = |cpu| {
        json!({"cpu": cpu, "memory": "512Mi", "storage": "20Gi", "restart_policy": "on-failure",
            "log_driver": "journald", "stop_signal": "SIGTERM", "stop_grace_seconds": 30,
            "network_mode": "bridge", "read_only_root": true, "time_zone": "Europe/Lisbon"})
    };
    let plan =
        json!({"before": limits(2), "steps": [1, [limits(2)]], "note": "", "after": limits(4)});
    insta::assert_snapshot!(form(&plan));
}

#[test]
fn spellings_types_and_duplicate_keys_survive() {
    let odd = ["9007199254740995", "1.10", "1E+3", "-0.0", "\"007\"", "\"true\"", "\"\"", "\"-\""];
    let row = |at: usize| format!(r#"{{"slot":"s{at}","reading":{},"unit":"kPa"}}"#, odd[at % 8]);
    let rows: Vec<String> = (0..24).map(row).collect();
    let input = format!(r#"[{},{{"slot":1,"slot":2}},null]"#, rows.join(","));
    let output = round_trip(&input, &input);
    assert!(output.starts_with("[headroom"));
    assert_shows(&output, odd);
}

/// Strings that resemble the notation's own words.
const AWKWARD: [&str; 36] = [
    "",
    " ",
    "-",
    "?",
    "=",
    "=x",
    "a=b",
    "a.b",
    "a",
    "b",
    "rows,",
    "3",
    "3 rows, ",
    "columns:",
    "defaults",
    "(key)",
    "*a",
    "&a",
    "$a",
    "${a}",
    "`",
    "{",
    "}",
    "[x]",
    "a]",
    "\"",
    "a\"b",
    "\\",
    "\n",
    "> a",
    "null",
    "é中",
    ",",
    "#",
    "documents",
    "\u{a0}",
];

fn scalar(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => json!(rng.i32(-5..2000)),
        1 => [json!(null), json!(true), json!([]), json!({}), json!(0.5)][rng.usize(..5)].clone(),
        2 => json!(format!("https://files.example.org/shelf/{}", AWKWARD[rng.usize(..36)])),
        3 => json!("a long remark ".repeat(rng.usize(18..20))),
        _ => json!(AWKWARD[rng.usize(..36)]),
    }
}

/// A copy in which a few values have changed or gone.
fn mutated(rng: &mut Rng, model: &Value) -> Value {
    match model {
        _ if rng.u8(..14) == 0 => scalar(rng),
        Value::Array(items) => items.iter().map(|item| mutated(rng, item)).collect(),
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                (rng.u8(..12) > 0).then(|| (key.clone(), mutated(rng, value)))
            };
            let mut members: Vec<_> = members.iter().filter_map(member).collect();
            if rng.u8(..20) == 0 {
                rng.shuffle(&mut members);
            }
            members.into_iter().collect()
        }
        _ if rng.u8(..4) == 0 => scalar(rng),
        _ => model.clone(),
    }
}

fn generated(rng: &mut Rng, depth: usize) -> Value {
    let key = |rng: &mut Rng| AWKWARD[rng.usize(..36)];
    match if depth == 0 { 0 } else { rng.u8(..7) } {
        0 | 1 => scalar(rng),
        2 => (0..rng.u8(..3)).map(|_| generated(rng, depth - 1)).collect(),
        3 | 4 => (0..rng.u8(..8)).map(|_| (key(rng), generated(rng, depth - 1))).collect(),
        kind => {
            let model = generated(rng, depth - 1);
            let rows = (0..rng.u8(2..9)).map(|_| (key(rng), mutated(rng, &model)));
            if kind == 5 { rows.collect() } else { rows.map(|row| row.1).collect() }
        }
    }
}

fn document(seed: u64) -> Value {
    let mut rng = Rng::with_seed(seed);
    let trees: Value = (0..6).map(|_| generated(&mut rng, 4)).collect();
    json!({"parcels": parcels(12), "trees": trees})
}

#[test]
fn generated_documents_come_back_exactly() {
    for seed in 0..120 {
        form(&document(seed));
    }
}

#[test]
fn generated_documents_fit_their_budgets() {
    let sandbox = Sandbox::new();
    for seed in 0..30 {
        let budget = 100 + 30 * seed as usize;
        let args = ["--budget", &budget.to_string()];
        let done = sandbox.command(&args).write_stdin(pretty(&document(seed))).assert().stderr("");
        assert!(tokens(str::from_utf8(&done.get_output().stdout).unwrap()) <= budget);
    }
}

#[test]
fn a_form_that_was_cut_or_edited_is_not_expanded() {
    let output = form(&json!(parcels(20)));
    let lines: Vec<&str> = output.lines().collect();
    for broken in [lines[..9].join("\n"), [&lines[..5], &lines[6..]].concat().join("\n")] {
        assert_eq!(Sandbox::new().text(&["expand"], &broken), broken);
    }
}

#[test]
fn what_has_no_pattern_is_only_minified() {
    let nested = (0..30).fold(json!(1), |inner, _| json!([inner]));
    assert_eq!(form(&nested).trim_end(), nested.to_string());
    let small = "{\n  \"ok\": true\n}\n";
    assert_eq!(Sandbox::new().text(&[], small), small);
}

#[test]
fn json_lines_are_rows() {
    let lines: String = parcels(8).iter().map(|row| format!("{row}\n")).collect();
    insta::assert_snapshot!(round_trip(&lines, &lines));
    let concatenated: String = parcels(8).iter().map(pretty).collect();
    round_trip(&concatenated, &lines);
}

#[test]
fn lines_around_json_stay() {
    let body = json!(parcels(4));
    let wrap = |body| format!("HTTP/2 200\ncontent-type: application/json\n\n{body}\n[1] Done\n");
    insta::assert_snapshot!(round_trip(&wrap(format!("{body:#}")), &wrap(body.to_string())));
}

#[test]
fn files_as_windows_and_terminals_save_them_read_alike() {
    let (sandbox, clean) = (Sandbox::new(), pretty(&parcels(30)));
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let coloured = clean.replace("\"id\"", "\x1b[34;1m\"id\"\x1b[0m");
    let texts = [clean.replace('\n', "\r\n"), format!("\u{feff}\n\n{clean}\n\n"), coloured];
    for variant in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(sandbox.text(&[], variant), sandbox.text(&[], &clean));
    }
}

#[test]
fn cut_off_json_passes_unchanged() {
    let (sandbox, rows) = (Sandbox::new(), parcels(400));
    for whole in [pretty(&rows), json!({"rows": rows}).to_string()] {
        for part in [whole.split_at(whole.len() - 25).0, whole.split_at(whole.len() / 3).1] {
            assert!(sandbox.text(&[], part) == part);
        }
    }
}

#[test]
fn a_cut_off_last_line_stays_beside_the_rows() {
    let lines: String = parcels(40).iter().map(|row| format!("{row}\n")).collect();
    let cut = lines.split_at(lines.len() - 20).0;
    assert_shows(&round_trip(cut, cut), ["39 rows", cut.lines().last().unwrap()]);
}

#[test]
fn nesting_past_the_limit_is_reported_and_passed() {
    let nested = |depth| "[ ".repeat(depth) + &" ]".repeat(depth);
    round_trip(&nested(512), &nested(512).replace(' ', ""));
    let run = Sandbox::new().command(&[]).write_stdin(nested(513)).assert();
    run.success().stdout(nested(513)).stderr(contains("512 levels"));
}

#[test]
fn unique_rows_all_stay() {
    let rows = parcels(900);
    let output = Sandbox::new().text(&[], pretty(&json!({"count": 900, "rows": rows})));
    assert!(hashes(&output).is_empty());
    assert_shows(&output, ids(&rows));
}

#[test]
fn ranked_results_keep_the_best() {
    let mut rows = parcels(400);
    for (at, row) in rows.iter_mut().enumerate() {
        row["score"] = json!((at * 77 % 400) as f64 / 400.0);
    }
    let output = Sandbox::new().text(&[], pretty(&json!({"took_ms": 31, "hits": rows})));
    rows.retain(|row| row["score"].as_f64().unwrap() >= 0.975);
    assert_shows(&output, ids(&rows).chain(["took_ms=31", "of 400 items omitted at /hits"]));
}

#[test]
fn a_series_keeps_its_spike_and_its_change_of_level() {
    let mut rng = Rng::with_seed(3);
    let point = |at: usize| {
        let level = if at == 333 {
            900
        } else if at >= 1200 {
            480
        } else {
            200
        };
        json!({"time": stamp(10 * at), "celsius": f64::from(level + rng.u16(..20)) / 10.0})
    };
    let points: Vec<Value> = (0..2000).map(point).collect();
    insta::assert_snapshot!(Sandbox::new().text(&[], pretty(&points)));
}

#[test]
fn log_like_records_keep_every_kind_and_error() {
    let event = |at: usize| {
        let (level, message) = match at {
            411 => ("error", "ledger is read-only".to_owned()),
            620 => ("info", "leader changed".to_owned()),
            _ => ("info", format!("batch {} flushed", 7000 + at)),
        };
        json!({"time": stamp(at), "level": level, "message": message})
    };
    let events: Vec<Value> = (0..800).map(event).collect();
    insta::assert_snapshot!(Sandbox::new().text(&[], pretty(&json!({"events": events}))));
}

#[test]
fn a_budget_keeps_errors_outliers_ends_and_the_true_count() {
    let mut rows = parcels(300);
    rows[120]["remark"] = json!("delivery failed");
    rows[201]["grams"] = json!(91_000);
    let input = pretty(&json!({"count": 300, "parcels": rows}));
    let output = Sandbox::new().text(&["--budget", "400"], input);
    assert!(tokens(&output) <= 400);
    insta::assert_snapshot!(output);
}

#[test]
fn a_query_and_keep_find_their_rows() {
    let (sandbox, rows) = (Sandbox::new(), parcels(600));
    let id = rows[345]["id"].as_str().unwrap();
    for option in [format!("--query=how heavy is {id}?"), format!("--keep={id}")] {
        let output = sandbox.text(&["--budget", "250", &option], pretty(&rows));
        assert_shows(&output, [id, &rows[345]["grams"].to_string()]);
    }
}

#[test]
fn a_long_string_is_cut_with_a_count() {
    let text: String = (0..400).map(|at| format!("step {at} \"é\" done; ")).collect();
    let output = Sandbox::new().text(&["-b", "300"], pretty(&json!({"exit": 3, "stdout": text})));
    assert_shows(&output, ["exit=3", "step 0 ", "step 399 ", "chars omitted at /stdout"]);
}

#[test]
fn retrieve_gives_the_value_at_a_path() {
    let (sandbox, rows) = (Sandbox::new(), parcels(200));
    let input = format!("warning: slow\n{{\"a/b\": {{\"~\": 1.10}}, \"rows\": {}}}", json!(rows));
    let output = sandbox.text(&["--budget", "200"], input);
    let at = |path| sandbox.command(&["retrieve", hashes(&output)[0], "--path", path]).assert();
    at("/rows/150").success().stdout(format!("{}\n", rows[150]));
    at("/a~1b/~0").success().stdout("1.10\n");
    at("/rows/200").code(1).stdout("");
    at(".rows[3]").code(2).stderr(contains("/items/0/name"));
}

#[test]
fn a_link_in_a_line_beside_the_json_keeps_its_address() {
    let rows: Vec<_> = (0..40).map(|id| serde_json::json!({"id": id, "state": "open"})).collect();
    let link = "see \x1b]8;;https://docs.example/limits\x07the limits\x1b]8;;\x07";
    let output = Sandbox::new().text(&[], format!("{:#}\n{link}\n", serde_json::json!(rows)));
    assert_shows(&output, ["40 rows", link]);
}

#[test]
fn the_notice_explains_each_notation_that_the_form_uses() {
    let file = |at: usize| {
        let link = format!("https://files.example.org/store/north/{}/file", 70_000 + at * 13);
        let icon = format!(
            "https://images.example.org/icons/large/{}.png",
            ["a", "b", "c"][at * at % 7 % 3]
        );
        (
            format!("f{at}"),
            json!({"serial": 70_000 + at * 13, "link": link, "look": {"icon": icon, "size": at}}),
        )
    };
    let files: Value = (0..30).map(file).collect();
    let output = Sandbox::new().text(&["--lossless"], format!("saved\n{files}\n[1]\n"));
    let (notice, body) = output.split_once('\n').unwrap();
    let notations = [
        ("${serial}", "${k} is"),
        ("$large/", "$x is"),
        ("(key)", "(key) is"),
        ("look.size", "a.b is"),
        ("> saved", "> marks"),
        ("documents [", "documents […]"),
    ];
    assert_shows(body, notations.map(|(used, _)| used));
    assert_shows(notice, notations.map(|(_, explained)| explained));
    let plain = form(&json!(parcels(20)));
    assert!(notations.iter().all(|(_, explained)| !plain.contains(explained)), "{plain}");
}

fn asked(input: &str, args: &[&str]) -> assert_cmd::assert::Assert {
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "150"], input);
    sandbox.command(&[&["retrieve", hashes(&output)[0]], args].concat()).assert()
}

#[test]
fn an_index_has_one_spelling() {
    let input = pretty(&json!({"rows": parcels(50), "07": "north"}));
    for path in ["/rows/01", "/rows/+1"] {
        asked(&input, &["--path", path]).code(2).stderr(contains("is not an index: write 1"));
    }
    asked(&input, &["--path", "/07"]).success().stdout("\"north\"\n");
}

#[test]
fn records_are_labelled_by_their_values_whatever_their_keys() {
    let ship = |at: usize| {
        let cargo: Value =
            (0..30).map(|hold| (format!("hold{hold}"), json!(at * hold + 1000))).collect();
        let called = format!("{}-star", ["north", "south", "east", "west", "polar", "lone"][at]);
        let lage = if at == 3 { "gestrandet" } else { "unterwegs" };
        json!({"web": format!("https://ships.example/{at}"), "ladung": cargo, "schiff": called, "lage": lage})
    };
    let output = Sandbox::new().text(&["-b", "230"], pretty(&(0..6).map(ship).collect::<Value>()));
    assert_shows(&output, ["north-star", "east-star", "west-star", "lone-star", "gestrandet"]);
    assert!(!output.contains("https"), "{output}");
}

#[test]
fn each_series_gets_its_range_last_value_and_changes_under_its_labels() {
    let series = |(host, change): (&str, usize)| {
        let point = |at: usize| {
            let level = if at >= change { 900 } else { 100 } + (at * 7 + host.len() + change) % 5;
            json!([1_900_000_000 + 60 * at, format!("{}.5", level)])
        };
        json!({"labels": {"host": host}, "points": (0..240).map(point).collect::<Value>()})
    };
    let hosts = [("alder", 999), ("birch", 141), ("cedar", 998), ("elm", 12), ("fir", 999)];
    let input = pretty(&json!({"result": hosts.map(series)}));
    insta::assert_snapshot!(Sandbox::new().text(&[], input));
}

#[test]
fn a_series_that_runs_backwards_is_told_forwards() {
    let point = |at: usize| json!({"time": stamp(9000 - at), "load": if at < 100 { 70 + at % 2 } else { 10 + at % 2 }});
    let output = Sandbox::new().text(&[], pretty(&(0..900).map(point).collect::<Value>()));
    assert_shows(
        &output,
        ["first 11, last 70", &format!("steps from 10 to 71 at {}", stamp(8901))],
    );
}

#[test]
fn numbered_records_with_a_time_and_an_amount_are_no_series() {
    let sale = |at: usize| json!({"ticket": 4000 + 3 * at, "at": stamp(at), "paid": at * 37 % 101});
    assert!(
        hashes(&Sandbox::new().text(&[], pretty(&(0..900).map(sale).collect::<Value>())))
            .is_empty()
    );
}

#[test]
fn status_snapshots_give_the_latest_and_what_changed_in_words() {
    let snapshot = |at: usize| {
        let counters: Value =
            (0..120).map(|n| (format!("counter_{n}"), json!(100_000 + at * n + n * n))).collect();
        let peer = |n: usize| {
            let state = if n == 2 && (17..20).contains(&at) { "draining" } else { "up" };
            json!({"server": format!("10.0.0.{n}"), "state": state, "sent": at * n})
        };
        let peers: Value = (0..4).map(peer).collect();
        format!("{}\n", json!({"at": 1_900_000_000 + 5 * at, "counters": counters, "peers": peers}))
    };
    let input: String = (0..60).map(snapshot).collect();
    let output = Sandbox::new().text(&[], &input);
    assert_shows(
        &output,
        ["draining", "1900000085", &(100_000 + 59 * 119 + 119 * 119).to_string()],
    );
    assert!(tokens(&output) * 8 < tokens(&input), "{output}");
}

/// JSON Lines of 200 steps that went well, with these after the 150th.
fn steps(each: impl Fn(&str) -> Value, others: &[Value]) -> String {
    let mut rng = Rng::with_seed(5);
    let name = |_| (0..7).map(|_| rng.char('g'..='z')).collect::<String>();
    let mut lines: Vec<Value> = (0..200).map(name).map(|name| each(&name)).collect();
    lines.splice(150..150, others.iter().cloned());
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_builds_progress_folds_and_its_other_documents_stay() {
    let built = |name: &str| json!({"reason": "compiler-artifact", "package_id": name, "filenames": [format!("/out/{name}.rlib")]});
    let others = [
        json!({"reason": "compiler-artifact", "package_id": "shop", "executable": "/out/shop"}),
        json!({"reason": "compiler-message", "message": "line 88: mismatched types"}),
        json!({"reason": "build-finished", "success": false}),
    ];
    insta::assert_snapshot!(Sandbox::new().text(&[], steps(built, &others)));
}

#[test]
fn past_the_allowance_a_crowd_is_named_in_part_and_its_exceptions_all_stay() {
    let mut rng = Rng::with_seed(4);
    let state = |at: usize| if at % 100 == 77 { "drifted" } else { "synced" };
    let names: Vec<String> = (0..3000).map(|_| (0..9).map(|_| rng.lowercase()).collect()).collect();
    type Row = fn(&str, &str) -> String;
    let spellings: [(&str, Row); 4] = [
        ("", |name, state| format!("{}\n", json!({"name": name, "state": state}))),
        ("services:\n", |name, state| format!("- name: {name}\n  state: {state}\n")),
        ("kind,name,state\n", |name, state| format!("service,{name},{state}\n")),
        ("<all>\n", |name, state| format!("<service name=\"{name}\" state=\"{state}\"/>\n")),
    ];
    for (opening, row) in spellings {
        let rows: String =
            names.iter().enumerate().map(|(at, name)| row(name, state(at))).collect();
        let closing = if opening == "<all>\n" { "</all>\n" } else { "" };
        let output = Sandbox::new().text(&[], [opening, &rows, closing].concat());
        assert_shows(&output, names.iter().skip(77).step_by(100).chain(&names[..200]));
        assert!(hashes(&output).len() == 1 && tokens(&output) < 5500, "{output}");
    }
}

#[test]
fn documents_that_say_something_of_their_own_all_stay() {
    let hit = |word: &str| json!({"type": "match", "path": "src/shop/basket/lines.rs", "text": format!("let {word} = {word}();")});
    let town = |name: &str| json!({"country": "Peru", "town": name, "page": format!("/towns/{name}/{name}"), "map": format!("/m/{name}")});
    let mut abroad = town("Arica");
    abroad["country"] = json!("Chile");
    for input in [steps(hit, &[json!({"type": "summary"})]), steps(town, &[abroad])] {
        assert!(hashes(&Sandbox::new().text(&[], input)).is_empty());
    }
}

#[test]
fn a_large_document_still_gives_single_records_and_true_counts() {
    let row = |at: usize| json!({"k": format!("K{:05}", at * 7), "v": at % 50});
    let input = json!((0..20_000).map(row).collect::<Value>()).to_string();
    let output = Sandbox::new().text(&["-b", "200", "-q", "K70007"], &input);
    assert_shows(&output, ["10001", "K70007", "of 20000 items omitted"]);
    let output = Sandbox::new().text(&["-b", "60000"], &input);
    let hidden = output.split_once("(… ").unwrap().1.split(' ').next().unwrap();
    let shown =
        output.lines().filter(|line| line.contains(" K") && !line.contains("in all")).count();
    assert!(shown > 3000 && hidden.parse() == Ok(20_000 - shown), "{shown} shown, {hidden} hidden");
}

#[test]
fn findings_with_a_line_number_and_a_severity_are_no_log() {
    let mut rng = Rng::with_seed(8);
    let names: Vec<String> = (0..400).map(|_| (0..9).map(|_| rng.lowercase()).collect()).collect();
    for key in ["line", "msg"] {
        let finding = |(at, name): (usize, &String)| json!({key: at * 37 % 900, "severity": "low", "title": format!("{name} is never read")});
        let findings: Value = names.iter().enumerate().map(finding).collect();
        assert_shows(&Sandbox::new().text(&[], pretty(&findings)), &names);
    }
}

#[test]
fn a_series_whose_times_are_falling_numbers_is_told_forwards() {
    let point =
        |at: usize| json!({"t": 9000 - at, "load": at % 2 + if at < 100 { 70 } else { 10 }});
    let output = Sandbox::new().text(&[], pretty(&(0..900).map(point).collect::<Value>()));
    assert_shows(&output, ["first 11, last 70", "steps from 10 to 71 at 8901"]);
}

#[test]
fn a_failure_beside_an_escape_stays() {
    let (mut rng, sandbox) = (Rng::with_seed(4), Sandbox::new());
    let mut word = || (0..9).map(|_| rng.lowercase()).collect::<String>();
    let notes: Vec<String> = (0..300).map(|_| format!("{} {}", word(), word())).collect();
    for failure in
        ["ledger failed\n", "ledger\nERROR", "ledger \"failed\"", "ledger \x1b[31mFAILED"]
    {
        let mut notes = notes.clone();
        notes[170] = format!("{} {failure}", notes[170]);
        let records: Value = notes.iter().map(|note| json!({"note": note})).collect();
        for input in [records, json!({"notes": notes.join(" ")})] {
            assert_shows(&sandbox.text(&["-b", "300"], pretty(&input)), ["ledger"]);
        }
    }
}

#[test]
fn a_value_that_was_omitted_never_prints_as_absent() {
    let package = |n: usize| {
        let mut package = json!({"name": format!("pkg-{n}"), "home": format!("https://example.com/{n}"), "dev": true});
        if n % 5 == 3 {
            package["needs"] = (0..40).map(|k| json!(format!("lib-{n}-{k}"))).collect();
            package["licence"] = json!("GPL-3.0");
        }
        package
    };
    let input = json!((0..120).map(package).collect::<Vec<_>>()).to_string();
    let outputs =
        ["600", "1200", "2500"].map(|budget| Sandbox::new().text(&["--budget", budget], &input));
    for row in outputs.iter().flat_map(|output| output.lines().skip(1)) {
        assert!(
            !row.contains("more_keys") || !row.split([' ', '=']).any(|cell| cell == "-"),
            "{row}"
        );
    }
    assert_shows(&outputs.concat(), ["… is not shown"]);
}

#[test]
fn a_series_gives_every_tenth_time_and_those_of_its_gaps_and_extremes() {
    let point = |n: u64| {
        let value = if n == 23 { 950 } else { 40 + n * 7 % 11 };
        json!([1_900_000_000 + 15 * n + n / 34 * 600, value.to_string()])
    };
    let input = json!({"values": (0..40).map(point).collect::<Value>()}).to_string();
    let sandbox = Sandbox::new();
    let form = sandbox.text(&[], &input);
    assert_eq!(sandbox.text(&["expand"], &form).trim_end(), input);
    insta::assert_snapshot!(form);
}

#[test]
fn any_series_comes_back_with_its_spellings() {
    let long = format!("\"{}\"", "far ".repeat(70));
    let values =
        ["1.10", "-3", "null", "\"NaN\"", "\"7\"", "\"a, b\"", "\"rows,\"", "\"up\"", &long];
    let (sandbox, mut stepped) = (Sandbox::new(), 0);
    for seed in 0..24 {
        let (mut rng, mut time) = (Rng::with_seed(seed), 1_900_000_000);
        let point = |_| {
            time += if rng.usize(..20) == 0 { rng.i64(-60..600) } else { 60 };
            let odd = (rng.usize(..20) == 0).then(|| [".5", "e0", ".5e1"][rng.usize(..3)]);
            let fraction = odd.unwrap_or(["", ".0", ".781"][seed as usize % 3]);
            format!("[{time}{fraction},{}]", values[rng.usize(..values.len())])
        };
        let input = format!("[{}]", (0..60).map(point).collect::<Vec<_>>().join(","));
        let form = sandbox.text(&["--lossless"], &input);
        assert_eq!(sandbox.text(&["expand"], &form).trim_end(), input);
        stepped += usize::from(form.contains("step 60"));
    }
    assert!(stepped >= 16, "only {stepped} took the form");
}
