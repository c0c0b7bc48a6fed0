//! `headroom init`

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::agent::{EveryCallArgs, PolicyArgs};
use super::args::StoreArgs;
use super::{Status, report};
use crate::agents::hook::CAN_REWRITE;
use crate::agents::settings::{self, Install};
use crate::agents::{self, Agent};
use crate::config::Config;
use crate::session::warn;
use crate::{Store, text};

#[derive(Args)]
pub struct InitArgs {
    /// The agent to set up; without one, the agents are listed
    #[arg(ignore_case = true)]
    agent: Option<Agent>,
    /// Remove the hook, and nothing else
    #[arg(long, requires = "agent", conflicts_with_all = ["rewrite", "include", "exclude"])]
    undo: bool,
    /// Also wrap commands in `headroom run`; your permission rules then see the wrapper
    #[arg(long, requires = "agent")]
    rewrite: bool,
    /// Change the settings of the project in this directory, not the user's
    #[arg(long)]
    project: bool,
    /// Show the change without making it
    #[arg(short = 'n', long)]
    dry_run: bool,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    compress: EveryCallArgs,
}

pub fn run(args: &InitArgs, store: &StoreArgs) -> Result<Status> {
    let &InitArgs { agent, undo, rewrite, project, dry_run, ref policy, ref compress } = args;
    let Some(agent) = agent else { return list(project) };
    ensure!(
        !(rewrite && agent == Agent::Cursor),
        "Cursor may take a hook's rewrite as approval of the command, so it is not offered"
    );
    ensure!(!rewrite || CAN_REWRITE, "--rewrite needs a Unix shell; use `headroom wrap`");
    let own = agents::own_path()?;
    let (session, options) = (store.session(), compress.options()?);
    let hook = vec![own.clone(), "hook".into(), agent.name().into()];
    let words = [hook, policy.policy().flags(), agents::flags(&session, &options)].concat();
    let install = (!undo).then_some(Install { words, rewrite });
    let path = settings::path(agent, project)?;
    let refusal = || format!("{} is left as it is", path.display());
    let old = settings::read(&path).with_context(refusal)?;
    let new = settings::edit(agent, old.as_deref(), install.as_ref()).with_context(refusal)?;
    if new != old && !dry_run {
        settings::save(&path, new.as_deref()).with_context(refusal)?;
    }

    let (mut out, name) = (report::stdout(), shown(&path));
    if new == old {
        writeln!(out, "{name} {}.", if undo { "has no hook of ours" } else { "is up to date" })?;
    } else {
        for line in settings::diff(&name, &old.unwrap_or_default(), &new.unwrap_or_default()) {
            writeln!(out, "{}", text::inert(&line))?;
        }
        let outcome =
            if dry_run { "Nothing was written." } else { "Restart the agent to apply it." };
        writeln!(out, "\n{outcome}")?;
    }
    if !undo {
        writeln!(out, "{}", effect(agent, rewrite, &text::inert(&shlex::try_quote(&own)?)))?;
    }
    if !undo && session.config.redaction(&options).is_everywhere {
        writeln!(out, "A hook masks only the output that it can replace, and sees no file tool.")?;
        if !matches!(agent, Agent::Copilot | Agent::Cursor) {
            writeln!(out, "`headroom wrap --redact {}` masks every result.", agent.name())?;
        }
    }
    if !undo && let Some(store) = session.store.as_ref().map(Store::path) {
        // The model's own `headroom retrieve` is given no --config.
        let own = Config::load(None, Path::new(""));
        let usual = own.place(|it| it.store.clone()).or_else(Store::default_path);
        if usual.as_deref() != Some(store) {
            let store = text::inert(&shlex::try_quote(&store.to_string_lossy())?).into_owned();
            writeln!(out, "Start the agent with HEADROOM_STORE={store}: the hook names no store.")?;
        }
        if rewrite {
            let folder = shown(store.parent().unwrap_or(store));
            writeln!(out, "A sandbox must let commands write to {folder}, or nothing is omitted.")?;
        }
    }
    out.flush()?;
    if !undo && agents::path_to_us().is_none() {
        warn("markers tell the model to run `headroom retrieve`: put this program first in PATH");
    }
    Ok(Status::Success)
}

fn shown(path: &Path) -> String {
    text::inert(&path.to_string_lossy()).into_owned()
}

/// Lists the agents, with the file that `init` would change for each.
fn list(project: bool) -> Result<Status> {
    let mut rows = vec![["AGENT", "", "hook", "file"].map(String::from).to_vec()];
    for agent in Agent::ALL {
        let path = settings::path(agent, project)?;
        let state = match settings::installed(agent, &path) {
            Ok(Some(_)) => "installed",
            Ok(None) => "none",
            Err(_) => "unreadable",
        };
        let file = path.to_string_lossy();
        rows.push([agent.name(), agent.title(), state, &file].map(String::from).to_vec());
    }
    let mut out = report::stdout();
    report::table(&rows, 0..0, &mut out)?;
    writeln!(out, "\n`headroom init AGENT` installs the hook, and `headroom doctor` checks it.")?;
    out.flush()?;
    Ok(Status::Success)
}

/// What the hook does in this agent, and what that means for permissions.
fn effect(agent: Agent, rewrite: bool, own: &str) -> String {
    let name = agent.name();
    let effect = if rewrite {
        format!(
            "Plain commands now run as `{own} run --fit {name} -- COMMAND`.\n\
             The hook approves nothing, but your permission rules see that line, not COMMAND:\n\
             - an allow rule for COMMAND stops matching, so you are asked more often;\n\
             - a deny rule for COMMAND stops matching too: name such commands in --exclude;\n\
             - never allow `headroom run` as a whole, as that allows every command."
        )
    } else {
        let limit = match agent {
            Agent::Claude => "Claude Code lets no hook replace the output of a failed command",
            Agent::Codex => "Codex cuts output over 40 KB before a hook sees it",
            Agent::Gemini => "Gemini CLI presents output that a hook replaces as a tool error",
            Agent::Cursor => {
                return "The results of MCP tools are shortened. Cursor lets no hook replace a \
                    command's output:\nadd a rule that asks for `headroom run -- COMMAND`. \
                    Your permission rules are not affected."
                    .to_owned();
            }
            Agent::Copilot | Agent::Opencode => "",
        };
        let or_rewrite =
            if CAN_REWRITE { &format!(" or `headroom init {name} --rewrite`") } else { "" };
        let offer = format!("\n{limit};\n`headroom wrap {name}`{or_rewrite} avoids that.");
        "Output is shortened after a command has run, so your permission rules are not affected."
            .to_owned()
            + if limit.is_empty() { "" } else { &offer }
    };
    if agent != Agent::Codex {
        return effect;
    }
    let limit = codex_limit(rewrite);
    format!(
        "{effect}\n\n{limit}.\n`headroom wrap codex` shortens all that the model reads.\n\
        Codex skips a new or changed hook until you trust it with /hooks."
    )
}

/// What the hook cannot do for the models that call tools from JavaScript.
pub(super) fn codex_limit(rewrite: bool) -> &'static str {
    if rewrite {
        "Codex's default model runs commands from scripts, and output that a script reads stays whole"
    } else {
        "Codex's default model runs commands from scripts, whose output this hook cannot shorten"
    }
}
