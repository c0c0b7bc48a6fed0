//! The results that are never retired, because the model still works by them.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::agents::messages::call::{Action, Call};
use crate::agents::messages::conversation::Entry;
use crate::agents::messages::shorten::{Shortener, Text};
use crate::agents::policy::{Policy, Verdict, runs};
use crate::agents::reading::{self, is_reading_tool, spaced};
use crate::agents::shell::{Line, lists};
use crate::signals::place::{SEPARATORS, file_name};

/// A tool with one of these words in its name gives instructions or a skill, a plan or a to-do
/// list, the user's answer, or a subagent's report.
const LASTING_TOOLS: &str = "instructions memories memory rules skill skills \
    plan task tasks todo todoread todos todowrite \
    ask followup question questions user \
    agent agents delegate generalist investigator subagent wait";
/// So does a file with one of these words in its name, if it is prose...
const LASTING_FILES: &str = "agents claude contributing conventions gemini instructions memory \
    plan plans skill tasks todo todos";
/// ...and prose in one of these folders.
const LASTING_FOLDERS: &str = "claude clinerules codex cursor gemini memory plans rules skills";
const PROSE_ENDINGS: &str = "markdown md mdc org rst txt";
/// How Claude Code opens the result of a call that the user has answered in its place.
const USERS_ANSWER: &str = "\"The user ";
/// A tool with one of these words in its name changes the file that it is given.
const EDITING_TOOLS: &str = "create edit editor insert multiedit patch replace write";
/// How `apply_patch` names a file that it changes.
const PATCH_HEADINGS: [&str; 2] = ["*** Update File: ", "*** Add File: "];
/// A shorter result would gain little over its stub.
const LEAST_BYTES: usize = 150;
/// A file is being edited if one of this many latest calls has changed it, or the last edit did.
const EDITING_CALLS: usize = 20;
const PURPOSES_KEPT: usize = 50_000;

/// What calls were for, by their hashes. Every turn asks again, and parsing a command line is slow.
#[derive(Default)]
pub struct Purposes(HashMap<u64, Rc<Purpose>>);

#[derive(Default)]
struct Purpose {
    is_lasting: bool,
    reads: Vec<String>,
    edits: Vec<String>,
}

impl Purposes {
    /// For each text so far, whether it may be retired. Only the first `old` are old enough.
    pub fn spare(&mut self, shortener: &Shortener, entries: &[Entry], old: usize) -> Vec<bool> {
        let Shortener { conversation, settings, texts, .. } = shortener;
        let results = entries.iter().filter(|entry| matches!(entry, Entry::Result(_))).count();
        let calls = conversation.results[..results].iter().map(|result| &result.call);
        let purposes: Vec<_> = calls.map(|call| self.of(call, &settings.policy)).collect();
        let mut needed = latest_reads_of_edited_files(&purposes);
        let must_stay_whole = |text @ Text { result, .. }: &Text| {
            let is_named = |name: &str| runs(name, &result.call.tool, &result.call.lines());
            let options = shortener.filter.session.config.options_for(&settings.options, is_named);
            options.lossless
                || options.is_left_alone
                || options.focus.keep.iter().any(|keep| keep.is_match(&text.shown()))
        };
        let mut spare = vec![false; texts.len()];
        for (index, text) in texts.iter().enumerate().rev() {
            spare[index] = index < old
                && !needed.contains(&text.number)
                && !purposes[text.number - 1].is_lasting
                && is_worth_a_stub(text)
                && !must_stay_whole(text);
            if !spare[index] {
                needed.extend(text.sources());
            }
        }
        spare
    }

    fn of(&mut self, call: &Call, policy: &Policy) -> Rc<Purpose> {
        if self.0.len() > PURPOSES_KEPT {
            self.0.clear();
        }
        let hash = self.0.hasher().hash_one((&call.tool, call.arguments.json));
        Rc::clone(self.0.entry(hash).or_insert_with(|| Rc::new(Purpose::of(call, policy))))
    }
}

