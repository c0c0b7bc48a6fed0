//! `headroom messages`

use std::io::{self, IsTerminal, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;

use super::Status;
use super::args::{CompressArgs, StoreArgs};
use super::hook::PolicyArgs;
use crate::agents::messages::{Role, shorten};
use crate::os::Stdout;
use crate::session::warn;

#[derive(Args)]
#[command(after_help = "A budget applies to each result, not to the whole body.")]
pub struct MessagesArgs {
    /// An OpenAI, Anthropic or Gemini request body [default: stdin]
    file: Option<PathBuf>,
    /// Shorten the text of these roles too
    #[arg(long, value_name = "ROLES", value_delimiter = ',', ignore_case = true)]
    role: Vec<Role>,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    compress: CompressArgs,
}

pub fn run(args: &MessagesArgs, store: &StoreArgs) -> Result<Status> {
    let (mut session, options) = (store.session(), args.compress.options()?);
    let mut body = Vec::new();
    if let Some(file) = args.file.as_ref().filter(|file| *file != "-") {
        body = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    } else {
        ensure!(!io::stdin().is_terminal(), "pipe a request body into it, or name a file");
        io::stdin().read_to_end(&mut body).context("cannot read stdin")?;
    }
    if !session.disabled {
        let work = AssertUnwindSafe(|| {
            shorten(&body, &args.role, &args.policy.policy(), &options, &mut session)
        });
        match catch_unwind(work).unwrap_or_else(|_| Err(anyhow!("internal error"))) {
            Ok(short) => body = short.into_bytes(),
            Err(error) => warn(&format!("{error:#}; it passes unchanged")),
        }
    }
    Stdout.write_all(&body)?;
    Ok(Status::Success)
}
