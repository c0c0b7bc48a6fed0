//! Where each agent keeps its hooks, and that file's text with or without ours.

mod change;
mod command;
mod disk;
mod file;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Agent;
use super::splice::Node;
pub use change::diff;
use command::Shell;
pub use disk::{read, save};
use file::SettingsFile;

const PLUGIN: &str = include_str!("../opencode.js");
const PLUGIN_SETTINGS: &str = "{ hook: [], rewrite: false }";
/// A hook takes milliseconds, and a second or two on the largest output.
const TIMEOUT_SECONDS: u32 = 30;
/// Copilot's name for its shell tool, and for the key that holds a hook's command line.
const COPILOT_SHELL: &str = if cfg!(windows) { "powershell" } else { "bash" };

/// What to install.
#[derive(Serialize, Deserialize)]
pub struct Install {
    /// The hook's argv.
    #[serde(rename = "hook")]
    pub words: Vec<String>,
    /// Whether it also runs before a command, to rewrite it.
    pub rewrite: bool,
}

/// The user's file, or that of the project in the working directory.
pub fn path(agent: Agent, project: bool) -> Result<PathBuf> {
    let (users, projects) = match agent {
        // Our path holds only on this machine, so it stays out of the project's shared settings.
        Agent::Claude => ("settings.json", ".claude/settings.local.json"),
        Agent::Codex => ("hooks.json", ".codex/hooks.json"),
        Agent::Gemini => (".gemini/settings.json", ".gemini/settings.json"),
        Agent::Copilot => ("hooks/headroom.json", ".github/hooks/headroom.json"),
        Agent::Cursor => (".cursor/hooks.json", ".cursor/hooks.json"),
        Agent::Opencode => ("opencode/plugins/headroom.js", ".opencode/plugins/headroom.js"),
    };
    if project {
        return Ok(std::path::absolute(projects)?);
    }
    Ok(agent.home().context("there is no home directory; use --project")?.join(users))
}

/// The file's new text, with our hook as `install` says or else without it. `None` is no file.
pub fn edit(agent: Agent, old: Option<&str>, install: Option<&Install>) -> Result<Option<String>> {
    if agent == Agent::Opencode {
        return plugin(old, install);
    }
    let blank = if is_flat(agent) { "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n" } else { "{}\n" };
    let mut text = match old.filter(|old| !old.trim().is_empty()) {
        Some(old) => old.to_owned(),
        None if install.is_none() => return Ok(old.map(str::to_owned)),
        None => blank.to_owned(),
    };
    let [before, after] = Event::both(agent);
    for (event, install) in [(after, install), (before, install.filter(|install| install.rewrite))]
    {
        let command = install.map(|install| command(agent, &install.words)).transpose()?;
        while let Some(next) = event.step(&text, command.as_deref())? {
            text = next;
        }
    }
    Ok(Some(text).filter(|text| text != blank || old == Some(blank)))
}

/// Our hook as this file has it, if it does.
pub fn installed(agent: Agent, path: &Path) -> Result<Option<Install>> {
    let Some(text) = read(path)?.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    if agent == Agent::Opencode {
        let line = text.lines().find_map(|line| line.strip_prefix("const settings = "));
        return Ok(line.and_then(|json| serde_json::from_str(json.trim_end_matches(';')).ok()));
    }
    let (file, [before, after]) = (parse(agent, &text), Event::both(agent));
    let root = file.root()?;
    let hook = after.ours(root).pop().and_then(|mut chain| chain.pop());
    let words = hook.and_then(|hook| after.words(hook));
    Ok(words.map(|words| Install { words, rewrite: !before.ours(root).is_empty() }))
}

fn plugin(old: Option<&str>, install: Option<&Install>) -> Result<Option<String>> {
    let is_ours = old.is_none_or(|old| old.lines().next() == PLUGIN.lines().next());
    ensure!(is_ours, "it was not written by this program");
    Ok(install.map(|install| PLUGIN.replace(PLUGIN_SETTINGS, &json!(install).to_string())))
}

fn command(agent: Agent, words: &[String]) -> Result<String> {
    // These two refuse the user's command if a hook fails, as it does once we are uninstalled.
    let must_not_fail = matches!(agent, Agent::Gemini | Agent::Copilot);
    let shell = Shell::of(agent);
    Ok(shell.join(words)? + if must_not_fail { shell.never_fail() } else { "" })
}

/// Whether the agent's lists hold hooks, rather than groups of them.
fn is_flat(agent: Agent) -> bool {
    matches!(agent, Agent::Copilot | Agent::Cursor)
}

fn parse(agent: Agent, text: &str) -> SettingsFile<'_> {
    SettingsFile::new(text, agent == Agent::Gemini)
}

/// One event's list of hooks.
struct Event {
    agent: Agent,
    name: &'static str,
    matcher: &'static str,
}

