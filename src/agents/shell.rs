//! What a shell command line runs, by a real parser.

use tree_sitter::{Node, Parser};

use crate::signals::place;
use crate::text::Slice;

/// Everything that a line of plain commands, joined by `&&`, `||` or `;`, is made of. A pipe,
/// a redirect, a substitution, a heredoc, `&` and all control flow are other kinds of node.
const PLAIN: &str = "program list command command_name variable_assignment variable_name word \
    number string string_content raw_string ansi_c_string concatenation simple_expansion \
    special_variable_name expansion comment && || ; = \" $ ${ }";

/// Programs that only run the rest of their words, each with its options that take a value.
const WRAPPERS: [(&str, &str); 13] = [
    ("command", ""),
    ("doas", "-u"),
    ("env", "-u -C --unset --chdir"),
    ("exec", "-a"),
    ("ionice", "-c"),
    ("nice", ""),
    ("nohup", ""),
    ("setsid", ""),
    ("stdbuf", "-i -o -e"),
    ("sudo", "-u -g -D --user --group --chdir"),
    ("time", "-f -o"),
    ("timeout", "-s --signal"),
    ("xargs", "-I -a -d -E"),
];
const SHELLS: &str = "ash bash dash ksh sh zsh";
const POWERSHELLS: &str = "powershell powershell.exe pwsh pwsh.exe";
/// How deep `sh -c` is followed into another `sh -c`.
const NESTING_LIMIT: usize = 4;

/// A simple command.
pub struct Command {
    /// Where its name starts in the line, after any assignments.
    pub start: usize,
    /// Its name as written, or `None` if the shell has to work that out.
    pub name: Option<String>,
    /// The program without its folder, then its arguments, unquoted; wrappers are left off.
    pub words: Vec<String>,
    /// Whether a wrapper has options, so that `words` may not start with the real program.
    pub is_uncertain: bool,
    /// Whether it reads the output of the command before it.
    pub is_piped_to: bool,
    /// Whether it reads a heredoc or a here-string.
    pub has_inline_input: bool,
    /// Whether it is inside a substitution, or sends its output to a file.
    pub is_captured: bool,
    /// The file whose content its output replaces.
    pub overwrites: Option<String>,
    /// What it runs, if it is `sh -c SCRIPT`.
    pub script: Option<Line>,
}

impl Command {
    /// Whether this may be the pattern's program with the pattern's subcommands. Options may
    /// come before a subcommand, and the word after an option may or may not be its value.
    pub fn may_be(&self, pattern: &str) -> bool {
        let mut wanted = pattern.split_whitespace();
        if wanted.next() != Some(self.program()) {
            return false;
        }
        let mut rest = self.words.iter().skip(1);
        wanted.all(|wanted| {
            let mut may_be_value = false;
            for word in rest.by_ref() {
                let is_option = word.starts_with(['-', '+']);
                if word == wanted || !is_option && !may_be_value {
                    return word == wanted;
                }
                may_be_value = is_option && !word.contains('=');
            }
            false
        })
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    /// The commands of its script, at any depth, or else itself.
    pub fn innermost(&self) -> Vec<&Self> {
        self.script.as_ref().map_or_else(|| vec![self], Line::innermost)
    }
}

pub struct Line {
    pub commands: Vec<Command>,
    /// Whether the line parses and holds nothing but plain commands.
    pub is_plain: bool,
}

/// What the nodes above a node say about it.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    is_captured: bool,
    /// The redirects that belong to its last command.
    writes_to_file: bool,
    overwrites: Option<&'a str>,
    has_inline_input: bool,
}

impl Line {
    pub fn parse(line: &str) -> Self {
        Self::parse_at(line, 0)
    }

    /// Every command, with each `sh -c` replaced by the commands of its script.
    pub fn innermost(&self) -> Vec<&Command> {
        self.commands.iter().flat_map(Command::innermost).collect()
    }

    fn parse_at(line: &str, depth: usize) -> Self {
        let mut parser = Parser::new();
        let ready = parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok();
        let Some(tree) = ready.and_then(|()| parser.parse(line, None)) else {
            return Self { commands: Vec::new(), is_plain: false };
        };
        let is_plain = !tree.root_node().has_error() && !breaks_a_word(line);
        let mut parsed = Self { commands: Vec::new(), is_plain };
        let (mut stack, mut follows_pipe) = (vec![(tree.root_node(), Context::default())], false);
        // The nodes are visited in the order of the text.
        while let Some((node, mut context)) = stack.pop() {
            let kind = node.kind();
            parsed.is_plain &= lists(PLAIN, kind);
            follows_pipe |= matches!(kind, "|" | "|&");
            context.is_captured |= kind.ends_with("_substitution");
            context.note_redirects(node, line);
            if kind == "command" {
                let is_piped_to = std::mem::take(&mut follows_pipe);
                parsed.commands.extend(command(node, line, context, is_piped_to, depth));
            }
            // The grammar hangs the redirects of `a && b > file` on the whole list.
            let redirected = match kind {
                "redirected_statement" => node.child_by_field_name("body"),
                "list" | "pipeline" => node.named_children(&mut node.walk()).last(),
                _ => None,
            };
            let others = Context { is_captured: context.is_captured, ..Context::default() };
            let children: Vec<_> = node.children(&mut node.walk()).collect();
            let placed = |child| (child, if Some(child) == redirected { context } else { others });
            stack.extend(children.into_iter().rev().map(placed));
        }
        parsed
    }
}

