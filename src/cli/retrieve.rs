//! `headroom retrieve`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::args::StoreArgs;
use super::{Status, report};
use crate::retrieve::{Part, retrieve};
use crate::session::warn;

#[derive(Args)]
pub struct RetrieveArgs {
    /// The hash in the marker, a unique prefix of it, or the whole marker
    hash: String,
    /// Only these lines, counted from 1: A-B, A- or A
    #[arg(long, value_name = "A-B", allow_hyphen_values = true)]
    lines: Option<String>,
    /// Only the lines that match, with their numbers
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Lines of context around each --grep match
    #[arg(short = 'C', long, value_name = "N", requires = "grep")]
    context: Option<usize>,
    /// Only what best matches this question
    #[arg(short, long, value_name = "TEXT", conflicts_with_all = ["lines", "grep", "path"])]
    query: Option<String>,
    /// Only the JSON value at this pointer, such as /items/3/name
    #[arg(long, value_name = "JSON_POINTER", conflicts_with_all = ["lines", "grep"])]
    path: Option<String>,
}

pub fn run(args: &RetrieveArgs, store: &StoreArgs) -> Result<Status> {
    let RetrieveArgs { hash, lines, grep, context, query, path } = args;
    let part = Part::new(
        lines.as_deref(),
        grep.as_deref(),
        context.unwrap_or(0),
        query.as_deref(),
        path.as_deref(),
    )?;
    let mut out = report::stdout();
    let found = retrieve(store.session().require_store()?, hash, &part, &mut out)?;
    out.flush()?;
    if found {
        return Ok(Status::Success);
    }
    warn(&part.absence());
    Ok(Status::NoMatch)
}
