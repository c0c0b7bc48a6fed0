//! OpenCode has a server for each provider. It merges several files of settings, and those in
//! `OPENCODE_CONFIG_CONTENT` go last. No `*_BASE_URL` is set: the user's own programs inherit the
//! environment, and Anthropic's SDKs would add a second `/v1` to the value that OpenCode needs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::{Launch, folders_to_root, parse_jsonc, program_data, read_json, variable};
use crate::agents::proxy::provider::{ANTHROPIC, GEMINI, OPENAI};

const INLINE: &str = "OPENCODE_CONFIG_CONTENT";

/// A provider whose server OpenCode knows without being told.
struct BuiltIn {
    name: &'static str,
    /// The variables that may hold its key.
    keys: &'static [&'static str],
    /// The variable that names another server, if the settings do not.
    base_url: Option<&'static str>,
    origin: &'static str,
    version: &'static str,
}

const BUILT_IN: [BuiltIn; 3] = [
    BuiltIn {
        name: "anthropic",
        keys: &["ANTHROPIC_API_KEY"],
        base_url: Some("ANTHROPIC_BASE_URL"),
        origin: ANTHROPIC,
        version: "/v1",
    },
    BuiltIn {
        name: "openai",
        keys: &["OPENAI_API_KEY"],
        base_url: Some("OPENAI_BASE_URL"),
        origin: OPENAI,
        version: "/v1",
    },
    BuiltIn {
        name: "google",
        keys: &["GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY"],
        base_url: None,
        origin: GEMINI,
        version: "/v1beta",
    },
];

impl BuiltIn {
    fn server(&self) -> String {
        let named = self.base_url.and_then(variable);
        // Anthropic's own address is the one value to which the AI SDK adds the version.
        let named = named.filter(|base| base.trim_end_matches('/') != ANTHROPIC);
        named.unwrap_or_else(|| format!("{}{}", self.origin, self.version))
    }
}

/// What the settings say about one provider's server.
#[derive(Default)]
struct Configured {
    base_url: Option<String>,
    /// Whether some of its models may have another server, which a `baseURL` would override.
    has_other_servers: bool,
}

pub fn redirect(launch: &mut Launch) -> Result<()> {
    let mut inline = parse_jsonc(&variable(INLINE).unwrap_or_default())
        .with_context(|| format!("cannot read {INLINE}"))?;
    let (mut providers, logins) = (configured(launch, &inline)?, logins()?);
    // Such a login fetches settings from a server, and we cannot see which servers they name.
    let has_remote_settings = entries(&logins).any(|(_, login)| login["type"] == "wellknown");
    for built_in @ BuiltIn { name, keys, .. } in &BUILT_IN {
        // An entry in the settings would offer a provider's models to a user who has no key.
        let has_key = keys.iter().any(|key| variable(key).is_some()) || logins[name].is_object();
        if has_key || providers.contains_key(*name) {
            let provider = providers.entry((*name).to_owned()).or_default();
            if !provider.has_other_servers && !has_remote_settings {
                provider.base_url.get_or_insert_with(|| built_in.server());
            }
        }
    }
    for (name, provider) in providers {
        let known = provider.base_url.filter(|base| !base.contains('{'));
        if name == "openai" && logins[&name]["type"] == "oauth" {
            launch.leave(
                "with a ChatGPT login, OpenCode takes no base URL for OpenAI's models. \
                `headroom init opencode` shortens their commands' output",
            )?;
        } else if let Some(url) = known.and_then(|base| launch.stand_in(&base, "/v1").ok()) {
            *entry(&mut inline, &["provider", &name, "options", "baseURL"]) = json!(url);
        } else {
            launch.leave(&format!("cannot tell the server of OpenCode's provider {name}"))?;
        }
    }
    if !inline.is_null() {
        launch.set(INLINE, inline.to_string());
    }
    Ok(())
}

/// The providers that the settings mention.
fn configured(launch: &Launch, inline: &Value) -> Result<BTreeMap<String, Configured>> {
    let mut providers = BTreeMap::<String, Configured>::new();
    let files = files(launch).into_iter().map(|file| read_json(&file));
    for settings in files.chain([Ok(inline.clone())]) {
        let settings = settings?;
        for (name, said) in entries(&settings["provider"]) {
            let provider = providers.entry(name.clone()).or_default();
            if let Some(base) = said["options"]["baseURL"].as_str() {
                provider.base_url = Some(substituted(base)).filter(|base| !base.is_empty());
            }
            provider.has_other_servers |= said["api"].is_string()
                || entries(&said["models"]).any(|(_, model)| model["provider"]["api"].is_string());
        }
        // OpenCode 2 has another key, with another shape.
        for (name, _) in entries(&settings["providers"]) {
            providers.entry(name.clone()).or_default().has_other_servers = true;
        }
    }
    Ok(providers)
}

/// What `opencode auth login` has saved, by provider.
fn logins() -> Result<Value> {
    if let Some(given) = variable("OPENCODE_AUTH_CONTENT").and_then(|it| parse_jsonc(&it).ok()) {
        return Ok(given);
    }
    let usual = || dirs::home_dir().unwrap_or_default().join(".local/share");
    let data = variable("XDG_DATA_HOME").map_or_else(usual, PathBuf::from);
    read_json(&data.join("opencode/auth.json"))
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The folder that OpenCode works in: `opencode FOLDER`, `opencode run --dir FOLDER`, or ours.
fn project(launch: &Launch) -> PathBuf {
    let named = launch.options(&["--dir"]).pop().map(|given| PathBuf::from(given.value));
    let before_run = launch.args.iter().take_while(|&arg| arg != "run");
    let first_folder = || before_run.map(PathBuf::from).find(|arg| arg.is_dir());
    named.or_else(first_folder).unwrap_or_else(|| Path::new(".").to_owned())
}

/// The files of settings, from the weakest to the strongest.
fn files(launch: &Launch) -> Vec<PathBuf> {
    let both = |folder: PathBuf| [folder.join("opencode.json"), folder.join("opencode.jsonc")];
    let global = launch.home.join("opencode");
    let mut project = folders_to_root(&project(launch));
    if variable("OPENCODE_DISABLE_PROJECT_CONFIG")
        .is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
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
    // An administrator's.
    let managed = match program_data("opencode") {
        Some(folder) => vec![folder],
        None => vec!["/etc/opencode".into(), "/Library/Application Support/opencode".into()],
    };
    files.extend(managed.into_iter().flat_map(both));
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
