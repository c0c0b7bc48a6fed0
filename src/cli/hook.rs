//! `headroom hook`

use std::io::{self, IsTerminal, Read, Write};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Status;
use super::args::{CompressArgs, StoreArgs};
use crate::Options;
use crate::agents::hook::Hook;
use crate::agents::{Agent, Policy, parse_json};
use crate::os::Stdout;

/// The filter's options, less those that can only suit one input.
#[derive(Args)]
#[command(mut_arg("query", |arg| arg.hide(true)), mut_arg("format", |arg| arg.hide(true)))]
#[command(about = None, long_about = None)]
pub struct StandingArgs {
    #[command(flatten)]
    compress: CompressArgs,
}

impl StandingArgs {
    pub fn options(&self) -> Result<Options> {
        let options = self.compress.options()?;
        let is_general = options.focus.query.is_none() && options.format.is_none();
        ensure!(is_general, "--query and --format suit one input, not every call of an agent");
        Ok(options)
    }
}

#[derive(Args)]
pub struct PolicyArgs {
    /// Shorten only these commands, even if they read files: 'cargo,kubectl logs' (repeatable)
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',')]
    include: Vec<String>,
    /// Leave these commands alone: 'terraform,git show' (repeatable)
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',')]
    exclude: Vec<String>,
}

impl PolicyArgs {
    pub fn policy(&self) -> Policy {
        Policy { include: self.include.clone(), exclude: self.exclude.clone() }
    }
}

#[derive(Args)]
pub struct HookArgs {
    /// The agent whose protocol the request follows
    #[arg(ignore_case = true)]
    agent: Agent,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    compress: StandingArgs,
}

pub fn run(args: &HookArgs, store: &StoreArgs) -> Result<Status> {
    let HookArgs { agent, policy, compress } = args;
    ensure!(!io::stdin().is_terminal(), "the agent runs this; `headroom init` sets that up");
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    let (session, options) = (&mut store.session(), &compress.options()?);
    if session.disabled {
        return Ok(Status::Success);
    }
    if let Some(store) = &session.store {
        let _ = store.record_hook(agent.name());
    }
    let request = parse_json(&request).context("the hook's request is not JSON")?;
    let policy = &policy.policy();
    if let Some(reply) = (Hook { agent: *agent, policy, session, options }).answer(&request) {
        Stdout.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(Status::Success)
}
