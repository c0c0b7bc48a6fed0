//! `headroom hook`

use std::io::{self, IsTerminal, Read, Write};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Status;
use super::args::{CompressArgs, StoreArgs};
use crate::agents::hook::Hook;
use crate::agents::{Agent, Policy};
use crate::os::Stdout;

#[derive(Args)]
#[command(mut_arg("query", |arg| arg.hide(true)), mut_arg("format", |arg| arg.hide(true)))]
pub struct HookArgs {
    /// The agent whose protocol the request follows
    #[arg(ignore_case = true)]
    agent: Agent,
    #[command(flatten)]
    policy: Policy,
    #[command(flatten)]
    compress: CompressArgs,
}

pub fn run(args: &HookArgs, store: &StoreArgs) -> Result<Status> {
    let HookArgs { agent, policy, compress } = args;
    ensure!(!io::stdin().is_terminal(), "the agent runs this; `headroom init` sets that up");
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    let session = &mut store.session(compress.options()?);
    if session.disabled {
        return Ok(Status::Success);
    }
    let request = serde_json::from_str(&encoding_rs::UTF_8.decode(&request).0)
        .context("the hook's request is not JSON")?;
    if let Some(reply) = (Hook { agent: *agent, policy, session }).answer(&request) {
        Stdout.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(Status::Success)
}
