//! Runs the binary with a home and a store of its own.

use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub const BIN: &str = env!("CARGO_BIN_EXE_headroom");

pub struct Sandbox {
    home: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { home: TempDir::new().unwrap() }
    }

    /// A path in the temporary home, which is also the working directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn store(&self) -> PathBuf {
        self.path("state/store.db")
    }

    /// Any program, with only `PATH` inherited.
    pub fn program(&self, program: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.env_clear().current_dir(self.home.path());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.home.path()).env("HEADROOM_STORE", self.store());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::from_std(self.program(BIN));
        command.args(args);
        command
    }

    /// The output of a run that must succeed.
    pub fn bytes(&self, args: &[&str], input: impl AsRef<[u8]>) -> Vec<u8> {
        self.command(args)
            .write_stdin(input.as_ref())
            .assert()
            .success()
            .get_output()
            .stdout
            .clone()
    }

    pub fn text(&self, args: &[&str], input: impl AsRef<[u8]>) -> String {
        String::from_utf8(self.bytes(args, input)).unwrap()
    }

    /// What `--json` says about this input.
    pub fn report(&self, args: &[&str], input: impl AsRef<[u8]>) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat(), input)).unwrap()
    }

    /// The `--lossless` output, which must expand to the input's lines and survive a second pass.
    #[track_caller]
    pub fn round_trip(&self, input: &str) -> String {
        let output = self.text(&["--lossless"], input);
        assert_eq!(words_by_line(&self.text(&["expand"], &output)), words_by_line(input));
        assert_eq!(self.text(&[], &output), output);
        output
    }

    /// The default output, which must be this format's lossless form.
    #[track_caller]
    pub fn lossless(&self, format: &str, input: &str) -> String {
        let output = self.text(&[], input);
        assert!(output.starts_with(&format!("[headroom: {format}, nothing omitted")), "{output}");
        assert_eq!(self.round_trip(input), output);
        output
    }

    /// Checks that CRLF, a BOM and UTF-16 change no line of the output but for its hash.
    #[track_caller]
    pub fn assert_reads_alike(&self, args: &[&str], clean: &str) {
        let lines = |input: &[u8]| -> Vec<String> {
            let output = self.text(args, input);
            let hash = hashes(&output).first().copied().unwrap_or("HASH");
            output.lines().map(|line| line.replace(hash, "HASH")).collect()
        };
        let (crlf, marked) = (clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"));
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [crlf.as_bytes(), marked.as_bytes(), &utf16] {
            assert_eq!(lines(saved), lines(clean.as_bytes()));
        }
    }
}

/// The count by tiktoken-rs, not by the code under test.
pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

/// The hashes in the output's markers.
pub fn hashes(output: &str) -> Vec<&str> {
    let markers = output.lines().filter(|line| line.starts_with("[headroom"));
    markers
        .filter_map(|line| line.split_once("headroom retrieve ")?.1.split([' ', ']']).next())
        .collect()
}

/// The text's lines, up to padding and line ends.
pub fn words_by_line(text: &str) -> Vec<Vec<&str>> {
    text.trim().lines().map(|line| line.split_whitespace().collect()).collect()
}

#[track_caller]
pub fn assert_shows(output: &str, wanted: impl IntoIterator<Item = impl AsRef<str>>) {
    for wanted in wanted {
        assert!(output.contains(wanted.as_ref()), "{:?} is not in:\n{output}", wanted.as_ref());
    }
}
