//! The manual is true: its examples run, and the generated pages are not stale.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{BIN, Sandbox};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(project(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
}

/// Whether the lines are those wanted, where `...` stands for any lines.
fn matches(wanted: &[&str], got: &[&str]) -> bool {
    match wanted.split_first() {
        Some((&"...", rest)) => (0..=got.len()).any(|skipped| matches(rest, &got[skipped..])),
        Some((line, rest)) => {
            got.first().is_some_and(|got| got.trim_end() == line.trim_end())
                && matches(rest, &got[1..])
        }
        None => got.is_empty(),
    }
}

#[test]
fn every_console_example_prints_what_the_page_says() {
    let folder = Path::new(BIN).parent().unwrap().display();
    for page in files("docs")
        .filter(|page| page.extension().is_some_and(|end| end == "md"))
        .chain([project("README.md")])
    {
        let sandbox = Sandbox::new();
        for example in files("docs/examples") {
            fs::copy(&example, sandbox.path(example.file_name().unwrap().to_str().unwrap()))
                .unwrap();
        }
        let text = fs::read_to_string(&page).unwrap();
        let blocks =
            text.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
        for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let mut lines = step.lines();
            let command = lines.next().unwrap();
            let script = format!("exec 2>&1; {command}");
            let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
            let output =
                sandbox.program("sh").env("PATH", path).args(["-c", &script]).output().unwrap();
            let output = String::from_utf8_lossy(&output.stdout);
            let (wanted, got): (Vec<_>, Vec<_>) = (lines.collect(), output.lines().collect());
            assert!(matches(&wanted, &got), "in {}, `{command}` prints:\n{output}", page.display());
        }
    }
}

#[test]
fn the_man_page_and_completions_are_not_stale() {
    let sandbox = Sandbox::new();
    for (file, args) in [
        ("man/headroom.1", &["man"][..]),
        ("completions/headroom.bash", &["completions", "bash"]),
        ("completions/_headroom", &["completions", "zsh"]),
        ("completions/headroom.fish", &["completions", "fish"]),
        ("completions/_headroom.ps1", &["completions", "powershell"]),
    ] {
        let is_fresh = fs::read(project(file)).is_ok_and(|saved| saved == sandbox.bytes(args, ""));
        assert!(is_fresh, "{file} is stale: cargo run -- {} > {file}", args.join(" "));
    }
}

#[test]
fn help_has_examples() {
    let help = Sandbox::new().text(&["--help"], "");
    assert!(help.contains("Examples:\n  kubectl logs api | headroom"), "{help}");
}
