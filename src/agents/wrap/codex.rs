//! Codex takes its server from `config.toml`, and `-c` overrides any key there. The provider keeps
//! its name, as Codex lists only the threads of the current one.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Launch, read, variable};
use crate::session::warn;

const CONFIG_OPTION: [&str; 2] = ["--config", "-c"];

pub fn redirect(launch: &mut Launch) -> Result<()> {
    let layers = layers(launch)?;
    let setting = |keys: &[&str]| {
        let value = |layer: &Value| {
            Some(keys.iter().fold(layer, |table, key| &table[key]).as_str()?.to_owned())
        };
        layers.iter().rev().find_map(value)
    };
    let (key, base) = match setting(&["model_provider"]).filter(|provider| provider != "openai") {
        // With no base URL, a key and a ChatGPT login go to different servers.
        None => (
            "openai_base_url".to_owned(),
            setting(&["openai_base_url"]).or_else(|| variable("OPENAI_BASE_URL")),
        ),
        Some(provider) => match setting(&["model_providers", &provider, "base_url"]) {
            // Codex splits the key of `-c` at each dot, and knows no quotes.
            Some(_) if provider.contains(['.', '=']) => {
                warn(&format!(
                    "nothing is shortened until the provider {provider} has a name without `.` or `=`"
                ));
                return Ok(());
            }
            Some(base) => (format!("model_providers.{provider}.base_url"), Some(base)),
            // Another provider that is built in, whose address cannot be set.
            None => return Ok(()),
        },
    };
    let url = launch.stand_in(base.as_deref(), "/v1")?;
    // The last `-c` wins, and those after a subcommand replace all of those before it.
    let at = launch.options(&CONFIG_OPTION).last().map_or(0, |last| last.words.end);
    launch.args.splice(at..at, ["-c".into(), format!("{key}={}", Value::from(url)).into()]);
    Ok(())
}

/// The settings, from the weakest to the strongest. A project's own may not name a server.
fn layers(launch: &Launch) -> Result<Vec<Value>> {
    let home = &launch.home;
    let mut layers = vec![
        read_toml(Path::new("/etc/codex/config.toml"))?,
        read_toml(&home.join("config.toml"))?,
    ];
    let chosen = launch.options(&["--profile", "-p"]).pop().map(|given| given.value);
    if let Some(profile) = chosen.or_else(|| layers[1]["profile"].as_str().map(str::to_owned)) {
        layers.push(layers[1]["profiles"][&profile].clone());
        layers.push(read_toml(&home.join(format!("{profile}.config.toml")))?);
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
