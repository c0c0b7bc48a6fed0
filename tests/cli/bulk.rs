//! What nobody reads: base64, checksums, bookkeeping, wrappers, and noise inside JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

fn random(seed: u64, size: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    (0..size).map(|_| rng.u8(..)).collect()
}

pub fn png(size: usize) -> String {
    STANDARD.encode([&b"\x89PNG\r\n\x1a\n"[..], &random(1, size - 8)].concat())
}

fn wrapped(base64: &str, end: &str) -> String {
    base64.as_bytes().chunks(76).flat_map(|line| [str::from_utf8(line).unwrap(), end]).collect()
}

fn hex(seed: u64) -> String {
    random(seed, 32).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn each(count: u64, line: impl Fn(u64) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn base64_in_json_becomes_a_note_whose_pointer_gives_it_back() {
    let (sandbox, image) = (Sandbox::new(), png(9000));
    let input = json!({"shot": {"data": image}, "page": format!("see ![](data:image/png;base64,{image}) here"),
        "file": wrapped(&image, "\n"), "warning": "still loading"});
    let output = sandbox.text(&[], input.to_string());
    insta::assert_snapshot!(output);
    let back = sandbox.text(&["retrieve", hashes(&output)[0], "--path", "/shot/data"], "");
    assert_eq!(back.trim().trim_matches('"'), image);
}

#[test]
fn base64_in_mail_and_markdown_folds_and_the_rest_keeps_its_line_numbers() {
    let sandbox = Sandbox::new();
    let words = each(300, |n| format!("Parcel {n} left the depot in the morning and came back.\n"));
    let mail = format!(
        "Subject: Scan\nContent-Transfer-Encoding: base64\n\n{}--part\n\n{words}",
        wrapped(&png(5700), "\n")
    );
    let expected = "base64\n\n(… base64 of 5.7 KB, image/png, in lines 4-103)\n--part\n\n";
    assert_shows(&sandbox.text(&[], &mail), [expected]);
    assert_shows(
        &sandbox.text(&["--budget", "300", "--keep", "Parcel 150 "], &mail),
        ["-255]\nParcel 150"],
    );
    sandbox.assert_reads_alike(&[], &mail);
    let guide = format!(
        "# Scale\n\n## Use\n\nPut it down. ![dial](data:image/png;base64,{}) Read it.\n",
        png(3000)
    );
    let output = sandbox.text(&[], guide);
    assert_shows(
        &output,
        ["![dial](data:image/png;base64,(… base64 of 3.0 KB, image/png, in line 5)) Read it."],
    );
}

#[test]
fn a_token_a_key_or_a_digest_that_was_asked_for_stays() {
    let sandbox = Sandbox::new();
    let token = STANDARD.encode(random(2, 1800));
    let digests: Vec<String> = (0..40).map(hex).collect();
    let commits: Value = digests.iter().map(|sha| json!({"sha": sha, "ref": "main"})).collect();
    let sums = each(40, |n| format!("{}  part{n}.tar\n", hex(n)));
    let grepped = each(40, |n| format!("checksum = \"{}\"\n", hex(n)));
    let gene = each(9000, |n| "ACGTacgt"[n as usize * 7 % 8..][..1].to_owned());
    for (input, wanted) in [
        (json!({"SessionToken": token}).to_string(), vec![token.clone()]),
        (token.clone(), vec![token]),
        (gene.clone(), vec![gene]),
        (commits.to_string(), digests.clone()),
        (sums, digests.clone()),
        (grepped, digests),
    ] {
        assert_shows(&sandbox.text(&[], input), wanted);
    }
}

#[test]
fn a_column_of_checksums_folds_in_every_spelling() {
    let sandbox = Sandbox::new();
    let sri = |n| format!("sha512-{}", STANDARD.encode(random(n, 64)));
    let packages: Value = (0..60)
        .map(|n| json!({"name": format!("pkg-{n}"), "version": "1.2.3", "integrity": sri(n)}))
        .collect();
    for lock in [
        format!("{packages:#}"),
        each(60, |n| {
            format!(
                "[[package]]\nname = \"pkg-{n}\"\nversion = \"1.2.3\"\nchecksum = \"{}\"\n\n",
                hex(n)
            )
        }),
        each(60, |n| format!("pkg-{n}@^1.0.0:\n  version \"1.2.3\"\n  integrity {}\n\n", sri(n))),
        each(60, |n| format!("pkg-{n}@1.2.3:\n  resolution: {{integrity: {}}}\n\n", sri(n))),
        each(60, |n| format!("example.com/pkg-{n} v1.2.3 h1:{}\n", STANDARD.encode(random(n, 32)))),
        each(60, |n| {
            format!(
                "pkg-{n}==1.2.3 \\\n    --hash=sha256:{} \\\n    --hash=sha256:{}\n",
                hex(n),
                hex(n + 99)
            )
        }),
    ] {
        for args in [&[][..], &["--budget", "1900"]] {
            let output = sandbox.text(args, &lock);
            assert_shows(&output, (0..60).map(|n| format!("pkg-{n}")).chain(["checksum".into()]));
            assert!(tokens(&output) * 2 < tokens(&lock), "{output}");
        }
    }
    assert_shows(&sandbox.text(&["--keep", "integrity"], packages.to_string()), [sri(7)]);
}

#[test]
fn bookkeeping_folds_unless_it_is_asked_for() {
    let sandbox = Sandbox::new();
    let fields = each(80, |n| format!("      f:part{n}: {{}}\n"));
    let yaml =
        format!("kind: Pod\nmetadata:\n  managedFields:\n  - fieldsV1:\n{fields}  name: api\n");
    let output = sandbox.text(&[], &yaml);
    assert_shows(&output, ["managedFields=(… bookkeeping) name=api"]);
    assert_shows(&sandbox.text(&["--query", "managedFields"], &yaml), ["f:part79"]);
}

#[test]
fn a_series_that_never_changes_is_said_once_but_one_with_a_gap_or_a_blip_is_not() {
    let sandbox = Sandbox::new();
    let series = |point: fn(u64) -> (u64, &'static str)| {
        sandbox.text(&[], json!({"values": (0..90).map(point).collect::<Vec<_>>()}).to_string())
    };
    let flat = series(|n| (1_991_484_000 + 15 * n, "0"));
    assert_shows(&flat, ["90 points, every 15 s from 1991484000 to 1991485335, all \"0\""]);
    assert_shows(&series(|n| (1_991_484_000 + 15 * n, if n == 40 { "7" } else { "0" })), ["\"7\""]);
    assert_shows(&series(|n| (1_991_484_000 + 15 * n + n / 50 * 600, "0")), ["1991485350"]);
}

#[test]
fn library_frames_in_json_are_counted_and_own_frames_stay() {
    let frame = |n| match n {
        20 => json!({"filename": "/srv/app/tax.py", "lineno": 7, "code": "rate = table[region]"}),
        _ => {
            json!({"filename": format!("/venv/site-packages/orm/part{n}.py"), "lineno": n, "code": "go()"})
        }
    };
    let frames: Value = (0..40).map(frame).collect();
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(
        sandbox.text(&[], json!({"error": "KeyError", "frames": frames}).to_string())
    );
    // The same records as a list of findings are content.
    assert!(hashes(&sandbox.text(&[], json!({"findings": frames}).to_string())).is_empty());
}

#[test]
fn a_passage_that_records_repeat_is_said_once_and_named() {
    let comment = |last: u64| {
        let hunk = each(last, |n| format!("\n+    total_{n} = weigh(parcel, {n})"));
        json!({"hunk": format!("@@ -0,0 +1,60 @@{hunk}"), "body": format!("Why {last}?")})
    };
    insta::assert_snapshot!(Sandbox::new().text(&[], json!([20, 22, 24].map(comment)).to_string()));
}

/// Spells a package's name, its version and the seed of its checksum.
type Entry = fn(&str, &str, u64) -> String;

/// The hunk of a lock file in which one package changes, one comes and one goes.
fn lock_hunk(entry: Entry) -> String {
    let signed = |sign: &str, text: String| {
        text.lines().flat_map(|line| [sign, line, "\n"]).collect::<String>()
    };
    let same = each(40, |n| signed(" ", entry(&format!("same{n}"), "1.0.0", n)));
    let old = signed("-", entry("kiln", "1.4.0", 50) + &entry("rasp", "0.9.1", 51));
    let new = signed("+", entry("kiln", "2.0.0", 52) + &entry("loom", "3.1.0", 53));
    let count = same.lines().count() + old.lines().count();
    format!("@@ -1,{count} +1,{count} @@\n{same}{old}{new}")
}

#[test]
fn a_lock_files_diff_says_which_packages_changed_alone_or_in_a_reply() {
    let sandbox = Sandbox::new();
    let entries: [(&str, Entry); 5] = [
        ("Cargo.lock", |name, version, n| {
            format!(
                "[[package]]\nname = \"{name}\"\nversion = \"{version}\"\nchecksum = \"{}\"\n",
                hex(n)
            )
        }),
        ("package-lock.json", |name, version, n| {
            format!(
                "    \"node_modules/{name}\": {{\n      \"version\": \"{version}\",\n      \"integrity\": \"{}\"\n    }},\n",
                hex(n)
            )
        }),
        ("yarn.lock", |name, version, n| {
            format!("\"{name}@*\":\n  version \"{version}\"\n  integrity {}\n", hex(n))
        }),
        ("pnpm-lock.yaml", |name, version, n| {
            format!("  {name}@{version}:\n    resolution: {}\n", hex(n))
        }),
        ("Gemfile.lock", |name, version, n| {
            format!("    {name} ({version})\n      part{} (>= 1)\n", hex(n))
        }),
    ];
    for (path, entry) in entries {
        let hunk = lock_hunk(entry);
        let patch = format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n{hunk}");
        let reply = json!([{"filename": path, "patch": hunk}, {"filename": "a.rs", "patch": "@@ -1 +1 @@\n-a\n+b"}]);
        for input in [patch, reply.to_string()] {
            let output = sandbox.text(&[], input);
            assert_shows(
                &output,
                [
                    path,
                    "changed: kiln 1.4.0 → 2.0.0]",
                    "added: loom 3.1.0]",
                    "removed: rasp 0.9.1]",
                ],
            );
            assert!(!output.contains("same"), "{output}");
        }
    }
}

#[test]
fn a_notebook_is_its_cells_with_their_text_and_errors() {
    let code = |count: u8, source: Value, output: Value| json!({"cell_type": "code", "execution_count": count, "metadata": {}, "source": source, "outputs": [output]});
    let cells = [
        json!({"cell_type": "markdown", "id": "intro", "metadata": {}, "source": "# Firing"}),
        code(
            1,
            json!(["import kiln\n", "print(kiln.peak)"]),
            json!({"output_type": "stream", "name": "stdout", "text": ["1240\n"]}),
        ),
        code(
            2,
            json!("plot()"),
            json!({"output_type": "display_data", "data": {"image/png": png(9000), "text/plain": ["<Figure>"]}}),
        ),
        code(
            3,
            json!("df['peak']"),
            json!({"output_type": "error", "ename": "KeyError", "evalue": "'peak'",
            "traceback": ["Cell In[3], line 1", "\u{1b}[31mKeyError\u{1b}[0m: 'peak'"]}),
        ),
    ];
    let input = format!("{:#}\n", json!({"cells": cells, "metadata": {}, "nbformat": 4}));
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.text(&[], &input));
    assert_shows(&sandbox.text(&["--budget", "90"], &input), ["KeyError: 'peak'"]);
    sandbox.assert_reads_alike(&[], &input);
}

#[test]
fn a_snapshot_loses_its_empty_wrappers_and_keeps_its_groups() {
    let product = |n: u64| {
        format!(
            "  - generic [ref=a{n}]:\n    - generic [ref=b{n}]:\n      - generic [ref=c{n}]:\n        \
             - link \"Kiln {n}\" [ref=d{n}]:\n          - /url: /kilns/{n}\n    - generic [ref=e{n}]\n    \
             - generic [ref=f{n}]: €{n}\n    - generic [ref=g{n}] [cursor=pointer]\n"
        )
    };
    let input = format!("- main [ref=m1]:\n{}", each(20, product));
    let sandbox = Sandbox::new();
    let label = format!("{input}  - generic [ref=h1]:\n    - text: Pay now\n");
    assert_shows(&sandbox.text(&[], label), ["  - generic [ref=h1]:\n    - text: Pay now\n"]);
    let group = "\n  - generic [ref=a7]:\n    - link \"Kiln 7\" [ref=d7]:\n      - /url: /kilns/7\n    \
        - generic [ref=f7]: €7\n    - generic [ref=g7] [cursor=pointer]\n";
    assert_shows(&sandbox.text(&[], &input), ["60 of 161 lines folded", group]);
    sandbox.assert_reads_alike(&[], &input);
}

#[test]
fn a_hit_in_a_very_long_line_of_data_is_cut_to_its_match() {
    let record = |n| {
        format!(
            "{{\"id\":{n},\"a\":\"{0}\",\"call\":\"weigh_parcel(9)\",\"b\":\"{0}\"}}",
            each(200, |n| format!("w{n} "))
        )
    };
    let data = each(3, |n| format!("logs/run.jsonl:{}:{}\n", n + 1, record(n)));
    let code = each(4, |n| format!("src/scale{n}.rs:7:weigh_parcel({n});\n"));
    let sandbox = Sandbox::new();
    let output = sandbox.text(&[], format!("{code}Binary file ./scale matches\n{data}"));
    assert_shows(&output, ["3 very long lines cut short", "weigh_parcel(3)", "weigh_parcel(9)"]);
    assert!(tokens(&output) < 500, "{output}");
    // Where only such lines were searched, they are the answer.
    assert!(hashes(&sandbox.text(&[], &data)).is_empty());
}

#[test]
fn diff_names_the_rule_behind_each_fold() {
    let sandbox = Sandbox::new();
    let cases = each(80, |n| format!("<testcase name=\"adds_{n}\"/>\n"));
    let report =
        format!("<testsuite>\n{cases}<testcase name=\"a\"><failure/></testcase>\n</testsuite>\n");
    let lock =
        each(20, |n| format!("[[package]]\nname = \"pkg-{n}\"\nchecksum = \"{}\"\n\n", hex(n)));
    for (input, lines, rule) in
        [(report, [2, 81], "junit.passing"), (lock, [3, 3], "named.checksum")]
    {
        std::fs::write(sandbox.path("input"), input).unwrap();
        let stretches: Value =
            serde_json::from_str(&sandbox.text(&["diff", "--json", "input"], "")).unwrap();
        let fold = &stretches[1];
        assert_eq!(
            json!([fold["first"], fold["last"], fold["rule"]]),
            json!([lines[0], lines[1], rule])
        );
    }
}
