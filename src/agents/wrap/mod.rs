//! Starts an agent so that it talks to its usual server through our proxy. The agent is told by
//! its environment and arguments, and none of its files is changed.

mod claude;
mod codex;
mod gemini;
mod opencode;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::Agent;
use super::proxy::{Proxy, Upstream};
use crate::session::warn;
use crate::{os, text};

/// The agents that can be pointed at a proxy.
pub const AGENTS: [Agent; 4] = [Agent::Claude, Agent::Codex, Agent::Gemini, Agent::Opencode];

/// What the user asked for on our command line.
pub struct Wishes {
    /// A server that goes before the agent's settings.
    pub upstream: Option<Upstream>,
    /// Whether to use the proxy even if that turns off an organisation's settings.
    pub skips_managed_settings: bool,
}

pub struct Launch<'p> {
    proxy: &'p Proxy,
    upstream: Option<Upstream>,
    skips_managed_settings: bool,
    /// The folder of the user's settings for the agent.
    home: PathBuf,
    args: Vec<OsString>,
    env: Vec<(&'static str, OsString)>,
    /// Holds the files that are made for this run. It must outlive the agent.
    scratch: TempDir,
}

impl<'p> Launch<'p> {
    /// Opens the ports that this agent needs.
    pub fn new(
        agent: Agent,
        args: &[OsString],
        proxy: &'p Proxy,
        Wishes { upstream, skips_managed_settings }: Wishes,
    ) -> Result<Self> {
        let scratch =
            TempDir::with_prefix("headroom-").context("cannot make a temporary folder")?;
        let home = agent.home().unwrap_or_default();
        let mut launch = Self {
            proxy,
            upstream,
            skips_managed_settings,
            home,
            args: args.to_vec(),
            env: Vec::new(),
            scratch,
        };
        match agent {
            Agent::Claude => claude::redirect(&mut launch)?,
            Agent::Codex => codex::redirect(&mut launch)?,
            Agent::Gemini => gemini::redirect(&mut launch)?,
            Agent::Opencode => opencode::redirect(&mut launch)?,
            Agent::Copilot | Agent::Cursor => bail!("{} cannot be wrapped", agent.title()),
        }
        launch.bypass_http_proxy();
        Ok(launch)
    }

