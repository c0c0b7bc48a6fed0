//! `retrieve --sql` on a large log: its time beside `gzip -1`, and its memory. See docs/retrieve.md.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;

const HEADROOM: &str = env!("CARGO_BIN_EXE_headroom");
const QUERIES: [&str; 4] = [
    "SELECT tenant, count(*) FROM rows WHERE level = 'ERROR' GROUP BY 1",
    "SELECT route, count(*), median(took) FROM rows GROUP BY 1",
    "SELECT substr(time, 1, 13), count(*) FROM rows GROUP BY 1",
    "SELECT kind, count(*) FROM rows GROUP BY 1",
];

/// Times some GROUP BY queries on a generated log
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench sql --")]
struct Args {
    /// The size of the log
    #[arg(long, default_value_t = 100)]
    megabytes: usize,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let folder = tempfile::tempdir()?;
    let (log, store) = (folder.path().join("api.log"), folder.path().join("store.db"));
    write_log(&log, args.megabytes * 1_000_000)?;
    let headroom = || {
        let mut command = Command::new(HEADROOM);
        command.env_clear().arg("--store").arg(&store);
        command
    };
    let report: serde_json::Value =
        serde_json::from_slice(&headroom().arg("--json").arg(&log).output()?.stdout)?;
    let hash = report["hash"].as_str().context("the log was not stored")?;
    let gzip = best_of_three(Command::new("gzip").args(["-1", "-c"]).arg(&log))?.time;
    println!("gzip -1: {gzip:.2?}\n\n| Query | Time | × gzip -1 | Memory |\n|---|---|---|---|");
    for query in QUERIES {
        let Cost { time, kib } =
            best_of_three(headroom().args(["retrieve", hash, "--sql", query]))?;
        let memory =
            kib.map_or("unknown".to_owned(), |kib| format!("{} MB", kib * 1024 / 1_000_000));
        println!("| `{query}` | {time:.2?} | {:.1} | {memory} |", time.div_duration_f64(gzip));
    }
    Ok(())
}

fn write_log(path: &Path, bytes: usize) -> Result<()> {
    let (mut file, mut rng) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
    let (mut time, mut written): (jiff::Timestamp, _) = ("2031-03-09T02:00:00Z".parse()?, 0);
    while written < bytes {
        time += Duration::from_millis(rng.u64(..80));
        let (level, status) = if rng.u8(..50) == 0 { ("ERROR", 502) } else { ("INFO", 200) };
        let route = ["/api/search", "/api/basket", "/api/login"][rng.usize(..3)];
        let (trace, tenant, took) = (rng.u64(..), rng.u8(..40), rng.u32(5..900));
        let line = format!(
            "{time:.3} {level} request trace={trace:016x} tenant=t{tenant} route={route} \
             status={status} took={took}ms\n"
        );
        file.write_all(line.as_bytes())?;
        written += line.len();
    }
    Ok(file.flush()?)
}

struct Cost {
    time: Duration,
    /// The peak of resident memory, where `/proc` gives it.
    kib: Option<u64>,
}

fn best_of_three(command: &mut Command) -> Result<Cost> {
    let mut cost = Cost { time: Duration::MAX, kib: None };
    for _ in 0..3 {
        let (start, mut child) = (Instant::now(), command.stdout(Stdio::null()).spawn()?);
        while child.try_wait()?.is_none() {
            cost.kib = cost.kib.max(peak_kib(child.id()));
            std::thread::sleep(Duration::from_millis(5));
        }
        ensure!(child.wait()?.success(), "{command:?} failed");
        cost.time = cost.time.min(start.elapsed());
    }
    Ok(cost)
}

fn peak_kib(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
