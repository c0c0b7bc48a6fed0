//! YAML: the form for what programs print, and lines for what people write.

use fastrand::Rng;

use crate::inputs::stamp;
use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

fn volume(at: usize) -> String {
    let phase = if at == 5 { "Failed" } else { "Bound" };
    let mut text = format!(
        "\
- apiVersion: v1
  kind: Volume
  metadata:
    created: \"{}\"
    labels: {{}}
    name: shelf-{at}
    revision: \"{}\"
  spec:
    modes:
    - ReadWriteOnce
    size: {}Gi
    encrypted: true
  status:
    phase: {phase}
    ready: \"True\"
",
        stamp(at * 97),
        8800 + at * 3,
        1 + at % 7
    );
    if at == 5 {
        text += "    message: 'attach: the disk is in use by\n      another node'\n";
        text += "    script: |\n      if busy; then\n        # wait\n\n        retry\n      fi\n";
    }
    text
}

fn volumes(count: usize) -> String {
    format!("apiVersion: v1\nitems:\n{}kind: List\n", (0..count).map(volume).collect::<String>())
}

fn settings() -> String {
    let service = |at| {
        format!(
            "  # Owned by team {at}.\n  app{at}:\n    image: shop/app{at}:1.{at}\n    ports: [80, 443]\n    \
             limits: *small\n    env:\n      - POOL={at} # per worker\n\n"
        )
    };
    let services: String = (0..60).map(service).collect();
    format!("---\nsmall: &small\n  cpu: 1\n\nservices:\n{services}region: north\n")
}

#[track_caller]
fn round_trip(input: &str) -> String {
    let sandbox = Sandbox::new();
    let output = sandbox.text(&[], input);
    assert_eq!(sandbox.text(&["expand"], &output), input, "{output}");
    assert_eq!(sandbox.text(&[], &output), output);
    output
}

#[test]
fn a_printed_list_becomes_a_table() {
    let output = round_trip(&volumes(8));
    assert_eq!(Sandbox::new().text(&[], volumes(8).replace('\n', "\r\n")), output);
    insta::assert_snapshot!(output);
}

#[test]
fn documents_and_unquoted_dates_come_back() {
    let document =
        |at| format!("---\nrun:\n  day: 2029-07-{at}\n  ok: True\n  mode: '0644'\n  by:\n");
    insta::assert_snapshot!(round_trip(&(10..24).map(document).collect::<String>()));
}

#[test]
fn generated_values_come_back_exactly() {
    let values = [
        "a b",
        "\"a b\"",
        "'it''s'",
        "\"\"",
        "''",
        "\"12\"",
        "12",
        "1.10",
        "null",
        "\"null\"",
        "no",
        "\"no\"",
        "007",
        "\"007\"",
        "{}",
        "[]",
        "[a, b]",
        "-",
        "*a",
        "a#b",
        "\"a\\n\\\"b\"",
        "é\\",
        "~",
        "x # why",
        "|-\n      a: b\n       c ",
        ">\n      a\n\n      b",
        "a\n      b",
    ];
    let mut forms = 0;
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut odd = |_| format!("    odd: {}\n    kind:", values[rng.usize(..values.len())]);
        let items: String = (0..4).map(|at| volume(at).replace("    size:", &odd(at))).collect();
        forms += usize::from(round_trip(&(items + &volume(6).repeat(6))).starts_with("[headroom"));
    }
    assert!(forms > 20, "{forms}");
}

#[test]
fn what_a_person_wrote_passes_unchanged() {
    let commented = volumes(40).replace("kind: List", "# Do not edit.\nkind: List");
    for input in [settings(), commented, volumes(1)] {
        let report = Sandbox::new().report(&[], &input);
        assert_eq!((&report["format"], &report["output"]), (&"yaml".into(), &input.into()));
    }
}

#[test]
fn dated_entries_are_not_a_log_and_a_log_is_not_yaml() {
    let entry = |at| format!("{}: # nightly\n  level: ERROR\n", stamp(at));
    let format = |input: String| Sandbox::new().report(&[], input)["format"].clone();
    assert_eq!(format((0..500).map(entry).collect()), "yaml");
    assert_ne!(format((0..500).map(|at| format!("INFO:\n  job: {at}\n")).collect()), "yaml");
}

