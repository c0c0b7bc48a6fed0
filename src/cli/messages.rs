//! `headroom messages`

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::Status;
use super::args::{CompressArgs, StoreArgs};
use super::hook::PolicyArgs;
use crate::Options;
use crate::agents::messages::{Retrieval, Role, Settings, shorten};
use crate::os::Stdout;
use crate::session::warn;

#[derive(Args)]
#[command(after_help = "A budget applies to each result, not to the whole body.")]
pub struct MessagesArgs {
    /// An OpenAI, Anthropic, Gemini or Bedrock request body [default: stdin]
    file: Option<PathBuf>,
    /// Shorten the text of these roles too
    #[arg(long, value_name = "ROLES", value_delimiter = ',', ignore_case = true)]
    role: Vec<Role>,
    #[command(flatten)]
    conversation: ConversationArgs,
    #[command(flatten)]
    compress: CompressArgs,
}

// The options that `messages`, `proxy` and `wrap` share. A doc comment here would become their help.
#[derive(Args)]
pub struct ConversationArgs {
    /// Also fold what a file read repeats from an earlier result
    #[arg(long)]
    rereads: bool,
    /// Take it that the model can retrieve, though no tool of its looks like a shell or like ours
    #[arg(long)]
    can_retrieve: bool,
    #[command(flatten)]
    policy: PolicyArgs,
}

impl ConversationArgs {
    /// `retrieval` holds unless the user says that the model can retrieve.
    pub fn settings(&self, options: Options, retrieval: Retrieval) -> Settings {
        Settings {
            options,
            policy: self.policy.policy(),
            roles: Vec::new(),
            rereads: self.rereads,
            retrieval: if self.can_retrieve { Retrieval::Always } else { retrieval },
        }
    }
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
    let settings =
        args.conversation.settings(args.compress.options()?, Retrieval::UnlessToolsLackIt);
    let (mut session, settings) =
        (store.session(), Settings { roles: args.role.clone(), ..settings });
    let mut body = Vec::new();
    if let Some(file) = args.file.as_ref().filter(|file| *file != "-") {
        body = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    } else {
        ensure!(!io::stdin().is_terminal(), "pipe a request body into it, or name a file");
        io::stdin().read_to_end(&mut body).context("cannot read stdin")?;
    }
    if !session.disabled {
        match shorten(&body, &settings, &mut session) {
            Ok(short) => body = short.into_bytes(),
            Err(error) => warn(&format!("{error:#}; it passes unchanged")),
        }
    }
    Stdout.write_all(&body)?;
    Ok(Status::Success)
}
