//! `headroom mcp`

use anyhow::Result;

use super::Status;
use super::args::StoreArgs;
use crate::Options;
use crate::agents::mcp;

pub fn run(store: &StoreArgs) -> Result<Status> {
    mcp::serve(store.session(Options::default()))?;
    Ok(Status::Success)
}