#[test]
fn a_budget_keeps_the_failed_item_and_paths_lead_to_the_rest() {
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "400", "--keep", "name: shelf-77$"], volumes(200));
    assert!(tokens(&output) <= 400);
    assert_shows(&output, ["shelf-5", "Failed", "shelf-77", "of 200 items omitted at /items"]);
    let at = |path| sandbox.text(&["retrieve", hashes(&output)[0], "--path", path], "");
    assert_eq!(at("/items/5"), volume(5));
    assert_eq!(at("/items/9/spec/size"), "    size: 3Gi\n");
    assert_eq!(at("/items/5/status/message").lines().count(), 2);
}

#[test]
fn a_query_shows_written_lines_under_their_keys() {
    insta::assert_snapshot!(Sandbox::new().text(&["-b", "150", "-q", "app41"], settings()));
}

#[test]
fn nothing_omitted_changes_no_value() {
    let spaced = volumes(40) + "note: a\u{a0}\nother: \u{a0}\n";
    assert!(round_trip(&spaced).starts_with("[headroom"));
    for last in ["script: |\n  run", "script: |\n  run\n  \u{a0}\n", "text: \"a\\ \n  b\"\n"] {
        let (sandbox, input) = (Sandbox::new(), volumes(40) + last);
        assert_eq!(sandbox.text(&["expand"], sandbox.text(&["--lossless"], &input)), input);
    }
}

#[test]
fn a_path_passes_through_quoted_keys_flow_collections_aliases_and_merges() {
    let more = "\"a: b\":\n  'it''s': {x: [1, \"two, too\"], y: &one 1}\nsame: *one\nlarge:\n  mem: 2\n  <<: *small\n";
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "200"], settings() + more);
    let at = |path| sandbox.text(&["retrieve", hashes(&output)[0], "--path", path], "");
    assert_eq!(at("/services/app7/ports/1"), "443\n");
    assert_eq!(at("/services/app7/limits/cpu"), "  cpu: 1\n");
    assert_eq!(at("/a: b/it's/x/1"), "\"two, too\"\n");
    assert_eq!(at("/same"), "1\n");
    assert_eq!(at("/large/cpu"), "  cpu: 1\n");
    assert_shows(&at("/services/*/image"), ["shop/app0:1.0", "shop/app59:1.59"]);
}

#[test]
fn aliases_of_aliases_do_not_multiply_without_end() {
    let level =
        |at: usize| format!("l{at}: &l{at} [{}]\n", vec![format!("*l{}", at - 1); 9].join(", "));
    let input = settings() + "l0: &l0 [x]\n" + &(1..30).map(level).collect::<String>();
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "200"], input);
    assert_eq!(sandbox.text(&["retrieve", hashes(&output)[0], "--path", "/l2/8/8/0"], ""), "x\n");
}

#[test]
fn the_odd_value_among_like_documents_stays_with_its_name() {
    let document = |at: usize| {
        let zone = if at == 6 { "nroth" } else { "north" };
        let ports: String =
            (0..12).map(|port| format!("  - {}\n", 8000 + 20 * at + port)).collect();
        format!("---\napp: shop\nports:\n{ports}about:\n  called: door{at}\n  zone: {zone}\n\n")
    };
    let input: String = (0..10).map(document).collect();
    for input in [input.replace("\n\n", "\n"), input] {
        assert_shows(
            &Sandbox::new().text(&["-b", "250", "-q", "shop app"], input),
            ["nroth", "door6"],
        );
    }
}

#[test]
fn a_path_gives_what_a_scalar_means_in_every_style() {
    let more = "notes:\n- v: \"tab\\x09\\u00e9\"\n- v: |+\n    kept\n\n- v: >-\n    one\n    line\n\
        - v: !!str null\n- ? v\n  : late\n- v: *elsewhere\n";
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "200"], settings() + more);
    let ask = ["retrieve", hashes(&output)[0], "--path", "/notes", "--sql", "SELECT v FROM rows"];
    assert_eq!(
        sandbox.text(&ask, ""),
        "v\ntab\\té\nkept\\n\\n\none line\nnull\nlate\n*elsewhere\n"
    );
}

#[test]
fn a_long_quotation_near_the_start_does_not_hide_the_format() {
    let input = format!("about:\n  text: \"{}\"\n{}", "and so on\n    ".repeat(500), volumes(9));
    assert_eq!(Sandbox::new().report(&[], input)["format"], "yaml");
}
