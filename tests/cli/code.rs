//! Source code and lone stack traces.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, assert_shows, hashes, tokens};

const NAMES: [&str; 4] = ["open_ledger", "post_entry", "close_month", "export_totals"];

/// A file's opening, a function in which `NAME` and `BODY` are filled in, a statement, and its end.
type Language = [&'static str; 4];

const PYTHON: Language = [
    "import os\n\n\nclass Ledger:\n",
    "    def NAME(self, rows):\n        \"\"\"Works on the rows.\n\n        At length.\n        \"\"\"\nBODY\n",
    "        rows = step(rows, \"lib/*.c\", STEP)\n",
    "",
];
const RUST: Language = [
    "use std::fs;\n\nimpl Ledger {\n",
    "    /// Works on the rows.\n    pub fn NAME(&self, rows: u32) {\nBODY    }\n\n",
    "        let rows = step(rows, \"lib/*.c\", STEP);\n",
    "}\n",
];
const OTHERS: [Language; 6] = [
    [
        "import fs from 'fs';\n\n",
        "export const NAME = (rows) => {\nBODY};\n\n",
        "  rows = step(rows, `\nfunction fake() {`, STEP);\n",
        "",
    ],
    [
        "import fs from 'fs';\n\n",
        "export function NAME(rows: Row[]): void {\nBODY}\n\n",
        "  rows = step<Row>(rows, STEP);\n",
        "",
    ],
    [
        "package ledger\n\n",
        "func (l *Ledger) NAME(n int) {\nBODY}\n\n",
        "\tn = step(n, STEP)\n",
        "",
    ],
    [
        "import java.util.List;\n\npublic class Ledger {\n",
        "  @Override\n  public void NAME(int rows) {\nBODY  }\n\n",
        "    rows = step(rows, STEP);\n",
        "}\n",
    ],
    [
        "#include <stdio.h>\n\n",
        "int\nNAME(int rows)\n{\nBODY}\n\n",
        "\trows = step(rows, \"lib/*.c\", STEP);\n",
        "",
    ],
    // Ruby has no grammar here.
    ["class Ledger\n", "  def NAME(rows)\nBODY  end\n\n", "    rows = step(rows, STEP)\n", "end\n"],
];

fn function([_, function, statement, _]: Language, nth: usize) -> String {
    let steps = (0..20).map(|at| statement.replace("STEP", &(100 * nth + at).to_string()));
    function.replace("NAME", NAMES[nth]).replace("BODY", &steps.collect::<String>())
}

fn source(language: Language) -> String {
    let functions: String = (0..NAMES.len()).map(|nth| function(language, nth)).collect();
    [language[0], &functions, language[3]].concat()
}

fn languages() -> impl Iterator<Item = Language> {
    [PYTHON, RUST].into_iter().chain(OTHERS)
}

#[test]
fn source_passes_unchanged() {
    for text in languages().map(source) {
        let report = Sandbox::new().report(&[], &text);
        assert_eq!(report["format"], "code", "{text}");
        assert_eq!(report["output"], text);
    }
}

#[test]
fn lone_stack_trace_passes_unchanged() {
    let frames = (0..200).map(|at| format!("\tat shop.Layer{at}.call(Layer{at}.java:{at})\n"));
    let trace = format!("java.io.IOException: gone\n{}", frames.collect::<String>());
    assert_eq!(Sandbox::new().text(&[], &trace), trace);
}

#[test]
fn budget_gives_an_outline() {
    assert_snapshot!("python_outline", Sandbox::new().text(&["-b", "200"], source(PYTHON)));
    assert_snapshot!("rust_outline", Sandbox::new().text(&["-b", "200"], source(RUST)));
}

#[test]
fn outline_names_every_function_in_each_language() {
    for text in languages().map(source) {
        for text in [text.replace('\n', "\r\n"), text] {
            let output = Sandbox::new().text(&["--budget", "200"], text);
            assert!(tokens(&output) <= 200);
            assert_shows(&output, NAMES);
            assert!(!output.contains("fake"), "{output}");
        }
    }
}

#[test]
fn query_keeps_its_function_whole() {
    for language in languages() {
        let args = ["--budget", "600", "--query", "close_month"];
        let output = Sandbox::new().text(&args, source(language));
        assert_shows(&output, [function(language, 2).trim_end()]);
    }
}

#[test]
fn gap_gives_the_lines_to_retrieve() {
    let sandbox = Sandbox::new();
    let output = sandbox.text(&["--budget", "200"], source(RUST));
    let after = output.split_once("fn post_entry").unwrap().1;
    let range = after.split_once("[… lines ").unwrap().1.split_once(']').unwrap().0;
    let body = sandbox.text(&["retrieve", hashes(&output)[0], "--lines", range], "");
    assert_shows(&body, [", 100);", ", 119);"]);
    assert!(!body.contains(", 200);"));
}

#[test]
fn code_that_does_not_parse_is_cut_by_whole_lines() {
    let text = source(RUST).replace("(rows, ", "((rows, ");
    let output = Sandbox::new().text(&["--budget", "250"], &text);
    assert_shows(&output, NAMES);
    for line in output.lines().filter(|line| !line.starts_with('[')) {
        assert!(text.lines().any(|own| own == line), "{line}");
    }
}

#[test]
fn keep_shows_a_line_without_its_whole_body() {
    let output = Sandbox::new().text(&["--budget", "200", "--keep", "213"], source(PYTHON));
    assert_shows(&output, ["def close_month", "213)"]);
}
