//! `headroom savings --replay`: what the proxy would have saved on recorded conversations.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;
use serde_json::json;

use super::transcript::Transcript;
use crate::agents::Verdict;
use crate::agents::messages::{self, Settings};
use crate::cli::Status;
use crate::cli::report::{self, grouped, percent};
use crate::session::{Session, warn};
use crate::store::Group;
use crate::{Store, text};

#[derive(Default, Serialize)]
struct Sums {
    calls: i64,
    tokens_in: i64,
    tokens_out: i64,
    tokens_saved: i64,
}

impl Sums {
    fn add(&mut self, before: usize, after: usize) {
        self.calls += 1;
        self.tokens_in += before as i64;
        self.tokens_out += after as i64;
        self.tokens_saved = self.tokens_in - self.tokens_out;
    }
}

#[derive(Default)]
struct Replay {
    total: Sums,
    by_command: BTreeMap<String, Sums>,
    damaged_lines: usize,
}

pub fn run(files: &[PathBuf], rereads: bool, json: bool) -> Result<Status> {
    let (mut replay, mut failures) = (Replay::default(), 0);
    let settings = Settings { rereads, ..Settings::default() };
    for file in files {
        if let Err(error) = replay.add(file, &settings) {
            warn(&format!("cannot replay {}: {error:#}", file.display()));
            failures += 1;
        }
    }
    if failures < files.len() {
        let mut out = report::stdout();
        if json { replay.print_json(&mut out) } else { replay.print(&mut out) }?;
        out.flush()?;
    }
    Ok(if failures == 0 { Status::Success } else { Status::Failure })
}

impl Replay {
    fn add(&mut self, path: &Path, settings: &Settings) -> Result<()> {
        let file: Box<dyn io::Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let transcript = Transcript::read(&mut BufReader::new(text))?;
        self.damaged_lines += transcript.damaged_lines;
        for body in &transcript.bodies {
            let mut session = Session::new(Some(Store::in_memory()), false);
            let short = messages::shorten(body.as_bytes(), settings, &mut session)?;
            let before = messages::result_sizes(body, &settings.policy)?;
            let after =
                messages::result_sizes(&short, &settings.policy).context("internal error")?;
            for (before, after) in before.into_iter().zip(after) {
                let command = match before.verdict {
                    Verdict::Shorten(name) if name.is_empty() => "(unnamed)".to_owned(),
                    Verdict::Shorten(name) | Verdict::LogRead(name) => name,
                    Verdict::Mixed => "(commands with file reads)".to_owned(),
                    Verdict::FileRead => "(file reads)".to_owned(),
                    Verdict::Leave => "(left alone)".to_owned(),
                };
                self.by_command.entry(command).or_default().add(before.tokens, after.tokens);
                self.total.add(before.tokens, after.tokens);
            }
        }
        Ok(())
    }

    /// The greatest saving first, and then the greatest size.
    fn groups(&self) -> Vec<Group<&Sums>> {
        let named =
            self.by_command.iter().map(|(name, totals)| Group { totals, name: name.clone() });
        let mut groups: Vec<_> = named.collect();
        groups.sort_by_key(|group| [-group.totals.tokens_saved, -group.totals.tokens_in]);
        groups
    }

    fn print_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut object = json!(self.total);
        object["damaged_lines"] = self.damaged_lines.into();
        object["groups"] = json!(self.groups());
        writeln!(out, "{object}")
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let row = |name: &str, sums: &Sums| {
            let mut row = vec![name.to_owned()];
            row.extend(
                [sums.calls, sums.tokens_in, sums.tokens_out, sums.tokens_saved].map(grouped),
            );
            row.push(percent(sums.tokens_saved, sums.tokens_in));
            row
        };
        let mut rows =
            vec![["", "calls", "tokens in", "out", "saved", ""].map(String::from).to_vec()];
        rows.extend(self.groups().iter().map(|group| row(&group.name, group.totals)));
        rows.push(row("total", &self.total));
        report::table(&rows, 1..6, out)?;
        writeln!(
            out,
            "\nTool results only, in o200k_base tokens. Retrievals would take some of the saving back."
        )?;
        if self.damaged_lines > 0 {
            writeln!(out, "Skipped {}.", text::counted(self.damaged_lines, "damaged line"))?;
        }
        Ok(())
    }
}
