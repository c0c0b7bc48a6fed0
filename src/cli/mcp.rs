//! `headroom mcp`

pub fn run(_: &super::args::StoreArgs) -> anyhow::Result<super::Status> {
    anyhow::bail!("not built yet")
}
