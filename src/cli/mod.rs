//! The command line: its arguments, and one file for each subcommand.

mod agent;
mod args;
mod diff;
mod doctor;
mod expand;
mod filter;
mod hook;
mod init;
mod input;
mod manual;
#[cfg(feature = "mcp")]
mod mcp;
mod messages;
#[cfg(feature = "proxy")]
mod proxy;
mod report;
mod retrieve;
mod run;
mod savings;
mod store;
mod suggest;
mod trust;
#[cfg(feature = "proxy")]
mod wrap;

use std::io::{self, ErrorKind};
use std::process::{self, ExitCode};

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::session::warn;
use args::StoreArgs;

const EXAMPLES: &str = "\
Examples:
  kubectl logs api | headroom                 a digest of a long log
  headroom run -- cargo test                  the same for a command, keeping its exit status
  headroom -q 'why did ORD-42 fail' app.log   favour what bears on a question
  gh api repos/cli/cli/pulls | headroom -b 2000
  headroom retrieve 23769fb19ad8 --grep FATAL -C 3
  headroom wrap claude                        shorten all that an agent reads, for one run
  headroom init claude                        shorten an agent's command output from now on";

/// Shortens tool output for a language model: the fewest tokens that still hold the answer
///
/// Reads stdin or files, recognises the format and prints a shorter form. If that omits
/// anything, the original is kept in a local SQLite file, and the first line says how to get
/// it back.
#[derive(Parser)]
#[command(name = "headroom", version, after_help = EXAMPLES, disable_help_subcommand = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    filter: filter::FilterArgs,
    #[command(flatten)]
    store: StoreArgs,
}

// Deferred, so that a call builds the options of its own subcommand only.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print an original, or part of it
    Retrieve(retrieve::RetrieveArgs),
    /// Undo a lossless form; anything else passes unchanged
    Expand(expand::ExpandArgs),
    /// Show the output beside the original, with dropped lines marked `-`
    Diff(diff::DiffArgs),
    /// Report the tokens saved, net of retrievals
    Savings(savings::SavingsArgs),
    /// List the stored originals
    List,
    /// Erase a stored original, or everything
    Forget(store::ForgetArgs),
    /// Prune old originals now
    Gc,
    /// Run a command and shorten its output, keeping its exit status
    Run(run::RunArgs),
    /// Answer an agent's hook request on stdin
    Hook(hook::HookArgs),
    /// Install the hook in an agent's settings, or remove it
    Init(init::InitArgs),
    /// Check the installation, the settings, the store and each agent's hook
    Doctor,
    /// Approve this project's headroom.toml, as it is now
    Trust(trust::TrustArgs),
    /// Serve the Model Context Protocol over stdio
    #[cfg(feature = "mcp")]
    Mcp(agent::EveryCallArgs),
    /// Shorten the tool results in a chat request body
    Messages(messages::MessagesArgs),
    /// Serve an HTTP proxy on loopback that shortens the tool results in every chat request
    #[cfg(feature = "proxy")]
    Proxy(proxy::ProxyArgs),
    /// Run an agent through a proxy of its own, changing none of its settings
    #[cfg(feature = "proxy")]
    Wrap(wrap::WrapArgs),
    /// Print the man page
    Man,
    /// Print a shell's completion script
    Completions(manual::CompletionsArgs),
}

/// How a command ended.
#[derive(Clone, Copy)]
enum Status {
    Success,
    /// `retrieve` found the original, and nothing in it matched.
    NoMatch,
    /// `doctor` found something to put right.
    FaultFound,
    /// Bad usage, an unreadable file, or an unknown or pruned hash.
    Failure,
    /// What the child of `run` or `wrap` exited with.
    Child(i32),
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::NoMatch | Status::FaultFound => 1,
            Status::Failure => 2,
            // A status has 32 bits on Windows, which `ExitCode` cannot hold.
            Status::Child(code) => u8::try_from(code).unwrap_or_else(|_| process::exit(code)),
        })
    }
}

/// The `headroom` command.
pub fn main() -> ExitCode {
    // The engine turns a panic into unchanged output; this is the one line that reports it.
    std::panic::set_hook(Box::new(|panic| {
        warn(&format!("bug: {}", panic.to_string().replace('\n', " ")))
    }));
    crate::os::survive_size_limit();
    // An agent takes any other status from a hook as a reason to block the user's command.
    if std::env::args_os().nth(1).is_some_and(|first| first == "hook") {
        let _ = std::panic::catch_unwind(status);
        return Status::Success.into();
    }
    status().into()
}

fn status() -> Status {
    let cli = match parse() {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            if !usage.use_stderr() {
                return Status::Success;
            }
            // A mistyped subcommand is taken for a file, and then its options are unknown.
            let first = std::env::args_os()
                .nth(1)
                .filter(|first| !first.as_encoded_bytes().starts_with(b"-"));
            let unknown = first.filter(|first| Cli::command().find_subcommand(first).is_none());
            unknown.and_then(|word| suggest::hint(word.as_ref())).inspect(|hint| warn(hint));
            return Status::Failure;
        }
    };
    dispatch(cli).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
        {
            return Status::Success;
        }
        warn(&format!("{error:#}"));
        Status::Failure
    })
}

fn parse() -> Result<Cli, clap::Error> {
    let matches = Cli::command().try_get_matches()?;
    // The store's options go anywhere, but a filter option before a subcommand would be ignored.
    if let Some(name) = matches.subcommand_name() {
        let filter = filter::FilterArgs::augment_args(clap::Command::new(""));
        let given = |arg: &&clap::Arg| {
            matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        if filter.get_arguments().any(|arg| given(&arg)) {
            let message =
                format!("options go after `{name}`; for a file of that name, write ./{name}");
            return Err(Cli::command().error(clap::error::ErrorKind::ArgumentConflict, message));
        }
    }
    Cli::from_arg_matches(&matches)
}

fn dispatch(Cli { command, filter, store }: Cli) -> Result<Status> {
    match command {
        None => filter::run(&filter, &store),
        Some(Command::Retrieve(args)) => retrieve::run(&args, &store),
        Some(Command::Expand(args)) => expand::run(&args),
        Some(Command::Diff(args)) => diff::run(&args, &store),
        Some(Command::Savings(args)) => savings::run(&args, &store),
        Some(Command::List) => store::list(&store),
        Some(Command::Forget(args)) => store::forget(&args, &store),
        Some(Command::Gc) => store::gc(&store),
        Some(Command::Run(args)) => run::run(&args, &store),
        Some(Command::Hook(args)) => hook::run(&args, &store),
        Some(Command::Init(args)) => init::run(&args, &store),
        Some(Command::Trust(args)) => trust::run(&args),
        Some(Command::Doctor) => doctor::run(&store),
        #[cfg(feature = "mcp")]
        Some(Command::Mcp(args)) => mcp::run(&args, &store),
        Some(Command::Messages(args)) => messages::run(&args, &store),
        #[cfg(feature = "proxy")]
        Some(Command::Proxy(args)) => proxy::run(&args, &store),
        #[cfg(feature = "proxy")]
        Some(Command::Wrap(args)) => wrap::run(&args, &store),
        Some(Command::Man) => manual::man(),
        Some(Command::Completions(args)) => manual::completions(&args),
    }
}
