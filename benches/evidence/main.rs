//! Tokens saved beside evidence kept, and the time beside gzip. See docs/benchmarks.md.

mod case;
mod conversations;
mod filter;
#[path = "../../tests/cli/inputs.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod inputs;
mod plot;
mod questions;
#[path = "../../tests/cli/samples.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod samples;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use case::Case;
use filter::{Filter, tokens};

/// Measures a filter on each file in some folders, or on generated inputs
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench evidence --")]
struct Args {
    /// Labels lie beside a file, in NAME.signals or NAME.events
    folders: Vec<PathBuf>,
    /// A shell command to measure in place of headroom, such as 'tail -n 200'
    #[arg(long)]
    command: Option<String>,
    /// Ask the questions in this SQuAD-format file (repeatable)
    #[arg(long, value_name = "FILE", conflicts_with = "folders")]
    questions: Vec<PathBuf>,
    /// Replay the recorded runs of an agent in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["folders", "command"])]
    conversations: Option<PathBuf>,
    /// Plot evidence kept against tokens, one panel for each folder
    #[arg(long, value_name = "SVG", requires = "folders", conflicts_with = "command")]
    plot: Option<PathBuf>,
    /// Only save the generated inputs and their labels in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "folders")]
    write: Option<PathBuf>,
    /// The lines or records in each generated input
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(20..))]
    size: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The time is the median of this many runs
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let filter = Filter::new(args.command.as_deref())?;
    let generated = || samples::all(args.seed, args.size as usize).map(Case::from);
    if let Some(folder) = &args.write {
        generated().try_for_each(|case| case.save(folder))
    } else if let Some(file) = &args.plot {
        plot::draw(&args.folders, file)
    } else if let Some(folder) = &args.conversations {
        conversations::replay(folder, &filter)
    } else if !args.questions.is_empty() {
        args.questions.iter().try_for_each(|file| questions::ask(file, &filter))
    } else if args.folders.is_empty() {
        table("generated", &generated().collect::<Vec<_>>(), &filter, args.runs)
    } else {
        args.folders.iter().try_for_each(|folder| {
            table(&folder.display().to_string(), &case::read(folder)?, &filter, args.runs)
        })
    }
}

fn table(title: &str, cases: &[Case], filter: &Filter, runs: u8) -> Result<()> {
    println!(
        "{title:40} {:7} {:>9} {:>8} {:>7} {:8} {:>8} {:>8} {:>9}",
        "format", "tokens in", "out", "saved", "lossless", "ms", "gzip ms", "evidence"
    );
    let (mut savings, mut sizes, mut shares) = (Vec::new(), Vec::new(), Vec::new());
    for case in cases {
        let output = filter.output(&case.input, &[])?;
        let (before, after) = (tokens(&case.baseline()), tokens(&output));
        let saving = 100.0 - 100.0 * after as f64 / before.max(1) as f64;
        let (format, lossless) = filter.verdict(&case.input)?;
        let [ours, gzip] = filter.race(&case.input, runs)?.map(median);
        let kept = case.kept(&output);
        let evidence = kept.map_or("-".into(), |(kept, all)| format!("{kept}/{all}"));
        println!(
            "{:40} {format:7} {before:9} {after:8} {saving:6.1}% {lossless:8} {ours:8.1} {gzip:8.1} {evidence:>9}",
            case.name
        );
        savings.push(saving);
        sizes.push(after as f64);
        shares.extend(kept.map(percent));
    }
    print!("median saving {:.1}%; mean tokens out {:.0}", median(savings), mean(&sizes));
    if !shares.is_empty() {
        print!("; mean evidence kept {:.1}%", mean(&shares));
    }
    println!("\n");
    Ok(())
}

fn percent((part, whole): (usize, usize)) -> f64 {
    100.0 * part as f64 / whole as f64
}

fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[(numbers.len() - 1) / 2].midpoint(numbers[numbers.len() / 2])
}
