//! Claude Code takes its server from `ANTHROPIC_BASE_URL`. The `env` of its settings goes before
//! the real environment: the user's file, then the project's, then `--settings`.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Launch, parse_jsonc, read_json, variable, warn_of_projects_server};
use crate::agents::proxy::provider::ANTHROPIC;

const BASE_URL: &str = "ANTHROPIC_BASE_URL";
/// The features that any other base URL turns off, and the values that turn them on again. Without
/// the first, every tool is loaded up front.
const FEATURES: [(&str, &str); 2] =
    [("ENABLE_TOOL_SEARCH", "true"), ("CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING", "1")];

pub fn redirect(launch: &mut Launch) -> Result<()> {
    let base_in = |settings: &Value| {
        settings["env"][BASE_URL].as_str().filter(|url| !url.is_empty()).map(str::to_owned)
    };
    let user = read_json(&launch.home.join("settings.json"))?;
    let flag = launch.options(&["--settings"]).pop();
    let mut given = match &flag {
        Some(flag) if flag.value.trim_start().starts_with('{') => parse_jsonc(&flag.value)?,
        Some(flag) => read_json(Path::new(&flag.value))?,
        None => json!({}),
    };
    let mut named = base_in(&user);
    for file in [".claude/settings.json", ".claude/settings.local.json"] {
        let project = base_in(&read_json(Path::new(file))?);
        if project.is_some()
            && project != named
            && base_in(&given).is_none()
            && launch.upstream.is_none()
        {
            warn_of_projects_server(Path::new(file));
            return Ok(());
        }
        named = named.or(project);
    }
    let named = base_in(&given).or(named);
    let base = named.clone().or_else(|| variable(BASE_URL)).unwrap_or_else(|| ANTHROPIC.to_owned());
    let url = launch.stand_in(Some(&base), "")?;
    for (name, on) in FEATURES {
        if base.trim_end_matches('/') == ANTHROPIC && variable(name).is_none() {
            launch.set(name, on);
        }
    }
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