impl<'a> Context<'a> {
    fn note_redirects(&mut self, node: Node, line: &'a str) {
        for redirect in node.children_by_field_name("redirect", &mut node.walk()) {
            let text = source(redirect, line);
            let target = text.trim_start_matches(['1', '&']).strip_prefix('>');
            self.writes_to_file |= target.is_some_and(|target| !target.starts_with('&'));
            if target.is_some_and(|target| !target.starts_with(['&', '>'])) {
                self.overwrites =
                    redirect.child_by_field_name("destination").map(|file| source(file, line));
            }
            self.has_inline_input |= text.starts_with("<<");
            // What follows `<<EOF` on its line is inside the heredoc's node.
            self.note_redirects(redirect, line);
        }
    }
}

/// Whether a list of words, separated by spaces, has this one.
pub fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Whether the shell would expand this word.
pub fn is_expanded(word: &str) -> bool {
    word.contains(['$', '`', '*', '?', '[', '{'])
}

/// Whether a backslash ends a line inside a word. The shell joins the halves, and the parser does not.
fn breaks_a_word(line: &str) -> bool {
    let is_in_word = |c: char| !c.is_whitespace();
    line.match_indices("\\\n").any(|(at, escape)| {
        line.span(..at).ends_with(is_in_word)
            && line.span(at + escape.len()..).starts_with(is_in_word)
    })
}

fn source<'a>(node: Node, line: &'a str) -> &'a str {
    line.get(node.byte_range()).unwrap_or_default()
}

fn command(
    node: Node,
    line: &str,
    context: Context,
    is_piped_to: bool,
    depth: usize,
) -> Option<Command> {
    let name = node.child_by_field_name("name")?;
    let unquoted = |word: Node| unquote(source(word, line));
    let mut cursor = node.walk();
    let arguments = node.children_by_field_name("argument", &mut cursor);
    let mut words: Vec<_> = [name].into_iter().chain(arguments).map(unquoted).collect();
    let wrappers: Vec<_> = words.drain(..program_position(&words)).collect();
    words[0] = file_name(&words[0]);
    Some(Command {
        start: name.start_byte(),
        name: (!is_expanded(source(name, line))).then(|| unquoted(name)),
        is_uncertain: wrappers.iter().any(|word| word.starts_with('-'))
            || valued_options(&words[0]).is_some(),
        // `xargs` takes its input for arguments.
        is_piped_to: is_piped_to && !wrappers.iter().any(|word| word == "xargs"),
        has_inline_input: context.has_inline_input,
        is_captured: context.is_captured || context.writes_to_file,
        overwrites: context.overwrites.map(unquote),
        script: match script(&words) {
            Some(script) if depth < NESTING_LIMIT => Some(Line::parse_at(script, depth + 1)),
            _ => None,
        },
        words,
    })
}

fn unquote(written: &str) -> String {
    shlex::split(written).map_or_else(|| written.to_owned(), |parts| parts.concat())
}

/// Where the program is among these words, after any wrappers and their arguments.
fn program_position(words: &[String]) -> usize {
    let (mut valued, mut is_value) = (None, false);
    let is_program = |word: &String| {
        if std::mem::take(&mut is_value) {
            return false;
        }
        if let Some(options) = valued_options(&file_name(word)) {
            valued = Some(options);
            return false;
        }
        let Some(options) = valued else { return true };
        is_value = lists(options, word);
        !word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) && !word.contains('=')
    };
    words.iter().position(is_program).unwrap_or(0)
}

/// The options that take a value, if the program is a wrapper.
fn valued_options(program: &str) -> Option<&'static str> {
    WRAPPERS.iter().find(|(name, _)| *name == program).map(|&(_, options)| options)
}

/// The script of `sh -c SCRIPT`, `bash -lc SCRIPT`, `pwsh -Command SCRIPT` and the like.
fn script(words: &[String]) -> Option<&str> {
    if lists(POWERSHELLS, &words[0].to_lowercase()) {
        let flag = words.iter().position(|word| lists("-c -command", &word.to_lowercase()))?;
        return words.get(flag + 1).map(String::as_str);
    }
    if !lists(SHELLS, &words[0]) {
        return None;
    }
    let flags = |word: &String, letters: &[char]| {
        word.starts_with(['-', '+']) && !word.starts_with("--") && word.contains(letters)
    };
    let c = words.iter().position(|word| flags(word, &['c']))?;
    // `-o` and `-O` take the next word, as in `-o pipefail`.
    let is_script =
        |&at: &usize| !words[at].starts_with(['-', '+']) && !flags(&words[at - 1], &['o', 'O']);
    (c + 1..words.len()).find(is_script).map(|at| words[at].as_str())
}

fn file_name(path: &str) -> String {
    let name = place::file_name(path.trim_end_matches('/'));
    name.strip_suffix(".exe").unwrap_or(name).to_owned()
}
