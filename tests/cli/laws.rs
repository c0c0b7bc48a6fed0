//! The laws, tried on every format: as generated, damaged at random, and read as the wrong format.

use std::io::Write;
use std::process::Stdio;

use clap::ValueEnum;
use fastrand::Rng;
use headroom::{Format, Options, Store};

use crate::judge::judge;
use crate::samples;
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes, tokens};

/// What real output has in it by accident, and what our own forms give a meaning to.
const INTRUDERS: [&[u8]; 27] = [
    b"\n",
    b"\n\n",
    b"\r\n",
    b"\r",
    b"\t",
    b"  ",
    b"\"",
    b"\\",
    b",",
    b":",
    b"|",
    b"=",
    b"{",
    b"]",
    b"<*>",
    b"\n= ",
    b"\n12: ",
    b"\x1b[31m",
    b"\xe9",
    b"\0",
    b"\xc3\x97",
    b"\xec\x98\xa4\xeb\xa5\x98",
    b" ERROR ",
    b"\xc2\xa0",
    b"\n[part: json]\n",
    b"\n3\xc3\x97 ",
    b"\n[headroom: 1 of 2 lines folded; headroom retrieve 0123456789ab]\n",
];

fn damaged(text: &str, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..6) {
        let at = rng.usize(..=bytes.len());
        let span = at..bytes.len().min(at + rng.usize(..200));
        match rng.u8(..10) {
            0 => bytes.truncate(at),
            1 | 2 => drop(bytes.drain(span)),
            3 => bytes.extend_from_within(span),
            _ => {
                drop(bytes.splice(at..at, INTRUDERS[rng.usize(..INTRUDERS.len())].iter().copied()))
            }
        }
    }
    bytes
}

fn any_options(rng: &mut Rng) -> (Options, Option<usize>) {
    let options = match rng.u8(..4) {
        0 => Options::default().query("which parcel failed at the depot"),
        1 => Options::default().keep("depot|7").unwrap(),
        _ => Options::default(),
    };
    let most = [100, 400, 3000][rng.usize(..3)];
    (options, rng.bool().then(|| rng.usize(60..most)))
}

#[test]
fn every_format_is_recognised_and_keeps_its_evidence() {
    let sandbox = Sandbox::new();
    for sample in (1..4).flat_map(|seed| samples::all(seed, 400)) {
        let report = sandbox.report(&[], &sample.text);
        assert_eq!(report["format"], sample.format, "{}", sample.name);
        assert_shows(report["output"].as_str().unwrap(), &sample.evidence);
    }
}

#[test]
fn counts_are_exact_and_ids_are_the_inputs_own() {
    let sandbox = Sandbox::new();
    let (mut store, mut rng) = (Store::at(sandbox.store()), Rng::with_seed(1));
    for sample in (0..6).flat_map(|seed| samples::all(seed, 20 << seed)) {
        let (options, budget) = any_options(&mut rng);
        let short = judge(sample.text.as_bytes(), &options, budget, &mut store);
        let (report, text) = (&short.report, short.text());
        assert_eq!(
            (report.tokens_in, report.tokens_out),
            (tokens(&sample.text), tokens(&text)),
            "{}",
            sample.name
        );
        let is_id = |word: &&str| {
            word.len() >= 8 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
        };
        for id in text.split(|c: char| !c.is_alphanumeric()).filter(is_id) {
            assert!(
                sample.text.contains(id) || report.hash.as_deref() == Some(id),
                "{id} is not in {}",
                sample.name
            );
        }
    }
}

#[test]
fn the_laws_hold_for_damaged_input() {
    let sandbox = Sandbox::new();
    let (mut store, mut rng) = (Store::at(sandbox.store()), Rng::with_seed(2));
    for sample in (0..40).flat_map(|seed| samples::all(seed, 20 + 4 * seed as usize)) {
        let (options, budget) = any_options(&mut rng);
        judge(&damaged(&sample.text, &mut rng), &options, budget, &mut store);
    }
}

#[test]
fn the_laws_hold_for_several_formats_in_turn() {
    let sandbox = Sandbox::new();
    let (mut store, mut rng) = (Store::at(sandbox.store()), Rng::with_seed(8));
    let samples: Vec<_> = [24, 150].iter().flat_map(|&size| samples::all(8, size)).collect();
    for _ in 0..120 {
        let parts =
            (0..rng.usize(2..5)).map(|_| samples[rng.usize(..samples.len())].text.trim_end());
        let text = parts.collect::<Vec<_>>().join("\n") + "\n";
        let input = if rng.u8(..4) == 0 { damaged(&text, &mut rng) } else { text.into_bytes() };
        let (options, budget) = any_options(&mut rng);
        judge(&input, &options, budget, &mut store);
    }
}

