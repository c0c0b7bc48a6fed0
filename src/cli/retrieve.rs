//! `headroom retrieve`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::args::{StoreArgs, tokens};
use super::{Status, report};
use crate::retrieve::{Arguments, Outcome, Request, retrieve};
use crate::session::warn;

#[derive(Args)]
pub struct RetrieveArgs {
    /// The hash in the marker, a unique prefix of it, or the whole marker
    hash: String,
    /// Only these lines, counted from 1: A-B, A- or A, or several with commas between
    #[arg(long, value_name = "A-B", allow_hyphen_values = true)]
    lines: Vec<String>,
    /// Only the lines that match, with their numbers
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Let --grep match in any letter case
    #[arg(short, long, requires = "grep")]
    ignore_case: bool,
    /// Lines of context around each --grep match
    #[arg(short = 'C', long, value_name = "N", requires = "grep")]
    context: Option<usize>,
    /// Lines of context before each --grep match
    #[arg(short = 'B', long, value_name = "N", requires = "grep")]
    before_context: Option<usize>,
    /// Lines of context after each --grep match
    #[arg(short = 'A', long, value_name = "N", requires = "grep")]
    after_context: Option<usize>,
    /// Only the events from this time on, such as 14:03, 2031-03-09T14:03:09, or 5m before the log's end
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Only the events up to and including this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only what best matches this question
    #[arg(short, long, value_name = "TEXT", conflicts_with_all = ["lines", "grep", "sql", "since", "until"])]
    query: Option<String>,
    /// Run one SQLite SELECT on the table `rows`: line, text, each named field, and for logs time, level and kind
    #[arg(long, value_name = "QUERY", conflicts_with_all = ["lines", "grep"], allow_hyphen_values = true)]
    sql: Option<String>,
    /// Only the JSON values at this pointer, such as /items/3/name or /items/*/id
    #[arg(long, value_name = "JSON_POINTER")]
    path: Option<String>,
    /// Only this file of a timeline from --merge, as it was
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Print all that --grep or a window finds, and not only the first 5000 tokens
    #[arg(long, conflicts_with_all = ["budget", "sql", "query"])]
    all: bool,
    /// Shorten the result to this many tokens [default for --sql and --query: 2000]
    #[arg(short, long, value_name = "TOKENS", value_parser = tokens)]
    budget: Option<usize>,
}

pub fn run(args: &RetrieveArgs, store: &StoreArgs) -> Result<Status> {
    let lines = (!args.lines.is_empty()).then(|| args.lines.join(","));
    let request = Request::new(&Arguments {
        lines: lines.as_deref(),
        grep: args.grep.as_deref(),
        ignore_case: args.ignore_case,
        context: args.context,
        before: args.before_context,
        after: args.after_context,
        since: args.since.as_deref(),
        until: args.until.as_deref(),
        query: args.query.as_deref(),
        sql: args.sql.as_deref(),
        path: args.path.as_deref(),
        source: args.source.as_deref(),
        budget: args.budget,
        all: args.all,
    })?;
    if let [list] = &args.lines[..]
        && let Some((first, last)) = list.split_once(',')
        && let (Ok(first), Ok(last)) = (first.parse::<usize>(), last.parse::<usize>())
        && last.saturating_sub(first) > 1
    {
        warn(&format!("{list} is two lines; for all between them, write {first}-{last}"));
    }
    let mut out = report::stdout();
    let outcome = retrieve(store.session().require_store()?, &args.hash, &request, &mut out)?;
    out.flush()?;
    match outcome {
        Outcome::Written { warnings } => {
            warnings.iter().for_each(|warning| warn(warning));
            Ok(Status::Success)
        }
        Outcome::Absent(reason) => {
            warn(&reason);
            Ok(Status::NoMatch)
        }
    }
}
