//! Which commands have their output shortened, and which may be rewritten to `headroom run`.

use super::reading::{self, Printed, reads};
use super::shell::{Command, Line, is_expanded, lists};
use crate::text::Slice;

/// Names that the shell handles itself, or that are usually its functions, though a program of
/// the same name may exist.
const SHELL_NAMES: &str = ". : [ alias bg builtin cd command conda echo eval exec exit false fc fg \
    getopts hash jobs kill mamba micromamba printf pwd pyenv rbenv read set source test time true \
    type ulimit umask unalias wait which";
/// Programs that print little, and that permission rules most need to recognise.
const GUARDED: &str = "chmod chown cp dd doas ln mkdir mv rm rmdir su sudo tee touch";
/// The same, for commands that publish or discard work.
const GUARDED_COMMANDS: [&str; 9] = [
    "git push",
    "git reset",
    "git clean",
    "git checkout",
    "git restore",
    "git rm",
    "kubectl delete",
    "npm publish",
    "cargo publish",
];
/// Commands for which status 1 is an answer. Agents know them by name; wrapped, they would fail.
const ANSWERING: [&str; 8] =
    ["diff", "egrep", "fgrep", "find", "grep", "rg", "git diff", "git grep"];

#[derive(Clone, Default)]
pub struct Policy {
    /// If there are any, only these commands are shortened, even if they read files.
    pub include: Vec<String>,
    /// These commands are left alone.
    pub exclude: Vec<String>,
}

/// What to do with a call's output.
#[derive(Clone, PartialEq)]
pub enum Verdict {
    Leave,
    /// It is a file's content. The model may edit by what it reads, so it must see every line.
    FileRead,
    /// It is a file with a log's name or place. It is shortened if its content is a log's too,
    /// and is otherwise a file read.
    LogRead(String),
    /// It has a file's content among the output of other commands.
    Mixed,
    /// The name is a program's or a tool's, for the ledger.
    Shorten(String),
}

impl Verdict {
    /// The verdict on one output that two calls have printed.
    fn with(self, other: Self) -> Self {
        use Verdict::{FileRead, Leave, LogRead, Mixed, Shorten};
        match (self, other) {
            (Leave, _) | (_, Leave) => Leave,
            (Shorten(name), Shorten(_)) => Shorten(name),
            (Shorten(name) | LogRead(name), Shorten(_) | LogRead(_)) => LogRead(name),
            (FileRead | LogRead(_), FileRead | LogRead(_)) => FileRead,
            _ => Mixed,
        }
    }

    /// The name to book this output under, if it is to be shortened.
    pub fn shortens(&self, output: &str) -> Option<&str> {
        match self {
            Self::Shorten(name) => Some(name),
            Self::LogRead(name) if reading::is_log_text(output) => Some(name),
            _ => None,
        }
    }
}

impl Policy {
    /// The verdict on a call of a tool that is given the path of a file.
    pub fn on_file(&self, tool: &str, path: &str) -> Verdict {
        match self.on_call(tool, None) {
            Verdict::FileRead if reading::is_log_path(path) => Verdict::LogRead(tool.to_owned()),
            verdict => verdict,
        }
    }

    /// The verdict on a tool's call, and on the command line if it is given one.
    pub fn on_call(&self, tool: &str, line: Option<&str>) -> Verdict {
        let is_named = |patterns: &[String]| patterns.iter().any(|pattern| pattern.trim() == tool);
        let reads = reading::is_reading_tool(tool);
        match line {
            _ if tool.contains("headroom_") || is_named(&self.exclude) => Verdict::Leave,
            Some(line) if !reads => self.judge(line, &Line::parse(line)),
            _ if is_named(&self.include) => Verdict::Shorten(tool.to_owned()),
            _ if !self.include.is_empty() => Verdict::Leave,
            _ if reads => Verdict::FileRead,
            _ => Verdict::Shorten(tool.to_owned()),
        }
    }

