//! Which calls print a file, and whether that file is one that the model may edit.

use super::shell::{Command, Line, lists};
use crate::signals::place::SEPARATORS;
use crate::{Format, sniff};

/// Programs that print a file, with PowerShell's in lower case.
const READERS: &str =
    "awk bat batcat cat gc get-content head hexdump less more nl od sed tac tail xxd";
/// PowerShell's ways of passing on some of the lines that are piped to it.
const SELECTORS: &str = "foreach-object out-host out-string select select-object %";
/// Readers whose first operand is a program, and no file.
const SCRIPTED_READERS: &str = "awk sed";
/// Tools that print a file, named by these words alone.
const READING_TOOLS: &str = "open read readfile view";
/// A tool's name with a word from each of these lists also says that it prints a file...
const READING_VERBS: &str = "cat get open read show view";
const READING_NOUNS: &str = "file files fs notebook";
/// ...and so does one of these, as editors and memory tools show text that the model edits next.
const EDITING_WORDS: &str = "edit editor memories memory";

/// A log's name ends in one of these, but for the number or date that rotation adds.
const LOG_ENDINGS: &str = "err log out output stderr stdout syslog";
/// In one of these folders, a file is a log if it has no extension or one of the next.
const LOG_FOLDERS: &str = ".logs log logs";
const RECORD_ENDINGS: &str = "json jsonl ndjson txt";

/// The files that a command line prints, by the most careful treatment that any of them needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Printed {
    /// A command in the same line has just written it, so it is that command's output.
    Output,
    /// Its name or its place is a log's.
    Log,
    File,
}

/// What the line prints of files, passed through nothing but readers. `is_program` says whether
/// a command makes output of its own.
pub fn printed(line: &Line, is_program: &impl Fn(&Command) -> bool) -> Option<Printed> {
    let (mut written, mut printed) = (Vec::new(), None);
    for pipeline in line.commands.chunk_by(|_, next| next.is_piped_to) {
        if is_read(pipeline) {
            let of_file = |file: &str| match file {
                _ if written.contains(&file.trim_start_matches("./")) => Printed::Output,
                _ if is_log_path(file) => Printed::Log,
                _ => Printed::File,
            };
            let here = match &pipeline[0].script {
                Some(script) => self::printed(script, is_program),
                None => files(&pipeline[0]).map(of_file).max(),
            };
            printed = printed.max(Some(here.unwrap_or(Printed::File)));
        } else if pipeline[0].innermost().into_iter().any(is_program) && !is_dictated(pipeline) {
            written.extend(pipeline.iter().flat_map(outputs));
        }
    }
    printed
}

/// Whether the pipeline only writes out a heredoc, as a model does to make a file.
fn is_dictated(pipeline: &[Command]) -> bool {
    pipeline[0].has_inline_input && lists("cat tee", pipeline[0].program())
}

/// The files that a command fills with its output.
fn outputs(command: &Command) -> impl Iterator<Item = &str> {
    let is_tee = command.program() == "tee" && !command.words.iter().any(|word| word == "-a");
    let teed = if is_tee { &command.words[1..] } else { &[] };
    command.overwrites.iter().chain(teed).map(|file| file.trim_start_matches("./"))
}

fn is_read(pipeline: &[Command]) -> bool {
    let selects = |command: &Command| {
        command.is_piped_to && lists(SELECTORS, &command.program().to_lowercase())
    };
    pipeline.iter().all(|command| !command.is_captured && (reads(command) || selects(command)))
}

/// Whether the command prints a file, or passes on what is piped to it.
pub fn reads(command: &Command) -> bool {
    if let Some(script) = &command.script {
        return script.commands.chunk_by(|_, next| next.is_piped_to).any(is_read);
    }
    let mut arguments = command.words.iter().skip(1);
    if command.may_be("git show") {
        // `git show REVISION:FILE`
        return arguments.any(|word| word.contains(':') && !word.starts_with('-'));
    }
    let is_in_place = |word: &String| {
        let flags = word.strip_prefix('-').unwrap_or_default();
        flags.starts_with("-in-place") || flags.trim_start_matches(['E', 'r', 'n']).starts_with('i')
    };
    match command.program().to_lowercase().as_str() {
        "sed" if arguments.any(is_in_place) => false,
        // Windows prints a file with it, and other shells describe a command.
        "type" => arguments.any(|word| word.contains('.')),
        program => {
            lists(READERS, program) && !command.has_inline_input || command.may_be("git cat-file")
        }
    }
}

/// The words of a reader that may name files.
pub fn files(reader: &Command) -> impl Iterator<Item = &str> {
    let is_count = |word: &str| word.trim_start_matches('+').parse::<u64>().is_ok();
    let words = reader.words.iter().skip(1).map(String::as_str);
    let operands = words.filter(move |word| !word.starts_with('-') && !is_count(word));
    operands.skip(usize::from(lists(SCRIPTED_READERS, reader.program())))
}

/// Whether the reader puts a number before each line.
pub fn numbers_lines(command: &Command) -> bool {
    let is_flag = |word: &String| word.starts_with('-') && word.contains('n');
    command.program() == "nl" || command.program() == "cat" && command.words.iter().any(is_flag)
}

/// Whether a tool prints a file, by its name: `Read`, `viewFile`, `mcp__fs__read_text_file`.
pub fn is_reading_tool(tool: &str) -> bool {
    let spaced = spaced(tool);
    let has = |list| spaced.split_whitespace().any(|word| lists(list, word));
    // An MCP tool's own name follows its server's and two underscores.
    let own_name = spaced.rsplit("  ").next().unwrap_or_default();
    lists(READING_TOOLS, own_name) || has(READING_VERBS) && has(READING_NOUNS) || has(EDITING_WORDS)
}

/// A tool's name as words in lower case, with a space for each mark between them.
pub fn spaced(tool: &str) -> String {
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(tool.chars()).zip(tool.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced
}

/// Whether a file's name or its place says that it is a log.
pub fn is_log_path(path: &str) -> bool {
    let path = path.to_lowercase();
    let mut parts = path.rsplit(SEPARATORS);
    let is_rotation = |c: char| c.is_ascii_digit() || ".-_*".contains(c);
    let name = parts.next().unwrap_or_default().trim_end_matches(is_rotation);
    let ending = name.rsplit('.').next().unwrap_or_default();
    let may_hold_records = ending == name || lists(RECORD_ENDINGS, ending);
    lists(LOG_ENDINGS, ending) || may_hold_records && parts.any(|folder| lists(LOG_FOLDERS, folder))
}

/// Whether the text is a service's log or a build's.
pub fn is_log_text(text: &str) -> bool {
    matches!(sniff::sniff(text, None).main_format(), Format::Log | Format::Build)
}
