//! `headroom messages`

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::Status;
use super::agent::ConversationArgs;
use super::args::{CompressArgs, StoreArgs};
use crate::agents::messages::{Retrieval, Role, Settings, Turns};
use crate::os::Stdout;
use crate::session::warn;

#[derive(Args)]
#[command(after_help = "A budget applies to each result, not to the whole body.")]
pub struct MessagesArgs {
    /// An OpenAI, Anthropic, Gemini or Bedrock request body, or a list of messages [default: stdin]
    file: Option<PathBuf>,
    /// Shorten the text of these roles too
    #[arg(long, value_name = "ROLES", value_delimiter = ',', ignore_case = true)]
    role: Vec<Role>,
    /// As the proxy does, take it that a request with no list of tools cannot retrieve
    #[arg(long)]
    as_proxy: bool,
    #[command(flatten)]
    conversation: ConversationArgs,
    #[command(flatten)]
    compress: CompressArgs,
}

impl ValueEnum for Role {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

pub fn run(args: &MessagesArgs, store: &StoreArgs) -> Result<Status> {
    let retrieval =
        if args.as_proxy { Retrieval::IfToolSeen } else { Retrieval::UnlessToolsLackIt };
    let settings = args.conversation.settings(args.compress.options()?, retrieval);
    let (mut session, settings) =
        (store.session(), Settings { roles: args.role.clone(), ..settings });
    let redacts = session.config.options(&settings.options)?.redaction.is_everywhere;
    let mut body = Vec::new();
    if let Some(file) = args.file.as_ref().filter(|file| *file != "-") {
        body = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    } else {
        ensure!(!io::stdin().is_terminal(), "pipe a request body into it, or name a file");
        io::stdin().read_to_end(&mut body).context("cannot read stdin")?;
    }
    if !session.disabled {
        match Turns::default().shorten(&body, &settings, &mut session) {
            Ok(short) => {
                short.warning.into_iter().for_each(warn);
                body = short.body.into_bytes();
            }
            Err(error) if redacts => return Err(error.context("nothing is printed unmasked")),
            Err(error) => warn(&format!("{error:#}; it passes unchanged")),
        }
    }
    Stdout.write_all(&body)?;
    Ok(Status::Success)
}
