//! OpenCode has a server for each provider. It merges several files of settings, and those in
//! `OPENCODE_CONFIG_CONTENT` go last.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::{Launch, folders_up, parse_jsonc, read_json, variable};
use crate::agents::proxy::provider::{ANTHROPIC, GEMINI, OPENAI};

const INLINE: &str = "OPENCODE_CONFIG_CONTENT";
/// Providers that read a variable when the settings name no server, and their usual servers. An
/// entry in the settings would do too, but it would offer their models to a user who has no key.
const BY_VARIABLE: [(&str, &str); 2] =
    [("ANTHROPIC_BASE_URL", ANTHROPIC), ("OPENAI_BASE_URL", OPENAI)];

pub fn redirect(launch: &mut Launch) -> Result<()> {
    for (name, usual) in BY_VARIABLE {
        let base = variable(name).unwrap_or_else(|| format!("{usual}/v1"));
        let url = launch.stand_in(Some(&base), "/v1")?;
        launch.set(name, url);
    }
    let mut inline = parse_jsonc(&variable(INLINE).unwrap_or_default())
        .with_context(|| format!("cannot read {INLINE}"))?;
    let mut servers = BTreeMap::new();
    if variable("GOOGLE_GENERATIVE_AI_API_KEY").is_some() {
        servers.insert("google".to_owned(), format!("{GEMINI}/v1beta"));
    }
    let files = files(&launch.home).into_iter().map(|file| read_json(&file));
    for settings in files.chain([Ok(inline.clone())]) {
        for (name, provider) in settings?["provider"].as_object().into_iter().flatten() {
            servers.extend(
                provider["options"]["baseURL"]
                    .as_str()
                    .map(|base| (name.clone(), substituted(base))),
            );
        }
    }
    for (name, base) in servers {
        // A provider whose address we cannot work out is left to go there directly.
        if !base.contains('{')
            && let Ok(url) = launch.stand_in(Some(&base), "/v1")
        {
            *entry(&mut inline, &["provider", &name, "options", "baseURL"]) = json!(url);
        }
    }
    if !inline.is_null() {
        launch.set(INLINE, inline.to_string());
    }
    Ok(())
}

/// The files of settings, from the weakest to the strongest.
fn files(home: &Path) -> Vec<PathBuf> {
    let both = |folder: PathBuf| [folder.join("opencode.json"), folder.join("opencode.jsonc")];
    let global = home.join("opencode");
    let mut project = folders_up();
    if let Some(root) = project.iter().position(|folder| folder.join(".git").exists()) {
        project.truncate(root + 1);
    }
    if variable("OPENCODE_DISABLE_PROJECT_CONFIG")
        .is_some_and(|value| value == "1" || value == "true")
    {
        project.clear();
    }
    let mut files = vec![global.join("config.json")];
    files.extend(both(global));
    files.extend(variable("OPENCODE_CONFIG").map(PathBuf::from));
    files.extend(project.iter().rev().cloned().flat_map(both));
    files.extend(
        project.into_iter().chain(dirs::home_dir()).flat_map(|up| both(up.join(".opencode"))),
    );
    files.extend(variable("OPENCODE_CONFIG_DIR").map(PathBuf::from).into_iter().flat_map(both));
    files
}

/// The text with its value in place of each `{env:NAME}`.
fn substituted(text: &str) -> String {
    let Some((before, rest)) = text.split_once("{env:") else { return text.to_owned() };
    let (name, after) = rest.split_once('}').unwrap_or_default();
    [before, &variable(name).unwrap_or_default(), &substituted(after)].concat()
}

/// The value at this path, with any objects on the way made.
fn entry<'v>(settings: &'v mut Value, path: &[&str]) -> &'v mut Value {
    path.iter().fold(settings, |holder, key| {
        if !holder.is_object() {
            *holder = Map::new().into();
        }
        &mut holder[key]
    })
}
