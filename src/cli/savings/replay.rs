//! `headroom savings --replay`: what the proxy would have saved on recorded conversations.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::{ProgressBar, ProgressFinish};
use serde::Serialize;
use serde_json::json;

use super::transcript::{Recording, Transcript};
use crate::agents::messages::{self, Expense, Reads, Replayed, ResultSize, Settings};
use crate::agents::{Agent, Verdict};
use crate::cli::Status;
use crate::cli::report::{self, grouped, percent};
use crate::session::{Session, warn};
use crate::store::Group;
use crate::{Store, text};

/// Where in its own folder each agent keeps its transcripts.
const FOLDERS: [(Agent, &str); 3] =
    [(Agent::Claude, "projects"), (Agent::Codex, "sessions"), (Agent::Codex, "archived_sessions")];
const ASSUMPTIONS: &str = "\
Each token is weighted by its model's price: about 0.1 if read from the cache, 1 to 2 if written to
it, and 5 as output. The cache is taken to hit unless it had expired or a batch changed it. Tokens
are o200k_base; thinking is estimated, and what the provider counted beyond that is unrecorded. The
model is taken to act as it did, and never to retrieve, so the savings are upper bounds.";

#[derive(Default, Serialize)]
struct Sums {
    calls: i64,
    tokens_in: i64,
    tokens_out: i64,
    tokens_saved: i64,
}

impl Sums {
    fn add(&mut self, size: &ResultSize) {
        self.calls += 1;
        self.tokens_in += size.tokens_in as i64;
        self.tokens_out += size.tokens_out as i64;
        self.tokens_saved = self.tokens_in - self.tokens_out;
    }
}

/// A part of the bill, in weighted tokens.
#[derive(Default, Serialize)]
struct Cost {
    weighted: i64,
    saved_by_default: i64,
    saved_with_retire: i64,
}

#[derive(Default)]
struct Replay {
    total: Sums,
    by_command: BTreeMap<String, Sums>,
    /// As recorded, by default, and with `--retire`.
    bills: BTreeMap<Expense, [f64; 3]>,
    conversations: usize,
    damaged_lines: usize,
}

pub fn run(paths: &[PathBuf], reads: Option<Reads>, json: bool) -> Result<Status> {
    let (mut files, mut failures) = (Vec::new(), 0);
    let mut fail = |path: &Path, error: anyhow::Error| {
        warn(&format!("cannot replay {}: {error:#}", path.display()));
        failures += 1;
    };
    let usual = FOLDERS.iter().filter_map(|(agent, folder)| Some(agent.home()?.join(folder)));
    let usual: Vec<_> = usual.filter(|folder| folder.is_dir()).collect();
    ensure!(
        !paths.is_empty() || !usual.is_empty(),
        "found no transcripts of Claude Code or Codex; name their files or folders"
    );
    for path in if paths.is_empty() { &usual } else { paths } {
        if !path.is_dir() {
            files.push((path.clone(), true));
        } else if let Err(error) = find_transcripts(path, &mut files) {
            fail(path, error.into());
        }
    }
    let (mut replay, settings) = (Replay::default(), Settings { reads, ..Settings::default() });
    let progress = ProgressBar::new(files.len() as u64).with_finish(ProgressFinish::AndClear);
    let mut is_any_read = files.is_empty();
    for (file, is_named) in progress.wrap_iter(files.iter()) {
        match replay.add(file, &settings) {
            Ok(()) => is_any_read = true,
            Err(error) if *is_named => progress.suspend(|| fail(file, error)),
            // A folder may hold other records too.
            Err(error) => {
                progress.suspend(|| warn(&format!("skipped {}: {error:#}", file.display())));
            }
        }
    }
    if is_any_read || failures == 0 {
        let mut out = report::stdout();
        if json { replay.print_json(&mut out) } else { replay.print(&mut out) }?;
        out.flush()?;
    }
    Ok(if failures == 0 { Status::Success } else { Status::Failure })
}

/// Adds the `.jsonl` files at any depth, each with `false` as the user has not named it.
fn find_transcripts(folder: &Path, files: &mut Vec<(PathBuf, bool)>) -> io::Result<()> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            find_transcripts(&path, files)?;
        } else if path.extension().is_some_and(|ending| ending == "jsonl") && path.is_file() {
            files.push((path, false));
        }
    }
    Ok(())
}

