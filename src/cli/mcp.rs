//! `headroom mcp`

use anyhow::Result;

use super::Status;
use super::agent::EveryCallArgs;
use super::args::StoreArgs;
use crate::agents::mcp;

pub fn run(args: &EveryCallArgs, store: &StoreArgs) -> Result<Status> {
    mcp::serve(store.session(), args.options()?)?;
    Ok(Status::Success)
}
