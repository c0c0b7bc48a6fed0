//! The arguments that the subcommands for agents share.

use anyhow::{Result, ensure};
use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::args::CompressArgs;
use crate::Options;
use crate::agents::messages::{Reads, Retrieval, Settings};
use crate::agents::{Agent, Policy};

impl ValueEnum for Agent {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let aliases = (*self == Self::Claude).then_some("claude-code");
        Some(PossibleValue::new(self.name()).help(self.title()).aliases(aliases))
    }
}

// The filter's options, less those that can only suit one input. A doc comment here would become
// the description of each subcommand that has them.
#[derive(Args)]
#[command(mut_arg("query", |arg| arg.hide(true)), mut_arg("format", |arg| arg.hide(true)))]
pub struct EveryCallArgs {
    #[command(flatten)]
    compress: CompressArgs,
}

impl EveryCallArgs {
    pub fn options(&self) -> Result<Options> {
        let options = self.compress.options()?;
        let is_general = options.focus.query.is_none() && options.format.is_none();
        ensure!(is_general, "--query and --format suit one input, not every call of an agent");
        Ok(options)
    }
}

#[derive(Args)]
pub struct PolicyArgs {
    /// Shorten only these commands, even if they read files: 'cargo,kubectl logs' (repeatable)
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',')]
    include: Vec<String>,
    /// Leave these commands alone: 'terraform,git show' (repeatable)
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',')]
    exclude: Vec<String>,
}

impl PolicyArgs {
    pub fn policy(&self) -> Policy {
        Policy { include: self.include.clone(), exclude: self.exclude.clone() }
    }
}

#[derive(Args)]
pub struct ReadArgs {
    /// Keep file reads byte for byte
    #[arg(long, overrides_with = "rereads")]
    exact_reads: bool,
    /// Fold what a file read repeats from an earlier one, and thin its line numbers [default]
    #[arg(long)]
    rereads: bool,
}

impl ReadArgs {
    pub fn reads(&self) -> Option<Reads> {
        self.exact_reads.then_some(Reads::Exact).or(self.rereads.then_some(Reads::Folded))
    }
}

// The options that `messages`, `proxy` and `wrap` share. A doc comment here would become their help.
#[derive(Args)]
pub struct ConversationArgs {
    #[command(flatten)]
    reads: ReadArgs,
    /// Turn old results into stubs that the model can retrieve, when the prompt cache allows
    #[arg(long)]
    retire: bool,
    /// Switch on the provider's tool search for a long list of tools
    #[arg(long)]
    defer_tools: bool,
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
            reads: self.reads.reads(),
            retire: self.retire,
            defer_tools: self.defer_tools,
            retrieval: if self.can_retrieve { Retrieval::Always } else { retrieval },
        }
    }
}
