//! `headroom wrap`

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::Status;
use super::args::StoreArgs;
use super::proxy::RelayArgs;
use super::run::cannot_start;
use crate::agents::Agent;
use crate::agents::wrap::{AGENTS, Launch, Wishes};
use crate::os;
use crate::session::warn;

const EXAMPLES: &str = "\
Examples:
  headroom wrap claude
  headroom wrap --rereads codex exec 'fix the failing test'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct WrapArgs {
    #[command(flatten)]
    relay: RelayArgs,
    /// Use the proxy for Claude Code even if that turns off your organisation's managed settings
    #[arg(long)]
    skip_managed_settings: bool,
    /// claude, codex, gemini or opencode, or the path of one; all that follows it is the agent's
    #[arg(required = true, trailing_var_arg = true, value_names = ["AGENT", "ARGS"], num_args = 1..)]
    command: Vec<OsString>,
}

pub fn run(args: &WrapArgs, store: &StoreArgs) -> Result<Status> {
    let (name, rest) = (&args.command[0], &args.command[1..]);
    let rest = rest.strip_prefix(&["--".into()]).unwrap_or(rest);
    let agent = agent_named(name)?;
    let program =
        if Path::new(name).components().count() > 1 { name } else { OsStr::new(agent.name()) };
    let session = store.session();
    if session.disabled {
        return Ok(cannot_start(program, &os::become_command(program, rest)));
    }
    let store = session.store.as_ref().map(|store| store.path().to_owned());
    let proxy = args.relay.start(session)?;
    let (upstream, skips_managed_settings) = (args.relay.upstream()?, args.skip_managed_settings);
    let mut launch = Launch::new(agent, rest, &proxy, Wishes { upstream, skips_managed_settings })?;
    if let Some(store) = &store {
        launch.offer_retrieval(store)?;
    }
    let command = launch.command(program);
    let ending = match proxy.serve_during(|| os::run_attached(command))? {
        Ok(ending) => ending,
        Err(error) => return Ok(cannot_start(program, &error)),
    };
    if !proxy.was_used() && io::stderr().is_terminal() {
        warn(&format!("no chat request from {} came through the proxy", agent.title()));
    }
    Ok(Status::Child(ending.code()))
}

fn agent_named(name: &OsStr) -> Result<Agent> {
    let name = Path::new(name).file_stem().unwrap_or(name).to_string_lossy();
    let agent = Agent::from_str(&name, true).ok().filter(|agent| AGENTS.contains(agent));
    agent.with_context(|| {
        let known = AGENTS.map(Agent::name).join(", ");
        format!("cannot wrap {name:?}, only {known}; point any other client at `headroom proxy`")
    })
}
