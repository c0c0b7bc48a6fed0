//! The command that is measured, run as a whole process with a store of its own.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

const HEADROOM: &str = env!("CARGO_BIN_EXE_headroom");

pub struct Filter {
    /// A shell command, or `None` for headroom.
    other: Option<String>,
    scratch: TempDir,
}

/// The count by tiktoken-rs, not by the code that is measured.
pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

impl Filter {
    pub fn new(other: Option<&str>) -> Result<Self> {
        Ok(Self { other: other.map(String::from), scratch: TempDir::new()? })
    }

    /// Each option is a flag for headroom, and an upper-case variable for another command.
    pub fn output(&self, input: &[u8], options: &[(&str, &str)]) -> Result<String> {
        let mut command = self.command();
        for (name, value) in options {
            match self.other {
                Some(_) => command.env(name.to_uppercase(), value),
                None => command.arg(format!("--{name}={value}")),
            };
        }
        Ok(self.run(&mut command, input)?.0)
    }

    /// A chat request's body after `headroom messages`.
    pub fn messages(&self, body: &str, flags: &[&str]) -> Result<String> {
        Ok(self.run(self.command().arg("messages").args(flags), body.as_bytes())?.0)
    }

    /// The format that headroom took the input for, and whether it omitted nothing.
    pub fn verdict(&self, input: &[u8]) -> Result<(String, &'static str)> {
        if self.other.is_some() {
            return Ok(("-".into(), "-"));
        }
        let report: serde_json::Value =
            serde_json::from_str(&self.run(self.command().arg("--json"), input)?.0)?;
        let format = report["format"].as_str().context("the report has no format")?;
        Ok((format.into(), if report["lossless"] == true { "yes" } else { "no" }))
    }

    /// The milliseconds that each run took: ours, and those of `gzip -6`.
    pub fn race(&self, input: &[u8], runs: u8) -> Result<[Vec<f64>; 2]> {
        let (mut input, mut times) = (input.to_vec(), [Vec::new(), Vec::new()]);
        for _ in 0..runs {
            // New bytes each time, so that the store never has them already.
            input.push(b'\n');
            times[0].push(self.run(self.command().stdout(Stdio::null()), &input)?.1);
            times[1]
                .push(self.run(Command::new("gzip").arg("-6").stdout(Stdio::null()), &input)?.1);
        }
        Ok(times)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(if self.other.is_some() { "sh" } else { HEADROOM });
        command.args(self.other.iter().flat_map(|line| ["-c", line]));
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("HEADROOM_"))
        {
            command.env_remove(name);
        }
        command.env("HEADROOM_STORE", self.scratch.path().join("store.db"));
        command
    }

    fn run(&self, command: &mut Command, input: &[u8]) -> Result<(String, f64)> {
        let path = self.scratch.path().join("input");
        fs::write(&path, input)?;
        command.stdin(File::open(&path)?).stderr(Stdio::inherit());
        let start = Instant::now();
        let done =
            command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let time = start.elapsed().as_secs_f64() * 1000.0;
        ensure!(done.status.success(), "{:?} ended with {}", command.get_program(), done.status);
        Ok((String::from_utf8_lossy(&done.stdout).into_owned(), time))
    }
}
