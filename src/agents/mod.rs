//! The ways an agent reaches the filter: a wrapped command, hooks, MCP, chat requests and a proxy.

pub mod cut;
mod envelope;
pub mod hook;
mod json;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod messages;
mod pieces;
mod policy;
#[cfg(feature = "proxy")]
pub mod proxy;
mod reading;
pub mod settings;
mod shell;
mod splice;
#[cfg(feature = "proxy")]
pub mod wrap;

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::session::Session;
use crate::{Options, os};
pub use json::parse_json;
pub use pieces::Pieces;
pub use policy::{Policy, Verdict, runs};

#[derive(Clone, Copy, PartialEq)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    Opencode,
}

impl Agent {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor, Self::Opencode];

    /// The name that its makers give it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "OpenAI Codex CLI",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "GitHub Copilot CLI",
            Self::Cursor => "Cursor",
            Self::Opencode => "OpenCode",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
            Self::Opencode => "opencode",
        }
    }

    /// The folder that the user's settings lie in or under. Most agents let a variable move it.
    pub fn home(self) -> Option<PathBuf> {
        let (name, usual) = match self {
            Self::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
            Self::Gemini => ("GEMINI_CLI_HOME", ""),
            Self::Copilot => ("COPILOT_HOME", ".copilot"),
            Self::Cursor => return dirs::home_dir(),
            Self::Opencode => ("XDG_CONFIG_HOME", ".config"),
        };
        let moved = std::env::var_os(name).filter(|folder| !folder.is_empty());
        moved.map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(usual)))
    }

    /// The bytes of a command's output that the agent shows uncut, less room for its own heading.
    pub fn shell_cut(self, failed: bool) -> usize {
        match self {
            Self::Claude if failed => 9_500,
            Self::Claude => 29_000,
            Self::Codex | Self::Gemini => 39_000,
            // Cursor's is not documented, so it gets the least of the others'.
            Self::Copilot | Self::Cursor => 19_500,
            Self::Opencode => 49_000,
        }
    }

    /// How much of [`Self::shell_cut`] this output takes up.
    pub fn weight(self, output: &[u8]) -> usize {
        // OpenCode also cuts at 2,000 lines.
        let per_line = if self == Self::Opencode { 25 } else { 0 };
        output.len().max(per_line * memchr::memchr_iter(b'\n', output).count())
    }
}

/// The flags that make another `headroom` shorten as this session does. They name no store, as
/// the model's own `headroom retrieve` would not look there.
pub fn flags(session: &Session, options: &Options) -> Vec<String> {
    let mut flags = option_flags(options);
    flags.extend(options.redaction.is_everywhere.then(|| "--redact".to_owned()));
    flags.extend(session.config.named().map(|path| format!("--config={}", path.display())));
    flags.extend(session.store.is_none().then(|| "--no-store".to_owned()));
    flags
}

/// The flags for those options that suit every call of an agent.
fn option_flags(options: &Options) -> Vec<String> {
    let mut flags = Vec::from_iter(options.budget.map(|budget| format!("-b{budget}")));
    flags.extend(options.lossless.then(|| "--lossless".to_owned()));
    flags.extend(options.focus.keep.iter().map(|pattern| format!("--keep={pattern}")));
    flags.extend(options.focus.rules.iter().map(|rule| format!("--drop={}", rule.pattern)));
    flags
}

/// Our absolute path, as another `headroom` may come first in an agent's `PATH`. A link in
/// `PATH` is preferred to its target, which a package manager moves with each release.
pub fn own_path() -> Result<String> {
    let own = std::env::current_exe().context("cannot find this program's path")?;
    let path = path_to_us().unwrap_or(own);
    let path = path.to_str().context("this program's path is not UTF-8")?;
    // Every shell on Windows takes slashes, but bash takes a backslash for an escape.
    Ok(path.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// What `headroom` names in `PATH`, if that is this program.
pub fn path_to_us() -> Option<PathBuf> {
    let (found, own) = (in_path("headroom")?, std::env::current_exe().ok()?);
    (found.is_absolute() && found.canonicalize().ok()? == own.canonicalize().ok()?).then_some(found)
}

/// The program that this name stands for in `PATH`.
pub fn in_path(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).find_map(|folder| os::program_at(folder.join(name)))
}
