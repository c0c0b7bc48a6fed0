//! `headroom hook`

#[derive(clap::Args)]
pub struct HookArgs {}

pub fn run(_: &HookArgs, _: &super::args::StoreArgs) -> anyhow::Result<super::Status> {
    anyhow::bail!("not built yet")
}
