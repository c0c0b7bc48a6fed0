//! Codex takes its server from `config.toml`, and `-c` overrides any key there. The provider keeps
//! its name, as Codex lists only the threads of the current one. It reads no `OPENAI_BASE_URL`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Launch, program_data, read};

const CONFIG_OPTION: [&str; 2] = ["--config", "-c"];
/// Where Codex keeps the settings that an organisation delivers. They are weaker than the user's.
const DELIVERED: &str = "cloud-config-bundle-cache.json";

pub fn redirect(launch: &mut Launch) -> Result<()> {
    let layers = layers(launch)?;
    let setting = |keys: &[&str]| {
        let value = |layer: &Value| {
            Some(keys.iter().fold(layer, |table, key| &table[key]).as_str()?.to_owned())
        };
        layers.iter().rev().find_map(value)
    };
    let provider = setting(&["model_provider"]).unwrap_or_else(|| "openai".to_owned());
    let is_openai = provider == "openai";
    let keys: &[&str] =
        if is_openai { &["openai_base_url"] } else { &["model_providers", &provider, "base_url"] };
    let base = setting(keys).filter(|base| !base.is_empty());
    // Codex splits the key of `-c` at each dot, and knows no quotes.
    if provider.contains(['.', '=']) {
        return launch
            .leave(&format!("-c cannot name the provider {provider}, for its `.` or `=`"));
    }
    if base.is_none() && !is_openai {
        return launch.leave(&format!("the provider {provider} has no base_url to stand in for"));
    }
    let delivered = launch.home.join(DELIVERED);
    if base.is_none() && launch.upstream.is_none() && read(&delivered).contains("openai_base_url") {
        return launch.leave_to_agent(&delivered);
    }
    // With no base URL, a key and a ChatGPT login go to different servers of OpenAI's.
    let url = match base {
        Some(base) => launch.stand_in(&base, "/v1")?,
        None => launch.stand_in_for_company("/openai", "/v1")?,
    };
    let key = keys.join(".");
    // The last `-c` wins. In older releases, those after a subcommand replace all before it.
    let at = launch.options(&CONFIG_OPTION).last().map_or(0, |last| last.words.end);
    launch.args.splice(at..at, ["-c".into(), format!("{key}={}", Value::from(url)).into()]);
    Ok(())
}

/// The settings, from the weakest to the strongest. A project's own may not name a server.
fn layers(launch: &Launch) -> Result<Vec<Value>> {
    let home = &launch.home;
    let system = program_data("OpenAI/Codex").unwrap_or("/etc/codex".into());
    let mut layers = vec![read_toml(&system.join("config.toml"))?];
    if !launch.has_flag("--ignore-user-config") {
        let user = read_toml(&home.join("config.toml"))?;
        let chosen = launch.options(&["--profile", "-p"]).pop().map(|given| given.value);
        let profile = chosen.or_else(|| user["profile"].as_str().map(str::to_owned));
        layers.push(user.clone());
        if let Some(profile) = profile {
            // Older releases keep profiles in the main file.
            layers.push(user["profiles"][&profile].clone());
            layers.push(read_toml(&home.join(format!("{profile}.config.toml")))?);
        }
    }
    for given in launch.options(&CONFIG_OPTION) {
        let Some((key, value)) = given.value.split_once('=') else { continue };
        // A value that is not TOML is taken as a string.
        let as_string = || toml::from_str(&format!("{key}={}", Value::from(value.trim())));
        layers.extend(toml::from_str::<Value>(&given.value).or_else(|_| as_string()));
    }
    Ok(layers)
}

fn read_toml(path: &Path) -> Result<Value> {
    // The parser's own message would quote the line, which may hold a key.
    toml::from_str(&read(path)).ok().with_context(|| format!("{} is not TOML", path.display()))
}