    /// The verdict on a tool that runs a script, given the calls in it with their command lines.
    /// If none could be read, anything may be in its output.
    pub fn on_script<'a>(
        &self,
        tool: &str,
        calls: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    ) -> Verdict {
        let is_named = |patterns: &[String]| patterns.iter().any(|pattern| pattern.trim() == tool);
        if is_named(&self.include) || is_named(&self.exclude) {
            return self.on_call(tool, None);
        }
        let verdicts = calls.map(|(tool, line)| self.on_call(tool, line));
        let has_lists = !self.include.is_empty() || !self.exclude.is_empty();
        let unread = if has_lists { Verdict::Leave } else { Verdict::Mixed };
        verdicts.reduce(Verdict::with).unwrap_or(unread)
    }

    /// The flags that give this policy.
    pub fn flags(&self) -> Vec<String> {
        let lists = [("--include", &self.include), ("--exclude", &self.exclude)];
        let given = lists.into_iter().filter(|(_, patterns)| !patterns.is_empty());
        given.map(|(flag, patterns)| format!("{flag}={}", patterns.join(","))).collect()
    }

    /// The line with `wrapper` before each command, if that cannot change what it does.
    pub fn rewrite(&self, line: &str, wrapper: &str) -> Option<String> {
        let parsed = Line::parse(line);
        if !parsed.is_plain || !matches!(self.judge(line, &parsed), Verdict::Shorten(_)) {
            return None;
        }
        let (mut rewritten, mut copied) = (String::new(), 0);
        for command in &parsed.commands {
            let name = command.name.as_deref()?;
            if name == "cd" || !self.include.is_empty() && !is_any(command, &self.include) {
                continue;
            }
            // Only a command that starts just as the user wrote it is past doubt.
            let is_asked_for = self.include.iter().any(|pattern| {
                let pattern: Vec<_> = pattern.split_whitespace().collect();
                !pattern.is_empty()
                    && command.words.get(..pattern.len()).is_some_and(|start| start == pattern)
            });
            let is_risky = is_guarded(command) || command.innermost().into_iter().any(is_guarded);
            if lists(SHELL_NAMES, name) || is_risky && !is_asked_for || !is_program(name) {
                return None;
            }
            rewritten.extend([line.span(copied..command.start), wrapper, " "]);
            copied = command.start;
        }
        (!rewritten.is_empty()).then(|| rewritten + line.span(copied..line.len()))
    }

    fn judge(&self, line: &str, parsed: &Line) -> Verdict {
        let innermost = parsed.innermost();
        let mut every = parsed.commands.iter().chain(innermost.iter().copied());
        let is_exempt = |command: &Command| {
            command.program() == "headroom"
                || is_any(command, &self.exclude)
                // As inside `ssh host '...'`.
                || command.words.iter().any(|word| word.contains("headroom retrieve "))
        };
        if line.contains("HEADROOM_DISABLE=") || every.clone().any(is_exempt) {
            return Verdict::Leave;
        }
        let named = |command: &Command| Verdict::Shorten(command.program().to_owned());
        if !self.include.is_empty() {
            return every
                .find(|command| is_any(command, &self.include))
                .map_or(Verdict::Leave, named);
        }
        let is_shown = |command: &&Command| !command.is_captured && !is_builtin(command);
        let shown = innermost.iter().copied().filter(is_shown);
        let is_program = |command: &Command| !is_builtin(command) && !reads(command);
        match reading::printed(parsed, &is_program) {
            None => Verdict::Shorten(main_program(shown)),
            Some(Printed::Output) => Verdict::Shorten(main_program(
                innermost.iter().copied().filter(|it| is_program(it)),
            )),
            Some(Printed::Log) => Verdict::LogRead(main_program(shown)),
            Some(Printed::File) if shown.clone().any(is_program) => Verdict::Mixed,
            Some(Printed::File) => Verdict::FileRead,
        }
    }
}

/// Whether a call is of the tool with this name, or runs a command that starts with these words.
pub fn runs(name: &str, tool: &str, lines: &[impl AsRef<str>]) -> bool {
    // Agents put an MCP server's name before its tools'.
    let server = tool.strip_suffix(name);
    let has_command = |line: &str| {
        let parsed = Line::parse(line);
        parsed.commands.iter().chain(parsed.innermost()).any(|command| command.may_be(name))
    };
    server.is_some_and(|server| server.is_empty() || server.ends_with(['_', ':', '.', '/']))
        || lines.iter().any(|line| has_command(line.as_ref()))
}

/// The name under which a line is booked: `mkdir out && make` is `make`.
fn main_program<'a>(commands: impl Iterator<Item = &'a Command> + Clone) -> String {
    let mut programs = commands.map(Command::program);
    let main = programs.clone().find(|program| !lists(GUARDED, program));
    main.or_else(|| programs.next()).unwrap_or("sh").to_owned()
}

/// Whether the shell runs the command itself: `test`, but not `bin/test`.
fn is_builtin(command: &Command) -> bool {
    lists(SHELL_NAMES, command.program())
        && command.name.as_ref().is_none_or(|name| !name.contains('/'))
}

fn is_any(command: &Command, patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| command.may_be(pattern))
}

/// Whether the agent must see this command as it is, or might have to.
fn is_guarded(command: &Command) -> bool {
    let arguments = || command.words.iter().skip(1);
    // Which options take a value is not known, so a subcommand counts wherever it stands.
    let may_be = |pattern: &&str| match pattern.split_once(' ') {
        Some((program, subcommand)) => {
            command.program() == program
                && arguments().any(|word| word == subcommand || is_expanded(word))
        }
        None => command.program() == *pattern,
    };
    command.is_uncertain
        || is_expanded(command.program())
        || command.name.as_deref().is_none_or(|name| lists(GUARDED, name))
        || lists(GUARDED, command.program())
        || GUARDED_COMMANDS.iter().chain(&ANSWERING).any(may_be)
}

/// Whether the name is a file to execute. An alias or a function is not, and `run` has no shell.
fn is_program(name: &str) -> bool {
    name.contains('/') || super::in_path(name).is_some()
}
