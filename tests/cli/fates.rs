//! The judge's laws on seeded input: the same facts get the same fate, a changed value shows, noise
//! needs a witness, and every line that goes has a reason.

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::build::{cargo_failure, cargo_passes, name, repeated};
use crate::inputs::stamp;
use crate::sandbox::{Sandbox, assert_shows, hashes};

type Facts = [(String, String)];

fn word(rng: &mut Rng) -> String {
    name(rng.usize(..1000)) + &name(rng.usize(..1000))
}

/// The same services and states in every format.
fn spellings(facts: &Facts) -> [String; 8] {
    let each = |line: &dyn Fn(usize, &str, &str) -> String| {
        repeated(facts.len(), |at| line(at, &facts[at].0, &facts[at].1))
    };
    let record = |name: &str, state: &str| json!({"name": name, "state": state});
    [
        each(&|_, name, state| format!("service {name} is {state}")),
        each(&|_, name, state| format!("kind=service name={name} state={state}")),
        each(&|at, name, state| format!("{} INFO check name={name} state={state}", stamp(at))),
        each(&|_, name, state| record(name, state).to_string()),
        facts.iter().map(|(name, state)| record(name, state)).collect::<Value>().to_string(),
        "services:\n".to_owned()
            + &each(&|_, name, state| format!("  - name: {name}\n    state: {state}")),
        "kind,name,state\n".to_owned() + &each(&|_, name, state| format!("service,{name},{state}")),
        "<services>\n".to_owned()
            + &each(&|_, name, state| format!("  <service name=\"{name}\" state=\"{state}\"/>"))
            + "</services>\n",
    ]
}

#[test]
fn the_same_exceptions_are_named_in_every_format_whatever_their_word() {
    let sandbox = Sandbox::new();
    for (seed, odd) in ["drifted", "failed", "zelvak"].into_iter().enumerate() {
        let mut rng = Rng::with_seed(seed as u64);
        let count = rng.usize(400..700);
        let mut facts: Vec<_> =
            (0..count).map(|at| (format!("svc-{}", name(at)), "synced".to_owned())).collect();
        let few = rng.choose_multiple(20..count - 20, 3);
        few.iter().for_each(|&at| facts[at].1 = odd.to_owned());
        for text in spellings(&facts) {
            for args in [&[][..], &["--budget", "400"]] {
                let output = sandbox.text(&["expand"], sandbox.text(args, &text));
                assert_shows(&output, few.iter().map(|&at| facts[at].0.as_str()).chain([odd]));
            }
        }
    }
}

/// A run in which many tests fail alike, each with its own value.
fn failures(values: &[String]) -> String {
    let reports = repeated(values.len(), |at| {
        format!(
            "---- due::{0} stdout ----\nthread 'due::{0}' panicked at src/due.rs:{1}:9:\n\
             assertion `left == right` failed: the invoice is due on another day\n  left: {2}\n right: 7\n",
            name(at),
            10 + at,
            values[at]
        )
    });
    format!(
        "{}\nfailures:\n\n{reports}test result: FAILED. 80 passed; {} failed\n",
        cargo_passes(80),
        values.len()
    )
}

/// The output alone, and with the earlier text as a baseline.
fn outputs(earlier: &str, text: &str) -> [String; 2] {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("before.txt"), earlier).unwrap();
    [&[][..], &["--against", "before.txt"]]
        .map(|args| sandbox.text(&["expand"], sandbox.text(args, text)))
}

#[test]
fn one_changed_value_in_a_failure_is_shown() {
    let pairs = [
        ("1970-01-01T00:00:00Z", "2031-03-30T23:00:00Z"),
        ("0xdeadbeef", "0xcbf43927"),
        ("\"a b\"", "\"a   b\""),
        ("12:00:01", "12:00:09"),
        ("1.5s", "2.5s"),
        ("elapsed=1.5s", "elapsed=2.5s"),
        ("[]", "{}"),
        ("3", "3."),
    ];
    for (seed, (old, new)) in pairs.into_iter().enumerate() {
        let mut rng = Rng::with_seed(seed as u64);
        let mut values = vec![old.to_owned(); rng.usize(1..30)];
        let (earlier, at) = (failures(&values), rng.usize(..values.len()));
        values[at] = new.to_owned();
        outputs(&earlier, &failures(&values)).iter().for_each(|output| assert_shows(output, [new]));
    }
}

