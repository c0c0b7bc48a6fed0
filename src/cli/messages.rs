//! `headroom messages`

#[derive(clap::Args)]
pub struct MessagesArgs {}

pub fn run(_: &MessagesArgs, _: &super::args::StoreArgs) -> anyhow::Result<super::Status> {
    anyhow::bail!("not built yet")
}
