//! `headroom doctor`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use indicatif::{DecimalBytes, HumanDuration};

use super::args::StoreArgs;
use super::init::codex_limit;
use super::{Status, report, trust};
use crate::agents::{self, Agent, settings};
use crate::config::{Origin, Source, State};
use crate::session::Session;
use crate::{Store, text};

/// What was found out about one thing.
struct Finding {
    subject: &'static str,
    text: String,
    /// What to do about it, if it is a fault.
    remedy: Option<String>,
}

impl Finding {
    fn fine(subject: &'static str, text: impl Into<String>) -> Self {
        Self { subject, text: text.into(), remedy: None }
    }

    fn fault(subject: &'static str, text: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { subject, text: text.into(), remedy: Some(remedy.into()) }
    }
}

pub fn run(store: &StoreArgs) -> Result<Status> {
    let mut session = store.quiet_session_in(&std::env::current_dir().unwrap_or_default());
    let own = agents::own_path()?;
    let mut findings = vec![program(&own), store_finding(&mut session)];
    findings.extend(session.config.sources.iter().map(settings_finding));
    if session.disabled {
        let text = "HEADROOM_DISABLE is set, so everything passes unchanged";
        findings.push(Finding::fault("settings", text, "unset it"));
    }
    findings.extend(Agent::ALL.into_iter().flat_map(|agent| hooks(agent, session.store.as_ref())));
    let mut out = report::stdout();
    print(&findings, &mut out)?;
    out.flush()?;
    let has_fault = findings.iter().any(|finding| finding.remedy.is_some());
    Ok(if has_fault { Status::FaultFound } else { Status::Success })
}

fn print(findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Vec::new();
    let mut row = |cells: [&str; 3]| rows.push(cells.map(String::from).to_vec());
    for Finding { subject, text, remedy } in findings {
        row([subject, if remedy.is_some() { "FAULT" } else { "ok" }, text]);
        remedy.iter().for_each(|remedy| row(["", "fix:", remedy]));
    }
    report::table(&rows, 0..0, out)
}

/// Markers tell the model to run `headroom retrieve`, so that name must lead to us.
fn program(own: &str) -> Finding {
    let folder = Path::new(own).parent().unwrap_or(Path::new("/")).display();
    match agents::in_path("headroom") {
        _ if agents::path_to_us().is_some() => {
            let version = env!("CARGO_PKG_VERSION");
            Finding::fine("program", format!("{own}, version {version}, is first in PATH"))
        }
        Some(other) => Finding::fault(
            "program",
            format!("the first `headroom` in PATH is another one: {}", other.display()),
            format!("put {folder} earlier in PATH, or a model cannot retrieve what is omitted"),
        ),
        None => Finding::fault(
            "program",
            "`headroom` is not in PATH",
            format!("add {folder} to PATH, or a model cannot retrieve what is omitted"),
        ),
    }
}

fn settings_finding(source: &Source) -> Finding {
    let path = source.path.display();
    match &source.state {
        State::Loaded(file) => match trust::ignored(file) {
            Some(ignored) if source.origin == Origin::Project => Finding::fault(
                "settings",
                format!("{path}: {ignored}"),
                "set that in your own file",
            ),
            _ => Finding::fine("settings", format!("{path}: {}", trust::contents(file))),
        },
        State::Untrusted => Finding::fault(
            "settings",
            format!("{path} is not trusted, or has changed since, and is ignored"),
            "read it, and run `headroom trust`",
        ),
        State::Broken { message, .. } => {
            Finding::fault("settings", message, "correct it; nothing is omitted until then")
        }
    }
}

fn store_finding(session: &mut Session) -> Finding {
    let Some(store) = &mut session.store else {
        return Finding::fine("store", "switched off, so nothing is omitted");
    };
    let path = store.path().display().to_string();
    match store.examine() {
        Ok(None) => Finding::fine("store", format!("{path} will be created on first use")),
        Ok(Some(health)) if health.damaged.is_empty() => {
            let (originals, bytes) =
                (text::counted(health.originals, "original"), DecimalBytes(health.bytes));
            Finding::fine("store", format!("{path} is sound, with {originals} of {bytes}"))
        }
        Ok(Some(health)) => Finding::fault(
            "store",
            format!("{path} has damaged copies of {}", health.damaged.join(", ")),
            "run their commands again, or erase each with `headroom forget HASH`",
        ),
        Err(error) if Store::is_damage_error(&error) => Finding::fault(
            "store",
            format!("{path} is damaged"),
            "run `headroom gc`, which sets it aside and starts a new one",
        ),
        Err(error) => Finding::fault(
            "store",
            format!("{error:#}"),
            "nothing is omitted until that is put right, or HEADROOM_STORE names another file",
        ),
    }
}

/// The hook in the user's settings and in those of the project in this directory.
fn hooks(agent: Agent, store: Option<&Store>) -> Vec<Finding> {
    let name = agent.name();
    // In the home directory the two can be one file.
    let is_one_file = settings::path(agent, false).ok() == settings::path(agent, true).ok();
    let scopes: &[bool] = if is_one_file { &[false] } else { &[false, true] };
    let findings: Vec<_> =
        scopes.iter().filter_map(|&project| hook(agent, project, store)).collect();
    if findings.is_empty() {
        return vec![Finding::fine(name, format!("no hook; `headroom init {name}` adds it"))];
    }
    findings
}

fn hook(agent: Agent, project: bool, store: Option<&Store>) -> Option<Finding> {
    let path = &settings::path(agent, project).ok()?;
    let (name, file) = (agent.name(), path.display());
    let init = format!("`headroom init {name}{}`", if project { " --project" } else { "" });
    let install = match settings::installed(agent, path) {
        Ok(install) => install?,
        Err(error) => {
            let remedy = format!("correct the file, then run {init}");
            return Some(Finding::fault(name, format!("{file}: {error:#}"), remedy));
        }
    };
    let program = install.words.first()?;
    let is_path = program.contains(std::path::is_separator);
    let found = if is_path { Some(program.into()) } else { agents::in_path(program) };
    let identity = |path: PathBuf| path.canonicalize().ok();
    let (hooked, own) = (found.and_then(identity), std::env::current_exe().ok().and_then(identity));
    if hooked != own {
        let cause = if hooked.is_none() { "does not exist" } else { "is not this program" };
        let text = format!("the hook in {file} runs {program}, which {cause}");
        return Some(Finding::fault(name, text, format!("run {init} again")));
    }
    let hook = format!("hook in {file}{}", if install.rewrite { ", with --rewrite" } else { "" });
    let limit = match agent {
        Agent::Codex => format!(". {}: use `headroom wrap codex`", codex_limit(install.rewrite)),
        _ => String::new(),
    };
    let records = !install.words.iter().any(|word| word == "--no-store");
    let store = match store {
        Some(store) if records => store,
        _ => return Some(Finding::fine(name, hook + &limit)),
    };
    let activity = match store.last_hook(name) {
        Some(time) => {
            format!("last fired {} ago", HumanDuration(time.elapsed().unwrap_or_default()))
        }
        None => {
            let step = match agent {
                Agent::Codex => "trust the hook with /hooks, and have it run a command",
                Agent::Cursor => "and have it call an MCP tool",
                _ => "and have it run a command",
            };
            format!("not fired yet: restart the agent, {step}")
        }
    };
    Some(Finding::fine(name, format!("{hook}; {activity}{limit}")))
}
