//! Which commands have their output shortened, and which may be rewritten to `headroom run`.

use super::shell::{Command, Line, lists};

/// Programs that print a file. The model may edit by what it reads, so it must see every byte.
const READERS: &str = "awk bat batcat cat head hexdump less more nl od sed tac tail xxd";
/// The tools of common agents that print a file, in lower case.
const READING_TOOLS: &str =
    "read read_file read_many_files readfile str_replace_based_edit_tool str_replace_editor view";

/// Names that the shell handles itself, or that are usually its functions, though a program of
/// the same name may exist.
const SHELL_NAMES: &str = ". : [ alias bg builtin cd command conda echo eval exec exit false fc fg \
    getopts hash jobs kill mamba micromamba printf pwd pyenv rbenv read set source test time true \
    type ulimit umask unalias wait which";
/// Programs that print little, and that permission rules most need to recognise.
const GUARDED: &str = "chmod chown cp dd doas ln mkdir mv rm rmdir su sudo tee touch";
/// The same, for commands that publish or discard work.
const GUARDED_COMMANDS: [&str; 8] = [
    "git push",
    "git reset",
    "git clean",
    "git checkout",
    "git restore",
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
    /// It is a file's content.
    FileRead,
    /// The name is a program's or a tool's, for the ledger.
    Shorten(String),
}

impl Policy {
    /// The verdict on a tool's call, and on the command line if it is given one.
    pub fn on_call(&self, tool: &str, line: Option<&str>) -> Verdict {
        let words = [tool.to_owned()];
        let reads = lists(READING_TOOLS, &tool.to_lowercase());
        match line.filter(|_| !reads) {
            _ if tool.contains("headroom_") || starts(&self.exclude, &words) => Verdict::Leave,
            Some(line) => self.judge(line, &Line::parse(line).commands),
            None if starts(&self.include, &words) => Verdict::Shorten(tool.to_owned()),
            None if !self.include.is_empty() => Verdict::Leave,
            None if reads => Verdict::FileRead,
            None => Verdict::Shorten(tool.to_owned()),
        }
    }

    /// The flags that give this policy.
    pub fn flags(&self) -> Vec<String> {
        let lists = [("--include", &self.include), ("--exclude", &self.exclude)];
        let given = lists.into_iter().filter(|(_, patterns)| !patterns.is_empty());
        given.flat_map(|(flag, patterns)| [flag.to_owned(), patterns.join(",")]).collect()
    }

    /// The line with `wrapper` before each command, if that cannot change what it does.
    pub fn rewrite(&self, line: &str, wrapper: &str) -> Option<String> {
        let Line { commands, is_plain } = Line::parse(line);
        if !is_plain || !matches!(self.judge(line, &commands), Verdict::Shorten(_)) {
            return None;
        }
        let (mut rewritten, mut copied) = (String::new(), 0);
        for Command { start, name, words, .. } in &commands {
            let name = name.as_deref()?;
            let is_included = starts(&self.include, words);
            if name == "cd" || !self.include.is_empty() && !is_included {
                continue;
            }
            let is_guarded = lists(GUARDED, name) || lists(GUARDED, &words[0]);
            let is_risky =
                is_guarded || starts(&GUARDED_COMMANDS, words) || starts(&ANSWERING, words);
            if lists(SHELL_NAMES, name) || is_risky && !is_included || !is_program(name) {
                return None;
            }
            rewritten.extend([&line[copied..*start], wrapper, " "]);
            copied = *start;
        }
        (!rewritten.is_empty()).then(|| rewritten + &line[copied..])
    }

    fn judge(&self, line: &str, commands: &[Command]) -> Verdict {
        let is_exempt = |command: &Command| {
            command.words[0] == "headroom"
                || starts(&self.exclude, &command.words)
                // As inside `sh -c '...'`.
                || command.words.iter().any(|word| word.contains("headroom retrieve "))
        };
        if line.contains("HEADROOM_DISABLE=") || commands.iter().any(is_exempt) {
            return Verdict::Leave;
        }
        let named = |command: &Command| Verdict::Shorten(command.words[0].clone());
        if !self.include.is_empty() {
            let included = commands.iter().find(|command| starts(&self.include, &command.words));
            return included.map_or(Verdict::Leave, named);
        }
        let shown: Vec<_> = commands.iter().filter(|command| !command.is_captured).collect();
        let mut pipelines = shown.chunk_by(|a, b| a.pipeline == b.pipeline);
        if pipelines.any(|pipeline| pipeline.iter().all(|command| reads(&command.words))) {
            return Verdict::FileRead;
        }
        let main = shown.into_iter().find(|command| !lists(SHELL_NAMES, &command.words[0]));
        main.map_or_else(|| Verdict::Shorten("sh".to_owned()), named)
    }
}

/// Whether the words start with those of one of the patterns.
fn starts(patterns: &[impl AsRef<str>], words: &[String]) -> bool {
    patterns.iter().any(|pattern| {
        let pattern: Vec<_> = pattern.as_ref().split_whitespace().collect();
        !pattern.is_empty() && words.get(..pattern.len()).is_some_and(|first| first == pattern)
    })
}

fn reads(words: &[String]) -> bool {
    let edits = words[0] == "sed" && words.iter().any(|word| word.starts_with("-i"));
    // `git show REVISION:FILE`
    let is_blob = |word: &String| word.contains(':') && !word.starts_with('-');
    lists(READERS, &words[0]) && !edits || starts(&["git show"], words) && words.iter().any(is_blob)
}

/// Whether the name is a file to execute. An alias or a function is not, and `run` has no shell.
fn is_program(name: &str) -> bool {
    name.contains('/') || super::in_path(name).is_some()
}
