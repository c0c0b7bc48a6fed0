//! The options that several subcommands share, and the checked settings made from them.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{FalseyValueParser, PossibleValue};
use clap::{Args, ValueEnum};

use crate::config::{Config, State};
pub use crate::options::quantity;
use crate::select::Baseline;
use crate::session::{Session, warn};
use crate::store::Retention;
use crate::{Format, Options, Store, marker, text};

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Log => "Service logs: plain, syslog, logfmt, access logs and JSON Lines",
            Self::Json => "JSON, and JSON Lines that are not a log",
            Self::Build => "Build, test and CI output",
            Self::Search => "grep hits and file lists",
            Self::Table => "CSV, TSV and aligned columns",
            Self::Yaml => "YAML",
            Self::Xml => "XML",
            Self::Notebook => "A Jupyter notebook",
            Self::Diff => "Patches and git log",
            Self::Code => "Source code, or a lone stack trace",
            Self::Prose => "Prose and Markdown",
            Self::Html => "A web page",
            Self::Snapshot => "A browser's accessibility tree",
            Self::Text => "Any other text",
            Self::Binary => "Not text: always passed unchanged",
        };
        Some(PossibleValue::new(self.name()).help(help))
    }
}

#[derive(Args)]
pub struct CompressArgs {
    /// Favour what bears on this question
    #[arg(short, long, value_name = "TEXT")]
    query: Option<String>,
    /// Never print more than this many tokens, markers included
    #[arg(
        short,
        long,
        value_name = "TOKENS",
        env = "HEADROOM_TOKEN_BUDGET",
        hide_env_values = true
    )]
    budget: Option<String>,
    /// Always keep the lines or records that match (repeatable)
    #[arg(short, long, value_name = "REGEX", allow_hyphen_values = true)]
    keep: Vec<String>,
    /// Take the lines or records that match for noise; --keep wins (repeatable)
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    drop: Vec<String>,
    /// Mask credentials before they reach the output or the store
    #[arg(long)]
    redact: bool,
    /// Only re-encode: omit nothing
    #[arg(long)]
    lossless: bool,
    /// Read the input as this format, whatever it looks like
    #[arg(long, value_name = "NAME", ignore_case = true)]
    format: Option<Format>,
}

impl CompressArgs {
    /// What the flags alone ask for. [`Config`] adds what the settings do.
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default().lossless(self.lossless).redact(self.redact);
        for pattern in &self.drop {
            options = options.drop(pattern)?;
        }
        if let Some(query) = &self.query {
            options = options.query(query);
        }
        if let Some(budget) = self.budget.as_deref().filter(|budget| !budget.is_empty()) {
            options = options
                .budget(tokens(budget).with_context(|| format!("{budget:?} is not a budget"))?)?;
        }
        if let Some(format) = self.format {
            options = options.format(format);
        }
        self.keep.iter().try_fold(options, |options, pattern| Ok(options.keep(pattern)?))
    }
}

#[derive(Args)]
pub struct AgainstArgs {
    /// Show what differs from this earlier output: a marker's hash, or a file
    #[arg(long, value_name = "HASH|FILE")]
    against: Option<PathBuf>,
}

