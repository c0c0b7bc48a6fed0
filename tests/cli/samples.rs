//! A seeded input of each format, with the evidence that a reader would look for in it.
//! The benchmark runs on these too.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::json;

use crate::inputs::{joined, request_lines, stamp};

pub struct Sample {
    pub name: &'static str,
    /// What the sniffer should call it.
    pub format: &'static str,
    pub text: String,
    pub evidence: Vec<String>,
}

type Maker = fn(&mut Rng, usize) -> (String, Vec<String>);

const MAKERS: [(&str, &str, Maker); 19] = [
    ("requests.log", "log", requests),
    ("worker.log", "log", worker),
    ("events.jsonl", "log", events),
    ("parcels.json", "json", parcels),
    ("ranking.json", "json", ranking),
    ("tests.txt", "build", test_run),
    ("hits.txt", "search", hits),
    ("stock.csv", "table", stock),
    ("pods.txt", "table", pods),
    ("services.yaml", "yaml", services),
    ("report.xml", "xml", report),
    ("stock.xml", "xml", catalogue),
    ("study.ipynb", "notebook", notebook),
    ("shop.snapshot", "snapshot", snapshot),
    ("change.patch", "diff", patch),
    ("module.py", "code", module),
    ("guide.md", "prose", guide),
    ("page.html", "html", page),
    ("settings.env", "code", settings),
];

/// One sample of each kind, with about `size` lines or records, which must be 20 or more.
pub fn all(seed: u64, size: usize) -> impl Iterator<Item = Sample> {
    MAKERS.into_iter().map(move |(name, format, make)| {
        let (text, evidence) = make(&mut Rng::with_seed(seed), size);
        Sample { name, format, text, evidence }
    })
}

const NOUNS: [&str; 12] = [
    "basket", "invoice", "parcel", "ledger", "route", "depot", "label", "quota", "batch", "tariff",
    "pallet", "driver",
];

fn noun(rng: &mut Rng) -> &'static str {
    NOUNS[rng.usize(..NOUNS.len())]
}

fn name(rng: &mut Rng) -> String {
    (0..8).map(|_| rng.lowercase()).collect()
}

fn sentence(rng: &mut Rng) -> String {
    let verb =
        ["is checked against", "must not replace", "is sent with", "waits for"][rng.usize(..4)];
    format!(
        "The {} of each {} {verb} the {} when it is more than {} days old.",
        noun(rng),
        noun(rng),
        noun(rng),
        rng.u8(2..)
    )
}

fn requests(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let mut lines = request_lines(rng.u64(..), size);
    let (odd, slow) = (rng.usize(1..size / 2), rng.usize(size / 2..size - 1));
    lines[odd] += &format!(" impersonator={}", name(rng));
    lines[slow] = lines[slow].replace("took=", "took=73");
    (joined(&lines), vec![lines[odd].clone(), lines[slow].clone()])
}

fn worker(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let (mut text, mut evidence) = (String::new(), vec!["Loader.java:88".to_owned()]);
    for at in 0..size {
        let (time, thread, job) =
            (stamp(at), rng.u8(1..9), format!("JOB-{}", rng.u32(10_000..99_999)));
        let _ = match at % 97 {
            13 => {
                evidence.push(job.clone());
                writeln!(
                    text,
                    "{time} ERROR [pool-{thread}] depot.Loader: {job} could not be loaded\njava.io.IOException: scale offline\n\tat depot.Loader.weigh(Loader.java:88)\n\tat java.base/java.lang.Thread.run(Thread.java:840)"
                )
            }
            _ if rng.bool() => writeln!(
                text,
                "{time} INFO [pool-{thread}] depot.Queue: took {job}, {} waiting",
                rng.u8(..40)
            ),
            _ => writeln!(
                text,
                "{time} DEBUG [pool-{thread}] depot.Loader: {job} weighs {} kg",
                rng.u16(1..900)
            ),
        };
    }
    (text, evidence)
}

