//! `headroom init`

#[derive(clap::Args)]
pub struct InitArgs {}

pub fn run(_: &InitArgs) -> anyhow::Result<super::Status> {
    anyhow::bail!("not built yet")
}