impl AgainstArgs {
    /// The options with the baseline, if there is one.
    pub fn apply(&self, mut options: Options, session: &mut Session) -> Result<Options> {
        if session.disabled {
            return Ok(options);
        }
        let Some(path) = &self.against else {
            return Ok(options);
        };
        let (name, bytes) = if let Some(hash) = as_hash(path) {
            (hash.into(), session.require_store().and_then(|store| Ok(store.retrieve(hash)?)))
        } else {
            let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
            (name, std::fs::read(path).map_err(Into::into))
        };
        let bytes =
            bytes.with_context(|| format!("cannot read the baseline {}", path.display()))?;
        let mut baseline = Baseline::default();
        baseline.add(&text::inert(&name), &text::decode(&options.redaction.apply(&bytes)).text);
        options.focus.baseline = Some(baseline.into());
        Ok(options)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Store")]
pub struct StoreArgs {
    /// Read this file of settings, after your own and the project's headroom.toml
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        env = "HEADROOM_CONFIG",
        hide_env_values = true,
        help_heading = "Settings"
    )]
    config: Option<OsString>,
    /// The SQLite file for originals [default: headroom-filter/store.db in the state directory]
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        env = "HEADROOM_STORE",
        hide_env_values = true
    )]
    store: Option<OsString>,
    /// Write nothing to disk, and so omit nothing
    #[arg(long, global = true, env = "HEADROOM_STORE_OFF", hide_env_values = true, value_parser = FalseyValueParser::new())]
    no_store: bool,
    /// Prune originals this many days after their last use [default: 30]
    #[arg(
        long,
        global = true,
        value_name = "DAYS",
        env = "HEADROOM_STORE_DAYS",
        hide_env_values = true,
        hide_short_help = true,
        value_parser = days
    )]
    store_days: Option<u32>,
    /// Prune the least recently used originals past this size [default: 2G]
    #[arg(long, global = true, value_name = "SIZE", env = "HEADROOM_STORE_SIZE", hide_env_values = true, hide_short_help = true, value_parser = size)]
    store_size: Option<u64>,
    /// Pass everything through unchanged, as `cat` does
    #[arg(long, global = true, env = "HEADROOM_DISABLE", hide_env_values = true, hide_short_help = true, value_parser = FalseyValueParser::new())]
    disable: bool,
}

impl StoreArgs {
    pub fn session(&self) -> Session {
        self.session_in(&std::env::current_dir().unwrap_or_default())
    }

    /// The session for work in this folder. It says what is wrong with the settings.
    pub fn session_in(&self, folder: &Path) -> Session {
        let session = self.quiet_session_in(folder);
        if session.disabled {
            return session;
        }
        for source in &session.config.sources {
            match &source.state {
                State::Broken { message, .. } => warn(&format!("{message}; nothing is omitted")),
                // Being told is recorded on disk.
                State::Untrusted
                    if io::stderr().is_terminal() && (self.no_store || source.is_news()) =>
                {
                    let path = source.path.display();
                    warn(&format!(
                        "{path} counts only once you have read it and run `headroom trust`"
                    ));
                }
                _ => {}
            }
        }
        session
    }

    pub fn quiet_session_in(&self, folder: &Path) -> Session {
        let given =
            |path: &Option<OsString>| path.clone().filter(|it| !it.is_empty()).map(PathBuf::from);
        let config = Config::load(given(&self.config).as_deref(), folder);
        let named = given(&self.store);
        let is_off =
            self.no_store || named.is_none() && config.place(|it| it.no_store) == Some(true);
        let path =
            named.or_else(|| config.place(|it| it.store.clone())).or_else(Store::default_path);
        let (days, bytes) = (config.place(|it| it.store_days), config.place(|it| it.store_size));
        let store = if is_off { None } else { path }.map(|path| {
            let (mut store, default) = (Store::at(path), Retention::default());
            store.retention = Retention {
                days: self.store_days.or(days).unwrap_or(default.days),
                bytes: self.store_size.or(bytes).unwrap_or(default.bytes),
            };
            store
        });
        let mut session = Session::new(store, self.disable);
        session.config = config.into();
        session
    }
}

/// The hash that a `HASH|FILE` argument gives, unless it names a file.
pub fn as_hash(argument: &Path) -> Option<&str> {
    let hash = marker::hash_in(argument.to_str()?)?;
    if argument.exists() { None } else { Some(hash) }
}

pub fn tokens(text: &str) -> Result<usize> {
    let tokens = quantity(text, &[("", 1), ("k", 1000), ("m", 1_000_000)]);
    Ok(tokens.context("give a number of tokens, such as 2000")?.try_into()?)
}

/// An empty variable counts as not set, here and in `size`.
fn days(text: &str) -> Result<u32> {
    if text.is_empty() {
        return Ok(Retention::default().days);
    }
    text.parse().ok().context("give a whole number of days, such as 30")
}

fn size(text: &str) -> Result<u64> {
    if text.is_empty() {
        return Ok(Retention::default().bytes);
    }
    crate::options::size(text)
}