fn events(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let (failing, host) = (rng.usize(1..size - 1), name(rng));
    let line = |at| match at == failing {
        true => {
            json!({"time": stamp(at), "level": "error", "msg": "certificate expired", "peer": host})
        }
        false => {
            json!({"time": stamp(at), "level": "info", "msg": "synced", "table": noun(rng), "rows": rng.u16(..500)})
        }
    };
    let lines: Vec<String> = (0..size).map(line).map(|line| line.to_string()).collect();
    (joined(&lines), vec!["certificate expired".into(), host])
}

fn parcels(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let ids: Vec<String> =
        (0..size).map(|_| format!("P{}", rng.u32(1_000_000..9_999_999))).collect();
    let parcel = |id| json!({"id": id, "carrier": "rail", "to": {"depot": noun(rng), "bay": rng.u8(..)}, "insured": rng.bool()});
    let value = json!({"total": size, "parcels": ids.iter().map(parcel).collect::<Vec<_>>()});
    (format!("{value:#}\n"), ids)
}

fn ranking(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let (best, title) = (rng.usize(..size), name(rng));
    let hit = |at| match at == best {
        true => json!({"title": title, "score": 0.995, "text": sentence(rng)}),
        false => {
            json!({"title": name(rng), "score": f64::from(rng.u16(..900)) / 1000.0, "text": sentence(rng)})
        }
    };
    (json!((0..size).map(hit).collect::<Vec<_>>()).to_string(), vec![title])
}

fn test_run(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let mut lines = vec![format!("running {} tests", size + 1)];
    lines.extend((0..size).map(|_| format!("test {}::{} ... ok", noun(rng), name(rng))));
    let failing = format!("tariff::{}", name(rng));
    lines.insert(rng.usize(1..size), format!("test {failing} ... FAILED"));
    let evidence = [
        format!("thread '{failing}' panicked at src/tariff.rs:41:9:"),
        format!("assertion failed: total <= {}", rng.u16(..)),
        format!("test result: FAILED. {size} passed; 1 failed; 0 ignored"),
    ];
    lines.extend(
        ["", "failures:", "", &evidence[0], &evidence[1], "", &evidence[2]].map(String::from),
    );
    (joined(&lines), evidence.to_vec())
}

fn hits(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let calls: Vec<String> =
        (0..size).map(|_| format!("retry({}, {})", name(rng), rng.u8(..))).collect();
    let hit = |(at, call)| {
        format!(
            "services/shipping/src/{}_{}.rs:{}:    {call};",
            NOUNS[at / 9 % 12],
            at / 108,
            7 + at % 9 * 31
        )
    };
    (joined(&calls.iter().enumerate().map(hit).collect::<Vec<_>>()), calls)
}

fn stock(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let codes: Vec<String> = (0..size).map(|_| name(rng)).collect();
    let rows =
        codes.iter().map(|code| format!("{code},{},north warehouse,{}\n", noun(rng), rng.u16(..)));
    ("code,kind,site,count\n".to_owned() + &rows.collect::<String>(), codes)
}

fn pods(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let names: Vec<String> = (0..size).map(|_| format!("{}-{}", noun(rng), name(rng))).collect();
    let row = |cells: [&str; 5]| {
        format!("{:<14}{:<26}{:<9}{:<12}{}\n", cells[0], cells[1], cells[2], cells[3], cells[4])
    };
    let rows = names
        .iter()
        .map(|name| row(["shipping", name, "1/1", "Running", &format!("{}d", rng.u8(1..))]));
    (row(["NAMESPACE", "NAME", "READY", "STATUS", "AGE"]) + &rows.collect::<String>(), names)
}

fn services(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let names: Vec<String> = (0..size / 4).map(|_| name(rng)).collect();
    let item = |name| {
        format!(
            "- name: {name}\n  replicas: {}\n  limits:\n    memory: {}Mi\n",
            rng.u8(1..9),
            64 << rng.u8(..5)
        )
    };
    ("kind: List\nitems:\n".to_owned() + &names.iter().map(item).collect::<String>(), names)
}

