//! The options of a retrieval, checked once for the command line and for MCP.

use anyhow::{Result, ensure};

use super::grep::Grep;
use super::lines::{Ranges, Selection};
use super::window::Bounds;
use crate::Options;

/// The options as they were given.
pub struct Arguments<'a> {
    pub lines: Option<&'a str>,
    pub grep: Option<&'a str>,
    pub ignore_case: bool,
    pub context: Option<usize>,
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub since: Option<&'a str>,
    pub until: Option<&'a str>,
    pub query: Option<&'a str>,
    pub sql: Option<&'a str>,
    pub path: Option<&'a str>,
    pub source: Option<&'a str>,
    pub budget: Option<usize>,
    pub all: bool,
}

pub struct Request {
    /// One of the logs in a timeline, which then stands in for the original.
    pub(super) source: Option<String>,
    /// A JSON Pointer. The part is taken from the value there.
    pub(super) path: Option<String>,
    pub(super) window: Option<Bounds>,
    pub(super) part: Wanted,
    pub(super) budget: Option<usize>,
    /// Whether a search or a window goes without its cap.
    pub(super) all: bool,
}

pub(super) enum Wanted {
    Whole,
    Lines(Selection),
    Query(String),
    Sql(String),
}

impl Request {
    pub fn new(given: &Arguments) -> Result<Self> {
        let ways = [given.lines.or(given.grep), given.query, given.sql];
        ensure!(
            ways.iter().flatten().count() <= 1,
            "ask in one way: by query, by sql, or by lines and grep"
        );
        let window = Bounds::new(given.since, given.until)?;
        ensure!(
            window.is_none() || given.query.is_none(),
            "since and until do not combine with query: use grep or sql"
        );
        given.budget.map(|tokens| Options::default().budget(tokens)).transpose()?;
        let part = if let Some(sql) = given.sql {
            Wanted::Sql(sql.to_owned())
        } else if let Some(query) = given.query {
            Wanted::Query(query.to_owned())
        } else if given.lines.or(given.grep).is_some() || window.is_some() {
            Wanted::Lines(Selection {
                ranges: given.lines.map_or_else(|| Ok(Ranges::all()), Ranges::parse)?,
                grep: given.grep.map(|pattern| grep(pattern, given)).transpose()?,
            })
        } else {
            Wanted::Whole
        };
        let [source, path] = [given.source, given.path].map(|name| name.map(str::to_owned));
        Ok(Self { source, path, window, part, budget: given.budget, all: given.all })
    }
}

fn grep(pattern: &str, given: &Arguments) -> Result<Grep> {
    // Compiled as it was typed first, so that an error quotes the user's own pattern.
    let mut compiled = crate::options::regex(pattern)?;
    if given.ignore_case {
        compiled = crate::options::regex(&format!("(?i){pattern}"))?;
    }
    let side = |own: Option<usize>| own.or(given.context).unwrap_or(0);
    Ok(Grep { pattern: compiled, before: side(given.before), after: side(given.after) })
}
