//! `--json` and `--stats`, and the pieces that reports for people share.

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use clap::Args;
use unicode_width::UnicodeWidthStr;

use crate::os::Stdout;
use crate::session::{Session, warn};
use crate::{Options, Report, text};

#[derive(Args)]
pub struct ReportArgs {
    /// Print one JSON object for each input: format, hash, lossless, tokens_in, tokens_out, estimated, output
    #[arg(long)]
    pub json: bool,
    /// Print the token counts on stderr
    #[arg(long)]
    stats: bool,
}

impl ReportArgs {
    /// Filters one input, prints the result as these options ask, and enters it in the ledger.
    pub fn filter(
        &self,
        session: &mut Session,
        options: &Options,
        input: &mut dyn Read,
        file: Option<&Path>,
        command: Option<&str>,
        out: &mut dyn Write,
    ) -> io::Result<Report> {
        let mut output = Vec::new();
        let report = session.filter(input, options, if self.json { &mut output } else { out })?;
        if self.json {
            let mut object = serde_json::json!({
                "format": report.format.name(),
                "hash": report.hash,
                "lossless": report.hash.is_none(),
                "tokens_in": report.tokens_in,
                "tokens_out": report.tokens_out,
                "estimated": report.estimated,
                "output": String::from_utf8_lossy(&output),
            });
            if let Some(file) = file {
                object["file"] = file.to_string_lossy().into();
            }
            out.write_all(format!("{object}\n").as_bytes())?;
        }
        session.settle(&report, command);
        if self.stats {
            let file = file.map(|file| format!("{}: ", file.display())).unwrap_or_default();
            warn(&format!("{file}{}", stats(&report)));
        }
        Ok(report)
    }
}

fn stats(report: &Report) -> String {
    let (before, after) = (report.tokens_in as i64, report.tokens_out as i64);
    format!(
        "{}, {}{} → {} tokens ({} saved), {}",
        report.format.name(),
        if report.estimated { "about " } else { "" },
        grouped(before),
        grouped(after),
        percent(before - after, before),
        report
            .hash
            .as_ref()
            .map_or("nothing omitted".to_owned(), |hash| format!("original stored as {hash}")),
    )
}

/// A number with commas between its thousands.
pub fn grouped(number: i64) -> String {
    let sign = if number < 0 { "-" } else { "" };
    format!("{sign}{}", indicatif::HumanCount(number.unsigned_abs()))
}

pub fn percent(part: i64, whole: i64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// Buffered standard output. It must be flushed.
pub fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(1 << 16, Stdout)
}

/// The style if stdout takes colour, which a terminal does unless `NO_COLOR` is set.
pub fn coloured(style: Style) -> Style {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never { Style::new() } else { style }
}

/// Prints rows in columns, with those in `numeric` aligned to the right. A cell may hold any text.
pub fn table(
    rows: &[Vec<String>],
    numeric: std::ops::Range<usize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let inert = |cell: &String| text::inert(cell).replace('\t', "\\t");
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(inert).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max()
    };
    let widths: Vec<usize> = (0..columns).filter_map(width).collect();
    for row in rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if numeric.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
