//! Gemini CLI has a variable for the server of each way to log in. It also reads variables from a
//! `.env` file, but the real environment goes first.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Launch, folders_up, read, read_json, variable, warn_of_projects_server};
use crate::agents::proxy::provider::{CODE_ASSIST, GEMINI};
use crate::session::warn;

const KEY_SERVER: &str = "GOOGLE_GEMINI_BASE_URL";
/// Each variable, and the server that is used without it. Vertex AI's depends on the request.
const SERVERS: [(&str, Option<&str>); 3] = [
    (KEY_SERVER, Some(GEMINI)),
    ("CODE_ASSIST_ENDPOINT", Some(CODE_ASSIST)),
    ("GOOGLE_VERTEX_BASE_URL", None),
];

pub fn redirect(launch: &mut Launch) -> Result<()> {
    let home = launch.home.clone();
    let folders = folders_up().into_iter().chain([home.clone()]);
    let file = folders
        .flat_map(|folder| env_files(&folder))
        .find(|file| file.is_file())
        .unwrap_or_default();
    let (assignments, is_users_own) = (read(&file), env_files(&home).contains(&file));
    let setting = |name: &str| variable(name).or_else(|| assignment(&assignments, name));
    let has_saved_login =
        read_json(&home.join(".gemini/settings.json"))?["security"]["auth"]["selectedType"]
            .is_string();
    for (name, usual) in SERVERS {
        let base = setting(name);
        if base.is_some() && variable(name).is_none() && !is_users_own && launch.upstream.is_none()
        {
            warn_of_projects_server(&file);
        } else if name != KEY_SERVER
            || has_saved_login
            || base.is_some()
            || launch.upstream.is_some()
        {
            let url = launch.stand_in(base.as_deref().or(usual), "")?;
            launch.set(name, url);
        } else if setting("GEMINI_API_KEY").is_some() {
            // With no login saved, that variable would select one that Gemini CLI then refuses.
            warn(
                "requests with GEMINI_API_KEY are not shortened until you choose that login once with /auth",
            );
        }
    }
    Ok(())
}

/// The files that Gemini CLI looks for in a folder. It reads only the first that it finds.
fn env_files(folder: &Path) -> [PathBuf; 2] {
    [folder.join(".gemini/.env"), folder.join(".env")]
}

/// The value that a `.env` file gives to a variable.
fn assignment(file: &str, name: &str) -> Option<String> {
    file.lines().rev().find_map(|line| {
        let (key, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        (key.trim() == name).then(|| shlex::split(value)?.into_iter().next())?
    })
}
