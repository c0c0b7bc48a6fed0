//! Masks in digests, and `--redact`.

use std::fs;

use predicates::str::contains;
use serde_json::json;

use crate::inputs::request_log;
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};
use crate::settings::{hooked, sent, write};

const SECRET: &str = "Fern215Gate";
const LINE: &str = "2031-03-09T02:05:33Z WARN connecting dsn=postgres://app:Fern215Gate@db/app\n";

fn log(lines: usize) -> String {
    request_log(1, lines) + LINE
}

#[track_caller]
fn assert_masked(output: &str) {
    assert!(
        output.contains("postgres://app:REDACTED_1@db") && !output.contains(SECRET),
        "{output}"
    );
}

#[track_caller]
fn assert_not_stored(sandbox: &Sandbox) {
    for row in sandbox.text(&["list"], "").lines().skip(1) {
        let text = sandbox.text(&["retrieve", row.split(' ').next().unwrap()], "");
        assert!(!text.contains(SECRET), "{row}");
    }
    for file in fs::read_dir(sandbox.path("state")).unwrap().flatten() {
        assert!(!String::from_utf8_lossy(&fs::read(file.path()).unwrap()).contains(SECRET));
    }
}

#[test]
fn a_digest_masks_what_it_chooses_and_says_so_and_the_original_is_whole() {
    // The longer one is mined as it streams.
    for log in [log(600), request_log(1, 1000).repeat(110) + LINE] {
        let sandbox = Sandbox::new();
        let output = sandbox.text(&[], &log);
        assert_masked(&output);
        assert_shows(output.lines().next().unwrap(), ["; secrets masked; headroom retrieve"]);
        assert!(sandbox.text(&["retrieve", hashes(&output)[0]], "") == log);
        assert_eq!(sandbox.text(&[], &output), output);
    }
    assert_eq!(Sandbox::new().text(&[], LINE), LINE);
}

#[test]
fn a_digest_tabulates_no_passwords_in_any_format_and_keeps_its_budget() {
    let rows = |row: &dyn Fn(usize) -> String| (0..700).map(row).collect::<String>();
    let logfmt = rows(&|n| match n % 30 {
        0 => format!("2031-03-09T02:00:00Z WARN rejected user=u{n} password=Fern{n}Gate\n"),
        _ => format!("2031-03-09T02:00:00Z INFO login ok took={n}ms\n"),
    });
    let json = rows(&|n| format!("{}\n", json!({"user": n, "password": format!("Fern{n}Gate")})));
    let table = format!("user,password\n{}", rows(&|n| format!("u{n},Fern{n}Gate\n")));
    for (input, budget) in [(&logfmt, 900), (&logfmt, 60), (&json, 300), (&table, 300)] {
        let output = Sandbox::new().text(&["-b", &budget.to_string()], input);
        assert!(!output.contains("Fern") && tokens(&output) <= budget, "{output}");
    }
}

#[test]
fn redact_masks_every_way_in_before_the_output_and_the_store() {
    let (sandbox, long) = (Sandbox::new(), log(600));
    write(&sandbox, "short.log", LINE);
    let utf16: Vec<u8> =
        format!("\u{feff}{LINE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (args, input) in [
        (&[][..], LINE.as_bytes()),
        (&[], long.as_bytes()),
        (&[], &utf16),
        (&["--lossless", "--no-store"], LINE.as_bytes()),
        (&["--follow"], long.as_bytes()),
        (&["--merge", "short.log"], b""),
        (&["diff", "short.log"], b""),
    ] {
        assert_masked(&sandbox.text(&[args, &["--redact"]].concat(), input));
    }
    for (command, output) in
        [("./serve", &*long), ("cat .env", LINE), ("headroom retrieve 0", LINE)]
    {
        assert_masked(&hooked(&sandbox, &["--redact"], command, output));
    }
    let calls = [
        ("Read", json!({"file_path": ".env"}), LINE),
        ("Bash", json!({"command": "./serve"}), &*long),
    ];
    let results = sent(&sandbox, &["--redact"], &calls);
    assert_masked(&results[0]);
    assert!(!results[1].contains(SECRET));
    assert_not_stored(&sandbox);
}

#[test]
fn a_secret_that_a_command_prints_in_two_pieces_is_masked_whole() {
    // A pause after `:` is taken for a prompt, and ends a piece.
    let script = "printf 'postgres://app:'; sleep 1; echo Fern215Gate@db";
    assert_masked(&Sandbox::new().text(&["run", "--redact", "sh", "-c", script], ""));
}

#[test]
fn a_users_rule_adds_a_secret_and_nothing_is_printed_while_it_is_broken() {
    let (sandbox, text) = (Sandbox::new(), "door pin 4711, gate pin 4711, safe pin 1234\n");
    let rule =
        "redact = true\n[[rule]]\nid = 'pin'\nlabel = 'secret'\npattern = 'pin (?<secret>\\d+)'\n";
    write(&sandbox, "own.toml", rule);
    let masked = "door pin REDACTED_1, gate pin REDACTED_1, safe pin REDACTED_2\n";
    assert_eq!(sandbox.text(&["--config", "own.toml"], text), masked);

    write(&sandbox, "own.toml", rule.replace(')', ""));
    let run = sandbox.command(&["--config", "own.toml"]).write_stdin(text).assert();
    run.code(2).stdout("").stderr(contains("own.toml:5: rule pin"));
    assert_shows(&hooked(&sandbox, &["--config", "own.toml"], "ls", text), ["withheld"]);
}

#[test]
fn a_body_that_cannot_be_masked_is_not_printed() {
    let run = Sandbox::new().command(&["messages", "--redact"]).write_stdin(LINE).assert();
    run.code(2).stdout("");
}
