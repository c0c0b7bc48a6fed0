//! `headroom.toml`: defaults for options, options for one command, and a user's own rules.

mod file;
mod trust;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::Regex;

use crate::Options;
use crate::rules::UserRule;
use crate::secrets::Redaction;
pub use file::{Places, SettingsFile};
pub use trust::Trust;

pub const FILE_NAME: &str = "headroom.toml";
/// No file of settings comes near this many bytes, and an untrusted one must not hold us up.
const SIZE_LIMIT: u64 = 1_000_000;

/// Where a file was found. A later one outranks an earlier.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    User,
    Project,
    /// `--config` or `HEADROOM_CONFIG`.
    Named,
}

/// What became of one file.
pub enum State {
    Loaded(Box<SettingsFile>),
    /// It is a project's, and these bytes have not been approved.
    Untrusted,
    Broken {
        message: String,
        /// Whether its text seems to turn redaction on.
        redacts: bool,
        may_have_secret_rules: bool,
    },
}

pub struct Source {
    pub path: PathBuf,
    pub origin: Origin,
    pub state: State,
}

/// What the settings say about every call, or about one command's.
#[derive(Default)]
pub struct Choices {
    /// The first words of a command, or a tool's name.
    command: Option<String>,
    budget: Option<usize>,
    lossless: Option<bool>,
    leave: Option<bool>,
    keep: Vec<Regex>,
    rules: Vec<UserRule>,
}

/// Every file of settings that bears on this process, from the weakest.
#[derive(Default)]
pub struct Config {
    pub sources: Vec<Source>,
}

impl Config {
    /// `folder` is where the search for a project's file starts.
    pub fn load(named: Option<&Path>, folder: &Path) -> Self {
        let user = users_path().filter(|path| path.exists());
        let is_own = |path: &Path| {
            let mut own = user.as_deref().into_iter().chain(named);
            own.any(|own| own.canonicalize().is_ok_and(|own| own == path))
        };
        let project = projects_path(folder).filter(|path| !is_own(path));
        let named = named.map(|path| std::path::absolute(path).unwrap_or(path.to_owned()));
        let found = [(user, Origin::User), (project, Origin::Project), (named, Origin::Named)];
        let source = |(path, origin): (Option<PathBuf>, Origin)| {
            let path = path?;
            Some(Source { state: State::of(&path, origin), path, origin })
        };
        Self { sources: found.into_iter().filter_map(source).collect() }
    }

    fn files(&self) -> impl Iterator<Item = &SettingsFile> + Clone {
        self.sources.iter().filter_map(|source| match &source.state {
            State::Loaded(file) => Some(&**file),
            _ => None,
        })
    }