    /// Makes `headroom retrieve` in the agent's shell find this program and this store.
    pub fn offer_retrieval(&mut self, store: &Path) -> Result<()> {
        self.set("HEADROOM_STORE", std::path::absolute(store)?);
        if super::path_to_us().is_none() {
            // Our own folder may hold other programs, which must not come first too.
            let folder = self.scratch.path().join("bin");
            std::fs::create_dir(&folder)?;
            os::link_program(super::own_path()?.as_ref(), &folder.join("headroom"))?;
            let path = std::env::var_os("PATH").unwrap_or_default();
            self.set(
                "PATH",
                std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path)))?,
            );
        }
        Ok(())
    }

    pub fn command(&self, program: &OsStr) -> Command {
        let mut command = os::command(program);
        command.args(&self.args).envs(self.env.iter().cloned());
        command
    }

    /// Opens a port, and gives the base URL that stands in for `base`. `version` is the path that
    /// the agent expects a base URL to end in.
    fn stand_in(&self, base: &str, version: &str) -> Result<String> {
        if self.upstream.is_some() {
            return self.listen(self.upstream.clone(), version);
        }
        let mut server: Upstream = base.parse().context("cannot use the agent's own base URL")?;
        let path = server.take_path();
        self.listen(Some(server), &path)
    }

    /// The same, where the request decides among the servers of the company that `name` stands for.
    fn stand_in_for_company(&self, name: &str, version: &str) -> Result<String> {
        match self.upstream {
            Some(_) => self.listen(self.upstream.clone(), version),
            None => self.listen(None, &format!("{name}{version}")),
        }
    }

    fn listen(&self, upstream: Option<Upstream>, path: &str) -> Result<String> {
        Ok(format!("http://{}{path}", self.proxy.listen(0, upstream)?))
    }

    /// Lets some of the agent's requests go directly, and says why.
    fn leave(&self, reason: &str) -> Result<()> {
        ensure!(!self.proxy.redacts(), "not started, as secrets would not be masked: {reason}");
        warn(&format!("not shortened: {reason}"));
        Ok(())
    }

    /// Only the agent knows whether it will take the server from this file, as it may first ask
    /// whether the user trusts a folder with their key.
    fn leave_to_agent(&self, file: &Path) -> Result<()> {
        self.leave(&format!("{} names a server; to use it, give --upstream", file.display()))
    }

    fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.env.push((name, value.into()));
    }

    /// Writes settings that hold for this run alone.
    fn scratch_file(&self, name: &str, settings: &Value) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        os::create_private(&path)?.write_all(settings.to_string().as_bytes())?;
        Ok(path)
    }

    /// Each use of an option among the agent's arguments.
    fn options(&self, names: &[&str]) -> Vec<Given> {
        let words: Vec<_> = self
            .args
            .iter()
            .map(|arg| arg.to_string_lossy())
            .take_while(|arg| arg != "--")
            .collect();
        let given = |at: usize, name: &str| {
            let (value, end) = match words[at].strip_prefix(name)? {
                "" => (words.get(at + 1)?.as_ref(), at + 2),
                rest if name.starts_with("--") => (rest.strip_prefix('=')?, at + 1),
                rest => (rest.trim_start_matches('='), at + 1),
            };
            Some(Given { value: value.to_owned(), words: at..end })
        };
        (0..words.len()).filter_map(|at| names.iter().find_map(|name| given(at, name))).collect()
    }

    fn has_flag(&self, name: &str) -> bool {
        self.args.iter().take_while(|&arg| arg != "--").any(|arg| arg == name)
    }

    /// A company's HTTP proxy cannot reach our port.
    fn bypass_http_proxy(&mut self) {
        let either_case = |name: &str| variable(name).or_else(|| variable(&name.to_lowercase()));
        if ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"]
            .into_iter()
            .all(|name| either_case(name).is_none())
        {
            return;
        }
        for name in ["NO_PROXY", "no_proxy"] {
            match variable(name).or_else(|| either_case("NO_PROXY")) {
                Some(hosts) if hosts == "*" => {}
                Some(hosts) => self.set(name, hosts + ",127.0.0.1"),
                None => self.set(name, "127.0.0.1"),
            }
        }
    }
}

/// An option's value, and the arguments that give it.
struct Given {
    value: String,
    words: Range<usize>,
}

/// An empty variable counts as not set.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// On Windows, the folder of this name that holds an administrator's settings.
fn program_data(name: &str) -> Option<PathBuf> {
    let root = || variable("ProgramData").unwrap_or(r"C:\ProgramData".to_owned());
    cfg!(windows).then(|| Path::new(&root()).join(name))
}

/// This folder and those above it, innermost first.
fn folders_up(start: &Path) -> Vec<PathBuf> {
    start.canonicalize().unwrap_or_default().ancestors().map(Path::to_owned).collect()
}

/// The same, up to the repository's root if there is one.
fn folders_to_root(start: &Path) -> Vec<PathBuf> {
    let mut folders = folders_up(start);
    if let Some(root) = folders.iter().position(|folder| folder.join(".git").exists()) {
        folders.truncate(root + 1);
    }
    folders
}

/// A file's text, which is empty if there is no such file.
fn read(path: &Path) -> String {
    text::decode(&std::fs::read(path).unwrap_or_default()).text.into_owned()
}

/// Settings in JSON, which may have comments. A damaged file is an error, as a guess at the server
/// could send the user's key to the wrong one.
fn read_json(path: &Path) -> Result<Value> {
    parse_jsonc(&read(path)).with_context(|| format!("cannot read {}", path.display()))
}

fn parse_jsonc(text: &str) -> Result<Value> {
    Ok(jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())?)
}
