//! Claude Code takes its server from `ANTHROPIC_BASE_URL`. The `env` of its settings goes before
//! the real environment. From the weakest, those are `.claude.json`, the user's file, the project's
//! and `--settings`. An administrator's outrank them all, and so ours too.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Launch, folders_to_root, parse_jsonc, read, read_json, variable};
use crate::agents::proxy::provider::ANTHROPIC;

const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const CLOUDS: [&str; 3] =
    ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];
/// The features that any other base URL turns off, and the values that turn them on again. Without
/// the first, every tool is loaded up front.
const FEATURES: [(&str, &str); 2] =
    [("ENABLE_TOOL_SEARCH", "true"), ("CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING", "1")];

pub fn redirect(launch: &mut Launch) -> Result<()> {
    let is_on = |name: &&str| variable(name).is_some_and(|it| it == "1" || it == "true");
    if let Some(name) = CLOUDS.into_iter().find(is_on) {
        return launch.leave(&format!("with {name}, Claude Code takes no {BASE_URL}"));
    }
    let flag = launch.options(&["--settings"]).pop();
    let mut given = match &flag {
        Some(flag) if flag.value.trim_start().starts_with('{') => parse_jsonc(&flag.value)?,
        Some(flag) => read_json(Path::new(&flag.value))?,
        None => json!({}),
    };
    let state = read_json(&state_file(launch))?;
    let mut named = None;
    if !launch.has_flag("--restricted") {
        named = base_in(&state);
        if loads(launch, "user") {
            named = base_in(&read_json(&launch.home.join("settings.json"))?).or(named);
        }
        let is_settled = base_in(&given).is_some() || launch.upstream.is_some();
        for file in project_files(launch) {
            let project = base_in(&read_json(&file)?);
            if project.is_some() && project != named && !is_settled {
                return launch.leave_to_agent(&file);
            }
            named = named.or(project);
        }
    }
    let named = base_in(&given).or(named);
    let base = named.clone().or_else(|| variable(BASE_URL)).unwrap_or_else(|| ANTHROPIC.to_owned());
    if base.trim_end_matches('/') == ANTHROPIC {
        if !launch.skips_managed_settings
            && let Some(sign) = sign_of_managed_settings(&launch.home, &state)
        {
            return launch.leave(&format!(
                "{sign}, and behind a proxy Claude Code ignores the settings that an organisation \
                manages. `headroom init claude` keeps them; --skip-managed-settings goes without them"
            ));
        }
        for (name, on) in FEATURES.into_iter().filter(|(name, _)| variable(name).is_none()) {
            launch.set(name, on);
        }
    }
    let url = launch.stand_in(&base, "")?;
    if named.is_some() {
        ensure!(
            given.is_object() && given.get("env").is_none_or(Value::is_object),
            "--settings is not a settings object"
        );
        given["env"][BASE_URL] = url.as_str().into();
        let file = launch.scratch_file("settings.json", &given)?;
        launch
            .args
            .splice(flag.map_or(0..0, |flag| flag.words), ["--settings".into(), file.into()]);
    }
    launch.set(BASE_URL, url);
    Ok(())
}

/// An empty value undoes what weaker settings say.
fn base_in(settings: &Value) -> Option<String> {
    let url = settings["env"][BASE_URL].as_str()?;
    Some(if url.is_empty() { ANTHROPIC } else { url }.to_owned())
}

/// Where Claude Code notes its account. It lies beside the usual folder, and inside any other.
fn state_file(launch: &Launch) -> PathBuf {
    let folder = variable("CLAUDE_CONFIG_DIR").map(|_| launch.home.clone()).or_else(dirs::home_dir);
    folder.unwrap_or_default().join(".claude.json")
}

/// Whether `--setting-sources` leaves this source in.
fn loads(launch: &Launch, source: &str) -> bool {
    let listed = launch.options(&["--setting-sources"]).pop();
    listed.is_none_or(|listed| listed.value.split(',').any(|name| name.trim() == source))
}

/// The local file is also read at the repository's root, which for a worktree is the main checkout.
fn project_files(launch: &Launch) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if loads(launch, "project") {
        files.push(".claude/settings.json".into());
    }
    if loads(launch, "local") {
        let root = folders_to_root(Path::new(".")).pop().unwrap_or_default();
        let link = read(&root.join(".git"));
        let main = link.strip_prefix("gitdir: ").and_then(|to| to.split_once(".git/worktrees/"));
        let main = main.map(|(checkout, _)| root.join(checkout));
        let folders = [PathBuf::new(), root].into_iter().chain(main);
        files.extend(folders.map(|folder| folder.join(".claude/settings.local.json")));
    }
    files
}

/// Why this login may get settings from its organisation's server. Their cache alone would not do:
/// a run with `-p` may never write one.
fn sign_of_managed_settings(home: &Path, state: &Value) -> Option<String> {
    let cache = home.join("remote-settings.json");
    let is_empty = |settings: Value| settings.is_null() || settings == json!({});
    if !read_json(&cache).is_ok_and(is_empty) {
        return Some(format!("{} holds managed settings", cache.display()));
    }
    let login = read_json(&home.join(".credentials.json")).unwrap_or_default();
    let plans =
        [&state["oauthAccount"]["organizationType"], &login["claudeAiOauth"]["subscriptionType"]];
    let is_organisations = |plan: &str| plan.ends_with("team") || plan.ends_with("enterprise");
    let is_member = plans.into_iter().filter_map(Value::as_str).any(is_organisations);
    is_member.then(|| "this login is on a Team or Enterprise plan".to_owned())
}
