//! `headroom proxy`

use anyhow::{Context, Result};
use clap::Args;

use super::Status;
use super::agent::{ConversationArgs, EveryCallArgs};
use super::args::StoreArgs;
use crate::agents::messages::Retrieval;
use crate::agents::proxy::{Proxy, Upstream};
use crate::os::Interrupt;
use crate::session::{Session, warn};

const EXAMPLES: &str = "\
Examples:
  headroom proxy &
  ANTHROPIC_BASE_URL=http://127.0.0.1:8787 OPENAI_BASE_URL=http://127.0.0.1:8787/v1 ./my-agent
  OPENAI_BASE_URL=http://127.0.0.1:8787/openai/v1 ./my-agent    if the key does not show whose it is
  headroom proxy --upstream http://localhost:11434";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ProxyArgs {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8787)]
    port: u16,
    #[command(flatten)]
    relay: RelayArgs,
}

// The options that `proxy` and `wrap` share. A doc comment here would become their help.
#[derive(Args)]
pub struct RelayArgs {
    /// Send every request to this server [default: the one that the client would have used]
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    #[command(flatten)]
    conversation: ConversationArgs,
    #[command(flatten)]
    compress: EveryCallArgs,
}

impl RelayArgs {
    /// It is not parsed by clap, whose message would repeat a password in the URL.
    pub fn upstream(&self) -> Result<Option<Upstream>> {
        self.upstream.as_deref().map(str::parse).transpose().context("cannot use --upstream")
    }

    pub fn start(&self, session: Session) -> Result<Proxy> {
        let settings = self.conversation.settings(self.compress.options()?, Retrieval::IfToolSeen);
        Proxy::new(settings, session)
    }
}

pub fn run(args: &ProxyArgs, store: &StoreArgs) -> Result<Status> {
    let session = store.session();
    let upstream = match (args.relay.upstream()?, session.config.place(|it| it.upstream.clone())) {
        (None, Some(url)) => Some(url.parse().context("cannot use the settings' upstream")?),
        (given, _) => given,
    };
    let proxy = args.relay.start(session)?;
    let to =
        upstream.as_ref().map_or_else(|| "each request's provider".to_owned(), Upstream::to_string);
    let interrupt = Interrupt::catch()?;
    let address = proxy.listen(args.port, upstream)?;
    warn(&format!("listening on http://{address} for {to}"));
    proxy.serve_during(move || interrupt.wait())??;
    Ok(Status::Success)
}