impl Replay {
    fn add(&mut self, path: &Path, settings: &Settings) -> Result<()> {
        let file: Box<dyn io::Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let transcript = Transcript::read(&mut BufReader::new(text))?;
        self.damaged_lines += transcript.damaged_lines;
        for Recording { body, turns } in &transcript.recordings {
            let mut session = Session::new(Some(Store::in_memory()), false);
            let Replayed { results, bills } =
                messages::replay(body, turns, settings, &mut session)?;
            self.conversations += usize::from(bills[0].values().any(|&tokens| tokens > 0.0));
            for (nth, bill) in bills.into_iter().enumerate() {
                for (expense, tokens) in bill.into_iter().filter(|&(_, tokens)| tokens > 0.0) {
                    self.bills.entry(expense).or_default()[nth] += tokens;
                }
            }
            for size in results {
                let command = match &size.verdict {
                    Verdict::Shorten(name) if name.is_empty() => "(unnamed)",
                    Verdict::Shorten(name) | Verdict::LogRead(name) => name,
                    Verdict::Mixed => "(commands with file reads)",
                    Verdict::FileRead => "(file reads)",
                    Verdict::Leave => "(left alone)",
                };
                self.by_command.entry(command.to_owned()).or_default().add(&size);
                self.total.add(&size);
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

    /// The whole bill, and its parts with the greatest first.
    fn bill(&self) -> (Cost, Vec<Group<Cost>>) {
        let (mut whole, mut parts) = (Cost::default(), Vec::new());
        for (expense, bills) in &self.bills {
            let [weighted, by_default, with_retire] = bills.map(|tokens| tokens.round() as i64);
            let (saved_by_default, saved_with_retire) =
                (weighted - by_default, weighted - with_retire);
            whole.weighted += weighted;
            whole.saved_by_default += saved_by_default;
            whole.saved_with_retire += saved_with_retire;
            let totals = Cost { weighted, saved_by_default, saved_with_retire };
            parts.push(Group { totals, name: expense.name().to_owned() });
        }
        parts.sort_by_key(|part| -part.totals.weighted);
        (whole, parts)
    }

    fn print_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut object, (whole, parts)) = (json!(self.total), self.bill());
        object["conversations"] = self.conversations.into();
        object["damaged_lines"] = self.damaged_lines.into();
        object["groups"] = json!(self.groups());
        object["bill"] = json!(whole);
        object["bill"]["parts"] = json!(parts);
        writeln!(out, "{object}")
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.conversations == 0 {
            writeln!(out, "Found no conversation to replay.")?;
        } else {
            self.print_results(out)?;
            self.print_bill(out)?;
        }
        if self.damaged_lines > 0 {
            writeln!(out, "Skipped {}.", text::counted(self.damaged_lines, "damaged line"))?;
        }
        Ok(())
    }

    fn print_results(&self, out: &mut dyn Write) -> io::Result<()> {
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
        writeln!(out, "Tool results, each counted once:")?;
        report::table(&rows, 1..6, out)
    }

    fn print_bill(&self, out: &mut dyn Write) -> io::Result<()> {
        let (whole, parts) = self.bill();
        let row = |name: &str, cost: &Cost| {
            let counts = [cost.weighted, cost.saved_by_default, cost.saved_with_retire];
            let cells = counts.map(|count| [grouped(count), percent(count, whole.weighted)]);
            [name.to_owned()].into_iter().chain(cells.into_iter().flatten()).collect()
        };
        let header = ["", "bill", "", "saved by default", "", "with --retire", ""];
        let mut rows = vec![header.map(String::from).to_vec()];
        rows.extend(parts.iter().map(|part| row(&part.name, &part.totals)));
        rows.push(row("total", &whole));
        let conversations = text::counted(self.conversations, "conversation");
        writeln!(out, "\nThe whole bill of {conversations}, in cache-weighted tokens:")?;
        report::table(&rows, 1..7, out)?;
        writeln!(out, "\n{ASSUMPTIONS}")
    }
}
