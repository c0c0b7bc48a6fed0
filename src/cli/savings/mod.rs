//! `headroom savings`

mod providers;
mod replay;
mod transcript;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::json;

use super::Status;
use super::agent::ReadArgs;
use super::args::{StoreArgs, quantity};
use super::report::{self, grouped, percent};
use crate::store::{Group, Grouping, Notable, Totals};
use providers::Providers;

const BAR_WIDTH: u64 = 20;
/// How many calls and originals are named.
const NOTABLE: usize = 5;

#[derive(Args)]
#[command(mut_arg("rereads", |arg| arg.requires("replay")))]
#[command(mut_arg("exact_reads", |arg| arg.requires("replay")))]
pub struct SavingsArgs {
    /// Only the last stretch of time, such as 90m, 12h, 7d or 4w
    #[arg(long, value_name = "AGE", value_parser = seconds)]
    since: Option<u64>,
    /// What to break the totals down by
    #[arg(long, value_name = "KEY", default_value = "format", ignore_case = true)]
    by: Grouping,
    /// Print the totals as JSON
    #[arg(long)]
    json: bool,
    /// Say what would have been saved in these transcripts, folders or request bodies; stores nothing [default: those of Claude Code and Codex]
    #[arg(long, value_name = "FILE", num_args = 0.., conflicts_with_all = ["since", "by"])]
    replay: Option<Vec<PathBuf>>,
    #[command(flatten)]
    reads: ReadArgs,
}

impl ValueEnum for Grouping {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Day, Self::Format, Self::Command]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Day => "day",
            Self::Format => "format",
            Self::Command => "command",
        }))
    }
}

fn seconds(text: &str) -> Result<u64> {
    quantity(text, &[("s", 1), ("m", 60), ("h", 3600), ("d", 86_400), ("w", 604_800)])
        .context("give a number and a unit, such as 90m, 12h, 7d or 4w")
}

pub fn run(args: &SavingsArgs, store: &StoreArgs) -> Result<Status> {
    if let Some(paths) = &args.replay {
        return replay::run(paths, args.reads.reads(), args.json);
    }
    let mut session = store.session();
    let store = session.require_store()?;
    let savings = Savings {
        totals: store.totals(args.since)?,
        providers: Providers::new(store.totals_by_model(args.since)?),
        most_unsaved: store.most_unsaved(args.since, NOTABLE)?,
        most_retrieved: store.most_retrieved(args.since, NOTABLE)?,
        groups: store.totals_by(args.since, args.by)?,
    };
    let mut out = report::stdout();
    if args.json {
        writeln!(out, "{}", json!(savings))?;
    } else if savings.groups.is_empty() && savings.providers.is_empty() {
        let time = if args.since.is_some() { "in that time" } else { "yet" };
        writeln!(out, "Nothing recorded {time}.")?;
    } else {
        print(&savings.totals, &savings.groups, &mut out)?;
        savings.providers.print(&mut out)?;
        if savings.totals.calls > 1 {
            print_notable("The calls that printed the most:", &savings.most_unsaved, &mut out)?;
            print_notable("The originals retrieved most:", &savings.most_retrieved, &mut out)?;
        }
    }
    out.flush()?;
    Ok(Status::Success)
}

#[derive(Serialize)]
struct Savings {
    #[serde(flatten)]
    totals: Totals,
    #[serde(flatten)]
    providers: Providers,
    most_unsaved: Vec<Notable>,
    most_retrieved: Vec<Notable>,
    groups: Vec<Group>,
}

fn print(totals: &Totals, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
    let most = groups.iter().map(|group| group.totals.tokens_saved.abs()).max().unwrap_or(0).max(1);
    let row = |name: &str, totals: &Totals| {
        let counts = [
            totals.calls,
            totals.tokens_in,
            totals.tokens_out,
            totals.tokens_retrieved,
            totals.tokens_saved,
        ];
        let mut row = vec![name.to_owned()];
        row.extend(counts.map(grouped));
        row.push(percent(totals.tokens_saved, totals.tokens_in));
        row
    };
    let mut rows = vec![
        ["", "calls", "tokens in", "out", "retrieved", "saved", ""].map(String::from).to_vec(),
    ];
    for Group { name, totals } in groups {
        let mut row = row(name, totals);
        if io::stdout().is_terminal() {
            row.push(bar(totals.tokens_saved, most));
        }
        rows.push(row);
    }
    rows.push(row("total", totals));
    report::table(&rows, 1..7, out)?;
    writeln!(
        out,
        "\nSaved is in − out − retrieved, in o200k_base tokens. In stops at an agent's own cut."
    )?;
    if totals.tokens_saved_by_minifying > 0 {
        writeln!(
            out,
            "Minifying JSON alone would have saved {}.",
            grouped(totals.tokens_saved_by_minifying)
        )?;
    }
    let half = totals.tokens_saved / 2;
    if totals.calls > 1 && half > 0 && totals.tokens_saved_by_largest_call > half {
        let largest = grouped(totals.tokens_saved_by_largest_call);
        writeln!(out, "The largest call alone saved {largest}.")?;
    }
    if totals.estimated {
        writeln!(out, "Counts for inputs over 8 MB are estimated.")?;
    }
    Ok(())
}

/// A bar in eighths of a cell, so that a small saving shows beside a large one. A loss is shaded.
fn bar(saved: i64, most: i64) -> String {
    let eighths = (saved.unsigned_abs() * 8 * BAR_WIDTH).div_ceil(most.unsigned_abs()) as usize;
    if saved < 0 {
        return "░".repeat(eighths.div_ceil(8));
    }
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn print_notable(title: &str, notable: &[Notable], out: &mut dyn Write) -> io::Result<()> {
    if notable.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{title}")?;
    let row = |Notable { hash, format, command, times, tokens }: &Notable| {
        let times = if *times > 1 { format!("in {times} retrievals") } else { String::new() };
        let command = command.as_deref().unwrap_or("(piped)").to_owned();
        let hash = hash.as_deref().unwrap_or("nothing omitted").to_owned();
        vec![format!("{} tokens", grouped(*tokens)), command, format.clone(), hash, times]
    };
    report::table(&notable.iter().map(row).collect::<Vec<_>>(), 0..1, out)
}
