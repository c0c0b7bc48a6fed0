//! The names of the formats, which every layer shares.

/// What kind of text the input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Service logs: plain, syslog, logfmt, access logs and JSON Lines
    Log,
    /// JSON, and JSON Lines that are not a log
    Json,
    /// Build, test and CI output
    Build,
    /// grep hits and file lists
    Search,
    /// CSV, TSV and aligned columns
    Table,
    /// YAML
    Yaml,
    /// XML
    Xml,
    /// A Jupyter notebook
    Notebook,
    /// Patches and git log
    Diff,
    /// Source code, or a lone stack trace
    Code,
    /// Prose and Markdown
    Prose,
    /// A web page
    Html,
    /// A browser's accessibility tree
    Snapshot,
    /// Any other text
    Text,
    /// Not text: always passed unchanged
    Binary,
}

impl Format {
    pub(crate) const ALL: [Self; 15] = [
        Self::Log,
        Self::Json,
        Self::Build,
        Self::Search,
        Self::Table,
        Self::Yaml,
        Self::Xml,
        Self::Notebook,
        Self::Diff,
        Self::Code,
        Self::Prose,
        Self::Html,
        Self::Snapshot,
        Self::Text,
        Self::Binary,
    ];

    /// The name that `--format` takes and `--json` gives.
    pub fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Json => "json",
            Self::Build => "build",
            Self::Search => "search",
            Self::Table => "table",
            Self::Yaml => "yaml",
            Self::Xml => "xml",
            Self::Notebook => "notebook",
            Self::Diff => "diff",
            Self::Code => "code",
            Self::Prose => "prose",
            Self::Html => "html",
            Self::Snapshot => "snapshot",
            Self::Text => "text",
            Self::Binary => "binary",
        }
    }

    /// What a reader must be told of a text in this format once lines are gone from it.
    pub(crate) fn once_cut(self) -> &'static str {
        if self == Self::Diff { ", no longer a patch" } else { "" }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }
}
