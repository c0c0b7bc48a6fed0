//! `headroom hook`

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Status;
use super::agent::{EveryCallArgs, PolicyArgs};
use super::args::StoreArgs;
use crate::agents::hook::Hook;
use crate::agents::{Agent, parse_json};
use crate::os::Stdout;

#[derive(Args)]
pub struct HookArgs {
    /// The agent whose protocol the request follows
    #[arg(ignore_case = true)]
    agent: Agent,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    compress: EveryCallArgs,
}

pub fn run(args: &HookArgs, store: &StoreArgs) -> Result<Status> {
    let HookArgs { agent, policy, compress } = args;
    ensure!(!io::stdin().is_terminal(), "the agent runs this; `headroom init` sets that up");
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    let request = parse_json(&request);
    // Some agents run a hook in a folder of their own.
    let folder = request.as_ref().ok().and_then(|request| request["cwd"].as_str());
    let folder = folder.map(Path::new).filter(|folder| folder.is_absolute());
    let session = &mut folder.map_or_else(|| store.session(), |folder| store.session_in(folder));
    let flags = &compress.options()?;
    if session.disabled {
        return Ok(Status::Success);
    }
    if let Some(store) = &session.store {
        let _ = store.record_hook(agent.name());
    }
    let request = request.context("the hook's request is not JSON")?;
    let policy = &policy.policy();
    if let Some(reply) =
        (Hook { agent: *agent, policy, session, flags, options: flags.clone() }).answer(&request)
    {
        Stdout.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(Status::Success)
}
