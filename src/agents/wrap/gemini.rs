//! Gemini CLI has a variable for the server of each way to log in. In a folder that the user
//! trusts it also reads them from one `.env` file, but the real environment goes first.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::{Launch, folders_up, read, read_json, variable};
use crate::agents::proxy::provider::{CODE_ASSIST, GEMINI};

const KEY_SERVER: &str = "GOOGLE_GEMINI_BASE_URL";
/// Each variable, and the server that is used without it. Vertex AI's depends on the request.
const SERVERS: [(&str, Option<&str>); 3] = [
    (KEY_SERVER, Some(GEMINI)),
    ("CODE_ASSIST_ENDPOINT", Some(CODE_ASSIST)),
    ("GOOGLE_VERTEX_BASE_URL", None),
];

pub fn redirect(launch: &mut Launch) -> Result<()> {
    let settings = read_json(&launch.home.join(".gemini/settings.json"))?;
    let has_saved_login = settings["security"]["auth"]["selectedType"].is_string();
    let files = possible_env_files(&launch.home);
    let is_surely_read = files.iter().all(|file| env_files(&launch.home).contains(file))
        && is_trusted(&launch.home, &settings)?;
    for (name, usual) in SERVERS {
        let mut base = variable(name);
        let in_file = files.iter().find_map(|file| Some((file, assignment(&read(file), name)?)));
        if let (None, Some((file, url))) = (std::env::var_os(name), in_file) {
            let excluded = settings["advanced"]["excludedEnvVars"].as_array();
            let is_excluded = excluded.is_some_and(|names| names.contains(&name.into()));
            if launch.upstream.is_none() && (!is_surely_read || is_excluded) {
                launch.leave_to_agent(file)?;
                continue;
            }
            base = Some(url);
        }
        if name == KEY_SERVER && !has_saved_login && base.is_none() && launch.upstream.is_none() {
            // With no login saved, this variable would select one that Gemini CLI then refuses.
            let has_key = |file: &PathBuf| assignment(&read(file), "GEMINI_API_KEY").is_some();
            if variable("GEMINI_API_KEY").is_some() || files.iter().any(has_key) {
                launch.leave("GEMINI_API_KEY takes no base URL until you choose it with /auth")?;
            }
            continue;
        }
        let url = match base.as_deref().or(usual) {
            Some(base) => launch.stand_in(base, "")?,
            None => launch.stand_in_for_company("/google", "")?,
        };
        launch.set(name, url);
    }
    Ok(())
}

/// The files that Gemini CLI looks for in a folder.
fn env_files(folder: &Path) -> [PathBuf; 2] {
    [folder.join(".gemini/.env"), folder.join(".env")]
}

/// The one file that Gemini CLI reads, and the one that it reads instead if a flag or any of its
/// settings tells it to ignore a project's plain `.env`.
fn possible_env_files(home: &Path) -> Vec<PathBuf> {
    let folders = folders_up(Path::new(".")).into_iter().chain([home.to_owned()]);
    let mut possible = Vec::new();
    for file in folders.flat_map(|folder| env_files(&folder)).filter(|file| file.is_file()) {
        let is_never_ignored = file.ends_with(".gemini/.env") || file == home.join(".env");
        if is_never_ignored || possible.is_empty() {
            possible.push(file);
        }
        if is_never_ignored {
            break;
        }
    }
    possible
}

/// Whether the user has told Gemini CLI to trust the working directory. The longest rule decides.
fn is_trusted(home: &Path, settings: &Value) -> Result<bool> {
    if variable("GEMINI_RESTRICTED_MODE").as_deref() == Some("true") {
        return Ok(false);
    }
    if let Some(said) = variable("GEMINI_CLI_TRUST_WORKSPACE").and_then(|said| said.parse().ok()) {
        return Ok(said);
    }
    if settings["security"]["folderTrust"]["enabled"] == false {
        return Ok(true);
    }
    let file = variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from);
    let rules = read_json(&file.unwrap_or_else(|| home.join(".gemini/trustedFolders.json")))?;
    let here = std::env::current_dir()?;
    let applies = |(path, level): &(&String, &Value)| {
        let folder = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        folder.and_then(|it| it.canonicalize().ok()).is_some_and(|it| here.starts_with(it))
    };
    let rules = rules.as_object().into_iter().flatten().filter(applies);
    Ok(rules.max_by_key(|(path, _)| path.len()).is_some_and(|(_, level)| level != "DO_NOT_TRUST"))
}

/// The value that a `.env` file gives to a variable, as `NAME=value` or `NAME: value`.
fn assignment(file: &str, name: &str) -> Option<String> {
    file.lines().rev().find_map(|line| {
        let (key, value) = line.trim().trim_start_matches("export ").split_once(['=', ':'])?;
        (key.trim() == name).then(|| shlex::split(value)?.into_iter().next())?
    })
}
