//! `headroom mcp`

use anyhow::Result;

use super::Status;
use super::agent::EveryCallArgs;
use super::args::StoreArgs;
use crate::agents::mcp;

pub fn run(args: &EveryCallArgs, store: &StoreArgs) -> Result<Status> {
    let session = store.session();
    let options = session.config.options(&args.options()?)?;
    mcp::serve(session, options)?;
    Ok(Status::Success)
}
