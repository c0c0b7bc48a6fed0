//! `headroom mcp`

use anyhow::Result;

use super::Status;
use super::args::StoreArgs;
use super::hook::StandingArgs;
use crate::agents::mcp;

pub fn run(args: &StandingArgs, store: &StoreArgs) -> Result<Status> {
    mcp::serve(store.session(), args.options()?)?;
    Ok(Status::Success)
}
