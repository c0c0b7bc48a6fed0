//! `headroom run`

#[derive(clap::Args)]
pub struct RunArgs {}

pub fn run(_: &RunArgs, _: &super::args::StoreArgs) -> anyhow::Result<super::Status> {
    anyhow::bail!("not built yet")
}