    /// The message about each broken file.
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().filter_map(|source| match &source.state {
            State::Broken { message, .. } => Some(message.as_str()),
            _ => None,
        })
    }

    pub fn named(&self) -> Option<&Path> {
        self.sources.iter().find(|it| it.origin == Origin::Named).map(|it| it.path.as_path())
    }

    /// What the strongest file says about a place that data goes to. A project has no say.
    pub fn place<T>(&self, get: impl Fn(&Places) -> Option<T>) -> Option<T> {
        self.sources.iter().rev().find_map(|source| match &source.state {
            State::Loaded(file) if source.origin != Origin::Project => get(&file.places),
            _ => None,
        })
    }

    /// Any file can turn redaction on or add to it, and none can take from it.
    pub fn redaction(&self, flags: &Options) -> Redaction {
        let mut redaction = flags.redaction.clone();
        for source in &self.sources {
            match &source.state {
                State::Loaded(file) => {
                    redaction.is_everywhere |= file.redacts;
                    redaction.patterns.extend_from_slice(&file.secrets);
                }
                State::Broken { redacts, may_have_secret_rules, .. } => {
                    redaction.is_everywhere |= redacts;
                    redaction.lacks_patterns |= may_have_secret_rules;
                }
                State::Untrusted => {}
            }
        }
        redaction
    }

    /// The options for input from no known command. It fails if all text would have to be withheld.
    pub fn options(&self, flags: &Options) -> Result<Options> {
        let options = self.options_for(flags, |_| false);
        let Redaction { is_everywhere, lacks_patterns, .. } = options.redaction;
        ensure!(
            !(is_everywhere && lacks_patterns),
            "nothing is printed, as redaction is on and a broken settings file may have rules for it"
        );
        Ok(options)
    }

    /// The options for one call: `flags`, then the settings for its command, then the defaults.
    /// `runs` says whether the call runs a command, or is a tool, of this name.
    pub fn options_for(&self, flags: &Options, runs: impl Fn(&str) -> bool) -> Options {
        let all = self.files().flat_map(|file| &file.choices);
        let general = all.clone().filter(|choices| choices.command.is_none());
        let special = all.filter(|choices| choices.command.as_deref().is_some_and(&runs));
        let mut options = Options { redaction: self.redaction(flags), ..flags.clone() };
        let mut chosen = Choices::default();
        for choices in general.chain(special) {
            // A budget cannot be kept without omitting, so it outranks a weaker `lossless`.
            let lossless = choices.lossless.or(choices.budget.map(|_| false));
            chosen.lossless = lossless.or(chosen.lossless);
            chosen.budget = choices.budget.or(chosen.budget);
            chosen.leave = choices.leave.or(chosen.leave);
            options.focus.keep.extend_from_slice(&choices.keep);
            options.focus.rules.extend_from_slice(&choices.rules);
        }
        if flags.budget.is_none() {
            options.lossless |= chosen.lossless == Some(true);
        }
        options.is_left_alone = chosen.leave == Some(true);
        // A broken file may have said what must be kept.
        options.lossless |= self.faults().next().is_some();
        if !options.lossless && !options.is_left_alone {
            options.budget = flags.budget.or(chosen.budget);
        }
        options
    }
}

impl State {
    fn of(path: &Path, origin: Origin) -> Self {
        let bytes = read(path);
        // The bytes that are checked are the ones that are parsed.
        let is_trusted = |bytes: &Vec<u8>| trust::recorded(path, bytes) == Some(Trust::Given);
        if origin == Origin::Project && !bytes.as_ref().is_ok_and(is_trusted) {
            return Self::Untrusted;
        }
        let parsed = match &bytes {
            Ok(bytes) => SettingsFile::parse(path, bytes),
            Err(error) => Err(anyhow::anyhow!("{error:#}")),
        };
        parsed.map(Box::new).map(Self::Loaded).unwrap_or_else(|error| {
            let text = bytes.as_deref().map(|bytes| crate::text::decode(bytes).text);
            let lines = || text.iter().flat_map(|text| text.lines()).map(str::trim);
            let says = |word| lines().any(|line| !line.starts_with('#') && line.contains(word));
            Self::Broken {
                message: format!("{error:#}"),
                redacts: lines().any(|line| line.starts_with("redact") && !line.contains("false")),
                may_have_secret_rules: text.is_err() || says("secret"),
            }
        })
    }
}

impl Source {
    /// Whether the user has yet to be told that these bytes are untrusted. They count as told now.
    pub fn is_news(&self) -> bool {
        let Ok(bytes) = read(&self.path) else { return false };
        let is_news = trust::recorded(&self.path, &bytes).is_none();
        if is_news {
            let _ = trust::record(&self.path, &bytes, Trust::Withheld);
        }
        is_news
    }
}

/// Approves the project's file as it is now, unless it is broken, and gives what it says.
pub fn trust(path: &Path) -> Result<SettingsFile> {
    let bytes = read(path)?;
    let file = SettingsFile::parse(path, &bytes)?;
    trust::record(path, &bytes, Trust::Given)?;
    Ok(file)
}

pub fn distrust(path: &Path) -> Result<()> {
    trust::record(path, &read(path).unwrap_or_default(), Trust::Withheld)
}

pub fn users_path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("headroom-filter").join(FILE_NAME))
}

/// The nearest file in this folder or above it.
pub fn projects_path(folder: &Path) -> Option<PathBuf> {
    let holder = folder.ancestors().find(|folder| folder.join(FILE_NAME).is_file())?;
    // Trust is recorded by path, and an agent may know the folder by a link.
    Some(holder.canonicalize().ok()?.join(FILE_NAME))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= SIZE_LIMIT, "{} is over 1 MB", path.display());
    Ok(bytes)
}