fn is_worth_a_stub(text: &Text) -> bool {
    !text.is_retired
        && text.bytes() >= LEAST_BYTES
        && !text.field.content().json.starts_with(USERS_ANSWER)
}

/// The numbers of those results.
fn latest_reads_of_edited_files(purposes: &[Rc<Purpose>]) -> HashSet<usize> {
    let mut edited: HashMap<&str, HashSet<&str>> = HashMap::default();
    let last_edit = purposes.iter().rposition(|purpose| !purpose.edits.is_empty());
    let first = purposes.len().saturating_sub(EDITING_CALLS).min(last_edit.unwrap_or(usize::MAX));
    for path in purposes[first..].iter().flat_map(|purpose| &purpose.edits) {
        edited.entry(file_name(path)).or_default().insert(path);
    }
    let mut latest: HashMap<&str, usize> = HashMap::default();
    for (purpose, number) in purposes.iter().zip(1..) {
        for read in &purpose.reads {
            let namesakes = edited.get(file_name(read)).into_iter().flatten();
            // Either path may be relative.
            let same = namesakes.filter(|path| path.ends_with(read) || read.ends_with(**path));
            latest.extend(same.map(|&path| (path, number)));
        }
    }
    latest.into_values().collect()
}

impl Purpose {
    fn of(call: &Call, policy: &Policy) -> Self {
        let (mut purpose, words) = (Self::default(), spaced(&call.tool));
        let is_named = |list| words.split_whitespace().any(|word| lists(list, word));
        match call.action() {
            Action::Path { path, verb } if is_named(EDITING_TOOLS) && verb != "view" => {
                purpose.edits.push(path);
            }
            Action::Path { path, .. } if is_reading_tool(&call.tool) => purpose.reads.push(path),
            Action::Script(calls) => {
                let is_lasting = |tool: &str| spaced(tool).split(' ').any(is_lasting_tool);
                // A script that cannot be read may have fetched anything.
                purpose.is_lasting =
                    calls.is_none_or(|calls| calls.iter().any(|call| is_lasting(&call.tool)));
            }
            _ => {}
        }
        call.lines().iter().for_each(|line| purpose.add_line(&Line::parse(line)));
        for heading in PATCH_HEADINGS {
            // The path ends at an escaped line feed.
            let paths = call.arguments.json.split(heading).skip(1);
            purpose
                .edits
                .extend(paths.filter_map(|rest| rest.split('\\').next()).map(str::to_owned));
        }
        for path in purpose.reads.iter_mut().chain(&mut purpose.edits) {
            *path = path.replace('\\', "/").trim_start_matches(['.', '/']).to_owned();
        }
        purpose.is_lasting |= words.split(' ').any(is_lasting_tool)
            || purpose.reads.iter().any(|path| is_lasting_file(path))
            || !call.retrieves() && call.verdict(policy) == Verdict::Leave;
        purpose
    }

    fn add_line(&mut self, line: &Line) {
        for command in line.innermost() {
            let files = reading::files(command).map(str::to_owned);
            if reading::reads(command) {
                self.reads.extend(files);
            } else if command.program() == "sed" {
                self.edits.extend(files);
            }
            if command.has_inline_input {
                self.edits.extend(command.overwrites.clone());
            }
        }
    }
}

fn is_lasting_tool(word: &str) -> bool {
    lists(LASTING_TOOLS, word)
}

fn is_lasting_file(path: &str) -> bool {
    let path = path.to_lowercase();
    let (stem, ending) = file_name(&path).rsplit_once('.').unwrap_or((file_name(&path), "txt"));
    let is_folder = |folder: &str| lists(LASTING_FOLDERS, folder.trim_start_matches('.'));
    // As in `.cursorrules`.
    ending.ends_with("rules")
        || lists(PROSE_ENDINGS, ending)
            && (spaced(stem).split(' ').any(|word| lists(LASTING_FILES, word))
                || path.rsplit(SEPARATORS).skip(1).any(is_folder))
}
