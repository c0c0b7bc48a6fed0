//! The Model Context Protocol server. Each reply is the text itself, with no JSON around it.

mod wire;

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::schemars::{self, JsonSchema};
use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::Deserialize;

use crate::retrieve::{Arguments, Outcome, Request, retrieve};
use crate::session::{Session, warn};
use crate::{Options, engine};

/// No model's context holds more than this, so a larger reply would only be cut blindly.
const REPLY_LIMIT: usize = 4_000_000;

/// Serves on stdin and stdout until stdin ends.
pub fn serve(session: Session, defaults: Options) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let server = Server { defaults, session: Mutex::new(session) };
    runtime.block_on(async {
        match server.serve(wire::Wire::new()?).await {
            Ok(service) => Ok(service.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

#[derive(Deserialize, JsonSchema)]
struct Compress {
    /// The text to shorten
    content: String,
    /// Favour what bears on this question
    query: Option<String>,
    /// The most tokens to return
    budget: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Retrieve {
    /// The HASH in the marker
    hash: String,
    /// Only these lines, counted from 1, such as "120-180" or "3-9,70"
    lines: Option<String>,
    /// Only the lines that match this regular expression
    grep: Option<String>,
    /// Let grep match in any letter case
    ignore_case: Option<bool>,
    /// Lines of context around each grep match
    context: Option<usize>,
    /// Lines of context before each grep match
    before: Option<usize>,
    /// Lines of context after each grep match
    after: Option<usize>,
    /// Only a log's events from this time on, such as "14:03", "2031-03-09T14:03:09", or "5m"
    /// before its end
    since: Option<String>,
    /// Only a log's events up to and including this time
    until: Option<String>,
    /// Only what best matches this question
    query: Option<String>,
    /// One SQLite SELECT on the table `rows`: a log's events, records, or lines. Columns: line,
    /// text, each named field, and for logs time, level and kind. Has REGEXP, median(x) and
    /// capture(text, regex)
    sql: Option<String>,
    /// Only the JSON values at this pointer, such as "/items/3" or "/items/*/id"
    path: Option<String>,
    /// Only this file of several logs that were merged
    source: Option<String>,
    /// The most tokens to return
    budget: Option<usize>,
}

/// Some models fill in every optional field, with an empty string or a zero. Those are not given.
fn text(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}

fn number(field: Option<usize>) -> Option<usize> {
    field.filter(|&number| number > 0)
}

impl Retrieve {
    fn arguments(&self) -> Arguments<'_> {
        Arguments {
            lines: text(&self.lines),
            grep: text(&self.grep),
            ignore_case: self.ignore_case == Some(true),
            context: self.context,
            before: number(self.before),
            after: number(self.after),
            since: text(&self.since),
            until: text(&self.until),
            query: text(&self.query),
            sql: text(&self.sql),
            path: text(&self.path),
            source: text(&self.source),
            budget: number(self.budget),
            all: false,
        }
    }
}

struct Server {
    /// The options of a call that gives none of its own.
    defaults: Options,
    session: Mutex<Session>,
}

#[tool_router]
impl Server {
    #[tool(
        description = "Shorten a log, JSON, a table, build output or other long text. If anything \
            is omitted, the first line says what, and gives a hash for headroom_retrieve.",
        annotations(destructive_hint = false, idempotent_hint = true, open_world_hint = false)
    )]
    fn headroom_compress(&self, Parameters(ask): Parameters<Compress>) -> Result<String, String> {
        self.answer(|session| {
            let options = self.defaults.clone().query(ask.query.as_deref().unwrap_or_default());
            let options = number(ask.budget).into_iter().try_fold(options, Options::budget)?;
            let short = session.compress(ask.content.as_bytes(), &options);
            session.settle(&short.report, Some("mcp"));
            Ok(short.text().into_owned())
        })
    }

    #[tool(
        description = "Fetch what a `[headroom: ... headroom retrieve HASH]` marker omitted. Ask \
            for a part with lines, grep, since and until, query or path, or count and group with \
            sql; with none, the whole original comes back.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn headroom_retrieve(&self, Parameters(ask): Parameters<Retrieve>) -> Result<String, String> {
        self.answer(|session| {
            let request = Request::new(&ask.arguments())?;
            let mut reply = Reply(Vec::new());
            match retrieve(session.require_store()?, &ask.hash, &request, &mut reply)? {
                Outcome::Absent(reason) => return Ok(reason),
                Outcome::Written { warnings } => warnings.iter().for_each(|warning| warn(warning)),
            }
            Ok(encoding_rs::UTF_8.decode(&self.defaults.redaction.apply(&reply.0)).0.into_owned())
        })
    }

    #[tool(
        description = "The tokens that headroom has saved on this machine, net of retrievals.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn headroom_stats(&self) -> Result<String, String> {
        self.answer(|session| {
            let totals = serde_json::to_value(session.require_store()?.totals(None)?)?;
            let figures = totals.as_object().into_iter().flatten();
            Ok(figures.map(|(name, figure)| format!("{name}: {figure}\n")).collect())
        })
    }

    /// A failure becomes a result that the model can read, not a protocol error.
    fn answer(&self, work: impl FnOnce(&mut Session) -> Result<String>) -> Result<String, String> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        engine::guard(|| work(&mut session)).flatten().map_err(|error| format!("{error:#}"))
    }
}

#[tool_handler(
    name = "headroom",
    instructions = "A line that starts with `[headroom:` opens shortened output. If it names a \
        hash, headroom_retrieve gives back any part of the original."
)]
impl ServerHandler for Server {}

struct Reply(Vec<u8>);

impl Write for Reply {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > REPLY_LIMIT {
            return Err(io::Error::other("too much for one reply: ask for less, or give a budget"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
