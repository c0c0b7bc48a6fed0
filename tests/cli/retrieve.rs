//! Asking an original for a part of itself, and reading archives.

mod amounts;
mod archives;
mod lines;
mod merge;
mod sql;
mod window;

use assert_cmd::assert::Assert;

use crate::inputs::stamp;
use crate::sandbox::{Sandbox, hashes};

/// An input in a store of its own.
struct Stored {
    sandbox: Sandbox,
    hash: String,
}

impl Stored {
    fn new(input: impl AsRef<[u8]>) -> Self {
        let sandbox = Sandbox::new();
        let hash = hashes(&sandbox.text(&["--budget", "80"], input))[0].to_owned();
        Self { sandbox, hash }
    }

    fn run(&self, args: &[&str]) -> Assert {
        self.sandbox.command(&["retrieve", &self.hash]).args(args).assert()
    }

    #[track_caller]
    fn text(&self, args: &[&str]) -> String {
        String::from_utf8(self.run(args).success().get_output().stdout.clone()).unwrap()
    }

    /// What is said on stderr, by a run that prints nothing and has this exit status.
    #[track_caller]
    fn refusal(&self, args: &[&str], status: i32) -> String {
        let run = self.run(args).code(status).stdout("");
        String::from_utf8(run.get_output().stderr.clone()).unwrap()
    }
}

/// Ten minutes of requests, one a second. One in fifty fails, and takes seconds.
fn shop_lines() -> Vec<String> {
    let line = |at: usize| {
        let (time, shop) = (stamp(at), ["north", "south", "east"][at % 3]);
        match at % 50 {
            49 => format!("{time} ERROR request failed shop={shop} status=502 took={}.5s", at / 50),
            _ => {
                format!("{time} INFO request served shop={shop} status=200 took={}ms", 5 + at % 50)
            }
        }
    };
    (0..600).map(line).collect()
}

/// Three hundred paragraphs of one line.
fn paragraphs() -> String {
    (0..300).map(|at| format!("This is sentence {at}, and it says little.\n\n")).collect()
}