#[test]
fn the_laws_hold_with_a_wide_character_at_every_position() {
    let sandbox = Sandbox::new();
    let mut store = Store::at(sandbox.store());
    for sample in samples::all(9, 20) {
        let text = &sample.text[..sample.text.floor_char_boundary(500)];
        for (at, wide) in (0..=text.len().min(160)).zip(["µ", "\u{a0}", "오", "🙂"].iter().cycle())
        {
            let input = [&text[..at], wide, &text[at..]].concat();
            judge(input.as_bytes(), &Options::default(), (at % 5 == 0).then_some(80), &mut store);
        }
    }
}

/// With any baseline, a line that it lacks stays unless it is noise, and the original comes back.
#[test]
fn the_laws_hold_against_a_baseline() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(10));
    for sample in [40, 200].iter().flat_map(|&size| samples::all(10, size)) {
        std::fs::write(sandbox.path("before"), damaged(&sample.text, &mut rng)).unwrap();
        let mut lines: Vec<&str> = sample.text.lines().collect();
        let news = "FATAL the scale at gate nine is µ off";
        lines.insert(rng.usize(1..=lines.len()), news);
        let input = lines.join("\n") + "\n";
        let output = sandbox.text(&["--against", "before"], &input);
        assert!(tokens(&output) <= tokens(&input), "{}", sample.name);
        assert_eq!(sandbox.text(&["--against", "before"], &input), output, "{}", sample.name);
        assert_eq!(sandbox.text(&["--against", "before"], &output), output, "{}", sample.name);
        if sample.format != "html" {
            assert_shows(&sandbox.text(&["expand"], &output), [news]);
        }
        for hash in hashes(&output) {
            assert_eq!(sandbox.text(&["retrieve", hash], ""), input, "{}", sample.name);
        }
    }
}

#[test]
fn the_laws_hold_for_input_read_as_any_format() {
    let sandbox = Sandbox::new();
    let (mut store, mut rng) = (Store::at(sandbox.store()), Rng::with_seed(3));
    for sample in samples::all(3, 60) {
        for &format in Format::value_variants() {
            let (options, budget) = any_options(&mut rng);
            judge(sample.text.as_bytes(), &options.format(format), budget, &mut store);
        }
    }
}

#[test]
fn a_budget_is_put_to_use_at_every_size() {
    let sandbox = Sandbox::new();
    let mut store = Store::at(sandbox.store());
    for sample in samples::all(4, 300) {
        let free =
            judge(sample.text.as_bytes(), &Options::default(), None, &mut store).report.tokens_out;
        for budget in [60, 100, 250, 1000] {
            let used = judge(sample.text.as_bytes(), &Options::default(), Some(budget), &mut store)
                .report
                .tokens_out;
            assert!(used * 3 >= budget.min(free), "{used} of {budget} for {}", sample.name);
        }
    }
}

#[test]
fn output_depends_on_neither_the_store_the_time_zone_nor_the_size_of_reads() {
    let (used, mut rng) = (Sandbox::new(), Rng::with_seed(5));
    for sample in samples::all(5, 300) {
        let fresh = Sandbox::new();
        let mut command = fresh.program(BIN);
        let mut child = command
            .env("TZ", "Asia/Tokyo")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        sample
            .text
            .as_bytes()
            .chunks(rng.usize(1..500))
            .for_each(|chunk| stdin.write_all(chunk).unwrap());
        drop(stdin);
        assert_eq!(
            child.wait_with_output().unwrap().stdout,
            used.bytes(&[], &sample.text),
            "{}",
            sample.name
        );
    }
}

#[test]
fn line_ends_and_encodings_give_the_same_result() {
    let sandbox = Sandbox::new();
    let read = |bytes: &[u8]| {
        let text = sandbox.text(&[], bytes).replace(['\r', '\u{feff}'], "");
        hashes(&text).first().map_or_else(|| text.clone(), |hash| text.replace(hash, ""))
    };
    for sample in samples::all(6, 200) {
        let marked = format!("\u{feff}{}", sample.text);
        let variants = [
            sample.text.replace('\n', "\r\n").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into_bytes(),
        ];
        let clean = read(sample.text.as_bytes());
        for (variant, at) in variants.iter().zip(0..) {
            assert_eq!(read(variant), clean, "variant {at} of {}", sample.name);
        }
    }
}

#[test]
fn an_unusable_store_omits_nothing_and_warns_once_even_over_a_budget() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("notes"), "these are not a database's bytes".repeat(99)).unwrap();
    for sample in samples::all(7, 200) {
        let run = sandbox
            .command(&["--store", "notes", "--budget", "100"])
            .write_stdin(&*sample.text)
            .assert()
            .success();
        assert_eq!(
            run.get_output().stdout,
            sandbox.bytes(&["--lossless"], &sample.text),
            "{}",
            sample.name
        );
        assert_eq!(
            String::from_utf8_lossy(&run.get_output().stderr).lines().count(),
            1,
            "{}",
            sample.name
        );
    }
}