#[test]
fn one_changed_value_in_a_line_unlike_the_others_is_shown() {
    let routines: [fn(usize) -> String; 4] = [
        |at| format!("   Compiling {} v0.{at}.1", name(at)),
        |at| format!("ok {} - {}", at + 1, name(at)),
        |at| format!("service/{} unchanged", name(at)),
        |at| format!("{} INFO served route=/{} code=200", stamp(at), name(at % 3)),
    ];
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let (odd, old, new) = (rng.usize(..300), word(&mut rng), word(&mut rng));
        let text = |value: &str| {
            repeated(300, |at| match at == odd {
                true => format!("the mirror is now {value}"),
                false => routines[seed as usize % routines.len()](at),
            })
        };
        outputs(&text(&old), &text(&new)).iter().for_each(|output| assert_shows(output, [&new]));
    }
}

#[test]
fn a_word_alone_does_not_make_noise() {
    let sandbox = Sandbox::new();
    for (before, after) in [
        ("Building a", "service in an afternoon"),
        ("Downloading", "1.2.0 failed: checksum mismatch"),
        ("Installing", "on a roof: ten things to know"),
        ("✓", "is over its quota"),
        ("10.0.0.1 \"GET", "HTTP/1.1\" 200 OK"),
    ] {
        let text = repeated(90, |at| format!("{before} {} {after}", name(at)));
        assert_eq!(sandbox.text(&["expand"], sandbox.text(&[], &text)), text);
    }
}

#[test]
fn results_inside_a_failures_message_are_not_noise() {
    let quoted = repeated(40, |at| format!("test sample::{} ... ok", name(700 + at)));
    let run = cargo_failure().replace("  left: 13\n", &quoted);
    assert_shows(&Sandbox::new().text(&[], run), [&quoted, "300 passing"]);
}

#[test]
fn a_reference_starts_at_a_line_that_its_source_has_once() {
    let settings = repeated(30, |at| {
        format!("{}: {} {} {}", name(at), name(at * 7), name(at * 11), name(at * 13))
    });
    let pod = |pod: &str, state: &str| {
        format!("Name: {pod}\nNamespace: shop\nAccount: default\nStatus: {state}\n{settings}\n")
    };
    let [_, output] =
        outputs(&(pod("api-a", "Running") + &pod("api-b", "Pending")), &pod("api-c", "Pending"));
    assert_shows(&output, ["Status: Pending\n[… lines 5-"]);
}

#[test]
fn failures_with_one_cause_are_said_once_with_every_name_and_place() {
    let reports = repeated(19, |at| {
        let source = repeated(3 + at % 4, |line| {
            format!("        {} = basket.add({line})", name(at + line))
        });
        format!(
            "{:_^70}\n\n    def test_{1}():\n{source}>       check({at})\n\ntests/test_cart.py:{2}: \n\
             _ _ _ _ _ _ _ _ _ _\n\n    def check(limit):\n        rates = load_rates()\n>       return rates[region]\n\
             E       KeyError: 'XK'\n\nshop/tax.py:41: KeyError",
            format!(" test_{} ", name(at)),
            name(at),
            10 * at + 7,
        )
    });
    let run =
        format!("=========== FAILURES ===========\n{reports}====== 19 failed in 0.31s ======\n");
    assert_snapshot!(Sandbox::new().text(&[], run));
}

#[test]
fn diff_says_why_each_stretch_went_and_covers_every_line_once() {
    let (sandbox, run) = (Sandbox::new(), cargo_failure());
    std::fs::write(sandbox.path("run.txt"), &run).unwrap();
    let hash = hashes(&sandbox.text(&[], &run))[0].to_owned();
    assert_shows(
        &sandbox.text(&["diff", &hash], ""),
        ["@@ lines 44-343 folded: passing (rule cargo.passing) @@\n-test "],
    );
    for args in [&[][..], &["--budget", "90"], &["--lossless"]] {
        let json = sandbox.text(&[&["diff", "--json", "run.txt"], args].concat(), "");
        let mut next = 1;
        for stretch in serde_json::from_str::<Vec<Value>>(&json).unwrap() {
            assert_eq!(stretch["first"], next, "{json}");
            assert_eq!(stretch["fate"] == "shown", stretch["reason"].is_null(), "{json}");
            next = stretch["last"].as_u64().unwrap() + 1;
        }
        assert_eq!(next as usize, run.lines().count() + 1);
    }
}