fn report(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let (failing, own) = (rng.usize(..size), name(rng));
    let case = |at| match at == failing {
        true => format!(
            "  <testcase name=\"{own}\">\n    <failure message=\"2 &lt; 3\">tariff.rs:41</failure>\n  </testcase>\n"
        ),
        false => format!("  <testcase name=\"{}\" time=\"0.{}\"/>\n", name(rng), rng.u8(..)),
    };
    let cases: String = (0..size).map(case).collect();
    (
        format!("<?xml version=\"1.0\"?>\n<testsuite>\n{cases}</testsuite>\n"),
        vec![own, "tariff.rs:41".into()],
    )
}

fn catalogue(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let codes: Vec<String> = (0..size / 4).map(|_| name(rng)).collect();
    let item = |code| {
        format!(
            "  <item code=\"{code}\">\n    <kind>{}</kind>\n    <count>{}</count>\n  </item>\n",
            noun(rng),
            rng.u16(..)
        )
    };
    (format!("<stock>\n{}</stock>\n", codes.iter().map(item).collect::<String>()), codes)
}

fn notebook(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let calls: Vec<String> = (0..size / 10).map(|_| format!("plot({})", name(rng))).collect();
    let cell = |call| {
        let image: String = (0..400).map(|_| rng.alphanumeric()).collect();
        let output = json!({"output_type": "display_data", "data": {"image/png": image, "text/plain": [sentence(rng)]}});
        json!({"cell_type": "code", "metadata": {}, "source": [call], "outputs": [output]})
    };
    let value = json!({"cells": calls.iter().map(cell).collect::<Vec<_>>(), "nbformat": 4});
    (format!("{value:#}\n"), calls)
}

fn snapshot(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let links: Vec<String> =
        (0..size / 4).map(|at| format!("link \"{}\" [ref=e{at}]", name(rng))).collect();
    let node = |link| {
        format!(
            "  - generic [ref=g1]:\n    - generic [ref=g2]:\n      - {link}\n    - text: {}\n",
            noun(rng)
        )
    };
    ("- main [ref=m1]:\n".to_owned() + &links.iter().map(node).collect::<String>(), links)
}

fn patch(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let added: Vec<String> =
        (0..size / 8).map(|_| format!("+    limit = {}()", name(rng))).collect();
    let file = |(at, added)| {
        let path = format!("app/part{at}.py");
        format!(
            "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -4,3 +4,3 @@\n def load():\n-    limit = {at}\n{added}\n     return limit\n"
        )
    };
    (added.iter().enumerate().map(file).collect(), added)
}

fn module(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let heads: Vec<String> =
        (0..size / 7).map(|_| format!("def {}({}):", name(rng), noun(rng))).collect();
    let function = |head| {
        format!(
            "\n\n{head}\n    total = 0\n    for item in os.listdir():\n        total += len(item) * {}\n    return total\n",
            rng.u8(..)
        )
    };
    ("import os\n".to_owned() + &heads.iter().map(function).collect::<String>(), heads)
}

fn guide(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let sentences: Vec<String> = (0..size).map(|_| sentence(rng)).collect();
    let section =
        |sentences: &[String]| format!("## The {}\n\n{}\n\n", noun(rng), sentences.join(" "));
    (sentences.chunks(5).map(section).collect(), sentences)
}

fn page(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let sentences: Vec<String> = (0..size / 10).map(|_| sentence(rng)).collect();
    let style: String = (0..size).map(|at| format!(".{}{{padding:{at}px}}\n", name(rng))).collect();
    let body: String = sentences
        .iter()
        .map(|text| format!("<div class=\"{}\"><p>{text}</p></div>\n", name(rng)))
        .collect();
    (
        format!(
            "<!DOCTYPE html>\n<html><head><title>Rules</title><style>\n{style}</style></head>\n<body>\n{body}</body></html>\n"
        ),
        sentences,
    )
}

fn settings(rng: &mut Rng, size: usize) -> (String, Vec<String>) {
    let lines: Vec<String> =
        (0..size).map(|_| format!("{}={}", name(rng).to_uppercase(), name(rng))).collect();
    (joined(&lines), lines)
}
