//! The words that a rule can say of a text. A rule file spells them in snake case.

/// What a rule is tried on. It is the `subject` at the top of the rule's file, or else a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A line, with its indentation and without its prefix.
    Line,
    /// What a wrapper puts before each line that a tool prints.
    Prefix,
    /// A line that may be a stack frame. Logs ask this alone, of every line.
    Trace,
    /// A stack frame, or the path in one.
    Frame,
    /// A line that may hold a credential, with its prefix.
    Secret,
    Login,
    /// What was found there, or its key.
    Credential,
    /// A key with its value, in data or on a line of its own.
    Member,
    /// The path of a file.
    Path,
    /// A line of a lock file.
    Lock,
    /// A line of a browser's accessibility tree, without its indentation.
    Page,
}

/// What a text is. Where several rules match, the label that comes first here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    /// The start of a step in a CI job, the runner's housekeeping, and the commands that it echoes.
    Step,
    Setup,
    Script,
    Frame,
    /// Source code that the tool quotes.
    Quote,
    /// A drawn line with no words.
    Ruler,
    /// The tool's own counts or verdict.
    Summary,
    /// The result of one test or task.
    Failed,
    Started,
    Skipped,
    Passing,
    /// A title that is set off by a drawn line.
    Banner,
    /// A message in the form that tools give to an error or a warning.
    Failure,
    Warning,
    /// A command that is echoed above its output.
    Prompt,
    Progress,
    Unchanged,
    /// Later output drew over it on the screen.
    Redrawn,
    /// Part of a table that was printed again in a later state.
    Superseded,
    /// What a system keeps for its own use, beside what it was asked for.
    Bookkeeping,
    Checksum,
    /// A file that a program wrote.
    Generated,
    /// A node of a page that only holds others.
    Wrapper,
    /// What a user's rule says is not worth reading.
    Noise,
    /// No rule has a label for it.
    #[default]
    Content,
}

impl Label {
    /// What the reader is told of lines that go for having this label.
    pub fn as_noise(self) -> &'static str {
        match self {
            Self::Passing => "passing",
            Self::Progress => "progress",
            Self::Unchanged => "unchanged",
            Self::Bookkeeping => "bookkeeping",
            Self::Redrawn => "redrawn",
            Self::Superseded => "earlier polls",
            _ => "noise",
        }
    }
}

/// What else is true of a text. It has the marks of every rule that matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The match starts a token, leads up to a secret, ends the name of one, or opens a private key.
    /// With none of these marks, the match or its group named `secret` is the secret.
    Opening,
    Lead,
    Key,
    Block,
    /// It is a secret only if it is long, and has a digit or both cases.
    Random,
    /// A placeholder, a piece of source code, or the key of a page's token: no secret.
    StandIn,
    Expression,
    Cursor,
    /// The code of a runtime or a dependency.
    Library,
    /// A test, which is the project's own code wherever it is installed.
    Test,
    /// A frame of a trace that ends, and not starts, where the error was raised.
    OutermostFirst,
    /// The first of a frame's two lines.
    Call,
    /// A diagnostic that opens with its place.
    Placed,
    /// The place of the message above it.
    Pointer,
    /// It adds to the diagnostic before it.
    Note,
    /// One side of a comparison.
    Side,
    /// It only announces a trace, whose message comes later.
    Preamble,
    /// It goes on with the error before it.
    Sequel,
    /// The quoted line that failed, or what the tool says under it.
    Point,
    /// The indented lines around it are source too.
    AmidSource,
    /// The heading under which failures are listed again.
    RollCall,
    /// Only a build or a test run prints it.
    Verdict,
    /// The first such line of each program stays.
    Example,
    /// A CI runner wrote it to give its log a structure.
    Markup,
    /// A runner echoes a step's script after the first, and its settings from the second on.
    OpensEcho,
    OpensSettings,
    /// It says that its CI step, or its stage of a container build, failed.
    FailsStep,
    FailsStage,
    /// An entry of a tree that is given in full elsewhere in it.
    Deduplicated,
    /// It names a CI job.
    Job,
    /// A list of stack frames.
    Trace,
    /// A lock file, or a line of one that names a package or its version.
    Lock,
    /// A node of a page that has a reference, by which an agent acts on it.
    Node,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u64);

impl Marks {
    pub const NONE: Self = Self(0);

    #[must_use]
    pub const fn with(self, mark: Mark) -> Self {
        Self(self.0 | 1 << mark as u32)
    }

    #[must_use]
    pub fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub fn has(self, mark: Mark) -> bool {
        self == self.with(mark)
    }
}