impl Event {
    /// The events before and after a command.
    fn both(agent: Agent) -> [Self; 2] {
        let (names, matcher) = match agent {
            Agent::Claude => (["PreToolUse", "PostToolUse"], "Bash"),
            Agent::Codex => (["PreToolUse", "PostToolUse"], "^Bash$"),
            Agent::Gemini => (["BeforeTool", "AfterTool"], "^run_shell_command$"),
            Agent::Cursor => (["preToolUse", "postToolUse"], "^MCP:"),
            _ => (["preToolUse", "postToolUse"], COPILOT_SHELL),
        };
        names.map(|name| Self { agent, name, matcher })
    }

    /// Each of our hooks, as the chain of values from the root down to it.
    fn ours<'a>(&self, root: Node<'a>) -> Vec<Vec<Node<'a>>> {
        let (hooks, list) = (root.get("hooks"), root.get("hooks").get(self.name));
        let mut ours = Vec::new();
        for entry in list.items() {
            let (trunk, group) = ([root, hooks, list, entry], entry.get("hooks"));
            ours.extend(self.is_ours(entry).then(|| trunk.to_vec()));
            let inner = group.items().into_iter().filter(|hook| self.is_ours(*hook));
            ours.extend(inner.map(|hook| [&trunk[..], &[group, hook]].concat()));
        }
        ours
    }

    /// The text after one more edit, or `None` if the list holds our `command` once, or holds no
    /// hook of ours when there is no command.
    fn step(&self, text: &str, command: Option<&str>) -> Result<Option<String>> {
        let file = parse(self.agent, text);
        let root = file.root()?;
        let (hooks, list) = (root.get("hooks"), root.get("hooks").get(self.name));
        if !root.is_object() || hooks.exists() && !hooks.is_object() {
            bail!("it is not an object with an object as `hooks`");
        }
        ensure!(!list.exists() || list.is_array(), "`hooks.{}` is not a list", self.name);
        Ok(match (command, self.ours(root).as_slice()) {
            (None, []) => None,
            (Some(command), []) => Some(self.add(&file, [root, hooks, list], command)),
            (Some(command), [chain]) => {
                let old = chain[chain.len() - 1].get(self.command_key());
                let is_stale = old.string().as_deref() != Some(command);
                is_stale.then(|| file.replace(old, command))
            }
            (_, [.., chain]) => Some(self.remove(&file, chain)),
        })
    }

    fn command_key(&self) -> &'static str {
        if self.agent == Agent::Copilot { COPILOT_SHELL } else { "command" }
    }

    fn words(&self, hook: Node) -> Option<Vec<String>> {
        Shell::of(self.agent).split(&hook.text(self.command_key()))
    }

    /// The Python tool of the same name writes hooks too, but never `headroom hook AGENT`.
    fn is_ours(&self, hook: Node) -> bool {
        let words = self.words(hook).unwrap_or_default();
        let [program, verb, agent, ..] = words.as_slice() else { return false };
        let is_us =
            ["headroom", "headroom.exe"].iter().any(|name| Path::new(program).ends_with(name))
                || super::own_path().is_ok_and(|own| own == *program);
        is_us && verb == "hook" && agent == self.agent.name()
    }

    fn add(&self, file: &SettingsFile, [root, hooks, list]: [Node; 3], command: &str) -> String {
        let (matcher, timeout) = (self.matcher, TIMEOUT_SECONDS);
        let group = |hook: Value| json!({"matcher": matcher, "hooks": [hook]});
        let entry = match self.agent {
            Agent::Copilot => json!({
                "type": "command", "matcher": matcher, COPILOT_SHELL: command, "timeoutSec": timeout
            }),
            Agent::Cursor => json!({"command": command, "matcher": matcher, "timeout": timeout}),
            Agent::Gemini => group(json!({
                "type": "command", "name": "headroom", "command": command, "timeout": timeout * 1000
            })),
            _ => group(json!({"type": "command", "command": command, "timeout": timeout})),
        };
        if list.exists() {
            file.append(list, None, &entry)
        } else if hooks.exists() {
            file.append(hooks, Some(self.name), &json!([entry]))
        } else {
            file.append(root, Some("hooks"), &json!({self.name: [entry]}))
        }
    }

    /// Removes the hook at the end of the chain, with whatever held nothing else.
    fn remove(&self, file: &SettingsFile, chain: &[Node]) -> String {
        // The flat formats require their `hooks`, even when it is empty.
        let (top, mut at) = (1 + usize::from(is_flat(self.agent)), chain.len() - 1);
        // A group, which comes after the root, `hooks` and the list, goes with its own `hooks`.
        let is_group = |at: usize| at == 3;
        while at > top && (chain[at - 1].children().len() == 1 || is_group(at - 1)) {
            at -= 1;
        }
        file.remove(chain[at - 1], chain[at])
    }
}
